//! One file for each pass. `compiler::compile` gives their order.

pub mod allocation_folding;
pub mod barrier_elimination;
pub mod bounds_checks;
pub mod context_relaxation;
pub mod dead_code;
pub mod escape_analysis;
pub mod load_elimination;
pub mod poll_elimination;
pub mod representation;
pub mod simplify;
pub mod unboxed_calls;
pub mod vectorization;
