//! Everything that is tested through the `fanjet` binary. See docs/testing.md.

mod command_line;
mod limits;
mod optimizer;
mod passes;
mod permission;
mod process;
mod profile;
mod regexp;
mod scripts;
mod terminal;
mod walkthrough;

use libtest_mimic::{Arguments, Failed, Trial};

type Outcome = Result<(), Failed>;
type Test = (&'static str, fn() -> Outcome);

/// Lists functions as tests.
macro_rules! tests {
    ($($name:ident),* $(,)?) => {
        pub const TESTS: &[crate::Test] = &[$((stringify!($name), $name)),*];
    };
}
use tests;

/// A job started in the background ignores Ctrl-C, and so would every child that a test sends it to.
#[allow(unsafe_code)]
fn stop_ignoring_ctrl_c() {
    // SAFETY: this only restores a default, before any other thread exists.
    unsafe { libc::signal(libc::SIGINT, libc::SIG_DFL) };
}

fn main() {
    stop_ignoring_ctrl_c();
    let mut trials = scripts::trials();
    trials.extend(passes::trials());
    for (area, tests) in [
        ("command_line", command_line::TESTS),
        ("limits", limits::TESTS),
        ("profile", profile::TESTS),
        ("optimizer", optimizer::TESTS),
        ("regexp", regexp::TESTS),
        ("permission", permission::TESTS),
        ("terminal", terminal::TESTS),
        ("walkthrough", walkthrough::TESTS),
    ] {
        trials.extend(tests.iter().map(|&(name, test)| Trial::test(format!("{area}::{name}"), test)));
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit()
}

/// A new folder with these files in it, under Cargo's folder for test data.
fn folder_with(name: &str, files: &[(&str, &[u8])]) -> std::path::PathBuf {
    let folder = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    let _ = std::fs::remove_dir_all(&folder);
    for (file, bytes) in files {
        let path = folder.join(file);
        std::fs::create_dir_all(path.parent().unwrap()).and_then(|()| std::fs::write(path, bytes)).unwrap();
    }
    folder.canonicalize().unwrap()
}
