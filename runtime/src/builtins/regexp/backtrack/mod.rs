//! A backtracking matcher for the patterns that scripts mostly write, on text of either width.
//!
//! It looks one unit ahead at every choice, so most patterns leave nothing to come back to. What needs
//! Unicode's tables or matching backward is left to regress, which also decides what is valid.

mod program;
mod set;
mod syntax;
#[cfg(test)]
mod tests;

use std::sync::atomic::{AtomicU8, Ordering};

use program::Op;
pub use program::Program;
use set::{END, IS_WORD, Set, WIDE};
use syntax::Anchor;

use super::found::{Found, UNSET};
use crate::string::Units;

const MAX_FRAMES: usize = 1 << 24;
/// A stack with more room than this is not kept for the next match.
const KEPT_FRAMES: usize = 1 << 12;

/// The match was interrupted, or has too much to come back to.
#[derive(Debug)]
pub struct Abandoned;

/// What to do when a path fails.
#[derive(Clone, Copy)]
enum Frame {
    Resume {
        step: u32,
        at: u32,
    },
    /// Ends the greedy run at `step` before `at`, but not before `least`.
    Shorten {
        step: u32,
        at: u32,
        least: u32,
    },
    /// Ends the lazy run at `step` after `at`, but not after `most`.
    Lengthen {
        step: u32,
        at: u32,
        most: u32,
    },
    Restore {
        slot: u32,
        old: u32,
    },
    /// The body of a lookaround has failed.
    Fence,
}

/// Memory that one match leaves to the next.
#[derive(Default)]
pub struct Stack(Vec<Frame>);

/// Where to look, and what the search works with.
pub struct Request<'a> {
    pub text: Units<'a>,
    pub start: usize,
    pub stack: &'a mut Stack,
    /// Not 0 once the search is to be abandoned.
    pub interrupt: &'a AtomicU8,
}

impl Program {
    /// Whether there is a match from the start on, or only at the start if it `stays_put`.
    #[inline]
    pub fn find(&self, request: Request<'_>, stays_put: bool, found: &mut Found) -> Result<bool, Abandoned> {
        let Request { text, start, stack: Stack(stack), interrupt } = request;

        let (program, slots) = (self, found.bounds_mut(self.slots));
        let result = match text {
            Units::Latin1(text) => Machine { program, text, slots, stack, interrupt }.search(start, stays_put),
            Units::Utf16(text) => Machine { program, text, slots, stack, interrupt }.search(start, stays_put),
        };
        found.bounds.truncate(2 * self.groups);
        stack.clear();
        stack.shrink_to(KEPT_FRAMES);
        result
    }
}

struct Machine<'a, U> {
    program: &'a Program,
    text: &'a [U],
    slots: &'a mut [u32],
    stack: &'a mut Vec<Frame>,
    interrupt: &'a AtomicU8,
}

/// The place of a unit in a `Table`.
#[inline(always)]
fn column<U: Copy + Into<u16>>(unit: Option<&U>) -> usize {
    unit.map_or(END, |&unit| WIDE.min(unit.into().into()))
}

/// Where the units of `set` from `start` on end, or `most` if that is sooner.
#[inline(always)]
fn run_end<U: Copy + Into<u16>>(text: &[U], set: &Set, start: usize, most: usize) -> usize {
    let (text, mut at) = (&text[..most.min(text.len())], start);
    while text.get(at).is_some_and(|&unit| set.has(unit.into())) {
        at += 1;
    }
    at
}

impl<U: Copy + Into<u16> + PartialEq> Machine<'_, U> {
    fn search(&mut self, mut start: usize, stays_put: bool) -> Result<bool, Abandoned> {
        let (text, starts, anchor) = (self.text, &self.program.steps[0].starts, self.program.leading_anchor);
        let last = if stays_put { start } else { text.len() };
        loop {
            let can_start =
                |&at: &usize| starts[column(text.get(at))] && anchor.is_none_or(|anchor| self.is_at(anchor, at));
            let Some(first) = (start..last + 1).find(can_start) else { return Ok(false) };
            start = first;
            if self.program.groups > 1 {
                self.slots.fill(UNSET);
            }
            if let Some(end) = self.run(0, start)? {
                (self.slots[0], self.slots[1]) = (start as u32, end as u32);
                return Ok(true);
            }
            if stays_put {
                return Ok(false);
            }
            start = 1 + self.program.leading_run.as_ref().map_or(start, |set| run_end(text, set, start, usize::MAX));
        }
    }

    /// Follows steps up to an `Accept`, and gives the position there.
    fn run(&mut self, mut step: usize, mut at: usize) -> Result<Option<usize>, Abandoned> {
        let (steps, text) = (&self.program.steps[..], self.text);
        loop {
            let holds = match &steps[step].op {
                Op::One(set) => {
                    at += 1;
                    text.get(at - 1).is_some_and(|&unit| set.has(unit.into()))
                }
                Op::Run { set, count, gives_back } => {
                    let (least, most) = (at + count.min as usize, text.len().min(at + count.max as usize));
                    at = run_end(text, set, at, if count.is_greedy || !gives_back { most } else { least });
                    if *gives_back && at >= least {
                        let (step, at, least, most) = (step as u32, at as u32, least as u32, most as u32);
                        self.stack.push(match count.is_greedy {
                            true => Frame::Shorten { step, at, least },
                            false => Frame::Lengthen { step, at, most },
                        });
                    }
                    at >= least
                }
                Op::Anchor(anchor) => self.is_at(*anchor, at),
                Op::Reference(number) => {
                    let (start, end) = (self.slots[2 * number] as usize, self.slots[2 * number + 1] as usize);
                    let captured = text.get(start..end).unwrap_or_default();
                    at += captured.len();
                    text.get(at - captured.len()..at) == Some(captured)
                }
                &Op::Fork(first, second) => {
                    let next = column(text.get(at));
                    step = if steps[first].starts[next] { first } else { second };
                    if step == first && steps[second].starts[next] {
                        self.stack.push(Frame::Resume { step: second as u32, at: at as u32 });
                    }
                    if steps[step].starts[next] {
                        continue;
                    }
                    false
                }
                // Every loop passes through here.
                &Op::Jump(_) if self.stack.len() > MAX_FRAMES => return Err(Abandoned),
                &Op::Jump(target) => {
                    step = target;
                    continue;
                }
                &Op::Save(slot) => {
                    self.write(slot, at as u32);
                    true
                }
                Op::Clear(slots) => {
                    slots.clone().for_each(|slot| self.write(slot, UNSET));
                    true
                }
                &Op::RequireProgress(slot) => self.slots[slot] != at as u32,
                &Op::Look { back, is_negated, after } => {
                    let start = at.checked_sub(back as usize);
                    let matches = start.map_or(Ok(false), |start| self.look(step + 1, start))?;
                    step = after - 1;
                    matches != is_negated
                }
                Op::Accept => return Ok(Some(at)),
            };
            step += 1;
            if !holds {
                self.poll()?;
                let Some(other) = self.backtrack() else { return Ok(None) };
                (step, at) = other;
            }
        }
    }

    #[inline(always)]
    fn poll(&self) -> Result<(), Abandoned> {
        if self.interrupt.load(Ordering::Relaxed) == 0 { Ok(()) } else { Err(Abandoned) }
    }

    #[inline(always)]
    fn write(&mut self, slot: usize, value: u32) {
        let old = std::mem::replace(&mut self.slots[slot], value);
        // With nothing to come back to, a failure ends the attempt.
        if !self.stack.is_empty() && old != value {
            self.stack.push(Frame::Restore { slot: slot as u32, old });
        }
    }

    #[inline(always)]
    fn is_at(&self, anchor: Anchor, at: usize) -> bool {
        let unit = |at: usize| self.text.get(at).map(|&unit| unit.into());
        let ends_line = |at: usize| matches!(unit(at), None | Some(10 | 13 | 0x2028 | 0x2029));
        let is_word = |at: usize| IS_WORD[column(self.text.get(at))];
        match anchor {
            Anchor::Start => at == 0,
            Anchor::End => at == self.text.len(),
            Anchor::LineStart => ends_line(at.wrapping_sub(1)),
            Anchor::LineEnd => ends_line(at),
            Anchor::Boundary => is_word(at.wrapping_sub(1)) != is_word(at),
            Anchor::NoBoundary => is_word(at.wrapping_sub(1)) == is_word(at),
        }
    }

    /// Whether a lookaround's body matches. Its choices are dropped, but a later failure undoes its captures.
    fn look(&mut self, body: usize, at: usize) -> Result<bool, Abandoned> {
        self.poll()?;
        let base = self.stack.len();
        self.stack.push(Frame::Fence);
        let matches = self.run(body, at)?.is_some();
        self.stack.extract_if(base.., |frame| !matches!(frame, Frame::Restore { .. })).for_each(drop);
        Ok(matches)
    }

    /// The step and the position of the latest choice that is left.
    #[inline]
    fn backtrack(&mut self) -> Option<(usize, usize)> {
        let (steps, text) = (&self.program.steps[..], self.text);
        let can_follow = |run: u32, at: u32| steps[run as usize + 1].starts[column(text.get(at as usize))];
        loop {
            match self.stack.pop()? {
                Frame::Resume { step, at } => return Some((step as usize, at as usize)),
                Frame::Shorten { step, at, least } => {
                    if let Some(at) = (least..at).rfind(|&at| can_follow(step, at)) {
                        self.stack.push(Frame::Shorten { step, at, least });
                        return Some((step as usize + 1, at as usize));
                    }
                }
                Frame::Lengthen { step, at, most } => {
                    let Op::Run { set, .. } = &steps[step as usize].op else { unreachable!("only a run lengthens") };
                    let mut ends = (at..most).take_while(|&at| set.has(text[at as usize].into())).map(|at| at + 1);
                    if let Some(at) = ends.find(|&at| can_follow(step, at)) {
                        self.stack.push(Frame::Lengthen { step, at, most });
                        return Some((step as usize + 1, at as usize));
                    }
                }
                Frame::Restore { slot, old } => self.slots[slot as usize] = old,
                Frame::Fence => return None,
            }
        }
    }
}
