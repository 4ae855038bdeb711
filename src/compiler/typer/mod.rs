//! The type of each operator's result, given its inputs' types.
//!
//! A node's type holds wherever the node is computed. What a branch or a check adds is the type of
//! a separate, pinned node. `type_of` is monotonic, so `retype` reaches a fixpoint around loops.

pub mod bigint;

use fanjet_runtime::bytecode::{BinaryOp, CompareOp};
use fanjet_runtime::conversions::MAX_SAFE_INTEGER;
use fanjet_runtime::object::{MAX_FAST_LENGTH, Scalar};
use fanjet_runtime::runtime_functions::{Audience, ValueType};
use fanjet_runtime::string::MAX_STRING_LENGTH;
use fanjet_runtime::value::Value;

use super::graph::marker::NodeMarker;
use super::graph::memory::{Place, Rep};
use super::graph::op::{Condition, Generic, Parameter, UnaryOp};
use super::graph::types::{Kinds, Type};
use super::graph::{Graph, MapList, NodeId, Op};

/// Where a growing loop variable's bounds jump to, so that typing a loop takes few rounds.
const LOWER_BOUNDS: [f64; 5] = [0.0, -1.0, i32::MIN as f64, -MAX_SAFE_INTEGER, f64::NEG_INFINITY];
const UPPER_BOUNDS: [f64; 5] = [0.0, i32::MAX as f64, u32::MAX as f64, MAX_SAFE_INTEGER, f64::INFINITY];

pub fn kinds_of_maps(graph: &Graph, list: MapList) -> Kinds {
    graph.maps(list).iter().fold(Kinds::NONE, |kinds, &map| kinds.or(Kinds::of_map(map)))
}

pub fn type_of(graph: &Graph, id: NodeId) -> Type {
    let node = &graph[id];
    let input = |index: usize| graph[node.value(index)].ty;
    match node.op {
        Op::Constant(value) => Type::of_value(value),
        Op::Phi => node.values().iter().fold(Type::NONE, |ty, &value| ty.union(graph[value].ty)),
        Op::Parameter(Parameter::Callee) => Type::of(Kinds::FUNCTION),
        Op::Parameter(Parameter::This | Parameter::Osr(_)) => Type::ANY_OR_HOLE,
        Op::Parameter(Parameter::Typed(_, rep)) | Op::UnboxedCall { result: rep, .. } => held_as(rep),
        Op::Parameter(_) | Op::Call { .. } | Op::Catch => Type::ANY,

        Op::Number(op) => arithmetic(op, input(0), input(1)),
        Op::Checked { op, minus_zero } => {
            let exact = arithmetic(op, input(0), input(1));
            let zero = if !minus_zero && exact.maybe(Kinds::MINUS_ZERO) { Type::range(0.0, 0.0) } else { Type::NONE };
            exact.union(zero).intersect(Type::INT32)
        }
        Op::Int32(op) => wrapping(op, input(0).intersect(Type::INT32), input(1).intersect(Type::INT32)),
        Op::Unary(op) => unary(op, input(0)),
        Op::Min | Op::Max => extreme(node.op == Op::Max, input(0), input(1)),
        Op::CountLeadingZeros => Type::range(0.0, 32.0),
        Op::Math(_) | Op::Random => Type::NUMBER,
        Op::ToInt32 => {
            if input(0).is(Type::INT32) {
                input(0)
            } else {
                Type::INT32
            }
        }
        Op::Unsigned => {
            if input(0).min >= 0.0 {
                input(0).intersect(Type::UINT32)
            } else {
                Type::UINT32
            }
        }
        Op::Compare(_) | Op::Below | Op::Identical | Op::Test(_) | Op::IsClosure(_) | Op::IsException | Op::Not => {
            Type::BOOLEAN
        }
        Op::HasMap(_) | Op::IsPlainArray | Op::InheritsFrom | Op::StringCompare(_) | Op::StrictEqual => Type::BOOLEAN,
        Op::HoleToUndefined => input(0).without(Kinds::HOLE).or_if(input(0).maybe(Kinds::HOLE), Kinds::UNDEFINED),
        Op::StringLength => Type::range(0.0, MAX_STRING_LENGTH as f64),
        Op::TypeOf | Op::StringFromCharCode => Type::STRING,
        Op::Convert | Op::PurifyNaN | Op::BoxBigInt => input(0),

        Op::BigInt(op) => bigint_result(graph, op, node.value(0), node.value(1)),
        Op::BigInt64 { op, signed } => bigint::wrapped(bigint_result(graph, op, node.value(0), node.value(1)), signed),
        Op::CheckedBigInt(op) => bigint_result(graph, op, node.value(0), node.value(1)).only(Kinds::BIG_INT64),
        Op::ToBigInt64 { signed } => bigint::wrapped(input(0), signed),
        Op::IntegerToBigInt => Type::of(Kinds::BIG_UINT63).or_if(input(0).min < 0.0, Kinds::BIG_NEGATIVE),
        Op::BigIntToNumber => Type::range(-(63f64.exp2()), 64f64.exp2()),

        Op::Check(condition) => checked(graph, condition, input(0)),
        Op::CheckBounds => input(0).intersect(Type::range(0.0, input(1).max - 1.0)),
        Op::Refine(kinds) => input(0).only(kinds),
        Op::RefineRange(op) => input(0).intersect(related(op, input(1))),

        Op::Allocate(shape) => shape.value_type(),
        Op::LoadField(access) => match access.place {
            // A store's capacity is rounded up to an odd number.
            Place::ArrayLength | Place::Capacity => Type::range(0.0, f64::from(MAX_FAST_LENGTH + 1)),
            _ => access.storage.value_type(),
        },
        Op::LoadElement(storage) => storage.value_type(),
        Op::FindIdentical => Type::range(-1.0, MAX_FAST_LENGTH.into()),
        Op::LoadOwnKeys => Type::of(Kinds::ARRAY.or(Kinds::UNDEFINED)),
        Op::LoadTyped(scalar, _) => match scalar {
            Scalar::Int8 => Type::range(-128.0, 127.0),
            Scalar::Uint8 | Scalar::Uint8Clamped => Type::range(0.0, 255.0),
            Scalar::Int16 => Type::range(-32768.0, 32767.0),
            Scalar::Uint16 => Type::range(0.0, 65535.0),
            Scalar::Int32 => Type::INT32,
            Scalar::Uint32 => Type::UINT32,
            Scalar::Float16 | Scalar::Float32 | Scalar::Float64 => Type::NUMBER,
            Scalar::BigInt64 => Type::of(Kinds::BIG_INT64),
            Scalar::BigUint64 => Type::of(Kinds::BIG_UINT64),
        },
        Op::LengthInBuffer | Op::StringHash => Type::range(0.0, i32::MAX.into()),
        Op::CharCodeAt => Type::range(0.0, 65535.0),
        Op::LoadMap | Op::GrowElements => Type::of(Kinds::INTERNAL),
        Op::LoadPrototype => Type::of(Kinds::OBJECT.or(Kinds::NULL)),
        Op::Generic(generic) => generic_result(graph, generic, node.values()),
        Op::LoadTableEntry(_) => Type::ANY_OR_HOLE,

        Op::Start | Op::Merge | Op::Loop | Op::If(_) | Op::Case(_) | Op::EffectPhi | Op::KeepAlive => Type::NONE,
        Op::Branch { .. } | Op::Switch { .. } | Op::Return | Op::Deoptimize(_) | Op::Unreachable => Type::NONE,
        Op::StoreField { .. } | Op::StoreElement { .. } | Op::StoreTyped(..) | Op::StoreMap(_) => Type::NONE,
        Op::TransitionElementsKind { .. } | Op::ReturnUnboxed(_) | Op::Poll | Op::End | Op::Dead => Type::NONE,
        Op::FrameState(_) | Op::StateValues | Op::StateWithObjects => Type::NONE,
        Op::VirtualObject(_) | Op::ObjectState(..) | Op::DeferredBigInt(_) => Type::NONE,
    }
}

/// What a typed entry can take or return in this representation.
pub fn held_as(rep: Rep) -> Type {
    match rep {
        Rep::Int32 => Type::INT32,
        Rep::Float64 => Type::NUMBER,
        _ => Type::ANY,
    }
}

pub fn bigint_result(graph: &Graph, op: BinaryOp, a: NodeId, b: NodeId) -> Type {
    let b_is_nonzero = graph[b].constant().and_then(Value::as_bigint).is_some_and(|b| !b.is_zero());
    bigint::exact(op, graph[a].ty, graph[b].ty, b_is_nonzero)
}

/// The integers `n` for which `n op limit` can hold.
pub fn related(op: CompareOp, limit: Type) -> Type {
    match op {
        CompareOp::Less => Type::range(f64::NEG_INFINITY, limit.max - 1.0),
        CompareOp::LessEqual => Type::range(f64::NEG_INFINITY, limit.max),
        CompareOp::Greater => Type::range(limit.min + 1.0, f64::INFINITY),
        CompareOp::GreaterEqual => Type::range(limit.min, f64::INFINITY),
        CompareOp::Equal | CompareOp::StrictEqual => limit,
    }
}

/// What is left of `input` once it has passed.
pub fn checked(graph: &Graph, condition: Condition, input: Type) -> Type {
    match condition {
        Condition::Int32 => input.intersect(Type::INT32),
        Condition::Number => input.only(Kinds::NUMBER),
        Condition::NumberOrOddball => {
            let converted = if input.maybe(Kinds::ODDBALL) { Type::range(0.0, 1.0) } else { Type::NONE };
            input.only(Kinds::NUMBER).union(converted).or_if(input.maybe(Kinds::UNDEFINED), Kinds::NAN)
        }
        Condition::BigInt(sizes) => input.only(sizes),
        Condition::HeapObject => input.only(Kinds::HEAP_OBJECT),
        Condition::Is(test) => input.only(Kinds::of_test(test).unwrap_or(Kinds::ANY)),
        Condition::Maps(list) => input.only(kinds_of_maps(graph, list)),
        Condition::Value(value) => input.intersect(Type::of_value(value)),
        Condition::Closure(_) => input.only(Kinds::FUNCTION),
        Condition::NotHole => input.without(Kinds::HOLE),
        Condition::Holds(..) => input,
    }
}

fn generic_result(graph: &Graph, generic: Generic, operands: &[NodeId]) -> Type {
    use Generic::*;
    // A BigInt does not mix with a number, and only an object converts to one.
    let may_be_big = |&operand: &NodeId| graph[operand].ty.maybe(Kinds::BIGINT.or(Kinds::OBJECT));
    let numeric = || Type::NUMBER.or_if(operands.iter().all(may_be_big), Kinds::BIGINT);
    match generic {
        Binary(BinaryOp::Shr) | ToNumber => Type::NUMBER,
        Binary(BinaryOp::Add) => numeric().union(Type::STRING),
        Binary(_) | Unary(_) => numeric(),
        Compare(_) | HasKeyed | InstanceOf => Type::BOOLEAN,
        ToString | Concat => Type::STRING,
        CoerceThis | Construct | ConstructList => Type::of(Kinds::OBJECT),
        CreateArray { .. } | CopyArray { .. } | NewArray { .. } | CreateRest { .. } => Type::of(Kinds::ARRAY),
        NewContext { .. } | CloneContext | StoreOfArguments => Type::of(Kinds::INTERNAL),
        CreateClosure(_) => Type::of(Kinds::FUNCTION),

        Runtime(function) => match function.signature().map(|signature| (signature.result, signature.audience)) {
            Some((ValueType::Undefined, _)) => Type::of(Kinds::UNDEFINED),
            Some((ValueType::Boolean, _)) => Type::BOOLEAN,
            Some((ValueType::Int32, _)) => Type::INT32,
            Some((ValueType::Number, _)) => Type::NUMBER,
            Some((ValueType::String, _)) => Type::STRING,
            Some((ValueType::Object, _)) => Type::of(Kinds::OBJECT),
            Some((ValueType::Array, _)) => Type::of(Kinds::ARRAY),
            Some((ValueType::Function, _)) => Type::of(Kinds::FUNCTION),
            Some((ValueType::Internal, _)) => Type::of(Kinds::INTERNAL),
            Some((_, Audience::Builtin)) => Type::ANY,
            _ => Type::ANY_OR_HOLE,
        },
        _ => Type::ANY,
    }
}

/// The bounds of a type of whole numbers, counting minus zero as zero.
fn whole_bounds(ty: Type) -> Option<(f64, f64)> {
    let zero = if ty.maybe(Kinds::MINUS_ZERO) { Type::range(0.0, 0.0) } else { Type::NONE };
    let Type { min, max, .. } = ty.union(zero);
    (ty.within(Kinds::INTEGER.or(Kinds::MINUS_ZERO)) && min.is_finite() && max.is_finite()).then_some((min, max))
}

/// Rounding is monotonic, so bounds computed in doubles hold for results computed in doubles.
fn spanning(corners: &[f64]) -> Type {
    let (min, max) =
        corners.iter().fold((f64::INFINITY, f64::NEG_INFINITY), |(min, max), &at| (min.min(at), max.max(at)));
    Type::range(min, max).or_if(min.is_infinite() || max.is_infinite(), Kinds::OTHER_NUMBER)
}

pub fn arithmetic(op: BinaryOp, a: Type, b: Type) -> Type {
    if a.is_none() || b.is_none() {
        return Type::NONE;
    }
    let Some(((a_min, a_max), (b_min, b_max))) = whole_bounds(a).zip(whole_bounds(b)) else { return Type::NUMBER };
    let (a_minus_zero, b_minus_zero) = (a.maybe(Kinds::MINUS_ZERO), b.maybe(Kinds::MINUS_ZERO));
    let (a_zero, b_zero) = (a_min <= 0.0 && a_max >= 0.0, b_min <= 0.0 && b_max >= 0.0);
    let (a_signed, b_signed) = (a_min < 0.0 || a_minus_zero, b_min < 0.0 || b_minus_zero);
    match op {
        BinaryOp::Add => {
            spanning(&[a_min + b_min, a_max + b_max]).or_if(a_minus_zero && b_minus_zero, Kinds::MINUS_ZERO)
        }
        BinaryOp::Sub => spanning(&[a_min - b_max, a_max - b_min]).or_if(a_minus_zero && b_zero, Kinds::MINUS_ZERO),
        BinaryOp::Mul => spanning(&[a_min * b_min, a_min * b_max, a_max * b_min, a_max * b_max])
            .or_if(a_minus_zero || b_minus_zero || (a_zero && b_signed) || (b_zero && a_signed), Kinds::MINUS_ZERO),
        BinaryOp::Div => {
            let most = a_min.abs().max(a_max.abs());
            let quotients =
                Type::range(if a_signed || b_signed { -most } else { 0.0 }, most).or_if(true, Kinds::OTHER_NUMBER);
            quotients.or_if(a_signed || b_signed, Kinds::MINUS_ZERO).or_if(a_zero && b_zero, Kinds::NAN)
        }
        BinaryOp::Mod => {
            let most = (b_min.abs().max(b_max.abs()) - 1.0).max(0.0);
            let remainders = Type::range(a_min.clamp(-most, 0.0), a_max.clamp(0.0, most));
            remainders.or_if(a_signed, Kinds::MINUS_ZERO).or_if(b_zero, Kinds::NAN)
        }
        _ => Type::NUMBER,
    }
}

pub fn wrapping(op: BinaryOp, a: Type, b: Type) -> Type {
    if a.is_none() || b.is_none() {
        return Type::NONE;
    }
    // The least power of two that bounds both operands in two's complement.
    let magnitude = [a.max + 1.0, b.max + 1.0, -a.min, -b.min].into_iter().fold(1.0, f64::max);
    let span = (magnitude as u64).next_power_of_two() as f64;
    let bits = Type::range(if a.min < 0.0 || b.min < 0.0 { -span } else { 0.0 }, span - 1.0);
    let (least, most) = if b.is(Type::range(0.0, 31.0)) { (b.min.exp2(), b.max.exp2()) } else { (1.0, 31f64.exp2()) };
    let scaled = |by: [f64; 2]| spanning(&[a.min * by[0], a.min * by[1], a.max * by[0], a.max * by[1]].map(f64::floor));
    let exact = match op {
        BinaryOp::And => [a, b]
            .into_iter()
            .filter(|side| side.min >= 0.0)
            .fold(bits, |ty, side| ty.intersect(Type::range(0.0, side.max))),
        BinaryOp::Or | BinaryOp::Xor => bits,
        BinaryOp::Shl => scaled([least, most]),
        BinaryOp::Shr if a.min < 0.0 => Type::range(0.0, (f64::from(u32::MAX) / least).floor()),
        BinaryOp::Sar | BinaryOp::Shr => scaled([1.0 / least, 1.0 / most]),
        BinaryOp::Div | BinaryOp::Mod => arithmetic(op, a, b).only(Kinds::INTEGER),
        _ => arithmetic(op, a, b).without(Kinds::MINUS_ZERO),
    };
    if exact.is(Type::INT32) { exact } else { Type::INT32 }
}

pub fn unary(op: UnaryOp, input: Type) -> Type {
    let others = Type::of(input.kinds.and(Kinds::OTHER_NUMBER.or(Kinds::NAN)));
    let zero = if input.maybe(Kinds::MINUS_ZERO) { Type::range(0.0, 0.0) } else { Type::NONE };
    match op {
        _ if input.is_none() => Type::NONE,
        UnaryOp::Negate => Type::range(-input.max, -input.min)
            .union(zero)
            .union(others)
            .or_if(input.has_integer(0.0), Kinds::MINUS_ZERO),
        UnaryOp::Abs => {
            Type::range(input.min.max(-input.max).max(0.0), input.max.max(-input.min)).union(zero).union(others)
        }
        _ => Type::NUMBER,
    }
}

pub fn extreme(is_max: bool, a: Type, b: Type) -> Type {
    match (a.within(Kinds::INTEGER) && b.within(Kinds::INTEGER), is_max) {
        _ if a.is_none() || b.is_none() => Type::NONE,
        (true, true) => Type::range(a.min.max(b.min), a.max.max(b.max)),
        (true, false) => Type::range(a.min.min(b.min), a.max.min(b.max)),
        (false, _) => a.union(b),
    }
}

fn widen(old: Type, new: Type) -> Type {
    if !old.maybe(Kinds::INTEGER) {
        return new;
    }
    let mut wide = new;
    if new.min < old.min {
        wide.min = LOWER_BOUNDS.into_iter().find(|&bound| bound <= new.min).unwrap_or(new.min);
    }
    if new.max > old.max {
        wide.max = UPPER_BOUNDS.into_iter().find(|&bound| bound >= new.max).unwrap_or(new.max);
    }
    wide
}

/// Narrows every type to the least fixpoint. What was known before stays known.
pub fn retype(graph: &mut Graph, loop_ranges: bool) {
    let mut nodes = graph.live_nodes();
    nodes.retain(|&node| graph[node].op.has_value() && graph[node].constant().is_none());
    let stale = NodeMarker::<bool>::new(graph);
    let mut bounds = vec![Type::NONE; graph.len()];
    for &node in &nodes {
        bounds[node.index()] = std::mem::replace(&mut graph[node].ty, Type::NONE);
        stale.set(graph, node, true);
    }
    // Apart from back edges, the builder makes inputs before their users, so few sweeps are needed.
    let (mut users, mut again) = (Vec::new(), true);
    while std::mem::take(&mut again) {
        for &node in &nodes {
            if !stale.get(graph, node) {
                continue;
            }
            stale.set(graph, node, false);
            let old = graph[node].ty;
            let mut new = old.union(type_of(graph, node));
            if graph.is_loop_phi(node) {
                new = widen(old, new);
                if !loop_ranges && new.maybe(Kinds::INTEGER) {
                    new = new.union(Type::INT32);
                }
            }
            graph[node].ty = new.intersect(bounds[node.index()]);
            if graph[node].ty != old {
                users.extend(graph.uses(node).filter(|&(user, index)| index < graph[user].values().len()));
                for (user, _) in users.drain(..) {
                    again |= user <= node && graph[user].op.has_value();
                    stale.set(graph, user, true);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests;
