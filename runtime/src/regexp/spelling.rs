//! One pass over a source before oxc sees it. It bounds the nesting, numbers the named groups, and respells
//! what oxc cannot take or would misread: lone surrogates, `\c` in a class, octal escapes, escapes in names,
//! and huge counts.

use std::fmt::Write;
use std::ops::Range;

use super::Flags;
use crate::string::Units;

const MAX_LENGTH: usize = 1 << 20;
/// Groups and classes together. oxc and each later step recurse once for a level.
const MAX_DEPTH: usize = 250;
const MAX_GROUPS: usize = 32_767;
/// Looking for duplicates takes quadratic time.
const MAX_NAMES: usize = 10_000;
/// No string is this long, so every larger count means the same.
const HUGE_COUNT: u64 = 1 << 30;

pub struct Spelling {
    pub text: String,
    /// Group 0 is counted.
    pub group_count: usize,
    /// Each name and the number of its group. A name can recur in different alternatives.
    pub names: Vec<(String, usize)>,
}

/// The error says what is wrong.
pub fn respell(source: Units<'_>, flags: Flags) -> Result<Spelling, String> {
    if source.len() > MAX_LENGTH {
        return Err(format!("Longer than the limit of {MAX_LENGTH} characters"));
    }
    // What `\2` and `\k` mean depends on the groups that follow them, so those take a second pass.
    let mut first = Reader::new(source, flags, None);
    first.read()?;
    if !first.has_references {
        return Ok(first.out);
    }
    let mut second = Reader::new(source, flags, Some(&first.out));
    second.read()?;
    Ok(second.out)
}

struct Reader<'a> {
    source: Units<'a>,
    flags: Flags,
    first_pass: Option<&'a Spelling>,
    at: usize,
    out: Spelling,
    /// For the pattern and each open group, the names in its earlier alternatives, as indices.
    open_groups: Vec<Range<usize>>,
    open_classes: usize,
    has_references: bool,
}

impl<'a> Reader<'a> {
    fn new(source: Units<'a>, flags: Flags, first_pass: Option<&'a Spelling>) -> Reader<'a> {
        let out = Spelling { text: String::with_capacity(source.len()), group_count: 1, names: Vec::new() };
        let open_groups = vec![Range::default()];
        Reader { source, flags, first_pass, at: 0, out, open_groups, open_classes: 0, has_references: false }
    }

    fn peek(&self, ahead: usize) -> u8 {
        self.source.ascii_at(self.at + ahead)
    }

    fn copy(&mut self, count: usize) {
        for _ in 0..count {
            let Some((code, length)) = self.source.code_point_at(self.at) else { return };
            match char::from_u32(code) {
                Some(c) => self.out.text.push(c),
                None => self.write_escaped(code),
            }
            self.at += length;
        }
    }

    fn write_escaped(&mut self, code: u32) {
        // Braces keep two lone surrogates from becoming a pair.
        let _ = match self.flags.is_unicode() {
            true => write!(self.out.text, "\\u{{{code:x}}}"),
            false => write!(self.out.text, "\\u{code:04x}"),
        };
    }

    fn replace(&mut self, length: usize, code: u32) {
        self.at += length;
        self.write_escaped(code);
    }

    /// The value and the length of the digits that start this far ahead.
    fn number(&self, ahead: usize, radix: u32, most_digits: usize) -> (u64, usize) {
        let digits = (ahead..).take(most_digits).map_while(|ahead| char::from(self.peek(ahead)).to_digit(radix));
        digits.fold((0, 0), |(sum, length), digit| {
            (sum.saturating_mul(radix.into()).saturating_add(digit.into()), length + 1)
        })
    }

    fn read(&mut self) -> Result<(), String> {
        while self.at < self.source.len() {
            let in_class = self.open_classes > 0;
            match self.peek(0) {
                b'\\' => self.escape()?,
                b'(' if !in_class => self.open_group()?,
                b'{' if !in_class => self.counts(),
                other => {
                    match (other, self.open_groups.as_mut_slice()) {
                        (b'[', _) if !in_class || self.flags.has(b'v') => self.open_classes += 1,
                        (b']', _) if in_class => self.open_classes -= 1,
                        (b'|', [.., earlier]) if !in_class => earlier.end = self.out.names.len(),
                        (b')', [_]) if !in_class => return Err("Unmatched ')'".into()),
                        (b')', _) if !in_class => drop(self.open_groups.pop()),
                        _ => {}
                    }
                    self.copy(1);
                }
            }
            if self.open_groups.len() + self.open_classes > MAX_DEPTH + 1 {
                return Err(format!("Groups nest deeper than the limit of {MAX_DEPTH}"));
            }
        }
        Ok(())
    }

    fn open_group(&mut self) -> Result<(), String> {
        let is_named = self.peek(1) == b'?' && self.peek(2) == b'<' && !b"=!".contains(&self.peek(3));
        if is_named || self.peek(1) != b'?' {
            self.out.group_count += 1;
        }
        if self.out.group_count > MAX_GROUPS + 1 || self.out.names.len() > MAX_NAMES {
            return Err(format!("More groups than the limit of {MAX_GROUPS}, or {MAX_NAMES} with names"));
        }
        self.copy(if is_named { 3 } else { 1 });
        if is_named {
            let name = self.name()?;
            for (index, (other, _)) in self.out.names.iter().enumerate() {
                if *other == name && !self.open_groups.iter().any(|earlier| earlier.contains(&index)) {
                    return Err("Duplicate capture group name".into());
                }
            }
            self.out.names.push((name, self.out.group_count - 1));
        }
        self.open_groups.push(self.out.names.len()..self.out.names.len());
        Ok(())
    }

    /// Copies a group's name, up to its `>`, with the escapes resolved.
    fn name(&mut self) -> Result<String, String> {
        const INVALID: &str = "Invalid capture group name";
        let mut units = Vec::new();
        while self.peek(0) != b'>' {
            let (code, length) = match (self.peek(0), self.peek(1), self.peek(2)) {
                (b'\\', b'u', b'{') => match self.number(3, 16, usize::MAX) {
                    (code @ ..=0x10_FFFF, digits @ 1..) if self.peek(3 + digits) == b'}' => (code as u32, digits + 4),
                    _ => return Err("Invalid Unicode escape".into()),
                },
                (b'\\', b'u', _) => (self.source.hex_at(self.at + 2, 4).ok_or("Invalid Unicode escape")?.into(), 6),
                _ => self.source.code_point_at(self.at).ok_or(INVALID)?,
            };
            match char::from_u32(code) {
                Some(c) if c.is_ascii() && !c.is_ascii_alphanumeric() && c != '$' && c != '_' => {
                    return Err(INVALID.into());
                }
                Some(c) => units.extend_from_slice(c.encode_utf16(&mut [0; 2])),
                None => units.push(code as u16),
            }
            self.at += length;
        }
        let name = String::from_utf16(&units).map_err(|_| INVALID)?;
        self.out.text.push_str(&name);
        Ok(name)
    }

    /// `{2,5}`, or a brace that stands for itself.
    fn counts(&mut self) {
        let (min, min_digits) = self.number(1, 10, usize::MAX);
        let comma = usize::from(self.peek(1 + min_digits) == b',');
        let (max, max_digits) = self.number(1 + min_digits + comma, 10, usize::MAX);
        let length = 1 + min_digits + comma + max_digits;
        if min_digits == 0 || self.peek(length) != b'}' {
            self.copy(1);
            // oxc would take a huge number for a count even so.
            if min.max(max) > HUGE_COUNT && min_digits > 0 && !self.flags.is_unicode() {
                self.replace(1, self.peek(0).into());
            }
            return;
        }
        let _ = write!(self.out.text, "{{{}{}", min.min(HUGE_COUNT), &","[..comma]);
        if max_digits > 0 {
            let _ = write!(self.out.text, "{}", max.min(HUGE_COUNT));
        }
        self.at += length;
    }

    fn escape(&mut self) -> Result<(), String> {
        let (in_class, is_unicode) = (self.open_classes > 0, self.flags.is_unicode());
        let Some((escaped, _)) = self.source.code_point_at(self.at + 1) else {
            return Err("\\ at end of pattern".into());
        };
        match (self.peek(1), self.peek(2)) {
            (b'c', letter) if letter.is_ascii_alphabetic() => self.replace(3, u32::from(letter % 32)),
            (b'c', _) if is_unicode => return Err("Invalid Unicode escape".into()),
            (b'c', other @ (b'0'..=b'9' | b'_')) if in_class => self.replace(3, u32::from(other % 32)),
            (b'c', _) => self.replace(1, b'\\'.into()),
            (b'0'..=b'9', _) => self.digits()?,
            (b'k', b'<') if !in_class => {
                self.has_references = true;
                self.copy(3);
                if self.first_pass.is_some_and(|known| is_unicode || !known.names.is_empty()) {
                    self.name()?;
                }
            }
            (b'x', _) if is_unicode && self.source.hex_at(self.at + 2, 2).is_none() => {
                return Err("Invalid escape".into());
            }
            (b'u' | b'p' | b'P', b'{') if is_unicode => self.copy(3),
            // oxc can drop a backslash that escapes nothing.
            (other, _) if is_unicode && !in_class && !b"^$\\.*+?()[]{}|/bBdDsSwWfnrtvxukpP".contains(&other) => {
                return Err("Invalid escape".into());
            }
            _ if char::from_u32(escaped).is_none() && !is_unicode => self.replace(2, escaped),
            _ => self.copy(2),
        }
        Ok(())
    }

    /// A reference, or else an octal escape or a plain digit.
    fn digits(&mut self) -> Result<(), String> {
        let (number, length) = self.number(1, 10, usize::MAX);
        let is_reference = self.open_classes == 0 && self.peek(1) != b'0';
        self.has_references |= is_reference;
        let is_nul = number == 0 && length == 1;
        if is_nul || (is_reference && self.first_pass.is_none_or(|known| number < known.group_count as u64)) {
            self.copy(1 + length);
            return Ok(());
        }
        if self.flags.is_unicode() {
            return Err(if is_reference { "Invalid escape" } else { "Invalid decimal escape" }.into());
        }
        match self.number(1, 8, if self.peek(1) <= b'3' { 3 } else { 2 }) {
            (_, 0) => self.replace(2, self.peek(1).into()),
            (code, length) => self.replace(1 + length, code as u32),
        }
        Ok(())
    }
}
