//! Damages the test scripts. Whatever the front end makes of one, the run must end in an orderly way.

use std::path::{Path, PathBuf};

use crate::engine::{Engine, LIMIT};
use crate::random::Random;

const SCRIPTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/scripts");
/// The script is stopped long before this, so only a hang reaches it.
const SECONDS: u32 = 120;
/// The status for bytes that are not text.
const UNREADABLE: i32 = 2;

/// Tokens in a group can often stand for each other, so that many mutants get past the parser.
const GROUPS: &[&str] = &[
    "var let const using static async get set",
    "return throw yield yield* await typeof void delete new ... ! ~ ++ -- break continue",
    "+ - * ** / % < >> >>> == !== & && || ?? , in instanceof of",
    "= += **= &&= ||= ??= =>",
    ". ?. .# ?.#",
    "function function* class if while switch with for catch",
    "this super arguments eval new.target undefined null {} [] [,] (()=>{}) (class{}) `${0}` /(?<a>.)/v 0 1e999 1n 08",
    "( ) [ ] { } ; : ? ` ${ ' \" \\ \\u{ /* // <!-- @ # label: else case default: do try finally extends",
];

/// Words, runs of operators, and single other bytes.
fn tokens(source: &[u8]) -> Vec<&[u8]> {
    let is_operator = |byte: &u8| b"+-*%<>=!&|?.".contains(byte);
    source.chunk_by(|a, b| (is_word(a) && is_word(b)) || (is_operator(a) && is_operator(b))).collect()
}

fn is_word(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || *byte == b'_'
}

fn mutate(source: &[u8], other: &[u8], random: &mut Random) -> Vec<u8> {
    let words = |group: &'static str| group.split(' ').map(str::as_bytes).collect::<Vec<_>>();
    let kind = random.below(12);
    let [mut pieces, foreign]: [Vec<&[u8]>; 2] = [source, other].map(|text| match kind {
        0 => text.chunks(1).collect(),
        1..4 => text.split_inclusive(|&byte| byte == b'\n').collect(),
        _ => tokens(text),
    });
    let (any_byte, at) = ([random.below(256) as u8], random.below(pieces.len()));
    match kind {
        0 => pieces[at] = &any_byte,
        1 | 4 => pieces[at] = b" ",
        2 | 5 => pieces.insert(at, random.pick(&foreign)),
        3 => pieces.insert(at, random.pick(&pieces)),
        6 => {
            let group = words(random.pick(GROUPS));
            pieces.insert(at, random.pick(&group));
        }
        7 if random.below(4) == 0 => pieces.truncate(at + 1),
        _ => {
            // A token becomes one of its group. A name becomes another of the script's, or an operand.
            let (mut from, mut to) = (words(random.pick(GROUPS)), None);
            if kind < 10 {
                from = pieces.iter().copied().filter(|piece| is_word(&piece[0])).collect();
                to = (kind == 9).then(|| words(GROUPS[6]));
            }
            if let Some(piece) = pieces[at..].iter_mut().find(|piece| from.contains(piece)) {
                *piece = random.pick(&to.unwrap_or(from));
            }
        }
    }
    pieces.concat()
}

fn read_scripts(folder: &Path, scripts: &mut Vec<Vec<u8>>) {
    let entries = std::fs::read_dir(folder).expect("the scripts are there");
    let mut paths: Vec<_> = entries.map(|entry| entry.expect("a folder can be read").path()).collect();
    paths.sort();
    for path in paths {
        if path.is_dir() {
            read_scripts(&path, scripts);
        } else if path.extension().is_some_and(|ending| ending == "js") {
            scripts.push(std::fs::read(&path).expect("a script can be read"));
        }
    }
}

pub struct Mutation {
    engine: Engine,
    file: PathBuf,
    scripts: Vec<Vec<u8>>,
}

impl Mutation {
    pub fn new(engine: Engine, file: PathBuf) -> Mutation {
        let mut scripts = Vec::new();
        read_scripts(Path::new(SCRIPTS), &mut scripts);
        // A script that chooses its own status could end with any.
        scripts.retain(|script| !script.is_empty() && !String::from_utf8_lossy(script).contains("process.exit"));
        Mutation { engine, file, scripts }
    }

    /// Tells whether the mutant got past the parser, or how it failed.
    pub fn check(&self, seed: u64) -> Result<bool, String> {
        let mut random = Random(seed);
        let mut source = self.scripts[random.below(self.scripts.len())].clone();
        for _ in 0..=random.below(3) {
            source = mutate(&source, &self.scripts[random.below(self.scripts.len())], &mut random);
        }
        // A zero byte near the start suggests UTF-16.
        let may_be_unreadable = str::from_utf8(&source).is_err() || source.contains(&0);
        let statuses: &[i32] = if may_be_unreadable { &[0, 1, UNREADABLE, LIMIT] } else { &[0, 1, LIMIT] };
        std::fs::write(&self.file, source).expect("the mutant can be written");
        let flags = "--allow-natives-syntax --stats=json --max-heap 64 --timeout 0.1";
        let file = self.file.to_string_lossy();
        let arguments: Vec<_> = flags.split(' ').chain([&*file]).collect();
        let attempt = || {
            let run = self.engine.run_alone(&arguments, SECONDS);
            // The watchdog would end a stuck front end with the right status too, but without the counters.
            let is_orderly = run.output.lines().last().is_some_and(|line| line.starts_with("{\"compiles\""));
            let is_fine =
                run.code().is_some_and(|code| statuses.contains(&code)) && !run.output.contains("panicked at");
            (is_orderly && is_fine, run)
        };
        let (mut passed, mut run) = attempt();
        // On a busy machine the watchdog can also end a run that is only slow.
        if !passed && (run.status.is_none() || run.code() == Some(LIMIT)) {
            (passed, run) = attempt();
        }
        if passed {
            let has_syntax_error = run.code() == Some(1) && run.output.contains("\nSyntaxError: ");
            return Ok(run.code() != Some(UNREADABLE) && !has_syntax_error);
        }
        let saved = self.file.with_file_name(format!("mutant-{seed}.js"));
        std::fs::copy(&self.file, &saved).expect("the mutant can be kept");
        Err(format!("seed {seed}: fanjet {flags} {}\nit {}", saved.display(), run.ending()))
    }
}
