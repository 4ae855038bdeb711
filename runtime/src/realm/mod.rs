//! A realm: one global object and one set of built-ins, each made when it is first needed.

mod arguments;
mod intrinsic;
mod record;
mod spec;

use std::cell::{Cell, OnceCell, RefCell};

use rustc_hash::FxHashMap;

pub use intrinsic::Intrinsic;
pub use record::Record;
pub use spec::{Member, Shape, Spec};

use crate::context::Context;
use crate::dependency::PropertyCell;
use crate::function::FunctionKind;
use crate::heap::{Gc, Owned, Trace, Tracer};
use crate::key::Key;
use crate::object::{Class, ElementsKind, MAX_INLINE_FIELDS, Map, Object};
use crate::vm::{Result, Vm};

/// Maps that are needed too often to look up.
#[derive(Clone, Copy)]
pub(crate) enum CommonMap {
    Closure,
    GeneratorClosure,
    SloppyArguments,
    StrictArguments,
    RegExp,
    MatchArray,
    /// One for each `Record`.
    Records,
    /// One for each fast elements kind.
    Arrays = CommonMap::Records as isize + Record::COUNT as isize,
    /// One for each odd inline capacity.
    Literals = CommonMap::Arrays as isize + 6,
}

const COMMON_MAPS: usize = CommonMap::Literals as usize + MAX_INLINE_FIELDS as usize / 2;

pub struct Realm {
    native_context: OnceCell<Gc<Context>>,
    global: OnceCell<Gc<Object>>,
    intrinsics: [Cell<Option<Gc<Object>>>; Intrinsic::COUNT],
    maps: [Cell<Option<Gc<Map>>>; COMMON_MAPS],
    /// The top-level `let`, `const` and `class` of classic scripts.
    lexicals: RefCell<FxHashMap<Key, Gc<PropertyCell>>>,
}

impl Realm {
    #[inline]
    pub fn native_context(&self) -> Gc<Context> {
        *self.native_context.get().expect("a realm is made with its context")
    }

    pub fn global(&self) -> Gc<Object> {
        *self.global.get().expect("a realm is made with its global object")
    }

    /// The map of plain arrays of a fast kind.
    #[inline]
    pub fn array_map(&self, kind: ElementsKind) -> Gc<Map> {
        let index = kind.fast_index().expect("only fast kinds have a common map");
        self.maps[CommonMap::Arrays as usize + index].get().expect("a realm is made with its array maps")
    }

    pub fn lexical(&self, name: Key) -> Option<Gc<PropertyCell>> {
        self.lexicals.borrow().get(&name).copied()
    }
}

impl Trace for Realm {
    fn trace(&self, tracer: &mut Tracer) {
        tracer.option(self.native_context.get().copied());
        tracer.option(self.global.get().copied());
        self.intrinsics.iter().for_each(|object| tracer.option(object.get()));
        self.maps.iter().for_each(|map| tracer.option(map.get()));
        self.lexicals.borrow().iter().for_each(|(name, &cell)| tracer.values(&[name.raw(), cell.into()]));
    }
}

impl Owned for Realm {}

impl Vm {
    pub(crate) fn blank_realm(&mut self) -> Gc<Realm> {
        let realm = self.alloc_owned(Realm {
            native_context: OnceCell::new(),
            global: OnceCell::new(),
            intrinsics: std::array::from_fn(|_| Cell::new(None)),
            maps: std::array::from_fn(|_| Cell::new(None)),
            lexicals: RefCell::default(),
        });
        realm.native_context.get_or_init(|| self.new_native_context(realm));
        realm
    }

    pub fn new_realm(&mut self) -> Result<Gc<Realm>> {
        self.without_gc(|vm| {
            let realm = vm.blank_realm();
            vm.in_realm(realm, Vm::set_up_realm).map(|()| realm)
        })
    }

    /// Fills in the current realm, with collection put off.
    pub(crate) fn set_up_realm(&mut self) -> Result<()> {
        let realm = self.realm;
        let array_prototype = self.intrinsic(Intrinsic::ArrayPrototype);
        let packed_smi = self.root_map(Some(array_prototype), Class::Array, 0);
        for (slot, kind) in realm.maps[CommonMap::Arrays as usize..].iter().zip(ElementsKind::FAST) {
            slot.set(Some(self.map_with_kind(packed_smi, kind)));
        }
        let global = *realm.global.get_or_init(|| self.new_builtin(Class::Global, Intrinsic::ObjectPrototype));
        self.enter_dictionary_mode(global)?;
        self.install(global, Intrinsic::GlobalMembers)
    }

    pub fn in_realm<R>(&mut self, realm: Gc<Realm>, work: impl FnOnce(&mut Vm) -> R) -> R {
        let outer = std::mem::replace(&mut self.realm, realm);
        let result = work(self);
        self.realm = outer;
        result
    }

    /// An intrinsic of the current realm.
    #[inline]
    pub fn intrinsic(&mut self, which: Intrinsic) -> Gc<Object> {
        self.intrinsic_of(self.realm, which)
    }

    #[inline]
    pub fn intrinsic_of(&mut self, realm: Gc<Realm>, which: Intrinsic) -> Gc<Object> {
        realm.intrinsics[which as usize].get().unwrap_or_else(|| {
            let object = self.in_realm(realm, |vm| vm.make_intrinsic(which));
            realm.intrinsics[which as usize].set(Some(object));
            self.write_barrier(realm);
            object
        })
    }

    #[inline]
    pub(crate) fn common_map(
        &mut self,
        realm: Gc<Realm>,
        index: usize,
        make: impl FnOnce(&mut Vm) -> Gc<Map>,
    ) -> Gc<Map> {
        realm.maps[index].get().unwrap_or_else(|| {
            let map = self.in_realm(realm, make);
            realm.maps[index].set(Some(map));
            map
        })
    }

    /// The map that an object literal with this many properties starts from.
    #[inline]
    pub fn literal_map(&mut self, realm: Gc<Realm>, properties: u16) -> Gc<Map> {
        // `{}` is usually filled in later. An odd capacity fills its cell.
        let inline = if properties == 0 { 5 } else { properties.min(u16::from(MAX_INLINE_FIELDS) - 1) as u8 | 1 };
        self.common_map(realm, CommonMap::Literals as usize + usize::from(inline / 2), |vm| {
            let prototype = vm.intrinsic(Intrinsic::ObjectPrototype);
            vm.root_map(Some(prototype), Class::Object, inline)
        })
    }

    pub(crate) fn closure_map(&mut self, realm: Gc<Realm>, kind: FunctionKind) -> Gc<Map> {
        let (which, prototype) = match kind {
            FunctionKind::Generator => (CommonMap::GeneratorClosure, Intrinsic::GeneratorFunctionPrototype),
            _ => (CommonMap::Closure, Intrinsic::FunctionPrototype),
        };
        self.common_map(realm, which as usize, |vm| {
            let prototype = vm.intrinsic(prototype);
            vm.lazy_function_map(prototype)
        })
    }

    /// Declares an uninitialized top-level `let`, `const` or `class` in the current realm.
    pub fn declare_lexical(&mut self, name: Key) -> Gc<PropertyCell> {
        // Whoever holds the cell of a global that this hides must look the name up again.
        self.renew_global_cell(self.realm.global(), name);
        let cell = self.new_property_cell(crate::value::Value::HOLE);
        self.realm.lexicals.borrow_mut().insert(name, cell);
        self.write_barrier(self.realm);
        cell
    }
}
