//! Classes: their definition, their fields, and the constructors that call `super`.

use fanjet_runtime::runtime_functions::language::MethodKind;
use oxc_ast::ast::*;

use super::NO_ARGS;
use super::calls::Arguments;
use super::functions::Name;
use super::literals::Property;
use super::prelude::*;
use crate::frontend::scope::{self, ClassData, Code, Node, PrivateMember};

impl<'a> Emitter<'a> {
    fn class_data(&self, class: &Class) -> &'a ClassData {
        &self.analysis.class_of[&Node::of(class)]
    }

    pub(super) fn class(&mut self, class: &'a Class<'a>, name: Name, dst: Reg) {
        if !self.can_descend() {
            return;
        }
        let name = class.id.as_ref().map_or(name, |own| Name::Known(self.string(&own.name)));
        let (start, was_strict) = (self.pc(), std::mem::replace(&mut self.strict, true));
        self.build(dst, |this, dst| {
            this.in_scope(this.scope_of(class), |this| {
                let heritage = this.temp();
                match &class.heritage {
                    Some(it) => this.expression_into(&it.expression, heritage),
                    None => this.load(heritage, Value::HOLE),
                }
                this.in_scope(this.scope_of(&*class.body), |this| this.define_class(class, name, dst, heritage));
            });
        });
        self.strict = was_strict;
        if !was_strict {
            self.out.strict_ranges.push(start..self.pc());
        }
    }

    /// `prototype` starts as the value of `extends`, or the hole.
    fn define_class(&mut self, class: &'a Class<'a>, name: Name, constructor: Reg, prototype: Reg) {
        let data = self.class_data(class);
        for &symbol in data.symbols.iter().filter(|&&symbol| self.analysis[symbol].is_stored()).collect::<Vec<_>>() {
            // Errors tell a brand from a field by its description.
            let class_name = class.id.as_ref().map_or("anonymous", |id| id.name.as_str());
            let description = self.string(&match Some(symbol) {
                brand if brand == data.instance.brand => class_name.to_owned(),
                brand if brand == data.statics.brand => format!("class {class_name}"),
                _ => format!("#{}", self.analysis[symbol].name),
            });
            self.initialize_with(symbol, |this, dst| {
                this.runtime_into(dst, RuntimeFn::NewPrivateName, inputs![description]);
            });
        }
        self.position = class.heritage.as_ref().map_or(class.span, |it| it.expression.span()).start;
        self.closure(data.constructor, name, constructor);
        self.runtime_into(prototype, RuntimeFn::DefineClass, inputs![constructor, prototype]);
        self.initialize(data.instance.home, prototype);
        self.initialize(data.statics.home, constructor);

        for element in &class.body.body {
            let object = if scope::is_static(element) { constructor } else { prototype };
            self.temporarily(|this| match element {
                ClassElement::MethodDefinition(method) => this.class_method(method, object),
                ClassElement::PropertyDefinition(field) if field.computed => {
                    let key = match this.property(&field.key) {
                        Property::Named(name) => this.loaded(name),
                        Property::Keyed(key) => key,
                    };
                    this.initialize(this.analysis.hidden_of[&Node::of(&**field)], key);
                }
                _ => {}
            });
        }

        if let (Some(initializer), Some(variable)) =
            (data.instance.initializer, self.analysis[data.constructor].special.fields)
        {
            let name = Name::Known(self.string("<instance_members_initializer>"));
            self.initialize_with(variable, |this, dst| this.closure(initializer, name, dst));
        }
        if let Some(own) = &class.id {
            self.initialize(self.declared(own), constructor);
        }
        if let Some(initializer) = data.statics.initializer {
            let (name, callee) = (Name::Known(self.string("<static_initializer>")), prototype);
            self.closure(initializer, name, callee);
            self.position = class.span.start;
            self.emit(Instr::Call { dst: callee, callee, this: constructor, args: NO_ARGS, site: self.site() });
        }
    }

    fn class_method(&mut self, method: &'a MethodDefinition<'a>, object: Reg) {
        let kind = match method.kind {
            MethodDefinitionKind::Constructor => return,
            MethodDefinitionKind::Method => MethodKind::Method,
            MethodDefinitionKind::Get => MethodKind::Getter,
            MethodDefinitionKind::Set => MethodKind::Setter,
        };
        let PropertyKey::PrivateIdentifier(private) = &method.key else {
            let property = self.property(&method.key);
            self.position = method.span.start;
            return self.define_method(object, property, &method.value, kind, false);
        };
        let variable = match self.private_name(private).member {
            PrivateMember::Method(variable) => Some(variable),
            PrivateMember::Accessor { getter, .. } if kind == MethodKind::Getter => getter,
            PrivateMember::Accessor { setter, .. } => setter,
            PrivateMember::Field => None,
        };
        if let Some(variable) = variable {
            let name = Name::Known(self.string(&format!("{}#{}", kind.prefix(), private.name)));
            self.initialize_with(variable, |this, dst| this.closure(this.function_id(&*method.value), name, dst));
        }
    }

    /// The body of the function that gives one side of a class its brand and its fields.
    pub(super) fn fields(&mut self, class: &'a Class<'a>, is_static: bool) {
        let data = self.class_data(class);
        if let Some(brand) = if is_static { data.statics.brand } else { data.instance.brand } {
            let (key, mark) = (self.variable(brand, class.span.start), self.loaded(Value::TRUE));
            self.define(Reg::THIS, Property::Keyed(key), mark);
        }
        for element in class.body.body.iter().filter(|element| scope::is_static(element) == is_static) {
            match element {
                ClassElement::PropertyDefinition(field) => self.temporarily(|this| this.field(field)),
                ClassElement::StaticBlock(block) => {
                    self.in_scope(self.scope_of(&**block), |this| this.statements(&block.body));
                }
                _ => {}
            }
        }
    }

    fn field(&mut self, field: &'a PropertyDefinition<'a>) {
        let position = field.span.start;
        let property = match &field.key {
            PropertyKey::PrivateIdentifier(name) => {
                Property::Keyed(self.variable(self.private_name(name).symbol, position))
            }
            _ if field.computed => Property::Keyed(self.variable(self.analysis.hidden_of[&Node::of(field)], position)),
            key => self.property(key),
        };
        let name = match &field.key {
            PropertyKey::PrivateIdentifier(name) => Name::Known(self.string(&format!("#{}", name.name))),
            _ => property.name(),
        };
        let value = match &field.value {
            Some(value) => self.named_value(value, name),
            None => self.loaded(Value::UNDEFINED),
        };
        self.position = position;
        self.define(Reg::THIS, property, value);
    }

    /// Gives a new instance the fields of the class whose constructor this is, or is inside.
    pub(super) fn add_fields(&mut self, instance: Reg) {
        if let Some(fields) = self.analysis[self.function.receiver].special.fields {
            self.temporarily(|this| {
                let ignored = this.temp();
                this.call_hidden(ignored, fields, instance, None);
            });
        }
    }

    pub(super) fn super_call(&mut self, span: Span, arguments: impl FnOnce(&mut Self) -> Arguments, dst: Reg) {
        let special = self.analysis[self.function.receiver].special;
        let (Some(callee), Some(new_target), Some(receiver)) = (special.callee, special.new_target, special.this)
        else {
            unreachable!("the analysis saw this call of `super`")
        };
        self.build(dst, |this, dst| {
            let constructor = this.variable(callee, span.start);
            this.emit(Instr::GetPrototype { dst, object: constructor });
            let arguments = arguments(this);
            let new_target = this.variable(new_target, span.start);
            this.position = span.start;
            this.emit_construct(dst, dst, new_target, arguments, None);
            if !this.analysis[receiver].is_written_once() {
                let old = this.temp();
                this.unchecked_variable_into(receiver, old);
                this.when(Test::Hole, false, old, |this| {
                    this.throw_reference_error("Super constructor may only be called once");
                });
            }
            this.initialize(receiver, dst);
            this.add_fields(dst);
        });
    }

    /// Returns are checked after the body, where none of its handlers can catch the errors.
    pub(super) fn derived_constructor_body(&mut self, rest: Option<Reg>) {
        let span = self.function.span;
        let statements = match (self.function.code, rest) {
            (Code::Statements(statements), _) => statements,
            (_, list) => {
                let (list, result) = (list.expect("the default constructor has a rest array"), self.temp());
                self.super_call(span, |_| Arguments::List(list), result);
                return self.return_value(result);
            }
        };
        let return_this = |this: &mut Self, position| {
            let receiver = this.variable(this.this_variable(), position);
            this.return_value(receiver);
        };
        let guarded = self.guarded(|this| this.statements(statements));
        return_this(self, span.end - 1);
        for (_, stub) in guarded.stubs {
            self.bind(stub);
            self.when(Test::Object, true, guarded.result, |this| this.return_value(guarded.result));
            self.when(Test::Undefined, false, guarded.result, |this| {
                this.throw_type_error("Derived constructors may only return object or undefined");
            });
            return_this(self, span.start);
        }
    }
}
