//! The one list of a realm's built-in objects. `builtins::spec_of` says what each is made of.
//!
//! Some are only tables: `GlobalMembers` go on the global object, `ArgumentsMembers` holds the
//! original `callee` accessor and iterator of `arguments`, `ErrorMembers` holds the `stack` accessor,
//! `ProxyMembers` holds what proxies run, and `HostMembers` owns a host's functions.

macro_rules! intrinsics {
    ($($name:ident)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Intrinsic {
            $($name,)*
        }

        impl Intrinsic {
            pub const ALL: &[Intrinsic] = &[$(Self::$name),*];
            pub const COUNT: usize = Self::ALL.len();

            pub fn from_name(name: &str) -> Option<Intrinsic> {
                match name {
                    $(stringify!($name) => Some(Self::$name),)*
                    _ => None,
                }
            }
        }
    };
}

intrinsics! {
    Object ObjectPrototype
    Function FunctionPrototype ThrowTypeError ArgumentsMembers
    Error ErrorPrototype ErrorMembers AggregateError AggregateErrorPrototype EvalError EvalErrorPrototype TypeError
    TypeErrorPrototype RangeError RangeErrorPrototype ReferenceError ReferenceErrorPrototype SyntaxError
    SyntaxErrorPrototype UriError UriErrorPrototype SuppressedError SuppressedErrorPrototype CallSitePrototype
    Reflect Proxy ProxyMembers
    Symbol SymbolPrototype
    Boolean BooleanPrototype
    GlobalMembers HostMembers
    GeneratorFunction GeneratorFunctionPrototype GeneratorPrototype
    Promise PromisePrototype AsyncFunction AsyncFunctionPrototype AsyncGeneratorFunction
    AsyncGeneratorFunctionPrototype AsyncGeneratorPrototype AsyncIteratorPrototype AsyncFromSyncIteratorPrototype
    DisposableStack DisposableStackPrototype AsyncDisposableStack AsyncDisposableStackPrototype
    WeakRef WeakRefPrototype FinalizationRegistry FinalizationRegistryPrototype
    Array ArrayPrototype ArrayToString ArrayValues ArrayIteratorPrototype
    Iterator IteratorPrototype IteratorHelperPrototype IteratorWrapperPrototype
    Map MapPrototype MapIteratorPrototype Set SetPrototype SetIteratorPrototype WeakMap WeakMapPrototype WeakSet
    WeakSetPrototype
    String StringPrototype StringIteratorPrototype
    RegExp RegExpPrototype RegExpIteratorPrototype
    ParseFloat ParseInt Number NumberPrototype
    BigInt BigIntPrototype
    Math Json
    Date DatePrototype
    ArrayBuffer ArrayBufferPrototype DataView DataViewPrototype TypedArray TypedArrayPrototype Int8Array
    Int8ArrayPrototype Uint8Array Uint8ArrayPrototype Uint8ClampedArray Uint8ClampedArrayPrototype Int16Array
    Int16ArrayPrototype Uint16Array Uint16ArrayPrototype Int32Array Int32ArrayPrototype Uint32Array
    Uint32ArrayPrototype Float16Array Float16ArrayPrototype Float32Array Float32ArrayPrototype Float64Array
    Float64ArrayPrototype BigInt64Array BigInt64ArrayPrototype BigUint64Array BigUint64ArrayPrototype
}
