//! The columns of the operator table, and the questions that passes ask of them.

use fanjet_runtime::heap::Gc;
use fanjet_runtime::object::Map;
use fanjet_runtime::value::Value;

use super::{DeoptReason, Op};
use crate::compiler::graph::memory::{Access, Rep, Shape, Storage};

/// All that passes know of an operator, but for its type.
#[derive(Clone, Copy)]
pub struct Row {
    pub edges: Edges,
    pub inputs: [Option<Input>; 3],
    pub output: Output,
    pub effects: Effects,
    pub reads: Memory,
    pub writes: Memory,
    /// The heap objects in its parameters, which its code must keep alive. Map lists are the graph's.
    pub names: [Option<Value>; 2],
    /// Why it would deoptimize eagerly. With a reason, it has a frame state.
    pub deopt: Option<DeoptReason>,
}

/// Where a node is in the graph. Its inputs are in this order: values, context, frame state, effects, controls.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Edges {
    /// It floats and is shared, so it depends only on its inputs and is safe wherever they are available.
    Pure,
    /// It floats, computes nothing, and is read by the deoptimizer.
    State,
    /// It has an effect and a control input, which order it in one block.
    Pinned,
    /// Pinned, with a context for its realm and a lazy frame state. It may throw.
    Calls,
    /// Pinned, and the last of its block.
    EndsBlock,
    /// It has a control input for each way into its block.
    BeginsBlock,
    /// It has only a control input: the beginning of its block.
    InBlock,
    /// It has an effect input for each way into its block, and a control input.
    JoinsEffects,
    /// It has any number of control inputs, and is in no block.
    Outside,
}

/// How an operator wants a value input to be held. A `Constant` suits any.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Input {
    Wants(Rep),
    /// However it is held.
    AsIs,
    /// As the node's own value is.
    Own,
    /// In one unboxed representation that suits all the inputs.
    Common,
    /// As is, unless it is tagged and known to be a number. It may then be in either box, and is unboxed.
    Unboxed,
    /// To another function: as is if it is an unboxed number, and else tagged.
    Passed,
    /// As this storage takes it.
    Stored(Storage),
    /// As this shape stores the field that it is.
    FieldOf(Shape),
    /// No input: the one before stands for any number of them.
    More,
}

/// How an operator's value is held.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Output {
    NoValue,
    Gives(Rep),
    /// As its first input is.
    Same,
    /// In the cheapest way that its type allows.
    ByType,
    /// As an integer if the types prove it and its inputs to be integers, and else as a float64.
    Exact,
    /// As `Exact`, but an integer only for a positive divisor and a dividend that is not negative.
    Remainder,
    /// As representation selection, which makes such nodes, says.
    Chosen,
}

impl From<Rep> for Input {
    fn from(rep: Rep) -> Input {
        Input::Wants(rep)
    }
}

impl From<Rep> for Output {
    fn from(rep: Rep) -> Output {
        Output::Gives(rep)
    }
}

/// What an operator may do, beside reading and writing memory.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Effects(u8);

pub const NONE: Effects = Effects(0);
/// It yields its first input, with a narrower type.
pub const REFINES: Effects = Effects(1);
/// Running it twice could be noticed, so no later deoptimization may go back before it.
pub const ONCE: Effects = Effects(1 << 1);
/// It allocates, and so may collect.
pub const COLLECTS: Effects = Effects(1 << 2);
/// It may take long or fill the heap, so a loop that has it must poll.
pub const LONG: Effects = Effects(1 << 3);
/// It may leave the frame, with an exception or on termination.
pub const UNWINDS: Effects = Effects(1 << 4);
/// It may run JavaScript or break an assumption, and so is a lazy deoptimization point.
const INVALIDATES: Effects = Effects(1 << 5);
/// What any call of the runtime may do.
pub const RUNTIME: Effects = Effects(COLLECTS.0 | LONG.0 | UNWINDS.0);
pub const ANYTHING: Effects = Effects(RUNTIME.0 | ONCE.0 | INVALIDATES.0);

impl Effects {
    pub fn has(self, any: Effects) -> bool {
        self.0 & any.0 != 0
    }
}

impl std::ops::BitOr for Effects {
    type Output = Effects;

    fn bitor(self, other: Effects) -> Effects {
        Effects(self.0 | other.0)
    }
}

/// Mutable memory that an operator reads or writes. Unless one is `Everything`, different variants never overlap.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Memory {
    Nothing,
    /// This word of the first input.
    Field(Access),
    /// The slot of the first input, a store, that the second names.
    Element(Storage),
    /// That many bytes of the first input, a typed array, from where the second says. Arrays may share bytes.
    Bytes(usize),
    /// The map of the first input, as something read.
    ItsMap,
    /// The map of the first input, which gains a property and becomes this.
    NewMap(Gc<Map>),
    /// The map of the first input if it is the first of these, and with it the elements if the kinds need that.
    NewKind(Gc<Map>, Gc<Map>),
    /// State of the engine that no load looks at, such as the pending exception.
    Hidden,
    Everything,
}

/// A `Row` from its columns in braces, or from an expression in parentheses.
macro_rules! row {
    ({
        $edges:ident [$($input:expr),*] -> $output:expr, does $effects:expr, reads $reads:expr, writes $writes:expr,
        names [$($name:expr),*], deopt $deopt:expr
    }) => {{
        #[allow(unused_imports)]
        use crate::compiler::graph::{
            memory::Rep::*,
            op::{DeoptReason::*, row::{Input::*, Memory::*, Output::*, *}},
        };
        const { assert!(<[&str]>::len(&[$(stringify!($input)),*]) <= 3 && <[&str]>::len(&[$(stringify!($name)),*]) <= 2) };
        let [first, second, third, ..] = [$(Some(Input::from($input)),)* None, None, None];
        let [name, other_name, ..] = [$($name,)* None, None];
        Row {
            edges: Edges::$edges,
            inputs: [first, second, third],
            output: Output::from($output),
            effects: $effects,
            reads: $reads,
            writes: $writes,
            names: [name, other_name],
            deopt: $deopt,
        }
    }};
    (($row:expr)) => {
        $row
    };
}

/// Declares an enum, each of whose variants comes with its row. A row can use the variant's parameters.
macro_rules! table {
    (
        $(#[$doc:meta])*
        pub enum $table:ident {
            $(
                $(#[$variant_doc:meta])*
                $variant:ident $(($($item:ident: $item_type:ty),*))? $({$($field:ident: $field_type:ty),*})? => $row:tt
            )*
        }
    ) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $table {
            $($(#[$variant_doc])* $variant $(($($item_type),*))? $({$($field: $field_type),*})?,)*
        }

        impl $table {
            /// Inlined, so that a question computes only the column that it asks about.
            #[inline(always)]
            #[allow(unused_variables)]
            pub(super) fn row(self) -> super::Row {
                match self {
                    $(Self::$variant $(($($item),*))? $({$($field),*})? => super::row::row!($row),)*
                }
            }
        }
    };
}

pub(super) use {row, table};

/// An entry of the `names` column.
pub fn object(object: impl Into<Value>) -> Option<Value> {
    Some(object.into())
}

impl Op {
    pub fn edges(self) -> Edges {
        self.row().edges
    }

    /// What it wants of one value input, if it can have that input.
    pub fn input(self, index: usize) -> Option<Input> {
        let inputs = self.row().inputs;
        match inputs.iter().position(|&input| input == Some(Input::More)) {
            Some(more) => inputs[index.min(more - 1)],
            None => *inputs.get(index)?,
        }
    }

    /// Whether it can have this many value inputs.
    pub fn takes(self, count: usize) -> bool {
        let inputs = self.row().inputs;
        inputs.contains(&Some(Input::More)) || inputs.iter().flatten().count() == count
    }

    pub fn output(self) -> Output {
        self.row().output
    }

    pub fn effects(self) -> Effects {
        self.row().effects
    }

    pub fn reads(self) -> Memory {
        self.row().reads
    }

    pub fn writes(self) -> Memory {
        self.row().writes
    }

    pub fn heap_objects(self) -> impl Iterator<Item = Value> {
        self.row().names.into_iter().flatten()
    }

    pub fn deopt_reason(self) -> Option<DeoptReason> {
        self.row().deopt
    }

    pub fn is_pure(self) -> bool {
        self.edges() == Edges::Pure
    }

    pub fn is_state(self) -> bool {
        self.edges() == Edges::State
    }

    pub fn begins_block(self) -> bool {
        self.edges() == Edges::BeginsBlock
    }

    pub fn ends_block(self) -> bool {
        self.edges() == Edges::EndsBlock
    }

    pub fn is_call(self) -> bool {
        self.edges() == Edges::Calls
    }

    pub fn has_value(self) -> bool {
        self.output() != Output::NoValue
    }

    pub fn is_refinement(self) -> bool {
        self.effects().has(REFINES)
    }

    pub fn has_side_effect(self) -> bool {
        self.effects().has(ONCE)
    }

    pub fn may_collect(self) -> bool {
        self.effects().has(COLLECTS)
    }

    pub fn may_take_long(self) -> bool {
        self.effects().has(LONG)
    }

    pub fn may_unwind(self) -> bool {
        self.effects().has(UNWINDS)
    }

    pub fn may_do_anything(self) -> bool {
        self.effects().has(INVALIDATES)
    }

    /// Whether the deoptimizer may read its frame state. Other calls have one only for the relaxer.
    pub fn may_deoptimize(self) -> bool {
        self.may_do_anything() || self.deopt_reason().is_some()
    }
}
