//! Compiled patterns, the choice of a matcher for each, and what it takes to run regress safely.

use std::ops::Range;

use super::Found;
use super::backtrack::{Abandoned, Program, Request};
use crate::string::Units;

/// regress recurses once for each of these.
const MAX_DEPTH: usize = 250;
const MAX_ALTERNATIVES: usize = 20_000;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Flags(u8);

impl Flags {
    /// In the order in which `flags` lists them.
    pub const NAMES: [(u8, &str); 8] = [
        (b'd', "hasIndices"),
        (b'g', "global"),
        (b'i', "ignoreCase"),
        (b'm', "multiline"),
        (b's', "dotAll"),
        (b'u', "unicode"),
        (b'v', "unicodeSets"),
        (b'y', "sticky"),
    ];

    #[inline(always)]
    fn bit(letter: u8) -> u8 {
        Self::NAMES.iter().position(|&(known, _)| known == letter).map_or(0, |index| 1 << index)
    }

    pub fn parse(text: Units<'_>) -> Option<Flags> {
        let add = |flags: u8, bit: u8| (bit != 0 && flags & bit == 0).then_some(flags | bit);
        let flags = Flags((0..text.len()).map(|at| Self::bit(text.ascii_at(at))).try_fold(0, add)?);
        (!(flags.has(b'u') && flags.has(b'v'))).then_some(flags)
    }

    #[inline(always)]
    pub fn has(self, letter: u8) -> bool {
        self.0 & Self::bit(letter) != 0
    }

    pub fn is_unicode(self) -> bool {
        self.has(b'u') || self.has(b'v')
    }
}

/// What one pass over a pattern tells, whether or not it is valid.
#[derive(Default)]
struct Outline {
    depth: usize,
    alternatives: usize,
    groups: usize,
    names: Vec<(Vec<u16>, usize)>,
    /// Where the names of groups stand, and whether each is in a `\k<…>`.
    name_spans: Vec<(Range<usize>, bool)>,
    highest_reference: usize,
    /// Whether every alternative starts with `^`.
    is_anchored: bool,
    /// As in `\b*`, which regress lets through.
    repeats_boundary: bool,
}

impl Outline {
    fn stays_put(&self, flags: Flags) -> bool {
        flags.has(b'y') || (self.is_anchored && !flags.has(b'm'))
    }

    fn of(source: Units<'_>, flags: Flags) -> Outline {
        let mut outline = Outline { is_anchored: source.ascii_at(0) == b'^', ..Outline::default() };
        let (mut at, mut depth, mut classes) = (0, 0, 0);
        while at < source.len() {
            at += 1;
            match source.ascii_at(at - 1) {
                b'\\' => {
                    let digits = (at..at + 6).map_while(|at| char::from(source.ascii_at(at)).to_digit(10));
                    let reference = digits.fold(0, |sum, digit| 10 * sum + digit as usize);
                    outline.highest_reference = outline.highest_reference.max(reference);
                    if classes == 0 && source.has_at(at, Units::Latin1(b"k<")) {
                        let is_in_name = |&at: &usize| at < source.len() && !b"<>".contains(&source.ascii_at(at));
                        let end = at + 2 + (at + 2..).take_while(is_in_name).count();
                        outline.name_spans.extend((source.ascii_at(end) == b'>').then_some((at + 2..end, true)));
                    }
                    let is_boundary = classes == 0 && matches!(source.ascii_at(at), b'b' | b'B');
                    outline.repeats_boundary |= is_boundary && is_quantifier(source, at + 1);
                    at += 1;
                }
                b'[' if classes == 0 || flags.has(b'v') => classes += 1,
                b']' if classes > 0 => classes -= 1,
                b'|' => {
                    outline.alternatives += 1;
                    outline.is_anchored &= depth + classes > 0 || source.ascii_at(at) == b'^';
                }
                b'(' if classes == 0 => {
                    depth += 1;
                    let is_named = source.has_at(at, Units::Latin1(b"?<")) && !b"=!".contains(&source.ascii_at(at + 2));
                    outline.groups += usize::from(is_named || source.ascii_at(at) != b'?');
                    if is_named {
                        let end = source.find(Units::Latin1(b">"), at).unwrap_or(source.len());
                        outline.names.push((group_name(source.slice(at + 2..end)), outline.groups));
                        outline.name_spans.push((at + 2..end, false));
                        at = end;
                    }
                }
                b')' if classes == 0 && depth > 0 => depth -= 1,
                _ => {}
            }
            outline.depth = outline.depth.max(depth + classes);
        }
        outline
    }

    /// The source as regress has to see it. It needs whole code points in names, and follows a
    /// reference to only one group of a name. At most one of them has matched, so all can be listed.
    fn code_points(&self, source: Units<'_>, flags: Flags) -> Vec<u32> {
        let plain = |part: Units<'_>| -> Vec<u32> {
            if flags.is_unicode() { part.code_points().collect() } else { part.iter().map(u32::from).collect() }
        };
        let (mut all, mut at) = (Vec::new(), 0);
        for (span, is_reference) in self.name_spans.iter().filter(|_| !self.names.is_empty()) {
            if span.start < at + "(?<".len() {
                continue;
            }
            let name = source.slice(span.clone());
            let wanted = is_reference.then(|| group_name(name));
            let groups = self.names.iter().filter(|(name, _)| Some(name) == wanted.as_ref());
            let references: Vec<_> = groups.map(|(_, group)| format!("\\{group}")).collect();
            if references.len() > 1 {
                all.extend(plain(source.slice(at..span.start - "\\k<".len())));
                all.extend(format!("(?:{})", references.concat()).bytes().map(u32::from));
                at = span.end + 1;
            } else {
                all.extend(plain(source.slice(at..span.start)).into_iter().chain(name.code_points()));
                at = span.end;
            }
        }
        all.extend(plain(source.skip(at)));
        all
    }
}

fn is_quantifier(source: Units<'_>, at: usize) -> bool {
    let after_bounds = || (at + 1..).map(|at| source.ascii_at(at)).find(|&byte| !byte.is_ascii_digit() && byte != b',');
    match source.ascii_at(at) {
        b'{' => source.ascii_at(at + 1).is_ascii_digit() && after_bounds() == Some(b'}'),
        byte => b"*+?".contains(&byte),
    }
}

/// A name with its `\u` escapes resolved.
fn group_name(text: Units<'_>) -> Vec<u16> {
    let (mut name, mut at) = (Vec::new(), 0);
    while at < text.len() {
        if text.has_at(at, Units::Latin1(b"\\u{")) {
            let end = text.find(Units::Latin1(b"}"), at).unwrap_or(text.len());
            let code = u32::from_str_radix(&text.slice(at + 3..end).to_string(), 16).ok().and_then(char::from_u32);
            name.extend(&*code.unwrap_or_default().encode_utf16(&mut [0; 2]));
            at = end + 1;
        } else {
            let escaped = text.hex_at(at + 2, 4).filter(|_| text.ascii_at(at) == b'\\');
            name.push(escaped.unwrap_or(text.at(at)));
            at += if escaped.is_some() { 6 } else { 1 };
        }
    }
    name
}

enum Matcher {
    /// The source is plain text, to be searched for.
    Text(Vec<u16>),
    Search(regress::Regex),
    /// regress only searches. This is `(?:source)|()`, which matches on the spot, by its last group if the source fails.
    OnTheSpot(regress::Regex),
}

pub struct Pattern {
    matcher: Matcher,
    /// Takes the place of regress where it can.
    program: Option<Program>,
    /// Whether a match can only be where the search starts.
    stays_put: bool,
    pub flags: Flags,
    /// Each name and the number of its group. A name can recur in different alternatives.
    pub names: Vec<(Vec<u16>, usize)>,
}

impl Pattern {
    /// The error is the message of a `SyntaxError`.
    pub fn new(source: Units<'_>, flags: Flags) -> Result<Pattern, String> {
        let outline = Outline::of(source, flags);
        let matcher = if outline.depth > MAX_DEPTH {
            Err(format!("Groups nest deeper than the limit of {MAX_DEPTH}"))
        } else if outline.alternatives > MAX_ALTERNATIVES {
            Err(format!("More alternatives than the limit of {MAX_ALTERNATIVES}"))
        } else if outline.repeats_boundary {
            Err("Nothing to repeat".to_owned())
        } else if outline.depth <= 4 && outline.alternatives <= 32 {
            Matcher::new(source, flags, &outline)
        } else {
            let stack =
                corosensei::stack::DefaultStack::new((1 << 20) + (outline.depth << 16) + (outline.alternatives << 11));
            let stack = stack.map_err(|_| "Regular expression too large".to_owned());
            stack.and_then(|stack| corosensei::on_stack(stack, || Matcher::new(source, flags, &outline)))
        };
        let (stays_put, names) = (outline.stays_put(flags), outline.names);
        matcher.map(|(matcher, program)| Pattern { matcher, program, stays_put, flags, names }).map_err(|reason| {
            let letters: String = Flags::NAMES.iter().filter(|it| flags.has(it.0)).map(|it| char::from(it.0)).collect();
            format!("Invalid regular expression: /{}/{letters}: {reason}", source.slice(0..source.len().min(1000)))
        })
    }

    pub fn program_bytes(&self) -> usize {
        self.program.as_ref().map_or(0, Program::outside_bytes)
    }

    /// Whether there is a match from the start on, or only at the start if the pattern is sticky. If
    /// Latin-1 text has to go to regress, `widened` is to call `find_wide` with it as UTF-16.
    #[inline]
    pub fn find(
        &self,
        request: Request<'_>,
        found: &mut Found,
        widened: impl FnOnce(&[u8], &mut Found) -> bool,
    ) -> Result<bool, Abandoned> {
        let Request { text, start, .. } = request;
        if let Some(program) = &self.program
            && (matches!(text, Units::Latin1(_)) || !self.flags.is_unicode())
        {
            return program.find(request, self.stays_put, found);
        }
        Ok(match (&self.matcher, text) {
            (Matcher::Text(part), _) => {
                let part = Units::Utf16(part);
                let at =
                    if self.stays_put { text.has_at(start, part).then_some(start) } else { text.find(part, start) };
                at.inspect(|&at| found.set_groups([Some(at..at + part.len())])).is_some()
            }
            (_, Units::Latin1(bytes)) => widened(bytes, found),
            (_, Units::Utf16(wide)) => self.find_wide(wide, start, found),
        })
    }

    /// Runs regress.
    pub fn find_wide(&self, wide: &[u16], start: usize, found: &mut Found) -> bool {
        let (Matcher::Search(regex) | Matcher::OnTheSpot(regex)) = &self.matcher else { return false };
        let first = if self.flags.is_unicode() {
            // A position inside a surrogate pair stands for the pair.
            let inside_pair = start > 0 && matches!(Units::Utf16(wide).code_point_at(start - 1), Some((_, 2)));
            regex.find_from_utf16(wide, start - usize::from(inside_pair)).next()
        } else {
            regex.find_from_ucs2(wide, start).next()
        };
        let Some(regress::Match { range, mut captures, .. }) = first else { return false };
        let failed = match self.matcher {
            Matcher::OnTheSpot(_) => captures.pop().flatten().is_some(),
            _ => self.flags.has(b'y') && range.start > start,
        };
        found.set_groups(std::iter::once(Some(range)).chain(captures));
        !failed
    }
}

impl Matcher {
    fn new(source: Units<'_>, flags: Flags, outline: &Outline) -> Result<(Matcher, Option<Program>), String> {
        if let Some(text) = plain_text(source).filter(|_| !flags.has(b'i')) {
            return Ok((Matcher::Text(text), None));
        }
        let mut code_points = outline.code_points(source, flags);
        let options = regress::Flags {
            icase: flags.has(b'i'),
            multiline: flags.has(b'm'),
            dot_all: flags.has(b's'),
            unicode: flags.is_unicode(),
            unicode_sets: flags.has(b'v'),
            no_opt: false,
        };
        let compile = |code_points: &[u32]| {
            regress::Regex::from_unicode(code_points.iter().copied(), options)
                .map_err(|error| reword(error.text, source))
        };
        let (regex, program) = (compile(&code_points)?, Program::new(source, options));
        let needs_regress = program.is_none() || flags.is_unicode();
        // One more group could turn an octal escape into a reference to it.
        if !needs_regress || !outline.stays_put(flags) || outline.highest_reference > outline.groups {
            return Ok((Matcher::Search(regex), program));
        }
        code_points.splice(..0, "(?:".bytes().map(u32::from));
        code_points.extend(")|()".bytes().map(u32::from));
        Ok((compile(&code_points).map_or(Matcher::Search(regex), Matcher::OnTheSpot), program))
    }
}

/// The one text that `source` matches, if it uses no operator.
fn plain_text(source: Units<'_>) -> Option<Vec<u16>> {
    const SYNTAX: &[u8] = b"^$\\.*+?()[]{}|";
    let (mut text, mut at) = (Vec::new(), 0);
    while at < source.len() {
        let (unit, length) = match (source.ascii_at(at), source.ascii_at(at + 1)) {
            (b'\\', b'n') => (b'\n'.into(), 2),
            (b'\\', b'r') => (b'\r'.into(), 2),
            (b'\\', b't') => (b'\t'.into(), 2),
            (b'\\', escaped) if escaped == b'/' || SYNTAX.contains(&escaped) => (escaped.into(), 2),
            (byte, _) if SYNTAX.contains(&byte) || source.at(at) & 0xF800 == 0xD800 => return None,
            _ => (source.at(at), 1),
        };
        text.push(unit);
        at += length;
    }
    Some(text)
}

/// The words that node has for the commonest mistakes.
fn reword(reason: String, source: Units<'_>) -> String {
    let count = |bracket: u8| source.iter().filter(|&unit| unit == bracket.into()).count();
    match &*reason {
        "Unbalanced parenthesis" if count(b')') > count(b'(') => "Unmatched ')'",
        "Unbalanced parenthesis" => "Unterminated group",
        "Unbalanced bracket" | "Unbalanced class set bracket" => "Unterminated character class",
        "Invalid atom character" | "Quantifier not allowed here" | "Invalid braced quantifier" => "Nothing to repeat",
        "Invalid quantifier" => "numbers out of order in {} quantifier",
        "Incomplete escape" | "Unterminated escape" => "\\ at end of pattern",
        "Invalid character escape" => "Invalid escape",
        "Invalid unicode escape" => "Invalid Unicode escape",
        "Invalid group modifier" => "Invalid group",
        "Invalid token at named capture group identifier" => "Invalid capture group name",
        "Invalid character range" => "Invalid character class",
        reason if reason.starts_with("Range values reversed") => "Range out of order in character class",
        _ => return reason,
    }
    .to_owned()
}
