//! Drops the bounds checks that a loop's own test or its first turn implies.
//!
//! Such are `a[i + 1]` under `i < a.length - 1`, and `a[i]` where `i` counts down from the last element.

use fanjet_runtime::bytecode::CompareOp;

use crate::compiler::graph::cfg::{BlockId, Cfg};
use crate::compiler::graph::induction::{Affine, Followed, Loop};
use crate::compiler::graph::{Graph, Op};

/// Returns whether it dropped any.
pub fn run(graph: &mut Graph, cfg: &Cfg, loops: &[Loop]) -> bool {
    let exact = |followed: Option<Followed>| followed.filter(|it| !it.may_wrap).map(|it| it.affine);
    let mut dropped = false;
    for it in loops {
        // Each is negative in the blocks that its own dominates.
        let mut limits: Vec<(BlockId, Affine)> = Vec::new();
        for &block in &it.body {
            let begin = &graph[cfg.blocks[block].begin];
            if let (Op::If(outcome), Some(branch)) = (begin.op, begin.control()) {
                limits.extend(exact(it.limit(graph, graph[branch].value(0), outcome)).map(|limit| (block, limit)));
            }
            for &check in &cfg.blocks[block].nodes {
                let (Op::CheckBounds, &[index, length, _, effect, control]) = (graph[check].op, graph[check].inputs())
                else {
                    continue;
                };
                let Some(excess) = exact(it.difference(graph, index, length, 0)) else { continue };
                let implies = |(from, limit): &(BlockId, Affine)| {
                    limit.is_like(&excess) && limit.constant >= excess.constant && cfg.dominates(*from, block)
                };
                let only_falls = excess.terms.is_empty() && excess.stride <= 0 && excess.constant < 0;
                if graph[index].ty.min >= 0.0 && (only_falls || limits.iter().any(implies)) {
                    graph[check].op = Op::RefineRange(CompareOp::Less);
                    graph.set_inputs(check, &[index, length, effect, control]);
                    dropped = true;
                }
            }
        }
    }
    dropped
}
