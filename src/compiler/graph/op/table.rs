//! The one table of operators. `row.rs` explains the columns, none of which has a default:
//!
//! ```text
//! Name(parameters) =>
//!     { edges [inputs] -> output, does effects, reads memory, writes memory, names [heap objects], deopt reason }
//! ```

use fanjet_runtime::bytecode::{BinaryOp, CompareOp, Test};
use fanjet_runtime::function::FeedbackCell;
use fanjet_runtime::heap::Gc;
use fanjet_runtime::object::{Map, Scalar};
use fanjet_runtime::value::Value;

use super::row::table;
use super::{Condition, DeoptReason, Generic, MathFn, Parameter, UnaryOp};
use crate::compiler::graph::MapList;
use crate::compiler::graph::frame_state::StateId;
use crate::compiler::graph::memory::{self, Access, Indexing, Rep, Shape, Storage};
use crate::compiler::graph::types::Kinds;

table! {
    /// Until representation selection a node stands for a JavaScript value, however it is held.
    /// After it, each input is held as its operator's row says.
    pub enum Op {
        // Control. A block ends in a terminator, or runs into a merge.

        Start =>
            { BeginsBlock [] -> NoValue, does NONE, reads Nothing, writes Nothing, names [], deopt None }
        Merge =>
            { BeginsBlock [] -> NoValue, does NONE, reads Nothing, writes Nothing, names [], deopt None }
        /// Input 0 is the entry, and input 1 the back edge.
        Loop =>
            { BeginsBlock [] -> NoValue, does NONE, reads Nothing, writes Nothing, names [], deopt None }
        /// The outcome of a `Branch`.
        If(outcome: bool) =>
            { BeginsBlock [] -> NoValue, does NONE, reads Nothing, writes Nothing, names [], deopt None }
        /// The outcome of a `Switch`: `first` plus this, or the default if this is `count`.
        Case(index: u32) =>
            { BeginsBlock [] -> NoValue, does NONE, reads Nothing, writes Nothing, names [], deopt None }
        /// With `unlikely`, the true side is cold.
        Branch { unlikely: bool } =>
            { EndsBlock [Bit] -> NoValue, does NONE, reads Nothing, writes Nothing, names [], deopt None }
        Switch { first: i32, count: u32 } =>
            { EndsBlock [Int32] -> NoValue, does NONE, reads Nothing, writes Nothing, names [], deopt None }
        Return =>
            { EndsBlock [Tagged] -> NoValue, does NONE, reads Nothing, writes Nothing, names [], deopt None }
        /// From a typed entry whose result is unboxed. The input's type proves that it fits.
        ReturnUnboxed(rep: Rep) =>
            { EndsBlock [Passed] -> NoValue, does NONE, reads Nothing, writes Nothing, names [], deopt None }
        Deoptimize(reason: DeoptReason) =>
            { EndsBlock [] -> NoValue, does NONE, reads Nothing, writes Nothing, names [], deopt Some(reason) }
        /// Follows what always throws, or cannot run.
        Unreachable =>
            { EndsBlock [] -> NoValue, does NONE, reads Nothing, writes Nothing, names [], deopt None }
        /// Keeps a loop without exits connected to `End`. No block lists it.
        KeepAlive =>
            { Pinned [] -> NoValue, does NONE, reads Nothing, writes Nothing, names [], deopt None }
        End =>
            { Outside [] -> NoValue, does NONE, reads Nothing, writes Nothing, names [], deopt None }
        /// Stands for whatever was removed.
        Dead =>
            { Outside [] -> NoValue, does NONE, reads Nothing, writes Nothing, names [], deopt None }
        Parameter(parameter: Parameter) =>
            { InBlock [] -> if let Parameter::Typed(_, rep) = parameter { rep } else { Tagged },
              does NONE, reads Nothing, writes Nothing, names [], deopt None }
        Phi =>
            { InBlock [Own, More] -> ByType, does NONE, reads Nothing, writes Nothing, names [], deopt None }
        EffectPhi =>
            { JoinsEffects [] -> NoValue, does NONE, reads Nothing, writes Nothing, names [], deopt None }

        // What the deoptimizer reads.

        /// `(parameters, locals, stack, context, function, outer)`; see `frame_state`.
        FrameState(id: StateId) =>
            { State [AsIs, More] -> NoValue, does NONE, reads Nothing, writes Nothing, names [], deopt None }
        StateValues =>
            { State [AsIs, More] -> NoValue, does NONE, reads Nothing, writes Nothing, names [], deopt None }
        /// Stands for an allocation that escape analysis removed.
        VirtualObject(id: u32) =>
            { State [] -> NoValue, does NONE, reads Nothing, writes Nothing, names [], deopt None }
        /// The fields of that object at one moment.
        ObjectState(id: u32, shape: Shape) =>
            { State [AsIs, More] -> NoValue, does NONE, reads Nothing, writes Nothing,
              names [shape.map().and_then(object)], deopt None }
        /// `(frame state, object states…)`: one for each virtual object that the state leads to.
        StateWithObjects =>
            { State [AsIs, More] -> NoValue, does NONE, reads Nothing, writes Nothing, names [], deopt None }

        /// An `Op::BigInt` that only the deoptimizer computes.
        DeferredBigInt(op: BinaryOp) =>
            { State [AsIs, AsIs] -> NoValue, does NONE, reads Nothing, writes Nothing, names [], deopt None }

        // Values, and ways of holding them.

        /// A number here is in the int32 box if it can be. As a float64 the hole is `DOUBLE_HOLE`.
        Constant(value: Value) =>
            { Pure [] -> Tagged, does NONE, reads Nothing, writes Nothing, names [object(value)], deopt None }
        /// The input's type proves this exact. A tagged value whose type is int32 is in the int32 box, and a whole
        /// float64 is boxed as an int32 if it is one.
        Convert =>
            { Pure [AsIs] -> Chosen, does NONE, reads Nothing, writes Nothing, names [], deopt None }
        /// The one conversion that allocates.
        BoxBigInt =>
            { Pure [AsIs] -> Tagged, does COLLECTS | LONG, reads Nothing, writes Nothing, names [], deopt None }
        /// Makes canonical a NaN that came from raw memory.
        PurifyNaN =>
            { Pure [Float64] -> Float64, does NONE, reads Nothing, writes Nothing, names [], deopt None }
        /// The input is tagged, or a float64 that may be `DOUBLE_HOLE`.
        HoleToUndefined =>
            { Pure [AsIs] -> Tagged, does NONE, reads Nothing, writes Nothing, names [], deopt None }

        // Numbers.

        /// `Add`, `Sub`, `Mul`, `Div` or `Mod`.
        Number(op: BinaryOp) =>
            { Pure [Own, Own] -> match op { BinaryOp::Div => Gives(Float64), BinaryOp::Mod => Remainder, _ => Exact },
              does NONE, reads Nothing, writes Nothing, names [], deopt None }
        /// The low 32 bits of the result. Shifts mask their count. `Div` and `Mod` truncate, and give 0 for a zero
        /// divisor. There is no `Pow`.
        Int32(op: BinaryOp) =>
            { Pure [Int32, Int32] -> Int32, does NONE, reads Nothing, writes Nothing, names [], deopt None }
        /// `Add`, `Sub`, `Mul`, `Div` or `Mod`, unless the result is no int32. Minus zero is none, but passes as
        /// zero where `minus_zero` is off.
        Checked { op: BinaryOp, minus_zero: bool } =>
            { Pinned [Int32, Int32] -> Int32, does NONE, reads Nothing, writes Nothing, names [],
              deopt Some(if matches!(op, BinaryOp::Div | BinaryOp::Mod) { LostPrecision } else { Overflow }) }
        Unary(op: UnaryOp) =>
            { Pure [Own] -> if matches!(op, UnaryOp::Negate | UnaryOp::Abs) { Exact } else { Gives(Float64) },
              does NONE, reads Nothing, writes Nothing, names [], deopt None }
        /// These two treat NaN and the zeros as `Math.min` does.
        Min =>
            { Pure [Own, Own] -> Exact, does NONE, reads Nothing, writes Nothing, names [], deopt None }
        Max =>
            { Pure [Own, Own] -> Exact, does NONE, reads Nothing, writes Nothing, names [], deopt None }
        CountLeadingZeros =>
            { Pure [Int32] -> Int32, does NONE, reads Nothing, writes Nothing, names [], deopt None }
        Math(function: MathFn) =>
            { Pure [Float64, More] -> Float64, does NONE, reads Nothing, writes Nothing, names [], deopt None }
        Random =>
            { Pinned [] -> Float64, does NONE, reads Hidden, writes Hidden, names [], deopt None }
        /// A number modulo 2³².
        ToInt32 =>
            { Pure [AsIs] -> Int32, does NONE, reads Nothing, writes Nothing, names [], deopt None }
        /// Reads its input as unsigned.
        Unsigned =>
            { Pure [Int32] -> Int64, does NONE, reads Nothing, writes Nothing, names [], deopt None }

        // BigInts. There is no `Shr` or `Pow`, a shift's count is from 0 to 255, and a zero divisor gives any result.

        /// Exact. The builder bounds the operands, so that it cannot throw.
        BigInt(op: BinaryOp) =>
            { Pure [Tagged, Tagged] -> Tagged, does COLLECTS | LONG, reads Nothing, writes Nothing, names [], deopt None }
        /// The result modulo 2⁶⁴, from the operands' low bits. For `Div`, `Mod` and `Sar` those are all their bits.
        BigInt64 { op: BinaryOp, signed: bool } =>
            { Pure [AsIs, AsIs] -> Rep::of_bigint(signed), does NONE, reads Nothing, writes Nothing, names [], deopt None }
        /// `Add`, `Sub`, `Mul`, `Div` or `Shl`, unless the result is no int64.
        CheckedBigInt(op: BinaryOp) =>
            { Pinned [BigInt64, BigInt64] -> BigInt64, does NONE, reads Nothing, writes Nothing, names [],
              deopt Some(Overflow) }
        /// Any BigInt modulo 2⁶⁴.
        ToBigInt64 { signed: bool } =>
            { Pure [AsIs] -> Rep::of_bigint(signed), does NONE, reads Nothing, writes Nothing, names [], deopt None }
        IntegerToBigInt =>
            { Pure [Int64] -> BigInt64, does NONE, reads Nothing, writes Nothing, names [], deopt None }
        BigIntToNumber =>
            { Pure [Common] -> Float64, does NONE, reads Nothing, writes Nothing, names [], deopt None }

        // Conditions.

        /// Of two numbers, or two BigInts that are both int64s or both uint64s. There is no `Equal`, only `StrictEqual`.
        Compare(op: CompareOp) =>
            { Pure [Common, Common] -> Bit, does NONE, reads Nothing, writes Nothing, names [], deopt None }
        /// `(index, length)`, compared as unsigned.
        Below =>
            { Pure [Int32, Int32] -> Bit, does NONE, reads Nothing, writes Nothing, names [], deopt None }
        /// Whether the bits are equal.
        Identical =>
            { Pure [Tagged, Tagged] -> Bit, does NONE, reads Nothing, writes Nothing, names [], deopt None }
        StrictEqual =>
            { Pinned [Tagged, Tagged] -> Bit, does COLLECTS | LONG, reads Nothing, writes Nothing, names [], deopt None }
        /// Never `PlainArray`.
        Test(test: Test) =>
            { Pure [if test == Test::Truthy { AsIs } else { Wants(Tagged) }] -> Bit,
              does NONE, reads Nothing, writes Nothing, names [], deopt None }
        /// Whether a value is a closure of this cell.
        IsClosure(cell: Gc<FeedbackCell>) =>
            { Pure [Tagged] -> Bit, does NONE, reads Nothing, writes Nothing, names [object(cell)], deopt None }
        /// Whether a `caught` node threw.
        IsException =>
            { Pure [Tagged] -> Bit, does NONE, reads Nothing, writes Nothing, names [], deopt None }
        Not =>
            { Pure [Bit] -> Bit, does NONE, reads Nothing, writes Nothing, names [], deopt None }
        /// Whether a value is an object with one of these maps. Its type may show that it is a heap object.
        HasMap(maps: MapList) =>
            { Pinned [Tagged] -> Bit, does NONE, reads ItsMap, writes Nothing, names [], deopt None }
        /// Whether a value is an object whose map `is_plain_array`.
        IsPlainArray =>
            { Pinned [Tagged] -> Bit, does NONE, reads ItsMap, writes Nothing, names [], deopt None }
        /// `(value, prototype)`: whether the first is an object that inherits from the second.
        InheritsFrom =>
            { Pinned [Tagged, Tagged] -> Bit, does NONE, reads Everything, writes Nothing, names [], deopt None }

        // Checks, and what branches prove.

        Check(condition: Condition) => (condition.row())
        /// `(index, length)`, compared as unsigned.
        CheckBounds =>
            { Pinned [Int32, Int32] -> Int32, does REFINES, reads Nothing, writes Nothing, names [],
              deopt Some(OutOfBounds) }
        /// A branch has shown the input to be of these kinds.
        Refine(kinds: Kinds) =>
            { Pinned [AsIs] -> Same, does REFINES, reads Nothing, writes Nothing, names [], deopt None }
        /// `(value, limit)`: a branch has shown `value op limit`. The limit is there for its type.
        RefineRange(op: CompareOp) =>
            { Pinned [Int32, AsIs] -> Int32, does REFINES, reads Nothing, writes Nothing, names [], deopt None }

        // Objects.

        /// `(fields…)`. Field `i` is at byte `8 + 8 * i`.
        Allocate(shape: Shape) =>
            { Pinned [FieldOf(shape), More] -> Tagged, does COLLECTS | LONG, reads Nothing, writes Hidden,
              names [shape.map().and_then(object)], deopt None }
        LoadField(access: Access) =>
            { Pinned [Tagged] -> access.storage.output_rep(), does NONE, reads Field(access), writes Nothing,
              names [], deopt None }
        /// `(heap object, value)`.
        StoreField { access: Access, barrier: bool } =>
            { Pinned [Tagged, Stored(access.storage)] -> NoValue, does ONCE, reads Nothing, writes Field(access),
              names [], deopt None }
        LoadMap =>
            { Pinned [Tagged] -> Tagged, does NONE, reads ItsMap, writes Nothing, names [], deopt None }
        StoreMap(map: Gc<Map>) =>
            { Pinned [Tagged] -> NoValue, does ONCE, reads Nothing, writes NewMap(map), names [object(map)], deopt None }
        /// An object's prototype, or `null`.
        LoadPrototype =>
            { Pinned [Tagged] -> Tagged, does NONE, reads ItsMap, writes Nothing, names [], deopt None }
        /// The array of an object's `for…in` keys if its map lists them all, or else `undefined`.
        LoadOwnKeys =>
            { Pinned [Tagged] -> Tagged, does NONE, reads Everything, writes Nothing, names [], deopt None }
        TypeOf =>
            { Pure [Tagged] -> Tagged, does NONE, reads Nothing, writes Nothing, names [], deopt None }

        // Elements.

        /// `(store, index)`.
        LoadElement(storage: Storage) =>
            { Pinned [Tagged, Int32] -> storage.output_rep(), does NONE, reads Element(storage), writes Nothing,
              names [], deopt None }
        /// `(store, index, value)`.
        StoreElement { storage: Storage, barrier: bool } =>
            { Pinned [Tagged, Int32, Stored(storage)] -> NoValue, does ONCE, reads Nothing, writes Element(storage),
              names [], deopt None }
        /// `(typed array, index)`.
        LoadTyped(scalar: Scalar, indexing: Indexing) =>
            { Pinned [Tagged, Int32] -> memory::loaded_rep(scalar), does NONE, reads Bytes(scalar.size()),
              writes Nothing, names [], deopt None }
        /// `(typed array, index, value)`.
        StoreTyped(scalar: Scalar, indexing: Indexing) =>
            { Pinned [Tagged, Int32, memory::stored_rep(scalar)] -> NoValue, does ONCE, reads Nothing,
              writes Bytes(scalar.size()), names [], deopt None }
        /// A typed array's length, where its buffer may have been resized or detached.
        LengthInBuffer =>
            { Pinned [Tagged] -> Int32, does NONE, reads Field(Access::BUFFER_LENGTH), writes Nothing, names [],
              deopt None }
        /// `(store of values, length, value)`: the first index that holds these very bits, or -1.
        FindIdentical =>
            { Pinned [Tagged, Int32, Tagged] -> Int32, does LONG, reads Everything, writes Nothing, names [], deopt None }
        /// `(table, index)`: a word of a used entry, given the offset of that word of the first.
        LoadTableEntry(offset: i32) =>
            { Pinned [Tagged, Int32] -> Tagged, does NONE, reads Everything, writes Nothing, names [], deopt None }
        /// A heap object with the first map gets the second, and its elements are rewritten if the kinds need that.
        TransitionElementsKind { from: Gc<Map>, to: Gc<Map> } =>
            { Pinned [Tagged] -> NoValue, does COLLECTS, reads Everything, writes NewKind(from, to),
              names [object(from), object(to)], deopt None }
        /// `(object, its store, index)`: its store, grown if need be to have the index.
        GrowElements =>
            { Pinned [Tagged, Tagged, Int32] -> Tagged, does COLLECTS | LONG, reads Everything,
              writes Field(Access::ELEMENTS), names [], deopt None }

        // Strings. Reading a rope flattens it.

        StringLength =>
            { Pure [Tagged] -> Int32, does NONE, reads Nothing, writes Nothing, names [], deopt None }
        /// `(string, index within it)`.
        CharCodeAt =>
            { Pinned [Tagged, Int32] -> Int32, does COLLECTS, reads Nothing, writes Nothing, names [], deopt None }
        StringHash =>
            { Pinned [Tagged] -> Int32, does COLLECTS, reads Nothing, writes Nothing, names [], deopt None }
        StringFromCharCode =>
            { Pinned [Int32] -> Tagged, does COLLECTS, reads Nothing, writes Nothing, names [], deopt None }
        /// There is no `Equal`, only `StrictEqual`.
        StringCompare(op: CompareOp) =>
            { Pinned [Tagged, Tagged] -> Bit, does COLLECTS | LONG, reads Nothing, writes Nothing, names [], deopt None }

        // Calls and exceptions. Unless a call is `caught`, an exception unwinds the whole frame.

        /// `(callee, this, new_target, args…)`, through the callee's entry. A `new_target` that is the constant
        /// `undefined` is not passed. Unless its type shows that the callee is a function, this checks and throws.
        /// `target` is the callee's cell, if that is known.
        Call { target: Option<Gc<FeedbackCell>> } =>
            { Calls [Tagged, More] -> Tagged, does ANYTHING, reads Everything, writes Everything,
              names [target.and_then(object)], deopt None }
        /// As `Call`, through the target's typed entry if it has code and the arguments fit. A value that cannot be
        /// held as `result` deoptimizes lazily.
        UnboxedCall { target: Gc<FeedbackCell>, result: Rep } =>
            { Calls [Passed, More] -> result, does ANYTHING, reads Everything, writes Everything,
              names [object(target)], deopt None }
        /// Even one that changes nothing that code reads may change something else, such as a `Set`'s entries.
        Generic(generic: Generic) =>
            { Calls [Tagged, More] -> Tagged,
              does if generic.may_do_anything() { ANYTHING } else { RUNTIME | ONCE }, reads Everything,
              writes if generic.may_do_anything() { Everything } else { Hidden },
              names [generic.heap_object()], deopt None }
        /// Unwinds the whole frame if termination was requested.
        Poll =>
            { Pinned [] -> NoValue, does UNWINDS, reads Hidden, writes Nothing, names [], deopt None }
        /// Takes the pending exception. On termination it unwinds the whole frame instead.
        Catch =>
            { Pinned [] -> Tagged, does ONCE | UNWINDS, reads Hidden, writes Hidden, names [], deopt None }
    }
}
