//! Finds the integer results of which only the low 32 bits are wanted.
//!
//! Those are built as exact, pure arithmetic with no overflow check, and `ToInt32` of that folds to
//! wrapping arithmetic. A frame state that holds one computes it only on the way out. Since the graph
//! stays exact, a wrong answer here costs speed and nothing else.

use fanjet_runtime::bytecode::{BinaryOp, Instr, Operand};

use super::{Builder, bytecode};
use crate::options::Pass;

/// How many instructions one question may look at.
const MOST_STEPS: u32 = 64;

impl Builder<'_> {
    pub(super) fn is_truncated(&self) -> bool {
        self.runs(Pass::Truncation) && self.feeds_only_bitwise(self.frame.pc, &mut { MOST_STEPS })
    }

    /// Follows an instruction's output through straight code until it is dead.
    fn feeds_only_bitwise(&self, from: u32, steps: &mut u32) -> bool {
        let code = &bytecode(&self.frame.info).code;
        let Some(reg) = code[from as usize].output() else { return false };
        for (instr, pc) in code.iter().zip(0..).skip(from as usize + 1) {
            if !self.frame.liveness.before(pc).contains(reg) {
                return true;
            }
            let (mut reads, mut jumps) = (false, !instr.falls_through());
            instr.operands(|_, operand| match operand {
                Operand::In(input) => reads |= input == reg,
                Operand::Args(args) => reads |= args.regs().any(|input| input == reg),
                Operand::Label(_) | Operand::Table(_) => jumps = true,
                _ => {}
            });
            *steps = steps.saturating_sub(1);
            if jumps || *steps == 0 || (reads && !self.wants_low_bits(instr, pc, steps)) {
                return false;
            }
            if instr.output() == Some(reg) {
                return true;
            }
        }
        false
    }

    fn wants_low_bits(&self, instr: &Instr, pc: u32, steps: &mut u32) -> bool {
        use BinaryOp::*;
        match instr.as_binary().map(|binary| binary.op) {
            Some(And | Or | Xor | Shl | Sar | Shr) => true,
            Some(Add | Sub) => self.feeds_only_bitwise(pc, steps),
            _ => matches!(instr, Instr::BitNot { .. }),
        }
    }
}
