//! For any operands, an operator's type contains its real result, and folding gives that result.

use fanjet_runtime::bytecode::BinaryOp::{self, *};
use fanjet_runtime::operators;
use fanjet_runtime::value::{Value, double_to_int32};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;
use crate::compiler::fold;

fn int() -> impl Strategy<Value = f64> + Clone {
    let edges =
        prop::sample::select(vec![i32::MIN, i32::MIN + 1, -65536, 31, 32, 46341, 1 << 30, i32::MAX - 1, i32::MAX]);
    prop_oneof![3 => -4..5, 1 => -40..40, 1 => any::<i32>(), 1 => edges].prop_map(f64::from)
}

fn number() -> impl Strategy<Value = f64> + Clone {
    let edges =
        vec![-0.0, 0.5, -0.5, f64::NAN, f64::INFINITY, f64::NEG_INFINITY, 4294967295.0, 2f64.powi(53), -1e300, 1e308];
    prop_oneof![3 => int(), 1 => prop::sample::select(edges)]
}

/// A number, and a type that has it.
fn typed(numbers: impl Strategy<Value = f64> + Clone) -> impl Strategy<Value = (f64, Type)> {
    let of = |number| Type::of_value(Value::number(number));
    (numbers.clone(), prop::collection::vec(numbers, 0..3))
        .prop_map(move |(number, others)| (number, others.into_iter().map(of).fold(of(number), Type::union)))
}

fn has(ty: Type, number: f64) -> bool {
    Type::of_value(Value::number(number)).is(ty)
}

fn folded(op: Op, a: f64, b: f64) -> Option<Value> {
    let mut graph = Graph::default();
    let inputs = [graph.constant(a), graph.constant(b)];
    let node = fold::pure(&mut graph, op, &inputs);
    graph[node].constant()
}

proptest! {
    #![proptest_config(Config { cases: 4000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn number_operators((a, a_type) in typed(number()), (b, b_type) in typed(number())) {
        for op in [Add, Sub, Mul, Div, Mod] {
            let result = operators::arithmetic(op, a, b);
            prop_assert!(has(arithmetic(op, a_type, b_type), result), "{op:?}");
            prop_assert_eq!(folded(Op::Number(op), a, b), Some(Value::number(result)));
        }
        prop_assert!(has(unary(UnaryOp::Negate, a_type), -a) && has(unary(UnaryOp::Abs, a_type), a.abs()));
        if !a.is_nan() && !b.is_nan() {
            let (low, high) = if a.total_cmp(&b).is_lt() { (a, b) } else { (b, a) };
            prop_assert!(has(extreme(false, a_type, b_type), low) && has(extreme(true, a_type, b_type), high));
        }
    }

    #[test]
    fn int32_operators((a, a_type) in typed(int()), (b, b_type) in typed(int())) {
        let real = |op: BinaryOp| match op {
            Mul => (a as i32).wrapping_mul(b as i32),
            _ => double_to_int32(operators::arithmetic(op, a, b)),
        };
        for op in [Add, Sub, Mul, Div, Mod, And, Or, Xor, Shl, Sar, Shr] {
            prop_assert!(has(wrapping(op, a_type, b_type), real(op).into()), "{op:?}");
            prop_assert_eq!(folded(Op::Int32(op), a, b), Some(Value::int(real(op))));
        }
    }
}
