//! The one analysis of innermost loops: their counters, the integers that follow those, and what limits the turns.
//!
//! Poll elimination, vectorization and bounds-check removal all read it.

use fanjet_runtime::bytecode::{BinaryOp, CompareOp};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::cfg::{BlockId, Cfg};
use super::memory::Rep;
use super::types::Type;
use super::{Graph, NodeId, Op};

/// How many sums deep an integer is followed. It keeps a sum of terms far from overflowing an int64.
const MOST_DEPTH: u32 = 6;

/// An integer that is known before the loop.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Term {
    /// An int32 from outside the loop, or the first value of one of its phis.
    Value(NodeId),
    TypedLength(NodeId),
    Capacity(NodeId),
}

/// The exact integer `Σ factor × term + constant + stride × turn`.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Affine {
    /// In order, with no factor of 0.
    pub terms: SmallVec<[(Term, i64); 3]>,
    pub constant: i64,
    pub stride: i64,
}

impl Affine {
    pub fn constant(constant: i64) -> Affine {
        Affine { constant, ..Affine::default() }
    }

    pub fn term(term: Term) -> Affine {
        Affine { terms: smallvec::smallvec![(term, 1)], ..Affine::default() }
    }

    /// Whether the two differ only by a constant.
    pub fn is_like(&self, other: &Affine) -> bool {
        self.terms == other.terms && self.stride == other.stride
    }

    /// `self + sign × other`.
    pub fn plus(&self, sign: i64, other: &Affine) -> Affine {
        let mut terms = self.terms.clone();
        for &(term, factor) in &other.terms {
            match terms.binary_search_by_key(&term, |&(known, _)| known) {
                Ok(index) => terms[index].1 += sign * factor,
                Err(index) => terms.insert(index, (term, sign * factor)),
            }
        }
        terms.retain(|&mut (_, factor)| factor != 0);
        Affine { terms, constant: self.constant + sign * other.constant, stride: self.stride + sign * other.stride }
    }
}

/// A phi to which each turn adds an int32 of one sign.
pub struct Counter {
    pub phi: NodeId,
    /// The sum, which the next turn gets.
    pub next: NodeId,
    /// What is added, if that is a constant.
    pub stride: Option<i64>,
}

/// An integer as a function of the turn.
#[derive(Default)]
pub struct Followed {
    pub affine: Affine,
    /// The counters and sums in the loop that it came through and that could leave int32. Each then wraps, or deoptimizes.
    pub risks: Vec<Affine>,
    pub may_wrap: bool,
}

pub struct Loop {
    /// The header comes first, and each block after those that dominate it.
    pub body: Vec<BlockId>,
    pub back_edge: BlockId,
    /// Its phis and nodes.
    pub inside: FxHashSet<NodeId>,
    pub counters: Vec<Counter>,
}

pub fn innermost_loops(graph: &Graph, cfg: &Cfg) -> Vec<Loop> {
    let headers = (0..cfg.blocks.len()).filter(|&id| cfg.is_loop_header(id));
    headers.filter_map(|header| Loop::new(graph, cfg, header)).collect()
}

/// The sign of its second operand, if a node is the sum or difference of two int32s.
fn sum_sign(graph: &Graph, node: NodeId) -> Option<i64> {
    let (Op::Number(op) | Op::Int32(op) | Op::Checked { op, .. }) = graph[node].op else { return None };
    match op {
        _ if graph[node].rep != Rep::Int32 => None,
        BinaryOp::Add => Some(1),
        BinaryOp::Sub => Some(-1),
        _ => None,
    }
}

/// The int32 behind any checks of its range.
fn unrefined(graph: &Graph, mut node: NodeId) -> NodeId {
    while graph[node].op.is_refinement() && graph[graph[node].value(0)].ty.is(Type::INT32) {
        node = graph[node].value(0);
    }
    node
}

fn counter(graph: &Graph, phi: NodeId) -> Option<Counter> {
    let next = unrefined(graph, graph[phi].value(1));
    let sign = sum_sign(graph, next)?;
    let step = graph[graph[next].value(1)].ty;
    let counts = unrefined(graph, graph[next].value(0)) == phi && (step.min > 0.0 || step.max < 0.0);
    counts.then(|| Counter { phi, next, stride: (step.min == step.max).then_some(sign * step.min as i64) })
}

impl Loop {
    fn new(graph: &Graph, cfg: &Cfg, header: BlockId) -> Option<Loop> {
        let mut body = cfg.loop_body(header);
        if body.iter().any(|&id| cfg.blocks[id].innermost_loop != Some(header)) {
            return None;
        }
        body.sort_unstable();
        let blocks = body.iter().map(|&id| &cfg.blocks[id]);
        let inside = blocks.flat_map(|block| block.phis.iter().chain(&block.nodes)).copied().collect();
        let counters = cfg.blocks[header].phis.iter().filter_map(|&phi| counter(graph, phi)).collect();
        Some(Loop { body, back_edge: cfg.blocks[header].predecessors[1], inside, counters })
    }

    /// An int32 that is a sum of counters with constant strides and of values from outside the loop.
    pub fn follow(&self, graph: &Graph, node: NodeId) -> Option<Followed> {
        let mut followed = Followed::default();
        followed.affine = self.affine(graph, node, MOST_DEPTH, &mut followed)?;
        Some(followed)
    }

    fn affine(&self, graph: &Graph, node: NodeId, depth: u32, found: &mut Followed) -> Option<Affine> {
        let node = unrefined(graph, node);
        let (is_inside, wraps) = (self.inside.contains(&node), matches!(graph[node].op, Op::Int32(_)));
        if let Some(value) = graph[node].constant() {
            return value.as_int().map(|int| Affine::constant(int.into()));
        }
        if let Some(counter) = self.counters.iter().find(|counter| counter.phi == node) {
            found.may_wrap |= matches!(graph[counter.next].op, Op::Int32(_));
            let first = self.affine(graph, graph[node].value(0), depth, found)?;
            found.risks.push(Affine { stride: counter.stride?, ..first });
            return found.risks.last().cloned();
        }
        let Some(sign) = sum_sign(graph, node).filter(|_| depth > 0 && (is_inside || !wraps)) else {
            return (!is_inside && graph[node].ty.is(Type::INT32)).then(|| Affine::term(Term::Value(node)));
        };
        let [a, b] = [0, 1].map(|index| self.affine(graph, graph[node].value(index), depth - 1, found));
        let sum = a?.plus(sign, &b?);
        if is_inside && !matches!(graph[node].op, Op::Number(_)) {
            found.risks.push(sum.clone());
            found.may_wrap |= wraps;
        }
        Some(sum)
    }

    /// What is negative exactly when a comparison of two such int32s has this outcome.
    pub fn limit(&self, graph: &Graph, condition: NodeId, outcome: bool) -> Option<Followed> {
        use CompareOp::*;
        let (Op::Compare(op), &[a, b]) = (graph[condition].op, graph[condition].inputs()) else { return None };
        match (op, outcome) {
            (Less, true) | (GreaterEqual, false) => self.difference(graph, a, b, 0),
            (LessEqual, true) | (Greater, false) => self.difference(graph, a, b, 1),
            (Greater, true) | (LessEqual, false) => self.difference(graph, b, a, 0),
            (GreaterEqual, true) | (Less, false) => self.difference(graph, b, a, 1),
            (Equal | StrictEqual, _) => None,
        }
    }

    /// `a - b - less`.
    pub fn difference(&self, graph: &Graph, a: NodeId, b: NodeId, less: i64) -> Option<Followed> {
        let mut followed = self.follow(graph, a)?;
        let b = self.affine(graph, b, MOST_DEPTH, &mut followed)?;
        followed.affine = followed.affine.plus(-1, &b).plus(-1, &Affine::constant(less));
        Some(followed)
    }
}
