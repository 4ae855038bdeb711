//! JavaScript in, listing out: each `tests/passes/NAME.js` defines `f`, and `run` to exercise it.
//!
//! The optimized graph of `f` must be `NAME.graph`. A comment `// TEXT: 1, or 3 without PASS` also says
//! how many lines of it contain TEXT, and how many do with that pass off. `// TEXT: 1` says only the first.

use std::fs;
use std::path::{Path, PathBuf};

use libtest_mimic::{Failed, Trial};

use crate::Outcome;
use crate::process::{fanjet, run};

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/passes");
/// These change no graph. The first is only a name, and the second has a test of its own.
const OUTSIDE_THE_GRAPH: [&str; 2] = ["relayout", "regexp-compilation"];
const DRIVER: &str =
    "%PrepareFunctionForOptimization(f); for (let i = 0; i < 12; i++) run(); %OptimizeFunctionOnNextCall(f); run();";

fn listing(script: &str, flags: &[&str]) -> Result<String, Failed> {
    let mut command = fanjet(["--allow-natives-syntax", "--verify", "--emit", "graph", "--filter", "f"]);
    let run = run(command.args(flags).args(["-e", &format!("{script}\n{DRIVER}")]));
    run.exits(0)?.complains("--- graph of f")?;
    Ok(run.stderr)
}

/// A text, its count, and its count without a pass.
type Expectation<'a> = (&'a str, usize, Option<(usize, &'a str)>);

fn expectation(line: &str) -> Option<Expectation<'_>> {
    let (text, counts) = line.strip_prefix("// ")?.rsplit_once(": ")?;
    let Some((with, rest)) = counts.split_once(", or ") else { return Some((text, counts.parse().ok()?, None)) };
    let (without, pass) = rest.split_once(" without ")?;
    Some((text, with.parse().ok()?, Some((without.parse().ok()?, pass))))
}

fn require_count(listing: &str, text: &str, expected: usize) -> Outcome {
    let count = listing.lines().filter(|line| line.contains(text)).count();
    if count == expected {
        Ok(())
    } else {
        Err(format!("{count} lines have {text:?}, not {expected}:\n{listing}").into())
    }
}

fn check(path: &Path) -> Outcome {
    let script = fs::read_to_string(path)?;
    let graph = listing(&script, &[])?;
    for (text, count, without) in script.lines().filter_map(expectation) {
        require_count(&graph, text, count)?;
        if let Some((count, pass)) = without {
            require_count(&listing(&script, &["--disable-pass", pass])?, text, count)?;
        }
    }
    let snapshot = path.with_extension("graph");
    if std::env::var_os("FANJET_UPDATE").is_some() {
        fs::write(&snapshot, &graph)?;
    }
    if fs::read_to_string(snapshot)? == graph {
        Ok(())
    } else {
        Err(format!("the graph changed; FANJET_UPDATE=1 accepts it:\n{graph}").into())
    }
}

fn every_pass_is_missed_when_off(paths: &[PathBuf]) -> Outcome {
    let scripts = paths.iter().map(fs::read_to_string).collect::<Result<String, _>>()?;
    let differs =
        |(_, count, without): Expectation<'_>, pass: &str| without.is_some_and(|it| it.0 != count && it.1 == pass);
    match crate::scripts::pass_names()
        .into_iter()
        .filter(|pass| !OUTSIDE_THE_GRAPH.contains(&pass.as_str()))
        .find(|pass| !scripts.lines().filter_map(expectation).any(|it| differs(it, pass)))
    {
        Some(pass) => Err(format!("no script shows what {pass} does").into()),
        None => Ok(()),
    }
}

pub fn trials() -> Vec<Trial> {
    let mut paths: Vec<PathBuf> = fs::read_dir(FOLDER).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|ending| ending == "js"));
    paths.sort();
    let trial =
        |path: PathBuf| Trial::test(format!("passes::{}", path.file_stem().unwrap().display()), move || check(&path));
    let mut trials: Vec<Trial> = paths.iter().cloned().map(trial).collect();
    trials.push(Trial::test("passes::every_pass_is_missed_when_off", move || every_pass_is_missed_when_off(&paths)));
    trials
}
