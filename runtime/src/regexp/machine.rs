//! What the runtime and the machine code of a pattern agree on.

#![allow(unsafe_code)]

use std::sync::atomic::AtomicU8;

use super::case::Folding;
use super::interpreter::Attempt;
use super::text::{Comparison, Unit, repeat_of};

/// Of the backtrack stack. Each matcher has its own meanings for the words.
pub type Entry = [u32; 3];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum Outcome {
    Matched,
    Failed,
    Interrupted,
    OutOfFuel,
    OutOfStack,
    /// For remembering.
    OutOfMemory,
}

#[repr(C)]
pub struct Frame {
    pub registers: *mut u32,
    pub stack: *mut Entry,
    /// At most `Program::most_pushes` entries may go beyond this.
    pub stack_limit: *mut Entry,
    pub termination: *const AtomicU8,
    pub fuel: i64,
    /// The code tries from here, and leaves here the last place that it tried.
    pub start: usize,
}

/// Takes the frame, the text and the text's length in units.
pub type Function = unsafe extern "C" fn(&mut Frame, *const u8, usize) -> Outcome;

/// A program's code for one width of text.
///
/// # Safety
/// The function must be valid for as long as this lives, and must stay within the text, the program's
/// registers and the stack.
pub unsafe trait MachineCode {
    /// `None` until it is compiled.
    fn function(&self) -> Option<Function>;
}

impl<U: Unit> Attempt<'_, U> {
    /// Tries from `start`, and also says where it stopped.
    ///
    /// # Safety
    /// `function` must be that of live `MachineCode` for this program and width.
    #[inline(always)]
    pub(super) unsafe fn call(&mut self, function: Function, start: usize) -> (Outcome, usize) {
        let Some(room) = self.stack.len().checked_sub(self.program.most_pushes + 1) else {
            return (Outcome::OutOfStack, start);
        };
        let (registers, stack) = (self.registers[..self.program.register_count].as_mut_ptr(), self.stack.as_mut_ptr());
        assert!(start <= self.text.len());
        let (stack_limit, termination) = (stack.wrapping_add(room), self.termination);
        let mut frame = Frame { registers, stack, stack_limit, termination, fuel: self.fuel, start };
        // SAFETY: the frame has as many registers and entries as the program needs, and the start is in the text.
        let outcome = unsafe { function(&mut frame, self.text.as_ptr().cast(), self.text.len()) };
        self.fuel = frame.fuel;
        (outcome, frame.start)
    }
}

/// How machine code tells `backreference` to compare, and the width of the text.
pub fn comparison_bits(folding: Folding, is_backward: bool, is_unicode: bool, is_wide: bool) -> u32 {
    u32::from(folding != Folding::Exact)
        | u32::from(is_backward) << 1
        | u32::from(is_unicode) << 2
        | u32::from(is_wide) << 3
}

/// The position beyond another copy of a group's text, or -1.
///
/// # Safety
/// `text` must be `length` units of the width that `bits` gives.
pub unsafe extern "C" fn backreference(
    text: *const u8,
    length: usize,
    group: &[u32; 2],
    at: usize,
    bits: u32,
) -> isize {
    let [folds, is_backward, is_unicode, is_wide] = [0, 1, 2, 3].map(|bit| bits >> bit & 1 != 0);
    let how = Comparison { folding: Folding::new(folds, is_unicode), is_backward, is_unicode };
    // SAFETY: by the contract.
    let beyond = unsafe {
        match is_wide {
            true => repeat_of(std::slice::from_raw_parts(text.cast::<u16>(), length), *group, at, how),
            false => repeat_of(std::slice::from_raw_parts(text, length), *group, at, how),
        }
    };
    beyond.map_or(-1, |beyond| beyond as isize)
}
