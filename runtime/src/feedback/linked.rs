//! The copy of a function's bytecode that the interpreter runs.
//!
//! ```text
//! instructions │ constants │ caches
//! ```
//!
//! In the copy each label, constant and site is a distance in words from its own instruction, and
//! the last two bytes of an instruction, which are padding wherever a hint is kept, are its hint. So the
//! dispatch loop reaches everything from the instruction pointer, and a call restores only that.
//!
//! An `Ip` is used only while a frame keeps its function alive, and only with its own operands.

#![allow(unsafe_code)]

use std::alloc::{self, Layout};
use std::hint::unreachable_unchecked;
use std::ptr::NonNull;

use super::{AccessCache, Cache, CallCache, GlobalCache, Hint, LiteralCache};
use crate::bytecode::{Bytecode, Const, Instr, Label, Operand, Site};
use crate::vm::prelude::*;

const WORD: usize = 8;
const HINT_OFFSET: usize = size_of::<Instr>() - size_of::<Hint>();

pub(crate) struct LinkedCode {
    start: NonNull<Instr>,
    length: u32,
    site_count: u32,
    caches_at: usize,
}

/// Whether the last bytes are a hint. Only a site or an immediate value reaches that far.
fn has_hint(instr: &Instr) -> bool {
    let mut free = !matches!(instr, Instr::LoadImmediate { .. });
    instr.operands(|_, operand| free &= !matches!(operand, Operand::Site(_)));
    free
}

impl LinkedCode {
    pub fn new(bytecode: &Bytecode) -> LinkedCode {
        let constants_at = size_of_val(bytecode.code.as_slice());
        let caches_at = constants_at + size_of_val(bytecode.constants.as_slice());
        let layout = Self::layout(caches_at, bytecode.site_count);
        assert!(bytecode.code.last().is_some_and(|last| !last.falls_through()), "bytecode runs off its end");
        // SAFETY: there is an instruction, so the layout is not empty.
        let memory = NonNull::new(unsafe { alloc::alloc(layout) }).unwrap_or_else(|| alloc::handle_alloc_error(layout));
        let mut owners = vec![0; bytecode.site_count as usize];
        for (pc, mut instr) in bytecode.code.iter().copied().enumerate() {
            instr.operands(|_, operand| {
                let end = match operand {
                    Operand::In(reg) | Operand::Out(reg) => reg.index() + 1,
                    Operand::Args(args) if args.count != 0 => args.first.index() + usize::from(args.count),
                    _ => 0,
                };
                assert!(end <= bytecode.register_count.into(), "a register is outside its frame");
            });
            instr.relocate(|operand| {
                let (index, count, size, base) = match operand {
                    Operand::Label(label) => (label.0, bytecode.code.len(), size_of::<Instr>(), 0),
                    Operand::Const(constant) => (constant.0, bytecode.constants.len(), WORD, constants_at),
                    Operand::Site(site) => {
                        owners[site.0 as usize] = pc;
                        (site.0, owners.len(), size_of::<Cache>(), caches_at)
                    }
                    _ => unreachable!("nothing else is relocated"),
                };
                assert!((index as usize) < count, "an operand is outside its table");
                ((base + index as usize * size) / WORD).wrapping_sub(pc * size_of::<Instr>() / WORD) as u32
            });
            // SAFETY: the allocation starts with room for every instruction.
            unsafe { memory.cast::<Instr>().add(pc).write(instr) };
        }
        // SAFETY: the layout has room for the constants and the caches at these word-aligned offsets.
        unsafe {
            let constants = memory.add(constants_at).cast::<Value>().as_ptr();
            constants.copy_from_nonoverlapping(bytecode.constants.as_ptr(), bytecode.constants.len());
            for (index, &pc) in owners.iter().enumerate() {
                memory.add(caches_at).cast::<Cache>().add(index).write(Cache::new(&bytecode.code[pc]));
            }
        }
        let (length, site_count) = (bytecode.code.len() as u32, bytecode.site_count);
        let code = LinkedCode { start: memory.cast(), length, site_count, caches_at };
        code.clear_hints();
        code
    }

    fn layout(caches_at: usize, site_count: u32) -> Layout {
        let size = caches_at + site_count as usize * size_of::<Cache>();
        Layout::from_size_align(size, size_of::<Instr>()).expect("source size is limited")
    }

    #[inline(always)]
    pub fn length(&self) -> u32 {
        self.length
    }

    #[inline(always)]
    pub fn start(&self) -> Ip {
        Ip(self.start)
    }

    #[inline(always)]
    pub fn at(&self, pc: u32) -> Ip {
        assert!(pc < self.length);
        // SAFETY: that instruction exists.
        Ip(unsafe { self.start.add(pc as usize) })
    }

    #[inline(always)]
    pub fn pc_of(&self, ip: Ip) -> u32 {
        ((ip.0.as_ptr() as usize - self.start.as_ptr() as usize) / size_of::<Instr>()) as u32
    }

    pub(super) fn caches(&self) -> &[Cache] {
        // SAFETY: `new` wrote that many there.
        unsafe {
            std::slice::from_raw_parts(self.start.byte_add(self.caches_at).cast().as_ptr(), self.site_count as usize)
        }
    }

    pub fn hint(&self, pc: u32) -> Hint {
        let ip = self.at(pc);
        // SAFETY: `clear_hints` initialized the bytes.
        if has_hint(ip.instr()) { Hint(unsafe { ip.hint_bits().read() }) } else { Hint::NONE }
    }

    pub fn clear_hints(&self) {
        for ip in (0..self.length).map(|pc| self.at(pc)).filter(|ip| has_hint(ip.instr())) {
            // SAFETY: the bytes are padding of an instruction that nothing borrows.
            unsafe { ip.hint_bits().write(0) };
        }
    }
}

impl Drop for LinkedCode {
    fn drop(&mut self) {
        // SAFETY: the caches are initialized and not used again, and this is the layout of `new`.
        unsafe {
            std::ptr::from_ref(self.caches()).cast_mut().drop_in_place();
            alloc::dealloc(self.start.as_ptr().cast(), Self::layout(self.caches_at, self.site_count));
        }
    }
}

/// Points at a linked instruction.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct Ip(NonNull<Instr>);

macro_rules! cache_accessors {
    ($($name:ident $variant:ident $type:ty;)*) => {$(
        #[inline(always)]
        pub fn $name<'a>(self, site: Site) -> &'a $type {
            // SAFETY: a linked site leads to a cache, whose variant `Cache::new` chose for this instruction.
            unsafe {
                match self.relative::<Cache>(site.0).as_ref() {
                    Cache::$variant(cache) => cache,
                    _ => unreachable_unchecked(),
                }
            }
        }
    )*};
}

impl Ip {
    #[inline(always)]
    pub fn instr<'a>(self) -> &'a Instr {
        // SAFETY: the code is alive.
        unsafe { self.0.as_ref() }
    }

    #[inline(always)]
    fn relative<T>(self, words: u32) -> NonNull<T> {
        // SAFETY: linking checked that every distance stays inside the allocation.
        unsafe { self.0.cast::<u64>().offset(words as i32 as isize).cast() }
    }

    /// The last instruction does not fall through, so one that does has a successor.
    #[inline(always)]
    pub fn next(self) -> Ip {
        Ip(self.relative((size_of::<Instr>() / WORD) as u32))
    }

    #[inline(always)]
    pub fn jump(self, target: Label) -> Ip {
        Ip(self.relative(target.0))
    }

    /// How many instructions the loop with this back edge has.
    #[inline(always)]
    pub fn loop_length(target: Label) -> i32 {
        1i32.wrapping_sub(target.0 as i32 >> (size_of::<Instr>() / WORD).ilog2())
    }

    #[inline(always)]
    pub fn constant(self, constant: Const) -> Value {
        // SAFETY: a linked constant leads to a value, which the original bytecode keeps alive.
        unsafe { self.relative(constant.0).read() }
    }

    #[inline(always)]
    pub fn name(self, constant: Const) -> Key {
        Key::from_raw(self.constant(constant))
    }

    #[inline(always)]
    fn hint_bits(self) -> *mut u16 {
        self.0.as_ptr().wrapping_byte_add(HINT_OFFSET).cast()
    }

    /// Adds to the hint of an instruction that has one.
    #[inline(always)]
    pub fn note(self, hint: Hint) {
        // SAFETY: the bytes are initialized padding.
        unsafe { *self.hint_bits() |= hint.0 };
    }

    cache_accessors! {
        access_cache Access AccessCache;
        call_cache Call CallCache;
        global_cache Global GlobalCache;
        literal_cache Literal LiteralCache;
    }
}
