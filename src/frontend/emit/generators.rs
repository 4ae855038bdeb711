//! The inside of a generator function. `fanjet_runtime::runtime_functions::language::generator` gives the protocol.

use fanjet_runtime::bytecode::{JumpTable, Table};
use fanjet_runtime::promise::coroutine::Mode;
use fanjet_runtime::runtime_functions::language::generator;
use fanjet_runtime::symbol::internal_symbol;
use oxc_ast::ast::{Expression, YieldExpression};

use super::iteration::Iteration;
use super::prelude::*;

/// Once resumed, a generator function has its generator object here.
const GENERATOR: Reg = Reg::NEW_TARGET;

#[derive(Clone, Copy)]
pub(super) struct Generator {
    /// Holds the store that registers are saved in.
    pub store: Reg,
    /// Leads from a point to its `Resume`.
    pub points: usize,
}

impl<'a> Emitter<'a> {
    pub(super) fn generator(&self) -> Generator {
        self.generator.expect("only generators and async functions suspend")
    }

    fn get_slot(&mut self, dst: Reg, name: &str) {
        let key = internal_symbol(self.vm, name);
        self.get_named(dst, GENERATOR, key.raw());
    }

    fn set_slot(&mut self, name: &str, value: i32) {
        self.temporarily(|this| {
            let (key, src) = (internal_symbol(this.vm, name), this.loaded(Value::int(value)));
            let name = this.constant(key.raw());
            this.emit(Instr::SetNamed { object: GENERATOR, src, name, site: this.site() });
        });
    }

    /// The first instructions: a call that resumes goes on from its point.
    pub(super) fn generator_dispatch(&mut self) {
        let (store, points) = (self.temp(), self.out.tables.len());
        self.out.tables.push(JumpTable { first: 0, targets: Vec::new() });
        self.generator = Some(Generator { store, points });
        self.when(Test::Undefined, false, GENERATOR, |this| {
            this.get_slot(store, generator::POINT);
            this.set_slot(generator::POINT, generator::RUNNING);
            this.emit(Instr::Switch { src: store, table: Table(points as u32) });
            this.emit(Instr::Return { src: store });
        });
    }

    /// Follows the prologue. The first call stops here, and returns the generator object.
    pub(super) fn generator_body(&mut self) {
        let store = self.generator().store;
        self.runtime_into(store, RuntimeFn::NewGeneratorStore, inputs![Reg::CALLEE]);
        let object = self.temp();
        self.runtime_into(object, RuntimeFn::NewGenerator, inputs![Reg::CALLEE, store]);
        let start = self.new_point(false).1;
        self.suspend(object, start);
        let guarded = self.guarded(|this| {
            this.receive(object);
            this.body();
        });
        for (_, stub) in guarded.stubs {
            self.bind(stub);
            self.set_slot(generator::POINT, generator::FINISHED);
            self.return_value(guarded.result);
        }
        self.bind_handler(guarded.range, guarded.result);
        self.set_slot(generator::POINT, generator::FINISHED);
        self.emit(Instr::Throw { again: true, src: guarded.result });
    }

    /// Numbers a place to resume at. The number is odd if and only if it delegates.
    pub(super) fn new_point(&mut self, delegates: bool) -> (i32, Label) {
        let (label, points) = (self.label(), self.generator().points);
        if !self.reachable {
            return (0, label);
        }
        self.labels[label.0 as usize].used = true;
        let targets = &mut self.out.tables[points].targets;
        let point = targets.len() + ((targets.len() % 2 == 1) != delegates) as usize;
        targets.resize(point + 1, label);
        (point as i32, label)
    }

    pub(super) fn suspend(&mut self, src: Reg, resume: Label) {
        self.emit(Instr::Suspend { store: self.generator().store, src, in_use: self.holders.len() as u16 });
        self.bind(resume);
        self.emit(Instr::Resume {});
    }

    fn yield_value(&mut self, src: Reg, delegates: bool) {
        let (point, resume) = self.new_point(delegates);
        self.set_slot(generator::POINT, point);
        self.suspend(src, resume);
    }

    pub(super) fn jump_if_mode(&mut self, mode: Reg, wanted: Mode, target: Label) {
        self.emit(Instr::JumpIfStrictEqualInt { sense: true, lhs: mode, rhs: wanted as i32, target });
    }

    pub(super) fn jump_unless_mode(&mut self, mode: Reg, wanted: Mode, target: Label) {
        self.emit(Instr::JumpIfStrictEqualInt { sense: false, lhs: mode, rhs: wanted as i32, target });
    }

    /// Puts what `next` sent in `dst`, or carries out `return` or `throw`.
    fn receive(&mut self, dst: Reg) {
        let (mode, goes_on, throws) = (self.temp(), self.label(), self.label());
        self.get_slot(dst, generator::SENT);
        self.get_slot(mode, generator::MODE);
        self.jump_if_mode(mode, Mode::Next, goes_on);
        self.set_slot(generator::MODE, Mode::Next as i32);
        self.jump_unless_mode(mode, Mode::Return, throws);
        self.return_value(dst);
        self.bind(throws);
        self.emit(Instr::Throw { again: false, src: dst });
        self.bind(goes_on);
    }

    pub(super) fn yield_expression(&mut self, it: &'a YieldExpression<'a>, dst: Reg) {
        let src = match &it.argument {
            Some(iterable) if it.delegate && self.function.is_async => return self.async_delegate(iterable, dst),
            Some(iterable) if it.delegate => return self.delegate(iterable, dst),
            Some(argument) => self.value(argument),
            None => self.loaded(Value::UNDEFINED),
        };
        self.position = it.span.start;
        if self.function.is_async {
            return self.async_yield(dst, src);
        }
        self.yield_value(src, false);
        self.receive(dst);
    }

    /// `yield*` hands on the inner iterator's results as they are.
    fn delegate(&mut self, iterable: &'a Expression<'a>, result: Reg) {
        let source = self.temp();
        self.expression_into(iterable, source);
        self.position = iterable.span().start;
        let iteration = self.open_iterator(source, None);
        let (sent, mode) = (self.loaded(Value::UNDEFINED), self.loaded(Value::int(Mode::Next as i32)));
        let [interrupted, answered, finished, end] = [(); 4].map(|()| self.label());
        self.repeat(|this| {
            this.jump_unless_mode(mode, Mode::Next, interrupted);
            this.call_next(iteration, result, Args { first: sent, count: 1 });
            this.jump(answered);
            this.bind(interrupted);
            this.set_slot(generator::MODE, Mode::Next as i32);
            this.interrupt_delegate(iteration, mode, sent, result);
            this.bind(answered);
            this.jump_if_done(result, finished);
            this.yield_value(result, true);
            this.get_slot(sent, generator::SENT);
            this.get_slot(mode, generator::MODE);
        });
        self.bind(finished);
        self.get_named(result, result, self.vm.names.value.raw());
        self.jump_unless_mode(mode, Mode::Return, end);
        self.return_value(result);
        self.bind(end);
    }

    /// Passes `return` or `throw` on to the inner iterator of a `yield*`.
    pub(super) fn interrupt_delegate(&mut self, iteration: Iteration, mode: Reg, sent: Reg, result: Reg) {
        let (this, throws, found) = (iteration.source, self.label(), self.label());
        self.jump_unless_mode(mode, Mode::Return, throws);
        self.get_named(result, this, self.vm.names.return_.raw());
        self.jump_if(Test::Nullish, false, result, found);
        if iteration.is_async {
            self.await_value(sent, sent);
        }
        self.return_value(sent);
        self.bind(throws);
        self.get_named(result, this, self.vm.names.throw.raw());
        self.jump_if(Test::Nullish, false, result, found);
        self.call_return(iteration);
        self.throw_type_error("The iterator does not provide a 'throw' method.");
        self.bind(found);
        let args = Args { first: sent, count: 1 };
        self.emit(Instr::Call { dst: result, callee: result, this, args, site: self.site() });
    }
}
