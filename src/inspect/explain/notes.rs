//! What the report says under a line of source: the compiler's decisions there, and transitions.

use fanjet_runtime::bytecode::Operand;
use fanjet_runtime::script::Location;
use serde::Serialize;

use super::places::Place;
use super::{Recorder, index, shorten};
use crate::compiler::graph::memory::Shape;
use crate::compiler::graph::op::Generic;
use crate::compiler::graph::{NodeId, Op, Origin};
use crate::compiler::{Compiled, Decision, Relaxation};
use crate::tiering::Unit;

const MOST_NOTES: usize = 15_000;

#[derive(PartialEq, Eq, Hash, Serialize)]
pub struct Note {
    pub place: Place,
    pub kind: &'static str,
    /// Such as a callee, a number of cases, or the elements kind before.
    pub subject: String,
    /// Such as a reason, or the elements kind after.
    pub detail: String,
}

#[derive(Default, Serialize)]
pub struct Occurrences {
    pub count: u64,
    /// The last one that decided so, and the node in it.
    compile: Option<usize>,
    node: Option<usize>,
}

fn context_words((node, op): (NodeId, Op)) -> String {
    let words = match op {
        Op::Allocate(Shape::Context(kind, _)) => format!("a new {kind:?} context").to_lowercase(),
        Op::Generic(Generic::NewContext { .. } | Generic::CloneContext) => "a new context".to_owned(),
        Op::Constant(_) => return "the constant context of its function".to_owned(),
        Op::Phi => "the context of a loop's turn".to_owned(),
        _ => "a context that exists already".to_owned(),
    };
    format!("{words} (n{})", node.index())
}

impl Recorder {
    pub(super) fn note(
        &mut self,
        at: Option<Location>,
        kind: &'static str,
        words: [&str; 2],
    ) -> Option<&mut Occurrences> {
        let [subject, detail] = words.map(|word| shorten(word.to_owned()));
        let note = Note { place: self.places.place(at?), kind, subject, detail };
        if self.notes.len() >= MOST_NOTES && !self.notes.contains_key(&note) {
            self.omitted.notes += 1;
            return None;
        }
        let seen = self.notes.entry(note).or_default();
        seen.count += 1;
        Some(seen)
    }

    pub(super) fn note_compile(&mut self, unit: &Unit, Compiled { graph, summary, .. }: &Compiled) {
        let mut note = |origin: Origin, kind: &'static str, words: [&str; 2], node: Option<NodeId>| {
            if let Some(seen) = self.note(unit.location(origin), kind, words) {
                (seen.compile, seen.node) = (Some(index(&unit.subject)), node.map(NodeId::index));
            }
        };
        for &(origin, ref decision) in &summary.decisions {
            match decision {
                Decision::Inlined { callee } => note(origin, "inlined", [callee, ""], None),
                Decision::NotInlined { callee, reason } => note(origin, "not-inlined", [callee, reason], None),
                Decision::Polymorphic { cases } => note(origin, "polymorphic", [&cases.to_string(), ""], None),
                Decision::Megamorphic => note(origin, "megamorphic", ["", ""], None),
                Decision::GaveUp => note(origin, "gave-up", ["", ""], None),
                Decision::TransitionInserted { node, maps, access } => {
                    note(origin, "transition-inserted", [maps, access], Some(*node));
                }
            }
        }
        for &(origin, outcome) in &summary.loops {
            match outcome {
                Ok(width) => note(origin, "vector-loop", [&width.to_string(), ""], None),
                Err(reason) => note(origin, "scalar-loop", ["", reason], None),
            }
        }
        for &Relaxation { call, from, to } in summary.relaxations.iter().filter(|it| graph[it.call].op != Op::Dead) {
            let is_freed = matches!(from.1, Op::Allocate(_)) && graph[from.0].op == Op::Dead;
            let freed = if is_freed { format!("n{}", from.0.index()) } else { String::new() };
            let change = format!("from {} to {}", context_words(from), context_words(to));
            note(graph[call].origin, "relaxed", [&change, &freed], Some(call));
        }
        // The compiler has nothing to decide about a call with many targets, or about one that it will not split.
        for (function, inlined) in (0..).zip(&unit.functions) {
            let info = inlined.cell.info.get();
            let (Some(bytecode), Some(feedback)) = (info.bytecode.get(), inlined.cell.feedback.get()) else { continue };
            for (pc, instr) in (0..).zip(&bytecode.code) {
                instr.operands(|_, operand| {
                    let Operand::Site(site) = operand else { return };
                    let call = feedback.call(site);
                    if call.count != 0 && call.targets.len() != 1 {
                        note(Origin { function, pc }, "targets", [&call.targets.len().to_string(), ""], None);
                    }
                });
            }
        }
    }
}
