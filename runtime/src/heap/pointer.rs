//! Objects, and typed pointers to them.
//!
//! ```text
//! byte 0 … 5                                          │ 6    │ 7
//! object: its map │ string, symbol: 0 │ else: a length │ kind │ barrier state
//! ```
//!
//! All maps lie in one 4 GB window, so the low four bytes identify one. No map's are zero.

use crate::kind::Kind;
use std::any::TypeId;
use std::cell::Cell;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;
use std::ops::Deref;
use std::ptr::NonNull;

use super::{Trace, Tracer};

/// What a store of a pointer into an object has to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Barrier {
    /// Nothing: the object is young, or already remembered.
    None = 0,
    /// Call `Heap::remember`.
    Remember = 1,
    /// The object is large and remembered: mark the slot's card.
    Card = 2,
}

#[repr(C, align(8))]
pub struct Header {
    pub(crate) low: Cell<u32>,
    pub(crate) high: Cell<u16>,
    pub(crate) kind: Cell<Kind>,
    pub(crate) barrier: Cell<Barrier>,
}

impl Header {
    pub const KIND_OFFSET: i32 = std::mem::offset_of!(Header, kind) as i32;
    pub const BARRIER_OFFSET: i32 = std::mem::offset_of!(Header, barrier) as i32;
    pub const MAP_MASK: u64 = (1 << 48) - 1;

    /// The header word of a young object.
    #[inline(always)]
    pub const fn word(kind: Kind, payload: u64) -> u64 {
        (kind as u64) << 48 | payload
    }

    #[inline(always)]
    pub(crate) fn new(kind: Kind, payload: u64) -> Header {
        debug_assert!(payload <= Self::MAP_MASK);
        // SAFETY: both targets are little-endian, so the word has a valid kind and `Barrier::None`.
        unsafe { std::mem::transmute(Self::word(kind, payload)) }
    }

    #[inline(always)]
    pub(crate) fn payload(&self) -> usize {
        // SAFETY: a header is one aligned word without padding.
        (unsafe { *(self as *const Header).cast::<u64>() } & Self::MAP_MASK) as usize
    }
}

/// A type that lives in the heap.
///
/// # Safety
/// `is` accepts only objects that hold a `Self` at `OFFSET`.
pub unsafe trait HeapType: 'static {
    /// Where the Rust value starts in the object.
    const OFFSET: usize = 0;

    fn is(object: HeapRef) -> bool;
}

/// Declares a `repr(C)` type that starts with its own header.
macro_rules! heap_layout {
    ($type:ty, $kinds:pat) => {
        // SAFETY: only this type's allocators make one, and only they write these kinds.
        #[allow(unsafe_code)]
        unsafe impl $crate::heap::OnlyInHeap for $type {}

        // SAFETY: likewise.
        #[allow(unsafe_code)]
        unsafe impl $crate::heap::HeapType for $type {
            #[inline(always)]
            fn is(object: $crate::heap::HeapRef) -> bool {
                matches!(object.kind(), $kinds)
            }
        }
    };
}
pub(crate) use heap_layout;

/// Any Rust value can be an object. It is dropped when it dies, and must not look at other objects then.
/// After storing an object into one, call `Vm::write_barrier` on it.
pub trait Owned: Trace + 'static {
    /// Memory that it holds outside the heap, counted when it is allocated and whenever it survives.
    fn outside_bytes(&self) -> usize {
        0
    }
}

pub(super) struct OwnedMethods {
    type_id: TypeId,
    name: fn() -> &'static str,
    pub trace: unsafe fn(*const u8, &mut Tracer),
    pub drop: unsafe fn(*mut u8),
    pub outside_bytes: unsafe fn(*const u8) -> usize,
}

#[repr(C)]
pub(super) struct OwnedBox<T> {
    header: Header,
    pub methods: &'static OwnedMethods,
    pub value: T,
}

impl<T: Owned> OwnedBox<T> {
    const METHODS: OwnedMethods = OwnedMethods {
        type_id: TypeId::of::<T>(),
        name: std::any::type_name::<T>,
        // SAFETY: the collector passes the address of this object's value.
        trace: |value, tracer| unsafe { (*value.cast::<T>()).trace(tracer) },
        // SAFETY: likewise.
        outside_bytes: |value| unsafe { (*value.cast::<T>()).outside_bytes() },
        // SAFETY: likewise, and only once.
        drop: |value| unsafe { value.cast::<T>().drop_in_place() },
    };

    pub fn new(value: T) -> Self {
        const { assert!(align_of::<T>() <= 8) };
        OwnedBox { header: Header::new(Kind::Owned, 0), methods: &Self::METHODS, value }
    }
}

/// Where the value of an `Owned` type starts in its object.
pub const OWNED_OFFSET: usize = 16;

// SAFETY: the methods table names the type that the object was made with.
unsafe impl<T: Owned> HeapType for T {
    const OFFSET: usize = OWNED_OFFSET;

    fn is(object: HeapRef) -> bool {
        object.kind() == Kind::Owned && object.owned_methods().type_id == TypeId::of::<T>()
    }
}

/// A pointer to an object of any kind.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[repr(transparent)]
pub struct HeapRef(NonNull<Header>);

impl HeapRef {
    /// # Safety
    /// `address` is 0 or that of a live object.
    #[inline(always)]
    pub unsafe fn from_address(address: usize) -> Option<HeapRef> {
        NonNull::new(address as *mut Header).map(HeapRef)
    }

    /// # Safety
    /// `address` is that of a live object.
    #[inline(always)]
    pub(crate) unsafe fn at(address: usize) -> HeapRef {
        // SAFETY: no object is at 0.
        HeapRef(unsafe { NonNull::new_unchecked(address as *mut Header) })
    }

    #[inline(always)]
    pub fn address(self) -> usize {
        self.0.as_ptr() as usize
    }

    #[inline(always)]
    pub(crate) fn header(&self) -> &Header {
        // SAFETY: a reachable object is alive, and starts with a header.
        unsafe { self.0.as_ref() }
    }

    #[inline(always)]
    pub fn kind(self) -> Kind {
        self.header().kind.get()
    }

    #[inline(always)]
    pub fn cast<T: HeapType>(self) -> Option<Gc<T>> {
        T::is(self).then_some(Gc(self, PhantomData))
    }

    /// # Safety
    /// The object is a `T`.
    #[inline(always)]
    pub unsafe fn cast_unchecked<T: HeapType>(self) -> Gc<T> {
        Gc(self, PhantomData)
    }

    pub(super) fn owned_methods(self) -> &'static OwnedMethods {
        debug_assert_eq!(self.kind(), Kind::Owned);
        // SAFETY: callers have seen the kind, and the table's place does not depend on the type.
        unsafe { self.0.cast::<OwnedBox<()>>().as_ref().methods }
    }

    pub fn type_name(self) -> String {
        match self.kind() {
            Kind::Owned => (self.owned_methods().name)().rsplit("::").next().unwrap_or_default().to_owned(),
            kind => format!("{kind:?}"),
        }
    }
}

/// A pointer to a `T` in the heap.
///
/// The collector finds it on the engine's stack, in registers and in traced objects. It does not
/// find it in a `Vec` or `Box`: use `ValueList`, `Root` or `Vm::without_gc`.
#[repr(transparent)]
pub struct Gc<T>(HeapRef, PhantomData<*const T>);

impl<T> Gc<T> {
    /// Holds a place while the engine is being made.
    pub(crate) fn dangling() -> Gc<T> {
        Gc(HeapRef(NonNull::dangling()), PhantomData)
    }

    #[inline(always)]
    pub fn heap_ref(self) -> HeapRef {
        self.0
    }

    #[inline(always)]
    pub fn address(self) -> usize {
        self.0.address()
    }

    #[inline(always)]
    pub fn cast<U: HeapType>(self) -> Option<Gc<U>> {
        self.0.cast()
    }
}

/// A type whose values are never seen outside the heap.
///
/// # Safety
/// Whoever makes one moves it into the heap before any method of it runs.
pub(crate) unsafe trait OnlyInHeap: HeapType {}

impl<T: HeapType> Gc<T> {
    /// The pointer to a value.
    #[inline(always)]
    pub(crate) fn of(value: &T) -> Gc<T>
    where
        T: OnlyInHeap,
    {
        // SAFETY: such a value sits `OFFSET` bytes into its object.
        unsafe { HeapRef::at(value as *const T as usize - T::OFFSET).cast_unchecked() }
    }
}

impl<T: HeapType> Deref for Gc<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        // SAFETY: the object is a `T`, and this pointer or one derived from it keeps it alive.
        unsafe { &*((self.address() + T::OFFSET) as *const T) }
    }
}

impl<T> Clone for Gc<T> {
    #[inline(always)]
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Gc<T> {}

impl<T> PartialEq for Gc<T> {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<T> Eq for Gc<T> {}

impl<T> Hash for Gc<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

impl<T> fmt::Debug for Gc<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        crate::value::Value::from(self.0).fmt(f)
    }
}
