//! Small pieces of Cranelift IR: blocks, diamonds, loads, stores and calls.
//!
//! Cranelift lays the second target of a branch out first, so the rarer target is always named first.

use super::prelude::*;
use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::condcodes::CondCode;
use cranelift_codegen::ir::{
    ExtFuncData, ExternalName, InsertBuilder, Inst, InstructionData, MemFlagsData, SigRef, Signature, StackSlot, Type,
    UserExternalName,
};
use cranelift_codegen::isa::CallConv;
use fanjet_runtime::vm::Vm;

/// A base and an offset.
pub type Address = (Ssa, i32);

impl<'a> Lowering<'a> {
    pub fn ins(&mut self) -> InsertBuilder<'_, &mut FuncCursor<'a>> {
        self.cursor.ins()
    }

    fn current_block(&self) -> Block {
        self.cursor.current_block().expect("the cursor is in a block")
    }

    /// A block that is as cold as the current one.
    pub fn new_block(&mut self) -> Block {
        if self.cursor.func.layout.is_cold(self.current_block()) {
            self.new_cold_block()
        } else {
            self.cursor.func.dfg.make_block()
        }
    }

    pub fn new_cold_block(&mut self) -> Block {
        let block = self.cursor.func.dfg.make_block();
        self.cursor.func.layout.set_cold(block);
        block
    }

    pub fn add_parameter(&mut self, block: Block, ty: Type) -> Ssa {
        self.cursor.func.dfg.append_block_param(block, ty)
    }

    pub fn begin(&mut self, block: Block) {
        self.cursor.func.layout.append_block(block);
        self.cursor.goto_bottom(block);
    }

    /// A cold block that `fill` fills and ends. Emission then goes on where it was.
    pub fn aside(&mut self, fill: impl FnOnce(&mut Self, Block)) -> Block {
        let (position, block) = (self.cursor.position(), self.new_cold_block());
        self.begin(block);
        fill(self, block);
        self.cursor.set_position(position);
        block
    }

    pub fn jump_if(&mut self, condition: Ssa, target: Block) {
        let next = self.new_block();
        self.ins().brif(condition, target, &[], next, &[]);
        self.begin(next);
    }

    pub fn jump_unless(&mut self, condition: Ssa, target: Block) {
        let opposite = self.not(condition);
        self.jump_if(opposite, target);
    }

    /// The opposite of a bit, as a comparison that a branch can absorb.
    pub fn not(&mut self, bit: Ssa) -> Ssa {
        let dfg = &self.cursor.func.dfg;
        match dfg.value_def(bit).inst().map(|inst| dfg.insts[inst]) {
            Some(InstructionData::IntCompare { cond, args: [a, b], .. }) => self.ins().icmp(cond.complement(), a, b),
            Some(InstructionData::FloatCompare { cond, args: [a, b], .. }) => self.ins().fcmp(cond.complement(), a, b),
            _ => self.compare(IntCC::Equal, bit, 0),
        }
    }

    /// Runs `rare` out of line if `condition` holds.
    pub fn rarely(&mut self, condition: Ssa, rare: impl FnOnce(&mut Self)) {
        let next = self.new_block();
        let side = self.aside(|this, _| {
            rare(this);
            this.ins().jump(next, &[]);
        });
        self.ins().brif(condition, side, &[], next, &[]);
        self.begin(next);
    }

    /// The value of `usual`, or if `condition` holds that of `rare`, which is out of line.
    pub fn unless(
        &mut self,
        condition: Ssa,
        rare: impl FnOnce(&mut Self) -> Ssa,
        usual: impl FnOnce(&mut Self) -> Ssa,
    ) -> Ssa {
        let side = self.new_cold_block();
        self.diamond(condition, side, rare, usual)
    }

    /// As `unless`, when both sides are common.
    pub fn choose(
        &mut self,
        condition: Ssa,
        then: impl FnOnce(&mut Self) -> Ssa,
        otherwise: impl FnOnce(&mut Self) -> Ssa,
    ) -> Ssa {
        let side = self.new_block();
        self.diamond(condition, side, then, otherwise)
    }

    fn diamond(
        &mut self,
        condition: Ssa,
        side: Block,
        then: impl FnOnce(&mut Self) -> Ssa,
        otherwise: impl FnOnce(&mut Self) -> Ssa,
    ) -> Ssa {
        let join = self.new_block();
        self.jump_if(condition, side);
        let value = otherwise(self);
        self.ins().jump(join, &[value.into()]);
        self.begin(side);
        let value = then(self);
        self.ins().jump(join, &[value.into()]);
        self.begin(join);
        self.add_parameter(join, self.type_of(value))
    }

    pub fn type_of(&self, value: Ssa) -> Type {
        self.cursor.func.dfg.value_type(value)
    }

    pub fn int(&mut self, ty: Type, value: i64) -> Ssa {
        self.ins().iconst(ty, value)
    }

    pub fn word(&mut self, value: usize) -> Ssa {
        self.int(I64, value as i64)
    }

    pub fn compare(&mut self, condition: IntCC, value: Ssa, constant: i64) -> Ssa {
        self.ins().icmp_imm_s(condition, value, constant)
    }

    pub fn bitcast(&mut self, ty: Type, value: Ssa) -> Ssa {
        self.ins().bitcast(ty, MemFlagsData::new(), value)
    }

    /// No load is marked as movable: most are only safe after a check.
    pub fn load(&mut self, ty: Type, (base, offset): Address) -> Ssa {
        self.ins().load(ty, MemFlagsData::trusted(), base, offset)
    }

    pub fn store(&mut self, value: Ssa, (base, offset): Address) {
        self.ins().store(MemFlagsData::trusted(), value, base, offset);
    }

    /// The address of something that outlives the code and does not move.
    pub fn address_of<T>(&mut self, place: &T) -> Address {
        (self.word(std::ptr::from_ref(place) as usize), 0)
    }

    /// The address of a part of the engine. All of them share a base.
    pub fn in_vm<T>(&mut self, part: impl FnOnce(&Vm) -> &T) -> Address {
        let vm = self.environment.vm;
        let offset = std::ptr::from_ref(part(vm)) as usize - std::ptr::from_ref(vm) as usize;
        (self.address_of(vm).0, i32::try_from(offset).expect("the part is inside the engine"))
    }

    /// The address of `base[index]`, for an int32 index that is not negative.
    pub fn indexed(&mut self, base: Ssa, index: Ssa, size: usize) -> Ssa {
        let index = self.ins().uextend(I64, index);
        let offset = self.ins().ishl_imm_u(index, i64::from(size.ilog2()));
        self.ins().iadd(base, offset)
    }

    /// Stores these in the words of the stack buffer from `first` on, and gives its address.
    pub fn fill_buffer(&mut self, first: usize, values: &[Ssa]) -> Ssa {
        let buffer = self.buffer;
        self.fill_slot(buffer, first, values);
        self.ins().stack_addr(I64, buffer, 0)
    }

    pub fn fill_slot(&mut self, slot: StackSlot, first: usize, values: &[Ssa]) {
        let size = &mut self.cursor.func.sized_stack_slots[slot].size;
        *size = (*size).max(8 * (first + values.len()) as u32);
        for (index, &value) in values.iter().enumerate() {
            self.ins().stack_store(I64, value, slot, 8 * (first + index) as i32);
        }
    }

    pub fn signature(&mut self, signature: Signature) -> SigRef {
        let function = &mut self.cursor.func;
        *self.signatures.entry(signature).or_insert_with_key(|new| function.import_signature(new.clone()))
    }

    /// An `extern "C"` call.
    pub fn call_native(&mut self, target: Ssa, arguments: &[Ssa], result: Type) -> Ssa {
        let parameters: Vec<Type> = arguments.iter().map(|&argument| self.type_of(argument)).collect();
        let signature = self.signature(self.backend.signature(&parameters, &[result]));
        let call = self.ins().call_indirect(signature, target, arguments);
        self.cursor.func.dfg.first_result(call)
    }

    /// Calls the code at this offset in code memory. Being near, it needs no register for its address.
    pub fn call_near(&mut self, offset: u32, signature: Signature, arguments: &[Ssa]) -> Inst {
        let signature = self.signature(signature);
        let function = &mut self.cursor.func;
        let callee = *self.near_callees.entry(offset).or_insert_with(|| {
            let name = ExternalName::User(function.declare_imported_user_function(UserExternalName::new(0, offset)));
            function.import_function(ExtFuncData { name, signature, colocated: true, patchable: false })
        });
        self.ins().call(callee, arguments)
    }

    /// Calls a helper that cannot throw, without disturbing any register.
    pub fn run_preserving(&mut self, helper: RuntimeFn, arguments: &[Ssa]) {
        let trampoline = self.backend.trampoline(self.environment.vm, helper);
        self.out_of_code_memory |= trampoline.is_none();
        let mailbox = self.word(self.backend.mailbox());
        for (&argument, index) in arguments.iter().zip(0..) {
            self.store(argument, (mailbox, 8 * index));
        }
        self.call_near(trampoline.unwrap_or(0), Signature::new(CallConv::PreserveAll), &[]);
    }

    /// Likewise, for its result.
    pub fn call_preserving(&mut self, helper: RuntimeFn, arguments: &[Ssa], result: Type) -> Ssa {
        self.run_preserving(helper, arguments);
        let mailbox = self.word(self.backend.mailbox());
        self.load(result, (mailbox, 0))
    }
}
