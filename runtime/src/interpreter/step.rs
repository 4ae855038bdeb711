//! One instruction, in full. The dispatch loop comes here with whatever it has no fast path for.

use super::access::{has_at_site, load_at_site, load_keyed_at_site, store_at_site, store_keyed_at_site};
use super::arithmetic::note_result;
use super::calls::{call_at_site, construct_at_site, instance_of_at_site, spread_arguments};
use super::errors::{self, throw_uninitialized};
use super::frame::Link;
use super::generic::{coerce_this, load_global, resolve_global, store_global};
use super::{FrameRef, closure_cell};
use crate::bytecode::{Args, BinaryOp, Instr, Reg, Rhs, Site};
use crate::conversions::{to_number, to_string};
use crate::feedback::{AllocationSite, Hint, StoreMode, new_allocation_site};
use crate::function::new_closure;
use crate::object::{Array, ElementsKind, Store, new_array, new_array_of_kind, new_object_from_map};
use crate::operators::{self, NumericOp, type_of};
use crate::realm::{literal_map, new_arguments};
use crate::string;
use crate::tier::LoopOutcome;
use crate::vm::RuntimeFn;
use crate::vm::prelude::*;

impl FrameRef {
    #[inline(always)]
    pub(super) fn advance(self) -> Result<()> {
        self.set_ip(self.ip().next());
        Ok(())
    }

    #[inline(always)]
    pub(super) fn finish(self, dst: Reg, result: impl Into<Value>) -> Result<()> {
        self.set(dst, result);
        self.advance()
    }

    fn rhs(self, rhs: Rhs) -> Value {
        match rhs {
            Rhs::Reg(reg) => self.get(reg),
            Rhs::Int(int) => Value::int(int),
        }
    }

    /// Reads an operand of an instruction that has a hint.
    fn noted(self, reg: Reg) -> Value {
        self.ip().note(Hint::of(self.get(reg)));
        self.get(reg)
    }

    /// The registers that `Suspend` saves.
    fn saved_registers(self, store: Gc<Store>) -> impl Iterator<Item = Reg> {
        let count = u32::from(self.feedback().register_count).min(store.capacity()) as u16;
        (0..count).map(Reg).filter(|&reg| reg != Reg::CALLEE && reg != Reg::NEW_TARGET)
    }

    #[inline(never)]
    pub(super) fn suspend(self, vm: &mut Vm, store: Reg) {
        let store = self.get(store).cast::<Store>().expect("a generator has a store");
        for reg in self.saved_registers(store) {
            // SAFETY: it is a store of values, and the barrier follows.
            unsafe { store.slots()[reg.index()].set(self.get(reg)) };
        }
        vm.write_barrier(store);
    }

    #[inline(never)]
    pub(super) fn clear_from(self, first: u16) {
        for index in first..self.feedback().register_count {
            self.set(Reg(index), Value::UNDEFINED);
        }
    }

    fn resume(self) {
        let store = self.get(Reg::THIS).cast::<Store>().expect("a generator is resumed with its store");
        self.saved_registers(store).for_each(|reg| self.set(reg, store.get(reg.0.into())));
    }
}

fn step_unary(vm: &mut Vm, frame: FrameRef, op: NumericOp, dst: Reg, src: Reg) -> Result<()> {
    let result = operators::unary(vm, op, frame.noted(src))?;
    frame.finish(dst, note_result(frame.ip(), Hint::of(frame.get(src)), result))
}

/// Executes the frame's current instruction, or pushes the frame that will complete it.
#[inline(never)]
pub(super) fn step(vm: &mut Vm, frame: FrameRef) -> Result<()> {
    use StoreMode::{Assign, Define};
    const NONE: Value = Value::UNDEFINED;
    let ip = frame.ip();
    let get = |reg: Reg| frame.get(reg);
    vm.realm = frame.cell().realm;
    match *ip.instr() {
        Instr::CheckInitialized { name, .. } => Err(throw_uninitialized(vm, ip.constant(name))),
        Instr::LoadGlobal { or_undefined, dst, name, site } => {
            cache_global(vm, frame, site, name);
            frame.finish(dst, load_global(vm, ip.name(name), or_undefined)?)
        }
        Instr::StoreGlobal { src, name, site } => {
            cache_global(vm, frame, site, name);
            store_global(vm, ip.name(name), get(src), frame.function().info().is_strict_at(frame.pc()))?;
            frame.advance()
        }

        Instr::GetNamed { dst, object, name, site } => {
            load_at_site(vm, frame, ip.access_cache(site), dst, (get(object), get(object)), ip.name(name))
        }
        Instr::GetNamedFrom { dst, object, receiver, name, site } => {
            load_at_site(vm, frame, ip.access_cache(site), dst, (get(object), get(receiver)), ip.name(name))
        }
        Instr::SetNamed { object, src, name, site } => {
            store_at_site(vm, frame, ip.access_cache(site), (get(object), ip.name(name), src), Assign)
        }
        Instr::DefineNamed { object, src, name, site } => {
            store_at_site(vm, frame, ip.access_cache(site), (get(object), ip.name(name), src), Define)
        }
        Instr::GetKeyed { dst, object, key, site } => {
            load_keyed_at_site(vm, frame, ip.access_cache(site), dst, get(object), get(key))
        }
        Instr::SetKeyed { object, key, src, site } => {
            store_keyed_at_site(vm, frame, ip.access_cache(site), (get(object), get(key), src), Assign)
        }
        Instr::DefineKeyed { object, key, src, site } => {
            store_keyed_at_site(vm, frame, ip.access_cache(site), (get(object), get(key), src), Define)
        }
        Instr::HasKeyed { dst, object, key, site } => {
            frame.finish(dst, has_at_site(vm, frame, ip.access_cache(site), get(object), get(key))?)
        }
        Instr::InstanceOf { dst, value, constructor, site } => {
            frame.finish(dst, instance_of_at_site(vm, frame, ip.call_cache(site), get(value), get(constructor))?)
        }
        Instr::GetPrototype { dst, object } => {
            let prototype = get(object).as_object().and_then(|object| object.prototype());
            frame.finish(dst, prototype.map_or(Value::NULL, Value::from))
        }

        Instr::CloneObject { dst, src, capacity, site } => {
            ip.access_cache(site).note_receiver(get(src));
            frame.finish(dst, RuntimeFn::CloneObject.call(vm, &[get(src), Value::int(capacity.into())])?)
        }
        Instr::CreateArray { dst, items, site } => frame.finish(dst, array_literal(vm, frame, site, frame.args(items))),
        Instr::CopyArray { dst, items, site } => {
            let store = ip.constant(items).cast::<Store>().expect("a constant array is a store");
            // SAFETY: a `Cell<Value>` has the layout of a value, and a constant never changes.
            let items = unsafe { std::slice::from_raw_parts(store.slots().as_ptr().cast(), store.slots().len()) };
            frame.finish(dst, array_literal(vm, frame, site, items))
        }
        Instr::CreateArguments { dst } => frame.finish(dst, new_arguments(vm, frame.function(), frame.arguments())),
        Instr::CreateRest { dst } => {
            let rest = frame.arguments().get(frame.feedback().parameter_count.into()..).unwrap_or_default();
            frame.finish(dst, new_array(vm, rest))
        }

        Instr::Increment { dst, src, delta: 1 } => step_unary(vm, frame, NumericOp::Increment, dst, src),
        Instr::Increment { dst, src, .. } => step_unary(vm, frame, NumericOp::Decrement, dst, src),
        Instr::Negate { dst, src } => step_unary(vm, frame, NumericOp::Negate, dst, src),
        Instr::BitNot { dst, src } => step_unary(vm, frame, NumericOp::BitNot, dst, src),
        Instr::ToNumeric { dst, src } => step_unary(vm, frame, NumericOp::ToNumeric, dst, src),
        Instr::ToNumber { dst, src } => {
            let number = Value::number(to_number(vm, frame.noted(src))?);
            frame.finish(dst, note_result(ip, Hint::of(get(src)), number))
        }
        Instr::ToString { dst, src } => frame.finish(dst, to_string(vm, frame.noted(src))?),
        Instr::TypeOf { dst, src } => frame.finish(dst, type_of(vm, frame.noted(src))),
        Instr::CoerceThis { dst, src } => frame.finish(dst, coerce_this(vm, frame.noted(src))?),
        Instr::Compare { op, sense, dst, lhs, rhs } => {
            frame.finish(dst, operators::compare(vm, op, frame.noted(lhs), frame.noted(rhs))? == sense)
        }

        Instr::Call { dst, callee, this, args, site } => {
            call_at_site(vm, frame, ip.call_cache(site), dst, [get(callee), get(this), NONE], frame.args(args))
        }
        Instr::CallFunction { dst, callee, args, site } => {
            call_at_site(vm, frame, ip.call_cache(site), dst, [get(callee), NONE, NONE], frame.args(args))
        }
        Instr::CallGenerator { dst, callee, generator, store, site } => {
            call_at_site(vm, frame, ip.call_cache(site), dst, [get(callee), get(store), get(generator)], &[])
        }
        Instr::CallList { dst, callee, this, list, site } => {
            let args = spread_arguments(vm, get(list), get(callee), NONE)?;
            call_at_site(vm, frame, ip.call_cache(site), dst, [get(callee), get(this), NONE], args)
        }
        Instr::ConstructList { dst, callee, new_target, list, site } => {
            let args = spread_arguments(vm, get(list), get(callee), get(new_target))?;
            construct_at_site(vm, frame, ip.call_cache(site), dst, [get(callee), get(new_target)], args)
        }
        Instr::Throw { again, src } => Err(if again { errors::rethrow(vm, get(src)) } else { vm.throw(get(src)) }),
        Instr::Resume {} => {
            frame.resume();
            frame.advance()
        }
        _ => step_operator(vm, frame),
    }
}

fn step_operator(vm: &mut Vm, frame: FrameRef) -> Result<()> {
    let ip = frame.ip();
    if let Some(form) = ip.instr().as_binary() {
        let (a, b) = (frame.get(form.lhs), frame.rhs(form.rhs));
        let operands = Hint::of(a).or(Hint::of(b));
        ip.note(operands);
        let result = match a.as_string().zip(b.as_string()) {
            Some((left, right)) if form.op == BinaryOp::Add => string::concat(vm, left, right)?.into(),
            _ => operators::binary(vm, form.op, a, b)?,
        };
        let operands = if form.op == BinaryOp::Shr { Hint::NONE } else { operands };
        return frame.finish(form.dst, note_result(ip, operands, result));
    }
    let form = ip.instr().as_branch().expect("the dispatch loop does everything else itself");
    let (a, b) = (frame.get(form.lhs), frame.rhs(form.rhs));
    ip.note(Hint::of(a).or(Hint::of(b)));
    frame.set_ip(if operators::compare(vm, form.op, a, b)? == form.sense { ip.jump(form.target) } else { ip.next() });
    Ok(())
}

fn cache_global(vm: &mut Vm, frame: FrameRef, site: Site, name: crate::bytecode::Const) {
    let cache = frame.ip().global_cache(site);
    cache.has_run.set(true);
    let cell = resolve_global(vm, vm.realm, frame.ip().name(name));
    if cache.cell.replace(cell) != cell {
        vm.write_barrier(frame.cell());
    }
}

#[inline(always)]
fn array_literal(vm: &mut Vm, frame: FrameRef, site: Site, items: &[Value]) -> Gc<Array> {
    let cache = frame.ip().literal_cache(site);
    let site: Gc<AllocationSite> = cache.get().unwrap_or_else(|| {
        let site = new_allocation_site(vm);
        cache.set(Some(site));
        vm.write_barrier(frame.cell());
        site
    });
    let array = new_array_of_kind(vm, site.generalize(ElementsKind::of_all(items)), items);
    array.set_site(site.id);
    array
}

#[inline(never)]
pub(super) fn create_object(vm: &mut Vm, frame: FrameRef, capacity: u16) -> Value {
    let map = literal_map(vm, frame.cell().realm, capacity);
    new_object_from_map(vm, map).into()
}

#[inline(never)]
pub(super) fn create_closure(vm: &mut Vm, frame: FrameRef, index: u32) -> Value {
    let cell = closure_cell(vm, frame.cell(), index);
    new_closure(vm, cell, frame.context()).into()
}

#[inline(never)]
pub(super) fn run_runtime(vm: &mut Vm, frame: FrameRef, function: RuntimeFn, dst: Reg, args: Args) -> Result<()> {
    vm.realm = frame.cell().realm;
    frame.finish(dst, function.call(vm, frame.args(args))?)
}

/// Pops the frame. Gives the result back if it is to leave the dispatch loop.
#[inline(never)]
pub(super) fn leave(vm: &mut Vm, frame: FrameRef, result: Value) -> Option<Value> {
    let (caller, result) = (frame.caller(), frame.final_result(result));
    vm.interpreter.frame = caller;
    match frame.link() {
        Link::Entry => return Some(result),
        _ => caller.complete(result),
    }
    None
}

/// A back edge found the budget spent or termination requested. The frame is at the loop's
/// header. Gives the value that is to leave the dispatch loop, if any.
#[inline(never)]
pub(super) fn interrupt_loop(vm: &mut Vm, frame: FrameRef) -> Result<Option<Value>> {
    vm.poll()?;
    vm.realm = frame.cell().realm;
    frame.set_replaced(true);
    let outcome = vm.tiers.clone().loop_is_hot(vm, frame);
    frame.set_replaced(false);
    vm.interpreter.exit.frame = 0;
    match outcome {
        LoopOutcome::Continue => Ok(None),
        LoopOutcome::Returned(result) => Ok(leave(vm, frame, result)),
        LoopOutcome::Unwind => Err(Thrown),
        LoopOutcome::Threw => {
            vm.interpreter.frame = frame.caller();
            if let Link::Entry = frame.link() { Ok(Some(Value::EXCEPTION)) } else { Err(Thrown) }
        }
    }
}
