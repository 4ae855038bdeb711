//! Every tier must print what the interpreter prints for a generated program, and so must node.

use std::path::PathBuf;

use crate::engine::{Engine, LIMIT, Run};
use crate::generator::{Grammar, Node};
use crate::shrink::shrink;

/// How often each phase of a program calls the function under test. The background compiler needs real heat.
const FEW_CALLS: u32 = 5;
const MANY_CALLS: u32 = 1000;
/// A program takes milliseconds, so these allow for emulation on a busy machine.
const INTERPRETER_SECONDS: u32 = 20;
const MODE_SECONDS: u32 = 120;
/// `finish` in the prelude ends the output with this, and how many calls entered compiled code.
const COUNT_OF_ENTRIES: &str = "optimized calls: ";

/// One way to run a program.
enum Mode {
    Synchronous(String),
    Background,
    Node,
}

impl Mode {
    fn flags(&self) -> &str {
        if let Mode::Synchronous(flags) = self { flags } else { "" }
    }

    fn calls(&self) -> u32 {
        if matches!(self, Mode::Background) { MANY_CALLS } else { FEW_CALLS }
    }
}

pub enum Verdict {
    Same {
        optimized: bool,
    },
    /// The interpreter met a limit, as when a string keeps doubling.
    TooBig,
    Different(String),
}

pub struct Differential {
    pub engine: Engine,
    pub node: Option<Engine>,
    pub one_mode: bool,
    pub shrinks: bool,
    /// Where the program is written.
    pub file: PathBuf,
}

pub fn source(program: &Node) -> String {
    format!("{}{program}", include_str!("prelude.js"))
}

impl Differential {
    fn modes(&self, seed: u64) -> Vec<Mode> {
        let deopts = format!("--jit-eager --deopt-every {}", 3 + seed % 29);
        let collections = format!("--jit-eager --verify --gc-stress {}", 11 + seed % 53);
        // The dearer a mode, the rarer its turn.
        let flags = match seed % 16 {
            _ if !self.one_mode => vec!["--jit-eager --verify", "--jit-always", &deopts, &collections],
            1 => vec!["--jit-always"],
            2 | 10 => vec![&*collections],
            3 | 7 | 11 => vec![&*deopts],
            4 | 12 => vec!["--jit-eager --verify"],
            _ => vec!["--jit-eager"],
        };
        let mut modes: Vec<_> = flags.into_iter().map(|flags| Mode::Synchronous(flags.to_owned())).collect();
        modes.extend(seed.is_multiple_of(if self.one_mode { 64 } else { 4 }).then_some(Mode::Background));
        modes.extend((self.node.is_some() && (!self.one_mode || seed.is_multiple_of(5))).then_some(Mode::Node));
        modes
    }

    fn write(&self, program: &Node) {
        std::fs::write(&self.file, source(program)).expect("the program can be written");
    }

    /// Without flags it runs node.
    fn run(&mut self, flags: Option<&str>, calls: u32, seconds: u32) -> Run {
        let (file, calls) = (self.file.to_string_lossy(), calls.to_string());
        let program = ["--allow-natives-syntax", &file, &calls];
        let Some(flags) = flags else {
            return self.node.as_ref().expect("node has a mode only if it is there").run_alone(&program, seconds);
        };
        let arguments: Vec<_> = flags.split_whitespace().chain(["--max-heap", "128"]).chain(program).collect();
        self.engine.run(&arguments, seconds)
    }

    fn interpret(&mut self, calls: u32) -> Run {
        self.run(Some("--no-jit"), calls, INTERPRETER_SECONDS)
    }

    fn compare(&mut self, mode: &Mode, expected: &Run) -> Verdict {
        if expected.status.is_none() || expected.code() == Some(LIMIT) {
            return Verdict::TooBig;
        }
        let Some((wanted, _)) = transcript(expected) else {
            return Verdict::Different(format!("the interpreter {}", expected.ending()));
        };
        let flags = (!matches!(mode, Mode::Node)).then(|| mode.flags());
        let mut actual = self.run(flags, mode.calls(), MODE_SECONDS);
        // The engine alone may have been stopped or starved. A real hang repeats.
        if actual.status.is_none() {
            actual = self.run(flags, mode.calls(), MODE_SECONDS);
        }
        let Some((got, entries)) = transcript(&actual) else {
            return Verdict::Different(format!("it {}", actual.ending()));
        };
        let [wanted, got] = [wanted, got].map(|text| text.split('\n').chain(["(the end)"]));
        match wanted.zip(got).zip(1..).find(|((wanted, got), _)| wanted != got) {
            None => Verdict::Same { optimized: entries > 0 && flags.is_some() },
            Some(((wanted, got), line)) => {
                Verdict::Different(format!("line {line} differs\n  --no-jit: {wanted:.400}\n  this run: {got:.400}"))
            }
        }
    }

    /// Runs a program in each of its modes, and reports the first that differs.
    pub fn check(&mut self, grammar: &Grammar, seed: u64) -> Verdict {
        let program = grammar.program(seed);
        self.write(&program);
        let (usual, mut optimized) = (self.interpret(FEW_CALLS), false);
        for mode in self.modes(seed) {
            let longer = (mode.calls() != FEW_CALLS).then(|| self.interpret(mode.calls()));
            match self.compare(&mode, longer.as_ref().unwrap_or(&usual)) {
                Verdict::Same { optimized: entered } => optimized |= entered,
                Verdict::TooBig if longer.is_some() => {}
                Verdict::TooBig => return Verdict::TooBig,
                Verdict::Different(how) => return Verdict::Different(self.report(grammar, seed, program, &mode, how)),
            }
        }
        Verdict::Same { optimized }
    }

    fn difference(&mut self, program: &Node, mode: &Mode) -> Option<String> {
        self.write(program);
        let expected = self.interpret(mode.calls());
        // Shrinking can make a program that throws at its top level or never prints, which is no fault of the engine's.
        let is_broken = matches!(expected.code(), Some(0 | 1)) && transcript(&expected).is_none();
        match (!is_broken).then(|| self.compare(mode, &expected))? {
            Verdict::Different(how) => Some(how),
            _ => None,
        }
    }

    fn report<'a>(
        &mut self,
        grammar: &Grammar<'a>,
        seed: u64,
        mut program: Node<'a>,
        mode: &Mode,
        mut how: String,
    ) -> String {
        if self.shrinks {
            program = shrink(grammar, program, |smaller| self.difference(smaller, mode).is_some());
            how = self.difference(&program, mode).unwrap_or(how);
        }
        let saved = self.file.with_file_name(format!("fuzz-{seed}.js"));
        std::fs::copy(&self.file, &saved).expect("the program can be kept");
        let engine = if matches!(mode, Mode::Node) { "node".to_owned() } else { format!("fanjet {}", mode.flags()) };
        let command = format!("{engine} --allow-natives-syntax {} {}", saved.display(), mode.calls());
        format!("seed {seed}, {} nodes: {command}\n{how}\n{program}", program.size())
    }
}

/// What a run that went well printed, and how many of its calls entered compiled code.
fn transcript(run: &Run) -> Option<(&str, u32)> {
    let (text, entries) = run.output.rsplit_once(COUNT_OF_ENTRIES).filter(|_| run.code() == Some(0))?;
    Some((text, entries.trim_end().parse().ok()?))
}
