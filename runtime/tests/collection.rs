//! What the collector keeps and frees.

#[path = "common/mortal.rs"]
mod mortal;
#[path = "common/testing.rs"]
mod testing;

use std::hint::black_box;
use std::rc::Rc;

use fanjet_runtime::heap::{Collection, Owned, Trace, Tracer, alloc_owned};
use fanjet_runtime::object::{ValueList, new_object, new_store, new_weak_table, table_add};
use fanjet_runtime::string::{self, new_string};
use fanjet_runtime::value::Value;
use fanjet_runtime::vm::Vm;
use fanjet_runtime::{function, heap, interpreter, script, stack_trace, tier, value, vm};
use mortal::{MANY, mortal};
use testing::with_vm;

#[test]
fn young_garbage_dies_in_a_minor_collection_and_old_garbage_in_a_major_one() {
    with_vm(|vm| {
        let (young, old) = (Rc::default(), Rc::default());
        let roots: Vec<_> = (0..MANY).map(|_| vm.without_gc(|vm| (mortal(vm, &young), mortal(vm, &old)))).collect();
        let roots: Vec<_> = roots.into_iter().map(|(_, kept)| vm.root(kept)).collect();
        vm.collect(Collection::Minor);
        assert!(young.get() > MANY * 9 / 10);
        drop(roots);
        vm.collect(Collection::Minor);
        assert_eq!(old.get(), 0);
        vm.collect(Collection::Major);
        assert!(old.get() > MANY * 9 / 10);
    });
}

#[test]
fn a_large_store_is_traced_to_its_end() {
    with_vm(|vm| {
        let (store, deaths) = (new_store(vm, 10 * MANY as u32), Rc::default());
        for index in 0..store.capacity() {
            let young = mortal(vm, &deaths);
            store.set(vm, index, young);
        }
        vm.collect(Collection::Major);
        assert_eq!(deaths.get(), 0);
        black_box(store);
    });
}

#[test]
fn a_value_on_its_way_into_the_heap_keeps_its_objects() {
    struct Holder(Vec<Value>);

    impl Trace for Holder {
        fn trace(&self, tracer: &mut Tracer) {
            tracer.values(&self.0);
        }
    }

    impl Owned for Holder {
        fn outside_bytes(&self) -> usize {
            2 << 20
        }
    }

    with_vm(|vm| {
        let (deaths, before) = (Rc::default(), vm.heap.stats().collections);
        let held = vm.without_gc(|vm| (0..MANY).map(|_| mortal(vm, &deaths)).collect());
        alloc_owned(vm, Holder(held));
        assert_eq!((vm.heap.stats().collections, deaths.get()), (before + 1, 0));
    });
}

#[test]
fn a_pointer_into_the_middle_of_an_object_is_a_root() {
    #[inline(never)]
    fn characters(vm: &mut Vm, length: usize) -> string::Units<'static> {
        new_string(vm, &"ab".repeat(length / 2)).units(vm).slice(length - 2..length)
    }
    with_vm(|vm| {
        for length in [100, 100_000] {
            let tail = black_box(characters(vm, length));
            vm.collect(Collection::Minor);
            vm.collect(Collection::Major);
            assert_eq!(tail.to_string(), "ab");
        }
    });
}

#[test]
fn a_weak_table_keeps_a_value_for_as_long_as_its_key_lives() {
    with_vm(|vm| {
        let (kept, lost, lost_keys) = (Rc::default(), Rc::default(), Rc::default());
        let (mut table, mut keys) = (new_weak_table(vm), ValueList::new());
        for _ in 0..MANY {
            // A chain: the live key's value is the only path to the next key.
            let (first, second, dead) = (new_object(vm).into(), new_object(vm).into(), mortal(vm, &lost_keys));
            keys.push(vm, first);
            for (key, value) in [(second, mortal(vm, &kept)), (first, second), (dead, mortal(vm, &lost))] {
                table = table_add(vm, table, key, value, None).expect("it is small");
            }
        }
        vm.collect(Collection::Major);
        assert_eq!(kept.get(), 0);
        assert!(lost.get() > MANY * 9 / 10);
        // A stale word on the stack may keep a key, so the entries that must go are counted by the keys that died.
        assert_eq!(table.len() as usize, 3 * MANY - lost_keys.get());
        assert!(keys.iter().all(|&key| table.find(key).is_some()));
    });
}

#[test]
fn interned_strings_are_weak_but_keep_their_identity() {
    with_vm(|vm| {
        let kept = string::intern(vm, "kept");
        let before = vm.heap.live_bytes();
        (0..100 * MANY).for_each(|index| _ = string::intern(vm, &format!("name {index}")));
        vm.collect(Collection::Major);
        assert!(vm.heap.live_bytes() < before + (1 << 20));
        assert_eq!(string::intern(vm, "kept"), kept);
        assert_eq!(string::intern(vm, "name 7").to_string(), "name 7");
    });
}
