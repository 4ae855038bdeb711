//! Destructuring. Declarations and assignments have separate trees, which [`Target`] makes one.

use std::borrow::Cow;

use fanjet_runtime::object::new_array;
use oxc_ast::ast::*;

use super::assignments::Place;
use super::functions::Name;
use super::iteration::Iteration;
use super::literals::Property;
use super::prelude::*;
use super::{Culprit, Input, NO_ARGS};
use crate::frontend::names;

/// The longest array pattern whose elements an int32 has a bit for.
const MAX_UNPACKED: usize = 31;

/// Something that receives a value.
#[derive(Clone, Copy)]
pub(super) enum Target<'a> {
    Declared(&'a BindingIdentifier<'a>),
    Name(&'a IdentifierReference<'a>),
    Member(&'a MemberExpression<'a>),
    DeclaredArray(&'a ArrayPattern<'a>),
    DeclaredObject(&'a ObjectPattern<'a>),
    AssignedArray(&'a ArrayAssignmentTarget<'a>),
    AssignedObject(&'a ObjectAssignmentTarget<'a>),
}

/// A target and its default.
#[derive(Clone, Copy)]
struct Element<'a>(Target<'a>, Option<&'a Expression<'a>>);

#[derive(Clone, Copy)]
enum PatternKey<'a> {
    Written(&'a PropertyKey<'a>),
    Shorthand(&'a IdentifierReference<'a>),
}

impl<'a> PatternKey<'a> {
    fn name(self) -> Option<Cow<'a, str>> {
        match self {
            PatternKey::Written(key) => key.static_name(),
            PatternKey::Shorthand(name) => Some(name.name.as_str().into()),
        }
    }

    fn position(self) -> u32 {
        match self {
            PatternKey::Written(key) => key.span().start,
            PatternKey::Shorthand(name) => name.span.start,
        }
    }
}

enum Shape<'a> {
    Single,
    Array(Vec<Option<Element<'a>>>, Option<Target<'a>>),
    Object(Vec<(PatternKey<'a>, Element<'a>)>, Option<Target<'a>>),
}

impl<'a> Element<'a> {
    fn declared(pattern: &'a BindingPattern<'a>) -> Self {
        let default = if let BindingPattern::AssignmentPattern(it) = pattern { Some(&it.right) } else { None };
        Element(Target::declared(pattern), default)
    }

    fn assigned(target: &'a AssignmentTargetMaybeDefault<'a>) -> Self {
        match target {
            AssignmentTargetMaybeDefault::AssignmentTargetWithDefault(it) => {
                Element(Target::assigned(&it.binding), Some(&it.init))
            }
            _ => Element(Target::assigned(target.to_assignment_target()), None),
        }
    }
}

impl<'a> Target<'a> {
    pub fn declared(pattern: &'a BindingPattern<'a>) -> Self {
        match pattern {
            BindingPattern::BindingIdentifier(it) => Target::Declared(it),
            BindingPattern::ArrayPattern(it) => Target::DeclaredArray(it),
            BindingPattern::ObjectPattern(it) => Target::DeclaredObject(it),
            BindingPattern::AssignmentPattern(it) => Target::declared(&it.left),
        }
    }

    pub fn assigned(target: &'a AssignmentTarget<'a>) -> Self {
        match target {
            AssignmentTarget::ArrayAssignmentTarget(it) => Target::AssignedArray(it),
            AssignmentTarget::ObjectAssignmentTarget(it) => Target::AssignedObject(it),
            _ => Target::simple(target.to_simple_assignment_target()),
        }
    }

    pub fn simple(target: &'a SimpleAssignmentTarget<'a>) -> Self {
        match target {
            SimpleAssignmentTarget::AssignmentTargetIdentifier(it) => Target::Name(it),
            _ => Target::Member(target.to_member_expression()),
        }
    }

    fn shape(self) -> Shape<'a> {
        let declared_rest = |rest: Option<&'a BindingRestElement<'a>>| rest.map(|it| Target::declared(&it.argument));
        let assigned_rest = |rest: Option<&'a AssignmentTargetRest<'a>>| rest.map(|it| Target::assigned(&it.target));
        match self {
            Target::Declared(_) | Target::Name(_) | Target::Member(_) => Shape::Single,
            Target::DeclaredArray(it) => {
                let elements = it.elements.iter().map(|element| element.as_ref().map(Element::declared));
                Shape::Array(elements.collect(), declared_rest(it.rest.as_deref()))
            }
            Target::AssignedArray(it) => {
                let elements = it.elements.iter().map(|element| element.as_ref().map(Element::assigned));
                Shape::Array(elements.collect(), assigned_rest(it.rest.as_deref()))
            }
            Target::DeclaredObject(it) => {
                let entries =
                    it.properties.iter().map(|it| (PatternKey::Written(&it.key), Element::declared(&it.value)));
                Shape::Object(entries.collect(), declared_rest(it.rest.as_deref()))
            }
            Target::AssignedObject(it) => {
                let entries = it.properties.iter().map(|property| match property {
                    AssignmentTargetProperty::AssignmentTargetPropertyIdentifier(it) => {
                        (PatternKey::Shorthand(&it.binding), Element(Target::Name(&it.binding), it.init.as_ref()))
                    }
                    AssignmentTargetProperty::AssignmentTargetPropertyProperty(it) => {
                        (PatternKey::Written(&it.name), Element::assigned(&it.binding))
                    }
                });
                Shape::Object(entries.collect(), assigned_rest(it.rest.as_deref()))
            }
        }
    }
}

impl<'a> Emitter<'a> {
    /// `pattern = source`, where the result is not wanted.
    pub(super) fn destructure(&mut self, pattern: Target<'a>, span: Span, source: &'a Expression<'a>) {
        self.temporarily(|this| {
            if this.assign_in_parallel(pattern, source).is_none() {
                let value = this.operand(source, None, span);
                this.position = span.start;
                this.store_target(pattern, value, Some(source));
            }
        });
    }

    /// `[a, b] = [b, a]` needs no array, unless a script has changed how arrays iterate.
    fn assign_in_parallel(&mut self, pattern: Target<'a>, source: &'a Expression<'a>) -> Option<()> {
        let (Expression::ArrayExpression(literal), Shape::Array(elements, None)) = (source, pattern.shape()) else {
            return None;
        };
        let values: Vec<_> =
            literal.elements.iter().map(ArrayExpressionElement::as_expression).collect::<Option<_>>()?;
        let is_plain = |element: &Option<Element>| matches!(element, Some(Element(_, None)));
        if values.len() != elements.len() || values.len() > MAX_UNPACKED || !elements.iter().all(is_plain) {
            return None;
        }
        let items = self.temps(values.len());
        for (dst, value) in items.regs().zip(values) {
            self.expression_into(value, dst);
        }
        let probe = new_array(self.vm, &[]).into();
        let array = self.loaded(probe);
        self.when(Test::PlainArray, false, array, |this| {
            this.emit(Instr::CreateArray { dst: array, items, site: this.site() });
            this.unpack(array, &elements, Some(source));
            for (index, dst) in items.regs().enumerate() {
                this.get_element(dst, array, index);
            }
        });
        for (Element(target, _), value) in elements.into_iter().flatten().zip(items.regs()) {
            self.store_target(target, value, None);
        }
        Some(())
    }

    /// `value` stays unchanged throughout. `culprit` is the source that it came from.
    pub(super) fn store_target(&mut self, target: Target<'a>, value: Reg, culprit: Culprit) {
        self.store(target, value, culprit, false);
    }

    fn store(&mut self, target: Target<'a>, value: Reg, culprit: Culprit, is_nested: bool) {
        if !self.can_descend() {
            return;
        }
        self.temporarily(|this| match target.shape() {
            Shape::Array(elements, rest) => this.array_pattern(&elements, rest, value, culprit),
            Shape::Object(entries, rest) => {
                this.require_destructurable(entries.first(), value, culprit, is_nested);
                this.object_pattern(&entries, rest, value);
            }
            Shape::Single => {
                if let Some(place) = this.place(target, SPAN) {
                    this.write(place, value);
                }
            }
        });
    }

    pub(super) fn apply_default(&mut self, target: Target<'a>, default: Option<&'a Expression<'a>>, value: Reg) {
        let Some(default) = default else { return };
        let name = match target {
            Target::Declared(it) => self.name_for(default, &it.name),
            Target::Name(it) if !self.is_parenthesized(it) => self.name_for(default, &it.name),
            _ => Name::None,
        };
        self.when(Test::Undefined, true, value, |this| this.named_into(default, name, value));
    }

    /// Evaluates a target, then lets `fetch` get its value, in the order that the standard asks.
    fn element(&mut self, Element(target, default): Element<'a>, fetch: impl FnOnce(&mut Self, Reg)) {
        self.temporarily(|this| {
            let place = this.place(target, default.map_or(SPAN, GetSpan::span));
            let is_unseen =
                |place| matches!(place, Place::Declared(id) if this.analysis[id].is_unseen_until_initialized());
            let direct =
                place.filter(|&place| default.is_none() || is_unseen(place)).and_then(|place| this.register_of(place));
            let value = direct.unwrap_or_else(|| this.temp());
            fetch(this, value);
            this.apply_default(target, default, value);
            match place {
                Some(place) => this.write(place, value),
                None => this.store(target, value, None, true),
            }
        });
    }

    fn require_destructurable(
        &mut self,
        first: Option<&(PatternKey<'a>, Element)>,
        object: Reg,
        culprit: Culprit,
        is_nested: bool,
    ) {
        self.position = first.map_or(self.position, |(key, _)| key.position());
        let name = first.and_then(|(key, _)| key.name());
        // In these cases V8 lets the first read fail, which no evaluation precedes.
        if let Some((_, Element(Target::Declared(_) | Target::Name(_), default))) = first
            && name.is_some()
            && (is_nested || default.is_some())
        {
            return;
        }
        let name = name.map_or(Value::UNDEFINED, |name| self.string(&name));
        let culprit = self.culprit(culprit, names::culprit);
        self.when(Test::Nullish, true, object, |this| {
            this.throw_with(RuntimeFn::ThrowNotDestructurable, inputs![object, culprit, name]);
        });
    }

    fn object_pattern(&mut self, entries: &[(PatternKey<'a>, Element<'a>)], rest: Option<Target<'a>>, object: Reg) {
        let mut taken = Vec::new();
        for &(key, element) in entries {
            let registers = self.holders.len();
            let property = match key {
                PatternKey::Written(key) => self.property(key),
                PatternKey::Shorthand(name) => Property::Named(self.name_key(&name.name)),
            };
            self.element(element, |this, dst| {
                this.position = key.position();
                this.get_property(dst, object, property);
            });
            match rest {
                Some(_) => taken.push(property.input()),
                None => self.holders.truncate(registers),
            }
        }
        if let Some(rest) = rest {
            self.element(Element(rest, None), |this, dst| {
                this.build(dst, |this, copy| {
                    this.emit(Instr::CreateObject { dst: copy, capacity: 0 });
                    let inputs: Vec<Input> = [copy.into(), object.into()].into_iter().chain(taken).collect();
                    this.runtime(RuntimeFn::CopyProperties, &inputs);
                });
            });
        }
    }

    fn array_pattern(
        &mut self,
        elements: &[Option<Element<'a>>],
        rest: Option<Target<'a>>,
        value: Reg,
        culprit: Culprit,
    ) {
        self.position = culprit.map_or(self.position, |culprit| culprit.span().start);
        // V8 names a variable or a call of one, and otherwise describes the value.
        let culprit = culprit.filter(|culprit| match culprit {
            Expression::CallExpression(call) => call.callee.is_identifier_reference(),
            _ => culprit.is_identifier_reference(),
        });
        if rest.is_none() && self.unpack_into_variables(elements, value, culprit).is_some() {
            return;
        }
        let source = self.temp();
        self.copy(source, value);
        let iteration = self.open_iteration(source, culprit);
        let iteration = Iteration { done: Some(self.loaded(Value::FALSE)), ..iteration };
        let guarded = self.guarded(|this| {
            for element in elements {
                match *element {
                    Some(element) => this.element(element, |this, dst| this.step_or_undefined(iteration, Some(dst))),
                    None => this.step_or_undefined(iteration, None),
                }
            }
            if let Some(rest) = rest {
                this.element(Element(rest, None), |this, dst| this.build(dst, |this, dst| this.drain(iteration, dst)));
            }
        });
        let end = self.label();
        self.close(iteration, false);
        self.jump(end);
        self.close_on_exits(iteration, guarded);
        self.bind(end);
    }

    /// When every target is a variable that takes a value unobserved, nothing happens between the
    /// steps, and a plain array that is long enough is simply indexed.
    fn unpack_into_variables(&mut self, elements: &[Option<Element<'a>>], value: Reg, culprit: Culprit) -> Option<()> {
        let is_unobserved = |Element(target, default): &Element| match target {
            Target::Declared(name) => default.is_none() && self.local(&name.name).is_some(),
            Target::Name(name) => default.is_none() && self.assignable_register((*name).into()).is_some(),
            _ => false,
        };
        if elements.len() > MAX_UNPACKED || !elements.iter().flatten().all(is_unobserved) {
            return None;
        }
        let (array, length) = (self.temp(), self.temp());
        let (generic, ready) = (self.label(), self.label());
        self.copy(array, value);
        self.jump_if(Test::PlainArray, false, array, generic);
        self.get_length(length, array);
        self.emit(Instr::JumpIfLessInt { sense: false, lhs: length, rhs: elements.len() as i32, target: ready });
        self.bind(generic);
        self.unpack(array, elements, culprit);
        self.bind(ready);
        for (index, element) in elements.iter().enumerate().filter_map(|(index, &element)| Some((index, element?))) {
            self.element(element, |this, dst| this.get_element(dst, array, index));
        }
        Some(())
    }

    /// Replaces the iterable in `source` with an array of the values that a pattern takes from it.
    fn unpack(&mut self, source: Reg, elements: &[Option<Element>], culprit: Culprit) {
        let wanted = elements.iter().rev().fold(0, |bits, element| bits << 1 | element.is_some() as i32);
        let (culprit, count) = (self.culprit(culprit, names::iterable), Value::int(elements.len() as i32));
        self.runtime_into(source, RuntimeFn::Unpack, inputs![source, culprit, count, Value::int(wanted)]);
    }

    fn get_element(&mut self, dst: Reg, array: Reg, index: usize) {
        self.temporarily(|this| {
            let key = this.loaded(Value::int(index as i32));
            this.get_property(dst, array, Property::Keyed(key));
        });
    }

    fn step_or_undefined(&mut self, iteration: Iteration, dst: Option<Reg>) {
        let (exhausted, end) = (self.label(), self.label());
        self.step_noting_end(iteration, dst, exhausted);
        self.jump(end);
        self.bind(exhausted);
        if let Some(dst) = dst {
            self.load(dst, Value::UNDEFINED);
        }
        self.bind(end);
    }

    /// A step that leaves `done` set if the iterator ends or throws.
    fn step_noting_end(&mut self, iteration: Iteration, dst: Option<Reg>, exhausted: Label) {
        let done = iteration.done.expect("a pattern's iteration has a flag");
        self.jump_if(Test::Truthy, true, done, exhausted);
        self.load(done, Value::TRUE);
        self.step(iteration, dst, exhausted);
        self.load(done, Value::FALSE);
    }

    /// Collects what is left of an iteration in a new array.
    fn drain(&mut self, iteration: Iteration, array: Reg) {
        self.emit(Instr::CreateArray { dst: array, items: NO_ARGS, site: self.site() });
        let (count, item, end) = (self.loaded(Value::int(0)), self.temp(), self.label());
        self.repeat(|this| {
            this.step_noting_end(iteration, Some(item), end);
            this.emit(Instr::DefineKeyed { object: array, key: count, src: item, site: this.site() });
            this.emit(Instr::Increment { dst: count, src: count, delta: 1 });
        });
        self.bind(end);
    }
}
