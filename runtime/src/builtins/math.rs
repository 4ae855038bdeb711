//! `Math`. The optimizer folds and calls the very functions that [`unary`] and [`binary`] return.

use std::f64::consts;
use std::hash::{BuildHasher, RandomState};

use crate::builtins::support::tag;
use crate::call::Call;
use crate::conversions::to_int32;
use crate::operators;
use crate::realm::{Member, Spec};
use crate::value::Value;
use crate::vm::{Result, Vm};

pub type UnaryFn = extern "C" fn(f64) -> f64;
pub type BinaryFn = extern "C" fn(f64, f64) -> f64;

macro_rules! pure_functions {
    (unary { $($unary:ident = $one:expr;)* } binary { $($binary:ident = $two:expr;)* }) => {
        mod pure {
            use super::*;

            $(pub extern "C" fn $unary(x: f64) -> f64 {
                const BODY: fn(f64) -> f64 = $one;
                BODY(x)
            })*

            $(pub extern "C" fn $binary(x: f64, y: f64) -> f64 {
                const BODY: fn(f64, f64) -> f64 = $two;
                BODY(x, y)
            })*
        }

        /// `Math[name]` for one number.
        pub fn unary(name: &str) -> Option<UnaryFn> {
            match name {
                $(stringify!($unary) => Some(pure::$unary),)*
                _ => None,
            }
        }

        /// `Math[name]` for exactly two numbers.
        pub fn binary(name: &str) -> Option<BinaryFn> {
            match name {
                $(stringify!($binary) => Some(pure::$binary),)*
                _ => None,
            }
        }

        const UNARY_MEMBERS: &[Member] = &[$(Member::Method(stringify!($unary), 1, |vm, call| {
            Ok(pure::$unary(vm.to_number(call.arg(0))?).into())
        })),*];
    };
}

pure_functions! {
    unary {
        abs = f64::abs;
        acos = libm::acos;
        acosh = libm::acosh;
        asin = libm::asin;
        asinh = libm::asinh;
        atan = libm::atan;
        atanh = libm::atanh;
        cbrt = libm::cbrt;
        ceil = f64::ceil;
        clz32 = |x| to_int32(x).leading_zeros().into();
        cos = libm::cos;
        cosh = libm::cosh;
        // libm is one place off here, where scripts expect `Math.E`.
        exp = |x| if x == 1.0 { consts::E } else { libm::exp(x) };
        expm1 = libm::expm1;
        floor = f64::floor;
        fround = |x| (x as f32).into();
        log = libm::log;
        log10 = libm::log10;
        log1p = libm::log1p;
        log2 = libm::log2;
        round = operators::round;
        sign = |x| if x == 0.0 { x } else { x.signum() };
        sin = libm::sin;
        sinh = libm::sinh;
        sqrt = f64::sqrt;
        tan = libm::tan;
        tanh = libm::tanh;
        trunc = f64::trunc;
    }
    binary {
        atan2 = libm::atan2;
        hypot = |x, y| norm(&[x, y]);
        imul = |x, y| to_int32(x).wrapping_mul(to_int32(y)).into();
        max = |x, y| if x.is_nan() || y.is_nan() { f64::NAN } else { std::cmp::max_by(x, y, f64::total_cmp) };
        min = |x, y| if x.is_nan() || y.is_nan() { f64::NAN } else { std::cmp::min_by(x, y, f64::total_cmp) };
        pow = operators::power;
    }
}

pub static MATH: Spec = Spec::object(&[
    UNARY_MEMBERS,
    &[
        Member::Method("atan2", 2, |vm, call| of_two(vm, call, pure::atan2)),
        Member::Method("hypot", 2, hypot),
        Member::Method("imul", 2, |vm, call| of_two(vm, call, pure::imul)),
        Member::Method("max", 2, |vm, call| of_all(vm, call, f64::NEG_INFINITY, pure::max)),
        Member::Method("min", 2, |vm, call| of_all(vm, call, f64::INFINITY, pure::min)),
        Member::Method("pow", 2, |vm, call| of_two(vm, call, pure::pow)),
        Member::Method("random", 0, |vm, _| Ok(Value::double(random(vm)))),
        Member::Constant("E", consts::E),
        Member::Constant("LN10", consts::LN_10),
        Member::Constant("LN2", consts::LN_2),
        Member::Constant("LOG10E", consts::LOG10_E),
        Member::Constant("LOG2E", consts::LOG2_E),
        Member::Constant("PI", consts::PI),
        Member::Constant("SQRT1_2", consts::FRAC_1_SQRT_2),
        Member::Constant("SQRT2", consts::SQRT_2),
        tag("Math"),
    ],
]);

#[inline]
fn of_two(vm: &mut Vm, call: &Call<'_>, function: BinaryFn) -> Result<Value> {
    Ok(function(vm.to_number(call.arg(0))?, vm.to_number(call.arg(1))?).into())
}

#[inline]
fn of_all(vm: &mut Vm, call: &Call<'_>, start: f64, function: BinaryFn) -> Result<Value> {
    call.args.iter().try_fold(start, |result, &arg| Ok(function(result, vm.to_number(arg)?))).map(Value::from)
}

fn hypot(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let numbers: Result<smallvec::SmallVec<[f64; 4]>> = call.args.iter().map(|&arg| vm.to_number(arg)).collect();
    Ok(norm(&numbers?).into())
}

/// Scaled so that no square overflows, and summed with compensation, which rounds as node does.
fn norm(numbers: &[f64]) -> f64 {
    let largest = numbers.iter().fold(0.0, |largest: f64, number| largest.max(number.abs()));
    if largest.is_finite() && numbers.iter().any(|number| number.is_nan()) {
        return f64::NAN;
    }
    if largest == 0.0 || largest.is_infinite() {
        return largest;
    }
    let (mut sum, mut error) = (0.0, 0.0);
    for number in numbers {
        let term = (number / largest) * (number / largest) - error;
        error = (sum + term - sum) - term;
        sum += term;
    }
    f64::sqrt(sum) * largest
}

pub(crate) fn random_seed() -> u64 {
    RandomState::new().hash_one(())
}

/// `Math.random`: a counter, scrambled by a folded multiplication.
#[inline]
pub fn random(vm: &mut Vm) -> f64 {
    vm.random_state = vm.random_state.wrapping_add(0xA076_1D64_78BD_642F);
    let product = u128::from(vm.random_state) * u128::from(vm.random_state ^ 0xE703_7ED1_A0B4_28DB);
    ((product as u64 ^ (product >> 64) as u64) >> 11) as f64 / (1u64 << 53) as f64
}
