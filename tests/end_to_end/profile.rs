//! `--profile`: the first finding names the costly line and its cause, however the run ends.

use libtest_mimic::Failed;
use serde_json::Value as Json;

use crate::process::{Run, fanjet, finish, press_ctrl_c, run};
use crate::{Outcome, folder_with};

crate::tests!(causes, endings, interrupted, as_text, unwritable_report);

fn profile_of(run: &Run) -> Result<Json, Failed> {
    let profile = run.stderr.lines().last().and_then(|line| line.parse::<Json>().ok());
    run.require(profile.is_some(), || "no JSON on the last line of stderr".to_owned())?;
    Ok(profile.unwrap_or_default())
}

/// Each has the costly line, which runs until the time limit, as its third.
const SLOW: &[(&str, &str, &str, &str)] = &[
    (
        "",
        "const list = Array.from({ length: 3000 }, (_, i) => (i * 7919) % 3001);",
        "list.slice().sort((a, b) => a - b)",
        "Array.prototype.sort",
    ),
    ("--no-jit", "const text: string = JSON.stringify(Array(3000).fill({ a: 1 }));", "JSON.parse(text)", "JSON.parse"),
    ("", "const text = 'some words '.repeat(50);", r"/(\w+\s?){1,2}\d/.test(text)", "regular expression"),
    ("", "const kept = Array(200000).fill(null);", "kept[i % 200000] = { i, list: [i], next: { i } }", "allocates"),
    (
        "",
        "const all = Array.from({ length: 8 }, (_, i) => ({ ['é' + i]: 0, x: 1, y: 2 })); let o;",
        "o = all[i & 7], o.x + o.y + o.x + o.y",
        "{é0, x, y}",
    ),
];

fn causes() -> Outcome {
    for (flags, setup, costly, cause) in SLOW {
        let source = format!("{setup}\nfor (let i = 0, last; ; i = (i + 1) | 0) {{\n  last = ({costly});\n}}");
        let file = folder_with("profile-causes", &[("señal.ts", source.as_bytes())]).join("señal.ts");
        let run = run(fanjet(flags.split_whitespace().chain(["--profile=json", "--timeout", "2"])).arg(file));
        let profile = profile_of(run.exits(3)?)?;
        let first = &profile["findings"][0];
        let says = |field: &str, text: &str| first[field].as_str().is_some_and(|it| it.contains(text));
        run.require(first["line"] == 3 && says("file", "señal.ts") && says("cause", cause), || format!("{first}"))?;
        let shares = profile["findings"].as_array().into_iter().flatten().map(|finding| &finding["share"]);
        let sum: f64 = shares.chain([&profile["other"]]).filter_map(Json::as_f64).sum();
        run.require((sum - 1.0).abs() < 0.01, || format!("the shares add up to {sum}"))?;
    }
    Ok(())
}

fn endings() -> Outcome {
    for (flags, code, status, ended) in [
        ("", "process.stderr.write('no new line')", 0, "finished"),
        ("", "setTimeout(() => { throw 1; })", 1, "threw"),
        ("", "process.exit(7)", 7, "exited"),
        ("--timeout 0.1", "for (;;);", 3, "time-limit"),
        ("--max-heap 16", "for (const all = []; ; ) all.push(Array(1e5).fill(0))", 3, "heap-limit"),
    ] {
        let run = run(&mut fanjet(flags.split_whitespace().chain(["--profile=json", "-e", code])));
        run.require(profile_of(run.exits(status)?)?["ended"] == ended, || format!("expected {ended}"))?;
    }
    Ok(())
}

fn interrupted() -> Outcome {
    let mut command = fanjet(["--profile=json", "-e", "console.error('ready'); for (;;);"]);
    let mut child = command.spawn()?;
    press_ctrl_c(&mut child)?;
    let run = finish(&command, child);
    run.require(profile_of(run.dies_of(libc::SIGINT)?)?["ended"] == "interrupted", String::new).map(drop)
}

fn as_text() -> Outcome {
    let run = run(&mut fanjet(["--profile", "--timeout", "0.5", "-e", "for (;;) JSON.stringify(Array(999).fill(1))"]));
    run.complains("stopped by its time limit")?.complains("[eval]:1, in (top level)").map(drop)
}

fn unwritable_report() -> Outcome {
    let run = run(&mut fanjet(["--explain", "/proc/report.html", "-e", "console.log('ran')"]));
    run.exits(2)?.prints("")?.complains("cannot be written").map(drop)
}
