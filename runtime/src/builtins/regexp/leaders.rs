//! Which characters a match can start with. regress tries every position, and each call to it allocates.

use std::ops::Range;

use crate::string::Units;

/// A pattern with more leading atoms is unlikely to rule much out.
const MAX_ATOMS: usize = 64;

pub struct Leaders {
    /// For Latin-1. Any other unit may start a match.
    table: [bool; 256],
    /// If the whole pattern is one atom, or one atom and `+`: the most units that it takes.
    longest_run: Option<usize>,
}

impl Leaders {
    /// For a valid pattern that cannot match nothing, and whose syntax is all of the common sort.
    pub fn of(source: Units<'_>, options: regress::Flags) -> Option<Leaders> {
        let mut reader = Reader { source, at: 0, atoms: Vec::new() };
        if options.unicode_sets || reader.alternatives(true)? || reader.atoms.len() > MAX_ATOMS {
            return None;
        }
        // regress says what the atoms mean, under these flags.
        let atoms: Vec<String> = reader.atoms.iter().map(|atom| source.slice(atom.clone()).to_string()).collect();
        let any_atom = regress::Regex::with_flags(&atoms.join("|"), options).ok()?;
        let (latin1, mut table) = (std::array::from_fn::<u16, 256, _>(|unit| unit as u16), [false; 256]);
        any_atom.find_from_ucs2(&latin1, 0).for_each(|found| table[found.start()] = true);
        let longest_run = match &reader.atoms[..] {
            [atom] if *atom == (0..source.len()) => Some(1),
            [atom] if *atom == (0..source.len() - 1) && source.ascii_at(atom.end) == b'+' => Some(usize::MAX),
            _ => None,
        };
        Some(Leaders { table, longest_run })
    }

    /// The first place in `text` where a match may start.
    #[inline]
    pub fn first_in(&self, text: Units<'_>) -> Option<usize> {
        match text {
            Units::Latin1(bytes) => bytes.iter().position(|&byte| self.table[usize::from(byte)]),
            Units::Utf16(units) => units.iter().position(|&unit| self.table.get(usize::from(unit)) != Some(&false)),
        }
    }

    /// The length of the match at such a place, if the table alone decides it.
    #[inline]
    pub fn run_length(&self, text: Units<'_>) -> Option<usize> {
        let (Units::Latin1(bytes), Some(most)) = (text, self.longest_run) else { return None };
        Some(bytes.iter().take(most).take_while(|&&byte| self.table[usize::from(byte)]).count())
    }
}

/// Each method says whether what it read can match nothing, or gives up. `leads` says that all
/// before it can, so that its atoms count.
struct Reader<'a> {
    source: Units<'a>,
    at: usize,
    atoms: Vec<Range<usize>>,
}

impl Reader<'_> {
    fn next(&mut self) -> Option<u8> {
        self.at += 1;
        Some(self.source.ascii_at(self.at - 1)).filter(u8::is_ascii)
    }

    fn eat(&mut self, text: &str) -> bool {
        let found = self.source.has_at(self.at, Units::Latin1(text.as_bytes()));
        self.at += if found { text.len() } else { 0 };
        found
    }

    fn alternatives(&mut self, leads: bool) -> Option<bool> {
        let (mut any_is_empty, mut is_empty) = (false, true);
        while self.at < self.source.len() && !self.eat(")") {
            if self.eat("|") {
                (any_is_empty, is_empty) = (any_is_empty || is_empty, true);
            } else {
                is_empty &= self.atom(leads && is_empty)? | self.quantifier()?;
            }
        }
        Some(any_is_empty || is_empty)
    }

    fn atom(&mut self, leads: bool) -> Option<bool> {
        let start = self.at;
        match self.next()? {
            b'^' | b'$' => return Some(true),
            b'(' => return self.group(leads),
            b'{' => return None,
            b'[' => {
                while !self.eat("]") {
                    self.eat("\\");
                    self.next()?;
                }
            }
            b'\\' => match self.next()? {
                b'b' | b'B' => return Some(true),
                letter if letter.is_ascii_alphanumeric() && !b"dDsSwWfnrtv".contains(&letter) => return None,
                _ => {}
            },
            _ => {}
        }
        self.atoms.extend(leads.then_some(start..self.at));
        Some(false)
    }

    fn group(&mut self, leads: bool) -> Option<bool> {
        if ["?=", "?!", "?<=", "?<!"].into_iter().any(|lookaround| self.eat(lookaround)) {
            return self.alternatives(false).map(|_| true);
        }
        if self.eat("?<") {
            while self.next()? != b'>' {}
        } else if !self.eat("?:") && self.eat("?") {
            return None;
        }
        self.alternatives(leads)
    }

    fn quantifier(&mut self) -> Option<bool> {
        let allows_none = match self.source.ascii_at(self.at) {
            b'*' | b'?' | b'+' => self.next()? != b'+',
            b'{' => {
                let first = Some(self.source.ascii_at(self.at + 1)).filter(u8::is_ascii_digit)?;
                self.at += 1;
                while !self.eat("}") {
                    self.next().filter(|&byte| byte.is_ascii_digit() || byte == b',')?;
                }
                first == b'0'
            }
            _ => return Some(false),
        };
        self.eat("?");
        Some(allows_none)
    }
}
