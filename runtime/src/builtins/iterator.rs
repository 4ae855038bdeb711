//! `Iterator` and its helpers.
//!
//! A lazy helper is an object whose `$step` closure gives the next value, or itself at the end.

use super::support::{return_this, tag};
use crate::call::Call;
use crate::key::Key;
use crate::object::Class;
use crate::realm::Member::{Accessor, Method, PerSite, SelfHosted};
use crate::realm::{Intrinsic, Record, Shape, Spec};
use crate::value::Value;
use crate::vm::{Result, Vm};

/// Declares `result`, the next of `$iterator`'s, whose method is in `$next`.
#[rustfmt::skip]
macro_rules! advance {
    ($iterator:literal, $next:literal) => {
        concat!(
            "const result = %Call(", $next, ", ", $iterator, ");
            if (!%IsObject(result)) %ThrowTypeError('Iterator result ', result, ' is not an object');"
        )
    };
}

/// Runs statements, and closes `source` if they throw.
macro_rules! closing {
    ($($statements:expr),+) => {
        concat!("try { ", $($statements,)+ " } catch (error) { %CloseIteratorAndThrow(source, error); }")
    };
}

/// A method that checks its arguments, and then has `source` and its `next` in scope.
#[rustfmt::skip]
macro_rules! helper {
    ($name:literal, $parameters:literal, $check:expr, $($body:expr),+) => {
        concat!(
            "function ", $name, "(", $parameters, ") {
                const source = this;
                if (!%IsObject(source)) %ThrowTypeError('Iterator.prototype.", $name, " called on non-object');", $check, "const next = source.next;",
                $($body,)+
            "}"
        )
    };
}

/// A helper that takes `callback`.
macro_rules! with_callback {
    ($name:literal, $($body:expr),+) => {
        PerSite($name, 1, helper!($name, "callback", closing!("%RequireCallable(callback);"), $($body),+))
    };
}

/// A helper that takes a count, which becomes `left`.
macro_rules! with_count {
    ($name:literal, $($body:expr),+) => {
        PerSite($name, 1, helper!($name, "count", concat!("let left;", closing!("left = %ToCount(count);")), $($body),+))
    };
}

/// Calls `callback` on values until its `answer` meets a condition, and then closes the iterator.
#[rustfmt::skip]
macro_rules! search {
    ($name:literal, $condition:literal, $found:literal, $exhausted:literal) => {
        with_callback!(
            $name,
            "for (let index = 0; ; index++) {",
            advance!("source", "next"),
            "if (result.done) return ", $exhausted, ";
                const value = result.value;
                let answer;",
            closing!("answer = callback(value, index);"),
            "if (", $condition, ") { %CloseIterator(source); return ", $found, "; }
            }"
        )
    };
}

pub static ITERATOR: Spec = Spec::function(
    Shape::Constructor("Iterator", 0, iterator, Intrinsic::IteratorPrototype),
    &[&[Method("from", 1, from)]],
);

#[rustfmt::skip]
pub static ITERATOR_PROTOTYPE: Spec = Spec::object(&[&[
    Accessor(
        "constructor",
        |vm, _| Ok(vm.intrinsic(Intrinsic::Iterator).into()),
        |vm, call| shadow(vm, call, vm.names.constructor),
    ),
    with_callback!("reduce",
        "let total = arguments[1], started = arguments.length > 1;
        for (let index = 0; ; index++) {",
            advance!("source", "next"),
            "if (result.done) break;
            const value = result.value;",
            closing!("total = started ? callback(total, value, index) : value;"),
            "started = true;
        }
        if (!started) %ThrowTypeError('Reduce of a done iterator with no initial value');
        return total;"
    ),
    PerSite("toArray", 0, helper!("toArray", "", "",
        "const items = [];
        for (let index = 0; ; index++) {",
            advance!("source", "next"),
            "if (result.done) return items;
            %DefineKeyed(items, index, result.value);
        }"
    )),
    search!("forEach", "false", "undefined", "undefined"),
    search!("some", "answer", "true", "false"),
    search!("every", "!answer", "false", "true"),
    search!("find", "answer", "value", "undefined"),
    with_callback!("map",
        "let index = 0;
        return %NewIteratorHelper(source, function step() {",
            advance!("source", "next"),
            "if (result.done) return step;
            const value = result.value;",
            closing!("return callback(value, index++);"),
        "});"
    ),
    with_callback!("filter",
        "let index = 0;
        return %NewIteratorHelper(source, function step() {
            for (;;) {",
                advance!("source", "next"),
                "if (result.done) return step;
                const value = result.value;",
                closing!("if (callback(value, index++)) return value;"),
            "}
        });"
    ),
    with_count!("take",
        "return %NewIteratorHelper(source, function step() {
            if (left-- === 0) { %CloseIterator(source); return step; }",
            advance!("source", "next"),
            "return result.done ? step : result.value;
        });"
    ),
    with_count!("drop",
        "return %NewIteratorHelper(source, function step() {
            for (; ; left--) {",
                advance!("source", "next"),
                "if (result.done) return step;
                if (left === 0) return result.value;
            }
        });"
    ),
    with_callback!("flatMap",
        "let index = 0, innerNext;
        return %NewIteratorHelper(source, function step(helper) {
            for (;;) {
                if (helper.$inner === undefined) {",
                    advance!("source", "next"),
                    "if (result.done) return step;
                    const value = result.value;",
                    closing!(
                        "helper.$inner = %FlattenedIterator(callback(value, index++));
                        innerNext = helper.$inner.next;"
                    ),
                "}",
                closing!(advance!("helper.$inner", "innerNext"), "if (!result.done) return result.value;"),
                "helper.$inner = undefined;
            }
        });"
    ),
    Method("@@iterator", 0, return_this),
    Accessor(
        "@@toStringTag",
        |vm, _| Ok(vm.intern("Iterator").into()),
        |vm, call| shadow(vm, call, vm.names.symbol_to_string_tag),
    ),
]]);

pub static ITERATOR_HELPER_PROTOTYPE: Spec = iterator_prototype(&[&[
    PerSite(
        "next",
        0,
        "function next() {
            const step = this?.$step;
            if (step === undefined) %ThrowIncompatible('Iterator Helper.prototype.next', this);
            if (this.$running) %ThrowTypeError('Generator is already running');
            let value = step;
            if (!this.$finished) {
                this.$running = true;
                try {
                    value = step(this);
                } finally {
                    this.$running = false;
                    this.$finished = value === step;
                }
            }
            const done = value === step;
            return { value: done ? undefined : value, done };
        }",
    ),
    SelfHosted(
        "return",
        0,
        concat!(
            "function close() {
                const source = this?.$source;
                if (this?.$step === undefined) %ThrowIncompatible('Iterator Helper.prototype.return', this);
                if (this.$running) %ThrowTypeError('Generator is already running');
                if (!this.$finished) {
                    // Only a helper that has started counts as running while it closes.
                    this.$running = this.$finished === false;
                    this.$finished = true;
                    try {",
            closing!("if (this.$inner !== undefined) %CloseIterator(this.$inner);"),
            "           %CloseIterator(source);
                    } finally {
                        this.$running = false;
                    }
                }
                return { value: undefined, done: true };
            }"
        ),
    ),
    tag("Iterator Helper"),
]]);

pub static ITERATOR_WRAPPER_PROTOTYPE: Spec = iterator_prototype(&[&[
    PerSite(
        "next",
        0,
        "function next() {
            const wrapped = this?.$wrapped;
            if (wrapped === undefined) %ThrowIncompatible('%WrapForValidIteratorPrototype%.next', this);
            return %Call(this.$next, wrapped);
        }",
    ),
    SelfHosted(
        "return",
        0,
        "function close() {
            const wrapped = this?.$wrapped;
            if (wrapped === undefined) %ThrowIncompatible('%WrapForValidIteratorPrototype%.return', this);
            const method = wrapped.return;
            return method == null ? { value: undefined, done: true } : %Call(method, wrapped);
        }",
    ),
]]);

/// The prototype of one sort of built-in iterator.
pub const fn iterator_prototype(members: &'static [&'static [crate::realm::Member]]) -> Spec {
    Spec { parent: Some(Intrinsic::IteratorPrototype), ..Spec::object(members) }
}

fn iterator(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    vm.require_new(call, "Iterator")?;
    if call.new_target == call.callee.into() {
        return Err(vm.throw_type_error("Abstract class Iterator not directly constructable"));
    }
    vm.create_from(call.new_target, Class::Object, Intrinsic::IteratorPrototype).map(Value::from)
}

fn from(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let iterator = flattenable_iterator(vm, call.arg(0), true, "Iterator.from")?;
    let (next, constructor) = (vm.get_value(iterator, vm.names.next)?, vm.intrinsic(Intrinsic::Iterator));
    if vm.ordinary_has_instance(constructor.into(), iterator)? {
        return Ok(iterator);
    }
    Ok(vm.new_record(Record::IteratorWrapper, &[iterator, next]).into())
}

/// GetIteratorFlattenable, short of reading `next`.
pub(crate) fn flattenable_iterator(vm: &mut Vm, source: Value, allow_string: bool, caller: &str) -> Result<Value> {
    if !(allow_string && source.is_string()) {
        vm.require_object(source, caller)?;
    }
    let method = vm.get_method(source, vm.names.symbol_iterator)?;
    let iterator = method.map_or(Ok(source), |method| vm.call(method, source, &[]))?;
    vm.require_object(iterator, caller).map(Value::from)
}

/// SetterThatIgnoresPrototypeProperties: assigning acts as if the prototype lacked the accessor.
fn shadow(vm: &mut Vm, call: &Call<'_>, key: Key) -> Result<Value> {
    let receiver = vm.require_object(call.this, "A setter of Iterator.prototype")?;
    if receiver == vm.intrinsic(Intrinsic::IteratorPrototype) {
        return Err(vm.throw_about(
            &format!("Cannot assign to read only property '{key}' of object '"),
            call.this,
            "'",
        ));
    }
    match vm.get_own(receiver, key) {
        Some(_) => vm.set(receiver, key, call.arg(0))?,
        None => vm.create_data_property(receiver, key, call.arg(0))?,
    }
    Ok(Value::UNDEFINED)
}
