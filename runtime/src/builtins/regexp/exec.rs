//! Finding a RegExp's pattern, and running it.

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::layout::unmoving_pattern;
use super::{is_unmodified, last_index, pattern_of, results, set_last_index};
use crate::conversions::{to_length, to_string};
use crate::heap::{Gc, Trace, Tracer};
use crate::object::{self, Object};
use crate::regexp::{Pattern, Workspace};
use crate::string::{JsString, Units, empty_string, intern_string};
use crate::value::Value;
use crate::vm::{Extension, Result, Vm};

const MAX_CACHED_PATTERNS: usize = 1024;

/// The source and the flags, both interned.
type PatternKey = (Gc<JsString>, Gc<JsString>);

#[derive(Default)]
pub(super) struct State {
    patterns: RefCell<FxHashMap<PatternKey, Gc<Pattern>>>,
    pub workspace: Rc<Workspace>,
}

impl Extension for State {}

impl Trace for State {
    fn trace(&self, tracer: &mut Tracer) {
        for &pattern in self.patterns.borrow().values() {
            tracer.mark(pattern);
        }
        tracer.option(self.workspace.subject.get());
    }
}

/// The pattern that RegExpInitialize makes of its arguments.
pub fn compile(vm: &mut Vm, source: Value, letters: Value) -> Result<Gc<Pattern>> {
    let mut text = |value: Value| {
        let text = if value.is_undefined() { empty_string(vm) } else { to_string(vm, value)? };
        Ok(intern_string(vm, text))
    };
    let (key @ (source, letters), state) = ((text(source)?, text(letters)?), vm.extension::<State>());
    if let Some(&pattern) = state.patterns.borrow().get(&key) {
        return Ok(pattern);
    }
    let pattern = Pattern::new(vm, source, letters, state.workspace.clone())?;
    let mut patterns = state.patterns.borrow_mut();
    if patterns.len() == MAX_CACHED_PATTERNS {
        patterns.clear();
    }
    patterns.insert(key, pattern);
    Ok(pattern)
}

/// AdvanceStringIndex.
pub(super) fn advance(text: Units<'_>, index: usize, is_unicode: bool) -> usize {
    match text.code_point_at(index) {
        Some((_, length)) if is_unicode => index + length,
        _ => index + 1,
    }
}

/// RegExpBuiltinExec, short of making the array. The captures are the workspace's latest.
#[inline(always)]
pub(super) fn builtin_find(vm: &mut Vm, regexp: Gc<Object>, subject: Gc<JsString>) -> Result<Option<Range<usize>>> {
    if let Some(pattern) = unmoving_pattern(vm, regexp) {
        return pattern.find(vm, subject, 0);
    }
    find_from_last_index(vm, regexp, subject)
}

#[inline(never)]
fn find_from_last_index(vm: &mut Vm, regexp: Gc<Object>, subject: Gc<JsString>) -> Result<Option<Range<usize>>> {
    let start = last_index(vm, regexp)?;
    let start = match start.as_int() {
        Some(start) => start.max(0) as usize,
        None => to_length(vm, start)? as usize,
    };
    let pattern = pattern_of(regexp);
    let moves = pattern.flags.has(b'g') || pattern.flags.has(b'y');
    let found = pattern.find(vm, subject, if moves { start } else { 0 })?;
    if moves {
        set_last_index(vm, regexp, Value::int(found.as_ref().map_or(0, |range| range.end as i32)))?;
    }
    Ok(found)
}

#[inline(always)]
pub(super) fn builtin_exec(vm: &mut Vm, regexp: Gc<Object>, subject: Gc<JsString>) -> Result<Value> {
    match builtin_find(vm, regexp, subject)? {
        Some(_) => results::match_array(vm, pattern_of(regexp), subject),
        None => Ok(Value::NULL),
    }
}

/// RegExpExec: an object or `null`.
pub(super) fn exec(vm: &mut Vm, regexp: Gc<Object>, subject: Gc<JsString>) -> Result<Value> {
    let method = if is_unmodified(vm, regexp) { Value::UNDEFINED } else { object::get(vm, regexp, vm.names.exec)? };
    if method.is_callable() {
        let result = vm.call(method, regexp.into(), &[subject.into()])?;
        if !result.is_object() && !result.is_null() {
            let shown = vm.describe(result);
            return Err(vm.throw_type_error(format!("{shown} is not an object or null")));
        }
        return Ok(result);
    }
    let regexp = super::require_regexp(vm, regexp.into(), "RegExp.prototype.exec")?;
    builtin_exec(vm, regexp, subject)
}

/// The body of `%RegExpSteps`.
pub(crate) fn steps(vm: &mut Vm) -> Result<Value> {
    Ok((vm.extension::<State>().workspace.steps.get() as f64).into())
}

/// The body of `%SetRegExpBudget`. Anything but a number brings back the usual one.
pub(crate) fn set_budget(vm: &mut Vm, steps: Value) -> Result<Value> {
    vm.extension::<State>().workspace.budget.set(steps.as_number().map(|steps| steps.max(0.0) as i64));
    Ok(Value::UNDEFINED)
}
