//! Frame states: what the interpreter needs in order to take over at one point.
//!
//! A `FrameState` node has six inputs:
//!
//! | Input | JavaScript function | Arguments adaptor | Constructor |
//! |---|---|---|---|
//! | parameters | the live ones of `this` and the parameters | the actual arguments | the receiver |
//! | locals | the live other registers | | |
//! | stack | `new.target`, if it is live | | |
//! | context | the current context | `undefined` | `undefined` |
//! | function | the closure | `undefined` | `undefined` |
//! | outer | the caller's state, or `undefined` | | |
//!
//! An inlined function's outer state is its adaptor if it has one, then its constructor frame if it
//! has one, then its caller, which waits to complete the instruction that called.

use fanjet_runtime::bytecode::Reg;
use fanjet_runtime::function::FunctionInfo;
use fanjet_runtime::heap::Gc;

use super::{Graph, NodeId, Op};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StateId(pub(super) u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FrameType {
    JavaScriptFunction,
    /// Keeps the actual arguments when their number is not that of the parameters. It lists them
    /// only while the callee has yet to make its `arguments` or rest array.
    ArgumentsAdaptor,
    /// Substitutes the receiver for a result that is not an object.
    Constructor,
}

/// Whether a frame runs in the realm of the frame outside it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ContextCallingMode {
    MaintainsNativeContext,
    ChangesNativeContext,
}

#[derive(Clone, Copy, Debug)]
pub struct FrameStateFunctionInfo {
    pub frame_type: FrameType,
    pub parameter_count: u16,
    pub local_count: u16,
    pub shared: Gc<FunctionInfo>,
    pub mode: ContextCallingMode,
}

/// What becomes of the result of the instruction at the bailout point.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Combine {
    /// There is none yet: an eager deoptimization runs the instruction again.
    Before,
    Ignore,
    Write(Reg),
    /// It decides the instruction's jump.
    Branch,
}

#[derive(Clone, Debug)]
pub struct FrameStateInfo {
    /// The bailout point.
    pub pc: u32,
    pub combine: Combine,
    pub function: Option<FrameStateFunctionInfo>,
    /// The registers that the parameters, the locals and the stack fill, in that order.
    pub registers: Vec<Reg>,
}

/// A `FrameState` node, with its inputs by name.
#[derive(Clone, Copy)]
pub struct FrameState<'a> {
    pub info: &'a FrameStateInfo,
    pub parameters: &'a [NodeId],
    pub locals: &'a [NodeId],
    pub stack: &'a [NodeId],
    pub context: NodeId,
    pub function: NodeId,
    outer: NodeId,
    graph: &'a Graph,
}

impl<'a> FrameState<'a> {
    pub fn outer(&self) -> Option<FrameState<'a>> {
        self.graph.frame_state(self.outer)
    }

    /// This frame and those outside it, innermost first.
    pub fn chain(self) -> impl Iterator<Item = FrameState<'a>> {
        std::iter::successors(Some(self), FrameState::outer)
    }

    pub fn frame_type(&self) -> Option<FrameType> {
        self.info.function.map(|function| function.frame_type)
    }

    /// The live registers of a JavaScript frame, other than the callee and the context.
    pub fn registers(&self) -> impl Iterator<Item = (Reg, NodeId)> + 'a {
        self.info.registers.iter().copied().zip(self.parameters.iter().chain(self.locals).chain(self.stack).copied())
    }
}

impl Graph {
    /// `values` are the parameters, the locals and the stack.
    pub fn add_frame_state(
        &mut self,
        info: FrameStateInfo,
        values: [&[NodeId]; 3],
        context: NodeId,
        function: NodeId,
        outer: Option<NodeId>,
    ) -> NodeId {
        let [parameters, locals, stack] = values.map(|values| self.pure(Op::StateValues, values));
        let outer = outer.unwrap_or_else(|| self.undefined());
        self.states.push(info);
        self.add(
            Op::FrameState(StateId(self.states.len() as u32 - 1)),
            &[parameters, locals, stack, context, function, outer],
        )
    }

    /// The view of a frame state, through any `StateWithObjects`.
    pub fn frame_state(&self, node: NodeId) -> Option<FrameState<'_>> {
        match (self[node].op, self[node].inputs()) {
            (Op::StateWithObjects, &[state, ..]) => self.frame_state(state),
            (Op::FrameState(id), &[parameters, locals, stack, context, function, outer]) => Some(FrameState {
                info: &self.states[id.0 as usize],
                parameters: self[parameters].inputs(),
                locals: self[locals].inputs(),
                stack: self[stack].inputs(),
                context,
                function,
                outer,
                graph: self,
            }),
            _ => None,
        }
    }

    /// The `ObjectState` nodes that go with a node's frame state input.
    pub fn object_states(&self, state: NodeId) -> &[NodeId] {
        if self[state].op == Op::StateWithObjects { &self[state].inputs()[1..] } else { &[] }
    }

    /// Visits every input of a state, however deep, that is not itself a list or a state.
    pub fn state_values(&self, state: NodeId, visit: &mut impl FnMut(NodeId)) {
        for &input in self[state].inputs() {
            match self[input].op {
                Op::FrameState(_) | Op::StateValues | Op::ObjectState(..) | Op::DeferredBigInt(_) => {
                    self.state_values(input, visit)
                }
                _ => visit(input),
            }
        }
    }
}
