//! Walking a `Map` or `Set` that may change on the way.

use super::{Collection, receiver};
use crate::builtins::array::{self, reserve_elements};
use crate::builtins::iteration::IterationKind;
use crate::builtins::prelude::*;
use crate::builtins::support::is_builtin;
use crate::object::{ElementsKind, Table, get_own, new_array_of_kind};
use crate::realm::{Record, is_record, new_record};
use crate::symbol::internal_symbol;

/// The place before an entry, in the table that the collection had at the last step.
pub(super) struct Cursor {
    collection: Collection,
    table: Gc<Table>,
    index: usize,
}

impl Cursor {
    pub fn new(collection: Collection) -> Cursor {
        Cursor { collection, table: collection.table(), index: 0 }
    }

    /// The place that a `Record::Cursor` holds, unless it has reached the end.
    #[inline]
    fn of(record: Gc<Object>) -> Option<Cursor> {
        let collection = Collection(record.field_at(COLLECTION).as_object()?);
        Some(Cursor {
            collection,
            table: record.field_at(TABLE).cast()?,
            index: record.field_at(INDEX).as_int()? as usize,
        })
    }

    #[inline(always)]
    fn follow_table(&mut self) {
        let table = self.collection.table();
        if table != self.table {
            self.index = place_in(table, self.table, self.index);
            self.table = table;
        }
    }

    /// The next key and value.
    #[inline(always)]
    pub fn step(&mut self) -> Option<(Value, Value)> {
        self.follow_table();
        let index = self.table.next_live(self.index)?;
        self.index = index + 1;
        let entry = &self.table.used_entries()[index];
        Some((entry.key(), entry.value()))
    }
}

/// Tags rise with insertion and survive rebuilding, so the last one passed in the old table marks the place.
fn place_in(table: Gc<Table>, old: Gc<Table>, index: usize) -> usize {
    let passed = old.used_entries()[..index].last().map(|entry| entry.tag());
    table.used_entries().partition_point(|entry| Some(entry.tag()) <= passed)
}

/// The index in `table` of the next entry or of its end, for a cursor at `index` in `known`.
pub(crate) fn seek_entry(table: Gc<Table>, known: Gc<Table>, index: usize) -> usize {
    let index = if table == known { index } else { place_in(table, known, index) };
    table.next_live(index).unwrap_or(table.used_entries().len())
}

/// The fields of a `Record::Cursor`. The collection is `undefined` once the end has been reached.
const COLLECTION: u32 = 0;
const TABLE: u32 = 1;
const INDEX: u32 = 2;
const KEY: u32 = 3;
const VALUE: u32 = 4;

/// A cursor that self-hosted code can hold.
pub(crate) fn new_cursor(vm: &mut Vm, collection: Collection) -> Value {
    let slots = [collection.into(), collection.table().into(), 0.into(), Value::UNDEFINED, Value::UNDEFINED];
    new_record(vm, Record::Cursor, &slots).into()
}

/// Moves the next entry into the cursor's `$key` and `$value`, if there is one.
#[inline]
pub(crate) fn advance_cursor(vm: &mut Vm, record: Gc<Object>) -> bool {
    let Some(mut cursor) = Cursor::of(record) else { return false };
    let table = cursor.table;
    let Some((key, value)) = cursor.step() else {
        record.set_field_at(vm, COLLECTION, Value::UNDEFINED);
        return false;
    };
    if cursor.table != table {
        record.set_field_at(vm, TABLE, cursor.table.into());
    }
    record.set_field_at(vm, INDEX, Value::int(cursor.index as i32));
    record.set_field_at(vm, KEY, key);
    record.set_field_at(vm, VALUE, value);
    true
}

/// `keys`, `values` and `entries`.
pub(super) fn new_iterator(vm: &mut Vm, call: &Call<'_>, class: Class, kind: IterationKind) -> Result<Value> {
    let collection = receiver(vm, call, class)?;
    let record = if class == Class::Map { Record::MapIterator } else { Record::SetIterator };
    let cursor = new_cursor(vm, collection);
    Ok(new_record(vm, record, &[cursor, (kind as i32).into()]).into())
}

/// A `Map` or `Set` iterator with its original `next`, which Rust can step without calling that.
pub(crate) struct NativeIterator {
    cursor: Gc<Object>,
    kind: Value,
    is_set: bool,
}

impl NativeIterator {
    pub fn of(vm: &Vm, iterator: Gc<Object>, next: Value) -> Option<NativeIterator> {
        let is_set = is_record(vm, iterator, Record::SetIterator);
        let owner = if is_set { Intrinsic::SetIteratorPrototype } else { Intrinsic::MapIteratorPrototype };
        if !(is_set || is_record(vm, iterator, Record::MapIterator)) || !is_builtin(next, owner, "next") {
            return None;
        }
        Some(NativeIterator { cursor: iterator.field_at(0).as_object()?, kind: iterator.field_at(1), is_set })
    }

    #[inline(always)]
    fn item(&self, vm: &mut Vm, key: Value, value: Value) -> Value {
        let pair = [key, if self.is_set { key } else { value }];
        let single = self.kind.as_int().and_then(|kind| pair.get(kind as usize).copied());
        single.unwrap_or_else(|| new_array_of_kind(vm, ElementsKind::PackedObject, &pair).into())
    }

    #[inline]
    pub fn step(&self, vm: &mut Vm) -> Option<Value> {
        if !advance_cursor(vm, self.cursor) {
            return None;
        }
        Some(self.item(vm, self.cursor.field_at(KEY), self.cursor.field_at(VALUE)))
    }

    /// Appends all that is left.
    pub fn drain_into(&self, vm: &mut Vm, array: Gc<Array>) -> Result<()> {
        let Some(mut cursor) = Cursor::of(self.cursor) else { return Ok(()) };
        self.cursor.set_field_at(vm, COLLECTION, Value::UNDEFINED);
        reserve_elements(vm, array, cursor.collection.table().len().into())?;
        cursor.follow_table();
        for entry in cursor.table.used_entries()[cursor.index..].iter().filter(|entry| !entry.key().is_hole()) {
            let item = self.item(vm, entry.key(), entry.value());
            array::append(vm, array, item)?;
        }
        Ok(())
    }
}

/// What a `Map` or `Set` iterator has yet to give, without moving it: its collection's class, its
/// kind, and keys and values in turn.
pub fn preview_iterator(vm: &mut Vm, iterator: Gc<Object>) -> Option<(Class, IterationKind, ValueList)> {
    let mut slot = |name: &str| {
        let key = internal_symbol(vm, name);
        get_own(vm, iterator, key).map(|slot| slot.value)
    };
    let mut sorts = [(Class::Map, "mapCursor"), (Class::Set, "setCursor")].into_iter();
    let (class, record) = sorts.find_map(|(class, name)| Some((class, slot(name)?.as_object()?)))?;
    let kinds = [IterationKind::Keys, IterationKind::Values, IterationKind::Entries];
    let kind = kinds[slot("kind")?.as_exact_int()? as usize];
    let (mut cursor, mut entries) = (Cursor::of(record), ValueList::new());
    while let Some((key, value)) = cursor.as_mut().and_then(Cursor::step) {
        entries.push(vm, key);
        entries.push(vm, if class == Class::Set { key } else { value });
    }
    Some((class, kind, entries))
}
