//! Walking a `Map`, `Set` or array in nodes, so that escape analysis can remove its iterator and cursor.

use fanjet_runtime::builtins::iteration::IterationKind;
use fanjet_runtime::object::Table;
use fanjet_runtime::realm::{Record, record_map};

use super::prelude::*;
use crate::compiler::graph::memory::Shape;

/// The direct entries of collections change these two, and do not tell load elimination.
const TABLE: Access = Access::raw(Class::Map.internal_offset(0) as i32, Storage::HeapObject);
const USED_ENTRIES: Access = Access::raw(Table::USED_OFFSET, Storage::Length);

/// The fields of a `Record::Cursor`.
#[derive(Clone, Copy)]
struct Cursor {
    collection: Access,
    table: Access,
    index: Access,
    key: Access,
    value: Access,
}

impl Cursor {
    fn of(map: Gc<Map>) -> Cursor {
        let [collection, table, index, key, value] =
            [0, 1, 2, 3, 4].map(|at| Access::property(map.property(at).key, map.location(at), Storage::Tagged));
        Cursor { collection, table, index, key, value }
    }
}

impl Builder<'_> {
    /// Handles the rows that open or move a cursor. `subject` is the collection or the cursor.
    pub(super) fn walk_collection(&mut self, row: RuntimeFn, subject: NodeId) -> Reduced {
        use IterationKind::*;
        if self.trust() != Trust::Guesses {
            return Ok(None);
        }
        match row {
            RuntimeFn::OpenMapCursor => self.open_cursor(subject, Class::Map),
            RuntimeFn::OpenSetCursor => self.open_cursor(subject, Class::Set),
            RuntimeFn::MapKeys => self.open_iterator(subject, Class::Map, Keys),
            RuntimeFn::MapValues => self.open_iterator(subject, Class::Map, Values),
            RuntimeFn::MapEntries => self.open_iterator(subject, Class::Map, Entries),
            RuntimeFn::SetValues => self.open_iterator(subject, Class::Set, Values),
            RuntimeFn::AdvanceCursor => self.advance_cursor(subject).map(Some),
            _ => Ok(None),
        }
    }

    fn cursor_map(&mut self) -> Gc<Map> {
        record_map(self.vm, self.frame.cell.realm, Record::Cursor, &[Value::UNDEFINED; 5])
    }

    pub(super) fn allocate_record(&mut self, map: Gc<Map>, slots: &[NodeId]) -> NodeId {
        let mut fields = vec![self.constant(Value::HOLE), self.constant(self.vm.empty_store)];
        fields.extend_from_slice(slots);
        self.allocate(Shape::Object(map), &fields)
    }

    fn open_cursor(&mut self, collection: NodeId, class: Class) -> Reduced {
        let Some(maps) = self.receiver_maps_of(collection, class) else { return Ok(None) };
        let collection = self.check_maps(collection, &maps)?;
        let (map, undefined) = (self.cursor_map(), self.graph.undefined());
        let slots = [collection, self.load(collection, TABLE), self.constant(0), undefined, undefined];
        Ok(Some(self.allocate_record(map, &slots)))
    }

    fn open_iterator(&mut self, collection: NodeId, class: Class, kind: IterationKind) -> Reduced {
        let Some(cursor) = self.open_cursor(collection, class)? else { return Ok(None) };
        let record = if class == Class::Map { Record::MapIterator } else { Record::SetIterator };
        let kind = Value::int(kind as i32);
        let samples = [self.vm.empty_store.into(), kind];
        let (map, kind) = (record_map(self.vm, self.frame.cell.realm, record, &samples), self.constant(kind));
        Ok(Some(self.allocate_record(map, &[cursor, kind])))
    }

    pub(super) fn open_array_iterator(&mut self, array: NodeId, class: Class, kind: IterationKind) -> Reduced {
        let (Some(maps), is_typed) = (self.receiver_maps_of(array, class), class == Class::TypedArray) else {
            return Ok(None);
        };
        if is_typed && !self.dependencies.is_intact(&self.vm.protectors.no_detached_buffers) {
            return Ok(None);
        }
        let samples = [self.vm.empty_store.into(), 0.into(), (kind as i32).into(), is_typed.into()];
        let map = record_map(self.vm, self.frame.cell.realm, Record::ArrayIterator, &samples);
        let mut slots = samples.map(|sample| self.constant(sample));
        slots[0] = self.check_maps(array, &maps)?;
        Ok(Some(self.allocate_record(map, &slots)))
    }

    fn advance_cursor(&mut self, cursor: NodeId) -> Flow {
        let map = self.cursor_map();
        let (cursor, fields) = (self.check_maps(cursor, &[map])?, Cursor::of(map));
        let (collection, index) = (self.load(cursor, fields.collection), self.load(cursor, fields.index));
        let index = self.check(Condition::Int32, index)?;
        let (has_ended, mut outcomes) = (self.test(Test::Undefined, collection), Outcomes::new());
        self.case(has_ended, true, &mut outcomes, |builder| Ok(builder.constant(false)));
        self.otherwise(&mut outcomes, |builder| {
            let table = builder.load(collection, TABLE);
            let known_table = builder.load(cursor, fields.table);
            let index = builder.seek_entry(table, known_table, index)?;
            let used = builder.load(table, USED_ENTRIES);
            let is_entry = builder.pure(Op::Below, &[index, used]);
            builder.choose(
                is_entry,
                |builder| {
                    let next = builder.offset(index, 1);
                    let next = builder.pure(Op::ToInt32, &[next]);
                    let [key, value] = [Table::FIRST_KEY_OFFSET, Table::FIRST_VALUE_OFFSET].map(|offset| {
                        let word = builder.pinned(Op::LoadTableEntry(offset), &[table, index]);
                        builder.pinned(Op::Refine(Kinds::ANY), &[word])
                    });
                    builder.store(cursor, fields.table, table);
                    builder.store(cursor, fields.index, next);
                    builder.store(cursor, fields.key, key);
                    builder.store(cursor, fields.value, value);
                    Ok(builder.constant(true))
                },
                |builder| {
                    let undefined = builder.graph.undefined();
                    builder.store(cursor, fields.collection, undefined);
                    Ok(builder.constant(false))
                },
            )
        });
        self.join(outcomes)
    }

    /// The index in `table` of the next entry, or of its end. Only a new table or a removed entry needs a call.
    fn seek_entry(&mut self, table: NodeId, known_table: NodeId, index: NodeId) -> Flow {
        let seek =
            |builder: &mut Self| builder.generic(Generic::Runtime(RuntimeFn::SeekEntry), &[table, known_table, index]);
        let (is_same, mut outcomes) = (self.pure(Op::Identical, &[table, known_table]), Outcomes::new());
        let is_new = self.pure(Op::Not, &[is_same]);
        self.case(is_new, true, &mut outcomes, seek);
        let used = self.load(table, USED_ENTRIES);
        let is_entry = self.pure(Op::Below, &[index, used]);
        let is_end = self.pure(Op::Not, &[is_entry]);
        self.case(is_end, false, &mut outcomes, |_| Ok(index));
        let key = self.pinned(Op::LoadTableEntry(Table::FIRST_KEY_OFFSET), &[table, index]);
        let hole = self.constant(Value::HOLE);
        let is_removed = self.pure(Op::Identical, &[key, hole]);
        self.case(is_removed, true, &mut outcomes, seek);
        self.otherwise(&mut outcomes, |_| Ok(index));
        self.join(outcomes)
    }
}
