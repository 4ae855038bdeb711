//! Stdout and stderr, kept in order.
//!
//! The first writes go straight out. A script that prints a lot then gets a buffer, and a thread that
//! flushes it, so that its last lines appear even while it computes.

use std::fs::File;
use std::io::{self, ErrorKind, Write};
use std::os::fd::AsFd;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

const DIRECT_WRITES: u32 = 1000;
const BUFFER_SIZE: usize = 64 << 10;
const FLUSH_INTERVAL: Duration = Duration::from_millis(30);

#[derive(Default)]
pub(crate) struct Output(Mutex<State>);

#[derive(Default)]
struct State {
    mode: Mode,
    writes: u32,
    buffer: Vec<u8>,
    /// Stdout without the standard library's own line buffer.
    file: Option<File>,
    error: Option<io::Error>,
    /// The script left a line of stderr unfinished.
    stderr_is_mid_line: bool,
}

#[derive(Default, PartialEq)]
enum Mode {
    #[default]
    Direct,
    AlwaysDirect,
    Buffered,
}

impl State {
    fn flush(&mut self) {
        if self.error.is_none() && !self.buffer.is_empty() {
            self.error = self.send().err();
        }
        self.buffer.clear();
        self.buffer.shrink_to(2 * BUFFER_SIZE);
    }

    fn send(&mut self) -> io::Result<()> {
        let file = match &mut self.file {
            Some(file) => file,
            none => none.insert(io::stdout().as_fd().try_clone_to_owned()?.into()),
        };
        write_patiently(file, &self.buffer)
    }
}

/// As `write_all`, but it waits for a pipe that the parent left non-blocking.
fn write_patiently(to: &mut impl Write, mut bytes: &[u8]) -> io::Result<()> {
    while !bytes.is_empty() {
        match to.write(bytes) {
            Ok(0) => return Err(ErrorKind::WriteZero.into()),
            Ok(count) => bytes = &bytes[count..],
            Err(error) if error.kind() == ErrorKind::WouldBlock => std::thread::sleep(Duration::from_millis(1)),
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
    Ok(())
}

impl Output {
    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// For when others write to the same terminal or file, behind this buffer's back.
    pub fn never_buffer(&self) {
        self.state().mode = Mode::AlwaysDirect;
    }

    /// Counts a write, and tells whether it is the one that makes buffering worth its threads.
    pub(super) fn starts_buffering(self: &Arc<Self>) -> bool {
        let mut state = self.state();
        state.writes = state.writes.saturating_add(1);
        if state.mode != Mode::Direct || state.writes != DIRECT_WRITES {
            return false;
        }
        let output = self.clone();
        let flush_forever = move || {
            loop {
                std::thread::sleep(FLUSH_INTERVAL);
                output.flush();
            }
        };
        if std::thread::Builder::new().stack_size(64 << 10).spawn(flush_forever).is_ok() {
            state.mode = Mode::Buffered;
        }
        state.mode == Mode::Buffered
    }

    /// Whether stdout still takes text.
    pub(super) fn write_stdout(&self, bytes: &[u8]) -> bool {
        let mut state = self.state();
        state.buffer.extend_from_slice(bytes);
        if state.mode != Mode::Buffered || state.buffer.len() >= BUFFER_SIZE {
            state.flush();
        }
        state.error.is_none()
    }

    /// Writes the script's own text. There is nowhere to report a failure.
    pub(super) fn write_script_stderr(&self, bytes: impl AsRef<[u8]>) {
        let (mut state, bytes) = (self.state(), bytes.as_ref());
        state.flush();
        let _ = write_patiently(&mut io::stderr(), bytes);
        state.stderr_is_mid_line = bytes.last().map_or(state.stderr_is_mid_line, |&last| last != b'\n');
    }

    /// Writes a report, starting on a line of its own.
    pub fn write_stderr(&self, text: &str) {
        if self.state().stderr_is_mid_line {
            self.write_script_stderr("\n");
        }
        self.write_script_stderr(text);
    }

    pub fn complain(&self, message: &str) {
        self.write_stderr(&format!("fanjet: {message}\n"));
    }

    pub(super) fn flush(&self) {
        self.state().flush();
    }

    /// Why output was lost. A reader that went away has lost nothing that it wanted.
    pub(super) fn failure(&self) -> Option<String> {
        let state = self.state();
        let error = state.error.as_ref().filter(|error| error.kind() != ErrorKind::BrokenPipe)?;
        Some(format!("cannot write to stdout: {error}"))
    }
}
