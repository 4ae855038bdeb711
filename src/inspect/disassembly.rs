//! Machine code as text, with the source that each part came from.

use std::fmt::Write;

use target_lexicon::Architecture;
use yaxpeax_arch::{Decoder, LengthedInstruction, U8Reader};

use crate::backend::Assembly;
use crate::compiler::graph::Origin;
use crate::tiering::Unit;

pub struct Instruction {
    pub offset: usize,
    pub text: String,
    pub origin: Option<Origin>,
}

/// The first instruction in `bytes`, and its length. Tables among the code decode as what they happen to be.
fn decode(architecture: Architecture, bytes: &[u8]) -> (String, usize) {
    if architecture == Architecture::X86_64 {
        let decoded = yaxpeax_x86::long_mode::InstDecoder::default().decode_slice(bytes);
        return decoded.map_or_else(
            |_| (format!(".byte {:#04x}", bytes[0]), 1),
            |it| (it.to_string(), it.len().to_const() as usize),
        );
    }
    let decoded = yaxpeax_arm::armv8::a64::InstDecoder::default().decode(&mut U8Reader::new(bytes));
    (decoded.map_or_else(|_| ".word".to_owned(), |it| it.to_string()), 4)
}

/// Rewrites a relative operand, `$+0x10` or `[rip + 0x10]`, as the offset that it leads to, and gives that too.
fn resolve_target(text: &str, base: usize) -> Option<(String, usize)> {
    let ways = [("$+0x", "", 1), ("$-0x", "", -1), ("[rip + 0x", "[", 1), ("[rip - 0x", "[", -1)];
    ways.into_iter().find_map(|(prefix, bracket, sign)| {
        let (before, rest) = text.split_once(prefix)?;
        let after = rest.trim_start_matches(|c: char| c.is_ascii_hexdigit());
        let distance = isize::from_str_radix(&rest[..rest.len() - after.len()], 16).ok()?;
        let target = base.checked_add_signed(sign * distance)?;
        Some((format!("{before}{bracket}{target:04x}{after}"), target))
    })
}

pub fn instructions(architecture: Architecture, origins: &[Origin], assembly: &Assembly) -> Vec<Instruction> {
    let bytes = &assembly.bytes;
    // After the last instruction that has an origin come perhaps a few more, then padding, then the constants.
    let tail = assembly.origins.last().map_or(0, |(range, _)| range.end as usize);
    let (mut instructions, mut offset, mut constants) = (Vec::new(), 0, bytes.len());
    while offset < constants && (offset < tail || bytes[offset..constants].iter().any(|&byte| byte != 0)) {
        let (mut text, length) = decode(architecture, &bytes[offset..]);
        let base = if architecture == Architecture::X86_64 { offset + length } else { offset };
        if let Some((resolved, target)) = resolve_target(&text, base) {
            if target >= tail && (text.contains("[rip") || text.starts_with("ldr")) {
                constants = constants.min(target);
            }
            text = resolved;
        }
        let span = assembly.origins.get(assembly.origins.partition_point(|(range, _)| range.end as usize <= offset));
        let origin =
            span.filter(|(range, _)| range.start as usize <= offset).map(|&(_, index)| origins[index as usize]);
        instructions.push(Instruction { offset, text, origin });
        offset += length;
    }
    instructions.extend(bytes[constants..].chunks(8).zip((constants..).step_by(8)).map(|(word, offset)| {
        let digits: String = word.iter().rev().map(|byte| format!("{byte:02x}")).collect();
        Instruction { offset, text: format!(".quad 0x{digits}"), origin: None }
    }));
    instructions
}

pub fn listing(architecture: Architecture, unit: &Unit, assembly: &Assembly) -> String {
    const LONGEST_EXCERPT: usize = 100;
    let (mut text, mut shown) = (String::new(), None);
    for instruction in instructions(architecture, &unit.origins, assembly) {
        if let Some(location) = instruction.origin.and_then(|origin| unit.location(origin)) {
            let line = location.source.line_column(location.offset).line;
            if shown.replace(line) != Some(line) {
                let excerpt: String = location.source.line(line).trim().chars().take(LONGEST_EXCERPT).collect();
                let _ = writeln!(text, "      ; {line}: {excerpt}");
            }
        }
        let _ = writeln!(text, "{:04x}  {}", instruction.offset, instruction.text);
    }
    text
}
