//! What the interpreter has seen: its inline caches, which the compiler reads as summaries.

mod summary;

pub use summary::*;

use crate::heap::{Trace, Tracer};

pub struct Feedback {}

impl Trace for Feedback {
    fn trace(&self, _: &mut Tracer) {}
}
