//! An insertion-ordered hash table in the heap: dictionaries, sparse elements and the collections.
//!
//! ```text
//! header (capacity) │ used, live │ next serial │ first │ entries: key, value, tag and next │ buckets
//! ```
//!
//! Removal leaves a hole that the next growth squeezes out. Keys are compared by SameValueZero once
//! `Vm::table_key` has normalized them; a property `Key::raw` already is.

use std::cell::Cell;
use std::mem::offset_of;
use std::ops::Range;

use crate::heap::{Gc, Header, Kind, Tracer, cell_layout};
use crate::value::Value;
use crate::vm::{Result, Vm};

/// As in node.
pub const MAX_TABLE_ENTRIES: u32 = 1 << 24;
const NEXT_BITS: u32 = 26;
const NEXT_MASK: u64 = (1 << NEXT_BITS) - 1;

#[repr(C)]
pub struct TableEntry {
    key: Cell<Value>,
    value: Cell<Value>,
    /// The tag, above one more than the index of the next entry in the bucket.
    link: Cell<u64>,
}

impl TableEntry {
    /// The hole if the entry was removed.
    #[inline(always)]
    pub fn key(&self) -> Value {
        self.key.get()
    }

    #[inline(always)]
    pub fn value(&self) -> Value {
        self.value.get()
    }

    /// A serial number that rises with each insertion, unless `set_tag` replaced it. It lets an
    /// iterator find its place again after the table has been rebuilt.
    #[inline(always)]
    pub fn tag(&self) -> u64 {
        self.link.get() >> NEXT_BITS
    }

    pub fn set_tag(&self, tag: u64) {
        self.link.set(tag << NEXT_BITS | self.link.get() & NEXT_MASK);
    }
}

#[repr(C)]
pub struct Table {
    header: Header,
    used: Cell<u32>,
    live: Cell<u32>,
    next_serial: Cell<u64>,
    /// No entry before this one is live. It keeps a table that serves as a queue from being rescanned.
    first: Cell<usize>,
}

cell_layout!(Table, Kind::Table | Kind::WeakTable);

#[inline(always)]
fn hash(key: Value) -> u32 {
    match key.as_string() {
        Some(string) => string.flat_hash(),
        None => ((key.bits() ^ key.bits() >> 32).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 32) as u32,
    }
}

impl Table {
    /// For machine code, which reads an entry by its position. The count is a `u32`.
    pub const USED_OFFSET: i32 = offset_of!(Table, used) as i32;
    pub const FIRST_KEY_OFFSET: i32 = (size_of::<Table>() + offset_of!(TableEntry, key)) as i32;
    pub const FIRST_VALUE_OFFSET: i32 = (size_of::<Table>() + offset_of!(TableEntry, value)) as i32;
    pub const FIRST_LINK_OFFSET: i32 = (size_of::<Table>() + offset_of!(TableEntry, link)) as i32;
    /// In the link of a property, whose tag is its attributes.
    pub const ACCESSOR_BIT: u64 = (super::Attributes::ACCESSOR.0 as u64) << NEXT_BITS;

    #[inline(always)]
    fn capacity(&self) -> usize {
        self.header.low.get() as usize
    }

    pub fn len(&self) -> u32 {
        self.live.get()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Entries in insertion order, removed ones included.
    #[inline(always)]
    pub fn used_entries(&self) -> &[TableEntry] {
        // SAFETY: the first `used` entries after the fixed part are initialized.
        unsafe { std::slice::from_raw_parts((self as *const Table).add(1).cast(), self.used.get() as usize) }
    }

    pub fn entries(&self) -> impl Iterator<Item = &TableEntry> {
        self.used_entries().iter().filter(|entry| !entry.key().is_hole())
    }

    /// The index in `used_entries` of the first live one from `start` on.
    #[inline]
    pub fn next_live(&self, start: usize) -> Option<usize> {
        let (entries, from) = (self.used_entries(), start.max(self.first.get()));
        let index = from + entries[from..].iter().take_while(|entry| entry.key().is_hole()).count();
        if from == self.first.get() {
            self.first.set(index);
        }
        (index < entries.len()).then_some(index)
    }

    #[inline(always)]
    fn buckets(&self) -> &[Cell<u32>] {
        // SAFETY: one bucket for each entry follows the entries.
        unsafe { std::slice::from_raw_parts(self.used_entries().as_ptr().add(self.capacity()).cast(), self.capacity()) }
    }

    #[inline(always)]
    fn bucket(&self, hash: u32) -> &Cell<u32> {
        &self.buckets()[hash as usize & (self.capacity() - 1)]
    }

    #[inline]
    pub fn find(&self, key: Value) -> Option<&TableEntry> {
        let (hash, text) = (hash(key), key.as_string());
        let mut next = self.bucket(hash).get() as usize;
        while let Some(entry) = self.used_entries().get(next.wrapping_sub(1)) {
            if entry.key() == key {
                return Some(entry);
            }
            if let Some(text) = text
                && let Some(other) = entry.key().as_string()
                && other.flat_hash() == hash
                && other.flat_units() == text.flat_units()
            {
                return Some(entry);
            }
            next = (entry.link.get() & NEXT_MASK) as usize;
        }
        None
    }

    #[inline]
    pub fn set_value(&self, vm: &mut Vm, entry: &TableEntry, value: Value) {
        vm.write_slot(Gc::of(self).cell_ref(), &entry.value, value);
    }

    #[inline]
    pub fn remove(&self, entry: &TableEntry) {
        // Left in its bucket, a key that is removed and added again and again would fill it.
        let (bucket, after) = (self.bucket(hash(entry.key())), entry.link.get() & NEXT_MASK);
        let at = |link: u64| &self.used_entries()[(link & NEXT_MASK) as usize - 1];
        let mut before = at(bucket.get().into());
        if std::ptr::eq(before, entry) {
            bucket.set(after as u32);
        } else {
            while !std::ptr::eq(at(before.link.get()), entry) {
                before = at(before.link.get());
            }
            before.link.set(before.link.get() & !NEXT_MASK | after);
        }
        entry.key.set(Value::HOLE);
        entry.value.set(Value::HOLE);
        self.live.set(self.live.get() - 1);
    }

    pub fn retain(&self, keep: impl Fn(Value) -> bool) {
        self.entries().filter(|entry| !keep(entry.key())).for_each(|entry| self.remove(entry));
    }

    /// Appends to a table with room. The caller owes the write barrier.
    #[inline]
    fn push(&self, key: Value, value: Value, tag: u64) -> &TableEntry {
        assert!((self.used.get() as usize) < self.capacity());
        self.used.set(self.used.get() + 1);
        self.live.set(self.live.get() + 1);
        let entry = &self.used_entries()[self.used.get() as usize - 1];
        entry.key.set(key);
        entry.value.set(value);
        entry.link.set(tag << NEXT_BITS | u64::from(self.bucket(hash(key)).replace(self.used.get())));
        entry
    }

    pub(crate) fn trace_bytes(&self, tracer: &mut Tracer, bytes: Range<usize>) {
        let entries = self.used_entries();
        let index = |byte: usize| byte.saturating_sub(size_of::<Table>()) / size_of::<TableEntry>();
        for entry in &entries[index(bytes.start).min(entries.len())..(index(bytes.end) + 1).min(entries.len())] {
            tracer.values(&[entry.key(), entry.value()]);
        }
    }
}

impl Vm {
    fn table_of_kind(&mut self, kind: Kind, room: u32) -> Gc<Table> {
        let capacity = room.max(4).next_power_of_two();
        let header = Header::new(kind, capacity.into());
        let table =
            Table { header, used: Cell::new(0), live: Cell::new(0), next_serial: Cell::new(0), first: Cell::new(0) };
        let table = self.alloc_cell(table, capacity as usize * (size_of::<TableEntry>() + size_of::<u32>()));
        table.buckets().iter().for_each(|bucket| bucket.set(0));
        table
    }

    pub fn new_table(&mut self, room: u32) -> Gc<Table> {
        self.table_of_kind(Kind::Table, room)
    }

    /// A table whose entries vanish when their keys die.
    pub fn new_weak_table(&mut self) -> Gc<Table> {
        self.table_of_kind(Kind::WeakTable, 0)
    }

    /// An empty table whose serial numbers carry on from `old`'s.
    pub fn cleared_table(&mut self, old: Gc<Table>, room: u32) -> Gc<Table> {
        let table = self.table_of_kind(old.header.kind.get(), room);
        table.next_serial.set(old.next_serial.get());
        table
    }

    /// Gives equal numbers equal bits, and flattens a rope.
    #[inline]
    pub fn table_key(&mut self, value: Value) -> Value {
        if let Some(string) = value.as_string() {
            string.units(self);
        }
        value.as_number().filter(|_| !value.is_int()).map_or(value, |number| Value::number(number + 0.0))
    }

    /// Adds a key that is absent, tagged with `tag` or else a serial number. The owner must store
    /// the table that this returns, which is new if the old one was full.
    #[inline]
    pub fn table_add(&mut self, mut table: Gc<Table>, key: Value, value: Value, tag: Option<u64>) -> Result<Gc<Table>> {
        if table.used.get() as usize == table.capacity() {
            if table.len() >= MAX_TABLE_ENTRIES {
                return Err(self.throw_range_error("Collection maximum size exceeded"));
            }
            self.reserve(2 * table.len() as usize * size_of::<TableEntry>())?;
            table = self.rebuilt_table(table);
        }
        let serial = table.next_serial.replace(table.next_serial.get() + 1);
        let start = table.push(key, value, tag.unwrap_or(serial)) as *const TableEntry as usize - table.address();
        self.range_barrier(table.cell_ref(), start..start + 16);
        Ok(table)
    }

    /// A copy without removed entries, with room to grow by half. Also for shrinking.
    #[inline(never)]
    pub fn rebuilt_table(&mut self, old: Gc<Table>) -> Gc<Table> {
        let table = self.cleared_table(old, (old.len() + old.len() / 2 + 1).min(MAX_TABLE_ENTRIES));
        for entry in old.entries() {
            table.push(entry.key(), entry.value(), entry.tag());
        }
        table
    }
}
