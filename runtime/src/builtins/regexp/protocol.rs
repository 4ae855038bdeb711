//! The methods that strings call on a RegExp. Each has a fast path that makes no match arrays.

use std::ops::Range;

use super::exec::{advance, builtin_exec, builtin_find, exec};
use super::results::{group_text, named_groups};
use super::{create, has_letter, is_unmodified, last_index, pattern_of, set_last_index, this_object};
use crate::builtins::array;
use crate::builtins::prelude::*;
use crate::builtins::string::substitution::{INLINE_VALUES, Replacement, Splice};
use crate::builtins::support::{species_constructor, tag};
use crate::call;
use crate::conversions::{length_of, to_integer, to_length, to_uint32};
use crate::object::{self, ElementsKind, array_with_capacity};
use crate::operators::same_value;
use crate::realm::{Record, new_record};
use crate::regexp::Pattern;
use crate::self_hosted::js;
use crate::string::{self, unit_string};

/// One of the methods, given its receiver, its first argument as a string, and its second.
type Method = fn(&mut Vm, Gc<Object>, Gc<JsString>, Value) -> Result<Value>;

pub(super) const MEMBERS: &[Member] = &[
    Member::Method("@@match", 1, |vm, call| invoke(vm, call, match_in)),
    Member::Method("@@matchAll", 1, |vm, call| invoke(vm, call, match_all)),
    Member::Method("@@replace", 2, |vm, call| invoke(vm, call, replace)),
    Member::Method("@@search", 1, |vm, call| invoke(vm, call, search)),
    Member::Method("@@split", 2, |vm, call| invoke(vm, call, split)),
];

pub static REGEXP_ITERATOR_PROTOTYPE: Spec = Spec {
    parent: Some(Intrinsic::IteratorPrototype),
    ..Spec::object(&[&[Member::SelfHosted("next", 0, js!("iterator.js", next)), tag("RegExp String Iterator")]])
};

fn invoke(vm: &mut Vm, call: &Call<'_>, method: Method) -> Result<Value> {
    let (regexp, subject) = (this_object(vm, call)?, to_string(vm, call.arg(0))?);
    method(vm, regexp, subject, call.arg(1))
}

/// The `flags` property, as the standard's steps read it.
fn read_flags(vm: &mut Vm, regexp: Gc<Object>) -> Result<Gc<JsString>> {
    let flags = object::get(vm, regexp, vm.names.flags)?;
    to_string(vm, flags)
}

fn is_unicode(flags: Units<'_>) -> bool {
    has_letter(flags, b'u') || has_letter(flags, b'v')
}

/// The next match of a global search and its text, with `lastIndex` moved on past an empty one.
fn next_match(
    vm: &mut Vm,
    regexp: Gc<Object>,
    subject: Gc<JsString>,
    is_unicode: bool,
) -> Result<Option<(Value, Value)>> {
    vm.poll()?;
    let Some(result) = exec(vm, regexp, subject)?.as_object() else { return Ok(None) };
    let matched = object::get(vm, result, 0u32)?;
    let matched = to_string(vm, matched)?;
    if matched.is_empty() {
        let index = last_index(vm, regexp)?;
        let next = advance(subject.units(vm), to_length(vm, index)? as usize, is_unicode);
        set_last_index(vm, regexp, next.into())?;
    }
    Ok(Some((result.into(), matched.into())))
}

/// Where the search for the match after `found` starts.
#[inline]
fn resume_after(vm: &mut Vm, pattern: Gc<Pattern>, subject: Gc<JsString>, found: &Range<usize>) -> usize {
    if found.is_empty() { advance(subject.units(vm), found.end, pattern.flags.is_unicode()) } else { found.end }
}

#[inline(always)]
pub fn match_in(vm: &mut Vm, regexp: Gc<Object>, subject: Gc<JsString>, _: Value) -> Result<Value> {
    if is_unmodified(vm, regexp) && !pattern_of(regexp).flags.has(b'g') {
        return builtin_exec(vm, regexp, subject);
    }
    list_matches(vm, regexp, subject)
}

#[inline(never)]
fn list_matches(vm: &mut Vm, regexp: Gc<Object>, subject: Gc<JsString>) -> Result<Value> {
    let mut matches = None;
    let mut add = |vm: &mut Vm, matched: Value| {
        let matches = *matches.get_or_insert_with(|| array_with_capacity(vm, ElementsKind::PackedObject, 3));
        array::append(vm, matches, matched)
    };
    if is_unmodified(vm, regexp) {
        set_last_index(vm, regexp, Value::int(0))?;
        let (pattern, mut start) = (pattern_of(regexp), 0);
        while let Some(found) = pattern.find(vm, subject, start)? {
            start = resume_after(vm, pattern, subject, &found);
            let matched = string::substring(vm, subject, found);
            add(vm, matched.into())?;
            vm.poll()?;
        }
    } else {
        let flags = read_flags(vm, regexp)?.units(vm);
        if !has_letter(flags, b'g') {
            return exec(vm, regexp, subject);
        }
        set_last_index(vm, regexp, Value::int(0))?;
        while let Some((_, matched)) = next_match(vm, regexp, subject, is_unicode(flags))? {
            add(vm, matched)?;
        }
    }
    Ok(matches.map_or(Value::NULL, Value::from))
}

pub fn match_all(vm: &mut Vm, regexp: Gc<Object>, subject: Gc<JsString>, _: Value) -> Result<Value> {
    let (matcher, flags) = if is_unmodified(vm, regexp) {
        (create(vm, pattern_of(regexp)), pattern_of(regexp).letters)
    } else {
        let (constructor, flags) = (species_constructor(vm, regexp, Intrinsic::RegExp)?, read_flags(vm, regexp)?);
        (call::construct(vm, constructor, &[regexp.into(), flags.into()], constructor)?, flags)
    };
    let index = last_index(vm, regexp)?;
    let index = to_length(vm, index)?;
    set_last_index(vm, matcher, index.into())?;
    let flags = flags.units(vm);
    let slots = [matcher.into(), subject.into(), has_letter(flags, b'g').into(), is_unicode(flags).into()];
    Ok(new_record(vm, Record::RegExpIterator, &slots).into())
}

/// The body of `%MatchAllStep`.
pub(crate) fn match_all_step(
    vm: &mut Vm,
    regexp: Value,
    string: Value,
    is_global: Value,
    is_unicode: bool,
) -> Result<Value> {
    let (matcher, subject) = (to_object(vm, regexp)?, to_string(vm, string)?);
    if is_global == Value::FALSE {
        return exec(vm, matcher, subject);
    }
    Ok(next_match(vm, matcher, subject, is_unicode)?.map_or(Value::NULL, |(result, _)| result))
}

/// Replaces a pattern's latest match. Its captures become strings only if a script can see them.
#[inline(always)]
fn replace_latest(
    vm: &mut Vm,
    pattern: Gc<Pattern>,
    splice: &mut Splice,
    found: Range<usize>,
    with: Replacement,
) -> Result<()> {
    match with {
        Replacement::Plain(text) => splice.replace_plainly(vm, found, text),
        Replacement::Template(template) if pattern.names().is_empty() => {
            splice.replace_by_template(vm, &pattern.workspace.latest(), template)
        }
        Replacement::Function(function) if pattern.names().is_empty() && pattern.group_count() + 2 <= INLINE_VALUES => {
            let (mut args, count) = ([Value::UNDEFINED; INLINE_VALUES], pattern.group_count());
            for (arg, group) in args.iter_mut().zip(pattern.workspace.latest().groups()) {
                *arg = group_text(vm, splice.subject, group);
            }
            (args[count], args[count + 1]) = (Value::int(found.start as i32), splice.subject.into());
            splice.replace_by_call(vm, found, function, &args[..count + 2])
        }
        _ => replace_with_captures(vm, pattern, splice, found.start, with),
    }
}

fn replace_with_captures(
    vm: &mut Vm,
    pattern: Gc<Pattern>,
    splice: &mut Splice,
    start: usize,
    with: Replacement,
) -> Result<()> {
    let mut captures = ValueList::new();
    for group in pattern.workspace.latest().groups() {
        let capture = group_text(vm, splice.subject, group);
        captures.push(vm, capture);
    }
    let groups = named_groups(vm, pattern, |number| captures[number])?;
    splice.replace(vm, start, &captures, groups, with)
}

/// Replaces the pattern's latest match, and all later ones if it is global.
#[inline(never)]
fn replace_from(
    vm: &mut Vm,
    pattern: Gc<Pattern>,
    subject: Gc<JsString>,
    mut found: Range<usize>,
    with: Replacement,
) -> Result<Value> {
    let mut splice = Splice::new(vm, subject);
    loop {
        let start = resume_after(vm, pattern, subject, &found);
        replace_latest(vm, pattern, &mut splice, found, with)?;
        let next = if pattern.flags.has(b'g') { pattern.find(vm, subject, start)? } else { None };
        match next {
            Some(next) => found = next,
            None => return splice.finish(vm),
        }
    }
}

#[inline]
pub fn replace(vm: &mut Vm, regexp: Gc<Object>, subject: Gc<JsString>, with: Value) -> Result<Value> {
    let with = Replacement::new(vm, with)?;
    if !is_unmodified(vm, regexp) {
        return replace_by_the_standard(vm, regexp, subject, with);
    }
    let pattern = pattern_of(regexp);
    let found = if pattern.flags.has(b'g') {
        set_last_index(vm, regexp, Value::int(0))?;
        pattern.find(vm, subject, 0)?
    } else {
        builtin_find(vm, regexp, subject)?
    };
    found.map_or(Ok(subject.into()), |found| replace_from(vm, pattern, subject, found, with))
}

#[inline(never)]
fn replace_by_the_standard(vm: &mut Vm, regexp: Gc<Object>, subject: Gc<JsString>, with: Replacement) -> Result<Value> {
    let mut splice = Splice::new(vm, subject);
    let (flags, mut results) = (read_flags(vm, regexp)?.units(vm), ValueList::new());
    if has_letter(flags, b'g') {
        set_last_index(vm, regexp, Value::int(0))?;
        while let Some((result, _)) = next_match(vm, regexp, subject, is_unicode(flags))? {
            results.push(vm, result);
        }
    } else if let Some(result) = exec(vm, regexp, subject)?.as_object() {
        results.push(vm, result);
    }
    for result in results.iter().filter_map(|result| result.as_object()) {
        let (count, mut captures) = (length_of(vm, result)?, ValueList::new());
        let matched = object::get(vm, result, 0u32)?;
        let matched = to_string(vm, matched)?;
        captures.push(vm, matched);
        let start = object::get(vm, result, vm.names.index)?;
        let start = (to_integer(vm, start)? as usize).min(subject.len());
        if count > crate::call::MAX_ARGUMENTS as u64 - 3 {
            return Err(vm.throw_range_error("Too many captures"));
        }
        for index in 1..count {
            let capture = object::get(vm, result, index)?;
            let capture = if capture.is_undefined() { capture } else { to_string(vm, capture)?.into() };
            captures.push(vm, capture);
        }
        let groups = object::get(vm, result, vm.names.groups)?;
        if !matches!(with, Replacement::Function(_)) && groups.is_null() {
            to_object(vm, groups)?;
        }
        splice.replace(vm, start, &captures, groups, with)?;
    }
    splice.finish(vm)
}

pub fn search(vm: &mut Vm, regexp: Gc<Object>, subject: Gc<JsString>, _: Value) -> Result<Value> {
    if is_unmodified(vm, regexp) {
        return Ok(pattern_of(regexp).find(vm, subject, 0)?.map_or(Value::int(-1), |found| found.start.into()));
    }
    let before = last_index(vm, regexp)?;
    if !same_value(vm, before, Value::int(0)) {
        set_last_index(vm, regexp, Value::int(0))?;
    }
    let (result, after) = (exec(vm, regexp, subject)?, last_index(vm, regexp)?);
    if !same_value(vm, after, before) {
        set_last_index(vm, regexp, before)?;
    }
    result.as_object().map_or(Ok(Value::int(-1)), |result| object::get(vm, result, vm.names.index))
}

/// The pieces of a split, up to a limit.
struct Pieces {
    array: Gc<Array>,
    limit: u32,
}

impl Pieces {
    fn new(vm: &mut Vm, limit: Value) -> Result<Pieces> {
        let limit = if limit.is_undefined() { u32::MAX } else { to_uint32(vm, limit)? };
        Ok(Pieces { array: array_with_capacity(vm, ElementsKind::PackedObject, 7), limit })
    }

    fn is_full(&self) -> bool {
        self.array.length() == self.limit
    }

    fn add(&self, vm: &mut Vm, piece: impl FnOnce(&mut Vm) -> Result<Value>) -> Result<()> {
        if !self.is_full() {
            let piece = piece(vm)?;
            array::append(vm, self.array, piece)?;
        }
        Ok(())
    }

    fn add_text(&self, vm: &mut Vm, subject: Gc<JsString>, range: Option<Range<usize>>) -> Result<()> {
        self.add(vm, |vm| Ok(group_text(vm, subject, range)))
    }
}

fn split_by_pattern(vm: &mut Vm, pattern: Gc<Pattern>, subject: Gc<JsString>, limit: Value) -> Result<Value> {
    let (pieces, mut done, mut start) = (Pieces::new(vm, limit)?, 0, 0);
    if subject.is_empty() && pattern.find(vm, subject, 0)?.is_some() {
        return Ok(pieces.array.into());
    }
    while start < subject.len()
        && !pieces.is_full()
        && let Some(found) = pattern.find(vm, subject, start)?
        && found.start < subject.len()
    {
        vm.poll()?;
        if found.end != done {
            pieces.add_text(vm, subject, Some(done..found.start.max(done)))?;
            for group in pattern.workspace.latest().groups().skip(1) {
                pieces.add_text(vm, subject, group)?;
            }
            done = found.end;
        }
        start = resume_after(vm, pattern, subject, &found);
    }
    pieces.add_text(vm, subject, Some(done..subject.len()))?;
    Ok(pieces.array.into())
}

pub fn split(vm: &mut Vm, regexp: Gc<Object>, subject: Gc<JsString>, limit: Value) -> Result<Value> {
    if is_unmodified(vm, regexp) && !pattern_of(regexp).flags.has(b'y') && !limit.is_object() {
        return split_by_pattern(vm, pattern_of(regexp), subject, limit);
    }
    let (text, mut done, mut start) = (subject.units(vm), 0, 0);
    let (constructor, mut flags) = (species_constructor(vm, regexp, Intrinsic::RegExp)?, read_flags(vm, regexp)?);
    let is_unicode = is_unicode(flags.units(vm));
    if !has_letter(flags.units(vm), b'y') {
        let sticky = unit_string(vm, b'y'.into());
        flags = string::concat(vm, flags, sticky)?;
    }
    let splitter = call::construct(vm, constructor, &[regexp.into(), flags.into()], constructor)?;
    let pieces = Pieces::new(vm, limit)?;
    if pieces.is_full() || (text.is_empty() && exec(vm, splitter, subject)?.is_object()) {
        return Ok(pieces.array.into());
    }
    while start < text.len() && !pieces.is_full() {
        vm.poll()?;
        set_last_index(vm, splitter, start.into())?;
        if let Some(result) = exec(vm, splitter, subject)?.as_object() {
            let end = last_index(vm, splitter)?;
            let end = (to_length(vm, end)? as usize).min(text.len());
            if end != done {
                pieces.add_text(vm, subject, Some(done..start))?;
                let count = if pieces.is_full() { 0 } else { length_of(vm, result)? };
                for index in (1..count).take_while(|_| !pieces.is_full()) {
                    pieces.add(vm, |vm| object::get(vm, result, index))?;
                }
                (done, start) = (end, end);
                continue;
            }
        }
        start = advance(text, start, is_unicode);
    }
    pieces.add_text(vm, subject, Some(done..text.len()))?;
    Ok(pieces.array.into())
}
