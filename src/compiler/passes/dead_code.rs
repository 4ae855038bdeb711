//! Spreads `Dead` along control and effect edges, and removes merges and phis with nothing to merge.

use crate::compiler::graph::cfg::effect_phi;
use crate::compiler::graph::reducer::{GraphReducer, Reducer, Reduction};
use crate::compiler::graph::{EdgeKind, Graph, NodeId, Op};

pub struct DeadCodeElimination;

pub fn run(graph: &mut Graph) {
    GraphReducer::run(graph, &mut [&mut DeadCodeElimination]);
}

impl Reducer for DeadCodeElimination {
    fn reduce(&mut self, editor: &mut GraphReducer<'_>, id: NodeId) -> Reduction {
        let graph = &mut *editor.graph;
        let (node, dead) = (&graph[id], graph.dead);
        match node.op {
            Op::End if node.inputs().contains(&dead) => {
                let live: Vec<NodeId> = node.inputs().iter().copied().filter(|&input| input != dead).collect();
                graph.set_inputs(id, &live);
                Reduction::ChangedInPlace
            }
            Op::Merge | Op::Loop => reduce_merge(editor, id),
            _ if node.control() == Some(dead) => Reduction::Replace(dead),
            Op::KeepAlive if node.control().is_some_and(|merge| graph[merge].op != Op::Loop) => {
                Reduction::Replace(dead)
            }
            Op::EffectPhi => {
                if let Some(merge) = node.control()
                    && node.inputs_of(EdgeKind::Effect).contains(&dead)
                {
                    editor.revisit(merge);
                }
                Reduction::NoChange
            }
            Op::Phi => only_input(graph, id).map_or(Reduction::NoChange, Reduction::Replace),
            _ if node.effect() == Some(dead) => Reduction::Replace(dead),
            _ => Reduction::NoChange,
        }
    }
}

/// The one value that a phi can have. A turn of a loop that only checks the phi does not change it.
fn only_input(graph: &Graph, phi: NodeId) -> Option<NodeId> {
    let mut others = graph[phi].values().iter().copied().filter(|&input| graph.identity(input) != phi);
    let first = others.next().filter(|&first| first != graph.dead)?;
    others.all(|other| other == first).then_some(first)
}

fn reduce_merge(editor: &mut GraphReducer<'_>, merge: NodeId) -> Reduction {
    let graph = &*editor.graph;
    let effects = effect_phi(graph, merge).map_or(&[][..], |phi| graph[phi].inputs_of(EdgeKind::Effect));
    let is_live =
        |&index: &usize| graph[merge].inputs()[index] != graph.dead && effects.get(index) != Some(&graph.dead);
    let live: Vec<usize> = (0..graph[merge].inputs().len()).filter(is_live).collect();
    if live.is_empty() || (graph[merge].op == Op::Loop && live[0] != 0) {
        return Reduction::Replace(graph.dead);
    }
    if live.len() == graph[merge].inputs().len() && live.len() > 1 {
        return Reduction::NoChange;
    }
    let mut phis: Vec<NodeId> = graph
        .uses(merge)
        .map(|(user, _)| user)
        .filter(|&user| matches!(graph[user].op, Op::Phi | Op::EffectPhi))
        .collect();
    phis.sort_unstable();
    phis.dedup();
    let kept = |graph: &Graph, node: NodeId| -> Vec<NodeId> {
        live.iter().map(|&index| graph[node].inputs()[index]).collect()
    };
    for phi in phis {
        let mut inputs = kept(editor.graph, phi);
        if let [only] = inputs[..] {
            editor.replace(phi, only);
        } else {
            inputs.push(merge);
            editor.graph.set_inputs(phi, &inputs);
        }
    }
    match kept(editor.graph, merge)[..] {
        [only] => Reduction::Replace(only),
        ref inputs => {
            editor.graph.set_inputs(merge, inputs);
            Reduction::ChangedInPlace
        }
    }
}
