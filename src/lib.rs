//! A small speculative JIT for JavaScript, built like V8's TurboFan on Cranelift.
//!
//! An [`Engine`] runs synchronous ES2025. It interprets first, compiles hot code to x86-64 or aarch64, and
//! goes back to the interpreter when a guess proves wrong.
//!
//! ```
//! use fanjet::Engine;
//!
//! let engine = Engine::new()?;
//! engine.register("shout", |engine, arguments| {
//!     let text: String = engine.from_value(&arguments[0])?;
//!     engine.to_value(&text.to_uppercase())
//! })?;
//! let greet = engine.eval("(names) => names.map((name) => shout(`hello, ${name}`))")?;
//! let greetings = engine.call(&greet, &[engine.to_value(&["Ada"])?])?;
//! assert_eq!(engine.from_value::<Vec<String>>(&greetings)?, ["HELLO, ADA"]);
//! # Ok::<(), fanjet::Error>(())
//! ```
//!
//! The default feature `cli` builds the `fanjet` command. A library that embeds the engine can turn it off.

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
mod tiering;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub use cli::run_command_line;
pub use engine::{Engine, Error, ErrorKind, Interrupter, Limits, Result, Value};
