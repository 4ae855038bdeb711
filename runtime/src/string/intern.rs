//! The weak set of interned strings, which lets property keys compare by address.

use hashbrown::HashTable;

use super::{JsString, Units, copy_units};
use crate::heap::{Collection, Gc, HeapRef};
use crate::vm::Vm;

#[derive(Default)]
pub(crate) struct Atoms {
    table: HashTable<Gc<JsString>>,
    /// Interned since the last collection: all that a minor one has to look at.
    recent: Vec<Gc<JsString>>,
}

/// The table takes its tags from the top bits.
fn spread(hash: u32) -> u64 {
    u64::from(hash) | u64::from(hash) << 36
}

impl Atoms {
    fn find(&self, hash: u32, units: Units<'_>) -> Option<Gc<JsString>> {
        self.table.find(spread(hash), |atom| atom.flat_units() == Some(units)).copied()
    }

    fn add(&mut self, string: Gc<JsString>) -> Gc<JsString> {
        self.table.insert_unique(spread(string.flat_hash()), string, |atom| spread(atom.flat_hash()));
        string.flags.set(string.flags.get() | JsString::INTERNED);
        self.recent.push(string);
        string
    }

    /// With the smaller table that it holds while it grows.
    pub fn bytes(&self) -> usize {
        self.table.allocation_size() * 3 / 2
    }

    pub fn forget_dead(&mut self, kind: Collection, alive: fn(HeapRef) -> bool) {
        if kind == Collection::Major {
            self.recent.clear();
            self.table.retain(|atom| alive(atom.heap_ref()));
        }
        for dead in self.recent.drain(..).filter(|atom| !alive(atom.heap_ref())) {
            if let Ok(entry) = self.table.find_entry(spread(dead.flat_hash()), |&atom| atom == dead) {
                entry.remove();
            }
        }
    }
}

pub fn intern(vm: &mut Vm, text: &str) -> Gc<JsString> {
    Units::with_str(text, |units| intern_units(vm, units))
}

pub fn intern_units(vm: &mut Vm, units: Units<'_>) -> Gc<JsString> {
    vm.atoms.find(units.hash(), units).unwrap_or_else(|| {
        let string = copy_units(vm, units);
        vm.atoms.add(string)
    })
}

#[inline]
pub fn intern_string(vm: &mut Vm, string: Gc<JsString>) -> Gc<JsString> {
    if string.is_interned() {
        return string;
    }
    let units = string.units(vm);
    vm.atoms.find(string.flat_hash(), units).unwrap_or_else(|| vm.atoms.add(string))
}
