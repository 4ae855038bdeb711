//! Calls, constructions and the `%Name(…)` forms.

use fanjet_runtime::intrinsic::Intrinsic;
use fanjet_runtime::script::SourceKind;
use oxc_ast::ast::*;

use super::literals::{Item, MAX_ITEMS};
use super::prelude::*;
use super::{Culprit, NO_ARGS};
use crate::frontend::names;
use crate::frontend::scope::{VarId, may_be_direct_eval};
use crate::frontend::tokens::next_token;

#[derive(Clone, Copy)]
pub(super) enum Arguments {
    Registers(Args),
    List(Reg),
}

/// Where V8 points in a call: at the callee's name if it has one, and else at the parenthesis.
fn call_position(callee: &Expression, text: &str) -> u32 {
    match callee {
        Expression::Identifier(name) => name.span.start,
        Expression::Super(it) => it.span.start,
        Expression::StaticMemberExpression(member) => member.property.span.start,
        Expression::PrivateFieldExpression(member) => member.field.span.start,
        _ => next_token(text, callee.span().end),
    }
}

/// A call of a runtime function, or of what stands for an instruction.
#[derive(Clone, Copy)]
pub(super) struct RuntimeCall<'a> {
    name: &'a str,
    arguments: &'a [Argument<'a>],
    span: Span,
}

impl<'a> RuntimeCall<'a> {
    /// The question that a built-in's `$Is…(x)` asks.
    pub(super) fn as_test(self) -> Option<(Test, &'a Expression<'a>)> {
        let test = match self.name {
            "IsObject" => Test::Object,
            "IsArray" => Test::Array,
            "IsPlainArray" => Test::PlainArray,
            _ => return None,
        };
        Some((test, self.arguments.first()?.as_expression()?))
    }
}

impl<'a> Emitter<'a> {
    pub(super) fn call(&mut self, it: &'a CallExpression<'a>, dst: Reg) {
        if it.callee.is_super() {
            return self.super_call(it.callee.span(), |this| this.arguments(&it.arguments), dst);
        }
        let (mut callee, receiver) = self.callee(&it.callee, dst, it.span);
        self.skip_chain_if_nullish(it.optional, callee);
        let arguments = self.arguments(&it.arguments);
        self.position = call_position(&it.callee, self.text());
        if may_be_direct_eval(it) {
            callee = self.resolve_eval(callee, arguments);
        }
        self.emit_call(dst, callee, receiver, arguments, Some(&it.callee));
    }

    /// Evaluates the function of `call`, and the receiver if there is one.
    fn callee(&mut self, callee: &'a Expression<'a>, dst: Reg, call: Span) -> (Reg, Option<Reg>) {
        let later = Span::new(callee.span().end, call.end);
        if let Some(member) = callee.as_member_expression() {
            let place = self.member(member, Some(dst), later);
            let function = self.temp();
            self.read(place, function);
            return (function, place.receiver());
        }
        if let Expression::Identifier(name) = callee
            && self.is_dynamic(&name.name)
        {
            let (resolved, function) = (self.resolve((&**name).into()), self.temp());
            self.read_resolved(resolved, false, function);
            return (function, Some(resolved.receiver));
        }
        if let Expression::ChainExpression(chain) = callee
            && let Some(member) = chain.expression.as_member_expression()
        {
            let (function, receiver) = (self.temp(), self.loaded(Value::UNDEFINED));
            self.chain(function, Value::UNDEFINED, |this| {
                let place = this.member(member, None, SPAN);
                this.read(place, function);
                if let Some(src) = place.receiver() {
                    this.copy(receiver, src);
                }
            });
            return (function, Some(receiver));
        }
        (self.operand(callee, Some(dst), later), None)
    }

    /// Notes what an error from the next instruction should name.
    fn blame(&mut self, culprit: Culprit) {
        if self.reachable
            && !self.script.is_builtin
            && let Some(culprit) = culprit
        {
            self.out.culprits.push((self.pc(), names::culprit(culprit, self.text()).into()));
        }
    }

    fn emit_call(&mut self, dst: Reg, callee: Reg, receiver: Option<Reg>, arguments: Arguments, culprit: Culprit) {
        let instr = match (arguments, receiver) {
            (Arguments::Registers(args), None) => Instr::CallFunction { dst, callee, args, site: self.site() },
            (Arguments::Registers(args), Some(this)) => Instr::Call { dst, callee, this, args, site: self.site() },
            (Arguments::List(list), _) => {
                let this = receiver.unwrap_or_else(|| self.loaded(Value::UNDEFINED));
                Instr::CallList { dst, callee, this, list, site: self.site() }
            }
        };
        self.blame(culprit);
        self.emit(instr);
    }

    /// Calls a function that the class keeps in a variable of its own.
    pub(super) fn call_hidden(&mut self, dst: Reg, function: VarId, receiver: Reg, argument: Option<Reg>) {
        let callee = self.variable(function, self.position);
        let args = argument.map_or(NO_ARGS, |first| Args { first, count: 1 });
        self.emit(Instr::Call { dst, callee, this: receiver, args, site: self.site() });
    }

    pub(super) fn construct(&mut self, it: &'a NewExpression<'a>, dst: Reg) {
        let callee = self.operand(&it.callee, Some(dst), Span::new(it.callee.span().end, it.span.end));
        let arguments = self.arguments(&it.arguments);
        self.position = it.span.start;
        self.emit_construct(dst, callee, callee, arguments, Some(&it.callee));
    }

    pub(super) fn emit_construct(
        &mut self,
        dst: Reg,
        callee: Reg,
        new_target: Reg,
        arguments: Arguments,
        culprit: Culprit,
    ) {
        self.blame(culprit);
        self.emit(match arguments {
            Arguments::Registers(args) => Instr::Construct { dst, callee, new_target, args, site: self.site() },
            Arguments::List(list) => Instr::ConstructList { dst, callee, new_target, list, site: self.site() },
        });
    }

    fn arguments(&mut self, arguments: &'a [Argument<'a>]) -> Arguments {
        if let [Argument::SpreadElement(spread)] = arguments {
            let list = self.temp();
            self.expression_into(&spread.argument, list);
            self.when(Test::PlainArray, false, list, |this| {
                let array = this.temp();
                this.emit(Instr::CreateArray { dst: array, items: NO_ARGS, site: this.site() });
                this.spread(array, list, &spread.argument);
                this.copy(list, array);
            });
            return Arguments::List(list);
        }
        let item = |argument: &'a Argument<'a>| match argument {
            Argument::SpreadElement(spread) => Item::Spread(&spread.argument),
            _ => Item::Value(argument.to_expression()),
        };
        self.argument_items(&arguments.iter().map(item).collect::<Vec<_>>())
    }

    fn argument_items(&mut self, items: &[Item<'a>]) -> Arguments {
        if items.len() <= MAX_ITEMS && !items.iter().any(Item::is_spread) {
            return Arguments::Registers(self.item_registers(items));
        }
        let list = self.temp();
        self.array_of(items, list);
        Arguments::List(list)
    }

    pub(super) fn tagged_template(&mut self, it: &'a TaggedTemplateExpression<'a>, dst: Reg) {
        let (callee, receiver) = self.callee(&it.tag, dst, it.span);
        let strings = Item::Constant(self.template_object(&it.quasi));
        let items: Vec<_> = [strings].into_iter().chain(it.quasi.expressions.iter().map(Item::Value)).collect();
        let arguments = self.argument_items(&items);
        self.position = call_position(&it.tag, self.text());
        self.emit_call(dst, callee, receiver, arguments, Some(&it.tag));
    }

    /// A script's `%Name(…)`, or a built-in's `$Name(…)`.
    pub(super) fn as_runtime_call(&self, expression: &'a Expression<'a>) -> Option<RuntimeCall<'a>> {
        match expression {
            Expression::V8IntrinsicExpression(it) => {
                Some(RuntimeCall { name: it.name.name.as_str(), arguments: &it.arguments, span: it.span })
            }
            Expression::CallExpression(it) if self.unit.kind == SourceKind::SelfHosted => {
                let Expression::Identifier(callee) = &it.callee else { return None };
                let name = callee.name.as_str().strip_prefix('$')?;
                Some(RuntimeCall { name, arguments: &it.arguments, span: it.span })
            }
            _ => None,
        }
    }

    /// Only built-ins get here with a name that is not a runtime function's.
    pub(super) fn runtime_call(&mut self, it: RuntimeCall<'a>, dst: Reg) {
        debug_assert!(self.unit.kind == SourceKind::SelfHosted || RuntimeFn::from_name(it.name).is_some());
        let arguments: Vec<_> = it.arguments.iter().filter_map(Argument::as_expression).collect();
        let operand = |this: &mut Self, argument: &'a Expression<'a>| {
            this.operand(argument, None, Span::new(argument.span().end, it.span.end))
        };
        let registers = |this: &mut Self, arguments: &[&'a Expression<'a>]| {
            this.item_registers(&arguments.iter().copied().map(Item::Value).collect::<Vec<_>>())
        };
        let instr = match (it.name, &arguments[..]) {
            _ if let Some((test, value)) = it.as_test() => {
                Instr::Test { test, sense: true, dst, src: self.value(value) }
            }
            ("Call", &[callee, receiver, ref rest @ ..]) => {
                let callee = operand(self, callee);
                let is_plain = self.primitive(receiver) == Some(Value::UNDEFINED);
                let receiver = if is_plain { None } else { Some(operand(self, receiver)) };
                let args = registers(self, rest);
                return self.emit_call(dst, callee, receiver, Arguments::Registers(args), None);
            }
            ("CallGenerator", &[callee, generator, store]) => {
                let [callee, generator, store] = [callee, generator, store].map(|argument| operand(self, argument));
                Instr::CallGenerator { dst, callee, generator, store, site: self.site() }
            }
            ("DefineKeyed", &[object, key, src]) => {
                let [object, key, src] = [object, key, src].map(|argument| operand(self, argument));
                self.emit(Instr::DefineKeyed { object, key, src, site: self.site() });
                Instr::LoadImmediate { dst, value: Value::UNDEFINED }
            }
            ("ToNumber", &[value]) => Instr::ToNumber { dst, src: self.value(value) },
            ("ToString", &[value]) => Instr::ToString { dst, src: self.value(value) },
            ("Intrinsic", [Expression::StringLiteral(name)]) if let Some(which) = Intrinsic::from_name(&name.value) => {
                let object = self.vm.intrinsic(which).into();
                return self.load(dst, object);
            }
            ("Symbol", [Expression::StringLiteral(name)]) if let Some(key) = self.vm.names.well_known(&name.value) => {
                return self.load(dst, key.raw());
            }
            (name @ ("OptimizeOsr" | "DeoptimizeNow"), _) if let Some(function) = RuntimeFn::from_name(name) => {
                Instr::Runtime { function, dst, args: Args { first: Reg::CALLEE, count: 1 } }
            }
            (name, _) => match RuntimeFn::from_name(name) {
                Some(function) => Instr::Runtime { function, dst, args: registers(self, &arguments) },
                None => return self.refuse(format!("%{name} is not defined, or not for these arguments")),
            },
        };
        self.position = it.span.start;
        self.emit(instr);
    }
}
