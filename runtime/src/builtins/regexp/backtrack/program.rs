//! Turns a tree into steps, each of which knows the units that a match through it can go on with.

use std::ops::Range;
use std::rc::Rc;

use super::set::{END, LINE_ENDS, Set, Table, WIDE};
use super::syntax::{Anchor, Count, Node, UNBOUNDED, parse};
use crate::string::Units;

/// Counted loops are unrolled. A longer source, or a tree with more nodes after that, is left to regress.
const MAX_SIZE: usize = 4000;

pub enum Op {
    One(Rc<Set>),
    /// A loop over one set. It `gives_back` units only if what follows could start with one of them.
    Run {
        set: Rc<Set>,
        count: Count,
        gives_back: bool,
    },
    Anchor(Anchor),
    Reference(usize),
    /// Goes to the first step, and to the second if that fails.
    Fork(usize, usize),
    Jump(usize),
    /// Puts the position in a slot. Each group has two, and loops have the rest.
    Save(usize),
    Clear(Range<usize>),
    /// Fails a turn of a loop that is still at the position in this slot.
    RequireProgress(usize),
    /// Its body comes next, and ends with `Accept`.
    Look {
        back: u32,
        is_negated: bool,
        after: usize,
    },
    Accept,
}

pub struct Step {
    pub op: Op,
    /// No match goes through this step if the next unit is not one of these.
    pub starts: Table,
}

pub struct Program {
    pub(super) steps: Vec<Step>,
    pub(super) groups: usize,
    pub(super) slots: usize,
    /// An anchor that every match starts with, which the search tests before it makes an attempt.
    pub(super) leading_anchor: Option<Anchor>,
    /// The set of an unbounded loop that comes first after that. If the match fails at the start of
    /// a run of it, it fails inside the run too, where the loop has only some of the same ends to try.
    pub(super) leading_run: Option<Rc<Set>>,
}

impl Program {
    /// For a valid pattern. If it is a Unicode one, the program is only for Latin-1 text.
    pub fn new(source: Units<'_>, flags: regress::Flags) -> Option<Program> {
        let mut budget = MAX_SIZE.checked_sub(source.len()).map(|_| MAX_SIZE)?;
        let (tree, groups) = parse(source, flags)?;
        let mut program =
            Program { steps: Vec::new(), groups, slots: 2 * groups, leading_anchor: None, leading_run: None };
        program.emit(&tree, &mut budget)?;
        program.add(Op::Accept);
        program.find_starts();
        program.simplify_runs();
        program.find_leaders();
        Some(program)
    }

    pub fn outside_bytes(&self) -> usize {
        self.steps.len() * (size_of::<Step>() + size_of::<Set>())
    }

    fn add(&mut self, op: Op) -> usize {
        self.steps.push(Step { op, starts: [false; END + 1] });
        self.steps.len() - 1
    }

    /// A step to fill in once its target is known.
    fn reserve(&mut self) -> usize {
        self.add(Op::Accept)
    }

    fn emit(&mut self, node: &Node, budget: &mut usize) -> Option<()> {
        *budget = budget.checked_sub(1)?;
        match node {
            Node::One(set) => _ = self.add(Op::One(set.clone())),
            Node::Anchor(anchor) => _ = self.add(Op::Anchor(*anchor)),
            Node::Reference(number) => _ = self.add(Op::Reference(*number)),
            Node::Sequence(parts) => parts.iter().try_for_each(|part| self.emit(part, budget))?,
            Node::Choice(options) => {
                let ((last, others), mut exits) = (options.split_last()?, Vec::new());
                for option in others {
                    let fork = self.reserve();
                    self.emit(option, budget)?;
                    exits.push(self.reserve());
                    self.steps[fork].op = Op::Fork(fork + 1, self.steps.len());
                }
                self.emit(last, budget)?;
                exits.into_iter().for_each(|exit| self.steps[exit].op = Op::Jump(self.steps.len()));
            }
            Node::Group(number, body) => {
                self.add(Op::Save(2 * number));
                self.emit(body, budget)?;
                self.add(Op::Save(2 * number + 1));
            }
            Node::Repeat { body, count, groups } => match &**body {
                Node::One(set) => _ = self.add(Op::Run { set: set.clone(), count: *count, gives_back: true }),
                body => self.emit_loop(body, *count, groups, budget)?,
            },
            Node::Look { body, back, is_negated } => {
                let look = self.reserve();
                self.emit(body, budget)?;
                let after = self.add(Op::Accept) + 1;
                self.steps[look].op = Op::Look { back: *back, is_negated: *is_negated, after };
            }
        }
        Some(())
    }

    fn emit_loop(&mut self, body: &Node, count: Count, groups: &Range<usize>, budget: &mut usize) -> Option<()> {
        let mut turn = |program: &mut Program| {
            if count.max > 1 && !groups.is_empty() {
                program.add(Op::Clear(2 * groups.start..2 * groups.end));
            }
            program.emit(body, budget)
        };
        (0..count.min).try_for_each(|_| turn(self))?;
        let (mut forks, position) = (Vec::new(), body.can_be_empty().then_some(self.slots));
        self.slots += usize::from(position.is_some());
        for _ in 0..if count.max == UNBOUNDED { 1 } else { count.max.checked_sub(count.min)? } {
            forks.push(self.reserve());
            position.map(|slot| self.add(Op::Save(slot)));
            turn(self)?;
            position.map(|slot| self.add(Op::RequireProgress(slot)));
        }
        if count.max == UNBOUNDED {
            self.add(Op::Jump(forks[0]));
        }
        let exit = self.steps.len();
        for fork in forks {
            self.steps[fork].op = if count.is_greedy { Op::Fork(fork + 1, exit) } else { Op::Fork(exit, fork + 1) };
        }
        Some(())
    }

    /// Each pass carries the tables over one more level of backward jumps.
    fn find_starts(&mut self) {
        let either = |a: &Table, b: &Table| -> Table { std::array::from_fn(|at| a[at] | b[at]) };
        let at_end: Table = std::array::from_fn(|at| at == END);
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for at in (0..self.steps.len()).rev() {
                let from = |step: usize| &self.steps[step].starts;
                let starts = match &self.steps[at].op {
                    Op::Run { set, count, .. } if count.min == 0 => either(&set.table, from(at + 1)),
                    Op::One(set) | Op::Run { set, .. } => set.table,
                    Op::Anchor(Anchor::End) => at_end,
                    Op::Anchor(Anchor::LineEnd) => either(&at_end, &Set::new(LINE_ENDS, false, false).table),
                    Op::Anchor(_) | Op::Save(_) | Op::Clear(_) | Op::RequireProgress(_) => *from(at + 1),
                    Op::Fork(first, second) => either(from(*first), from(*second)),
                    Op::Jump(after) | Op::Look { after, .. } => *from(*after),
                    Op::Reference(_) | Op::Accept => [true; END + 1],
                };
                has_changed |= std::mem::replace(&mut self.steps[at].starts, starts) != starts;
            }
        }
    }

    fn simplify_runs(&mut self) {
        for at in 1..self.steps.len() {
            let follows = self.steps[at].starts;
            if let Op::Run { set, gives_back, .. } = &mut self.steps[at - 1].op {
                *gives_back = (0..=WIDE).any(|unit| set.table[unit] && follows[unit]);
            }
        }
    }

    fn find_leaders(&mut self) {
        let mut ops = self.steps.iter().map(|step| &step.op).filter(|op| !matches!(op, Op::Save(_))).peekable();
        if let Some(&&Op::Anchor(anchor)) = ops.peek() {
            self.leading_anchor = ops.next().and(Some(anchor));
        }
        if let Some(Op::Run { set, count, .. }) = ops.next()
            && count.max == UNBOUNDED
            && !ops.any(|op| matches!(op, Op::Reference(_)))
        {
            self.leading_run = Some(set.clone());
        }
    }
}
