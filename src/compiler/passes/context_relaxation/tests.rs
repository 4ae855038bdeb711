use fanjet_runtime::bytecode::ContextKind::{self, Block, Catch, Function, Script};
use fanjet_runtime::function::{Body, FunctionInfo};
use fanjet_runtime::heap::{Gc, alloc_owned};
use fanjet_runtime::string;
use fanjet_runtime::value::Value;
use fanjet_runtime::vm::{Vm, VmBox};

use super::*;
use crate::compiler::graph::frame_state::ContextCallingMode::{
    ChangesNativeContext as Changes, MaintainsNativeContext as Maintains,
};
use crate::compiler::graph::frame_state::{Combine, FrameStateFunctionInfo, FrameStateInfo};
use crate::compiler::graph::op::Parameter;
use crate::options::Options;
use crate::tiering::Jit;

const CALL: Op = Op::Call { target: None };

struct Fixture {
    graph: Graph,
    shared: Gc<FunctionInfo>,
    vm: VmBox,
}

impl Fixture {
    fn new() -> Fixture {
        let mut vm = Vm::create(&Default::default(), Jit::new(Options::default())).unwrap();
        let info = FunctionInfo::new(string::intern(&mut vm, "f"), Body::Native(|_, call| Ok(call.this)));
        Fixture { graph: Graph::default(), shared: alloc_owned(&mut vm, info), vm }
    }

    fn parameter(&mut self, index: u16) -> NodeId {
        self.graph.add(Op::Parameter(Parameter::Argument(index)), &[self.graph.start])
    }

    fn context(&mut self, kind: ContextKind, parent: NodeId) -> NodeId {
        let (realm, start) = (self.graph.undefined(), self.graph.start);
        self.graph.add(Op::Allocate(Shape::Context(kind, 0)), &[parent, realm, start, start])
    }

    fn any_frame(
        &mut self,
        kind: Option<(FrameType, ContextCallingMode)>,
        context: NodeId,
        outer: Option<NodeId>,
    ) -> NodeId {
        let function = kind.map(|(frame_type, mode)| FrameStateFunctionInfo {
            frame_type,
            mode,
            parameter_count: 0,
            local_count: 0,
            shared: self.shared,
        });
        let info = FrameStateInfo { pc: 0, combine: Combine::Ignore, function, registers: Vec::new() };
        let undefined = self.graph.undefined();
        self.graph.add_frame_state(info, [&[]; 3], context, undefined, outer)
    }

    fn frame(&mut self, mode: ContextCallingMode, context: NodeId, outer: Option<NodeId>) -> NodeId {
        self.any_frame(Some((FrameType::JavaScriptFunction, mode)), context, outer)
    }

    /// The context that an operator ends up with. Its frame states must be as they were.
    fn relaxed(&mut self, op: Op, context: NodeId, state: NodeId) -> NodeId {
        let contexts =
            |graph: &Graph| graph.frame_state(state).unwrap().chain().map(|frame| frame.context).collect::<Vec<_>>();
        let (before, start) = (contexts(&self.graph), self.graph.start);
        let node = self.graph.add(op, &[context, state, start, start]);
        self.graph.set_inputs(self.graph.end, &[node]);
        let count = run(&mut self.graph).len();
        assert_eq!((self.graph[node].frame_state(), contexts(&self.graph)), (Some(state), before));
        let after = self.graph[node].context().unwrap();
        assert_eq!(count, usize::from(after != context));
        after
    }

    /// A call whose only frame has `context`.
    fn relaxed_from(&mut self, context: NodeId) -> NodeId {
        let state = self.frame(Maintains, context, None);
        self.relaxed(CALL, context, state)
    }
}

#[test]
fn one_frame_gives_its_context_under_either_mode() {
    for mode in [Maintains, Changes] {
        let mut f = Fixture::new();
        let (own, of_frame) = (f.parameter(0), f.parameter(1));
        let state = f.frame(mode, of_frame, None);
        assert_eq!(f.relaxed(CALL, own, state), of_frame);
    }
}

#[test]
fn two_frames_reach_the_outer_one_only_if_the_realm_is_maintained() {
    for mode in [Maintains, Changes] {
        let mut f = Fixture::new();
        let (inner, outer) = (f.parameter(0), f.parameter(1));
        let caller = f.frame(Maintains, outer, None);
        let callee = f.frame(mode, inner, Some(caller));
        assert_eq!(f.relaxed(CALL, inner, callee), if mode == Maintains { outer } else { inner });
    }
}

#[test]
fn the_walk_ends_at_the_frame_that_entered_the_realm() {
    let mut f = Fixture::new();
    let [inner, middle, outer] = [0, 1, 2].map(|index| f.parameter(index));
    let state = f.frame(Maintains, outer, None);
    let state = f.frame(Changes, middle, Some(state));
    let state = f.frame(Maintains, inner, Some(state));
    assert_eq!(f.relaxed(CALL, inner, state), middle);
}

#[test]
fn a_frame_without_function_info_stops_the_walk() {
    let mut f = Fixture::new();
    let [inner, middle, outer] = [0, 1, 2].map(|index| f.parameter(index));
    let state = f.frame(Maintains, outer, None);
    let state = f.any_frame(None, middle, Some(state));
    let state = f.frame(Maintains, inner, Some(state));
    assert_eq!(f.relaxed(CALL, inner, state), inner);
}

#[test]
fn adaptor_and_constructor_frames_offer_no_context() {
    for frame_type in [FrameType::ArgumentsAdaptor, FrameType::Constructor] {
        let mut f = Fixture::new();
        let [inner, unused, outer] = [0, 1, 2].map(|index| f.parameter(index));
        let caller = f.frame(Maintains, outer, None);
        for (beyond, expected) in [(Some(caller), outer), (None, inner)] {
            let state = f.any_frame(Some((frame_type, Maintains)), unused, beyond);
            let state = f.frame(Maintains, inner, Some(state));
            assert_eq!(f.relaxed(CALL, inner, state), expected);
        }
    }
}

#[test]
fn catch_block_and_function_contexts_are_fully_relaxed() {
    for kinds in [&[Catch][..], &[Block], &[Function], &[Function, Block, Catch, Block]] {
        let mut f = Fixture::new();
        let outer = f.parameter(0);
        let inner = kinds.iter().fold(outer, |parent, &kind| f.context(kind, parent));
        assert_eq!(f.relaxed_from(inner), outer);
    }
}

#[test]
fn a_script_or_module_context_is_as_far_as_it_goes() {
    let mut f = Fixture::new();
    let outer = f.parameter(0);
    let script = f.context(Script, outer);
    let block = f.context(Block, script);
    assert_eq!([f.relaxed_from(block), f.relaxed_from(script)], [script; 2]);
}

#[test]
fn a_constant_context_is_accepted() {
    let mut f = Fixture::new();
    let constant = f.graph.constant(Value::from(f.vm.realm.native_context()));
    let block = f.context(Block, constant);
    assert_eq!(f.relaxed_from(block), constant);
}

#[test]
fn every_operator_that_needs_only_the_realm_is_covered() {
    for op in [Generic::ToNumber, Generic::GetKeyed, Generic::Concat, Generic::Construct] {
        let mut f = Fixture::new();
        let outer = f.parameter(0);
        let block = f.context(Block, outer);
        let state = f.frame(Maintains, block, None);
        assert_eq!(f.relaxed(Op::Generic(op), block, state), outer);
    }
}
