//! Every limit ends in its error and status, never in a signal.

use std::process::{Command, Stdio};

use crate::Outcome;
use crate::process::{fanjet, finish, press_ctrl_c, run, run_with_input};

crate::tests![
    endless_recursion_interpreted,
    endless_recursion_optimized,
    ten_thousand_frames_fit,
    endless_allocation,
    growth_stops_near_the_heap_limit,
    memory_stays_steady,
    endless_loop,
    endless_built_ins,
    termination_skips_catch_and_finally,
    catastrophic_regex,
    deep_nesting,
    doubling_string,
    enormous_typed_array,
    the_system_refuses_memory,
    enormous_list_of_keys,
    deeply_bound_function,
    deep_values_in_the_host,
    ctrl_c_stops_a_loop,
    ctrl_c_stops_a_built_in,
    ctrl_c_stops_a_regex,
];

const RECURSION: &str = "function down(n) { return n === 0 ? 0 : down(n - 1) + 1; }";
const ENDLESS_SEARCH: &str = "[].indexOf.call({ length: 2 ** 53 - 1 }, 1);";
/// The flag sends it to regress, which only the watchdog can stop.
const BACKTRACKING: &str = "/^(a+)+$/v.test('a'.repeat(64) + '!');";

fn endless_recursion_interpreted() -> Outcome {
    let run = run(&mut fanjet(["--no-jit", "-e", &format!("{RECURSION} down(-1)")]));
    run.exits(1)?.complains("RangeError: Maximum call stack size exceeded\n    at down ([eval]:1:").map(drop)
}

fn endless_recursion_optimized() -> Outcome {
    let code = format!("{RECURSION} for (let i = 0; i < 100; i++) down(100); down(-1)");
    let run = run(&mut fanjet(["--jit-eager", "--stats=json", "-e", &code]));
    run.exits(1)?.complains("RangeError: Maximum call stack size exceeded\n    at down ([eval]:1:")?;
    run.require(run.counter("compiles")? > 0.0, || "nothing was compiled".to_owned()).map(drop)
}

fn ten_thousand_frames_fit() -> Outcome {
    ["--no-jit", "--jit-eager"].into_iter().try_for_each(|tier| {
        run(&mut fanjet([tier, "-p", &format!("{RECURSION} down(10000)")])).exits(0)?.prints("10000\n").map(drop)
    })
}

/// The rope is made while there is room for it, and joined once there is none.
fn the_system_refuses_memory() -> Outcome {
    let code = "
        console.log('before');
        let rope = 'x'.repeat(2 ** 20), kept = [];
        for (let i = 0; i < 7; i++) rope += rope;
        try { for (;;) kept.push(new ArrayBuffer(2 ** 25)); } catch {}
        rope.charCodeAt(5);";
    let (inner, mut capped) = (fanjet(["-e", code]), Command::new("sh"));
    capped.args(["-c", "ulimit -v 1048576 && exec \"$@\"", "sh"]).arg(inner.get_program()).args(inner.get_args());
    let run = run(capped.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()));
    run.exits(3)?.prints("before\n")?.complains("the system has no more memory").map(drop)
}

fn endless_allocation() -> Outcome {
    let code = "console.log('start'); for (let list = null; ; ) list = { list, data: [1, 2, 3] };";
    ["--no-jit", "--jit-eager"].into_iter().try_for_each(|tier| {
        let run = run(&mut fanjet([tier, "--max-heap", "16", "-e", code]));
        run.exits(3)?.prints("start\n")?.complains("heap limit of 16 MB").map(drop)
    })
}

fn growth_stops_near_the_heap_limit() -> Outcome {
    let loops = [
        "const map = new Map(); for (let i = 0; ; i++) map.set(i, i);",
        "const array = []; for (let i = 0; i < 2e7; i++) array[i] = i;",
        "let list = null; for (let i = 0; i < 2e7; i++) list = { list };",
    ];
    loops.into_iter().try_for_each(|code| {
        let code = format!("(function () {{ {code} }})()");
        let run = run(&mut fanjet(["--jit-eager", "--max-heap", "16", "--stats=json", "-e", &code]));
        // All the sizes that an array has had come to three times its last.
        let allocated = run.exits(3)?.counter("bytes_allocated")?;
        run.require(allocated < 8.0 * 16e6, || format!("{allocated} bytes were allocated by {code}")).map(drop)
    })
}

/// Each round makes a realm, maps and a function, optimizes that, and drops them all. Only Linux has the gauge.
fn memory_stays_steady() -> Outcome {
    if !cfg!(target_os = "linux") {
        return Ok(());
    }
    let code = r"
        const resident = () => require('fs').readFileSync('/proc/self/status', 'utf8').match(/VmRSS:\s*(\d+)/)[1];
        function rounds(from, to) {
            for (let n = from; n < to; n++) {
                const f = require('vm').runInNewContext(`(function (o) { o.p${n} = [${n}]; return o; })`);
                for (let i = 0; i < 5; i++) f({});
            }
            return resident();
        }
        const warm = rounds(0, 500);
        rounds(500, 2000) / warm";
    let run = run(&mut fanjet(["--jit-eager", "--max-heap", "8", "--stats=json", "-p", code]));
    let growth: f64 = run.exits(0)?.stdout.trim().parse()?;
    run.require(growth < 1.15 && run.counter("compiles")? >= 2000.0, || format!("memory grew by {growth}")).map(drop)
}

fn times_out(tier: &str, code: &str) -> Outcome {
    let run = run(&mut fanjet([tier, "--timeout", "0.3", "--stats=json", "-e", code]));
    // Counters come only from an orderly end, not from the watchdog's.
    run.exits(3)?.complains("time limit of 0.3 s")?.counter("compiles").map(drop)
}

fn endless_loop() -> Outcome {
    times_out("--no-jit", "for (;;);")?;
    let endless = [
        "for (;;);",
        "let sum = 0; for (let i = 0; i < 2e9; i++) for (let j = 0; j < 1000; j++) sum ^= i + j | 0;",
        "const twice = (n) => n ? twice(n - 1) + twice(n - 1) : 1; twice(99)",
    ];
    endless.into_iter().try_for_each(|code| times_out("--jit-eager", code))
}

/// None of these runs a loop of the script's own.
fn endless_built_ins() -> Outcome {
    let endless = [
        ENDLESS_SEARCH,
        "[].sort.call({ length: 2 ** 53 - 1 })",
        "/^(a+)+$/.test('a'.repeat(64) + '!')",
        "Iterator.from({ next: Object }).drop(Infinity).next()",
        "Array(60).fill().reduce((tree) => [tree, tree], []).flat(99)",
    ];
    endless.into_iter().try_for_each(|code| times_out("--no-jit", code))
}

fn termination_skips_catch_and_finally() -> Outcome {
    let code = "try { for (;;); } catch { console.log('caught'); } finally { console.log('finally'); }";
    run(&mut fanjet(["--timeout", "0.2", "-e", code])).exits(3)?.prints("").map(drop)
}

fn catastrophic_regex() -> Outcome {
    let run = run(&mut fanjet(["--timeout", "2", "-e", &format!("console.log('start'); {BACKTRACKING}")]));
    run.exits(3)?.prints("start\n")?.complains("time limit of 2 s").map(drop)
}

fn deep_nesting() -> Outcome {
    let nested = |open: &str, close: &str| format!("{}1{}", open.repeat(1_000_000), close.repeat(1_000_000));
    let sources = [
        nested("[", "]"),
        nested("- ", ""),
        nested("a + ", ""),
        nested("function f() {", "}"),
        format!("JSON.parse('{}')", nested("[", "]")),
        format!("new RegExp('{}')", nested("(?:", ")")),
    ];
    sources.iter().try_for_each(|source| {
        let run = run_with_input(&mut fanjet(["-"]), source.as_bytes());
        let is_named = ["SyntaxError: ", "RangeError: "].iter().any(|name| run.stderr.contains(name));
        run.exits(1)?.require(is_named, || format!("no clear error for {source:.20}")).map(drop)
    })
}

fn doubling_string() -> Outcome {
    let run = run(&mut fanjet(["-e", "for (let text = 'ab'; ; ) text += text;"]));
    run.exits(1)?.complains("RangeError: Invalid string length").map(drop)
}

fn enormous_list_of_keys() -> Outcome {
    let script = "let text = 'ab'; while (text.length < 2 ** 28) text += text; Object.keys(Object(text))";
    run(&mut fanjet(["--max-heap", "64", "-e", script])).exits(3)?.complains("heap limit").map(drop)
}

/// Without a prototype there is no `Symbol.hasInstance` to call on the way down.
fn deeply_bound_function() -> Outcome {
    let script = "let f = Object.setPrototypeOf(function () {}, null);
        for (let i = 0; i < 2e5; i++) f = Function.prototype.bind.call(f);
        ({}) instanceof f";
    run(&mut fanjet(["-e", script])).exits(1)?.complains("RangeError: Maximum call stack size exceeded").map(drop)
}

fn enormous_typed_array() -> Outcome {
    run(&mut fanjet(["--max-heap", "64", "-e", "new Float64Array(2 ** 30)"]))
        .exits(1)?
        .complains("RangeError: ")
        .map(drop)
}

fn deep_values_in_the_host() -> Outcome {
    let code = "
        const deep = () => { let list = null; for (let i = 0; i < 3e5; i++) list = { list }; return list; };
        const tries = [() => structuredClone(deep()), () => require('assert').deepStrictEqual(deep(), deep())];
        for (const attempt of tries) try { attempt(); } catch (error) { console.log(error.name); }";
    run(&mut fanjet(["-e", code])).exits(0)?.prints("RangeError\nRangeError\n").map(drop)
}

/// Prints enough to be buffered, then is interrupted in `endless`. No line may be lost.
fn interrupt(endless: &str) -> Outcome {
    let code = format!("for (let i = 0; i < 3000; i++) console.log(i); console.error('ready'); {endless}");
    let mut command = fanjet(["--jit-eager", "-e", &code]);
    let mut child = command.spawn()?;
    press_ctrl_c(&mut child)?;
    let expected: String = (0..3000).map(|line| format!("{line}\n")).collect();
    finish(&command, child).dies_of(libc::SIGINT)?.prints(&expected).map(drop)
}

fn ctrl_c_stops_a_loop() -> Outcome {
    interrupt("for (;;);")
}

fn ctrl_c_stops_a_built_in() -> Outcome {
    interrupt(ENDLESS_SEARCH)
}

fn ctrl_c_stops_a_regex() -> Outcome {
    interrupt(BACKTRACKING)
}
