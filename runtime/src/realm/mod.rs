//! A realm: one global object and one set of built-ins, each made when it is first needed.

mod arguments;
mod record;
mod spec;

use std::cell::{Cell, OnceCell, RefCell};

use rustc_hash::FxHashMap;

pub use arguments::{arguments_template, new_arguments};
pub(crate) use record::is_record;
pub use record::{Record, new_record, record_map};
pub(crate) use spec::populate;
pub use spec::{Member, Shape, Spec, install_members, known};

use crate::context::{Context, new_native_context};
use crate::dependency::{PropertyCell, new_property_cell};
use crate::function::FunctionKind;
use crate::heap::{Owned, Trace, Tracer, alloc_owned};
use crate::intrinsic::Intrinsic;
use crate::object::{
    Class, ElementsKind, MAX_INLINE_FIELDS, Map, Object, enter_dictionary_mode, lazy_function_map, map_with_kind,
    new_builtin, renew_global_cell, root_map,
};
use crate::vm::prelude::*;
use spec::make_intrinsic;

/// Maps that are needed too often to look up.
#[derive(Clone, Copy)]
pub(crate) enum CommonMap {
    Closure,
    GeneratorClosure,
    AsyncClosure,
    AsyncGeneratorClosure,
    Promise,
    IteratorResult,
    Resolvers,
    SloppyArguments,
    StrictArguments,
    RegExp,
    MatchArray,
    Proxy,
    CallableProxy,
    /// One for each `Record`.
    Records,
    /// One for each fast elements kind.
    Arrays = CommonMap::Records as isize + Record::COUNT as isize,
    /// One for each odd inline capacity.
    Literals = CommonMap::Arrays as isize + 6,
}

const COMMON_MAPS: usize = CommonMap::Literals as usize + MAX_INLINE_FIELDS as usize / 2;

/// The feedback cells that all the built-in closures of one sort share in a realm.
#[derive(Clone, Copy)]
pub enum SharedCell {
    Bound,
    BoundConstructor,
    Revoker,
    Proxy,
    ProxyConstructor,
}

pub struct Realm {
    pub(crate) shared_cells: [OnceCell<Gc<crate::function::FeedbackCell>>; SharedCell::ProxyConstructor as usize + 1],
    native_context: OnceCell<Gc<Context>>,
    global: OnceCell<Gc<Object>>,
    intrinsics: [Cell<Option<Gc<Object>>>; Intrinsic::COUNT],
    maps: [Cell<Option<Gc<Map>>>; COMMON_MAPS],
    /// The top-level `let`, `const` and `class` of classic scripts.
    lexicals: RefCell<FxHashMap<Key, Gc<PropertyCell>>>,
}

impl Realm {
    #[inline(always)]
    pub(crate) fn made_map(&self, which: CommonMap) -> Option<Gc<Map>> {
        self.maps[which as usize].get()
    }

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
        for cell in &self.shared_cells {
            tracer.option(cell.get().copied());
        }
        self.intrinsics.iter().for_each(|object| tracer.option(object.get()));
        self.maps.iter().for_each(|map| tracer.option(map.get()));
        self.lexicals.borrow().iter().for_each(|(name, &cell)| tracer.values(&[name.raw(), cell.into()]));
    }
}

impl Owned for Realm {}

pub(crate) fn blank_realm(vm: &mut Vm) -> Gc<Realm> {
    let realm = alloc_owned(
        vm,
        Realm {
            native_context: OnceCell::new(),
            global: OnceCell::new(),
            shared_cells: Default::default(),
            intrinsics: std::array::from_fn(|_| Cell::new(None)),
            maps: std::array::from_fn(|_| Cell::new(None)),
            lexicals: RefCell::default(),
        },
    );
    realm.native_context.get_or_init(|| new_native_context(vm, realm));
    realm
}

pub fn new_realm(vm: &mut Vm) -> Result<Gc<Realm>> {
    vm.without_gc(|vm| {
        let realm = blank_realm(vm);
        vm.in_realm(realm, set_up_realm).map(|()| realm)
    })
}

/// Fills in the current realm, with collection put off.
pub(crate) fn set_up_realm(vm: &mut Vm) -> Result<()> {
    let realm = vm.realm;
    let array_prototype = vm.intrinsic(Intrinsic::ArrayPrototype);
    let packed_smi = root_map(vm, Some(array_prototype), Class::Array, 0);
    for (slot, kind) in realm.maps[CommonMap::Arrays as usize..].iter().zip(ElementsKind::FAST) {
        slot.set(Some(map_with_kind(vm, packed_smi, kind)));
    }
    let global = *realm.global.get_or_init(|| new_builtin(vm, Class::Global, Intrinsic::ObjectPrototype));
    enter_dictionary_mode(vm, global)?;
    spec::install(vm, global, Intrinsic::GlobalMembers)
}

#[inline]
pub fn intrinsic_of(vm: &mut Vm, realm: Gc<Realm>, which: Intrinsic) -> Gc<Object> {
    realm.intrinsics[which as usize].get().unwrap_or_else(|| {
        let object = vm.in_realm(realm, |vm| make_intrinsic(vm, which));
        realm.intrinsics[which as usize].set(Some(object));
        vm.write_barrier(realm);
        object
    })
}

#[inline]
pub(crate) fn common_map(
    vm: &mut Vm,
    realm: Gc<Realm>,
    index: usize,
    make: impl FnOnce(&mut Vm) -> Gc<Map>,
) -> Gc<Map> {
    realm.maps[index].get().unwrap_or_else(|| {
        let map = vm.in_realm(realm, make);
        realm.maps[index].set(Some(map));
        map
    })
}

/// The map that an object literal with this many properties starts from.
#[inline]
pub fn literal_map(vm: &mut Vm, realm: Gc<Realm>, properties: u16) -> Gc<Map> {
    // `{}` is usually filled in later. An odd capacity fills its size class.
    let inline = if properties == 0 { 5 } else { properties.min(u16::from(MAX_INLINE_FIELDS) - 1) as u8 | 1 };
    common_map(vm, realm, CommonMap::Literals as usize + usize::from(inline / 2), |vm| {
        let prototype = vm.intrinsic(Intrinsic::ObjectPrototype);
        root_map(vm, Some(prototype), Class::Object, inline)
    })
}

pub(crate) fn closure_map(vm: &mut Vm, realm: Gc<Realm>, kind: FunctionKind) -> Gc<Map> {
    let (which, prototype) = match kind {
        FunctionKind::Generator => (CommonMap::GeneratorClosure, Intrinsic::GeneratorFunctionPrototype),
        FunctionKind::Async => (CommonMap::AsyncClosure, Intrinsic::AsyncFunctionPrototype),
        FunctionKind::AsyncGenerator => (CommonMap::AsyncGeneratorClosure, Intrinsic::AsyncGeneratorFunctionPrototype),
        _ => (CommonMap::Closure, Intrinsic::FunctionPrototype),
    };
    common_map(vm, realm, which as usize, |vm| {
        let prototype = vm.intrinsic(prototype);
        lazy_function_map(vm, prototype)
    })
}

/// Declares an uninitialized top-level `let`, `const` or `class` in the current realm.
pub fn declare_lexical(vm: &mut Vm, name: Key) -> Gc<PropertyCell> {
    // Whoever holds the cell of a global that this hides must look the name up again.
    renew_global_cell(vm, vm.realm.global(), name);
    let cell = new_property_cell(vm, crate::value::Value::HOLE);
    vm.realm.lexicals.borrow_mut().insert(name, cell);
    vm.write_barrier(vm.realm);
    cell
}
