//! What the optimizer achieves, as its counters and traces tell it.

use crate::Outcome;
use crate::process::{fanjet, run};

crate::tests![
    machine_code_runs,
    no_jit_compiles_nothing,
    relaxed_contexts_are_not_allocated,
    traces_keep_their_order,
    new_types_are_optimized_again,
    a_draft_that_stays_hot_is_replaced,
    a_failing_guess_is_given_up,
    like_guesses_are_given_up_together,
    exact_sums_under_a_truncation_never_deoptimize,
    wrapping_bigints_are_not_allocated,
    vector_loops_have_vector_instructions,
    a_scalar_loop_says_why,
    invariants_stay_out_of_loops,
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
    run.exits(0)?.prints("true\ntrue\ntrue\n")?.complains("an argument is not")?.complains("not a number").map(drop)
}

/// The loop runs until the trace has shown all that is wanted, however slow the compile thread is.
fn a_draft_that_stays_hot_is_replaced() -> Outcome {
    let script = "
        const step = '(x * 3 + 1) % 1000003';
        const make = (name, body) => (0, eval)(`(function ${name}(x) { ${body} })`);
        const warm = (f) => { %NeverOptimizeFunction(warm); while (!%ActiveTierIsTurbofan(f)) f(1); };
        for (let i = 0; i < 10; i++) warm(make('early', `return x + ${i}`));
        globalThis.inner = make('inner', `x = ${step};`.repeat(15) + 'return x');
        const outer = make('outer', 'return inner(x) + 1');
        const expected = outer(1);
        warm(outer);
        %NeverOptimizeFunction(drive);
        function drive() { while (%IsDraft(outer)) if (outer(1) !== expected) throw 'wrong'; }
        console.log(%IsDraft(outer));
        drive();
        console.log(%ActiveTierIsTurbofan(outer), outer(1) === expected);";
    let run = run(&mut fanjet(["--allow-natives-syntax", "--trace-opt", "--timeout", "200", "-e", script]));
    run.exits(0)?.prints("true\ntrue true\n")?.complains("compiling outer: its draft stays hot").map(drop)
}

fn invariants_stay_out_of_loops() -> Outcome {
    let script = "function f(list, n, unit) {
          let sum = 0.5, scale = 1 / unit;
          for (let k = 0; k < n; k++) {
            if (list[k] > 9) continue;
            for (let i = 0; i < n; i++) sum += list[i] * scale;
          }
          return sum;
        }
        %PrepareFunctionForOptimization(f); f([1.5, 2], 2, 4.5); %OptimizeFunctionOnNextCall(f); f([1.5, 2], 2, 4.5);";
    let flags = ["--allow-natives-syntax", "--emit", "asm", "--disable-pass", "loop-peeling", "-e", script];
    let run = run(&mut fanjet(flags));
    let before_loop = run.exits(0)?.complains("; 4:")?.stderr.lines().take_while(|line| !line.contains("; 4:"));
    let is_hoisted = before_loop.filter(|line| !line.contains(';')).any(|line| line.contains("div"));
    run.require(is_hoisted, || "the division is in the loop".to_owned()).map(drop)
}

/// No feedback says that a position was past the end, so only the count of failures can.
fn a_failing_guess_is_given_up() -> Outcome {
    let script = "const at = (i) => 'abc'.charCodeAt(i); let sum = 0; for (let i = 0; i < 1e5; i++) sum += at(i & 3) || 1; console.log(sum)";
    let run = run(&mut fanjet(["--jit-eager", "--stats=json", "-e", script]));
    run.exits(0)?.prints("7375000\n")?;
    run.require((1.0..8.0).contains(&run.counter("eager_deopts")?), || "it kept deoptimizing".to_owned()).map(drop)
}

/// Runs each of 24 copies of a statement with `x` as `usual`, and then one after another as `unusual`.
fn deopts_of_many_sites(statement: &str, usual: &str, unusual: &str) -> Result<f64, libtest_mimic::Failed> {
    let cases: String = (0..24).map(|site| format!("case {site}: {statement}; break;")).collect();
    let script = format!(
        "function f(site, x, list) {{ let y; switch (site) {{ {cases} }} return y; }}
        %PrepareFunctionForOptimization(f);
        for (let site = 0; site < 24; site++) f(site, {usual}, [1, 2]);
        for (let site = 0; site < 24; site++) {{ %OptimizeFunctionOnNextCall(f); f(site, {unusual}, [1, 2]); }}"
    );
    run(&mut fanjet(["--allow-natives-syntax", "--stats=json", "-e", &script])).exits(0)?.counter("eager_deopts")
}

fn like_guesses_are_given_up_together() -> Outcome {
    for (statement, unusual) in [("y = x + x", "2e9"), ("y = list[x]", "5"), ("if (x === 0) y = list.length", "0")] {
        let deopts = deopts_of_many_sites(statement, "1", unusual)?;
        if deopts != 8.0 {
            return Err(format!("{deopts} deopts for {statement}").into());
        }
    }
    Ok(())
}

fn exact_sums_under_a_truncation_never_deoptimize() -> Outcome {
    let deopts = deopts_of_many_sites("y = (x + x + 2147483647) | 0", "1", "2e9")?;
    if deopts == 0.0 { Ok(()) } else { Err(format!("{deopts} deopts").into()) }
}

fn wrapping_bigints_are_not_allocated() -> Outcome {
    let script = "
        function spin(x, count) { for (let i = 0; i < count; i++) x = BigInt.asUintN(64, x * 6364136223846793005n + 1n); return x; }
        for (let i = 0; i < 3; i++) spin(2n ** 63n, 100);
        console.log(spin(1n, 1e6))";
    let run = run(&mut fanjet(["--jit-eager", "--stats=json", "-e", script]));
    run.exits(0)?.prints("13378510460434280897n\n")?;
    run.require(run.counter("bytes_allocated")? < 2e6, || "the loop allocates".to_owned()).map(drop)
}

fn loop_over_doubles(body: &str) -> String {
    format!(
        "function f(a, b) {{ let s = 0.5; for (let i = 1; i < a.length; i++) {{ {body} }} return s; }}
        for (let i = 0; i < 9; i++) f(new Float64Array(9), new Float64Array(99));"
    )
}

fn vector_loops_have_vector_instructions() -> Outcome {
    for (target, instruction) in [("x86_64-unknown-linux-gnu", "mulpd"), ("aarch64-unknown-linux-gnu", ".2d")] {
        for (body, is_vector) in [("a[i] = a[i] * b[i]", true), ("a[i] = a[i - 1] * b[i]", false)] {
            let flags = ["--jit-eager", "--stats=json", "--emit", "asm", "--filter", "f", "--target", target];
            let run = run(fanjet(flags).args(["-e", &loop_over_doubles(body)]));
            let found = (run.exits(0)?.stderr.contains(instruction), run.counter("loops_vectorized")? > 0.0);
            run.require(found == (is_vector, is_vector), || format!("{found:?} for {body} on {target}"))?;
        }
    }
    Ok(())
}

fn a_scalar_loop_says_why() -> Outcome {
    let reasons = [
        ("s += a[i]", "it accumulates floating-point numbers"),
        ("a[i] = b[2 * i]", "an index is not the loop's counter"),
        ("a[i] = Math.sin(b[i])", "an operation has no vector form"),
    ];
    for (body, reason) in reasons {
        run(&mut fanjet(["--jit-eager", "--trace-opt", "-e", &loop_over_doubles(body)])).exits(0)?.complains(reason)?;
    }
    Ok(())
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
