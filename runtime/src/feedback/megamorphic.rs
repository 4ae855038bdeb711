//! The engine-wide tables from (map, key) to a handler, for sites that have seen too many maps.
//!
//! They hold nothing alive. Maps die only in major collections, which empty the tables; a minor
//! one drops the entries whose keys died.

#![allow(unsafe_code)]

use std::mem::offset_of;

use super::handler::Hit;
use super::{Handler, StoreMode};
use crate::heap::{Collection, Gc, HeapRef};
use crate::key::Key;
use crate::object::Object;

/// All zero bytes when unused.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct MegamorphicEntry {
    /// The bits of the key. A store table sets the lowest for a definition.
    key: u64,
    handler: Handler,
}

impl MegamorphicEntry {
    /// A `u64`.
    pub const KEY_OFFSET: i32 = offset_of!(MegamorphicEntry, key) as i32;
    /// Two `u32`s.
    pub const MAP_OFFSET: i32 = offset_of!(MegamorphicEntry, handler.map) as i32;
    pub const FIELD_OFFSET: i32 = offset_of!(MegamorphicEntry, handler.offset) as i32;
    /// A byte: an `Action`.
    pub const ACTION_OFFSET: i32 = offset_of!(MegamorphicEntry, handler.action) as i32;
    /// A `Stamp`.
    pub const STAMP_OFFSET: i32 = offset_of!(MegamorphicEntry, handler.stamp) as i32;
    /// An address.
    pub const TARGET_OFFSET: i32 = offset_of!(MegamorphicEntry, handler.target) as i32;
    pub const SIZE: usize = size_of::<MegamorphicEntry>();
}

/// The entry for a map and a key is number `((map id ^ key bits) >> HASH_SHIFT) % ENTRIES`.
pub struct MegamorphicCache {
    entries: Box<[MegamorphicEntry; Self::ENTRIES]>,
    /// Whether anything was added since the last collection, and since the last major one.
    has_young: bool,
    has_any: bool,
}

impl MegamorphicCache {
    pub const ENTRIES: usize = 4096;
    pub const HASH_SHIFT: u32 = 4;

    pub(crate) fn new() -> MegamorphicCache {
        // SAFETY: zero is valid for each field.
        let entries = unsafe { Box::new_zeroed().assume_init() };
        MegamorphicCache { entries, has_young: false, has_any: false }
    }

    /// Where the first entry is, for the life of the engine.
    pub fn address(&self) -> usize {
        self.entries.as_ptr() as usize
    }

    #[inline(always)]
    fn index(map: u32, key: Key) -> usize {
        ((map ^ key.raw().bits() as u32) >> Self::HASH_SHIFT) as usize % Self::ENTRIES
    }

    #[inline(always)]
    fn tagged(key: Key, mode: StoreMode) -> u64 {
        key.raw().bits() | u64::from(mode == StoreMode::Define)
    }

    /// Loads count as `Assign`.
    #[inline(always)]
    pub(crate) fn handler(&self, map: u32, key: Key, mode: StoreMode) -> Option<Handler> {
        let entry = &self.entries[Self::index(map, key)];
        (entry.key == Self::tagged(key, mode) && entry.handler.map == map).then_some(entry.handler)
    }

    #[inline(always)]
    pub(crate) fn find(&self, object: Gc<Object>, key: Key, mode: StoreMode) -> Option<Hit> {
        // SAFETY: the handler is for the object's map.
        self.handler(object.map_id(), key, mode).map(|handler| unsafe { handler.hit(object.into()) })
    }

    pub(crate) fn insert(&mut self, key: Key, mode: StoreMode, handler: Handler) {
        self.entries[Self::index(handler.map, key)] = MegamorphicEntry { key: Self::tagged(key, mode), handler };
        (self.has_young, self.has_any) = (true, true);
    }

    pub(crate) fn forget_dead(&mut self, kind: Collection, alive: fn(HeapRef) -> bool) {
        let major = kind == Collection::Major;
        if std::mem::take(&mut self.has_young) || (major && self.has_any) {
            for entry in self.entries.iter_mut().filter(|entry| entry.key != 0) {
                // SAFETY: the key was alive before this collection, which has not yet freed anything.
                if major || !alive(unsafe { HeapRef::at(entry.key as usize & !1) }) {
                    entry.key = 0;
                }
            }
        }
        self.has_any &= !major;
    }
}
