//! Lets alternatives share what they start with, so that a list of words becomes a trie:
//! `for|if|from|in` is `f(?:or|rom)|i[fn]`.

use std::collections::VecDeque;

use super::set::Set;
use super::tree::Node;

/// How far back an alternative looks for one that starts as it does.
const MAX_DISTANCE: usize = 256;
/// Deeper than this, alternatives stay as they are.
const MAX_DEPTH: usize = 32;

type Terms = VecDeque<Node>;

/// The node that tries each list of terms in turn.
pub fn factor(choices: Vec<Vec<Node>>) -> Node {
    share_prefixes(choices.into_iter().map(flatten).collect(), 0)
}

fn flatten(terms: Vec<Node>) -> Terms {
    let mut flat = Terms::with_capacity(terms.len());
    for term in terms {
        match term {
            Node::Sequence(parts) => flat.extend(parts),
            other => flat.push_back(other),
        }
    }
    flat
}

fn first_character(terms: &Terms) -> Option<&Set> {
    match terms.front()? {
        Node::Character(set) => Some(set),
        _ => None,
    }
}

fn share_prefixes(choices: Vec<Terms>, depth: usize) -> Node {
    let mut families: Vec<Vec<Terms>> = Vec::new();
    for choice in choices {
        match family_of(&choice, &families) {
            Some(index) if depth < MAX_DEPTH => families[index].push(choice),
            _ => families.push(vec![choice]),
        }
    }
    let nodes: Vec<Node> = families.into_iter().map(|family| join(family, depth)).collect();
    // Neighbours that are one character each lead to the same place, so they are one class.
    let (mut merged, mut class) = (Vec::new(), Vec::new());
    let mut nodes = nodes.into_iter().peekable();
    while let Some(node) = nodes.next() {
        let Node::Character(set) = node else {
            merged.push(node);
            continue;
        };
        class.extend(set.iter());
        if !matches!(nodes.peek(), Some(Node::Character(_))) {
            merged.push(Node::Character(class.drain(..).collect()));
        }
    }
    if merged.len() == 1 { merged.remove(0) } else { Node::Alternatives(merged) }
}

/// An alternative may move ahead of those that cannot match where it does.
fn family_of(choice: &Terms, families: &[Vec<Terms>]) -> Option<usize> {
    let first = first_character(choice)?;
    for (index, family) in families.iter().enumerate().rev().take(MAX_DISTANCE) {
        let other = first_character(&family[0])?;
        if other == first {
            return Some(index);
        }
        if other.overlaps(first) {
            return None;
        }
    }
    None
}

fn join(mut family: Vec<Terms>, depth: usize) -> Node {
    let mut terms = Vec::new();
    if family.len() == 1 {
        terms = family.remove(0).into();
    } else {
        while let Some(first) = first_character(&family[0])
            && family.iter().all(|choice| first_character(choice) == Some(first))
        {
            terms.push(Node::Character(first.clone()));
            for choice in &mut family {
                choice.pop_front();
            }
        }
        terms.push(share_prefixes(family, depth + 1));
        terms = flatten(terms).into();
    }
    if terms.len() == 1 { terms.remove(0) } else { Node::Sequence(terms) }
}
