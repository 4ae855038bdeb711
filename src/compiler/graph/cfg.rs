//! The blocks that the control edges imply, for the passes that go forward and for the back end.

use smallvec::SmallVec;

use super::{EdgeKind, Graph, NodeId, Op};

/// An index into `Cfg::blocks`.
pub type BlockId = usize;

pub struct Block {
    pub begin: NodeId,
    /// The value phis.
    pub phis: Vec<NodeId>,
    /// The pinned nodes in order, after the parameters in the first block. The scheduler adds the
    /// floating ones, except for constants and states.
    pub nodes: Vec<NodeId>,
    /// Without a terminator, the block runs into its one successor.
    pub end: Option<NodeId>,
    /// In the order of the merge's inputs.
    pub predecessors: SmallVec<[BlockId; 2]>,
    /// True and then false, or the cases and then the default. A merge never follows a terminator.
    pub successors: SmallVec<[BlockId; 2]>,
    /// The immediate dominator. The first block is its own.
    pub dominator: BlockId,
    /// The header of the innermost loop that has it.
    pub innermost_loop: Option<BlockId>,
    pub loop_depth: u32,
    /// It only leads to a deoptimization or an exception, or is only reached by an unlikely branch.
    pub cold: bool,
}

pub struct Cfg {
    /// In reverse postorder, so only back edges go to an earlier block.
    pub blocks: Vec<Block>,
    /// By node index, the block that a node begins.
    block_by_begin: Vec<u32>,
}

impl Cfg {
    /// The graph has been trimmed, and has no dead control.
    pub fn new(graph: &Graph) -> Cfg {
        let order = reverse_postorder(graph);
        let mut cfg = Cfg { blocks: Vec::with_capacity(order.len()), block_by_begin: vec![u32::MAX; graph.len()] };
        for (begin, id) in order.iter().zip(0..) {
            cfg.block_by_begin[begin.index()] = id;
        }
        for begin in order {
            let block = cfg.describe(graph, begin);
            cfg.blocks.push(block);
        }
        cfg.find_dominators();
        cfg.find_loops(graph);
        cfg.find_cold_blocks(graph);
        cfg
    }

    pub fn block_begun_by(&self, begin: NodeId) -> BlockId {
        self.block_by_begin[begin.index()] as BlockId
    }

    /// The block of a node that does not float.
    pub fn block_of_pinned(&self, graph: &Graph, node: NodeId) -> Option<BlockId> {
        let begin = if graph[node].op.begins_block() { node } else { graph[node].control()? };
        Some(self.block_begun_by(begin))
    }

    fn describe(&self, graph: &Graph, begin: NodeId) -> Block {
        let (end, successors) = exits(graph, begin);
        let mut effect = match end {
            Some(end) => graph[end].effect(),
            None => successors.first().and_then(|&merge| {
                let position = graph[merge].inputs().iter().position(|&input| input == begin)?;
                Some(graph[effect_phi(graph, merge)?].inputs()[position])
            }),
        };
        let mut nodes = Vec::new();
        while let Some(node) =
            effect.filter(|&node| graph[node].control() == Some(begin) && graph[node].op != Op::EffectPhi)
        {
            nodes.push(node);
            effect = graph[node].effect();
        }
        let attached = |wanted: fn(Op) -> bool| -> Vec<NodeId> {
            let mut found: Vec<NodeId> =
                graph.uses(begin).map(|(user, _)| user).filter(|&user| wanted(graph[user].op)).collect();
            found.sort_unstable();
            found.dedup();
            found
        };
        if begin == graph.start {
            nodes.extend(attached(|op| matches!(op, Op::Parameter(_))).into_iter().rev());
        }
        nodes.reverse();
        let predecessor = |&input: &NodeId| self.block_of_pinned(graph, input);
        Block {
            begin,
            phis: attached(|op| op == Op::Phi),
            nodes,
            end,
            predecessors: graph[begin].inputs().iter().filter_map(predecessor).collect(),
            successors: successors.iter().map(|&next| self.block_begun_by(next)).collect(),
            dominator: 0,
            innermost_loop: None,
            loop_depth: 0,
            cold: false,
        }
    }

    /// Loops have one entry, so one pass over forward edges is enough.
    fn find_dominators(&mut self) {
        for id in 1..self.blocks.len() {
            let forward = self.blocks[id].predecessors.iter().copied().filter(|&before| before < id);
            self.blocks[id].dominator = forward.reduce(|a, b| self.common_dominator(a, b)).unwrap_or(0);
        }
    }

    pub fn common_dominator(&self, mut a: BlockId, mut b: BlockId) -> BlockId {
        while a != b {
            if a > b { a = self.blocks[a].dominator } else { b = self.blocks[b].dominator }
        }
        a
    }

    pub fn dominates(&self, a: BlockId, mut b: BlockId) -> bool {
        while b > a {
            b = self.blocks[b].dominator;
        }
        a == b
    }

    pub fn is_loop_header(&self, id: BlockId) -> bool {
        self.blocks[id].innermost_loop == Some(id)
    }

    /// The blocks from which the back edge can be reached without leaving the loop.
    pub fn loop_body(&self, header: BlockId) -> Vec<BlockId> {
        let mut seen: rustc_hash::FxHashSet<BlockId> = [header].into_iter().collect();
        let (mut body, mut pending) = (vec![header], vec![self.blocks[header].predecessors[1]]);
        while let Some(id) = pending.pop() {
            if seen.insert(id) {
                body.push(id);
                pending.extend(&self.blocks[id].predecessors);
            }
        }
        body
    }

    /// An outer header comes first, so inner loops overwrite it.
    fn find_loops(&mut self, graph: &Graph) {
        for header in 0..self.blocks.len() {
            if graph[self.blocks[header].begin].op == Op::Loop {
                for id in self.loop_body(header) {
                    self.blocks[id].innermost_loop = Some(header);
                    self.blocks[id].loop_depth += 1;
                }
            }
        }
    }

    fn find_cold_blocks(&mut self, graph: &Graph) {
        for id in (1..self.blocks.len()).rev() {
            let block = &self.blocks[id];
            let leaves = block.end.is_some_and(|end| graph[end].op == Op::Unreachable);
            let doomed = !block.successors.is_empty()
                && block.successors.iter().all(|&next| next > id && self.blocks[next].cold);
            let gives_up =
                block.nodes.is_empty() && block.end.is_some_and(|end| matches!(graph[end].op, Op::Deoptimize(_)));
            self.blocks[id].cold = (leaves || doomed || gives_up) && graph[block.begin].op != Op::Loop;
        }
        for id in 1..self.blocks.len() {
            let begin = &graph[self.blocks[id].begin];
            let unlikely = begin.op == Op::If(true) && graph[begin.inputs()[0]].op == Op::Branch { unlikely: true };
            let after_cold =
                self.blocks[id].predecessors.iter().all(|&before| before >= id || self.blocks[before].cold);
            self.blocks[id].cold |= unlikely || after_cold;
        }
    }
}

pub fn effect_phi(graph: &Graph, merge: NodeId) -> Option<NodeId> {
    graph.uses(merge).map(|(user, _)| user).find(|&user| graph[user].op == Op::EffectPhi)
}

/// A block's terminator, and the nodes that begin its successors.
fn exits(graph: &Graph, begin: NodeId) -> (Option<NodeId>, SmallVec<[NodeId; 2]>) {
    for (user, index) in graph.uses(begin) {
        let node = &graph[user];
        if matches!(node.op, Op::Merge | Op::Loop) {
            return (None, smallvec::smallvec![user]);
        }
        if node.op.ends_block() && node.edge_kind(index) == EdgeKind::Control {
            let mut outcomes: SmallVec<[NodeId; 2]> =
                graph.uses(user).map(|(next, _)| next).filter(|&next| next != graph.end).collect();
            outcomes.sort_unstable_by_key(|&outcome| match graph[outcome].op {
                Op::Case(index) => index,
                op => u32::from(op != Op::If(true)),
            });
            outcomes.dedup();
            return (Some(user), outcomes);
        }
    }
    (None, SmallVec::new())
}

/// Among successors, the one that the builder made first comes first, which keeps source order.
fn reverse_postorder(graph: &Graph) -> Vec<NodeId> {
    let successors = |begin: NodeId| {
        let (_, mut next) = exits(graph, begin);
        next.sort_unstable();
        next
    };
    let (mut order, mut seen) = (Vec::new(), vec![false; graph.len()]);
    let mut stack = vec![(graph.start, successors(graph.start))];
    while let Some((_, pending)) = stack.last_mut() {
        match pending.pop() {
            Some(next) if !std::mem::replace(&mut seen[next.index()], true) => stack.push((next, successors(next))),
            Some(_) => {}
            None => order.extend(stack.pop().map(|(begin, _)| begin)),
        }
    }
    order.reverse();
    order
}
