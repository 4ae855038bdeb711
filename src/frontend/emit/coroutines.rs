//! The inside of an async function or generator. `fanjet_runtime::promise::coroutine` gives the protocol.

use fanjet_runtime::bytecode::{JumpTable, Table};
use fanjet_runtime::function::FunctionKind;
use fanjet_runtime::promise::coroutine::Mode;
use oxc_ast::ast::{AwaitExpression, Expression};

use super::control::Guarded;
use super::generators::Generator;
use super::prelude::*;

/// The registers that the driver knows, which lie in this order.
#[derive(Clone, Copy)]
struct Registers {
    sent: Reg,
    mode: Reg,
    store: Reg,
    owner: Reg,
}

impl<'a> Emitter<'a> {
    fn coroutine(&self) -> Registers {
        let store = self.generator().store;
        Registers {
            sent: Reg(store.0.wrapping_sub(2)),
            mode: Reg(store.0.wrapping_sub(1)),
            store,
            owner: Reg(store.0 + 1),
        }
    }

    pub(super) fn is_async_generator(&self) -> bool {
        self.function.is_async && self.function.kind == FunctionKind::Generator
    }

    pub(super) fn async_function(&mut self) {
        self.async_dispatch();
        let start = self.pin();
        self.prologue();
        if self.is_async_generator() {
            return self.async_generator_body();
        }
        let parameters = start..self.pin();
        self.async_body(Self::body);
        if !self.function.has_simple_parameters() {
            let Registers { sent, owner, .. } = self.coroutine();
            self.bind_handler(parameters, sent);
            self.runtime_into(owner, RuntimeFn::NewPromise, &[]);
            self.settle_and_return(RuntimeFn::RejectPromise, sent);
        }
    }

    /// The first instructions, right after the parameters have their registers.
    pub(super) fn async_dispatch(&mut self) {
        let [_sent, _mode, store, _owner] = [(); 4].map(|()| self.temp());
        let points = self.out.tables.len();
        self.out.tables.push(JumpTable { first: 0, targets: Vec::new() });
        self.generator = Some(Generator { store, points });
        self.when(Test::Undefined, false, Reg::NEW_TARGET, |this| {
            this.emit(Instr::Switch { src: Reg::NEW_TARGET, table: Table(points as u32) });
            this.emit(Instr::Return { src: Reg::THIS });
        });
    }

    /// Emits `body`, which ends in a return, so that its outcome settles the function's promise.
    pub(super) fn async_body(&mut self, body: impl FnOnce(&mut Self)) {
        let Registers { store, owner, .. } = self.coroutine();
        self.copy(store, Reg::CALLEE);
        self.runtime_into(owner, RuntimeFn::NewPromise, &[]);
        let Guarded { range, result, stubs } = self.guarded(body);
        for (_, stub) in stubs {
            self.bind(stub);
            self.settle_and_return(RuntimeFn::ResolvePromise, result);
        }
        self.bind_handler(range, result);
        self.settle_and_return(RuntimeFn::RejectPromise, result);
    }

    fn settle_and_return(&mut self, function: RuntimeFn, value: Reg) {
        let owner = self.coroutine().owner;
        self.runtime(function, inputs![owner, value]);
        self.emit(Instr::Return { src: owner });
    }

    /// The first call stops before the body, and returns the generator.
    fn async_generator_body(&mut self) {
        let Registers { store, owner, .. } = self.coroutine();
        self.runtime_into(store, RuntimeFn::NewGeneratorStore, inputs![Reg::CALLEE]);
        self.runtime_into(owner, RuntimeFn::NewAsyncGenerator, inputs![Reg::CALLEE, store]);
        self.pause(owner);
        self.obey_request();
        self.body();
    }

    /// Suspends, and returns `result` to the caller or the driver.
    fn pause(&mut self, result: Reg) {
        let (Registers { sent, mode, .. }, (point, resume)) = (self.coroutine(), self.new_point(false));
        self.load(sent, Value::UNDEFINED);
        self.load(mode, Value::int(point));
        self.suspend(result, resume);
    }

    fn pause_to_await(&mut self, value: Reg) {
        let Registers { store, owner, .. } = self.coroutine();
        self.runtime_into(store, RuntimeFn::Await, inputs![store, owner, value]);
        self.pause(if self.is_async_generator() { store } else { owner });
    }

    fn pause_to_yield(&mut self, value: Reg) {
        let Registers { store, owner, .. } = self.coroutine();
        self.runtime(RuntimeFn::AsyncYield, inputs![owner, value]);
        self.pause(store);
    }

    fn throw_if_told_to(&mut self) {
        let (Registers { sent, mode, .. }, goes_on) = (self.coroutine(), self.label());
        self.jump_unless_mode(mode, Mode::Throw, goes_on);
        self.emit(Instr::Throw { again: true, src: sent });
        self.bind(goes_on);
    }

    /// `dst = await src`.
    pub(super) fn await_value(&mut self, dst: Reg, src: Reg) {
        self.pause_to_await(src);
        self.throw_if_told_to();
        self.copy(dst, self.coroutine().sent);
    }

    pub(super) fn await_expression(&mut self, it: &'a AwaitExpression<'a>, dst: Reg) {
        let src = self.value(&it.argument);
        self.position = it.span.start;
        self.await_value(dst, src);
    }

    /// What `return value` does in an async generator.
    pub(super) fn await_and_return(&mut self, value: Reg) {
        let sent = self.coroutine().sent;
        self.await_value(sent, value);
        self.return_value(sent);
    }

    /// Carries out `return` or `throw`, after a `yield`.
    fn obey_request(&mut self) {
        let (Registers { sent, mode, .. }, goes_on) = (self.coroutine(), self.label());
        self.jump_if_mode(mode, Mode::Next, goes_on);
        self.throw_if_told_to();
        self.await_and_return(sent);
        self.bind(goes_on);
    }

    pub(super) fn async_yield(&mut self, dst: Reg, src: Reg) {
        let sent = self.coroutine().sent;
        self.await_value(sent, src);
        self.pause_to_yield(sent);
        self.obey_request();
        self.copy(dst, sent);
    }

    pub(super) fn async_delegate(&mut self, iterable: &'a Expression<'a>, dst: Reg) {
        let Registers { sent, mode, .. } = self.coroutine();
        let [source, result, request] = [(); 3].map(|()| self.temp());
        self.expression_into(iterable, source);
        self.position = iterable.span().start;
        let iteration = self.open_async_iterator(source, None);
        self.load(request, Value::int(Mode::Next as i32));
        self.load(sent, Value::UNDEFINED);
        let [answered, interrupted, again, finished, end] = [(); 5].map(|()| self.label());
        self.repeat(|this| {
            this.jump_unless_mode(request, Mode::Next, interrupted);
            this.call_next(iteration, result, Args { first: sent, count: 1 });
            this.jump(answered);
            this.bind(interrupted);
            this.interrupt_delegate(iteration, request, sent, result);
            this.bind(answered);
            this.await_value(result, result);
            this.jump_if_done(result, finished);
            this.get_named(result, result, this.vm.names.value.raw());
            this.pause_to_yield(result);
            this.copy(request, mode);
            this.jump_unless_mode(request, Mode::Return, again);
            // The value to return is awaited, and its rejection is passed on like a `throw`.
            this.pause_to_await(sent);
            this.jump_unless_mode(mode, Mode::Throw, again);
            this.copy(request, mode);
            this.bind(again);
        });
        self.bind(finished);
        self.get_named(result, result, self.vm.names.value.raw());
        self.jump_unless_mode(request, Mode::Return, end);
        self.return_value(result);
        self.bind(end);
        self.copy(dst, result);
    }

    /// Awaits `value`. If it is rejected, `rejected` is emitted with the reason.
    pub(super) fn await_or(&mut self, value: Reg, rejected: impl FnOnce(&mut Self, Reg)) {
        let (Registers { sent, mode, .. }, end) = (self.coroutine(), self.label());
        let start = self.pin();
        self.pause_to_await(value);
        self.jump_if_mode(mode, Mode::Next, end);
        let range = start..self.pin();
        self.bind_handler(range, sent);
        rejected(self, sent);
        self.bind(end);
    }
}
