//! Running a RegExp, and the arrays that describe a match.

use std::cell::{Cell, RefCell};
use std::ops::Range;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::backtrack::{Abandoned, Request, Stack};
use super::pattern::{Flags, Pattern};
use super::{Found, is_unmodified, last_index, pattern_of, set_last_index};
use crate::heap::{Gc, Owned, Trace, Tracer};
use crate::object::{Attributes, Class, ElementsKind, Object};
use crate::realm::{CommonMap, Intrinsic};
use crate::string::{JsString, Units};
use crate::value::Value;
use crate::vm::{Extension, Result, Vm};

const MAX_CACHED_PATTERNS: usize = 1024;
const MAX_WIDENED_SUBJECTS: usize = 4;
/// Shorter Latin-1 subjects are widened on the stack for each match.
const SHORT_SUBJECT: usize = 128;

/// The source and the flags, both interned.
type PatternKey = (Gc<JsString>, Gc<JsString>);

#[inline]
pub fn group_text(vm: &mut Vm, subject: Gc<JsString>, group: Option<Range<usize>>) -> Value {
    group.map_or(Value::UNDEFINED, |range| vm.substring(subject, range).into())
}

impl Trace for Pattern {
    fn trace(&self, _: &mut Tracer) {}
}

impl Owned for Pattern {
    fn outside_bytes(&self) -> usize {
        1024 + self.program_bytes()
    }
}

#[derive(Default)]
pub(super) struct State {
    patterns: RefCell<FxHashMap<PatternKey, Gc<Pattern>>>,
    /// Long Latin-1 subjects and their UTF-16, latest first, so that none is converted once per match.
    widened: RefCell<Vec<(Gc<JsString>, Vec<u16>)>>,
    stack: RefCell<Stack>,
    /// For `RegExp.$1` and its kin.
    pub last_subject: Cell<Option<Gc<JsString>>>,
    pub last_match: RefCell<Found>,
}

impl Extension for State {}

impl Trace for State {
    fn trace(&self, tracer: &mut Tracer) {
        self.patterns
            .borrow()
            .iter()
            .for_each(|(key, &pattern)| tracer.values(&[key.0.into(), key.1.into(), pattern.into()]));
        self.widened.borrow().iter().for_each(|&(subject, _)| tracer.cell(subject));
        tracer.option(self.last_subject.get());
    }
}

pub(super) fn compile(vm: &mut Vm, source: Gc<JsString>, letters: Gc<JsString>) -> Result<Gc<Pattern>> {
    let (state, source, letters) = (vm.extension::<State>(), vm.intern_string(source), vm.intern_string(letters));
    if let Some(&pattern) = state.patterns.borrow().get(&(source, letters)) {
        return Ok(pattern);
    }
    vm.check_stack()?;
    let flags = Flags::parse(letters.units(vm))
        .ok_or_else(|| vm.throw_syntax_error(format!("Invalid flags supplied to RegExp constructor '{letters}'")))?;
    let pattern = Pattern::new(source.units(vm), flags).map_err(|message| vm.throw_syntax_error(message))?;
    let pattern = vm.alloc_owned(pattern);
    let mut patterns = state.patterns.borrow_mut();
    if patterns.len() == MAX_CACHED_PATTERNS {
        patterns.clear();
    }
    patterns.insert((source, letters), pattern);
    Ok(pattern)
}

/// One pattern at work on one subject.
pub(super) struct Search {
    state: Rc<State>,
    pub pattern: Gc<Pattern>,
    subject: Gc<JsString>,
    text: Units<'static>,
}

impl Search {
    #[inline]
    pub fn new(vm: &mut Vm, pattern: Gc<Pattern>, subject: Gc<JsString>) -> Search {
        Search { state: vm.extension(), pattern, subject, text: subject.units(vm) }
    }

    /// Whether there is a match, which is then in `found`.
    pub fn find(&self, vm: &mut Vm, start: usize, found: &mut Found) -> Result<bool> {
        if start > self.text.len() {
            return Ok(false);
        }
        let stack = &mut *self.state.stack.borrow_mut();
        let request = Request { text: self.text, start, stack, interrupt: &vm.signals.termination };
        let matches = self.pattern.find(request, found, |bytes, found| self.find_widened(bytes, start, found));
        let matches = matches.map_err(|Abandoned| vm.throw_stack_overflow())?;
        if matches {
            self.state.last_subject.set(Some(self.subject));
            self.state.last_match.borrow_mut().bounds_mut(found.bounds.len()).copy_from_slice(&found.bounds);
        }
        Ok(matches)
    }

    #[inline(never)]
    fn find_widened(&self, bytes: &[u8], start: usize, found: &mut Found) -> bool {
        if bytes.len() <= SHORT_SUBJECT {
            let mut wide = [0; SHORT_SUBJECT];
            wide.iter_mut().zip(bytes).for_each(|(to, &byte)| *to = byte.into());
            return self.pattern.find_wide(&wide[..bytes.len()], start, found);
        }
        // A slice of a known subject shares its characters, and so can share its conversion.
        let offset_in = |known: Gc<JsString>| match known.flat_units()? {
            Units::Latin1(known) => (bytes.as_ptr().addr().checked_sub(known.as_ptr().addr()))
                .filter(|offset| offset + bytes.len() <= known.len()),
            Units::Utf16(_) => None,
        };
        let mut widened = self.state.widened.borrow_mut();
        let known = widened.iter().enumerate().find_map(|(index, entry)| Some((index, offset_in(entry.0)?)));
        let (index, offset) = known.unwrap_or_else(|| {
            // The shortest goes, since it is the cheapest to make again, but never the latest.
            if widened.len() == MAX_WIDENED_SUBJECTS {
                let shortest = (1..widened.len()).min_by_key(|&index| widened[index].1.len());
                widened.remove(shortest.unwrap_or(0));
            }
            widened.push((self.subject, bytes.iter().map(|&byte| byte.into()).collect()));
            (widened.len() - 1, 0)
        });
        widened[..=index].rotate_right(1);
        self.pattern.find_wide(&widened[0].1[offset..offset + bytes.len()], start, found)
    }

    /// Where the search for the match after `found` starts.
    pub fn resume_after(&self, found: &Found) -> usize {
        let Range { start, end } = found.range();
        if start == end { advance(self.text, end, self.pattern.flags.is_unicode()) } else { end }
    }
}

/// AdvanceStringIndex.
pub(super) fn advance(text: Units<'_>, index: usize, is_unicode: bool) -> usize {
    index + text.code_point_at(index).filter(|_| is_unicode).map_or(1, |(_, length)| length)
}

/// RegExpBuiltinExec, short of making the array.
pub(super) fn builtin_find(vm: &mut Vm, regexp: Gc<Object>, subject: Gc<JsString>, found: &mut Found) -> Result<bool> {
    let start = last_index(vm, regexp)?;
    let start = start.as_int().map_or_else(|| vm.to_length(start), |start| Ok(start.max(0) as u64))? as usize;
    let search = Search::new(vm, pattern_of(regexp), subject);
    if !search.pattern.flags.has(b'g') && !search.pattern.flags.has(b'y') {
        return search.find(vm, 0, found);
    }
    let matches = search.find(vm, start, found)?;
    set_last_index(vm, regexp, if matches { found.range().end } else { 0 }.into()).map(|()| matches)
}

pub(super) fn builtin_exec(vm: &mut Vm, regexp: Gc<Object>, subject: Gc<JsString>) -> Result<Value> {
    let mut found = Found::default();
    if !builtin_find(vm, regexp, subject, &mut found)? {
        return Ok(Value::NULL);
    }
    let pattern = pattern_of(regexp);
    let result = match_array(vm, pattern, subject, &found)?;
    if pattern.flags.has(b'd') {
        let pair = |vm: &mut Vm, group: Option<Range<usize>>| -> Value {
            group.map_or(Value::UNDEFINED, |range| vm.new_array(&[range.start.into(), range.end.into()]).into())
        };
        let indices = vm.array_with_capacity(ElementsKind::PackedObject, 0);
        for group in found.groups() {
            let pair = pair(vm, group);
            vm.array_push(indices, pair)?;
        }
        let groups = named_groups(vm, pattern, &found, |_, number| indices.fast_element(number as u32))?;
        vm.create_data_property(indices.upcast(), vm.names.groups, groups)?;
        vm.create_data_property(result, "indices", indices)?;
    }
    Ok(result.into())
}

/// RegExpExec: an object or `null`.
pub(super) fn exec(vm: &mut Vm, regexp: Gc<Object>, subject: Gc<JsString>) -> Result<Value> {
    let method = if is_unmodified(vm, regexp) { Value::UNDEFINED } else { vm.get(regexp, vm.names.exec)? };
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

/// The `groups` object, whose values come from the groups' numbers, or `undefined` if none has a name.
#[inline]
pub(super) fn named_groups(
    vm: &mut Vm,
    pattern: Gc<Pattern>,
    found: &Found,
    value_of: impl Fn(&mut Vm, usize) -> Value,
) -> Result<Value> {
    if pattern.names.is_empty() {
        return Ok(Value::UNDEFINED);
    }
    let groups = vm.new_instance(Class::Object, None);
    for (name, number) in &pattern.names {
        let key = vm.key(Units::Utf16(name));
        if found.group(*number).is_some() || vm.get_own(groups, key).is_none() {
            let value = value_of(vm, *number);
            vm.define_on_literal(groups, key, value, false)?;
        }
    }
    Ok(groups.into())
}

fn match_array(vm: &mut Vm, pattern: Gc<Pattern>, subject: Gc<JsString>, found: &Found) -> Result<Gc<Object>> {
    let length = found.groups().len() as u32;
    let store = vm.new_store(length | 1);
    for (group, index) in found.groups().zip(0..) {
        let text = group_text(vm, subject, group);
        store.set(vm, index, text);
    }
    let groups = named_groups(vm, pattern, found, |_, number| store.get(number as u32))?;
    let fields = [found.range().start.into(), subject.into(), groups];
    let map = vm.common_map(vm.realm, CommonMap::MatchArray as usize, |vm| {
        let prototype = vm.intrinsic(Intrinsic::ArrayPrototype);
        let root = vm.root_map_of_kind(Some(prototype), Class::Array, ElementsKind::PackedObject, 3);
        let keys = [vm.names.index, vm.names.input, vm.names.groups];
        keys.into_iter()
            .zip(fields)
            .fold(root, |map, (key, first)| vm.map_with_property(map, key, Attributes::DEFAULT, first))
    });
    let array = vm.array_from_store(map, store, length);
    for (value, index) in fields.into_iter().zip(0..) {
        array.set_field(vm, map.location(index), map.with_property(index, |property| property.field.admit(value)));
    }
    Ok(array.upcast())
}
