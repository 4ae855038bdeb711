//! The one table of the runtime functions that machine code calls.
//!
//! All are `extern "C"`, so a panic ends the process and never unwinds through machine code.

#![allow(unsafe_code)]

use fanjet_runtime::bytecode::{BinaryOp, CompareOp};
use fanjet_runtime::call::{REGISTER_ARGUMENTS, received_arguments};
use fanjet_runtime::context::Context;
use fanjet_runtime::dependency::{PropertyCell, Validity};
use fanjet_runtime::function::FunctionCell;
use fanjet_runtime::heap::{CellRef, Gc};
use fanjet_runtime::intrinsics::RuntimeFn;
use fanjet_runtime::key::Key;
use fanjet_runtime::object::{Array, ElementsKind, Map, Object, Store};
use fanjet_runtime::realm::Realm;
use fanjet_runtime::string::JsString;
use fanjet_runtime::value::Value;
use fanjet_runtime::vm::{Result, Vm};
use fanjet_runtime::{builtins, conversions, operators};

/// Values in the caller's frame: their address and their number, in two registers.
#[repr(C)]
struct List(*const Value, usize);

impl std::ops::Deref for List {
    type Target = [Value];

    fn deref(&self) -> &[Value] {
        // SAFETY: only machine code makes a list, of values that stay in its frame during the call.
        unsafe { std::slice::from_raw_parts(self.0, self.1) }
    }
}

/// What an `Entry` received, as its code lays it out in the stack buffer.
#[repr(C)]
struct Received {
    count: u32,
    all: *const Value,
    first: [Value; REGISTER_ARGUMENTS],
}

impl Received {
    fn arguments(&self) -> &[Value] {
        // SAFETY: only machine code makes one of these, from what its own entry received.
        unsafe { received_arguments(self.count, &self.first, self.all) }
    }
}

macro_rules! helpers {
    (
        $vm:ident;
        plain { $($plain:ident($($parameter:ident: $type:ty),*) $(-> $result:ty)? $body:block)* }
        in_realm { $($name:ident($($argument:ident: $argument_type:ty),*) $throwing:block)* }
    ) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Helper {
            $($plain,)*
            $($name,)*
        }

        impl Helper {
            pub fn address(self) -> usize {
                match self {
                    $(Helper::$plain => {
                        #[allow(unused_variables)]
                        extern "C" fn helper($vm: &mut Vm, $($parameter: $type),*) $(-> $result)? $body
                        helper as *const () as usize
                    })*
                    $(Helper::$name => {
                        extern "C" fn helper($vm: &mut Vm, realm: Gc<Realm>, $($argument: $argument_type),*) -> Value {
                            #[inline(always)]
                            #[allow(unused_variables)]
                            fn run($vm: &mut Vm, $($argument: $argument_type),*) -> Result<Value> $throwing
                            $vm.realm = realm;
                            run($vm, $($argument),*).unwrap_or(Value::EXCEPTION)
                        }
                        helper as *const () as usize
                    })*
                }
            }
        }
    };
}

helpers! {
    vm;
    // These run no JavaScript and do not throw. Those behind a trampoline take floats as their bits.
    plain {
        Allocate(class: usize, count: usize) -> usize { vm.allocate_slowly(class, count) }
        Remember(owner: CellRef, offset: usize) { vm.heap.remember(owner, offset..offset + 8) }
        GrowElements(object: Gc<Object>, index: u32) -> Gc<Store> {
            vm.grow_elements(object, index);
            object.store()
        }
        TransitionElements(object: Gc<Object>, to: Gc<Map>) { vm.transition_elements(object, to.elements_kind) }
        ToInt32(number: u64) -> i32 { conversions::to_int32(f64::from_bits(number)) }
        Remainder(a: u64, b: u64) -> u64 { operators::remainder(f64::from_bits(a), f64::from_bits(b)).to_bits() }
        CharCodeAt(string: Gc<JsString>, index: u32) -> u32 { string.units(vm).at(index as usize).into() }
        UnitString(unit: u32) -> Gc<JsString> { vm.unit_string(unit as u16) }
        StringsEqual(a: Gc<JsString>, b: Gc<JsString>) -> bool { vm.strings_equal(a, b) }
        OrderStrings(a: Gc<JsString>, b: Gc<JsString>) -> i32 { a.units(vm).cmp(&b.units(vm)) as i32 }
        TypeOf(value: Value) -> Gc<JsString> { vm.type_of(value) }
        Random() -> f64 { builtins::math::random(vm) }
    }
    // These take a realm first, and give a value or `Value::EXCEPTION`.
    in_realm {
        StackOverflow() { Err(vm.throw_stack_overflow()) }
        NotCallable(value: Value) { Err(vm.throw_not_callable(value, false)) }
        Binary(a: Value, b: Value, op: BinaryOp) { vm.binary(op, a, b) }
        Compare(a: Value, b: Value, op: CompareOp) { vm.compare(op, a, b).map(Value::from) }
        ToNumber(value: Value) { vm.to_number(value).map(Value::number) }
        ToString(value: Value) { vm.to_string(value).map(Value::from) }
        Concat(left: Value, right: Value) {
            let mut text = |value: Value| value.as_string().map_or_else(|| vm.to_string(value), Ok);
            let (left, right) = (text(left)?, text(right)?);
            vm.concat(left, right).map(Value::from)
        }
        CoerceThis(value: Value) { vm.coerce_this(value) }
        GetNamed(object: Value, receiver: Value, key: Value) { vm.get_named(object, Key::from_raw(key), receiver) }
        SetNamed(object: Value, value: Value, key: Value, strict: bool) {
            vm.set_named(object, Key::from_raw(key), value, strict).map(nothing)
        }
        GetKeyed(object: Value, key: Value) { vm.get_keyed(object, key) }
        HasKeyed(object: Value, key: Value) { vm.has_keyed(object, key).map(Value::from) }
        SetKeyed(object: Value, key: Value, value: Value, strict: bool) {
            vm.set_keyed(object, key, value, strict).map(nothing)
        }
        DefineKeyed(object: Value, key: Value, value: Value) { vm.define_keyed(object, key, value).map(nothing) }
        InstanceOf(value: Value, constructor: Value) { vm.instance_of(value, constructor).map(Value::from) }
        LoadGlobal(key: Value, or_undefined: bool) { vm.load_global(Key::from_raw(key), or_undefined) }
        StoreGlobal(value: Value, key: Value, strict: bool) {
            vm.store_global(Key::from_raw(key), value, strict).map(nothing)
        }
        StoreCell(cell: Gc<PropertyCell>, value: Value) {
            cell.set(vm, value);
            Ok(Value::UNDEFINED)
        }
        Construct(values: List) { construct(vm, values[0], values[1], &values[2..]) }
        CallList(callee: Value, this: Value, list: Value) {
            let Some(callee) = callee.as_function() else { return Err(vm.throw_not_callable(callee, false)) };
            with_arguments(vm, list, |vm, arguments| vm.invoke(callee, this, arguments, Value::UNDEFINED))
        }
        ConstructList(callee: Value, new_target: Value, list: Value) {
            with_arguments(vm, list, |vm, arguments| construct(vm, callee, new_target, arguments))
        }
        CreateArray(items: List, kind: u32, site: u32) {
            let kind = ElementsKind::FAST[kind as usize].join(ElementsKind::of_all(&items));
            Ok(from_site(vm.new_array_of_kind(kind, &items), site))
        }
        CopyArray(store: Gc<Store>, kind: u32, site: u32) {
            let items = List(store.slots().as_ptr().cast(), store.slots().len());
            Ok(from_site(vm.new_array_of_kind(ElementsKind::FAST[kind as usize], &items), site))
        }
        NewArray(length: Value, kind: u32, site: u32) {
            let length = vm.to_uint32(length)?;
            let kind = ElementsKind::FAST[kind as usize];
            vm.new_array_with_length(kind, length).map(|array| from_site(array, site))
        }
        NewContext(parent: Gc<Context>, slots: u32) { Ok(vm.new_context(parent, slots).into()) }
        CloneContext(context: Gc<Context>) { Ok(vm.clone_context(context).into()) }
        CreateClosure(context: Gc<Context>, cell: Gc<FunctionCell>) { Ok(vm.new_closure(cell, context).into()) }
        StoreOfArguments(call: &Received) { Ok(vm.store_from(call.arguments()).into()) }
        CreateRest(call: &Received, skip: u32) {
            Ok(vm.new_array(call.arguments().get(skip as usize..).unwrap_or_default()).into())
        }
        Runtime(arguments: List, function: RuntimeFn) { function.body()(vm, &arguments) }
        DeoptimizeNow(validity: &Validity) {
            validity.invalidate("the script asked for it");
            Ok(Value::UNDEFINED)
        }
        ThrowUninitialized(name: Value) { Err(vm.throw_uninitialized(name)) }
        Throw(exception: Value, again: bool) { Err(if again { vm.rethrow(exception) } else { vm.throw(exception) }) }
    }
}

fn nothing((): ()) -> Value {
    Value::UNDEFINED
}

fn from_site(array: Gc<Array>, site: u32) -> Value {
    array.site.set(site);
    array.into()
}

fn construct(vm: &mut Vm, callee: Value, new_target: Value, arguments: &[Value]) -> Result<Value> {
    if !callee.is_constructor() {
        return Err(vm.throw_not_callable(callee, true));
    }
    vm.construct(callee, arguments, new_target).map(Value::from)
}

fn with_arguments(vm: &mut Vm, list: Value, call: impl FnOnce(&mut Vm, &[Value]) -> Result<Value>) -> Result<Value> {
    const FEW: usize = 8;
    // A copy, because the callee may change the list.
    if let Some(few) = vm.list_in_place(list).filter(|values| values.len() <= FEW) {
        let copy: [Value; FEW] = std::array::from_fn(|index| few.get(index).copied().unwrap_or(Value::UNDEFINED));
        return call(vm, &copy[..few.len()]);
    }
    let arguments = vm.argument_list(list)?;
    let result = call(vm, &arguments);
    std::hint::black_box(&arguments);
    result
}
