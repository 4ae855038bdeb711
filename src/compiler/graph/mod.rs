//! The sea of nodes.
//!
//! Only pure nodes and frame states float. Every other node is pinned: its control input begins
//! its block, and the effect chain orders it there. Every merge has exactly one `EffectPhi`.

pub mod cfg;
pub mod frame_state;
pub mod induction;
pub mod listing;
pub mod marker;
pub mod memory;
pub mod op;
pub mod reducer;
pub mod typed_entry;
pub mod types;
pub mod vector_loop;
pub mod verifier;

use std::hash::BuildHasher;
use std::ops::{Index, IndexMut, Range};
use std::rc::Rc;

use fanjet_runtime::function::FeedbackCell;
use fanjet_runtime::heap::Gc;
use fanjet_runtime::object::Map;
use fanjet_runtime::value::Value;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use smallvec::SmallVec;

use frame_state::FrameStateInfo;
use memory::Rep;
use op::Edges;
pub use op::Op;
use typed_entry::TypedEntry;
use types::Type;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(u32);

impl NodeId {
    /// The first node of every graph.
    pub const START: NodeId = NodeId(0);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// An interned set of maps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MapList(u32);

/// The instruction that a node came from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Origin {
    /// An index into `Graph::functions`.
    pub function: u32,
    pub pc: u32,
}

impl Origin {
    /// This, and the calls by which its function was inlined, innermost first.
    pub fn chain(self, functions: &[InlinedFunction]) -> impl Iterator<Item = Origin> + Clone {
        std::iter::successors(Some(self), |origin| functions[origin.function as usize].call_site)
    }
}

/// The function being compiled, or one place where another was inlined into it.
#[derive(Clone, Copy)]
pub struct InlinedFunction {
    pub cell: Gc<FeedbackCell>,
    pub call_site: Option<Origin>,
    pub is_constructor: bool,
    /// The address of the closure, if it is always the same. Otherwise the native frame has it.
    pub closure: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EdgeKind {
    Value,
    Context,
    FrameState,
    Effect,
    Control,
}

pub struct Node {
    pub op: Op,
    inputs: SmallVec<[NodeId; 6]>,
    /// Where the inputs of each `EdgeKind` start, and where the last end.
    starts: [u32; 6],
    /// Each user with the index of its input. An entry is stale if that input has changed since.
    uses: SmallVec<[(NodeId, u32); 2]>,
    pub ty: Type,
    /// Meaningful once representations are selected, and only for a node with a value.
    pub rep: Rep,
    pub origin: Origin,
    /// For a call: a `Branch` on `IsException` follows, so an exception does not unwind the frame.
    pub caught: bool,
    /// For an allocation: for how many objects it takes room. With none, an earlier one took room for it.
    pub group_size: u8,
    traversal_state: u32,
}

impl Node {
    pub fn inputs(&self) -> &[NodeId] {
        &self.inputs
    }

    /// Call after changing the operator's edges or the number of inputs.
    fn lay_out_inputs(&mut self) {
        let has_state = u32::from(self.op.deopt_reason().is_some());
        // One sort of input takes all that the others leave.
        let (mut counts, rest) = match self.op.edges() {
            Edges::Pure | Edges::State => ([0; 5], EdgeKind::Value),
            Edges::Pinned | Edges::EndsBlock => ([0, 0, has_state, 1, 1], EdgeKind::Value),
            Edges::Calls => ([0, 1, 1, 1, 1], EdgeKind::Value),
            Edges::InBlock => ([0, 0, 0, 0, 1], EdgeKind::Value),
            Edges::JoinsEffects => ([0, 0, 0, 0, 1], EdgeKind::Effect),
            Edges::BeginsBlock | Edges::Outside => ([0; 5], EdgeKind::Control),
        };
        counts[rest as usize] = self.inputs.len() as u32 - counts.iter().sum::<u32>();
        for (kind, count) in counts.into_iter().enumerate() {
            self.starts[kind + 1] = self.starts[kind] + count;
        }
    }

    #[inline]
    fn range_of(&self, kind: EdgeKind) -> Range<usize> {
        self.starts[kind as usize] as usize..self.starts[kind as usize + 1] as usize
    }

    pub fn edge_kind(&self, index: usize) -> EdgeKind {
        let kinds = [EdgeKind::Value, EdgeKind::Context, EdgeKind::FrameState, EdgeKind::Effect];
        kinds.into_iter().find(|&kind| index < self.range_of(kind).end).unwrap_or(EdgeKind::Control)
    }

    #[inline]
    pub fn inputs_of(&self, kind: EdgeKind) -> &[NodeId] {
        &self.inputs[self.range_of(kind)]
    }

    pub fn values(&self) -> &[NodeId] {
        self.inputs_of(EdgeKind::Value)
    }

    pub fn value(&self, index: usize) -> NodeId {
        self.inputs[index]
    }

    pub fn context(&self) -> Option<NodeId> {
        self.inputs_of(EdgeKind::Context).first().copied()
    }

    pub fn frame_state(&self) -> Option<NodeId> {
        self.inputs_of(EdgeKind::FrameState).first().copied()
    }

    pub fn effect(&self) -> Option<NodeId> {
        self.inputs_of(EdgeKind::Effect).first().copied()
    }

    /// What takes its place in the effect chain if it is removed.
    pub fn effect_before(&self) -> Option<NodeId> {
        if self.op == Op::EffectPhi { None } else { self.effect() }
    }

    /// Its frame state, if the deoptimizer may read it.
    pub fn deopt_state(&self) -> Option<NodeId> {
        if self.op.may_deoptimize() { self.frame_state() } else { None }
    }

    pub fn control(&self) -> Option<NodeId> {
        self.inputs_of(EdgeKind::Control).first().copied()
    }

    pub fn constant(&self) -> Option<Value> {
        if let Op::Constant(value) = self.op { Some(value) } else { None }
    }
}

pub struct Graph {
    nodes: Vec<Node>,
    pub start: NodeId,
    pub end: NodeId,
    pub dead: NodeId,
    /// Entry 0 is the function being compiled.
    pub functions: Vec<InlinedFunction>,
    /// Given to new nodes.
    pub origin: Origin,
    /// By the `Loop` that each runs before.
    pub vector_loops: FxHashMap<NodeId, vector_loop::VectorLoop>,
    /// The entry that this graph is the code of, if it has a typed one.
    pub own_entry: Option<Rc<TypedEntry>>,
    /// By the target of each `UnboxedCall`.
    pub typed_entries: FxHashMap<Gc<FeedbackCell>, Rc<TypedEntry>>,
    states: Vec<FrameStateInfo>,
    map_lists: Vec<SmallVec<[Gc<Map>; 4]>>,
    /// Floating nodes by a hash of what they compute. An entry may be stale, or a collision.
    numbered: FxHashMap<u64, NodeId>,
    /// The first traversal state that no marker has reserved.
    next_traversal_state: u32,
    markers_made: u64,
}

impl Index<NodeId> for Graph {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id.index()]
    }
}

impl IndexMut<NodeId> for Graph {
    fn index_mut(&mut self, id: NodeId) -> &mut Node {
        &mut self.nodes[id.index()]
    }
}

impl Default for Graph {
    fn default() -> Graph {
        let mut graph = Graph {
            nodes: Vec::with_capacity(1024),
            start: NodeId(0),
            end: NodeId(1),
            dead: NodeId(2),
            functions: Vec::new(),
            origin: Origin::default(),
            vector_loops: FxHashMap::default(),
            own_entry: None,
            typed_entries: FxHashMap::default(),
            states: Vec::new(),
            map_lists: Vec::new(),
            numbered: FxHashMap::default(),
            next_traversal_state: 0,
            markers_made: 0,
        };
        for op in [Op::Start, Op::End, Op::Dead] {
            graph.add(op, &[]);
        }
        graph
    }
}

impl Graph {
    /// How many nodes were ever made: the size for a table indexed by `NodeId::index`.
    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    /// The id that the next node will get. Ids rise with age.
    pub fn next_id(&self) -> NodeId {
        NodeId(self.nodes.len() as u32)
    }

    pub fn add(&mut self, op: Op, inputs: &[NodeId]) -> NodeId {
        let id = self.next_id();
        let (ty, rep, origin) = (Type::ANY_OR_HOLE, Rep::Tagged, self.origin);
        self.nodes.push(Node {
            op,
            inputs: SmallVec::from_slice(inputs),
            starts: [0; 6],
            uses: SmallVec::new(),
            ty,
            rep,
            origin,
            caught: false,
            group_size: 1,
            traversal_state: 0,
        });
        for (&input, index) in inputs.iter().zip(0..) {
            self[input].uses.push((id, index));
        }
        self[id].lay_out_inputs();
        if op.has_value() && !matches!(op, Op::Phi) {
            self[id].ty = super::typer::type_of(self, id);
        }
        id
    }

    /// A floating node, shared with any equal one.
    pub fn pure(&mut self, op: Op, inputs: &[NodeId]) -> NodeId {
        let hash = FxBuildHasher.hash_one((op, inputs));
        self.equal_node(hash, op, inputs).unwrap_or_else(|| {
            let node = self.add(op, inputs);
            self.numbered.insert(hash, node);
            node
        })
    }

    fn equal_node(&self, hash: u64, op: Op, inputs: &[NodeId]) -> Option<NodeId> {
        self.numbered.get(&hash).copied().filter(|&node| self[node].op == op && self[node].inputs() == inputs)
    }

    /// The one node that stands for all that equal this pure one.
    pub fn representative(&mut self, node: NodeId) -> NodeId {
        let hash = FxBuildHasher.hash_one((self[node].op, self[node].inputs()));
        self.equal_node(hash, self[node].op, self[node].inputs()).unwrap_or_else(|| {
            self.numbered.insert(hash, node);
            node
        })
    }

    pub fn constant(&mut self, value: impl Into<Value>) -> NodeId {
        let value: Value = value.into();
        self.pure(Op::Constant(value.as_number().map_or(value, Value::number)), &[])
    }

    pub fn undefined(&mut self) -> NodeId {
        self.constant(Value::UNDEFINED)
    }

    pub fn map_list(&mut self, maps: &[Gc<Map>]) -> MapList {
        let same =
            |list: &SmallVec<[Gc<Map>; 4]>| list.len() == maps.len() && maps.iter().all(|map| list.contains(map));
        MapList(self.map_lists.iter().position(same).unwrap_or_else(|| {
            self.map_lists.push(maps.into());
            self.map_lists.len() - 1
        }) as u32)
    }

    pub fn maps(&self, list: MapList) -> &[Gc<Map>] {
        &self.map_lists[list.0 as usize]
    }

    /// Each user of `node`, with the index of the input.
    pub fn uses(&self, node: NodeId) -> impl Iterator<Item = (NodeId, usize)> {
        let current = move |&(user, index): &(NodeId, usize)| self[user].inputs.get(index) == Some(&node);
        self[node].uses.iter().map(|&(user, index)| (user, index as usize)).filter(current)
    }

    pub fn set_input(&mut self, node: NodeId, index: usize, input: NodeId) {
        if std::mem::replace(&mut self[node].inputs[index], input) != input {
            self[input].uses.push((node, index as u32));
        }
    }

    pub fn set_edge(&mut self, node: NodeId, kind: EdgeKind, input: NodeId) {
        self.set_input(node, self[node].range_of(kind).start, input);
    }

    pub fn set_inputs(&mut self, node: NodeId, inputs: &[NodeId]) {
        let old = std::mem::replace(&mut self[node].inputs, inputs.into());
        self[node].lay_out_inputs();
        for (index, &input) in inputs.iter().enumerate().filter(|&(index, input)| old.get(index) != Some(input)) {
            self[input].uses.push((node, index as u32));
        }
    }

    pub fn append_input(&mut self, node: NodeId, input: NodeId) {
        let index = self[node].inputs.len() as u32;
        self[node].inputs.push(input);
        self[node].lay_out_inputs();
        self[input].uses.push((node, index));
    }

    /// Moves the uses of `node` by users that `moves` accepts: effect uses to `effect`, the rest to `value`.
    pub fn move_uses(&mut self, node: NodeId, value: NodeId, effect: NodeId, moves: impl Fn(NodeId) -> bool) {
        for (user, index) in std::mem::take(&mut self[node].uses) {
            if self[user].inputs.get(index as usize) != Some(&node) {
                continue;
            }
            let is_effect = value != effect && self[user].edge_kind(index as usize) == EdgeKind::Effect;
            match if is_effect { effect } else { value } {
                target if moves(user) && target != node => self.set_input(user, index as usize, target),
                _ => self[node].uses.push((user, index)),
            }
        }
    }

    /// Removes a node. Its value's users get `value`, and a pinned node leaves its effect chain.
    pub fn replace(&mut self, node: NodeId, value: NodeId) {
        let effect = self[node].effect_before().unwrap_or(value);
        self.move_uses(node, value, effect, |_| true);
        self.kill(node);
    }

    pub fn kill(&mut self, node: NodeId) {
        self[node].op = Op::Dead;
        self[node].inputs.clear();
        self[node].starts = [0; 6];
        self[node].ty = Type::NONE;
    }

    pub fn is_loop_phi(&self, node: NodeId) -> bool {
        matches!(self[node].op, Op::Phi) && self[node].control().is_some_and(|merge| matches!(self[merge].op, Op::Loop))
    }

    /// The value behind any checks and refinements of it.
    pub fn identity(&self, mut node: NodeId) -> NodeId {
        while self[node].op.is_refinement() {
            node = self[node].value(0);
        }
        node
    }

    /// The nodes that have not been killed, oldest first. After `trim`, `End` depends on them all.
    pub fn live_nodes(&self) -> Vec<NodeId> {
        (0..self.nodes.len() as u32).map(NodeId).filter(|&node| !matches!(self[node].op, Op::Dead)).collect()
    }

    /// Kills the nodes that `End` does not depend on, so that they stop counting as users.
    pub fn trim(&mut self) {
        let (mut needed, mut pending) = (vec![false; self.len()], vec![self.end]);
        (needed[self.start.index()], needed[self.end.index()]) = (true, true);
        while let Some(node) = pending.pop() {
            for &input in self[node].inputs() {
                if !std::mem::replace(&mut needed[input.index()], true) {
                    pending.push(input);
                }
            }
        }
        for index in (0..self.len()).filter(|&index| !needed[index]) {
            self.kill(NodeId(index as u32));
        }
    }

    /// Every heap object that code for this graph embeds or needs for deoptimizing.
    pub fn heap_objects(&self) -> Vec<Value> {
        let mut objects: FxHashSet<Value> = self.map_lists.iter().flatten().map(|&map| map.into()).collect();
        objects.extend(self.functions.iter().map(|function| Value::from(function.cell)));
        objects.extend(self.nodes.iter().flat_map(|node| node.op.heap_objects()));
        objects.into_iter().filter(|value| value.as_heap_ref().is_some()).collect()
    }
}
