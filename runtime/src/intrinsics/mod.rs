//! The one table of runtime functions: what `Instr::Runtime` and `%Name(…)` call.

mod collections;
mod conformance;
pub mod language;
mod natives;

use crate::builtins::binary::typed_callbacks;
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

    // For test262's host object.
    /// `(text)`: runs a classic script in this realm.
    RunScript: conformance::run_script, Natives, Anything;
    /// `(text)`.
    RunScriptInNewRealm: conformance::run_script_in_new_realm, Natives, Anything;
    /// `(buffer)`.
    ArrayBufferDetach: conformance::detach_array_buffer, Natives, Anything;

    // The language.
    /// `(message)`.
    ThrowReferenceError: language::variables::throw_reference_error, Engine, Throws;
    /// `(declarations, deletable)`: a `Store` of names, each followed by its `GlobalKind`.
    DeclareGlobals: language::variables::declare_globals, Engine, Anything;
    /// `(name, function, deletable)`.
    DefineGlobalFunction: language::variables::define_global_function, Engine, Anything;
    /// `(name, value)`, for a script's `let`, `const` or `class`.
    InitializeGlobal: language::variables::initialize_global, Engine, Anything;
    /// `(name)`.
    DeleteGlobal: language::variables::delete_global, Engine, Anything;
    /// `(arguments, index, context, slot)`.
    MapArgument: language::variables::map_argument, Engine, Anything;
    /// `(callee)`: throws if it is `eval`.
    RefuseDirectEval: language::variables::refuse_direct_eval, Engine, Reads;
    /// `(value)`, giving a string or a symbol.
    ToPropertyKey: language::properties::to_property_key, Engine, Anything;
    /// `(object, key, strict)`.
    Delete: language::properties::delete, Engine, Anything;
    /// `(base, key, receiver)`.
    GetSuper: language::properties::get_super, Engine, Anything;
    /// `(base, key, receiver, value, strict)`.
    SetSuper: language::properties::set_super, Engine, Anything;
    /// `(source, capacity)`: what the instruction does.
    CloneObject: language::properties::clone_object, Engine, Anything;
    /// `(target, source, excluded keys…)`.
    CopyProperties: language::properties::copy_properties, Engine, Anything;
    /// `(value, its source text, first key)`. The last two may be `undefined`.
    ThrowNotDestructurable: language::properties::throw_not_destructurable, Engine, Throws;
    /// `(object)`.
    ForInKeys: language::properties::for_in_keys, Engine, Anything;
    /// `(object, keys)`: the operand for `JumpIfMap`.
    ForInMap: language::properties::for_in_map, Engine, Reads;
    /// `(function, key, MethodKind?)`.
    SetFunctionName: language::definitions::set_function_name, Engine, Anything;
    /// `(object, key, function, MethodKind, enumerable)`.
    DefineMethod: language::definitions::define_method, Engine, Anything;
    /// `(constructor, heritage or the hole)`, giving the prototype.
    DefineClass: language::definitions::define_class, Engine, Anything;
    /// `(constructor)`.
    ThrowClassCall: language::definitions::throw_class_call, Engine, Throws;
    /// `(description)`.
    NewPrivateName: language::definitions::new_private_name, Engine, Reads;
    /// `(object, value)`, for `__proto__: value`.
    SetLiteralPrototype: language::definitions::set_literal_prototype, Engine, Anything;
    /// `(value, its source text or undefined)`.
    ThrowNotIterable: language::iteration::throw_not_iterable, Engine, Throws;
    /// `(result)`.
    ThrowBadIteratorResult: language::iteration::throw_bad_iterator_result, Engine, Throws;
    /// `(iterator)`.
    CloseIterator: language::iteration::close_iterator, Engine, Anything;
    /// `(iterator)`: closes it and ignores its errors.
    AbandonIterator: language::iteration::abandon_iterator, Engine, Anything;
    /// `(array, items…)`, where a hole is an elision.
    AppendItems: language::iteration::append_items, Engine, Anything;
    /// `(array, iterable, its source text or undefined)`.
    AppendSpread: language::iteration::append_spread, Engine, Anything;
    /// `(iterable, its source text, count, wanted)`: an array of the first values, then closes.
    /// `wanted` has a bit set for each value that is to be read.
    Unpack: language::iteration::unpack, Engine, Anything;
    /// `(register count)`.
    NewGeneratorStore: language::generator::new_generator_store, Engine, Reads;
    /// `(function, store)`.
    NewGenerator: language::generator::new_generator, Engine, Anything;
    /// `(iterator, Mode, value)`: passes `return` or `throw` on. `undefined` means it has no `return`.
    InterruptDelegate: language::generator::interrupt_delegate, Engine, Anything;
    /// `(receiver, method name)`.
    ThrowNotResumable: language::generator::throw_not_resumable, Engine, Throws;
    /// `(pattern, flags)`, for a literal.
    CreateRegExp: crate::builtins::regexp::from_literal, Engine, Reads;

    // Arrays, iterators and collections.
    /// `(method name, receiver)`.
    ThrowIncompatible: collections::throw_incompatible, Engine, Throws;
    /// `(value)`.
    IsConstructor: collections::is_constructor, Engine, Reads;
    /// `(original, length)`.
    ArraySpeciesCreate: collections::array_species_create, Engine, Anything;
    /// `(empty array, length)`: gives it room, and leaves its kind and length alone.
    ReserveElements: collections::reserve_elements, Engine, Anything;
    /// `(iterable, its iterator method?)`.
    IterableToArray: collections::iterable_to_array, Engine, Anything;
    /// `(typed array)`.
    RequireAttached: collections::require_attached, Engine, Reads;
    /// `(object, length, skip holes)`.
    CollectForSort: collections::collect_for_sort, Engine, Anything;
    /// `(items, count)`.
    SortAsStrings: collections::sort_as_strings, Engine, Anything;
    /// `(object, length, items)`, giving the object.
    StoreSorted: collections::store_sorted, Engine, Anything;
    /// `(iterator, exception)`.
    CloseIteratorAndThrow: collections::close_iterator_and_throw, Engine, Throws;
    /// `(value)`, for `take` and `drop`.
    ToCount: collections::to_count, Engine, Anything;
    /// `(iterator, step function)`.
    NewIteratorHelper: collections::new_iterator_helper, Engine, Reads;
    /// `(value)`, for `flatMap`.
    FlattenedIterator: collections::flattened_iterator, Engine, Anything;
    /// `(map)`.
    OpenMapCursor: collections::open_map_cursor, Engine, Reads;
    /// `(set)`.
    OpenSetCursor: collections::open_set_cursor, Engine, Reads;
    /// `(cursor)`: whether there is another entry, which is then in its `$key` and `$value`.
    AdvanceCursor: collections::advance_cursor, Engine, Anything;
    /// `(object or map, key, item)`.
    AddToGroup: collections::add_to_group, Engine, Anything;

    // Text, numbers and binary data.
    /// `(string, index)`: the code point there, as a string.
    CharacterAt: crate::builtins::string::character_at, Engine, Reads;
    /// `(regexp, string, is global, is unicode)`: the next match, or `null`.
    MatchAllStep: crate::builtins::regexp::match_all_step, Engine, Anything;
    /// `(value, method name)`: throws unless it is a typed array that is not detached.
    TypedArrayLength: typed_callbacks::length, Engine, Reads;
    /// `(constructor, length)`.
    TypedArrayCreate: typed_callbacks::create_with, Engine, Anything;
    /// `(typed array, length)`.
    TypedArraySpeciesCreate: typed_callbacks::create_like, Engine, Anything;
    /// `(typed array)`.
    DuplicateTypedArray: typed_callbacks::copy, Engine, Anything;
    /// `(typed array)`: sorts it numerically, and returns it.
    SortTypedArray: typed_callbacks::sort, Engine, Anything;

    // Natives syntax.
    PrepareFunctionForOptimization: natives::prepare_function, Natives, Anything;
    OptimizeFunctionOnNextCall: natives::optimize_on_next_call, Natives, Anything;
    /// `(caller)`, which the front end supplies.
    OptimizeOsr: natives::optimize_osr, Natives, Anything;
    DeoptimizeFunction: natives::deoptimize_function, Natives, Anything;
    /// `(caller)`, which the front end supplies.
    DeoptimizeNow: natives::deoptimize_now, Natives, Anything;
    NeverOptimizeFunction: natives::never_optimize, Natives, Anything;
    ClearFunctionFeedback: natives::clear_feedback, Natives, Anything;
    ActiveTierIsTurbofan: natives::is_optimized, Natives, Anything;
    HasSmiElements: natives::has_smi_elements, Natives, Anything;
    HasDoubleElements: natives::has_double_elements, Natives, Anything;
    HasObjectElements: natives::has_object_elements, Natives, Anything;
    HasHoleyElements: natives::has_holey_elements, Natives, Anything;
    HasDictionaryElements: natives::has_dictionary_elements, Natives, Anything;
    HaveSameMap: natives::have_same_map, Natives, Anything;
    DebugPrint: natives::debug_print, Natives, Anything;
}

fn to_object(vm: &mut Vm, args: &[Value]) -> Result<Value> {
    vm.to_object(args[0]).map(Value::from)
}

fn to_length(vm: &mut Vm, args: &[Value]) -> Result<Value> {
    vm.to_length(args[0]).map(Value::from)
}

fn require_callable(vm: &mut Vm, args: &[Value]) -> Result<Value> {
    vm.require_callback(args[0])
}

fn throw_type_error(vm: &mut Vm, args: &[Value]) -> Result<Value> {
    let message: String = args.iter().map(|&part| vm.describe(part)).collect();
    Err(vm.throw_type_error(message))
}
