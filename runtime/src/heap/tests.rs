//! The collector's barriers, roots and threads.

#[path = "../../tests/common/mortal.rs"]
mod mortal;

use std::hint::black_box;
use std::rc::Rc;

use super::{Barrier, Collection, Gc, Large};
use crate::object::{Store, ValueList, new_object, new_store, new_weak_table, table_add};
use crate::testing::with_vm;
use crate::value::Value;
use crate::vm::Vm;
use mortal::{MANY, mortal};

fn old_store(vm: &mut Vm, capacity: u32) -> Gc<Store> {
    let store = new_store(vm, capacity);
    vm.collect(Collection::Minor);
    assert_eq!(store.heap_ref().header().barrier.get(), Barrier::Remember);
    store
}

#[test]
fn the_barrier_keeps_what_only_an_old_object_holds() {
    with_vm(|vm| {
        let (store, deaths) = (old_store(vm, 100), Rc::default());
        store.set(vm, 0, Value::int(1));
        assert!(vm.heap.remembered.is_empty(), "a number needs no barrier");
        for index in 0..100 {
            let young = mortal(vm, &deaths);
            store.set(vm, index, young);
        }
        assert_eq!(vm.heap.remembered, [store.heap_ref()]);
        vm.collect(Collection::Minor);
        assert_eq!((deaths.get(), store.heap_ref().header().barrier.get()), (0, Barrier::Remember));
    });
}

#[test]
#[should_panic(expected = "no write barrier")]
fn the_verifier_finds_a_missing_barrier() {
    with_vm(|vm| {
        let store = old_store(vm, 1);
        // SAFETY: the barrier is left out on purpose, and the verifier stops the collection.
        unsafe { store.slots()[0].set(new_object(vm).into()) };
        vm.collect(Collection::Minor);
        black_box(store);
    });
}

#[test]
fn a_large_store_is_remembered_by_card() {
    with_vm(|vm| {
        let (store, deaths) = (old_store(vm, 100_000), Rc::default());
        let indices = [0, 62, 63, 50_000, 99_999];
        let fill = |vm: &mut Vm| {
            for index in indices {
                let young = mortal(vm, &deaths);
                store.set(vm, index, young);
            }
        };
        fill(vm);
        vm.collect(Collection::Minor);
        assert_eq!(deaths.get(), 0);
        let large = Large::of(store.heap_ref()).expect("it fits no block");
        assert_eq!(large.take_cards().count(), 0);
        fill(vm);
        assert_eq!(large.take_cards().count(), 4, "the first two slots share a card");
    });
}

#[test]
fn a_word_that_points_at_a_dead_object_revives_nothing() {
    with_vm(|vm| {
        let hidden: Vec<usize> = (0..MANY).map(|_| new_store(vm, 5).address()).collect();
        vm.collect(Collection::Major);
        let dead = hidden.iter().filter(|&&address| vm.heap.live_object_around(address).is_none()).count();
        assert!(dead > MANY * 9 / 10);
        let on_stack: [usize; 64] = std::array::from_fn(|index| hidden[MANY / 2 + index]);
        black_box(&on_stack);
        vm.collect(Collection::Major);
        assert!(black_box(&on_stack).iter().any(|&address| vm.heap.live_object_around(address).is_none()));
    });
}

#[test]
fn marking_on_several_threads_keeps_all_that_is_reachable() {
    with_vm(|vm| {
        vm.heap.marking_threads = Some(4);
        let (kept, lost, mut rows) = (Rc::default(), Rc::default(), ValueList::new());
        let mut weak = ValueList::new();
        for _ in 0..super::parallel::OBJECTS_BEFORE_SHARING {
            // Rust values and weak tables are what other threads must hand back.
            let (key, value, _) = (new_object(vm).into(), mortal(vm, &kept), mortal(vm, &lost));
            let table = new_weak_table(vm);
            let table = table_add(vm, table, key, value, None).expect("it is small");
            let direct = mortal(vm, &kept);
            let cell = crate::dependency::new_property_cell(vm, direct);
            let row = crate::object::store_from(vm, &[key, cell.into()]);
            rows.push(vm, row);
            weak.push(vm, table);
        }
        let before = vm.heap.stats().shared_collections;
        vm.collect(Collection::Major);
        assert_eq!(vm.heap.stats().shared_collections, before + 1);
        assert_eq!(kept.get(), 0);
        assert!(lost.get() > rows.len() * 9 / 10);
        assert_eq!(rows.len(), weak.len());
    });
}
