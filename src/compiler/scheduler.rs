//! Places each floating node in a block: as late as its users allow, then out of any loop that its
//! inputs allow. Constants and states get no place; the back end reads them where they are used.

use super::graph::cfg::{BlockId, Cfg};
use super::graph::{Graph, NodeId, Op};

fn floats(op: Op) -> bool {
    (op.is_pure() || op.is_state()) && !matches!(op, Op::Constant(_))
}

/// The inputs whose values a node needs.
fn operands(graph: &Graph, id: NodeId) -> impl Iterator<Item = NodeId> {
    let node = &graph[id];
    node.values().iter().copied().chain(node.context()).chain(node.deopt_state())
}

/// Calls `finish` on the floating nodes behind `root`, and `root` if it floats, inputs first,
/// entering only those that `enter` accepts.
fn walk(graph: &Graph, root: NodeId, enter: &mut impl FnMut(NodeId) -> bool, finish: &mut impl FnMut(NodeId)) {
    let mut stack = Vec::new();
    let mut next = Some(root);
    loop {
        if let Some(node) = next.filter(|&node| floats(graph[node].op) && enter(node)) {
            stack.push((node, 0));
        }
        let Some((node, index)) = stack.last_mut() else { return };
        next = graph[*node].inputs().get(*index).copied();
        *index += 1;
        if next.is_none() {
            finish(*node);
            stack.pop();
        }
    }
}

pub fn schedule(graph: &Graph) -> Cfg {
    let mut cfg = Cfg::new(graph);
    let mut latest: Vec<Option<BlockId>> = vec![None; graph.len()];
    let need = |latest: &mut [Option<BlockId>], node: NodeId, block: BlockId| {
        latest[node.index()] = Some(latest[node.index()].map_or(block, |other| cfg.common_dominator(other, block)));
    };

    let (mut floating, mut seen) = (Vec::new(), vec![false; graph.len()]);
    for (id, block) in cfg.blocks.iter().enumerate() {
        let by_phis = block
            .phis
            .iter()
            .flat_map(|&phi| graph[phi].values().iter().copied().zip(block.predecessors.iter().copied()));
        let by_others =
            block.nodes.iter().chain(&block.end).flat_map(|&node| operands(graph, node)).map(|input| (input, id));
        for (input, user_block) in by_phis.chain(by_others) {
            need(&mut latest, input, user_block);
            walk(graph, input, &mut |node| !std::mem::replace(&mut seen[node.index()], true), &mut |node| {
                floating.push(node)
            });
        }
    }

    // The blocks of a node's inputs all dominate it, so the last of them is the deepest.
    let mut earliest: Vec<BlockId> = vec![0; graph.len()];
    for &node in &floating {
        let of_input = |&input: &NodeId| cfg.block_of_pinned(graph, input).unwrap_or(earliest[input.index()]);
        earliest[node.index()] = graph[node].inputs().iter().map(of_input).max().unwrap_or(0);
    }

    let mut members: Vec<Vec<NodeId>> = vec![Vec::new(); cfg.blocks.len()];
    for &node in floating.iter().rev() {
        let mut block = latest[node.index()].unwrap_or(0);
        if !graph[node].op.is_state() && !cfg.blocks[block].cold {
            block = hoisted(&cfg, block, earliest[node.index()]);
        }
        latest[node.index()] = Some(block);
        members[block].push(node);
        for &input in graph[node].inputs().iter() {
            need(&mut latest, input, block);
        }
    }

    let mut placed = vec![false; graph.len()];
    for (id, block) in cfg.blocks.iter_mut().enumerate() {
        let mut order = Vec::new();
        let mut place = |root: NodeId, order: &mut Vec<NodeId>| {
            let enter = &mut |node: NodeId| {
                latest[node.index()] == Some(id) && !std::mem::replace(&mut placed[node.index()], true)
            };
            walk(graph, root, enter, &mut |node| order.extend(Some(node).filter(|&node| !graph[node].op.is_state())));
        };
        for &node in &block.nodes {
            for input in operands(graph, node) {
                place(input, &mut order);
            }
            order.push(node);
        }
        // A branch's condition goes last, where it can fuse with the branch.
        let condition = block.end.and_then(|end| graph[end].values().first().copied());
        for &node in members[id].iter().rev().filter(|&&node| Some(node) != condition).chain(&condition) {
            place(node, &mut order);
        }
        block.nodes = order;
    }
    cfg
}

/// The block before the outermost loop around `block` that does not contain `earliest`.
fn hoisted(cfg: &Cfg, mut block: BlockId, earliest: BlockId) -> BlockId {
    while let Some(header) = cfg.blocks[block].innermost_loop.filter(|&header| earliest < header) {
        block = cfg.blocks[header].dominator;
    }
    block
}
