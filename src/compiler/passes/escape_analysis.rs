//! Removes allocations that only loads, stores, checks and frame states can see.
//!
//! A forward pass assumes that every allocation is such a virtual object and tracks its fields as
//! values. Whatever it sees escape is ruled out and the pass starts over, until a run sees no escape;
//! only that run's edits are made. Each deoptimization point gets the state of the objects that it
//! must rebuild. An object that reaches a phi escapes, so a virtual object has one identity.

use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::compiler::fold;
use crate::compiler::graph::cfg::{BlockId, Cfg};
use crate::compiler::graph::memory::{Place, Shape, Storage};
use crate::compiler::graph::op::Condition;
use crate::compiler::graph::{EdgeKind, Graph, NodeId, Op};

/// Bounds on the work: objects tracked at once, and runs of the pass.
const MOST_OBJECTS: usize = 96;
const MOST_RUNS: usize = 12;

#[derive(Clone)]
struct Contents {
    shape: Shape,
    fields: Vec<NodeId>,
}

/// By allocation.
type Objects = BTreeMap<NodeId, Rc<Contents>>;

struct Run<'a> {
    graph: &'a mut Graph,
    cfg: &'a Cfg,
    escaped: &'a mut FxHashSet<NodeId>,
    objects: Objects,
    /// Each node to remove, with the value that it stands for. A virtual object stands for itself.
    removed: BTreeMap<NodeId, NodeId>,
    new_states: Vec<(NodeId, NodeId)>,
    /// By frame state, the virtual objects that it names.
    named_by_state: FxHashMap<NodeId, Rc<[NodeId]>>,
}

/// Says whether it removed any.
pub fn run(graph: &mut Graph) -> bool {
    let allocations: Vec<NodeId> =
        graph.live_nodes().into_iter().filter(|&node| matches!(graph[node].op, Op::Allocate(_))).collect();
    let mut escaped: FxHashSet<NodeId> =
        allocations.iter().copied().filter(|&node| plainly_escapes(graph, node)).collect();
    let cfg = std::cell::OnceCell::new();
    for _ in 0..MOST_RUNS {
        let before = escaped.len();
        if before == allocations.len() {
            break;
        }
        let cfg = cfg.get_or_init(|| Cfg::new(graph));
        let (objects, removed, new_states, named_by_state) = Default::default();
        let mut run = Run { graph, cfg, escaped: &mut escaped, objects, removed, new_states, named_by_state };
        run.analyze();
        if run.escaped.len() == before {
            run.commit();
            return true;
        }
    }
    if cfg.get().is_some() {
        // The runs made phis for fields, which would otherwise stay on their merges.
        graph.trim();
    }
    false
}

fn plainly_escapes(graph: &Graph, node: NodeId) -> bool {
    // A copied word lacks the type of the field that it is, so it cannot stand for a load of that.
    let is_raw = |&word: &NodeId| matches!(graph[word].op, Op::LoadField(access) if access.place == Place::RawWord);
    graph[node].values().iter().any(is_raw)
        || graph.uses(node).any(|(user, index)| {
            let by_value = matches!(graph[user].edge_kind(index), EdgeKind::Value | EdgeKind::Context);
            let is_stored_outside = matches!(graph[user].op, Op::StoreField { .. } | Op::StoreElement { .. })
                && matches!(graph[graph.identity(graph[user].value(0))].op, Op::Constant(_) | Op::Parameter(_));
            by_value
                && (graph[user].op.is_call() || matches!(graph[user].op, Op::Return | Op::Phi) || is_stored_outside)
        })
}

impl Run<'_> {
    fn resolve(&self, node: NodeId) -> NodeId {
        self.removed.get(&node).copied().unwrap_or(node)
    }

    fn is_virtual(&self, node: NodeId) -> bool {
        self.removed.get(&node) == Some(&node) && matches!(self.graph[node].op, Op::Allocate(_))
    }

    /// Rules out a value if it is virtual, and with it all that it holds.
    fn escape(&mut self, node: NodeId) {
        let node = self.resolve(node);
        if self.is_virtual(node)
            && self.escaped.insert(node)
            && let Some(contents) = self.objects.get(&node).cloned()
        {
            for &field in &contents.fields {
                self.escape(field);
            }
        }
    }

    fn analyze(&mut self) {
        let first_new = self.graph.next_id();
        let mut exits: Vec<Objects> = Vec::new();
        let mut loop_entries: Vec<(BlockId, Objects)> = Vec::new();
        for (id, block) in self.cfg.blocks.iter().enumerate() {
            self.graph.origin = self.graph[block.begin].origin;
            self.merge(
                block.begin,
                &block.predecessors.iter().filter_map(|&before| exits.get(before)).collect::<Vec<&Objects>>(),
            );
            if self.cfg.is_loop_header(id) {
                self.open_loop(id);
                loop_entries.push((id, self.objects.clone()));
            }
            for &node in block.nodes.iter().chain(&block.end) {
                self.visit(node);
            }
            exits.push(std::mem::take(&mut self.objects));
        }
        for (header, entry) in loop_entries {
            let block = &self.cfg.blocks[header];
            self.close_loop(block.begin, &entry, &exits[block.predecessors[1]], first_new);
        }
        // Floating nodes and phis are in no block's list.
        let floats =
            |user: NodeId| user < first_new && (self.graph[user].op.is_pure() || self.graph[user].op == Op::Phi);
        let observed = self.removed.keys().copied().filter(|&node| self.graph.uses(node).any(|(user, _)| floats(user)));
        for node in observed.collect::<Vec<NodeId>>() {
            self.escape(node);
        }
    }

    fn merge(&mut self, merge: NodeId, paths: &[&Objects]) {
        self.objects = paths.first().map(|&first| first.clone()).unwrap_or_default();
        self.objects.retain(|object, _| paths.iter().all(|path| path.contains_key(object)));
        for (object, first) in paths.get(1).map(|_| self.objects.clone()).unwrap_or_default() {
            if paths.iter().all(|path| Rc::ptr_eq(&path[&object], &first)) {
                continue;
            }
            // A path that its map rules out may have given it fields that the map lacks.
            let differs = |other: &Contents| other.shape != first.shape || other.fields.len() != first.fields.len();
            if paths.iter().any(|path| differs(&path[&object])) {
                self.escape(object);
                continue;
            }
            let mut merged = Contents::clone(&first);
            for (index, field) in merged.fields.iter_mut().enumerate() {
                let mut inputs: Vec<NodeId> = paths.iter().map(|path| path[&object].fields[index]).collect();
                if inputs.iter().any(|input| input != field) {
                    for &input in inputs.iter() {
                        self.escape(input);
                    }
                    inputs.push(merge);
                    *field = self.graph.add(Op::Phi, &inputs);
                }
            }
            self.objects.insert(object, Rc::new(merged));
        }
    }

    /// The input of an allocation that a load or store names, if that is known.
    fn field_index(&self, id: NodeId) -> Option<usize> {
        match self.graph[id].op {
            Op::LoadField(access) | Op::StoreField { access, .. } => access.field_index(),
            _ => usize::try_from(fold::constant(self.graph, self.resolve(self.graph[id].value(1)))?.as_int()?).ok(),
        }
    }

    /// Gives a phi to each field that the loop may write.
    fn open_loop(&mut self, header: BlockId) {
        let body = self.cfg.loop_body(header).into_iter().flat_map(|id| &self.cfg.blocks[id].nodes).copied();
        let is_store = |&node: &NodeId| matches!(self.graph[node].op, Op::StoreField { .. } | Op::StoreElement { .. });
        let writes: Vec<(NodeId, Option<usize>, Op)> = body
            .filter(is_store)
            .map(|node| {
                (
                    self.resolve(self.graph.identity(self.graph[node].value(0))),
                    self.field_index(node),
                    self.graph[node].op,
                )
            })
            .collect();
        for (object, mut contents) in self.objects.clone() {
            for index in 0..contents.fields.len() {
                let may_write = |&(target, at, op): &(NodeId, Option<usize>, Op)| {
                    let is_unresolved_load = matches!(self.graph[target].op, Op::LoadField(_) | Op::LoadElement(_));
                    let fits = match (op, contents.shape.place(index)) {
                        (Op::StoreField { access, .. }, Some(place)) => access.place == place,
                        _ => matches!(contents.shape, Shape::Store(..)),
                    };
                    (target == object || is_unresolved_load) && fits && at.is_none_or(|at| at == index)
                };
                if writes.iter().any(may_write) {
                    let entry = contents.fields[index];
                    self.escape(entry);
                    Rc::make_mut(&mut contents).fields[index] =
                        self.graph.add(Op::Phi, &[entry, entry, self.cfg.blocks[header].begin]);
                }
            }
            self.objects.insert(object, contents);
        }
    }

    fn close_loop(&mut self, header: NodeId, entry: &Objects, back: &Objects, first_new: NodeId) {
        for (&object, before) in entry {
            let Some(after) = back.get(&object).filter(|after| after.shape == before.shape) else {
                self.escape(object);
                continue;
            };
            for (&old, &new) in before.fields.iter().zip(&after.fields) {
                if old >= first_new && self.graph[old].op == Op::Phi && self.graph[old].control() == Some(header) {
                    self.escape(new);
                    self.graph.set_input(old, 1, new);
                } else if old != new {
                    self.escape(object);
                }
            }
        }
    }

    fn visit(&mut self, id: NodeId) {
        let op = self.graph[id].op;
        let inputs: Vec<NodeId> =
            self.graph[id].values().iter().chain(&self.graph[id].context()).map(|&input| self.resolve(input)).collect();
        if let Op::Allocate(shape) = op
            && !self.escaped.contains(&id)
            && self.objects.len() < MOST_OBJECTS
        {
            self.objects.insert(id, Rc::new(Contents { shape, fields: inputs }));
            self.removed.insert(id, id);
        } else if let Some(value) = self.apply(id, &inputs) {
            self.removed.insert(id, value);
        } else {
            for &input in inputs.iter() {
                self.escape(input);
            }
            if let Some(state) = self.graph[id].deopt_state() {
                self.describe_objects(id, state);
            }
        }
    }

    /// Does at compile time what a node does to a virtual object, and gives its value.
    fn apply(&mut self, id: NodeId, inputs: &[NodeId]) -> Option<NodeId> {
        let &object = inputs.first()?;
        let mut contents = self.objects.get(&object)?.clone();
        let map = contents.shape.map();
        match self.graph[id].op {
            // These words must keep their exact boxes, which a virtual store does not record.
            Op::LoadField(access) if access.place == Place::RawWord => return None,
            Op::StoreField { access, .. } if access.storage == Storage::Double && map.is_none() => return None,
            Op::LoadField(_) | Op::LoadElement(_) => {
                let field = self.field_index(id).and_then(|index| contents.fields.get(index).copied());
                return field.or_else(|| fold::simpler(self.graph, self.graph[id].op, inputs));
            }
            Op::Check(Condition::Maps(list)) => return self.graph.maps(list).contains(&map?).then_some(object),
            Op::Check(condition) => return fold::passes(self.graph, condition, object).then_some(object),
            Op::Refine(_) => return Some(object),
            Op::HasMap(list) => return Some(self.graph.constant(self.graph.maps(list).contains(&map?))),
            Op::IsPlainArray => return Some(self.graph.constant(map?.is_plain_array)),
            Op::TransitionElementsKind { from, to } => {
                if map == Some(from) && from.elements_kind.needs_rewrite(to.elements_kind) {
                    return None;
                }
                Rc::make_mut(&mut contents).shape =
                    contents.shape.with_map(map.filter(|&map| map != from).unwrap_or(to));
            }
            Op::StoreMap(map) => Rc::make_mut(&mut contents).shape = contents.shape.with_map(map),
            Op::StoreField { .. } | Op::StoreElement { .. } => {
                let (index, value) = (self.field_index(id)?, inputs[inputs.len() - 1]);
                let adds = index == contents.fields.len() && matches!(contents.shape, Shape::Object(_));
                let fields = &mut Rc::make_mut(&mut contents).fields;
                if adds {
                    fields.push(value);
                }
                *fields.get_mut(index)? = value;
                if self.escaped.contains(&object) {
                    self.escape(value);
                }
            }
            _ => return None,
        }
        self.objects.insert(object, contents);
        Some(self.graph.undefined())
    }

    /// Plans to give a deoptimization point the virtual objects that its frame state leads to.
    fn describe_objects(&mut self, id: NodeId, state: NodeId) {
        if self.objects.is_empty() {
            return;
        }
        if !self.named_by_state.contains_key(&state) {
            let mut named = Vec::new();
            self.graph.state_values(state, &mut |value| {
                named.extend(Some(self.resolve(value)).filter(|&value| self.is_virtual(value)))
            });
            self.named_by_state.insert(state, named.into());
        }
        let (mut pending, mut seen, mut inputs) =
            (self.named_by_state[&state].to_vec(), FxHashSet::default(), vec![state]);
        while let Some(object) = pending.pop() {
            if let Some(contents) = self.objects.get(&object)
                && seen.insert(object)
            {
                pending.extend(&contents.fields);
                inputs.push(self.graph.pure(Op::ObjectState(object.index() as u32, contents.shape), &contents.fields));
            }
        }
        if inputs.len() > 1 {
            self.new_states.push((id, self.graph.pure(Op::StateWithObjects, &inputs)));
        }
    }

    fn commit(self) {
        for &(node, state) in &self.new_states {
            self.graph.set_edge(node, EdgeKind::FrameState, state);
        }
        let (objects, others): (Vec<_>, Vec<_>) = self.removed.into_iter().partition(|(node, value)| node == value);
        for (node, value) in others {
            self.graph.replace(node, value);
        }
        for (object, _) in objects {
            let stand_in = self.graph.add(Op::VirtualObject(object.index() as u32), &[]);
            self.graph.replace(object, stand_in);
        }
    }
}
