//! The runtime is built in floors, and a module names none above its own. `Vm` is the only way up.

use std::fs;
use std::path::{Path, PathBuf};

const FLOORS: &[&[&str]] = &[
    &["kind", "value", "heap", "stack"],
    &["string", "symbol", "key", "bigint"],
    &["object", "dependency", "intrinsic"],
    &[
        "function",
        "context",
        "script",
        "bytecode",
        "feedback",
        "realm",
        "call",
        "error",
        "describe",
        "self_hosted",
        "stack_trace",
    ],
    &["conversions", "operators", "promise", "jobs", "module", "eval", "regexp", "proxy"],
    &["interpreter", "tier"],
    &["builtins", "runtime_functions", "tracers"],
];
/// These stand beside the floors.
const OUTSIDE: &[&str] = &["lib", "vm"];
/// The methods of `Vm` that are not in `vm/` belong to these, which any floor may need.
const MAY_EXTEND_VM: &[&str] = &["heap", "stack", "key", "error"];
/// The heap's own kinds; see `kind.rs`.
const HEAP_KINDS: &[&str] = &["Poison", "Filler", "Interior", "Owned"];

struct File {
    path: PathBuf,
    /// The top-level module that it is part of.
    module: String,
    /// Without comments and tests.
    code: String,
}

fn files() -> Vec<File> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let (mut pending, mut files) = (vec![root.clone()], Vec::new());
    while let Some(path) = pending.pop() {
        if path.is_dir() {
            pending.extend(fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path()));
        } else if path.extension().is_some_and(|ending| ending == "rs") && !path.ends_with("tests.rs") {
            let first = path.strip_prefix(&root).unwrap().iter().next().unwrap();
            let module = first.to_string_lossy().trim_end_matches(".rs").to_owned();
            let text = fs::read_to_string(&path).unwrap();
            let lines = text.split("#[cfg(test)]\nmod tests {").next().unwrap().lines();
            let code = lines.map(|line| line.split("//").next().unwrap()).collect::<Vec<_>>().join("\n");
            files.push(File { path, module, code });
        }
    }
    files
}

fn floor_of(module: &str) -> Option<usize> {
    FLOORS.iter().position(|floor| floor.contains(&module))
}

fn first_word(text: &str) -> &str {
    text.trim_start().split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap()
}

/// The modules after each `crate::`, and in a list there.
fn named_modules(code: &str) -> Vec<&str> {
    let mut names = Vec::new();
    for rest in code.split("crate::").skip(1) {
        match rest.strip_prefix('{') {
            Some(list) => names.extend(list.split(';').next().unwrap().split(',').map(first_word)),
            None => names.push(first_word(rest)),
        }
    }
    names
}

#[test]
fn no_floor_names_one_above_it() {
    let mut faults = Vec::new();
    for file in files().iter().filter(|file| !OUTSIDE.contains(&file.module.as_str())) {
        let floor = floor_of(&file.module).unwrap_or_else(|| panic!("{} is on no floor", file.module));
        for name in named_modules(&file.code) {
            if floor_of(name) > Some(floor) {
                faults.push(format!("{} names {name}", file.path.display()));
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn the_check_sees_both_forms_of_import() {
    let code = "use crate::heap::Gc;\nuse crate::{builtins, object::Map};\nlet it = crate::call::invoke();";
    assert_eq!(named_modules(code), ["heap", "builtins", "object", "call"]);
}

#[test]
fn no_method_of_vm_hides_a_dependency() {
    for file in files().iter().filter(|file| file.code.contains("impl Vm ")) {
        assert!(file.module == "vm" || MAY_EXTEND_VM.contains(&file.module.as_str()), "{}", file.path.display());
    }
}

#[test]
fn the_heap_knows_no_kind_of_object() {
    for file in files().iter().filter(|file| file.module == "heap") {
        for kind in file.code.split("Kind::").skip(1).map(first_word) {
            assert!(HEAP_KINDS.contains(&kind), "{} names {kind}", file.path.display());
        }
    }
}
