//! `RegExp`. Its internal slots are the compiled pattern, the source and the flags.

mod exec;
mod layout;
mod legacy;
pub mod protocol;
mod results;

pub use exec::compile;
pub(crate) use exec::{set_budget, steps};
pub use layout::{as_unmodified, create, initial_map};
use layout::{is_unmodified, last_index, map_for, pattern_of, set_last_index, set_pattern};
pub use protocol::REGEXP_ITERATOR_PROTOTYPE;
pub(crate) use protocol::match_all_step;

use crate::builtins::prelude::*;
use crate::builtins::support::{SPECIES, constructor, direct_method, throw_incompatible};
use crate::call::prototype_from;
use crate::conversions::{self, to_boolean};
use crate::object::{self, get_value, new_object_with_fields};
use crate::regexp::Flags;
use crate::string::{StringBuilder, empty_string, is_space, string_from_units};

pub static REGEXP: Spec = Spec::function(
    Shape::Constructor("RegExp", 2, construct, Intrinsic::RegExpPrototype),
    &[legacy::MEMBERS, &[Member::Method("escape", 1, escape), SPECIES]],
);

pub static REGEXP_PROTOTYPE: Spec = Spec::object(&[
    &[
        constructor(Intrinsic::RegExp),
        direct_method!(RegExpExec, "exec", 1),
        Member::Getter("dotAll", |vm, call| flag(vm, call, b's')),
        Member::Getter("flags", flags),
        Member::Getter("global", |vm, call| flag(vm, call, b'g')),
        Member::Getter("hasIndices", |vm, call| flag(vm, call, b'd')),
        Member::Getter("ignoreCase", |vm, call| flag(vm, call, b'i')),
        Member::Getter("multiline", |vm, call| flag(vm, call, b'm')),
        Member::Getter("source", source),
        Member::Getter("sticky", |vm, call| flag(vm, call, b'y')),
        Member::Getter("unicode", |vm, call| flag(vm, call, b'u')),
        Member::Getter("unicodeSets", |vm, call| flag(vm, call, b'v')),
        Member::Method("compile", 2, recompile),
        Member::Method("toString", 0, to_string),
        direct_method!(RegExpTest, "test", 1),
    ],
    protocol::MEMBERS,
]);

/// The body of `%CreateRegExp`.
pub(crate) fn from_literal(vm: &mut Vm, pattern: Value) -> Result<Gc<Object>> {
    Ok(create(vm, pattern.cast().expect("the front end compiled the literal")))
}

/// IsRegExp.
#[inline]
pub fn is_regexp(vm: &mut Vm, value: Value) -> Result<bool> {
    let Some(object) = value.as_object() else { return Ok(false) };
    if is_unmodified(vm, object) {
        return Ok(true);
    }
    let matcher = object::get(vm, object, vm.names.symbol_match)?;
    Ok(if matcher.is_undefined() { object.class() == Class::RegExp } else { to_boolean(matcher) })
}

/// Whether the `flags` of something that passes for a RegExp have a "g".
pub fn is_global(vm: &mut Vm, regexp: Value) -> Result<bool> {
    if let Some(regexp) = as_unmodified(vm, regexp) {
        return Ok(pattern_of(regexp).flags.has(b'g'));
    }
    let flags = get_value(vm, regexp, vm.names.flags)?;
    Ok(has_letter(conversions::to_string(vm, flags)?.units(vm), b'g'))
}

fn has_letter(flags: Units<'_>, letter: u8) -> bool {
    flags.iter().any(|unit| unit == letter.into())
}

fn construct(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let (mut source, mut flags) = (call.arg(0), call.arg(1));
    let is_like_regexp = is_regexp(vm, source)?;
    if let Some(model) = source.as_object() {
        let may_reuse = call.new_target.is_undefined() && is_like_regexp && flags.is_undefined();
        if may_reuse && object::get(vm, model, vm.names.constructor)? == call.callee.into() {
            return Ok(source);
        }
        if model.class() == Class::RegExp {
            source = model.internal(1);
            flags = if flags.is_undefined() { model.internal(2) } else { flags };
        } else if is_like_regexp {
            source = object::get(vm, model, "source")?;
            flags = if flags.is_undefined() { object::get(vm, model, vm.names.flags)? } else { flags };
        }
    }
    let prototype = prototype_from(vm, call.new_target, Intrinsic::RegExpPrototype)?;
    let is_usual = prototype == vm.intrinsic(Intrinsic::RegExpPrototype);
    let map = if is_usual { initial_map(vm) } else { map_for(vm, prototype) };
    let pattern = compile(vm, source, flags)?;
    let regexp = new_object_with_fields(vm, map, &[Value::int(0)]);
    set_pattern(vm, regexp, pattern);
    Ok(regexp.into())
}

fn recompile(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let regexp = require_regexp(vm, call.this, "RegExp.prototype.compile")?;
    let pattern = match call.arg(0).as_object().filter(|model| model.class() == Class::RegExp) {
        Some(_) if !call.arg(1).is_undefined() => {
            return Err(vm.throw_type_error("Cannot supply flags when constructing one RegExp from another"));
        }
        Some(model) => pattern_of(model),
        None => compile(vm, call.arg(0), call.arg(1))?,
    };
    set_pattern(vm, regexp, pattern);
    set_last_index(vm, regexp, Value::int(0)).map(|()| call.this)
}

#[inline]
fn require_regexp(vm: &mut Vm, value: Value, method: &str) -> Result<Gc<Object>> {
    match value.as_object() {
        Some(object) if object.class() == Class::RegExp => Ok(object),
        _ => Err(throw_incompatible(vm, method, value)),
    }
}

/// The receiver of a method that works on any object.
fn this_object(vm: &mut Vm, call: &Call<'_>) -> Result<Gc<Object>> {
    let name = || format!("RegExp.prototype.{}", call.callee.info().builtin.map_or("", |id| id.name));
    call.this.as_object().ok_or_else(|| throw_incompatible(vm, &name(), call.this))
}

/// The receiver of a getter, or `None` for `RegExp.prototype` itself.
fn this_regexp(vm: &mut Vm, call: &Call<'_>) -> Result<Option<Gc<Object>>> {
    match call.this.as_object() {
        Some(object) if object.class() == Class::RegExp => Ok(Some(object)),
        Some(object) if object == vm.intrinsic(Intrinsic::RegExpPrototype) => Ok(None),
        _ => {
            let name = call.callee.info().builtin.map_or("", |id| id.name);
            Err(vm.throw_type_error(format!("RegExp.prototype.{name} getter called on non-RegExp object")))
        }
    }
}

pub(crate) fn call_exec(vm: &mut Vm, this: Value, subject: Value) -> Result<Value> {
    let regexp = require_regexp(vm, this, "RegExp.prototype.exec")?;
    let subject = conversions::to_string(vm, subject)?;
    exec::builtin_exec(vm, regexp, subject)
}

pub(crate) fn test(vm: &mut Vm, this: Value, subject: Value) -> Result<bool> {
    let Some(regexp) = this.as_object() else { return Err(throw_incompatible(vm, "RegExp.prototype.test", this)) };
    let subject = conversions::to_string(vm, subject)?;
    if is_unmodified(vm, regexp) {
        return Ok(exec::builtin_find(vm, regexp, subject)?.is_some());
    }
    Ok(exec::exec(vm, regexp, subject)?.is_object())
}

fn flag(vm: &mut Vm, call: &Call<'_>, letter: u8) -> Result<Value> {
    Ok(this_regexp(vm, call)?.map_or(Value::UNDEFINED, |regexp| pattern_of(regexp).flags.has(letter).into()))
}

fn flags(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let (regexp, mut letters) = (this_object(vm, call)?, smallvec::SmallVec::<[u8; 8]>::new());
    let is_plain = is_unmodified(vm, regexp);
    for (letter, name) in Flags::NAMES {
        let is_set =
            if is_plain { pattern_of(regexp).flags.has(letter) } else { to_boolean(object::get(vm, regexp, name)?) };
        if is_set {
            letters.push(letter);
        }
    }
    Ok(string_from_units(vm, Units::Latin1(&letters)).into())
}

fn source(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let source = this_regexp(vm, call)?.and_then(|regexp| regexp.internal(1).as_string());
    escaped_source(vm, source.unwrap_or(empty_string(vm))).map(Value::from)
}

/// EscapeRegExpPattern: the source as it would be written between slashes.
fn escaped_source(vm: &mut Vm, source: Gc<JsString>) -> Result<Gc<JsString>> {
    if source.is_empty() {
        return Ok(new_string(vm, "(?:)"));
    }
    let (mut out, mut in_class, mut is_escaped) = (StringBuilder::new(vm), false, false);
    for unit in source.units(vm).iter() {
        let c = char::from_u32(unit.into()).unwrap_or_default();
        let escape = match c {
            '\n' => "\\n",
            '\r' => "\\r",
            '\u{2028}' => "\\u2028",
            '\u{2029}' => "\\u2029",
            '/' if !in_class => "\\/",
            _ => "",
        };
        if escape.is_empty() {
            out.push_unit(unit)
        } else {
            out.push_str(&escape[usize::from(is_escaped)..])
        }
        if !is_escaped && matches!(c, '[' | ']') {
            in_class = c == '[';
        }
        is_escaped = !is_escaped && c == '\\';
    }
    out.finish(vm)
}

fn to_string(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let (regexp, mut out) = (this_object(vm, call)?, StringBuilder::new(vm));
    for name in ["source", "flags"] {
        let part = object::get(vm, regexp, name)?;
        let part = conversions::to_string(vm, part)?;
        out.push_str("/");
        out.push_string(vm, part);
    }
    out.finish(vm).map(Value::from)
}

fn escape(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let text = call.arg(0).as_string().ok_or_else(|| vm.throw_type_error("input argument must be a string"))?;
    let mut out = StringBuilder::new(vm);
    for code in text.units(vm).code_points() {
        let c = char::from_u32(code);
        let is_one_of = |set: &str| c.is_some_and(|c| set.contains(c));
        let is_blank = u16::try_from(code).is_ok_and(is_space);
        // A leading letter or digit could otherwise continue an escape that comes before it.
        let is_leading = out.is_empty() && c.is_some_and(|c| c.is_ascii_alphanumeric());
        if is_one_of("^$\\.*+?()[]{}|/") {
            out.push_units(Units::Latin1(&[b'\\', code as u8]));
        } else if is_one_of("\t\n\x0B\x0C\r") {
            out.push_units(Units::Latin1(&[b'\\', b"tnvfr"[code as usize - 9]]));
        } else if is_leading || is_blank || c.is_none() || is_one_of(",-=<>#&!%:;@~'`\"") {
            out.push_str(&if code < 256 { format!("\\x{code:02x}") } else { format!("\\u{code:04x}") });
        } else {
            out.push_code_point(code);
        }
    }
    out.finish(vm).map(Value::from)
}
