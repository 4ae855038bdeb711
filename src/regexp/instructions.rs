//! The code of each instruction. The runtime's interpreter is the model.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{AbiParam, Block, InstBuilder, Signature, Value};
use fanjet_runtime::regexp::machine::{self, Frame, Outcome};
use fanjet_runtime::regexp::peek::Peek;
use fanjet_runtime::regexp::program::{ClassId, Folding, Instruction, Pc, Run, UNBOUNDED};

use super::generator::Generator;

impl Generator<'_> {
    /// Ends the block.
    pub fn instruction(&mut self, pc: Pc) {
        let (program, fail) = (self.program, self.backtrack);
        match program.instructions[pc as usize] {
            Instruction::Units { first, count, is_backward } => self.units(program.sequence(first, count), is_backward),
            Instruction::CodePoint { class, is_backward } => self.consume(class, true, is_backward, fail),
            Instruction::Run(run) => return self.run(run, pc + 1),
            Instruction::Start(class) => self.edge(class, true, pc + 1),
            Instruction::End(class) => self.edge(class, false, pc + 1),
            Instruction::Boundary { word, is_wanted } => return self.boundary(word, is_wanted, pc + 1),
            Instruction::Reference { group, folding, is_backward } => self.reference(group, folding, is_backward),
            Instruction::Choice { first, second } => return self.choice(first, second),
            Instruction::Dispatch(table) => return self.dispatch(&program.dispatches[table as usize]),
            Instruction::Jump(target) => return self.go_to(target),
            Instruction::Repeat(target) => {
                self.poll();
                let (top, limit) = (self.builder.use_var(self.top), self.field(offset_of!(Frame, stack_limit)));
                let is_full = self.ins().icmp(IntCC::UnsignedGreaterThan, top, limit);
                self.exit_if(is_full, Outcome::OutOfStack);
                return self.go_to(target);
            }
            Instruction::Save { register, is_undone } => {
                let here = self.here();
                if is_undone { self.write(register, here) } else { self.set_register(register, here) }
            }
            Instruction::Fill { first, count, value } => {
                let value = self.ins().iconst(I32, i64::from(value));
                for register in first..first + count {
                    self.write(register, value);
                }
            }
            Instruction::Progress(register) => {
                let (here, before) = (self.here(), self.register(register));
                let has_moved = self.ins().icmp(IntCC::NotEqual, here, before);
                self.require(has_moved, fail);
            }
            Instruction::Count { counter, min, max, required, exit } => {
                let turns = self.register(counter);
                for (condition, bound, target) in
                    [(IntCC::UnsignedLessThan, min, required), (IntCC::UnsignedGreaterThanOrEqual, max, exit)]
                {
                    if bound != 0 && bound != UNBOUNDED {
                        let (holds, target) =
                            (self.ins().icmp_imm_u(condition, turns, i64::from(bound)), self.block_at(target));
                        self.leave_if(holds, target);
                    }
                }
            }
            Instruction::Increment { counter, most } => {
                let turns = self.register(counter);
                let more = self.ins().iadd_imm_s(turns, 1);
                let more = self.clamp(more, UNBOUNDED, most);
                self.write(counter, more);
            }
            Instruction::Mark { register, .. } => {
                let (top, bottom) = (self.builder.use_var(self.top), self.field(offset_of!(Frame, stack)));
                let (here, depth) = (self.here(), self.ins().isub(top, bottom));
                self.set_register(register, here);
                self.set_register(register + 1, depth);
            }
            Instruction::Cut(register) => {
                let (marked, depth) = (self.register(register), self.register(register + 1));
                self.move_to(marked);
                let bottom = self.field(offset_of!(Frame, stack));
                let top = self.add(bottom, depth);
                self.builder.def_var(self.top, top);
            }
            Instruction::Fail => return self.jump(fail),
            Instruction::Match => {
                let (start, end) = (self.field(offset_of!(Frame, start)), self.here());
                self.set_register(0, start);
                self.set_register(1, end);
                return self.exit(Outcome::Matched);
            }
        }
        self.go_to(pc + 1);
    }

    fn units(&mut self, classes: &[ClassId], is_backward: bool) {
        let (here, length, count) = (self.here(), self.length, classes.len() as i64);
        let beyond = self.ins().iadd_imm_s(here, if is_backward { -count } else { count });
        // A negative position is a very large one.
        let fits = self.ins().icmp(IntCC::UnsignedLessThanOrEqual, beyond, length);
        self.require(fits, self.backtrack);
        for (&class, offset) in classes.iter().zip(0..) {
            let unit = self.unit(if is_backward { beyond } else { here }, offset);
            self.require_member(class, unit, self.backtrack);
        }
        self.move_to(beyond);
    }

    fn edge(&mut self, class: ClassId, is_start: bool, next: Pc) {
        let next = self.block_at(next);
        let unit = self.adjacent_unit(is_start, next);
        self.require_member(class, unit, self.backtrack);
    }

    fn boundary(&mut self, word: ClassId, is_wanted: bool, next: Pc) {
        let (next, after_other) = (self.block_at(next), self.builder.create_block());
        let (differs, same) = if is_wanted { (next, self.backtrack) } else { (self.backtrack, next) };
        let before = self.adjacent_unit(true, after_other);
        self.require_member(word, before, after_other);
        self.branch_on_member(word, same, differs);
        self.builder.switch_to_block(after_other);
        self.branch_on_member(word, differs, same);
    }

    fn branch_on_member(&mut self, class: ClassId, yes: Block, no: Block) {
        let unit = self.adjacent_unit(false, no);
        self.require_member(class, unit, no);
        self.jump(yes);
    }

    fn reference(&mut self, group: u32, folding: Folding, is_backward: bool) {
        let mut signature = Signature::new(self.builder.func.signature.call_conv);
        signature.params.extend([I64, I64, I64, I64, I32].map(AbiParam::new));
        signature.returns.push(AbiParam::new(I64));
        let signature = self.builder.import_signature(signature);
        let callee = self.ins().iconst(I64, machine::backreference as *const () as i64);
        let bits = machine::comparison_bits(folding, is_backward, self.program.is_unicode, self.is_wide);
        let (bits, registers) = (self.ins().iconst(I32, i64::from(bits)), self.registers);
        let arguments =
            [self.text, self.length, self.ins().iadd_imm_s(registers, 8 * i64::from(group)), self.here(), bits];
        let call = self.ins().call_indirect(signature, callee, &arguments);
        let beyond = self.builder.inst_results(call)[0];
        let is_same = self.ins().icmp_imm_s(IntCC::SignedGreaterThanOrEqual, beyond, 0);
        self.require(is_same, self.backtrack);
        self.move_to(beyond);
    }

    fn choice(&mut self, first: Pc, second: Pc) {
        let (for_first, for_second) = (*self.program.peek(first), *self.program.peek(second));
        let opening =
            self.program.instructions[first as usize..].iter().find(|it| !matches!(it, Instruction::Save { .. }));
        let (first, second) = (self.block_at(first), self.block_at(second));
        // A peek takes all wide characters for the same.
        if let (Some(&Instruction::CodePoint { class, is_backward }), true) = (opening, self.is_wide) {
            let here = self.here();
            self.consume(class, true, is_backward, second);
            self.move_to(here);
        }
        if (for_first & for_second).is_empty() {
            return self.branch_on_peek(for_first, first, second);
        }
        let (first_fits, both_fit) = (self.builder.create_block(), self.builder.create_block());
        self.branch_on_peek(for_first, first_fits, second);
        self.builder.switch_to_block(first_fits);
        self.branch_on_peek(if for_first & for_second == for_first { Peek::ALL } else { for_second }, both_fit, first);

        self.builder.switch_to_block(both_fit);
        let ((number, resumed), here) = (self.resumption(), self.here());
        self.push(number, &[here]);
        self.jump(first);

        self.builder.switch_to_block(resumed);
        let position = self.popped(0);
        self.move_to(position);
        self.jump(second);
    }

    /// A table of bytes picks among the distinct targets.
    fn dispatch(&mut self, targets: &[Pc; Peek::SYMBOLS]) {
        let (at_end, at_wide) = (self.block_at(targets[Peek::END as usize]), targets[Peek::WIDE as usize]);
        let unit = self.adjacent_unit(false, at_end);
        if self.is_wide {
            let (is_wide, at_wide) = (self.ins().ushr_imm_u(unit, 8), self.block_at(at_wide));
            self.leave_if(is_wide, at_wide);
        }
        let targets = &targets[..Peek::WIDE as usize];
        let mut distinct = targets.to_vec();
        distinct.sort_unstable();
        distinct.dedup();
        let table = self.keep(targets.iter().map(|target| distinct.partition_point(|it| it < target) as u8).collect());
        let index = self.byte_at(table, unit);
        let blocks: Vec<Block> = distinct.into_iter().map(|pc| self.block_at(pc)).collect();
        self.switch(index, &blocks);
    }

    /// Moves over the members of a run's class, as far as `limit`.
    pub fn consume_members(&mut self, run: Run, limit: Value) {
        let (head, done) = (self.builder.create_block(), self.builder.create_block());
        self.jump(head);
        self.builder.switch_to_block(head);
        let length = std::mem::replace(&mut self.length, limit);
        self.consume(run.class, run.reads_pairs, false, done);
        self.length = length;
        self.jump(head);
        self.builder.switch_to_block(done);
    }

    fn run(&mut self, run: Run, next: Pc) {
        let (start, mut limit) = (self.here(), self.length);
        if run.max != UNBOUNDED {
            let most = self.ins().iadd_imm_u(start, i64::from(run.max));
            limit = self.ins().umin(limit, most);
        }
        self.consume_members(run, limit);
        let (end, least) = (self.here(), self.ins().iadd_imm_u(start, i64::from(run.min)));
        if run.max > 1 {
            let consumed = self.ins().isub(end, start);
            self.spend(consumed);
        }
        if run.min > 0 {
            let is_enough = self.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, end, least);
            self.require(is_enough, self.backtrack);
        }
        if !run.gives_back {
            return self.go_to(next);
        }
        let (wanted, next) = (*self.program.peek(next), self.block_at(next));
        let (number, resumed) = self.resumption();
        let has_spare = self.ins().icmp(IntCC::UnsignedGreaterThan, end, least);
        self.require(has_spare, next);
        self.push(number, &[end, least]);
        self.jump(next);

        // Backs up to the next end that suits what follows.
        let shorten = self.builder.create_block();
        self.builder.switch_to_block(resumed);
        let (end, least) = (self.popped(0), self.popped(1));
        self.move_to(end);
        self.jump(shorten);
        self.builder.switch_to_block(shorten);
        let end = self.here();
        let has_spare = self.ins().icmp(IntCC::UnsignedGreaterThan, end, least);
        self.require(has_spare, self.backtrack);
        let end = self.advance(-1);
        let unit = self.unit(end, 0);
        let is_wanted = self.unit_fits(wanted, unit);
        self.require(is_wanted, shorten);
        if run.reads_pairs {
            self.avoid_splitting_pair(shorten);
        }
        self.push(number, &[end, least]);
        self.jump(next);
    }
}
