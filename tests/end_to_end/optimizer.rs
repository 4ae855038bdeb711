//! What the optimizer achieves, as its counters and traces tell it.

use crate::Outcome;
use crate::process::{fanjet, run};

crate::tests![
    machine_code_runs,
    no_jit_compiles_nothing,
    relaxed_contexts_are_not_allocated,
    traces_keep_their_order,
    the_tour_shows_what_it_says
];

const OVERFLOWING_LOOP: &str = "
    function sum(count, step) { let total = 0; for (let i = 0; i < count; i++) total += step; return total; }
    console.log(sum(1e5, 1));
    console.log(sum(1e5, 1e5));";

/// Only code that is running can be entered from a loop, or fail one of its checks.
fn machine_code_runs() -> Outcome {
    let run = run(&mut fanjet(["--jit-eager", "--stats=json", "-e", OVERFLOWING_LOOP]));
    run.exits(0)?.prints("100000\n10000000000\n")?;
    for name in ["compiles", "osr_entries", "eager_deopts"] {
        run.require(run.counter(name)? > 0.0, || format!("no {name}"))?;
    }
    run.require(run.counter("bailouts")? == 0.0, || "a compile bailed out".to_owned()).map(drop)
}

fn no_jit_compiles_nothing() -> Outcome {
    let run = run(&mut fanjet(["--no-jit", "--stats=json", "-e", OVERFLOWING_LOOP]));
    run.exits(0)?.require(run.counter("compiles")? == 0.0, || "something was compiled".to_owned()).map(drop)
}

fn relaxed_contexts_are_not_allocated() -> Outcome {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/scripts/natives/relaxed-call-frees-context.js");
    let allocated = |arguments: &[&str]| {
        run(fanjet(["--allow-natives-syntax", "--stats=json"]).args(arguments)).exits(0)?.counter("bytes_allocated")
    };
    let empty = allocated(&["-e", ""])?;
    let relaxed = allocated(&[script])? - empty;
    let unrelaxed = allocated(&["--disable-pass", "context-relaxation", script])? - empty;
    if relaxed < 1e6 && unrelaxed >= 20e6 {
        Ok(())
    } else {
        Err(format!("{relaxed} bytes, {unrelaxed} without").into())
    }
}

fn traces_keep_their_order() -> Outcome {
    let text = crate::command_line::merged_output(&["--jit-eager", "--trace-deopt", "-e", OVERFLOWING_LOOP]);
    let between = text.split_once("100000\n").and_then(|(_, rest)| rest.split_once("10000000000\n"));
    if between.is_some_and(|(trace, _)| trace.contains("[eval]:2:")) { Ok(()) } else { Err(text.into()) }
}

fn the_tour_shows_what_it_says() -> Outcome {
    let tour = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/tour.js");
    let run = run(&mut fanjet(["--jit-eager", "--trace-opt", "--trace-deopt", "--trace-elements-transitions", tour]));
    run.exits(0)?.require(run.stdout.contains("sum is 499500.5;"), || run.stdout.clone())?;
    run.complains("optimized sum")?.complains("PackedSmi -> PackedDouble")?.complains("in sum: wrong map").map(drop)
}
