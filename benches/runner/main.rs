//! `cargo bench`: times programs on fanjet and on whichever other engines are installed.
//!
//! Each program times its own work, so start-up does not count. See docs/testing.md.

mod engine;
mod program;
mod report;

use std::io::IsTerminal;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use clap::Parser;

use engine::{Engine, Measurement};
use program::Program;

#[derive(Parser)]
#[command(bin_name = "cargo bench --")]
struct Arguments {
    /// Run only programs whose names contain one of these
    filters: Vec<String>,
    /// Run a public suite instead: the folder of Are We Fast Yet's harness.js, or of Octane as standalone scripts
    #[arg(long, value_name = "FOLDER")]
    suite: Vec<PathBuf>,
    /// The engines to compare: fanjet, no-jit, or commands on PATH. The first is the one that ratios are of
    #[arg(long, value_delimiter = ',', default_value = "fanjet,no-jit,node,bun,jsc,qjs")]
    engines: Vec<String>,
    /// How often each program runs on each engine. The best time counts
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..))]
    rounds: u32,
    /// Give up on a run after this long
    #[arg(long, value_name = "SECONDS", default_value_t = 300)]
    timeout: u64,
    /// The fanjet binary, if not the one that Cargo has just built
    #[arg(long, value_name = "PATH", default_value = env!("CARGO_BIN_EXE_fanjet"))]
    binary: PathBuf,
    /// Cargo passes this
    #[arg(long, hide = true)]
    bench: bool,
}

/// A program's best run on each engine. An engine that cannot load it has none.
struct Row {
    program: Program,
    cells: Vec<Option<Result<Measurement, String>>>,
}

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    // `cargo test --all-targets` runs this too, unoptimized, and wants no timings.
    if !arguments.bench {
        return ExitCode::SUCCESS;
    }
    run(&arguments).unwrap_or_else(|message| {
        eprintln!("error: {message}");
        ExitCode::from(2)
    })
}

fn run(arguments: &Arguments) -> Result<ExitCode, String> {
    let engines = Engine::installed(&arguments.engines, &arguments.binary)?;
    let mut suites: Vec<_> = arguments.suite.iter().map(|folder| program::public(folder)).collect::<Result<_, _>>()?;
    if suites.is_empty() {
        suites = vec![program::own()?, vec![program::start_up()]];
    }
    for suite in &mut suites {
        let is_wanted = |name: &str| arguments.filters.iter().any(|filter| name.contains(&filter.to_lowercase()));
        suite.retain(|program| arguments.filters.is_empty() || is_wanted(&program.name.to_lowercase()));
    }
    suites.retain(|suite| !suite.is_empty());
    if suites.is_empty() {
        return Err(format!("no program's name contains {}", arguments.filters.join(" or ")));
    }
    let mut all_passed = true;
    for suite in suites {
        let count = suite.len();
        let measured = |(index, program): (usize, Program)| {
            let progress = format!("[{}/{count}] {}", index + 1, program.name);
            measure(program, &engines, arguments, &progress)
        };
        let rows: Vec<Row> = suite.into_iter().enumerate().map(measured).collect();
        report::print(&engines, &rows);
        all_passed &= rows.iter().flat_map(|row| row.cells.iter().flatten()).all(Result::is_ok);
    }
    Ok(if all_passed { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// The engines take turns, so that a change in the machine's load falls on all of them.
fn measure(program: Program, engines: &[Engine], arguments: &Arguments, progress: &str) -> Row {
    let mut cells = vec![None; engines.len()];
    let is_terminal = std::io::stderr().is_terminal();
    if !is_terminal {
        eprintln!("{progress}");
    }
    for round in 1..=arguments.rounds * program.rounds_factor() {
        for (engine, cell) in engines.iter().zip(&mut cells) {
            if is_terminal {
                eprint!("{progress} on {}, round {round}\x1b[K\r", engine.name);
            }
            *cell = match cell.take() {
                Some(Err(failure)) => Some(Err(failure)),
                earlier => engine
                    .run(&program, Duration::from_secs(arguments.timeout))
                    .map(|new| Measurement::best(earlier, new)),
            };
        }
    }
    if is_terminal {
        eprint!("\x1b[K");
    }
    Row { program, cells }
}
