//! Loops, and peeling them.
//!
//! Peeling builds one turn as straight code before the loop proper. That turn makes the checks and
//! loads that do not change, and load elimination then drops them from the loop. It is also how a
//! path that enters in the middle, from on-stack replacement or a resumed generator, gets to a header.

use fanjet_runtime::bytecode::Operand;

use super::arithmetic::NUMBERS;
use super::bigint::{saw_only_bigints, sizes_seen};
use super::bytecode;
use super::prelude::*;
use crate::compiler::OsrEntry;

/// In instructions, counting those of the functions that the loop calls.
const MOST_PEELED: usize = 150;

#[derive(Clone, Copy, Default)]
pub(super) struct Nesting {
    /// The newest loop that is being built. Older nodes may be seen by more than one turn of it.
    pub innermost: Option<NodeId>,
    pub peeling: bool,
}

impl Builder<'_> {
    pub(super) fn build_loop(&mut self, header: u32, last: u32) {
        let (outer, reachable) = (self.loops, self.arrive_at(header));
        let entered_midway = self.frame.pending.range(header + 1..last + 1).next().is_some();
        let peels = reachable && self.is_worth_peeling(header, last);
        if peels || entered_midway {
            let spent = self.budget.spent(self.graph.len());
            self.loops.peeling |= peels;
            self.build_turn(header, last);
            self.loops = outer;
            self.budget.refund_to(spent, self.graph.len());
        }
        if self.is_reachable() && (peels || self.speculate_on_entry_values(header, last).is_ok()) {
            self.build_turns(header, last);
        }
        self.loops = outer;
        self.env.control = self.graph.dead;
    }

    /// Builds the body once. The current path is then the one about to take the back edge.
    fn build_turn(&mut self, header: u32, last: u32) {
        if header < last {
            self.build_instruction(header);
            self.build_range(header + 1, last);
        }
        self.arrive_at(last);
    }

    fn build_turns(&mut self, header: u32, last: u32) {
        self.move_to(header);
        let (info, liveness, dead) = (self.frame.info, self.frame.liveness.clone(), self.graph.dead);
        let merge = self.graph.add(Op::Loop, &[self.env.control, dead]);
        let effect = self.graph.add(Op::EffectPhi, &[self.env.effect, dead, merge]);
        let keep_alive = self.graph.add(Op::KeepAlive, &[effect, merge]);
        self.graph.append_input(self.graph.end, keep_alive);
        let assigned = liveness.assigned_in(bytecode(&info), header, last);
        let changing: Vec<Reg> = liveness.before(header).iter().filter(|&reg| assigned.contains(reg)).collect();
        let phis: Vec<NodeId> =
            changing.iter().map(|&reg| self.graph.add(Op::Phi, &[self.env[reg], dead, merge])).collect();
        for (&reg, &phi) in changing.iter().zip(&phis) {
            self.env[reg] = phi;
        }
        (self.env.control, self.env.effect, self.env.checkpoint) = (merge, effect, None);
        self.env.forget_unstable_maps();
        self.loops.innermost = Some(merge);

        self.build_turn(header, last);
        if self.is_reachable() {
            self.pinned(Op::Poll, &[]);
            self.graph.set_input(merge, 1, self.env.control);
            self.graph.set_input(effect, 1, self.env.effect);
            for (&reg, &phi) in changing.iter().zip(&phis) {
                self.graph.set_input(phi, 1, self.env[reg]);
            }
        }
    }

    /// Only a small innermost loop, all of whose calls will be inlined, gains enough to be built twice.
    fn is_worth_peeling(&self, header: u32, last: u32) -> bool {
        let code = &bytecode(&self.frame.info).code[header as usize..last as usize];
        let cost = |instr: &Instr| match *instr {
            Instr::JumpLoop { .. } => None,
            Instr::Call { site, .. } | Instr::CallFunction { site, .. } | Instr::Construct { site, .. } => {
                Some(1 + self.straight_size(&self.feedback().call(site))?)
            }
            _ => Some(1),
        };
        let size = code.iter().map(cost).sum::<Option<usize>>();
        self.runs(Pass::LoopPeeling)
            && !self.loops.peeling
            && !self.is_crowded()
            && size.is_some_and(|size| size <= MOST_PEELED)
    }

    /// A loop variable can only be unboxed if its first value is. Checks that it is what the loop's
    /// first use of it has seen.
    fn speculate_on_entry_values(&mut self, header: u32, last: u32) -> Flow<()> {
        let (info, liveness) = (self.frame.info, self.frame.liveness.clone());
        let assigned = liveness.assigned_in(bytecode(&info), header, last);
        for reg in liveness.before(header).iter().filter(|&reg| assigned.contains(reg)) {
            let reads = |&pc: &u32| {
                let mut found = false;
                bytecode(&info).code[pc as usize]
                    .operands(|_, operand| found |= matches!(operand, Operand::In(it) if it == reg));
                found && self.feedback().hint(pc) != Hint::NONE
            };
            let hint = (header..last).take(MOST_PEELED).find(reads).map_or(Hint::NONE, |pc| self.feedback().hint(pc));
            self.speculate_on_register(reg, hint, header, last)?;
        }
        Ok(())
    }

    /// The registers of a running frame will probably hold the sort of number that they hold now.
    pub(super) fn speculate_on_osr_values(&mut self, osr: &OsrEntry<'_>) {
        let liveness = self.frame.liveness.clone();
        let last = liveness.loop_end(osr.pc).unwrap_or(osr.pc);
        for reg in liveness.before(osr.pc).iter() {
            let value = osr.registers[reg.index()];
            if value.is_number() && self.speculate_on_register(reg, Hint::of(value), osr.pc, last).is_err() {
                return;
            }
        }
    }

    /// The check resumes at the header, but a failure is counted against the back edge, which has
    /// no speculation of its own to lose.
    fn speculate_on_register(&mut self, reg: Reg, hint: Hint, header: u32, last: u32) -> Flow<()> {
        let (value, ty) = (self.env[reg], self.ty(self.env[reg]));
        let is_number =
            hint != Hint::NONE && hint.is_within(NUMBERS) && !ty.is(Type::NUMBER) && ty.maybe(Kinds::INTEGER);
        let is_word = saw_only_bigints(hint) && !hint.has(Hint::BIGINT_LARGE) && ty.maybe(Kinds::BIG_UINT63);
        if !is_number && !is_word {
            return Ok(());
        }
        self.move_to(last);
        let condition = match self.trust() {
            Trust::Guesses if is_word => Condition::BigInt(sizes_seen(hint)),
            Trust::Guesses if !hint.has(Hint::DOUBLE) => Condition::Int32,
            Trust::Guesses | Trust::Feedback if is_number => Condition::Number,
            _ => return Ok(()),
        };
        self.frame.pc = header;
        self.env[reg] = self.check(condition, value)?;
        Ok(())
    }
}
