//! The counters of `--stats`.

use std::time::Duration;

use fanjet_runtime::heap::HeapStats;

use super::arguments::StatsFormat;
use crate::tiering::JitStats;

pub(super) fn render(format: StatsFormat, jit: &JitStats, heap: &HeapStats) -> String {
    let milliseconds = |time: Duration| format!("{:.3}", time.as_secs_f64() * 1e3);
    let counters = [
        ("compiles", jit.compiles.to_string()),
        ("bailouts", jit.bailouts.to_string()),
        ("osr_entries", jit.osr_entries.to_string()),
        ("eager_deopts", jit.eager_deopts.to_string()),
        ("lazy_deopts", jit.lazy_deopts.to_string()),
        ("calls_inlined", jit.calls_inlined.to_string()),
        ("contexts_relaxed", jit.contexts_relaxed.to_string()),
        ("transitions_inserted", jit.transitions_inserted.to_string()),
        ("bytes_allocated", heap.bytes_allocated.to_string()),
        ("collections", heap.collections.to_string()),
        ("major_collections", heap.major_collections.to_string()),
        ("compile_ms", milliseconds(jit.compile_time)),
        ("gc_ms", milliseconds(heap.gc_time)),
    ];
    match format {
        StatsFormat::Text => counters.map(|(name, value)| format!("{name:<21}{value:>14}\n")).concat(),
        StatsFormat::Json => format!("{{{}}}\n", counters.map(|(name, value)| format!("\"{name}\":{value}")).join(",")),
    }
}
