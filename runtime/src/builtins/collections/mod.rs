//! `Map`, `Set`, `WeakMap` and `WeakSet`. Each holds a `Table`, which it replaces to grow or shrink.

mod cursor;
mod map;
mod set;
mod weak;

pub(super) use cursor::NativeIterator;
pub(crate) use cursor::{advance_cursor, new_cursor};
pub use map::{MAP, MAP_ITERATOR_PROTOTYPE, MAP_PROTOTYPE};
pub use set::{SET, SET_ITERATOR_PROTOTYPE, SET_PROTOTYPE};
pub use weak::{WEAK_MAP, WEAK_MAP_PROTOTYPE, WEAK_SET, WEAK_SET_PROTOTYPE};

use super::support::is_builtin;
use crate::call::Call;
use crate::heap::Gc;
use crate::object::{Class, FieldLocation, Object, Table};
use crate::realm::Intrinsic;
use crate::value::Value;
use crate::vm::{Result, Thrown, Vm};

/// A table with no more entries than this, removed ones included, is not worth shrinking.
const MIN_SHRUNK_ENTRIES: usize = 32;

/// The one internal slot, which is in the same place in all four classes.
const TABLE: FieldLocation = FieldLocation::Inline(Class::Map.internal_offset(0));

/// An object of one of the four classes. A set's values are all `undefined`.
#[derive(Clone, Copy)]
pub struct Collection(Gc<Object>);

impl Collection {
    #[inline(always)]
    pub fn of(value: Value, class: Class) -> Option<Collection> {
        value.as_object().filter(|object| object.class() == class).map(Collection)
    }

    /// An empty collection. Without a `new_target`, `prototype` is its prototype.
    pub fn new(vm: &mut Vm, class: Class, prototype: Intrinsic, new_target: Value) -> Result<Collection> {
        let object = vm.create_from(new_target, class, prototype)?;
        let table = if matches!(class, Class::Map | Class::Set) { vm.new_table(0) } else { vm.new_weak_table() };
        object.set_internal(vm, 0, table);
        Ok(Collection(object))
    }

    #[inline(always)]
    pub fn table(self) -> Gc<Table> {
        self.0.field(TABLE).cast().expect("a collection is made with its table")
    }

    #[inline]
    pub fn get(self, vm: &mut Vm, key: Value) -> Option<Value> {
        let key = vm.table_key(key);
        self.table().find(key).map(|entry| entry.value())
    }

    #[inline]
    pub fn has(self, vm: &mut Vm, key: Value) -> bool {
        self.get(vm, key).is_some()
    }

    #[inline]
    pub fn set(self, vm: &mut Vm, key: Value, value: Value) -> Result<()> {
        let (key, table) = (vm.table_key(key), self.table());
        if let Some(entry) = table.find(key) {
            table.set_value(vm, entry, value);
            return Ok(());
        }
        let grown = vm.table_add(table, key, value, None)?;
        if grown != table {
            self.0.set_internal(vm, 0, grown);
        }
        Ok(())
    }

    #[inline]
    pub fn add(self, vm: &mut Vm, key: Value) -> Result<()> {
        self.set(vm, key, Value::UNDEFINED)
    }

    pub fn delete(self, vm: &mut Vm, key: Value) -> bool {
        let (key, table) = (vm.table_key(key), self.table());
        let Some(entry) = table.find(key) else { return false };
        table.remove(entry);
        let used = table.used_entries().len();
        if used > MIN_SHRUNK_ENTRIES && (table.len() as usize) < used / 4 {
            let shrunk = vm.rebuilt_table(table);
            self.0.set_internal(vm, 0, shrunk);
        }
        true
    }

    fn clear(self, vm: &mut Vm) {
        let cleared = vm.cleared_table(self.table(), 0);
        self.0.set_internal(vm, 0, cleared);
    }
}

impl From<Collection> for Value {
    fn from(collection: Collection) -> Value {
        collection.0.into()
    }
}

#[inline(always)]
fn receiver(vm: &mut Vm, call: &Call<'_>, class: Class) -> Result<Collection> {
    Collection::of(call.this, class).ok_or_else(|| throw_wrong_receiver(vm, call, class))
}

#[cold]
fn throw_wrong_receiver(vm: &mut Vm, call: &Call<'_>, class: Class) -> Thrown {
    let method = match call.callee.info().name.to_string().split_once(' ') {
        Some((_, getter)) => format!("get {class:?}.prototype.{getter}"),
        None => format!("{class:?}.prototype.{}", call.callee.info().name),
    };
    vm.throw_incompatible(&method, call.this)
}

/// The steps that the four constructors share.
fn construct(vm: &mut Vm, call: &Call<'_>, class: Class, prototype: Intrinsic) -> Result<Value> {
    if call.new_target.is_undefined() {
        vm.require_new(call, &format!("{class:?}"))?;
    }
    let (collection, items) = (Collection::new(vm, class, prototype, call.new_target)?, call.arg(0));
    let this = collection.into();
    if items.is_nullish() {
        return Ok(this);
    }
    let takes_entries = matches!(class, Class::Map | Class::WeakMap);
    let name = if takes_entries { "set" } else { "add" };
    let adder = vm.get(collection.0, name)?;
    if !adder.is_callable() {
        let (adder, this) = (vm.describe(adder), vm.describe(this));
        let message = format!("'{adder}' returned for property '{name}' of object '{this}' is not a function");
        return Err(vm.throw_type_error(message));
    }
    match (class, is_builtin(adder, prototype, name)) {
        (Class::Map, true) => vm.iterate_entries(items, |vm, key, value| collection.set(vm, key, value)),
        (Class::Set, true) => vm.iterate(items, |vm, key| collection.add(vm, key)),
        _ if takes_entries => vm.iterate_entries(items, |vm, key, value| vm.call(adder, this, &[key, value]).map(drop)),
        _ => vm.iterate(items, |vm, key| vm.call(adder, this, &[key]).map(drop)),
    }?;
    Ok(this)
}
