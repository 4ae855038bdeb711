//! A small speculative JIT for JavaScript.

mod cli;
mod engine;
mod frontend;
mod host;
mod options;
mod tiering;

#[doc(hidden)]
pub use cli::run_command_line;
