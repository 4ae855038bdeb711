//! Removes the overflow checks of integer arithmetic whose users want only its low 32 bits.
//!
//! Those users get wrapping arithmetic. Frame states get the exact result instead, which is pure,
//! and so is computed only on the way out.

use fanjet_runtime::bytecode::BinaryOp;
use fanjet_runtime::object::Scalar;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::compiler::graph::cfg::Cfg;
use crate::compiler::graph::op::Condition;
use crate::compiler::graph::types::{Kinds, Type};
use crate::compiler::graph::{EdgeKind, Graph, NodeId, Op};
use crate::compiler::{fold, typer};

pub fn run(graph: &mut Graph) {
    let candidates = candidates(graph);
    let mut truncated = FxHashSet::default();
    for &node in candidates.iter().rev() {
        let mut uses = graph.uses(node).filter(|&(user, index)| graph[user].edge_kind(index) != EdgeKind::Effect);
        if uses.all(|(user, index)| graph[user].op.is_state() || wants_low_bits(graph, user, index, &truncated)) {
            truncated.insert(node);
        }
    }
    let mut exact_of: FxHashMap<NodeId, NodeId> = FxHashMap::default();
    let operands: Vec<Vec<NodeId>> = candidates.iter().map(|&node| graph[node].values().to_vec()).collect();
    for (&node, operands) in candidates.iter().zip(operands).filter(|(node, _)| truncated.contains(node)) {
        graph.origin = graph[node].origin;
        let (exact, wrapped) = match graph[node].op {
            Op::Checked { op, .. } => {
                let exact: Vec<NodeId> =
                    operands.iter().map(|operand| *exact_of.get(operand).unwrap_or(operand)).collect();
                let wrapped = graph[node].values().to_vec();
                (graph.pure(Op::Number(op), &exact), graph.pure(Op::Int32(op), &wrapped))
            }
            _ => (operands[0], fold::pure(graph, Op::ToInt32, &operands)),
        };
        exact_of.insert(node, exact);
        let states: Vec<NodeId> =
            graph.uses(node).map(|(user, _)| user).filter(|&user| graph[user].op.is_state()).collect();
        graph.move_uses(node, exact, exact, |user| states.contains(&user));
        graph.replace(node, wrapped);
    }
}

/// In order, the checks whose exact result a double would hold even if all before them went too.
fn candidates(graph: &Graph) -> Vec<NodeId> {
    let mut exact_types: FxHashMap<NodeId, Type> = FxHashMap::default();
    let mut nodes: Vec<NodeId> = Cfg::new(graph).blocks.into_iter().flat_map(|block| block.nodes).collect();
    nodes.retain(|&id| {
        let node = &graph[id];
        let operand =
            |index: usize| exact_types.get(&node.value(index)).copied().unwrap_or(graph[node.value(index)].ty);
        let exact = match node.op {
            Op::Checked { op: op @ (BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul), .. } => {
                typer::arithmetic(op, operand(0), operand(1))
            }
            Op::Check(Condition::Int32) => graph[node.value(0)].ty,
            _ => return false,
        };
        exact.is(Type::SAFE_INTEGER.or_if(true, Kinds::MINUS_ZERO)) && exact_types.insert(id, exact).is_none()
    });
    nodes
}

fn wants_low_bits(graph: &Graph, user: NodeId, index: usize, truncated: &FxHashSet<NodeId>) -> bool {
    match graph[user].op {
        Op::Int32(BinaryOp::Div | BinaryOp::Mod) => false,
        // The user's range may have been relied on, so it must hold for a wrapped operand too.
        Op::Int32(op) => {
            let may_wrap =
                |operand: NodeId| matches!(graph[operand].op, Op::Checked { .. } | Op::Check(Condition::Int32));
            let [a, b] = [0, 1]
                .map(|index| graph[user].value(index))
                .map(|it| if may_wrap(it) { Type::INT32 } else { graph[it].ty });
            typer::wrapping(op, a, b).is(graph[user].ty)
        }
        Op::Unsigned => graph[user].ty == Type::UINT32,
        Op::CountLeadingZeros => true,
        Op::StoreTyped(scalar) => {
            index == 2 && !matches!(scalar, Scalar::Float32 | Scalar::Float64 | Scalar::Uint8Clamped)
        }
        _ => truncated.contains(&user),
    }
}
