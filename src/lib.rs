//! A small speculative JIT for JavaScript, built like V8's TurboFan on Cranelift.
//!
//! An [`Engine`] runs JavaScript. It interprets first, compiles hot code to x86-64 or aarch64, and
//! goes back to the interpreter when a guess proves wrong.
//!
//! ```
//! use fanjet::{Engine, Error};
//!
//! let engine = Engine::new()?;
//! engine.register("shout", |engine, arguments| {
//!     let [text] = arguments else { return Err(Error::new("shout takes one argument")) };
//!     engine.to_value(&engine.from_value::<String>(text)?.to_uppercase())
//! })?;
//! let greet = engine.eval("(names) => names.map((name) => shout(`hello, ${name}`))")?;
//! let greetings = engine.call(&greet, &[engine.to_value(&["Ada"])?])?;
//! assert_eq!(engine.from_value::<Vec<String>>(&greetings)?, ["HELLO, ADA"]);
//! # Ok::<(), Error>(())
//! ```
//!
//! Scripts' values stay in the engine, behind [`Value`] handles, and serde copies data in and out. [`Limits`] and
//! an [`Interrupter`] stop a script, but they make no sandbox: run hostile code in a process of its own.
//!
//! The default feature `cli` builds the `fanjet` command. A library that embeds the engine can turn it off.
//!
//! The items on this page are the whole interface. The crate `fanjet-runtime`, and any item hidden from this
//! documentation, is internal and may change in any release.

#![warn(missing_docs)]
// Only the command line can ask for traces, dumps and counters.
#![cfg_attr(not(feature = "cli"), allow(dead_code))]

mod backend;
#[cfg(feature = "cli")]
mod cli;
mod compiler;
mod engine;
mod frontend;
#[cfg(feature = "cli")]
mod host;
mod inspect;
mod options;
mod regexp;
mod tiering;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub use cli::run_command_line;
pub use engine::{
    Arguments, Class, Element, Engine, Error, ErrorKind, Interrupter, Limits, Module, ModuleLoader, Primitive,
    Resolver, Result, TypedClosure, TypedFunction, Value,
};
