//! A graph as text: scheduled, with nodes renumbered in the order shown.

use std::fmt::Write;

use fanjet_runtime::heap::Gc;
use fanjet_runtime::object::{Class, Map};
use rustc_hash::FxHashMap;

use super::frame_state::FrameType;
use super::memory::{Access, Indexing, Place, Rep, Shape};
use super::op::{Condition, Generic};
use super::{Graph, MapList, NodeId, Op};

pub fn map_name(map: Gc<Map>) -> String {
    const MOST: usize = 4;
    let mut keys: Vec<String> = map.properties().iter().take(MOST).map(|property| property.key.to_string()).collect();
    keys.extend((map.property_count as usize > MOST).then(|| "…".to_owned()));
    let head = match map.class {
        Class::Array | Class::TypedArray => format!("{:?}", map.elements_kind),
        Class::Object => String::new(),
        class => format!("{class:?}"),
    };
    if keys.is_empty() && !head.is_empty() { head } else { format!("{head}{{{}}}", keys.join(",")) }
}

fn map_names(graph: &Graph, list: MapList) -> String {
    graph.maps(list).iter().map(|&map| map_name(map)).collect::<Vec<String>>().join(" ")
}

fn access_name(access: Access) -> String {
    match access.place {
        Place::Property(key) => format!(".{key}"),
        Place::ContextSlot => format!("slot {}", (access.offset - Access::context_slot(0).offset) / 8),
        place => format!("{place:?}"),
    }
}

fn shape_name(shape: Shape) -> String {
    shape.map().map_or_else(|| format!("{shape:?}"), map_name)
}

/// The operator and its parameters, without addresses, so that it is the same in every run.
pub fn label(graph: &Graph, node: NodeId) -> String {
    let barrier = |needed: bool| if needed { ", barrier" } else { "" };
    match graph[node].op {
        Op::Constant(value) => format!("{value:?}"),
        Op::Check(Condition::Maps(list)) => format!("CheckMaps[{}]", map_names(graph, list)),
        Op::Check(Condition::Closure(cell)) => format!("CheckClosure[{}]", cell.info.get().name),
        Op::Check(Condition::Holds(sense, reason)) => format!("Check[{sense}, else {}]", reason.text()),
        Op::Check(condition) => format!("Check{condition:?}"),
        Op::Checked { op, .. } => format!("Checked{op:?}"),
        Op::Number(op) => format!("Number{op:?}"),
        Op::Int32(op) => format!("Int32{op:?}"),
        Op::Unary(op) => format!("{op:?}"),
        Op::BigInt(op) => format!("BigInt{op:?}"),
        Op::BigInt64 { op, signed } => format!("{:?}{op:?}", Rep::of_bigint(signed)),
        Op::ToBigInt64 { signed } => format!("To{:?}", Rep::of_bigint(signed)),
        Op::Math(function) => format!("Math[{}]", function.name()),
        Op::HasMap(list) => format!("HasMap[{}]", map_names(graph, list)),
        Op::IsClosure(cell) => format!("IsClosure[{}]", cell.info.get().name),
        Op::Allocate(shape) => match graph[node].group_size {
            0 => format!("Allocate[{}, folded]", shape_name(shape)),
            1 => format!("Allocate[{}]", shape_name(shape)),
            count => format!("Allocate[{}, {count} objects]", shape_name(shape)),
        },
        Op::LoadTyped(scalar, Indexing::Elements) => format!("LoadTyped({scalar:?})"),
        Op::StoreTyped(scalar, Indexing::Elements) => format!("StoreTyped({scalar:?})"),
        Op::ObjectState(id, shape) => format!("ObjectState[#{id} {}]", shape_name(shape)),
        Op::LoadField(access) => format!("LoadField[{}]", access_name(access)),
        Op::StoreField { access, barrier: needed } => format!("StoreField[{}{}]", access_name(access), barrier(needed)),
        Op::StoreElement { storage, barrier: needed } => format!("StoreElement[{storage:?}{}]", barrier(needed)),
        Op::StoreMap(map) => format!("StoreMap[{}]", map_name(map)),
        Op::TransitionElementsKind { from, to } => {
            format!("TransitionElementsKind[{} -> {}]", map_name(from), map_name(to))
        }
        Op::Call { target: Some(cell), .. } => format!("Call[{}]", cell.info.get().name),
        Op::UnboxedCall { target, .. } => format!("UnboxedCall[{}]", target.info.get().name),
        Op::Call { .. } => "Call".to_owned(),
        Op::Branch { .. } => "Branch".to_owned(),
        Op::Deoptimize(reason) => format!("Deoptimize[{}]", reason.text()),
        Op::Generic(Generic::CreateClosure(cell)) => format!("GenericCreateClosure[{}]", cell.info.get().name),
        Op::Generic(generic) => format!("Generic{generic:?}"),
        Op::FrameState(_) => graph.frame_state(node).map_or_else(String::new, |state| match state.info.function {
            Some(function) if function.frame_type != FrameType::JavaScriptFunction => {
                format!("{:?}", function.frame_type)
            }
            Some(function) => {
                format!("FrameState[{}@{}, {:?}]", function.shared.name, state.info.pc, state.info.combine)
            }
            None => "FrameState".to_owned(),
        }),
        op => format!("{op:?}"),
    }
}

struct Lister<'a> {
    graph: &'a Graph,
    numbers: FxHashMap<NodeId, usize>,
    /// Frame states that have been shown.
    states: FxHashMap<NodeId, usize>,
    text: String,
}

impl Lister<'_> {
    fn name(&self, node: NodeId) -> String {
        match (self.graph[node].op, self.numbers.get(&node)) {
            (Op::VirtualObject(id), _) => format!("#{id}"),
            (Op::DeferredBigInt(op), _) => format!("{op:?}({})", self.names(self.graph[node].inputs())),
            (_, Some(number)) => format!("v{number}"),
            (Op::Constant(_), _) => label(self.graph, node),
            _ => "_".to_owned(),
        }
    }

    fn names(&self, nodes: &[NodeId]) -> String {
        nodes.iter().map(|&node| self.name(node)).collect::<Vec<String>>().join(", ")
    }

    /// Shows a frame state, outermost frame first, unless it has been shown.
    fn state(&mut self, node: NodeId) -> usize {
        if let Some(&number) = self.states.get(&node) {
            return number;
        }
        let mut parts = Vec::new();
        for frame in self.graph.frame_state(node).into_iter().flat_map(|state| state.chain()) {
            let part = match frame.info.function {
                Some(function) if function.frame_type == FrameType::JavaScriptFunction => {
                    let registers: Vec<String> =
                        frame.registers().map(|(reg, value)| format!("{reg}={}", self.name(value))).collect();
                    format!("{}@{}({})", function.shared.name, frame.info.pc, registers.join(" "))
                }
                function => format!(
                    "{:?}({})",
                    function.map_or(FrameType::JavaScriptFunction, |it| it.frame_type),
                    self.names(frame.parameters)
                ),
            };
            parts.insert(0, part);
        }
        let mut line = parts.join(" > ");
        for &object in self.graph.object_states(node) {
            let _ = write!(line, " {}({})", label(self.graph, object), self.names(self.graph[object].inputs()));
        }
        let number = self.states.len();
        self.states.insert(node, number);
        let _ = writeln!(self.text, "  s{number} = {line}");
        number
    }

    fn node(&mut self, id: NodeId, successors: &[usize]) {
        let node = &self.graph[id];
        let state = node.deopt_state().map(|state| self.state(state));
        let mut line = format!("{} {}", label(self.graph, id), self.names(node.values())).trim_end().to_owned();
        if self.numbers.contains_key(&id) {
            let rep =
                if node.rep == Rep::Tagged { String::new() } else { format!(" as {:?}", node.rep).to_lowercase() };
            line = format!("{} = {line} : {:?}{rep}", self.name(id), node.ty);
        }
        let _ = write!(self.text, "  {line}");
        if let Some(context) = node.context() {
            let _ = write!(self.text, " in {}", self.name(context));
        }
        if let Some(state) = state {
            let _ = write!(self.text, " or s{state}");
        }
        for next in successors.iter() {
            self.text.push_str(&format!(" -> b{next}"));
        }
        self.text.push('\n');
    }
}

pub fn listing(graph: &Graph) -> String {
    let schedule = crate::compiler::scheduler::schedule(graph);
    let values = schedule.blocks.iter().flat_map(|block| block.phis.iter().chain(&block.nodes)).copied();
    let numbers = values.filter(|&node| graph[node].op.has_value()).zip(0..).collect();
    let mut lister = Lister { graph, numbers, states: FxHashMap::default(), text: String::new() };
    for (id, block) in schedule.blocks.iter().enumerate() {
        let note = if schedule.is_loop_header(id) {
            " loop"
        } else if block.cold {
            " cold"
        } else {
            ""
        };
        let from: String = block.predecessors.iter().map(|before| format!(" <- b{before}")).collect();
        let _ = writeln!(lister.text, "b{id}:{note}{from}");
        if let Some(plan) = graph.vector_loops.get(&block.begin) {
            let _ = writeln!(lister.text, "  ; after a vector loop of {} turns at a time", plan.width);
        }
        for &node in block.phis.iter().chain(&block.nodes) {
            lister.node(node, &[]);
        }
        match block.end {
            Some(end) => lister.node(end, &block.successors),
            None => lister.text.extend(block.successors.iter().map(|next| format!("  Goto -> b{next}\n"))),
        }
    }
    lister.text
}
