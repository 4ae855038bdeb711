//! The methods that strings call on a RegExp. Each has a fast path that makes no match arrays.

use super::exec::{Search, advance, builtin_find, exec, group_text, named_groups};
use super::{Found, create, has_letter, is_unmodified, last_index, pattern_of, set_last_index, this_object};
use crate::builtins::string::substitution::{Replacement, Splice};
use crate::builtins::support::tag;
use crate::call::Call;
use crate::heap::{Gc, ValueList};
use crate::object::{Array, ElementsKind, Object};
use crate::realm::{Intrinsic, Member, Record, Spec};
use crate::string::{JsString, Units};
use crate::value::Value;
use crate::vm::{Result, Vm};

pub const MEMBERS: &[Member] = &[
    Member::Method("@@match", 1, match_in),
    Member::Method("@@matchAll", 1, match_all),
    Member::Method("@@replace", 2, replace),
    Member::Method("@@search", 1, search),
    Member::Method("@@split", 2, split),
];

pub static REGEXP_ITERATOR_PROTOTYPE: Spec = Spec {
    parent: Some(Intrinsic::IteratorPrototype),
    ..Spec::object(&[&[
        Member::SelfHosted(
            "next",
            0,
            r#"function () {
                const matcher = this?.$matcher;
                if (matcher === undefined) %ThrowIncompatible("%RegExpStringIterator%.prototype.next", this);
                const match = matcher && %MatchAllStep(matcher, this.$subject, this.$global, this.$unicode);
                if (match === null || !this.$global) this.$matcher = null;
                return { value: match ?? undefined, done: match === null };
            }"#,
        ),
        tag("RegExp String Iterator"),
    ]])
};

/// The `flags` property, as the standard's steps read it.
fn read_flags(vm: &mut Vm, regexp: Gc<Object>) -> Result<Gc<JsString>> {
    let flags = vm.get(regexp, vm.names.flags)?;
    vm.to_string(flags)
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
    let matched = vm.get(result, 0u32)?;
    let matched = vm.to_string(matched)?;
    if matched.is_empty() {
        let index = last_index(vm, regexp)?;
        let next = advance(subject.units(vm), vm.to_length(index)? as usize, is_unicode);
        set_last_index(vm, regexp, next.into())?;
    }
    Ok(Some((result.into(), matched.into())))
}

/// Visits the matches of an unmodified global RegExp.
fn for_each_match(
    vm: &mut Vm,
    regexp: Gc<Object>,
    subject: Gc<JsString>,
    mut visit: impl FnMut(&mut Vm, &Found) -> Result<()>,
) -> Result<()> {
    set_last_index(vm, regexp, Value::int(0))?;
    let (search, mut start, mut found) = (Search::new(vm, pattern_of(regexp), subject), 0, Found::default());
    while search.find(vm, start, &mut found)? {
        visit(vm, &found)?;
        vm.poll()?;
        start = search.resume_after(&found);
    }
    Ok(())
}

fn match_in(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let (regexp, subject) = (this_object(vm, call)?, vm.to_string(call.arg(0))?);
    let is_fast = is_unmodified(vm, regexp);
    let flags = if is_fast { vm.to_string(regexp.internal(2))? } else { read_flags(vm, regexp)? }.units(vm);
    if !has_letter(flags, b'g') {
        return exec(vm, regexp, subject);
    }
    let matches = vm.array_with_capacity(ElementsKind::PackedObject, 0);
    if is_fast {
        for_each_match(vm, regexp, subject, |vm, found| {
            let matched = vm.substring(subject, found.range());
            vm.append(matches, matched)
        })?;
    } else {
        set_last_index(vm, regexp, Value::int(0))?;
        while let Some((_, matched)) = next_match(vm, regexp, subject, is_unicode(flags))? {
            vm.append(matches, matched)?;
        }
    }
    Ok(if matches.length() == 0 { Value::NULL } else { matches.into() })
}

fn match_all(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let (regexp, subject) = (this_object(vm, call)?, vm.to_string(call.arg(0))?);
    let (matcher, flags) = if is_unmodified(vm, regexp) {
        (create(vm, regexp.internal(1), regexp.internal(2))?, vm.to_string(regexp.internal(2))?)
    } else {
        let (constructor, flags) = (vm.species_constructor(regexp, Intrinsic::RegExp)?, read_flags(vm, regexp)?);
        (vm.construct(constructor, &[regexp.into(), flags.into()], constructor)?, flags)
    };
    let index = last_index(vm, regexp)?;
    let index = vm.to_length(index)?;
    set_last_index(vm, matcher, index.into())?;
    let flags = flags.units(vm);
    let slots = [matcher.into(), subject.into(), has_letter(flags, b'g').into(), is_unicode(flags).into()];
    Ok(vm.new_record(Record::RegExpIterator, &slots).into())
}

/// The body of `%MatchAllStep`.
pub(crate) fn match_all_step(vm: &mut Vm, args: &[Value]) -> Result<Value> {
    let (matcher, subject) = (vm.to_object(args[0])?, vm.to_string(args[1])?);
    if args[2] == Value::FALSE {
        return exec(vm, matcher, subject);
    }
    Ok(next_match(vm, matcher, subject, args[3] == Value::TRUE)?.map_or(Value::NULL, |(result, _)| result))
}

fn replace(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let (regexp, subject) = (this_object(vm, call)?, vm.to_string(call.arg(0))?);
    let (with, mut splice) = (Replacement::new(vm, call.arg(1))?, Splice::new(subject));
    if is_unmodified(vm, regexp) {
        let pattern = pattern_of(regexp);
        let mut replace = |vm: &mut Vm, found: &Found| {
            let capture = |vm: &mut Vm, number: usize| group_text(vm, subject, found.group(number));
            let groups = named_groups(vm, pattern, found, capture)?;
            splice.replace_found(vm, found, groups, with)
        };
        if pattern.flags.has(b'g') {
            for_each_match(vm, regexp, subject, replace)?;
        } else if let mut found = Found::default()
            && builtin_find(vm, regexp, subject, &mut found)?
        {
            replace(vm, &found)?;
        }
        return splice.finish(vm);
    }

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
        let (count, mut captures) = (vm.length_of(result)?, ValueList::new());
        let matched = vm.get(result, 0u32)?;
        let matched = vm.to_string(matched)?;
        captures.push(vm, matched);
        let start = vm.get(result, vm.names.index)?;
        let start = (vm.to_integer(start)? as usize).min(subject.len());
        if count > crate::call::MAX_ARGUMENTS as u64 - 3 {
            return Err(vm.throw_range_error("Too many captures"));
        }
        for index in 1..count {
            let capture = vm.get(result, index)?;
            let capture = if capture.is_undefined() { capture } else { vm.to_string(capture)?.into() };
            captures.push(vm, capture);
        }
        let groups = vm.get(result, vm.names.groups)?;
        if !matches!(with, Replacement::Function(_)) && groups.is_null() {
            vm.to_object(groups)?;
        }
        splice.replace(vm, start, &captures, groups, with)?;
    }
    splice.finish(vm)
}

fn search(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let (regexp, subject) = (this_object(vm, call)?, vm.to_string(call.arg(0))?);
    if is_unmodified(vm, regexp) {
        let mut found = Found::default();
        let matches = Search::new(vm, pattern_of(regexp), subject).find(vm, 0, &mut found)?;
        return Ok(if matches { found.range().start.into() } else { Value::int(-1) });
    }
    let before = last_index(vm, regexp)?;
    if !vm.same_value(before, Value::int(0)) {
        set_last_index(vm, regexp, Value::int(0))?;
    }
    let (result, after) = (exec(vm, regexp, subject)?, last_index(vm, regexp)?);
    if !vm.same_value(after, before) {
        set_last_index(vm, regexp, before)?;
    }
    result.as_object().map_or(Ok(Value::int(-1)), |result| vm.get(result, vm.names.index))
}

/// The pieces of a split, up to a limit.
struct Pieces {
    array: Gc<Array>,
    limit: u32,
}

impl Pieces {
    fn new(vm: &mut Vm, limit: Value) -> Result<Pieces> {
        let limit = if limit.is_undefined() { u32::MAX } else { vm.to_uint32(limit)? };
        Ok(Pieces { array: vm.array_with_capacity(ElementsKind::PackedObject, 7), limit })
    }

    fn is_full(&self) -> bool {
        self.array.length() == self.limit
    }

    fn add(&self, vm: &mut Vm, piece: impl FnOnce(&mut Vm) -> Result<Value>) -> Result<()> {
        if !self.is_full() {
            let piece = piece(vm)?;
            vm.append(self.array, piece)?;
        }
        Ok(())
    }

    fn add_text(&self, vm: &mut Vm, subject: Gc<JsString>, range: Option<std::ops::Range<usize>>) -> Result<()> {
        self.add(vm, |vm| Ok(group_text(vm, subject, range)))
    }
}

fn split(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let (regexp, subject) = (this_object(vm, call)?, vm.to_string(call.arg(0))?);
    let (text, mut done, mut start) = (subject.units(vm), 0, 0);
    if is_unmodified(vm, regexp) && !pattern_of(regexp).flags.has(b'y') && !call.arg(1).is_object() {
        let (pieces, search) = (Pieces::new(vm, call.arg(1))?, Search::new(vm, pattern_of(regexp), subject));
        let mut found = Found::default();
        if text.is_empty() && search.find(vm, 0, &mut found)? {
            return Ok(pieces.array.into());
        }
        while search.find(vm, start, &mut found)? && found.range().start < text.len() && !pieces.is_full() {
            if found.range().end != done {
                pieces.add_text(vm, subject, Some(done..found.range().start.max(done)))?;
                found.groups().skip(1).try_for_each(|group| pieces.add_text(vm, subject, group))?;
                done = found.range().end;
            }
            start = search.resume_after(&found);
        }
        pieces.add_text(vm, subject, Some(done..text.len()))?;
        return Ok(pieces.array.into());
    }

    let (constructor, mut flags) = (vm.species_constructor(regexp, Intrinsic::RegExp)?, read_flags(vm, regexp)?);
    let is_unicode = is_unicode(flags.units(vm));
    if !has_letter(flags.units(vm), b'y') {
        let sticky = vm.unit_string(b'y'.into());
        flags = vm.concat(flags, sticky)?;
    }
    let splitter = vm.construct(constructor, &[regexp.into(), flags.into()], constructor)?;
    let pieces = Pieces::new(vm, call.arg(1))?;
    if pieces.is_full() || (text.is_empty() && exec(vm, splitter, subject)?.is_object()) {
        return Ok(pieces.array.into());
    }
    while start < text.len() && !pieces.is_full() {
        vm.poll()?;
        set_last_index(vm, splitter, start.into())?;
        if let Some(result) = exec(vm, splitter, subject)?.as_object() {
            let end = last_index(vm, splitter)?;
            let end = (vm.to_length(end)? as usize).min(text.len());
            if end != done {
                pieces.add_text(vm, subject, Some(done..start))?;
                let count = if pieces.is_full() { 0 } else { vm.length_of(result)? };
                for index in (1..count).take_while(|_| !pieces.is_full()) {
                    pieces.add(vm, |vm| vm.get(result, index))?;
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
