//! One instruction, in full. The dispatch loop comes here with whatever it has no fast path for.

use super::FrameRef;
use super::frame::Link;
use crate::bytecode::{Args, BinaryOp, Instr, Reg, Rhs, Site};
use crate::conversions::to_int32;
use crate::feedback::{AllocationSite, Hint, Ip, StoreMode};
use crate::heap::Gc;
use crate::intrinsics::language::properties::clone_object;
use crate::object::{Array, ElementsKind, Store};
use crate::tier::LoopOutcome;
use crate::value::Value;
use crate::vm::{Result, Thrown, Vm};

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
        self.saved_registers(store).for_each(|reg| store.slots()[reg.index()].set(self.get(reg)));
        vm.write_barrier(store);
    }

    fn resume(self) {
        let store = self.get(Reg::THIS).cast::<Store>().expect("a generator is resumed with its store");
        self.saved_registers(store).for_each(|reg| self.set(reg, store.get(reg.0.into())));
    }
}

/// Records that arithmetic without double operands had a result that is no int32.
fn note_result(ip: Ip, operands: Hint, result: Value) -> Value {
    if result.is_double() && !operands.has(Hint::DOUBLE) {
        ip.note(Hint::OVERFLOW);
    }
    result
}

impl Vm {
    /// Executes the frame's current instruction, or pushes the frame that will complete it.
    #[inline(never)]
    pub(super) fn step(&mut self, frame: FrameRef) -> Result<()> {
        use StoreMode::{Assign, Define};
        const NONE: Value = Value::UNDEFINED;
        let ip = frame.ip();
        let get = |reg: Reg| frame.get(reg);
        self.realm = frame.cell().realm;
        match *ip.instr() {
            Instr::CheckInitialized { name, .. } => Err(self.throw_uninitialized(ip.constant(name))),
            Instr::LoadGlobal { or_undefined, dst, name, site } => {
                self.cache_global(frame, site, name);
                frame.finish(dst, self.load_global(ip.name(name), or_undefined)?)
            }
            Instr::StoreGlobal { src, name, site } => {
                self.cache_global(frame, site, name);
                self.store_global(ip.name(name), get(src), frame.function().info().is_strict_at(frame.pc()))?;
                frame.advance()
            }

            Instr::GetNamed { dst, object, name, site } => {
                self.load_at_site(frame, ip.access_cache(site), dst, (get(object), get(object)), ip.name(name))
            }
            Instr::GetNamedFrom { dst, object, receiver, name, site } => {
                self.load_at_site(frame, ip.access_cache(site), dst, (get(object), get(receiver)), ip.name(name))
            }
            Instr::SetNamed { object, src, name, site } => {
                self.store_at_site(frame, ip.access_cache(site), (get(object), ip.name(name), src), Assign)
            }
            Instr::DefineNamed { object, src, name, site } => {
                self.store_at_site(frame, ip.access_cache(site), (get(object), ip.name(name), src), Define)
            }
            Instr::GetKeyed { dst, object, key, site } => {
                self.load_keyed_at_site(frame, ip.access_cache(site), dst, get(object), get(key))
            }
            Instr::SetKeyed { object, key, src, site } => {
                self.store_keyed_at_site(frame, ip.access_cache(site), (get(object), get(key), src), Assign)
            }
            Instr::DefineKeyed { object, key, src, site } => {
                self.store_keyed_at_site(frame, ip.access_cache(site), (get(object), get(key), src), Define)
            }
            Instr::HasKeyed { dst, object, key, site } => {
                frame.finish(dst, self.has_at_site(frame, ip.access_cache(site), get(object), get(key))?)
            }
            Instr::InstanceOf { dst, value, constructor, site } => {
                frame.finish(dst, self.instance_of_at_site(frame, ip.call_cache(site), get(value), get(constructor))?)
            }
            Instr::GetPrototype { dst, object } => {
                let prototype = get(object).as_object().and_then(|object| object.prototype());
                frame.finish(dst, prototype.map_or(Value::NULL, Value::from))
            }

            Instr::CloneObject { dst, src, capacity, site } => {
                ip.access_cache(site).note_receiver(get(src));
                frame.finish(dst, clone_object(self, &[get(src), Value::int(capacity.into())])?)
            }
            Instr::CreateArray { dst, items, site } => {
                frame.finish(dst, self.array_literal(frame, site, frame.args(items)))
            }
            Instr::CopyArray { dst, items, site } => {
                let store = ip.constant(items).cast::<Store>().expect("a constant array is a store");
                // SAFETY: a cell of a value has the layout of a value, and a constant never changes.
                let items = unsafe { std::slice::from_raw_parts(store.slots().as_ptr().cast(), store.slots().len()) };
                frame.finish(dst, self.array_literal(frame, site, items))
            }
            Instr::CreateArguments { dst } => {
                frame.finish(dst, self.new_arguments(frame.function(), frame.arguments()))
            }
            Instr::CreateRest { dst } => {
                let rest = frame.arguments().get(frame.feedback().parameter_count.into()..).unwrap_or_default();
                frame.finish(dst, self.new_array(rest))
            }

            Instr::Increment { dst, src, delta } => {
                let sum = Value::number(self.to_number(frame.noted(src))? + f64::from(delta));
                frame.finish(dst, note_result(ip, Hint::of(get(src)), sum))
            }
            Instr::Negate { dst, src } => {
                let negated = Value::number(-self.to_number(frame.noted(src))?);
                frame.finish(dst, note_result(ip, Hint::of(get(src)), negated))
            }
            Instr::BitNot { dst, src } => frame.finish(dst, !to_int32(self.to_number(frame.noted(src))?)),
            Instr::ToNumber { dst, src } => {
                let number = Value::number(self.to_number(frame.noted(src))?);
                frame.finish(dst, note_result(ip, Hint::of(get(src)), number))
            }
            Instr::ToString { dst, src } => frame.finish(dst, self.to_string(frame.noted(src))?),
            Instr::TypeOf { dst, src } => frame.finish(dst, self.type_of(frame.noted(src))),
            Instr::CoerceThis { dst, src } => frame.finish(dst, self.coerce_this(frame.noted(src))?),
            Instr::Compare { op, sense, dst, lhs, rhs } => {
                frame.finish(dst, self.compare(op, frame.noted(lhs), frame.noted(rhs))? == sense)
            }

            Instr::Call { dst, callee, this, args, site } => {
                self.call_at_site(frame, ip.call_cache(site), dst, [get(callee), get(this), NONE], frame.args(args))
            }
            Instr::CallFunction { dst, callee, args, site } => {
                self.call_at_site(frame, ip.call_cache(site), dst, [get(callee), NONE, NONE], frame.args(args))
            }
            Instr::CallGenerator { dst, callee, generator, store, site } => {
                self.call_at_site(frame, ip.call_cache(site), dst, [get(callee), get(store), get(generator)], &[])
            }
            Instr::CallList { dst, callee, this, list, site } => {
                let args = self.spread_arguments(get(list), get(callee), NONE)?;
                self.call_at_site(frame, ip.call_cache(site), dst, [get(callee), get(this), NONE], args)
            }
            Instr::ConstructList { dst, callee, new_target, list, site } => {
                let args = self.spread_arguments(get(list), get(callee), get(new_target))?;
                self.construct_at_site(frame, ip.call_cache(site), dst, [get(callee), get(new_target)], args)
            }
            Instr::Throw { again, src } => Err(if again { self.rethrow(get(src)) } else { self.throw(get(src)) }),
            Instr::Resume {} => {
                frame.resume();
                frame.advance()
            }
            _ => self.step_operator(frame),
        }
    }

    fn step_operator(&mut self, frame: FrameRef) -> Result<()> {
        let ip = frame.ip();
        if let Some(form) = ip.instr().as_binary() {
            let (a, b) = (frame.get(form.lhs), frame.rhs(form.rhs));
            let operands = Hint::of(a).or(Hint::of(b));
            ip.note(operands);
            let result = match a.as_string().zip(b.as_string()) {
                Some((left, right)) if form.op == BinaryOp::Add => self.concat(left, right)?.into(),
                _ => self.binary(form.op, a, b)?,
            };
            let operands = if form.op == BinaryOp::Shr { Hint::NONE } else { operands };
            return frame.finish(form.dst, note_result(ip, operands, result));
        }
        let form = ip.instr().as_branch().expect("the dispatch loop does everything else itself");
        let (a, b) = (frame.get(form.lhs), frame.rhs(form.rhs));
        ip.note(Hint::of(a).or(Hint::of(b)));
        frame.set_ip(if self.compare(form.op, a, b)? == form.sense { ip.jump(form.target) } else { ip.next() });
        Ok(())
    }

    fn cache_global(&mut self, frame: FrameRef, site: Site, name: crate::bytecode::Const) {
        let cache = frame.ip().global_cache(site);
        cache.has_run.set(true);
        let cell = self.resolve_global(self.realm, frame.ip().name(name));
        if cache.cell.replace(cell) != cell {
            self.write_barrier(frame.cell());
        }
    }

    #[inline(always)]
    fn array_literal(&mut self, frame: FrameRef, site: Site, items: &[Value]) -> Gc<Array> {
        let cache = frame.ip().literal_cache(site);
        let site: Gc<AllocationSite> = cache.get().unwrap_or_else(|| {
            let site = self.new_allocation_site();
            cache.set(Some(site));
            self.write_barrier(frame.cell());
            site
        });
        let array = self.new_array_of_kind(site.generalize(ElementsKind::of_all(items)), items);
        array.site.set(site.id);
        array
    }

    #[inline(never)]
    pub(super) fn create_object(&mut self, frame: FrameRef, capacity: u16) -> Value {
        let map = self.literal_map(frame.cell().realm, capacity);
        self.new_object_from_map(map).into()
    }

    #[inline(never)]
    pub(super) fn create_closure(&mut self, frame: FrameRef, index: u32) -> Value {
        let cell = self.closure_cell(frame.cell(), index);
        self.new_closure(cell, frame.context()).into()
    }

    #[inline(never)]
    pub(super) fn run_runtime(
        &mut self,
        frame: FrameRef,
        function: crate::intrinsics::RuntimeFn,
        dst: Reg,
        args: Args,
    ) -> Result<()> {
        self.realm = frame.cell().realm;
        frame.finish(dst, function.body()(self, frame.args(args))?)
    }

    /// Pops the frame. Gives the result back if it is to leave the dispatch loop.
    #[inline(never)]
    pub(super) fn leave(&mut self, frame: FrameRef, result: Value) -> Option<Value> {
        let (caller, result) = (frame.caller(), frame.final_result(result));
        self.interpreter.frame = caller;
        match frame.link() {
            Link::Entry => return Some(result),
            _ => caller.complete(result),
        }
        None
    }

    /// A back edge found the budget spent or termination requested. The frame is at the loop's
    /// header. Gives the value that is to leave the dispatch loop, if any.
    #[inline(never)]
    pub(super) fn interrupt_loop(&mut self, frame: FrameRef) -> Result<Option<Value>> {
        self.poll()?;
        self.realm = frame.cell().realm;
        frame.set_replaced(true);
        let outcome = self.tiers.clone().loop_is_hot(self, frame);
        frame.set_replaced(false);
        self.interpreter.exit.frame = 0;
        match outcome {
            LoopOutcome::Continue => Ok(None),
            LoopOutcome::Returned(result) => Ok(self.leave(frame, result)),
            LoopOutcome::Unwind => Err(Thrown),
            LoopOutcome::Threw => {
                self.interpreter.frame = frame.caller();
                if let Link::Entry = frame.link() { Ok(Some(Value::EXCEPTION)) } else { Err(Thrown) }
            }
        }
    }
}
