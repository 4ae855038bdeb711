//! The second entry of an optimized function, which takes and returns numbers unboxed.
//!
//! It takes the callee, `this` and one value for each parameter. With an unboxed result it returns two: a tagged word
//! and the number. The number counts only if the word is 0. Any other word is the result, or an exception.

use std::cell::Cell;

use super::memory::Rep;

/// Each is `Int32`, `Float64` or `Tagged`.
#[derive(Clone, PartialEq, Eq)]
pub struct Signature {
    pub parameters: Vec<Rep>,
    pub result: Rep,
}

/// It outlives any one compile of its function, so callers find the next one that has the same signature.
pub struct TypedEntry {
    pub signature: Signature,
    /// 0 while the function has no valid code with this signature.
    pub address: Cell<usize>,
}
