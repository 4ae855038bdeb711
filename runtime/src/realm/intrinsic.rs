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

    GeneratorFunction = generator::GENERATOR_FUNCTION;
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

    String = string::STRING;
    StringPrototype = string::STRING_PROTOTYPE;
    StringIteratorPrototype = string::STRING_ITERATOR_PROTOTYPE;

    RegExp = regexp::REGEXP;
    RegExpPrototype = regexp::REGEXP_PROTOTYPE;
    RegExpIteratorPrototype = regexp::REGEXP_ITERATOR_PROTOTYPE;

    ParseFloat = global_functions::PARSE_FLOAT_FUNCTION;
    ParseInt = global_functions::PARSE_INT_FUNCTION;
    Number = number::NUMBER;
    NumberPrototype = number::NUMBER_PROTOTYPE;

    Math = math::MATH;
    Json = json::JSON;

    Date = date::DATE;
    DatePrototype = date::DATE_PROTOTYPE;

    ArrayBuffer = binary::ARRAY_BUFFER;
    ArrayBufferPrototype = binary::ARRAY_BUFFER_PROTOTYPE;
    DataView = binary::data_view::DATA_VIEW;
    DataViewPrototype = binary::data_view::DATA_VIEW_PROTOTYPE;
    TypedArray = binary::typed_array::TYPED_ARRAY;
    TypedArrayPrototype = binary::typed_methods::TYPED_ARRAY_PROTOTYPE;
    Int8Array = binary::typed_array::INT8;
    Int8ArrayPrototype = binary::typed_array::INT8_PROTOTYPE;
    Uint8Array = binary::typed_array::UINT8;
    Uint8ArrayPrototype = binary::typed_array::UINT8_PROTOTYPE;
    Uint8ClampedArray = binary::typed_array::CLAMPED;
    Uint8ClampedArrayPrototype = binary::typed_array::CLAMPED_PROTOTYPE;
    Int16Array = binary::typed_array::INT16;
    Int16ArrayPrototype = binary::typed_array::INT16_PROTOTYPE;
    Uint16Array = binary::typed_array::UINT16;
    Uint16ArrayPrototype = binary::typed_array::UINT16_PROTOTYPE;
    Int32Array = binary::typed_array::INT32;
    Int32ArrayPrototype = binary::typed_array::INT32_PROTOTYPE;
    Uint32Array = binary::typed_array::UINT32;
    Uint32ArrayPrototype = binary::typed_array::UINT32_PROTOTYPE;
    Float32Array = binary::typed_array::FLOAT32;
    Float32ArrayPrototype = binary::typed_array::FLOAT32_PROTOTYPE;
    Float64Array = binary::typed_array::FLOAT64;
    Float64ArrayPrototype = binary::typed_array::FLOAT64_PROTOTYPE;
}
