//! HostPromiseRejectionTracker: which promises were rejected with nobody listening.

use std::collections::VecDeque;

use super::{Promise, State};
use crate::heap::{Trace, Tracer};
use crate::object::{Table, new_table, table_add};
use crate::vm::prelude::*;

#[derive(Default)]
pub(crate) struct Tracker {
    /// The promises that the host has yet to hear of, in the order of their rejection. Absent until it asks to.
    unhandled: Option<Gc<Table>>,
    /// Those that got a handler after it had heard.
    handled_late: VecDeque<Promise>,
}

impl Trace for Tracker {
    fn trace(&self, tracer: &mut Tracer) {
        tracer.option(self.unhandled);
        for promise in &self.handled_late {
            tracer.mark(promise.0);
        }
    }
}

/// From now on, keeps rejected promises until they are handled or the host takes them.
pub fn track_rejections(vm: &mut Vm) {
    if vm.jobs.rejections.unhandled.is_none() {
        vm.jobs.rejections.unhandled = Some(new_table(vm, 0));
    }
}

pub(super) fn note_unhandled(vm: &mut Vm, promise: Promise) -> Result<()> {
    if let Some(table) = vm.jobs.rejections.unhandled {
        vm.jobs.rejections.unhandled = Some(table_add(vm, table, promise.into(), Value::UNDEFINED, None)?);
    }
    Ok(())
}

pub(super) fn note_handled(vm: &mut Vm, promise: Promise) {
    let Some(table) = vm.jobs.rejections.unhandled else { return };
    match table.find(promise.into()) {
        Some(entry) => table.remove(entry),
        None => vm.jobs.rejections.handled_late.push_back(promise),
    }
}

/// The promise that has been rejected for longest without a handler, and its reason.
pub fn take_unhandled(vm: &mut Vm) -> Option<(Promise, Value)> {
    let table = vm.jobs.rejections.unhandled?;
    let entry = &table.used_entries()[table.next_live(0)?];
    let promise = Promise::of(entry.key())?;
    table.remove(entry);
    let State::Rejected(reason) = promise.state() else { unreachable!("only rejected promises are tracked") };
    Some((promise, reason))
}

/// A promise that `take_unhandled` gave, and that has since got a handler.
pub fn take_handled_late(vm: &mut Vm) -> Option<Promise> {
    vm.jobs.rejections.handled_late.pop_front()
}
