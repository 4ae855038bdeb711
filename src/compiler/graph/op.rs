//! The one table of operators, with their edges and effects.
//!
//! Until representation selection a node stands for a JavaScript value, however it is held. After
//! it, each input is in the representation that its operator's comment names, except that a
//! `Constant` suits any. "As is" means in whichever the input has.

use fanjet_runtime::bytecode::{BinaryOp, CompareOp, Reg, Test};
use fanjet_runtime::function::FunctionCell;
use fanjet_runtime::heap::Gc;
use fanjet_runtime::intrinsics::{Effects, RuntimeFn};
use fanjet_runtime::key::Key;
use fanjet_runtime::object::{ElementsKind, Map, Scalar};
use fanjet_runtime::value::Value;

use super::MapList;
use super::frame_state::StateId;
use super::memory::{Access, Indexing, Shape, Storage};
use super::types::Kinds;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Parameter {
    Callee,
    This,
    /// `undefined` unless the caller passed one.
    NewTarget,
    /// `undefined` if it is missing.
    Argument(u16),
    /// A register of the interpreter frame that on-stack replacement takes over.
    Osr(Reg),
}

/// What a check requires of its input, which it yields with a narrower type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Condition {
    /// As is, to int32. Tagged, only the int32 box passes; unboxed, any whole number but minus zero.
    Int32,
    /// Tagged, to float64.
    Number,
    /// Tagged, to float64. Booleans, `null` and `undefined` pass and are converted.
    NumberOrOddball,
    /// Tagged. The input is never the hole, here or in the conditions below.
    Cell,
    /// Tagged; any test but `Truthy` and `PlainArray`.
    Is(Test),
    /// Tagged: an object with one of these maps. The input's type may show that it is a cell.
    Maps(MapList),
    /// Tagged: these very bits.
    Value(Value),
    /// Tagged: a closure of this cell.
    Closure(Gc<FunctionCell>),
    /// As is, and it stays so: tagged, or a float64 that may be `DOUBLE_HOLE`.
    NotHole,
    /// A bit with this value.
    Holds(bool, DeoptReason),
}

macro_rules! deopt_reasons {
    ($($name:ident $text:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum DeoptReason {
            $($name,)*
        }

        impl DeoptReason {
            pub fn text(self) -> &'static str {
                match self {
                    $(Self::$name => $text,)*
                }
            }
        }
    };
}

deopt_reasons! {
    NeverRan "this code had never run",
    NotAnInt "not a small integer",
    NotANumber "not a number",
    WrongType "wrong type",
    WrongMap "wrong map",
    WrongValue "wrong value",
    WrongCallTarget "wrong call target",
    Hole "hole",
    OutOfBounds "out of bounds",
    Overflow "integer overflow",
    LostPrecision "the result is not a small integer",
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UnaryOp {
    /// These two are integers when the node is; the rest take a float64 and give one.
    Negate,
    Abs,
    Sqrt,
    Floor,
    Ceil,
    Trunc,
    /// `operators::round`.
    Round,
    Fround,
}

/// A pure function of float64s in the runtime, such as `Math.sin`.
#[derive(Clone, Copy, Debug)]
pub enum MathFn {
    Unary(&'static str, extern "C" fn(f64) -> f64),
    Binary(&'static str, extern "C" fn(f64, f64) -> f64),
}

impl MathFn {
    pub fn name(self) -> &'static str {
        let (MathFn::Unary(name, _) | MathFn::Binary(name, _)) = self;
        name
    }
}

impl PartialEq for MathFn {
    fn eq(&self, other: &MathFn) -> bool {
        self.name() == other.name()
    }
}

impl Eq for MathFn {}

impl std::hash::Hash for MathFn {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.name().hash(state);
    }
}

/// A call into the runtime, with tagged inputs and a tagged result. The context input gives the realm.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Generic {
    Binary(BinaryOp),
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
    CreateClosure(Gc<FunctionCell>),
    /// From the arguments of the outermost frame. Nothing is called before these.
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
    pub fn effects(self) -> Effects {
        use Generic::*;
        match self {
            Runtime(function) => function.effects(),
            ThrowUninitialized | Throw { .. } => Effects::Throws,
            Concat | CoerceThis | CreateArray { .. } | CopyArray { .. } | NewArray { .. } => Effects::Reads,
            NewContext { .. } | CloneContext | StoreOfArguments | CreateRest { .. } => Effects::Reads,
            _ => Effects::Anything,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    // Control. A block begins with one of these five, and ends in a terminator or runs into a merge.
    Start,
    Merge,
    /// Input 0 is the entry, and input 1 the back edge.
    Loop,
    /// The outcome of a `Branch`.
    If(bool),
    /// The outcome of a `Switch`: `first` plus this, or the default if this is `count`.
    Case(u32),
    /// `(bit)`. With `unlikely`, the true side is cold.
    Branch {
        unlikely: bool,
    },
    /// `(int32)`.
    Switch {
        first: i32,
        count: u32,
    },
    /// `(tagged)`.
    Return,

    Deoptimize(DeoptReason),
    /// Follows what always throws, or cannot run.
    Unreachable,
    /// Keeps a loop without exits connected to `End`. It is in no block.
    KeepAlive,
    End,
    /// Stands for whatever was removed.
    Dead,

    Parameter(Parameter),
    /// A number here is in the int32 box if it can be. As a float64 the hole is `DOUBLE_HOLE`.
    Constant(Value),
    /// Each input is in the phi's own representation.
    Phi,
    EffectPhi,

    // What the deoptimizer reads. These compute nothing, and take their inputs as is.
    /// `(parameters, locals, stack, context, function, outer)`; see `frame_state`.
    FrameState(StateId),
    StateValues,
    /// Stands for an allocation that escape analysis removed.
    VirtualObject(u32),
    /// The fields of that object at one moment.
    ObjectState(u32, Shape),
    /// `(frame state, object states…)`: one for each virtual object that the state leads to.
    StateWithObjects,

    // Pure: these float, and are shared.
    /// `Add`, `Sub`, `Mul`, `Div` or `Mod`. The inputs are in the node's own representation. As
    /// integers, the types prove the result exact; `Mod` then has a positive divisor and a dividend
    /// that is not negative, and there is no `Div`.
    Number(BinaryOp),
    /// Int32s, to the low 32 bits of the result. Shifts mask their count. `Div` and `Mod` truncate,
    /// and give 0 for a zero divisor. There is no `Pow`.
    Int32(BinaryOp),
    Unary(UnaryOp),
    /// In the node's own representation, with `Math.min`'s treatment of NaN and zeros.
    Min,
    Max,
    /// An int32.
    CountLeadingZeros,
    Math(MathFn),
    /// A number as is, to int32 modulo 2³².
    ToInt32,
    /// An int32 read as unsigned, to int64.
    Unsigned,
    /// Two numbers in one unboxed representation, to a bit. There is no `Equal`, only `StrictEqual`.
    Compare(CompareOp),
    /// Two int32s, compared as unsigned, to a bit: an index and a length.
    Below,
    /// Two tagged values, to whether their bits are equal.
    Identical,
    /// Tagged, to a bit; `Truthy` takes its input as is. Never `PlainArray`.
    Test(Test),
    /// Tagged, to whether it is a closure of this cell.
    IsClosure(Gc<FunctionCell>),
    /// The result of a `caught` node, to whether it threw.
    IsException,
    /// A bit.
    Not,
    /// As is (tagged, or a float64 that may be `DOUBLE_HOLE`), to tagged.
    HoleToUndefined,
    /// A tagged string, to int32.
    StringLength,
    /// Tagged, to tagged.
    TypeOf,
    /// As is, to the node's representation. The input's type proves this exact. A tagged value
    /// whose type is int32 is in the int32 box, and a whole float64 is boxed as an int32 if it is one.
    Convert,
    /// A float64 that came from raw memory, with any NaN made canonical.
    PurifyNaN,

    // Pinned, with an eager frame state.
    Check(Condition),
    /// `(index, length)` as int32s, compared as unsigned. It yields the index.
    CheckBounds,
    /// `Add`, `Sub`, `Mul`, `Div` or `Mod` of int32s, unless the result is no int32. Minus zero is
    /// none, but passes as zero where `minus_zero` is off.
    Checked {
        op: BinaryOp,
        minus_zero: bool,
    },

    // Pinned.
    /// Yields its input as is, which a branch has shown to be of these kinds.
    Refine(Kinds),
    /// `(value, limit)`: yields the int32 `value`, of which a branch has shown `value op limit`.
    /// The limit is there for its type.
    RefineRange(CompareOp),
    /// A tagged value, to whether it is an object with one of these maps. Its type may show that it
    /// is a cell.
    HasMap(MapList),
    /// A tagged value, to whether it is an object whose map `is_plain_array`.
    IsPlainArray,
    /// A tagged object, to its map as a tagged cell.
    LoadMap,
    /// A tagged object, to its prototype or `null`.
    LoadPrototype,
    /// `(value, prototype)`, tagged, to whether the first is an object that inherits from the second.
    InheritsFrom,
    /// `(fields…)`, each in `Shape::storage`'s `input_rep`. Field `i` is at byte `8 + 8 * i`.
    Allocate(Shape),
    /// `(cell)`, to the storage's `output_rep`.
    LoadField(Access),
    /// `(cell, value)`, with the value in the storage's `input_rep`.
    StoreField {
        access: Access,
        barrier: bool,
    },
    /// `(store, int32 index)`.
    LoadElement(Storage),
    /// `(store, int32 index, value)`.
    StoreElement {
        storage: Storage,
        barrier: bool,
    },
    /// `(typed array, int32 index)`, to int32; to int64 for `Uint32`; to float64 for the floats.
    LoadTyped(Scalar, Indexing),
    /// `(typed array, int32 index, value)`. The value is a float64 for the floats and for
    /// `Uint8Clamped`, and else an int32.
    StoreTyped(Scalar, Indexing),
    /// `(store of values, int32 length, tagged)`, to the first index that holds these very bits, or -1.
    FindIdentical,
    /// `(dictionary elements, int32 index)`, to the data element if it is the entry at that position, or else the hole.
    LoadEntry,
    /// A tagged object, to the array of its `for…in` keys if its map lists them all, or else `undefined`.
    LoadOwnKeys,
    /// `(object)`.
    StoreMap(Gc<Map>),
    /// `(cell)`: if it has the first map, it gets the second, and its elements are rewritten if the
    /// kinds need that.
    TransitionElementsKind {
        from: Gc<Map>,
        to: Gc<Map>,
    },
    /// `(object, its store, int32 index)`, to its store after `Vm::grow_elements`.
    GrowElements,
    /// `(string, int32 index within it)`, to int32. It flattens a rope.
    CharCodeAt,
    /// An int32 code unit, to `Vm::unit_string`.
    StringFromCharCode,
    /// Two tagged strings, to a bit. There is no `Equal`, only `StrictEqual`.
    StringCompare(CompareOp),
    /// Any two tagged values, to a bit.
    StrictEqual,
    /// To float64.
    Random,
    /// Unwinds the whole frame if termination was requested.
    Poll,
    /// Takes the pending exception. On termination it unwinds the whole frame instead.
    Catch,

    // Pinned, with a context and a lazy frame state. Unless the node is `caught`, an exception
    // unwinds the whole frame.
    /// `(callee, this, new_target, args…)`, tagged, through the callee's entry. A `new_target` that
    /// is the constant `undefined` is not passed. Unless its type shows that the callee is a
    /// function, this checks and throws. `target` is the callee's cell, if that is known.
    Call {
        target: Option<Gc<FunctionCell>>,
        effects: CallEffects,
    },
    Generic(Generic),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CallEffects {
    Anything,
    /// A built-in that runs no JavaScript and changes nothing that the compiler tracks.
    Untracked,
}

/// How many inputs of one sort an operator has.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Count {
    None,
    One,
    /// All that the other sorts leave.
    Rest,
}

/// Inputs are in this order: values, context, frame state, effects, controls.
#[derive(Clone, Copy)]
pub struct Edges {
    pub context: bool,
    pub frame_state: bool,
    pub effects: Count,
    pub controls: Count,
}

impl Op {
    pub fn edges(self) -> Edges {
        use Op::*;
        let (effects, controls) = match self {
            Merge | Loop | End => (Count::None, Count::Rest),
            If(_) | Case(_) | Phi | Parameter(_) => (Count::None, Count::One),
            EffectPhi => (Count::Rest, Count::One),
            Start | Dead => (Count::None, Count::None),
            _ if self.is_pure() || self.is_state() => (Count::None, Count::None),
            _ => (Count::One, Count::One),
        };
        Edges {
            context: self.is_call(),
            frame_state: self.is_call() || self.deopt_reason().is_some(),
            effects,
            controls,
        }
    }

    pub fn is_pure(self) -> bool {
        use Op::*;
        matches!(
            self,
            Constant(_)
                | Number(_)
                | Int32(_)
                | Unary(_)
                | Min
                | Max
                | CountLeadingZeros
                | Math(_)
                | ToInt32
                | Unsigned
                | Compare(_)
                | Below
                | Identical
                | Test(_)
                | IsClosure(_)
                | IsException
                | Not
                | HoleToUndefined
                | StringLength
                | TypeOf
                | Convert
                | PurifyNaN
        )
    }

    pub fn is_state(self) -> bool {
        use Op::*;
        matches!(self, FrameState(_) | StateValues | VirtualObject(_) | ObjectState(..) | StateWithObjects)
    }

    pub fn begins_block(self) -> bool {
        matches!(self, Op::Start | Op::Merge | Op::Loop | Op::If(_) | Op::Case(_))
    }

    pub fn ends_block(self) -> bool {
        use Op::*;
        matches!(self, Branch { .. } | Switch { .. } | Return | Deoptimize(_) | Unreachable)
    }

    pub fn has_value(self) -> bool {
        use Op::*;
        let only_effect = matches!(
            self,
            StoreField { .. }
                | StoreElement { .. }
                | StoreTyped(..)
                | StoreMap(_)
                | TransitionElementsKind { .. }
                | Poll
                | Check(Condition::Holds(..))
                | EffectPhi
                | KeepAlive
                | End
                | Dead
        );
        !(only_effect || self.begins_block() || self.ends_block() || self.is_state())
    }

    /// Whether it may throw. All such operators need their context only for its realm.
    pub fn is_call(self) -> bool {
        matches!(self, Op::Call { .. } | Op::Generic(_))
    }

    /// Whether it may run JavaScript or break an assumption, and so is a lazy deoptimization point.
    pub fn may_do_anything(self) -> bool {
        match self {
            Op::Call { effects, .. } => effects == CallEffects::Anything,
            Op::Generic(generic) => generic.effects() == Effects::Anything,
            _ => false,
        }
    }

    /// Whether running it twice could be noticed, so that no later deoptimization may go back before it.
    pub fn has_side_effect(self) -> bool {
        use Op::*;
        self.may_do_anything()
            || matches!(
                self,
                StoreField { .. } | StoreElement { .. } | StoreTyped(..) | StoreMap(_) | Call { .. } | Catch
            )
    }

    pub fn may_collect(self) -> bool {
        use Op::*;
        self.is_call()
            || matches!(
                self,
                Allocate(_)
                    | TransitionElementsKind { .. }
                    | GrowElements
                    | CharCodeAt
                    | StringFromCharCode
                    | StringCompare(_)
                    | StrictEqual
            )
    }

    /// Whether it yields its first input, with a narrower type.
    pub fn is_refinement(self) -> bool {
        match self {
            Op::Check(condition) => condition != Condition::NumberOrOddball,
            _ => matches!(self, Op::CheckBounds | Op::Refine(_) | Op::RefineRange(_)),
        }
    }

    /// Why it would deoptimize eagerly, if it can.
    pub fn deopt_reason(self) -> Option<DeoptReason> {
        Some(match self {
            Op::Deoptimize(reason) | Op::Check(Condition::Holds(_, reason)) => reason,
            Op::Check(Condition::Int32) => DeoptReason::NotAnInt,
            Op::Check(Condition::Number | Condition::NumberOrOddball) => DeoptReason::NotANumber,
            Op::Check(Condition::Cell | Condition::Is(_)) => DeoptReason::WrongType,
            Op::Check(Condition::Maps(_)) => DeoptReason::WrongMap,
            Op::Check(Condition::Value(value)) if value.is_callable() => DeoptReason::WrongCallTarget,
            Op::Check(Condition::Value(_)) => DeoptReason::WrongValue,
            Op::Check(Condition::Closure(_)) => DeoptReason::WrongCallTarget,
            Op::Check(Condition::NotHole) => DeoptReason::Hole,
            Op::CheckBounds => DeoptReason::OutOfBounds,
            Op::Checked { op: BinaryOp::Div | BinaryOp::Mod, .. } => DeoptReason::LostPrecision,
            Op::Checked { .. } => DeoptReason::Overflow,
            _ => return None,
        })
    }

    /// Whether the deoptimizer may read its frame state. Other calls have one only for the relaxer.
    pub fn may_deoptimize(self) -> bool {
        self.may_do_anything() || self.deopt_reason().is_some()
    }

    /// Visits the cells that it names, which its code must keep alive. Map lists are the graph's.
    pub fn cells(self, mut visit: impl FnMut(Value)) {
        match self {
            Op::Constant(value) | Op::Check(Condition::Value(value)) => visit(value),
            Op::Check(Condition::Closure(cell)) | Op::IsClosure(cell) => visit(cell.into()),
            Op::Call { target: Some(cell), .. } | Op::Generic(Generic::CreateClosure(cell)) => visit(cell.into()),
            Op::Allocate(shape) | Op::ObjectState(_, shape) => {
                shape.map().into_iter().for_each(|map| visit(map.into()))
            }
            Op::StoreMap(map) => visit(map.into()),
            Op::TransitionElementsKind { from, to } => [from, to].into_iter().for_each(|map| visit(map.into())),
            Op::Generic(
                Generic::GetNamed(key)
                | Generic::SetNamed { key, .. }
                | Generic::LoadGlobal { key, .. }
                | Generic::StoreGlobal { key, .. },
            ) => visit(key.raw()),
            _ => {}
        }
    }
}
