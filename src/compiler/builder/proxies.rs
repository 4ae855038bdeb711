//! Proxies: calling their traps, and keeping them out of the operators that walk maps.

use fanjet_runtime::conversions::to_key;
use fanjet_runtime::function::Function;
use fanjet_runtime::object::{Attributes, Place, locate};
use smallvec::smallvec;

use super::prelude::*;
use super::properties::Named;
use crate::compiler::access_info::AccessMode;

impl Builder<'_> {
    /// An access to a proxy is a call of the site's copy of `get` or `set`, in the runtime's `proxy.js`.
    pub(super) fn through_proxy(&mut self, named: Named, function: Gc<Function>) -> Flow {
        let key = self.constant(named.key.raw());
        let args = match named.mode {
            AccessMode::Load => smallvec![key, named.receiver],
            _ => smallvec![key, named.value, self.constant(self.frame.info.is_strict_at(self.frame.pc))],
        };
        let (callee, new_target) = (self.constant(function), self.graph.undefined());
        self.call_accessor(Invocation { callee, this: named.object, new_target, args })
    }

    /// The key that a node is, if it is a constant and no index.
    fn known_name(&mut self, node: NodeId) -> Option<Key> {
        let name = self.known(node).filter(|name| name.is_string() || name.as_symbol().is_some())?;
        to_key(self.vm, name).ok().filter(|key| key.as_index().is_none())
    }

    /// `CheckGetTrap` and `CheckSetTrap`. A property that is missing, configurable or writable has no invariant.
    pub(super) fn check_trap(&mut self, function: RuntimeFn, args: &[NodeId]) -> Flow {
        if self.trust() == Trust::Guesses
            && let Some(key) = self.known_name(args[1])
            && let Some(maps) =
                self.expected_maps(args[0]).or_else(|| self.receiver_maps.get(&self.graph.identity(args[0])).cloned())
        {
            let is_free = |&map: &Gc<Map>| match locate(self.vm, map, key) {
                Place::Absent => true,
                Place::Field(_, it) => it.has(Attributes::CONFIGURABLE) || it.has(Attributes::WRITABLE),
                _ => false,
            };
            if !maps.is_empty() && maps.iter().all(is_free) {
                return self.check_maps(args[0], &maps).map(|_| self.graph.undefined());
            }
        }
        self.generic(Generic::Runtime(function), args)
    }

    /// `Reflect.get`, as an inlined trap calls it: with a key that is known.
    pub(super) fn reflect_get(&mut self, target: NodeId, key: NodeId, receiver: NodeId) -> Flow<Option<NodeId>> {
        let Some(key) = self.known_name(key) else { return Ok(None) };
        let object = self.check(Condition::Is(Test::Object), target)?;
        self.generic_named(Named { mode: AccessMode::Load, key, object, receiver, value: object }).map(Some)
    }

    /// IsArray.
    pub(super) fn is_array(&mut self, value: NodeId) -> Flow {
        self.unless_proxy(
            value,
            |builder| Ok(builder.test(Test::Array, value)),
            |builder| builder.generic(Generic::Runtime(RuntimeFn::IsArrayOrProxy), &[value]),
        )
    }

    /// `value instanceof constructor`, where that has the standard method and this `prototype`.
    pub(super) fn inherits_from(&mut self, value: NodeId, constructor: NodeId, prototype: NodeId) -> Flow {
        let general = |builder: &mut Self| builder.generic(Generic::InstanceOf, &[value, constructor]);
        // A proxy that becomes a prototype ends the second.
        let protectors = &self.vm.protectors;
        if !self.dependencies.is_intact(&protectors.no_proxies)
            && !self.dependencies.is_intact(&protectors.no_prototype_elements)
        {
            return general(self);
        }
        self.unless_proxy(value, |builder| Ok(builder.pinned(Op::InheritsFrom, &[value, prototype])), general)
    }

    /// Builds `general` for a value that may be a proxy, as an object whose map has no prototype may.
    fn unless_proxy(
        &mut self,
        value: NodeId,
        plain: impl FnOnce(&mut Self) -> Flow,
        general: impl FnOnce(&mut Self) -> Flow,
    ) -> Flow {
        let may_be_proxy = self.ty(value).maybe(Kinds::OTHER_OBJECT.or(Kinds::FUNCTION));
        if !may_be_proxy || self.dependencies.is_intact(&self.vm.protectors.no_proxies) {
            return plain(self);
        }
        let has_no_prototype = |builder: &mut Self| {
            let object = builder.refine(value, Kinds::OBJECT);
            let prototype = builder.prototype_of(object);
            Ok(builder.test(Test::Null, prototype))
        };
        let is_object = self.test(Test::Object, value);
        let is_suspect = self.choose(is_object, has_no_prototype, |builder| Ok(builder.constant(false)))?;
        let mut outcomes = Outcomes::new();
        self.case(is_suspect, true, &mut outcomes, general);
        self.otherwise(&mut outcomes, plain);
        self.join(outcomes)
    }
}
