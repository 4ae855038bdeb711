//! Decides how each value is held, and converts wherever a user wants it otherwise.
//!
//! Checks have already established every type, so these conversions are pure and cannot fail.

use fanjet_runtime::bytecode::{BinaryOp, Test};
use fanjet_runtime::object::Scalar;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::compiler::graph::memory::{Rep, Storage};
use crate::compiler::graph::op::{Condition, UnaryOp};
use crate::compiler::graph::types::{Kinds, Type};
use crate::compiler::graph::{Graph, NodeId, Op};

pub fn run(graph: &mut Graph) {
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
            let Some(wanted) = input(graph, node, index).filter(|_| graph[original].constant().is_none()) else {
                continue;
            };
            let reaches_heap =
                matches!(graph[node].op, Op::StoreField { .. } | Op::StoreElement { .. } | Op::Allocate(_));
            let mut value = original;
            if impure.contains(&value) && (wanted == Rep::Tagged || reaches_heap) {
                value = graph.pure(Op::PurifyNaN, &[value]);
                graph[value].rep = Rep::Float64;
            }
            if graph[value].rep != wanted {
                value = *conversions.entry((value, wanted)).or_insert_with(|| graph.add(Op::Convert, &[value]));
                graph[value].rep = wanted;
            }
            graph.set_input(node, index, value);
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
        _ => Rep::Tagged,
    }
}

/// One representation for a node's numeric inputs, and for `result`.
fn for_operands(graph: &Graph, node: NodeId, result: Type) -> Rep {
    match for_type(graph[node].values().iter().fold(result, |ty, &value| ty.union(graph[value].ty))) {
        rep @ (Rep::Int32 | Rep::Int64) => rep,
        _ => Rep::Float64,
    }
}

fn output(graph: &Graph, id: NodeId) -> Rep {
    let node = &graph[id];
    let operand = |index: usize| graph[node.value(index)].ty;
    match node.op {
        Op::Phi => for_type(node.ty),
        Op::Number(BinaryOp::Div) => Rep::Float64,
        Op::Number(BinaryOp::Mod) if operand(0).min < 0.0 || operand(1).min <= 0.0 => Rep::Float64,
        Op::Number(_) | Op::Min | Op::Max | Op::Unary(UnaryOp::Negate | UnaryOp::Abs) => {
            for_operands(graph, id, node.ty)
        }

        Op::Unary(_) | Op::Math(_) | Op::Random | Op::Check(Condition::Number | Condition::NumberOrOddball) => {
            Rep::Float64
        }
        Op::Int32(_) | Op::CountLeadingZeros | Op::ToInt32 | Op::StringLength | Op::CharCodeAt => Rep::Int32,
        Op::Check(Condition::Int32) | Op::CheckBounds | Op::Checked { .. } | Op::RefineRange(_) => Rep::Int32,
        Op::Unsigned | Op::LoadTyped(Scalar::Uint32, _) => Rep::Int64,
        Op::LoadTyped(Scalar::Float32 | Scalar::Float64, _) => Rep::Float64,
        Op::LoadTyped(..) | Op::FindIdentical => Rep::Int32,
        Op::Compare(_) | Op::Below | Op::Identical | Op::Test(_) | Op::IsClosure(_) | Op::IsException | Op::Not => {
            Rep::Bit
        }
        Op::HasMap(_) | Op::IsPlainArray | Op::InheritsFrom | Op::StringCompare(_) | Op::StrictEqual => Rep::Bit,
        Op::Check(Condition::Holds(..)) => Rep::Bit,
        Op::Check(Condition::NotHole) | Op::Refine(_) => output(graph, node.value(0)),
        Op::LoadField(access) => access.storage.output_rep(),
        Op::LoadElement(storage) => storage.output_rep(),
        _ => Rep::Tagged,
    }
}

/// What a node wants of one value input, or `None` for as is.
fn input(graph: &Graph, id: NodeId, index: usize) -> Option<Rep> {
    let node = &graph[id];
    let stored = |storage: Storage| {
        let held = graph[node.value(index)].rep;
        storage.input_rep().or(Some(if held == Rep::Int64 { Rep::Tagged } else { held }))
    };
    Some(match (node.op, index) {
        (op, _) if op.is_state() => return None,
        (Op::ToInt32 | Op::Test(Test::Truthy) | Op::HoleToUndefined | Op::Refine(_), _) => return None,
        // A number of known type may be in either box.
        (Op::Check(Condition::Int32), _)
            if graph[node.value(0)].rep == Rep::Tagged && graph[node.value(0)].ty.is(Type::NUMBER) =>
        {
            Rep::Float64
        }
        (Op::Check(Condition::Int32 | Condition::NotHole), _) | (Op::RefineRange(_), 1) => return None,
        (Op::Phi | Op::Number(_) | Op::Unary(_) | Op::Min | Op::Max | Op::Math(_), _) => node.rep,
        (Op::Compare(_), _) => for_operands(graph, id, Type::NONE),
        (Op::Branch { .. } | Op::Not | Op::Check(Condition::Holds(..)), _) => Rep::Bit,
        (Op::StoreTyped(Scalar::Float32 | Scalar::Float64 | Scalar::Uint8Clamped, _), 2) => Rep::Float64,
        (
            Op::Int32(_)
            | Op::CountLeadingZeros
            | Op::Unsigned
            | Op::Below
            | Op::Switch { .. }
            | Op::StringFromCharCode,
            _,
        ) => Rep::Int32,
        (Op::CheckBounds | Op::Checked { .. } | Op::RefineRange(_), _) | (Op::GrowElements, 2) => Rep::Int32,
        (Op::LoadElement(_) | Op::StoreElement { .. } | Op::LoadTyped(..) | Op::CharCodeAt, 1)
        | (Op::FindIdentical | Op::LoadEntry, 1)
        | (Op::StoreTyped(..), 1..) => Rep::Int32,
        (Op::StoreField { access, .. }, 1) => return stored(access.storage),
        (Op::StoreElement { storage, .. }, 2) => return stored(storage),
        (Op::Allocate(shape), _) => return stored(shape.storage(index)),
        _ => Rep::Tagged,
    })
}

/// The float64s that may be a NaN with bits from a typed array, which arithmetic passes on.
fn impure_floats(graph: &Graph, nodes: &[NodeId]) -> FxHashSet<NodeId> {
    let is_source = |&node: &NodeId| matches!(graph[node].op, Op::LoadTyped(Scalar::Float32 | Scalar::Float64, _));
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
