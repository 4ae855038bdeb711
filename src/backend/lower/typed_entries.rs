//! Both sides of an unboxed call, and the ordinary entry of a function that has a typed one.
//!
//! ```text
//! ordinary entry: unboxes ──▶ typed entry: the function ◀── unboxed call
//!       ▲                                                       │
//!       └────────── no code, or an argument that does not fit ──┘
//! ```

use std::rc::Rc;

use cranelift_codegen::ir;
use fanjet_runtime::function::FeedbackCell;
use fanjet_runtime::heap::Gc;

use super::prelude::*;
use super::values::type_of;
use super::{ENTRY, Environment};
use crate::backend::assembler::OWN_START;
use crate::backend::{Assembly, Backend};
use crate::compiler::graph::op::Parameter;
use crate::compiler::graph::typed_entry::Signature;
use crate::compiler::graph::types::Type;
use crate::compiler::{Bailout, Compiled};

impl Backend {
    pub(super) fn typed_signature(&self, signature: &Signature) -> ir::Signature {
        let arguments = signature.parameters.iter().map(|&rep| type_of(rep));
        let parameters: Vec<ir::Type> = [I64, I64].into_iter().chain(arguments).collect();
        let results = [I64, type_of(signature.result)];
        self.signature(&parameters, if signature.result == Rep::Tagged { &[I64] } else { &results })
    }

    /// To follow the code of a graph that has a typed entry. It is too small to be worth the compile thread.
    pub fn ordinary_entry(
        &self,
        compiled: &Compiled,
        environment: &Environment<'_>,
    ) -> Result<Option<Assembly>, Bailout> {
        if compiled.graph.own_entry.is_none() {
            return Ok(None);
        }
        let signature = self.signature(&ENTRY, &[I64]);
        let lowered =
            self.function(compiled, environment, signature, |this, received| this.ordinary_entry(received))?;
        self.assembler.assemble(lowered.function).map(Some)
    }
}

impl Lowering<'_> {
    fn ordinary_entry(&mut self, received: &[Ssa]) {
        let signature = &self.graph.own_entry.as_ref().expect("it is there to be called").signature;
        let all = self.in_vm(|vm| &vm.arguments);
        (self.incoming.parameters, self.incoming.all_arguments) = (received.to_vec(), Some(self.load(I64, all)));
        let refuse = self.aside(|this, _| {
            let (target, (vm, _)) = (this.word(this.environment.refuser), this.address_of(this.environment.vm));
            let result = this.call_native(target, &[received, &[vm]].concat(), I64);
            this.return_tagged(result);
        });
        let mut arguments = received[..2].to_vec();
        for (index, &rep) in (0..).zip(&signature.parameters) {
            let tagged = self.parameter(Parameter::Argument(index));
            arguments.push(self.unbox_or(tagged, rep, refuse));
        }
        let call = self.call_near(OWN_START, self.backend.typed_signature(signature), &arguments);
        let result = self.tagged_result(call, signature.result);
        self.return_tagged(result);
    }

    /// Returns a value or `Value::EXCEPTION`, from either kind of entry.
    pub fn return_tagged(&mut self, word: Ssa) {
        let unused = match self.cursor.func.signature.returns.get(1).map(|number| number.value_type) {
            Some(F64) => Some(self.ins().f64const(0.0)),
            other => other.map(|ty| self.int(ty, 0)),
        };
        self.ins().return_(&[&[word], unused.as_slice()].concat());
    }

    fn tagged_result(&mut self, call: ir::Inst, rep: Rep) -> Ssa {
        match *self.cursor.func.dfg.inst_results(call) {
            [word, number] => self.unless(word, |_| word, |this| this.convert(number, rep, Rep::Tagged, Type::NUMBER)),
            _ => self.cursor.func.dfg.first_result(call),
        }
    }

    /// Goes to `ordinary` if the call cannot be made.
    fn call_typed_entry(&mut self, id: NodeId, target: Gc<FeedbackCell>, ordinary: Block) -> ir::Inst {
        let (entry, inputs) = (&self.graph.typed_entries[&target], self.graph[id].values());
        let mut arguments = vec![self.input(id, 0, Rep::Tagged), self.input(id, 1, Rep::Tagged)];
        for (index, &rep) in entry.signature.parameters.iter().enumerate() {
            arguments.push(match (inputs.get(3 + index), rep) {
                (None, _) => self.tagged(Value::UNDEFINED),
                (Some(&input), Rep::Int32) => self.check_int32(input, ordinary),
                (Some(&input), Rep::Float64) if self.graph[input].ty.is(Type::NUMBER) => self.value(input, rep),
                (Some(&input), _) => {
                    let tagged = self.value(input, Rep::Tagged);
                    self.unbox_or(tagged, rep, ordinary)
                }
            });
        }
        // The callee is optimized, so a stack trace finds this frame by the return address, with no exit recorded.
        let signature = self.backend.typed_signature(&entry.signature);
        // Code that has been invalidated leaves before it makes another call.
        if self.graph.own_entry.as_ref().is_some_and(|own| Rc::ptr_eq(own, entry)) {
            return self.call_near(OWN_START, signature, &arguments);
        }
        let place = self.address_of(&entry.address);
        let (address, signature) = (self.load(I64, place), self.signature(signature));
        self.jump_unless(address, ordinary);
        self.ins().call_indirect(signature, address, &arguments)
    }

    pub fn unboxed_call(&mut self, id: NodeId, target: Gc<FeedbackCell>, result: Rep) -> Ssa {
        let returned = self.graph.typed_entries[&target].signature.result;
        let is_direct = result != Rep::Tagged && self.environment.countdown.is_none();
        let (done, boxed) = (self.new_block(), if is_direct { self.new_cold_block() } else { self.new_block() });
        let ordinary = self.aside(|this, _| {
            let word = this.call_ordinary_entry(id, Some(target));
            this.ins().jump(boxed, &[word.into()]);
        });
        let call = self.call_typed_entry(id, target, ordinary);
        if is_direct && let [word, number] = *self.cursor.func.dfg.inst_results(call) {
            let (alarm, unusual) = (self.address_of(&self.environment.validity.alarm), self.new_cold_block());
            let alarm = self.load(I64, alarm);
            let either = self.ins().bor(word, alarm);
            self.ins().brif(either, unusual, &[], done, &[number.into()]);
            self.begin(unusual);
        }
        let word = self.tagged_result(call, returned);
        self.ins().jump(boxed, &[word.into()]);

        self.begin(boxed);
        let word = self.add_parameter(boxed, I64);
        self.after_call(id, word);
        let value = if result == Rep::Tagged {
            word
        } else {
            let exit = self.exit(id, false, Some(word));
            self.unbox_or(word, result, exit)
        };
        self.ins().jump(done, &[value.into()]);
        self.begin(done);
        self.add_parameter(done, type_of(result))
    }
}
