//! Built-ins and runtime functions that become a few nodes instead of a call.

use fanjet_runtime::builtins::math;
use fanjet_runtime::bytecode::{BinaryOp, CompareOp, Test};
use fanjet_runtime::function::{BuiltinId, FunctionCell};
use fanjet_runtime::heap::Gc;
use fanjet_runtime::intrinsics::RuntimeFn;
use fanjet_runtime::object::{Class, ElementsKind};
use fanjet_runtime::realm::Intrinsic;
use fanjet_runtime::value::Value;

use super::calls::{CallSite, Invocation};
use super::instructions::Values;
use super::properties::Receivers;
use super::speculation::Trust;
use super::{Builder, Flow};
use crate::compiler::access_info::{AccessMode, Maps};
use crate::compiler::graph::memory::{Access, Storage};
use crate::compiler::graph::op::{CallEffects, Condition, Generic, MathFn, UnaryOp};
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
            (Number, "isInteger" | "isSafeInteger" | "isFinite", &[value]) if self.ty(value).is(Type::INT32) => {
                Ok(Some(self.constant(true)))
            }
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

    /// A number. One of unknown type is guessed to be an int32 first if `prefer_int`.
    fn number_operand(&mut self, value: NodeId, prefer_int: bool) -> Flow {
        let is_open = !self.ty(value).is(Type::NUMBER) && self.ty(value).maybe(Kinds::INTEGER);
        self.check(
            if prefer_int && is_open && self.trust() == Trust::Guesses {
                Condition::Int32
            } else {
                Condition::NumberOrOddball
            },
            value,
        )
    }

    fn int32_operand(&mut self, value: NodeId) -> Flow {
        self.number_operand(value, true).map(|number| self.pure(Op::ToInt32, &[number]))
    }

    fn math(&mut self, name: &'static str, args: &[NodeId]) -> Reduced {
        let unary = |op: UnaryOp| (Op::Unary(op), 1);
        let (op, arity) = match name {
            "abs" => unary(UnaryOp::Abs),
            "sqrt" => unary(UnaryOp::Sqrt),
            "floor" => unary(UnaryOp::Floor),
            "ceil" => unary(UnaryOp::Ceil),
            "trunc" => unary(UnaryOp::Trunc),
            "round" => unary(UnaryOp::Round),
            "fround" => unary(UnaryOp::Fround),
            "clz32" => (Op::CountLeadingZeros, 1),
            "imul" => (Op::Int32(BinaryOp::Mul), 2),
            "min" => (Op::Min, args.len().max(2)),
            "max" => (Op::Max, args.len().max(2)),
            "pow" => (Op::Number(BinaryOp::Pow), 2),
            "random" => return Ok(Some(self.pinned(Op::Random, &[]))),
            _ => match (math::unary(name), math::binary(name)) {
                (Some(function), _) => (Op::Math(MathFn::Unary(name, function)), 1),
                (_, Some(function)) => (Op::Math(MathFn::Binary(name, function)), 2),
                _ => return Ok(None),
            },
        };
        if args.len() != arity {
            return Ok(None);
        }
        let all_may_be_ints = args.iter().all(|&arg| self.ty(arg).is(Type::INT32) || !self.ty(arg).is(Type::NUMBER));
        let operand = |&arg: &NodeId| match op {
            Op::CountLeadingZeros | Op::Int32(_) => self.int32_operand(arg),
            _ => self.number_operand(arg, all_may_be_ints && matches!(op, Op::Min | Op::Max | Op::Unary(UnaryOp::Abs))),
        };
        let operands: Values = args.iter().map(operand).collect::<Flow<Values>>()?;
        let result = match op {
            Op::Min | Op::Max => operands[1..].iter().fold(operands[0], |best, &next| self.pure(op, &[best, next])),
            Op::Number(_) => self.power(operands[0], operands[1]),
            _ => self.pure(op, &operands),
        };
        // Rounding nearly always wants an int32, and only the lowest int32 has no absolute value.
        let rounds = matches!(op, Op::Unary(UnaryOp::Floor | UnaryOp::Ceil | UnaryOp::Trunc | UnaryOp::Round));
        let is_int_abs = op == Op::Unary(UnaryOp::Abs) && self.ty(operands[0]).is(Type::INT32);
        if (rounds || is_int_abs) && self.trust() == Trust::Guesses && self.ty(result).maybe(Kinds::INTEGER) {
            return self.check(Condition::Int32, result).map(Some);
        }
        Ok(Some(result))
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

    /// Builds `body` for each kind that a fast array has had.
    fn for_fast_array(
        &mut self,
        array: NodeId,
        maps: Maps,
        mode: AccessMode,
        body: impl Fn(&mut Self, NodeId, ElementsKind) -> Flow,
    ) -> Reduced {
        let is_fast = maps.iter().all(|map| map.elements_kind.is_fast() && !map.is_prototype);
        if !is_fast || !self.dependencies.is_intact(&self.vm.protectors.no_prototype_elements) {
            return Ok(None);
        }
        let (array, infos, _) = self.element_cases(array, &maps, mode)?;
        let cases = infos.into_iter().map(|info| (Receivers::Maps(info.receiver_maps), info.elements_kind)).collect();
        self.dispatch(array, cases, None, |builder, &kind, array| body(builder, array, kind)).map(Some)
    }

    fn push(&mut self, array: NodeId, value: NodeId) -> Reduced {
        let Some(mut maps) = self.receiver_maps_of(array, Class::Array) else { return Ok(None) };
        // A push that widens the kind leaves no feedback, so the value's type or a failure has to say so.
        let least = match self.ty(value) {
            ty if !ty.maybe(Kinds::NUMBER) || (self.trust() != Trust::Guesses && !ty.is(Type::NUMBER)) => {
                ElementsKind::PackedObject
            }
            ty if !ty.maybe(Kinds::INTEGER) || (self.trust() != Trust::Guesses && !ty.is(Type::INT32)) => {
                ElementsKind::PackedDouble
            }
            _ => ElementsKind::PackedSmi,
        };
        for map in maps.clone().into_iter().filter(|map| map.elements_kind.is_fast() && !map.is_prototype) {
            let widened = self.vm.map_with_kind(map, map.elements_kind.join(least));
            maps.extend(Some(widened).filter(|widened| !maps.contains(widened)));
        }
        self.for_fast_array(array, maps, AccessMode::Store, |builder, array, kind| {
            let storage = Storage::of_elements(kind);
            let value = builder.check_storable(value, storage)?;
            let (store, length) = (builder.load(array, Access::ELEMENTS), builder.load(array, Access::ARRAY_LENGTH));
            let store = builder.ensure_capacity(array, store, length)?;
            builder.pinned(Op::StoreElement { storage, barrier: true }, &[store, length, value]);
            let longer = builder.offset(length, 1);
            builder.store(array, Access::ARRAY_LENGTH, longer);
            Ok(longer)
        })
    }

    fn pop(&mut self, array: NodeId) -> Reduced {
        let Some(maps) = self.receiver_maps_of(array, Class::Array) else { return Ok(None) };
        self.for_fast_array(array, maps, AccessMode::Load, |builder, array, kind| {
            let (store, length) = (builder.load(array, Access::ELEMENTS), builder.load(array, Access::ARRAY_LENGTH));
            let (last, undefined, hole) =
                (builder.offset(length, -1), builder.graph.undefined(), builder.constant(Value::HOLE));
            let if_empty = |_: &mut Self| Ok(undefined);
            builder.bounded(last, length, (builder.trust() != Trust::Guesses).then_some(&if_empty), |builder, last| {
                let element = builder.pinned(Op::LoadElement(Storage::of_elements(kind)), &[store, last]);
                builder.pinned(
                    Op::StoreElement { storage: Storage::of_elements(kind.holey()), barrier: false },
                    &[store, last, hole],
                );
                builder.store(array, Access::ARRAY_LENGTH, last);
                Ok(builder.pure(Op::HoleToUndefined, &[element]))
            })
        })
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
            (RuntimeFn::ToPropertyKey, &[value]) if self.ty(value).within(Kinds::STRING.or(Kinds::SYMBOL)) => {
                Some(Ok(value))
            }
            _ => None,
        };
        reduced.unwrap_or_else(|| self.generic(Generic::Runtime(function), args))
    }
}
