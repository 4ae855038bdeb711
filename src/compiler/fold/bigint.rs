//! Turns exact BigInt arithmetic into 64-bit arithmetic, where the result fits or only its low bits are wanted.

use fanjet_runtime::bytecode::BinaryOp;

use super::pure;
use crate::compiler::graph::types::Kinds;
use crate::compiler::graph::{Graph, NodeId, Op};
use crate::compiler::typer::{self, bigint::is_modular};

pub fn narrowed(graph: &mut Graph, op: BinaryOp, a: NodeId, b: NodeId) -> Option<NodeId> {
    let mut needed = typer::bigint_result(graph, op, a, b);
    if !is_modular(op) {
        needed = needed.union(graph[a].ty).union(graph[b].ty);
    }
    let signed = !needed.within(Kinds::BIG_UINT64);
    if signed && !needed.within(Kinds::BIG_INT64) {
        return None;
    }
    Some(wrapping(graph, op, signed, [a, b]))
}

/// `ToBigInt64` of exact arithmetic is the same arithmetic modulo 2⁶⁴.
pub fn truncated(graph: &mut Graph, signed: bool, node: NodeId) -> Option<NodeId> {
    match graph[node].op {
        _ if typer::bigint::wrapped(graph[node].ty, signed) == graph[node].ty => Some(node),
        Op::BigInt(op) if is_modular(op) => {
            Some(wrapping(graph, op, signed, [graph[node].value(0), graph[node].value(1)]))
        }
        _ => None,
    }
}

/// The builder bounds how deep exact operators nest, and so this recursion.
fn wrapping(graph: &mut Graph, op: BinaryOp, signed: bool, operands: [NodeId; 2]) -> NodeId {
    let operands = operands.map(|operand| match graph[operand].op {
        Op::BigInt(_) if is_modular(op) => pure(graph, Op::ToBigInt64 { signed }, &[operand]),
        _ => operand,
    });
    pure(graph, Op::BigInt64 { op, signed }, &operands)
}
