//! What `sort.js` asks of Rust: copying the elements out and back, and the default order.

use super::elements::{self, array_for, as_fast, present_element, put_or_delete};
use crate::builtins::prelude::*;
use crate::object::{append_fast_array, copy_fast_array};

/// The elements in a new array without holes, with every `undefined` at the end.
pub(crate) fn collect(vm: &mut Vm, object: Gc<Object>, length: u64, skip_holes: bool) -> Result<Gc<Array>> {
    if let Some(array) = as_fast(vm, object, length)
        && !array.kind().is_holey()
        && array.position(0, Value::UNDEFINED).is_none()
    {
        return copy_fast_array(vm, array, 0..array.length());
    }
    let items = array_for(vm, if skip_holes { 0 } else { length })?;
    let mut undefined_count = 0u64;
    for index in 0..length {
        let item =
            if skip_holes { present_element(vm, object, index)? } else { Some(elements::element(vm, object, index)?) };
        match item {
            None => {}
            Some(Value::UNDEFINED) => undefined_count += 1,
            Some(item) => elements::append(vm, items, item)?,
        }
    }
    (0..undefined_count).try_for_each(|_| elements::append(vm, items, Value::UNDEFINED))?;
    Ok(items)
}

/// The default order, for the first `count` of what `collect` gave. Each is converted only once.
pub(crate) fn sort_as_strings(vm: &mut Vm, items: Gc<Array>, count: u32) -> Result<()> {
    if count < 2 {
        return Ok(());
    }
    vm.reserve(96 * count as usize)?;
    let (mut texts, mut keyed) = (ValueList::new(), Vec::with_capacity(count as usize));
    for index in 0..count {
        let item = elements::element(vm, items.upcast(), index.into())?;
        let text = to_string(vm, item)?;
        texts.push(vm, text);
        keyed.push((text.units(vm), item));
    }
    keyed.sort_by_key(|&(units, _)| units);
    // Nothing is allocated from here on, while some items are only in `keyed`.
    std::hint::black_box(&texts);
    if !items.kind().is_fast() {
        return Err(vm.throw_range_error("Invalid array length"));
    }
    for (&(_, item), index) in keyed.iter().zip(0..) {
        items.put_fast(vm, index, item);
    }
    Ok(())
}

/// Writes the sorted items back, and moves the holes to the end.
pub(crate) fn store(vm: &mut Vm, object: Gc<Object>, length: u64, items: Gc<Array>) -> Result<()> {
    let count = u64::from(items.length());
    if count == length
        && items.kind().is_fast()
        && let Some(array) = as_fast(vm, object, length)
    {
        array.clear();
        return append_fast_array(vm, array, items).map(drop);
    }
    (0..length).try_for_each(|index| {
        let item = (index < count).then(|| elements::element(vm, items.upcast(), index)).transpose()?;
        put_or_delete(vm, object, index, item)
    })
}
