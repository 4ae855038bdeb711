//! The standard library, as tables of members. `Intrinsic` lists the objects.

use crate::builtins::prelude::*;

pub mod array;
pub mod asynchronous;
pub mod bigint;
pub mod binary;
pub mod boolean;
pub mod collections;
pub mod date;
pub mod disposable;
pub mod error;
mod error_stack;
pub mod function;
pub mod generator;
pub mod global;
pub mod global_functions;
pub mod host_function;
pub mod iteration;
pub mod iterator;
pub mod json;
pub mod locale;
pub mod math;
pub mod number;
pub mod object;
pub mod prelude;
pub mod promise;
pub mod proxy;
pub mod reflect;
pub mod regexp;
pub mod string;
pub mod support;
pub mod symbol;
pub mod weak_ref;

pub fn spec_of(which: Intrinsic) -> &'static Spec {
    use Intrinsic::*;
    match which {
        Object => &object::OBJECT,
        ObjectPrototype => &object::OBJECT_PROTOTYPE,

        Function => &function::FUNCTION,
        FunctionPrototype => &function::FUNCTION_PROTOTYPE,
        ThrowTypeError => &function::THROW_TYPE_ERROR,
        ArgumentsMembers => &function::ARGUMENTS_MEMBERS,

        Error => &error::ERROR,
        ErrorPrototype => &error::ERROR_PROTOTYPE,
        ErrorMembers => &error::ERROR_MEMBERS,
        AggregateError => &error::AGGREGATE_ERROR,
        AggregateErrorPrototype => &error::AGGREGATE_ERROR_PROTOTYPE,
        EvalError => &error::EVAL_ERROR,
        EvalErrorPrototype => &error::EVAL_ERROR_PROTOTYPE,
        TypeError => &error::TYPE_ERROR,
        TypeErrorPrototype => &error::TYPE_ERROR_PROTOTYPE,
        RangeError => &error::RANGE_ERROR,
        RangeErrorPrototype => &error::RANGE_ERROR_PROTOTYPE,
        ReferenceError => &error::REFERENCE_ERROR,
        ReferenceErrorPrototype => &error::REFERENCE_ERROR_PROTOTYPE,
        SyntaxError => &error::SYNTAX_ERROR,
        SyntaxErrorPrototype => &error::SYNTAX_ERROR_PROTOTYPE,
        UriError => &error::URI_ERROR,
        UriErrorPrototype => &error::URI_ERROR_PROTOTYPE,
        CallSitePrototype => &error_stack::CALL_SITE_PROTOTYPE,
        SuppressedError => &error::SUPPRESSED_ERROR,
        SuppressedErrorPrototype => &error::SUPPRESSED_ERROR_PROTOTYPE,

        Reflect => &reflect::REFLECT,
        Proxy => &proxy::PROXY,
        ProxyMembers => &proxy::PROXY_MEMBERS,

        Symbol => &symbol::SYMBOL,
        SymbolPrototype => &symbol::SYMBOL_PROTOTYPE,

        Boolean => &boolean::BOOLEAN,
        BooleanPrototype => &boolean::BOOLEAN_PROTOTYPE,

        GlobalMembers => &global::GLOBAL_MEMBERS,
        HostMembers => &global::HOST_MEMBERS,

        GeneratorFunction => &generator::GENERATOR_FUNCTION,
        GeneratorFunctionPrototype => &generator::GENERATOR_FUNCTION_PROTOTYPE,
        GeneratorPrototype => &generator::GENERATOR_PROTOTYPE,

        Promise => &promise::PROMISE,
        PromisePrototype => &promise::PROMISE_PROTOTYPE,
        AsyncFunction => &asynchronous::ASYNC_FUNCTION,
        AsyncFunctionPrototype => &asynchronous::ASYNC_FUNCTION_PROTOTYPE,
        AsyncGeneratorFunction => &asynchronous::ASYNC_GENERATOR_FUNCTION,
        AsyncGeneratorFunctionPrototype => &asynchronous::ASYNC_GENERATOR_FUNCTION_PROTOTYPE,
        AsyncGeneratorPrototype => &asynchronous::ASYNC_GENERATOR_PROTOTYPE,
        AsyncIteratorPrototype => &asynchronous::ASYNC_ITERATOR_PROTOTYPE,
        AsyncFromSyncIteratorPrototype => &asynchronous::ASYNC_FROM_SYNC_ITERATOR_PROTOTYPE,

        DisposableStack => &disposable::DISPOSABLE_STACK,
        DisposableStackPrototype => &disposable::DISPOSABLE_STACK_PROTOTYPE,
        AsyncDisposableStack => &disposable::ASYNC_DISPOSABLE_STACK,
        AsyncDisposableStackPrototype => &disposable::ASYNC_DISPOSABLE_STACK_PROTOTYPE,

        WeakRef => &weak_ref::WEAK_REF,
        WeakRefPrototype => &weak_ref::WEAK_REF_PROTOTYPE,
        FinalizationRegistry => &weak_ref::FINALIZATION_REGISTRY,
        FinalizationRegistryPrototype => &weak_ref::FINALIZATION_REGISTRY_PROTOTYPE,

        Array => &array::ARRAY,
        ArrayPrototype => &array::ARRAY_PROTOTYPE,
        ArrayToString => &array::ARRAY_TO_STRING,
        ArrayValues => &array::ARRAY_VALUES,
        ArrayIteratorPrototype => &array::ARRAY_ITERATOR_PROTOTYPE,

        Iterator => &iterator::ITERATOR,
        IteratorPrototype => &iterator::ITERATOR_PROTOTYPE,
        IteratorHelperPrototype => &iterator::ITERATOR_HELPER_PROTOTYPE,
        IteratorWrapperPrototype => &iterator::ITERATOR_WRAPPER_PROTOTYPE,

        Map => &collections::MAP,
        MapPrototype => &collections::MAP_PROTOTYPE,
        MapIteratorPrototype => &collections::MAP_ITERATOR_PROTOTYPE,
        Set => &collections::SET,
        SetPrototype => &collections::SET_PROTOTYPE,
        SetIteratorPrototype => &collections::SET_ITERATOR_PROTOTYPE,
        WeakMap => &collections::WEAK_MAP,
        WeakMapPrototype => &collections::WEAK_MAP_PROTOTYPE,
        WeakSet => &collections::WEAK_SET,
        WeakSetPrototype => &collections::WEAK_SET_PROTOTYPE,

        String => &string::STRING,
        StringPrototype => &string::STRING_PROTOTYPE,
        StringIteratorPrototype => &string::STRING_ITERATOR_PROTOTYPE,

        RegExp => &regexp::REGEXP,
        RegExpPrototype => &regexp::REGEXP_PROTOTYPE,
        RegExpIteratorPrototype => &regexp::REGEXP_ITERATOR_PROTOTYPE,

        ParseFloat => &global_functions::PARSE_FLOAT_FUNCTION,
        ParseInt => &global_functions::PARSE_INT_FUNCTION,
        Number => &number::NUMBER,
        NumberPrototype => &number::NUMBER_PROTOTYPE,
        BigInt => &bigint::BIGINT,
        BigIntPrototype => &bigint::BIGINT_PROTOTYPE,

        Math => &math::MATH,
        Json => &json::JSON,

        Date => &date::DATE,
        DatePrototype => &date::DATE_PROTOTYPE,

        ArrayBuffer => &binary::ARRAY_BUFFER,
        ArrayBufferPrototype => &binary::ARRAY_BUFFER_PROTOTYPE,
        DataView => &binary::data_view::DATA_VIEW,
        DataViewPrototype => &binary::data_view::DATA_VIEW_PROTOTYPE,
        TypedArray => &binary::typed_array::TYPED_ARRAY,
        TypedArrayPrototype => &binary::typed_methods::TYPED_ARRAY_PROTOTYPE,
        Int8Array => &binary::typed_array::INT8,
        Int8ArrayPrototype => &binary::typed_array::INT8_PROTOTYPE,
        Uint8Array => &binary::typed_array::UINT8,
        Uint8ArrayPrototype => &binary::typed_array::UINT8_PROTOTYPE,
        Uint8ClampedArray => &binary::typed_array::CLAMPED,
        Uint8ClampedArrayPrototype => &binary::typed_array::CLAMPED_PROTOTYPE,
        Int16Array => &binary::typed_array::INT16,
        Int16ArrayPrototype => &binary::typed_array::INT16_PROTOTYPE,
        Uint16Array => &binary::typed_array::UINT16,
        Uint16ArrayPrototype => &binary::typed_array::UINT16_PROTOTYPE,
        Int32Array => &binary::typed_array::INT32,
        Int32ArrayPrototype => &binary::typed_array::INT32_PROTOTYPE,
        Uint32Array => &binary::typed_array::UINT32,
        Uint32ArrayPrototype => &binary::typed_array::UINT32_PROTOTYPE,
        Float16Array => &binary::typed_array::FLOAT16,
        Float16ArrayPrototype => &binary::typed_array::FLOAT16_PROTOTYPE,
        Float32Array => &binary::typed_array::FLOAT32,
        Float32ArrayPrototype => &binary::typed_array::FLOAT32_PROTOTYPE,
        Float64Array => &binary::typed_array::FLOAT64,
        Float64ArrayPrototype => &binary::typed_array::FLOAT64_PROTOTYPE,
        BigInt64Array => &binary::typed_array::BIGINT64,
        BigInt64ArrayPrototype => &binary::typed_array::BIGINT64_PROTOTYPE,
        BigUint64Array => &binary::typed_array::BIGUINT64,
        BigUint64ArrayPrototype => &binary::typed_array::BIGUINT64_PROTOTYPE,
    }
}
