//! Bounds how deeply a source nests before oxc, which recurses without limit, gets to see it.
//!
//! One pass over the tokens overestimates the height of the syntax tree. Brackets nest; between
//! them, every operator of an expression and every `if`, loop or label of a statement adds a step.

use oxc_syntax::identifier::is_identifier_part_ascii;

use super::Refusal;

const MAX_NESTING: usize = 4_000;
const MAX_STEPS: u32 = 200_000;
/// A pair of brackets costs as much stack as this many operators.
const BRACKET_STEPS: u32 = 8;
/// To tell patterns from divisions, the parser may read the source this many times over, and then
/// this many bytes.
const MAX_REREADS: usize = 4;
const SPARE_REREAD: usize = 64 << 20;

/// What the previous token means for the next one.
#[derive(Clone, Copy, PartialEq)]
enum Last {
    /// `;`, `{`, a label, `else`, `do` or the head of a statement: a statement may follow.
    Boundary,
    /// `if`, `for`, `while` or `with`.
    Head,
    Operator,
    /// `,`, `var`, `break` and the like, after which a name may end its statement.
    Declarer,
    Dot,
    /// `yield`, `of` and the like, which may be an operator or end an operand.
    Contextual,
    Operand,
    /// A name that began a statement.
    Label,
    /// A name after a `Declarer`.
    Declared,
    CloseBrace,
}

impl Last {
    fn ends_operand(self) -> bool {
        matches!(self, Last::Operand | Last::Label | Last::Declared | Last::CloseBrace)
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Opener {
    #[default]
    Plain,
    Head,
    Template,
}

/// The text between one pair of brackets.
#[derive(Default)]
struct Level {
    opener: Opener,
    statements: u32,
    operators: u32,
    /// The height of the tallest brackets in the current expression.
    inner: u32,
    height: u32,
    open_dos: u32,
    /// The `?` that still wait for their `:`.
    open_questions: u32,
}

impl Level {
    fn end_expression(&mut self) {
        self.height = self.height.max(self.statements + self.operators + self.inner);
        (self.operators, self.inner) = (0, 0);
    }
}

struct Scanner<'a> {
    text: &'a str,
    /// A module has no HTML-like comments.
    is_module: bool,
    at: usize,
    last: Last,
    after_semicolon: bool,
    on_new_line: bool,
    level: Level,
    outer: Vec<Level>,
}

/// The height of `text` in steps. `starts_pattern` says whether a `/` after the given prefix, of
/// the given height, opens a regular expression; it is asked only where tokens cannot tell.
pub(super) fn measure(text: &str, is_module: bool, starts_pattern: impl Fn(&str, u32) -> bool) -> Result<u32, Refusal> {
    let mut scanner = Scanner {
        text,
        is_module,
        at: 0,
        last: Last::Boundary,
        after_semicolon: false,
        on_new_line: true,
        level: Level::default(),
        outer: Vec::new(),
    };
    let mut reread = 0;
    while let Some(first) = scanner.skip_trivia() {
        let start = scanner.at;
        let is_pattern = first == '/'
            && match scanner.last {
                Last::Declared if !scanner.on_new_line => false,
                Last::Operand | Last::Label => false,
                Last::CloseBrace | Last::Contextual | Last::Declared => {
                    let height = scanner.checked_height()?;
                    reread += start + (height * BRACKET_STEPS) as usize;
                    if reread > text.len() * MAX_REREADS + SPARE_REREAD {
                        return Err(Refusal::new("Too many ambiguous slashes: put patterns in parentheses", start));
                    }
                    starts_pattern(&text[..start], height)
                }
                _ => true,
            };
        scanner.token(first, is_pattern);
        if scanner.outer.len() > MAX_NESTING {
            return Err(Refusal::new(format!("Source nests more than the limit of {MAX_NESTING} levels"), start));
        }
        if scanner.level.statements + scanner.level.operators + scanner.level.inner > MAX_STEPS {
            return Err(too_tall(start));
        }
    }
    scanner.checked_height()
}

fn too_tall(offset: usize) -> Refusal {
    Refusal::new(format!("Source nests or chains more than the limit of {MAX_STEPS} operators"), offset)
}

fn ends_line(c: char) -> bool {
    matches!(c, '\n' | '\r' | '\u{2028}' | '\u{2029}')
}

fn is_space(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}')
}

#[inline]
fn is_word(c: char) -> bool {
    if c.is_ascii() { is_identifier_part_ascii(c) || matches!(c, '#' | '\\') } else { !is_space(c) }
}

impl<'a> Scanner<'a> {
    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    /// Nearly all source is ASCII, which needs no decoding.
    #[inline]
    fn peek(&self) -> Option<char> {
        match *self.text.as_bytes().get(self.at)? {
            byte @ ..0x80 => Some(byte.into()),
            _ => self.rest().chars().next(),
        }
    }

    #[inline]
    fn next(&mut self) -> Option<char> {
        let c = self.peek()?;
        self.at += c.len_utf8();
        Some(c)
    }

    fn eat(&mut self, prefix: &str) -> bool {
        let found = self.text.as_bytes()[self.at..].starts_with(prefix.as_bytes());
        self.at += if found { prefix.len() } else { 0 };
        found
    }

    #[inline(always)]
    fn skip_while(&mut self, keep: impl Fn(char) -> bool) {
        let bytes = self.text.as_bytes();
        loop {
            self.at += bytes[self.at..].iter().take_while(|&&byte| byte.is_ascii() && keep(byte.into())).count();
            match self.peek() {
                Some(c) if !c.is_ascii() && keep(c) => self.at += c.len_utf8(),
                _ => return,
            }
        }
    }

    /// The height if every open bracket closed here.
    fn checked_height(&self) -> Result<u32, Refusal> {
        let height = std::iter::once(&self.level).chain(self.outer.iter().rev()).fold(0, |inner: u32, level| {
            level.height.max(level.statements + level.operators + level.inner.max(inner)) + BRACKET_STEPS
        });
        if height > MAX_STEPS { Err(too_tall(self.at)) } else { Ok(height) }
    }

    /// Stops at the next token and returns its first character.
    #[inline(always)]
    fn skip_trivia(&mut self) -> Option<char> {
        loop {
            self.skip_while(|c| c == ' ' || c == '\t');
            let c = self.peek()?;
            if is_space(c) {
                self.on_new_line |= ends_line(c);
                self.at += c.len_utf8();
            } else if !matches!(c, '/' | '<' | '-' | '#') {
                return Some(c);
            } else if self.eat("/*") {
                let length = self.rest().find("*/")?;
                self.on_new_line = self.on_new_line || self.rest()[..length].contains(ends_line);
                self.at += length + 2;
            } else if self.eat("//") || self.eat("#!") || self.eat_html_comment_opener() {
                self.skip_while(|c| !ends_line(c));
            } else {
                return Some(c);
            }
        }
    }

    fn eat_html_comment_opener(&mut self) -> bool {
        !self.is_module && (self.eat("<!--") || (self.on_new_line && self.eat("-->")))
    }

    #[inline(always)]
    fn token(&mut self, first: char, is_pattern: bool) {
        let word = if is_word(first) { self.word() } else { "" };
        let continues = matches!(word, "else" | "catch" | "finally" | "in" | "instanceof" | "extends")
            || (word == "while" && self.level.open_dos > 0);
        // A word straight after an operand can only begin the next statement.
        let begins_statement = self.after_semicolon || (!word.is_empty() && self.last.ends_operand());
        if begins_statement && !continues {
            self.level.end_expression();
            self.level.statements = 0;
            self.last = Last::Boundary;
        }
        self.after_semicolon = first == ';';
        self.last = if word.is_empty() { self.punctuator(first, is_pattern) } else { self.classify(word) };
        self.on_new_line = false;
    }

    fn word(&mut self) -> &'a str {
        let start = self.at;
        if self.peek().is_some_and(|c| c.is_ascii_digit()) {
            self.skip_while(|c| is_word(c) || c == '.');
        } else {
            self.skip_while(is_word);
        }
        while self.peek() == Some('{') && self.text[start..self.at].ends_with("\\u") {
            self.next();
            self.skip_while(|c| c.is_ascii_hexdigit());
            self.eat("}");
            self.skip_while(is_word);
        }
        &self.text[start..self.at]
    }

    fn classify(&mut self, word: &str) -> Last {
        let level = &mut self.level;
        match word {
            _ if self.last == Last::Dot => Last::Operand,
            "await" if self.last == Last::Head => Last::Head,
            "if" | "for" | "while" | "with" => {
                level.statements += 1;
                level.open_dos = level.open_dos.saturating_sub((word == "while") as u32);
                Last::Head
            }
            "do" | "else" => {
                level.end_expression();
                level.statements += 1;
                level.open_dos += (word == "do") as u32;
                Last::Boundary
            }
            "case" => {
                level.end_expression();
                Last::Operator
            }
            "var" | "const" | "break" | "continue" => Last::Declarer,
            "yield" | "await" | "of" | "async" | "let" | "using" => {
                level.operators += 1;
                Last::Contextual
            }
            "typeof" | "void" | "delete" | "new" | "in" | "instanceof" | "extends" | "class" | "function"
            | "return" | "throw" | "debugger" | "default" => {
                level.operators += 1;
                Last::Operator
            }
            _ => match self.last {
                Last::Boundary => Last::Label,
                Last::Declarer | Last::Contextual => Last::Declared,
                _ => Last::Operand,
            },
        }
    }

    fn punctuator(&mut self, first: char, is_pattern: bool) -> Last {
        self.next();
        match first {
            '\'' | '"' => loop {
                self.skip_while(|c| c != first && !matches!(c, '\\' | '\n' | '\r'));
                if self.next() != Some('\\') {
                    return Last::Operand;
                }
                if !self.eat("\r\n") {
                    self.next();
                }
            },
            '/' if is_pattern => self.pattern(),
            '`' => {
                self.level.operators += 1;
                self.template()
            }
            '{' => {
                self.open(Opener::Plain);
                Last::Boundary
            }
            '(' | '[' => {
                self.level.operators += self.last.ends_operand() as u32;
                self.open(if self.last == Last::Head { Opener::Head } else { Opener::Plain });
                Last::Operator
            }
            ')' | ']' | '}' => match self.close() {
                Opener::Template => self.template(),
                Opener::Head => Last::Boundary,
                Opener::Plain if first == '}' => Last::CloseBrace,
                Opener::Plain => Last::Operand,
            },
            ',' | ';' => {
                self.level.end_expression();
                if first == ',' { Last::Declarer } else { Last::Boundary }
            }
            ':' if self.level.open_questions > 0 => {
                self.level.open_questions -= 1;
                Last::Operator
            }
            ':' => {
                // Labels weigh more, because oxc compares each with all of those around it.
                self.level.statements += matches!(self.last, Last::Label | Last::Contextual) as u32 * BRACKET_STEPS;
                Last::Boundary
            }
            _ => {
                self.level.operators += 1;
                match first {
                    '?' => {
                        let is_chain =
                            self.rest().strip_prefix('.').is_some_and(|rest| !rest.starts_with(char::is_numeric));
                        self.level.open_questions += !(is_chain || self.eat("?")) as u32;
                        Last::Operator
                    }
                    '.' if !self.eat("..") => Last::Dot,
                    '+' | '-' if self.eat(if first == '+' { "+" } else { "-" }) => {
                        let is_postfix = self.last.ends_operand() && !self.on_new_line;
                        match self.last {
                            Last::CloseBrace | Last::Contextual => Last::Contextual,
                            _ if is_postfix => Last::Operand,
                            _ => Last::Operator,
                        }
                    }
                    // The second `<` of a shift cannot open an HTML comment.
                    '<' if self.eat("<") => Last::Operator,
                    _ => Last::Operator,
                }
            }
        }
    }

    fn open(&mut self, opener: Opener) {
        self.outer.push(std::mem::replace(&mut self.level, Level { opener, ..Level::default() }));
    }

    fn close(&mut self) -> Opener {
        let Some(outer) = self.outer.pop() else { return Opener::Plain };
        let mut closed = std::mem::replace(&mut self.level, outer);
        closed.end_expression();
        self.level.inner = self.level.inner.max(closed.height + BRACKET_STEPS);
        closed.opener
    }

    fn template(&mut self) -> Last {
        while let Some(c) = self.next().filter(|&c| c != '`') {
            if c == '\\' {
                self.next();
            } else if c == '$' && self.eat("{") {
                self.open(Opener::Template);
                return Last::Operator;
            }
        }
        Last::Operand
    }

    fn pattern(&mut self) -> Last {
        let mut in_class = false;
        while let Some(c) = self.next().filter(|&c| !ends_line(c) && (in_class || c != '/')) {
            match c {
                '\\' => _ = self.next(),
                '[' => in_class = true,
                ']' => in_class = false,
                _ => {}
            }
        }
        self.skip_while(is_word);
        Last::Operand
    }
}
