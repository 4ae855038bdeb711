//! The programs that can be timed, and how each tells its time and its result.

use std::path::{Path, PathBuf};
use std::time::Duration;

const OWN_FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/programs");

/// Runs after one of our programs, in any engine's shell. The warm-up counts, as it does for a user.
const DRIVER: &str = "
;(async () => {
  const start = performance.now();
  for (let turn = 0; turn < 5; turn++) {
    const result = await run();
    if (result !== EXPECTED) throw new Error(`the result is ${result}, not ${EXPECTED}`);
  }
  (globalThis.print ?? console.log)(`Milliseconds: ${performance.now() - start}`);
})();";

/// The inner iterations of each Are We Fast Yet program: the sizes for which it can check its result.
const ARE_WE_FAST_YET: &str = "DeltaBlue 12000, Richards 100, Json 100, CD 250, Havlak 1500, Bounce 1500, List 1500, \
    Mandelbrot 500, NBody 250000, Permute 1000, Queens 1000, Sieve 3000, Storage 1000, Towers 600";
const OCTANE: &str = "richards deltablue crypto raytrace earley-boyer splay navier-stokes box2d";

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Own,
    AreWeFastYet,
    Octane,
    /// An empty script, of which the whole process is timed.
    StartUp,
}

#[derive(Clone)]
pub struct Program {
    pub name: String,
    pub kind: Kind,
    pub file: PathBuf,
    pub arguments: Vec<String>,
    /// A pass to switch off. Only fanjet's JIT runs such a variant.
    pub without: Option<String>,
}

fn scratch_file(name: &str, text: &str) -> PathBuf {
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    std::fs::write(&path, text).expect("Cargo's scratch folder is writable");
    path
}

pub fn start_up() -> Program {
    Program::new("start-up", Kind::StartUp, scratch_file("empty.js", ""))
}

/// Each defines `run()` and `EXPECTED`. A line `// Also timed without: PASS` adds a variant.
pub fn own() -> Result<Vec<Program>, String> {
    let files = std::fs::read_dir(OWN_FOLDER).map_err(|error| format!("{OWN_FOLDER}: {error}"))?;
    let mut programs = Vec::new();
    for path in files.flatten().map(|entry| entry.path()) {
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        let text = std::fs::read_to_string(&path).map_err(|error| format!("{}: {error}", path.display()))?;
        // In a function, top-level names are the same sort of variable in every shell.
        let file = scratch_file(&format!("{name}.js"), &format!("(function () {{ {text}{DRIVER} }})();"));
        let program = Program::new(&name, Kind::Own, file);
        for pass in text.lines().filter_map(|line| line.strip_prefix("// Also timed without: ")) {
            programs.push(Program {
                name: format!("{name} without {pass}"),
                without: Some(pass.to_owned()),
                ..program.clone()
            });
        }
        programs.push(program);
    }
    programs.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(programs)
}

/// The suite in `folder`, or in the usual place below a checkout's root.
pub fn public(folder: &Path) -> Result<Vec<Program>, String> {
    let find = |below: &str, file: &str| {
        [folder.join(file), folder.join(below).join(file)].into_iter().find(|path| path.is_file())
    };
    if let Some(harness) = find("benchmarks/JavaScript", "harness.js") {
        let program = |(name, size): (&str, &str)| Program {
            arguments: [name, "5", size].map(str::to_owned).into(),
            ..Program::new(name, Kind::AreWeFastYet, harness.clone())
        };
        return Ok(ARE_WE_FAST_YET.split(", ").filter_map(|entry| entry.split_once(' ')).map(program).collect());
    }
    let program = |name| find("bench", &format!("{name}.js")).map(|file| Program::new(name, Kind::Octane, file));
    let octane: Option<_> = OCTANE.split(' ').map(program).collect();
    octane.ok_or_else(|| format!("{} has neither Are We Fast Yet's harness.js nor Octane's scripts", folder.display()))
}

impl Program {
    fn new(name: &str, kind: Kind, file: PathBuf) -> Program {
        Program { name: name.to_owned(), kind, file, arguments: Vec::new(), without: None }
    }

    pub fn rounds_factor(&self) -> u32 {
        if self.kind == Kind::StartUp { 20 } else { 1 }
    }

    /// Milliseconds, or the inverse of a score: less is better. Nothing if the output tells of a failure.
    pub fn cost(&self, stdout: &str, elapsed: Duration) -> Option<f64> {
        let after = |label: &str| stdout.lines().find_map(|line| line.strip_prefix(label));
        match self.kind {
            Kind::StartUp => Some(elapsed.as_secs_f64() * 1e3),
            Kind::Own => after("Milliseconds: ")?.parse().ok(),
            Kind::AreWeFastYet => Some(after("Total Runtime: ")?.strip_suffix("us")?.parse::<f64>().ok()? / 1e3),
            // A failed check is printed in place of the score.
            Kind::Octane => Some(1.0 / stdout.lines().next()?.split_once(": ")?.1.parse::<f64>().ok()?),
        }
    }
}
