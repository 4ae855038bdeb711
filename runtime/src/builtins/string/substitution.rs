//! What every form of `replace` shares: putting a template's or a function's text in place of matches.

use std::ops::Range;

use smallvec::SmallVec;

use crate::builtins::prelude::*;
use crate::function::Function;
use crate::object;
use crate::regexp::Found;
use crate::string::{self, StringBuilder};

/// So few values stay on the stack, where the collector sees them.
pub const INLINE_VALUES: usize = 12;
/// A subject this long is shared with the result of replacing one match in it, and not copied.
const MIN_SHARED_SUBJECT: usize = 1024;

#[derive(Clone, Copy)]
pub enum Replacement {
    /// Text without a `$`.
    Plain(Gc<JsString>),
    Template(Gc<JsString>),
    Function(Gc<Function>),
}

impl Replacement {
    #[inline]
    pub fn new(vm: &mut Vm, value: Value) -> Result<Replacement> {
        if let Some(function) = value.as_function() {
            return Ok(Replacement::Function(function));
        }
        let text = to_string(vm, value)?;
        let has_dollar = !text.is_empty() && text.units(vm).find(Units::Latin1(b"$"), 0).is_some();
        Ok(if has_dollar { Replacement::Template(text) } else { Replacement::Plain(text) })
    }
}

fn text_of(vm: &mut Vm, capture: Value) -> Result<Units<'static>> {
    Ok(if capture.is_undefined() { Units::Latin1(b"") } else { to_string(vm, capture)?.units(vm) })
}

/// A subject whose matches are being replaced from left to right.
pub struct Splice {
    pub subject: Gc<JsString>,
    /// Where the first match starts. `out` holds what follows.
    first: Option<usize>,
    out: StringBuilder,
    /// How much of the subject is dealt with.
    done: usize,
}

impl Splice {
    pub fn new(vm: &Vm, subject: Gc<JsString>) -> Splice {
        Splice { subject, first: None, out: StringBuilder::new(vm), done: 0 }
    }

    #[inline(always)]
    fn skip_match(&mut self, vm: &mut Vm, start: usize, length: usize) -> Result<()> {
        match self.first {
            Some(_) => self.out.push_part(self.subject.units(vm), self.done..start),
            None if self.subject.len() >= MIN_SHARED_SUBJECT => self.first = Some(start),
            None => {
                self.first = Some(0);
                self.out.push_part(self.subject.units(vm), 0..start);
            }
        }
        self.done = start + length;
        self.out.check(vm)
    }

    #[inline(always)]
    pub fn replace_plainly(&mut self, vm: &mut Vm, matched: Range<usize>, text: Gc<JsString>) -> Result<()> {
        self.skip_match(vm, matched.start, matched.len())?;
        self.out.push_string(vm, text);
        Ok(())
    }

    /// For a match that has no named groups.
    pub fn replace_by_template(&mut self, vm: &mut Vm, found: &Found, template: Gc<JsString>) -> Result<()> {
        let (subject, matched) = (self.subject.units(vm), found.range());
        self.skip_match(vm, matched.start, matched.len())?;
        let capture = |_: &mut Vm, number| Ok(subject.slice(found.group(number).unwrap_or_default()));
        self.expand(vm, template, matched, found.groups().len(), capture, None)
    }

    /// `args` are all that the function gets.
    #[inline(always)]
    pub fn replace_by_call(
        &mut self,
        vm: &mut Vm,
        matched: Range<usize>,
        function: Gc<Function>,
        args: &[Value],
    ) -> Result<()> {
        self.skip_match(vm, matched.start, matched.len())?;
        self.push_result(vm, function, args)
    }

    #[inline(always)]
    fn push_result(&mut self, vm: &mut Vm, function: Gc<Function>, args: &[Value]) -> Result<()> {
        let result = vm.call(function, Value::UNDEFINED, args)?;
        let text = to_string(vm, result)?;
        self.out.push_string(vm, text);
        Ok(())
    }

    /// `captures` start with the whole match, and are strings or `undefined`.
    pub fn replace(
        &mut self,
        vm: &mut Vm,
        start: usize,
        captures: &[Value],
        groups: Value,
        with: Replacement,
    ) -> Result<()> {
        let length = captures[0].as_string().map_or(0, |matched| matched.len());
        // A script's own `exec` can report matches that overlap. They are worked out, then dropped.
        let (overlaps, kept) = (start < self.done, self.out.len());
        if !overlaps {
            self.skip_match(vm, start, length)?;
        }
        match with {
            Replacement::Plain(text) => self.out.push_string(vm, text),
            Replacement::Template(template) => {
                let groups = if groups.is_undefined() { None } else { Some(to_object(vm, groups)?) };
                let capture = |vm: &mut Vm, number: usize| text_of(vm, captures[number]);
                self.expand(vm, template, start..start + length, captures.len(), capture, groups)?;
            }
            Replacement::Function(function) => {
                let mut args = SmallVec::<[Value; INLINE_VALUES]>::from_slice(captures);
                args.extend([Value::int(start as i32), self.subject.into()]);
                args.extend(Some(groups).filter(|groups| !groups.is_undefined()));
                self.push_result(vm, function, &args)?;
                // `args` may be where the collector does not look.
                std::hint::black_box((captures, groups));
            }
        }
        if overlaps {
            self.out.truncate(kept);
        }
        Ok(())
    }

    /// GetSubstitution.
    fn expand(
        &mut self,
        vm: &mut Vm,
        template: Gc<JsString>,
        range: Range<usize>,
        capture_count: usize,
        capture: impl Fn(&mut Vm, usize) -> Result<Units<'static>>,
        groups: Option<Gc<Object>>,
    ) -> Result<()> {
        let (template, subject, mut at) = (template.units(vm), self.subject.units(vm), 0);
        while let Some(dollar) = template.find(Units::Latin1(b"$"), at) {
            self.out.push_units(template.slice(at..dollar));
            let digit =
                |offset: usize| char::from(template.ascii_at(dollar + offset)).to_digit(10).map(|it| it as usize);
            let two_digits = digit(1).zip(digit(2)).map(|(tens, ones)| (10 * tens + ones, 3));
            let numbered = (two_digits.into_iter().chain(digit(1).map(|index| (index, 2))))
                .find(|&(index, _)| (1..capture_count).contains(&index));
            let (part, length) = match (template.ascii_at(dollar + 1), numbered) {
                (_, Some((index, length))) => (capture(vm, index)?, length),
                (b'$', _) => (Units::Latin1(b"$"), 2),
                (b'&', _) => (capture(vm, 0)?, 2),
                (b'`', _) => (subject.slice(0..range.start), 2),
                (b'\'', _) => (subject.skip(range.end.min(subject.len())), 2),
                (b'<', _) if let Some((groups, end)) = groups.zip(template.find(Units::Latin1(b">"), dollar)) => {
                    let named = object::get(vm, groups, template.slice(dollar + 2..end))?;
                    (text_of(vm, named)?, end + 1 - dollar)
                }
                _ => (Units::Latin1(b"$"), 1),
            };
            self.out.push_units(part);
            at = dollar + length;
        }
        self.out.push_units(template.skip(at));
        Ok(())
    }

    pub fn finish(mut self, vm: &mut Vm) -> Result<Value> {
        let (subject, done) = (self.subject, self.done.min(self.subject.len()));
        let Some(first) = self.first else {
            self.out.recycle(vm);
            return Ok(subject.into());
        };
        if subject.len() < MIN_SHARED_SUBJECT || done - first > subject.len() / 2 {
            self.out.push_units(subject.units(vm).skip(done));
            if first == 0 {
                return self.out.finish(vm).map(Value::from);
            }
            let (head, rest) = (string::substring(vm, subject, 0..first), self.out.finish(vm)?);
            return string::concat(vm, head, rest).map(Value::from);
        }
        let (head, middle) = (string::substring(vm, subject, 0..first), self.out.finish(vm)?);
        let (front, tail) = (string::concat(vm, head, middle)?, string::substring(vm, subject, done..subject.len()));
        string::concat(vm, front, tail).map(Value::from)
    }
}
