//! Keeps the paths of one instruction apart until its result has been used.
//!
//! A method looked up by map, or the `true` and `false` of an inlined predicate, is a constant on each
//! path. Merging would only make the call or the jump that follows tell the paths apart again.

use super::bytecode;
use super::environment::Environment;
use super::prelude::*;

/// How many instructions may be built once for each path.
const MOST_REPEATED: usize = 6;
const MOST_PATHS: usize = 5;

/// The paths behind the latest join, if they may be worth keeping apart.
pub(super) struct Join {
    phi: NodeId,
    outcomes: Outcomes,
    /// The instruction that uses the result.
    user: u32,
}

impl Builder<'_> {
    /// The call or jump that uses the current instruction's result, if only cheap ones come first.
    fn decisive_user(&self) -> Option<u32> {
        use Instr::*;
        let code = &bytecode(&self.frame.info).code;
        let result = code[self.frame.pc as usize].output()?;
        for (instr, pc) in code.iter().zip(0..).skip(self.frame.pc as usize + 1).take(MOST_REPEATED) {
            match *instr {
                _ if self.frame.liveness.loop_end(pc).is_some() => return None,
                Call { callee: used, .. } | JumpIfTruthy { src: used, .. } | JumpIfTest { src: used, .. } => {
                    return (used == result).then_some(pc);
                }
                _ if instr.output() == Some(result) => return None,
                Move { .. } | LoadImmediate { .. } | LoadConstant { .. } | LoadContext { .. } | LoadCell { .. } => {}
                GetNamed { .. } | CheckInitialized { .. } | Increment { .. } | CreateClosure { .. } => {}
                _ if instr.as_binary().is_some() => {}
                _ => return None,
            }
        }
        None
    }

    /// Joins `outcomes` with `join`, noting how to take that back.
    pub(super) fn join_revocably(
        &mut self,
        outcomes: Outcomes,
        join: impl FnOnce(&mut Self, Outcomes) -> NodeId,
    ) -> NodeId {
        let promising = (2..=MOST_PATHS).contains(&outcomes.len())
            && outcomes.iter().any(|&(_, value)| self.known(value).is_some());
        let kept = promising.then(|| self.decisive_user()).flatten().map(|user| (outcomes.clone(), user));
        let phi = join(self, outcomes);
        self.last_join = kept.map(|(outcomes, user)| Join { phi, outcomes, user });
        phi
    }

    /// Builds the current instruction at once for the paths on which a constant decides it, and returns the others.
    pub(super) fn without_decided(&mut self, paths: Vec<Environment>) -> Vec<Environment> {
        let operand = match bytecode(&self.frame.info).code[self.frame.pc as usize] {
            _ if paths.len() < 2 || self.frame.liveness.loop_end(self.frame.pc).is_some() => return paths,
            Instr::JumpIfTruthy { src, .. } | Instr::JumpIfTest { src, .. } => src,
            Instr::Return { src } if self.frame.inlined.is_some() => src,
            _ => return paths,
        };
        let (decided, open): (Vec<Environment>, _) =
            paths.into_iter().partition(|path| self.known(path[operand]).is_some());
        for path in decided {
            self.env = path;
            self.build_current();
            self.jump_to(self.frame.pc + 1);
        }
        open
    }

    /// Gives the current instruction its result. If that is a join's, and nothing has been built since,
    /// each path instead goes on by itself as far as the user.
    pub(super) fn assign(&mut self, dst: Reg, result: NodeId) {
        let is_fresh = self.graph[result].op == Op::Phi
            && self.graph[result].control() == Some(self.env.control)
            && self.graph[self.env.effect].op == Op::EffectPhi;
        let Some(join) = self.last_join.take().filter(|join| is_fresh && join.phi == result) else {
            self.env[dst] = result;
            return;
        };
        let first = self.frame.pc + 1;
        for (path, value) in join.outcomes {
            self.env = path;
            self.env[dst] = value;
            for pc in first..=join.user {
                self.move_to(pc);
                self.build_current();
            }
            self.jump_to(join.user + 1);
        }
    }
}
