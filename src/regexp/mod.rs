//! Machine code for hot patterns. The runtime's `regexp` module makes the programs, and runs the code.

#![allow(unsafe_code)]

mod classes;
mod generator;
mod instructions;

use std::sync::{Arc, OnceLock};

use fanjet_runtime::regexp::machine::{Function, MachineCode};
use fanjet_runtime::regexp::program::Program;

use crate::options::{JitMode, Pass};
use crate::tiering::{Jit, Routine};

/// A pattern is hot after this many of the interpreter's steps, and more for each part that has to be compiled.
const BASE_THRESHOLD: i64 = 20_000;
const THRESHOLD_PER_PART: i64 = 1_000;
/// Cranelift's time grows faster than a program does.
const MAX_PARTS: usize = 4_000;
/// Each class that reaches beyond Latin-1 may need a bitmap of up to 136 KB.
const MAX_WIDE_CLASSES: usize = 64;

struct Code {
    routine: Routine,
    /// What the code looks characters up in. The compile thread makes them.
    _tables: Arc<OnceLock<Vec<Box<[u8]>>>>,
}

// SAFETY: the routine owns the code, and the generator checks each position against the text's length,
// names only the program's registers, and checks the stack wherever it goes backward.
unsafe impl MachineCode for Code {
    fn function(&self) -> Option<Function> {
        // SAFETY: the generator gave the code this signature.
        self.routine.address().map(|address| unsafe { std::mem::transmute::<usize, Function>(address) })
    }
}

fn parts(program: &Program) -> usize {
    program.most_pushes + program.sequences.len()
}

pub(crate) fn threshold(jit: &Jit, program: &Program) -> i64 {
    match jit.options().jit {
        JitMode::Eager | JitMode::Always => 0,
        JitMode::Default | JitMode::Off => BASE_THRESHOLD + THRESHOLD_PER_PART * parts(program) as i64,
    }
}

pub(crate) fn compile(jit: &Jit, program: Arc<Program>, is_wide: bool) -> Option<Box<dyn MachineCode>> {
    let wide_classes = program.classes.iter().filter(|class| is_wide && classes::needs_bitmap(&class.set)).count();
    if !jit.options().runs(Pass::RegexpCompilation) || parts(&program) > MAX_PARTS || wide_classes > MAX_WIDE_CLASSES {
        return None;
    }
    let tables = Arc::new(OnceLock::new());
    let made = tables.clone();
    let routine = jit.compile_routine("RegExp".to_owned(), move |isa| {
        let (function, tables) = generator::generate(isa, &program, is_wide);
        made.get_or_init(|| tables);
        function
    })?;
    jit.count(|stats| stats.regexps_compiled += 1);
    Some(Box::new(Code { routine, _tables: tables }))
}
