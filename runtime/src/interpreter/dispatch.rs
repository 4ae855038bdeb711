//! The dispatch loop, and the fast path of each instruction.
//!
//! Its whole state is the frame and the instruction pointer. A fast path cannot throw or run
//! JavaScript. Anything else saves the pointer first, and both are read back afterwards.

use super::access::{load_polymorphic, store_polymorphic};
use super::arithmetic::{binary, compare, truthy};
use super::calls::{cached_instance_of, call_from, construct_at_site};
use super::elements::{load_cached, store_cached};
use super::errors;
use super::frame::{Invocation, Link, try_push};
use super::step::{self, create_closure, create_object, interrupt_loop, run_runtime};
use crate::bytecode::{BinaryOp, CompareOp, Instr, Reg, Test};
use crate::context::{self, Context, clone_context};
use crate::dependency::PropertyCell;
use crate::feedback::{AccessCache, Hint, Ip, StoreMode};
use crate::heap::{HeapRef, HeapType, write_slot};
use crate::object::{FieldLocation, Object};
use crate::operators;
use crate::vm::prelude::*;

/// # Safety
/// The value is a `T`.
#[inline(always)]
unsafe fn known<T: HeapType>(value: Value) -> Gc<T> {
    // SAFETY: as the caller promises.
    unsafe { HeapRef::at(value.bits() as usize).cast_unchecked() }
}

#[inline(always)]
fn context_slot<'a>(mut context: Gc<Context>, depth: u16, slot: u32) -> (HeapRef, &'a std::cell::Cell<Value>) {
    // SAFETY: the front end counted both the depth and the slots.
    unsafe {
        for _ in 0..depth {
            context = (&raw const context.parent).read_volatile().unwrap_unchecked();
        }
        (context.heap_ref(), &*context.slots().as_ptr().add(slot as usize))
    }
}

/// A data property, or the hole if no handler gives it.
#[inline(always)]
fn load_named(vm: &Vm, cache: &AccessCache, object: Value, key: impl FnOnce() -> Key) -> Value {
    if let Some(cell) = object.as_heap_ref() {
        let (id, first) = (cell.header().low.get(), cache.first.get());
        if id == cache.inline_map.get() {
            // SAFETY: only an object starts with a map's id, and that map has the field.
            return unsafe { known::<Object>(object).field_unchecked(FieldLocation::Inline(first.offset)) };
        }
        if id == first.map {
            // SAFETY: the handler is for the object's map.
            return unsafe { first.hit(object) }.load();
        }
    }
    load_polymorphic(vm, cache, object, key())
}

#[inline(always)]
fn store_named(vm: &mut Vm, cache: &AccessCache, target: Value, key: Key, value: Value, mode: StoreMode) -> bool {
    if target.as_heap_ref().is_some_and(|cell| cell.header().low.get() == cache.first.get().map) {
        // SAFETY: only an object starts with a map's id.
        return unsafe { cache.first.get().hit(target) }.store(vm, value);
    }
    store_polymorphic(vm, cache, target, key, value, mode)
}

#[inline(never)]
fn set_cell(vm: &mut Vm, cell: Gc<PropertyCell>, value: Value) {
    cell.set(vm, value);
}

#[inline(never)]
fn new_context(vm: &mut Vm, parent: Gc<Context>, slots: u32) -> Gc<Context> {
    context::new_context(vm, parent, slots)
}

#[inline(never)]
fn rare_test(vm: &Vm, ip: Ip, test: Test, value: Value) -> bool {
    if test == Test::Truthy { truthy(ip, value) } else { operators::test(vm, test, value) }
}

#[inline(always)]
fn run_test(vm: &Vm, ip: Ip, test: Test, value: Value) -> bool {
    match test {
        Test::Undefined => value.is_undefined(),
        Test::Null => value.is_null(),
        Test::Nullish => value.is_nullish(),
        _ => rare_test(vm, ip, test, value),
    }
}

#[inline(never)]
fn compare_any(ip: Ip, op: CompareOp, a: Value, b: Value) -> Option<bool> {
    compare(ip, op, a, b)
}

/// Runs the innermost frame, and those that it returns to, as far as one that is linked as `Entry`.
/// Gives its result, or `Value::EXCEPTION`.
#[inline(never)]
pub(super) fn run(vm: &mut Vm) -> Value {
    let mut frame = vm.interpreter.frame;
    let mut ip = frame.ip();

    macro_rules! goto {
        ($ip:expr) => {{
            ip = $ip;
            continue;
        }};
    }
    // Writes the output, if there is one, and moves on.
    macro_rules! next {
        ($($dst:expr, $value:expr)?) => {{
            $(frame.set($dst, $value);)?
            goto!(ip.next())
        }};
    }
    macro_rules! branch {
        ($taken:expr, $target:expr) => {{
            if $taken {
                // Keeps this a branch: as a conditional move it would stall the next dispatch.
                std::hint::cold_path();
                goto!(ip.jump($target))
            }
            next!()
        }};
    }
    // Gives the outcome of something that works on the saved state.
    macro_rules! saved {
        ($work:expr) => {{
            frame.set_ip(ip);
            $work
        }};
    }
    macro_rules! slow {
        () => {{
            std::hint::cold_path();
            saved!(step::step(vm, frame))
        }};
    }
    macro_rules! unless_hole {
        ($dst:expr, $value:expr) => {
            match $value {
                Value::HOLE => slow!(),
                value => next!($dst, value),
            }
        };
    }
    macro_rules! if_done {
        ($done:expr) => {
            if $done { next!() } else { slow!() }
        };
    }
    macro_rules! arithmetic {
        ($op:ident, $dst:expr, $lhs:expr, $rhs:expr) => {
            match binary(ip, BinaryOp::$op, frame.get($lhs), $rhs) {
                Some(result) => next!($dst, result),
                None => slow!(),
            }
        };
    }
    macro_rules! jump_if {
        ($op:ident, $sense:expr, $lhs:expr, $rhs:expr, $target:expr) => {
            match compare(ip, CompareOp::$op, frame.get($lhs), $rhs) {
                Some(outcome) => branch!(outcome == $sense, $target),
                None => slow!(),
            }
        };
    }
    macro_rules! call {
        ($dst:expr, $callee:expr, $this:expr, $args:expr, $site:expr) => {{
            let cache = ip.call_cache($site);
            if let Some(callee) = cache.known(frame.get($callee)) {
                cache.count();
                frame.set_ip(ip);
                let call = || Invocation { callee, this: $this, new_target: Value::UNDEFINED, args: frame.args($args) };
                if let Some(pushed) = try_push(vm, call(), Link::Output($dst)) {
                    frame = pushed;
                    goto!(frame.ip())
                }
                call_from(vm, frame, call(), Link::Output($dst))
            } else {
                slow!()
            }
        }};
    }
    macro_rules! store_keyed {
        ($object:expr, $key:expr, $src:expr, $site:expr, $mode:expr) => {{
            let (cache, object, key, value) =
                (ip.access_cache($site), frame.get($object), frame.get($key), frame.get($src));
            if_done!(match key.as_int() {
                Some(index) => store_cached(vm, cache, object, index, value),
                None =>
                    key == cache.key.get() && store_polymorphic(vm, cache, object, Key::from_raw(key), value, $mode),
            })
        }};
    }
    macro_rules! leave {
        ($result:expr) => {{
            let result = $result;
            match frame.link() {
                Link::Output(dst) => frame.caller().set(dst, result),
                Link::Construct(dst) => frame.caller().set(dst, frame.final_result(result)),
                Link::Entry => {
                    vm.interpreter.frame = frame.caller();
                    return frame.final_result(result);
                }
                Link::Complete => {
                    step::leave(vm, frame, result);
                    frame = vm.interpreter.frame;
                    goto!(frame.ip())
                }
            }
            frame = frame.caller();
            vm.interpreter.frame = frame;
            goto!(frame.ip().next())
        }};
    }

    loop {
        let outcome = match *ip.instr() {
            Instr::Move { dst, src } => next!(dst, frame.get(src)),
            Instr::LoadImmediate { dst, value } => next!(dst, value),
            Instr::LoadConstant { dst, constant } => next!(dst, ip.constant(constant)),

            Instr::PushContext { slots, .. } => next!(Reg::CONTEXT, new_context(vm, frame.context(), slots)),
            Instr::PopContext {} => next!(Reg::CONTEXT, frame.context().ancestor(1)),
            Instr::CloneContext { .. } => next!(Reg::CONTEXT, clone_context(vm, frame.context())),
            Instr::LoadContext { dst, depth, slot, .. } => {
                next!(dst, context_slot(frame.context(), depth, slot).1.get())
            }
            Instr::StoreContext { src, depth, slot } => {
                let (context, slot) = context_slot(frame.context(), depth, slot);
                write_slot(vm, context, slot, frame.get(src));
                next!()
            }
            // SAFETY: the constant of this instruction is a cell.
            Instr::LoadCell { dst, cell } => next!(dst, unsafe { known::<PropertyCell>(ip.constant(cell)) }.get()),
            Instr::StoreCell { src, cell } => {
                // SAFETY: the constant of this instruction is a cell.
                set_cell(vm, unsafe { known(ip.constant(cell)) }, frame.get(src));
                next!()
            }
            Instr::CheckInitialized { src, .. } => if_done!(!frame.get(src).is_hole()),
            Instr::LoadGlobal { dst, site, .. } => {
                unless_hole!(dst, ip.global_cache(site).cell.get().map_or(Value::HOLE, |cell| cell.get()))
            }
            Instr::StoreGlobal { src, site, .. } => match ip.global_cache(site).cell.get() {
                Some(cell) if !cell.get().is_hole() && !cell.read_only.get() => {
                    set_cell(vm, cell, frame.get(src));
                    next!()
                }
                _ => slow!(),
            },

            Instr::GetNamed { dst, object, name, site } => {
                unless_hole!(dst, load_named(vm, ip.access_cache(site), frame.get(object), || ip.name(name)))
            }
            Instr::GetNamedFrom { dst, object, name, site, .. } => {
                unless_hole!(dst, load_polymorphic(vm, ip.access_cache(site), frame.get(object), ip.name(name)))
            }
            Instr::SetNamed { object, src, name, site } => {
                let cache = ip.access_cache(site);
                if_done!(store_named(vm, cache, frame.get(object), ip.name(name), frame.get(src), StoreMode::Assign))
            }
            Instr::DefineNamed { object, src, name, site } => {
                let cache = ip.access_cache(site);
                if_done!(store_named(vm, cache, frame.get(object), ip.name(name), frame.get(src), StoreMode::Define))
            }
            Instr::GetKeyed { dst, object, key, site } => {
                let (cache, object, key) = (ip.access_cache(site), frame.get(object), frame.get(key));
                let value = match key.as_int() {
                    Some(index) => load_cached(vm, cache, object, index),
                    None if key == cache.key.get() => load_polymorphic(vm, cache, object, Key::from_raw(key)),
                    None => Value::HOLE,
                };
                unless_hole!(dst, value)
            }
            Instr::SetKeyed { object, key, src, site } => store_keyed!(object, key, src, site, StoreMode::Assign),
            Instr::DefineKeyed { object, key, src, site } => store_keyed!(object, key, src, site, StoreMode::Define),
            Instr::InstanceOf { dst, value, constructor, site } => {
                match cached_instance_of(ip.call_cache(site), frame.get(value), frame.get(constructor)) {
                    Some(outcome) => next!(dst, outcome),
                    None => slow!(),
                }
            }

            Instr::CreateObject { dst, capacity } => next!(dst, create_object(vm, frame, capacity)),
            Instr::CreateClosure { dst, function } => next!(dst, create_closure(vm, frame, function)),

            Instr::Add { dst, lhs, rhs } => arithmetic!(Add, dst, lhs, frame.get(rhs)),
            Instr::Sub { dst, lhs, rhs } => arithmetic!(Sub, dst, lhs, frame.get(rhs)),
            Instr::Mul { dst, lhs, rhs } => arithmetic!(Mul, dst, lhs, frame.get(rhs)),
            Instr::Div { dst, lhs, rhs } => arithmetic!(Div, dst, lhs, frame.get(rhs)),
            Instr::Mod { dst, lhs, rhs } => arithmetic!(Mod, dst, lhs, frame.get(rhs)),
            Instr::And { dst, lhs, rhs } => arithmetic!(And, dst, lhs, frame.get(rhs)),
            Instr::Or { dst, lhs, rhs } => arithmetic!(Or, dst, lhs, frame.get(rhs)),
            Instr::Xor { dst, lhs, rhs } => arithmetic!(Xor, dst, lhs, frame.get(rhs)),
            Instr::Shl { dst, lhs, rhs } => arithmetic!(Shl, dst, lhs, frame.get(rhs)),
            Instr::Sar { dst, lhs, rhs } => arithmetic!(Sar, dst, lhs, frame.get(rhs)),
            Instr::Shr { dst, lhs, rhs } => arithmetic!(Shr, dst, lhs, frame.get(rhs)),
            Instr::AddInt { dst, lhs, rhs } => arithmetic!(Add, dst, lhs, Value::int(rhs)),
            Instr::SubInt { dst, lhs, rhs } => arithmetic!(Sub, dst, lhs, Value::int(rhs)),
            Instr::MulInt { dst, lhs, rhs } => arithmetic!(Mul, dst, lhs, Value::int(rhs)),
            Instr::AndInt { dst, lhs, rhs } => arithmetic!(And, dst, lhs, Value::int(rhs)),
            Instr::OrInt { dst, lhs, rhs } => arithmetic!(Or, dst, lhs, Value::int(rhs)),
            Instr::ShlInt { dst, lhs, rhs } => arithmetic!(Shl, dst, lhs, Value::int(rhs)),
            Instr::SarInt { dst, lhs, rhs } => arithmetic!(Sar, dst, lhs, Value::int(rhs)),
            Instr::ShrInt { dst, lhs, rhs } => arithmetic!(Shr, dst, lhs, Value::int(rhs)),
            Instr::Increment { dst, src, delta } => arithmetic!(Add, dst, src, Value::int(delta)),
            Instr::Negate { dst, src } => arithmetic!(Mul, dst, src, Value::int(-1)),
            Instr::BitNot { dst, src } => arithmetic!(Xor, dst, src, Value::int(-1)),
            Instr::ToNumber { dst, src } | Instr::ToNumeric { dst, src } if frame.get(src).is_number() => {
                ip.note(if frame.get(src).is_int() { Hint::INT } else { Hint::DOUBLE });
                next!(dst, frame.get(src))
            }
            Instr::CoerceThis { dst, src } if frame.get(src).is_object() => {
                ip.note(Hint::OBJECT);
                next!(dst, frame.get(src))
            }
            Instr::Compare { op, sense, dst, lhs, rhs } => match compare_any(ip, op, frame.get(lhs), frame.get(rhs)) {
                Some(outcome) => next!(dst, outcome == sense),
                None => slow!(),
            },
            Instr::Test { test, sense, dst, src } => next!(dst, run_test(vm, ip, test, frame.get(src)) == sense),

            Instr::Jump { target } => goto!(ip.jump(target)),
            Instr::JumpLoop { target } => {
                ip = ip.jump(target);
                if vm.poll().is_ok() && frame.feedback().spend(Ip::loop_length(target)) {
                    continue;
                }
                match saved!(interrupt_loop(vm, frame)) {
                    Ok(Some(result)) => return result,
                    other => other.map(drop),
                }
            }
            Instr::JumpIfTruthy { sense, src, target } => branch!(truthy(ip, frame.get(src)) == sense, target),
            Instr::JumpIfTest { test, sense, src, target } => {
                branch!(run_test(vm, ip, test, frame.get(src)) == sense, target)
            }
            Instr::JumpIfLess { sense, lhs, rhs, target } => jump_if!(Less, sense, lhs, frame.get(rhs), target),
            Instr::JumpIfLessEqual { sense, lhs, rhs, target } => {
                jump_if!(LessEqual, sense, lhs, frame.get(rhs), target)
            }
            Instr::JumpIfGreater { sense, lhs, rhs, target } => jump_if!(Greater, sense, lhs, frame.get(rhs), target),
            Instr::JumpIfGreaterEqual { sense, lhs, rhs, target } => {
                jump_if!(GreaterEqual, sense, lhs, frame.get(rhs), target)
            }
            Instr::JumpIfEqual { sense, lhs, rhs, target } => jump_if!(Equal, sense, lhs, frame.get(rhs), target),
            Instr::JumpIfStrictEqual { sense, lhs, rhs, target } => {
                jump_if!(StrictEqual, sense, lhs, frame.get(rhs), target)
            }
            Instr::JumpIfLessInt { sense, lhs, rhs, target } => jump_if!(Less, sense, lhs, Value::int(rhs), target),
            Instr::JumpIfLessEqualInt { sense, lhs, rhs, target } => {
                jump_if!(LessEqual, sense, lhs, Value::int(rhs), target)
            }
            Instr::JumpIfGreaterInt { sense, lhs, rhs, target } => {
                jump_if!(Greater, sense, lhs, Value::int(rhs), target)
            }
            Instr::JumpIfGreaterEqualInt { sense, lhs, rhs, target } => {
                jump_if!(GreaterEqual, sense, lhs, Value::int(rhs), target)
            }
            Instr::JumpIfEqualInt { sense, lhs, rhs, target } => jump_if!(Equal, sense, lhs, Value::int(rhs), target),
            Instr::JumpIfStrictEqualInt { sense, lhs, rhs, target } => {
                jump_if!(StrictEqual, sense, lhs, Value::int(rhs), target)
            }
            Instr::JumpIfMap { object, map, target } => {
                branch!(frame.get(object).as_object().is_some_and(|it| frame.get(map) == it.map().into()), target)
            }
            Instr::Switch { src, table } => {
                let (value, feedback) = (frame.get(src), frame.feedback());
                ip.note(Hint::of(value));
                let table = &feedback.tables[table.0 as usize];
                let case = value.as_int().or_else(|| crate::value::exact_int(value.as_number()? + 0.0));
                match case.and_then(|case| table.targets.get(case.wrapping_sub(table.first) as u32 as usize)) {
                    Some(target) => goto!(feedback.code.at(target.0)),
                    None => next!(),
                }
            }

            Instr::Call { dst, callee, this, args, site } => call!(dst, callee, frame.get(this), args, site),
            Instr::CallFunction { dst, callee, args, site } => call!(dst, callee, Value::UNDEFINED, args, site),
            Instr::Construct { dst, callee, new_target, args, site } => {
                vm.realm = frame.cell().realm;
                let callees = [frame.get(callee), frame.get(new_target)];
                saved!(construct_at_site(vm, frame, ip.call_cache(site), dst, callees, frame.args(args)))
            }
            Instr::Runtime { function, dst, args } => {
                ip.note(Hint::RAN);
                saved!(run_runtime(vm, frame, function, dst, args))
            }
            Instr::Return { src } => leave!(frame.get(src)),
            Instr::Suspend { store, src, in_use } => {
                frame.clear_from(in_use);
                frame.suspend(vm, store);
                leave!(frame.get(src))
            }

            Instr::HasKeyed { .. }
            | Instr::GetPrototype { .. }
            | Instr::CreateArray { .. }
            | Instr::CopyArray { .. }
            | Instr::CreateArguments { .. }
            | Instr::CreateRest { .. }
            | Instr::Pow { .. }
            | Instr::ToNumber { .. }
            | Instr::ToNumeric { .. }
            | Instr::ToString { .. }
            | Instr::TypeOf { .. }
            | Instr::CoerceThis { .. }
            | Instr::CallList { .. }
            | Instr::ConstructList { .. }
            | Instr::CallGenerator { .. }
            | Instr::Throw { .. }
            | Instr::CloneObject { .. }
            | Instr::Resume {} => slow!(),
        };
        if outcome.is_err() && errors::unwind(vm).is_err() {
            return Value::EXCEPTION;
        }
        frame = vm.interpreter.frame;
        ip = frame.ip();
    }
}
