//! The collector's table of what each kind of heap object holds.

#![allow(unsafe_code)]

use std::ops::Range;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::context::Context;
use crate::heap::{HeapRef, HeapType, Kind, KindTracer, Trace, Tracer, is_marked};
use crate::object::{Accessor, Object, Store, Table};
use crate::string::JsString;
use crate::symbol::Symbol;
use crate::value::Value;

pub(crate) const TRACERS: [KindTracer; Kind::COUNT] = {
    let mut table = [KindTracer::OWNED; Kind::COUNT];
    let mut index = 0;
    while index < Kind::COUNT {
        // SAFETY: the kinds are numbered from 0 without gaps.
        table[index] = row(unsafe { std::mem::transmute::<u8, Kind>(index as u8) });
        index += 1;
    }
    table
};

const fn row(kind: Kind) -> KindTracer {
    match kind {
        Kind::Poison | Kind::Interior => whole(|_, _, _| unreachable!("the collector reached a dead object")),
        Kind::Filler | Kind::DoubleStore | Kind::BigInt => whole(|_, _, _| {}),
        Kind::Owned => KindTracer::OWNED,
        Kind::Store => KindTracer { trace: trace_store, is_divisible: true },
        Kind::Table => KindTracer { trace: trace_table, is_divisible: true },
        Kind::WeakTable => whole(trace_weak_table),
        Kind::Context => whole(trace_as::<Context>),
        Kind::Accessor => whole(trace_as::<Accessor>),
        Kind::Symbol => whole(trace_as::<Symbol>),
        Kind::String => whole(trace_as::<JsString>),
        Kind::Object | Kind::Array | Kind::TypedArray | Kind::Function => whole(trace_as::<Object>),
    }
}

const fn whole(trace: unsafe fn(HeapRef, &mut Tracer, Range<usize>)) -> KindTracer {
    KindTracer { trace, is_divisible: false }
}

/// # Safety
/// The object is a `T`.
unsafe fn trace_as<T: HeapType + Trace>(object: HeapRef, tracer: &mut Tracer, _: Range<usize>) {
    // SAFETY: as the caller promises.
    unsafe { object.cast_unchecked::<T>() }.trace(tracer);
}

/// # Safety
/// The object is a store of values.
unsafe fn trace_store(object: HeapRef, tracer: &mut Tracer, bytes: Range<usize>) {
    // SAFETY: as the caller promises.
    tracer.slots(unsafe { object.cast_unchecked::<Store>() }.slots_in(bytes));
}

fn trace_table(object: HeapRef, tracer: &mut Tracer, bytes: Range<usize>) {
    object.cast::<Table>().expect("both kinds of table are a `Table`").trace_bytes(tracer, bytes);
}

/// Only a major collection drops entries.
fn trace_weak_table(object: HeapRef, tracer: &mut Tracer, bytes: Range<usize>) {
    if tracer.is_major() { tracer.weak.push(object) } else { trace_table(object, tracer, bytes) }
}

/// Keeps the values of weak tables whose keys are alive, then drops the other entries.
pub(crate) fn settle_weak_tables(tracer: &mut Tracer) {
    let alive = |key: Value| key.as_heap_ref().is_none_or(is_marked);
    // A value waits for its key to be reached, so a chain of entries takes linear time in any order.
    let mut waiting: FxHashMap<Value, SmallVec<[Value; 1]>> = FxHashMap::default();
    let mut next = 0;
    while let Some(table) = tracer.weak.get(next).and_then(|table| table.cast::<Table>()) {
        next += 1;
        for entry in table.entries().filter(|entry| !alive(entry.value())) {
            if alive(entry.key()) {
                tracer.value(entry.value());
            } else {
                waiting.entry(entry.key()).or_default().push(entry.value());
            }
        }
        tracer.drain_noting(|tracer, object| tracer.values(&waiting.remove(&object.into()).unwrap_or_default()));
    }
    for table in tracer.weak.drain(..).filter_map(HeapRef::cast::<Table>) {
        table.retain(alive);
    }
}
