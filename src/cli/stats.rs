//! The counters of `--stats`.

use std::time::Duration;

use fanjet_runtime::heap::HeapStats;

use super::arguments::ReportFormat;
use crate::tiering::JitStats;

pub(super) fn render(format: ReportFormat, jit: &JitStats, heap: &HeapStats) -> String {
    let milliseconds = |time: Duration| format!("{:.3}", time.as_secs_f64() * 1e3);
    let counters = [
        ("compiles", jit.compiles.to_string()),
        ("bailouts", jit.bailouts.to_string()),
        ("osr_entries", jit.osr_entries.to_string()),
        ("eager_deopts", jit.eager_deopts.to_string()),
        ("lazy_deopts", jit.lazy_deopts.to_string()),
        ("forced_deopts", jit.forced_deopts.to_string()),
        ("regexps_compiled", jit.regexps_compiled.to_string()),
        ("calls_inlined", jit.calls_inlined.to_string()),
        ("contexts_relaxed", jit.contexts_relaxed.to_string()),
        ("transitions_inserted", jit.transitions_inserted.to_string()),
        ("loops_vectorized", jit.loops_vectorized.to_string()),
        ("unboxed_calls", jit.unboxed_calls.to_string()),
        ("bytes_allocated", heap.bytes_allocated.to_string()),
        ("collections", heap.collections.to_string()),
        ("major_collections", heap.major_collections.to_string()),
        ("stress_collections", heap.stress_collections.to_string()),
        ("compile_ms", milliseconds(jit.compile_time)),
        ("gc_ms", milliseconds(heap.gc_time)),
    ];
    match format {
        ReportFormat::Text => counters.map(|(name, value)| format!("{name:<21}{value:>14}\n")).concat(),
        ReportFormat::Json => {
            format!("{{{}}}\n", counters.map(|(name, value)| format!("\"{name}\":{value}")).join(","))
        }
    }
}
