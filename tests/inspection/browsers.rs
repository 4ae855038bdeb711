//! Drives the page in real browsers. A browser that is not installed is skipped, with a line on stderr.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::{between, directory, fanjet};

/// Collects what the page would put in the console, for the driver to complain of.
const LISTENER: &str = "<script>const complaints = []; addEventListener('error', (it) => complaints.push(it.message));
    for (const level of ['error', 'warn']) console[level] = (text) => complaints.push(text);</script>";
/// `dump` writes to stdout, and no name is resolved.
const FIREFOX_PREFERENCES: &str =
    "user_pref('browser.dom.window.dump.enabled', true); user_pref('network.dns.disabled', true);";

/// The browser's command, which ends once the page has loaded.
type Browser = fn(&Path) -> Command;

fn chromium(directory: &Path) -> Command {
    let mut chromium = Command::new("chromium");
    chromium.args(["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"]);
    chromium.args(["--disable-background-networking", "--disable-component-update"]);
    chromium.args(["--host-resolver-rules=MAP * ~NOTFOUND", "--enable-logging=stderr", "--dump-dom"]);
    chromium.arg(format!("--user-data-dir={}", directory.join("profile").display()));
    // Chromium refuses to start as root with its sandbox on.
    if fs::metadata(directory).unwrap().uid() == 0 {
        chromium.arg("--no-sandbox");
    }
    chromium
}

fn firefox(directory: &Path) -> Command {
    let profile = directory.join("profile");
    fs::create_dir_all(&profile).unwrap();
    fs::write(profile.join("user.js"), FIREFOX_PREFERENCES).unwrap();
    let mut firefox = Command::new("firefox-esr");
    firefox.env("HOME", directory).args(["--headless", "--no-remote", "--profile"]).arg(profile);
    firefox.arg("--screenshot").arg(directory.join("page.png"));
    firefox
}

/// Presses Ctrl-C once the script has printed a line.
fn interrupt(directory: &Path, arguments: &[&str]) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_fanjet"));
    let mut child = command.current_dir(directory).args(arguments).stdout(Stdio::piped()).spawn().unwrap();
    BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
    // A job started in the background ignores Ctrl-C, and so would its children.
    Command::new("sh").args(["-c", &format!("kill -TERM {}", child.id())]).status().unwrap();
    assert_eq!(child.wait().unwrap().code(), None);
}

/// Writes the report of a run, with a call of one of the driver's functions at its end.
/// A run with no status is interrupted.
fn driven_page(directory: &Path, arguments: &[&str], status: Option<i32>, call: &str) -> PathBuf {
    let arguments = [&["--jit-eager", "--explain", "report.html"], arguments].concat();
    match status {
        Some(status) => drop(fanjet(directory, &arguments, status)),
        None => interrupt(directory, &arguments),
    }
    let path = directory.join("report.html");
    let page = fs::read_to_string(&path).unwrap().replacen("<script", &format!("{LISTENER}<script"), 1);
    fs::write(&path, format!("{page}<script>{} judge(() => {call});</script>", include_str!("driver.js"))).unwrap();
    path
}

fn drive(name: &str, browser: Browser) {
    let directory = directory(name);
    let tour = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/tour.js");
    let filling = "for (const all = []; ; ) all.push(Array(1e5).fill(0))";
    let runs: [(&[&str], Option<i32>, &str); 7] = [
        (&["subject.js"], Some(0), "followDeopt()"),
        (&[tour], Some(0), "followTour()"),
        (&["-e", "throw 1"], Some(1), "expect('#summary', /threw an error/)"),
        (&["-e", "process.exit(7)"], Some(7), "expect('#summary', /called process.exit/)"),
        (&["--timeout", "0.3", "-e", "for (;;);"], Some(3), "expect('#summary', /by its time limit/)"),
        (&["--max-heap", "16", "-e", filling], Some(3), "expect('#summary', /by its heap limit/)"),
        (&["-e", "print(); for (;;);"], None, "expect('#summary', /was interrupted/)"),
    ];
    for (arguments, status, call) in runs {
        let page = driven_page(&directory, arguments, status, call);
        let output = match browser(&directory).arg(format!("file://{}", page.display())).output() {
            // The harness hides what `eprintln!` says in a test that passes.
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => {
                let line = format!("skipping a browser test: {name} is not on PATH\n");
                return std::io::stderr().write_all(line.as_bytes()).unwrap();
            }
            output => output.unwrap(),
        };
        let (out, log) = (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
        assert!(!log.contains(":CONSOLE"), "{log}");
        assert_eq!(between(&out, "<title>", "</title>"), Some("passed"), "{call}: {log}");
    }
}

#[test]
fn the_page_works_in_chromium() {
    drive("chromium", chromium);
}

#[test]
fn the_page_works_in_firefox() {
    drive("firefox", firefox);
}
