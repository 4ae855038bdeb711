//! What JavaScript means: values, the heap, objects, bytecode, the interpreter and the built-ins.
//!
//! This crate knows neither the parser nor the optimizer; it reaches both through [`tier::Tiers`].
//! It is an internal part of `fanjet` with no stable interface. Embed `fanjet` instead.

pub mod bigint;
pub mod builtins;
pub mod bytecode;
pub mod call;
pub mod context;
pub mod conversions;
pub mod dependency;
pub mod describe;
pub mod error;
pub mod eval;
pub mod feedback;
pub mod function;
pub mod heap;
pub mod interpreter;
pub mod intrinsic;
pub mod jobs;
pub mod key;
pub mod kind;
pub mod module;
pub mod object;
pub mod operators;
pub mod promise;
pub mod proxy;
pub mod realm;
pub mod regexp;
pub mod runtime_functions;
pub mod script;
pub mod self_hosted;
pub mod stack;
pub mod stack_trace;
pub mod string;
pub mod symbol;
#[cfg(test)]
#[path = "../tests/common/testing.rs"]
mod testing;
pub mod tier;
mod tracers;
pub mod value;
pub mod vm;
