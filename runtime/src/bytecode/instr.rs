//! The one table of instructions. Liveness and the disassembler are derived from it.
//!
//! Every instruction is 16 bytes. An instruction reads all of its inputs before it writes its
//! output and writes nothing if it throws, so `dst` may be one of its inputs.

use super::{Args, CompareOp, Const, ContextKind, Label, Reg, Site, Table, Test};
use crate::value::Value;
use crate::vm::RuntimeFn;

type In = Reg;
type Out = Reg;

/// One operand, by the role that it plays.
#[derive(Clone, Copy)]
pub enum Operand<'a> {
    In(Reg),
    Out(Reg),
    Args(Args),
    Label(Label),
    Table(Table),
    Site(Site),
    Const(Const),
    Other(&'a dyn std::fmt::Debug),
}

macro_rules! operand {
    (In, $field:ident) => {
        Operand::In(*$field)
    };
    (Out, $field:ident) => {
        Operand::Out(*$field)
    };
    (Args, $field:ident) => {
        Operand::Args(*$field)
    };
    (Label, $field:ident) => {
        Operand::Label(*$field)
    };
    (Table, $field:ident) => {
        Operand::Table(*$field)
    };
    (Site, $field:ident) => {
        Operand::Site(*$field)
    };
    (Const, $field:ident) => {
        Operand::Const(*$field)
    };
    ($other:ident, $field:ident) => {
        Operand::Other($field)
    };
}

macro_rules! label_of {
    (Label, $field:ident) => {
        return Some($field)
    };
    ($other:ident, $field:ident) => {
        let _ = $field;
    };
}

macro_rules! relocate {
    (Label, $field:ident, $to:ident) => {
        $field.0 = $to(Operand::Label(*$field))
    };
    (Site, $field:ident, $to:ident) => {
        $field.0 = $to(Operand::Site(*$field))
    };
    (Const, $field:ident, $to:ident) => {
        $field.0 = $to(Operand::Const(*$field))
    };
    ($other:ident, $field:ident, $to:ident) => {
        let _ = $field;
    };
}

macro_rules! instructions {
    ($($(#[$doc:meta])* $name:ident { $($field:ident : $kind:ident),* })*) => {
        #[derive(Clone, Copy, Debug)]
        #[repr(u8)]
        pub enum Instr {
            $($(#[$doc])* $name { $($field: $kind),* },)*
        }

        impl Instr {
            pub fn name(&self) -> &'static str {
                match self {
                    $(Self::$name { .. } => stringify!($name),)*
                }
            }

            /// Visits each operand with its field name.
            pub fn operands(&self, mut visit: impl FnMut(&'static str, Operand<'_>)) {
                match self {
                    $(Self::$name { $($field),* } => {
                        $(visit(stringify!($field), operand!($kind, $field));)*
                    })*
                }
            }

            /// Replaces the number in each label, site and constant.
            pub(crate) fn relocate(&mut self, mut to: impl FnMut(Operand<'_>) -> u32) {
                match self {
                    $(Self::$name { $($field),* } => { $(relocate!($kind, $field, to);)* })*
                }
            }

            /// The jump target, for patching.
            #[allow(unreachable_code)]
            pub fn label_mut(&mut self) -> Option<&mut Label> {
                match self {
                    $(Self::$name { $($field),* } => { $(label_of!($kind, $field);)* })*
                }
                None
            }
        }
    };
}

instructions! {
    Move { dst: Out, src: In }
    /// A number, boolean, `null`, `undefined` or the hole. Never a heap object.
    LoadImmediate { dst: Out, value: Value }
    LoadConstant { dst: Out, constant: Const }

    /// Makes a child of `CONTEXT` the current context. Its slots start as the hole.
    PushContext { kind: ContextKind, slots: u32 }
    PopContext {}
    /// Replaces `CONTEXT`, which has `slots` slots, with a copy for the next turn of a loop.
    CloneContext { slots: u32 }
    /// `immutable` promises that the slot never changes once it holds neither the hole nor
    /// `undefined`.
    LoadContext { immutable: bool, dst: Out, depth: u16, slot: u32 }
    StoreContext { src: In, depth: u16, slot: u32 }
    /// A captured variable of code that runs once. The constant is its `PropertyCell`.
    LoadCell { dst: Out, cell: Const }
    StoreCell { src: In, cell: Const }
    /// Throws the `ReferenceError` for `name` (which may be "this") if `src` is the hole.
    CheckInitialized { src: In, name: Const }
    /// With `or_undefined` (for `typeof`), a missing global is not an error.
    LoadGlobal { or_undefined: bool, dst: Out, name: Const, site: Site }
    StoreGlobal { src: In, name: Const, site: Site }

    /// `name` is an interned string that is not an array index, or a symbol.
    GetNamed { dst: Out, object: In, name: Const, site: Site }
    /// `super.name`: looks in `object`, and gives `receiver` to a getter.
    GetNamedFrom { dst: Out, object: In, receiver: In, name: Const, site: Site }
    SetNamed { object: In, src: In, name: Const, site: Site }
    /// CreateDataPropertyOrThrow, for literals and class fields.
    DefineNamed { object: In, src: In, name: Const, site: Site }
    /// With a private name as key, `GetKeyed` and `SetKeyed` throw if the object lacks it and
    /// `DefineKeyed` throws if it has it.
    GetKeyed { dst: Out, object: In, key: In, site: Site }
    SetKeyed { object: In, key: In, src: In, site: Site }
    DefineKeyed { object: In, key: In, src: In, site: Site }
    /// `key in object`, private names included.
    HasKeyed { dst: Out, object: In, key: In, site: Site }
    InstanceOf { dst: Out, value: In, constructor: In, site: Site }
    /// The prototype of an object: a home object, or a derived constructor.
    GetPrototype { dst: Out, object: In }

    /// An empty object with room for `capacity` properties.
    CreateObject { dst: Out, capacity: u16 }
    /// As `CreateObject`, filled by spreading `src`.
    CloneObject { dst: Out, src: In, capacity: u16, site: Site }
    /// An array literal. Elisions are holes in `items`.
    CreateArray { dst: Out, items: Args, site: Site }
    /// An array literal of primitives. The constant is a `Store` of exactly its values.
    CopyArray { dst: Out, items: Const, site: Site }
    /// A closure over `CONTEXT`; `function` indexes `Bytecode::functions`.
    CreateClosure { dst: Out, function: u32 }
    /// An unmapped `arguments` object. This and `CreateRest` precede all other instructions,
    /// except the dispatch of a resumed generator.
    CreateArguments { dst: Out }
    /// An array of the arguments beyond `FunctionInfo::parameter_count`.
    CreateRest { dst: Out }

    Add { dst: Out, lhs: In, rhs: In }
    Sub { dst: Out, lhs: In, rhs: In }
    Mul { dst: Out, lhs: In, rhs: In }
    Div { dst: Out, lhs: In, rhs: In }
    Mod { dst: Out, lhs: In, rhs: In }
    Pow { dst: Out, lhs: In, rhs: In }
    And { dst: Out, lhs: In, rhs: In }
    Or { dst: Out, lhs: In, rhs: In }
    Xor { dst: Out, lhs: In, rhs: In }
    Shl { dst: Out, lhs: In, rhs: In }
    Sar { dst: Out, lhs: In, rhs: In }
    Shr { dst: Out, lhs: In, rhs: In }
    AddInt { dst: Out, lhs: In, rhs: i32 }
    SubInt { dst: Out, lhs: In, rhs: i32 }
    MulInt { dst: Out, lhs: In, rhs: i32 }
    AndInt { dst: Out, lhs: In, rhs: i32 }
    OrInt { dst: Out, lhs: In, rhs: i32 }
    ShlInt { dst: Out, lhs: In, rhs: i32 }
    SarInt { dst: Out, lhs: In, rhs: i32 }
    ShrInt { dst: Out, lhs: In, rhs: i32 }
    /// `ToNumeric(src) + delta`, for `++` and `--`. `delta` is 1 or -1.
    Increment { dst: Out, src: In, delta: i32 }
    Negate { dst: Out, src: In }
    BitNot { dst: Out, src: In }
    ToNumber { dst: Out, src: In }
    /// As `ToNumber`, but a BigInt stays one.
    ToNumeric { dst: Out, src: In }
    ToString { dst: Out, src: In }
    TypeOf { dst: Out, src: In }
    /// Whether the outcome of `op` equals `sense`.
    Compare { op: CompareOp, sense: bool, dst: Out, lhs: In, rhs: In }
    /// Whether the outcome of `test` equals `sense`. `!x` is `Truthy` with a false sense.
    Test { test: Test, sense: bool, dst: Out, src: In }
    /// The sloppy receiver: the global object for `null` and `undefined`, else ToObject.
    CoerceThis { dst: Out, src: In }

    /// Jumps go forward. A conditional one is taken when its outcome equals `sense`.
    Jump { target: Label }
    /// The one back edge of a loop, and its last instruction. Loops nest, no two share a header,
    /// and only a generator's dispatch enters one elsewhere than at `target`.
    JumpLoop { target: Label }
    JumpIfTruthy { sense: bool, src: In, target: Label }
    JumpIfTest { test: Test, sense: bool, src: In, target: Label }
    JumpIfLess { sense: bool, lhs: In, rhs: In, target: Label }
    JumpIfLessEqual { sense: bool, lhs: In, rhs: In, target: Label }
    JumpIfGreater { sense: bool, lhs: In, rhs: In, target: Label }
    JumpIfGreaterEqual { sense: bool, lhs: In, rhs: In, target: Label }
    JumpIfEqual { sense: bool, lhs: In, rhs: In, target: Label }
    JumpIfStrictEqual { sense: bool, lhs: In, rhs: In, target: Label }
    JumpIfLessInt { sense: bool, lhs: In, rhs: i32, target: Label }
    JumpIfLessEqualInt { sense: bool, lhs: In, rhs: i32, target: Label }
    JumpIfGreaterInt { sense: bool, lhs: In, rhs: i32, target: Label }
    JumpIfGreaterEqualInt { sense: bool, lhs: In, rhs: i32, target: Label }
    JumpIfEqualInt { sense: bool, lhs: In, rhs: i32, target: Label }
    JumpIfStrictEqualInt { sense: bool, lhs: In, rhs: i32, target: Label }
    /// Taken if `map` holds the map of the object in `object`: `for…in` then skips asking whether
    /// its key still exists. `map` may hold `undefined`.
    JumpIfMap { object: In, map: In, target: Label }
    /// Jumps through the table if `src` is a number that it covers, and else falls through.
    Switch { src: In, table: Table }

    Call { dst: Out, callee: In, this: In, args: Args, site: Site }
    /// A call whose receiver is `undefined`.
    CallFunction { dst: Out, callee: In, args: Args, site: Site }
    /// A call whose arguments are the elements of `list`, an array that the callee never sees.
    CallList { dst: Out, callee: In, this: In, list: In, site: Site }
    Construct { dst: Out, callee: In, new_target: In, args: Args, site: Site }
    ConstructList { dst: Out, callee: In, new_target: In, list: In, site: Site }
    /// Everything rare, and the `%Name(…)` calls of built-ins and of natives syntax.
    Runtime { function: RuntimeFn, dst: Out, args: Args }
    Return { src: In }
    /// `again` rethrows from a `finally`, keeping the position of the first throw.
    Throw { again: bool, src: In }

    /// Calls the generator function `callee` with `NEW_TARGET` set to `generator` and `THIS` to
    /// `store`. Seeing a `NEW_TARGET`, its prologue switches to a `Resume`.
    CallGenerator { dst: Out, callee: In, generator: In, store: In, site: Site }
    /// Saves each register but `CALLEE` and `NEW_TARGET` in the `Store` in `store`, at its own
    /// index, and returns `src`. The next instruction is the matching `Resume`.
    /// Registers from `in_use` on are saved as `undefined`, so that they keep nothing alive.
    Suspend { store: In, src: In, in_use: u16 }
    /// Restores what `Suspend` saved, from the `Store` in `THIS`.
    Resume {}
}

const _: () = assert!(size_of::<Instr>() == 16);
