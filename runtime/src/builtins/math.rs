//! `Math`. The optimizer folds and calls the very functions that [`unary`] and [`binary`] return.

use std::f64::consts;
use std::hash::{BuildHasher, RandomState};

use num_bigint::{BigInt, Sign};
use num_traits::ToPrimitive;

use crate::builtins::iteration::iterate;
use crate::builtins::prelude::*;
use crate::builtins::support::{tag, throw_about};
use crate::conversions::to_number;
use crate::object::{f16_to_f64, f64_to_f16};
use crate::operators;
use crate::value::double_to_int32;

pub type UnaryFn = extern "C" fn(f64) -> f64;
pub type BinaryFn = extern "C" fn(f64, f64) -> f64;

macro_rules! pure_functions {
    (unary { $($unary:ident $unary_id:ident = $one:expr;)* } binary { $($binary:ident $binary_id:ident = $two:expr;)* }) => {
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

        /// The name and the body of a function of `Math`, for one number.
        pub fn unary(id: RuntimeFn) -> Option<(&'static str, UnaryFn)> {
            match id {
                $(RuntimeFn::$unary_id => Some((stringify!($unary), pure::$unary)),)*
                _ => None,
            }
        }

        /// The name and the body of a function of `Math`, for exactly two numbers.
        pub fn binary(id: RuntimeFn) -> Option<(&'static str, BinaryFn)> {
            match id {
                $(RuntimeFn::$binary_id => Some((stringify!($binary), pure::$binary)),)*
                _ => None,
            }
        }

        const UNARY_MEMBERS: &[Member] = &[$(known(RuntimeFn::$unary_id, &Member::Method(stringify!($unary), 1, |vm, call| {
            Ok(pure::$unary(to_number(vm, call.arg(0))?).into())
        }))),*];
    };
}

pure_functions! {
    unary {
        abs MathAbs = f64::abs;
        acos MathAcos = libm::acos;
        acosh MathAcosh = libm::acosh;
        asin MathAsin = libm::asin;
        asinh MathAsinh = libm::asinh;
        atan MathAtan = libm::atan;
        atanh MathAtanh = libm::atanh;
        cbrt MathCbrt = libm::cbrt;
        ceil MathCeil = f64::ceil;
        clz32 MathClz32 = |x| double_to_int32(x).leading_zeros().into();
        cos MathCos = libm::cos;
        cosh MathCosh = libm::cosh;
        // libm is one place off here, where scripts expect `Math.E`.
        exp MathExp = |x| if x == 1.0 { consts::E } else { libm::exp(x) };
        expm1 MathExpm1 = libm::expm1;
        f16round MathF16round = |x| f16_to_f64(f64_to_f16(x));
        floor MathFloor = f64::floor;
        fround MathFround = |x| (x as f32).into();
        log MathLog = libm::log;
        log10 MathLog10 = libm::log10;
        log1p MathLog1p = libm::log1p;
        log2 MathLog2 = libm::log2;
        round MathRound = operators::round;
        sign MathSign = |x| if x == 0.0 { x } else { x.signum() };
        sin MathSin = libm::sin;
        sinh MathSinh = libm::sinh;
        sqrt MathSqrt = f64::sqrt;
        tan MathTan = libm::tan;
        tanh MathTanh = libm::tanh;
        trunc MathTrunc = f64::trunc;
    }
    binary {
        atan2 MathAtan2 = libm::atan2;
        hypot MathHypot = |x, y| norm(&[x, y]);
        imul MathImul = |x, y| double_to_int32(x).wrapping_mul(double_to_int32(y)).into();
        max MathMax = |x, y| if x.is_nan() || y.is_nan() { f64::NAN } else { std::cmp::max_by(x, y, f64::total_cmp) };
        min MathMin = |x, y| if x.is_nan() || y.is_nan() { f64::NAN } else { std::cmp::min_by(x, y, f64::total_cmp) };
        pow MathPow = operators::power;
    }
}

pub static MATH: Spec = Spec::object(&[
    UNARY_MEMBERS,
    &[
        known(RuntimeFn::MathAtan2, &Member::Method("atan2", 2, |vm, call| of_two(vm, call, pure::atan2))),
        known(RuntimeFn::MathHypot, &Member::Method("hypot", 2, hypot)),
        known(RuntimeFn::MathImul, &Member::Method("imul", 2, |vm, call| of_two(vm, call, pure::imul))),
        known(RuntimeFn::MathMax, &Member::Method("max", 2, |vm, call| of_all(vm, call, f64::NEG_INFINITY, pure::max))),
        known(RuntimeFn::MathMin, &Member::Method("min", 2, |vm, call| of_all(vm, call, f64::INFINITY, pure::min))),
        known(RuntimeFn::MathPow, &Member::Method("pow", 2, |vm, call| of_two(vm, call, pure::pow))),
        known(RuntimeFn::MathRandom, &Member::Method("random", 0, |vm, _| Ok(Value::double(random(vm))))),
        Member::Method("sumPrecise", 1, sum_precise),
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
    Ok(function(to_number(vm, call.arg(0))?, to_number(vm, call.arg(1))?).into())
}

#[inline]
fn of_all(vm: &mut Vm, call: &Call<'_>, start: f64, function: BinaryFn) -> Result<Value> {
    call.args.iter().try_fold(start, |result, &arg| Ok(function(result, to_number(vm, arg)?))).map(Value::from)
}

fn hypot(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let numbers: Result<smallvec::SmallVec<[f64; 4]>> = call.args.iter().map(|&arg| to_number(vm, arg)).collect();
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

/// Sums exactly, in units of the least double, and rounds once.
fn sum_precise(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    const FRACTION_BITS: u32 = f64::MANTISSA_DIGITS - 1;
    // Each column has the weight of 32 exponents, which leaves room for 2^42 terms.
    let mut columns = [0i128; 64];
    // The sum of the terms that have no mantissa: zeros, infinities and NaN.
    let mut special = -0.0;
    iterate(vm, call.arg(0), |vm, item| {
        let number = item.as_number().ok_or_else(|| throw_about(vm, "Math.sumPrecise: ", item, " is not a number"))?;
        if number == 0.0 || !number.is_finite() {
            special += number;
            return Ok(());
        }
        let bits = number.abs().to_bits();
        let exponent = (bits >> FRACTION_BITS).saturating_sub(1);
        let term = i128::from(bits - (exponent << FRACTION_BITS)) << (exponent % 32);
        columns[exponent as usize / 32] += if number < 0.0 { -term } else { term };
        special += 0.0;
        Ok(())
    })?;
    let (sign, sum) = columns.iter().rev().fold(BigInt::ZERO, |sum, &column| (sum << 32) + column).into_parts();
    if sign == Sign::NoSign || !special.is_finite() {
        return Ok(special.into());
    }
    let dropped = sum.bits().saturating_sub(64);
    let top = (&sum >> dropped).to_u64().unwrap_or(0) | u64::from(sum.trailing_zeros() < Some(dropped));
    let magnitude = libm::ldexp(top as f64, dropped as i32 - 1074);
    Ok(if sign == Sign::Minus { -magnitude } else { magnitude }.into())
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
