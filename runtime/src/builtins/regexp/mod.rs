//! `RegExp`. Its internal slots are the compiled pattern, the source and the flags.

mod backtrack;
mod exec;
mod found;
mod legacy;
mod pattern;
mod protocol;

pub use exec::group_text;
pub use found::Found;
use pattern::{Flags, Pattern};
pub use protocol::REGEXP_ITERATOR_PROTOTYPE;
pub(crate) use protocol::match_all_step;

use crate::builtins::support::{SPECIES, constructor};
use crate::call::Call;
use crate::conversions::{is_space, to_boolean};
use crate::heap::Gc;
use crate::object::{Attributes, Class, FieldLocation, Map, Object};
use crate::realm::{CommonMap, Intrinsic, Member, Shape, Spec};
use crate::string::{JsString, StringBuilder, Units};
use crate::value::Value;
use crate::vm::{Result, Vm};

/// Where an object of the initial map has it.
const LAST_INDEX: FieldLocation = FieldLocation::Inline(Class::RegExp.internal_offset(Class::RegExp.internal_slots()));

pub static REGEXP: Spec = Spec::function(
    Shape::Constructor("RegExp", 2, construct, Intrinsic::RegExpPrototype),
    &[legacy::MEMBERS, &[Member::Method("escape", 1, escape), SPECIES]],
);

pub static REGEXP_PROTOTYPE: Spec = Spec::object(&[
    &[
        constructor(Intrinsic::RegExp),
        Member::Method("exec", 1, call_exec),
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
        Member::Method("test", 1, test),
    ],
    protocol::MEMBERS,
]);

/// The body of `%CreateRegExp`.
pub(crate) fn from_literal(vm: &mut Vm, args: &[Value]) -> Result<Value> {
    create(vm, args[0], args[1]).map(Value::from)
}

/// RegExpCreate.
pub fn create(vm: &mut Vm, source: impl Into<Value>, flags: impl Into<Value>) -> Result<Gc<Object>> {
    let map = initial_map(vm);
    let regexp = allocate(vm, map);
    initialize(vm, regexp, source.into(), flags.into())
}

/// IsRegExp.
#[inline]
pub fn is_regexp(vm: &mut Vm, value: Value) -> Result<bool> {
    let Some(object) = value.as_object() else { return Ok(false) };
    if is_unmodified(vm, object) {
        return Ok(true);
    }
    let matcher = vm.get(object, vm.names.symbol_match)?;
    Ok(if matcher.is_undefined() { object.class() == Class::RegExp } else { to_boolean(matcher) })
}

/// Whether the `flags` of something that passes for a RegExp have a "g".
pub fn is_global(vm: &mut Vm, regexp: Value) -> Result<bool> {
    if let Some(regexp) = regexp.as_object().filter(|&regexp| is_unmodified(vm, regexp)) {
        return Ok(pattern_of(regexp).flags.has(b'g'));
    }
    let flags = vm.get_value(regexp, vm.names.flags)?;
    Ok(has_letter(vm.to_string(flags)?.units(vm), b'g'))
}

fn has_letter(flags: Units<'_>, letter: u8) -> bool {
    flags.iter().any(|unit| unit == letter.into())
}

fn map_for(vm: &mut Vm, prototype: Gc<Object>) -> Gc<Map> {
    let root = vm.root_map(Some(prototype), Class::RegExp, 1);
    let map = vm.map_with_property(root, vm.names.last_index, Attributes::WRITABLE, Value::int(0));
    map.with_property(0, |last_index| last_index.field.make_mutable());
    vm.leave_map(root);
    map
}

#[inline]
fn initial_map(vm: &mut Vm) -> Gc<Map> {
    vm.common_map(vm.realm, CommonMap::RegExp as usize, |vm| {
        let prototype = vm.intrinsic(Intrinsic::RegExpPrototype);
        map_for(vm, prototype)
    })
}

fn allocate(vm: &mut Vm, map: Gc<Map>) -> Gc<Object> {
    let regexp = vm.new_object_from_map(map.parent.expect("`lastIndex` was added to a root"));
    vm.add_field(regexp, map, Value::int(0));
    regexp
}

/// Whether no script can tell if the standard's steps for this object are skipped.
#[inline]
fn is_unmodified(vm: &mut Vm, object: Gc<Object>) -> bool {
    let map = initial_map(vm);
    object.map() == map && vm.protectors.regexp_builtins.is_intact() && object.field(LAST_INDEX).is_number()
}

fn pattern_of(regexp: Gc<Object>) -> Gc<Pattern> {
    regexp.internal(0).cast().expect("no script sees a RegExp before it has a pattern")
}

#[inline]
fn last_index(vm: &mut Vm, regexp: Gc<Object>) -> Result<Value> {
    let map = initial_map(vm);
    if regexp.map() == map { Ok(regexp.field(LAST_INDEX)) } else { vm.get(regexp, vm.names.last_index) }
}

#[inline]
fn set_last_index(vm: &mut Vm, regexp: Gc<Object>, index: Value) -> Result<()> {
    let map = initial_map(vm);
    if regexp.map() != map {
        return vm.set(regexp, vm.names.last_index, index);
    }
    regexp.set_field(vm, LAST_INDEX, map.with_property(0, |last_index| last_index.field.admit(index)));
    Ok(())
}

/// RegExpInitialize, but for setting `lastIndex`.
fn initialize(vm: &mut Vm, regexp: Gc<Object>, source: Value, flags: Value) -> Result<Gc<Object>> {
    let mut text = |value: Value| if value.is_undefined() { Ok(vm.empty_string()) } else { vm.to_string(value) };
    let (source, letters) = (text(source)?, text(flags)?);
    let pattern = exec::compile(vm, source, letters)?;
    regexp.set_internal(vm, 0, pattern);
    regexp.set_internal(vm, 1, source);
    regexp.set_internal(vm, 2, letters);
    Ok(regexp)
}

fn construct(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let (mut source, mut flags) = (call.arg(0), call.arg(1));
    let is_like_regexp = is_regexp(vm, source)?;
    if let Some(model) = source.as_object() {
        let may_reuse = call.new_target.is_undefined() && is_like_regexp && flags.is_undefined();
        if may_reuse && vm.get(model, vm.names.constructor)? == call.callee.into() {
            return Ok(source);
        }
        if model.class() == Class::RegExp {
            source = model.internal(1);
            flags = if flags.is_undefined() { model.internal(2) } else { flags };
        } else if is_like_regexp {
            source = vm.get(model, "source")?;
            flags = if flags.is_undefined() { vm.get(model, vm.names.flags)? } else { flags };
        }
    }
    let prototype = vm.prototype_from(call.new_target, Intrinsic::RegExpPrototype)?;
    let map = map_for(vm, prototype);
    let regexp = allocate(vm, map);
    initialize(vm, regexp, source, flags).map(Value::from)
}

fn recompile(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let regexp = require_regexp(vm, call.this, "RegExp.prototype.compile")?;
    match call.arg(0).as_object().filter(|model| model.class() == Class::RegExp) {
        Some(_) if !call.arg(1).is_undefined() => {
            return Err(vm.throw_type_error("Cannot supply flags when constructing one RegExp from another"));
        }
        Some(model) => initialize(vm, regexp, model.internal(1), model.internal(2))?,
        None => initialize(vm, regexp, call.arg(0), call.arg(1))?,
    };
    set_last_index(vm, regexp, Value::int(0)).map(|()| call.this)
}

fn require_regexp(vm: &mut Vm, value: Value, method: &str) -> Result<Gc<Object>> {
    value
        .as_object()
        .filter(|object| object.class() == Class::RegExp)
        .ok_or_else(|| vm.throw_incompatible(method, value))
}

/// The receiver of a method that works on any object.
fn this_object(vm: &mut Vm, call: &Call<'_>) -> Result<Gc<Object>> {
    let name = || format!("RegExp.prototype.{}", call.callee.info().builtin.map_or("", |id| id.name));
    call.this.as_object().ok_or_else(|| vm.throw_incompatible(&name(), call.this))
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

fn call_exec(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let regexp = require_regexp(vm, call.this, "RegExp.prototype.exec")?;
    let subject = vm.to_string(call.arg(0))?;
    exec::builtin_exec(vm, regexp, subject)
}

fn test(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let (regexp, subject) = (this_object(vm, call)?, vm.to_string(call.arg(0))?);
    if is_unmodified(vm, regexp) {
        return exec::builtin_find(vm, regexp, subject, &mut Found::default()).map(Value::from);
    }
    Ok(exec::exec(vm, regexp, subject)?.is_object().into())
}

fn flag(vm: &mut Vm, call: &Call<'_>, letter: u8) -> Result<Value> {
    Ok(this_regexp(vm, call)?.map_or(Value::UNDEFINED, |regexp| pattern_of(regexp).flags.has(letter).into()))
}

fn flags(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let (regexp, mut letters) = (this_object(vm, call)?, smallvec::SmallVec::<[u8; 8]>::new());
    let known = is_unmodified(vm, regexp).then(|| pattern_of(regexp).flags);
    for (letter, name) in Flags::NAMES {
        if known.map_or_else(|| vm.get(regexp, name).map(to_boolean), |flags| Ok(flags.has(letter)))? {
            letters.push(letter);
        }
    }
    Ok(vm.string_from_units(Units::Latin1(&letters)).into())
}

fn source(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let source = this_regexp(vm, call)?.and_then(|regexp| regexp.internal(1).as_string());
    escaped_source(vm, source.unwrap_or(vm.empty_string())).map(Value::from)
}

/// EscapeRegExpPattern: the source as it would be written between slashes.
pub fn escaped_source(vm: &mut Vm, source: Gc<JsString>) -> Result<Gc<JsString>> {
    if source.is_empty() {
        return Ok(vm.new_string("(?:)"));
    }
    let (mut out, mut in_class, mut is_escaped) = (StringBuilder::new(), false, false);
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
    let (regexp, mut out) = (this_object(vm, call)?, StringBuilder::new());
    for name in ["source", "flags"] {
        let part = vm.get(regexp, name)?;
        let part = vm.to_string(part)?;
        out.push_str("/");
        out.push_string(vm, part);
    }
    out.finish(vm).map(Value::from)
}

fn escape(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let text = call.arg(0).as_string().ok_or_else(|| vm.throw_type_error("input argument must be a string"))?;
    let mut out = StringBuilder::new();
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
