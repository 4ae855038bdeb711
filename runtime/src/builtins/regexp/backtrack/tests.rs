//! The matcher against regress, on seeded random patterns and texts.

use super::*;

const ATOMS: &[&str] = &[
    "a",
    "a",
    "b",
    "b",
    "A",
    "-",
    " ",
    ".",
    "\\n",
    "\\d",
    "\\w",
    "\\W",
    "\\s",
    "\\S",
    "[ab]",
    "[^a]",
    "[a-c1]",
    "[^\\W1]",
    "[\\w-]",
    "[]",
    "[^]",
    "\\x61",
    "é",
    "€",
    "[^€]",
    "[b-\\u20ac]",
];
const ANCHORS: &[&str] = &["^", "$", "\\b", "\\B"];
const COUNTS: &[&str] = &["", "", "", "", "*", "+", "?", "*?", "+?", "??", "{2}", "{0,2}", "{1,2}?", "{2,}", "{0}"];
const LETTERS: &[&str] = &["a", "a", "a", "b", "b", "A", "1", " ", "-", "\n", "é", "€", "\u{2028}"];

struct Random(u64);

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % bound
    }

    fn pick(&mut self, options: &[&'static str]) -> &'static str {
        options[self.below(options.len())]
    }

    fn pattern(&mut self, depth: usize) -> String {
        let term = |_| match self.below(if depth == 0 { 8 } else { 12 }) {
            0 => self.pick(ANCHORS).to_owned(),
            1 => "|".to_owned(),
            8 => format!("({}{})", self.pick(&["?=", "?!", "?<=", "?<!"]), self.pattern(depth - 1)),
            // regress does not finish some loops of loops that can match nothing.
            9.. if depth > 1 => format!("({}{})", self.pick(&["", "?:"]), self.pattern(depth - 1)),
            9.. => format!("({}{}){}", self.pick(&["", "?:"]), self.pattern(depth - 1), self.pick(COUNTS)),
            _ => format!("{}{}", self.pick(ATOMS), self.pick(COUNTS)),
        };
        (0..3).map(term).collect()
    }
}

fn program(source: &str, flags: &str) -> Option<Program> {
    Units::with_str(source, |source| Program::new(source, flags.into()))
}

fn find(program: &Program, text: Units<'_>, start: usize, interrupt: u8) -> Result<Option<Found>, Abandoned> {
    let (mut found, interrupt) = (Found::default(), &AtomicU8::new(interrupt));
    let request = Request { text, start, stack: &mut Stack::default(), interrupt };
    Ok(program.find(request, false, &mut found)?.then_some(found))
}

#[test]
fn agrees_with_regress() {
    let (mut random, mut matches) = (Random(1), 0);
    for round in 0..6000 {
        let (mut source, flags) = (random.pattern(round % 3), random.pick(&["", "", "i", "m", "s"]));
        if round % 10 == 0 {
            source = format!("({source}){}\\1", random.pick(&["", "?", "-"]));
        }
        let Some(program) = program(&source, flags) else { continue };
        let regex = regress::Regex::with_flags(&source, flags).unwrap();
        for _ in 0..8 {
            let text: String = (0..random.below(8)).map(|_| random.pick(LETTERS)).collect();
            let wide: Vec<u16> = text.encode_utf16().collect();
            let narrow: Option<Vec<u8>> = wide.iter().map(|&unit| unit.try_into().ok()).collect();
            let start = random.below(3).min(wide.len());
            let expected = regex.find_from_ucs2(&wide, start).next().map(|it| it.groups().collect::<Vec<_>>());
            matches += usize::from(expected.is_some());
            for units in [Some(Units::Utf16(&wide)), narrow.as_deref().map(Units::Latin1)].into_iter().flatten() {
                let found = find(&program, units, start, 0).unwrap().map(|it| it.groups().collect::<Vec<_>>());
                assert_eq!(found, expected, "/{source}/{flags} on {text:?} from {start}");
            }
        }
    }
    assert!(matches > 10_000, "only {matches} matches were compared");
}

#[test]
fn leaves_the_rest_to_regress() {
    let deep = format!("{}a{}", "(".repeat(40), ")".repeat(40));
    for source in ["(?<=a+)b", "(?<=(a))b", "\\1", "\\cA", "(?i:a)", "((?:){1000}){1000}", &deep] {
        assert!(program(source, "").is_none(), "/{source}/");
    }
    assert!(program("é", "i").is_none() && program("😀", "u").is_none() && program("a", "v").is_none());
}

#[test]
fn an_interrupt_ends_an_exponential_match() {
    assert!(find(&program("(a+)+b", "").unwrap(), Units::Latin1(&[b'a'; 100]), 0, 1).is_err());
}
