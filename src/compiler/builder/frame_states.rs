//! The frame states of the function being walked, pruned by liveness.

use fanjet_runtime::function::FunctionInfo;

use super::bytecode;
use super::prelude::*;
use crate::compiler::graph::frame_state::{
    Combine, ContextCallingMode, FrameStateFunctionInfo, FrameStateInfo, FrameType,
};
use crate::compiler::liveness::Registers;

impl Builder<'_> {
    /// Where a failed check resumes: before this instruction, or before an earlier one.
    pub(super) fn checkpoint(&mut self) -> NodeId {
        let state = self.env.checkpoint.unwrap_or_else(|| {
            let liveness = self.frame.liveness.clone();
            self.function_state(liveness.before(self.frame.pc), Combine::Before)
        });
        *self.env.checkpoint.insert(state)
    }

    /// Where this frame resumes once the current instruction has its result.
    pub(super) fn state_after(&mut self) -> NodeId {
        let info = self.frame.info;
        let instr: Instr = bytecode(&info).code[self.frame.pc as usize];
        let combine = if instr.as_branch().is_some() {
            Combine::Branch
        } else {
            instr.output().map_or(Combine::Ignore, Combine::Write)
        };
        self.function_state(&self.frame.liveness.across(bytecode(&info), self.frame.pc), combine)
    }

    fn function_state(&mut self, live: &Registers, combine: Combine) -> NodeId {
        let shared = self.frame.info;
        let first_local = Reg::FIRST_PARAMETER.0 + shared.parameter_count;
        let mut registers: Vec<Reg> = live.iter().filter(|&reg| reg >= Reg::THIS).collect();
        let (parameters, locals) = (registers.partition_point(|reg| reg.0 < first_local), registers.len());
        registers.extend(live.contains(Reg::NEW_TARGET).then_some(Reg::NEW_TARGET));
        let values: Vec<NodeId> = registers.iter().map(|&reg| self.env[reg]).collect();
        let function = FrameStateFunctionInfo {
            frame_type: FrameType::JavaScriptFunction,
            parameter_count: shared.parameter_count,
            local_count: bytecode(&shared).register_count.saturating_sub(first_local),
            shared,
            mode: self.frame.mode,
        };
        let info = FrameStateInfo { pc: self.frame.pc, combine, function: Some(function), registers };
        let lists = [&values[..parameters], &values[parameters..locals], &values[locals..]];
        let outer = self.frame.inlined.as_ref().map(|call| call.outer_state);
        self.graph.add_frame_state(info, lists, self.env[Reg::CONTEXT], self.env[Reg::CALLEE], outer)
    }

    /// An adaptor or constructor frame for a call of `shared`.
    pub(super) fn helper_state(
        &mut self,
        frame_type: FrameType,
        shared: Gc<FunctionInfo>,
        values: &[NodeId],
        outer: NodeId,
    ) -> NodeId {
        let mode = ContextCallingMode::MaintainsNativeContext;
        let function =
            FrameStateFunctionInfo { frame_type, parameter_count: values.len() as u16, local_count: 0, shared, mode };
        let info = FrameStateInfo { pc: 0, combine: Combine::Ignore, function: Some(function), registers: Vec::new() };
        let undefined = self.graph.undefined();
        self.graph.add_frame_state(info, [values, &[], &[]], undefined, undefined, Some(outer))
    }
}
