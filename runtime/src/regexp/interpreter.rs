//! Runs a program from one position. It is also the matcher that remembers.

use std::sync::atomic::{AtomicU8, Ordering};

use super::UNSET;
use super::machine::{Entry, Outcome};
use super::memory::Memory;
use super::program::{ClassId, Instruction, Pc, Program, Run};
use super::text::{Comparison, Unit, repeat_of, splits_pair, step, symbol_at};

/// The kinds of `Entry`, in the low bits of its first word. An instruction's or a register's number is above them.
const KIND_BITS: u32 = 2;
/// The other branch of a choice, and its position.
const BRANCH: u32 = 0;
/// A register's earlier value.
const UNDO: u32 = 1;
/// A run's end, and the least that it may be.
const GIVE_BACK: u32 = 2;
/// A choice and its position. By the time that this is popped, both of its branches have failed.
const REMEMBER: u32 = 3;

/// What a matcher works with.
pub struct Attempt<'a, U> {
    pub program: &'a Program,
    pub text: &'a [U],
    pub registers: &'a mut [u32],
    pub stack: &'a mut [Entry],
    /// The steps that are left.
    pub fuel: i64,
    pub termination: &'a AtomicU8,
}

/// The position after an instruction, unless it fails.
type Step = Option<usize>;

impl<U: Unit> Attempt<'_, U> {
    pub fn interpret(&mut self, start: usize, mut memory: Option<&mut Memory>) -> Outcome {
        use Instruction::*;
        let (program, text) = (self.program, self.text);
        let (mut pc, mut at, mut depth): (Pc, usize, usize) = (0, start, 0);
        macro_rules! push {
            ($kind:expr, $number:expr, $a:expr, $b:expr) => {{
                let entry = [$number << KIND_BITS | $kind, $a as u32, $b as u32];
                let Some(top) = self.stack.get_mut(depth) else { return Outcome::OutOfStack };
                *top = entry;
                depth += 1;
            }};
        }
        macro_rules! write {
            ($register:expr, $value:expr) => {{
                push!(UNDO, $register, self.registers[$register as usize], 0);
                self.registers[$register as usize] = $value;
            }};
        }
        self.registers[..2 * program.group_count].fill(UNSET);
        loop {
            self.fuel -= 1;
            let (here, mut next): (Pc, Step) = (pc, Some(at));
            pc += 1;
            match program.instructions[here as usize] {
                Units { first, count, is_backward } => {
                    next = self.units(program.sequence(first, count), at, is_backward)
                }
                CodePoint { class, is_backward } => next = self.code_point(class, at, is_backward),
                Run(run) => {
                    let (least, end) = (at + run.min as usize, self.run_end(run, at));
                    self.fuel -= (end - at) as i64;
                    if end > least && run.gives_back {
                        push!(GIVE_BACK, here, end, least);
                    }
                    next = if end < least { None } else { Some(end) };
                }
                Start(class) if at > 0 && !self.has_member(class, at - 1) => next = None,
                End(class) if at < text.len() && !self.has_member(class, at) => next = None,
                Boundary { word, is_wanted } if self.is_boundary(word, at) != is_wanted => next = None,
                Progress(register) if self.registers[register as usize] == at as u32 => next = None,
                Start(_) | End(_) | Boundary { .. } | Progress(_) => {}
                Reference { group, folding, is_backward } => {
                    let how = Comparison { folding, is_backward, is_unicode: program.is_unicode };
                    next = repeat_of(text, self.registers.as_chunks().0[group as usize], at, how);
                }
                Choice { .. } if memory.as_ref().is_some_and(|it| it.has_failed(program, here, at, self.registers)) => {
                    next = None;
                }
                Choice { first, second } => {
                    if memory.is_some() {
                        push!(REMEMBER, here, at, 0);
                    }
                    let symbol = symbol_at(text, at);
                    pc = if program.peek(first).has(symbol) { first } else { second };
                    if pc == first && program.peek(second).has(symbol) {
                        push!(BRANCH, second, at, 0);
                    }
                }
                Dispatch(table) => pc = program.dispatches[table as usize][symbol_at(text, at) as usize],
                Repeat(_) if self.is_interrupted() => return Outcome::Interrupted,
                Jump(target) | Repeat(target) => pc = target,
                Save { register, is_undone: true } => write!(register, at as u32),
                Save { register, is_undone: false } => self.registers[register as usize] = at as u32,
                Fill { first, count, value } => {
                    for register in first..first + count {
                        write!(register, value);
                    }
                }
                Count { counter, min, max, required, exit } => match self.registers[counter as usize] {
                    turns if turns < min => pc = required,
                    turns if turns >= max => pc = exit,
                    _ => {}
                },
                Increment { counter, most } => write!(counter, most.min(self.registers[counter as usize] + 1)),
                Mark { register, .. } => {
                    self.registers[register as usize..][..2].copy_from_slice(&[at as u32, depth as u32]);
                }
                Cut(register) => {
                    next = Some(self.registers[register as usize] as usize);
                    depth = self.registers[register as usize + 1] as usize;
                }
                Fail => next = None,
                Match => {
                    self.registers[..2].copy_from_slice(&[start as u32, at as u32]);
                    return Outcome::Matched;
                }
            }
            (pc, at) = match next {
                Some(at) => (pc, at),
                None => match self.backtrack(&mut depth, memory.as_deref_mut()) {
                    Ok(resumed) => resumed,
                    Err(outcome) => return outcome,
                },
            };
        }
    }

    /// Where to go on, or why not to.
    #[inline(always)]
    fn backtrack(&mut self, depth: &mut usize, mut memory: Option<&mut Memory>) -> Result<(Pc, usize), Outcome> {
        if self.fuel < 0 {
            return Err(Outcome::OutOfFuel);
        }
        if self.is_interrupted() {
            return Err(Outcome::Interrupted);
        }
        while *depth > 0 {
            *depth -= 1;
            let [tag, value, least] = self.stack[*depth];
            let number = tag >> KIND_BITS;
            match (tag % (1 << KIND_BITS), &mut memory) {
                (BRANCH, _) => return Ok((number, value as usize)),
                (UNDO, _) => self.registers[number as usize] = value,
                (REMEMBER, Some(memory)) if memory.is_full() => return Err(Outcome::OutOfMemory),
                (REMEMBER, Some(memory)) => memory.add(self.program, number, value as usize, self.registers),
                _ => {
                    let Some(end) = self.give_back(number, least as usize, value as usize) else { continue };
                    self.stack[*depth][1] = end as u32;
                    *depth += 1;
                    return Ok((number + 1, end));
                }
            }
        }
        Err(Outcome::Failed)
    }

    /// The next shorter end of the run at `pc` that suits what follows it.
    fn give_back(&self, pc: Pc, least: usize, end: usize) -> Step {
        let (wanted, is_unicode) = (self.program.peek(pc + 1), self.program.is_unicode);
        (least..end).rfind(|&at| wanted.has(symbol_at(self.text, at)) && !(is_unicode && splits_pair(self.text, at)))
    }

    #[inline(always)]
    fn is_interrupted(&self) -> bool {
        self.termination.load(Ordering::Relaxed) != 0
    }

    #[inline(always)]
    fn has_member(&self, class: ClassId, at: usize) -> bool {
        self.text.get(at).is_some_and(|&unit| self.program.class(class).contains(unit.into()))
    }

    #[inline(always)]
    fn is_boundary(&self, word: ClassId, at: usize) -> bool {
        (at > 0 && self.has_member(word, at - 1)) != self.has_member(word, at)
    }

    #[inline(always)]
    fn units(&self, classes: &[ClassId], at: usize, is_backward: bool) -> Step {
        let start = if is_backward { at.checked_sub(classes.len())? } else { at };
        for (&class, &unit) in classes.iter().zip(self.text.get(start..start + classes.len())?) {
            if !self.program.class(class).contains(unit.into()) {
                return None;
            }
        }
        Some(if is_backward { start } else { start + classes.len() })
    }

    #[inline(always)]
    fn code_point(&self, class: ClassId, at: usize, is_backward: bool) -> Step {
        let (code, beyond) = step(self.text, at, is_backward)?;
        if self.program.class(class).contains(code) { Some(beyond) } else { None }
    }

    #[inline(always)]
    pub fn run_end(&self, run: Run, mut at: usize) -> usize {
        if U::IS_WIDE && run.reads_pairs {
            while let Some(beyond) = self.code_point(run.class, at, false) {
                at = beyond;
            }
            return at;
        }
        let class = self.program.class(run.class);
        let within = &self.text[at..self.text.len().min(at + run.max as usize)];
        at + within.iter().position(|&unit| !class.contains(unit.into())).unwrap_or(within.len())
    }
}
