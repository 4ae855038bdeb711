//! A loop that does many turns of a scalar loop at once, just before that loop is entered.
//!
//! It only moves the scalar loop's phis ahead, and the unchanged scalar loop does the rest. So it never deoptimizes:
//! if any lane would fail a check or leave the loop, it stops before it has stored anything of that round.

use fanjet_runtime::bytecode::{BinaryOp, CompareOp};
use fanjet_runtime::object::Scalar;
use smallvec::SmallVec;

use super::NodeId;
use super::induction::Affine;
use super::memory::Rep;
use super::op::UnaryOp;

/// The lanes of a sum that must not overflow each stay within 2 to this power, and its start within four times that.
pub const PARTIAL_SUM_BITS: u32 = 28;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Element {
    Typed(Scalar),
    /// In a store, in the int32 box or a hole.
    Smi,
    /// In a store, raw or a hole.
    Double,
}

impl Element {
    pub fn size(self) -> usize {
        if let Element::Typed(scalar) = self { scalar.size() } else { 8 }
    }
}

/// The elements that one index goes through. Its stride is the loop's direction, or 0 if it is only read.
pub struct Stream {
    /// A typed array or a store.
    pub array: NodeId,
    pub element: Element,
    pub index: Affine,
    /// What the round leaves there. An integer is in the element's range, unless the element clamps.
    pub stored: Option<StepId>,
}

/// Two streams, the first of them written, that must not share memory within a round.
pub struct Hazard {
    pub written: usize,
    pub other: usize,
    /// The other is only read, and before the write. So it may be at the same place, or further on.
    pub is_read_first: bool,
}

/// An index into `VectorLoop::steps`.
pub type StepId = usize;

/// A value for each lane: an int32, a float64 or a mask. Operands are of one sort, unless a comment says otherwise.
#[derive(Clone, PartialEq)]
pub enum Step {
    /// A value from outside the loop, as an int32, a float64 or a bit.
    Splat(NodeId, Rep),
    Counter(Affine),
    /// What this stream held before the round. A `Uint32` is given as its bits.
    Load(usize),
    /// The mask of this stream's holes.
    Holes(usize),
    /// Each lane's part of this reduction so far.
    Partial(usize),
    /// Int32s wrap. Masks take the bitwise operators, and float64s also `Div`.
    Binary(BinaryOp, StepId, StepId),
    /// `Add` or `Sub` on a partial sum. The loop stops if the result outgrows `PARTIAL_SUM_BITS`.
    SmallSum(BinaryOp, StepId, StepId),
    /// By an int32 from outside the loop.
    Shift(BinaryOp, StepId, NodeId),
    Min(StepId, StepId),
    Max(StepId, StepId),
    /// Never `Round`. Int32s take only `Negate` and `Abs`.
    Unary(UnaryOp, StepId),
    Compare(CompareOp, StepId, StepId),
    /// Whether two float64s have different bits.
    Differs(StepId, StepId),
    Not(StepId),
    /// `(mask, if set, if clear)`.
    Select(StepId, StepId, StepId),
    ToFloat {
        int: StepId,
        signed: bool,
    },
    /// The low 32 bits of the nearest integer, with ties to even, to a float64 below 2⁵¹.
    LowBits(StepId),
}

impl Step {
    pub fn operands(&self) -> SmallVec<[StepId; 3]> {
        use Step::*;
        match *self {
            Splat(..) | Counter(_) | Load(_) | Holes(_) | Partial(_) => SmallVec::new(),
            Shift(_, a, _) | Unary(_, a) | Not(a) | ToFloat { int: a, .. } | LowBits(a) => smallvec::smallvec![a],
            Binary(_, a, b) | SmallSum(_, a, b) | Min(a, b) | Max(a, b) | Compare(_, a, b) | Differs(a, b) => {
                smallvec::smallvec![a, b]
            }
            Select(mask, a, b) => smallvec::smallvec![mask, a, b],
        }
    }
}

/// How int32s are combined, in ways whose order cannot be seen.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Combination {
    WrappingSum,
    SmallSum,
    And,
    Or,
    Xor,
    Min,
    Max,
}

pub struct Reduction {
    pub phi: NodeId,
    pub combination: Combination,
    /// Each lane's part after its turn.
    pub next: StepId,
}

#[derive(Default)]
pub struct VectorLoop {
    /// Turns in each round: a multiple of 8.
    pub width: usize,
    /// 1 or -1. Lanes are in the order of memory, so with -1 the first turn of a round is its last lane.
    pub direction: i64,
    /// Each is negative in every turn that is taken. No stride is above 1.
    pub limits: Vec<Affine>,
    pub streams: Vec<Stream>,
    pub hazards: Vec<Hazard>,
    /// Operands come before their users. Some may be unused.
    pub steps: Vec<Step>,
    /// Masks that stop the loop if any lane is set.
    pub stops: Vec<StepId>,
    /// Phis, each with its stride.
    pub counters: Vec<(NodeId, i64)>,
    pub reductions: Vec<Reduction>,
}

impl VectorLoop {
    /// The steps that matter for their own sake, other than those of reductions.
    pub fn effects(&self) -> impl Iterator<Item = StepId> {
        self.streams.iter().filter_map(|stream| stream.stored).chain(self.stops.iter().copied())
    }

    /// By step, whether one of these needs it.
    pub fn needed_by(&self, roots: impl Iterator<Item = StepId>) -> Vec<bool> {
        let (mut needed, mut pending) = (vec![false; self.steps.len()], roots.collect::<Vec<StepId>>());
        while let Some(step) = pending.pop() {
            if !std::mem::replace(&mut needed[step], true) {
                pending.extend(self.steps[step].operands());
            }
        }
        needed
    }
}
