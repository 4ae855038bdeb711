//! Finds the places where a match could start, far faster than a matcher could try them all.
//!
//! It knows which symbols can stand at each of a match's first few offsets. If some offset allows only a few bytes,
//! `memchr` looks for those. Otherwise, or when they turn out to be common, a shift-or automaton reads the text.
//! That keeps up to four alternatives apart, each in a lane of its state, so that a mixture of them is no candidate.

use rustc_hash::FxHashSet;

use super::peek::Peek;
use super::program::{Instruction, Pc, Program};
use super::text::{Unit, symbol_at};

const LANES: usize = 4;
const LANE_BITS: usize = 16;
/// A lane has room for this many offsets, and for a hit to move on by the rest of a chunk.
const MAX_DEPTH: usize = LANE_BITS - CHUNK + 1;
const CHUNK: usize = 8;
/// The lowest bit of each lane.
const EACH_LANE: u64 = 0x0001_0001_0001_0001;
/// Starting `memchr` costs as much as reading this many units.
const MEMCHR_COST: isize = 24;
/// Lower-case letters and the like, commonest first. Any other byte is taken to be rarer.
const COMMON_BYTES: &[u8] = b" etaoinsrlcdhumpfg.ybw,v\nk01";

#[derive(Default)]
pub struct Scanner {
    /// The peek of the whole program.
    first: Peek,
    /// Bit `n` of a lane of a symbol's mask is set if it cannot stand at offset `n`.
    masks: Vec<u64>,
    depth: usize,
    /// An offset, and all the bytes that can stand there.
    rare: Option<(usize, [u8; 3])>,
    /// Whether some match needs a `^`. The masks describe only the others.
    tries_start: bool,
    /// Whether there are no others.
    pub is_anchored: bool,
    pub is_sticky: bool,
    /// Whether candidates are so few that finding each here beats a loop in machine code.
    pub is_selective: bool,
    /// The length of the pattern, if in Latin-1 text every candidate is a match.
    pub exact_length: Option<usize>,
}

/// An instruction, how many units it has consumed, and the lane of the path that led there.
type State = (Pc, u32, usize);

/// What can stand at one offset, in each lane.
type Level = [Peek; LANES];

impl Scanner {
    pub fn new(program: &Program, is_sticky: bool) -> Scanner {
        let mut scanner = Scanner { first: *program.peek(0), is_sticky, is_selective: true, ..Scanner::default() };
        if is_sticky {
            return scanner;
        }
        let levels = scanner.levels(program);
        let merged: Vec<Peek> = levels.iter().map(|level| level.iter().fold(level[0], |all, &it| all | it)).collect();
        scanner.is_anchored = merged.first().is_some_and(|level| level.is_empty());
        if scanner.is_anchored {
            return scanner;
        }
        scanner.depth = levels.len();
        scanner.masks = vec![((1 << levels.len()) - 1) * EACH_LANE; Peek::SYMBOLS];
        for (offset, level) in levels.iter().enumerate() {
            for (lane, peek) in level.iter().enumerate() {
                for symbol in peek.symbols() {
                    scanner.masks[symbol as usize] &= !(1 << (LANE_BITS * lane + offset));
                }
            }
        }
        scanner.rare = rarest_offset(&merged);
        let share = |level: &Peek| (level.symbols().count() as f64 / 32.0).min(1.0);
        scanner.is_selective = scanner.rare.is_some() || merged.iter().map(share).product::<f64>() < 0.01;
        if let [Instruction::Units { count, .. }, Instruction::Match] = program.instructions[..]
            && count as usize == levels.len()
            && program.group_count == 1
        {
            scanner.exact_length = Some(levels.len());
        }
        scanner
    }

    /// Follows all paths through the program at once, for as long as each has to consume another unit.
    fn levels(&mut self, program: &Program) -> Vec<Level> {
        use Instruction::*;
        let (mut levels, mut pending, mut seen) = (Vec::new(), vec![(0, 0, 0)], FxHashSet::<State>::default());
        let (mut is_last, mut is_open) = (false, false);
        while !is_last && levels.len() < MAX_DEPTH {
            let (mut level, mut following) = (Level::default(), Vec::new());
            seen.clear();
            while let Some(state @ (pc, done, lane)) = pending.pop() {
                if !seen.insert(state) {
                    continue;
                }
                // The paths take the lanes in turn as they consume their first units.
                let own = if levels.is_empty() { following.len() % LANES } else { lane };
                match program.instructions[pc as usize] {
                    Units { count, .. } if done == count => pending.push((pc + 1, 0, lane)),
                    Units { first, .. } => {
                        level[own] = level[own] | program.class(program.sequences[(first + done) as usize]).peek;
                        following.push((pc, done + 1, own));
                    }
                    Run(run) => {
                        if done < run.max {
                            level[own] = level[own] | program.class(run.class).peek;
                            following.push((pc, done + 1, own));
                            is_last |= run.reads_pairs;
                        }
                        if done >= run.min {
                            pending.push((pc + 1, 0, lane));
                        }
                    }
                    CodePoint { .. } | End(_) => (level[own], is_last) = (level[own] | *program.peek(pc), true),
                    Start(class) if program.class(class).set.is_empty() => self.tries_start = true,
                    Reference { .. } | Match | Cut(_) | Fail => is_open = true,
                    Choice { first, second } => pending.extend([(first, 0, lane), (second, 0, lane)]),
                    Jump(target) | Repeat(target) | Mark { after: target, .. } => pending.push((target, 0, lane)),
                    Start(_) | Boundary { .. } | Dispatch(_) | Count { .. } => pending.push((pc + 1, 0, lane)),
                    Save { .. } | Fill { .. } | Progress(_) | Increment { .. } => pending.push((pc + 1, 0, lane)),
                }
            }
            if is_open {
                break;
            }
            is_last |= following.is_empty();
            levels.push(level);
            pending = following;
        }
        levels
    }

    /// The first candidate from `from` on.
    #[inline(always)]
    pub fn find<U: Unit>(&self, text: &[U], from: usize) -> Option<usize> {
        if from > text.len() {
            return None;
        }
        if (self.is_sticky || (self.tries_start && from == 0)) && self.first.has(symbol_at(text, from)) {
            return Some(from);
        }
        if self.is_sticky || self.is_anchored {
            return None;
        }
        match self.rare {
            _ if self.depth == 0 => Some(from),
            // A match needs that many units, or all but the last if that may be the end of the text.
            _ if text.len() - from + 1 < self.depth => None,
            Some((offset, bytes)) if text.len() - from > MEMCHR_COST as usize => self.jump(text, from, offset, bytes),
            _ => self.read(text, from),
        }
    }

    #[inline(never)]
    fn jump<U: Unit>(&self, text: &[U], mut from: usize, offset: usize, [a, b, c]: [u8; 3]) -> Option<usize> {
        let mut credit = 4 * MEMCHR_COST;
        while credit > 0 {
            let bytes = U::units(text.get(from + offset..)?).bytes();
            let found = if a == c { memchr::memchr(a, bytes) } else { memchr::memchr3(a, b, c, bytes) };
            let skipped = found? / size_of::<U>();
            from += skipped;
            let mut lanes = EACH_LANE;
            let fits = |offset: usize| {
                lanes = (lanes & !self.masks[symbol_at(text, from + offset) as usize]) << 1;
                lanes != 0
            };
            if (0..self.depth).all(fits) {
                return Some(from);
            }
            credit += skipped as isize - MEMCHR_COST;
            from += 1;
        }
        self.read(text, from)
    }

    /// Bit `n` of a lane is clear if the last `n + 1` symbols could start a match. Once clear at the full depth,
    /// it stays so as it moves on, which lets one test serve a whole chunk.
    #[inline(never)]
    fn read<U: Unit>(&self, text: &[U], from: usize) -> Option<usize> {
        const LOW_BYTES: u64 = 0xFF * EACH_LANE;
        let masks: &[u64; Peek::SYMBOLS] = self.masks[..].try_into().ok()?;
        let mask = |unit: U| masks[unit.into().min(Peek::WIDE) as usize];
        let (mut state, mut end) = (u64::MAX, from);
        let (chunks, rest) = text[from..].as_chunks::<CHUNK>();
        for chunk in chunks {
            let misfits = chunk.iter().zip((0..CHUNK).rev()).fold(0, |all, (&unit, shift)| all | mask(unit) << shift);
            state = (state & LOW_BYTES) << CHUNK | misfits;
            end += CHUNK;
            let hits = !state >> (self.depth - 1) & LOW_BYTES;
            if hits != 0 {
                let halves = hits | hits >> (2 * LANE_BITS);
                return Some(end - ((halves | halves >> LANE_BITS) as u8).ilog2() as usize - self.depth);
            }
        }
        let full = EACH_LANE << (self.depth - 1);
        for mask in rest.iter().map(|&unit| mask(unit)).chain([masks[Peek::END as usize]]) {
            state = (state & LOW_BYTES) << 1 | mask;
            end += 1;
            if !state & full != 0 {
                return Some(end - self.depth);
            }
        }
        None
    }
}

fn rarest_offset(levels: &[Peek]) -> Option<(usize, [u8; 3])> {
    let frequency = |byte: &u8| COMMON_BYTES.iter().rev().position(|common| common == byte).map_or(1, |rank| rank + 2);
    let few_bytes = |(offset, level): (usize, &Peek)| {
        let bytes: Option<Vec<u8>> = level.symbols().take(4).map(|symbol| u8::try_from(symbol).ok()).collect();
        let bytes = bytes?;
        let padded = match bytes[..] {
            [a] => [a, a, a],
            [a, b] => [a, b, b],
            [a, b, c] => [a, b, c],
            _ => return None,
        };
        Some((bytes.iter().map(frequency).sum::<usize>(), offset, padded))
    };
    levels.iter().enumerate().filter_map(few_bytes).min().map(|(_, offset, bytes)| (offset, bytes))
}
