//! Rewrites that need only a node's inputs and their types. The builder applies them as it goes,
//! and `simplify` again once more is known. Constants are computed by the runtime's own operators.

mod bigint;

use fanjet_runtime::bytecode::{BinaryOp, CompareOp, Test};
use fanjet_runtime::conversions::to_boolean;
use fanjet_runtime::function::{FeedbackCell, Function};
use fanjet_runtime::heap::Gc;
use fanjet_runtime::object::{Store, TypedArray};
use fanjet_runtime::operators;
use fanjet_runtime::value::{Value, double_to_int32};

use super::graph::memory::{Place, Shape};
use super::graph::op::{Condition, MathFn, UnaryOp};
use super::graph::types::{Kinds, Type};
use super::graph::{Graph, NodeId, Op};
use super::typer;

/// Values that equal nothing but their own bits.
pub const UNIQUE: Kinds = Kinds::ODDBALL.or(Kinds::OBJECT).or(Kinds::SYMBOL);

/// The simplest node for a pure operation.
pub fn pure(graph: &mut Graph, op: Op, inputs: &[NodeId]) -> NodeId {
    simpler(graph, op, inputs).unwrap_or_else(|| {
        let node = graph.pure(op, inputs);
        graph[node].ty.single_value().map_or(node, |value| graph.constant(value))
    })
}

/// The constant behind any checks of it.
pub fn constant(graph: &Graph, node: NodeId) -> Option<Value> {
    graph[graph.identity(node)].constant()
}

fn number(graph: &Graph, node: NodeId) -> Option<f64> {
    constant(graph, node)?.as_number()
}

/// The creation site of a closure, if the graph shows it.
pub fn closure_cell(graph: &Graph, node: NodeId) -> Option<Gc<FeedbackCell>> {
    match graph[node].op {
        Op::Constant(value) => value.cast::<Function>().map(|function| function.cell),
        Op::Check(Condition::Closure(cell)) => Some(cell),
        Op::Allocate(_) if graph[node].ty.within(Kinds::FUNCTION) => graph[graph[node].value(3)].constant()?.cast(),
        op if op.is_refinement() => closure_cell(graph, graph[node].value(0)),
        _ => None,
    }
}

/// A floating node that can stand for this operation, other than the operation itself.
pub fn simpler(graph: &mut Graph, op: Op, inputs: &[NodeId]) -> Option<NodeId> {
    if inputs.iter().any(|&input| graph[input].ty.is_none()) {
        return None;
    }
    if let Some(value) = evaluate(graph, op, inputs) {
        return Some(graph.constant(value));
    }
    let &first = inputs.first()?;
    let ty = graph[first].ty;
    match op {
        Op::Number(op) => number_identity(graph, op, first, inputs[1]),
        Op::Int32(op) => int32_identity(graph, op, first, inputs[1]),
        Op::ToInt32 => truncated(graph, first),
        Op::BigInt(op) => bigint::narrowed(graph, op, first, inputs[1]),
        Op::ToBigInt64 { signed } => bigint::truncated(graph, signed, first),
        Op::Unsigned => (ty.min >= 0.0).then_some(first),
        Op::Unary(UnaryOp::Abs) => ty.is(Type::range(0.0, f64::INFINITY)).then_some(first),
        Op::Unary(op @ (UnaryOp::Floor | UnaryOp::Ceil | UnaryOp::Trunc | UnaryOp::Round)) => rounded(graph, op, first),
        Op::Min | Op::Max => {
            let other = graph[inputs[1]].ty;
            if !ty.union(other).within(Kinds::INTEGER) || (ty.max > other.min && other.max > ty.min) {
                return None;
            }
            let first_is_lower = ty.max <= other.min;
            Some(if first_is_lower == (op == Op::Min) { first } else { inputs[1] })
        }
        Op::Test(Test::Truthy) if ty.within(Kinds::BOOLEAN) => Some(first),
        Op::Not if graph[first].op == Op::Not => Some(graph[first].value(0)),
        Op::HoleToUndefined => (!ty.maybe(Kinds::HOLE)).then_some(first),
        Op::Identical if ty.within(Kinds::BOOLEAN) && constant(graph, inputs[1]) == Some(Value::TRUE) => Some(first),
        Op::StrictEqual | Op::StringCompare(CompareOp::StrictEqual) => strictly_equal(graph, first, inputs[1]),
        Op::StringCompare(op) => {
            let units = [code_unit(graph, first)?, code_unit(graph, inputs[1])?];
            Some(pure(graph, Op::Compare(op), &units))
        }
        Op::CharCodeAt => code_unit(graph, first),
        Op::Check(condition) => passes(graph, condition, first).then_some(first),
        Op::CheckBounds => is_below(graph, first, inputs[1]).then_some(first),
        Op::Refine(kinds) => ty.within(kinds).then_some(first),
        // A constant outside the range must not take the place of a value that its users know to be in it.
        Op::RefineRange(op) => {
            (graph[first].constant().is_some() && ty.is(typer::related(op, graph[inputs[1]].ty))).then_some(first)
        }
        Op::Checked { op, .. } => {
            let exact = typer::arithmetic(op, ty, graph[inputs[1]].ty).is(Type::INT32);
            exact.then(|| pure(graph, Op::Number(op), inputs))
        }
        Op::LoadField(access) if access.immutable && !matches!(access.place, Place::Property(_)) => {
            let allocation = &graph[graph.identity(first)];
            let Op::Allocate(_) = allocation.op else { return None };
            allocation.values().get(access.field_index()?).copied()
        }
        _ => None,
    }
}

/// The result, if the inputs' values or types decide it.
fn evaluate(graph: &Graph, op: Op, inputs: &[NodeId]) -> Option<Value> {
    let &first = inputs.first()?;
    let (ty, known) = (graph[first].ty, constant(graph, first));
    let operand = |index: usize| number(graph, inputs[index]);
    Some(match op {
        Op::Number(op) => operators::arithmetic(op, operand(0)?, operand(1)?).into(),
        Op::Int32(BinaryOp::Mul) => double_to_int32(operand(0)?).wrapping_mul(double_to_int32(operand(1)?)).into(),
        Op::Int32(op) => double_to_int32(operators::arithmetic(op, operand(0)?, operand(1)?)).into(),
        Op::Checked { op, .. } => Value::number(operators::arithmetic(op, operand(0)?, operand(1)?)).as_int()?.into(),
        Op::Unary(op) => Value::number(unary(op, operand(0)?)),
        Op::Math(MathFn::Unary(_, function)) => function(operand(0)?).into(),
        Op::Math(MathFn::Binary(_, function)) => function(operand(0)?, operand(1)?).into(),
        Op::ToInt32 => double_to_int32(operand(0)?).into(),
        Op::Unsigned => (double_to_int32(operand(0)?) as u32).into(),
        Op::Compare(op) => compare(graph, op, first, inputs[1])?.into(),
        Op::Below if is_below(graph, first, inputs[1]) => Value::TRUE,
        Op::Below if ty.max < 0.0 || ty.min >= graph[inputs[1]].ty.max => Value::FALSE,
        Op::Identical if graph.identity(first) == graph.identity(inputs[1]) => Value::TRUE,
        Op::Identical if ty.intersect(graph[inputs[1]].ty).is_none() => Value::FALSE,
        Op::Identical => (known? == constant(graph, inputs[1])?).into(),
        Op::Test(Test::Truthy) => known.map(to_boolean).or_else(|| truthiness(ty))?.into(),
        Op::Test(test) => decide(ty, Kinds::of_test(test)?)?.into(),
        Op::IsClosure(cell) => (closure_cell(graph, first)? == cell).into(),
        Op::Not => (!known?.as_boolean()?).into(),
        Op::StringLength if graph[graph.identity(first)].op == Op::StringFromCharCode => Value::int(1),
        Op::StringLength => known?.as_string()?.len().into(),
        Op::CharCodeAt => {
            i32::from(known?.as_string()?.flat_units()?.get(usize::try_from(operand(1)? as i64).ok()?)?).into()
        }
        Op::HasMap(list) if !ty.maybe(typer::kinds_of_maps(graph, list)) => Value::FALSE,
        Op::IsPlainArray if !ty.maybe(Kinds::ARRAY) => Value::FALSE,
        Op::InheritsFrom if !ty.maybe(Kinds::OBJECT) => Value::FALSE,
        Op::LoadField(access) if access.place == Place::Capacity => match graph[graph.identity(first)].op {
            Op::Allocate(Shape::Store(_, slots)) => slots.into(),
            _ => known?.cast::<Store>()?.capacity().into(),
        },
        Op::LoadField(access) if access.place == Place::TypedLength => known?.cast::<TypedArray>()?.length().into(),
        _ => return None,
    })
}

fn unary(op: UnaryOp, number: f64) -> f64 {
    match op {
        UnaryOp::Negate => -number,
        UnaryOp::Abs => number.abs(),
        UnaryOp::Sqrt => number.sqrt(),
        UnaryOp::Floor => number.floor(),
        UnaryOp::Ceil => number.ceil(),
        UnaryOp::Trunc => number.trunc(),
        UnaryOp::Round => operators::round(number),
        UnaryOp::Fround => f64::from(number as f32),
    }
}

/// Whether a value of this type is of these kinds, if that is certain either way.
pub fn decide(ty: Type, kinds: Kinds) -> Option<bool> {
    match (ty.within(kinds), ty.maybe(kinds)) {
        (true, _) => Some(true),
        (_, false) => Some(false),
        _ => None,
    }
}

fn truthiness(ty: Type) -> Option<bool> {
    let always = Kinds::OBJECT.or(Kinds::SYMBOL).or(Kinds::INTERNAL).or(Kinds::INTEGER).or(Kinds::OTHER_NUMBER);
    if ty.within(always) && !ty.has_integer(0.0) {
        return Some(true);
    }
    ty.within(Kinds::NULLISH).then_some(false)
}

fn compare(graph: &Graph, op: CompareOp, a: NodeId, b: NodeId) -> Option<bool> {
    if let Some((a, b)) = number(graph, a).zip(number(graph, b)) {
        return Some(operators::holds(op, a.partial_cmp(&b)));
    }
    let bigint = |node: NodeId| constant(graph, node)?.as_bigint();
    if let Some((a, b)) = bigint(a).zip(bigint(b)) {
        return Some(operators::holds(op, Some(fanjet_runtime::bigint::compare(&a, &b))));
    }
    let (left, right) = (graph[a].ty, graph[b].ty);
    if !left.union(right).within(Kinds::INTEGER) {
        return None;
    }
    let possible = [(left.min < right.max, -1), (!left.intersect(right).is_none(), 0), (left.max > right.min, 1)];
    let mut outcomes =
        possible.into_iter().filter(|&(can, _)| can).map(|(_, sign)| operators::holds(op, Some(sign.cmp(&0))));
    let outcome = outcomes.next()?;
    outcomes.all(|other| other == outcome).then_some(outcome)
}

/// Whether `0 <= index < length`, by their ranges or by an earlier test of the same pair.
fn is_below(graph: &Graph, mut index: NodeId, length: NodeId) -> bool {
    if graph[index].ty.min < 0.0 {
        return false;
    }
    let in_range = graph[index].ty.max < graph[length].ty.min;
    while !in_range && graph[index].op.is_refinement() {
        let bounds = matches!(graph[index].op, Op::CheckBounds | Op::RefineRange(CompareOp::Less));
        if bounds && graph.identity(graph[index].value(1)) == graph.identity(length) {
            return true;
        }
        index = graph[index].value(0);
    }
    in_range
}

/// Whether a check cannot fail, whatever the heap holds.
pub fn passes(graph: &Graph, condition: Condition, input: NodeId) -> bool {
    let ty = graph[input].ty;
    match condition {
        Condition::Maps(_) => false,
        Condition::Value(value) => constant(graph, input) == Some(value),
        Condition::Closure(cell) => closure_cell(graph, input) == Some(cell),
        Condition::Holds(sense, _) => constant(graph, input) == Some(sense.into()),
        Condition::NumberOrOddball => ty.within(Kinds::NUMBER),
        _ => ty.is(typer::checked(graph, condition, ty)),
    }
}

fn number_identity(graph: &mut Graph, op: BinaryOp, a: NodeId, b: NodeId) -> Option<NodeId> {
    let right = number(graph, b)?;
    let is_plus_zero = right.to_bits() == 0;
    let is_power_of_two =
        right >= 2.0 && right < 2f64.powi(31) && right.fract() == 0.0 && (right as u32).is_power_of_two();
    match op {
        BinaryOp::Add if is_plus_zero && !graph[a].ty.maybe(Kinds::MINUS_ZERO) => Some(a),
        BinaryOp::Sub if is_plus_zero => Some(a),
        BinaryOp::Mul | BinaryOp::Div if right == 1.0 => Some(a),
        // An integer quotient is left for `ToInt32` and `Floor` to recognize.
        BinaryOp::Div if is_power_of_two && graph[a].op == Op::Check(Condition::Number) => {
            let reciprocal = graph.constant(1.0 / right);
            Some(pure(graph, Op::Number(BinaryOp::Mul), &[a, reciprocal]))
        }
        BinaryOp::Mod if is_power_of_two && graph[a].ty.is(Type::range(0.0, Type::SAFE_INTEGER.max)) => {
            let inputs = [pure(graph, Op::ToInt32, &[a]), graph.constant(right - 1.0)];
            Some(pure(graph, Op::Int32(BinaryOp::And), &inputs))
        }
        _ => None,
    }
}

fn int32_identity(graph: &Graph, op: BinaryOp, a: NodeId, b: NodeId) -> Option<NodeId> {
    use BinaryOp::*;
    let right = double_to_int32(number(graph, b)?);
    let keeps_all_bits =
        right >= 0 && (right as u32 + 1).is_power_of_two() && graph[a].ty.is(Type::range(0.0, right.into()));
    match op {
        Add | Sub | Or | Xor if right == 0 => Some(a),
        Shl | Sar | Shr if right & 31 == 0 => Some(a),
        And if right == -1 || keeps_all_bits => Some(a),
        _ => None,
    }
}

/// `ToInt32` of exact integer arithmetic is the same arithmetic modulo 2³².
fn truncated(graph: &mut Graph, node: NodeId) -> Option<NodeId> {
    let exact = Type::SAFE_INTEGER.or_if(true, Kinds::MINUS_ZERO);
    let operands_are = |ty: Type| graph[node].values().iter().all(|&operand| graph[operand].ty.is(ty));
    let op = match graph[node].op {
        _ if graph[node].ty.is(Type::INT32) => return Some(node),
        Op::Unsigned => return Some(graph[node].value(0)),
        Op::Number(op @ (BinaryOp::Div | BinaryOp::Mod)) if operands_are(Type::INT32) => op,
        Op::Number(op @ (BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul))
            if operands_are(exact) && graph[node].ty.is(exact) =>
        {
            op
        }
        _ => return None,
    };
    // Sharing keeps a chain such as `x = x + x` from being walked once for each path through it.
    let operands = [0, 1]
        .map(|index| graph[node].value(index))
        .map(|operand| if graph[operand].ty.is(Type::INT32) { operand } else { graph.pure(Op::ToInt32, &[operand]) });
    Some(pure(graph, Op::Int32(op), &operands))
}

fn rounded(graph: &mut Graph, op: UnaryOp, node: NodeId) -> Option<NodeId> {
    if !graph[node].ty.maybe(Kinds::OTHER_NUMBER) {
        return Some(node);
    }
    if !matches!(op, UnaryOp::Floor | UnaryOp::Trunc) || graph[node].op != Op::Number(BinaryOp::Div) {
        return None;
    }
    let (a, b) = (graph[node].value(0), graph[node].value(1));
    if !graph[b].ty.is(Type::range(1.0, Type::INT32.max)) {
        return None;
    }
    match number(graph, b).map(|divisor| divisor as u32).filter(|divisor| divisor.is_power_of_two()) {
        Some(divisor) if op == UnaryOp::Floor && graph[a].ty.is(Type::INT32) => {
            let shift = graph.constant(divisor.ilog2());
            Some(pure(graph, Op::Int32(BinaryOp::Sar), &[a, shift]))
        }
        _ => graph[a].ty.is(Type::range(0.0, Type::INT32.max)).then(|| pure(graph, Op::Int32(BinaryOp::Div), &[a, b])),
    }
}

/// The one code unit of a string, if the graph shows it.
fn code_unit(graph: &mut Graph, string: NodeId) -> Option<NodeId> {
    let node = &graph[graph.identity(string)];
    if node.op == Op::StringFromCharCode {
        return Some(node.value(0));
    }
    let unit = node.constant()?.as_string().filter(|text| text.len() == 1)?.flat_units()?.at(0);
    Some(graph.constant(i32::from(unit)))
}

fn strictly_equal(graph: &mut Graph, a: NodeId, b: NodeId) -> Option<NodeId> {
    let (left, right) = (graph[a].ty, graph[b].ty);
    if left.within(UNIQUE) || right.within(UNIQUE) {
        return Some(pure(graph, Op::Identical, &[a, b]));
    }
    if [Kinds::NUMBER, Kinds::BIG_INT64, Kinds::BIG_UINT64].into_iter().any(|kinds| left.union(right).within(kinds)) {
        return Some(pure(graph, Op::Compare(CompareOp::StrictEqual), &[a, b]));
    }
    if let Some((test, operand)) = typeof_test(graph, a, b) {
        return Some(pure(graph, Op::Test(test), &[operand]));
    }
    let units = [code_unit(graph, a)?, code_unit(graph, b)?];
    Some(pure(graph, Op::Compare(CompareOp::StrictEqual), &units))
}

/// The test and its operand, if `a` is a `typeof` and `b` one of its results.
fn typeof_test(graph: &Graph, a: NodeId, b: NodeId) -> Option<(Test, NodeId)> {
    let operand = Some(&graph[graph.identity(a)]).filter(|node| node.op == Op::TypeOf)?.value(0);
    Some((Test::of_typeof(&constant(graph, b)?.as_string()?.to_string())?, operand))
}
