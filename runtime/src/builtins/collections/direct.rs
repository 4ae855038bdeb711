//! The commonest methods of the collections, as functions that optimized code calls directly.

use super::Collection;
use crate::builtins::prelude::*;
use crate::builtins::support::throw_incompatible;

/// A row has the receiver's class, what an error calls the method, and the body.
macro_rules! entries {
    ($($name:ident $class:ident $method:literal |$vm:ident, $it:ident $(, $arg:ident)*| -> $result:ty $body:block)*) => {$(
        #[inline]
        pub fn $name($vm: &mut Vm, this: Value $(, $arg: Value)*) -> Result<$result> {
            let $it = Collection::of(this, Class::$class).ok_or_else(|| throw_incompatible($vm, $method, this))?;
            $body
        }
    )*};
}

entries! {
    map_get Map "Map.prototype.get" |vm, map, key| -> Value { Ok(map.get(vm, key).unwrap_or(Value::UNDEFINED)) }
    map_set Map "Map.prototype.set" |vm, map, key, value| -> Value { map.set(vm, key, value).map(|()| map.into()) }
    map_has Map "Map.prototype.has" |vm, map, key| -> bool { Ok(map.has(vm, key)) }
    map_delete Map "Map.prototype.delete" |vm, map, key| -> bool { Ok(map.delete(vm, key)) }
    map_size Map "get Map.prototype.size" |vm, map| -> i32 { Ok(map.table().len() as i32) }

    set_add Set "Set.prototype.add" |vm, set, key| -> Value { set.add(vm, key).map(|()| set.into()) }
    set_has Set "Set.prototype.has" |vm, set, key| -> bool { Ok(set.has(vm, key)) }
    set_delete Set "Set.prototype.delete" |vm, set, key| -> bool { Ok(set.delete(vm, key)) }
    set_size Set "get Set.prototype.size" |vm, set| -> i32 { Ok(set.table().len() as i32) }

    weak_map_get WeakMap "WeakMap.prototype.get" |vm, map, key| -> Value {
        Ok(map.get(vm, key).unwrap_or(Value::UNDEFINED))
    }
    weak_map_has WeakMap "WeakMap.prototype.has" |vm, map, key| -> bool { Ok(map.has(vm, key)) }
    weak_set_has WeakSet "WeakSet.prototype.has" |vm, set, key| -> bool { Ok(set.has(vm, key)) }
}
