//! Blocks of equal-sized objects, and the address space that they come from.
//!
//! ```text
//! a chunk:  the headers of its blocks │ block 1 │ block 2 │ … │ block 63
//! ```
//!
//! At the start of each block the headers would all compete for the same few sets of the cache.

use std::cell::Cell;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::thread::JoinHandle;

use rustc_hash::FxHashSet;

use super::Mapping;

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
    marks: [AtomicU64; MARK_WORDS],
    /// Zero in a free block.
    pub object_size: Cell<usize>,
    pub size_class: Cell<usize>,
    /// The bytes that were marked at its last sweep.
    pub old_bytes: Cell<usize>,
    /// Allocation moves upward, so every object below this address is old or was just allocated.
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

    pub fn objects(&self) -> Range<usize> {
        let (start, size) = (self.base(), self.object_size.get());
        start..start + (BLOCK_SIZE as u32 / size as u32) as usize * size
    }

    #[inline(always)]
    fn bit(&self, object: usize) -> (&AtomicU64, u64) {
        let granule = object % BLOCK_SIZE / GRANULE;
        (&self.marks[granule / 64], 1 << (granule % 64))
    }

    #[inline(always)]
    pub fn is_marked(&self, object: usize) -> bool {
        let (word, bit) = self.bit(object);
        word.load(Relaxed) & bit != 0
    }

    /// Returns whether the object was unmarked. A locked instruction is slow, so only `is_shared` marking uses one.
    #[inline(always)]
    pub fn mark(&self, object: usize, is_shared: bool) -> bool {
        let (word, bit) = self.bit(object);
        let before = word.load(Relaxed);
        if before & bit != 0 {
            return false;
        }
        if is_shared {
            return word.fetch_or(bit, Relaxed) & bit == 0;
        }
        word.store(before | bit, Relaxed);
        true
    }

    pub fn clear_marks(&self) {
        for word in &self.marks {
            word.store(0, Relaxed);
        }
    }

    pub fn marked_bytes(&self) -> usize {
        self.marks.iter().map(|word| word.load(Relaxed).count_ones() as usize).sum::<usize>() * self.object_size.get()
    }

    /// The first run of unmarked objects at or after `from`, found without touching any object.
    pub fn free_run(&self, mut from: usize, end: usize) -> Option<Range<usize>> {
        if self.old_bytes.get() == 0 && from == self.base() {
            return Some(from..end);
        }
        while from < end && self.is_marked(from) {
            from += self.object_size.get();
        }
        if from >= end {
            return None;
        }
        let granule = from % BLOCK_SIZE / GRANULE;
        let mut word = granule / 64;
        let mut bits = self.marks[word].load(Relaxed) & !0 << (granule % 64);
        while bits == 0 {
            word += 1;
            match self.marks.get(word) {
                Some(next) => bits = next.load(Relaxed),
                None => return Some(from..end),
            }
        }
        Some(from..self.base() + (word * 64 + bits.trailing_zeros() as usize) * GRANULE)
    }

    /// The object around `address`, unless it is dead: a dead object holds dangling pointers.
    pub fn live_object_around(&self, address: usize) -> Option<usize> {
        let size = self.object_size.get();
        if size == 0 || !self.objects().contains(&address) {
            return None;
        }
        let objects = self.objects();
        let object = address - (address - objects.start) % size;
        (object < self.watermark.get() || self.is_marked(object)).then_some(object)
    }
}

/// What `ulimit -v` leaves the process.
pub fn address_space() -> usize {
    let mut limit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: libc::RLIM_INFINITY };
    // SAFETY: this only writes `limit`.
    unsafe { libc::getrlimit(libc::RLIMIT_AS, &mut limit) };
    limit.rlim_cur as usize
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
    /// A thread that is making the next chunk ready.
    next: Option<JoinHandle<Option<Mapping>>>,
    /// A map space is one mapping and never grows.
    fixed: bool,
}

impl Space {
    pub fn for_maps() -> Space {
        let sizes = [MAP_SPACE_SIZE, MAP_SPACE_SIZE / 8].into_iter();
        let mapping = sizes.filter(|&size| size <= address_space() / 8).find_map(Mapping::aligned);
        let untouched = mapping.as_ref().map_or(0..0, Mapping::range);
        Space { mappings: mapping.into_iter().collect(), untouched, fixed: true, ..Space::default() }
    }

    /// The address in a map space that has these low 32 bits.
    pub fn address_of_id(&self, id: u32) -> Option<usize> {
        let range = self.mappings.first()?.range();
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
            let mapping = if self.fixed { None } else { self.new_chunk() }?;
            self.untouched = mapping.range();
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

    /// A script that outgrew one chunk repays huge pages, and one that keeps growing a thread to clear them.
    fn new_chunk(&mut self) -> Option<Mapping> {
        const CHUNKS_BEFORE_HELP: usize = 3;
        let ready = self.next.take().and_then(|thread| thread.join().ok()?);
        if self.mappings.len() >= CHUNKS_BEFORE_HELP {
            // SAFETY: the chunk is fresh, and nothing else has it yet.
            let touch = |chunk: &Mapping| unsafe { (chunk.range().start as *mut u8).write_volatile(0) };
            let thread = std::thread::Builder::new().name("fanjet-pages".to_owned()).stack_size(64 << 10);
            self.next = thread.spawn(move || Mapping::huge_page(CHUNK_SIZE).inspect(touch)).ok();
        }
        ready.or_else(|| {
            if self.mappings.is_empty() { Mapping::aligned(CHUNK_SIZE) } else { Mapping::huge_page(CHUNK_SIZE) }
        })
    }

    /// Takes back a block without marks.
    pub fn give_back(&mut self, block: &'static Block) {
        block.object_size.set(0);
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
