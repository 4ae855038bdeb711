//! Each `tests/scripts/**/NAME.expected` is what the script of that name must print, however it is executed.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use libtest_mimic::{Failed, Trial};

use crate::Outcome;
use crate::process::{Run, fanjet, run, run_with_input};

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/scripts");
const ENDINGS: &[&str] = &["js", "mjs", "cjs", "ts", "mts", "cts"];
/// About how many collections a script gets under stress, whatever it allocates.
const STRESS_COLLECTIONS: f64 = 400.0;
/// About how many deopts are forced, however long it runs.
const FORCED_DEOPTS: f64 = 60.0;
const SHORTEST_DEOPT_INTERVAL: f64 = 1.0;
const LONGEST_DEOPT_INTERVAL: f64 = 1e6;
const TYPICAL_OBJECT_BYTES: f64 = 48.0;
const MOST_DEOPTS: f64 = 100.0;
/// Their scripts run without each pass in turn. The others, to save time, run once without any.
const OPTIMIZER_FOLDERS: &[&str] = &["caches", "natives", "optimizer", "regressions", "semantics", "speculation"];

struct Script {
    /// Such as `speculation/hole-escape`.
    name: String,
    path: PathBuf,
    flags: Vec<String>,
    /// It asks which tier runs it, or what the tiers have made of its objects.
    observes_tiers: bool,
    baseline: OnceLock<Run>,
}

impl Script {
    fn read(path: PathBuf) -> Script {
        let name = path.with_extension("").strip_prefix(FOLDER).unwrap().to_string_lossy().into_owned();
        let text = String::from_utf8_lossy(&fs::read(&path).unwrap()).into_owned();
        let own_flags = text.lines().next().and_then(|line| line.strip_prefix("// flags:")).unwrap_or_default();
        let folder_flags = fs::read_to_string(path.with_file_name("flags")).unwrap_or_default();
        let expand = |flag: &str| flag.replace("$TMPDIR", &std::env::temp_dir().to_string_lossy());
        let flags = folder_flags.split_whitespace().chain(own_flags.split_whitespace()).map(expand).collect();
        let observes_tiers = ["%ActiveTier", "%Has", "%HaveSameMap"].iter().any(|query| text.contains(query));
        Script { name, path, flags, observes_tiers, baseline: OnceLock::new() }
    }

    /// The script's own flags come last, so that they win.
    fn run(&self, way: &str) -> Run {
        let mut command = fanjet(way.split_whitespace());
        command.arg("--stats=json").args(&self.flags).arg(&self.path).current_dir(self.path.parent().unwrap());
        run_with_input(&mut command, &fs::read(self.path.with_extension("stdin")).unwrap_or_default())
    }

    fn check<'a>(&self, run: &'a Run) -> Result<&'a Run, Failed> {
        run.exits(0)?.prints(&fs::read_to_string(self.path.with_extension("expected"))?)
    }

    fn passes(&self, way: &str) -> Outcome {
        self.check(&self.run(way)).map(drop)
    }

    /// The flag that makes compiling early and repeatable, unless the script says when to compile.
    fn eager(&self) -> &str {
        if self.observes_tiers { "" } else { "--jit-eager" }
    }

    /// The run with the verifiers on. It repeats exactly, so its counters can size the stress runs.
    fn baseline(&self) -> &Run {
        self.baseline.get_or_init(|| self.run(&format!("{} --verify", self.eager())))
    }

    fn must_compile(&self) -> bool {
        self.is_in("speculation") || self.is_in("programs")
    }

    fn is_in(&self, folder: &str) -> bool {
        Path::new(&self.name).starts_with(folder)
    }
}

fn deopts(run: &Run) -> Result<f64, Failed> {
    Ok(run.counter("eager_deopts")? + run.counter("lazy_deopts")?)
}

fn by_default(script: &Script) -> Outcome {
    let run = script.run("");
    script.check(&run)?;
    let deopts = deopts(&run)?;
    run.require(!script.is_in("speculation") || deopts < MOST_DEOPTS, || format!("{deopts} deopts")).map(drop)
}

fn verified(script: &Script) -> Outcome {
    let run = script.check(script.baseline())?;
    run.require(!script.must_compile() || run.counter("compiles")? > 0.0, || "nothing was compiled".to_owned())
        .map(drop)
}

/// Each deopt costs a compile, so the interval starts long and shrinks until there are enough of them.
fn with_forced_deopts(script: &Script) -> Outcome {
    // A script that deoptimizes by itself has shown that it runs optimized code.
    let runs_optimized_code = script.must_compile() || script.baseline().counter("eager_deopts")? > 0.0;
    let mut interval = LONGEST_DEOPT_INTERVAL;
    loop {
        // An odd interval seldom falls in step with a loop.
        let run = script.run(&format!("--jit-eager --deopt-every {}", interval as u32 | 1));
        let forced = script.check(&run)?.counter("forced_deopts")?;
        if forced >= FORCED_DEOPTS / 3.0
            || interval <= SHORTEST_DEOPT_INTERVAL
            || run.counter("compiles")? == 0.0
            || (forced > 0.0 && interval < FORCED_DEOPTS)
        {
            return run.require(forced > 0.0 || !runs_optimized_code, || "no deopt was forced".to_owned()).map(drop);
        }
        interval = (interval * (forced + 1.0) / FORCED_DEOPTS).max(SHORTEST_DEOPT_INTERVAL);
    }
}

/// A script whose objects are large has fewer of them than its bytes suggest, so the interval may have to shrink.
fn under_gc_stress(script: &Script) -> Outcome {
    let objects = script.baseline().counter("bytes_allocated")? / TYPICAL_OBJECT_BYTES;
    let mut interval = objects / STRESS_COLLECTIONS;
    loop {
        let run = script.run(&format!("{} --gc-stress {}", script.eager(), interval as u32 | 1));
        let forced = script.check(&run)?.counter("stress_collections")?;
        if forced > 0.0 || interval <= 1.0 {
            return run.require(forced > 0.0, || "no collection was forced".to_owned()).map(drop);
        }
        interval /= STRESS_COLLECTIONS;
    }
}

/// The names that `--disable-pass` accepts, which it lists when it is given another.
pub fn pass_names() -> Vec<String> {
    let refusal = run(&mut fanjet(["--disable-pass", "?"])).stderr;
    let list = refusal.split_once("possible values: ").and_then(|(_, rest)| rest.split_once(']'));
    list.unwrap_or_else(|| panic!("no passes in {refusal:?}")).0.split(',').map(|name| name.trim().to_owned()).collect()
}

fn find(folder: &Path, scripts: &mut Vec<PathBuf>) {
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            find(&path, scripts);
        } else if path.extension().is_some_and(|ending| ending == "expected") {
            let script = ENDINGS.iter().map(|ending| path.with_extension(ending)).find(|script| script.exists());
            scripts.push(script.unwrap_or_else(|| panic!("{path:?} has no script")));
        }
    }
}

pub fn trials() -> Vec<Trial> {
    let mut paths = Vec::new();
    find(Path::new(FOLDER), &mut paths);
    paths.sort();
    let (mut trials, passes) = (Vec::new(), pass_names());
    for script in paths.into_iter().map(Script::read).map(Arc::new) {
        let mut add = |way: &str, test: Box<dyn FnOnce(&Script) -> Outcome + Send>| {
            let script = script.clone();
            trials.push(Trial::test(format!("{}::{way}", script.name), move || test(&script)));
        };
        add("default", Box::new(by_default));
        add("verified", Box::new(verified));
        if !script.observes_tiers {
            add("interpreted", Box::new(|script| script.passes("--no-jit")));
            add("forced_deopts", Box::new(with_forced_deopts));
            if script.is_in("regressions") {
                add("without_feedback", Box::new(|script| script.passes("--jit-always")));
            }
            let is_about_passes = OPTIMIZER_FOLDERS.iter().any(|folder| script.is_in(folder));
            for group in passes.chunks(if is_about_passes { 1 } else { passes.len() }) {
                let way = format!("--jit-eager --disable-pass {}", group.join(" --disable-pass "));
                let name = if is_about_passes { &group[0] } else { "optional_passes" };
                add(&format!("without::{name}"), Box::new(move |script| script.passes(&way)));
            }
        }
        add("gc_stress", Box::new(under_gc_stress));
    }
    trials
}
