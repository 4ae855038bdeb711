//! Facts that optimized code may assume, and how their end reaches that code.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::{Rc, Weak};

use crate::heap::{alloc_owned, write_slot};
use crate::vm::prelude::*;

/// Whether one piece of code, queued or installed, may still run.
#[derive(Default)]
pub struct Validity {
    pub broken: Cell<bool>,
    /// The same as all zeros or all ones. Machine code tests it after anything that can break an assumption.
    pub alarm: Cell<u64>,
    pub reason: Cell<&'static str>,
    /// Takes the code out of the entry that it is installed in.
    pub uninstall: Cell<Option<Box<dyn FnOnce()>>>,
}

impl Validity {
    /// New calls go back to the interpreter, and running ones deoptimize lazily.
    pub fn invalidate(&self, reason: &'static str) {
        if !self.broken.replace(true) {
            self.alarm.set(u64::MAX);
            self.reason.set(reason);
        }
        self.withdraw();
    }

    /// New calls go back to the interpreter.
    pub fn withdraw(&self) {
        if let Some(uninstall) = self.uninstall.take() {
            uninstall();
        }
    }
}

/// The code that assumes one fact. Most facts have none, and then this is only a word.
#[derive(Default)]
pub struct Dependents(OnceCell<Box<RefCell<Vec<Weak<Validity>>>>>);

impl Dependents {
    pub fn add(&self, code: &Rc<Validity>) {
        let mut list = self.0.get_or_init(Box::default).borrow_mut();
        if list.last().is_some_and(|last| std::ptr::eq(last.as_ptr(), Rc::as_ptr(code))) {
            return;
        }
        if list.len() == list.capacity() {
            list.retain(|code| code.upgrade().is_some_and(|code| !code.broken.get()));
        }
        list.push(Rc::downgrade(code));
    }

    pub fn has_had_any(&self) -> bool {
        self.0.get().is_some()
    }

    pub fn invalidate(&self, reason: &'static str) {
        let Some(list) = self.0.get() else { return };
        for code in list.take().iter().filter_map(Weak::upgrade) {
            code.invalidate(reason);
        }
    }
}

/// A fact about the whole engine that holds until it is first broken.
#[derive(Default)]
pub struct Protector {
    broken: Cell<bool>,
    pub dependents: Dependents,
}

impl Protector {
    #[inline(always)]
    pub fn is_intact(&self) -> bool {
        !self.broken.get()
    }

    pub fn invalidate(&self, reason: &'static str) {
        self.broken.set(true);
        self.dependents.invalidate(reason);
    }
}

#[derive(Default)]
pub struct Protectors {
    /// No prototype has indexed properties, so a hole reads as `undefined` and can be filled.
    pub no_prototype_elements: Protector,
    /// The same of `Array.prototype` and `Object.prototype` alone, which is enough for most arrays.
    pub no_initial_prototype_elements: Protector,
    /// Array iteration and the species of arrays are as the standard made them, in every realm.
    pub array_builtins: Protector,
    /// The methods, getters and species of RegExps are as the standard made them, in every realm.
    pub regexp_builtins: Protector,
    /// The `then`, `constructor` and species of promises are as the standard made them, in every realm.
    pub promise_builtins: Protector,
    /// No buffer was detached, so a typed array's recorded length is true.
    pub no_detached_buffers: Protector,
    /// No proxy was made.
    pub no_proxies: Protector,
}

/// How the values of a field are boxed.
///
/// ```text
/// Smi ───┬─▶ Number ─┬─▶ Tagged
/// Double ┘ HeapObject┘
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum Representation {
    /// Always the int32 box.
    Smi,
    /// Always the double box: an integer is converted as it is stored.
    Double,
    Number,
    HeapObject,
    Tagged,
}

impl Representation {
    #[inline(always)]
    fn of(value: Value) -> Representation {
        match value {
            _ if value.is_int() => Self::Smi,
            _ if value.is_number() => Self::Double,
            _ if value.as_heap_ref().is_some() => Self::HeapObject,
            _ => Self::Tagged,
        }
    }

    /// `value` as such a field stores it, if it can.
    #[inline(always)]
    pub fn encode(self, value: Value) -> Option<Value> {
        // One `match` would be an indirect jump, which is predicted far worse.
        if self == Self::Tagged || self == Self::of(value) { Some(value) } else { self.convert(value) }
    }

    #[inline]
    fn convert(self, value: Value) -> Option<Value> {
        match self {
            Self::Smi => value.as_exact_int().map(Value::int),
            Self::Double => value.as_number().map(Value::pure_double),
            _ => (self == Self::Number && value.is_number()).then_some(value),
        }
    }
}

/// What is known of a field in every object that has it. It only ever gets more general.
pub struct Field {
    representation: Cell<Representation>,
    constant: Cell<bool>,
    pub representation_dependents: Dependents,
    pub constness_dependents: Dependents,
}

impl Field {
    pub(crate) fn new(first: Value) -> Field {
        Field {
            representation: Cell::new(Representation::of(first)),
            constant: Cell::new(true),
            representation_dependents: Dependents::default(),
            constness_dependents: Dependents::default(),
        }
    }

    #[inline(always)]
    pub fn representation(&self) -> Representation {
        self.representation.get()
    }

    /// Whether no object has ever overwritten or lost it. For an accessor, that counts once code has relied on it.
    #[inline(always)]
    pub fn is_constant(&self) -> bool {
        self.constant.get()
    }

    pub fn make_mutable(&self) {
        if self.constant.replace(false) {
            self.constness_dependents.invalidate("a constant was overwritten");
        }
    }

    /// Widens the representation to hold `value`, and returns the value as it is to be stored.
    #[inline]
    pub fn admit(&self, value: Value) -> Value {
        self.representation().encode(value).unwrap_or_else(|| {
            let numeric = self.representation() == Representation::Smi && value.is_number();
            self.representation.set(if numeric { Representation::Number } else { Representation::Tagged });
            self.representation_dependents.invalidate("a field's representation changed");
            value
        })
    }
}

/// A global variable, or a captured variable of code that runs once.
#[repr(C)]
pub struct PropertyCell {
    /// The hole before initialization, and for ever once the global is deleted or redefined.
    value: Cell<Value>,
    /// Absent while the value is still the hole or `undefined` that it started as.
    field: OnceCell<Field>,
    pub read_only: Cell<bool>,
}

impl PropertyCell {
    pub const VALUE_OFFSET: i32 = (crate::heap::OWNED_OFFSET + std::mem::offset_of!(PropertyCell, value)) as i32;

    #[inline(always)]
    pub fn get(&self) -> Value {
        self.value.get()
    }

    pub fn field(&self) -> Option<&Field> {
        self.field.get()
    }

    #[inline]
    pub fn set(&self, vm: &mut Vm, value: Value) {
        let value = match self.field.get() {
            Some(field) if field.is_constant() && value == self.get() => return,
            Some(field) => {
                field.make_mutable();
                field.admit(value)
            }
            None if value.is_undefined() || value.is_hole() => value,
            None => self.field.get_or_init(|| Field::new(value)).admit(value),
        };
        write_slot(vm, Gc::of(self).heap_ref(), &self.value, value);
    }

    /// Sends every cache and all code that holds this cell back to look the global up.
    pub(crate) fn retire(&self) {
        if let Some(field) = self.field.get() {
            field.make_mutable();
            field.representation.set(Representation::Tagged);
            field.representation_dependents.invalidate("a global was deleted or redefined");
        }
        self.value.set(Value::HOLE);
    }
}

impl crate::heap::Trace for PropertyCell {
    fn trace(&self, tracer: &mut crate::heap::Tracer) {
        tracer.value(self.get());
    }
}

impl crate::heap::Owned for PropertyCell {}

// SAFETY: only `new_property_cell` makes one.
#[allow(unsafe_code)]
unsafe impl crate::heap::OnlyInHeap for PropertyCell {}

pub fn new_property_cell(vm: &mut Vm, initial: Value) -> Gc<PropertyCell> {
    let empty = PropertyCell { value: Cell::new(Value::HOLE), field: Default::default(), read_only: Cell::new(false) };
    let cell = alloc_owned(vm, empty);
    cell.set(vm, initial);
    cell
}
