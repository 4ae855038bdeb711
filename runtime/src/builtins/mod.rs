//! The standard library, as tables of members. `Intrinsic` lists the objects.

pub mod array;
pub mod binary;
pub mod boolean;
pub mod collections;
pub mod date;
pub mod error;
pub mod function;
pub mod generator;
pub mod global;
pub mod global_functions;
pub mod iteration;
pub mod iterator;
pub mod json;
pub mod locale;
pub mod math;
pub mod number;
pub mod object;
pub mod reflect;
pub mod regexp;
pub mod string;
pub mod support;
pub mod symbol;
