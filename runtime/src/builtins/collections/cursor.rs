//! Walking a `Map` or `Set` that may change on the way.

use super::{Collection, receiver};
use crate::builtins::iteration::{IterationKind, IteratorRecord};
use crate::builtins::support::is_builtin;
use crate::call::Call;
use crate::heap::{Gc, ValueList};
use crate::object::{Array, Class, ElementsKind, FieldLocation, Object, Table};
use crate::realm::{Intrinsic, Record};
use crate::value::Value;
use crate::vm::{Result, Vm};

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
        let collection = Collection(record.field(COLLECTION).as_object()?);
        Some(Cursor { collection, table: record.field(TABLE).cast()?, index: record.field(INDEX).as_int()? as usize })
    }

    #[inline(always)]
    fn follow_table(&mut self) {
        let table = self.collection.table();
        if table != self.table {
            // Tags rise with insertion and survive rebuilding, so the last one passed marks the place.
            let passed = self.table.used_entries()[..self.index].last().map(|entry| entry.tag());
            self.index = table.used_entries().partition_point(|entry| Some(entry.tag()) <= passed);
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

/// The fields of a `Record::Cursor`. The collection is `undefined` once the end has been reached.
const COLLECTION: FieldLocation = field(0);
const TABLE: FieldLocation = field(1);
const INDEX: FieldLocation = field(2);
const KEY: FieldLocation = field(3);
const VALUE: FieldLocation = field(4);

const fn field(index: u32) -> FieldLocation {
    FieldLocation::Inline(size_of::<Object>() as u32 + 8 * index)
}

/// A cursor that self-hosted code can hold.
pub(crate) fn new_cursor(vm: &mut Vm, collection: Collection) -> Value {
    let slots = [collection.into(), collection.table().into(), 0.into(), Value::UNDEFINED, Value::UNDEFINED];
    vm.new_record(Record::Cursor, &slots).into()
}

/// Moves the next entry into the cursor's `$key` and `$value`, if there is one.
#[inline]
pub(crate) fn advance_cursor(vm: &mut Vm, record: Gc<Object>) -> bool {
    let Some(mut cursor) = Cursor::of(record) else { return false };
    let table = cursor.table;
    let Some((key, value)) = cursor.step() else {
        record.set_field(vm, COLLECTION, Value::UNDEFINED);
        return false;
    };
    if cursor.table != table {
        record.set_field(vm, TABLE, cursor.table.into());
    }
    record.set_field(vm, INDEX, Value::int(cursor.index as i32));
    record.set_field(vm, KEY, key);
    record.set_field(vm, VALUE, value);
    true
}

/// `keys`, `values` and `entries`.
pub(super) fn new_iterator(vm: &mut Vm, call: &Call<'_>, class: Class, kind: IterationKind) -> Result<Value> {
    let collection = receiver(vm, call, class)?;
    let record = if class == Class::Map { Record::MapIterator } else { Record::SetIterator };
    let cursor = new_cursor(vm, collection);
    Ok(vm.new_record(record, &[cursor, (kind as i32).into()]).into())
}

/// A `Map` or `Set` iterator with its original `next`, which Rust can step without calling that.
pub(crate) struct NativeIterator {
    cursor: Gc<Object>,
    kind: Value,
    is_set: bool,
}

impl NativeIterator {
    pub fn of(vm: &Vm, &IteratorRecord { iterator, next }: &IteratorRecord) -> Option<NativeIterator> {
        let is_set = vm.is_record(iterator, Record::SetIterator);
        let owner = if is_set { Intrinsic::SetIteratorPrototype } else { Intrinsic::MapIteratorPrototype };
        ((is_set || vm.is_record(iterator, Record::MapIterator)) && is_builtin(next, owner, "next")).then_some(())?;
        Some(NativeIterator { cursor: iterator.field(field(0)).as_object()?, kind: iterator.field(field(1)), is_set })
    }

    #[inline(always)]
    fn item(&self, vm: &mut Vm, key: Value, value: Value) -> Value {
        let pair = [key, if self.is_set { key } else { value }];
        let single = self.kind.as_int().and_then(|kind| pair.get(kind as usize).copied());
        single.unwrap_or_else(|| vm.new_array_of_kind(ElementsKind::PackedObject, &pair).into())
    }

    #[inline]
    pub fn step(&self, vm: &mut Vm) -> Option<Value> {
        advance_cursor(vm, self.cursor).then(|| self.item(vm, self.cursor.field(KEY), self.cursor.field(VALUE)))
    }

    /// Appends all that is left.
    pub fn drain_into(&self, vm: &mut Vm, array: Gc<Array>) -> Result<()> {
        let Some(mut cursor) = Cursor::of(self.cursor) else { return Ok(()) };
        self.cursor.set_field(vm, COLLECTION, Value::UNDEFINED);
        vm.reserve_elements(array, cursor.collection.table().len().into())?;
        cursor.follow_table();
        for entry in cursor.table.used_entries()[cursor.index..].iter().filter(|entry| !entry.key().is_hole()) {
            let item = self.item(vm, entry.key(), entry.value());
            vm.append(array, item)?;
        }
        Ok(())
    }
}

/// `forEach` and the iterator's `next`, given the cursor's slot that serves as an entry's value.
#[rustfmt::skip]
macro_rules! walkers {
    (forEach $class:literal $value:literal) => {
        concat!(
            "function forEach(callback, receiver) {
                const cursor = %Open", $class, "Cursor(this);
                %RequireCallable(callback);
                while (%AdvanceCursor(cursor)) %Call(callback, receiver, cursor.", $value, ", cursor.$key, this);
            }"
        )
    };
    (next $class:literal $slot:literal $value:literal) => {
        concat!(
            "function next() {
                const cursor = this?.", $slot, ";
                if (cursor === undefined) %ThrowIncompatible('", $class, " Iterator.prototype.next', this);
                const done = !%AdvanceCursor(cursor), kind = this.$kind;
                const key = cursor.$key, item = cursor.", $value, ";
                return { value: done ? undefined : kind === 0 ? key : kind === 1 ? item : [key, item], done };
            }"
        )
    };
}
pub(super) use walkers;

impl Vm {
    /// What a `Map` or `Set` iterator has yet to give, without moving it: its collection's class, its
    /// kind, and keys and values in turn.
    pub fn preview_iterator(&mut self, iterator: Gc<Object>) -> Option<(Class, IterationKind, ValueList)> {
        let mut slot = |name: &str| {
            let key = self.internal_symbol(name);
            self.get_own(iterator, key).map(|slot| slot.value)
        };
        let mut sorts = [(Class::Map, "mapCursor"), (Class::Set, "setCursor")].into_iter();
        let (class, record) = sorts.find_map(|(class, name)| Some((class, slot(name)?.as_object()?)))?;
        let kinds = [IterationKind::Keys, IterationKind::Values, IterationKind::Entries];
        let kind = kinds[slot("kind")?.as_exact_int()? as usize];
        let (mut cursor, mut entries) = (Cursor::of(record), ValueList::new());
        while let Some((key, value)) = cursor.as_mut().and_then(Cursor::step) {
            entries.push(self, key);
            entries.push(self, if class == Class::Set { key } else { value });
        }
        Some((class, kind, entries))
    }
}
