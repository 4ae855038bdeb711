//! Objects too big for a block. They come from the system allocator, at addresses that are 8 modulo 16.
//!
//! ```text
//! … card 1 │ card 0 │ padding │ size │ marked │ the object …
//! ```

use std::alloc::{self, Layout};
use std::cell::Cell;
use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::HeapRef;

/// A card stands for `1 << CARD_SHIFT` bytes of its object.
pub const CARD_SHIFT: u32 = 9;
/// Card `i` is the byte at `object + FIRST_CARD - i`.
pub const FIRST_CARD: i32 = -25;

#[repr(C)]
pub struct Large {
    pub size: usize,
    pub marked: AtomicBool,
}

impl Large {
    #[inline(always)]
    pub fn of(object: HeapRef) -> Option<&'static Large> {
        // SAFETY: only large objects have such an address, and they have this prefix.
        (object.address() & 8 != 0).then(|| unsafe { &*((object.address() - size_of::<Large>()) as *const Large) })
    }

    fn object(&self) -> usize {
        self as *const Large as usize + size_of::<Large>()
    }

    fn card_count(size: usize) -> usize {
        (size >> CARD_SHIFT) + 1
    }

    fn prefix(size: usize) -> usize {
        Self::card_count(size).next_multiple_of(16) + 24
    }

    fn card(&self, index: usize) -> &Cell<bool> {
        assert!(index < Self::card_count(self.size));
        // SAFETY: the prefix has room for that many cards.
        unsafe { &*((self.object().wrapping_add_signed(FIRST_CARD as isize) - index) as *const Cell<bool>) }
    }

    /// Marks the cards of these bytes of the object.
    pub fn mark_cards(&self, bytes: Range<usize>) {
        let last = (bytes.end.min(self.size) - 1) >> CARD_SHIFT;
        for index in bytes.start >> CARD_SHIFT..=last {
            self.card(index).set(true);
        }
    }

    /// Clears the cards, and gives the bytes of those that were marked.
    pub fn take_cards(&self) -> impl Iterator<Item = Range<usize>> {
        (0..Self::card_count(self.size))
            .filter(|&index| self.card(index).get() && self.card(index).take())
            .map(|index| index << CARD_SHIFT..(index + 1) << CARD_SHIFT)
    }
}

#[derive(Default)]
pub struct LargeSpace {
    all: BTreeSet<usize>,
    young: Vec<usize>,
}

impl LargeSpace {
    fn layout(size: usize) -> Option<Layout> {
        Layout::from_size_align(Large::prefix(size) + size, 16).ok()
    }

    fn large_at(object: usize) -> &'static Large {
        // SAFETY: callers take the address from `all`, whose objects all have the prefix.
        unsafe { &*((object - size_of::<Large>()) as *const Large) }
    }

    /// Uninitialized memory for an object.
    pub fn allocate(&mut self, size: usize) -> Option<usize> {
        // SAFETY: the layout is not empty.
        let base = std::ptr::NonNull::new(unsafe { alloc::alloc(Self::layout(size)?) })?.as_ptr();
        let object = base as usize + Large::prefix(size);
        // SAFETY: the prefix is the start of the new allocation, and `Large` is its end.
        unsafe {
            base.write_bytes(0, Large::prefix(size));
            (object as *mut Large).sub(1).write(Large { size, marked: AtomicBool::new(false) });
        }
        self.all.insert(object);
        self.young.push(object);
        Some(object)
    }

    pub fn object_around(&self, address: usize) -> Option<usize> {
        let &object = self.all.range(..=address).next_back()?;
        (address <= object + Self::large_at(object).size).then_some(object)
    }

    pub fn objects(&self) -> impl Iterator<Item = usize> {
        self.all.iter().copied()
    }

    /// Makes every object young again, for a major collection.
    pub fn clear_marks(&mut self) {
        self.young = self.objects().collect();
        for &object in &self.young {
            Self::large_at(object).marked.store(false, Relaxed);
        }
    }

    /// Frees the unmarked young objects, and returns the bytes of the others.
    pub fn sweep(&mut self, poison: bool) -> usize {
        let mut survived = 0;
        for object in std::mem::take(&mut self.young) {
            let Large { size, ref marked } = *Self::large_at(object);
            if marked.load(Relaxed) {
                survived += size;
                continue;
            }
            self.all.remove(&object);
            let layout = Self::layout(size).expect("it was allocated with this layout");
            // SAFETY: the object is dead, and this is the block and layout that `allocate` got.
            unsafe {
                if poison {
                    super::poison(object..object + size);
                }
                alloc::dealloc((object - Large::prefix(size)) as *mut u8, layout);
            }
        }
        survived
    }
}

impl Drop for LargeSpace {
    fn drop(&mut self) {
        self.clear_marks();
        self.sweep(false);
    }
}
