//! Finds the test262 files that count for the subset, and reads what each one asks for.

use std::path::Path;
use std::{fs, io};

use serde::Deserialize;

/// The rule in `scope.json`.
#[derive(Deserialize)]
struct Scope {
    folders: Vec<String>,
    exclude_path_parts: Vec<String>,
    exclude_features: Vec<String>,
    exclude_word: String,
}

pub struct Case {
    /// Below the checkout's `test` folder, such as `language/asi/S7.9_A1.js`.
    pub name: String,
    pub text: String,
    /// The harness files to run first.
    pub includes: Vec<String>,
    pub is_module: bool,
    /// It passes only if it prints that it has completed.
    pub is_async: bool,
    /// For each run, whether it is strict.
    pub modes: &'static [bool],
    /// The name of the error that it must end with.
    pub expected_error: Option<String>,
}

/// The items under a key of the front matter, written either in brackets or one to a line.
fn list(front: &str, key: &str) -> Vec<String> {
    let mut lines = front.lines().skip_while(|line| !line.starts_with(key));
    let first = lines.next().map_or("", |line| &line[key.len()..]);
    let parts = [first].into_iter().chain(lines.take_while(|line| line.starts_with([' ', '-'])));
    let items = parts.flat_map(|part| part.split([',', '[', ']'])).map(|item| item.trim().trim_start_matches("- "));
    items.filter(|item| !item.is_empty()).map(str::to_owned).collect()
}

/// The cases whose names start with one of `prefixes`, sorted.
pub fn cases(checkout: &Path, prefixes: &[String]) -> io::Result<Vec<Case>> {
    let scope: Scope = serde_json::from_str(include_str!("scope.json"))?;
    let (mut pending, mut cases) = (scope.folders, Vec::new());
    while let Some(path) = pending.pop() {
        let name = path.trim_start_matches("test/");
        let is_wanted = prefixes.is_empty() || prefixes.iter().any(|prefix| name.starts_with(prefix));
        if !(is_wanted || prefixes.iter().any(|prefix| prefix.starts_with(name))) {
            continue;
        }
        if checkout.join(&path).is_dir() {
            for entry in fs::read_dir(checkout.join(&path))? {
                pending.push(format!("{path}/{}", entry?.file_name().display()));
            }
            continue;
        }
        if !is_wanted || !name.ends_with(".js") || scope.exclude_path_parts.iter().any(|part| path.contains(part)) {
            continue;
        }
        let text = fs::read_to_string(checkout.join(&path))?;
        let front = text.split_once("/*---").and_then(|(_, rest)| rest.split_once("---*/"));
        let front = front.map_or("", |(front, _)| front).replace('\r', "\n");
        let flags = list(&front, "flags:");
        let mut words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
        if list(&front, "features:").iter().any(|feature| scope.exclude_features.contains(feature))
            || words.any(|word| word == scope.exclude_word)
        {
            continue;
        }
        let has = |wanted: &str| flags.iter().any(|flag| flag == wanted);
        let usual = ["assert.js", "sta.js"].into_iter().filter(|_| !has("raw")).map(str::to_owned);
        cases.push(Case {
            name: name.to_owned(),
            includes: usual
                .chain(has("async").then(|| "doneprintHandle.js".to_owned()))
                .chain(list(&front, "includes:"))
                .collect(),
            is_module: has("module"),
            is_async: has("async"),
            modes: match (has("onlyStrict"), has("noStrict") || has("raw") || has("module")) {
                (true, _) => &[true],
                (_, true) => &[false],
                _ => &[false, true],
            },
            expected_error: list(&front, "negative:")
                .iter()
                .find_map(|it| Some(it.strip_prefix("type:")?.trim().into())),
            text,
        });
    }
    cases.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(cases)
}
