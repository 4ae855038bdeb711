//! `WeakRef` and `FinalizationRegistry`. A weak reference is the one key of a weak table.

use std::cell::Cell;

use super::collections::{Collection, can_be_held_weakly};
use super::support::{constructor, require_new, tag, throw_about, throw_incompatible};
use crate::builtins::prelude::*;
use crate::call::create_from;
use crate::heap::{Trace, Tracer};
use crate::jobs;
use crate::object::{Store, Table, new_weak_table, store_from, table_add};
use crate::realm::Member::Method;
use crate::vm::Extension;

pub static WEAK_REF: Spec =
    Spec::function(Shape::Constructor("WeakRef", 1, weak_ref, Intrinsic::WeakRefPrototype), &[]);

pub static WEAK_REF_PROTOTYPE: Spec =
    Spec::object(&[&[constructor(Intrinsic::WeakRef), Method("deref", 0, deref), tag("WeakRef")]]);

pub static FINALIZATION_REGISTRY: Spec = Spec::function(
    Shape::Constructor("FinalizationRegistry", 1, finalization_registry, Intrinsic::FinalizationRegistryPrototype),
    &[],
);

pub static FINALIZATION_REGISTRY_PROTOTYPE: Spec = Spec::object(&[&[
    constructor(Intrinsic::FinalizationRegistry),
    Method("register", 2, register),
    Method("unregister", 1, unregister),
    tag("FinalizationRegistry"),
]]);

/// A `WeakRef`'s slots: a weak reference, and while it is in the list of the kept, its target and the next in that list.
const WEAK: u32 = 0;
const KEPT: u32 = 1;
const NEXT_KEPT: u32 = 2;

/// A registry's slots: its callback, a set of its entries, and a weak map from a token to its newest entry.
const CALLBACK: u32 = 0;
const ENTRIES: u32 = 1;
const TOKENS: u32 = 2;

/// An entry's slots: a weak reference, the value for the callback, and an older entry with the same token.
const TARGET: u32 = 0;
const HELD: u32 = 1;
const OLDER: u32 = 2;

#[derive(Default)]
struct WeakState {
    /// The `WeakRef`s whose targets scripts have seen since the job queue was last empty. It is a list because
    /// one stale word on the stack would keep all that a table had held.
    kept: Cell<Option<Gc<Object>>>,
    /// The weak set of registries.
    registries: Cell<Option<Collection>>,
    /// Only a major collection clears weak tables. This many had run at the last look.
    major_collections: Cell<u64>,
}

impl Trace for WeakState {
    fn trace(&self, tracer: &mut Tracer) {
        tracer.option(self.kept.get());
        if let Some(registries) = self.registries.get() {
            tracer.value(registries.into());
        }
    }
}

impl Extension for WeakState {}

fn new_collection(vm: &mut Vm, class: Class) -> Result<Collection> {
    Collection::new(vm, class, Intrinsic::ObjectPrototype, Value::UNDEFINED)
}

/// AddToKeptObjects.
fn keep(vm: &mut Vm, weak_ref: Gc<Object>, target: Value) {
    if !weak_ref.internal(KEPT).is_hole() {
        return;
    }
    let next = vm.extension::<WeakState>().kept.replace(Some(weak_ref));
    weak_ref.set_internal(vm, KEPT, target);
    weak_ref.set_internal(vm, NEXT_KEPT, next.map_or(Value::HOLE, Value::from));
    vm.jobs.when_drained = Some(end_turn);
}

/// ClearKeptObjects, and then a job for each entry of a registry whose target has died.
fn end_turn(vm: &mut Vm) -> Result<()> {
    let (state, collections) = (vm.extension::<WeakState>(), vm.heap.stats().major_collections);
    while let Some(weak_ref) = state.kept.get() {
        state.kept.set(weak_ref.internal(NEXT_KEPT).as_object());
        weak_ref.set_internal(vm, KEPT, Value::HOLE);
        weak_ref.set_internal(vm, NEXT_KEPT, Value::HOLE);
    }
    let Some(registries) = state.registries.get() else { return Ok(()) };
    if state.major_collections.replace(collections) == collections {
        return Ok(());
    }
    for registry in keys(vm, registries).iter().filter_map(|registry| registry.as_object()) {
        let entries = part(registry, ENTRIES, Class::Set);
        for entry in keys(vm, entries).iter().filter_map(|entry| entry.cast::<Store>()) {
            if read_weak(entry.get(TARGET)).is_undefined() {
                jobs::enqueue(vm, registry.internal(CALLBACK), &[entry.get(HELD)]);
                remove_entry(vm, entries, entry);
            }
        }
    }
    Ok(())
}

fn keys(vm: &mut Vm, set: Collection) -> ValueList {
    let mut keys = ValueList::new();
    for entry in set.table().entries() {
        keys.push(vm, entry.key());
    }
    keys
}

fn part(registry: Gc<Object>, slot: u32, class: Class) -> Collection {
    Collection::of(registry.internal(slot), class).expect("a registry is made with its collections")
}

fn remove_entry(vm: &mut Vm, entries: Collection, entry: Gc<Store>) -> bool {
    entry.set(vm, HELD, Value::UNDEFINED);
    entries.delete(vm, entry.into())
}

fn new_weak(vm: &mut Vm, target: Value) -> Result<Value> {
    let table = new_weak_table(vm);
    table_add(vm, table, target, Value::UNDEFINED, None).map(Value::from)
}

fn read_weak(weak: Value) -> Value {
    let table = weak.cast::<Table>().expect("a weak reference is a table");
    table.entries().next().map_or(Value::UNDEFINED, |entry| entry.key())
}

/// What a `WeakRef` refers to, or `undefined` once that has been collected.
pub fn target(weak_ref: Gc<Object>) -> Value {
    read_weak(weak_ref.internal(WEAK))
}

fn receiver(vm: &mut Vm, call: &Call<'_>, class: Class, method: &str) -> Result<Gc<Object>> {
    let object = call.this.as_object().filter(|object| object.class() == class);
    object.ok_or_else(|| throw_incompatible(vm, &format!("{class:?}.prototype.{method}"), call.this))
}

fn weak_ref(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    require_new(vm, call, "WeakRef")?;
    if !can_be_held_weakly(call.arg(0)) {
        return Err(throw_about(vm, "Invalid WeakRef: ", call.arg(0), " cannot be held weakly"));
    }
    let weak = new_weak(vm, call.arg(0))?;
    let object = create_from(vm, call.new_target, Class::WeakRef, Intrinsic::WeakRefPrototype)?;
    object.set_internal(vm, WEAK, weak);
    keep(vm, object, call.arg(0));
    Ok(object.into())
}

fn deref(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let weak_ref = receiver(vm, call, Class::WeakRef, "deref")?;
    let target = target(weak_ref);
    if !target.is_undefined() {
        keep(vm, weak_ref, target);
    }
    Ok(target)
}

fn finalization_registry(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    require_new(vm, call, "FinalizationRegistry")?;
    if !call.arg(0).is_callable() {
        return Err(vm.throw_type_error("FinalizationRegistry: cleanup must be callable"));
    }
    let registry =
        create_from(vm, call.new_target, Class::FinalizationRegistry, Intrinsic::FinalizationRegistryPrototype)?;
    let (entries, tokens) = (new_collection(vm, Class::Set)?, new_collection(vm, Class::WeakMap)?);
    registry.set_internal(vm, CALLBACK, call.arg(0));
    registry.set_internal(vm, ENTRIES, entries);
    registry.set_internal(vm, TOKENS, tokens);
    let state = vm.extension::<WeakState>();
    let registries = state.registries.get().map_or_else(|| new_collection(vm, Class::WeakSet), Ok)?;
    state.registries.set(Some(registries));
    registries.add(vm, registry.into())?;
    vm.jobs.when_drained = Some(end_turn);
    Ok(registry.into())
}

fn require_token(vm: &mut Vm, token: Value) -> Result<()> {
    if can_be_held_weakly(token) { Ok(()) } else { Err(throw_about(vm, "Invalid unregisterToken ('", token, "')")) }
}

fn register(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let registry = receiver(vm, call, Class::FinalizationRegistry, "register")?;
    let (target, held, token) = (call.arg(0), call.arg(1), call.arg(2));
    if !can_be_held_weakly(target) {
        return Err(vm.throw_type_error("FinalizationRegistry.prototype.register: invalid target"));
    }
    if target == held {
        return Err(
            vm.throw_type_error("FinalizationRegistry.prototype.register: target and holdings must not be same")
        );
    }
    let weak = new_weak(vm, target)?;
    let entry = store_from(vm, &[weak, held, Value::UNDEFINED]);
    if !token.is_undefined() {
        require_token(vm, token)?;
        let tokens = part(registry, TOKENS, Class::WeakMap);
        let older = tokens.get(vm, token).unwrap_or(Value::UNDEFINED);
        entry.set(vm, OLDER, older);
        tokens.set(vm, token, entry.into())?;
    }
    part(registry, ENTRIES, Class::Set).add(vm, entry.into())?;
    Ok(Value::UNDEFINED)
}

fn unregister(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let (registry, token) = (receiver(vm, call, Class::FinalizationRegistry, "unregister")?, call.arg(0));
    require_token(vm, token)?;
    let (entries, tokens) = (part(registry, ENTRIES, Class::Set), part(registry, TOKENS, Class::WeakMap));
    let (mut next, mut removed) = (tokens.get(vm, token).and_then(Value::cast::<Store>), false);
    while let Some(entry) = next {
        removed |= remove_entry(vm, entries, entry);
        next = entry.get(OLDER).cast();
    }
    tokens.delete(vm, token);
    Ok(removed.into())
}
