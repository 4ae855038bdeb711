//! The inline cache of a call, a construction or an `instanceof`.

use std::cell::{Cell, RefCell};

use smallvec::SmallVec;

use super::allocation::new_allocation_site;
use super::{AllocationSite, CallFeedback, CallTarget, Handler, MAX_POLYMORPHISM};
use crate::function::{self, BuiltinId, FeedbackCell, Function};
use crate::heap::{Gc, Trace, Tracer};
use crate::intrinsic::Intrinsic;
use crate::object::{Map, Object};
use crate::value::Value;
use crate::vm::{Result, RuntimeFn, Vm};

/// A built-in whose calls need more feedback than their target.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Special {
    Call,
    Apply,
    Bind,
    Array,
}

impl Special {
    fn of(function: Gc<Function>) -> Option<Special> {
        match function.info().builtin_id()? {
            BuiltinId::Row(RuntimeFn::FunctionCall) => Some(Special::Call),
            BuiltinId::Row(RuntimeFn::FunctionApply) => Some(Special::Apply),
            BuiltinId::Row(RuntimeFn::FunctionBind) => Some(Special::Bind),
            BuiltinId::Intrinsic(Intrinsic::Array) => Some(Special::Array),
            _ => None,
        }
    }
}

/// Something that is worth knowing for as long as it has always been the same.
#[derive(Clone, Copy)]
enum Seen<T> {
    Never,
    Always(T),
    Various,
}

impl<T> Seen<T> {
    fn always(self) -> Option<T> {
        if let Seen::Always(value) = self { Some(value) } else { None }
    }
}

/// Where functions of one map keep their `prototype`.
#[derive(Clone, Copy)]
struct PrototypeField {
    map: u32,
    index: u32,
}

type Targets = SmallVec<[(CallTarget, Option<Special>); 1]>;

#[repr(C)]
pub(crate) struct CallCache {
    /// The first target, unless it is special, and what is called in its place.
    expected: Cell<Value>,
    callee: Cell<Option<Gc<Function>>>,
    count: Cell<u32>,
    megamorphic: Cell<bool>,
    has_special: Cell<bool>,
    /// The version of their chain at which functions of `prototype_field`'s map had the standard `Symbol.hasInstance`.
    pub chain_version: Cell<u32>,
    prototype_field: Cell<PrototypeField>,
    prototype_field_map: Cell<Option<Gc<Map>>>,
    new_target: Cell<Seen<Gc<Function>>>,
    forwarded: Cell<Seen<CallTarget>>,
    allocation: Cell<Seen<Gc<AllocationSite>>>,
    targets: RefCell<Targets>,
}

const NO_FIELD: PrototypeField = PrototypeField { map: Handler::EMPTY.map, index: 0 };

impl CallCache {
    pub(super) fn new() -> CallCache {
        CallCache {
            expected: Cell::new(Value::EXCEPTION),
            callee: Cell::new(None),
            count: Cell::new(0),
            megamorphic: Cell::new(false),
            has_special: Cell::new(false),
            chain_version: Cell::new(0),
            prototype_field: Cell::new(NO_FIELD),
            prototype_field_map: Cell::new(None),
            new_target: Cell::new(Seen::Never),
            forwarded: Cell::new(Seen::Never),
            allocation: Cell::new(Seen::Never),
            targets: RefCell::default(),
        }
    }

    pub(super) fn clear(&self) {
        self.expected.set(Value::EXCEPTION);
        self.count.set(0);
        self.megamorphic.set(false);
        self.new_target.set(Seen::Never);
        self.forwarded.set(Seen::Never);
        self.allocation.set(Seen::Never);
        self.targets.take();
    }

    pub(super) fn summary(&self) -> CallFeedback {
        CallFeedback {
            count: self.count.get(),
            targets: if self.megamorphic.get() {
                Default::default()
            } else {
                self.targets.borrow().iter().map(|target| target.0).collect()
            },
            forwarded: self.forwarded.get().always(),
            new_target: self.new_target.get().always(),
            allocation: self.allocation.get().always(),
        }
    }

    #[inline(always)]
    pub fn count(&self) {
        self.count.set(self.count.get().saturating_add(1));
    }

    /// The function to call for `callee`, if there is nothing to record but the count.
    #[inline(always)]
    pub fn known(&self, callee: Value) -> Option<Gc<Function>> {
        if callee == self.expected.get() { self.callee.get() } else { self.known_polymorphic(callee) }
    }

    #[inline(never)]
    fn known_polymorphic(&self, callee: Value) -> Option<Gc<Function>> {
        if self.has_special.get() {
            return None;
        }
        let function = callee.as_function()?;
        if self.megamorphic.get() {
            return Some(function);
        }
        let (target, _) = *self.targets.borrow().iter().find(|(target, _)| target.function.cell == function.cell)?;
        (target.other_closures || target.function == function).then(|| target.copy.unwrap_or(function))
    }

    /// The `prototype` of a function whose map `note_prototype_field` was last given.
    #[inline(always)]
    pub fn prototype_of(&self, function: Gc<Function>) -> Option<Gc<Object>> {
        let field = self.prototype_field.get();
        (function.map_id() == field.map).then(|| function.field_at(field.index))?.as_object()
    }

    pub fn note_prototype_field(&self, vm: &Vm, function: Gc<Function>) {
        let map = function.map();
        let index = map.find(vm.names.prototype);
        self.prototype_field_map.set(Some(map));
        self.prototype_field.set(index.map_or(NO_FIELD, |index| PrototypeField { map: map.id(), index }));
    }

    #[inline(always)]
    pub fn note_new_target(&self, vm: &mut Vm, owner: Gc<FeedbackCell>, new_target: Value) {
        match (self.new_target.get(), new_target.as_function()) {
            (Seen::Always(old), Some(new)) if old == new => {}
            (Seen::Never, Some(new)) => {
                self.new_target.set(Seen::Always(new));
                vm.write_barrier(owner);
            }
            _ => self.new_target.set(Seen::Various),
        }
    }

    /// The site's allocation site, unless `Array` has been called in a way that has no use for one.
    pub fn allocation_site(&self, vm: &mut Vm, owner: Gc<FeedbackCell>, usable: bool) -> Option<Gc<AllocationSite>> {
        match self.allocation.get() {
            _ if !usable => self.allocation.set(Seen::Various),
            Seen::Never => {
                self.allocation.set(Seen::Always(new_allocation_site(vm)));
                vm.write_barrier(owner);
            }
            _ => {}
        }
        self.allocation.get().always()
    }

    /// Counts a call. Gives the function to call, unless `callee` is none.
    pub fn note_callee(
        &self,
        vm: &mut Vm,
        owner: Gc<FeedbackCell>,
        callee: Value,
    ) -> Result<Option<(Gc<Function>, Option<Special>)>> {
        self.count();
        let Some(function) = callee.as_function() else {
            self.megamorphic.set(true);
            return Ok(None);
        };
        if let Some((target, special)) =
            self.targets.borrow_mut().iter_mut().find(|(target, _)| target.function.cell == function.cell)
        {
            target.other_closures |= target.function != function;
            return Ok(Some((target.copy.unwrap_or(function), *special)));
        }
        if self.targets.borrow().len() == MAX_POLYMORPHISM {
            self.megamorphic.set(true);
            return Ok(Some((function, None)));
        }
        let (target, special) = (new_call_target(vm, function)?, Special::of(function));
        let called = target.copy.unwrap_or(function);
        if special.is_some() {
            self.has_special.set(true);
        } else if self.targets.borrow().is_empty() {
            self.expected.set(callee);
            self.callee.set(Some(called));
        }
        self.targets.borrow_mut().push((target, special));
        vm.write_barrier(owner);
        Ok(Some((called, special)))
    }

    /// Records the receiver of `call` or `apply`. Gives the function to call, unless it is none.
    pub fn note_forwarded(&self, vm: &mut Vm, owner: Gc<FeedbackCell>, this: Value) -> Result<Option<Gc<Function>>> {
        let seen = match (self.forwarded.get(), this.as_function()) {
            (Seen::Never, Some(function)) => {
                let target = new_call_target(vm, function)?;
                vm.write_barrier(owner);
                Seen::Always(target)
            }
            (Seen::Always(old), Some(function)) if old.function.cell == function.cell => {
                Seen::Always(CallTarget { other_closures: old.other_closures || old.function != function, ..old })
            }
            _ => Seen::Various,
        };
        self.forwarded.set(seen);
        Ok(seen.always().and_then(|target| target.copy).or(this.as_function()))
    }
}

fn new_call_target(vm: &mut Vm, function: Gc<Function>) -> Result<CallTarget> {
    let mut copy = None;
    if function.info().per_site {
        vm.ensure_bytecode(function.cell)?;
        copy = Some(function::instantiate(vm, function.info(), function.context));
    }
    Ok(CallTarget { function, other_closures: false, copy })
}

impl Trace for CallCache {
    fn trace(&self, tracer: &mut Tracer) {
        for target in self.targets.borrow().iter().map(|target| target.0).chain(self.forwarded.get().always()) {
            tracer.mark(target.function);
            tracer.option(target.copy);
        }
        tracer.option(self.prototype_field_map.get());
        tracer.option(self.new_target.get().always());
        tracer.option(self.allocation.get().always());
    }
}
