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

/// The first instruction in `bytes`, and its length. Constants among the code decode as what they happen to be.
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

/// Rewrites a branch's `$+0x10` as the offset that it leads to.
fn resolve_target(text: &str, base: usize) -> Option<String> {
    let (before, distance) = text.rsplit_once('$')?;
    let magnitude = usize::from_str_radix(distance.get(1..)?.strip_prefix("0x")?, 16).ok()?;
    let target = if distance.starts_with('-') { base.checked_sub(magnitude)? } else { base + magnitude };
    Some(format!("{before}{target:04x}"))
}

pub fn instructions(architecture: Architecture, origins: &[Origin], assembly: &Assembly) -> Vec<Instruction> {
    let (mut instructions, mut offset) = (Vec::new(), 0);
    while offset < assembly.bytes.len() {
        let (text, length) = decode(architecture, &assembly.bytes[offset..]);
        let base = if architecture == Architecture::X86_64 { offset + length } else { offset };
        let span = assembly.origins.get(assembly.origins.partition_point(|(range, _)| range.end as usize <= offset));
        let origin =
            span.filter(|(range, _)| range.start as usize <= offset).map(|&(_, index)| origins[index as usize]);
        instructions.push(Instruction { offset, text: resolve_target(&text, base).unwrap_or(text), origin });
        offset += length;
    }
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
