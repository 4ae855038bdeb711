//! The shape of a pattern's code: the loop over starts, the backtrack stack and the ways out.
//!
//! Only the position and the top of the stack are variables. Cranelift cannot jump to a computed block, so an
//! entry of the stack starts with a small number, and one `br_table` leads to the block that resumes from it.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I8, I32, I64};
use cranelift_codegen::ir::{self, AbiParam, Block, InstBuilder, JumpTableData, MemFlagsData, Signature, Type, Value};
use cranelift_codegen::isa::TargetIsa;
use cranelift_frontend::{FuncInstBuilder, FunctionBuilder, FunctionBuilderContext, Variable};
use fanjet_runtime::regexp::UNSET;
use fanjet_runtime::regexp::machine::{Entry, Frame, Outcome};
use fanjet_runtime::regexp::program::{Pc, Program};
use fanjet_runtime::regexp::set::Set;
use rustc_hash::FxHashMap;

const ENTRY_BYTES: i64 = size_of::<Entry>() as i64;
/// The numbers of the two entries that every program has. The first is the bottom of the stack.
const NEXT_START: usize = 0;
const UNDO: usize = 1;

pub struct Generator<'a> {
    pub builder: FunctionBuilder<'a>,
    pub program: &'a Program,
    pub is_wide: bool,
    pub frame: Value,
    pub text: Value,
    pub length: Value,
    pub registers: Value,
    pub position: Variable,
    /// The address of the first free entry.
    pub top: Variable,
    pub backtrack: Block,
    /// Of the instructions that something leads to.
    blocks: Vec<Option<Block>>,
    /// Those that have no code yet.
    pending: Vec<(Pc, Block)>,
    /// By the number in an entry. Each starts with its entry just popped.
    resumptions: Vec<Block>,
    exits: Vec<(Outcome, Block)>,
    pub tables: Vec<Box<[u8]>>,
    pub table_addresses: FxHashMap<(Set, u32), usize>,
}

/// The function, and the tables that must outlive it.
pub fn generate(isa: &dyn TargetIsa, program: &Program, is_wide: bool) -> (ir::Function, Vec<Box<[u8]>>) {
    let mut signature = Signature::new(isa.default_call_conv());
    signature.params.extend([AbiParam::new(I64); 3]);
    signature.returns.push(AbiParam::new(I32));
    let mut function = ir::Function::with_name_signature(ir::UserFuncName::default(), signature);
    let mut context = FunctionBuilderContext::new();
    let mut builder = FunctionBuilder::new(&mut function, &mut context);
    let entry = builder.create_block();
    builder.append_block_params_for_function_params(entry);
    builder.switch_to_block(entry);
    let [frame, text, length] = [0, 1, 2].map(|index| builder.block_params(entry)[index]);
    let mut generator = Generator {
        program,
        is_wide,
        frame,
        text,
        length,
        registers: builder.ins().load(I64, MemFlagsData::trusted(), frame, offset_of!(Frame, registers) as i32),
        position: builder.declare_var(I64),
        top: builder.declare_var(I64),
        backtrack: builder.create_block(),
        blocks: vec![None; program.instructions.len()],
        pending: Vec::new(),
        resumptions: vec![builder.create_block(), builder.create_block()],
        exits: Vec::new(),
        tables: Vec::new(),
        table_addresses: FxHashMap::default(),
        builder,
    };
    generator.body();
    let Generator { mut builder, tables, .. } = generator;
    builder.seal_all_blocks();
    builder.finalize(isa.frontend_config());
    (function, tables)
}

impl<'a> Generator<'a> {
    fn body(&mut self) {
        let unset = self.ins().iconst(I32, i64::from(UNSET));
        for register in 2..2 * self.program.group_count as u32 {
            self.set_register(register, unset);
        }
        let start = self.field(offset_of!(Frame, start));
        self.move_to(start);
        let (attempt, candidate) = (self.builder.create_block(), self.builder.create_block());
        self.jump(if self.program.finds_own_starts() { candidate } else { attempt });

        self.builder.switch_to_block(attempt);
        let bottom = self.field(offset_of!(Frame, stack));
        self.builder.def_var(self.top, bottom);
        self.push(NEXT_START, &[]);
        self.go_to(0);
        while let Some((pc, block)) = self.pending.pop() {
            self.builder.switch_to_block(block);
            self.instruction(pc);
        }
        self.backtracking();
        self.next_start(attempt, candidate);
        for (outcome, block) in std::mem::take(&mut self.exits) {
            self.builder.switch_to_block(block);
            let outcome = self.ins().iconst(I32, outcome as i64);
            self.ins().return_(&[outcome]);
        }
    }

    fn backtracking(&mut self) {
        let pop = self.builder.create_block();
        self.builder.switch_to_block(self.backtrack);
        let one = self.ins().iconst(I64, 1);
        let fuel = self.spend(one);
        let is_spent = self.ins().icmp_imm_s(IntCC::SignedLessThan, fuel, 0);
        self.exit_if(is_spent, Outcome::OutOfFuel);
        self.poll();
        self.jump(pop);

        self.builder.switch_to_block(pop);
        self.move_top(-1);
        let top = self.builder.use_var(self.top);
        let number = self.load(I32, top, 0);
        self.switch(number, &self.resumptions.clone());

        self.builder.switch_to_block(self.resumptions[UNDO]);
        let (value, offset) = (self.popped(0), self.popped(1));
        let address = self.add(self.registers, offset);
        self.store_word(value, address, 0);
        self.jump(pop);
    }

    /// After a failed attempt, finds the next position whose unit could start a match.
    fn next_start(&mut self, attempt: Block, candidate: Block) {
        let (program, length) = (self.program, self.length);
        self.builder.switch_to_block(self.resumptions[NEXT_START]);
        if !program.finds_own_starts() {
            return self.exit(Outcome::Failed);
        }
        let (start, scan) = (self.field(offset_of!(Frame, start)), self.builder.create_block());
        self.move_to(start);
        if let Some(run) = program.leading_run {
            self.consume_members(run, length);
        }
        self.jump(scan);

        let (more, none, found) =
            (self.builder.create_block(), self.builder.create_block(), self.builder.create_block());
        self.builder.switch_to_block(scan);
        let tried = self.here();
        let has_more = self.ins().icmp(IntCC::UnsignedLessThan, tried, length);
        self.branch(has_more, more, none);

        self.builder.switch_to_block(none);
        self.set_field(offset_of!(Frame, start), length);
        self.exit(Outcome::Failed);

        self.builder.switch_to_block(more);
        self.advance(1);
        self.jump(candidate);

        self.builder.switch_to_block(candidate);
        let start = self.here();
        self.avoid_splitting_pair(scan);
        self.branch_on_peek(*program.peek(0), found, scan);

        self.builder.switch_to_block(found);
        self.set_field(offset_of!(Frame, start), start);
        self.jump(attempt);
    }

    pub fn ins(&mut self) -> FuncInstBuilder<'_, 'a> {
        self.builder.ins()
    }

    pub fn add(&mut self, a: Value, b: Value) -> Value {
        self.ins().iadd(a, b)
    }

    pub fn load(&mut self, ty: Type, base: Value, offset: i32) -> Value {
        self.ins().load(ty, MemFlagsData::trusted(), base, offset)
    }

    /// Registers and entries hold 32 bits, and values 64.
    pub fn load_word(&mut self, base: Value, offset: i32) -> Value {
        self.ins().uload32(MemFlagsData::trusted(), base, offset)
    }

    fn store_word(&mut self, mut value: Value, base: Value, offset: i32) {
        if self.builder.func.dfg.value_type(value) == I64 {
            value = self.ins().ireduce(I32, value);
        }
        self.ins().store(MemFlagsData::trusted(), value, base, offset);
    }

    pub fn field(&mut self, offset: usize) -> Value {
        self.load(I64, self.frame, offset as i32)
    }

    fn set_field(&mut self, offset: usize, value: Value) {
        let frame = self.frame;
        self.ins().store(MemFlagsData::trusted(), value, frame, offset as i32);
    }

    pub fn register(&mut self, register: u32) -> Value {
        self.load_word(self.registers, 4 * register as i32)
    }

    pub fn set_register(&mut self, register: u32, value: Value) {
        self.store_word(value, self.registers, 4 * register as i32);
    }

    /// Sets a register until that is undone.
    pub fn write(&mut self, register: u32, value: Value) {
        let (earlier, offset) = (self.register(register), self.ins().iconst(I32, 4 * i64::from(register)));
        self.push(UNDO, &[earlier, offset]);
        self.set_register(register, value);
    }

    pub fn here(&mut self) -> Value {
        self.builder.use_var(self.position)
    }

    pub fn move_to(&mut self, position: Value) {
        self.builder.def_var(self.position, position);
    }

    pub fn advance(&mut self, units: i64) -> Value {
        let here = self.here();
        let moved = self.ins().iadd_imm_s(here, units);
        self.move_to(moved);
        moved
    }

    /// Returns the fuel that is left.
    pub fn spend(&mut self, steps: Value) -> Value {
        let fuel = self.field(offset_of!(Frame, fuel));
        let left = self.ins().isub(fuel, steps);
        self.set_field(offset_of!(Frame, fuel), left);
        left
    }

    pub fn poll(&mut self) {
        let address = self.field(offset_of!(Frame, termination));
        let reason = self.ins().atomic_load(I8, MemFlagsData::trusted(), address);
        self.exit_if(reason, Outcome::Interrupted);
    }

    /// A number for entries, and the block that backtracking to one of them leads to.
    pub fn resumption(&mut self) -> (usize, Block) {
        let block = self.builder.create_block();
        self.resumptions.push(block);
        (self.resumptions.len() - 1, block)
    }

    pub fn push(&mut self, number: usize, words: &[Value]) {
        let (top, number) = (self.builder.use_var(self.top), self.ins().iconst(I32, number as i64));
        for (&word, index) in [number].iter().chain(words).zip(0..) {
            self.store_word(word, top, 4 * index);
        }
        self.move_top(1);
    }

    /// One of the words that the entry just popped was pushed with.
    pub fn popped(&mut self, index: i32) -> Value {
        let top = self.builder.use_var(self.top);
        self.load_word(top, 4 + 4 * index)
    }

    fn move_top(&mut self, entries: i64) {
        let top = self.builder.use_var(self.top);
        let moved = self.ins().iadd_imm_s(top, entries * ENTRY_BYTES);
        self.builder.def_var(self.top, moved);
    }

    pub fn block_at(&mut self, pc: Pc) -> Block {
        *self.blocks[pc as usize].get_or_insert_with(|| {
            let block = self.builder.create_block();
            self.pending.push((pc, block));
            block
        })
    }

    pub fn jump(&mut self, block: Block) {
        self.ins().jump(block, &[]);
    }

    pub fn go_to(&mut self, pc: Pc) {
        let block = self.block_at(pc);
        self.jump(block);
    }

    pub fn branch(&mut self, condition: Value, yes: Block, no: Block) {
        self.ins().brif(condition, yes, &[], no, &[]);
    }

    /// Goes on only if the condition holds.
    pub fn require(&mut self, condition: Value, otherwise: Block) {
        let next = self.builder.create_block();
        self.branch(condition, next, otherwise);
        self.builder.switch_to_block(next);
    }

    pub fn leave_if(&mut self, condition: Value, target: Block) {
        let next = self.builder.create_block();
        self.branch(condition, target, next);
        self.builder.switch_to_block(next);
    }

    pub fn switch(&mut self, index: Value, targets: &[Block]) {
        let calls: Vec<_> = targets.iter().map(|&block| self.builder.func.dfg.block_call(block, &[])).collect();
        let (&last, others) = calls.split_last().expect("a switch has a target");
        let table = self.builder.create_jump_table(JumpTableData::new(last, others));
        self.ins().br_table(index, table);
    }

    fn exit_block(&mut self, outcome: Outcome) -> Block {
        if let Some(&(_, block)) = self.exits.iter().find(|(known, _)| *known == outcome) {
            return block;
        }
        let block = self.builder.create_block();
        if !matches!(outcome, Outcome::Matched | Outcome::Failed) {
            self.builder.set_cold_block(block);
        }
        self.exits.push((outcome, block));
        block
    }

    pub fn exit(&mut self, outcome: Outcome) {
        let block = self.exit_block(outcome);
        self.jump(block);
    }

    pub fn exit_if(&mut self, condition: Value, outcome: Outcome) {
        let block = self.exit_block(outcome);
        self.leave_if(condition, block);
    }
}
