//! The rows of `Op::Check`, and the reasons for deoptimizing.

use fanjet_runtime::bytecode::Test;
use fanjet_runtime::function::FeedbackCell;
use fanjet_runtime::heap::Gc;
use fanjet_runtime::value::Value;

use super::row::table;
use crate::compiler::graph::MapList;
use crate::compiler::graph::types::Kinds;

table! {
    /// What a check requires of its input. Only `NotHole` is ever given the hole.
    pub enum Condition {
        /// Tagged, only the int32 box passes; unboxed, any whole number but minus zero.
        Int32 =>
            { Pinned [Unboxed] -> Int32, does REFINES, reads Nothing, writes Nothing, names [], deopt Some(NotAnInt) }
        Number =>
            { Pinned [Tagged] -> Float64, does REFINES, reads Nothing, writes Nothing, names [], deopt Some(NotANumber) }
        /// Booleans, `null` and `undefined` pass and are converted.
        NumberOrOddball =>
            { Pinned [Tagged] -> Float64, does NONE, reads Nothing, writes Nothing, names [], deopt Some(NotANumber) }
        /// A BigInt of these sizes, which include `BIG_UINT63` and are within `BIG_WORD`.
        BigInt(sizes: Kinds) =>
            { Pinned [AsIs] -> ByType, does REFINES, reads Nothing, writes Nothing, names [], deopt Some(NotAWord) }
        HeapObject =>
            { Pinned [Tagged] -> Tagged, does REFINES, reads Nothing, writes Nothing, names [], deopt Some(WrongType) }
        /// Any test but `Truthy` and `PlainArray`.
        Is(test: Test) =>
            { Pinned [Tagged] -> Tagged, does REFINES, reads Nothing, writes Nothing, names [], deopt Some(WrongType) }
        /// An object with one of these maps. The input's type may show that it is a heap object.
        Maps(maps: MapList) =>
            { Pinned [Tagged] -> Tagged, does REFINES, reads ItsMap, writes Nothing, names [], deopt Some(WrongMap) }
        /// These very bits.
        Value(value: Value) =>
            { Pinned [Tagged] -> Tagged, does REFINES, reads Nothing, writes Nothing, names [object(value)],
              deopt Some(if value.is_callable() { WrongCallTarget } else { WrongValue }) }
        /// A closure of this cell.
        Closure(cell: Gc<FeedbackCell>) =>
            { Pinned [Tagged] -> Tagged, does REFINES, reads Nothing, writes Nothing, names [object(cell)],
              deopt Some(WrongCallTarget) }
        /// The input is tagged, or a float64 that may be `DOUBLE_HOLE`.
        NotHole =>
            { Pinned [AsIs] -> Same, does REFINES, reads Nothing, writes Nothing, names [], deopt Some(Hole) }
        Holds(outcome: bool, reason: DeoptReason) =>
            { Pinned [Bit] -> NoValue, does NONE, reads Nothing, writes Nothing, names [], deopt Some(reason) }
    }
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
    NotAWord "not a BigInt of the size seen before",
    WrongArgument "an argument is not the kind of number seen before",
    WrongType "wrong type",
    WrongMap "wrong map",
    WrongValue "wrong value",
    WrongCallTarget "wrong call target",
    Hole "hole",
    OutOfBounds "out of bounds",
    Overflow "integer overflow",
    LostPrecision "the result is not a small integer",
}
