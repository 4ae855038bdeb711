//! Built-ins and runtime functions that become a few nodes instead of a call.

use fanjet_runtime::bytecode::{BinaryOp, CompareOp, Test};
use fanjet_runtime::function::{BuiltinId, FunctionCell};
use fanjet_runtime::heap::Gc;
use fanjet_runtime::intrinsics::RuntimeFn;
use fanjet_runtime::object::Class;
use fanjet_runtime::realm::Intrinsic;
use fanjet_runtime::value::Value;

use super::calls::{CallSite, Invocation};
use super::instructions::Values;

use super::speculation::Trust;
use super::{Builder, Flow};
use crate::compiler::access_info::Maps;
use crate::compiler::graph::memory::Access;
use crate::compiler::graph::op::{CallEffects, Condition, Generic};
use crate::compiler::graph::types::{Kinds, Type};
use crate::compiler::graph::{NodeId, Op};

/// `None` leaves the call as it is. It is only given before anything has been built.
pub(super) type Reduced = Flow<Option<NodeId>>;

impl Builder<'_> {
    pub(super) fn call_builtin(
        &mut self,
        builtin: BuiltinId,
        call: &Invocation,
        cell: Gc<FunctionCell>,
        site: CallSite<'_>,
    ) -> Reduced {
        use Intrinsic::*;
        let (this, args) = (call.this, &call.args[..]);
        match (builtin.owner, builtin.name, args) {
            (Math, name, _) => self.math(name, args),
            (FunctionPrototype, "call", _) => self.forward(call, args.get(1..).unwrap_or_default().into(), site),
            (FunctionPrototype, "apply", [] | [_]) => self.forward(call, Values::new(), site),
            (FunctionPrototype, "apply", &[_, list]) => {
                self.untouched_elements(list).map_or(Ok(None), |args| self.forward(call, args, site))
            }
            (Array, "", _) if self.is_own_array_function(cell) => self.array_function(args, site.feedback),
            (Array, "isArray", &[value]) => Ok(Some(self.test(Test::Array, value))),
            (ArrayPrototype, "push", &[value]) => self.push(this, value),
            (ArrayPrototype, "pop", []) => self.pop(this),
            (ArrayPrototype, "at", &[index]) => self.element_at(this, index),
            (ArrayPrototype, name @ ("indexOf" | "includes"), &[wanted]) => {
                self.search(this, wanted, name == "includes")
            }
            (StringPrototype, name @ ("charCodeAt" | "charAt"), [] | [_]) => {
                self.character(this, args.first().copied(), name == "charAt")
            }
            (StringPrototype, "substring" | "slice", &[start, end])
                if self.is_successor(start, end) && self.trust() == Trust::Guesses =>
            {
                self.character(this, Some(start), true)
            }
            (String, "fromCharCode", &[code]) => {
                let operands = [self.int32_operand(code)?, self.constant(0xFFFF)];
                let unit = self.pure(Op::Int32(BinaryOp::And), &operands);
                Ok(Some(self.pinned(Op::StringFromCharCode, &[unit])))
            }
            (DataViewPrototype, name, _) => self.data_view(name, this, args),
            (TypedArrayPrototype, "length", []) => Ok(self.typed_length(this)),
            (Number, "isSafeInteger", &[value]) if self.ty(value).is(Type::INT32) => Ok(Some(self.constant(true))),
            (Number, name @ ("isInteger" | "isFinite"), &[value]) => {
                self.is_finite(value, name == "isInteger").map(Some)
            }
            (Number, "", &[value, ..]) if self.ty(value).within(Kinds::NUMBER.or(Kinds::ODDBALL)) => {
                self.check(Condition::NumberOrOddball, value).map(Some)
            }
            (Boolean, "", &[value, ..]) => Ok(Some(self.test(Test::Truthy, value))),
            (ParseInt, "", &[value]) if self.trust() == Trust::Guesses && self.ty(value).maybe(Kinds::INTEGER) => {
                self.check(Condition::Int32, value).map(Some)
            }
            (Number | GlobalMembers, "isNaN", &[value]) if self.trust() == Trust::Guesses => {
                let number = self.check(Condition::Number, value)?;
                let is_itself = self.pure(Op::Compare(CompareOp::StrictEqual), &[number, number]);
                Ok(Some(self.pure(Op::Not, &[is_itself])))
            }
            _ => self.call_untracked(builtin, call, cell, site),
        }
    }

    /// `f.call(…)` and `f.apply(…)` are calls of `f`.
    fn forward(&mut self, call: &Invocation, args: Values, site: CallSite<'_>) -> Reduced {
        let this = call.args.first().copied().unwrap_or_else(|| self.graph.undefined());
        let targets = site.feedback.forwarded.as_slice();
        let inner = fanjet_runtime::feedback::CallFeedback::default();
        self.call_targets(
            Invocation { callee: call.this, this, args, ..*call },
            targets,
            CallSite { feedback: &inner, ..site },
        )
        .map(Some)
    }

    /// Keeps a call, but says that it runs no JavaScript, given operands that need no converting.
    fn call_untracked(
        &mut self,
        builtin: BuiltinId,
        call: &Invocation,
        cell: Gc<FunctionCell>,
        site: CallSite<'_>,
    ) -> Reduced {
        use Intrinsic::*;
        let is_primitive = |node: &NodeId| !self.ty(*node).maybe(Kinds::OBJECT);
        let converts_nothing = is_primitive(&call.this) && call.args.iter().all(is_primitive);
        let result = match (builtin.owner, builtin.name) {
            (MapPrototype, "get") => Kinds::ANY,
            (MapPrototype | SetPrototype, "has" | "delete") => Kinds::BOOLEAN,
            (MapPrototype, "set") | (SetPrototype, "add") => Kinds::OBJECT,
            (MapPrototype | SetPrototype, "size") => Kinds::NUMBER,
            (StringPrototype, "substring" | "slice" | "substr" | "toLowerCase" | "toUpperCase" | "trim")
                if converts_nothing =>
            {
                Kinds::STRING
            }
            (StringPrototype, "indexOf" | "lastIndexOf") if converts_nothing => Kinds::NUMBER,
            (StringPrototype, "startsWith" | "endsWith" | "includes") if converts_nothing => Kinds::BOOLEAN,
            _ => return Ok(None),
        };
        let value = self.emit_call(call.clone(), Some(cell), CallEffects::Untracked, site)?;
        Ok(Some(self.pinned(Op::Refine(result), &[value])))
    }

    fn is_successor(&self, int: NodeId, next: NodeId) -> bool {
        let next = &self.graph[self.graph.identity(next)];
        matches!(next.op, Op::Number(BinaryOp::Add) | Op::Checked { op: BinaryOp::Add, .. })
            && self.known(next.value(1)) == Some(Value::int(1))
            && self.is_same_read(int, next.value(0))
    }

    /// Whether two nodes are one value, or read one field with no side effect between.
    fn is_same_read(&self, earlier: NodeId, later: NodeId) -> bool {
        let graph = &self.graph;
        let (earlier, later) = (graph.identity(earlier), graph.identity(later));
        let same_field = matches!(graph[later].op, Op::LoadField(_))
            && graph[earlier].op == graph[later].op
            && graph.identity(graph[earlier].value(0)) == graph.identity(graph[later].value(0));
        let harmless = |&node: &NodeId| !graph[node].op.has_side_effect() && graph[node].op != Op::EffectPhi;
        let before = std::iter::successors(Some(later), |&node| graph[node].effect());
        earlier == later || (same_field && before.take_while(harmless).any(|node| node == earlier))
    }

    fn character(&mut self, this: NodeId, position: Option<NodeId>, as_string: bool) -> Reduced {
        let text = self.check(Condition::Is(Test::String), this)?;
        let index = match position {
            Some(position) => self.check_index(position)?,
            None => self.constant(0),
        };
        let length = self.pure(Op::StringLength, &[text]);
        let missing = self.constant(if as_string { self.vm.empty_string().into() } else { Value::NAN });
        let beyond = |_: &mut Self| Ok(missing);
        let result =
            self.bounded(index, length, (self.trust() != Trust::Guesses).then_some(&beyond), |builder, index| {
                let unit = builder.pinned(Op::CharCodeAt, &[text, index]);
                Ok(if as_string { builder.pinned(Op::StringFromCharCode, &[unit]) } else { unit })
            });
        result.map(Some)
    }

    /// The maps that the receiver of a method had when the method was looked up, if all are of `class`.
    pub(super) fn receiver_maps_of(&self, receiver: NodeId, class: Class) -> Option<Maps> {
        let maps = self.receiver_maps.get(&self.graph.identity(receiver))?;
        (!maps.is_empty() && maps.iter().all(|map| map.class == class)).then(|| maps.clone())
    }

    fn typed_length(&mut self, array: NodeId) -> Option<NodeId> {
        // A getter's call is built in a case that has just checked the maps.
        let is_typed = self.expected_maps(array)?.iter().all(|map| map.class == Class::TypedArray);
        let maps = self
            .expected_maps(array)
            .filter(|_| is_typed && self.dependencies.is_intact(&self.vm.protectors.no_detached_buffers))?;
        self.check_maps(array, &maps).ok().map(|array| self.load(array, Access::TYPED_LENGTH))
    }

    pub(super) fn runtime(&mut self, function: RuntimeFn, args: &[NodeId]) -> Flow {
        self.hint()?;
        let mut usually = |test: Test, value: NodeId| {
            let is_possible = self.ty(value).maybe(Kinds::of_test(test)?);
            (is_possible && self.trust() == Trust::Guesses).then(|| self.check(Condition::Is(test), value))
        };
        let reduced = match (function, args) {
            (RuntimeFn::ToObject, &[value]) => usually(Test::Object, value),
            (RuntimeFn::RequireCallable, &[value]) => usually(Test::Callable, value),
            (RuntimeFn::ToLength, &[value])
                if self.trust() == Trust::Guesses && self.ty(value).maybe(Kinds::INTEGER) =>
            {
                let bounds = [self.check(Condition::Int32, value)?, self.constant(0)];
                Some(Ok(self.pure(Op::Max, &bounds)))
            }
            (RuntimeFn::ForInKeys | RuntimeFn::ForInMap, _) => Some(self.for_in(function, args)),
            (RuntimeFn::ToPropertyKey, &[value]) if self.ty(value).within(Kinds::STRING.or(Kinds::SYMBOL)) => {
                Some(Ok(value))
            }
            _ => None,
        };
        reduced.unwrap_or_else(|| self.generic(Generic::Runtime(function), args))
    }
}
