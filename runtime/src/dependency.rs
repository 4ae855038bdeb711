//! Facts that optimized code may assume, and how their end reaches that code.

use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};

use crate::call::Entry;
use crate::function::FunctionCell;
use crate::heap::Gc;
use crate::value::Value;
use crate::vm::Vm;

/// Whether one piece of code, queued or installed, may still run.
#[derive(Default)]
pub struct Validity {
    pub broken: Cell<bool>,
    /// The same as all zeros or all ones. Machine code tests it after anything that can break an assumption.
    pub alarm: Cell<u64>,
    pub reason: Cell<&'static str>,
    /// The cell whose entry this code is. Whoever owns the `Validity` keeps that cell alive.
    pub installed: Cell<Option<(Gc<FunctionCell>, Entry)>>,
}

impl Validity {
    /// New calls go back to the interpreter, and running ones deoptimize lazily.
    pub fn invalidate(&self, reason: &'static str) {
        if !self.broken.replace(true) {
            self.alarm.set(u64::MAX);
            self.reason.set(reason);
        }
        if let Some((cell, entry)) = self.installed.take()
            && std::ptr::fn_addr_eq(cell.entry.get(), entry)
        {
            cell.entry.set(crate::call::default_entry(&cell.info.get()));
        }
    }
}

/// The code that assumes one fact.
#[derive(Default)]
pub struct Dependents(RefCell<Vec<Weak<Validity>>>);

impl Dependents {
    pub fn add(&self, code: &Rc<Validity>) {
        let mut list = self.0.borrow_mut();
        if list.last().is_some_and(|last| std::ptr::eq(last.as_ptr(), Rc::as_ptr(code))) {
            return;
        }
        if list.len() == list.capacity() {
            list.retain(|code| code.upgrade().is_some_and(|code| !code.broken.get()));
        }
        list.push(Rc::downgrade(code));
    }

    pub fn invalidate(&self, reason: &'static str) {
        self.0.take().iter().filter_map(Weak::upgrade).for_each(|code| code.invalidate(reason));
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
    /// Array iteration and the species of arrays are as the standard made them, in every realm.
    pub array_builtins: Protector,
    /// The methods, getters and species of RegExps are as the standard made them, in every realm.
    pub regexp_builtins: Protector,
    /// No buffer was detached, so a typed array's recorded length is true.
    pub no_detached_buffers: Protector,
}

/// How the values of a field are boxed.
///
/// ```text
/// Smi ───┬─▶ Number ─┬─▶ Tagged
/// Double ┘     Cell ─┘
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum Representation {
    /// Always the int32 box.
    Smi,
    /// Always the double box: an integer is converted as it is stored.
    Double,
    Number,
    Cell,
    Tagged,
}

impl Representation {
    fn of(value: Value) -> Representation {
        match value {
            _ if value.is_int() => Self::Smi,
            _ if value.is_number() => Self::Double,
            _ if value.as_cell().is_some() => Self::Cell,
            _ => Self::Tagged,
        }
    }

    /// `value` as such a field stores it, if it can.
    #[inline(always)]
    pub fn encode(self, value: Value) -> Option<Value> {
        match self {
            Self::Tagged => Some(value),
            Self::Smi => value.as_exact_int().map(Value::int),
            Self::Cell => value.as_cell().map(Value::from),
            Self::Double => value.as_number().map(Value::pure_double),
            Self::Number => value.is_number().then_some(value),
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

    /// Whether no object has ever overwritten or lost it.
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
    field: std::cell::OnceCell<Field>,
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
        vm.write_slot(Gc::of(self).cell_ref(), &self.value, value);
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

impl Vm {
    pub fn new_property_cell(&mut self, initial: Value) -> Gc<PropertyCell> {
        let empty =
            PropertyCell { value: Cell::new(Value::HOLE), field: Default::default(), read_only: Cell::new(false) };
        let cell = self.alloc_owned(empty);
        cell.set(self, initial);
        cell
    }
}
