//! What the builder needs to know of bytecode in advance: live registers, loops and handlers.

use fanjet_runtime::bytecode::{Bytecode, Instr, Operand, Reg};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

#[derive(Clone, PartialEq, Eq)]
pub struct Registers(SmallVec<[u64; 2]>);

impl Registers {
    fn new(count: u16) -> Registers {
        Registers(smallvec::smallvec![0; usize::from(count).div_ceil(64)])
    }

    pub fn contains(&self, reg: Reg) -> bool {
        self.0[reg.index() / 64] >> (reg.0 % 64) & 1 != 0
    }

    fn insert(&mut self, reg: Reg) {
        self.0[reg.index() / 64] |= 1 << (reg.0 % 64);
    }

    fn remove(&mut self, reg: Reg) {
        self.0[reg.index() / 64] &= !(1 << (reg.0 % 64));
    }

    fn add_all(&mut self, other: &Registers) {
        for (word, more) in self.0.iter_mut().zip(&other.0) {
            *word |= more;
        }
    }

    /// In ascending order.
    pub fn iter(&self) -> impl Iterator<Item = Reg> {
        self.0.iter().zip(0u16..).flat_map(|(&word, index)| {
            let rests = std::iter::successors(Some(word), |&rest| Some(rest & rest.wrapping_sub(1)));
            rests.take_while(|&rest| rest != 0).map(move |rest| Reg(64 * index + rest.trailing_zeros() as u16))
        })
    }
}

pub struct Liveness {
    /// By instruction, the registers that may be read before they are written.
    before: Vec<Registers>,
    /// By instruction, an index into the handlers.
    handlers: Vec<Option<u32>>,
    /// By header, the `JumpLoop`.
    loop_ends: FxHashMap<u32, u32>,
}

impl Liveness {
    pub fn new(bytecode: &Bytecode) -> Liveness {
        let count = bytecode.code.len();
        let mut handlers = vec![None; count];
        for (index, handler) in bytecode.handlers.iter().enumerate().rev() {
            handlers[handler.range.start as usize..handler.range.end as usize].fill(Some(index as u32));
        }
        let back_edge = |(instr, pc): (&Instr, u32)| {
            if let Instr::JumpLoop { target } = instr { Some((target.0, pc)) } else { None }
        };
        let loop_ends = bytecode.code.iter().zip(0..).filter_map(back_edge).collect();
        let mut liveness =
            Liveness { before: vec![Registers::new(bytecode.register_count); count], handlers, loop_ends };
        while liveness.propagate(bytecode) {}
        liveness
    }

    /// One backward sweep. Returns whether a back edge carries something new.
    fn propagate(&mut self, bytecode: &Bytecode) -> bool {
        let mut again = false;
        for (pc, instr) in bytecode.code.iter().enumerate().rev() {
            let mut live = self.across(bytecode, pc as u32);
            instr.operands(|_, operand| match operand {
                Operand::In(reg) => live.insert(reg),
                Operand::Args(args) => {
                    for reg in args.regs() {
                        live.insert(reg);
                    }
                }
                _ => {}
            });
            if let Instr::Resume {} = instr {
                live.insert(Reg::THIS);
            }
            for reg in [Reg::CALLEE, Reg::CONTEXT] {
                live.insert(reg);
            }
            again |= live != self.before[pc] && self.loop_ends.contains_key(&(pc as u32));
            self.before[pc] = live;
        }
        again
    }

    pub fn before(&self, pc: u32) -> &Registers {
        &self.before[pc as usize]
    }

    /// The registers whose values must outlast an instruction, whether it completes or throws.
    pub fn across(&self, bytecode: &Bytecode, pc: u32) -> Registers {
        let instr = &bytecode.code[pc as usize];
        let mut live = match self.before.get(pc as usize + 1) {
            Some(next) if instr.falls_through() => next.clone(),
            _ => Registers::new(bytecode.register_count),
        };
        instr.operands(|_, operand| match operand {
            Operand::Label(label) => live.add_all(self.before(label.0)),
            Operand::Table(table) => {
                for to in &bytecode.tables[table.0 as usize].targets {
                    live.add_all(self.before(to.0));
                }
            }
            _ => {}
        });
        if let Some(reg) = instr.output() {
            live.remove(reg);
        }
        if let Some(handler) = self.handler_at(pc).map(|index| &bytecode.handlers[index]) {
            let mut needed = self.before(handler.target.0).clone();
            needed.remove(handler.exception);
            live.add_all(&needed);
        }
        live
    }

    pub fn handler_at(&self, pc: u32) -> Option<usize> {
        self.handlers[pc as usize].map(|index| index as usize)
    }

    /// The last instruction of the loop that starts here.
    pub fn loop_end(&self, header: u32) -> Option<u32> {
        self.loop_ends.get(&header).copied()
    }

    /// The registers that may differ from one turn of a loop to the next.
    pub fn assigned_in(&self, bytecode: &Bytecode, header: u32, end: u32) -> Registers {
        let mut assigned = Registers::new(bytecode.register_count);
        for pc in header..end {
            match bytecode.code[pc as usize] {
                Instr::CloneContext { .. } => assigned.insert(Reg::CONTEXT),
                // Any other change of context is undone by the end of the turn.
                instr => {
                    if let Some(reg) = instr.output().filter(|&reg| reg != Reg::CONTEXT) {
                        assigned.insert(reg);
                    }
                }
            }
            if let Some(index) = self.handler_at(pc) {
                assigned.insert(bytecode.handlers[index].exception);
            }
        }
        assigned
    }
}
