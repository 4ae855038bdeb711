//! Runs test262 and compares the failures with `known-failures.txt`.
//!
//! Each run of a file is a process of its own, so a crash or a hang costs only that file.

mod stage;
mod suite;

use std::collections::{BTreeMap, BTreeSet};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitCode, Stdio};
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};
use std::{env, fs, io, thread};

use suite::Case;

const USAGE: &str = "\
usage: cargo test --test test262 -- CHECKOUT [PREFIX…] [--all] [--update] [--jobs=N] [ENGINE FLAGS…]

  PREFIX     run only these, such as language/statements or built-ins/Array/from
  --all      show known failures too
  --update   record this run's failures as the known ones
  Engine flags are single words, such as --jit-always or --gc-stress=50.";
const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/test262");
const TIME_LIMIT: Duration = Duration::from_secs(30);

#[derive(Default)]
struct Options {
    checkout: PathBuf,
    prefixes: Vec<String>,
    engine_flags: Vec<String>,
    jobs: usize,
    shows_all: bool,
    updates: bool,
}

/// The process that a worker is waiting for, and when it started.
type Running = Mutex<Option<(Child, Instant)>>;

fn options() -> Option<Options> {
    let mut args = env::args().skip(1);
    let checkout = PathBuf::from(args.next()?);
    let jobs = thread::available_parallelism().map_or(1, usize::from);
    let mut options = Options { checkout, jobs, ..Options::default() };
    for arg in args {
        match arg.as_str() {
            "--all" => options.shows_all = true,
            "--update" => options.updates = true,
            _ if let Some(jobs) = arg.strip_prefix("--jobs=") => options.jobs = jobs.parse().ok().filter(|&n| n > 0)?,
            _ if arg.starts_with('-') => options.engine_flags.push(arg),
            _ => options.prefixes.push(arg.trim_start_matches("test/").to_owned()),
        }
    }
    options.checkout.join("harness/assert.js").exists().then_some(options)
}

/// Why one run of a case fails, if it does.
fn run(case: &Case, strict: bool, options: &Options, scratch: &Path, running: &Running) -> io::Result<Option<String>> {
    let script = stage::stage(case, strict, &options.checkout, scratch)?;
    let mut command = Command::new(env::var_os("FANJET_BINARY").unwrap_or(env!("CARGO_BIN_EXE_fanjet").into()));
    command.args(&options.engine_flags);
    let uses_host = case.text.contains("$262") || case.includes.iter().any(|name| name == "detachArrayBuffer.js");
    if uses_host {
        command.args(["--allow-natives-syntax", "--expose-gc"]);
    }
    command.arg("--script").args(uses_host.then(|| format!("{FOLDER}/host.js")));
    if case.is_module || case.is_async || ["async", "Promise", "import"].iter().any(|word| case.text.contains(word)) {
        command.arg(format!("{FOLDER}/async.js"));
    }
    command.args(case.includes.iter().map(|name| options.checkout.join("harness").join(name))).arg(script);
    let mut child = command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::piped()).spawn()?;
    let mut pipe = child.stderr.take().expect("stderr is piped");
    *running.lock().unwrap() = Some((child, Instant::now()));
    let mut output = Vec::new();
    pipe.read_to_end(&mut output)?;
    let (mut child, started) = running.lock().unwrap().take().expect("only this worker takes its process");
    let (status, output) = (child.wait()?, String::from_utf8_lossy(&output));
    fs::remove_dir_all(scratch)?;

    // An uncaught error prints its place, the source line and a caret before its message.
    let lines: Vec<_> = output.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
    let start = lines.iter().position(|line| line.chars().all(|c| c == '^')).map_or(0, |caret| caret + 1);
    let message = &lines[start..];
    let summary: String = message[..message.len().min(2)].join(" ").chars().take(200).collect();
    let names = |error: &str| {
        message
            .iter()
            .take(2)
            .any(|line| line.trim_start_matches("Uncaught ").trim_start_matches('[').starts_with(error))
    };
    Ok(match (status.code(), &case.expected_error) {
        (Some(0), None) if case.is_async && lines != ["Test262:AsyncTestComplete"] => {
            Some(format!("did not complete: {summary}"))
        }
        (Some(0), None) => None,
        (Some(1), Some(error)) if names(error) => None,
        (Some(0), Some(error)) => Some(format!("no {error} was thrown")),
        (Some(1), _) => Some(summary),
        _ if started.elapsed() >= TIME_LIMIT => Some("HANG".to_owned()),
        _ => Some(format!("CRASH ({status}) {summary}")),
    })
}

/// The failing cases, each with its reason.
fn run_all<'a>(cases: &'a [Case], options: &Options) -> io::Result<BTreeMap<&'a str, String>> {
    let (next, failures) = (AtomicUsize::new(0), Mutex::new(BTreeMap::new()));
    let work = |index: usize, running: &Running| -> io::Result<()> {
        let scratch = env::temp_dir().join(format!("fanjet-test262-{}-{index}", std::process::id()));
        while let Some(case) = cases.get(next.fetch_add(1, Ordering::Relaxed)) {
            for &strict in case.modes {
                if let Some(reason) = run(case, strict, options, &scratch, running)? {
                    let mode = if strict { "(strict) " } else { "" };
                    failures.lock().unwrap().insert(case.name.as_str(), format!("{mode}{reason}"));
                    break;
                }
            }
        }
        Ok(())
    };
    let running: Vec<Running> = (0..options.jobs).map(|_| Mutex::default()).collect();
    thread::scope(|threads| {
        let workers: Vec<_> = running.iter().enumerate().map(|(i, it)| threads.spawn(move || work(i, it))).collect();
        while !workers.iter().all(|worker| worker.is_finished()) {
            thread::sleep(Duration::from_millis(100));
            for slot in &running {
                if let Some((child, _)) = slot.lock().unwrap().as_mut().filter(|it| it.1.elapsed() >= TIME_LIMIT) {
                    child.kill()?;
                }
            }
        }
        workers.into_iter().try_for_each(|worker| worker.join().expect("a worker panicked"))
    })?;
    Ok(failures.into_inner().unwrap())
}

/// Whether the failures are exactly the known ones.
fn compare(options: &Options) -> io::Result<bool> {
    let cases = suite::cases(&options.checkout, &options.prefixes)?;
    if cases.is_empty() {
        return Err(io::Error::other("no file is in scope and has one of the prefixes"));
    }
    let failures = run_all(&cases, options)?;
    let list_path = format!("{FOLDER}/known-failures.txt");
    let list = fs::read_to_string(&list_path)?;
    let mut known: BTreeSet<&str> = list.lines().collect();
    let mut surprises = 0;
    let mut totals: BTreeMap<&str, (usize, usize)> = BTreeMap::new();
    for name in cases.iter().map(|case| case.name.as_str()) {
        let (failure, was_known) = (failures.get(name), known.remove(name));
        match failure {
            Some(reason) if !was_known => println!("FAIL {name}: {reason}"),
            Some(reason) if options.shows_all => println!("known {name}: {reason}"),
            None if was_known => println!("FIXED {name}"),
            _ => {}
        }
        surprises += (failure.is_some() != was_known) as usize;
        let (passed, count) = totals.entry(name.split('/').next().unwrap_or(name)).or_default();
        (*passed, *count) = (*passed + failure.is_none() as usize, *count + 1);
    }
    for (folder, (passed, count)) in totals {
        println!("{folder}: {passed} of {count} pass ({:.2}%)", 100.0 * passed as f64 / count as f64);
    }
    println!("{surprises} differ from known-failures.txt");
    if options.updates {
        known.extend(failures.keys());
        fs::write(list_path, known.iter().flat_map(|name| [name, "\n"]).collect::<String>())?;
    }
    Ok(surprises == 0 || options.updates)
}

fn main() -> ExitCode {
    match options().map(|options| compare(&options)) {
        Some(Ok(true)) => return ExitCode::SUCCESS,
        Some(Ok(false)) => return ExitCode::FAILURE,
        Some(Err(error)) => eprintln!("test262: {error}"),
        None => eprintln!("{USAGE}"),
    }
    ExitCode::from(2)
}
