//! The iterator protocol, spelled out in ordinary instructions so that `next` can be inlined.
//!
//! A plain array gets no iterator: an index counts up to its length instead.

use oxc_ast::ast::Expression;

use super::control::Guarded;
use super::prelude::*;
use super::{Culprit, NO_ARGS};
use crate::frontend::names;

#[derive(Clone, Copy)]
pub(super) struct Iteration {
    /// The array, or the iterator.
    pub source: Reg,
    pub next: Reg,
    /// The index into the array, or `undefined` with an iterator.
    pub index: Option<Reg>,
    /// Set once the iterator has finished or thrown, where code goes on after that.
    pub done: Option<Reg>,
    pub position: u32,
    pub is_async: bool,
}

impl Emitter<'_> {
    /// The culprit as a runtime function takes it: a string, or `undefined`.
    pub(super) fn culprit(&mut self, culprit: Culprit, describe: fn(&Expression, &str) -> String) -> Value {
        match culprit {
            Some(culprit) if !self.script.is_builtin => self.string(&describe(culprit, self.text())),
            _ => Value::UNDEFINED,
        }
    }

    pub(super) fn get_length(&mut self, dst: Reg, array: Reg) {
        self.get_named(dst, array, self.vm.names.length.raw());
    }

    /// `dst = array[index++]`.
    pub(super) fn take_element(&mut self, dst: Reg, array: Reg, index: Reg) {
        self.emit(Instr::GetKeyed { dst, object: array, key: index, site: self.site() });
        self.emit(Instr::Increment { dst: index, src: index, delta: 1 });
    }

    /// Starts on the iterable in `source`, a scratch register that the iteration takes over.
    pub(super) fn open_iteration(&mut self, source: Reg, culprit: Culprit) -> Iteration {
        let (index, array, ready) = (self.temp(), self.label(), self.label());
        self.jump_if(Test::PlainArray, true, source, array);
        let iteration = self.open_iterator(source, culprit);
        self.load(index, Value::UNDEFINED);
        self.jump(ready);
        self.bind(array);
        self.load(index, Value::int(0));
        self.load(iteration.next, Value::UNDEFINED);
        self.bind(ready);
        Iteration { index: Some(index), ..iteration }
    }

    /// As `open_iteration`, always through the protocol.
    pub(super) fn open_iterator(&mut self, source: Reg, culprit: Culprit) -> Iteration {
        let (next, fail, found) = (self.temp(), self.label(), self.label());
        self.jump_if(Test::Nullish, true, source, fail);
        self.get_named(next, source, self.vm.names.symbol_iterator.raw());
        self.jump_if(Test::Callable, true, next, found);
        self.bind(fail);
        let culprit = self.culprit(culprit, names::iterable);
        self.throw_with(RuntimeFn::ThrowNotIterable, inputs![source, culprit]);
        self.bind(found);
        self.emit(Instr::Call { dst: source, callee: next, this: source, args: NO_ARGS, site: self.site() });
        self.when(Test::Object, false, source, |this| {
            this.throw_type_error("Result of the Symbol.iterator method is not an object");
        });
        self.get_named(next, source, self.vm.names.next.raw());
        Iteration { source, next, index: None, done: None, position: self.position, is_async: false }
    }

    /// GetIterator for `for await`. A synchronous iterator gets a wrapper that awaits its values.
    pub(super) fn open_async_iterator(&mut self, source: Reg, culprit: Culprit) -> Iteration {
        let next = self.temp();
        let [synchronous, fail, found, ready] = [(); 4].map(|()| self.label());
        self.get_named(next, source, self.vm.names.symbol_async_iterator.raw());
        self.jump_if(Test::Nullish, true, next, synchronous);
        self.jump_if(Test::Callable, false, next, fail);
        self.emit(Instr::Call { dst: source, callee: next, this: source, args: NO_ARGS, site: self.site() });
        self.jump_if(Test::Object, true, source, ready);
        self.throw_type_error("Result of the Symbol.asyncIterator method is not an object");
        self.bind(synchronous);
        self.get_named(next, source, self.vm.names.symbol_iterator.raw());
        self.jump_if(Test::Callable, true, next, found);
        self.bind(fail);
        let culprit = self.culprit(culprit, names::iterable);
        let (named, ending) =
            (if culprit.is_undefined() { source } else { self.loaded(culprit) }, " is not async iterable");
        let ending = self.string(ending);
        self.throw_with(RuntimeFn::ThrowTypeError, inputs![named, ending]);
        self.bind(found);
        self.emit(Instr::Call { dst: source, callee: next, this: source, args: NO_ARGS, site: self.site() });
        self.runtime_into(source, RuntimeFn::AsyncFromSync, inputs![source]);
        self.bind(ready);
        self.get_named(next, source, self.vm.names.next.raw());
        Iteration { source, next, index: None, done: None, position: self.position, is_async: true }
    }

    pub(super) fn call_next(&mut self, iteration: Iteration, dst: Reg, args: Args) {
        self.emit(Instr::Call { dst, callee: iteration.next, this: iteration.source, args, site: self.site() });
    }

    pub(super) fn require_result(&mut self, result: Reg) {
        self.when(Test::Object, false, result, |this| {
            this.throw_with(RuntimeFn::ThrowBadIteratorResult, inputs![result]);
        });
    }

    pub(super) fn jump_if_done(&mut self, result: Reg, target: Label) {
        self.require_result(result);
        self.temporarily(|this| {
            let done = this.temp();
            this.get_named(done, result, this.vm.names.done.raw());
            this.jump_if(Test::Truthy, true, done, target);
        });
    }

    /// Puts the next value in `dst`, or jumps to `exhausted`. With no `dst` the value is not read.
    pub(super) fn step(&mut self, iteration: Iteration, dst: Option<Reg>, exhausted: Label) {
        self.position = iteration.position;
        self.temporarily(|this| {
            let (scratch, array, end) = (this.temp(), this.label(), this.label());
            if let Some(index) = iteration.index {
                this.jump_if(Test::Undefined, false, index, array);
            }
            this.call_next(iteration, scratch, NO_ARGS);
            if iteration.is_async {
                this.await_value(scratch, scratch);
            }
            this.jump_if_done(scratch, exhausted);
            if let Some(dst) = dst {
                this.get_named(dst, scratch, this.vm.names.value.raw());
            }
            if let Some(index) = iteration.index {
                this.jump(end);
                this.bind(array);
                this.get_length(scratch, iteration.source);
                this.emit(Instr::JumpIfLess { sense: false, lhs: index, rhs: scratch, target: exhausted });
                this.take_element(dst.unwrap_or(scratch), iteration.source, index);
            }
            this.bind(end);
        });
    }

    /// IteratorClose or AsyncIteratorClose, after a normal completion.
    pub(super) fn call_return(&mut self, Iteration { source, is_async, .. }: Iteration) {
        self.temporarily(|this| {
            let result = this.temp();
            this.get_named(result, source, this.vm.names.return_.raw());
            this.when(Test::Nullish, false, result, |this| {
                this.emit(Instr::Call { dst: result, callee: result, this: source, args: NO_ARGS, site: this.site() });
                if is_async {
                    this.await_value(result, result);
                }
                this.require_result(result);
            });
        });
    }

    /// Tells an unfinished iterator that no more is wanted. While throwing, its own errors are dropped.
    pub(super) fn close(&mut self, iteration: Iteration, is_throwing: bool) {
        let skip = self.label();
        self.position = iteration.position;
        if let Some(index) = iteration.index {
            self.jump_if(Test::Undefined, false, index, skip);
        }
        if let Some(done) = iteration.done {
            self.jump_if(Test::Truthy, true, done, skip);
        }
        match (iteration.is_async, is_throwing) {
            (_, false) => self.call_return(iteration),
            (false, true) => self.runtime(RuntimeFn::AbandonIterator, inputs![iteration.source]),
            (true, true) => {
                let (start, ignored) = (self.pin(), self.temp());
                self.call_return(iteration);
                let range = start..self.pin();
                self.jump(skip);
                self.bind_handler(range, ignored);
            }
        }
        self.bind(skip);
    }

    /// Emits the ways out of `guarded` other than its end, which control has already left.
    pub(super) fn close_on_exits(&mut self, iteration: Iteration, guarded: Guarded) {
        for (exit, stub) in guarded.stubs {
            self.bind(stub);
            self.close(iteration, false);
            self.leave(exit, guarded.result);
        }
        self.bind_handler(guarded.range, guarded.result);
        self.close(iteration, true);
        self.emit(Instr::Throw { again: true, src: guarded.result });
    }
}
