//! From the tree to a program.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::peek::{self, Peek};
use super::program::{Class, ClassId, Instruction, Live, Pc, Program, Run, UNBOUNDED};
use super::scanner::Scanner;
use super::set::Set;
use super::tree::{LookAround, Node, Repeat, Tree};
use super::{Flags, UNSET};

/// So many alternatives are worth a table.
const MIN_DISPATCHED: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Speed,
    /// Every way to backtrack is a `Choice`, so there are no runs.
    Remembering,
}

pub fn emit(tree: &Tree, flags: Flags, group_count: usize, purpose: Purpose) -> Program {
    let program = Program {
        group_count,
        register_count: 2 * group_count,
        is_unicode: flags.is_unicode(),
        has_references: tree.has_references,
        ..Program::default()
    };
    let mut emitter = Emitter { program, purpose, class_ids: FxHashMap::default(), live: Vec::new() };
    emitter.node(&tree.root, Place { is_backward: false, is_certain: !tree.has_references });
    emitter.add(Instruction::Match);
    let mut program = emitter.program;
    peek::analyze(&mut program);
    program.leading_run = leading_run(&program);
    program.scanner = Scanner::new(&program, flags.has(b'y'));
    program
}

fn leading_run(program: &Program) -> Option<Run> {
    for instruction in &program.instructions {
        match *instruction {
            Instruction::Save { register, .. } if (register as usize) < 2 * program.group_count => {}
            Instruction::Run(run) if run.max == UNBOUNDED && !program.has_references => return Some(run),
            _ => break,
        }
    }
    None
}

#[derive(Clone, Copy)]
struct Place {
    is_backward: bool,
    /// Whether every match passes here once, and no reference can see what a failed one left.
    is_certain: bool,
}

struct Emitter<'t> {
    program: Program,
    purpose: Purpose,
    class_ids: FxHashMap<&'t Set, ClassId>,
    /// Of the loops that are open.
    live: Vec<Live>,
}

impl<'t> Emitter<'t> {
    fn here(&self) -> Pc {
        self.program.instructions.len() as Pc
    }

    fn add(&mut self, instruction: Instruction) -> Pc {
        self.program.instructions.push(instruction);
        self.program.most_pushes += match instruction {
            Instruction::Fill { count, .. } => count as usize,
            _ => 1,
        };
        if self.purpose == Purpose::Remembering {
            self.program.live.push(Vec::new());
        }
        self.here() - 1
    }

    /// Room for an instruction that names a later one.
    fn reserve(&mut self) -> Pc {
        self.add(Instruction::Fail)
    }

    fn patch(&mut self, pc: Pc, instruction: Instruction) {
        self.program.instructions[pc as usize] = instruction;
    }

    /// Makes the instruction at `pc` a choice between going on and skipping to here.
    fn patch_choice(&mut self, pc: Pc, prefers_going_on: bool) {
        let (first, second) = if prefers_going_on { (pc + 1, self.here()) } else { (self.here(), pc + 1) };
        self.patch(pc, Instruction::Choice { first, second });
        if self.purpose == Purpose::Remembering {
            self.program.live[pc as usize] = self.live.clone();
        }
    }

    fn registers(&mut self, count: usize) -> u32 {
        self.program.register_count += count;
        (self.program.register_count - count) as u32
    }

    fn class(&mut self, set: &'t Set) -> ClassId {
        *self.class_ids.entry(set).or_insert_with(|| {
            self.program.classes.push(Class { set: set.clone(), peek: Peek::of(set) });
            self.program.classes.len() as ClassId - 1
        })
    }

    fn reads_pairs(&self, set: &Set) -> bool {
        self.program.is_unicode && (set.meets(0xD800, 0xDFFF) || set.last() > Some(0xFFFF))
    }

    fn as_unit(&self, node: &'t Node) -> Option<&'t Set> {
        match node {
            Node::Character(set) if !self.reads_pairs(set) => Some(set),
            _ => None,
        }
    }

    fn node(&mut self, node: &'t Node, place: Place) {
        let is_backward = place.is_backward;
        let instruction = match node {
            Node::Character(set) if self.reads_pairs(set) => {
                Instruction::CodePoint { class: self.class(set), is_backward }
            }
            Node::Character(_) => return self.sequence(std::slice::from_ref(node), place),
            Node::Sequence(parts) => return self.sequence(parts, place),
            Node::Alternatives(choices) => return self.alternatives(choices, Place { is_certain: false, ..place }),
            Node::Repeat(repeat) => return self.repeat(repeat, Place { is_certain: false, ..place }),
            Node::Look(look) => return self.look_around(look),
            Node::Group(number, body) => {
                let (start, end) = (2 * number, 2 * number + 1);
                let (first, last) = if is_backward { (end, start) } else { (start, end) };
                self.add(Instruction::Save { register: first, is_undone: !place.is_certain });
                self.node(body, place);
                Instruction::Save { register: last, is_undone: !place.is_certain }
            }
            Node::Start(set) => Instruction::Start(self.class(set)),
            Node::End(set) => Instruction::End(self.class(set)),
            Node::Boundary { word, is_wanted } => {
                Instruction::Boundary { word: self.class(word), is_wanted: *is_wanted }
            }
            &Node::Reference(group, folding) => Instruction::Reference { group, folding, is_backward },
        };
        self.add(instruction);
    }

    fn sequence(&mut self, mut parts: &'t [Node], place: Place) {
        while let Some(part) = parts.first() {
            let sets: Vec<&Set> = parts.iter().map_while(|part| self.as_unit(part)).collect();
            parts = &parts[sets.len().max(1)..];
            if sets.is_empty() {
                self.node(part, place);
                continue;
            }
            let mut classes: Vec<ClassId> = sets.into_iter().map(|set| self.class(set)).collect();
            if place.is_backward {
                classes.reverse();
            }
            let (first, count) = (self.program.sequences.len() as u32, classes.len() as u32);
            self.program.sequences.extend(classes);
            self.add(Instruction::Units { first, count, is_backward: place.is_backward });
        }
    }

    fn alternatives(&mut self, choices: &'t [Node], place: Place) {
        if choices.len() >= MIN_DISPATCHED && !place.is_backward {
            self.add(Instruction::Dispatch(self.program.dispatches.len() as u32));
            self.program.dispatches.push([0; Peek::SYMBOLS]);
        }
        let (last, others) = choices.split_last().expect("a disjunction has an alternative");
        let mut exits = Vec::new();
        for choice in others {
            let fork = self.reserve();
            self.node(choice, place);
            exits.push(self.reserve());
            self.patch_choice(fork, true);
        }
        self.node(last, place);
        for exit in exits {
            self.patch(exit, Instruction::Jump(self.here()));
        }
    }

    fn clear(&mut self, groups: Range<u32>) {
        if !groups.is_empty() {
            self.add(Instruction::Fill { first: 2 * groups.start, count: 2 * groups.len() as u32, value: UNSET });
        }
    }

    fn look_around(&mut self, look: &'t LookAround) {
        // `Cut` drops the entries that would undo the captures inside, so these are pushed beneath them.
        self.clear(look.groups.clone());
        let (register, mark) = (self.registers(2), self.reserve());
        let fork = if look.is_negative { Some(self.reserve()) } else { None };
        self.node(&look.body, Place { is_backward: look.is_backward, is_certain: false });
        self.add(Instruction::Cut(register));
        if let Some(fork) = fork {
            self.add(Instruction::Fail);
            self.patch_choice(fork, true);
        }
        self.patch(mark, Instruction::Mark { register, after: self.here() });
    }

    fn repeat(&mut self, repeat: &'t Repeat, place: Place) {
        let &Repeat { min, max, is_greedy, .. } = repeat;
        if let Node::Character(set) = &repeat.body
            && (is_greedy || min == max)
            && !place.is_backward
            && self.purpose == Purpose::Speed
            && (!self.reads_pairs(set) || (min <= 1 && max == UNBOUNDED))
        {
            let (class, reads_pairs) = (self.class(set), self.reads_pairs(set));
            self.add(Instruction::Run(Run { class, min, max, reads_pairs, gives_back: min != max }));
        } else if (min, max) == (1, UNBOUNDED) && !repeat.body.can_be_empty() {
            let head = self.here();
            self.turn(repeat, place);
            let fork = self.reserve();
            self.add(Instruction::Repeat(head));
            self.patch_choice(fork, is_greedy);
        } else {
            self.general_loop(repeat, place);
        }
    }

    /// Each turn starts with the captures inside it unset.
    fn turn(&mut self, repeat: &'t Repeat, place: Place) {
        if repeat.max > 1 {
            let is_overwritten = !self.program.has_references
                && matches!(repeat.body, Node::Group(number, _) if number == repeat.groups.start);
            self.clear(repeat.groups.start + u32::from(is_overwritten)..repeat.groups.end);
        }
        self.node(&repeat.body, place);
    }

    /// ```text
    /// head:     Count → required, exit     unless the loop is `*` or `?`
    ///           Choice → exit
    ///           Save                       if a turn can be empty
    /// required: the turn
    ///           Progress; Increment; Repeat → head
    /// exit:
    /// ```
    fn general_loop(&mut self, repeat: &'t Repeat, place: Place) {
        let &Repeat { min, max, is_greedy, .. } = repeat;
        let (outer, mut counter, mut turn_start) = (self.live.len(), None, None);
        if repeat.body.can_be_empty() {
            let register = self.registers(1);
            if min > 0 {
                // A required turn may be empty, so this stays unset until they are over.
                self.add(Instruction::Fill { first: register, count: 1, value: UNSET });
            }
            self.live.push(Live::TurnStart(register));
            turn_start = Some(register);
        }
        if min > 0 || (max != 1 && max != UNBOUNDED) {
            let register = self.registers(1);
            self.add(Instruction::Fill { first: register, count: 1, value: 0 });
            self.live.push(Live::Counter(register));
            counter = Some(register);
        }
        let head = self.reserve();
        let fork = if counter.is_some() { self.reserve() } else { head };
        if let Some(register) = turn_start {
            self.add(Instruction::Save { register, is_undone: true });
        }
        let required = self.here();
        self.turn(repeat, place);
        if let Some(register) = turn_start {
            self.add(Instruction::Progress(register));
        }
        if let Some(counter) = counter {
            self.add(Instruction::Increment { counter, most: if max == UNBOUNDED { min } else { max } });
        }
        if max > 1 {
            self.add(Instruction::Repeat(head));
        }
        if let Some(counter) = counter {
            self.patch(head, Instruction::Count { counter, min, max, required, exit: self.here() });
        }
        self.patch_choice(fork, is_greedy);
        self.live.truncate(outer);
    }
}
