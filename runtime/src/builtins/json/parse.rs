//! `JSON.parse`. Members gather on a stack, so that each array and object is allocated once, at its size.

use std::ops::Range;

use crate::builtins::global_functions::read_decimal;
use crate::builtins::prelude::*;
use crate::object::{
    MAX_FAST_LENGTH, MAX_INLINE_FIELDS, Map, create_data_property, enter_dictionary_mode, existing_transition,
    new_array, new_object, new_object_from_map, new_object_with_fields,
};
use crate::realm::literal_map;
use crate::string::{StringBuilder, string_from_units};

/// What `Parser::peek` gives past the end.
const END: u8 = u8::MAX;
const KNOWN_SHAPES: usize = 64;
/// An object with more members is taken for a hash map.
const MAX_FIELDS: usize = 128;
/// So many digits, and the power of ten that scales them, are exact as doubles.
const EXACT_DIGITS: usize = 15;

pub fn parse(vm: &mut Vm, text: Gc<JsString>) -> Result<Value> {
    match text.units(vm) {
        Units::Latin1(text) => Parser::run(vm, text, None),
        Units::Utf16(text) => Parser::run(vm, text, None),
    }
}

/// Where the values of a text were, for a reviver.
#[derive(Default)]
pub(super) struct Sources {
    /// One for each value, in the order that they begin.
    pub spans: Vec<Span>,
    /// For each span, the key that was read last before it, and its value.
    pub pairs: ValueList,
}

pub(super) struct Span {
    pub text: Range<usize>,
    /// The first span that is not inside this one.
    pub next: usize,
}

pub(super) fn parse_with_sources(vm: &mut Vm, text: Gc<JsString>, sources: &mut Sources) -> Result<Value> {
    match text.units(vm) {
        Units::Latin1(text) => Parser::run(vm, text, Some(sources)),
        Units::Utf16(text) => Parser::run(vm, text, Some(sources)),
    }
}

pub(super) trait Unit: Copy + Into<u16> {
    fn units(text: &[Self]) -> Units<'_>;

    /// How many units come before the first quote, backslash or control character.
    #[inline]
    fn plain_length(text: &[Self]) -> usize {
        text.iter().position(|&unit| matches!(unit.into(), 0..0x20 | 0x22 | 0x5C)).unwrap_or(text.len())
    }
}

impl Unit for u16 {
    fn units(text: &[u16]) -> Units<'_> {
        Units::Utf16(text)
    }
}

impl Unit for u8 {
    fn units(text: &[u8]) -> Units<'_> {
        Units::Latin1(text)
    }

    /// Eight bytes at a time. A borrow can only mark bytes after the first true one.
    #[inline]
    fn plain_length(text: &[u8]) -> usize {
        const ONES: u64 = u64::MAX / 255;
        let below = |word: u64, bound: u64| word.wrapping_sub(ONES * bound) & !word & (ONES << 7);
        let (words, rest) = text.as_chunks::<8>();
        for (index, &word) in words.iter().enumerate() {
            let word = u64::from_le_bytes(word);
            let marks = below(word, 0x20) | below(word ^ (ONES * 0x22), 1) | below(word ^ (ONES * 0x5C), 1);
            if marks != 0 {
                return 8 * index + marks.trailing_zeros() as usize / 8;
            }
        }
        8 * words.len() + rest.iter().take_while(|byte| !matches!(byte, 0..0x20 | b'"' | b'\\')).count()
    }
}

struct Parser<'a, U> {
    vm: &'a mut Vm,
    text: &'a [U],
    at: usize,
    keys: ValueList,
    values: ValueList,
    /// The maps of recent objects, by first key. Their other keys are compared, which saves interning them.
    shapes: [Option<Gc<Map>>; KNOWN_SHAPES],
    sources: Option<&'a mut Sources>,
}

impl<'a, U: Unit> Parser<'a, U> {
    fn run(vm: &'a mut Vm, text: &'a [U], sources: Option<&'a mut Sources>) -> Result<Value> {
        let mut parser = Parser {
            vm,
            text,
            at: 0,
            keys: ValueList::new(),
            values: ValueList::new(),
            shapes: [None; KNOWN_SHAPES],
            sources,
        };
        let value = parser.value()?;
        if parser.token() != END {
            return Err(parser.fail_with("Unexpected non-whitespace character after JSON"));
        }
        Ok(value)
    }

    #[inline(always)]
    fn peek(&self) -> u8 {
        self.text.get(self.at).map_or(END, |&unit| unit.into().min(0x80) as u8)
    }

    /// Skips white space and peeks.
    #[inline(always)]
    fn token(&mut self) -> u8 {
        while matches!(self.peek(), b' ' | b'\t' | b'\n' | b'\r') {
            self.at += 1;
        }
        self.peek()
    }

    #[inline(always)]
    fn eat(&mut self, token: u8) -> bool {
        let found = self.token() == token;
        self.at += usize::from(found);
        found
    }

    #[inline(always)]
    fn expect(&mut self, token: u8, problem: &str) -> Result<()> {
        if self.eat(token) { Ok(()) } else { Err(self.fail(problem)) }
    }

    #[inline]
    fn value(&mut self) -> Result<Value> {
        if self.sources.is_some() { self.value_with_source() } else { self.plain_value() }
    }

    #[inline(never)]
    fn value_with_source(&mut self) -> Result<Value> {
        self.token();
        let (start, mut index) = (self.at, 0);
        if let Some(sources) = &mut self.sources {
            index = sources.spans.len();
            sources.spans.push(Span { text: start..start, next: index });
            sources.pairs.push(self.vm, self.keys.last().copied().unwrap_or(Value::UNDEFINED));
            sources.pairs.push(self.vm, Value::UNDEFINED);
        }
        let value = self.plain_value()?;
        if let Some(sources) = &mut self.sources {
            sources.spans[index] = Span { text: start..self.at, next: sources.spans.len() };
            sources.pairs.set(self.vm, 2 * index + 1, value);
        }
        Ok(value)
    }

    #[inline]
    fn plain_value(&mut self) -> Result<Value> {
        match self.token() {
            b'"' => self.string(|vm, units| string_from_units(vm, units).into()),
            b'-' | b'0'..=b'9' => self.number(),
            b'[' => self.array(),
            b'{' => self.object(),
            b't' => self.word(b"true", Value::TRUE),
            b'f' => self.word(b"false", Value::FALSE),
            b'n' => self.word(b"null", Value::NULL),
            _ => Err(self.fail_at_token()),
        }
    }

    #[inline]
    fn word(&mut self, word: &[u8], value: Value) -> Result<Value> {
        for &letter in word {
            if self.peek() != letter {
                return Err(self.fail_at_token());
            }
            self.at += 1;
        }
        Ok(value)
    }

    /// Reads one or more digits onto the end of `sum`, which is only of use if they are few.
    #[inline(always)]
    fn digits(&mut self, sum: &mut u64, problem: &str) -> Result<usize> {
        let start = self.at;
        while let digit @ b'0'..=b'9' = self.peek() {
            *sum = sum.wrapping_mul(10).wrapping_add((digit - b'0').into());
            self.at += 1;
        }
        if self.at == start { Err(self.fail(problem)) } else { Ok(self.at - start) }
    }

    fn number(&mut self) -> Result<Value> {
        let (start, is_negative, mut sum) = (self.at, self.peek() == b'-', 0);
        self.at += usize::from(is_negative);
        let has_leading_zero = self.peek() == b'0';
        let (whole, mut places) = (self.digits(&mut sum, "No number after minus sign")?, 0);
        if has_leading_zero && whole > 1 {
            self.at -= whole - 1;
            return Err(self.fail_at_token());
        }
        if self.peek() == b'.' {
            self.at += 1;
            places = self.digits(&mut sum, "Unterminated fractional number")?;
        }
        if matches!(self.peek(), b'e' | b'E') {
            self.at += 1;
            self.at += usize::from(matches!(self.peek(), b'+' | b'-'));
            self.digits(&mut sum, "Exponent part is missing a number")?;
        } else if whole + places <= EXACT_DIGITS {
            let magnitude = if places == 0 { sum as f64 } else { sum as f64 / 10u64.pow(places as u32) as f64 };
            return Ok(Value::number(if is_negative { -magnitude } else { magnitude }));
        }
        Ok(read_decimal(U::units(&self.text[start..self.at])).into())
    }

    #[inline]
    fn plain_run(&mut self) -> Units<'a> {
        let rest = &self.text[self.at..];
        let length = U::plain_length(rest);
        self.at += length;
        U::units(&rest[..length])
    }

    #[inline]
    fn string<R>(&mut self, make: impl FnOnce(&mut Vm, Units<'_>) -> R) -> Result<R> {
        self.at += 1;
        let run = self.plain_run();
        if self.peek() == b'"' {
            self.at += 1;
            return Ok(make(self.vm, run));
        }
        let unescaped = self.rest_of_string(run)?;
        Ok(make(self.vm, unescaped.units()))
    }

    fn rest_of_string(&mut self, mut run: Units<'a>) -> Result<StringBuilder> {
        let mut out = StringBuilder::new(self.vm);
        loop {
            out.push_units(run);
            match self.peek() {
                b'"' => break,
                b'\\' => self.at += 1,
                END => return Err(self.fail("Unterminated string")),
                _ => return Err(self.fail("Bad control character in string literal")),
            }
            out.push_unit(match self.peek() {
                same @ (b'"' | b'\\' | b'/') => same.into(),
                b'b' => 8,
                b't' => 9,
                b'n' => 10,
                b'f' => 12,
                b'r' => 13,
                b'u' => (0..4).try_fold(0, |unit, _| {
                    self.at += 1;
                    let digit = char::from(self.peek()).to_digit(16).ok_or_else(|| self.fail("Bad Unicode escape"))?;
                    Ok(unit << 4 | digit as u16)
                })?,
                END => return Err(self.fail_at_token()),
                _ => return Err(self.fail("Bad escaped character")),
            });
            self.at += 1;
            run = self.plain_run();
        }
        self.at += 1;
        Ok(out)
    }

    fn array(&mut self) -> Result<Value> {
        self.vm.check_stack()?;
        self.at += 1;
        let base = self.values.len();
        if !self.eat(b']') {
            loop {
                let value = self.value()?;
                self.values.push(self.vm, value);
                if self.values.len() >= MAX_FAST_LENGTH as usize {
                    return Err(self.vm.throw_range_error("Invalid array length"));
                }
                if !self.eat(b',') {
                    break;
                }
            }
            self.expect(b']', "Expected ',' or ']' after array element")?;
        }
        let array = new_array(self.vm, &self.values[base..]);
        self.values.truncate(base);
        Ok(array.into())
    }

    fn object(&mut self) -> Result<Value> {
        self.vm.check_stack()?;
        self.at += 1;
        if self.eat(b'}') {
            return Ok(new_object(self.vm).into());
        }
        if self.token() != b'"' {
            return Err(self.fail("Expected property name or '}'"));
        }
        let (key_base, base) = (self.keys.len(), self.values.len());
        let mut key = self.string(|vm, units| vm.key(units))?;
        let slot = (key.raw().bits().wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 32) as usize % KNOWN_SHAPES;
        let mut shape = self.shapes[slot].filter(|map| map.with_property(0, |first| first.key) == key);
        loop {
            self.keys.push(self.vm, key.raw());
            self.expect(b':', "Expected ':' after property name")?;
            let value = self.value()?;
            self.values.push(self.vm, value);
            if !self.eat(b',') {
                break;
            }
            if self.token() != b'"' {
                return Err(self.fail("Expected double-quoted property name"));
            }
            let index = (self.keys.len() - key_base) as u32;
            let expected =
                shape.filter(|map| index < map.property_count).map(|map| map.with_property(index, |it| it.key));
            let expected_units = expected.and_then(|key| key.as_string()?.flat_units());
            key = self.string(|vm, units| match expected {
                Some(key) if expected_units == Some(units) => key,
                _ => vm.key(units),
            })?;
            if expected != Some(key) {
                shape = None;
            }
        }
        self.expect(b'}', "Expected ',' or '}' after property value")?;

        let (keys, values) = (&self.keys[key_base..], &self.values[base..]);
        let shape =
            shape.filter(|map| map.property_count as usize == keys.len()).or_else(|| existing_shape(self.vm, keys));
        self.shapes[slot] = shape;
        let object = match shape {
            Some(map) => new_object_with_fields(self.vm, map, values),
            None => build_object(self.vm, keys, values)?,
        };
        self.keys.truncate(key_base);
        self.values.truncate(base);
        Ok(object.into())
    }

    #[cold]
    fn fail(&mut self, problem: &str) -> Thrown {
        self.fail_with(&format!("{problem} in JSON"))
    }

    #[cold]
    fn fail_with(&mut self, problem: &str) -> Thrown {
        let text = U::units(self.text);
        let ends_line = |&at: &usize| text.at(at) == 10 || (text.at(at) == 13 && text.get(at + 1) != Some(10));
        let line = 1 + (0..self.at).filter(ends_line).count();
        let column = (0..self.at).rfind(ends_line).map_or(self.at + 1, |end| self.at - end);
        self.vm.throw_syntax_error(format!("{problem} at position {} (line {line} column {column})", self.at))
    }

    #[cold]
    fn fail_at_token(&mut self) -> Thrown {
        const CONTEXT: usize = 10;
        let (text, at) = (U::units(self.text), self.at);
        let is_stringified = |word: &str| text == Units::Latin1(word.as_bytes());
        let message = match self.peek() {
            END => "Unexpected end of JSON input".to_owned(),
            b'-' | b'0'..=b'9' => return self.fail("Unexpected number"),
            b'"' => return self.fail("Unexpected string"),
            _ if ["undefined", "NaN", "Infinity", "[object Object]"].into_iter().any(is_stringified) => {
                format!("\"{text}\" is not valid JSON")
            }
            _ => {
                let is_long = text.len() > 2 * CONTEXT;
                let (start, before) = if is_long && at >= CONTEXT { (at - CONTEXT, "...") } else { (0, "") };
                let (end, after) =
                    if is_long && at + CONTEXT < text.len() { (at + CONTEXT, "...") } else { (text.len(), "") };
                let (token, shown) = (text.slice(at..at + 1), text.slice(start..end));
                format!("Unexpected token '{token}', {before}\"{shown}\"{after} is not valid JSON")
            }
        };
        self.vm.throw_syntax_error(message)
    }
}

/// The map of the literals with these keys, if there has been one and its fields are all inline.
fn existing_shape(vm: &mut Vm, keys: &[Value]) -> Option<Gc<Map>> {
    let count = u8::try_from(keys.len()).ok().filter(|&count| count < MAX_INLINE_FIELDS)?;
    let root = literal_map(vm, vm.realm, count.into());
    keys.iter().try_fold(root, |map, &key| existing_transition(vm, map, Key::from_raw(key), Attributes::DEFAULT))
}

fn build_object(vm: &mut Vm, keys: &[Value], values: &[Value]) -> Result<Gc<Object>> {
    let names = keys.iter().filter(|key| key.is_string()).count();
    let map = literal_map(vm, vm.realm, if names > MAX_FIELDS { 1 } else { names as u16 });
    let object = new_object_from_map(vm, map);
    if names > MAX_FIELDS {
        enter_dictionary_mode(vm, object)?;
    }
    keys.iter()
        .zip(values)
        .try_for_each(|(&key, &value)| create_data_property(vm, object, Key::from_raw(key), value))?;
    Ok(object)
}
