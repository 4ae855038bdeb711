//! Turns a long run of comparisons of one value with constant strings into a switch on its hash.

use fanjet_runtime::bytecode::{BranchForm, Label, Rhs};
use fanjet_runtime::string::JsString;

use super::bytecode;
use super::prelude::*;

/// Fewer comparisons cost less than a jump through a table.
const LEAST_CASES: usize = 6;

#[derive(Clone, Copy)]
pub(super) struct StringCase {
    subject: Reg,
    text: Gc<JsString>,
    target: Label,
}

impl Builder<'_> {
    /// The case that the two instructions from `pc` are, if they do nothing else.
    fn string_case(&self, pc: u32) -> Option<StringCase> {
        let (code, liveness) = (bytecode(&self.frame.info), &self.frame.liveness);
        let &[Instr::LoadConstant { dst, constant }, jump, ..] = code.code.get(pc as usize..)? else { return None };
        let BranchForm { op: CompareOp::StrictEqual, sense: true, lhs, rhs: Rhs::Reg(rhs), target } =
            jump.as_branch()?
        else {
            return None;
        };
        let is_temporary = [target.0, pc + 2].iter().all(|&next| !liveness.before(next).contains(dst));
        let begins_loop = [pc, pc + 1].iter().any(|&at| liveness.loop_end(at).is_some());
        if rhs != dst || lhs == dst || !is_temporary || begins_loop {
            return None;
        }
        let text = code.constant(constant).as_string().filter(|text| text.flat_units().is_some())?;
        Some(StringCase { subject: lhs, text, target })
    }

    /// The cases that start at the current instruction, if there are enough.
    pub(super) fn string_cases(&self) -> Option<Vec<StringCase>> {
        let subject = self.string_case(self.frame.pc)?.subject;
        let same_subject = |pc: u32| self.string_case(pc).filter(|case| case.subject == subject);
        let cases: Vec<StringCase> = (self.frame.pc..).step_by(2).map_while(same_subject).collect();
        if cases.len() < LEAST_CASES || self.known(self.env[subject]).is_some() {
            return None;
        }
        Some(cases)
    }

    pub(super) fn string_switch(&mut self, cases: &[StringCase]) -> Flow<()> {
        let (value, default) = (self.env[cases[0].subject], Label(self.frame.pc + 2 * cases.len() as u32));
        let is_string = self.test(Test::String, value);
        self.jump_if(is_string, false, default, |_, _| {});
        let text = self.reachable()?.refine(value, Kinds::STRING);
        // Hashing a long string would cost more than all the comparisons.
        let longest = cases.iter().map(|case| case.text.len()).max().unwrap_or(0);
        let lengths = [self.pure(Op::StringLength, &[text]), self.constant(longest)];
        let is_longer = self.pure(Op::Compare(CompareOp::Greater), &lengths);
        self.jump_if(is_longer, true, default, |_, _| {});

        let mut buckets: Vec<Vec<StringCase>> = vec![Vec::new(); cases.len().next_power_of_two()];
        let mask = buckets.len() - 1;
        for &case in cases {
            buckets[case.text.flat_hash() as usize & mask].push(case);
        }
        let operands = [self.reachable()?.pinned(Op::StringHash, &[text]), self.constant(mask)];
        let bucket = self.pure(Op::Int32(BinaryOp::And), &operands);
        // The last bucket is the switch's own default.
        self.switch_on(bucket, 0, mask as u32, |builder, index| builder.try_cases(text, &buckets[index], default));
        Ok(())
    }

    fn try_cases(&mut self, text: NodeId, cases: &[StringCase], default: Label) {
        for case in cases {
            if self.is_reachable() {
                let sides = [text, self.constant(case.text)];
                let is_equal = self.pinned(Op::StringCompare(CompareOp::StrictEqual), &sides);
                self.jump_if(is_equal, true, case.target, |_, _| {});
            }
        }
        self.jump_to(default.0);
    }
}
