//! What the deoptimizer is told of each exit. The exit itself only stores the values that are not
//! constants, in a buffer on the stack.

use fanjet_runtime::bytecode::{BinaryOp, Reg};
use fanjet_runtime::value::Value;
use rustc_hash::FxHashMap;

use crate::compiler::graph::frame_state::{Combine, FrameType};
use crate::compiler::graph::memory::{Rep, Shape};
use crate::compiler::graph::op::DeoptReason;
use crate::compiler::graph::types::Kinds;
use crate::compiler::graph::{Graph, NodeId, Op, Origin};

/// The word of the buffer with the result of the call before a lazy exit. Values follow it.
pub const RESULT_SLOT: usize = 0;
/// Set in the number of a point that `--deopt-every` took.
pub const FORCED: u32 = 1 << 30;

/// Where a value is to be found.
#[derive(Clone, Copy)]
pub enum Source {
    Constant(Value),
    /// In the low bytes of this word of the buffer.
    Slot(u32, Rep),
    /// In this word, as a float64 that may be `DOUBLE_HOLE`. In any other, those bits are a NaN from a typed array.
    HoleyFloat(u32),
    /// An index into `State::objects`.
    Object(u32),
    /// An index into `State::bigints`.
    BigInt(u32),
}

/// A BigInt that the deoptimizer allocates.
pub enum VirtualBigInt {
    /// In this word of the buffer.
    Word { slot: u32, signed: bool },
    /// The operands come before it in the list.
    Result(BinaryOp, Source, Source),
}

pub enum Frame {
    JavaScript { function: Source, context: Source, pc: u32, combine: Combine, registers: Box<[(Reg, Source)]> },
    Adaptor { arguments: Box<[Source]> },
    Constructor { receiver: Source },
}

/// An allocation that was removed.
pub struct VirtualObject {
    pub shape: Shape,
    pub fields: Box<[Source]>,
}

pub struct State {
    /// Outermost first.
    pub frames: Box<[Frame]>,
    pub objects: Box<[VirtualObject]>,
    pub bigints: Box<[VirtualBigInt]>,
}

pub struct Point {
    /// An index into `DeoptTable::states`.
    pub state: u32,
    pub node: NodeId,
    pub origin: Origin,
    /// `None` for a lazy point.
    pub reason: Option<DeoptReason>,
}

#[derive(Default)]
pub struct DeoptTable {
    pub points: Vec<Point>,
    pub states: Vec<State>,
}

/// Finds the sources of one state's values.
struct Sources<'a> {
    graph: &'a Graph,
    object_states: &'a [NodeId],
    found: FxHashMap<NodeId, Source>,
    /// The nodes whose values follow the result in the buffer.
    stored: Vec<NodeId>,
    bigints: Vec<VirtualBigInt>,
}

impl Sources<'_> {
    fn of(&mut self, id: NodeId) -> Source {
        let (graph, node) = (self.graph, &self.graph[id]);
        let source = match node.op {
            Op::Constant(value) => return Source::Constant(value),
            _ if self.found.contains_key(&id) => return self.found[&id],
            Op::VirtualObject(id) => {
                let describes = |&object: &NodeId| matches!(graph[object].op, Op::ObjectState(other, _) if other == id);
                Source::Object(self.object_states.iter().position(describes).expect("a state has its objects") as u32)
            }
            Op::DeferredBigInt(op) => {
                let result = VirtualBigInt::Result(op, self.of(node.value(0)), self.of(node.value(1)));
                self.bigint(result)
            }
            _ => {
                self.stored.push(id);
                let slot = (RESULT_SLOT + self.stored.len()) as u32;
                match node.rep {
                    Rep::Float64 if node.ty.maybe(Kinds::HOLE) => Source::HoleyFloat(slot),
                    rep if rep.is_bigint() => self.bigint(VirtualBigInt::Word { slot, signed: rep == Rep::BigInt64 }),
                    rep => Source::Slot(slot, rep),
                }
            }
        };
        self.found.insert(id, source);
        source
    }

    fn bigint(&mut self, bigint: VirtualBigInt) -> Source {
        self.bigints.push(bigint);
        Source::BigInt(self.bigints.len() as u32 - 1)
    }
}

impl State {
    /// Describes a frame state, and lists the nodes whose values follow the result in the buffer.
    pub fn describe(graph: &Graph, state: NodeId) -> (State, Vec<NodeId>) {
        let object_states = graph.object_states(state);
        let mut sources =
            Sources { graph, object_states, found: FxHashMap::default(), stored: Vec::new(), bigints: Vec::new() };
        let mut source = |node: NodeId| sources.of(node);
        let chain: Vec<_> = graph.frame_state(state).expect("an exit has a frame state").chain().collect();
        let frames = chain.iter().rev().map(|frame| match frame.frame_type() {
            Some(FrameType::ArgumentsAdaptor) => {
                Frame::Adaptor { arguments: frame.parameters.iter().map(|&node| source(node)).collect() }
            }
            Some(FrameType::Constructor) => Frame::Constructor { receiver: source(frame.parameters[0]) },
            Some(FrameType::JavaScriptFunction) | None => Frame::JavaScript {
                function: source(frame.function),
                context: source(frame.context),
                pc: frame.info.pc,
                combine: frame.info.combine,
                registers: frame.registers().map(|(register, node)| (register, source(node))).collect(),
            },
        });
        let frames = frames.collect();
        let objects = object_states.iter().map(|&object| {
            let Op::ObjectState(_, shape) = graph[object].op else { unreachable!("only object states are listed") };
            VirtualObject { shape, fields: graph[object].inputs().iter().map(|&node| source(node)).collect() }
        });
        let objects = objects.collect();
        (State { frames, objects, bigints: sources.bigints.into() }, sources.stored)
    }
}
