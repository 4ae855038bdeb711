//! Members, checks and messages that many built-ins share.

use crate::call::Call;
use crate::function::BuiltinId;
use crate::heap::Gc;
use crate::object::{Attributes, Class, Object};
use crate::realm::{Intrinsic, Member};
use crate::value::{Unpacked, Value};
use crate::vm::{Result, Thrown, Vm};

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
    value.as_function().is_some_and(|function| function.info().builtin == Some(BuiltinId { owner, name }))
}

/// The primitive in a wrapper of this class, or else the value itself.
pub fn unwrapped(value: Value, class: Class) -> Value {
    value.as_object().filter(|object| object.class() == class).map_or(value, |wrapper| wrapper.internal(0))
}

impl Vm {
    /// SpeciesConstructor.
    pub fn species_constructor(&mut self, object: Gc<Object>, default: Intrinsic) -> Result<Value> {
        let mut species = self.get_named(object.into(), self.names.constructor, object.into())?;
        if !species.is_undefined() {
            if !species.is_object() {
                return Err(self.throw_type_error("The .constructor property is not an object"));
            }
            species = self.get_named(species, self.names.symbol_species, species)?;
        }
        if species.is_nullish() { Ok(self.intrinsic(default).into()) } else { self.require_species(species) }
    }

    pub(super) fn require_species(&mut self, species: Value) -> Result<Value> {
        if species.is_constructor() {
            return Ok(species);
        }
        Err(self.throw_type_error("object.constructor[Symbol.species] is not a constructor"))
    }

    pub fn require_new(&mut self, call: &Call<'_>, name: &str) -> Result<()> {
        if call.new_target.is_undefined() {
            return Err(self.throw_type_error(format!("Constructor {name} requires 'new'")));
        }
        Ok(())
    }

    pub fn require_object(&mut self, value: Value, method: &str) -> Result<Gc<Object>> {
        value.as_object().ok_or_else(|| self.throw_type_error(format!("{method} called on non-object")))
    }

    /// For a function that is given to a built-in, where the message has no source text to name.
    pub fn require_callback(&mut self, value: Value) -> Result<Value> {
        if value.is_callable() {
            return Ok(value);
        }
        let shown = self.describe_with_type(value);
        Err(self.throw_type_error(format!("{shown} is not a function")))
    }

    #[cold]
    pub fn throw_incompatible(&mut self, method: &str, receiver: Value) -> Thrown {
        let shown = self.describe(receiver);
        self.throw_type_error(format!("Method {method} called on incompatible receiver {shown}"))
    }

    /// A `TypeError` that describes `value` between two pieces of text.
    #[cold]
    pub fn throw_about(&mut self, before: &str, value: Value, after: &str) -> Thrown {
        let shown = self.describe(value);
        self.throw_type_error(format!("{before}{shown}{after}"))
    }

    /// As in `number 1`, `string "a"` or just `object`.
    pub fn describe_with_type(&mut self, value: Value) -> String {
        let kind = self.type_of(value);
        match value.unpack() {
            Unpacked::Undefined | Unpacked::Object(_) | Unpacked::Symbol(_) => kind.to_string(),
            _ => format!("{kind} {}", self.describe_quoted(value)),
        }
    }
}
