//! The one table of runtime functions, and of the built-ins that the optimizer knows.
//!
//! | Section | Callers | A row is |
//! |---|---|---|
//! | `leaf` | Machine code, with raw words | An expression that runs no JavaScript and cannot throw |
//! | `machine` | Machine code, with raw words and a realm | An expression, and its effects |
//! | `boxed` | Its audience, with values | A function, its audience and its effects |
//! | `reduced` | None | The id of a built-in that the optimizer turns into nodes |

#![allow(unsafe_code)]

use super::define::runtime_functions;
use super::machine::{self, Received, Spilled};
use super::signature::{Parameter, Rest, Typed};
use super::{Audience, Effects, Signature, ValueType, collections, conformance, language, natives};
use crate::bigint::{self, BigInt};
use crate::builtins::binary::typed_callbacks;
use crate::builtins::collections::direct as collection;
use crate::builtins::string::{case, direct as text, patterns};
use crate::bytecode::{BinaryOp, CompareOp};
use crate::context::{self, Context};
use crate::dependency::{PropertyCell, Validity};
use crate::function::{self, FeedbackCell, Function};
use crate::heap::{self, Gc, HeapRef};
use crate::key::Key;
use crate::object::{self, Array, ElementsKind, Map, Object, Store};
use crate::realm::Realm;
use crate::string::{self, JsString};
use crate::value::{Value, double_to_int32};
use crate::vm::{Result, Vm};
use crate::{builtins, conversions, interpreter, operators};

runtime_functions! {
    vm;

    // Those behind a trampoline take floats as their bits.
    leaf {
        // SAFETY: machine code initializes what it allocates.
        Allocate(class: usize, count: usize) -> usize = unsafe { heap::allocate_slowly(vm, class, count) };
        Remember(owner: HeapRef, offset: usize) -> () = vm.heap.remember(owner, offset..offset + 8);
        GrowElements(array: Gc<Object>, index: u32) -> Gc<Store> = {
            object::grow_elements(vm, array, index);
            // SAFETY: machine code has checked the kind, and writes as it says.
            unsafe { array.store() }
        };
        TransitionElements(array: Gc<Object>, to: Gc<Map>) -> () =
            object::transition_elements(vm, array, to.elements_kind);
        ToInt32(number: u64) -> i32 = double_to_int32(f64::from_bits(number));
        Remainder(a: u64, b: u64) -> u64 = operators::remainder(f64::from_bits(a), f64::from_bits(b)).to_bits();
        CharCodeAt(string: Gc<JsString>, index: u32) -> u32 = string.units(vm).at(index as usize).into();
        UnitString(unit: u32) -> Gc<JsString> = string::unit_string(vm, unit as u16);
        StringHash(string: Gc<JsString>) -> u32 = {
            string.units(vm);
            string.flat_hash()
        };
        StringsEqual(a: Gc<JsString>, b: Gc<JsString>) -> bool = string::strings_equal(vm, a, b);
        OrderStrings(a: Gc<JsString>, b: Gc<JsString>) -> i32 = a.units(vm).cmp(&b.units(vm)) as i32;
        TypeOf(value: Value) -> Gc<JsString> = operators::type_of(vm, value);
        Random() -> f64 = builtins::math::random(vm);
        BigIntsEqual(a: Gc<BigInt>, b: Gc<BigInt>) -> bool = bigint::equal(&a, &b);
        BigIntArithmetic(a: Gc<BigInt>, b: Gc<BigInt>, op: BinaryOp) -> Gc<BigInt> = match op {
            // The optimizer bounds the operands, and uses no result of a zero divisor.
            BinaryOp::Div | BinaryOp::Mod if b.is_zero() => b,
            _ => operators::bigint_arithmetic(vm, op, a, b).unwrap_or(a),
        };
    }

    machine {
        StackOverflow() -> Value = Err(vm.throw_stack_overflow()), Throws;
        NotCallable(value: Value) -> Value = Err(interpreter::throw_not_callable(vm, value, false)), Throws;
        ThrowUninitialized(name: Value) -> Value = Err(interpreter::throw_uninitialized(vm, name)), Throws;
        Throw(exception: Value, again: bool) -> Value =
            Err(if again { interpreter::rethrow(vm, exception) } else { vm.throw(exception) }), Throws;

        Binary(a: Value, b: Value, op: BinaryOp) -> Value = operators::binary(vm, op, a, b), Anything;
        Unary(value: Value, op: operators::NumericOp) -> Value = operators::unary(vm, op, value), Anything;
        Compare(a: Value, b: Value, op: CompareOp) -> bool = operators::compare(vm, op, a, b), Anything;
        ToNumber(value: Value) -> f64 = conversions::to_number(vm, value), Anything;
        ToString(value: Value) -> Gc<JsString> = conversions::to_string(vm, value), Anything;
        Concat(left: Value, right: Value) -> Gc<JsString> = machine::concat(vm, left, right), Reads;
        CoerceThis(value: Value) -> Value = interpreter::coerce_this(vm, value), Reads;
        InstanceOf(value: Value, class: Value) -> bool = operators::instance_of(vm, value, class), Anything;

        GetNamed(object: Value, receiver: Value, key: Key) -> Value =
            interpreter::get_named(vm, object, key, receiver), Anything;
        SetNamed(object: Value, value: Value, key: Key, strict: bool) -> () =
            interpreter::set_named(vm, object, key, value, strict), Anything;
        GetKeyed(object: Value, key: Value) -> Value = interpreter::get_keyed(vm, object, key), Anything;
        HasKeyed(object: Value, key: Value) -> bool = interpreter::has_keyed(vm, object, key), Anything;
        SetKeyed(object: Value, key: Value, value: Value, strict: bool) -> () =
            interpreter::set_keyed(vm, object, key, value, strict), Anything;
        DefineKeyed(object: Value, key: Value, value: Value) -> () =
            interpreter::define_keyed(vm, object, key, value), Anything;
        LoadGlobal(key: Key, or_undefined: bool) -> Value = interpreter::load_global(vm, key, or_undefined), Anything;
        StoreGlobal(value: Value, key: Key, strict: bool) -> () =
            interpreter::store_global(vm, key, value, strict), Anything;
        StoreCell(cell: Gc<PropertyCell>, value: Value) -> () = {
            cell.set(vm, value);
            Ok(())
        }, Anything;

        Construct(values: Spilled) -> Gc<Object> = machine::construct(vm, values[0], values[1], &values[2..]), Anything;
        CallList(callee: Value, this: Value, list: Value) -> Value =
            machine::call_list(vm, callee, this, list), Anything;
        ConstructList(callee: Value, new_target: Value, list: Value) -> Gc<Object> =
            machine::construct_list(vm, callee, new_target, list), Anything;

        CreateArray(items: Spilled, kind: u32, site: u32) -> Gc<Array> =
            machine::create_array(vm, &items, kind, site), Reads;
        CopyArray(store: Gc<Store>, kind: u32, site: u32) -> Gc<Array> =
            machine::copy_array(vm, store, kind, site), Reads;
        NewArray(length: Value, kind: u32, site: u32) -> Gc<Array> = conversions::to_uint32(vm, length)
            .and_then(|length| object::new_array_with_length(vm, ElementsKind::FAST[kind as usize], length))
            .map(|array| machine::from_site(array, site)), Reads;
        NewContext(parent: Gc<Context>, slots: u32) -> Gc<Context> = Ok(context::new_context(vm, parent, slots)), Reads;
        CloneContext(original: Gc<Context>) -> Gc<Context> = Ok(context::clone_context(vm, original)), Reads;
        CreateClosure(context: Gc<Context>, cell: Gc<FeedbackCell>) -> Gc<Function> =
            Ok(function::new_closure(vm, cell, context)), Anything;
        StoreOfArguments(call: &Received) -> Gc<Store> = Ok(object::store_from(vm, call.arguments())), Reads;
        CreateRest(call: &Received, skip: u32) -> Gc<Array> =
            Ok(object::new_array(vm, call.arguments().get(skip as usize..).unwrap_or_default())), Reads;
        /// `DeoptimizeNow`, for the code that is running.
        Invalidate(validity: &Validity) -> () = {
            validity.invalidate("the script asked for it");
            Ok(())
        }, Anything;
    }

    boxed {
        // For self-hosted built-ins in general.
        /// The optimizer drops it for a known object.
        ToObject(value: Value) -> Gc<Object> = conversions::to_object, Engine, Reads;
        /// The optimizer drops it for a known length.
        ToLength(value: Value) -> u64 = conversions::to_length, Engine, Anything;
        /// Throws unless it is a function. The optimizer drops it for a known one.
        RequireCallable(value: Value) -> Value = builtins::support::require_callback, Engine, Reads;
        ThrowTypeError(parts: Rest) -> Value = throw_type_error, Engine, Throws;

        // For test262's host object.
        /// `(text)`: runs a classic script in this realm.
        RunScript(args: Rest) -> Value = conformance::run_script, Natives, Anything;
        /// `(text)`.
        RunScriptInNewRealm(args: Rest) -> Value = conformance::run_script_in_new_realm, Natives, Anything;
        /// `(buffer)`.
        ArrayBufferDetach(args: Rest) -> Value = conformance::detach_array_buffer, Natives, Anything;

        // The language.
        ThrowReferenceError(message: Value) -> Value = language::variables::throw_reference_error, Engine, Throws;
        /// A `Store` of names, each followed by its `GlobalKind`.
        DeclareGlobals(declarations: Gc<Store>, deletable: Value) -> Value =
            language::variables::declare_globals, Engine, Anything;
        DefineGlobalFunction(name: Value, function: Value, deletable: Value) -> Value =
            language::variables::define_global_function, Engine, Anything;
        /// For a script's `let`, `const` or `class`.
        InitializeGlobal(name: Value, value: Value) -> Value = language::variables::initialize_global, Engine, Anything;
        DeleteGlobal(name: Value) -> Value = language::variables::delete_global, Engine, Anything;
        MapArgument(arguments: Value, index: Value, context: Value, slot: Value) -> Value =
            language::variables::map_argument, Engine, Anything;
        /// Throws if it is `eval`.
        /// The function to call, which for a direct `eval` is its compiled text.
        ResolveEval(callee: Value, text: Value, site: Value, context: Value) -> Value =
            crate::eval::resolve_eval, Engine, Anything;
        /// The object with the `var`s that a sloppy `eval` adds.
        DeclareEvalVars(object: Value, names: Gc<Store>) -> Value = crate::eval::declare_eval_vars, Engine, Anything;
        ImportCall(specifier: Value, options: Value, referrer: Value) -> Value =
            crate::module::expressions::import_call, Engine, Anything;
        ImportMeta(module: Value) -> Value = crate::module::expressions::import_meta, Engine, Anything;
        /// Giving a string or a symbol.
        ToPropertyKey(value: Value) -> Value = language::properties::to_property_key, Engine, Anything;
        Delete(object: Value, key: Value, strict: bool) -> Value = language::properties::delete, Engine, Anything;
        GetSuper(base: Value, key: Value, receiver: Value) -> Value = language::properties::get_super, Engine, Anything;
        SetSuper(base: Value, key: Value, receiver: Value, value: Value, strict: bool) -> Value =
            language::properties::set_super, Engine, Anything;
        /// What the instruction does.
        CloneObject(source: Value, capacity: Value) -> Gc<Object> = language::properties::clone_object, Engine, Anything;
        /// `(target, source, excluded keys…)`.
        CopyProperties(args: Rest) -> Value = language::properties::copy_properties, Engine, Anything;
        /// The last two may be `undefined`.
        ThrowNotDestructurable(value: Value, culprit: Value, first_key: Value) -> Value =
            language::properties::throw_not_destructurable, Engine, Throws;
        ForInKeys(object: Value) -> Value = language::properties::for_in_keys, Engine, Anything;
        ForInHas(object: Value, key: Value) -> bool = language::properties::for_in_has, Engine, Anything;
        IsArrayOrProxy(value: Value) -> bool = crate::proxy::is_array, Engine, Reads;
        CheckGetTrap(target: Value, key: Value, value: Value) -> Value =
            language::properties::check_get_trap, Engine, Anything;
        CheckSetTrap(target: Value, key: Value, value: Value) -> Value =
            language::properties::check_set_trap, Engine, Anything;
        /// The operand for `JumpIfMap`.
        ForInMap(object: Gc<Object>, keys: Value) -> Value = language::properties::for_in_map, Engine, Reads;
        /// `(function, key, MethodKind?)`.
        SetFunctionName(args: Rest) -> Value = language::definitions::set_function_name, Engine, Anything;
        /// `(object, key, function, MethodKind, enumerable)`.
        DefineMethod(args: Rest) -> Value = language::definitions::define_method, Engine, Anything;
        /// Giving the prototype.
        DefineClass(constructor: Gc<Object>, heritage: Value) -> Value =
            language::definitions::define_class, Engine, Anything;
        ThrowClassCall(constructor: Gc<Function>) -> Value = language::definitions::throw_class_call, Engine, Throws;
        NewPrivateName(description: Value) -> Value = language::definitions::new_private_name, Engine, Reads;
        /// For `__proto__: value`.
        SetLiteralPrototype(object: Value, value: Value) -> Value =
            language::definitions::set_literal_prototype, Engine, Anything;
        ThrowNotIterable(value: Value, culprit: Value) -> Value =
            builtins::iteration::throw_not_iterable, Engine, Throws;
        /// For a result that is no object.
        ThrowBadIteratorResult(result: Value) -> Gc<Object> = builtins::iteration::require_result, Engine, Throws;
        CloseIterator(iterator: Gc<Object>) -> () = builtins::iteration::close_iterator, Engine, Anything;
        /// Closes it and ignores its errors.
        AbandonIterator(iterator: Gc<Object>) -> () = language::iteration::abandon_iterator, Engine, Anything;
        /// `(array, items…)`, where a hole is an elision.
        AppendItems(args: Rest) -> Value = language::iteration::append_items, Engine, Anything;
        AppendSpread(array: Value, iterable: Value, culprit: Value) -> Value =
            language::iteration::append_spread, Engine, Anything;
        /// An array of the first values, then closes. `wanted` has a bit set for each value that is to be read.
        Unpack(iterable: Value, culprit: Value, count: Value, wanted: Value) -> Value =
            language::iteration::unpack, Engine, Anything;
        NewGeneratorStore(function: Gc<Function>) -> Gc<Store> =
            language::generator::new_generator_store, Engine, Reads;
        NewGenerator(function: Value, store: Value) -> Value = language::generator::new_generator, Engine, Anything;
        ThrowNotResumable(receiver: Value, method: Value) -> Value =
            language::generator::throw_not_resumable, Engine, Throws;
        /// For a literal.
        CreateRegExp(pattern: Value) -> Gc<Object> = builtins::regexp::from_literal, Engine, Reads;

        // Promises, async functions and `using`.
        NewPromise() -> Gc<Object> = language::asynchronous::new_promise, Engine, Reads;
        ResolvePromise(promise: Value, value: Value) -> () = language::asynchronous::resolve_promise, Engine, Anything;
        RejectPromise(promise: Value, reason: Value) -> () = language::asynchronous::reject_promise, Engine, Anything;
        /// Gives the coroutine, which it makes if `store` is still the function.
        Await(store: Value, owner: Value, value: Value) -> Value =
            language::asynchronous::await_value, Engine, Anything;
        AsyncYield(generator: Value, value: Value) -> () = language::asynchronous::async_yield, Engine, Anything;
        NewAsyncGenerator(function: Gc<Function>, store: Value) -> Value =
            language::asynchronous::new_async_generator, Engine, Anything;
        AsyncFromSync(iterator: Value) -> Gc<Object> = language::asynchronous::async_from_sync, Engine, Anything;
        /// Gives `{ promise, resolve, reject }`.
        NewPromiseCapability(constructor: Value) -> Value = builtins::promise::with_resolvers, Engine, Anything;
        PromiseResolve(constructor: Value, value: Value) -> Value = crate::promise::coerce_with, Engine, Anything;
        PromiseSpecies(promise: Gc<Object>) -> Value = builtins::promise::species, Engine, Anything;
        /// The `AggregateError` of `Promise.any`.
        AllRejected(errors: Value) -> Gc<Object> = builtins::promise::all_rejected, Engine, Reads;
        NewResources() -> Value = language::asynchronous::new_resources, Engine, Reads;
        TakeAsyncResources(stack: Value) -> Value = language::asynchronous::take_async_resources, Engine, Anything;
        AddResource(resources: Value, value: Value, is_async: bool) -> () =
            language::asynchronous::add_resource, Engine, Anything;
        AddDisposalError(resources: Value, error: Value) -> () =
            language::asynchronous::add_disposal_error, Engine, Anything;
        /// Gives a promise to await before calling again, or `undefined`.
        Dispose(resources: Value) -> Value = language::asynchronous::dispose, Engine, Anything;

        // Arrays, iterators and collections.
        ThrowIncompatible(method: Value, receiver: Value) -> Value = collections::throw_incompatible, Engine, Throws;
        IsConstructor(value: Value) -> Value = collections::is_constructor, Engine, Reads;
        ArraySpeciesCreate(original: Value, length: Value) -> Value =
            collections::array_species_create, Engine, Anything;
        /// Gives it room, and leaves its kind and length alone.
        ReserveElements(array: Value, length: Value) -> Value = collections::reserve_elements, Engine, Anything;
        /// `(iterable, its iterator method?)`.
        IterableToArray(args: Rest) -> Value = collections::iterable_to_array, Engine, Anything;
        /// The length of a typed array. Throws if it is out of bounds.
        IteratedLength(array: Value) -> Value = collections::iterated_length, Engine, Reads;
        CollectForSort(object: Value, length: Value, skip_holes: bool) -> Value =
            collections::collect_for_sort, Engine, Anything;
        SortAsStrings(items: Value, count: Value) -> Value = collections::sort_as_strings, Engine, Anything;
        /// Giving the object.
        StoreSorted(object: Value, length: Value, items: Value) -> Value = collections::store_sorted, Engine, Anything;
        CloseIteratorAndThrow(iterator: Value, exception: Value) -> Value =
            collections::close_iterator_and_throw, Engine, Throws;
        /// For `take` and `drop`.
        ToCount(value: Value) -> Value = collections::to_count, Engine, Anything;
        NewIteratorHelper(iterator: Value, step: Value) -> Value = collections::new_iterator_helper, Engine, Reads;
        /// For `flatMap`.
        FlattenedIterator(value: Value) -> Value = collections::flattened_iterator, Engine, Anything;
        OpenMapCursor(map: Value) -> Value = collections::open_map_cursor, Engine, Reads;
        OpenSetCursor(set: Value) -> Value = collections::open_set_cursor, Engine, Reads;
        /// Whether there is another entry, which is then in its `$key` and `$value`.
        AdvanceCursor(cursor: Value) -> Value = collections::advance_cursor, Engine, Anything;
        /// The index in `table` of the next entry or of its end, for a cursor at `index` in `known_table`.
        SeekEntry(table: Value, known_table: Value, index: i32) -> i32 = collections::seek_entry, Engine, Reads;
        AddToGroup(groups: Value, key: Value, item: Value) -> Value = collections::add_to_group, Engine, Anything;

        // Text, numbers and binary data.
        /// The code point there, as a string.
        CharacterAt(string: Value, index: Value) -> Value = builtins::string::character_at, Engine, Reads;
        /// The next match, or `null`.
        MatchAllStep(regexp: Value, string: Value, is_global: Value, is_unicode: bool) -> Value =
            builtins::regexp::match_all_step, Engine, Anything;
        /// Throws unless it is a typed array that is not detached.
        TypedArrayLength(value: Value, method: Value) -> Value = typed_callbacks::length, Engine, Reads;
        /// `(constructor, length)`.
        TypedArrayCreate(args: Rest) -> Value = typed_callbacks::create_with, Engine, Anything;
        /// `(typed array, length)`.
        TypedArraySpeciesCreate(args: Rest) -> Value = typed_callbacks::create_like, Engine, Anything;
        /// `(typed array)`.
        DuplicateTypedArray(args: Rest) -> Value = typed_callbacks::copy, Engine, Anything;
        /// `(typed array)`: sorts it numerically, and returns it.
        SortTypedArray(args: Rest) -> Value = typed_callbacks::sort, Engine, Anything;

        // Natives syntax.
        PrepareFunctionForOptimization(args: Rest) -> Value = natives::prepare_function, Natives, Anything;
        OptimizeFunctionOnNextCall(args: Rest) -> Value = natives::optimize_on_next_call, Natives, Anything;
        /// `(caller)`, which the front end supplies.
        OptimizeOsr(args: Rest) -> Value = natives::optimize_osr, Natives, Anything;
        DeoptimizeFunction(args: Rest) -> Value = natives::deoptimize_function, Natives, Anything;
        /// `(caller)`, which the front end supplies.
        DeoptimizeNow(args: Rest) -> Value = natives::deoptimize_function, Natives, Anything;
        NeverOptimizeFunction(args: Rest) -> Value = natives::never_optimize, Natives, Anything;
        ClearFunctionFeedback(args: Rest) -> Value = natives::clear_feedback, Natives, Anything;
        IsDraft(args: Rest) -> Value = natives::is_draft, Natives, Anything;
        ActiveTierIsTurbofan(args: Rest) -> Value = natives::is_optimized, Natives, Anything;
        HasSmiElements(args: Rest) -> Value = natives::has_smi_elements, Natives, Anything;
        HasDoubleElements(args: Rest) -> Value = natives::has_double_elements, Natives, Anything;
        HasObjectElements(args: Rest) -> Value = natives::has_object_elements, Natives, Anything;
        HasHoleyElements(args: Rest) -> Value = natives::has_holey_elements, Natives, Anything;
        HasDictionaryElements(args: Rest) -> Value = natives::has_dictionary_elements, Natives, Anything;
        HaveSameMap(args: Rest) -> Value = natives::have_same_map, Natives, Anything;
        DebugPrint(args: Rest) -> Value = natives::debug_print, Natives, Anything;
        RegExpSteps() -> Value = builtins::regexp::steps, Natives, Anything;
        SetRegExpBudget(steps: Value) -> Value = builtins::regexp::set_budget, Natives, Anything;

        // The direct entries of built-ins.
        /// It takes the function in place of the receiver.
        CallHostFunction(callee: Gc<Function>, a: Value, b: Value, c: Value, d: Value) -> Value =
            builtins::host_function::call, Builtin, Reads;
        MapGet(map: Value, key: Value) -> Value = collection::map_get, Builtin, Reads;
        MapSet(map: Value, key: Value, value: Value) -> Value = collection::map_set, Builtin, Reads;
        MapHas(map: Value, key: Value) -> bool = collection::map_has, Builtin, Reads;
        MapDelete(map: Value, key: Value) -> bool = collection::map_delete, Builtin, Reads;
        MapSize(map: Value) -> i32 = collection::map_size, Builtin, Reads;
        SetAdd(set: Value, key: Value) -> Value = collection::set_add, Builtin, Reads;
        SetHas(set: Value, key: Value) -> bool = collection::set_has, Builtin, Reads;
        SetDelete(set: Value, key: Value) -> bool = collection::set_delete, Builtin, Reads;
        SetSize(set: Value) -> i32 = collection::set_size, Builtin, Reads;
        WeakMapGet(map: Value, key: Value) -> Value = collection::weak_map_get, Builtin, Reads;
        WeakMapHas(map: Value, key: Value) -> bool = collection::weak_map_has, Builtin, Reads;
        WeakSetHas(set: Value, key: Value) -> bool = collection::weak_set_has, Builtin, Reads;
        ObjectIs(this: Value, a: Value, b: Value) -> bool = builtins::object::is, Builtin, Reads;
        HasOwnProperty(this: Value, key: Value) -> bool = builtins::object::has_own_property, Builtin, Anything;
        StringToLowerCase(string: Gc<JsString>) -> Gc<JsString> = case::change::<false>, Builtin, Reads;
        StringToUpperCase(string: Gc<JsString>) -> Gc<JsString> = case::change::<true>, Builtin, Reads;
        ArrayShift(array: Value) -> Value = builtins::array::shift, Builtin, Anything;
        StringSlice(string: Gc<JsString>, start: i32, end: Option<i32>) -> Gc<JsString> = text::slice, Builtin, Reads;
        StringSubstring(string: Gc<JsString>, start: i32, end: Option<i32>) -> Gc<JsString> =
            text::substring, Builtin, Reads;
        StringSubstr(string: Gc<JsString>, start: i32, count: Option<i32>) -> Gc<JsString> =
            text::substr, Builtin, Reads;
        StringIndexOf(string: Gc<JsString>, part: Gc<JsString>, start: Option<i32>) -> i32 =
            text::index_of, Builtin, Reads;
        StringLastIndexOf(string: Gc<JsString>, part: Gc<JsString>, latest: Option<i32>) -> i32 =
            text::last_index_of, Builtin, Reads;
        StringIncludes(string: Gc<JsString>, part: Gc<JsString>, start: Option<i32>) -> bool =
            text::includes, Builtin, Reads;
        StringStartsWith(string: Gc<JsString>, part: Gc<JsString>, start: Option<i32>) -> bool =
            text::starts_with, Builtin, Reads;
        StringEndsWith(string: Gc<JsString>, part: Gc<JsString>, end: Option<i32>) -> bool =
            text::ends_with, Builtin, Reads;
        StringTrim(string: Gc<JsString>) -> Gc<JsString> = text::trim, Builtin, Reads;
        StringCodePointAt(string: Gc<JsString>, index: i32) -> Value = text::code_point_at, Builtin, Reads;
        StringMatch(string: Value, pattern: Value) -> Value = patterns::match_in, Builtin, Anything;
        StringMatchAll(string: Value, pattern: Value) -> Value = patterns::match_all, Builtin, Anything;
        StringSearch(string: Value, pattern: Value) -> Value = patterns::search, Builtin, Anything;
        StringReplace(string: Value, pattern: Value, with: Value) -> Value = patterns::replace, Builtin, Anything;
        StringReplaceAll(string: Value, pattern: Value, with: Value) -> Value =
            patterns::replace_all, Builtin, Anything;
        StringSplit(string: Value, pattern: Value, limit: Value) -> Value = patterns::split, Builtin, Anything;
        RegExpExec(regexp: Value, string: Value) -> Value = builtins::regexp::call_exec, Builtin, Anything;
        RegExpTest(regexp: Value, string: Value) -> bool = builtins::regexp::test, Builtin, Anything;
    }

    reduced {
        FunctionCall FunctionApply FunctionHasInstance
        ReflectGet FunctionBind ObjectCreate DateGetTime ArrayEntries
        ArrayIsArray ArrayPush ArrayPop ArrayAt ArrayIndexOf ArrayIncludes TypedArrayGetLength TypedArrayValues
        DataViewGetLength
        StringCharAt StringCharCodeAt StringFromCharCode
        MapKeys MapValues MapEntries SetValues
        NumberIsFinite NumberIsInteger NumberIsSafeInteger IsNaN BigIntAsIntN BigIntAsUintN
        MathAbs MathAcos MathAcosh MathAsin MathAsinh MathAtan MathAtanh MathCbrt MathCeil MathClz32 MathCos MathCosh
        MathExp MathExpm1 MathFloor MathFround MathLog MathLog10 MathLog1p MathLog2 MathRound MathSign MathSin
        MathSinh MathSqrt MathTan MathTanh MathTrunc MathAtan2 MathHypot MathImul MathMax MathMin MathPow
        MathF16round MathRandom
    }
}

/// The message is the parts joined, with strings as they are and others described.
fn throw_type_error(vm: &mut Vm, parts: &[Value]) -> Result<Value> {
    let message: String = parts.iter().map(|&part| vm.describe(part)).collect();
    Err(vm.throw_type_error(message))
}
