//! Reads a pattern that is known to be valid into a tree. `None` leaves the pattern to regress.

use std::ops::Range;
use std::rc::Rc;

use super::set::{DIGITS, LINE_ENDS, SPACES, Set, Span, WORD, complement};
use crate::string::Units;

/// This bounds all recursion over the tree, and over lookarounds while matching.
const MAX_DEPTH: usize = 32;
pub const UNBOUNDED: u32 = u32::MAX;

#[derive(Clone, Copy, PartialEq)]
pub enum Anchor {
    Start,
    End,
    LineStart,
    LineEnd,
    Boundary,
    NoBoundary,
}

#[derive(Clone, Copy)]
pub struct Count {
    pub min: u32,
    pub max: u32,
    pub is_greedy: bool,
}

pub enum Node {
    One(Rc<Set>),
    Anchor(Anchor),
    Reference(usize),
    Sequence(Vec<Node>),
    Choice(Vec<Node>),
    Group(usize, Box<Node>),
    /// `groups` are the numbers of those inside.
    Repeat {
        body: Box<Node>,
        count: Count,
        groups: Range<usize>,
    },
    /// A lookbehind has a fixed width, so it is a lookahead from that far `back`.
    Look {
        body: Box<Node>,
        back: u32,
        is_negated: bool,
    },
}

impl Node {
    pub fn can_be_empty(&self) -> bool {
        match self {
            Node::One(_) => false,
            Node::Anchor(_) | Node::Reference(_) | Node::Look { .. } => true,
            Node::Sequence(parts) => parts.iter().all(Node::can_be_empty),
            Node::Choice(options) => options.iter().any(Node::can_be_empty),
            Node::Group(_, body) => body.can_be_empty(),
            Node::Repeat { body, count, .. } => count.min == 0 || body.can_be_empty(),
        }
    }

    /// The length of every match, if there is one such and no capture could show the direction of matching.
    fn width(&self) -> Option<u32> {
        match self {
            Node::One(_) => Some(1),
            Node::Anchor(_) => Some(0),
            Node::Sequence(parts) => parts.iter().try_fold(0u32, |sum, part| sum.checked_add(part.width()?)),
            Node::Choice(options) => options.iter().map(Node::width).reduce(|a, b| a.filter(|_| a == b))?,
            Node::Repeat { body, count, .. } if count.min == count.max => body.width()?.checked_mul(count.min),
            _ => None,
        }
    }
}

/// The tree, and the number of groups with the whole match counted as one.
pub fn parse(source: Units<'_>, flags: regress::Flags) -> Option<(Node, usize)> {
    // Classes have another grammar under the `v` flag.
    if flags.unicode_sets {
        return None;
    }
    let mut parser = Parser { source, flags, at: 0, groups: 1, highest_reference: 0 };
    let tree = parser.choice(0)?;
    (parser.highest_reference < parser.groups).then_some((tree, parser.groups))
}

/// What can stand in a class.
enum Item {
    Unit(u16),
    Class(Vec<Span>),
}

impl Item {
    fn spans(self) -> Vec<Span> {
        match self {
            Item::Unit(unit) => vec![(unit, unit)],
            Item::Class(spans) => spans,
        }
    }
}

struct Parser<'a> {
    source: Units<'a>,
    flags: regress::Flags,
    at: usize,
    groups: usize,
    highest_reference: usize,
}

impl Parser<'_> {
    fn peek(&self, ahead: usize) -> u8 {
        self.source.ascii_at(self.at + ahead)
    }

    fn eat(&mut self, text: &str) -> bool {
        let found = text.bytes().enumerate().all(|(ahead, byte)| self.peek(ahead) == byte);
        self.at += if found { text.len() } else { 0 };
        found
    }

    /// Reads past the parenthesis that ends it.
    fn choice(&mut self, depth: usize) -> Option<Node> {
        let (mut options, mut parts) = (Vec::new(), Vec::new());
        let joined = |mut nodes: Vec<Node>, join: fn(Vec<Node>) -> Node| match nodes.len() {
            1 => nodes.remove(0),
            _ => join(nodes),
        };
        while self.at < self.source.len() && !self.eat(")") {
            if self.eat("|") {
                options.push(joined(std::mem::take(&mut parts), Node::Sequence));
                continue;
            }
            let (first_group, atom) = (self.groups, self.atom(depth)?);
            parts.push(match self.count() {
                Some(count) => Node::Repeat { body: atom.into(), count, groups: first_group..self.groups },
                None => atom,
            });
        }
        options.push(joined(parts, Node::Sequence));
        Some(joined(options, Node::Choice))
    }

    fn number(&mut self) -> Option<u32> {
        let mut sum: Option<u32> = None;
        while let Some(digit) = char::from(self.peek(0)).to_digit(10) {
            sum = Some(sum.unwrap_or(0).saturating_mul(10).saturating_add(digit));
            self.at += 1;
        }
        sum
    }

    /// The quantifier that is next, if one is. A brace that starts none is left to be an atom.
    fn count(&mut self) -> Option<Count> {
        let (start, sign) = (self.at, self.peek(0));
        self.at += 1;
        let bounds = match sign {
            b'*' => Some((0, UNBOUNDED)),
            b'+' => Some((1, UNBOUNDED)),
            b'?' => Some((0, 1)),
            b'{' => self.number().and_then(|min| {
                let max = if self.eat(",") { self.number().unwrap_or(UNBOUNDED) } else { min };
                self.eat("}").then_some((min, max))
            }),
            _ => None,
        };
        if bounds.is_none() {
            self.at = start;
        }
        bounds.map(|(min, max)| Count { min, max, is_greedy: !self.eat("?") })
    }

    fn atom(&mut self, depth: usize) -> Option<Node> {
        let regress::Flags { multiline, dot_all, icase, .. } = self.flags;
        let one = |spans: &[Span], is_negated: bool| Node::One(Set::new(spans, is_negated, icase).into());
        Some(if self.eat("^") {
            Node::Anchor(if multiline { Anchor::LineStart } else { Anchor::Start })
        } else if self.eat("$") {
            Node::Anchor(if multiline { Anchor::LineEnd } else { Anchor::End })
        } else if self.eat("\\b") {
            Node::Anchor(Anchor::Boundary)
        } else if self.eat("\\B") {
            Node::Anchor(Anchor::NoBoundary)
        } else if self.eat(".") {
            one(if dot_all { &[] } else { LINE_ENDS }, true)
        } else if self.eat("(") {
            self.group(Some(depth + 1).filter(|&depth| depth <= MAX_DEPTH)?)?
        } else if self.eat("[") {
            let is_negated = self.eat("^");
            one(&self.class()?, is_negated)
        } else if self.peek(0) == b'\\' && matches!(self.peek(1), b'1'..=b'9') && !icase {
            self.at += 1;
            let number = self.number()? as usize;
            self.highest_reference = self.highest_reference.max(number);
            Node::Reference(number)
        } else {
            one(&self.item()?.spans(), false)
        })
    }

    fn group(&mut self, depth: usize) -> Option<Node> {
        if let Some(opener) = ["?=", "?!", "?<=", "?<!"].into_iter().find(|opener| self.eat(opener)) {
            let body = self.choice(depth)?;
            let back = if opener.contains('<') { body.width()? } else { 0 };
            return Some(Node::Look { body: body.into(), back, is_negated: opener.ends_with('!') });
        }
        if self.eat("?:") {
            return self.choice(depth);
        }
        if self.eat("?") {
            self.eat("<").then_some(())?;
            self.at = self.source.find(Units::Latin1(b">"), self.at)? + 1;
        }
        self.groups += 1;
        Some(Node::Group(self.groups - 1, self.choice(depth)?.into()))
    }

    fn class(&mut self) -> Option<Vec<Span>> {
        let mut spans = Vec::new();
        while !self.eat("]") {
            let first = self.item()?;
            let last = if self.peek(1) != b']' && self.eat("-") { Some(self.item()?) } else { None };
            match (first, last) {
                (Item::Unit(first), Some(Item::Unit(last))) => spans.push((first <= last).then_some((first, last))?),
                // Next to a class, as in `[\w-.]`, a dash is itself.
                (first, Some(last)) => {
                    spans.extend([first, Item::Unit(b'-'.into()), last].into_iter().flat_map(Item::spans))
                }
                (only, None) => spans.extend(only.spans()),
            }
        }
        Some(spans)
    }

    fn item(&mut self) -> Option<Item> {
        let is_escaped = self.eat("\\");
        let (plain, letter) = (self.source.get(self.at)?, self.peek(0));
        self.at += 1;
        let class = |spans: &[Span]| {
            Some(Item::Class(if letter.is_ascii_uppercase() { complement(spans) } else { spans.to_vec() }))
        };
        let unit = match letter {
            _ if !is_escaped || !letter.is_ascii_alphanumeric() => plain,
            b'd' | b'D' => return class(DIGITS),
            b's' | b'S' => return class(SPACES),
            b'w' | b'W' => return class(WORD),
            b'p' | b'P' if self.flags.unicode && !self.flags.icase => return self.property(),
            b'0' if !self.peek(0).is_ascii_digit() => 0,
            b'x' | b'u' => {
                let digits = if letter == b'x' { 2 } else { 4 };
                self.at += digits;
                self.source.hex_at(self.at - digits, digits)?
            }
            _ => 8 + b"btnvfr".iter().position(|&known| known == letter)? as u16,
        };
        let needs_unicode = (self.flags.icase && unit > 0x7F) || (self.flags.unicode && unit & 0xF800 == 0xD800);
        (!needs_unicode).then_some(Item::Unit(unit))
    }

    /// The Latin-1 part of a `\p{…}`, which is all that a Unicode pattern meets here. regress has the tables.
    fn property(&mut self) -> Option<Item> {
        let start = self.at - 2;
        self.at = self.source.find(Units::Latin1(b"}"), self.at)? + 1;
        let property =
            regress::Regex::with_flags(&format!("{}+", self.source.slice(start..self.at)), self.flags).ok()?;
        let latin1: Vec<u16> = (0..256).collect();
        let runs = property.find_from_utf16(&latin1, 0).map(|run| (run.start() as u16, run.end() as u16 - 1));
        Some(Item::Class(runs.collect()))
    }
}
