//! Throwing the standard's errors.

use crate::heap::Gc;
use crate::object::{Attributes, Class, Object};
use crate::realm::Intrinsic;
use crate::vm::{Thrown, Vm};

macro_rules! throwers {
    ($($name:ident $prototype:ident)*) => {$(
        #[cold]
        pub fn $name(&mut self, message: impl AsRef<str>) -> Thrown {
            let error = self.new_error(Intrinsic::$prototype, message.as_ref());
            self.throw(error)
        }
    )*};
}

impl Vm {
    /// An error of the current realm, with the current stack.
    pub fn new_error(&mut self, prototype: Intrinsic, message: &str) -> Gc<Object> {
        let error = self.new_builtin(Class::Error, prototype);
        let message = self.new_string(message);
        let defined = self.define_value(error, self.names.message, message, Attributes::HIDDEN);
        debug_assert!(defined.is_ok(), "a new object accepts a property");
        error
    }

    throwers! {
        throw_error ErrorPrototype
        throw_type_error TypeErrorPrototype
        throw_range_error RangeErrorPrototype
        throw_reference_error ReferenceErrorPrototype
        throw_syntax_error SyntaxErrorPrototype
        throw_uri_error UriErrorPrototype
    }
}
