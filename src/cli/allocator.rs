//! Spares the command most page faults on the C library's heap, each of which costs about 2 µs.
//! A host that embeds the engine keeps its allocator as it is.

#![allow(unsafe_code)]

const HUGE_PAGE: usize = 2 << 20;
/// The heap gets this much address space at once, serves requests up to it, and keeps twice as much when it shrinks.
const STEP: i32 = 32 << 20;
const USUAL_PADDING: i32 = 128 << 10;

/// Gives the heap huge pages beyond what a small script uses, unless memory is short.
pub fn prefer_huge_pages(heap_limit: usize) {
    if heap_limit < 32 * STEP as usize || fanjet_runtime::heap::address_space() != libc::RLIM_INFINITY as usize {
        return;
    }
    // SAFETY: these are settings and advice, which change no contents, and `sbrk(0)` only reads.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, STEP);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 2 * STEP);
        let start = (libc::sbrk(0) as usize + HUGE_PAGE / 2).next_multiple_of(HUGE_PAGE);
        libc::mallopt(libc::M_TOP_PAD, STEP);
        drop(std::hint::black_box(Vec::<u8>::with_capacity(HUGE_PAGE)));
        // `calloc` writes to padding, so more of it would touch pages of a new buffer that may never be used.
        libc::mallopt(libc::M_TOP_PAD, USUAL_PADDING);
        libc::madvise(start as *mut libc::c_void, (libc::sbrk(0) as usize).saturating_sub(start), libc::MADV_HUGEPAGE);
    }
}
