//! Removes loads, checks and branches whose outcome an earlier one has settled.
//!
//! One forward pass. Facts about the mutable heap flow along control edges, and a loop's header
//! forgets whatever its body may write. Facts about values cannot go stale, so they hold in every
//! block that their source dominates. After peeling, this is what moves checks out of loops.

mod heap;

use std::rc::Rc;

use fanjet_runtime::bytecode::{BinaryOp, Test};
use fanjet_runtime::dependency::Validity;
use fanjet_runtime::heap::Gc;
use fanjet_runtime::object::Map;
use fanjet_runtime::value::Value;
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use crate::compiler::access_info::Maps;
use crate::compiler::dependencies::Dependencies;
use crate::compiler::graph::cfg::{BlockId, Cfg};
use crate::compiler::graph::memory::Shape;
use crate::compiler::graph::op::{Condition, Memory};
use crate::compiler::graph::types::Kinds;
use crate::compiler::graph::{Graph, MapList, NodeId, Op};
use crate::compiler::{fold, typer};
use heap::{KnownHeap, Location};

/// How many of a fact's most recent sources are tried.
const MOST_SOURCES: usize = 8;

#[derive(PartialEq, Eq, Hash)]
enum Fact {
    /// Gives checked or narrowed forms of this value.
    Refined(NodeId),
    /// Gives the result of this operator on these identities.
    Computed(Op, SmallVec<[NodeId; 2]>),
    /// Gives an int32 that a bounds check took for this arithmetic on these identities.
    Index(BinaryOp, SmallVec<[NodeId; 2]>),
    Immutable(Location),
}

struct LoadElimination<'a> {
    graph: &'a mut Graph,
    cfg: &'a Cfg,
    dependencies: Dependencies<'a>,
    block: BlockId,
    heap: KnownHeap,
    facts: FxHashMap<Fact, SmallVec<[(BlockId, NodeId); 2]>>,
}

pub fn run(graph: &mut Graph, validity: &Rc<Validity>) {
    let cfg = Cfg::new(graph);
    let mut pass = LoadElimination {
        graph,
        cfg: &cfg,
        dependencies: Dependencies(validity),
        block: 0,
        heap: KnownHeap::default(),
        facts: FxHashMap::default(),
    };
    let mut exits: Vec<KnownHeap> = Vec::with_capacity(cfg.blocks.len());
    for (id, block) in cfg.blocks.iter().enumerate() {
        let mut earlier = block.predecessors.iter().filter_map(|&before| exits.get(before));
        (pass.block, pass.heap) = (id, earlier.next().cloned().unwrap_or_default());
        for other in earlier {
            pass.heap.merge(other);
        }
        if cfg.is_loop_header(id) {
            pass.forget_across_loop(id);
        }
        pass.learn_from_branch(block.begin);
        for &node in block.nodes.iter() {
            pass.visit(node);
        }
        if let Some(end) = block.end {
            pass.visit_branch(end);
        }
        exits.push(std::mem::take(&mut pass.heap));
    }
}

impl LoadElimination<'_> {
    fn record(&mut self, fact: Fact, node: NodeId) {
        self.facts.entry(fact).or_default().push((self.block, node));
    }

    /// The nodes for a fact that dominate this point, latest first.
    fn recall(&self, fact: Fact) -> impl Iterator<Item = NodeId> {
        let sources = self.facts.get(&fact).into_iter().flatten().rev().take(MOST_SOURCES);
        sources.filter(|&&(block, _)| self.cfg.dominates(block, self.block)).map(|&(_, node)| node)
    }

    fn computation(&self, node: NodeId) -> Fact {
        Fact::Computed(
            self.graph[node].op,
            self.graph[node].values().iter().map(|&input| self.graph.identity(input)).collect(),
        )
    }

    fn forget_across_loop(&mut self, header: BlockId) {
        let body: Vec<NodeId> =
            self.cfg.loop_body(header).into_iter().flat_map(|id| &self.cfg.blocks[id].nodes).copied().collect();
        // A map that one transition adds may be the source of another, in any order.
        let transitions =
            body.iter().filter(|&&node| matches!(self.graph[node].op, Op::TransitionElementsKind { .. })).count();
        for _ in 0..=transitions.min(4) {
            for &node in body.iter() {
                self.heap.clobber(self.graph, node);
            }
        }
    }

    fn learn_from_branch(&mut self, begin: NodeId) {
        let Op::If(taken) = self.graph[begin].op else { return };
        let condition = self.graph[self.graph[begin].inputs()[0]].value(0);
        if let Some(outcome) = self.graph[condition].constant() {
            self.heap.is_dead |= outcome != taken.into();
        } else if self.graph[condition].op.is_pure() {
            let outcome = self.graph.constant(taken);
            self.record(self.computation(condition), outcome);
        } else if let Op::HasMap(list) = self.graph[condition].op
            && self.graph[self.graph[begin].inputs()[0]].effect() == Some(condition)
        {
            self.narrow_maps(self.graph.identity(self.graph[condition].value(0)), list, taken);
        }
    }

    /// Learns that an object's map is, or is not, in a list.
    fn narrow_maps(&mut self, object: NodeId, list: MapList, is_in: bool) {
        let listed = self.graph.maps(list);
        match self.heap.maps(object).filter(|known| !known.needs_stability) {
            Some(known) => self
                .heap
                .learn_maps(object, known.maps.iter().copied().filter(|map| listed.contains(map) == is_in).collect()),
            None if is_in => self.heap.learn_maps(object, listed.into()),
            None => {}
        }
    }

    fn visit_branch(&mut self, end: NodeId) {
        if let Op::Branch { .. } = self.graph[end].op
            && let Some(outcome) = self.known_outcome(self.graph[end].value(0))
        {
            let outcome = self.graph.constant(outcome);
            self.graph.set_input(end, 0, outcome);
        }
    }

    fn known_outcome(&self, condition: NodeId) -> Option<bool> {
        if !self.graph[condition].op.is_pure() {
            return None;
        }
        let repeated = self
            .recall(self.computation(condition))
            .next()
            .and_then(|outcome| self.graph[outcome].constant()?.as_boolean());
        repeated.or_else(|| {
            let Op::Test(test) = self.graph[condition].op else { return None };
            let mut forms = self.recall(Fact::Refined(self.graph.identity(self.graph[condition].value(0))));
            forms.find_map(|form| match test {
                Test::Truthy => self.graph[form].ty.within(Kinds::OBJECT).then_some(true),
                _ => fold::decide(self.graph[form].ty, Kinds::of_test(test)?),
            })
        })
    }

    /// The answer that every map which the object can have here gives to `question`.
    fn ask_maps<T: PartialEq>(&self, object: NodeId, question: impl Fn(Gc<Map>) -> Option<T>) -> Option<T> {
        let object = self.graph.identity(object);
        let (maps, needs_stability): (Maps, bool) = match self.heap.maps(object) {
            Some(known) => (known.maps.clone(), known.needs_stability),
            None => (smallvec![self.graph[object].constant()?.as_object()?.map()], true),
        };
        let answer = question(*maps.first()?)?;
        let agreed = maps[1..].iter().all(|&map| question(map).as_ref() == Some(&answer));
        (agreed && (!needs_stability || self.dependencies.are_stable(&maps))).then_some(answer)
    }

    /// Replaces a node unless that would lose something that its type says.
    fn try_replace(&mut self, node: NodeId, with: Option<NodeId>) -> bool {
        let Some(with) = with.filter(|&with| self.graph[with].ty.is(self.graph[node].ty)) else { return false };
        self.graph.replace(node, with);
        true
    }

    fn replace_with_constant(&mut self, node: NodeId, value: Option<impl Into<Value>>) -> bool {
        let constant = value.map(|value| self.graph.constant(value));
        self.try_replace(node, constant)
    }

    fn visit(&mut self, id: NodeId) {
        let (op, inputs) = (self.graph[id].op, SmallVec::<[NodeId; 8]>::from_slice(self.graph[id].values()));
        self.graph.origin = self.graph[id].origin;
        if op.has_value() {
            self.graph[id].ty = self.graph[id].ty.intersect(typer::type_of(self.graph, id));
            let simpler = fold::simpler(self.graph, op, &inputs);
            if self.try_replace(id, simpler) {
                return;
            }
        }
        match op {
            Op::Check(Condition::Maps(list)) => self.check_maps(id, list),
            Op::Check(Condition::Holds(sense, _)) if self.known_outcome(inputs[0]) == Some(sense) => {
                self.graph.replace(id, inputs[0])
            }
            Op::Check(Condition::Holds(sense, _)) if self.graph[inputs[0]].op.is_pure() => {
                let outcome = self.graph.constant(sense);
                self.record(self.computation(inputs[0]), outcome);
            }
            Op::Check(Condition::Holds(..)) => {}
            Op::Check(condition) => {
                let earlier = self
                    .recall(Fact::Refined(self.graph.identity(inputs[0])))
                    .find(|&form| self.graph[form].op == op || fold::passes(self.graph, condition, form));
                if !self.try_replace(id, earlier) {
                    self.share(id);
                }
            }
            Op::CheckBounds => {
                self.reuse_index(id);
                self.share(id);
            }
            Op::Refine(_) => self.record(Fact::Refined(self.graph.identity(id)), id),
            Op::RefineRange(_) | Op::Parameter(_) => {}
            Op::HasMap(list) => {
                let answer = self.ask_maps(inputs[0], |map| Some(self.graph.maps(list).contains(&map)));
                if !self.replace_with_constant(id, answer) {
                    self.use_known_cell(id);
                }
            }
            Op::IsPlainArray => {
                _ = self.replace_with_constant(id, self.ask_maps(inputs[0], |map| Some(map.is_plain_array)))
            }
            Op::LoadMap => _ = self.replace_with_constant(id, self.ask_maps(inputs[0], Some)),
            Op::LoadPrototype => {
                let prototype = self.ask_maps(inputs[0], |map| Some(map.prototype.map_or(Value::NULL, Value::from)));
                self.replace_with_constant(id, prototype);
            }
            Op::InheritsFrom => {
                let target = fold::constant(self.graph, inputs[1]);
                self.replace_with_constant(id, self.ask_maps(inputs[0], |map| self.inherits(map, target?)));
            }
            Op::Allocate(shape) => self.allocate(id, shape, &inputs),
            Op::TransitionElementsKind { from, .. }
                if self.ask_maps(inputs[0], |map| Some(map == from)) == Some(false) =>
            {
                self.graph.replace(id, inputs[0]);
            }
            _ if op.writes() != Memory::Nothing => self.write(id, &inputs),
            _ if op.reads() != Memory::Nothing => self.load(id),
            _ => self.share(id),
        }
    }

    fn inherits(&self, map: Gc<Map>, target: Value) -> Option<bool> {
        for link in std::iter::successors(map.prototype, |link| link.prototype()) {
            if target == link.into() {
                return Some(true);
            }
            if !self.dependencies.are_stable(&[link.map()]) {
                return None;
            }
        }
        Some(false)
    }

    /// Replaces a node that depends only on its inputs with an equal one before it, or records it.
    fn share(&mut self, id: NodeId) {
        let earlier = self.recall(self.computation(id)).next();
        if !self.try_replace(id, earlier) {
            self.record(self.computation(id), id);
            if self.graph[id].op.is_refinement() {
                self.record(Fact::Refined(self.graph.identity(id)), id);
            }
        }
    }

    /// `y - 1` is checked where the range of `y` is unknown, and pure after that. As an index it must be one node.
    fn reuse_index(&mut self, check: NodeId) {
        let index = self.graph.identity(self.graph[check].value(0));
        let (Op::Number(op) | Op::Checked { op, .. }) = self.graph[index].op else { return };
        let operands: SmallVec<[NodeId; 2]> =
            self.graph[index].values().iter().map(|&it| self.graph.identity(it)).collect();
        let earlier = self.recall(Fact::Index(op, operands.clone())).next();
        match earlier {
            Some(earlier) if self.graph.identity(earlier) != index => self.graph.set_input(check, 0, earlier),
            Some(_) => {}
            None => self.record(Fact::Index(op, operands), self.graph[check].value(0)),
        }
    }

    /// Spares a map test its test for a heap object, if an earlier check has shown that.
    fn use_known_cell(&mut self, id: NodeId) {
        let is_heap_object = |&node: &NodeId| self.graph[node].ty.within(Kinds::HEAP_OBJECT);
        let input = self.graph[id].value(0);
        if is_heap_object(&input) {
            return;
        }
        let checked = self.recall(Fact::Refined(self.graph.identity(input))).find(is_heap_object);
        if let Some(checked) = checked {
            self.graph.set_input(id, 0, checked);
        }
    }

    fn check_maps(&mut self, id: NodeId, list: MapList) {
        self.use_known_cell(id);
        let (input, object) = (self.graph[id].value(0), self.graph.identity(id));
        if self.ask_maps(input, |map| Some(self.graph.maps(list).contains(&map))) != Some(true) {
            self.narrow_maps(object, list, true);
        } else if self.try_replace(id, Some(input)) {
            return;
        } else {
            let kept: Vec<NodeId> =
                [Some(input), self.graph[id].effect(), self.graph[id].control()].into_iter().flatten().collect();
            self.graph[id].op = Op::Refine(typer::kinds_of_maps(self.graph, list));
            self.graph.set_inputs(id, &kept);
        }
        self.record(Fact::Refined(object), id);
    }

    fn allocate(&mut self, id: NodeId, shape: Shape, fields: &[NodeId]) {
        const MOST_SEEDED: usize = 12;
        for (input, &value) in fields.iter().enumerate().take(MOST_SEEDED) {
            let location = match (shape, shape.place(input)) {
                (Shape::Store(storage, _), _) => {
                    let index = self.graph.constant(input);
                    Location::element(self.graph, id, index, storage)
                }
                (_, Some(place)) => Location::Field { object: id, offset: 8 + 8 * input as i32, place },
                (_, None) => continue,
            };
            self.heap.learn_value(location, value);
        }
        if let Some(map) = shape.map() {
            self.heap.learn_maps(id, smallvec![map]);
        }
    }

    fn load(&mut self, id: NodeId) {
        let memory = self.graph[id].op.reads();
        let Some(location) = Location::of(self.graph, id, memory) else { return };
        let immutable = matches!(memory, Memory::Field(access) if access.immutable);
        let mut known = self.heap.value(location);
        if known.is_none() && immutable {
            known = self.recall(Fact::Immutable(location)).next();
        }
        let value = if self.try_replace(id, known) { known } else { Some(id) };
        match value {
            Some(value) if immutable => self.record(Fact::Immutable(location), value),
            Some(value) if value == id => self.heap.learn_value(location, id),
            _ => {}
        }
    }

    fn write(&mut self, id: NodeId, inputs: &[NodeId]) {
        self.heap.clobber(self.graph, id);
        let op = self.graph[id].op;
        match (op.writes(), Location::of(self.graph, id, op.writes())) {
            (Memory::Field(access), Some(location)) if access.immutable => {
                self.record(Fact::Immutable(location), inputs[1])
            }
            // What it leaves there is its own value, or else its last input.
            (_, Some(location)) if op.has_value() => self.heap.learn_value(location, id),
            (_, Some(location)) => self.heap.learn_value(location, inputs[inputs.len() - 1]),
            (Memory::NewMap(map), _) => self.heap.learn_maps(self.graph.identity(inputs[0]), smallvec![map]),
            (Memory::NewKind(from, _), _) => {
                let list = self.graph.map_list(&[from]);
                self.narrow_maps(self.graph.identity(inputs[0]), list, false);
            }
            _ => {}
        }
    }
}
