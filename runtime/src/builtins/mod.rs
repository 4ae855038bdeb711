//! The standard library, as tables of members. `Intrinsic` lists the objects.

pub mod array;
pub mod boolean;
pub mod collections;
pub mod error;
pub mod function;
pub mod generator;
pub mod global;
pub mod iteration;
pub mod iterator;
pub mod math;
pub mod number;
pub mod object;
pub mod reflect;
pub mod string;
pub mod support;
pub mod symbol;
