//! Makes a program from a seed, as a tree of the rules in `grammar.txt`.

use std::collections::BTreeMap;
use std::fmt;

use crate::random::Random;

/// Compiling takes most of the time, so many small programs find more than a few large ones.
const BUDGETS: [usize; 4] = [100, 120, 140, 220];

/// Splits a rule into its first text, and each hole's sort with the text after it.
fn parts(rule: &str) -> (&str, Vec<(&str, &str)>) {
    let is_hole = |&at: &usize| rule[at + 1..].starts_with(char::is_alphabetic);
    let mut starts: Vec<usize> = rule.match_indices('$').map(|(at, _)| at).filter(is_hole).collect();
    starts.push(rule.len());
    let holes = starts.windows(2).map(|pair| {
        let hole = &rule[pair[0] + 1..pair[1]];
        hole.split_at(hole.find(|letter: char| !letter.is_alphabetic()).unwrap_or(hole.len()))
    });
    (&rule[..starts[0]], holes.collect())
}

#[derive(Clone)]
pub struct Node<'a> {
    pub sort: &'a str,
    pub rule: &'a str,
    pub children: Vec<Node<'a>>,
}

impl Node<'_> {
    pub fn size(&self) -> usize {
        1 + self.children.iter().map(Node::size).sum::<usize>()
    }
}

impl fmt::Display for Node<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (first, holes) = parts(self.rule);
        f.write_str(first)?;
        self.children.iter().zip(holes).try_for_each(|(child, (_, after))| write!(f, "{child}{after}"))?;
        let ends_line = self.sort.starts_with(char::is_uppercase) && self.rule.ends_with([';', '}']);
        if ends_line && self.rule != ";" { writeln!(f) } else { Ok(()) }
    }
}

#[derive(Clone, Default)]
struct Sort<'a> {
    plain_percent: usize,
    /// How much deeper it may nest.
    depth: usize,
    plain: Vec<&'a str>,
    with_holes: Vec<&'a str>,
}

#[derive(Clone)]
/// The sorts, and the one that a program is.
pub struct Grammar<'a>(BTreeMap<&'a str, Sort<'a>>, &'a str);

impl<'a> Grammar<'a> {
    pub fn parse(text: &'a str, start: &'a str) -> Grammar<'a> {
        let mut sorts = BTreeMap::new();
        for section in text.split("\n\n").filter(|section| section.starts_with('[')) {
            let (header, rules) = section.split_once('\n').expect("a sort has rules");
            let words: Vec<&str> = header.trim_matches(['[', ']']).split(' ').collect();
            let number = |index: usize| words[index].parse().expect("a header is `[sort plain depth]`");
            let (plain, with_holes) = rules.lines().partition(|rule| parts(rule).1.is_empty());
            let earlier =
                sorts.insert(words[0], Sort { plain_percent: number(1), depth: number(2), plain, with_holes });
            assert!(earlier.is_none(), "the grammar has two sorts called `{}`", words[0]);
        }
        Grammar(sorts, start)
    }

    pub fn simplest(&self, sort: &'a str) -> Node<'a> {
        Node { sort, rule: self.0[sort].plain[0], children: Vec::new() }
    }

    /// Each program uses a few rules of each sort, so that the same fields, operators and values meet often.
    pub fn program(&self, seed: u64) -> Node<'a> {
        let mut random = Random(seed);
        let budget = random.pick(&BUDGETS);
        loop {
            let mut chosen = self.clone();
            for rules in chosen.0.values_mut().flat_map(|sort| [&mut sort.plain, &mut sort.with_holes]) {
                let count = rules.len().min(3 + random.below(10));
                *rules = (0..count).map(|_| random.pick(rules)).collect();
            }
            if let Some(program) = chosen.expand(self.1, &mut random, &mut { budget }) {
                return program;
            }
        }
    }

    /// Gives up when the budget runs out.
    fn expand(&mut self, name: &'a str, random: &mut Random, budget: &mut usize) -> Option<Node<'a>> {
        *budget = budget.checked_sub(1)?;
        let sort = self.0.get_mut(name).unwrap_or_else(|| panic!("the grammar has no sort `{name}`"));
        if sort.depth == 0 || random.below(100) < sort.plain_percent {
            return Some(Node { sort: name, rule: random.pick(&sort.plain), children: Vec::new() });
        }
        sort.depth -= 1;
        let rule = random.pick(&sort.with_holes);
        let children =
            parts(rule).1.iter().map(|(hole, _)| self.expand(hole, random, budget)).collect::<Option<_>>()?;
        self.0.get_mut(name)?.depth += 1;
        Some(Node { sort: name, rule, children })
    }
}
