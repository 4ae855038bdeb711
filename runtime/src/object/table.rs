//! An insertion-ordered hash table in the heap: dictionaries, sparse elements and the collections.
//!
//! ```text
//! header (capacity) │ used, live │ next serial │ first │ entries: key, value, tag and next │ buckets
//! ```
//!
//! Removal leaves a hole that the next growth squeezes out. Keys are compared by SameValueZero once
//! `table_key` has normalized them; a property `Key::raw` already is.

use std::cell::Cell;
use std::mem::offset_of;
use std::ops::Range;

use crate::bigint;
use crate::heap::{self, Header, Kind, Tracer, heap_layout, range_barrier, write_slot};
use crate::string::JsString;
use crate::vm::prelude::*;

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

heap_layout!(Table, Kind::Table | Kind::WeakTable);

#[inline(always)]
fn hash(key: Value) -> u32 {
    if let Some(string) = key.as_string() {
        return string.flat_hash();
    }
    let bits = key.as_bigint().map_or(key.bits(), |bigint| bigint.hash_bits());
    ((bits ^ bits >> 32).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 32) as u32
}

impl Table {
    /// For machine code, which reads an entry by its position. The count is a `u32`.
    pub const USED_OFFSET: i32 = offset_of!(Table, used) as i32;
    pub const FIRST_KEY_OFFSET: i32 = (size_of::<Table>() + offset_of!(TableEntry, key)) as i32;
    pub const FIRST_VALUE_OFFSET: i32 = (size_of::<Table>() + offset_of!(TableEntry, value)) as i32;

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

    #[inline(always)]
    fn search(&self, hash: u32, is_wanted: impl Fn(Value) -> bool) -> Option<&TableEntry> {
        let mut next = self.bucket(hash).get() as usize;
        loop {
            let entry = self.used_entries().get(next.wrapping_sub(1))?;
            if is_wanted(entry.key()) {
                return Some(entry);
            }
            next = (entry.link.get() & NEXT_MASK) as usize;
        }
    }

    /// For a table of properties or elements, whose keys are equal only if their bits are.
    #[inline]
    pub fn find_key(&self, key: Key) -> Option<&TableEntry> {
        self.search(hash(key.raw()), |other| other == key.raw())
    }

    /// The first comparisons are inline, since an interned key is most often the very one that was stored.
    #[inline(always)]
    pub fn find(&self, key: Value) -> Option<&TableEntry> {
        if key.as_string().is_some_and(|text| !text.is_interned()) {
            return self.find_equal(key);
        }
        let same = self.search(hash(key), |other| other == key);
        if same.is_none() && (key.is_string() || key.as_bigint().is_some()) { self.find_equal(key) } else { same }
    }

    #[inline(never)]
    fn find_equal(&self, key: Value) -> Option<&TableEntry> {
        let hash = hash(key);
        match key.as_string() {
            Some(text) => self.search(hash, |other| {
                let is_equal = |it: Gc<JsString>| it.flat_hash() == hash && it.flat_units() == text.flat_units();
                other == key || other.as_string().is_some_and(is_equal)
            }),
            None => self.search(hash, |other| {
                other.as_bigint().zip(key.as_bigint()).is_some_and(|(a, b)| bigint::equal(&a, &b))
            }),
        }
    }

    #[inline]
    pub fn set_value(&self, vm: &mut Vm, entry: &TableEntry, value: Value) {
        assert!(self.used_entries().as_ptr_range().contains(&std::ptr::from_ref(entry)));
        write_slot(vm, Gc::of(self).heap_ref(), &entry.value, value);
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
        for entry in self.entries().filter(|entry| !keep(entry.key())) {
            self.remove(entry);
        }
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

fn table_of_kind(vm: &mut Vm, kind: Kind, room: u32) -> Gc<Table> {
    let capacity = room.max(4).next_power_of_two();
    let header = Header::new(kind, capacity.into());
    let table =
        Table { header, used: Cell::new(0), live: Cell::new(0), next_serial: Cell::new(0), first: Cell::new(0) };
    // SAFETY: the buckets are cleared next, and no entry is in use.
    let table =
        unsafe { heap::alloc_with_tail(vm, table, capacity as usize * (size_of::<TableEntry>() + size_of::<u32>())) };
    for bucket in table.buckets() {
        bucket.set(0);
    }
    table
}

pub fn new_table(vm: &mut Vm, room: u32) -> Gc<Table> {
    table_of_kind(vm, Kind::Table, room)
}

/// A table whose entries vanish when their keys die.
pub fn new_weak_table(vm: &mut Vm) -> Gc<Table> {
    table_of_kind(vm, Kind::WeakTable, 0)
}

/// An empty table whose serial numbers carry on from `old`'s.
pub fn cleared_table(vm: &mut Vm, old: Gc<Table>, room: u32) -> Gc<Table> {
    let table = table_of_kind(vm, old.header.kind.get(), room);
    table.next_serial.set(old.next_serial.get());
    table
}

/// Gives equal numbers equal bits, and flattens a rope.
#[inline(always)]
pub fn table_key(vm: &mut Vm, value: Value) -> Value {
    if let Some(string) = value.as_string() {
        string.units(vm);
    }
    match value.as_number() {
        Some(number) if !value.is_int() => Value::number(number + 0.0),
        _ => value,
    }
}

/// Adds a key that is absent, tagged with `tag` or else a serial number. The owner must store
/// the table that this returns, which is new if the old one was full.
#[inline]
pub fn table_add(vm: &mut Vm, mut table: Gc<Table>, key: Value, value: Value, tag: Option<u64>) -> Result<Gc<Table>> {
    if table.used.get() as usize == table.capacity() {
        if table.len() >= MAX_TABLE_ENTRIES {
            return Err(vm.throw_range_error("Collection maximum size exceeded"));
        }
        vm.reserve(2 * table.len() as usize * size_of::<TableEntry>())?;
        table = rebuilt_table(vm, table);
    }
    let serial = table.next_serial.replace(table.next_serial.get() + 1);
    let start = table.push(key, value, tag.unwrap_or(serial)) as *const TableEntry as usize - table.address();
    range_barrier(vm, table.heap_ref(), start..start + 16);
    Ok(table)
}

/// A copy without removed entries, with room to grow by half. Also for shrinking.
#[inline(never)]
pub fn rebuilt_table(vm: &mut Vm, old: Gc<Table>) -> Gc<Table> {
    let table = cleared_table(vm, old, (old.len() + old.len() / 2 + 1).min(MAX_TABLE_ENTRIES));
    for entry in old.entries() {
        table.push(entry.key(), entry.value(), entry.tag());
    }
    table
}
