//! Members, checks and messages that many built-ins share.

use crate::builtins::prelude::*;
use crate::describe::describe_quoted;
use crate::interpreter::get_named;
use crate::object::Unpacked;
use crate::operators::type_of;

pub const SPECIES: Member = Member::Getter("@@species", return_this);

/// `Symbol.toStringTag`.
pub const fn tag(text: &'static str) -> Member {
    Member::Text("@@toStringTag", text, Attributes::CONFIGURABLE)
}

/// A prototype's `constructor`.
pub const fn constructor(which: Intrinsic) -> Member {
    Member::Link("constructor", which, Attributes::HIDDEN)
}

pub fn return_this(_: &mut Vm, call: &Call<'_>) -> Result<Value> {
    Ok(call.this)
}

/// Whether `value` is this built-in, of any realm.
pub fn is_builtin(value: Value, owner: Intrinsic, name: &'static str) -> bool {
    value
        .as_function()
        .is_some_and(|function| function.info().builtin.is_some_and(|it| it.owner == owner && it.name == name))
}

/// The primitive in a wrapper of this class, or else the value itself.
pub fn unwrapped(value: Value, class: Class) -> Value {
    value.as_object().filter(|object| object.class() == class).map_or(value, |wrapper| wrapper.internal(0))
}

/// SpeciesConstructor.
pub fn species_constructor(vm: &mut Vm, object: Gc<Object>, default: Intrinsic) -> Result<Value> {
    let mut species = get_named(vm, object.into(), vm.names.constructor, object.into())?;
    if !species.is_undefined() {
        if !species.is_object() {
            return Err(vm.throw_type_error("The .constructor property is not an object"));
        }
        species = get_named(vm, species, vm.names.symbol_species, species)?;
    }
    if species.is_nullish() { Ok(vm.intrinsic(default).into()) } else { require_species(vm, species) }
}

pub(super) fn require_species(vm: &mut Vm, species: Value) -> Result<Value> {
    if species.is_constructor() {
        return Ok(species);
    }
    Err(vm.throw_type_error("object.constructor[Symbol.species] is not a constructor"))
}

pub fn require_new(vm: &mut Vm, call: &Call<'_>, name: &str) -> Result<()> {
    if call.new_target.is_undefined() {
        return Err(vm.throw_type_error(format!("Constructor {name} requires 'new'")));
    }
    Ok(())
}

pub fn require_object(vm: &mut Vm, value: Value, method: &str) -> Result<Gc<Object>> {
    value.as_object().ok_or_else(|| vm.throw_type_error(format!("{method} called on non-object")))
}

/// For a function that is given to a built-in, where the message has no source text to name.
pub fn require_callback(vm: &mut Vm, value: Value) -> Result<Value> {
    if value.is_callable() {
        return Ok(value);
    }
    let shown = describe_with_type(vm, value);
    Err(vm.throw_type_error(format!("{shown} is not a function")))
}

#[cold]
pub fn throw_incompatible(vm: &mut Vm, method: &str, receiver: Value) -> Thrown {
    let shown = vm.describe(receiver);
    vm.throw_type_error(format!("Method {method} called on incompatible receiver {shown}"))
}

/// A `TypeError` that describes `value` between two pieces of text.
#[cold]
pub fn throw_about(vm: &mut Vm, before: &str, value: Value, after: &str) -> Thrown {
    let shown = vm.describe(value);
    vm.throw_type_error(format!("{before}{shown}{after}"))
}

/// As in `number 1`, `string "a"` or just `object`.
pub fn describe_with_type(vm: &mut Vm, value: Value) -> String {
    let kind = type_of(vm, value);
    match value.unpack() {
        Unpacked::Undefined | Unpacked::Object(_) | Unpacked::Symbol(_) => kind.to_string(),
        _ => format!("{kind} {}", describe_quoted(vm, value)),
    }
}

/// A method whose body is its direct entry, which takes any values.
macro_rules! direct_method {
    ($row:ident, $name:literal, $length:literal) => {
        known(
            RuntimeFn::$row,
            &Member::Method($name, $length, |vm, call| {
                RuntimeFn::$row.call(vm, &[call.this, call.arg(0), call.arg(1)])
            }),
        )
    };
}
pub(super) use direct_method;
