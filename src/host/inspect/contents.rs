//! The items that an object shows ahead of its properties: elements, entries and bytes.

use fanjet_runtime::builtins::binary::bytes_of;
use fanjet_runtime::builtins::iteration::IterationKind;
use fanjet_runtime::builtins::prelude::*;
use fanjet_runtime::object::{Buffer, Table, element_indices, get_own, new_array};
use fanjet_runtime::promise::{Promise, State};

use super::Inspector;
use super::layout::plural;

pub(super) enum Contents {
    Nothing,
    /// Of an array of this length.
    Elements(usize),
    /// Of a `Map` or `Set` of this size.
    Entries(usize),
    /// Of an iterator over one: keys and values in turn.
    Remaining(IterationKind, ValueList),
    /// Of a weak collection.
    Unknown,
    /// Of a promise.
    Outcome,
    /// Of a module namespace. They are its properties, but it is spaced as if it had some even when it has none.
    Exports,
    Bytes,
    View,
}

impl Contents {
    pub fn elements(length: usize) -> Contents {
        if length == 0 { Contents::Nothing } else { Contents::Elements(length) }
    }
}

/// The first keys and values of a `Map` or `Set`, in turn.
pub(in crate::host) fn collection_entries(vm: &mut Vm, collection: Gc<Object>, most: usize) -> ValueList {
    let mut entries = ValueList::new();
    for entry in collection.internal(0).cast::<Table>().iter().flat_map(|table| table.entries()).take(most) {
        let (key, value) = (entry.key(), entry.value());
        entries.push(vm, key);
        entries.push(vm, value);
    }
    entries
}

fn more_items(count: usize) -> Option<String> {
    if count == 0 { None } else { Some(format!("... {}", plural(count, "more item"))) }
}

impl Inspector<'_> {
    pub(super) fn contents(&mut self, object: Gc<Object>, contents: &Contents, level: i32) -> Result<Vec<String>> {
        match *contents {
            Contents::Nothing | Contents::Exports => Ok(Vec::new()),
            Contents::Outcome => Ok(vec![match Promise::of(object.into()).map(Promise::state) {
                Some(State::Fulfilled(value)) => self.nested(value, level)?,
                Some(State::Rejected(reason)) => {
                    format!("<rejected> {}", self.nested(reason, level)?)
                }
                _ => "<pending>".to_owned(),
            }]),
            Contents::Elements(length) => self.elements(object, length, level),
            Contents::Entries(size) => self.entries(object, size, level),
            Contents::Remaining(kind, ref entries) => self.remaining(kind, entries, level),
            Contents::Unknown => Ok(vec!["<items unknown>".to_owned()]),
            Contents::Bytes => Ok(self.bytes(object)),
            Contents::View => self.view(object, level),
        }
    }

    fn elements(&mut self, list: Gc<Object>, length: usize, level: i32) -> Result<Vec<String>> {
        let (mut items, mut index) = (Vec::new(), 0);
        let mut present = None;
        while index < length && items.len() < self.style.max_items {
            if get_own(self.vm, list, index).is_some() {
                items.push(self.property_value(list, Key::index(index as u32), level)?);
                index += 1;
            } else {
                let present = present.get_or_insert_with(|| element_indices(list));
                let next = present.get(present.partition_point(|&other| other as usize <= index));
                let next = next.map_or(length, |&next| length.min(next as usize));
                items.push(format!("<{}>", plural(next - index, "empty item")));
                index = next;
            }
        }
        items.extend(more_items(length - index));
        Ok(items)
    }

    fn entries(&mut self, collection: Gc<Object>, size: usize, level: i32) -> Result<Vec<String>> {
        let mut items = Vec::new();
        for entry in collection_entries(self.vm, collection, self.style.max_items).chunks(2) {
            let key = self.nested(entry[0], level)?;
            items.push(match collection.class() {
                Class::Map => format!("{key} => {}", self.nested(entry[1], level)?),
                _ => key,
            });
        }
        items.extend(more_items(size.saturating_sub(items.len())));
        Ok(items)
    }

    fn remaining(&mut self, kind: IterationKind, entries: &[Value], level: i32) -> Result<Vec<String>> {
        let mut items = Vec::new();
        for entry in entries.chunks(2).take(self.style.max_items) {
            let item = match kind {
                IterationKind::Keys => entry[0],
                IterationKind::Values => entry[1],
                IterationKind::Entries => new_array(self.vm, entry).into(),
            };
            // The pair around a key and a value does not count as a level.
            items.push(self.nested(item, level - i32::from(matches!(kind, IterationKind::Entries)))?);
        }
        items.extend(more_items(entries.len() / 2 - items.len()));
        Ok(items)
    }

    fn view(&mut self, view: Gc<Object>, level: i32) -> Result<Vec<String>> {
        let length = bytes_of(view.into()).map_or(0, |bytes| bytes.len());
        let parts = [("byteLength", length.into()), ("byteOffset", view.internal(1)), ("buffer", view.internal(0))];
        parts.into_iter().map(|(name, value)| Ok(format!("[{name}]: {}", self.nested(value, level)?))).collect()
    }

    fn bytes(&mut self, buffer: Gc<Object>) -> Vec<String> {
        let Some(buffer) = buffer.internal(0).cast::<Buffer>().filter(|buffer| !buffer.is_detached()) else {
            return vec!["(detached)".to_owned(), "[byteLength]: 0".to_owned()];
        };
        let bytes = buffer.bytes();
        let mut shown: Vec<_> =
            bytes.iter().take(self.style.max_items).map(|byte| format!("{:02x}", byte.get())).collect();
        if shown.len() < bytes.len() {
            shown.push(format!("... {}", plural(bytes.len() - shown.len(), "more byte")));
        }
        vec![format!("[Uint8Contents]: <{}>", shown.join(" ")), format!("[byteLength]: {}", bytes.len())]
    }
}
