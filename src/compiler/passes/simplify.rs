//! Types the whole graph, then removes the checks and branches that the types decide.
//!
//! Afterwards equal pure nodes are one node, and no value has the empty type.

use fanjet_runtime::bytecode::BinaryOp;

use smallvec::SmallVec;

use super::dead_code::DeadCodeElimination;
use crate::compiler::graph::op::Condition;
use crate::compiler::graph::reducer::{GraphReducer, Reducer, Reduction};
use crate::compiler::graph::types::Kinds;
use crate::compiler::graph::{Graph, NodeId, Op};
use crate::compiler::{fold, typer};

pub fn run(graph: &mut Graph, loop_ranges: bool) {
    typer::retype(graph, loop_ranges);
    GraphReducer::run(graph, &mut [&mut DeadCodeElimination, &mut Folding, &mut ControlFolding]);
    graph.trim();
}

struct Folding;

impl Reducer for Folding {
    fn reduce(&mut self, editor: &mut GraphReducer<'_>, id: NodeId) -> Reduction {
        let graph = &mut *editor.graph;
        let op = graph[id].op;
        if !(op.has_value() || matches!(op, Op::Check(_)))
            || op.is_call()
            || matches!(op, Op::Constant(_))
            || graph[id].inputs().contains(&graph.dead)
        {
            return Reduction::NoChange;
        }
        let narrowed = graph[id].ty.intersect(typer::type_of(graph, id));
        // A loop's phis could keep narrowing one another by a step at a time.
        let mut changed = !graph.is_loop_phi(id) && std::mem::replace(&mut graph[id].ty, narrowed) != narrowed;
        let inputs = SmallVec::<[NodeId; 8]>::from_slice(graph[id].values());
        let constant = if op.deopt_reason().is_none() { graph[id].ty.single_value() } else { None };
        let replacement = constant.map(|value| graph.constant(value)).or_else(|| fold::simpler(graph, op, &inputs));
        if let Some(other) =
            replacement.or_else(|| op.is_pure().then(|| graph.representative(id))).filter(|&other| other != id)
        {
            return Reduction::Replace(other);
        }
        match op {
            Op::Checked { op, minus_zero: true } if !may_give_minus_zero(graph, op, &inputs) => {
                graph[id].op = Op::Checked { op, minus_zero: false };
                changed = true;
            }
            Op::Check(Condition::NumberOrOddball) if !graph[inputs[0]].ty.maybe(Kinds::ODDBALL) => {
                graph[id].op = Op::Check(Condition::Number);
                changed = true;
            }
            _ => {}
        }
        if changed { Reduction::ChangedInPlace } else { Reduction::NoChange }
    }
}

fn may_give_minus_zero(graph: &Graph, op: BinaryOp, inputs: &[NodeId]) -> bool {
    typer::arithmetic(op, graph[inputs[0]].ty, graph[inputs[1]].ty).maybe(Kinds::MINUS_ZERO)
}

struct ControlFolding;

impl Reducer for ControlFolding {
    fn reduce(&mut self, editor: &mut GraphReducer<'_>, id: NodeId) -> Reduction {
        let graph = &mut *editor.graph;
        let node = &graph[id];
        let (Some(effect), Some(control), false) = (node.effect(), node.control(), node.inputs().contains(&graph.dead))
        else {
            return Reduction::NoChange;
        };
        let operand = node.values().first().and_then(|&input| fold::constant(graph, input));
        let taken = match (node.op, operand) {
            (Op::Branch { .. }, Some(value)) => Op::If(value == true.into()),
            (Op::Switch { first, count }, Some(value)) => {
                Op::Case(value.as_int().map_or(count, |value| (value.wrapping_sub(first) as u32).min(count)))
            }
            (op, _) if op.has_value() && node.ty.is_none() => {
                let stop = match op.deopt_reason().zip(node.frame_state()) {
                    Some((reason, state)) => graph.add(Op::Deoptimize(reason), &[state, effect, control]),
                    None => graph.add(Op::Unreachable, &[effect, control]),
                };
                graph.append_input(graph.end, stop);
                editor.revisit(editor.graph.end);
                return Reduction::Replace(editor.graph.dead);
            }
            _ => return Reduction::NoChange,
        };
        let outcomes: Vec<NodeId> = graph.uses(id).map(|(outcome, _)| outcome).collect();
        for outcome in outcomes {
            editor.replace(outcome, if editor.graph[outcome].op == taken { control } else { editor.graph.dead });
        }
        Reduction::Replace(editor.graph.dead)
    }
}
