//! Loops, and peeling them.
//!
//! Peeling builds one turn as straight code before the loop proper. That turn makes the checks and
//! loads that do not change, and load elimination then drops them from the loop. It is also how a
//! path that enters in the middle, from on-stack replacement or a resumed generator, gets to a header.

use fanjet_runtime::bytecode::{Instr, Operand, Reg};
use fanjet_runtime::feedback::Hint;

use super::speculation::Trust;
use super::{Builder, Flow, bytecode};
use crate::compiler::OsrEntry;
use crate::compiler::graph::op::Condition;
use crate::compiler::graph::types::{Kinds, Type};
use crate::compiler::graph::{NodeId, Op};
use crate::options::Pass;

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
        changing.iter().zip(&phis).for_each(|(&reg, &phi)| self.env[reg] = phi);
        (self.env.control, self.env.effect, self.env.checkpoint) = (merge, effect, None);
        self.env.forget_unstable_maps();
        self.loops.innermost = Some(merge);

        self.build_turn(header, last);
        if self.is_reachable() {
            self.pinned(Op::Poll, &[]);
            self.graph.set_input(merge, 1, self.env.control);
            self.graph.set_input(effect, 1, self.env.effect);
            changing.iter().zip(&phis).for_each(|(&reg, &phi)| self.graph.set_input(phi, 1, self.env[reg]));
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
        let hint =
            |reg: Reg| Some(osr.registers[reg.index()]).filter(|value| value.is_number()).map_or(Hint::NONE, Hint::of);
        let _ =
            liveness.before(osr.pc).iter().try_for_each(|reg| self.speculate_on_register(reg, hint(reg), osr.pc, last));
    }

    /// The check resumes at the header, but a failure is counted against the back edge, which has
    /// no speculation of its own to lose.
    fn speculate_on_register(&mut self, reg: Reg, hint: Hint, header: u32, last: u32) -> Flow<()> {
        let value = self.env[reg];
        let is_numeric = hint != Hint::NONE && hint.is_within(Hint::INT.or(Hint::DOUBLE).or(Hint::OVERFLOW));
        if !is_numeric || self.ty(value).is(Type::NUMBER) || !self.ty(value).maybe(Kinds::INTEGER) {
            return Ok(());
        }
        self.move_to(last);
        let condition = match self.trust() {
            Trust::None => return Ok(()),
            Trust::Guesses if !hint.has(Hint::DOUBLE) => Condition::Int32,
            _ => Condition::Number,
        };
        self.frame.pc = header;
        self.env[reg] = self.check(condition, value)?;
        Ok(())
    }
}
