//! `Set`, its iterator, and the methods that combine it with anything that is like a set.

use super::cursor::{Cursor, new_iterator};
use super::{Collection, construct, direct, receiver};
use crate::builtins::iteration::IterationKind::{Entries, Values};
use crate::builtins::iteration::{IteratorRecord, close_iterator, iterator_from_method, step_iterator};
use crate::builtins::iterator::iterator_prototype;
use crate::builtins::prelude::*;
use crate::builtins::support::{SPECIES, constructor, direct_method, tag};
use crate::conversions::{to_boolean, to_number};
use crate::object::Class::Set;
use crate::object::{self, rebuilt_table};
use crate::realm::Member::{Alias, Getter, Method, PerSite};
use crate::self_hosted::js;

pub static SET: Spec = Spec::function(
    Shape::Constructor("Set", 0, |vm, call| construct(vm, call, Set, Intrinsic::SetPrototype), Intrinsic::SetPrototype),
    &[&[SPECIES]],
);

pub static SET_PROTOTYPE: Spec = Spec::object(&[&[
    constructor(Intrinsic::Set),
    direct_method!(SetHas, "has", 1),
    direct_method!(SetAdd, "add", 1),
    direct_method!(SetDelete, "delete", 1),
    Method("clear", 0, |vm, call| receiver(vm, call, Set).map(|set| set.clear(vm)).map(|()| Value::UNDEFINED)),
    Method("entries", 0, |vm, call| new_iterator(vm, call, Set, Entries)),
    PerSite("forEach", 1, js!("walk.js", forEachOfSet)),
    known(RuntimeFn::SetSize, &Getter("size", |vm, call| direct::set_size(vm, call.this).map(Value::from))),
    known(RuntimeFn::SetValues, &Method("values", 0, |vm, call| new_iterator(vm, call, Set, Values))),
    Alias("keys", "values"),
    Method("union", 1, union),
    Method("intersection", 1, intersection),
    Method("difference", 1, difference),
    Method("symmetricDifference", 1, symmetric_difference),
    Method("isSubsetOf", 1, is_subset_of),
    Method("isSupersetOf", 1, is_superset_of),
    Method("isDisjointFrom", 1, is_disjoint_from),
    tag("Set"),
    Alias("@@iterator", "values"),
]]);

pub static SET_ITERATOR_PROTOTYPE: Spec =
    iterator_prototype(&[&[PerSite("next", 0, js!("walk.js", nextOfSet)), tag("Set Iterator")]]);

/// The standard's Set Record.
struct SetLike {
    object: Value,
    size: f64,
    has: Value,
    keys: Value,
}

impl SetLike {
    fn has(&self, vm: &mut Vm, key: Value) -> Result<bool> {
        vm.call(self.has, self.object, &[key]).map(to_boolean)
    }

    fn keys(&self, vm: &mut Vm) -> Result<Keys> {
        iterator_from_method(vm, self.object, self.keys).map(Keys)
    }
}

struct Keys(IteratorRecord);

impl Keys {
    /// Whether `test` holds for every key. The iterator is closed at the first that fails.
    fn all(self, vm: &mut Vm, mut test: impl FnMut(&mut Vm, Value) -> Result<bool>) -> Result<bool> {
        while let Some(key) = step_iterator(vm, &self.0, true)? {
            if !test(vm, key)? {
                return close_iterator(vm, self.0.iterator).map(|()| false);
            }
        }
        Ok(true)
    }

    fn for_each(self, vm: &mut Vm, mut visit: impl FnMut(&mut Vm, Value) -> Result<()>) -> Result<()> {
        self.all(vm, |vm, key| visit(vm, key).map(|()| true)).map(drop)
    }
}

/// The receiver, and GetSetRecord of the argument.
fn operands(vm: &mut Vm, call: &Call<'_>) -> Result<(Collection, SetLike)> {
    let set = receiver(vm, call, Set)?;
    let Some(other) = call.arg(0).as_object() else {
        let method = call.callee.info().name;
        return Err(vm.throw_type_error(format!("Set.prototype.{method} argument must be an object")));
    };
    let size = object::get(vm, other, "size")?;
    let size = to_number(vm, size)?.trunc();
    if size.is_nan() {
        return Err(vm.throw_type_error("The .size property is NaN"));
    }
    if size < 0.0 {
        return Err(vm.throw_range_error(format!("'{:?}' is an invalid size", Value::from(size))));
    }
    let mut method = |name: &str| match object::get(vm, other, name)? {
        method if method.is_callable() => Ok(method),
        _ => Err(vm.throw_type_error(format!("string \"{name}\" is not a function"))),
    };
    Ok((set, SetLike { object: other.into(), size, has: method("has")?, keys: method("keys")? }))
}

fn size(set: Collection) -> f64 {
    set.table().len().into()
}

fn own_keys(set: Collection) -> impl Iterator<Item = Value> {
    let mut cursor = Cursor::new(set);
    std::iter::from_fn(move || cursor.step().map(|(key, _)| key))
}

fn empty_set(vm: &mut Vm) -> Result<Collection> {
    Collection::new(vm, Set, Intrinsic::SetPrototype, Value::UNDEFINED)
}

fn copy(vm: &mut Vm, set: Collection) -> Result<Collection> {
    let (copy, table) = (empty_set(vm)?, rebuilt_table(vm, set.table()));
    copy.0.set_internal(vm, 0, table);
    Ok(copy)
}

/// Whether `other.has` gives this answer for every key of `set`.
fn has_gives(vm: &mut Vm, set: Collection, other: &SetLike, answer: bool) -> Result<bool> {
    for key in own_keys(set) {
        if other.has(vm, key)? != answer {
            return Ok(false);
        }
    }
    Ok(true)
}

fn union(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let (set, other) = operands(vm, call)?;
    let (keys, result) = (other.keys(vm)?, copy(vm, set)?);
    keys.for_each(vm, |vm, key| result.add(vm, key)).map(|()| result.into())
}

fn intersection(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let ((set, other), result) = (operands(vm, call)?, empty_set(vm)?);
    if size(set) <= other.size {
        own_keys(set).try_for_each(|key| if other.has(vm, key)? { result.add(vm, key) } else { Ok(()) })?;
    } else {
        other.keys(vm)?.for_each(vm, |vm, key| if set.has(vm, key) { result.add(vm, key) } else { Ok(()) })?;
    }
    Ok(result.into())
}

fn difference(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let (set, other) = operands(vm, call)?;
    let result = copy(vm, set)?;
    if size(set) <= other.size {
        for key in own_keys(result) {
            if other.has(vm, key)? {
                result.delete(vm, key);
            }
        }
    } else {
        other.keys(vm)?.for_each(vm, |vm, key| {
            result.delete(vm, key);
            Ok(())
        })?;
    }
    Ok(result.into())
}

fn symmetric_difference(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let (set, other) = operands(vm, call)?;
    let (keys, result) = (other.keys(vm)?, copy(vm, set)?);
    keys.for_each(vm, |vm, key| {
        if !set.has(vm, key) {
            return result.add(vm, key);
        }
        result.delete(vm, key);
        Ok(())
    })?;
    Ok(result.into())
}

fn is_subset_of(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let (set, other) = operands(vm, call)?;
    Ok((size(set) <= other.size && has_gives(vm, set, &other, true)?).into())
}

fn is_superset_of(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let (set, other) = operands(vm, call)?;
    Ok((size(set) >= other.size && other.keys(vm)?.all(vm, |vm, key| Ok(set.has(vm, key)))?).into())
}

fn is_disjoint_from(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let (set, other) = operands(vm, call)?;
    if size(set) <= other.size {
        return has_gives(vm, set, &other, false).map(Value::from);
    }
    other.keys(vm)?.all(vm, |vm, key| Ok(!set.has(vm, key))).map(Value::from)
}
