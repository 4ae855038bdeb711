//! The sizes that the results of BigInt arithmetic can have.

use fanjet_runtime::bytecode::BinaryOp;

use crate::compiler::graph::types::{Kinds, Type};

/// Ranges that hold 0, and with each value all those nearer to 0.
const RANGES: [Kinds; 3] = [Kinds::BIG_INT64, Kinds::BIG_UINT64, Kinds::BIG_NATURAL];

/// Whether the low 64 bits of the result depend on no higher bits of a value. A shift's count is not one.
pub fn is_modular(op: BinaryOp) -> bool {
    use BinaryOp::*;
    matches!(op, Add | Sub | Mul | And | Or | Xor | Shl)
}

/// The exact result. A shift's count is not negative, and `b_is_nonzero` may say that it is not 0 either.
pub fn exact(op: BinaryOp, a: Type, b: Type, b_is_nonzero: bool) -> Type {
    use BinaryOp::*;
    if a.is_none() || b.is_none() {
        return Type::NONE;
    }
    let is_natural = |side: Type| side.within(Kinds::BIG_NATURAL);
    let both_small = a.union(b).within(Kinds::BIG_UINT63);
    let mut result = Kinds::BIGINT;
    for range in RANGES {
        let (has_a, has_b) = (a.within(range), b.within(range));
        let has_result = match op {
            And => (has_a && (has_b || is_natural(a))) || (has_b && is_natural(b)),
            Or | Xor => has_a && has_b,
            Add if range == Kinds::BIG_UINT64 => both_small,
            Sub => range == Kinds::BIG_INT64 && both_small,
            Add | Mul | Shl => range == Kinds::BIG_NATURAL && has_a && has_b,
            Sar => has_a || (range == Kinds::BIG_INT64 && b_is_nonzero && a.within(Kinds::BIG_UINT64)),
            Div => has_a && is_natural(b),
            Mod => has_a || (has_b && (range == Kinds::BIG_INT64 || (is_natural(a) && is_natural(b)))),
            Shr | Pow => false,
        };
        if has_result {
            result = result.and(range);
        }
    }
    Type::of(result)
}

/// What a value becomes modulo 2⁶⁴.
pub fn wrapped(exact: Type, signed: bool) -> Type {
    let range = if signed { Kinds::BIG_INT64 } else { Kinds::BIG_UINT64 };
    if exact.within(range) { exact } else { Type::of(range) }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn type_of(value: i128) -> Type {
        Type::of(match value {
            ..-0x8000_0000_0000_0000 => Kinds::BIG_BELOW,
            -0x8000_0000_0000_0000..0 => Kinds::BIG_NEGATIVE,
            0..0x8000_0000_0000_0000 => Kinds::BIG_UINT63,
            0x8000_0000_0000_0000..0x1_0000_0000_0000_0000 => Kinds::BIG_HIGH,
            _ => Kinds::BIG_ABOVE,
        })
    }

    #[test]
    fn every_result_at_the_edges_has_its_type() {
        use BinaryOp::*;
        let edges = [0, 2, 63, 1 << 63, 1 << 64, 1 << 66].into_iter().flat_map(|at: i128| [at - 1, at, at + 1]);
        let values: Vec<i128> = edges.flat_map(|value| [value, -value]).collect();
        for (a, b) in values.iter().flat_map(|&a| values.iter().map(move |&b| (a, b))) {
            let count = u32::try_from(b).ok().filter(|&count| count < 127);
            let results = [
                (Add, Some(a + b)),
                (Sub, Some(a - b)),
                (Mul, Some(a.saturating_mul(b))),
                (Div, a.checked_div(b)),
                (Mod, a.checked_rem(b)),
                (And, Some(a & b)),
                (Or, Some(a | b)),
                (Xor, Some(a ^ b)),
                (Shl, count.map(|count| a.saturating_mul(1 << count))),
                (Sar, count.map(|count| a >> count)),
            ];
            for (op, result) in results {
                let ty = exact(op, type_of(a), type_of(b), b != 0);
                assert!(result.is_none_or(|result| type_of(result).is(ty)), "{a} {op:?} {b} is no {ty:?}");
            }
        }
    }
}
