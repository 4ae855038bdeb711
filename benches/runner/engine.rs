//! Running one program on one engine, and measuring the process.

#![allow(unsafe_code)]

use std::io::{self, Read};
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use crate::program::{Kind, Program};

pub struct Engine {
    pub name: String,
    binary: PathBuf,
}

#[derive(Clone, Copy)]
pub struct Measurement {
    /// See `Program::cost`.
    pub cost: f64,
    pub peak_megabytes: f64,
}

impl Measurement {
    pub fn best(earlier: Option<Result<Self, String>>, new: Result<Self, String>) -> Result<Self, String> {
        let new = new?;
        let old = earlier.unwrap_or(Ok(new))?;
        Ok(Measurement { cost: old.cost.min(new.cost), peak_megabytes: old.peak_megabytes.max(new.peak_megabytes) })
    }
}

impl Engine {
    /// Those of the named engines that can be found.
    pub fn installed(names: &[String], fanjet: &Path) -> Result<Vec<Engine>, String> {
        let folders: Vec<_> = std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()).collect();
        let mut engines = Vec::new();
        for name in names {
            let binary = match name.as_str() {
                "fanjet" | "no-jit" => Some(fanjet.to_owned()),
                _ => folders.iter().map(|folder| folder.join(name)).find(|path| path.is_file()),
            };
            match binary {
                Some(binary) => {
                    eprintln!("{name}: {}", binary.display());
                    engines.push(Engine { name: name.clone(), binary });
                }
                None => eprintln!("{name}: not on PATH"),
            }
        }
        if engines.is_empty() { Err("no engine to run".to_owned()) } else { Ok(engines) }
    }

    /// Nothing if this engine cannot run that sort of program.
    pub fn run(&self, program: &Program, patience: Duration) -> Option<Result<Measurement, String>> {
        let mut command = Command::new(&self.binary);
        match (self.name.as_str(), &program.without, program.kind) {
            ("fanjet", Some(pass), _) => command.args(["--disable-pass", pass]),
            // The shells have no `require`.
            (_, Some(_), _) | ("jsc" | "qjs", _, Kind::AreWeFastYet) => return None,
            ("no-jit", ..) => command.arg("--no-jit"),
            _ => &mut command,
        };
        command.arg(&program.file).args(&program.arguments);
        Some(match execute(command, patience) {
            Ok(Finished { status, output, elapsed, peak_megabytes }) => {
                let cost = program.cost(&output, elapsed).filter(|_| status.success());
                cost.map(|cost| Measurement { cost, peak_megabytes }).ok_or(format!("{status}\n{output:.1000}"))
            }
            Err(error) => Err(error.to_string()),
        })
    }
}

struct Finished {
    status: ExitStatus,
    /// Stdout and stderr.
    output: String,
    elapsed: Duration,
    peak_megabytes: f64,
}

fn execute(mut command: Command, patience: Duration) -> io::Result<Finished> {
    let (mut reader, writer) = io::pipe()?;
    command.stdin(Stdio::null()).stdout(writer.try_clone()?).stderr(writer);
    let (sender, closed) = mpsc::channel();
    std::thread::spawn(move || {
        let mut bytes = Vec::new();
        sender.send(reader.read_to_end(&mut bytes).map(|_| String::from_utf8_lossy(&bytes).into_owned()))
    });
    let start = Instant::now();
    let mut child = command.spawn()?;
    // It holds the pipe open.
    drop(command);
    let output = match closed.recv_timeout(patience) {
        Ok(output) => output?,
        Err(RecvTimeoutError::Timeout | RecvTimeoutError::Disconnected) => {
            child.kill().map(|()| "timed out".to_owned())?
        }
    };
    let mut status = 0;
    // SAFETY: all zeros are a valid `rusage`, and the child is ours and has not been waited for.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        (libc::wait4(child.id() as libc::pid_t, &mut status, 0, &mut usage) > 0).then_some(usage)
    };
    let units_per_megabyte = if cfg!(target_os = "macos") { 1 << 20 } else { 1 << 10 };
    let peak_megabytes = usage.ok_or_else(io::Error::last_os_error)?.ru_maxrss as f64 / f64::from(units_per_megabyte);
    Ok(Finished { status: ExitStatus::from_raw(status), output, elapsed: start.elapsed(), peak_megabytes })
}
