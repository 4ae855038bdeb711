//! The calling convention: entering a function, and calling others or a helper.

use std::cell::Cell;
use std::mem::offset_of;

use cranelift_codegen::ir::{MemFlagsData, Type};
use fanjet_runtime::bytecode::{Reg, Test};
use fanjet_runtime::call::{HAS_NEW_TARGET, REGISTER_ARGUMENTS, default_entry};
use fanjet_runtime::context::Context;

use fanjet_runtime::function::{FeedbackCell, Function};
use fanjet_runtime::heap::{Gc, OWNED_OFFSET};

use super::Site;
use super::prelude::*;
use crate::compiler::graph::frame_state::FrameType;
use crate::compiler::graph::op::{Generic, Parameter};

/// What a missing argument is loaded from.
static MISSING: Value = Value::UNDEFINED;

#[derive(Default)]
pub struct Incoming {
    /// Those of an `Entry` or a typed one, or the address of the registers that OSR code takes over.
    pub parameters: Vec<Ssa>,
    /// `Vm::arguments` as it was on entry, if it is needed.
    pub all_arguments: Option<Ssa>,
}

impl Lowering<'_> {
    pub fn prologue(&mut self, parameters: &[Ssa]) {
        self.incoming.parameters = parameters.to_vec();
        let (graph, schedule) = (self.graph, self.schedule);
        let has = |wanted: fn(Op) -> bool| {
            schedule.blocks.iter().flat_map(|block| &block.nodes).any(|&node| wanted(graph[node].op))
        };
        // Only calls can recurse, and the runtime checks before it enters JavaScript.
        if has(|op| matches!(op, Op::Call { .. } | Op::UnboxedCall { .. })) {
            let (address, _) = self.address_of(&self.environment.vm.signals.stack_limit);
            let limit = self.ins().atomic_load(I64, MemFlagsData::trusted(), address);
            let pointer = self.ins().get_stack_pointer(I64);
            let overflows = self.ins().icmp(IntCC::UnsignedLessThan, pointer, limit);
            let overflow = self.aside(|this, _| {
                let realm = this.tagged(this.graph.functions[0].cell.realm);
                let exception = this.call_in_realm(RuntimeFn::StackOverflow, realm, &[]);
                this.return_tagged(exception);
            });
            self.jump_if(overflows, overflow);
        }
        if graph.functions[0].closure.is_none() && has(|op| op.may_do_anything()) {
            let callee =
                self.parameter(if self.environment.is_osr { Parameter::Osr(Reg::CALLEE) } else { Parameter::Callee });
            self.fill_slot(self.closures, 0, &[callee]);
        }
        if let Some(calls_left) = self.environment.calls_left {
            self.count_call(calls_left);
        }
        if has(|op| match op {
            Op::Parameter(Parameter::Argument(index)) => usize::from(index) >= REGISTER_ARGUMENTS,
            _ => matches!(op, Op::Generic(Generic::StoreOfArguments | Generic::CreateRest { .. })),
        }) {
            let address = self.in_vm(|vm| &vm.arguments);
            self.incoming.all_arguments = Some(self.load(I64, address));
        }
    }

    /// The last call that a draft has left sends the next to the interpreter with no budget, and so to tiering.
    fn count_call(&mut self, calls_left: &Cell<u32>) {
        let (place, cell) = (self.address_of(calls_left), self.graph.functions[0].cell);
        let before = self.load(I32, place);
        let (left, done) = (self.ins().iadd_imm_s(before, -1), self.new_block());
        self.store(left, place);
        let step_aside = self.aside(|this, _| {
            let (interpreter, entry) =
                (this.word(default_entry(&cell.info.get()) as usize), this.address_of(&cell.entry));
            this.store(interpreter, entry);
            let budget = this.address_of(&cell.feedback.get().expect("compiled functions have run").budget);
            this.store(left, budget);
            if let Some(typed) = &this.graph.own_entry {
                let (none, address) = (this.word(0), this.address_of(&typed.address));
                this.store(none, address);
            }
            this.ins().jump(done, &[]);
        });
        self.ins().brif(left, done, &[], step_aside, &[]);
        self.begin(done);
    }

    /// The address of a `Received` with this call's arguments.
    pub fn received_arguments(&mut self) -> Ssa {
        let (&[_, _, count, a, b, c], Some(all)) = (&self.incoming.parameters[..], self.incoming.all_arguments) else {
            unreachable!("the arguments are read before any loop")
        };
        self.fill_buffer(0, &[count, all, a, b, c])
    }

    pub fn parameter(&mut self, parameter: Parameter) -> Ssa {
        let received = |index: usize| self.incoming.parameters[index];
        match parameter {
            Parameter::Osr(register) => self.load(I64, (received(0), 8 * i32::from(register.0))),
            Parameter::Callee => received(0),
            Parameter::This => received(1),
            Parameter::Typed(index, _) => received(2 + usize::from(index)),
            Parameter::Argument(index) if usize::from(index) < REGISTER_ARGUMENTS => received(3 + usize::from(index)),
            Parameter::Argument(index) => {
                let (count, all) = (received(2), self.incoming.all_arguments.expect("the prologue came first"));
                let count = self.ins().band_imm_u(count, i64::from(!HAS_NEW_TARGET));
                let passed = self.compare(IntCC::UnsignedGreaterThan, count, index.into());
                let (actual, (missing, _)) =
                    (self.ins().iadd_imm_s(all, 8 * i64::from(index)), self.address_of(&MISSING));
                let address = self.ins().select(passed, actual, missing);
                self.load(I64, (address, 0))
            }
            Parameter::NewTarget => {
                let passed = self.has_bits(received(2), HAS_NEW_TARGET.into());
                let address = self.in_vm(|vm| &vm.new_target);
                let (new_target, undefined) = (self.load(I64, address), self.tagged(Value::UNDEFINED));
                self.ins().select(passed, new_target, undefined)
            }
        }
    }

    /// Cranelift would take a plain load out of the loop.
    pub fn poll(&mut self) {
        let (address, _) = self.address_of(&self.environment.vm.signals.termination);
        let requested = self.ins().atomic_load(I8, MemFlagsData::trusted(), address);
        let unwind = self.unwind_block();
        self.jump_if(requested, unwind);
    }

    pub fn catch(&mut self) -> Ssa {
        self.poll();
        let address = self.in_vm(|vm| &vm.exception);
        let (exception, hole) = (self.load(I64, address), self.tagged(Value::HOLE));
        self.store(hole, address);
        exception
    }

    /// Lets a stack trace find this frame.
    pub fn record_exit(&mut self) {
        let site = self.word(Site { serial: self.environment.serial, origin: self.origin }.pack());
        let frame = self.ins().get_frame_pointer(I64);
        let (frame_address, site_address) =
            (self.in_vm(|vm| &vm.interpreter.exit.frame), self.in_vm(|vm| &vm.interpreter.exit.site));
        self.store(frame, frame_address);
        self.store(site, site_address);
    }

    /// Before a node that can run JavaScript, which may ask for the stack below one of them.
    pub fn record_inlined_closures(&mut self, id: NodeId) {
        let (graph, node) = (self.graph, &self.graph[id]);
        let state = node.frame_state().filter(|_| node.op.may_do_anything()).and_then(|it| graph.frame_state(it));
        let frames = state.into_iter().flat_map(|state| state.chain());
        let frames =
            frames.filter(|it| !matches!(it.frame_type(), Some(FrameType::ArgumentsAdaptor | FrameType::Constructor)));
        let functions = node.origin.chain(&graph.functions).map(|origin| graph.functions[origin.function as usize]);
        for ((frame, function), depth) in frames.zip(functions.clone()).zip((1..functions.count()).rev()) {
            if function.closure.is_none() {
                let is_virtual = matches!(graph[frame.function].op, Op::VirtualObject(_));
                let closure = if is_virtual { self.word(0) } else { self.as_is(frame.function).0 };
                self.fill_slot(self.closures, depth, &[closure]);
            }
        }
    }

    pub fn call_helper(&mut self, helper: RuntimeFn, arguments: &[Ssa], result: Type) -> Ssa {
        let (target, (vm, _)) = (self.word(helper.address()), self.address_of(self.environment.vm));
        self.call_native(target, &[&[vm], arguments].concat(), result)
    }

    pub fn call_in_realm(&mut self, helper: RuntimeFn, realm: Ssa, arguments: &[Ssa]) -> Ssa {
        self.record_exit();
        self.call_helper(helper, &[&[realm], arguments].concat(), I64)
    }

    pub fn realm(&mut self, node: NodeId) -> Ssa {
        let context = self.graph[node].context().expect("a call has a context");
        if let Some(context) = self.constant_object::<Context>(context) {
            return self.tagged(context.realm);
        }
        let context = self.value(context, Rep::Tagged);
        self.load(I64, (context, Context::REALM_OFFSET))
    }

    pub fn tagged_inputs(&mut self, node: NodeId) -> Vec<Ssa> {
        self.graph[node].values().iter().map(|&input| self.value(input, Rep::Tagged)).collect()
    }

    pub fn call(&mut self, id: NodeId, target: Option<Gc<FeedbackCell>>) -> Ssa {
        let result = self.call_ordinary_entry(id, target);
        self.after_call(id, result);
        result
    }

    pub fn call_ordinary_entry(&mut self, id: NodeId, target: Option<Gc<FeedbackCell>>) -> Ssa {
        let (node, values) = (&self.graph[id], self.tagged_inputs(id));
        let (&[callee, this, new_target], arguments) = values.split_first_chunk().expect("a call has these inputs");
        let target = target.or(self.constant_object::<Function>(node.value(0)).map(|function| function.cell));
        let callee_type = self.input_type(id, 0);
        let join = (target.is_none() && !callee_type.within(Kinds::FUNCTION)).then(|| {
            let join = self.new_block();
            let refuse = self.aside(|this, _| {
                let realm = this.realm(id);
                let exception = this.call_in_realm(RuntimeFn::NotCallable, realm, &[callee]);
                this.ins().jump(join, &[exception.into()]);
            });
            self.require(refuse, |this, outcome| this.test(Test::Callable, callee, callee_type, outcome));
            join
        });

        let mut count = arguments.len() as u32;
        if self.graph[node.value(2)].constant() != Some(Value::UNDEFINED) {
            let address = self.in_vm(|vm| &vm.new_target);
            self.store(new_target, address);
            count |= HAS_NEW_TARGET;
        }
        if arguments.len() > REGISTER_ARGUMENTS {
            let (all, address) = (self.fill_buffer(0, arguments), self.in_vm(|vm| &vm.arguments));
            self.store(all, address);
        }
        self.record_exit();
        let cell = match target {
            Some(cell) => self.tagged(cell),
            None => self.load(I64, (callee, offset_of!(Function, cell) as i32)),
        };
        let entry = self.load(I64, (cell, (OWNED_OFFSET + offset_of!(FeedbackCell, entry)) as i32));
        let (count, undefined) = (self.int(I32, (count as i32).into()), self.tagged(Value::UNDEFINED));
        let [a, b, c] = std::array::from_fn(|index| arguments.get(index).copied().unwrap_or(undefined));
        let result = self.call_native(entry, &[callee, this, count, a, b, c], I64);
        let Some(join) = join else { return result };
        self.ins().jump(join, &[result.into()]);
        self.begin(join);
        self.add_parameter(join, I64)
    }
}
