//! Checks what every phase must leave true of the graph. A failure is a bug in the compiler.

use fanjet_runtime::context::Context;
use fanjet_runtime::heap::Gc;
use fanjet_runtime::realm::Realm;

use super::cfg::{BlockId, Cfg, effect_phi};
use super::frame_state::{ContextCallingMode, FrameType};
use super::memory::Rep;
use super::types::{Kinds, Type};
use super::{EdgeKind, Graph, NodeId, Op, listing};

type Verdict = Result<(), &'static str>;

fn require(holds: bool, rule: &'static str) -> Verdict {
    if holds { Ok(()) } else { Err(rule) }
}

pub fn verify(graph: &Graph, phase: &str) {
    let fail = |node: NodeId, rule: &str, shown: String| {
        panic!("after {phase}, {}: {rule}\n{shown}", listing::label(graph, node))
    };
    let live = graph.live_nodes();
    for &node in live.iter().filter(|&&node| node != graph.start) {
        check_edges(graph, node)
            .and_then(|()| check_meaning(graph, node))
            .unwrap_or_else(|rule| fail(node, rule, String::new()));
    }
    let schedule = crate::compiler::scheduler::schedule(graph);
    let mut places = vec![None; graph.len()];
    for (id, block) in schedule.blocks.iter().enumerate() {
        for phi in &block.phis {
            places[phi.index()] = Some((id, 0));
        }
        for (node, position) in block.nodes.iter().chain(&block.end).zip(1..) {
            places[node.index()] = Some((id, position));
        }
    }
    for node in live {
        check_order(graph, &schedule, &places, node).unwrap_or_else(|rule| fail(node, rule, listing::listing(graph)));
    }
}

fn check_edges(graph: &Graph, id: NodeId) -> Verdict {
    let node = &graph[id];
    for (index, &input) in node.inputs().iter().enumerate() {
        let op = graph[input].op;
        let fits = match node.edge_kind(index) {
            EdgeKind::Value => op.has_value() || (op.is_state() && node.op.is_state()),
            EdgeKind::Context => op.has_value(),
            EdgeKind::FrameState => graph.frame_state(input).is_some(),
            EdgeKind::Effect => op == Op::Start || (graph[input].effect().is_some() && !op.ends_block()),
            EdgeKind::Control => match node.op {
                Op::End => op.ends_block() || op == Op::KeepAlive,
                Op::If(_) => matches!(op, Op::Branch { .. }),
                Op::Case(_) => matches!(op, Op::Switch { .. }),
                _ => op.begins_block(),
            },
        };
        require(fits, "an input is dead or of the wrong sort")?;
    }
    require(node.op.takes(node.values().len()), "it has not as many values as its row says")?;
    match node.op {
        Op::Merge | Op::Loop => {
            require(node.inputs().len() >= 2 && effect_phi(graph, id).is_some(), "a merge is degenerate")
        }
        Op::Phi | Op::EffectPhi => {
            let merge = node.control().map_or(0, |merge| graph[merge].inputs().len());
            require(node.inputs().len() == merge + 1, "a phi has not one input for each of its merge's")
        }
        _ => Ok(()),
    }
}

fn realm_of(graph: &Graph, node: NodeId) -> Gc<Realm> {
    let constant = graph[node].constant().and_then(|value| value.cast::<Context>());
    constant.map_or(graph.functions[graph[node].origin.function as usize].cell.realm, |context| context.realm)
}

fn check_meaning(graph: &Graph, id: NodeId) -> Verdict {
    let node = &graph[id];
    if let Some(context) = node.context() {
        require(realm_of(graph, context) == realm_of(graph, id), "its context is not of its frame's realm")?;
    }
    if node.op == Op::Convert {
        let allowed = match node.rep {
            Rep::Tagged => Type::ANY_OR_HOLE,
            Rep::Int32 => Type::INT32,
            Rep::Int64 => Type::SAFE_INTEGER,
            Rep::Float64 => Type::NUMBER.union(Type::of(Kinds::HOLE)),
            Rep::Bit => Type::BOOLEAN,
            Rep::BigInt64 => Type::of(Kinds::BIG_INT64),
            Rep::BigUint64 => Type::of(Kinds::BIG_UINT64),
        };
        require(graph[node.value(0)].ty.is(allowed), "its input's type does not prove the conversion exact")?;
    }
    if let Some(frame) = graph.frame_state(id)
        && node.op != Op::StateWithObjects
        && let Some(function) = frame.info.function
    {
        let fits = frame.parameters.len() <= usize::from(function.parameter_count) + 1
            && frame.locals.len() <= usize::from(function.local_count);
        require(fits, "it has more values than its frame has room for")?;
    }
    let is_function =
        |frame: &super::frame_state::FrameState<'_>| frame.frame_type() == Some(FrameType::JavaScriptFunction);
    if let Some(frame) = graph.frame_state(id).filter(is_function)
        && let Some(caller) = frame.chain().skip(1).find(is_function)
        && ![frame.context, caller.context].iter().any(|&context| graph[context].op.is_state())
    {
        let maintains =
            frame.info.function.is_some_and(|function| function.mode == ContextCallingMode::MaintainsNativeContext);
        require(
            !maintains || realm_of(graph, frame.context) == realm_of(graph, caller.context),
            "it claims to keep its caller's realm",
        )?;
    }
    Ok(())
}

fn check_order(graph: &Graph, schedule: &Cfg, places: &[Option<(BlockId, usize)>], id: NodeId) -> Verdict {
    let node = &graph[id];
    let Some((block, position)) = places[id.index()] else {
        return require(
            node.effect().is_none() || matches!(node.op, Op::EffectPhi | Op::KeepAlive),
            "it is on no block's effect chain",
        );
    };
    let precedes = |input: NodeId, block: BlockId, position: usize| match places[input.index()] {
        Some((from, before)) => {
            if from == block {
                before < position
            } else {
                schedule.dominates(from, block)
            }
        }
        None => matches!(graph[input].op, Op::Constant(_) | Op::VirtualObject(_)),
    };
    let mut ordered = node.values().iter().chain(&node.context()).enumerate().all(|(index, &input)| match node.op {
        Op::Phi => precedes(input, schedule.blocks[block].predecessors[index], usize::MAX),
        _ => precedes(input, block, position),
    });
    if let Some(state) = node.deopt_state() {
        graph.state_values(state, &mut |input| ordered &= precedes(input, block, position));
    }
    require(ordered, "an input does not dominate it")
}
