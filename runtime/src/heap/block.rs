//! Blocks of equal-sized cells, and the address space that they come from.
//!
//! ```text
//! a chunk:  the headers of its blocks │ block 1 │ block 2 │ … │ block 63
//! ```
//!
//! At the start of each block the headers would all compete for the same few sets of the cache.

use std::cell::Cell;
use std::ops::Range;

use rustc_hash::FxHashSet;

pub const BLOCK_SIZE: usize = 32 << 10;
const CHUNK_SIZE: usize = 2 << 20;
/// Room for about two million maps. Being aligned to its size, it crosses no 4 GB boundary.
const MAP_SPACE_SIZE: usize = 256 << 20;
pub const GRANULE: usize = 16;
const MARK_WORDS: usize = BLOCK_SIZE / GRANULE / 64;
const _: () = assert!(CHUNK_SIZE / BLOCK_SIZE * size_of::<Block>() <= BLOCK_SIZE);

/// The header of a block. A mark bit stays set from one minor collection to the next: marked is old.
#[repr(C, align(64))]
pub struct Block {
    marks: [Cell<u64>; MARK_WORDS],
    /// Zero in a free block.
    pub cell_size: Cell<usize>,
    pub size_class: Cell<usize>,
    /// Allocation moves upward, so every cell below this address is old or was just allocated.
    pub watermark: Cell<usize>,
}

impl Block {
    /// # Safety
    /// `address` lies in a block of a `Space` that outlives the result.
    #[inline(always)]
    pub unsafe fn containing(address: usize) -> &'static Block {
        let headers = (address & !(CHUNK_SIZE - 1)) as *const Block;
        // SAFETY: chunks are aligned to their size, and zeroed memory is the header of a free block.
        unsafe { &*headers.add(address % CHUNK_SIZE / BLOCK_SIZE) }
    }

    #[inline(always)]
    fn base(&self) -> usize {
        let header = self as *const Block as usize;
        (header & !(CHUNK_SIZE - 1)) + header % CHUNK_SIZE / size_of::<Block>() * BLOCK_SIZE
    }

    pub fn cells(&self) -> Range<usize> {
        let (start, size) = (self.base(), self.cell_size.get());
        start..start + BLOCK_SIZE / size * size
    }

    #[inline(always)]
    fn bit(&self, cell: usize) -> (&Cell<u64>, u64) {
        let granule = cell % BLOCK_SIZE / GRANULE;
        (&self.marks[granule / 64], 1 << (granule % 64))
    }

    #[inline(always)]
    pub fn is_marked(&self, cell: usize) -> bool {
        let (word, bit) = self.bit(cell);
        word.get() & bit != 0
    }

    /// Returns whether the cell was unmarked.
    #[inline(always)]
    pub fn mark(&self, cell: usize) -> bool {
        let (word, bit) = self.bit(cell);
        let is_new = word.get() & bit == 0;
        if is_new {
            word.set(word.get() | bit);
        }
        is_new
    }

    pub fn clear_marks(&self) {
        self.marks.iter().for_each(|word| word.set(0));
    }

    pub fn marked_bytes(&self) -> usize {
        self.marks.iter().map(|word| word.get().count_ones() as usize).sum::<usize>() * self.cell_size.get()
    }

    /// The first run of unmarked cells at or after `from`, found without touching any cell.
    pub fn free_run(&self, mut from: usize, end: usize) -> Option<Range<usize>> {
        while from < end && self.is_marked(from) {
            from += self.cell_size.get();
        }
        if from >= end {
            return None;
        }
        let granule = from % BLOCK_SIZE / GRANULE;
        let mut word = granule / 64;
        let mut bits = self.marks[word].get() & !0 << (granule % 64);
        while bits == 0 {
            word += 1;
            match self.marks.get(word) {
                Some(next) => bits = next.get(),
                None => return Some(from..end),
            }
        }
        Some(from..self.base() + (word * 64 + bits.trailing_zeros() as usize) * GRANULE)
    }

    /// The cell around `address`, unless it is dead: a dead cell holds dangling pointers.
    pub fn live_cell_around(&self, address: usize) -> Option<usize> {
        let size = self.cell_size.get();
        let cells = (size != 0).then(|| self.cells()).filter(|cells| cells.contains(&address))?;
        let cell = address - (address - cells.start) % size;
        (cell < self.watermark.get() || self.is_marked(cell)).then_some(cell)
    }
}

/// Zeroed address space aligned to its own size, returned to the system on drop.
struct Mapping(Range<usize>);

impl Mapping {
    fn new(size: usize) -> Option<Mapping> {
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
        // SAFETY: an anonymous mapping at an address of the kernel's choice disturbs nothing.
        let raw =
            unsafe { libc::mmap(std::ptr::null_mut(), 2 * size, libc::PROT_READ | libc::PROT_WRITE, flags, -1, 0) };
        if raw == libc::MAP_FAILED {
            return None;
        }
        let (raw, start) = (raw as usize, (raw as usize).next_multiple_of(size));
        drop((Mapping(raw..start), Mapping(start + size..raw + 2 * size)));
        Some(Mapping(start..start + size))
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        if !self.0.is_empty() {
            // SAFETY: this range was mapped for us, and its heap is gone or never used it.
            unsafe { libc::munmap(self.0.start as *mut libc::c_void, self.0.len()) };
        }
    }
}

/// A supply of blocks.
#[derive(Default)]
pub struct Space {
    mappings: Vec<Mapping>,
    chunks: FxHashSet<usize>,
    untouched: Range<usize>,
    /// Last in, first out, since the block freed last is likeliest to be in cache.
    free: Vec<&'static Block>,
    /// Free blocks whose pages were given back.
    released: Vec<&'static Block>,
    /// A map space is one mapping and never grows.
    fixed: bool,
}

impl Space {
    pub fn for_maps() -> Space {
        let mapping = [MAP_SPACE_SIZE, MAP_SPACE_SIZE / 8].into_iter().find_map(Mapping::new);
        let untouched = mapping.as_ref().map_or(0..0, |mapping| mapping.0.clone());
        Space { mappings: mapping.into_iter().collect(), untouched, fixed: true, ..Space::default() }
    }

    /// The address in a map space that has these low 32 bits.
    pub fn address_of_id(&self, id: u32) -> Option<usize> {
        let Mapping(range) = self.mappings.first()?;
        Some(range.start >> 32 << 32 | id as usize).filter(|address| range.contains(address))
    }

    /// Whether a fixed space is down to its last few megabytes.
    pub fn is_nearly_full(&self) -> bool {
        self.untouched.len() + (self.free.len() + self.released.len()) * BLOCK_SIZE < 2 * CHUNK_SIZE
    }

    pub fn take(&mut self) -> Option<&'static Block> {
        if let Some(block) = self.free.pop().or_else(|| self.released.pop()) {
            return Some(block);
        }
        if self.untouched.is_empty() {
            let mapping = if self.fixed { None } else { Mapping::new(CHUNK_SIZE) }?;
            // A script that outgrew one chunk repays huge pages; a short one would only pay for them.
            #[cfg(target_os = "linux")]
            if !self.mappings.is_empty() {
                // SAFETY: the advice changes no contents.
                unsafe { libc::madvise(mapping.0.start as *mut libc::c_void, CHUNK_SIZE, libc::MADV_HUGEPAGE) };
            }
            self.untouched = mapping.0.clone();
            self.mappings.push(mapping);
        }
        if self.untouched.start.is_multiple_of(CHUNK_SIZE) {
            self.chunks.insert(self.untouched.start / CHUNK_SIZE);
            self.untouched.start += BLOCK_SIZE;
        }
        let address = self.untouched.start;
        self.untouched.start += BLOCK_SIZE;
        // SAFETY: the address is in one of our mappings.
        Some(unsafe { Block::containing(address) })
    }

    /// Takes back a block without marks.
    pub fn give_back(&mut self, block: &'static Block) {
        block.cell_size.set(0);
        self.free.push(block);
    }

    /// Returns to the system the pages of all free blocks but `keep_bytes` of them.
    pub fn release_beyond(&mut self, keep_bytes: usize) {
        // SAFETY: this only reads a setting.
        if unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as usize > BLOCK_SIZE {
            // The system would round the range up to a page, and wipe the next block too.
            return;
        }
        let surplus = self.free.len().saturating_sub(keep_bytes / BLOCK_SIZE);
        for block in self.free.drain(..surplus) {
            // SAFETY: the block is free, and is made of whole pages.
            unsafe { libc::madvise(block.base() as *mut libc::c_void, BLOCK_SIZE, libc::MADV_DONTNEED) };
            self.released.push(block);
        }
    }

    pub fn block_around(&self, address: usize) -> Option<&'static Block> {
        // SAFETY: the whole chunk is mapped.
        self.chunks.contains(&(address / CHUNK_SIZE)).then(|| unsafe { Block::containing(address) })
    }
}
