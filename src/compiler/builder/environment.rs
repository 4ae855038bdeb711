//! The abstract state of one path, and how paths split and join.

use std::ops::{Index, IndexMut};

use fanjet_runtime::bytecode::Reg;
use smallvec::{SmallVec, smallvec};

use super::{Builder, Ended, Flow};
use crate::compiler::access_info::Maps;
use crate::compiler::graph::{Graph, NodeId, Op};
use crate::compiler::typer;

/// The maps of at most this many objects are remembered.
const MOST_EXPECTED_MAPS: usize = 12;

#[derive(Clone)]
pub(super) struct Environment {
    pub registers: Vec<NodeId>,
    pub effect: NodeId,
    pub control: NodeId,
    /// A frame state since which nothing has happened that running again would repeat. Checks share
    /// it, and so share an exit.
    pub checkpoint: Option<NodeId>,
    /// The maps that some objects should have here. Code checks all the same, so this may be wrong.
    pub expected_maps: Vec<(NodeId, Maps)>,
}

impl Index<Reg> for Environment {
    type Output = NodeId;

    fn index(&self, reg: Reg) -> &NodeId {
        &self.registers[reg.index()]
    }
}

impl IndexMut<Reg> for Environment {
    fn index_mut(&mut self, reg: Reg) -> &mut NodeId {
        &mut self.registers[reg.index()]
    }
}

impl Environment {
    pub fn at_start(graph: &Graph) -> Environment {
        Environment {
            registers: Vec::new(),
            effect: graph.start,
            control: graph.start,
            checkpoint: None,
            expected_maps: Vec::new(),
        }
    }

    /// Anything may have happened to the heap.
    pub fn forget_unstable_maps(&mut self) {
        self.expected_maps.retain(|(_, maps)| maps.iter().all(|map| map.is_stable()));
    }
}

/// The paths of one operation that have finished, each with its result.
pub(super) type Outcomes = Vec<(Environment, NodeId)>;

impl Builder<'_> {
    pub(super) fn is_reachable(&self) -> bool {
        self.env.control != self.graph.dead
    }

    /// Takes the current path away, leaving none.
    pub(super) fn suspend(&mut self) -> Environment {
        let none = Environment { control: self.graph.dead, ..Environment::at_start(&self.graph) };
        std::mem::replace(&mut self.env, none)
    }

    pub(super) fn jump_to(&mut self, pc: u32) {
        if self.is_reachable() {
            let path = self.suspend();
            self.frame.pending.entry(pc).or_default().push(path);
        }
    }

    /// Joins the paths that lead to an instruction, and says whether there are any.
    pub(super) fn arrive_at(&mut self, pc: u32) -> bool {
        self.move_to(pc);
        if self.frame.pending.contains_key(&pc) {
            self.jump_to(pc);
            let paths = self.frame.pending.remove(&pc).unwrap_or_default();
            let paths = self.without_decided(paths);
            let liveness = self.frame.liveness.clone();
            self.merge(paths, liveness.before(pc).iter());
        }
        self.is_reachable()
    }

    /// Makes the current path the merge of `paths`. Only the `live` registers mean anything after.
    pub(super) fn merge(&mut self, mut paths: Vec<Environment>, live: impl Iterator<Item = Reg>) {
        if paths.len() <= 1 {
            self.env = paths.pop().unwrap_or_else(|| self.suspend());
            return;
        }
        let each =
            |part: &dyn Fn(&Environment) -> NodeId| -> SmallVec<[NodeId; 4]> { paths.iter().map(part).collect() };
        let control = self.graph.add(Op::Merge, &each(&|path| path.control));
        let mut effects = each(&|path| path.effect);
        effects.push(control);
        let mut merged = Environment {
            registers: vec![self.graph.undefined(); paths[0].registers.len()],
            effect: self.graph.add(Op::EffectPhi, &effects),
            control,
            checkpoint: paths[0].checkpoint.filter(|&first| paths.iter().all(|path| path.checkpoint == Some(first))),
            expected_maps: paths[0].expected_maps.clone(),
        };
        merged.expected_maps.retain(|expected| paths.iter().all(|path| path.expected_maps.contains(expected)));
        for reg in live {
            merged[reg] = self.phi(each(&|path| path[reg]), control);
        }
        self.env = merged;
    }

    /// Paths that differ only in how far they have checked one value need no phi.
    fn phi(&mut self, mut values: SmallVec<[NodeId; 4]>, merge: NodeId) -> NodeId {
        if values.iter().all(|&value| value == values[0]) {
            return values[0];
        }
        let graph = &self.graph;
        let forms = |value: NodeId| {
            std::iter::successors(Some(value), |&form| graph[form].op.is_refinement().then(|| graph[form].value(0)))
        };
        if let Some(shared) =
            forms(values[0]).find(|&form| values[1..].iter().all(|&other| forms(other).any(|it| it == form)))
        {
            return shared;
        }
        values.push(merge);
        let phi = self.graph.add(Op::Phi, &values);
        self.graph[phi].ty = typer::type_of(&self.graph, phi);
        phi
    }

    /// Ends one path of an operation.
    pub(super) fn finish(&mut self, outcomes: &mut Outcomes, result: Flow) {
        let path = self.suspend();
        if let Ok(value) = result
            && path.control != self.graph.dead
        {
            outcomes.push((path, value));
        }
    }

    /// Continues after all the paths of an operation, with its result.
    pub(super) fn join(&mut self, outcomes: Outcomes) -> Flow {
        let registers = outcomes.first().ok_or(Ended)?.0.registers.len() as u16;
        Ok(self.join_revocably(outcomes, |builder, outcomes| {
            let (paths, values): (Vec<Environment>, SmallVec<[NodeId; 4]>) = outcomes.into_iter().unzip();
            builder.merge(paths, (0..registers).map(Reg));
            builder.phi(values, builder.env.control)
        }))
    }

    /// Splits the path. The current one goes on where `condition` is true, and the result where it
    /// is false. Either may be unreachable.
    pub(super) fn split(&mut self, condition: NodeId, unlikely: bool) -> Environment {
        let mut other = self.env.clone();
        match self.known(condition).and_then(|value| value.as_boolean()) {
            _ if !self.is_reachable() => {}
            Some(true) => other.control = self.graph.dead,
            Some(false) => self.env.control = self.graph.dead,
            None => {
                let negated = self.graph[condition].op == Op::Not && !unlikely;
                let tested = if negated { self.graph[condition].value(0) } else { condition };
                let branch = self.graph.add(Op::Branch { unlikely }, &[tested, self.env.effect, self.env.control]);
                self.env.control = self.graph.add(Op::If(!negated), &[branch]);
                other.control = self.graph.add(Op::If(negated), &[branch]);
            }
        }
        other
    }

    /// Builds `body` on the side where `condition` holds, and goes on with the other side.
    pub(super) fn case(
        &mut self,
        condition: NodeId,
        unlikely: bool,
        outcomes: &mut Outcomes,
        body: impl FnOnce(&mut Self) -> Flow,
    ) {
        let other = self.split(condition, unlikely);
        self.otherwise(outcomes, body);
        self.env = other;
    }

    /// Builds the last path of an operation.
    pub(super) fn otherwise(&mut self, outcomes: &mut Outcomes, body: impl FnOnce(&mut Self) -> Flow) {
        let result = if self.is_reachable() { body(self) } else { Err(Ended) };
        self.finish(outcomes, result);
    }

    pub(super) fn choose(
        &mut self,
        condition: NodeId,
        then: impl FnOnce(&mut Self) -> Flow,
        or: impl FnOnce(&mut Self) -> Flow,
    ) -> Flow {
        let mut outcomes = Outcomes::new();
        self.case(condition, false, &mut outcomes, then);
        self.otherwise(&mut outcomes, or);
        self.join(outcomes)
    }

    /// Lets the rest of this path see a value through a check of it.
    pub(super) fn refine_registers(&mut self, value: NodeId, refined: NodeId) {
        for held in self.env.registers.iter_mut().filter(|held| **held == value) {
            *held = refined;
        }
    }

    pub(super) fn expect_maps(&mut self, object: NodeId, maps: Maps) {
        let (object, expected) = (self.graph.identity(object), &mut self.env.expected_maps);
        expected.retain(|(other, _)| *other != object);
        if expected.len() == MOST_EXPECTED_MAPS {
            expected.remove(0);
        }
        expected.push((object, maps));
    }

    pub(super) fn expected_maps(&self, object: NodeId) -> Option<Maps> {
        let identity = self.graph.identity(object);
        let noted = self.env.expected_maps.iter().find(|(other, _)| *other == identity).map(|(_, maps)| maps.clone());
        noted.or_else(|| Some(smallvec![self.known(object)?.as_object()?.map()]))
    }
}
