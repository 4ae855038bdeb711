//! The scopes of classes and of literals with methods, and the hidden variables in them.

use fanjet_runtime::bytecode::ContextKind;
use fanjet_runtime::function::FunctionKind;
use oxc_ast::ast::*;
use oxc_ast_visit::VisitJs;

use super::collect::{Collector, Role};
use super::{ClassData, ClassSide, Code, Node, PrivateMember, PrivateName, VarId, VariableKind};
use crate::frontend::names::Placement;
use crate::frontend::tokens::next_token;

/// The method or accessor that a property of a literal defines.
pub(in crate::frontend) fn method_of<'b, 'a>(property: &'b ObjectPropertyKind<'a>) -> Option<&'b Function<'a>> {
    let property = property.as_property().filter(|it| it.method || it.kind != PropertyKind::Init)?;
    match &property.value {
        Expression::FunctionExpression(function) => Some(function),
        _ => None,
    }
}

impl<'a> Collector<'a> {
    fn hidden(&mut self, name: &'a str) -> VarId {
        self.new_variable(self.place.scope, name, VariableKind::Hidden)
    }

    pub(super) fn object(&mut self, object: &'a ObjectExpression<'a>) {
        self.properties(object);
        let properties = object.properties.iter().filter_map(ObjectPropertyKind::as_property);
        for property in properties.filter(|property| property.kind == PropertyKind::Init) {
            self.place_function(&property.value, Placement::Member { owner: "Object", key: &property.key });
        }
    }

    fn properties(&mut self, object: &'a ObjectExpression<'a>) {
        if !object.properties.iter().any(|property| method_of(property).is_some()) {
            return self.visit_object_property_kinds(&object.properties);
        }
        self.scoped(Node::of(object), ContextKind::Block, object.span.start, |this| {
            let home = this.hidden("home");
            this.analysis.hidden_of.insert(Node::of(object), home);
            for entry in &object.properties {
                match (entry.as_property(), method_of(entry)) {
                    (Some(property), Some(method)) => {
                        this.visit_property_key(&property.key);
                        this.function(
                            method,
                            Role { home: Some(home), ..Role::new(FunctionKind::Method, property.span) },
                        );
                    }
                    _ => this.visit_object_property_kind(entry),
                }
            }
        });
    }

    pub(super) fn use_private(&mut self, name: &PrivateIdentifier<'a>) {
        let position = name.span.start;
        let declared = self.analysis.lookup_private(self.place.scope, &name.name);
        let Some(private) = declared.or_else(|| self.find_private_outside(name.name.as_str())) else { return };
        let functions = match private.member {
            PrivateMember::Field => [None, None],
            PrivateMember::Method(method) => [Some(method), None],
            PrivateMember::Accessor { getter, setter } => [getter, setter],
        };
        for variable in functions.into_iter().flatten().chain([private.symbol]) {
            self.read(variable, position);
        }
    }

    /// A class has a scope for its own name, and inside that one for its private names, which `extends` cannot see.
    pub(super) fn class(&mut self, class: &'a Class<'a>) {
        self.scoped(Node::of(class), ContextKind::Block, class.span.start, |this| {
            this.place.strict = true;
            // No member can run before the class is complete and its own name is bound.
            let complete = class.span.end - 1;
            if let Some(name) = &class.id {
                let variable = this.declare(this.place.scope, name.name.as_str(), VariableKind::Const);
                this.analysis[variable].initialized = complete..u32::MAX;
            }
            if let Some(heritage) = &class.heritage {
                this.visit_expression(&heritage.expression);
            }
            let body = |this: &mut Self| this.class_body(class, complete);
            this.scoped(Node::of(&*class.body), ContextKind::Block, class.body.span.start, body);
        });
    }

    fn class_body(&mut self, class: &'a Class<'a>, complete: u32) {
        let mut symbols = Vec::new();
        let sides = [false, true].map(|is_static| self.class_side(class, is_static, &mut symbols));
        let [instance, statics] = sides;
        let kind = if class.heritage.is_some() { FunctionKind::DerivedClass } else { FunctionKind::BaseClass };
        let fields = instance.initializer.map(|_| self.hidden("fields"));
        let this_name = class.id.as_ref().map(|id| id.name.as_str());
        let role =
            Role { created_at: complete, home: Some(instance.home), fields, this_name, ..Role::new(kind, class.span) };
        let mut constructor = None;
        for element in &class.body.body {
            match element {
                ClassElement::MethodDefinition(method) if method.kind == MethodDefinitionKind::Constructor => {
                    constructor = Some(self.function(&method.value, role));
                }
                _ => self.class_element(element, sides[is_static(element) as usize], complete, this_name),
            }
        }
        let constructor = constructor.unwrap_or_else(|| {
            let id = self.new_function(role, None, Code::DefaultConstructor);
            self.function_body(id);
            id
        });
        let assigned = &self.analysis[constructor].assigned_fields;
        let adds_field = |element: &&ClassElement| match element {
            ClassElement::PropertyDefinition(field) if !field.r#static => {
                !matches!(&field.key, PropertyKey::StaticIdentifier(key) if assigned.contains(key.name.as_str()))
            }
            _ => false,
        };
        self.analysis[constructor].declared_fields =
            class.body.body.iter().filter(adds_field).count() + instance.brand.is_some() as usize;
        self.analysis.class_of.insert(Node::of(class), ClassData { constructor, instance, statics, symbols });
    }

    /// Declares the private names of one side, and the function that adds its fields.
    fn class_side(&mut self, class: &'a Class<'a>, is_static: bool, symbols: &mut Vec<VarId>) -> ClassSide {
        let mut side = ClassSide { home: self.hidden("home"), brand: None, initializer: None };
        let scope = self.place.scope;
        let mut has_fields = false;
        for element in class.body.body.iter().filter(|element| self::is_static(element) == is_static) {
            has_fields |= !matches!(element, ClassElement::MethodDefinition(_));
            let Some(PropertyKey::PrivateIdentifier(name)) = element.property_key() else { continue };
            let name = name.name.as_str();
            let variable = self.hidden(name);
            let private = if let ClassElement::MethodDefinition(method) = element {
                let (getter, setter) = match self.analysis[scope].privates.get(name).map(|other| other.member) {
                    Some(PrivateMember::Accessor { getter, setter }) => (getter, setter),
                    _ => (None, None),
                };
                let member = match method.kind {
                    MethodDefinitionKind::Get => PrivateMember::Accessor { getter: Some(variable), setter },
                    MethodDefinitionKind::Set => PrivateMember::Accessor { getter, setter: Some(variable) },
                    _ => PrivateMember::Method(variable),
                };
                PrivateName { symbol: *side.brand.get_or_insert_with(|| self.hidden(name)), member }
            } else {
                symbols.push(variable);
                PrivateName { symbol: variable, member: PrivateMember::Field }
            };
            self.analysis[scope].privates.insert(name, private);
        }
        symbols.extend(side.brand);
        if has_fields || side.brand.is_some() {
            let role = Role::new(FunctionKind::Method, class.span);
            let role = Role { created_at: class.span.end - 1, home: Some(side.home), ..role };
            let id = self.new_function(role, None, Code::Fields { class, is_static });
            self.function_body(id);
            if let Some(brand) = side.brand {
                self.inside(id, |this| this.read(brand, class.span.start));
            }
            side.initializer = Some(id);
        }
        side
    }

    fn class_element(
        &mut self,
        element: &'a ClassElement<'a>,
        side: ClassSide,
        created_at: u32,
        this_name: Option<&'a str>,
    ) {
        if let Some(key) = element.property_key().and_then(PropertyKey::as_expression) {
            self.visit_expression(key);
        }
        let placement = this_name.zip(element.property_key()).map(|(owner, key)| Placement::Member { owner, key });
        match (element, side.initializer) {
            (ClassElement::MethodDefinition(method), _) => {
                let mut span = method.span;
                if method.r#static {
                    span.start = next_token(self.text, span.start + "static".len() as u32);
                }
                let role =
                    Role { created_at, home: Some(side.home), this_name, ..Role::new(FunctionKind::Method, span) };
                let id = self.function(&method.value, role);
                if method.kind == MethodDefinitionKind::Method {
                    self.analysis[id].placement = placement;
                }
            }
            (ClassElement::PropertyDefinition(field), Some(initializer)) => {
                let key = if field.computed { Some(self.hidden("key")) } else { None };
                self.analysis.hidden_of.extend(key.map(|key| (Node::of(&**field), key)));
                self.inside(initializer, |this| {
                    if let Some(key) = key {
                        this.read(key, field.span.start);
                    }
                    if let PropertyKey::PrivateIdentifier(name) = &field.key {
                        this.use_private(name);
                    }
                    if let Some(value) = &field.value {
                        this.visit_expression(value);
                    }
                });
                if let Some((value, placement)) = field.value.as_ref().zip(placement) {
                    self.place_function(value, placement);
                }
            }
            (ClassElement::StaticBlock(block), Some(initializer)) => self.inside(initializer, |this| {
                let visit = |this: &mut Self| this.visit_statements(&block.body);
                this.scoped(Node::of(&**block), ContextKind::Function, block.span.start, visit);
            }),
            _ => {}
        }
    }
}

pub(in crate::frontend) fn is_static(element: &ClassElement) -> bool {
    matches!(element, ClassElement::StaticBlock(_)) || element.r#static()
}
