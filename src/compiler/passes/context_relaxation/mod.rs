//! Gives each call the outermost context of its realm, since a realm is all that it wants of one.
//!
//! The builder gives every call the current context. Once they let go of an inner context, only
//! frame states hold it, and escape analysis can remove it. Frame states are never edited.

use fanjet_runtime::bytecode::ContextKind;

use crate::compiler::graph::frame_state::{ContextCallingMode, FrameType};
use crate::compiler::graph::memory::{Place, Shape};
use crate::compiler::graph::op::Generic;
use crate::compiler::graph::reducer::{GraphReducer, Reducer, Reduction};
use crate::compiler::graph::{EdgeKind, Graph, NodeId, Op};

/// One call's change of context. Later passes may remove the nodes, so their operators are kept too.
#[derive(Clone, Copy, Debug)]
pub struct Relaxation {
    pub call: NodeId,
    pub from: (NodeId, Op),
    pub to: (NodeId, Op),
}

pub fn run(graph: &mut Graph) -> Vec<Relaxation> {
    let mut relaxer = ContextRelaxer { relaxed: Vec::new() };
    GraphReducer::run(graph, &mut [&mut relaxer]);
    relaxer.relaxed
}

struct ContextRelaxer {
    relaxed: Vec<Relaxation>,
}

impl Reducer for ContextRelaxer {
    fn reduce(&mut self, editor: &mut GraphReducer<'_>, node: NodeId) -> Reduction {
        let graph = &mut *editor.graph;
        let (Some(original), Some(state)) = (graph[node].context(), graph[node].frame_state()) else {
            return Reduction::NoChange;
        };
        let mut context = outermost_frame_context(graph, state).unwrap_or(original);
        while let Some(outer) = step_outward(graph, context) {
            context = outer;
        }
        if context == original {
            return Reduction::NoChange;
        }
        graph.set_edge(node, EdgeKind::Context, context);
        let [from, to] = [original, context].map(|context| (context, graph[context].op));
        self.relaxed.push(Relaxation { call: node, from, to });
        Reduction::ChangedInPlace
    }
}

/// The context of the outermost frame that is known to share the innermost one's realm.
fn outermost_frame_context(graph: &Graph, state: NodeId) -> Option<NodeId> {
    let mut context = None;
    for frame in graph.frame_state(state)?.chain() {
        let Some(function) = frame.info.function else { break };
        if function.frame_type == FrameType::JavaScriptFunction {
            context = Some(frame.context);
            if function.mode == ContextCallingMode::ChangesNativeContext {
                break;
            }
        }
    }
    context
}

/// A context of the same realm that exists before this one. Parameters and constants have none.
fn step_outward(graph: &Graph, context: NodeId) -> Option<NodeId> {
    let node = &graph[context];
    let steps = match node.op {
        Op::Allocate(Shape::Context(kind, _)) => kind != ContextKind::Script,
        Op::Generic(Generic::NewContext { .. } | Generic::CloneContext) => true,
        Op::LoadField(access) => access.place == Place::ContextParent,
        // Only a loop's entry comes before the phi on every path.
        _ => graph.is_loop_phi(context),
    };
    steps.then(|| node.value(0))
}

#[cfg(test)]
mod tests;
