//! Drops the interrupt poll of a loop that cannot run for long.
//!
//! That is an innermost loop without calls or allocation in which an int32 moves the same way on every
//! turn, and either has a small range or indexes an array on every turn. The loop around it still polls.

use fanjet_runtime::bytecode::BinaryOp;

use crate::compiler::graph::cfg::{BlockId, Cfg};
use crate::compiler::graph::types::Type;
use crate::compiler::graph::{Graph, NodeId, Op};

/// A little more than the longest fast array.
const MOST_TURNS: f64 = (1u32 << 28) as f64;

pub fn run(graph: &mut Graph, cfg: &mut Cfg) {
    for header in (0..cfg.blocks.len()).rev() {
        if cfg.is_loop_header(header) && is_short(graph, cfg, header) {
            let back_edge = cfg.blocks[header].predecessors[1];
            for poll in
                cfg.blocks[back_edge].nodes.extract_if(.., |node| graph[*node].op == Op::Poll).collect::<Vec<NodeId>>()
            {
                graph.replace(poll, graph.dead);
            }
        }
    }
}

/// Whether it may take long, or fill the heap: the heap limit stops a script through its polls too.
fn needs_poll(op: Op) -> bool {
    let is_brief = matches!(op, Op::CharCodeAt | Op::StringFromCharCode | Op::TransitionElementsKind { .. });
    (op.may_collect() && !is_brief) || op == Op::FindIdentical
}

/// The operands of a sum or difference.
fn sum(graph: &Graph, node: NodeId) -> Option<(NodeId, NodeId)> {
    let node = &graph[graph.identity(node)];
    let (Op::Number(BinaryOp::Add | BinaryOp::Sub) | Op::Checked { op: BinaryOp::Add | BinaryOp::Sub, .. }) = node.op
    else {
        return None;
    };
    Some((node.value(0), node.value(1)))
}

fn is_short(graph: &Graph, cfg: &Cfg, header: BlockId) -> bool {
    let body = cfg.loop_body(header);
    let nodes = |block: BlockId| cfg.blocks[block].nodes.iter().map(|&node| &graph[node]);
    if body
        .iter()
        .any(|&block| cfg.blocks[block].innermost_loop != Some(header) || nodes(block).any(|node| needs_poll(node.op)))
    {
        return false;
    }
    let is_invariant = |node: NodeId| {
        let node = graph.identity(node);
        graph[node].constant().is_some() || cfg.block_of_pinned(graph, node).is_some_and(|block| block < header)
    };
    let every_turn = body.iter().copied().filter(|&block| cfg.dominates(block, cfg.blocks[header].predecessors[1]));
    let indices: Vec<NodeId> =
        every_turn.flat_map(nodes).filter(|node| node.op == Op::CheckBounds).map(|node| node.value(0)).collect();
    cfg.blocks[header].phis.iter().any(|&phi| {
        let Some((before, step)) = sum(graph, graph[phi].value(1)).filter(|&(before, _)| graph.identity(before) == phi)
        else {
            return false;
        };
        let follows = |&index: &NodeId| {
            graph.identity(index) == phi
                || sum(graph, index).is_some_and(|(a, b)| {
                    [(a, b), (b, a)]
                        .into_iter()
                        .any(|(moving, fixed)| graph.identity(moving) == phi && is_invariant(fixed))
                })
        };
        let (range, step) = (graph[before].ty, graph[step].ty);
        let moves = range.union(step).is(Type::INT32) && (step.min > 0.0 || step.max < 0.0);
        moves && (range.max - range.min <= MOST_TURNS || indices.iter().any(follows))
    })
}
