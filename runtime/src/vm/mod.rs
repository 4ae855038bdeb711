//! The engine: everything that one thread's scripts share.

pub(crate) mod prelude;
mod upward;

use std::any::TypeId;
use std::marker::PhantomPinned;
use std::ops::{Deref, DerefMut};
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::dependency::Protectors;
use crate::function;
use crate::heap::{Collection, Gc, Heap, HeapRef, Trace, Tracer, address_space};
use crate::interpreter::{Interpreter, note_throw};
use crate::jobs::Jobs;
use crate::key::{Key, Names};
use crate::object::{ElementsKind, Store, Transitions, new_store};
use crate::realm::{Realm, blank_realm, set_up_realm};
use crate::script::{Source, SourceKind};
pub use crate::stack::Termination;
use crate::stack::{EngineStack, Signals};
use crate::string::{Atoms, JsString, Units, intern_units};
use crate::tier::Tiers;
use crate::value::Value;
pub use upward::RuntimeFn;

/// Enough to flatten any rope that is too short to have asked for more.
const SPARE_MEMORY: usize = 33 << 20;
/// Stacks, code, maps and the system allocator reserve most of this, and touch little of it.
const LEAST_ADDRESS_SPACE: usize = 440 << 20;

/// An exception is pending in `Vm::exception`, or the script is being terminated.
#[derive(Debug)]
pub struct Thrown;

pub type Result<T> = std::result::Result<T, Thrown>;

#[derive(Clone, Debug)]
pub struct VmOptions {
    pub heap_limit: usize,
    /// Collect every this many allocations, or 0.
    pub gc_stress: u32,
    pub verify_heap: bool,
}

impl Default for VmOptions {
    fn default() -> VmOptions {
        let room = address_space().saturating_sub(LEAST_ADDRESS_SPACE) / 2 + (16 << 20);
        VmOptions { heap_limit: room.min(4 << 30), gc_stress: 0, verify_heap: false }
    }
}

/// Told of each change of an object's elements kind.
pub type TransitionObserver = Rc<dyn Fn(&mut Vm, ElementsKind, ElementsKind)>;

pub struct Vm {
    /// The realm that errors and new objects come from. Whoever enters Rust from JavaScript sets it.
    pub realm: Gc<Realm>,
    /// The pending exception, or the hole.
    pub exception: Value,
    /// The part of a call that does not fit in registers; see `Entry`.
    pub arguments: *const Value,
    pub new_target: Value,
    pub signals: Arc<Signals>,
    pub protectors: Protectors,
    pub interpreter: Interpreter,
    pub names: Names,
    /// The elements of every object that has none.
    pub empty_store: Gc<Store>,
    pub latin1_strings: [Option<Gc<JsString>>; 256],
    /// The text of each small integer that has been converted.
    pub(crate) numerals: [Option<Gc<JsString>>; 256],
    pub tiers: Rc<dyn Tiers>,
    pub transition_observer: Option<TransitionObserver>,
    /// Ends the process when the system refuses an allocation that cannot fail. Without it, that aborts.
    pub exit_without_memory: Option<fn(&mut Vm) -> !>,
    /// The realm that the engine was made with.
    pub main_realm: Gc<Realm>,
    pub(crate) jobs: Jobs,
    pub(crate) random_state: u64,
    pub(crate) stack: EngineStack,
    pub(crate) atoms: Atoms,
    pub(crate) transitions: Transitions,
    pub(crate) internal_symbols: FxHashMap<Box<str>, Key>,
    /// Depth of `populate`, whose changes to intrinsics break no protector.
    pub(crate) populating: u32,
    /// Given back when the system refuses memory, so that the script can be ended in good order.
    pub(crate) spare_memory: Vec<u8>,
    /// How large to make it again after it was used.
    pub(crate) spare_wanted: usize,
    /// Empty buffers for a `StringBuilder`.
    pub(crate) spare_text: std::cell::Cell<(Vec<u8>, Vec<u16>)>,
    /// A time, and its local fields and weekday. Scripts ask one date for field after field.
    pub(crate) last_local_date: (f64, [i32; 8]),
    /// State of built-ins and hosts, one value of each type; see `extension`.
    extensions: Vec<(TypeId, Rc<dyn Extension>)>,
    pub heap: Heap,
    /// Feedback cells and machine code hold the engine's address and re-enter it, so `&mut Vm` is not unique.
    /// This keeps the compiler from assuming that it is.
    _aliased: PhantomPinned,
}

/// Per-engine state that is not the core's business. What it traces is rooted.
pub trait Extension: std::any::Any + Trace {}

/// Owns an engine at a fixed address.
pub struct VmBox(Box<Vm>);

impl Deref for VmBox {
    type Target = Vm;

    fn deref(&self) -> &Vm {
        &self.0
    }
}

impl DerefMut for VmBox {
    fn deref_mut(&mut self) -> &mut Vm {
        &mut self.0
    }
}

impl Vm {
    /// Makes an engine. Use it inside `Vm::enter`.
    pub fn create(options: &VmOptions, tiers: Rc<dyn Tiers>) -> std::io::Result<VmBox> {
        if address_space() < LEAST_ADDRESS_SPACE {
            let need = format!("it needs {} MB of address space (see ulimit -v)", LEAST_ADDRESS_SPACE >> 20);
            return Err(std::io::Error::new(std::io::ErrorKind::OutOfMemory, need));
        }
        let mut vm = Box::new(Vm {
            realm: Gc::dangling(),
            exception: Value::HOLE,
            arguments: std::ptr::null(),
            new_target: Value::UNDEFINED,
            signals: Arc::default(),
            protectors: Protectors::default(),
            interpreter: Interpreter::new()?,
            names: Names::UNSET,
            empty_store: Gc::dangling(),
            latin1_strings: [None; 256],
            numerals: [None; 256],
            tiers,
            transition_observer: None,
            exit_without_memory: None,
            main_realm: Gc::dangling(),
            jobs: Jobs::default(),
            random_state: crate::builtins::math::random_seed(),
            stack: EngineStack::new()?,
            atoms: Atoms::default(),
            transitions: Transitions::default(),
            internal_symbols: FxHashMap::default(),
            populating: 0,
            spare_memory: Vec::with_capacity(SPARE_MEMORY),
            spare_wanted: SPARE_MEMORY,
            spare_text: Default::default(),
            last_local_date: (f64::NAN, [0; 8]),
            extensions: Vec::new(),
            heap: Heap::new(options.heap_limit, options.gc_stress, options.verify_heap),
            _aliased: PhantomPinned,
        });
        // Nothing is collected outside `enter`, so the dangling pointers are never followed.
        vm.empty_store = new_store(&mut vm, 0);
        vm.names = Names::new(&mut vm);
        vm.latin1_strings = std::array::from_fn(|unit| Some(intern_units(&mut vm, Units::Latin1(&[unit as u8]))));
        vm.main_realm = blank_realm(&mut vm);
        vm.realm = vm.main_realm;
        set_up_realm(&mut vm).map_err(|Thrown| std::io::ErrorKind::OutOfMemory)?;
        Ok(VmBox(vm))
    }

    /// The engine's one `T`, made on first use.
    #[inline]
    pub fn extension<T: Extension + Default>(&mut self) -> Rc<T> {
        let known = self.extensions.iter().find(|(id, _)| *id == TypeId::of::<T>());
        // SAFETY: each is listed under its own type.
        #[allow(unsafe_code)]
        let known = known.map(|(_, known)| unsafe { Rc::from_raw(Rc::into_raw(known.clone()).cast::<T>()) });
        known.unwrap_or_else(|| {
            let made = Rc::new(T::default());
            self.extensions.push((TypeId::of::<T>(), made.clone()));
            made
        })
    }

    /// Compiles `source` in the current realm, to the function that its kind describes.
    pub fn compile(&mut self, source: Rc<Source>, kind: SourceKind) -> Result<Gc<crate::function::Function>> {
        let info = self.tiers.clone().compile(self, source, kind)?;
        Ok(function::instantiate(self, info, self.realm.native_context()))
    }

    /// Runs a script or an indirect `eval` in the current realm, for its completion value.
    pub fn evaluate(&mut self, source: Rc<Source>, kind: SourceKind) -> Result<Value> {
        let function = self.compile(source, kind)?;
        self.call(function, self.realm.global().into(), &[])
    }

    pub fn in_realm<R>(&mut self, realm: Gc<Realm>, work: impl FnOnce(&mut Vm) -> R) -> R {
        let outer = std::mem::replace(&mut self.realm, realm);
        let result = work(self);
        self.realm = outer;
        result
    }

    pub fn throw(&mut self, exception: impl Into<Value>) -> Thrown {
        self.exception = exception.into();
        note_throw(self);
        Thrown
    }

    /// Catches the pending exception. Termination cannot be caught, and stays pending.
    pub fn catch(&mut self, _: Thrown) -> Result<Value> {
        if self.signals.termination().is_some() {
            Err(Thrown)
        } else {
            Ok(std::mem::replace(&mut self.exception, Value::HOLE))
        }
    }

    pub(crate) fn report_transition(&mut self, from: ElementsKind, to: ElementsKind) {
        if let Some(observer) = self.transition_observer.clone() {
            observer(self, from, to);
        }
    }

    pub(crate) fn trace_roots(&self, tracer: &mut Tracer) {
        tracer.values(&[self.realm.into(), self.main_realm.into(), self.exception, self.empty_store.into()]);
        self.names.trace(tracer);
        // These never change, and are old after the first collection.
        if tracer.is_major() || self.heap.stats().collections == 0 {
            self.latin1_strings.iter().for_each(|&string| tracer.option(string));
        }
        self.numerals.iter().for_each(|&string| tracer.option(string));
        self.internal_symbols.values().for_each(|key| tracer.value(key.raw()));
        self.extensions.iter().for_each(|(_, extension)| extension.trace(tracer));
        self.jobs.trace(tracer);
        self.interpreter.trace(tracer);
        self.tiers.trace(tracer);
    }

    /// Clears the weak tables of heap objects that were not marked.
    pub(crate) fn forget_dead(&mut self, kind: Collection, alive: fn(HeapRef) -> bool) {
        self.atoms.forget_dead(kind, alive);
        if kind == Collection::Major {
            self.transitions.forget_dead(alive);
            self.heap.charge(self.atoms.bytes());
        }
        self.interpreter.forget_dead(kind, alive);
    }
}
