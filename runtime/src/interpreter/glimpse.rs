//! A look at the top of the stack from a signal handler, for a profiler.

use super::{Activation, Interpreter};
use crate::stack_trace::NativeExit;

/// One frame. Its words may be stale, so they are only good for looking up.
#[derive(Clone, Copy, Default)]
pub enum Step {
    #[default]
    None,
    /// The address of the instruction that an interpreter frame last saved; see `Feedback::instructions`.
    Interpreted(usize),
    /// Optimized code that has called out.
    Optimized(NativeExit),
}

#[derive(Clone, Copy)]
pub struct Glimpse {
    /// Innermost first.
    pub steps: [Step; 6],
    /// Whether an interpreter frame is the innermost of all.
    pub is_interpreting: bool,
    pub leaf_frame: usize,
}

impl Interpreter {
    /// Safe in a signal handler, at any instruction of the engine's thread.
    ///
    /// # Safety
    /// `this` is the live interpreter of the calling thread.
    pub unsafe fn glimpse(this: *const Interpreter) -> Glimpse {
        // SAFETY: an activation may be half written, but it is on the stack and nothing in it is followed.
        let (exit, mut frame, bottom, outer) = unsafe {
            let activation: *const Activation = (&raw const (*this).activation).read_volatile();
            let outer = (!activation.is_null()).then(|| {
                let frame = (&raw const (*activation).frame).cast::<usize>().read_volatile();
                (frame, (&raw const (*activation).exit).read_volatile())
            });
            let (exit, frame) = ((&raw const (*this).exit).read_volatile(), (&raw const (*this).frame).read_volatile());
            (exit, Some(frame), (*this).stack.bottom(), outer)
        };
        // SAFETY: as the caller promises.
        let leaf_frame = unsafe { (&raw const (*this).leaf_frame).read_volatile() };
        let mut glimpse = Glimpse { steps: Default::default(), is_interpreting: false, leaf_frame };
        let (mut count, mut is_innermost) = (0, exit.frame == 0);
        if exit.frame != 0 {
            glimpse.steps[0] = Step::Optimized(exit);
            count = 1;
        }
        while let Some(current) = frame
            && count + 2 <= glimpse.steps.len()
        {
            if let Some((_, exit)) = outer.filter(|&(address, _)| address == current.address()) {
                glimpse.steps[count] = if exit.frame == 0 { Step::None } else { Step::Optimized(exit) };
                (count, is_innermost) = (count + 1, false);
            }
            let (instruction, is_replaced, caller) = current.glimpse(bottom);
            glimpse.is_interpreting |= is_innermost && instruction != 0 && !is_replaced;
            glimpse.steps[count] = Step::Interpreted(instruction);
            (count, is_innermost, frame) = (count + 1, false, caller);
        }
        glimpse
    }
}
