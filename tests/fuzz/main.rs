//! A differential fuzzer: every tier must print what the interpreter prints, and so must node.
//!
//! `cargo test --test fuzz -- --help` lists its options.

mod generator;
mod shrink;

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Output};

use clap::Parser;

use generator::{Grammar, Node};

#[derive(Parser)]
struct Options {
    /// How many programs to run
    #[arg(long, default_value_t = 4)]
    count: u64,
    /// The seed of the first program. Each later one has the next seed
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
    /// Print the programs instead of running them
    #[arg(long)]
    print: bool,
    /// What `cargo test` passes to every target. A name that is no part of "fuzz" skips this one
    #[arg(hide = true, allow_hyphen_values = true)]
    for_libtest: Vec<String>,
}

/// One way to run a program.
struct Mode {
    /// `None` is node.
    flags: Option<String>,
    /// How often each phase calls the function under test.
    calls: u32,
}

fn modes(seed: u64, with_node: bool, one_mode: bool) -> Vec<Mode> {
    let quick = |flags: String| Mode { flags: Some(flags), calls: 5 };
    let mut modes = vec![
        quick("--jit-eager --verify".into()),
        quick("--jit-always".into()),
        quick(format!("--jit-eager --deopt-every {}", 3 + seed % 29)),
        quick(format!("--jit-eager --verify --gc-stress {}", 11 + seed % 53)),
    ];
    if one_mode {
        modes = vec![modes.swap_remove([0, 1, 0, 2, 0, 3, 0][(seed % 7) as usize])];
    }
    let in_turn = |every: u64| !one_mode || seed.is_multiple_of(every);
    // The background compiler waits for real heat, which is slow.
    modes.extend((seed.is_multiple_of(4) && in_turn(16)).then(|| Mode { flags: Some(String::new()), calls: 1000 }));
    modes.extend((with_node && in_turn(5)).then_some(Mode { flags: None, calls: 5 }));
    modes
}

enum Verdict {
    Same {
        optimized: bool,
    },
    /// The interpreter met a limit, as when a string keeps doubling.
    TooBig,
    Different(String),
}

struct Fuzzer {
    options: Options,
    file: PathBuf,
}

impl Fuzzer {
    fn write(&self, program: &Node) {
        std::fs::write(&self.file, source(program)).expect("the program can be written");
    }

    fn run(&self, flags: Option<&str>, calls: u32, seconds: u32) -> Output {
        let mut words: Vec<&str> = vec!["node"];
        let seconds = seconds.to_string();
        if let Some(flags) = flags {
            words = self.options.runner.split_whitespace().collect();
            words.extend([&self.options.binary, "--stats=json", "--max-heap", "128", "--timeout", &seconds]);
            words.extend(flags.split_whitespace());
        }
        let mut command = Command::new(words[0]);
        command.args(&words[1..]).arg("--allow-natives-syntax").arg(&self.file).arg(calls.to_string());
        command.output().unwrap_or_else(|error| panic!("cannot run {}: {error}", words[0]))
    }

    fn interpret(&self, calls: u32) -> Output {
        self.run(Some("--no-jit"), calls, 3)
    }

    fn compare(&self, mode: &Mode, expected: &Output) -> Verdict {
        let failure = |who: &str, output: &Output| {
            let errors = String::from_utf8_lossy(&output.stderr);
            Verdict::Different(format!("{who} ended with {}\n{errors:.600}", output.status))
        };
        match expected.status.code() {
            Some(0) => {}
            Some(3) => return Verdict::TooBig,
            _ => return failure("the interpreter", expected),
        }
        let actual = self.run(mode.flags.as_deref(), mode.calls, 60);
        if !actual.status.success() {
            return failure("it", &actual);
        }
        if actual.stdout == expected.stdout {
            return Verdict::Same { optimized: compiles(&actual) > 0 };
        }
        let [wanted, got] = [expected, &actual].map(|output| String::from_utf8_lossy(&output.stdout));
        let lines = wanted.lines().chain(["(the end)"]).zip(got.lines().chain(["(the end)"]));
        let first = lines.zip(1..).find(|((wanted, got), _)| wanted != got);
        Verdict::Different(first.map_or_else(String::new, |((wanted, got), call)| {
            format!("call {call} differs\n  --no-jit: {wanted:.400}\n  this run: {got:.400}")
        }))
    }

    /// Runs a program in every mode, and reports the first that differs.
    fn check(&self, grammar: &Grammar, seed: u64, with_node: bool) -> Verdict {
        let program = grammar.program(seed);
        self.write(&program);
        let modes = modes(seed, with_node, self.options.one_mode);
        let (usual, mut optimized) = (self.interpret(modes[0].calls), None);
        for mode in &modes {
            let longer = (mode.calls != modes[0].calls).then(|| self.interpret(mode.calls));
            match self.compare(mode, longer.as_ref().unwrap_or(&usual)) {
                Verdict::Same { optimized: ran } => optimized = optimized.or(Some(ran)),
                Verdict::TooBig if longer.is_some() => {}
                Verdict::TooBig => return Verdict::TooBig,
                Verdict::Different(how) => return Verdict::Different(self.report(grammar, seed, program, mode, how)),
            }
        }
        Verdict::Same { optimized: optimized == Some(true) }
    }

    fn report<'a>(&self, grammar: &Grammar<'a>, seed: u64, mut program: Node<'a>, mode: &Mode, how: String) -> String {
        let difference = |program: &Node| {
            self.write(program);
            let expected = self.interpret(mode.calls);
            let verdict = expected.status.code().is_none_or(|code| code != 1).then(|| self.compare(mode, &expected));
            if let Some(Verdict::Different(how)) = verdict { Some(how) } else { None }
        };
        if !self.options.no_shrink {
            program = shrink::shrink(grammar, program, |smaller| difference(smaller).is_some());
        }
        let (how, saved) = (difference(&program).unwrap_or(how), self.file.with_file_name(format!("fuzz-{seed}.js")));
        std::fs::copy(&self.file, &saved).expect("the program can be kept");
        let engine = mode.flags.as_ref().map_or("node".into(), |flags| format!("fanjet {flags}"));
        let command = format!("{engine} --allow-natives-syntax {} {}", saved.display(), mode.calls);
        format!("seed {seed}, {} nodes: {command}\n{how}\n{program}", program.size())
    }
}

fn source(program: &Node) -> String {
    format!("{}{program}", include_str!("prelude.js"))
}

/// The synchronous modes enter code as soon as they have compiled it, and the driver is never compiled.
fn compiles(output: &Output) -> u64 {
    let errors = String::from_utf8_lossy(&output.stderr);
    let stats = errors.lines().last().and_then(|line| serde_json::from_str::<serde_json::Value>(line).ok());
    stats.and_then(|stats| stats["compiles"].as_u64()).unwrap_or(0)
}

fn main() -> ExitCode {
    let options = Options::parse();
    let skips = |word: &String| word == "--list" || !(word.starts_with('-') || "fuzz".contains(word.as_str()));
    if options.for_libtest.iter().any(skips) {
        return ExitCode::SUCCESS;
    }
    let grammar = Grammar::parse(include_str!("grammar.txt"));
    let seeds = options.seed..options.seed + options.count;
    if options.print {
        seeds.for_each(|seed| println!("{}", source(&grammar.program(seed))));
        return ExitCode::SUCCESS;
    }
    // An older node lacks built-ins that the programs use.
    let probe = || Command::new("node").args(["-e", "new ArrayBuffer(0).transfer()"]).output();
    let with_node = !options.no_node && probe().is_ok_and(|output| output.status.success());
    let file = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("fuzzing-{}.js", std::process::id()));
    let fuzzer = Fuzzer { options, file };
    let (mut same, mut optimized, mut too_big, mut different) = (0, 0, 0, 0);
    for seed in seeds {
        match fuzzer.check(&grammar, seed, with_node) {
            Verdict::Same { optimized: ran } => (same, optimized) = (same + 1, optimized + u32::from(ran)),
            Verdict::TooBig => too_big += 1,
            Verdict::Different(report) => {
                println!("{report}");
                different += 1;
            }
        }
    }
    let _ = std::fs::remove_file(&fuzzer.file);
    let (share, node) = (100 * optimized / u32::max(same, 1), if with_node { "with" } else { "without" });
    println!("{same} agreed ({node} node), {share}% of them in optimized code; {too_big} too big; {different} failed");
    if different == 0 && share >= 80 { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
