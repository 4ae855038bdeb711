//! A pattern, and the search for its next match: where to try, with which matcher, and within what limits.

#![allow(unsafe_code)]

use std::cell::{Cell, OnceCell, Ref, RefCell};
use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use super::emit::{Purpose, emit};
use super::interpreter::Attempt;
use super::machine::{Entry, Function, MachineCode, Outcome};
use super::memory::Memory;
use super::program::Program;
use super::spelling::Spelling;
use super::text::{Unit, splits_pair};
use super::{Flags, Found, UNSET, syntax, tree};
use crate::heap::{Gc, Owned, Trace, Tracer, alloc_owned};
use crate::string::{JsString, Units};
use crate::vm::{Result, Thrown, Vm};

/// A search starts to remember after this many steps, and as many again as it would take to run
/// each instruction a few times at each position.
const BASE_BUDGET: i64 = 50_000;
const VISITS_IN_BUDGET: i64 = 4;
/// The stack is cut back to this after a search.
const KEPT_ENTRIES: usize = 1 << 16;
const MAX_ENTRIES: usize = 1 << 24;
const MAX_REMEMBERED_BLOCKS: usize = 1 << 22;
/// What entering the interpreter costs, in steps.
const ATTEMPT_COST: i64 = 4;

/// What all the patterns of an engine share.
#[derive(Default)]
pub struct Workspace {
    buffers: RefCell<Buffers>,
    /// That of the latest match.
    pub subject: Cell<Option<Gc<JsString>>>,
    /// For tests: the steps that searches have taken, and a budget in place of the usual one.
    pub steps: Cell<u64>,
    pub budget: Cell<Option<i64>>,
}

#[derive(Default)]
struct Buffers {
    /// The latest match, and the registers for the next. They change roles at each match.
    found: [Found; 2],
    /// A wider field would be written as a byte and read whole, which stalls the processor.
    is_second_latest: bool,
    stack: Vec<Entry>,
}

impl Workspace {
    /// The latest match of any pattern. No script may run while it is borrowed.
    #[inline]
    pub fn latest(&self) -> Ref<'_, Found> {
        Ref::map(self.buffers.borrow(), |buffers| &buffers.found[usize::from(buffers.is_second_latest)])
    }
}

/// The bounds of a match, or why there are none. Unlike a `Result` of an `Option`, it is returned in registers.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Finding {
    start: u32,
    end: u32,
}

impl Finding {
    const NONE: Finding = Finding { start: UNSET, end: 0 };
    const THROWN: Finding = Finding { start: UNSET, end: 1 };
}

/// How one width of text is matched.
#[derive(Default)]
struct Tier {
    /// The steps so far, and how many make the pattern hot.
    heat: Cell<i64>,
    threshold: OnceCell<i64>,
    code: OnceCell<Option<Box<dyn MachineCode>>>,
    /// That of `code`, once it has one.
    function: Cell<Option<Function>>,
}

pub struct Pattern {
    pub source: Gc<JsString>,
    pub letters: Gc<JsString>,
    pub flags: Flags,
    pub workspace: Rc<Workspace>,
    spelling: Spelling,
    /// Both are made when first needed, since many patterns never run.
    program: OnceCell<Arc<Program>>,
    remembering: OnceCell<Arc<Program>>,
    tiers: [Tier; 2],
}

impl Trace for Pattern {
    fn trace(&self, tracer: &mut Tracer) {
        tracer.values(&[self.source.into(), self.letters.into()]);
    }
}

impl Owned for Pattern {
    /// An estimate, which includes the program.
    fn outside_bytes(&self) -> usize {
        1024 + 64 * self.spelling.text.len()
    }
}

impl Pattern {
    pub fn new(
        vm: &mut Vm,
        source: Gc<JsString>,
        letters: Gc<JsString>,
        workspace: Rc<Workspace>,
    ) -> Result<Gc<Pattern>> {
        let Some(flags) = Flags::parse(letters.units(vm)) else {
            return Err(vm.throw_syntax_error(format!("Invalid flags supplied to RegExp constructor '{letters}'")));
        };
        let spelling = syntax::validate(source.units(vm), flags).map_err(|message| vm.throw_syntax_error(message))?;
        let (program, remembering, tiers) = Default::default();
        Ok(alloc_owned(vm, Pattern { source, letters, flags, workspace, spelling, program, remembering, tiers }))
    }

    /// Each name and the number of its group. A name can recur in different alternatives.
    pub fn names(&self) -> &[(String, usize)] {
        &self.spelling.names
    }

    /// Group 0 is counted.
    pub fn group_count(&self) -> usize {
        self.spelling.group_count
    }

    /// The first match from `start` on, or only at `start` if the pattern is sticky. It becomes the workspace's latest.
    #[inline(always)]
    pub fn find(&self, vm: &mut Vm, subject: Gc<JsString>, start: usize) -> Result<Option<Range<usize>>> {
        let found = match subject.units(vm) {
            Units::Latin1(text) => self.find_in(vm, text, start),
            Units::Utf16(text) => self.find_in_wide(vm, text, start),
        };
        match found {
            Finding::NONE => Ok(None),
            Finding::THROWN => Err(Thrown),
            Finding { start, end } => {
                self.workspace.subject.set(Some(subject));
                Ok(Some(start as usize..end as usize))
            }
        }
    }

    #[inline(always)]
    fn program(&self, vm: &mut Vm, purpose: Purpose) -> Result<&Arc<Program>> {
        let known = if purpose == Purpose::Speed { &self.program } else { &self.remembering };
        if let Some(program) = known.get() {
            return Ok(program);
        }
        let program = self.build(vm, purpose)?;
        Ok(known.get_or_init(|| program))
    }

    #[cold]
    fn build(&self, vm: &mut Vm, purpose: Purpose) -> Result<Arc<Program>> {
        match tree::build(&self.spelling, self.flags) {
            Ok(tree) => Ok(Arc::new(emit(&tree, self.flags, self.group_count(), purpose))),
            Err(reason) => {
                let message = syntax::complaint(self.source.units(vm), self.flags, &reason);
                Err(vm.throw_syntax_error(message))
            }
        }
    }

    #[inline(never)]
    fn find_in_wide(&self, vm: &mut Vm, text: &[u16], from: usize) -> Finding {
        // A position inside a surrogate pair stands for the pair.
        self.find_in(vm, text, from - usize::from(self.flags.is_unicode() && splits_pair(text, from)))
    }

    /// Most searches end here, for want of a candidate.
    #[inline(always)]
    fn find_in<U: Unit>(&self, vm: &mut Vm, text: &[U], from: usize) -> Finding {
        let Ok(program) = self.program(vm, Purpose::Speed) else { return Finding::THROWN };
        let function = self.tiers[usize::from(U::IS_WIDE)].function.get();
        let start = match function {
            Some(_) if !program.scanner.is_selective && from <= text.len() => Some(from),
            _ => program.scanner.find(text, from),
        };
        match (start, function) {
            (None, _) => Finding::NONE,
            (Some(start), Some(function)) => self.find_by_code(vm, program, function, text, start),
            (Some(start), None) => self.find_from(vm, program, text, start),
        }
    }

    /// The usual end of a hot pattern's search, with one call of its code.
    #[inline(never)]
    fn find_by_code<U: Unit>(
        &self,
        vm: &mut Vm,
        program: &Program,
        code: Function,
        text: &[U],
        start: usize,
    ) -> Finding {
        let mut buffers = self.workspace.buffers.borrow_mut();
        let (registers, stack) = buffers.prepare(program);
        let (fuel, scanner) = (self.budget(program, text.len() - start), &program.scanner);
        let mut attempt = Attempt { program, text, registers, stack, fuel, termination: &vm.signals.termination };
        // SAFETY: the tier holds the code, which was made for this width from the program for speed.
        let (outcome, tried) = unsafe { attempt.call(code, start) };
        self.workspace.steps.set(self.workspace.steps.get() + (fuel - attempt.fuel) as u64);
        let next = match outcome {
            Outcome::Matched => {
                let found = Finding { start: tried as u32, end: attempt.registers[1] };
                buffers.is_second_latest ^= true;
                return found;
            }
            Outcome::Failed if tried == text.len() || scanner.is_sticky || scanner.is_anchored => None,
            Outcome::Failed => attempt.next_start(tried),
            _ => Some(tried),
        };
        drop(buffers);
        next.map_or(Finding::NONE, |next| self.find_from(vm, program, text, next))
    }

    #[inline(never)]
    fn find_from<U: Unit>(&self, vm: &mut Vm, program: &Program, text: &[U], start: usize) -> Finding {
        let buffers = &mut *self.workspace.buffers.borrow_mut();
        let outcome = match program.scanner.exact_length {
            Some(length) if !U::IS_WIDE => {
                let (registers, _) = buffers.prepare(program);
                (registers[0], registers[1]) = (start as u32, (start + length) as u32);
                Ok(Outcome::Matched)
            }
            _ => Search { pattern: self, text, start, fuel: self.budget(program, text.len() - start) }
                .finish(vm, program, buffers),
        };
        match outcome {
            Ok(Outcome::Matched) => {
                buffers.is_second_latest ^= true;
                let registers = &buffers.found[usize::from(buffers.is_second_latest)].registers;
                Finding { start: registers[0], end: registers[1] }
            }
            Ok(_) => Finding::NONE,
            Err(Thrown) => Finding::THROWN,
        }
    }

    #[inline(always)]
    fn budget(&self, program: &Program, length: usize) -> i64 {
        if program.has_references {
            return i64::MAX;
        }
        let usual = BASE_BUDGET + VISITS_IN_BUDGET * program.instructions.len() as i64 * length as i64;
        self.workspace.budget.get().unwrap_or(usual)
    }

    /// Asks for machine code if the pattern is hot, and takes it if it is ready.
    fn warm_up(&self, vm: &mut Vm, is_wide: bool) {
        let (tier, Some(program)) = (&self.tiers[usize::from(is_wide)], self.program.get()) else { return };
        if tier.heat.get() >= *tier.threshold.get_or_init(|| vm.tiers.pattern_threshold(program))
            && let Some(code) = tier.code.get_or_init(|| vm.tiers.compile_pattern(program.clone(), is_wide))
        {
            tier.function.set(code.function());
        }
    }
}

impl Buffers {
    /// The registers and the stack for a search.
    #[inline(always)]
    fn prepare(&mut self, program: &Program) -> (&mut [u32], &mut [Entry]) {
        let next = &mut self.found[usize::from(!self.is_second_latest)];
        next.group_count = program.group_count;
        if next.registers.len() < program.register_count {
            next.registers.resize(program.register_count, UNSET);
        }
        (&mut next.registers, &mut self.stack)
    }

    /// Doubles the stack, unless it is at its limit.
    fn grow_stack(&mut self, vm: &mut Vm) -> Result<bool> {
        let entries = (2 * self.stack.len()).max(1 << 10);
        if entries > MAX_ENTRIES {
            return Ok(false);
        }
        self.stack = Vec::new();
        vm.reserve(entries * size_of::<Entry>())?;
        self.stack = vec![Entry::default(); entries];
        Ok(true)
    }
}

impl<U: Unit> Attempt<'_, U> {
    /// The candidate after one that has failed.
    #[inline]
    fn next_start(&mut self, failed: usize) -> Option<usize> {
        let failed_through = match self.program.leading_run {
            Some(run) if !splits_pair(self.text, failed) => self.run_end(run, failed),
            _ => failed,
        };
        self.program.scanner.find(self.text, failed_through + 1)
    }
}

struct Search<'a, U> {
    pattern: &'a Pattern,
    text: &'a [U],
    /// The candidate to try next. None before it matches.
    start: usize,
    fuel: i64,
}

impl<U: Unit> Search<'_, U> {
    /// Gives `Matched` or `Failed`.
    #[inline(never)]
    fn finish(&mut self, vm: &mut Vm, program: &Program, buffers: &mut Buffers) -> Result<Outcome> {
        let outcome = self.run(vm, program, buffers, None);
        if matches!(outcome, Outcome::Matched | Outcome::Failed) {
            return Ok(outcome);
        }
        let result = self.overcome(vm, buffers, outcome);
        buffers.stack.truncate(KEPT_ENTRIES);
        buffers.stack.shrink_to_fit();
        result
    }

    /// Tries one candidate after another. `program` is the pattern's remembering one if there is a `memory`.
    #[inline(always)]
    fn run(
        &mut self,
        vm: &mut Vm,
        program: &Program,
        buffers: &mut Buffers,
        mut memory: Option<&mut Memory>,
    ) -> Outcome {
        let (pattern, text, tier) = (self.pattern, self.text, &self.pattern.tiers[usize::from(U::IS_WIDE)]);
        let (registers, stack) = buffers.prepare(program);
        loop {
            if tier.function.get().is_none() && memory.is_none() {
                pattern.warm_up(vm, U::IS_WIDE);
            }
            let mut attempt =
                Attempt { program, text, registers, stack, fuel: self.fuel, termination: &vm.signals.termination };
            let outcome;
            (outcome, self.start) = match tier.function.get() {
                _ if program.is_unicode && splits_pair(text, self.start) => (Outcome::Failed, self.start),
                Some(function) if memory.is_none() => {
                    // SAFETY: the tier holds the code, which was made for this width from the program for speed.
                    unsafe { attempt.call(function, self.start) }
                }
                _ => (attempt.interpret(self.start, memory.as_deref_mut()), self.start),
            };
            let steps = self.fuel - attempt.fuel;
            tier.heat.set(tier.heat.get() + steps + ATTEMPT_COST);
            self.fuel = attempt.fuel;
            pattern.workspace.steps.set(pattern.workspace.steps.get() + steps as u64);
            if outcome != Outcome::Failed || pattern.flags.has(b'y') || self.start == text.len() {
                return outcome;
            }
            let Some(next) = attempt.next_start(self.start) else { return Outcome::Failed };
            self.start = next;
        }
    }

    /// Gives the search what it ran out of and starts its attempt again, until it matches or fails.
    #[cold]
    fn overcome(&mut self, vm: &mut Vm, buffers: &mut Buffers, mut outcome: Outcome) -> Result<Outcome> {
        let mut memory: Option<Memory> = None;
        loop {
            match (outcome, &mut memory) {
                (Outcome::Matched | Outcome::Failed, _) => return Ok(outcome),
                (Outcome::Interrupted, _) => return Err(Thrown),
                (Outcome::OutOfFuel, _) => (memory, self.fuel) = (Some(Memory::default()), i64::MAX),
                (Outcome::OutOfStack, _) if buffers.grow_stack(vm)? => {}
                (Outcome::OutOfMemory, Some(memory)) if memory.room < MAX_REMEMBERED_BLOCKS => {
                    memory.room = (2 * memory.room).max(1 << 14);
                    vm.reserve(memory.room * Memory::BLOCK_BYTES)?;
                }
                // Remembering takes more room than plain backtracking, which may yet finish.
                (_, Some(_)) => memory = None,
                (_, None) => return Err(vm.throw_stack_overflow()),
            }
            let program =
                self.pattern.program(vm, if memory.is_some() { Purpose::Remembering } else { Purpose::Speed })?;
            outcome = self.run(vm, program, buffers, memory.as_mut());
        }
    }
}
