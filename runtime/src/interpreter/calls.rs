//! Calls, constructions and `instanceof`, beyond the dispatch loop's fast path.

use super::FrameRef;
use super::errors::throw_not_callable;
use super::frame::{Invocation, Link, is_interpreted, push_slowly, try_push};
use super::generic::as_index;
use crate::bytecode::Reg;
use crate::call::{self, Call, MAX_ARGUMENTS, instance_map, require_constructor};
use crate::conversions::argument_list;
use crate::feedback::{CallCache, Special, load_handler};
use crate::function::{Body, Function};
use crate::intrinsic::Intrinsic;
use crate::object::{
    self, Array, Class, ElementsKind, MAX_FAST_LENGTH, Object, ValueList, find_named, new_array_of_kind,
    new_array_with_length, new_object_from_map,
};
use crate::operators::instance_of;
use crate::realm::intrinsic_of;
use crate::vm::prelude::*;

/// Makes a call for the current instruction of `frame`: pushes the callee's frame, or calls it
/// and completes the instruction.
#[inline(never)]
pub(super) fn call_from(vm: &mut Vm, frame: FrameRef, call: Invocation<'_>, link: Link) -> Result<()> {
    let Invocation { callee, this, new_target, args } = call;
    let result = if let Body::Native(body) = callee.info().body {
        vm.realm = callee.realm();
        body(vm, &Call { callee, this, new_target, args })?
    } else {
        vm.realm = frame.cell().realm;
        if is_interpreted(callee.cell) && (try_push(vm, call, link).is_some() || push_slowly(vm, call, link)?) {
            if let Link::Construct(_) = link {
                vm.interpreter.frame.set_receiver(this);
            }
            return Ok(());
        }
        call::invoke(vm, callee, this, args, new_target)?
    };
    match link {
        Link::Output(dst) => frame.finish(dst, result),
        Link::Construct(dst) => frame.finish(dst, if result.is_object() { result } else { this }),
        Link::Complete | Link::Entry => frame.advance(),
    }
}

#[inline(never)]
pub(super) fn call_at_site(
    vm: &mut Vm,
    frame: FrameRef,
    cache: &CallCache,
    dst: Reg,
    [callee, this, new_target]: [Value; 3],
    args: &[Value],
) -> Result<()> {
    let Some((callee, special)) = cache.note_callee(vm, frame.cell(), callee)? else {
        return Err(throw_not_callable(vm, callee, false));
    };
    let mut call = Invocation { callee, this, new_target, args };
    match special {
        Some(Special::Array) => {
            if let Some(array) = array_at_site(vm, frame, cache, callee, args)? {
                return frame.finish(dst, array);
            }
        }
        Some(forwarder) => {
            let receiver = args.first().copied().unwrap_or(Value::UNDEFINED);
            if let Some(target) = cache.note_forwarded(vm, frame.cell(), this)? {
                let forwarded = match (forwarder, args) {
                    (Special::Call, _) => Some(args.get(1..).unwrap_or_default()),
                    // Bytecode reads its arguments before it can change the list; Rust may not.
                    (Special::Apply, &[_, list, ..]) if is_interpreted(target.cell) => list_in_place(vm, list),
                    _ => None,
                };
                call = forwarded.map_or(call, |args| Invocation { callee: target, this: receiver, new_target, args });
            }
        }
        None => {}
    }
    call_from(vm, frame, call, Link::Output(dst))
}

/// The arguments of `callee(...list)`. The list may be a script's own array, so they are a copy
/// unless bytecode reads them before any JavaScript runs.
pub(super) fn spread_arguments<'a>(vm: &mut Vm, list: Value, callee: Value, new_target: Value) -> Result<&'a [Value]> {
    let is_bytecode = callee.as_function().is_some_and(|callee| is_interpreted(callee.cell));
    // Only a bound function or a proxy can have a getter for the `prototype` of the new object.
    let may_run_getter = new_target.as_function().is_some_and(|target| target.info().is_builtin());
    let copy = match list_in_place(vm, list) {
        Some(values) if is_bytecode && !may_run_getter => return Ok(values),
        Some(values) => ValueList::from_slice(vm, values),
        None => argument_list(vm, list)?,
    };
    // SAFETY: the call holds the pointer, on one stack or the other, for as long as it reads its arguments.
    Ok(unsafe { copy.into_slice() })
}

/// The elements of an array or `arguments`, if they are all values in its store. Read them before
/// any JavaScript runs: it could turn them into holes or raw doubles.
pub fn list_in_place<'a>(vm: &mut Vm, list: Value) -> Option<&'a [Value]> {
    let object = list.as_object()?;
    let map = object.map();
    let length = match map.class {
        Class::Array => object.cast::<Array>()?.length(),
        Class::Arguments => as_index(find_named(vm, object, vm.names.length)?.1.value)?,
        _ => return None,
    };
    if !(map.elements_kind.is_smi() || map.elements_kind.for_reading().is_object()) || length as usize > MAX_ARGUMENTS {
        return None;
    }
    // SAFETY: the store holds values, and a `Cell<Value>` has the layout of a value. A pointer into the store, on
    // either stack, keeps it alive, and callers see to it that nothing writes it while they read.
    let values: &[Value] = unsafe {
        std::slice::from_raw_parts(object.store().slots().get(..length as usize)?.as_ptr().cast(), length as usize)
    };
    (!values.contains(&Value::HOLE)).then_some(values)
}

/// `Array(…)` or `new Array(…)`, starting at the kind that the site has learned.
fn array_at_site(
    vm: &mut Vm,
    frame: FrameRef,
    cache: &CallCache,
    constructor: Gc<Function>,
    args: &[Value],
) -> Result<Option<Gc<Array>>> {
    let length = args.first().and_then(|&length| as_index(length)).filter(|&length| length <= MAX_FAST_LENGTH);
    let usable = args.len() != 1 || length.is_some();
    let Some(site) = cache.allocation_site(vm, frame.cell(), usable) else { return Ok(None) };
    vm.realm = constructor.realm();
    let array = match length {
        Some(length) if args.len() == 1 => new_array_with_length(vm, site.kind.get(), length)?,
        _ => new_array_of_kind(vm, site.kind.get().join(ElementsKind::of_all(args)), args),
    };
    if array.kind().is_fast() {
        site.generalize(array.kind());
        array.set_site(site.id);
    } else {
        cache.allocation_site(vm, frame.cell(), false);
    }
    Ok(Some(array))
}

#[inline(never)]
pub(super) fn construct_at_site(
    vm: &mut Vm,
    frame: FrameRef,
    cache: &CallCache,
    dst: Reg,
    [value, new_target]: [Value; 2],
    args: &[Value],
) -> Result<()> {
    cache.note_new_target(vm, frame.cell(), new_target);
    let noted = match cache.known(value) {
        Some(callee) => {
            cache.count();
            Some((callee, None))
        }
        None => cache.note_callee(vm, frame.cell(), value)?,
    };
    let Some((callee, special)) = noted.filter(|(callee, _)| callee.info().kind.is_constructor()) else {
        return Err(throw_not_callable(vm, value, true));
    };
    if special == Some(Special::Array)
        && new_target == value
        && let Some(array) = array_at_site(vm, frame, cache, callee, args)?
    {
        return frame.finish(dst, array);
    }
    let mut call = Invocation { callee, this: Value::HOLE, new_target, args };
    if !callee.info().kind.needs_receiver() {
        return call_from(vm, frame, call, Link::Output(dst));
    }
    call.this = new_receiver(vm, cache, new_target)?.into();
    match try_push(vm, call, Link::Construct(dst)) {
        Some(pushed) => pushed.set_receiver(call.this),
        None => call_from(vm, frame, call, Link::Construct(dst))?,
    }
    Ok(())
}

#[inline(always)]
fn new_receiver(vm: &mut Vm, cache: &CallCache, new_target: Value) -> Result<Gc<Object>> {
    let cached = new_target.as_function().and_then(|function| {
        let prototype = cache.prototype_of(function)?;
        function.instance_map.get().filter(|map| map.prototype == Some(prototype))
    });
    let map = match cached {
        Some(map) => map,
        None => {
            let new_target = require_constructor(vm, new_target)?;
            let map = instance_map(vm, new_target)?;
            cache.note_prototype_field(vm, new_target);
            map
        }
    };
    map.count_construction();
    Ok(new_object_from_map(vm, map))
}

pub(super) fn instance_of_at_site(
    vm: &mut Vm,
    frame: FrameRef,
    cache: &CallCache,
    value: Value,
    constructor: Value,
) -> Result<bool> {
    if let Some((_, function)) = cache.note_callee(vm, frame.cell(), constructor)?.zip(constructor.as_function()) {
        object::materialize(vm, function.upcast());
        // The standard method cannot be changed, so it is found for as long as nothing hides it.
        let key = vm.names.symbol_has_instance;
        let standard = intrinsic_of(vm, function.realm(), Intrinsic::FunctionPrototype);
        let cacheable = load_handler(vm, constructor, key).is_some();
        if cacheable && object::lookup(vm, function.upcast(), key).is_some_and(|(holder, _)| holder == standard) {
            cache.note_prototype_field(vm, function);
            cache.chain_version.set(object::chain_version(function.prototype()));
        }
    }
    instance_of(vm, value, constructor)
}

/// `value instanceof constructor`, if the site knows that the ordinary algorithm applies.
#[inline(never)]
pub(super) fn cached_instance_of(cache: &CallCache, value: Value, constructor: Value) -> Option<bool> {
    let function = cache.known(constructor)?;
    if cache.chain_version.get() != object::chain_version(function.prototype()) || function.info().is_bound {
        return None;
    }
    let prototype = cache.prototype_of(function)?;
    cache.count();
    value.as_object().map_or(Some(false), |object| object::has_in_plain_chain(object, prototype))
}
