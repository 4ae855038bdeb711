//! Gives neighbouring allocations of one size class a single test for room, such as an array and its store.
//!
//! The later cells are taken before they are filled, so nothing between may collect or leave the code.

use fanjet_runtime::heap::size_class;

use crate::compiler::graph::cfg::Cfg;
use crate::compiler::graph::{Graph, NodeId, Op};

/// A bigger group would waste more of a free run that is too short for it.
const MOST_CELLS: u8 = 6;

pub fn run(graph: &mut Graph, cfg: &Cfg) {
    for block in &cfg.blocks {
        // The first allocation of the open group, and its size class.
        let mut leader: Option<(NodeId, Option<usize>)> = None;
        for &id in &block.nodes {
            let op = graph[id].op;
            if let Op::Allocate(shape) = op {
                let class = size_class(shape.size());
                match leader.filter(|&(first, open)| open == class && graph[first].cells < MOST_CELLS) {
                    Some((first, _)) => (graph[first].cells, graph[id].cells) = (graph[first].cells + 1, 0),
                    None => leader = Some((id, class)),
                }
            } else if op.may_collect() || op.may_deoptimize() || matches!(op, Op::Poll | Op::Catch) {
                leader = None;
            }
        }
    }
}
