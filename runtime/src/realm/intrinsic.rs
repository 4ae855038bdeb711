//! The one list of a realm's built-in objects.
//!
//! Four are only tables: `GlobalMembers` go on the global object, `ArgumentsMembers` holds the
//! original `callee` accessor and iterator of `arguments`, `ErrorMembers` holds the `stack` accessor,
//! and `HostMembers` owns a host's functions.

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
    ThrowTypeError = function::THROW_TYPE_ERROR;
    ArgumentsMembers = function::ARGUMENTS_MEMBERS;

    Error = error::ERROR;
    ErrorPrototype = error::ERROR_PROTOTYPE;
    ErrorMembers = error::ERROR_MEMBERS;
    AggregateError = error::AGGREGATE_ERROR;
    AggregateErrorPrototype = error::AGGREGATE_ERROR_PROTOTYPE;
    EvalError = error::EVAL_ERROR;
    EvalErrorPrototype = error::EVAL_ERROR_PROTOTYPE;
    TypeError = error::TYPE_ERROR;
    TypeErrorPrototype = error::TYPE_ERROR_PROTOTYPE;
    RangeError = error::RANGE_ERROR;
    RangeErrorPrototype = error::RANGE_ERROR_PROTOTYPE;
    ReferenceError = error::REFERENCE_ERROR;
    ReferenceErrorPrototype = error::REFERENCE_ERROR_PROTOTYPE;
    SyntaxError = error::SYNTAX_ERROR;
    SyntaxErrorPrototype = error::SYNTAX_ERROR_PROTOTYPE;
    UriError = error::URI_ERROR;
    UriErrorPrototype = error::URI_ERROR_PROTOTYPE;

    Reflect = reflect::REFLECT;

    Symbol = symbol::SYMBOL;
    SymbolPrototype = symbol::SYMBOL_PROTOTYPE;

    Boolean = boolean::BOOLEAN;
    BooleanPrototype = boolean::BOOLEAN_PROTOTYPE;

    GlobalMembers = global::GLOBAL_MEMBERS;
    HostMembers = global::HOST_MEMBERS;

    GeneratorFunctionPrototype = generator::GENERATOR_FUNCTION_PROTOTYPE;
    GeneratorPrototype = generator::GENERATOR_PROTOTYPE;

    Array = array::ARRAY;
    ArrayPrototype = array::ARRAY_PROTOTYPE;
    ArrayToString = array::ARRAY_TO_STRING;
    ArrayValues = array::ARRAY_VALUES;
    ArrayIteratorPrototype = array::ARRAY_ITERATOR_PROTOTYPE;

    Iterator = iterator::ITERATOR;
    IteratorPrototype = iterator::ITERATOR_PROTOTYPE;
    IteratorHelperPrototype = iterator::ITERATOR_HELPER_PROTOTYPE;
    IteratorWrapperPrototype = iterator::ITERATOR_WRAPPER_PROTOTYPE;

    Map = collections::MAP;
    MapPrototype = collections::MAP_PROTOTYPE;
    MapIteratorPrototype = collections::MAP_ITERATOR_PROTOTYPE;
    Set = collections::SET;
    SetPrototype = collections::SET_PROTOTYPE;
    SetIteratorPrototype = collections::SET_ITERATOR_PROTOTYPE;
    WeakMap = collections::WEAK_MAP;
    WeakMapPrototype = collections::WEAK_MAP_PROTOTYPE;
    WeakSet = collections::WEAK_SET;
    WeakSetPrototype = collections::WEAK_SET_PROTOTYPE;

    StringPrototype = string::STRING_PROTOTYPE;

    NumberPrototype = number::NUMBER_PROTOTYPE;

    Math = math::MATH;
}
