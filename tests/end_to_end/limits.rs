//! Every limit ends in its error and status, never in a signal.

use std::process::{Command, Stdio};

use crate::Outcome;
use crate::process::{Run, fanjet, finish, press_ctrl_c, run, run_with_input};

crate::tests![
    endless_recursion_interpreted,
    endless_recursion_optimized,
    ten_thousand_frames_fit,
    endless_allocation,
    every_way_of_filling_memory_is_counted,
    a_large_limit_holds_too,
    reservations_stay_untouched,
    memory_stays_steady,
    scattered_garbage_is_cleared,
    single_holes_do_not_starve_folded_allocations,
    endless_loop,
    endless_built_ins,
    endless_jobs,
    termination_skips_catch_and_finally,
    catastrophic_regex,
    deep_nesting,
    doubling_string,
    enormous_typed_array,
    the_system_refuses_memory,
    little_address_space,
    enormous_list_of_keys,
    deeply_bound_function,
    deep_values_in_the_host,
    ctrl_c_stops_a_loop,
    ctrl_c_stops_a_built_in,
    ctrl_c_stops_a_regex,
];

const RECURSION: &str = "function down(n) { return n === 0 ? 0 : down(n - 1) + 1; }";
const ENDLESS_SEARCH: &str = "[].indexOf.call({ length: 2 ** 53 - 1 }, 1);";
/// The backreference keeps it from remembering what has failed.
const BACKTRACKING: &str = r"/^(a+)+\1$/.test('a'.repeat(64) + '!');";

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
        rope.charCodeAt(5);
        for (;;) kept.push(new Array(1000));";
    let run = within_address_space(1024, &["--max-heap", "4096", "--stats=json", "-e", code]);
    // Counters come only from an orderly end, which is the kind that an embedder gets an error from.
    run.exits(3)?.prints("before\n")?.counter("compiles").map(drop)
}

fn within_address_space(megabytes: u32, arguments: &[&str]) -> Run {
    let (inner, mut capped) = (fanjet(arguments), Command::new("sh"));
    let script = format!("ulimit -v {} && exec \"$@\"", megabytes << 10);
    capped.args(["-c", &script, "sh"]).arg(inner.get_program()).args(inner.get_args());
    run(capped.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()))
}

fn little_address_space() -> Outcome {
    within_address_space(200, &["-p", "1"]).exits(3)?.complains("needs 440 MB of address space")?;
    let filling = "console.log(1); for (let all = [], i = 0; ; i++) all.push({ ['key' + i]: [i] })";
    within_address_space(500, &["-e", filling]).exits(3)?.prints("1\n")?.complains("heap limit").map(drop)
}

fn endless_allocation() -> Outcome {
    let code = "console.log('start'); for (let list = null; ; ) list = { list, data: [1, 2, 3] };";
    ["--no-jit", "--jit-eager"].into_iter().try_for_each(|tier| {
        let run = run(&mut fanjet([tier, "--max-heap", "16", "-e", code]));
        run.exits(3)?.prints("start\n")?.complains("heap limit of 16 MB").map(drop)
    })
}

/// The status of a run, and its largest resident size in megabytes.
#[allow(unsafe_code, clippy::zombie_processes)]
fn peak_of(command: &mut Command) -> (i32, i64) {
    let child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    // SAFETY: zeros are a valid `rusage`, and the call writes only to the two variables.
    unsafe {
        let (mut status, mut usage) = (0, std::mem::zeroed::<libc::rusage>());
        libc::wait4(child.id() as i32, &mut status, 0, &mut usage);
        (libc::WEXITSTATUS(status), usage.ru_maxrss >> if cfg!(target_os = "macos") { 20 } else { 10 })
    }
}

fn every_way_of_filling_memory_is_counted() -> Outcome {
    // The limit, a quarter more, and the constant in docs/trust.md.
    const MOST: i64 = 64 + 16 + 48;
    for code in include_str!("fillers.txt").lines() {
        let (status, peak) = peak_of(&mut fanjet(["--max-heap", "64", "--timeout", "200", "-e", code]));
        if status != 3 || peak > MOST {
            return Err(format!("status {status} at {peak} MB: {code}").into());
        }
    }
    Ok(())
}

/// What grows in proportion to the limit shows only at a large one.
fn a_large_limit_holds_too() -> Outcome {
    const MOST: i64 = 512 + 128 + 48;
    let fillers = [
        "Object.keys(new Uint8Array(3e7))",
        "for (let a = [], i = 0; ; i++) a.push({ ['shape' + i]: 1 })",
        "for (let all = [[1]]; ; ) all.push(structuredClone(all))",
    ];
    fillers.into_iter().try_for_each(|code| match peak_of(&mut fanjet(["--max-heap", "512", "-e", code])) {
        (3, ..=MOST) => Ok(()),
        (status, peak) => Err(format!("status {status} at {peak} MB: {code}").into()),
    })
}

fn reservations_stay_untouched() -> Outcome {
    let code = "Array.from({ length: 3000 }, () => new ArrayBuffer(0, { maxByteLength: 8 << 20 }))";
    match peak_of(&mut fanjet(["-e", code])) {
        (0, ..100) => Ok(()),
        (status, peak) => Err(format!("status {status} at {peak} MB").into()),
    }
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

/// One array in 64 outlives a minor collection. That cuts up the blocks, but never fills the old generation.
fn scattered_garbage_is_cleared() -> Outcome {
    let code = "const recent = Array(400).fill(null);
                for (let i = 0; i < 3e6; i++) recent[i % 64 === 0 ? (i >> 6) % 400 : 0] = [i, i];";
    let run = run(&mut fanjet(["--stats=json", "-e", code]));
    let majors = run.exits(0)?.counter("major_collections")?;
    run.require((1.0..20.0).contains(&majors), || format!("{majors} major collections")).map(drop)
}

/// Every other object dies, which leaves holes that two objects in a row never fit.
fn single_holes_do_not_starve_folded_allocations() -> Outcome {
    let code = "const pair = (i) => ({ first: { first: i } });
                const kept = Array.from({ length: 1e6 }, (_, i) => pair(i));
                kept.forEach((outer, i) => (kept[i] = outer.first));
                gc();
                for (let i = 0; i < 3e6; i++) kept[0] = pair(i);";
    let run = run(&mut fanjet(["--expose-gc", "--stats=json", "-e", code]));
    let megabytes = run.exits(0)?.counter("bytes_allocated")? / 1e6;
    run.require(megabytes < 600.0, || format!("it went through {megabytes} MB")).map(drop)
}

fn endless_loop() -> Outcome {
    times_out("--no-jit", "for (;;);")?;
    let endless = [
        "for (;;);",
        "let sum = 0; for (let i = 0; i < 2e9; i++) for (let j = 0; j < 1000; j++) sum ^= i + j | 0;",
        "const bytes = new Uint8Array(1e7); for (;;) for (let i = 0; i < bytes.length; i++) bytes[i] += 3;",
        "const twice = (n) => n ? twice(n - 1) + twice(n - 1) : 1; twice(99)",
    ];
    endless.into_iter().try_for_each(|code| times_out("--jit-eager", code))
}

/// None of these runs a loop of the script's own.
fn endless_built_ins() -> Outcome {
    let endless = [
        ENDLESS_SEARCH,
        "[].sort.call({ length: 2 ** 53 - 1 })",
        BACKTRACKING,
        "Iterator.from({ next: Object }).drop(Infinity).next()",
        "Array(60).fill().reduce((tree) => [tree, tree], []).flat(99)",
        "3n ** 600000000n",
        "(1n << 1000000000n) / 7n / ((1n << 500000000n) / 11n)",
        "BigInt('7'.repeat(3e7))",
    ];
    endless.into_iter().try_for_each(|code| times_out("--no-jit", code))
}

fn endless_jobs() -> Outcome {
    times_out("--jit-eager", "(async () => { for (;;) await 0; })()")?;
    // No function of the script's own runs here.
    times_out(
        "--no-jit",
        "const p = Promise.resolve(), t = {}; t.then = p.then.bind(Promise.resolve(t)); p.then(() => t)",
    )?;
    let doubling = "(function more() { Promise.resolve().then(more); Promise.resolve().then(more); })()";
    run(&mut fanjet(["--max-heap", "16", "-e", doubling])).exits(3)?.complains("heap limit").map(drop)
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
