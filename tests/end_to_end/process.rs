//! Running the binary under test, natively or through an emulator.

use std::ffi::OsStr;
use std::io::{BufRead, BufReader, Read, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use libtest_mimic::Failed;

/// Only so that a hang fails its test instead of the whole run.
const PATIENCE: Duration = Duration::from_secs(300);

/// `FANJET_BINARY` replaces the binary that Cargo built, and `FANJET_RUNNER` is a command to run it with.
pub fn fanjet(arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Command {
    let binary = std::env::var_os("FANJET_BINARY").unwrap_or(env!("CARGO_BIN_EXE_fanjet").into());
    let binary = std::path::absolute(binary).expect("FANJET_BINARY is a path");
    let runner = std::env::var("FANJET_RUNNER").unwrap_or_default();
    let mut words = runner.split_whitespace().map(OsStr::new).chain([binary.as_os_str()]);
    let mut command = Command::new(words.next().expect("there is at least the binary"));
    command.args(words).args(arguments).env("TZ", "UTC").env("FANJET_HISTORY", "");
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

pub struct Run {
    command: String,
    pub status: ExitStatus,
    pub stdout: String,
    pub stderr: String,
}

pub fn run(command: &mut Command) -> Run {
    run_with_input(command, b"")
}

pub fn run_with_input(command: &mut Command, input: &[u8]) -> Run {
    let mut child = command.spawn().unwrap_or_else(|error| panic!("cannot start {command:?}: {error}"));
    let mut stdin = child.stdin.take().expect("stdin is piped");
    thread::scope(|scope| {
        scope.spawn(move || stdin.write_all(input));
        finish(command, child)
    })
}

/// Waits until the child says on stderr that it is ready.
pub fn press_ctrl_c(child: &mut Child) -> std::io::Result<()> {
    BufReader::new(child.stderr.as_mut().expect("stderr is piped")).read_line(&mut String::new())?;
    Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().map(drop)
}

/// Collects what is left of the child's output, and its status.
pub fn finish(command: &Command, mut child: Child) -> Run {
    fn drain(pipe: Option<impl Read + Send + 'static>) -> thread::JoinHandle<String> {
        thread::spawn(move || {
            let mut bytes = Vec::new();
            pipe.map(|mut pipe| pipe.read_to_end(&mut bytes));
            String::from_utf8_lossy(&bytes).into_owned()
        })
    }
    let (stdout, stderr) = (drain(child.stdout.take()), drain(child.stderr.take()));
    let start = Instant::now();
    let status = loop {
        match child.try_wait().expect("the child is ours") {
            Some(status) => break status,
            None if start.elapsed() > PATIENCE => drop(child.kill()),
            None => thread::sleep((start.elapsed() / 8).clamp(Duration::from_millis(1), Duration::from_millis(50))),
        }
    };
    let words: Vec<_> =
        [command.get_program()].into_iter().chain(command.get_args()).map(OsStr::to_string_lossy).collect();
    Run { command: words.join(" "), status, stdout: stdout.join().unwrap(), stderr: stderr.join().unwrap() }
}

impl Run {
    pub fn require(&self, holds: bool, complaint: impl FnOnce() -> String) -> Result<&Run, Failed> {
        if holds {
            return Ok(self);
        }
        let stderr: String = self.stderr.lines().take(40).map(|line| format!("\n  {line:.300}")).collect();
        Err(format!("{}\ncommand: {:.600}\n{}; stderr:{stderr}", complaint(), self.command, self.status).into())
    }

    pub fn exits(&self, code: i32) -> Result<&Run, Failed> {
        self.require(self.status.code() == Some(code), || format!("expected status {code}"))
    }

    pub fn dies_of(&self, signal: i32) -> Result<&Run, Failed> {
        self.require(self.status.signal() == Some(signal), || format!("expected signal {signal}"))
    }

    pub fn prints(&self, expected: &str) -> Result<&Run, Failed> {
        self.require(self.stdout == expected, || {
            let (wanted, got): (Vec<_>, Vec<_>) = (expected.split('\n').collect(), self.stdout.split('\n').collect());
            let line = wanted.iter().zip(&got).take_while(|(wanted, got)| wanted == got).count();
            let shown = |lines: &[&str]| lines.get(line).map_or("nothing".to_owned(), |text| format!("{text:?}"));
            format!("stdout differs at line {}\nexpected: {}\n     got: {}", line + 1, shown(&wanted), shown(&got))
        })
    }

    pub fn complains(&self, text: &str) -> Result<&Run, Failed> {
        self.require(self.stderr.contains(text), || format!("expected on stderr: {text:?}"))
    }

    /// A counter of `--stats=json`.
    pub fn counter(&self, name: &str) -> Result<f64, Failed> {
        let stats: Option<serde_json::Value> = self.stderr.lines().last().and_then(|line| line.parse().ok());
        let counter = stats.and_then(|stats| stats[name].as_f64());
        self.require(counter.is_some(), || format!("no counter {name} on the last line of stderr"))?;
        Ok(counter.unwrap_or_default())
    }
}
