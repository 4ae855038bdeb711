//! What the optimizer achieves, as its counters and traces tell it.

use crate::Outcome;
use crate::process::{fanjet, run};

crate::tests![
    machine_code_runs,
    no_jit_compiles_nothing,
    relaxed_contexts_are_not_allocated,
    traces_keep_their_order,
    new_types_are_optimized_again,
    a_failing_guess_is_given_up,
    each_of_many_loops_in_a_row_is_compiled,
    a_huge_function_stays_interpreted,
    examples_run,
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

fn new_types_are_optimized_again() -> Outcome {
    let script = "
        function add(a, b) { return a + b; }
        for (const value of [1, 0.5, 'text']) {
          for (let i = 0; i < 50; i++) add(value, value);
          console.log(%ActiveTierIsTurbofan(add));
        }";
    let run = run(&mut fanjet([
        "--allow-natives-syntax",
        "--jit-eager",
        "--disable-pass",
        "inlining",
        "--trace-deopt",
        "-e",
        script,
    ]));
    run.exits(0)?.prints("true\ntrue\ntrue\n")?.complains("not a small integer")?.complains("not a number").map(drop)
}

/// No feedback says that a position was past the end, so only the count of failures can.
fn a_failing_guess_is_given_up() -> Outcome {
    let script = "const at = (i) => 'abc'.charCodeAt(i); let sum = 0; for (let i = 0; i < 1e5; i++) sum += at(i & 3) || 1; console.log(sum)";
    let run = run(&mut fanjet(["--jit-eager", "--stats=json", "-e", script]));
    run.exits(0)?.prints("7375000\n")?;
    run.require((1.0..8.0).contains(&run.counter("eager_deopts")?), || "it kept deoptimizing".to_owned()).map(drop)
}

fn each_of_many_loops_in_a_row_is_compiled() -> Outcome {
    let script = format!("let sum = 0; {} console.log(sum)", "for (let i = 0; i < 40; i++) sum += i;".repeat(25));
    let run = run(&mut fanjet(["--jit-eager", "--stats=json", "-e", &script]));
    run.exits(0)?.prints("19500\n")?;
    run.require(run.counter("osr_entries")? == 25.0, || "some loops stayed interpreted".to_owned()).map(drop)
}

fn a_huge_function_stays_interpreted() -> Outcome {
    let script = "const f = new Function('x', 'x = x * 3 & 255;'.repeat(20000) + 'return x'); for (let i = 0; i < 9; i++) f(i); console.log(f(1))";
    run(&mut fanjet(["--jit-eager", "--trace-opt", "-e", script]))
        .exits(0)?
        .prints("129\n")?
        .complains("past the node budget")
        .map(drop)
}

fn examples_run() -> Outcome {
    for entry in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/examples"))? {
        let path = entry?.path();
        if path.extension().is_some_and(|ending| ending == "js") {
            let run = run(&mut fanjet([path]));
            run.exits(0)?.require(!run.stdout.is_empty(), || "it printed nothing".to_owned())?;
        }
    }
    Ok(())
}
