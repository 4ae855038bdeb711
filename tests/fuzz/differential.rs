//! Every tier must print what the interpreter prints for a generated program, and so must node.

use std::path::{Path, PathBuf};

use crate::engine::{Engine, LIMIT, Run};
use crate::generator::{Grammar, Node};
use crate::shrink::shrink;

/// How often each phase of a program calls the function under test. The background compiler needs real heat.
pub const FEW_CALLS: u32 = 5;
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

pub fn source(program: &Node, calls: u32) -> String {
    format!("const CALLS = {calls};\n{}{program}", include_str!("prelude.js"))
}

/// Writes the program, and beside it the module that it imports, if it has one.
fn write(program: &Node, calls: u32, file: &Path) {
    let module_file = file.with_extension("mjs");
    let source =
        source(program, calls).replace("module.mjs", &module_file.file_name().unwrap_or_default().to_string_lossy());
    let (script, module) = source.split_once("//module").unwrap_or((&source, ""));
    std::fs::write(file, script).expect("the program can be written");
    if !module.is_empty() {
        std::fs::write(module_file, module).expect("its module can be written");
    }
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
            4 => vec!["--jit-eager --verify"],
            12 => vec!["--jit-eager --verify --disable-pass inlining"],
            _ => vec!["--jit-eager"],
        };
        let mut modes: Vec<_> = flags.into_iter().map(|flags| Mode::Synchronous(flags.to_owned())).collect();
        modes.extend((self.node.is_some() && (!self.one_mode || seed.is_multiple_of(5))).then_some(Mode::Node));
        // This comes last, because it writes the program again with more calls.
        modes.extend(seed.is_multiple_of(if self.one_mode { 64 } else { 4 }).then_some(Mode::Background));
        modes
    }

    /// Without flags it runs node.
    fn run(&mut self, flags: Option<&str>, seconds: u32) -> Run {
        let file = self.file.to_string_lossy();
        let program = ["--allow-natives-syntax", &file];
        let Some(flags) = flags else {
            return self.node.as_ref().expect("node has a mode only if it is there").run_alone(&program, seconds);
        };
        // A stale word on the machine stack can keep a large array alive that the interpreter has let go.
        let megabytes = if flags == "--no-jit" { "128" } else { "512" };
        let arguments: Vec<_> = flags.split_whitespace().chain(["--max-heap", megabytes]).chain(program).collect();
        self.engine.run(&arguments, seconds)
    }

    /// Leaves the program in the file, for the runs that are compared with this one.
    fn interpret(&mut self, program: &Node, calls: u32) -> Run {
        write(program, calls, &self.file);
        self.run(Some("--no-jit"), INTERPRETER_SECONDS)
    }

    fn compare(&mut self, mode: &Mode, expected: &Run) -> Verdict {
        if expected.status.is_none() || expected.code() == Some(LIMIT) {
            return Verdict::TooBig;
        }
        let Some((wanted, _)) = transcript(expected) else {
            return Verdict::Different(format!("the interpreter {}", expected.ending()));
        };
        let flags = (!matches!(mode, Mode::Node)).then(|| mode.flags());
        let mut actual = self.run(flags, MODE_SECONDS);
        // The engine alone may have been stopped or starved. A real hang repeats.
        if actual.status.is_none() {
            actual = self.run(flags, MODE_SECONDS);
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
        let (usual, mut optimized) = (self.interpret(&program, FEW_CALLS), false);
        for mode in self.modes(seed) {
            let longer = (mode.calls() != FEW_CALLS).then(|| self.interpret(&program, mode.calls()));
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
        let expected = self.interpret(program, mode.calls());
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
        write(&program, mode.calls(), &saved);
        let engine = if matches!(mode, Mode::Node) { "node".to_owned() } else { format!("fanjet {}", mode.flags()) };
        let command = format!("{engine} --allow-natives-syntax {}", saved.display());
        format!("seed {seed}, {} nodes: {command}\n{how}\n{program}", program.size())
    }
}

/// What a run that went well printed, and how many of its calls entered compiled code.
fn transcript(run: &Run) -> Option<(&str, u32)> {
    let (text, entries) = run.output.rsplit_once(COUNT_OF_ENTRIES).filter(|_| run.code() == Some(0))?;
    Some((text, entries.trim_end().parse().ok()?))
}
