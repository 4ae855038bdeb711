//! When regular expressions get machine code, and how they stop. tests/scripts/regexp/ has their answers.

use crate::Outcome;
use crate::process::{fanjet, run};

crate::tests![
    hot_patterns_are_compiled,
    cold_patterns_are_not,
    a_match_stops_itself,
    the_stack_has_a_limit,
    the_stack_counts_toward_the_heap,
    huge_patterns_are_refused
];

const TIERS: [&str; 2] = ["--no-jit", "--jit-eager"];
const BOTH_WIDTHS: &str = r"
    let sum = 0;
    for (let i = 0; i < 5000; i++) for (const text of ['to me@home', '€ me@home']) sum += /\w+@\w+/.exec(text).index;
    console.log(sum);";

fn compiles(flags: &[&str], code: &str, output: &str, expected: f64) -> Outcome {
    let run = run(fanjet(["--stats=json", "-e", code]).args(flags));
    let compiled = run.exits(0)?.prints(output)?.counter("regexps_compiled")?;
    run.require(compiled == expected, || format!("{compiled} patterns were compiled with {flags:?}")).map(drop)
}

fn hot_patterns_are_compiled() -> Outcome {
    compiles(&[], BOTH_WIDTHS, "25000\n", 2.0)?;
    compiles(&["--disable-pass", "regexp-compilation"], BOTH_WIDTHS, "25000\n", 0.0)?;
    compiles(&["--no-jit"], BOTH_WIDTHS, "25000\n", 0.0)
}

fn cold_patterns_are_not() -> Outcome {
    let once = "console.log(/a+b/.test('aab'))";
    compiles(&[], once, "true\n", 0.0)?;
    compiles(&["--jit-eager"], once, "true\n", 1.0)
}

/// The first has a backreference, so nothing is remembered. The second never backtracks.
fn a_match_stops_itself() -> Outcome {
    for endless in [r"/^(a+)+\1$/.test('a'.repeat(64) + '!')", r"/^(?:(?=.*)(?:b|a))*$/.test('a'.repeat(2 ** 21))"] {
        for tier in TIERS {
            // The watchdog would end the process without printing the counters.
            let run = run(&mut fanjet([tier, "--timeout", "0.2", "--stats=json", "-e", endless]));
            run.exits(3)?.complains("time limit")?.counter("regexps_compiled")?;
        }
    }
    Ok(())
}

/// Each turn leaves dozens of captures to restore.
const DEEP: &str = "new RegExp(`^(?:${'()'.repeat(40)}a)*$`).test('a'.repeat(200000))";

fn the_stack_has_a_limit() -> Outcome {
    let code = format!("try {{ {DEEP} }} catch (error) {{ console.log(error.name, /(a|b)+c/.test('abc')) }}");
    run(&mut fanjet(["--jit-eager", "-e", &code])).exits(0)?.prints("RangeError true\n").map(drop)
}

fn the_stack_counts_toward_the_heap() -> Outcome {
    for tier in TIERS {
        run(&mut fanjet([tier, "--max-heap", "32", "-e", DEEP])).exits(3)?.complains("heap limit")?;
    }
    Ok(())
}

fn huge_patterns_are_refused() -> Outcome {
    for (source, reason) in [
        ("'a'.repeat(2 ** 20 + 1)", "Longer than the limit"),
        ("'()'.repeat(40000)", "More groups than the limit"),
        ("'['.repeat(300)", "nest deeper than the limit"),
        (r"'\\p{Alpha}'.repeat(4000)", "too large"),
    ] {
        let run = run(&mut fanjet(["-e", &format!("new RegExp({source}, 'v').test('')")]));
        run.exits(1)?.complains("SyntaxError")?.complains(reason)?;
    }
    Ok(())
}
