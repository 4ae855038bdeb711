//! The weak set of interned strings, which lets property keys compare by address.

use hashbrown::HashTable;

use super::{JsString, Units};
use crate::heap::{CellRef, Collection, Gc};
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

    pub fn forget_dead(&mut self, kind: Collection, alive: fn(CellRef) -> bool) {
        if kind == Collection::Major {
            self.recent.clear();
            self.table.retain(|atom| alive(atom.cell_ref()));
        }
        for dead in self.recent.drain(..).filter(|atom| !alive(atom.cell_ref())) {
            if let Ok(entry) = self.table.find_entry(spread(dead.flat_hash()), |&atom| atom == dead) {
                entry.remove();
            }
        }
    }
}

impl Vm {
    pub fn intern(&mut self, text: &str) -> Gc<JsString> {
        Units::with_str(text, |units| self.intern_units(units))
    }

    pub fn intern_units(&mut self, units: Units<'_>) -> Gc<JsString> {
        self.atoms.find(units.hash(), units).unwrap_or_else(|| {
            let string = self.copy_units(units);
            self.atoms.add(string)
        })
    }

    #[inline]
    pub fn intern_string(&mut self, string: Gc<JsString>) -> Gc<JsString> {
        if string.is_interned() {
            return string;
        }
        let units = string.units(self);
        self.atoms.find(string.flat_hash(), units).unwrap_or_else(|| self.atoms.add(string))
    }
}
