//! `--allow-fs-write`: a write that leads out of the permitted folder is refused, and changes nothing.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use crate::process::{fanjet, run};
use crate::{Outcome, folder_with};

crate::tests![
    nothing_is_writable_by_default,
    no_way_leads_out,
    links_are_changed_and_not_their_targets,
    folders_can_be_many_absent_or_everywhere,
    what_a_module_lacks_is_named,
];

/// Each is tried with every path of `WAYS_OUT` for `path`.
const WRITES: &[&str] = &[
    "fs.writeFileSync(path, 'x')",
    "fs.appendFileSync(path, 'x')",
    "fs.copyFileSync('out/own', path)",
    "fs.openSync(path, 'r+')",
    "fs.openSync(path, fs.constants.O_TRUNC)",
    "fs.openSync(path, fs.constants.O_CREAT)",
    "await util.promisify(fs.writeFile)(path, 'x')",
    "await fs.promises.open(path, 'a')",
];
/// These act on a link at the end of a path, and do not follow it.
const CHANGES: &[&str] = &[
    "fs.mkdirSync(path)",
    "fs.mkdirSync(path + '/a/b', { recursive: true })",
    "fs.mkdtempSync(path)",
    "fs.renameSync('out/own', path)",
    "fs.renameSync(path, 'out/taken')",
    "fs.unlinkSync(path)",
    "fs.rmdirSync(path)",
    "await fs.promises.rm(path, { recursive: true, force: true })",
];
const WAYS_OUT: &[&str] = &[
    "other/kept",
    "other/new",
    "outer",
    "out/../other/kept",
    "out/absent/../../other/new",
    "out/to-folder/kept",
    "out/to-folder/new",
    "out/to-folder/",
    "out/to-folder/../new",
];
const LINKS_OUT: &[&str] = &["out/to-file", "out/dangling", "out/to-dangling"];

/// A folder in which `out` is to be permitted.
fn layout(name: &str) -> PathBuf {
    let folder = folder_with(name, &[("out/own", b"own"), ("other/kept", b"kept")]);
    for (link, target) in [
        ("out/to-folder", folder.join("other")),
        ("out/to-file", "../other/kept".into()),
        ("out/dangling", "../other/new".into()),
        ("out/to-dangling", "dangling".into()),
        ("out/loop", "loop".into()),
        ("alias", "out".into()),
    ] {
        symlink(target, folder.join(link)).unwrap();
    }
    folder
}

/// Every path under a folder, with the contents of the plain files.
fn listing(folder: &Path) -> Vec<(PathBuf, Vec<u8>)> {
    let mut found = Vec::new();
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let (path, kind) = (entry.path(), entry.file_type().unwrap());
        if kind.is_dir() {
            found.extend(listing(&path));
        }
        let contents = if kind.is_file() { fs::read(&path).unwrap() } else { Vec::new() };
        found.push((path, contents));
    }
    found.sort();
    found
}

/// Tries each action on each path, and requires that all are denied.
fn all_denied(folder: &Path, flags: &[&str], actions: &[&str], paths: &[&str]) -> Outcome {
    let actions: Vec<_> = actions.iter().map(|action| format!("async (path) => {action}")).collect();
    let script = format!(
        "const fs = require('fs'), util = require('util');
        (async () => {{
            for (const action of [{}]) for (const path of {paths:?}) {{
                const error = await action(path).then(() => undefined, (error) => error);
                if (error?.code !== 'ERR_ACCESS_DENIED' || !error.message.includes('--allow-fs-write')) print(action, path, error);
            }}
            fs.writeSync(1, 'done');
        }})()",
        actions.join(", ")
    );
    let before = listing(folder);
    let run = run(fanjet(flags).args(["-e", &script]).current_dir(folder));
    run.exits(0)?.prints("done")?.require(listing(folder) == before, || "the folder changed".to_owned()).map(drop)
}

fn nothing_is_writable_by_default() -> Outcome {
    all_denied(&layout("permission-none"), &[], &[WRITES, CHANGES].concat(), &["out/own", "out/new"])
}

fn no_way_leads_out() -> Outcome {
    let (folder, flags) = (layout("permission-out"), ["--allow-fs-write=out"]);
    all_denied(&folder, &flags, WRITES, &[WAYS_OUT, LINKS_OUT].concat())?;
    all_denied(&folder, &flags, CHANGES, WAYS_OUT)?;
    all_denied(&folder, &flags, &["fs.mkdirSync(path, { recursive: true })"], &["other/new/../../out/new"])
}

fn links_are_changed_and_not_their_targets() -> Outcome {
    let folder = layout("permission-links");
    let script = "const fs = require('fs');
        fs.writeFileSync('alias/new', fs.readFileSync('out/to-file'));
        fs.renameSync('out/new', 'out/to-file');
        print(fs.lstatSync('out/to-file').isFile(), fs.readlinkSync('out/dangling'), fs.lstatSync('out/loop').isSymbolicLink());
        try { fs.writeFileSync('out/loop', '') } catch (error) { print(error.code) }
        fs.rmSync('out', { recursive: true });
        print(fs.readdirSync('.'), fs.readFileSync('other/kept'))";
    let run = run(fanjet(["--allow-fs-write=alias", "-e", script]).current_dir(folder));
    run.exits(0)?.prints("true ../other/new true\nELOOP\nalias,other kept\n").map(drop)
}

fn folders_can_be_many_absent_or_everywhere() -> Outcome {
    let script = "const fs = require('fs'); fs.mkdirSync('new/a', { recursive: true }); fs.unlinkSync('other/kept')";
    for flags in [&["--allow-fs-write=new/", "--allow-fs-write=./other"][..], &["--allow-fs-write=*"]] {
        let folder = layout("permission-many");
        let run = run(fanjet(flags).args(["-e", script]).current_dir(&folder));
        let is_done = folder.join("new/a").is_dir() && !folder.join("other/kept").exists();
        run.exits(0)?.require(is_done, || "the folder did not change".to_owned())?;
    }
    Ok(())
}

fn what_a_module_lacks_is_named() -> Outcome {
    for (call, name) in
        [("require('fs').symlinkSync('a', 'b')", "fs.symlinkSync"), ("require('os').hostname()", "os.hostname")]
    {
        run(&mut fanjet(["-e", call])).exits(1)?.complains(&format!("{name} is outside the subset"))?;
    }
    Ok(())
}
