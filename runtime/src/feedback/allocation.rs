//! The weak table that leads from an array back to its allocation site.

use std::cell::Cell;

use super::AllocationSite;
use crate::dependency::Dependents;
use crate::heap::{Collection, Gc, HeapRef, alloc_owned};
use crate::object::ElementsKind;
use crate::vm::Vm;

/// Ids are reused. An array that outlives its site can then only make another's arrays more general.
#[derive(Default)]
pub(crate) struct SiteTable {
    /// Site `id` is at `id - 1`.
    sites: Vec<Option<Gc<AllocationSite>>>,
    free: Vec<u32>,
    /// Made since the last collection: all that a minor one has to look at.
    recent: Vec<u32>,
}

impl SiteTable {
    #[inline]
    pub fn get(&self, id: u32) -> Option<Gc<AllocationSite>> {
        *self.sites.get(id.checked_sub(1)? as usize)?
    }

    pub fn forget_dead(&mut self, kind: Collection, alive: fn(HeapRef) -> bool) {
        if kind == Collection::Major {
            self.recent = (1..=self.sites.len() as u32).collect();
        }
        for id in self.recent.drain(..) {
            if self.sites[id as usize - 1].take_if(|site| !alive(site.heap_ref())).is_some() {
                self.free.push(id);
            }
        }
    }
}

pub(crate) fn new_allocation_site(vm: &mut Vm) -> Gc<AllocationSite> {
    let table = &mut vm.interpreter.sites;
    let id = table.free.pop().unwrap_or_else(|| {
        table.sites.push(None);
        table.sites.len() as u32
    });
    let kind = Cell::new(ElementsKind::PackedSmi);
    let site = alloc_owned(vm, AllocationSite { id, kind, dependents: Dependents::default() });
    vm.interpreter.sites.sites[id as usize - 1] = Some(site);
    vm.interpreter.sites.recent.push(id);
    site
}
