//! Decides how each value is held, and converts wherever a user wants it otherwise.
//!
//! Checks have already established every type, so these conversions are pure and cannot fail.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::compiler::graph::memory::{Rep, Storage};
use crate::compiler::graph::op::{Input, Memory, Output};
use crate::compiler::graph::types::{Kinds, Type};
use crate::compiler::graph::{Graph, NodeId, Op};

pub fn run(graph: &mut Graph) {
    defer_exact_bigints(graph);
    let nodes = graph.live_nodes();
    for &node in &nodes {
        graph[node].rep = output(graph, node);
    }
    let impure = impure_floats(graph, &nodes);
    let mut conversions: FxHashMap<(NodeId, Rep), NodeId> = FxHashMap::default();
    for node in nodes {
        graph.origin = graph[node].origin;
        for index in 0..graph[node].values().len() {
            let original = graph[node].value(index);
            let (Some(wanted), None) = (input(graph, node, index), graph[original].constant()) else {
                continue;
            };
            let escapes =
                matches!(graph[node].op.input(index), Some(Input::Stored(_) | Input::FieldOf(_) | Input::Passed));
            let mut value = original;
            if impure.contains(&value) && (wanted == Rep::Tagged || escapes) {
                value = graph.pure(Op::PurifyNaN, &[value]);
                graph[value].rep = Rep::Float64;
            }
            if graph[value].rep != wanted {
                let op =
                    if graph[value].rep.is_bigint() && wanted == Rep::Tagged { Op::BoxBigInt } else { Op::Convert };
                value = *conversions.entry((value, wanted)).or_insert_with(|| graph.add(op, &[value]));
                graph[value].rep = wanted;
            }
            graph.set_input(node, index, value);
        }
    }
}

/// Leaves to the deoptimizer the wide results that frame states hold, so that code need not allocate them.
fn defer_exact_bigints(graph: &mut Graph) {
    fn deferred(graph: &mut Graph, node: NodeId) -> NodeId {
        let Op::BigInt(op) = graph[node].op else { return node };
        let operands = [0, 1].map(|index| deferred(graph, graph[node].value(index)));
        graph.pure(Op::DeferredBigInt(op), &operands)
    }
    for node in graph.live_nodes() {
        if let Op::BigInt(_) = graph[node].op {
            let holders: Vec<(NodeId, usize)> =
                graph.uses(node).filter(|&(user, _)| graph[user].op.is_state()).collect();
            for (holder, index) in holders {
                let recipe = deferred(graph, node);
                graph.set_input(holder, index, recipe);
            }
        }
    }
}

/// The cheapest way to hold every value of a type.
fn for_type(ty: Type) -> Rep {
    match ty {
        _ if ty.is(Type::INT32) => Rep::Int32,
        _ if ty.is(Type::SAFE_INTEGER) => Rep::Int64,
        _ if ty.within(Kinds::NUMBER) => Rep::Float64,
        _ if ty.within(Kinds::BOOLEAN) => Rep::Bit,
        _ if ty.within(Kinds::BIG_UINT64) => Rep::BigUint64,
        _ if ty.within(Kinds::BIG_INT64) => Rep::BigInt64,
        _ => Rep::Tagged,
    }
}

/// One representation for a node's numeric inputs, and for `result`.
fn for_operands(graph: &Graph, node: NodeId, result: Type) -> Rep {
    match for_type(graph[node].values().iter().fold(result, |ty, &value| ty.union(graph[value].ty))) {
        rep @ (Rep::Int32 | Rep::Int64 | Rep::BigInt64 | Rep::BigUint64) => rep,
        _ => Rep::Float64,
    }
}

fn output(graph: &Graph, id: NodeId) -> Rep {
    let node = &graph[id];
    let operand = |index: usize| graph[node.value(index)].ty;
    match node.op.output() {
        Output::NoValue | Output::Chosen => node.rep,
        Output::Gives(rep) => rep,
        Output::Same => output(graph, node.value(0)),
        Output::ByType => for_type(node.ty),
        Output::Remainder if operand(0).min < 0.0 || operand(1).min <= 0.0 => Rep::Float64,
        Output::Exact | Output::Remainder => for_operands(graph, id, node.ty),
    }
}

/// What a node wants of one value input, or `None` for as is.
fn input(graph: &Graph, id: NodeId, index: usize) -> Option<Rep> {
    let (node, given) = (&graph[id], &graph[graph[id].value(index)]);
    let stored =
        |storage: Storage| storage.input_rep().unwrap_or(if given.rep == Rep::Int64 { Rep::Tagged } else { given.rep });
    match node.op.input(index)? {
        Input::Wants(rep) => Some(rep),
        Input::Own => Some(node.rep),
        Input::Common => Some(for_operands(graph, id, Type::NONE)),
        Input::Unboxed if given.rep == Rep::Tagged && given.ty.is(Type::NUMBER) => Some(Rep::Float64),
        Input::Unboxed | Input::AsIs | Input::More => None,
        Input::Passed if matches!(given.rep, Rep::Int32 | Rep::Int64 | Rep::Float64) => Some(given.rep),
        Input::Passed => Some(Rep::Tagged),
        Input::Stored(storage) => Some(stored(storage)),
        Input::FieldOf(shape) => Some(stored(shape.storage(index))),
    }
}

/// The float64s that may be a NaN with bits from a typed array, which arithmetic passes on.
fn impure_floats(graph: &Graph, nodes: &[NodeId]) -> FxHashSet<NodeId> {
    let is_source = |&node: &NodeId| matches!(graph[node].op.reads(), Memory::Bytes(_));
    let (mut impure, mut pending): (FxHashSet<NodeId>, Vec<NodeId>) =
        (FxHashSet::default(), nodes.iter().copied().filter(is_source).collect());
    while let Some(node) = pending.pop() {
        if graph[node].rep == Rep::Float64 && impure.insert(node) {
            pending.extend(
                graph.uses(node).filter(|&(user, index)| index < graph[user].values().len()).map(|(user, _)| user),
            );
        }
    }
    impure
}
