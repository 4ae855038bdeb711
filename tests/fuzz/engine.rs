//! Runs the engine under test, one command line at a time, and never waits for ever.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

/// What `fanjet --batch` writes after a run's output, and before its status.
const END_OF_RUN: u8 = 0xFF;
/// The engine's status when it meets its heap or time limit.
pub const LIMIT: i32 = 3;

pub struct Run {
    /// `None` if it took too long.
    pub status: Option<ExitStatus>,
    /// Stdout and stderr together.
    pub output: String,
}

impl Run {
    pub fn code(&self) -> Option<i32> {
        self.status?.code()
    }

    /// The status, and the last of the output.
    pub fn ending(&self) -> String {
        let lines: Vec<_> = self.output.lines().map(|line| format!("\n  {line:.200}")).collect();
        let status = self.status.map_or("a hang".to_owned(), |status| status.to_string());
        format!("ended with {status}{}", lines[lines.len().saturating_sub(8)..].concat())
    }
}

struct Process {
    child: Child,
    /// The output of each run, with its status unless the process ended instead.
    runs: Receiver<(Vec<u8>, Option<u8>)>,
}

impl Process {
    fn start(mut command: Command, stdin: Stdio) -> Process {
        let (reader, writer) = std::io::pipe().expect("the system has a pipe");
        command.stdin(stdin).stdout(writer.try_clone().expect("a pipe can be shared")).stderr(writer);
        let child = command.spawn().unwrap_or_else(|error| panic!("cannot start {command:?}: {error}"));
        let (mut reader, (sender, runs)) = (BufReader::new(reader), channel());
        std::thread::spawn(move || {
            loop {
                let mut output = Vec::new();
                let _ = reader.read_until(END_OF_RUN, &mut output);
                let status = output.pop_if(|last| *last == END_OF_RUN).and_then(|_| {
                    let mut status = [0];
                    std::io::Read::read_exact(&mut reader, &mut status).ok().map(|()| status[0])
                });
                if sender.send((output, status)).is_err() || status.is_none() {
                    break;
                }
            }
        });
        Process { child, runs }
    }

    /// Waits in short steps, so that time spent stopped by job control counts as just one of them.
    fn next_run(&mut self, seconds: u32) -> Run {
        let Some((output, code)) = (0..seconds).find_map(|_| self.runs.recv_timeout(Duration::from_secs(1)).ok())
        else {
            return Run { status: None, output: String::new() };
        };
        let status = code.map(|code| ExitStatus::from_raw(i32::from(code) << 8)).or_else(|| self.child.wait().ok());
        Run { status, output: String::from_utf8_lossy(&output).into_owned() }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = (self.child.kill(), self.child.wait());
    }
}

pub struct Engine {
    /// The runner, if there is one, and the binary.
    words: Vec<String>,
    batch: Option<Process>,
}

impl Engine {
    pub fn new(runner: &str, binary: &str) -> Engine {
        Engine { words: runner.split_whitespace().chain([binary]).map(str::to_owned).collect(), batch: None }
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(&self.words[0]);
        command.args(&self.words[1..]).args(arguments);
        command
    }

    /// Runs in a process of its own.
    pub fn run_alone(&self, arguments: &[&str], seconds: u32) -> Run {
        Process::start(self.command(arguments), Stdio::null()).next_run(seconds)
    }

    /// Runs in a new engine, but in the process of the last run if that went well.
    pub fn run(&mut self, arguments: &[&str], seconds: u32) -> Run {
        let mut batch = self.batch.take().unwrap_or_else(|| {
            let mut command = self.command(&["--batch"]);
            // Otherwise glibc gives each engine's memory back, and the next one faults it in again.
            command.env("MALLOC_TRIM_THRESHOLD_", "268435456").env("MALLOC_MMAP_THRESHOLD_", "33554432");
            Process::start(command, Stdio::piped())
        });
        // If the process has died, its status says more than this error would.
        let _ = batch.child.stdin.as_mut().expect("it is piped").write_all((arguments.join("\t") + "\n").as_bytes());
        let run = batch.next_run(seconds);
        self.batch = (run.code() == Some(0)).then_some(batch);
        run
    }
}
