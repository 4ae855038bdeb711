//! Places that can be read and written, and the operators that do so.

use oxc_ast::ast::*;

use super::conditions::short_circuit;
use super::dynamic::Resolved;
use super::expressions::arithmetic_op;
use super::functions::Name;
use super::literals::Property;
use super::patterns::Target;
use super::prelude::*;
use super::variables::Identifier;
use crate::frontend::scope::{PrivateMember, PrivateName, VarId};
use crate::frontend::tokens::{self, next_token};

/// A target whose object and key have been evaluated.
#[derive(Clone, Copy)]
pub(super) enum Place<'a> {
    Declared(VarId),
    Name(Identifier<'a>),
    Resolved(Resolved<'a>),
    Property { object: Reg, property: Property, position: u32 },
    Private { object: Reg, name: &'a PrivateIdentifier<'a> },
    Super { base: Reg, receiver: Reg, property: Property },
}

impl Place<'_> {
    /// What `this` is in a call of the place's value.
    pub fn receiver(self) -> Option<Reg> {
        match self {
            Place::Declared(_) | Place::Name(_) => None,
            Place::Property { object, .. } | Place::Private { object, .. } => Some(object),
            Place::Super { receiver, .. } | Place::Resolved(Resolved { receiver, .. }) => Some(receiver),
        }
    }
}

impl<'a> Emitter<'a> {
    /// Evaluates a target, unless it is a pattern. The code in `later` runs before the place is used.
    pub(super) fn place(&mut self, target: Target<'a>, later: Span) -> Option<Place<'a>> {
        match target {
            Target::Declared(name) => Some(self.declared_place(name)),
            Target::Name(name) => Some(self.name_place(name.into())),
            Target::Member(member) => Some(self.member(member, None, later)),
            _ => None,
        }
    }

    pub(super) fn member(&mut self, member: &'a MemberExpression<'a>, hint: Option<Reg>, later: Span) -> Place<'a> {
        let object_end = member.object().span().end;
        let after_object = Span::new(object_end, member.span().end.max(later.end));
        let is_super = member.object().is_super();
        let object = match is_super {
            true => self.variable(self.this_variable(), member.span().start),
            false => self.operand(member.object(), hint, after_object),
        };
        self.skip_chain_if_nullish(member.optional(), object);
        let (property, position) = match member {
            MemberExpression::PrivateFieldExpression(it) => return Place::Private { object, name: &it.field },
            MemberExpression::StaticMemberExpression(it) => {
                (Property::Named(self.name_key(&it.property.name)), it.property.span.start)
            }
            MemberExpression::ComputedMemberExpression(it) => {
                let property = match self.literal_key(&it.expression) {
                    Some(property) => property,
                    None => Property::Keyed(self.operand(&it.expression, None, later)),
                };
                (property, next_token(self.text(), object_end))
            }
        };
        if !is_super {
            return Place::Property { object, property, position };
        }
        self.position = position;
        let home = self.analysis[self.function.receiver].special.home.expect("only methods can use `super`");
        let (home, base) = (self.variable(home, position), self.temp());
        self.emit(Instr::GetPrototype { dst: base, object: home });
        Place::Super { base, receiver: object, property }
    }

    /// The register that a value for `place` can be computed into.
    pub(super) fn register_of(&self, place: Place) -> Option<Reg> {
        match place {
            Place::Declared(variable) => self.registers.get(&variable).copied(),
            Place::Name(name) => self.assignable_register(name),
            _ => None,
        }
    }

    pub(super) fn get_property(&mut self, dst: Reg, object: Reg, property: Property) {
        match property {
            Property::Named(name) => self.get_named(dst, object, name),
            Property::Keyed(key) => self.emit(Instr::GetKeyed { dst, object, key, site: self.site() }),
        }
    }

    pub(super) fn read(&mut self, place: Place<'a>, dst: Reg) {
        self.temporarily(|this| match place {
            Place::Declared(variable) => this.unchecked_variable_into(variable, dst),
            Place::Name(name) => this.read_static(name, false, dst),
            Place::Resolved(resolved) => this.read_resolved(resolved, false, dst),
            Place::Property { object, property, position } => {
                this.position = position;
                this.get_property(dst, object, property);
            }
            Place::Private { object, name } => this.read_private(object, name, dst),
            Place::Super { base, receiver, property: Property::Named(name) } => {
                let name = this.constant(name);
                this.emit(Instr::GetNamedFrom { dst, object: base, receiver, name, site: this.site() });
            }
            Place::Super { base, receiver, property: Property::Keyed(key) } => {
                this.runtime_into(dst, RuntimeFn::GetSuper, inputs![base, key, receiver]);
            }
        });
    }

    pub(super) fn write(&mut self, place: Place<'a>, src: Reg) {
        self.temporarily(|this| match place {
            Place::Declared(variable) => this.initialize(variable, src),
            Place::Name(name) => this.write_static(name, src),
            Place::Resolved(resolved) => this.write_resolved(resolved, src),
            Place::Property { object, property: Property::Named(name), .. } => this.set_named(object, name, src),
            Place::Property { object, property: Property::Keyed(key), .. } => {
                this.emit(Instr::SetKeyed { object, key, src, site: this.site() });
            }
            Place::Private { object, name } => this.write_private(object, name, src),
            Place::Super { base, receiver, property } => {
                let strict = Value::boolean(this.strict);
                this.runtime(RuntimeFn::SetSuper, inputs![base, property.input(), receiver, src, strict]);
            }
        });
    }

    pub(super) fn private_name(&self, name: &PrivateIdentifier) -> PrivateName {
        self.analysis.lookup_private(self.scope, &name.name).expect("private names are declared")
    }

    /// The member that `name` means and its symbol. For a method, `object` is checked for the brand.
    fn private_member(&mut self, object: Reg, name: &PrivateIdentifier) -> (PrivateMember, Reg) {
        let PrivateName { symbol, member } = self.private_name(name);
        let key = self.variable(symbol, name.span.start);
        self.position = name.span.start;
        if !matches!(member, PrivateMember::Field) {
            let dst = self.temp();
            self.emit(Instr::GetKeyed { dst, object, key, site: self.site() });
        }
        (member, key)
    }

    fn read_private(&mut self, object: Reg, name: &PrivateIdentifier, dst: Reg) {
        match self.private_member(object, name) {
            (PrivateMember::Field, key) => self.emit(Instr::GetKeyed { dst, object, key, site: self.site() }),
            (PrivateMember::Method(method), _) => self.unchecked_variable_into(method, dst),
            (PrivateMember::Accessor { getter: Some(getter), .. }, _) => self.call_hidden(dst, getter, object, None),
            _ => self.throw_type_error(&format!("'#{}' was defined without a getter", name.name)),
        }
    }

    fn write_private(&mut self, object: Reg, name: &PrivateIdentifier, src: Reg) {
        match self.private_member(object, name) {
            (PrivateMember::Field, key) => self.emit(Instr::SetKeyed { object, key, src, site: self.site() }),
            (PrivateMember::Accessor { setter: Some(setter), .. }, _) => {
                let ignored = self.temp();
                self.call_hidden(ignored, setter, object, Some(src));
            }
            (PrivateMember::Method(_), _) => {
                self.throw_type_error(&format!("Private method '#{}' is not writable", name.name));
            }
            _ => self.throw_type_error(&format!("'#{}' was defined without a setter", name.name)),
        }
    }

    /// A name in parentheses does not name the function that it is given.
    pub(super) fn is_parenthesized(&self, name: &IdentifierReference) -> bool {
        tokens::is_before_parenthesis(self.text(), name.span.end)
    }

    /// Returns the register that has the result.
    pub(super) fn assignment(&mut self, it: &'a AssignmentExpression<'a>) -> Reg {
        let (target, right) = (Target::assigned(&it.left), it.right.span());
        let Some(place) = self.place(target, right) else {
            let value = self.operand(&it.right, None, it.left.span());
            self.position = it.span.start;
            self.store_target(target, value, Some(&it.right));
            return value;
        };
        let name = match target {
            Target::Name(name) if !self.is_parenthesized(name) => self.name_for(&it.right, &name.name),
            _ => Name::None,
        };
        let direct = self.register_of(place);
        let end = self.label();
        let result = if let Some(op) = it.operator.to_binary_operator().and_then(arithmetic_op) {
            let old = direct.filter(|&reg| !self.changes_in(reg, right)).unwrap_or_else(|| self.temp());
            self.read(place, old);
            self.apply(op, direct.unwrap_or(old), old, it.left.span(), &it.right);
            direct.unwrap_or(old)
        } else if let Some(operator) = it.operator.to_logical_operator() {
            let result = direct.unwrap_or_else(|| self.temp());
            self.read(place, result);
            let (test, sense) = short_circuit(operator);
            self.jump_if(test, sense, result, end);
            self.named_into(&it.right, name, result);
            result
        } else if direct.is_some() || !matches!(name, Name::None) {
            let result = direct.unwrap_or_else(|| self.temp());
            self.named_into(&it.right, name, result);
            result
        } else {
            self.value(&it.right)
        };
        self.at_operator_after(it.left.span());
        self.write(place, result);
        self.bind(end);
        result
    }

    /// Returns the register that has the old value if `wants_old`, and else the new one.
    pub(super) fn update(&mut self, it: &'a UpdateExpression<'a>, wants_old: bool, hint: Option<Reg>) -> Reg {
        let old = if wants_old { Some(self.scratch(hint)) } else { None };
        let place = self.place(Target::simple(&it.argument), SPAN).expect("a simple target is not a pattern");
        let new = self.register_of(place).unwrap_or_else(|| self.temp());
        self.read(place, new);
        self.position = it.span.start;
        if let Some(dst) = old {
            self.emit(Instr::ToNumeric { dst, src: new });
        }
        let delta = if it.operator == UpdateOperator::Increment { 1 } else { -1 };
        self.emit(Instr::Increment { dst: new, src: old.unwrap_or(new), delta });
        self.write(place, new);
        old.unwrap_or(new)
    }

    pub(super) fn delete(&mut self, operand: &'a Expression<'a>, dst: Reg) {
        match (operand, operand.as_member_expression()) {
            (_, Some(member)) => self.delete_member(member, dst),
            (Expression::ChainExpression(chain), _) if chain.expression.is_member_expression() => {
                self.chain(dst, Value::TRUE, |this| this.delete_member(chain.expression.to_member_expression(), dst));
            }
            (Expression::Identifier(name), _) => match self.name_place((&**name).into()) {
                Place::Resolved(resolved) => self.delete_resolved(resolved, dst),
                _ => self.delete_static((&**name).into(), dst),
            },
            _ => {
                self.effect(operand);
                self.load(dst, Value::TRUE);
            }
        }
    }

    fn delete_member(&mut self, member: &'a MemberExpression<'a>, dst: Reg) {
        match self.member(member, None, SPAN) {
            Place::Property { object, property, position } => {
                self.position = position;
                let strict = Value::boolean(self.strict);
                self.runtime_into(dst, RuntimeFn::Delete, inputs![object, property.input(), strict]);
            }
            _ => self.throw_reference_error("Unsupported reference to 'super'"),
        }
    }

    /// Emits an optional chain. If a `?.` cuts it short, `dst` gets `otherwise`.
    pub(super) fn chain(&mut self, dst: Reg, otherwise: Value, links: impl FnOnce(&mut Self)) {
        let (cut_short, end) = (self.label(), self.label());
        let outer = self.chain_end.replace(cut_short);
        links(self);
        self.chain_end = outer;
        self.jump(end);
        self.bind(cut_short);
        self.load(dst, otherwise);
        self.bind(end);
    }

    pub(super) fn skip_chain_if_nullish(&mut self, is_optional: bool, value: Reg) {
        if is_optional && let Some(target) = self.chain_end {
            self.jump_if(Test::Nullish, true, value, target);
        }
    }
}
