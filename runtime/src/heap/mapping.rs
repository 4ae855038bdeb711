//! Address space straight from the system. It reads as zeros, and takes no memory until it is touched.

use std::ops::Range;

/// It is returned to the system on drop.
pub(crate) struct Mapping(Range<usize>);

impl Mapping {
    pub fn new(size: usize) -> Option<Mapping> {
        let (flags, access) =
            (libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE, libc::PROT_READ | libc::PROT_WRITE);
        // SAFETY: an anonymous mapping at an address of the kernel's choice disturbs nothing.
        let raw = unsafe { libc::mmap(std::ptr::null_mut(), size, access, flags, -1, 0) };
        if raw == libc::MAP_FAILED { None } else { Some(Mapping(raw as usize..raw as usize + size)) }
    }

    /// One that is aligned to its own size, which is a whole number of pages.
    pub fn aligned(size: usize) -> Option<Mapping> {
        let whole = std::mem::ManuallyDrop::new(Mapping::new(2 * size)?).range();
        let start = whole.start.next_multiple_of(size);
        drop((Mapping(whole.start..start), Mapping(start + size..whole.end)));
        Some(Mapping(start..start + size))
    }

    pub fn huge_page(size: usize) -> Option<Mapping> {
        let mapping = Mapping::aligned(size)?;
        // SAFETY: the advice changes no contents.
        #[cfg(target_os = "linux")]
        unsafe {
            libc::madvise(mapping.0.start as *mut libc::c_void, size, libc::MADV_HUGEPAGE)
        };
        Some(mapping)
    }

    pub fn range(&self) -> Range<usize> {
        self.0.clone()
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        if !self.0.is_empty() {
            // SAFETY: this range was mapped for us, and its owner is gone or never used it.
            unsafe { libc::munmap(self.0.start as *mut libc::c_void, self.0.len()) };
        }
    }
}
