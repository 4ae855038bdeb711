//! The one list of a realm's built-in objects.
//!
//! Three are only tables: `GlobalMembers` go on the global object, `ArgumentsMembers` holds the
//! original `callee` accessor and iterator of `arguments`, and `HostMembers` owns a host's functions.

use super::Spec;
use crate::builtins::*;

macro_rules! intrinsics {
    ($($name:ident = $spec:path;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Intrinsic {
            $($name,)*
        }

        impl Intrinsic {
            pub const COUNT: usize = [$(Self::$name),*].len();

            pub fn from_name(name: &str) -> Option<Intrinsic> {
                match name {
                    $(stringify!($name) => Some(Self::$name),)*
                    _ => None,
                }
            }

            pub fn spec(self) -> &'static Spec {
                match self {
                    $(Self::$name => &$spec,)*
                }
            }
        }
    };
}

intrinsics! {
    Object = object::OBJECT;
    ObjectPrototype = object::OBJECT_PROTOTYPE;

    Function = function::FUNCTION;
    FunctionPrototype = function::FUNCTION_PROTOTYPE;
    ArgumentsMembers = function::ARGUMENTS_MEMBERS;

    Error = error::ERROR;
    ErrorPrototype = error::ERROR_PROTOTYPE;
    TypeErrorPrototype = error::TYPE_ERROR_PROTOTYPE;
    RangeErrorPrototype = error::RANGE_ERROR_PROTOTYPE;
    ReferenceErrorPrototype = error::REFERENCE_ERROR_PROTOTYPE;
    SyntaxErrorPrototype = error::SYNTAX_ERROR_PROTOTYPE;
    UriErrorPrototype = error::URI_ERROR_PROTOTYPE;

    SymbolPrototype = symbol::SYMBOL_PROTOTYPE;

    BooleanPrototype = boolean::BOOLEAN_PROTOTYPE;

    GlobalMembers = global::GLOBAL_MEMBERS;
    HostMembers = global::HOST_MEMBERS;

    GeneratorFunctionPrototype = generator::GENERATOR_FUNCTION_PROTOTYPE;
    GeneratorPrototype = generator::GENERATOR_PROTOTYPE;

    Array = array::ARRAY;
    ArrayPrototype = array::ARRAY_PROTOTYPE;
    ArrayIteratorPrototype = array::ARRAY_ITERATOR_PROTOTYPE;

    IteratorPrototype = iterator::ITERATOR_PROTOTYPE;

    StringPrototype = string::STRING_PROTOTYPE;

    NumberPrototype = number::NUMBER_PROTOTYPE;

    Math = math::MATH;
}
