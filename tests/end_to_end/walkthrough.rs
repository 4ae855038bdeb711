//! The listings in docs/walkthrough.md are what the engine prints. `FANJET_UPDATE=1` rewrites them.
//!
//! A listing is the fenced block after a line `<!-- listing: NAME -->`.

use std::collections::HashMap;
use std::fs;

use libtest_mimic::Failed;

use crate::Outcome;
use crate::process::{fanjet, run};

crate::tests![listings_are_current];

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const SCRIPT: &str = "examples/walkthrough.js";
/// With a target, the code is the same on every host.
const FLAGS: &str =
    "--jit-eager --trace-opt --trace-deopt --emit bytecode,graph,clif,asm --target x86_64 --filter measure";

fn lines(lines: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    lines.into_iter().map(|line| format!("{}\n", line.as_ref().trim_end())).collect()
}

/// Hides the numbers that may differ between runs: those too large for an offset, and too small for a tag.
fn without_addresses(line: &str) -> String {
    let word = |word: &str| {
        let number = word.trim_end_matches([',', ']']);
        let digits = number.trim_start_matches('-').replace('_', "");
        match digits.strip_prefix("0x").map_or(digits.parse(), |digits| u64::from_str_radix(digits, 16)) {
            Ok(0x1000..0x1_0000_0000_0000) => word.replace(number, "<address>"),
            _ => word.to_owned(),
        }
    };
    line.split(' ').map(word).collect::<Vec<String>>().join(" ")
}

/// An address that happens to be low is moved into half a register.
fn with_whole_register(instruction: String) -> String {
    match instruction.strip_prefix("mov ").and_then(|operands| operands.strip_suffix(", <address>")) {
        Some(register) if register.len() <= 4 => format!("mov r{}, <address>", register[1..].trim_end_matches('d')),
        _ => instruction,
    }
}

/// The blocks that are not cold, without source positions and comments.
fn hot_blocks(clif: &str) -> String {
    let blocks = clif.split("\n\n").skip(1).filter(|block| !block.contains(" cold:"));
    lines(blocks.flat_map(str::lines).map(str::trim).filter(|&line| line != "}").map(|line| {
        let line = line.split_once(';').map_or(line, |(instruction, _)| instruction);
        let line = if line.starts_with('@') { line.split_once(' ').unwrap_or_default().1.trim() } else { line };
        format!("{}{}", if line.starts_with("block") { "" } else { "  " }, without_addresses(line))
    }))
}

/// Machine code with labels for its offsets, which depend on how long the addresses are.
fn with_labels(assembly: &str) -> String {
    let rows: Vec<(&str, &str)> =
        assembly.lines().filter(|line| !line.starts_with(' ')).filter_map(|line| line.split_once("  ")).collect();
    let mentions = |text: &str, offset: &str| text.split([' ', '[', ']']).any(|word| word == offset);
    let targets: Vec<&str> =
        rows.iter().map(|row| row.0).filter(|offset| rows.iter().any(|row| mentions(row.1, offset))).collect();
    let label = |offset: &str| Some(format!("L{}", targets.iter().position(|&target| target == offset)? + 1));
    lines(rows.iter().map(|&(offset, text)| {
        let target = targets.iter().find(|target| mentions(text, target));
        let text = target.and_then(|target| Some(text.replace(target, &label(target)?))).unwrap_or(text.to_owned());
        format!(
            "{:5}{}",
            label(offset).map(|label| label + ":").unwrap_or_default(),
            with_whole_register(without_addresses(&text))
        )
    }))
}

fn listings() -> Result<HashMap<String, String>, Failed> {
    let run = run(fanjet(FLAGS.split(' ')).arg(SCRIPT).current_dir(ROOT));
    run.exits(0)?.complains("[deopt]")?;
    let (traces, dumps): (Vec<&str>, Vec<&str>) =
        run.stderr.lines().partition(|line| line.starts_with("[opt]") || line.starts_with("[deopt]"));
    let (mut listings, mut phases) = (HashMap::new(), Vec::new());
    for dump in format!("\n{}", dumps.join("\n")).split("\n--- ").skip(1) {
        let (heading, body) = dump.split_once('\n').ok_or("a dump is empty")?;
        let (name, _) = heading.split_once(" of ").ok_or("a dump has no name")?;
        let text = match name {
            "Cranelift IR" => hot_blocks(body),
            "x86_64 code" => with_labels(body),
            "bytecode" | "feedback" | "graph" => lines(body.lines()),
            _ => {
                let size = if body.contains('\n') { format!("{} lines", body.lines().count()) } else { body.into() };
                phases.push(format!("{name:28}{size}"));
                lines(body.lines())
            }
        };
        listings.entry(name.to_owned()).or_insert(text);
    }
    // A trace has the script's absolute path.
    let deopts = traces.iter().filter(|line| line.starts_with("[deopt]"));
    let deopts = deopts.filter_map(|line| Some(format!("[deopt] {}", &line[line.rfind(SCRIPT)?..])));
    let source = fs::read_to_string(format!("{ROOT}/{SCRIPT}"))?;
    let others = [
        ("command", format!("fanjet {FLAGS} {SCRIPT}\n")),
        ("source", lines(source.lines().skip_while(|line| line.is_empty() || line.starts_with("//")))),
        ("phases", lines(phases)),
        ("deopt", lines(deopts) + &run.stdout),
    ];
    listings.extend(others.map(|(name, text)| (name.to_owned(), text)));
    Ok(listings)
}

fn listings_are_current() -> Outcome {
    const MARK: &str = "<!-- listing: ";
    let (path, listings) = (format!("{ROOT}/docs/walkthrough.md"), listings()?);
    let page = fs::read_to_string(&path)?;
    let (mut parts, mut stale): (Vec<String>, _) = (page.split(MARK).map(str::to_owned).collect(), String::new());
    for part in &mut parts[1..] {
        let (name, block) = part.split_once(" -->\n```").ok_or("a mark has no block after it")?;
        let (language, block) = block.split_once('\n').ok_or("a block is not closed")?;
        let (old, prose) = block.split_once("```").ok_or("a block is not closed")?;
        let new = listings.get(name).ok_or_else(|| format!("the engine prints no listing named {name}"))?;
        if old != new {
            stale += &format!("{name}:\n{new}");
            *part = format!("{name} -->\n```{language}\n{new}```{prose}");
        }
    }
    if page.matches("```").count() != 2 * (parts.len() - 1) {
        Err("a block has no mark, so nothing checks it".into())
    } else if stale.is_empty() {
        Ok(())
    } else if std::env::var_os("FANJET_UPDATE").is_some() {
        Ok(fs::write(path, parts.join(MARK))?)
    } else {
        Err(format!("listings changed; FANJET_UPDATE=1 accepts them, then read the text around them:\n{stale}").into())
    }
}
