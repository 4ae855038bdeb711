//! What every form of `replace` shares: putting a template's or a function's text in place of matches.

use smallvec::SmallVec;

use crate::builtins::regexp::{Found, group_text};
use crate::function::Function;
use crate::heap::{Gc, ValueList};
use crate::string::{JsString, StringBuilder, Units};
use crate::value::Value;
use crate::vm::{Result, Vm};

/// So few values stay on the stack, where the collector sees them.
const INLINE_VALUES: usize = 12;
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
    pub fn new(vm: &mut Vm, value: Value) -> Result<Replacement> {
        if let Some(function) = value.as_function() {
            return Ok(Replacement::Function(function));
        }
        let text = vm.to_string(value)?;
        let has_dollar = text.units(vm).find(Units::Latin1(b"$"), 0).is_some();
        Ok(if has_dollar { Replacement::Template(text) } else { Replacement::Plain(text) })
    }
}

/// A subject whose matches are being replaced from left to right.
pub struct Splice {
    subject: Gc<JsString>,
    /// Where the first match starts. `out` holds what follows.
    first: Option<usize>,
    out: StringBuilder,
    /// How much of the subject is dealt with.
    done: usize,
}

impl Splice {
    pub fn new(subject: Gc<JsString>) -> Splice {
        Splice { subject, first: None, out: StringBuilder::new(), done: 0 }
    }

    #[inline]
    fn skip_match(&mut self, vm: &mut Vm, start: usize, length: usize) -> Result<()> {
        match self.first {
            Some(_) => self.out.push_units(self.subject.units(vm).slice(self.done..start)),
            None if self.subject.len() >= MIN_SHARED_SUBJECT => self.first = Some(start),
            None => {
                self.first = Some(0);
                self.out = StringBuilder::with_capacity(self.subject.len() + 16);
                self.out.push_units(self.subject.units(vm).slice(0..start));
            }
        }
        self.done = start + length;
        if self.out.is_too_long() { Err(vm.throw_string_too_long()) } else { vm.poll() }
    }

    #[inline]
    pub fn replace_found(&mut self, vm: &mut Vm, found: &Found, groups: Value, with: Replacement) -> Result<()> {
        let (subject, start) = (self.subject, found.range().start);
        if let Replacement::Plain(text) = with {
            self.skip_match(vm, start, found.range().len())?;
            self.out.push_string(vm, text);
            return Ok(());
        }
        if found.groups().len() <= INLINE_VALUES {
            let mut captures = [Value::UNDEFINED; INLINE_VALUES];
            captures.iter_mut().zip(found.groups()).for_each(|(to, group)| *to = group_text(vm, subject, group));
            return self.replace(vm, start, &captures[..found.groups().len()], groups, with);
        }
        let mut captures = ValueList::new();
        for group in found.groups() {
            let capture = group_text(vm, subject, group);
            captures.push(vm, capture);
        }
        self.replace(vm, start, &captures, groups, with)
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
        let dropped_from = (start < self.done).then(|| self.out.len());
        if dropped_from.is_none() {
            self.skip_match(vm, start, length)?;
        }
        match with {
            Replacement::Plain(text) => self.out.push_string(vm, text),
            Replacement::Template(template) => self.expand(vm, template, start..start + length, captures, groups)?,
            Replacement::Function(function) => {
                let mut args = SmallVec::<[Value; INLINE_VALUES]>::from_slice(captures);
                args.extend([start.into(), self.subject.into()]);
                args.extend((!groups.is_undefined()).then_some(groups));
                let result = vm.call(function, Value::UNDEFINED, &args)?;
                // `args` may be where the collector does not look.
                std::hint::black_box((captures, groups));
                let text = vm.to_string(result)?;
                self.out.push_string(vm, text);
            }
        }
        dropped_from.inspect(|&length| self.out.truncate(length));
        Ok(())
    }

    /// GetSubstitution.
    fn expand(
        &mut self,
        vm: &mut Vm,
        template: Gc<JsString>,
        range: std::ops::Range<usize>,
        captures: &[Value],
        groups: Value,
    ) -> Result<()> {
        let (template, subject, mut at) = (template.units(vm), self.subject.units(vm), 0);
        let groups = if groups.is_undefined() { None } else { Some(vm.to_object(groups)?) };
        let text = |vm: &mut Vm, value: Value| -> Result<Units<'static>> {
            Ok(if value.is_undefined() { Units::Latin1(b"") } else { vm.to_string(value)?.units(vm) })
        };
        while let Some(dollar) = template.find(Units::Latin1(b"$"), at) {
            self.out.push_units(template.slice(at..dollar));
            let digit =
                |offset: usize| char::from(template.ascii_at(dollar + offset)).to_digit(10).map(|it| it as usize);
            let two_digits = digit(1).zip(digit(2)).map(|(tens, ones)| (10 * tens + ones, 3));
            let numbered = (two_digits.into_iter().chain(digit(1).map(|index| (index, 2))))
                .find(|&(index, _)| (1..captures.len()).contains(&index));
            let (part, length) = match (template.ascii_at(dollar + 1), numbered) {
                (_, Some((index, length))) => (text(vm, captures[index])?, length),
                (b'$', _) => (Units::Latin1(b"$"), 2),
                (b'&', _) => (text(vm, captures[0])?, 2),
                (b'`', _) => (subject.slice(0..range.start), 2),
                (b'\'', _) => (subject.skip(range.end.min(subject.len())), 2),
                (b'<', _) if let Some((groups, end)) = groups.zip(template.find(Units::Latin1(b">"), dollar)) => {
                    let capture = vm.get(groups, template.slice(dollar + 2..end))?;
                    (text(vm, capture)?, end + 1 - dollar)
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
        let Some(first) = self.first else { return Ok(subject.into()) };
        if subject.len() < MIN_SHARED_SUBJECT || done - first > subject.len() / 2 {
            self.out.push_units(subject.units(vm).skip(done));
            let (head, rest) = (vm.substring(subject, 0..first), self.out.finish(vm)?);
            return vm.concat(head, rest).map(Value::from);
        }
        let (head, middle) = (vm.substring(subject, 0..first), self.out.finish(vm)?);
        let (front, tail) = (vm.concat(head, middle)?, vm.substring(subject, done..subject.len()));
        vm.concat(front, tail).map(Value::from)
    }
}
