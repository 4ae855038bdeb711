//! What each instruction builds.

use fanjet_runtime::bytecode::{Args, Const, Rhs};
use fanjet_runtime::operators::NumericOp;
use smallvec::SmallVec;

use super::prelude::*;
use super::{Ended, bytecode};
use crate::compiler::access_info::AccessMode;

pub(super) type Values = SmallVec<[NodeId; 4]>;

impl Builder<'_> {
    pub(super) fn instruction(&mut self, instr: Instr) -> Flow<()> {
        if let Some(branch) = instr.as_branch() {
            let rhs = self.operand(branch.rhs);
            return self.compare_and_jump(branch, rhs);
        }
        if let Instr::LoadConstant { .. } = instr
            && let Some(cases) = self.string_cases()
        {
            return self.string_switch(&cases);
        }
        match instr.output() {
            Some(dst) => self.result_of(instr).map(|result| self.assign(dst, result))?,
            None => self.perform(instr)?,
        }
        Ok(())
    }

    fn operand(&mut self, rhs: Rhs) -> NodeId {
        match rhs {
            Rhs::Reg(reg) => self.env[reg],
            Rhs::Int(int) => self.constant(int),
        }
    }

    fn values(&self, args: Args) -> Values {
        args.regs().map(|reg| self.env[reg]).collect()
    }

    fn literal(&self, constant: Const) -> Value {
        bytecode(&self.frame.info).constant(constant)
    }

    fn name(&self, constant: Const) -> Key {
        Key::from_raw(self.literal(constant))
    }

    /// An instruction with an output.
    fn result_of(&mut self, instr: Instr) -> Flow {
        use Instr::*;
        if let Some(binary) = instr.as_binary() {
            let rhs = self.operand(binary.rhs);
            return self.binary(binary.op, self.env[binary.lhs], rhs);
        }
        let undefined = self.graph.undefined();
        let plain_call =
            |callee: NodeId, this: NodeId, args: Values| Invocation { callee, this, new_target: undefined, args };
        let env = &self.env;
        match instr {
            Move { src, .. } => Ok(env[src]),
            LoadImmediate { value, .. } => Ok(self.constant(value)),
            LoadConstant { constant, .. } => Ok(self.constant(self.literal(constant))),
            LoadContext { immutable, depth, slot, .. } => Ok(self.load_context(depth, slot, immutable)),
            LoadCell { cell, .. } => Ok(self.load_variable(self.literal(cell))),
            LoadGlobal { or_undefined, name, site, .. } => self.load_global(self.name(name), or_undefined, site),

            GetNamed { object, name, site, .. } => self.get_named(env[object], env[object], self.name(name), site),
            GetNamedFrom { object, receiver, name, site, .. } => {
                self.get_named(env[object], env[receiver], self.name(name), site)
            }
            GetKeyed { object, key, site, .. } => self.keyed(AccessMode::Load, env[object], env[key], undefined, site),
            HasKeyed { object, key, site, .. } => self.keyed(AccessMode::Has, env[object], env[key], undefined, site),
            InstanceOf { value, constructor, site, .. } => self.instance_of(env[value], env[constructor], site),
            GetPrototype { object, .. } => Ok(self.prototype_of(env[object])),

            CreateObject { capacity, .. } => Ok(self.create_object(capacity)),
            CloneObject { src, capacity, site, .. } => self.clone_object(env[src], capacity, site),
            CreateArray { items, site, .. } => self.array_literal(&self.values(items), site),
            CopyArray { items, site, .. } => self.constant_array_literal(self.literal(items), site),
            CreateClosure { function, .. } => self.create_closure(function),
            CreateArguments { .. } => self.create_arguments(),
            CreateRest { .. } => self.create_rest(),

            Increment { src, delta: 1, .. } => self.unary(NumericOp::Increment, env[src]),
            Increment { src, .. } => self.unary(NumericOp::Decrement, env[src]),
            Negate { src, .. } => self.unary(NumericOp::Negate, env[src]),
            BitNot { src, .. } => self.unary(NumericOp::BitNot, env[src]),
            ToNumeric { src, .. } => self.unary(NumericOp::ToNumeric, env[src]),
            ToNumber { src, .. } => self.convert_to_number(env[src]),
            ToString { src, .. } => self.convert_to_string(env[src]),
            TypeOf { src, .. } => Ok(self.pure(Op::TypeOf, &[env[src]])),
            Compare { op, sense, lhs, rhs, .. } => self.compare_value(op, sense, env[lhs], env[rhs]),
            Test { test, sense, src, .. } => {
                self.speculative_test(test, env[src]).map(|outcome| self.with_sense(outcome, sense))
            }
            CoerceThis { src, .. } => self.coerce_this(env[src]),

            Call { callee, this, args, site, .. } => {
                self.call(plain_call(env[callee], env[this], self.values(args)), site)
            }
            CallFunction { callee, args, site, .. } => {
                self.call(plain_call(env[callee], undefined, self.values(args)), site)
            }
            CallList { callee, this, list, site, .. } => self.call_list(env[callee], env[this], env[list], site),
            Construct { callee, new_target, args, site, .. } => {
                self.construct(env[callee], env[new_target], self.values(args), site)
            }
            ConstructList { callee, new_target, list, site, .. } => {
                self.construct_list(env[callee], env[new_target], env[list], site)
            }
            CallGenerator { callee, generator, store, site, .. } => self.call(
                Invocation { new_target: env[generator], ..plain_call(env[callee], env[store], Values::new()) },
                site,
            ),
            Runtime { function, args, .. } => self.runtime(function, &self.values(args)),
            _ => unreachable!("{} has no output", instr.name()),
        }
    }

    /// An instruction without one.
    fn perform(&mut self, instr: Instr) -> Flow<()> {
        use Instr::*;
        let env = &self.env;
        match instr {
            PushContext { kind, slots } => self.env[Reg::CONTEXT] = self.create_context(kind, slots)?,
            PopContext {} => self.env[Reg::CONTEXT] = self.context_at(1),
            CloneContext { slots } => self.env[Reg::CONTEXT] = self.clone_context(slots)?,
            StoreContext { src, depth, slot } => self.store_context(depth, slot, env[src]),
            StoreCell { src, cell } => self.store_variable(self.literal(cell), env[src])?,
            CheckInitialized { src, name } => self.check_initialized(env[src], self.literal(name))?,
            StoreGlobal { src, name, site } => self.store_global(self.name(name), env[src], site)?,

            SetNamed { object, src, name, site } => {
                self.put_named(AccessMode::Store, env[object], self.name(name), env[src], site)?
            }
            DefineNamed { object, src, name, site } => {
                self.put_named(AccessMode::Define, env[object], self.name(name), env[src], site)?
            }
            SetKeyed { object, key, src, site } => {
                _ = self.keyed(AccessMode::Store, env[object], env[key], env[src], site)?
            }
            DefineKeyed { object, key, src, site } => {
                _ = self.keyed(AccessMode::Define, env[object], env[key], env[src], site)?
            }

            Jump { target } => self.jump_to(target.0),
            JumpIfTruthy { sense, src, target } => self.test_and_jump(self::Test::Truthy, sense, env[src], target)?,
            JumpIfTest { test, sense, src, target } => self.test_and_jump(test, sense, env[src], target)?,
            JumpIfMap { object, map, target } => {
                let (expected, actual) = (env[map], self.pinned(Op::LoadMap, &[env[object]]));
                let same = self.pure(Op::Identical, &[actual, expected]);
                self.jump_if(same, true, target, |_, _| {});
            }
            Switch { src, table } => self.switch(env[src], table)?,
            Return { src } => return Err(self.leave(env[src])),
            Throw { again, src } => _ = self.generic(Generic::Throw { again }, &[env[src]])?,
            Suspend { store, src, .. } => return Err(self.suspend_generator(env[store], env[src])),
            Resume {} => self.resume_generator(),
            _ => unreachable!("{} is built elsewhere", instr.name()),
        }
        Ok(())
    }

    /// The registers that a generator needs when it continues after the `Resume` at `pc`.
    fn saved_registers(&self, pc: u32) -> Vec<Reg> {
        self.frame.liveness.before(pc + 1).iter().filter(|&reg| reg != Reg::CALLEE && reg != Reg::NEW_TARGET).collect()
    }

    fn suspend_generator(&mut self, store: NodeId, result: NodeId) -> Ended {
        for reg in self.saved_registers(self.frame.pc + 1) {
            let index = self.constant(reg.index());
            self.pinned(
                Op::StoreElement { storage: Storage::HoleyTagged, barrier: true },
                &[store, index, self.env[reg]],
            );
        }
        self.leave(result)
    }

    fn resume_generator(&mut self) {
        let store = self.env[Reg::THIS];
        for reg in self.saved_registers(self.frame.pc) {
            let index = self.constant(reg.index());
            self.env[reg] = self.pinned(Op::LoadElement(Storage::HoleyTagged), &[store, index]);
        }
    }
}
