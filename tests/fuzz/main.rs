//! Two fuzzers: one compares the tiers on generated programs, and one feeds the front end damaged scripts.
//!
//! `cargo test --test fuzz -- --help` lists the options. See docs/trust.md.

mod differential;
mod engine;
mod generator;
mod mutation;
mod random;
mod shrink;

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use clap::Parser;

use differential::{Differential, Verdict};
use engine::Engine;
use generator::Grammar;
use mutation::Mutation;

/// What plain `cargo test` runs.
const FEW_PROGRAMS: u64 = 12;
const FEW_MUTANTS: u64 = 60;
const PROGRESS_EVERY: u64 = 2000;
/// Below this share of programs in optimized code, the grammar or the tiering has gone wrong.
const LEAST_OPTIMIZED_PERCENT: f64 = 80.0;

#[derive(Parser)]
struct Options {
    /// How many generated programs to run
    #[arg(long)]
    count: Option<u64>,
    /// The sort of program to make: Program for any, Modern or Numeric
    #[arg(long, default_value = "Program")]
    sort: String,
    /// How many mutated scripts to run
    #[arg(long)]
    mutants: Option<u64>,
    /// The seed of the first. Each later one has the next seed
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// The fanjet to test
    #[arg(long, default_value = env!("CARGO_BIN_EXE_fanjet"))]
    binary: String,
    /// A command to run it with, such as "qemu-aarch64 -L /usr/aarch64-linux-gnu"
    #[arg(long, default_value = "")]
    runner: String,
    /// Run most programs in just one mode, taking the modes in turn. It finds more for the same time
    #[arg(long)]
    one_mode: bool,
    /// Do not compare with node, even if it is on the PATH
    #[arg(long)]
    no_node: bool,
    /// Report failing programs as they are
    #[arg(long)]
    no_shrink: bool,
    /// Stop at the first failure
    #[arg(long)]
    fail_fast: bool,
    /// Print the programs instead of running them
    #[arg(long)]
    print: bool,
    /// What `cargo test` passes to every target. A name that is no part of "fuzz" skips this one
    #[arg(hide = true, allow_hyphen_values = true)]
    for_libtest: Vec<String>,
}

impl Options {
    fn engine(&self) -> Engine {
        Engine::new(&self.runner, &self.binary)
    }
}

fn scratch_file() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("fuzzing-{}.js", std::process::id()))
}

fn compare_tiers(options: &Options, count: u64) -> bool {
    let (grammar, seeds) =
        (Grammar::parse(include_str!("grammar.txt"), &options.sort), options.seed..options.seed + count);
    if options.print {
        seeds.for_each(|seed| println!("{}", differential::source(&grammar.program(seed), differential::FEW_CALLS)));
        return true;
    }
    // An older node lacks built-ins that the programs use.
    let probe = || Command::new("node").args(["-e", "new DisposableStack()"]).output();
    let with_node = !options.no_node && probe().is_ok_and(|output| output.status.success());
    let mut fuzzer = Differential {
        engine: options.engine(),
        node: with_node.then(|| Engine::new("", "node")),
        one_mode: options.one_mode,
        shrinks: !options.no_shrink,
        file: scratch_file(),
    };
    let (mut same, mut optimized, mut too_big, mut failed, mut share) = (0, 0, 0, 0, 0.0);
    for (seed, done) in seeds.zip(1u64..) {
        match fuzzer.check(&grammar, seed) {
            Verdict::Same { optimized: entered } => (same, optimized) = (same + 1, optimized + u32::from(entered)),
            Verdict::TooBig => too_big += 1,
            Verdict::Different(report) => {
                println!("{report}");
                failed += 1;
            }
        }
        share = 100.0 * f64::from(optimized) / done as f64;
        let stops = done == count || (options.fail_fast && failed > 0);
        if stops || done.is_multiple_of(PROGRESS_EVERY) {
            let node = if with_node { "with" } else { "without" };
            println!(
                "{done} programs ({node} node): {same} agreed, {too_big} too big, {failed} failed; \
                 {share:.1}% entered optimized code"
            );
        }
        if stops {
            break;
        }
    }
    failed == 0 && share >= LEAST_OPTIMIZED_PERCENT
}

fn mutate_scripts(options: &Options, count: u64) -> bool {
    let fuzzer = Mutation::new(options.engine(), scratch_file());
    let (mut parsed, mut failed) = (0, 0);
    for (seed, done) in (options.seed..options.seed + count).zip(1u64..) {
        match fuzzer.check(seed) {
            Ok(ran) => parsed += u32::from(ran),
            Err(report) => {
                println!("{report}");
                failed += 1;
            }
        }
        let stops = done == count || (options.fail_fast && failed > 0);
        if stops || done.is_multiple_of(PROGRESS_EVERY) {
            println!("{done} mutants: {parsed} got past the parser, {failed} failed");
        }
        if stops {
            break;
        }
    }
    failed == 0
}

fn main() -> ExitCode {
    let options = Options::parse();
    let skips = |word: &String| word == "--list" || !(word.starts_with('-') || "fuzz".contains(word.as_str()));
    if options.for_libtest.iter().any(skips) {
        return ExitCode::SUCCESS;
    }
    let (programs, mutants) = match (options.count, options.mutants) {
        (None, None) if !options.print => (FEW_PROGRAMS, FEW_MUTANTS),
        (None, None) => (1, 0),
        (programs, mutants) => (programs.unwrap_or(0), mutants.unwrap_or(0)),
    };
    let passed =
        (programs == 0 || compare_tiers(&options, programs)) & (mutants == 0 || mutate_scripts(&options, mutants));
    let _ = std::fs::remove_file(scratch_file());
    let _ = std::fs::remove_file(scratch_file().with_extension("mjs"));
    if passed { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
