//! `Map`, `Set`, `WeakMap` and `WeakSet`. Each holds a `Table`, which it replaces to grow or shrink.

mod cursor;
pub(crate) mod direct;
mod map;
mod set;
mod weak;

pub(super) use cursor::NativeIterator;
pub use cursor::preview_iterator;
pub(crate) use cursor::{advance_cursor, new_cursor, seek_entry};
pub use map::{MAP, MAP_ITERATOR_PROTOTYPE, MAP_PROTOTYPE};
pub use set::{SET, SET_ITERATOR_PROTOTYPE, SET_PROTOTYPE};
pub(super) use weak::can_be_held_weakly;
pub use weak::{WEAK_MAP, WEAK_MAP_PROTOTYPE, WEAK_SET, WEAK_SET_PROTOTYPE};

use super::support::is_builtin;
use crate::builtins::iteration::{self, iterate_entries};
use crate::builtins::prelude::*;
use crate::builtins::support::{require_new, throw_incompatible};
use crate::call::create_from;
use crate::object::{self, Table, cleared_table, new_table, new_weak_table, rebuilt_table, table_add, table_key};

/// A table with no more entries than this, removed ones included, is not worth shrinking.
const MIN_SHRUNK_ENTRIES: usize = 32;

/// An object of one of the four classes, whose one internal slot has its table. A set's values are all `undefined`.
#[derive(Clone, Copy)]
pub struct Collection(Gc<Object>);

impl Collection {
    #[inline(always)]
    pub fn of(value: Value, class: Class) -> Option<Collection> {
        value.as_object().filter(|object| object.class() == class).map(Collection)
    }

    /// An empty collection. Without a `new_target`, `prototype` is its prototype.
    pub fn new(vm: &mut Vm, class: Class, prototype: Intrinsic, new_target: Value) -> Result<Collection> {
        let object = create_from(vm, new_target, class, prototype)?;
        let table = if matches!(class, Class::Map | Class::Set) { new_table(vm, 0) } else { new_weak_table(vm) };
        object.set_internal(vm, 0, table);
        Ok(Collection(object))
    }

    #[inline(always)]
    pub fn table(self) -> Gc<Table> {
        self.0.internal_like(Class::Map, 0).cast().expect("a collection is made with its table")
    }

    #[inline(always)]
    pub fn get(self, vm: &mut Vm, key: Value) -> Option<Value> {
        let key = table_key(vm, key);
        self.table().find(key).map(|entry| entry.value())
    }

    #[inline]
    pub fn has(self, vm: &mut Vm, key: Value) -> bool {
        self.get(vm, key).is_some()
    }

    #[inline]
    pub fn set(self, vm: &mut Vm, key: Value, value: Value) -> Result<()> {
        let (key, table) = (table_key(vm, key), self.table());
        if let Some(entry) = table.find(key) {
            table.set_value(vm, entry, value);
            return Ok(());
        }
        let grown = table_add(vm, table, key, value, None)?;
        if grown != table {
            self.0.set_internal(vm, 0, grown);
        }
        Ok(())
    }

    #[inline]
    pub fn add(self, vm: &mut Vm, key: Value) -> Result<()> {
        self.set(vm, key, Value::UNDEFINED)
    }

    fn get_or_insert(self, vm: &mut Vm, key: Value, value: Value) -> Result<Value> {
        match self.get(vm, key) {
            Some(known) => Ok(known),
            None => self.set(vm, key, value).map(|()| value),
        }
    }

    fn get_or_compute(self, vm: &mut Vm, key: Value, callback: Value) -> Result<Value> {
        let (callback, key) = (vm.require_callable(callback)?, table_key(vm, key));
        if let Some(known) = self.get(vm, key) {
            return Ok(known);
        }
        let value = vm.call(callback, Value::UNDEFINED, &[key])?;
        self.set(vm, key, value).map(|()| value)
    }

    pub fn delete(self, vm: &mut Vm, key: Value) -> bool {
        let (key, table) = (table_key(vm, key), self.table());
        let Some(entry) = table.find(key) else { return false };
        table.remove(entry);
        let used = table.used_entries().len();
        if used > MIN_SHRUNK_ENTRIES && (table.len() as usize) < used / 4 {
            let shrunk = rebuilt_table(vm, table);
            self.0.set_internal(vm, 0, shrunk);
        }
        true
    }

    fn clear(self, vm: &mut Vm) {
        let cleared = cleared_table(vm, self.table(), 0);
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
    throw_incompatible(vm, &method, call.this)
}

/// The steps that the four constructors share.
fn construct(vm: &mut Vm, call: &Call<'_>, class: Class, prototype: Intrinsic) -> Result<Value> {
    if call.new_target.is_undefined() {
        require_new(vm, call, &format!("{class:?}"))?;
    }
    let (collection, items) = (Collection::new(vm, class, prototype, call.new_target)?, call.arg(0));
    let this = collection.into();
    if items.is_nullish() {
        return Ok(this);
    }
    let takes_entries = matches!(class, Class::Map | Class::WeakMap);
    let name = if takes_entries { "set" } else { "add" };
    let adder = object::get(vm, collection.0, name)?;
    if !adder.is_callable() {
        let (adder, this) = (vm.describe(adder), vm.describe(this));
        let message = format!("'{adder}' returned for property '{name}' of object '{this}' is not a function");
        return Err(vm.throw_type_error(message));
    }
    match (class, is_builtin(adder, prototype, name)) {
        (Class::Map, true) => iterate_entries(vm, items, |vm, key, value| collection.set(vm, key, value)),
        (Class::Set, true) => iteration::iterate(vm, items, |vm, key| collection.add(vm, key)),
        _ if takes_entries => {
            iterate_entries(vm, items, |vm, key, value| vm.call(adder, this, &[key, value]).map(drop))
        }
        _ => iteration::iterate(vm, items, |vm, key| vm.call(adder, this, &[key]).map(drop)),
    }?;
    Ok(this)
}
