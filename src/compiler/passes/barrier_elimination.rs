//! Drops the write barrier for a value that is no heap object, and for an object that must still be young:
//! one with nothing that can collect between its allocation and the store.

use crate::compiler::graph::cfg::Cfg;
use crate::compiler::graph::types::Kinds;
use crate::compiler::graph::{Graph, NodeId, Op};

pub fn run(graph: &mut Graph, cfg: &Cfg) {
    // By block, the allocations that are still young at its end.
    let mut exits: Vec<Vec<NodeId>> = Vec::new();
    for block in &cfg.blocks {
        let entries = block.predecessors.iter().map(|&before| exits.get(before).cloned().unwrap_or_default());
        let mut young = entries.reduce(|a, b| if a == b { a } else { Vec::new() }).unwrap_or_default();
        for &id in &block.nodes {
            let op = graph[id].op;
            if op.may_collect() && graph[id].group_size != 0 {
                young.clear();
            }
            if let Op::Allocate(_) = op {
                young.push(id);
            } else if let &[object, .., value] = graph[id].values() {
                let needed = graph[value].ty.maybe(Kinds::HEAP_OBJECT) && !young.contains(&graph.identity(object));
                if let Op::StoreField { barrier, .. } | Op::StoreElement { barrier, .. } = &mut graph[id].op {
                    *barrier &= needed;
                }
            }
        }
        exits.push(young);
    }
}
