//! Gives neighbouring allocations of one size class a single test for room, such as an array and its store.
//!
//! Room for the later ones is taken before they are filled, so nothing between may collect or leave the code.

use fanjet_runtime::heap::size_class;

use crate::compiler::graph::cfg::Cfg;
use crate::compiler::graph::{Graph, NodeId, Op};

/// A bigger group would waste more of a free run that is too short for it.
const LARGEST_GROUP: u8 = 6;

pub fn run(graph: &mut Graph, cfg: &Cfg) {
    for block in &cfg.blocks {
        // The first allocation of the open group, and its size class.
        let mut leader: Option<(NodeId, Option<usize>)> = None;
        for &id in &block.nodes {
            let op = graph[id].op;
            if let Op::Allocate(shape) = op {
                let class = size_class(shape.size());
                match leader.filter(|&(first, open)| open == class && graph[first].group_size < LARGEST_GROUP) {
                    Some((first, _)) => {
                        (graph[first].group_size, graph[id].group_size) = (graph[first].group_size + 1, 0)
                    }
                    None => leader = Some((id, class)),
                }
            } else if op.may_collect() || op.may_deoptimize() || op.may_unwind() {
                leader = None;
            }
        }
    }
}
