//! Keys, and the literals that make objects.

use fanjet_runtime::key::Key;
use fanjet_runtime::object::store_from;
use fanjet_runtime::runtime_functions::language::{MethodKind, function_name, new_template_object};
use fanjet_runtime::script::SourceKind;
use fanjet_runtime::symbol::internal_symbol;
use oxc_ast::ast::*;

use super::Input;
use super::functions::Name;
use super::prelude::*;
use crate::frontend::names;
use crate::frontend::scope::{Node, method_of};

/// The most registers that one list of elements or arguments takes. Longer ones go in batches.
pub(super) const MAX_ITEMS: usize = 256;
/// A guess at how many properties a spread brings.
const SPREAD_CAPACITY: usize = 4;

/// An evaluated property key.
#[derive(Clone, Copy)]
pub(super) enum Property {
    Named(Value),
    Keyed(Reg),
}

impl Property {
    pub fn input(self) -> Input {
        match self {
            Property::Named(name) => name.into(),
            Property::Keyed(key) => key.into(),
        }
    }

    pub fn name(self) -> Name {
        match self {
            Property::Named(name) => Name::Known(name),
            Property::Keyed(key) => Name::In(key),
        }
    }
}

/// An element of an array, or an argument.
#[derive(Clone, Copy)]
pub(super) enum Item<'a> {
    Value(&'a Expression<'a>),
    Spread(&'a Expression<'a>),
    Constant(Value),
}

impl Item<'_> {
    pub fn is_spread(&self) -> bool {
        matches!(self, Item::Spread(_))
    }
}

impl<'a> Emitter<'a> {
    /// The key that an identifier stands for after a dot or in a literal.
    pub(super) fn name_key(&mut self, name: &str) -> Value {
        match name.strip_prefix('$') {
            Some(internal) if self.unit.kind == SourceKind::SelfHosted => internal_symbol(self.vm, internal).raw(),
            _ => self.string(name),
        }
    }

    /// The key that a string literal stands for.
    pub(super) fn literal_key(&mut self, key: &Expression) -> Option<Property> {
        let Expression::StringLiteral(literal) = key else { return None };
        let string = self.string_literal(literal).as_string()?;
        let key = self.vm.key(string);
        Some(match key.as_index() {
            Some(index) => Property::Keyed(self.loaded(Value::number(index as f64))),
            None => Property::Named(key.raw()),
        })
    }

    /// Evaluates the key of a literal, a pattern or a class. An object is converted once, here.
    pub(super) fn property(&mut self, key: &'a PropertyKey<'a>) -> Property {
        if let PropertyKey::StaticIdentifier(name) = key {
            return Property::Named(self.name_key(&name.name));
        }
        let expression = key.to_expression();
        self.literal_key(expression).unwrap_or_else(|| {
            let reg = self.temp();
            self.expression_into(expression, reg);
            if self.primitive(expression).is_none() {
                self.when(Test::Object, true, reg, |this| {
                    this.runtime_into(reg, RuntimeFn::ToPropertyKey, inputs![reg])
                });
            }
            Property::Keyed(reg)
        })
    }

    pub(super) fn define(&mut self, object: Reg, property: Property, src: Reg) {
        match property {
            Property::Named(name) => {
                let name = self.constant(name);
                self.emit(Instr::DefineNamed { object, src, name, site: self.site() });
            }
            Property::Keyed(key) => self.emit(Instr::DefineKeyed { object, key, src, site: self.site() }),
        }
    }

    /// Evaluates the value of a property, which gives its name to an anonymous function.
    pub(super) fn named_value(&mut self, value: &'a Expression<'a>, name: Name) -> Reg {
        if !value.is_anonymous_function_definition() {
            return self.value(value);
        }
        let dst = self.temp();
        self.named_into(value, name, dst);
        dst
    }

    pub(super) fn object(&mut self, it: &'a ObjectExpression<'a>, dst: Reg) {
        let capacity: usize =
            it.properties.iter().map(|entry| if entry.is_spread() { SPREAD_CAPACITY } else { 1 }).sum();
        let (capacity, home) =
            (capacity.min(u16::MAX as usize) as u16, self.analysis.hidden_of.get(&Node::of(it)).copied());
        let entries = match &it.properties[..] {
            [ObjectPropertyKind::SpreadProperty(spread), rest @ ..] if home.is_none() => {
                self.temporarily(|this| {
                    let src = this.value(&spread.argument);
                    this.position = spread.span.start;
                    this.emit(Instr::CloneObject { dst, src, capacity, site: this.site() });
                });
                rest
            }
            all => {
                self.emit(Instr::CreateObject { dst, capacity });
                all
            }
        };
        let fill = |this: &mut Self| {
            for entry in entries {
                this.temporarily(|this| this.entry(entry, dst));
            }
        };
        match home {
            Some(home) => self.in_scope(self.scope_of(it), |this| {
                this.initialize(home, dst);
                fill(this);
            }),
            None => fill(self),
        }
    }

    fn entry(&mut self, entry: &'a ObjectPropertyKind<'a>, object: Reg) {
        let it = match entry {
            ObjectPropertyKind::ObjectProperty(it) => it,
            ObjectPropertyKind::SpreadProperty(spread) => {
                let source = self.value(&spread.argument);
                self.position = spread.span.start;
                return self.runtime(RuntimeFn::CopyProperties, inputs![object, source]);
            }
        };
        let method = method_of(entry);
        if method.is_none() && !it.computed && !it.shorthand && it.key.is_specific_static_name("__proto__") {
            let prototype = self.value(&it.value);
            return self.runtime(RuntimeFn::SetLiteralPrototype, inputs![object, prototype]);
        }
        let property = self.property(&it.key);
        match (method, it.kind) {
            (Some(method), PropertyKind::Get) => self.define_method(object, property, method, MethodKind::Getter, true),
            (Some(method), PropertyKind::Set) => self.define_method(object, property, method, MethodKind::Setter, true),
            _ => {
                let src = self.named_value(&it.value, property.name());
                self.define(object, property, src);
            }
        }
    }

    /// Defines an accessor, or a method that is not enumerable.
    pub(super) fn define_method(
        &mut self,
        object: Reg,
        property: Property,
        method: &Function,
        kind: MethodKind,
        enumerable: bool,
    ) {
        let (closure, kind_value) = (self.temp(), Value::int(kind as i32));
        let name = match property {
            Property::Named(name) => function_name(self.vm, Key::from_raw(name), kind).ok(),
            Property::Keyed(_) => None,
        };
        self.closure(self.function_id(method), name.map_or(Name::None, |name| Name::Known(name.into())), closure);
        if let Property::Keyed(key) = property {
            self.runtime(RuntimeFn::SetFunctionName, inputs![closure, key, kind_value]);
        }
        let enumerable = Value::boolean(enumerable);
        self.runtime(RuntimeFn::DefineMethod, inputs![object, property.input(), closure, kind_value, enumerable]);
    }

    /// A list of values as one constant.
    pub(super) fn store_of(&mut self, values: &[Value]) -> Value {
        store_from(self.vm, values).into()
    }

    pub(super) fn array(&mut self, it: &'a ArrayExpression<'a>, dst: Reg) {
        let constants: Option<Vec<_>> = it.elements.iter().map(|item| self.primitive(item.as_expression()?)).collect();
        if let Some(constants) = constants.filter(|constants| !constants.is_empty()) {
            let store = self.store_of(&constants);
            let items = self.constant(store);
            return self.emit(Instr::CopyArray { dst, items, site: self.site() });
        }
        let item = |element: &'a ArrayExpressionElement<'a>| match element {
            ArrayExpressionElement::SpreadElement(spread) => Item::Spread(&spread.argument),
            ArrayExpressionElement::Elision(_) => Item::Constant(Value::HOLE),
            _ => Item::Value(element.to_expression()),
        };
        self.array_of(&it.elements.iter().map(item).collect::<Vec<_>>(), dst);
    }

    pub(super) fn array_of(&mut self, items: &[Item<'a>], dst: Reg) {
        let batch_length = |items: &[Item]| items.iter().take(MAX_ITEMS).take_while(|item| !item.is_spread()).count();
        let (first, mut rest) = items.split_at(batch_length(items));
        let array = if rest.is_empty() { dst } else { self.scratch(Some(dst)) };
        self.temporarily(|this| {
            let items = this.item_registers(first);
            this.emit(Instr::CreateArray { dst: array, items, site: this.site() });
        });
        while let [next, ..] = *rest {
            let batch;
            (batch, rest) = rest.split_at(batch_length(rest).max(1));
            self.temporarily(|this| {
                if let Item::Spread(iterable) = next {
                    let value = this.value(iterable);
                    return this.spread(array, value, iterable);
                }
                let args = this.temps(batch.len() + 1);
                this.copy(args.first, array);
                for (dst, &item) in args.regs().skip(1).zip(batch) {
                    this.item_into(item, dst);
                }
                this.emit(Instr::Runtime { function: RuntimeFn::AppendItems, dst: args.first, args });
            });
        }
        self.copy(dst, array);
    }

    pub(super) fn spread(&mut self, array: Reg, iterable: Reg, culprit: &Expression) {
        self.position = culprit.span().start;
        let culprit = self.culprit(Some(culprit), names::iterable);
        self.runtime(RuntimeFn::AppendSpread, inputs![array, iterable, culprit]);
    }

    fn item_into(&mut self, item: Item<'a>, dst: Reg) {
        match item {
            Item::Value(expression) | Item::Spread(expression) => self.expression_into(expression, dst),
            Item::Constant(value) => self.load(dst, value),
        }
    }

    /// Evaluates items into consecutive registers, which variables often already are.
    pub(super) fn item_registers(&mut self, items: &[Item<'a>]) -> Args {
        if let [Item::Value(only)] = *items {
            return Args { first: self.value(only), count: 1 };
        }
        let register = |item: &Item| match item {
            Item::Value(Expression::Identifier(name)) => {
                let variable = self.local(&name.name).filter(|&it| !self.needs_check(it, name.span.start))?;
                self.registers.get(&variable).copied()
            }
            _ => None,
        };
        if let Some(first) = items.first().and_then(register)
            && items.iter().zip(first.index()..).all(|(item, index)| register(item).map(Reg::index) == Some(index))
        {
            return Args { first, count: items.len() as u16 };
        }
        let args = self.temps(items.len());
        for (dst, &item) in args.regs().zip(items) {
            self.item_into(item, dst);
        }
        args
    }

    pub(super) fn template(&mut self, it: &'a TemplateLiteral<'a>, dst: Reg) {
        let part = self.temp();
        let mut is_started = false;
        let mut append = |this: &mut Self, make: &dyn Fn(&mut Self, Reg)| {
            make(this, if is_started { part } else { dst });
            if std::mem::replace(&mut is_started, true) {
                this.emit(Instr::Add { dst, lhs: dst, rhs: part });
            }
        };
        for (index, piece) in it.quasis.iter().enumerate() {
            if piece.value.cooked.is_some_and(|text| !text.is_empty()) {
                let text = self.cooked(piece);
                append(self, &|this, dst| this.load(dst, text));
            }
            if let Some(expression) = it.expressions.get(index) {
                append(self, &|this, dst| {
                    let src = this.temporarily(|this| this.operand(expression, Some(dst), SPAN));
                    this.position = expression.span().start;
                    this.emit(Instr::ToString { dst, src });
                });
            }
        }
    }

    /// The frozen array that a tag gets, the same one at every call.
    pub(super) fn template_object(&mut self, it: &TemplateLiteral) -> Value {
        let cooked: Vec<_> = it.quasis.iter().map(|piece| self.cooked(piece)).collect();
        let raw: Vec<_> = it.quasis.iter().map(|piece| self.raw(piece)).collect();
        new_template_object(self.vm, &cooked, &raw).unwrap_or_else(|thrown| {
            self.failure = Some(thrown);
            Value::UNDEFINED
        })
    }

    pub(super) fn pattern_literal(&mut self, it: &RegExpLiteral, dst: Reg) {
        let flags = it.span.source_text(self.text()).rsplit('/').next().unwrap_or_default();
        let pattern = self.verbatim(it.span.start + 1..it.span.end - flags.len() as u32 - 1);
        let flags = self.string(flags);
        let pattern = fanjet_runtime::builtins::regexp::compile(self.vm, pattern, flags);
        let pattern = pattern.map(Value::from).unwrap_or_else(|thrown| {
            self.failure = Some(thrown);
            Value::UNDEFINED
        });
        self.position = it.span.start;
        self.runtime_into(dst, RuntimeFn::CreateRegExp, inputs![pattern]);
    }
}
