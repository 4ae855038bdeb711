//! The byte in each heap object's header that says how it is laid out.
//!
//! The heap uses only the first four. It treats the others by their rows in `tracers`.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(u8)]
pub enum Kind {
    /// What freed objects are filled with under stress.
    Poison = 0,
    /// Memory that allocation passed over.
    Filler,
    /// A header inside another object, whose first words were dropped; see `heap::enclosing`.
    Interior,
    /// A Rust value with a destructor.
    Owned,
    Store,
    DoubleStore,
    Table,
    WeakTable,
    Context,
    Accessor,
    BigInt,
    Symbol,
    String,
    /// This kind and the later ones are JavaScript objects.
    Object,
    Array,
    TypedArray,
    Function,
}

impl Kind {
    pub const COUNT: usize = Kind::Function as usize + 1;
}
