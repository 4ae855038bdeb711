//! When memory that a buffer takes over from the host is collected.

#[path = "common/testing.rs"]
mod testing;

use fanjet_runtime::object::buffer_from_vec;
use fanjet_runtime::{function, heap, interpreter, script, stack_trace, tier, vm};

#[test]
fn adopted_memory_starts_a_collection_only_once_there_is_much_of_it() {
    testing::with_vm(|vm| {
        let mut collections_after = |buffers: usize| {
            for _ in 0..buffers {
                buffer_from_vec(vm, vec![0u64; 1 << 20]).unwrap();
            }
            vm.heap.stats().collections
        };
        assert_eq!(collections_after(4), 0);
        assert!((3..=5).contains(&collections_after(32)));
    });
}
