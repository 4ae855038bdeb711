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
        CallSitePrototype => &error_stack::CALL_SITE_PROTOTYPE,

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

        // These two families have tables of their own.
        _ => error::spec_of(which).or(binary::typed_array::spec_of(which)).expect("each intrinsic has a spec"),
    }
}
