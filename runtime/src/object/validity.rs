//! Validity cells, by which a cache knows that a prototype chain is as it was.
//!
//! Each prototype has one cell for life, which stands for the chain that starts at it. A change to a
//! prototype advances its own cell and those of the watched prototypes below it, and no others.

use std::cell::{Cell, RefCell};
use std::mem::offset_of;
use std::rc::{Rc, Weak};

use super::Object;
use crate::heap::Gc;

#[derive(Default)]
pub(super) struct ValidityCell {
    version: Cell<u32>,
    /// Whether a stamp has this version. If so, the cells further up are watched too.
    is_watched: Cell<bool>,
    /// Whether the next cell up has this one among its heirs.
    pub is_listed: Cell<bool>,
    heirs: RefCell<Vec<Weak<ValidityCell>>>,
}

impl ValidityCell {
    #[inline]
    pub fn invalidate(self: &Rc<Self>) {
        if self.is_watched.get() {
            invalidate_below(self.clone());
        }
    }

    fn add_heir(&self, heir: &Rc<ValidityCell>) {
        let mut heirs = self.heirs.borrow_mut();
        if heirs.len() == heirs.capacity() {
            heirs.retain(|heir| heir.strong_count() != 0);
            let kept = heirs.len();
            heirs.reserve(kept);
        }
        heirs.push(Rc::downgrade(heir));
    }
}

fn invalidate_below(cell: Rc<ValidityCell>) {
    let mut work = vec![cell];
    while let Some(cell) = work.pop() {
        cell.version.set(cell.version.get().wrapping_add(1));
        cell.is_watched.set(false);
        for heir in cell.heirs.take().iter().filter_map(Weak::upgrade) {
            heir.is_listed.set(false);
            work.push(heir);
        }
    }
}

fn cell_of(prototype: Gc<Object>) -> Rc<ValidityCell> {
    prototype.map().validity.clone().expect("a prototype has a validity cell")
}

/// The version of the chain that starts at a prototype. Only a watched chain advances.
pub fn chain_version(prototype: Option<Gc<Object>>) -> u32 {
    prototype.and_then(|it| it.map().validity.as_ref().map(|cell| cell.version.get())).unwrap_or(0)
}

/// The version of the empty chain.
static UNCHANGING: u32 = 0;

/// A chain's cell, and the version that it had.
#[derive(Clone, Copy)]
#[repr(C, packed(4))]
pub struct Stamp {
    cell: *const u32,
    version: u32,
}

impl Stamp {
    /// For machine code: the address of a `u32`, and the `u32` that it should be.
    pub const CELL_OFFSET: i32 = offset_of!(Stamp, cell) as i32;
    pub const VERSION_OFFSET: i32 = offset_of!(Stamp, version) as i32;

    /// For what rests on no prototype.
    pub const ALWAYS: Stamp = Stamp { cell: &raw const UNCHANGING, version: 0 };

    pub const NEVER: Stamp = Stamp { cell: &raw const UNCHANGING, version: 1 };

    /// A stamp that ends at the next change to this prototype or one above it.
    pub fn watch(prototype: Option<Gc<Object>>) -> Stamp {
        let Some(mut link) = prototype else { return Stamp::ALWAYS };
        let mut cell = cell_of(link);
        let stamp = Stamp { cell: cell.version.as_ptr(), version: cell.version.get() };
        while !cell.is_watched.replace(true)
            && let Some(parent) = link.prototype()
        {
            let above = cell_of(parent);
            if !cell.is_listed.replace(true) {
                above.add_heir(&cell);
            }
            (link, cell) = (parent, above);
        }
        stamp
    }

    /// # Safety
    /// The prototype that it was made for is alive.
    #[inline(always)]
    pub unsafe fn holds(self) -> bool {
        // SAFETY: every map that a prototype has holds its cell.
        unsafe { *self.cell == self.version }
    }
}
