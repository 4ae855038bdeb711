//! What JavaScript means: values, the heap, objects, bytecode, the interpreter and the built-ins.
//!
//! This crate knows neither the parser nor the optimizer; it reaches both through [`tier::Tiers`].
//! It is an internal part of `fanjet` with no stable interface. Embed `fanjet` instead.

pub mod builtins;
pub mod bytecode;
pub mod call;
pub mod context;
pub mod conversions;
pub mod dependency;
mod error;
pub mod feedback;
pub mod function;
pub mod heap;
pub mod interpreter;
pub mod intrinsics;
pub mod key;
pub mod object;
pub mod operators;
pub mod realm;
pub mod script;
pub mod stack;
pub mod stack_trace;
pub mod string;
pub mod symbol;
#[cfg(test)]
mod testing;
pub mod tier;
pub mod value;
pub mod vm;
