//! The vector instructions of each `Step`, for one group of lanes.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{F64X2, I8X16, I32, I32X4, I64X2};
use cranelift_codegen::ir::{self, Endianness, InstBuilder, MemFlagsData, Value as Ssa};
use fanjet_runtime::bytecode::BinaryOp;
use smallvec::smallvec;

use super::{Entry, GROUP, Lanes};
use crate::backend::lower::Lowering;
use crate::backend::lower::conditions::comparisons;
use crate::compiler::graph::memory::Rep;
use crate::compiler::graph::op::UnaryOp;
use crate::compiler::graph::vector_loop::{PARTIAL_SUM_BITS, Step};

/// The state of the round being emitted.
pub(super) struct Round {
    /// That of its first lane, as an int64.
    pub turn: Ssa,
    /// By reduction.
    pub parts: Vec<Ssa>,
    /// Vectors in which any set bit stops the loop.
    pub stops: Vec<Ssa>,
}

impl Round {
    pub fn new(turn: Ssa, parts: Vec<Ssa>) -> Round {
        Round { turn, parts, stops: Vec::new() }
    }
}

impl Lowering<'_> {
    pub(super) fn reinterpret(&mut self, ty: ir::Type, vector: Ssa) -> Ssa {
        if self.type_of(vector) == ty {
            return vector;
        }
        self.ins().bitcast(ty, MemFlagsData::new().with_endianness(Endianness::Little), vector)
    }

    /// Four of the eight 32-bit words of two vectors.
    pub(super) fn pick_words(&mut self, a: Ssa, b: Ssa, words: [u8; 4]) -> Ssa {
        let bytes: Vec<u8> = words.into_iter().flat_map(|word| 4 * word..4 * word + 4).collect();
        let order = self.cursor.func.dfg.immediates.push(bytes.into());
        let (a, b) = (self.reinterpret(I8X16, a), self.reinterpret(I8X16, b));
        let picked = self.ins().shuffle(a, b, order);
        self.reinterpret(I32X4, picked)
    }

    pub(super) fn splat_int(&mut self, ty: ir::Type, int: i64) -> Ssa {
        let lane = self.int(ty.lane_type(), int);
        self.ins().splat(ty, lane)
    }

    /// A scalar in every lane.
    pub(super) fn spread(&mut self, scalar: Ssa) -> Lanes {
        if self.type_of(scalar) == I32 {
            return smallvec![self.ins().splat(I32X4, scalar)];
        }
        smallvec![self.ins().splat(F64X2, scalar); 2]
    }

    /// A mask in this many vectors.
    fn fit_mask(&mut self, mask: &Lanes, vectors: usize) -> Lanes {
        match (&mask[..], vectors) {
            (&[narrow], 2) => {
                [[0, 4, 1, 5], [2, 6, 3, 7]].into_iter().map(|it| self.pick_words(narrow, narrow, it)).collect()
            }
            (&[low, high], 1) => smallvec![self.pick_words(low, high, [0, 2, 4, 6])],
            _ => mask.clone(),
        }
    }

    /// By step, the lanes of those that are the same in every turn.
    pub(super) fn fixed_steps(&mut self, entry: &mut Entry<'_>, needed: &[bool]) -> Vec<Option<Lanes>> {
        let (plan, mut values) = (entry.plan, Vec::<Lanes>::new());
        for (step, &is_needed) in plan.steps.iter().zip(needed) {
            let lanes = match *step {
                _ if !is_needed => Lanes::new(),
                Step::Splat(node, Rep::Bit) => {
                    let bit = self.value(node, Rep::Bit);
                    let mask = self.ins().bmask(I32, bit);
                    self.spread(mask)
                }
                Step::Splat(node, sort) => {
                    let scalar = self.value(node, sort);
                    self.spread(scalar)
                }
                Step::Load(stream) if plan.streams[stream].index.stride == 0 => {
                    self.load_one(plan.streams[stream].element, entry.addresses[stream])
                }
                Step::Holes(stream) if plan.streams[stream].index.stride == 0 => {
                    self.is_one_hole(plan.streams[stream].element, entry.addresses[stream])
                }
                Step::Counter(_) | Step::Load(_) | Step::Holes(_) | Step::Partial(_) => Lanes::new(),
                _ if step.operands().iter().any(|&operand| values[operand].is_empty()) => Lanes::new(),
                _ => self.compute(step, &values),
            };
            values.push(lanes);
        }
        values.into_iter().map(|lanes| Some(lanes).filter(|lanes| !lanes.is_empty())).collect()
    }

    /// By step, its lanes in this group of the round.
    pub(super) fn group(
        &mut self,
        entry: &mut Entry<'_>,
        round: &mut Round,
        group: usize,
        needed: &[bool],
        fixed: &[Option<Lanes>],
    ) -> Vec<Lanes> {
        let (plan, mut values) = (entry.plan, Vec::<Lanes>::new());
        for (index, step) in plan.steps.iter().enumerate() {
            let lanes = match *step {
                _ if !needed[index] || fixed[index].is_some() => fixed[index].clone().unwrap_or_default(),
                Step::Counter(ref affine) => {
                    let (first, moved) =
                        (self.at_entry(entry, affine), self.ins().imul_imm_s(round.turn, affine.stride));
                    let now = self.ins().iadd(first, moved);
                    let now = self.ins().ireduce(I32, now);
                    let lanes = GROUP * group..GROUP * (group + 1);
                    let turns = lanes.map(|lane| if plan.direction > 0 { lane } else { plan.width - 1 - lane });
                    let ahead = turns.flat_map(|turn| (turn as i32 * affine.stride as i32).to_le_bytes());
                    let ahead = self.cursor.func.dfg.constants.insert(ahead.collect());
                    let (now, ahead) = (self.ins().splat(I32X4, now), self.ins().vconst(I32X4, ahead));
                    smallvec![self.ins().iadd(now, ahead)]
                }
                Step::Load(stream) => {
                    let address = self.stream_address(entry, stream, round.turn);
                    self.load_lanes(plan.streams[stream].element, address, group)
                }
                Step::Holes(stream) => {
                    let address = self.stream_address(entry, stream, round.turn);
                    self.holes(plan.streams[stream].element, address, group)
                }
                Step::Partial(reduction) => smallvec![round.parts[reduction]],
                Step::SmallSum(op, a, b) => {
                    let sum = self.compute(&Step::Binary(op, a, b), &values);
                    let half = self.splat_int(I32X4, 1 << PARTIAL_SUM_BITS);
                    let raised = self.ins().iadd(sum[0], half);
                    round.stops.push(self.ins().ushr_imm_u(raised, i64::from(PARTIAL_SUM_BITS + 1)));
                    sum
                }
                _ => self.compute(step, &values),
            };
            values.push(lanes);
        }
        values
    }

    /// A step that depends only on its operands.
    fn compute(&mut self, step: &Step, values: &[Lanes]) -> Lanes {
        match *step {
            Step::ToFloat { int, signed: true } => {
                let high = self.pick_words(values[int][0], values[int][0], [2, 3, 2, 3]);
                let halves = [values[int][0], high].map(|half| self.ins().swiden_low(half));
                halves.into_iter().map(|half| self.ins().fcvt_from_sint(F64X2, half)).collect()
            }
            Step::ToFloat { int, signed: false } => {
                let high = self.pick_words(values[int][0], values[int][0], [2, 3, 2, 3]);
                let halves = [values[int][0], high].map(|half| self.ins().uwiden_low(half));
                halves.into_iter().map(|half| self.ins().fcvt_from_uint(F64X2, half)).collect()
            }
            // Adding 1.5 × 2⁵² leaves the nearest whole number in the low bits.
            Step::LowBits(float) => {
                let shift = self.ins().f64const((3u64 << 51) as f64);
                let shift = self.ins().splat(F64X2, shift);
                let [low, high] = [0, 1].map(|half| self.ins().fadd(values[float][half], shift));
                smallvec![self.pick_words(low, high, [0, 2, 4, 6])]
            }
            // Only masks can differ in width from the other operands. They take that of the last.
            _ => {
                let operands = step.operands();
                let vectors = values[operands[operands.len() - 1]].len();
                let fitted: Vec<Lanes> =
                    operands.iter().map(|&operand| self.fit_mask(&values[operand], vectors)).collect();
                (0..vectors)
                    .map(|at| self.lanewise(step, &fitted.iter().map(|it| it[at]).collect::<Vec<Ssa>>()))
                    .collect()
            }
        }
    }

    fn lanewise(&mut self, step: &Step, operands: &[Ssa]) -> Ssa {
        let ty = self.type_of(operands[operands.len() - 1]);
        let operands: Vec<Ssa> = operands.iter().map(|&operand| self.reinterpret(ty, operand)).collect();
        let (a, b, is_float) = (operands[0], operands[operands.len() - 1], ty == F64X2);
        match (step, is_float) {
            (&Step::Binary(op, ..), true) => match op {
                BinaryOp::Add => self.ins().fadd(a, b),
                BinaryOp::Sub => self.ins().fsub(a, b),
                BinaryOp::Mul => self.ins().fmul(a, b),
                _ => self.ins().fdiv(a, b),
            },
            (&Step::Binary(op, ..), false) => self.bitwise_or_wrapping(op, a, b),
            (&Step::Shift(op, _, count), _) => {
                let count = self.value(count, Rep::Int32);
                self.bitwise_or_wrapping(op, a, count)
            }
            (Step::Min(..), true) => self.ins().fmin(a, b),
            (Step::Max(..), true) => self.ins().fmax(a, b),
            (Step::Min(..), false) => self.ins().smin(a, b),
            (Step::Max(..), false) => self.ins().smax(a, b),
            (Step::Unary(UnaryOp::Fround, _), true) => {
                let singles = self.ins().fvdemote(a);
                self.ins().fvpromote_low(singles)
            }
            (&Step::Unary(op, _), true) => self.float_unary(op, a),
            (Step::Unary(UnaryOp::Abs, _), false) => self.ins().iabs(a),
            (Step::Unary(..), false) => self.ins().ineg(a),
            (&Step::Compare(op, ..), true) => self.ins().fcmp(comparisons(op).1, a, b),
            (&Step::Compare(op, ..), false) => self.ins().icmp(comparisons(op).0, a, b),
            (Step::Differs(..), _) => {
                let (a, b) = (self.reinterpret(I64X2, a), self.reinterpret(I64X2, b));
                self.ins().icmp(IntCC::NotEqual, a, b)
            }
            (Step::Not(_), _) => self.ins().bnot(a),
            (Step::Select(..), _) => self.ins().bitselect(a, operands[1], b),
            _ => unreachable!("it does more than combine lanes"),
        }
    }
}
