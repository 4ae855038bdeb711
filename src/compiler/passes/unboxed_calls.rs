//! Gives the function a typed entry if that will pay, and calls others through theirs.
//!
//! A parameter is unboxed if feedback made the graph check it for a number and test it for nothing else.
//! The ordinary entry makes that check for every path. If it fails there, the function gives up its typed entry.

use std::cell::Cell;
use std::rc::Rc;

use rustc_hash::FxHashSet;

use crate::compiler::builder::LARGEST_INLINED;
use crate::compiler::graph::memory::Rep;
use crate::compiler::graph::op::{Condition, Parameter};
use crate::compiler::graph::typed_entry::{Signature, TypedEntry};
use crate::compiler::graph::types::Type;
use crate::compiler::graph::{Graph, NodeId, Op};
use crate::compiler::typer::held_as;
use crate::compiler::{Guess, Request};
use crate::options::Pass;

const MOST_PARAMETERS: u16 = 8;
/// A call's inputs are the callee, `this`, `new.target` and then the arguments.
const FIRST_ARGUMENT: usize = 3;

/// Returns how many calls it changed. The graph needs typing again if it has any typed entry.
pub fn run(graph: &mut Graph, request: &Request<'_>) -> u64 {
    let (nodes, own_cell) = (graph.live_nodes(), request.function.cell);
    if let Some(signature) = own_signature(graph, &nodes, request) {
        adopt(graph, &nodes, &signature);
        let earlier = request.history.typed_entry(own_cell).filter(|earlier| earlier.signature == signature);
        graph.own_entry = earlier.or_else(|| Some(Rc::new(TypedEntry { signature, address: Cell::new(0) })));
    }
    let mut changed = 0;
    for call in nodes {
        let Op::Call { target: Some(target) } = graph[call].op else { continue };
        let entry = match &graph.own_entry {
            Some(own) if target == own_cell => Some(own.clone()),
            _ => request.history.typed_entry(target).filter(|entry| entry.address.get() != 0),
        };
        if let Some(entry) = entry.filter(|entry| may_fit(graph, call, &entry.signature.parameters)) {
            // The branch to a handler looks for the exception among tagged values.
            let result = if graph[call].caught { Rep::Tagged } else { entry.signature.result };
            graph[call].op = Op::UnboxedCall { target, result };
            graph.typed_entries.insert(target, entry);
            changed += 1;
        }
    }
    changed
}

fn own_signature(graph: &Graph, nodes: &[NodeId], request: &Request<'_>) -> Option<Signature> {
    let (cell, info) = (request.function.cell, request.function.info());
    let code = info.bytecode.get()?;
    if request.osr.is_some()
        || info.parameter_count > MOST_PARAMETERS
        || code.reads_all_arguments()
        || nodes.iter().any(|&node| graph[node].op == Op::Parameter(Parameter::NewTarget))
        || request.history.has_given_up(cell, Guess::NumericArguments)
    {
        return None;
    }
    let mut parameters = vec![Rep::Tagged; info.parameter_count.into()];
    for &node in nodes {
        if let Op::Parameter(Parameter::Argument(index)) = graph[node].op {
            parameters[usize::from(index)] = parameter_rep(graph, node);
        }
    }
    let result = result_rep(graph, nodes, &parameters);
    let has = |rep: Rep| result == rep || parameters.contains(&rep);
    let is_recursive = nodes.iter().any(|&node| match graph[node].op {
        Op::Call { target: Some(target) } => graph.functions.iter().any(|function| function.cell == target),
        _ => false,
    });
    // Callers that do not know the function pay for one more call, and an int32's box is nearly free.
    let pays = if is_recursive || !request.options.runs(Pass::Inlining) {
        has(Rep::Float64) || has(Rep::Int32)
    } else {
        has(Rep::Float64) && code.code.len() > LARGEST_INLINED
    };
    pays.then_some(Signature { parameters, result })
}

fn parameter_rep(graph: &Graph, parameter: NodeId) -> Rep {
    let mut rep = Rep::Tagged;
    for (user, _) in graph.uses(parameter) {
        match graph[user].op {
            Op::Check(Condition::Number) => rep = Rep::Float64,
            Op::Check(Condition::Int32) if rep == Rep::Tagged => rep = Rep::Int32,
            Op::Check(Condition::Int32) | Op::Phi | Op::Return | Op::Call { .. } | Op::Allocate(_) => {}
            Op::StoreField { .. } | Op::StoreElement { .. } => {}
            op if op.is_state() => {}
            _ => return Rep::Tagged,
        }
    }
    rep
}

/// What a call of the function itself returns adds nothing to what its other paths do.
fn result_rep(graph: &Graph, nodes: &[NodeId], parameters: &[Rep]) -> Rep {
    let returns = nodes.iter().filter(|&&node| graph[node].op == Op::Return);
    let mut pending: Vec<NodeId> = returns.map(|&node| graph[node].value(0)).collect();
    let (mut seen, mut ty) = (FxHashSet::default(), Type::NONE);
    while let Some(id) = pending.pop() {
        let node = &graph[id];
        match node.op {
            _ if !seen.insert(id) => {}
            Op::Phi if !node.ty.is(Type::INT32) => pending.extend(node.values()),
            Op::Parameter(Parameter::Argument(index)) => ty = ty.union(held_as(parameters[usize::from(index)])),
            Op::Call { target } if target == Some(graph.functions[0].cell) && !node.caught => {
                if !may_fit(graph, id, parameters) {
                    return Rep::Tagged;
                }
            }
            _ => ty = ty.union(node.ty),
        }
    }
    [Rep::Int32, Rep::Float64].into_iter().find(|&rep| !ty.is_none() && ty.is(held_as(rep))).unwrap_or(Rep::Tagged)
}

fn may_fit(graph: &Graph, call: NodeId, parameters: &[Rep]) -> bool {
    let (new_target, arguments) = (graph[call].value(2), &graph[call].values()[FIRST_ARGUMENT..]);
    let fits = |(&rep, &argument): (&Rep, &NodeId)| !graph[argument].ty.intersect(held_as(rep)).is_none();
    graph[new_target].constant().is_some_and(|value| value.is_undefined())
        && parameters.iter().skip(arguments.len()).all(|&rep| rep == Rep::Tagged)
        && parameters.iter().zip(arguments).all(fits)
}

fn adopt(graph: &mut Graph, nodes: &[NodeId], signature: &Signature) {
    for &node in nodes {
        graph[node].op = match graph[node].op {
            Op::Parameter(Parameter::Argument(index)) => {
                Op::Parameter(Parameter::Typed(index, signature.parameters[usize::from(index)]))
            }
            Op::Return if signature.result != Rep::Tagged => Op::ReturnUnboxed(signature.result),
            op => op,
        };
    }
}
