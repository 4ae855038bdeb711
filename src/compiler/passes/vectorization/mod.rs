//! Plans a `VectorLoop` for each innermost loop that walks arrays of numbers one element at a time.
//!
//! It needs the schedule, and a loop from which peeling and load elimination have taken the map checks. Branches
//! become masks. It changes no node. Floating-point operations are never reordered, so answers keep every bit.

mod indices;
mod lanes;
mod reductions;
mod streams;

use fanjet_runtime::bytecode::BinaryOp;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::compiler::graph::cfg::{BlockId, Cfg};
use crate::compiler::graph::induction::Loop;
use crate::compiler::graph::memory::Rep;
use crate::compiler::graph::op::Condition;
use crate::compiler::graph::vector_loop::{Step, StepId, VectorLoop};
use crate::compiler::graph::{Graph, NodeId, Op, Origin};

/// The body is emitted up to four times.
const MOST_NODES: usize = 200;

/// Or why the loop stays scalar.
pub type Planned<T> = Result<T, &'static str>;

/// Which lanes are in a block. `None` is all of them.
type Mask = Option<StepId>;

struct Planner<'a> {
    graph: &'a mut Graph,
    cfg: &'a Cfg,
    analysis: &'a Loop,
    inside: &'a FxHashSet<NodeId>,
    plan: VectorLoop,
    /// By step: `Int32`, `Float64` or `Bit`.
    sorts: Vec<Rep>,
    /// By step, whether it depends on a partial result of a reduction.
    is_partial: Vec<bool>,
    steps_of_nodes: FxHashMap<NodeId, StepId>,
    /// Each access in order, with its stream and whether it writes.
    accesses: Vec<(usize, bool)>,
    /// That of the block being planned.
    mask: Mask,
}

/// Gives for each innermost loop how many turns it now takes at once, or why it does not.
pub fn run(graph: &mut Graph, cfg: &Cfg, loops: &[Loop]) -> Vec<(Origin, Planned<usize>)> {
    let mut outcomes = Vec::new();
    for analysis in loops {
        let begin = cfg.blocks[analysis.body[0]].begin;
        let outcome = plan(graph, cfg, analysis).map(|plan| {
            let width = plan.width;
            graph.vector_loops.insert(begin, plan);
            width
        });
        outcomes.push((graph[begin].origin, outcome));
    }
    outcomes
}

fn plan(graph: &mut Graph, cfg: &Cfg, analysis: &Loop) -> Planned<VectorLoop> {
    let Loop { body, inside, .. } = analysis;
    if inside.iter().any(|&node| graph[node].op.is_call()) {
        return Err("it makes a call");
    }
    if inside.len() > MOST_NODES {
        return Err("it is too long");
    }
    let mut planner = Planner {
        graph,
        cfg,
        analysis,
        inside,
        plan: VectorLoop::default(),
        sorts: Vec::new(),
        is_partial: Vec::new(),
        steps_of_nodes: FxHashMap::default(),
        accesses: Vec::new(),
        mask: None,
    };
    let carried = planner.find_counters(&cfg.blocks[body[0]].phis)?;
    planner.begin_reductions(&carried)?;
    planner.walk(body)?;
    planner.end_reductions(&carried)?;
    planner.find_hazards()?;
    Ok(planner.plan)
}

impl Planner<'_> {
    fn walk(&mut self, body: &[BlockId]) -> Planned<()> {
        let (cfg, back_edge) = (self.cfg, self.analysis.back_edge);
        // By block, the lanes in it. A branch says that of its outcomes.
        let mut masks: FxHashMap<BlockId, Mask> = FxHashMap::default();
        for &id in body {
            let block = &cfg.blocks[id];
            if self.graph[block.begin].op == Op::Merge {
                let ways: Vec<Mask> = block.predecessors.iter().map(|before| masks[before]).collect();
                for &phi in &block.phis {
                    self.merge_values(phi, &ways)?;
                }
                let any = ways.into_iter().reduce(|a, b| Some(self.add(Step::Binary(BinaryOp::Or, a?, b?))));
                masks.insert(id, if cfg.dominates(id, back_edge) { None } else { any.flatten() });
            }
            self.mask = *masks.entry(id).or_default();
            for &node in &block.nodes {
                if !self.graph[node].op.is_pure() {
                    self.pinned(node)?;
                }
            }
            let Some(end) = block.end else { continue };
            let (Op::Branch { .. }, &[yes, no]) = (self.graph[end].op, &block.successors[..]) else {
                return Err("it has a switch");
            };
            let condition = self.graph[end].value(0);
            if body.contains(&yes) && body.contains(&no) {
                let holds = self.lanes_as(condition, Rep::Bit)?;
                let fails = self.not(holds);
                masks.extend([(yes, Some(self.masked(holds))), (no, Some(self.masked(fails)))]);
            } else {
                self.require(condition, body.contains(&yes))?;
                masks.extend([(yes, self.mask), (no, self.mask)]);
            }
        }
        Ok(())
    }

    fn merge_values(&mut self, phi: NodeId, ways: &[Mask]) -> Planned<()> {
        let sort = lanes::sort_of(self.graph[phi].rep).ok_or(lanes::NOT_A_NUMBER)?;
        let mut merged = self.lanes_as(self.graph[phi].value(0), sort)?;
        for (index, &way) in ways.iter().enumerate().skip(1) {
            let value = self.lanes_as(self.graph[phi].value(index), sort)?;
            merged = way.map_or(value, |mask| self.select(mask, value, merged));
        }
        self.steps_of_nodes.insert(phi, merged);
        Ok(())
    }

    fn pinned(&mut self, id: NodeId) -> Planned<()> {
        let first = self.graph[id].values().first().copied().unwrap_or(id);
        let step = match self.graph[id].op {
            // The vector loop is over within 2³¹ turns, and some loop after it polls.
            Op::Poll | Op::Refine(_) | Op::RefineRange(_) => return Ok(()),
            // A stream that has a hole stops the loop.
            Op::Check(Condition::NotHole) => return self.lanes(first).map(drop),
            Op::Check(Condition::Holds(outcome, _)) => return self.require(first, outcome),
            Op::CheckBounds => return self.check_bounds(first, self.graph[id].value(1)),
            Op::Checked { op, minus_zero } => match self.affine(id) {
                Some(_) => return Ok(()),
                None => self.checked(id, op, minus_zero)?,
            },
            Op::Check(Condition::Int32) => {
                let number = self.lanes(first)?;
                self.exact_int(number)?
            }
            Op::Check(Condition::Number | Condition::NumberOrOddball) => self.lanes_as(first, Rep::Float64)?,
            Op::LoadTyped(..) | Op::LoadElement(_) => self.load(id)?,
            Op::StoreTyped(..) | Op::StoreElement { .. } => return self.store(id),
            Op::Check(Condition::Maps(_)) | Op::HasMap(_) => return Err("it checks a map in each turn"),
            Op::LoadField(_) | Op::StoreField { .. } => {
                return Err("it uses a property or an outer variable in each turn");
            }
            op if op.may_collect() => return Err("it allocates, or reads strings"),
            _ => return Err(lanes::NO_VECTOR_FORM),
        };
        self.steps_of_nodes.insert(id, step);
        Ok(())
    }

    /// Every lane of the current block must find that `condition` has this outcome.
    fn require(&mut self, condition: NodeId, outcome: bool) -> Planned<()> {
        if self.mask.is_none() && self.limit_by(condition, outcome) {
            return Ok(());
        }
        let holds = self.lanes_as(condition, Rep::Bit)?;
        let fails = if outcome { self.not(holds) } else { holds };
        self.stop_if(fails);
        Ok(())
    }

    fn masked(&mut self, lanes: StepId) -> StepId {
        let Some(mask) = self.mask else { return lanes };
        self.add(Step::Binary(BinaryOp::And, mask, lanes))
    }

    fn stop_if(&mut self, lanes: StepId) {
        let stop = self.masked(lanes);
        self.plan.stops.push(stop);
    }

    /// The value behind the loop's own checks of it that change no representation.
    fn source(&self, mut node: NodeId) -> NodeId {
        while self.inside.contains(&node)
            && let Op::Refine(_) | Op::RefineRange(_) | Op::CheckBounds | Op::Check(Condition::NotHole) =
                self.graph[node].op
        {
            node = self.graph[node].value(0);
        }
        node
    }
}
