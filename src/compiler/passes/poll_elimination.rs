//! Drops the interrupt poll of a loop that cannot run for long.
//!
//! That is an innermost loop without calls or allocation in which an int32 moves the same way on every
//! turn, and either has a small range or indexes an array on every turn. The loop around it still polls.

use crate::compiler::graph::cfg::Cfg;
use crate::compiler::graph::induction::{Counter, Loop};
use crate::compiler::graph::{Graph, NodeId, Op};

/// A little more than the longest fast array.
const MOST_TURNS: f64 = (1u32 << 28) as f64;

pub fn run(graph: &mut Graph, cfg: &mut Cfg, loops: &[Loop]) {
    for it in loops {
        if is_short(graph, cfg, it) {
            let nodes = &mut cfg.blocks[it.back_edge].nodes;
            for poll in nodes.extract_if(.., |node| graph[*node].op == Op::Poll).collect::<Vec<NodeId>>() {
                graph.replace(poll, graph.dead);
            }
        }
    }
}

fn is_short(graph: &Graph, cfg: &Cfg, it: &Loop) -> bool {
    let cannot_wrap = |counter: &&Counter| !matches!(graph[counter.next].op, Op::Int32(_));
    let has_small_range = |counter: &Counter| {
        let range = graph[graph[counter.next].value(0)].ty;
        range.max - range.min <= MOST_TURNS
    };
    let moves = |index: NodeId| {
        it.counters.iter().filter(cannot_wrap).any(|counter| counter.phi == graph.identity(index))
            || it.follow(graph, index).is_some_and(|index| index.affine.stride != 0 && !index.may_wrap)
    };
    let every_turn = it.body.iter().filter(|&&block| cfg.dominates(block, it.back_edge));
    let mut checks = every_turn.flat_map(|&block| &cfg.blocks[block].nodes).map(|&node| &graph[node]);
    !it.inside.iter().any(|&node| graph[node].op.may_take_long())
        && (it.counters.iter().filter(cannot_wrap).any(has_small_range)
            || checks.any(|node| node.op == Op::CheckBounds && moves(node.value(0))))
}
