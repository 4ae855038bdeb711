//! Built-ins and runtime functions that become a few nodes instead of a call.

use fanjet_runtime::builtins::iteration::IterationKind;
use fanjet_runtime::builtins::regexp;
use fanjet_runtime::function::BuiltinId;
use fanjet_runtime::intrinsic::Intrinsic;
use fanjet_runtime::regexp::Pattern;
use fanjet_runtime::runtime_functions::ValueType;
use fanjet_runtime::string::empty_string;

use super::allocation::MOST_INLINE_SLOTS;
use super::calls::CallSite;
use super::prelude::*;
use crate::compiler::access_info::Maps;

/// `None` leaves the call as it is. It is only given before anything has been built.
pub(super) type Reduced = Flow<Option<NodeId>>;

impl Builder<'_> {
    pub(super) fn call_builtin(
        &mut self,
        builtin: BuiltinId,
        call: &Invocation,
        cell: Gc<FeedbackCell>,
        site: CallSite<'_>,
    ) -> Reduced {
        let (this, args) = (call.this, &call.args[..]);
        let may_guess = self.trust() == Trust::Guesses;
        match (builtin, args) {
            (BuiltinId::Row(row @ RuntimeFn::CallHostFunction), _) => {
                self.call_directly(row, &Invocation { this: call.callee, ..call.clone() }, cell)
            }
            (BuiltinId::Row(row), _) => match self.reduce_builtin(row, call, site)? {
                Some(result) => Ok(Some(result)),
                None => self.call_directly(row, call, cell),
            },
            (BuiltinId::DataViewGet(scalar), _) => self.data_view(scalar, false, this, args),
            (BuiltinId::DataViewSet(scalar), _) => self.data_view(scalar, true, this, args),
            (BuiltinId::Intrinsic(Intrinsic::Array), _) if self.is_own_array_function(cell) => {
                self.array_function(args, site.feedback)
            }
            (BuiltinId::Intrinsic(Intrinsic::Number), &[value, ..])
                if self.ty(value).within(Kinds::NUMBER.or(Kinds::ODDBALL)) =>
            {
                self.check(Condition::NumberOrOddball, value).map(Some)
            }
            (BuiltinId::Intrinsic(Intrinsic::Number), &[value, ..]) => Ok(self.bigint_to_number(value)),
            (BuiltinId::Intrinsic(Intrinsic::BigInt), &[value, ..]) => self.convert_to_bigint(value),
            (BuiltinId::Intrinsic(Intrinsic::Boolean), &[value, ..]) => Ok(Some(self.test(Test::Truthy, value))),
            (BuiltinId::Intrinsic(Intrinsic::ParseInt), &[value])
                if may_guess && self.ty(value).maybe(Kinds::INTEGER) =>
            {
                self.check(Condition::Int32, value).map(Some)
            }
            _ => Ok(None),
        }
    }

    fn reduce_builtin(&mut self, row: RuntimeFn, call: &Invocation, site: CallSite<'_>) -> Reduced {
        use RuntimeFn::*;
        let (this, args) = (call.this, &call.args[..]);
        match (row, args) {
            (FunctionBind, _) => self.bind(call, site.feedback.forwarded),
            (FunctionCall, _) => self.forward(call, args.get(1..).unwrap_or_default().into(), site),
            (FunctionApply, [] | [_]) => self.forward(call, Values::new(), site),
            (FunctionApply, &[_, list]) => {
                self.untouched_elements(list).map_or(Ok(None), |args| self.forward(call, args, site))
            }
            (ArrayIsArray, &[value]) => self.is_array(value).map(Some),
            (ReflectGet, &[target, key]) => self.reflect_get(target, key, target),
            (ReflectGet, &[target, key, receiver]) => self.reflect_get(target, key, receiver),
            (ArrayPush, &[value]) => self.push(this, value),
            (ArrayPop, []) => self.pop(this),
            (ArrayAt, &[index]) => self.element_at(this, index),
            (ArrayIndexOf | ArrayIncludes, &[wanted]) => self.search(this, wanted, row == ArrayIncludes),
            (StringCharCodeAt | StringCharAt, [] | [_]) => {
                self.character(this, args.first().copied(), row == StringCharAt)
            }
            (StringFromCharCode, &[code]) => {
                let operands = [self.int32_operand(code)?, self.constant(0xFFFF)];
                let unit = self.pure(Op::Int32(BinaryOp::And), &operands);
                Ok(Some(self.pinned(Op::StringFromCharCode, &[unit])))
            }
            (TypedArrayGetLength, []) => self.typed_length(this),
            (DataViewGetLength, []) => self.view_length(this),
            (TypedArrayValues, _) => self.open_array_iterator(this, Class::TypedArray, IterationKind::Values),
            (ArrayEntries, _) => self.open_array_iterator(this, Class::Array, IterationKind::Entries),
            (ObjectCreate, &[prototype]) => Ok(self.create_from_prototype(prototype)),
            (DateGetTime, _) if let Some(maps) = self.receiver_maps_of(this, Class::Date) => {
                let date = self.check_maps(this, &maps)?;
                Ok(Some(self.load(date, Access::raw(Class::Date.internal_offset(0) as i32, Storage::Number))))
            }
            (BigIntAsIntN | BigIntAsUintN, &[bits, value]) => self.wrap_bigint(row == BigIntAsIntN, bits, value),
            (MapKeys | MapValues | MapEntries | SetValues, _) => self.walk_collection(row, this),
            (NumberIsSafeInteger, &[value]) if self.ty(value).is(Type::INT32) => Ok(Some(self.constant(true))),
            (NumberIsInteger | NumberIsFinite, &[value]) => self.is_finite(value, row == NumberIsInteger).map(Some),
            (IsNaN, &[value]) if self.trust() == Trust::Guesses => {
                let number = self.check(Condition::Number, value)?;
                let is_itself = self.pure(Op::Compare(CompareOp::StrictEqual), &[number, number]);
                Ok(Some(self.pure(Op::Not, &[is_itself])))
            }
            _ => self.math(row, args),
        }
    }

    /// Calls a built-in's direct entry, if it has one and the operands can be shown to have its types.
    fn call_directly(&mut self, row: RuntimeFn, call: &Invocation, cell: Gc<FeedbackCell>) -> Reduced {
        let Some(signature) = row.signature() else { return Ok(None) };
        // The entry takes its realm from the caller.
        if cell.realm != self.frame.cell.realm {
            return Ok(None);
        }
        let mut operands: Values = std::iter::once(call.this).chain(call.args.iter().copied()).collect();
        let mut checks = Vec::new();
        for (index, &parameter) in signature.parameters.iter().enumerate() {
            let (wanted, condition) = match parameter {
                ValueType::Any | ValueType::Rest => continue,
                ValueType::OptionalInt32 if index >= operands.len() => continue,
                ValueType::Int32 | ValueType::OptionalInt32 => (Type::INT32, Condition::Int32),
                ValueType::Number => (Type::NUMBER, Condition::Number),
                ValueType::String => (Type::STRING, Condition::Is(Test::String)),
                ValueType::Object => (Type::of(Kinds::OBJECT), Condition::Is(Test::Object)),
                ValueType::Array => (Type::of(Kinds::ARRAY), Condition::Is(Test::Array)),
                ValueType::Function => (Type::of(Kinds::FUNCTION), Condition::Is(Test::Callable)),
                ValueType::Undefined | ValueType::Boolean | ValueType::Internal => return Ok(None),
            };
            let Some(actual) = operands.get(index).map(|&operand| self.ty(operand)) else { return Ok(None) };
            if !actual.is(wanted) && (self.trust() != Trust::Guesses || !actual.maybe(wanted.kinds)) {
                return Ok(None);
            }
            checks.push((index, condition));
        }
        for (index, condition) in checks {
            operands[index] = self.check(condition, operands[index])?;
        }
        self.call_runtime(row, &operands).map(Some)
    }

    /// Gives the function exactly the operands that its row has.
    fn call_runtime(&mut self, function: RuntimeFn, args: &[NodeId]) -> Flow {
        let parameters = function.signature().expect("only a row with a signature is called").parameters;
        let mut operands = Values::from(args);
        let fixed = parameters.iter().take_while(|&&parameter| parameter != ValueType::Rest).count();
        if operands.len() < fixed || fixed == parameters.len() {
            operands.resize(fixed, self.graph.undefined());
        }
        self.generic(Generic::Runtime(function), &operands)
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

    fn character(&mut self, this: NodeId, position: Option<NodeId>, as_string: bool) -> Reduced {
        let text = self.check(Condition::Is(Test::String), this)?;
        let index = match position {
            Some(position) => self.check_index(position)?,
            None => self.constant(0),
        };
        let length = self.pure(Op::StringLength, &[text]);
        let missing = self.constant(if as_string { empty_string(self.vm).into() } else { Value::NAN });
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

    pub(super) fn runtime(&mut self, function: RuntimeFn, args: &[NodeId]) -> Flow {
        self.hint()?;
        let registers = super::bytecode(&self.frame.info).register_count.into();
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
            (RuntimeFn::IteratedLength, &[array])
                if self.dependencies.is_intact(&self.vm.protectors.no_detached_buffers) =>
            {
                let array = self.refine(array, Kinds::OBJECT);
                Some(Ok(self.length_of_typed(array)))
            }
            (RuntimeFn::CreateRegExp, &[pattern])
                if let Some(it) = self.known(pattern).and_then(Value::cast::<Pattern>) =>
            {
                let map = self.vm.in_realm(self.frame.cell.realm, regexp::initial_map);
                let slots = [pattern, self.constant(it.source), self.constant(it.letters), self.constant(0)];
                Some(Ok(self.allocate_record(map, &slots)))
            }
            (RuntimeFn::AppendSpread, &[array, items, _]) => self.append_spread(array, items).map(Ok),
            (RuntimeFn::NewGeneratorStore, &[_]) if registers <= MOST_INLINE_SLOTS => {
                Some(Ok(self.allocate_store(Storage::HoleyTagged, args, registers)))
            }
            (RuntimeFn::NewGenerator, &[function, store]) => self.create_generator(function, store).map(Ok),
            (RuntimeFn::IsArrayOrProxy, &[value]) => Some(self.is_array(value)),
            (RuntimeFn::CheckGetTrap | RuntimeFn::CheckSetTrap, _) => Some(self.check_trap(function, args)),
            (RuntimeFn::OpenMapCursor | RuntimeFn::OpenSetCursor | RuntimeFn::AdvanceCursor, &[subject]) => {
                self.walk_collection(function, subject).transpose()
            }
            (RuntimeFn::ToPropertyKey, &[value]) if self.ty(value).within(Kinds::STRING.or(Kinds::SYMBOL)) => {
                Some(Ok(value))
            }
            _ => None,
        };
        reduced.unwrap_or_else(|| self.call_runtime(function, args))
    }
}
