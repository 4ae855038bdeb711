//! The one table of runtime functions: what `Instr::Runtime` and `%Name(…)` call.

use crate::value::Value;
use crate::vm::{Result, Vm};

/// Who may name a runtime function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Audience {
    /// The front end and self-hosted built-ins.
    Engine,
    /// Those, and scripts under `--allow-natives-syntax`.
    Natives,
}

/// What the optimizer must assume of a runtime function. Any may allocate or throw.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effects {
    /// It runs no JavaScript, changes no existing object and breaks no assumption.
    Reads,
    Anything,
    /// It always throws.
    Throws,
}

macro_rules! runtime_functions {
    ($($(#[$doc:meta])* $name:ident: $body:path, $audience:ident, $effects:ident;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[repr(u8)]
        pub enum RuntimeFn {
            $($(#[$doc])* $name,)*
        }

        impl RuntimeFn {
            pub const ALL: &[RuntimeFn] = &[$(Self::$name),*];

            pub fn from_name(name: &str) -> Option<RuntimeFn> {
                match name {
                    $(stringify!($name) => Some(Self::$name),)*
                    _ => None,
                }
            }

            #[inline]
            pub fn body(self) -> fn(&mut Vm, &[Value]) -> Result<Value> {
                match self {
                    $(Self::$name => $body,)*
                }
            }

            pub fn audience(self) -> Audience {
                match self {
                    $(Self::$name => Audience::$audience,)*
                }
            }

            pub fn effects(self) -> Effects {
                match self {
                    $(Self::$name => Effects::$effects,)*
                }
            }
        }
    };
}

runtime_functions! {
    // For self-hosted built-ins in general.
    /// `(value)`. The optimizer drops it for a known object.
    ToObject: to_object, Engine, Reads;
    /// `(value)`. The optimizer drops it for a known length.
    ToLength: to_length, Engine, Anything;
    /// `(value)`: throws unless it is a function. The optimizer drops it for a known one.
    RequireCallable: require_callable, Engine, Reads;
    /// `(parts…)`: the message is the parts joined, with strings as they are and others described.
    ThrowTypeError: throw_type_error, Engine, Throws;

    // The language.

    // Arrays, iterators and collections.

    // Text, numbers and binary data.

    // Natives syntax.
}

fn to_object(vm: &mut Vm, args: &[Value]) -> Result<Value> {
    vm.to_object(args[0]).map(Value::from)
}

fn to_length(vm: &mut Vm, args: &[Value]) -> Result<Value> {
    vm.to_length(args[0]).map(Value::from)
}

fn require_callable(vm: &mut Vm, args: &[Value]) -> Result<Value> {
    vm.require_callable(args[0]).map(Value::from)
}

fn throw_type_error(vm: &mut Vm, args: &[Value]) -> Result<Value> {
    let message: String = args.iter().map(|&part| vm.describe(part)).collect();
    Err(vm.throw_type_error(message))
}
