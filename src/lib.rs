//! A small speculative JIT for JavaScript.

mod backend;
mod cli;
mod compiler;
mod engine;
mod frontend;
mod host;
mod inspect;
mod options;
mod tiering;

#[doc(hidden)]
pub use cli::run_command_line;
