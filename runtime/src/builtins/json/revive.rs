//! `JSON.parse` with a reviver, which is told the source text of each primitive that is still as it was parsed.

use rustc_hash::FxHashMap;

use super::parse::{Sources, parse_with_sources};
use super::{enumerable_keys, holder_of};
use crate::builtins::prelude::*;
use crate::conversions::length_of;
use crate::interpreter::define_named;
use crate::key::key_to_value;
use crate::object::{self, Descriptor, define_own, new_object, try_delete};
use crate::operators::same_value;
use crate::proxy::is_array;
use crate::string::string_from_units;

struct Reviver {
    function: Value,
    text: Gc<JsString>,
    sources: Sources,
    source_key: Key,
}

pub(super) fn parse_and_revive(vm: &mut Vm, text: Gc<JsString>, function: Value) -> Result<Value> {
    let mut sources = Sources::default();
    let value = parse_with_sources(vm, text, &mut sources)?;
    let root = holder_of(vm, value)?;
    Reviver { function, text, sources, source_key: vm.key("source") }.revive(vm, root, vm.names.empty, Some(0))
}

impl Reviver {
    /// InternalizeJSONProperty. `span` is where the text had a value for this property, if it had one.
    fn revive(&self, vm: &mut Vm, holder: Gc<Object>, key: Key, span: Option<usize>) -> Result<Value> {
        vm.check_stack()?;
        let (value, context) = (object::get(vm, holder, key)?, new_object(vm));
        let span = span.filter(|&span| same_value(vm, value, self.sources.pairs[2 * span + 1]));
        if let Some(object) = value.as_object() {
            self.revive_members(vm, object, span)?;
        } else if let Some(span) = span {
            let units = self.text.units(vm).slice(self.sources.spans[span].text.clone());
            let source = string_from_units(vm, units);
            define_named(vm, context.into(), self.source_key, source.into())?;
        }
        let name = key_to_value(vm, key);
        vm.call(self.function, holder.into(), &[name, value, context.into()])
    }

    fn revive_members(&self, vm: &mut Vm, object: Gc<Object>, span: Option<usize>) -> Result<()> {
        let members = span.map(|span| self.members(span, object.cast::<Array>().is_some())).unwrap_or_default();
        // The standard ignores a refusal.
        let visit = |vm: &mut Vm, key: Key| match self.revive(vm, object, key, members.get(&key).copied())? {
            Value::UNDEFINED => try_delete(vm, object, key).map(drop),
            revived => define_own(vm, object, key, &Descriptor::data(revived, Attributes::DEFAULT)).map(drop),
        };
        if is_array(vm, object.into())? {
            for index in 0..length_of(vm, object)? {
                vm.poll()?;
                let key = vm.key(index);
                visit(vm, key)?;
            }
        } else {
            for &key in enumerable_keys(vm, object)?.iter() {
                visit(vm, Key::from_raw(key))?;
            }
        }
        Ok(())
    }

    /// The spans directly inside one, by key. Of two with one key, the last counts.
    fn members(&self, span: usize, is_array: bool) -> FxHashMap<Key, usize> {
        let Sources { spans, pairs } = &self.sources;
        let (mut members, mut member) = (FxHashMap::default(), span + 1);
        while member < spans[span].next {
            let key = if is_array { Key::index(members.len() as u32) } else { Key::from_raw(pairs[2 * member]) };
            members.insert(key, member);
            member = spans[member].next;
        }
        members
    }
}
