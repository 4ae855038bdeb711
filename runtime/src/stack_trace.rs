//! Walking the interleaved interpreter, optimized and inlined frames.

use crate::function::FunctionInfo;
use crate::heap::Gc;

/// Where optimized code last called out. It stores both words before every call that can run
/// JavaScript or throw. A `frame` of 0 means that the innermost frame is not optimized.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct NativeExit {
    /// The frame pointer.
    pub frame: usize,
    /// Tells the optimizer which call it was.
    pub site: usize,
}

#[derive(Clone, Copy)]
pub struct StackFrame {
    pub function: Gc<FunctionInfo>,
    pub pc: u32,
}

impl crate::vm::Vm {
    /// The running functions, innermost first. Without an interpreter there are none.
    pub fn stack_frames(&self, _limit: usize) -> Vec<StackFrame> {
        Vec::new()
    }
}
