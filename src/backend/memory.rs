//! Executable memory: one reservation per engine, with code packed into it.
//!
//! A page is never writable and executable at once. Only the engine's thread writes, so no code
//! runs while its page is writable.

#![allow(unsafe_code)]

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;

const RESERVED: usize = 128 << 20;
/// Where instruction fetch likes a function to start.
const ALIGNMENT: usize = 32;

pub struct CodeMemory {
    base: usize,
    page_size: usize,
    /// The end of each unused range, by its start. None touches another.
    free: RefCell<BTreeMap<usize, usize>>,
}

/// Machine code, whose memory is reused once this is dropped.
pub struct Executable {
    range: Range<usize>,
    memory: Rc<CodeMemory>,
}

impl CodeMemory {
    pub fn new() -> Option<Rc<CodeMemory>> {
        let flags = libc::MAP_PRIVATE | libc::MAP_ANON | libc::MAP_NORESERVE;
        // SAFETY: a new anonymous mapping overlaps nothing, and `sysconf` only reads.
        let (base, page_size) = unsafe {
            (
                libc::mmap(std::ptr::null_mut(), RESERVED, libc::PROT_NONE, flags, -1, 0),
                libc::sysconf(libc::_SC_PAGESIZE),
            )
        };
        (base != libc::MAP_FAILED).then(|| {
            let (base, page_size) = (base as usize, page_size as usize);
            Rc::new(CodeMemory { base, page_size, free: RefCell::new([(base, base + RESERVED)].into()) })
        })
    }

    pub fn contains(&self, address: usize) -> bool {
        address.wrapping_sub(self.base) < RESERVED
    }

    /// Fails if the reservation is full, or if the system forbids executable memory.
    pub fn install(self: &Rc<Self>, bytes: &[u8]) -> Option<Executable> {
        let code = Executable { range: self.take(bytes.len().next_multiple_of(ALIGNMENT))?, memory: self.clone() };
        let start = code.address();
        self.protect(&code.range, libc::PROT_READ | libc::PROT_WRITE)?;
        // SAFETY: the range is ours, writable and long enough.
        unsafe { std::ptr::copy_nonoverlapping(bytes.as_ptr(), start as *mut u8, bytes.len()) };
        self.protect(&code.range, libc::PROT_READ | libc::PROT_EXEC)?;
        flush_instruction_cache(start, bytes.len());
        Some(code)
    }

    fn protect(&self, range: &Range<usize>, protection: i32) -> Option<()> {
        let start = range.start - range.start % self.page_size;
        // SAFETY: the pages are in our reservation, and none of their code is running.
        (unsafe { libc::mprotect(start as *mut _, range.end - start, protection) } == 0).then_some(())
    }

    fn take(&self, size: usize) -> Option<Range<usize>> {
        let mut free = self.free.borrow_mut();
        let (&start, &end) = free.iter().find(|&(start, end)| end - start >= size)?;
        free.remove(&start);
        if start + size < end {
            free.insert(start + size, end);
        }
        Some(start..start + size)
    }

    fn give_back(&self, range: Range<usize>) {
        let mut free = self.free.borrow_mut();
        let end = free.remove(&range.end).unwrap_or(range.end);
        let before = free.range(..range.start).next_back().filter(|&(_, &end)| end == range.start);
        let start = before.map_or(range.start, |(&start, _)| start);
        free.insert(start, end);
    }
}

impl Drop for CodeMemory {
    fn drop(&mut self) {
        // SAFETY: every `Executable` holds a reference, so none is left.
        unsafe { libc::munmap(self.base as *mut _, RESERVED) };
    }
}

impl Executable {
    pub fn address(&self) -> usize {
        self.range.start
    }

    pub fn contains(&self, address: usize) -> bool {
        self.range.contains(&address)
    }
}

impl Drop for Executable {
    fn drop(&mut self) {
        self.memory.give_back(self.range.clone());
    }
}

/// x86-64 keeps its caches coherent.
#[cfg(not(target_arch = "aarch64"))]
fn flush_instruction_cache(_: usize, _: usize) {}

/// This reaches every core's cache and resynchronizes this one. The engine's thread can only get
/// to another core through the kernel, which resynchronizes that.
#[cfg(target_arch = "aarch64")]
fn flush_instruction_cache(start: usize, length: usize) {
    unsafe extern "C" {
        #[cfg(target_vendor = "apple")]
        fn sys_icache_invalidate(start: usize, length: usize);
        #[cfg(not(target_vendor = "apple"))]
        fn __clear_cache(start: usize, end: usize);
    }
    // SAFETY: the range is mapped and readable.
    unsafe {
        #[cfg(target_vendor = "apple")]
        sys_icache_invalidate(start, length);
        #[cfg(not(target_vendor = "apple"))]
        __clear_cache(start, start + length);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn code_is_packed_and_freed_neighbours_merge() {
        let memory = CodeMemory::new().unwrap();
        let [a, b, c, d] = [0; 4].map(|_| memory.install(&[0; 40]).unwrap());
        let start = a.address();
        assert_eq!(d.address(), start + 3 * 64);
        drop((a, c, b));
        assert_eq!(memory.install(&[0; 3 * 64]).unwrap().address(), start);
        assert_eq!(memory.install(&[0; 3 * 64 + 1]).unwrap().address(), start + 4 * 64);
    }
}
