//! Cells too big for a block. They come from the system allocator, at addresses that are 8 modulo 16.
//!
//! ```text
//! … card 1 │ card 0 │ padding │ size │ marked │ the cell …
//! ```

use std::alloc::{self, Layout};
use std::cell::Cell;
use std::collections::BTreeSet;
use std::ops::Range;

use super::CellRef;

/// A card stands for `1 << CARD_SHIFT` bytes of its cell.
pub const CARD_SHIFT: u32 = 9;
/// Card `i` is the byte at `cell + FIRST_CARD - i`.
pub const FIRST_CARD: i32 = -25;

#[repr(C)]
pub struct Large {
    pub size: usize,
    pub marked: Cell<bool>,
}

impl Large {
    #[inline(always)]
    pub fn of(cell: CellRef) -> Option<&'static Large> {
        // SAFETY: only large cells have such an address, and they have this prefix.
        (cell.address() & 8 != 0).then(|| unsafe { &*((cell.address() - size_of::<Large>()) as *const Large) })
    }

    fn cell(&self) -> usize {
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
        unsafe { &*((self.cell().wrapping_add_signed(FIRST_CARD as isize) - index) as *const Cell<bool>) }
    }

    /// Marks the cards of these bytes of the cell.
    pub fn mark_cards(&self, bytes: Range<usize>) {
        let last = (bytes.end.min(self.size) - 1) >> CARD_SHIFT;
        (bytes.start >> CARD_SHIFT..=last).for_each(|index| self.card(index).set(true));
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

    fn large_at(cell: usize) -> &'static Large {
        // SAFETY: callers take the address from `all`, whose cells all have the prefix.
        unsafe { &*((cell - size_of::<Large>()) as *const Large) }
    }

    /// Uninitialized memory for a cell.
    pub fn allocate(&mut self, size: usize) -> Option<usize> {
        // SAFETY: the layout is not empty.
        let base = std::ptr::NonNull::new(unsafe { alloc::alloc(Self::layout(size)?) })?.as_ptr();
        let cell = base as usize + Large::prefix(size);
        // SAFETY: the prefix is the start of the new allocation, and `Large` is its end.
        unsafe {
            base.write_bytes(0, Large::prefix(size));
            (cell as *mut Large).sub(1).write(Large { size, marked: Cell::new(false) });
        }
        self.all.insert(cell);
        self.young.push(cell);
        Some(cell)
    }

    pub fn cell_around(&self, address: usize) -> Option<usize> {
        let &cell = self.all.range(..=address).next_back()?;
        (address <= cell + Self::large_at(cell).size).then_some(cell)
    }

    pub fn cells(&self) -> impl Iterator<Item = usize> {
        self.all.iter().copied()
    }

    /// Makes every cell young again, for a major collection.
    pub fn clear_marks(&mut self) {
        self.young = self.cells().collect();
        self.young.iter().for_each(|&cell| Self::large_at(cell).marked.set(false));
    }

    /// Frees the unmarked young cells, and returns the bytes of the others.
    pub fn sweep(&mut self, poison: bool) -> usize {
        let mut survived = 0;
        for cell in std::mem::take(&mut self.young) {
            let Large { size, ref marked } = *Self::large_at(cell);
            if marked.get() {
                survived += size;
                continue;
            }
            self.all.remove(&cell);
            let layout = Self::layout(size).expect("it was allocated with this layout");
            // SAFETY: the cell is dead, and this is the block and layout that `allocate` got.
            unsafe {
                if poison {
                    super::poison(cell..cell + size);
                }
                alloc::dealloc((cell - Large::prefix(size)) as *mut u8, layout);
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
