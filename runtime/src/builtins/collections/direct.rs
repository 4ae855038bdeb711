//! The commonest methods of the collections, as functions that optimized code calls directly.

use super::Collection;
use crate::builtins::prelude::*;
use crate::builtins::support::throw_incompatible;

#[inline(always)]
fn receiver(vm: &mut Vm, this: Value, class: Class, method: &str) -> Result<Collection> {
    Collection::of(this, class).ok_or_else(|| throw_incompatible(vm, method, this))
}

#[inline]
pub fn map_get(vm: &mut Vm, this: Value, key: Value) -> Result<Value> {
    let collection = receiver(vm, this, Class::Map, "Map.prototype.get")?;
    Ok(collection.get(vm, key).unwrap_or(Value::UNDEFINED))
}

#[inline]
pub fn weak_map_get(vm: &mut Vm, this: Value, key: Value) -> Result<Value> {
    let collection = receiver(vm, this, Class::WeakMap, "WeakMap.prototype.get")?;
    Ok(collection.get(vm, key).unwrap_or(Value::UNDEFINED))
}

#[inline]
pub fn map_set(vm: &mut Vm, this: Value, key: Value, value: Value) -> Result<Value> {
    let collection = receiver(vm, this, Class::Map, "Map.prototype.set")?;
    collection.set(vm, key, value)?;
    Ok(this)
}

#[inline]
pub fn set_add(vm: &mut Vm, this: Value, key: Value) -> Result<Value> {
    let collection = receiver(vm, this, Class::Set, "Set.prototype.add")?;
    collection.add(vm, key)?;
    Ok(this)
}

#[inline]
pub fn map_has(vm: &mut Vm, this: Value, key: Value) -> Result<bool> {
    let collection = receiver(vm, this, Class::Map, "Map.prototype.has")?;
    Ok(collection.has(vm, key))
}

#[inline]
pub fn map_delete(vm: &mut Vm, this: Value, key: Value) -> Result<bool> {
    let collection = receiver(vm, this, Class::Map, "Map.prototype.delete")?;
    Ok(collection.delete(vm, key))
}

#[inline]
pub fn map_size(vm: &mut Vm, this: Value) -> Result<i32> {
    let collection = receiver(vm, this, Class::Map, "get Map.prototype.size")?;
    Ok(collection.table().len() as i32)
}

#[inline]
pub fn set_has(vm: &mut Vm, this: Value, key: Value) -> Result<bool> {
    let collection = receiver(vm, this, Class::Set, "Set.prototype.has")?;
    Ok(collection.has(vm, key))
}

#[inline]
pub fn set_delete(vm: &mut Vm, this: Value, key: Value) -> Result<bool> {
    let collection = receiver(vm, this, Class::Set, "Set.prototype.delete")?;
    Ok(collection.delete(vm, key))
}

#[inline]
pub fn set_size(vm: &mut Vm, this: Value) -> Result<i32> {
    let collection = receiver(vm, this, Class::Set, "get Set.prototype.size")?;
    Ok(collection.table().len() as i32)
}
