//! Long division of a few digits, which num-bigint spends more time allocating for than dividing.
//!
//! This is Knuth's algorithm D. Each digit of the quotient is estimated with a reciprocal, after Möller and Granlund.

use smallvec::SmallVec;

/// Enough for the product of two 2048-bit numbers without `malloc`.
pub(super) type Digits = SmallVec<[u64; 68]>;

/// `digits << shift`, with one more digit.
#[inline(always)]
fn shift_into(result: &mut Digits, digits: &[u64], shift: u32) {
    let mut below = 0;
    result.extend_from_slice(digits);
    result.push(0);
    for digit in result.iter_mut() {
        (*digit, below) = ((join(*digit, below) << shift >> 64) as u64, *digit);
    }
}

#[inline(always)]
pub(super) fn join(high: u64, low: u64) -> u128 {
    u128::from(high) << 64 | u128::from(low)
}

/// A digit with its top bit set, prepared for dividing by.
struct Divisor {
    digit: u64,
    reciprocal: u64,
}

impl Divisor {
    /// The quotient and the remainder of two digits. `high` is less than the divisor.
    #[inline(always)]
    fn divide(&self, high: u64, low: u64) -> (u64, u64) {
        let estimate = u128::from(self.reciprocal) * u128::from(high) + join(high, low);
        let mut quotient = ((estimate >> 64) as u64).wrapping_add(1);
        let mut remainder = low.wrapping_sub(quotient.wrapping_mul(self.digit));
        if remainder > estimate as u64 {
            (quotient, remainder) = (quotient.wrapping_sub(1), remainder.wrapping_add(self.digit));
        }
        if remainder >= self.digit { (quotient + 1, remainder - self.digit) } else { (quotient, remainder) }
    }
}

/// Fills `work` with the remainder, in as many digits as `b` has, and then the quotient. `a` is no shorter than `b`.
pub(super) fn divide(work: &mut Digits, a: &[u64], b: &[u64]) {
    let (length, shift) = (b.len(), b[b.len() - 1].leading_zeros());
    let mut divisor = Digits::new();
    shift_into(work, a, shift);
    shift_into(&mut divisor, b, shift);
    let (work, divisor) = (work.as_mut_slice(), &divisor[..length]);
    let top = Divisor { digit: divisor[length - 1], reciprocal: (u128::MAX / u128::from(divisor[length - 1])) as u64 };
    for start in (0..work.len() - length).rev() {
        divide_step(&mut work[start..=start + length], divisor, &top);
    }
    let mut above = 0;
    for digit in work[..length].iter_mut().rev() {
        (*digit, above) = ((join(above, *digit) >> shift) as u64, *digit);
    }
}

/// Divides `window`, which is one digit longer than the divisor. Leaves the remainder there, and the quotient on top.
#[inline(always)]
fn divide_step(window: &mut [u64], divisor: &[u64], top: &Divisor) {
    let (high, rest) = window.split_last_mut().expect("the window is not empty");
    let mut quotient = u64::MAX;
    if *high < top.digit {
        let remainder;
        (quotient, remainder) = top.divide(*high, rest[rest.len() - 1]);
        // The next digits catch nearly every estimate that is too great.
        if let ([.., next, _], [.., divisor_next, _]) = (&*rest, divisor) {
            quotient -= u64::from(u128::from(quotient) * u128::from(*divisor_next) > join(remainder, *next));
        }
    }
    let mut owed = 0;
    for (digit, &factor) in rest.iter_mut().zip(divisor) {
        let (product, carry) = factor.carrying_mul(quotient, owed);
        let borrowed;
        (*digit, borrowed) = digit.overflowing_sub(product);
        owed = carry + u64::from(borrowed);
    }
    while owed > *high {
        let mut carry = false;
        for (digit, &term) in rest.iter_mut().zip(divisor) {
            (*digit, carry) = digit.carrying_add(term, carry);
        }
        (owed, quotient) = (owed - u64::from(carry), quotient - 1);
    }
    *high = quotient;
}
