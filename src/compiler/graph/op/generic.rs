//! The operations that `Op::Generic` leaves to the runtime.

use fanjet_runtime::bytecode::{BinaryOp, CompareOp};
use fanjet_runtime::function::FeedbackCell;
use fanjet_runtime::heap::Gc;
use fanjet_runtime::key::Key;
use fanjet_runtime::object::ElementsKind;
use fanjet_runtime::operators::NumericOp;
use fanjet_runtime::runtime_functions::{Effects, RuntimeFn};
use fanjet_runtime::value::Value;

/// A call into the runtime, with tagged inputs and a tagged result. The context input gives the realm.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Generic {
    Binary(BinaryOp),
    Unary(NumericOp),
    Compare(CompareOp),
    ToNumber,
    ToString,
    /// `(left, right)`, each a string or a number, and one of them a string.
    Concat,
    CoerceThis,
    /// `(object, receiver)`.
    GetNamed(Key),
    /// `(object, value)`.
    SetNamed {
        key: Key,
        strict: bool,
    },
    /// `(object, key)`.
    GetKeyed,
    HasKeyed,
    /// `(object, key, value)`.
    SetKeyed {
        strict: bool,
    },
    DefineKeyed,
    /// `(value, constructor)`.
    InstanceOf,
    LoadGlobal {
        key: Key,
        or_undefined: bool,
    },
    /// `(value)`.
    StoreGlobal {
        key: Key,
        strict: bool,
    },
    /// `(cell, value)`.
    StoreCell,
    /// `(callee, new_target, args…)`.
    Construct,
    /// `(callee, this, list)`. The list is any array-like object.
    CallList,
    /// `(callee, new_target, list)`.
    ConstructList,
    /// `(items…)`, to the least kind at or above this one that holds them.
    CreateArray {
        kind: ElementsKind,
        site: u32,
    },
    /// `(store)` of a `CopyArray` instruction, whose values this kind holds.
    CopyArray {
        kind: ElementsKind,
        site: u32,
    },
    /// `(length)`, a non-negative int32: `new Array(length)` of this holey kind, or a dictionary.
    NewArray {
        kind: ElementsKind,
        site: u32,
    },
    /// `(parent)`.
    NewContext {
        slots: u32,
    },
    /// `(context)`.
    CloneContext,
    /// `(context)`, for a site that may not have made many closures yet.
    CreateClosure(Gc<FeedbackCell>),
    /// From the arguments of the outermost frame. Nothing is called before these, and no frame state goes back there.
    StoreOfArguments,
    CreateRest {
        skip: u16,
    },
    /// `(args…)`.
    Runtime(RuntimeFn),
    /// `(name)`.
    ThrowUninitialized,
    /// `(exception)`.
    Throw {
        again: bool,
    },
}

impl Generic {
    /// Its effects, and the heap object that it names.
    fn row(self) -> (Effects, Option<Value>) {
        use Generic::*;
        match self {
            Runtime(function) => (function.effects(), None),
            ThrowUninitialized | Throw { .. } => (Effects::Throws, None),
            Concat | CoerceThis | CreateArray { .. } | CopyArray { .. } | NewArray { .. } => (Effects::Reads, None),
            NewContext { .. } | CloneContext | StoreOfArguments | CreateRest { .. } => (Effects::Reads, None),
            Binary(_) | Unary(_) | Compare(_) | ToNumber | ToString | InstanceOf | StoreCell => {
                (Effects::Anything, None)
            }
            GetKeyed | HasKeyed | SetKeyed { .. } | DefineKeyed => (Effects::Anything, None),
            Construct | CallList | ConstructList => (Effects::Anything, None),
            GetNamed(key) | SetNamed { key, .. } | LoadGlobal { key, .. } | StoreGlobal { key, .. } => {
                (Effects::Anything, Some(key.raw()))
            }
            CreateClosure(cell) => (Effects::Anything, Some(cell.into())),
        }
    }

    pub fn effects(self) -> Effects {
        self.row().0
    }

    pub(super) fn may_do_anything(self) -> bool {
        self.effects() == Effects::Anything
    }

    pub(super) fn heap_object(self) -> Option<Value> {
        self.row().1
    }
}
