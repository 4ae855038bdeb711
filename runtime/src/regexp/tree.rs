//! From oxc's tree to one in which the flags are resolved, and each character or class is a `Set`.

use std::cmp::Reverse;
use std::ops::Range;

use oxc_allocator::Allocator;
use oxc_regular_expression::ast::{
    self, BoundaryAssertionKind as Edge, LookAroundAssertionKind as Look, Modifier, Term,
};

use super::case::Folding;
use super::classes::{self, Members};
use super::program::UNBOUNDED;
use super::set::Set;
use super::spelling::Spelling;
use super::{Flags, alternatives, syntax};

/// Terms and ranges, once properties are written out.
const MAX_SIZE: usize = 1 << 22;
/// So many required turns of a class are written out.
const MAX_UNROLLED: u32 = 8;

pub enum Node {
    Character(Set),
    /// In the order of matching, which in a lookbehind is from right to left.
    Sequence(Vec<Node>),
    Alternatives(Vec<Node>),
    Group(u32, Box<Node>),
    Repeat(Box<Repeat>),
    Look(Box<LookAround>),
    /// The start of the text, or just after one of these.
    Start(Set),
    /// The end of the text, or just before one of these.
    End(Set),
    Boundary {
        word: Set,
        is_wanted: bool,
    },
    Reference(u32, Folding),
}

pub struct Repeat {
    pub body: Node,
    pub min: u32,
    pub max: u32,
    pub is_greedy: bool,
    /// The numbers of the groups inside.
    pub groups: Range<u32>,
}

pub struct LookAround {
    pub body: Node,
    pub is_backward: bool,
    pub is_negative: bool,
    pub groups: Range<u32>,
}

impl Node {
    pub fn can_be_empty(&self) -> bool {
        match self {
            Node::Character(_) => false,
            Node::Sequence(parts) => parts.iter().all(Node::can_be_empty),
            Node::Alternatives(choices) => choices.iter().any(Node::can_be_empty),
            Node::Group(_, body) => body.can_be_empty(),
            Node::Repeat(repeat) => repeat.min == 0 || repeat.body.can_be_empty(),
            Node::Look(_) | Node::Start(_) | Node::End(_) | Node::Boundary { .. } | Node::Reference(..) => true,
        }
    }

    fn is_always_empty(&self) -> bool {
        match self {
            Node::Character(_) | Node::Repeat(_) | Node::Reference(..) => false,
            Node::Sequence(nodes) | Node::Alternatives(nodes) => nodes.iter().all(Node::is_always_empty),
            Node::Group(_, body) => body.is_always_empty(),
            Node::Look(_) | Node::Start(_) | Node::End(_) | Node::Boundary { .. } => true,
        }
    }
}

pub struct Tree {
    pub root: Node,
    pub has_references: bool,
}

/// The error says what is wrong.
pub fn build(spelling: &Spelling, flags: Flags) -> Result<Tree, String> {
    let arena = Allocator::default();
    let pattern = syntax::parse(&arena, &spelling.text, flags)?;
    let mut modifiers = Modifier::empty();
    for (letter, modifier) in [(b'i', Modifier::I), (b'm', Modifier::M), (b's', Modifier::S)] {
        modifiers.set(modifier, flags.has(letter));
    }
    let mut builder = Builder { flags, names: &spelling.names, next_group: 1, size: 0, has_references: false };
    let root = builder.disjunction(&pattern.body, Mode { modifiers, is_backward: false })?;
    Ok(Tree { root, has_references: builder.has_references })
}

/// What a group can change for its contents.
#[derive(Clone, Copy)]
struct Mode {
    modifiers: Modifier,
    is_backward: bool,
}

pub(super) struct Builder<'a> {
    pub flags: Flags,
    names: &'a [(String, usize)],
    next_group: u32,
    size: usize,
    has_references: bool,
}

impl Builder<'_> {
    pub fn spend(&mut self, size: usize) -> Result<(), String> {
        self.size += size;
        if self.size > MAX_SIZE { Err("Regular expression too large".into()) } else { Ok(()) }
    }

    fn disjunction(&mut self, disjunction: &ast::Disjunction<'_>, mode: Mode) -> Result<Node, String> {
        let mut choices = Vec::with_capacity(disjunction.body.len());
        for alternative in &disjunction.body {
            let mut terms = Vec::with_capacity(alternative.body.len());
            for term in &alternative.body {
                terms.push(self.term(term, mode)?);
            }
            if mode.is_backward {
                terms.reverse();
            }
            choices.push(terms);
        }
        Ok(alternatives::factor(choices))
    }

    fn term(&mut self, term: &Term<'_>, mode: Mode) -> Result<Node, String> {
        self.spend(1)?;
        let folding = Folding::new(mode.modifiers.contains(Modifier::I), self.flags.is_unicode());
        let first_group = self.next_group;
        let lines = || if mode.modifiers.contains(Modifier::M) { Set::line_terminators() } else { Set::default() };
        Ok(match term {
            Term::Character(it) => Node::Character(folding.close(Set::of(it.value))),
            Term::Dot(_) if mode.modifiers.contains(Modifier::S) => Node::Character(Set::all()),
            Term::Dot(_) => Node::Character(Set::line_terminators().complement()),
            Term::CharacterClassEscape(it) => Node::Character(classes::escape(it.kind, folding)),
            Term::UnicodePropertyEscape(it) => one_of(self.property(it, folding)?, folding, mode),
            Term::CharacterClass(it) => one_of(self.class(it, folding)?, folding, mode),
            Term::BoundaryAssertion(it) => match it.kind {
                Edge::Start => Node::Start(lines()),
                Edge::End => Node::End(lines()),
                kind => Node::Boundary { word: classes::word_characters(folding), is_wanted: kind == Edge::Boundary },
            },
            Term::LookAroundAssertion(it) => {
                let is_backward = matches!(it.kind, Look::Lookbehind | Look::NegativeLookbehind);
                let is_negative = matches!(it.kind, Look::NegativeLookahead | Look::NegativeLookbehind);
                let body = self.disjunction(&it.body, Mode { is_backward, ..mode })?;
                Node::Look(Box::new(LookAround {
                    body,
                    is_backward,
                    is_negative,
                    groups: first_group..self.next_group,
                }))
            }
            Term::CapturingGroup(it) => {
                self.next_group += 1;
                Node::Group(first_group, Box::new(self.disjunction(&it.body, mode)?))
            }
            Term::IgnoreGroup(it) => {
                let modifiers =
                    it.modifiers.as_ref().map_or(mode.modifiers, |it| (mode.modifiers | it.enabling) - it.disabling);
                self.disjunction(&it.body, Mode { modifiers, ..mode })?
            }
            Term::Quantifier(it) => {
                let body = self.term(&it.body, mode)?;
                let (min, max) = (it.min as u32, it.max.map_or(UNBOUNDED, |max| max as u32));
                repeated(Repeat { body, min, max, is_greedy: it.greedy, groups: first_group..self.next_group })
            }
            Term::IndexedReference(it) => {
                self.has_references = true;
                Node::Reference(it.index, folding)
            }
            Term::NamedReference(it) => {
                self.has_references = true;
                // At most one group of a name has matched, and a reference to any other matches nothing.
                let groups = self.names.iter().filter(|(name, _)| name == it.name.as_str());
                let references: Vec<_> = groups.map(|&(_, group)| Node::Reference(group as u32, folding)).collect();
                self.spend(references.len())?;
                Node::Sequence(references)
            }
        })
    }
}

/// A class tries its longest strings first, and the empty one last.
fn one_of(Members { characters, strings }: Members, folding: Folding, mode: Mode) -> Node {
    if strings.is_empty() {
        return Node::Character(characters);
    }
    let spell = |mut string: Vec<u32>| -> Vec<Node> {
        if mode.is_backward {
            string.reverse();
        }
        string.into_iter().map(|code| Node::Character(folding.close(Set::of(code)))).collect()
    };
    let mut choices: Vec<_> = strings.into_iter().map(spell).collect();
    choices.push(vec![Node::Character(characters)]);
    choices.sort_by_key(|choice| Reverse(choice.len()));
    alternatives::factor(choices)
}

fn repeated(repeat: Repeat) -> Node {
    // A turn that consumes nothing fails unless it is required, and all such turns do the same.
    let max = if repeat.body.is_always_empty() { repeat.min.min(1) } else { repeat.max };
    match &repeat.body {
        _ if max == 0 => Node::Sequence(Vec::new()),
        _ if max == 1 && repeat.min > 0 => repeat.body,
        // The matchers have no bounded run for characters that may be pairs.
        Node::Character(set)
            if repeat.min <= MAX_UNROLLED && (repeat.min == max || (repeat.min > 1 && set.last() > Some(0xFFFF))) =>
        {
            let mut parts: Vec<Node> = (0..repeat.min).map(|_| Node::Character(set.clone())).collect();
            if max > repeat.min {
                let max = if max == UNBOUNDED { max } else { max - repeat.min };
                parts.push(Node::Repeat(Box::new(Repeat { min: 0, max, ..repeat })));
            }
            Node::Sequence(parts)
        }
        _ => Node::Repeat(Box::new(repeat)),
    }
}
