//! The REPL on a real terminal.

#![allow(unsafe_code)]

use std::fs::File;
use std::io::Write;
use std::os::fd::{AsRawFd, FromRawFd};
use std::os::unix::process::ExitStatusExt;
use std::ptr::null_mut;
use std::time::Duration;

use crate::Outcome;
use crate::process::{fanjet, finish};

crate::tests![every_way_out_restores_the_terminal];

/// The keyboard's end, and the program's.
fn open_terminal() -> (File, File) {
    let (mut keyboard, mut terminal) = (0, 0);
    // SAFETY: this writes two descriptors, which are then ours.
    unsafe {
        assert_eq!(libc::openpty(&mut keyboard, &mut terminal, null_mut(), null_mut(), null_mut()), 0);
        (File::from_raw_fd(keyboard), File::from_raw_fd(terminal))
    }
}

fn is_raw(terminal: &File) -> bool {
    // SAFETY: the settings are plain data.
    unsafe {
        let mut settings: libc::termios = std::mem::zeroed();
        assert_eq!(libc::tcgetattr(terminal.as_raw_fd(), &mut settings), 0);
        settings.c_lflag & libc::ICANON == 0
    }
}

fn every_way_out_restores_the_terminal() -> Outcome {
    let typed = [".exit\r", "\x04", "void setTimeout(() => process.exit(), 300)\r"].map(|keys| (keys, None));
    for (keys, signal) in typed.into_iter().chain([libc::SIGTERM, libc::SIGHUP].map(|signal| ("", Some(signal)))) {
        let ((mut keyboard, terminal), mut command) = (open_terminal(), fanjet(["-i"]));
        command.env("TERM", "xterm").stdin(terminal.try_clone()?).stdout(terminal.try_clone()?);
        let mut child = command.spawn()?;
        while !is_raw(&terminal) && child.try_wait()?.is_none() {
            std::thread::sleep(Duration::from_millis(5));
        }
        keyboard.write_all(keys.as_bytes())?;
        if let Some(signal) = signal {
            // SAFETY: the process is our child.
            unsafe { libc::kill(child.id() as i32, signal) };
        }
        let run = finish(&command, child);
        let ended_so = run.status.signal() == signal && (signal.is_some() || run.status.success());
        run.require(ended_so && !is_raw(&terminal), || format!("after {keys:?} and {signal:?}"))?;
    }
    Ok(())
}
