//! What modules, `eval` and `with` cost in optimized code, and their limits.

use std::path::PathBuf;

use crate::process::{Run, fanjet, run};
use crate::{Outcome, folder_with};

crate::tests![
    imported_functions_are_inlined,
    contexts_are_relaxed_beside_eval_and_with,
    a_repeated_eval_is_optimized,
    chains_of_imports,
    eval_that_nests_for_ever
];

const OPTIMIZE_F: &str = "%PrepareFunctionForOptimization(f); for (let i = 0; i < 12; i++) f(i);
    %OptimizeFunctionOnNextCall(f); console.log(f(3));";

fn graph_of_f(arguments: &[&str]) -> Run {
    run(fanjet(["--allow-natives-syntax", "--verify", "--emit", "graph", "--filter", "f"]).args(arguments))
}

fn require_lines(run: &Run, text: &str, expected: usize) -> Outcome {
    let count = run.exits(0)?.complains("--- graph of f")?.stderr.lines().filter(|line| line.contains(text)).count();
    run.require(count == expected, || format!("{count} lines have {text:?}, not {expected}")).map(drop)
}

fn imported_functions_are_inlined() -> Outcome {
    let main = format!(
        "import {{ twice, STEP }} from './barrel.mjs'; import * as all from './barrel.mjs';
        function f(x) {{ return twice(x) + all.next(x) + STEP; }} {OPTIMIZE_F}"
    );
    let library =
        b"export function twice(x) { return x * 2; } export let STEP = 1; export const next = (x) => x + STEP;";
    let files = [("main.mjs", main.as_bytes()), ("barrel.mjs", b"export * from './lib.mjs';"), ("lib.mjs", library)];
    let main = folder_with("inlined-imports", &files).join("main.mjs");
    let run = graph_of_f(&[main.to_str().unwrap()]);
    run.prints("11\n")?;
    require_lines(&run, "Call", 0)?;
    require_lines(&run, "Load", 0)
}

/// The chain of contexts around `f` is real, and its own is still not allocated.
fn contexts_are_relaxed_beside_eval_and_with() -> Outcome {
    let script = format!(
        "function unknown(x) {{ return x; }} %NeverOptimizeFunction(unknown);
        function make(mask) {{
            eval('var added = 1');
            with ({{ scale: 2 }}) return eval(`(function f(weight) {{
                const weigh = (x) => unknown(x) & weight & mask;
                return weigh(6) * scale + added;
            }})`);
        }}
        make(0);
        const f = make(7); {OPTIMIZE_F}"
    );
    let relaxed = graph_of_f(&["-e", &script]);
    relaxed.prints("5\n")?;
    require_lines(&relaxed, "Allocate", 0)?;
    require_lines(&graph_of_f(&["--disable-pass", "context-relaxation", "-e", &script]), "Allocate", 1)
}

fn a_repeated_eval_is_optimized() -> Outcome {
    let script = "function f(n) { return eval('n + 1'); } %NeverOptimizeFunction(f);
        let sum = 0; for (let i = 0; i < 500; i++) sum += f(i); console.log(sum);";
    let run = run(&mut fanjet(["--allow-natives-syntax", "--jit-eager", "--stats=json", "-e", script]));
    // The script's loop and the one text: neither none of the evaluations, nor each.
    let compiles = run.exits(0)?.prints("125250\n")?.counter("compiles")?;
    run.require((2.0..10.0).contains(&compiles), || format!("{compiles} compiles")).map(drop)
}

/// The first of `length` modules, each of which imports the next.
fn chain(length: usize) -> PathBuf {
    let module = |index: usize| match index + 1 {
        1 => "import { n } from './1.mjs'; console.log(n + 1);".to_owned(),
        next if next == length => "export const n = await 1;".to_owned(),
        next => format!("import {{ n as m }} from './{next}.mjs'; export const n = m + 1;"),
    };
    let texts: Vec<_> = (0..length).map(|index| (format!("{index}.mjs"), module(index))).collect();
    let files: Vec<_> = texts.iter().map(|(name, text)| (name.as_str(), text.as_bytes())).collect();
    folder_with(&format!("chain-{length}"), &files).join("0.mjs")
}

fn chains_of_imports() -> Outcome {
    run(&mut fanjet([chain(1_000)])).exits(0)?.prints("1000\n")?;
    run(&mut fanjet([chain(5_100)])).exits(1)?.complains("RangeError: A chain of imports is longer").map(drop)
}

fn eval_that_nests_for_ever() -> Outcome {
    for text in ["eval(text)", "let a; eval(text)", "with ({}) eval('eval(text)')"] {
        let script = format!("const text = {text:?}; (function () {{ eval(text); }})()");
        run(&mut fanjet(["--no-jit", "-e", &script])).exits(1)?.complains("RangeError")?;
    }
    Ok(())
}
