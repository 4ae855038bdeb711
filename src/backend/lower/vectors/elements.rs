//! Moves lanes to and from arrays, widening and narrowing them.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{F32X4, F64, F64X2, I32, I32X4, I64, I64X2};
use cranelift_codegen::ir::{self, InstBuilder, InstructionData, MemFlagsData, Opcode, Value as Ssa};
use fanjet_runtime::object::{DOUBLE_HOLE, Scalar};
use fanjet_runtime::value::Value;
use smallvec::smallvec;

use super::{GROUP, Lanes};
use crate::backend::lower::Lowering;
use crate::backend::lower::typed_arrays::scalar_type;
use crate::compiler::graph::vector_loop::Element;

/// Elements are aligned only to their own size.
fn unaligned() -> MemFlagsData {
    MemFlagsData::new().with_notrap()
}

fn hole_bits(element: Element) -> i64 {
    (if element == Element::Smi { Value::HOLE.bits() } else { DOUBLE_HOLE }) as i64
}

impl Lowering<'_> {
    /// The one element of a stream that does not move, in every lane.
    pub(super) fn load_one(&mut self, element: Element, address: Ssa) -> Lanes {
        let value = match element {
            Element::Smi | Element::Typed(Scalar::Uint32) => self.load(I32, (address, 0)),
            Element::Double => self.load(F64, (address, 0)),
            Element::Typed(scalar) => {
                let raw = self.load(scalar_type(scalar), (address, 0));
                self.widen_element(raw, scalar).0
            }
        };
        self.spread(value)
    }

    pub(super) fn is_one_hole(&mut self, element: Element, address: Ssa) -> Lanes {
        let word = self.load(I64, (address, 0));
        let is_hole = self.compare(IntCC::Equal, word, hole_bits(element));
        let mask = self.ins().bmask(I32, is_hole);
        self.spread(mask)
    }

    /// A group of 8-byte elements.
    fn load_words(&mut self, ty: ir::Type, address: Ssa, group: usize) -> Lanes {
        (0..2).map(|half| self.ins().load(ty, unaligned(), address, (8 * GROUP * group + 16 * half) as i32)).collect()
    }

    pub(super) fn holes(&mut self, element: Element, address: Ssa, group: usize) -> Lanes {
        let (words, hole) = (self.load_words(I64X2, address, group), self.splat_int(I64X2, hole_bits(element)));
        words.into_iter().map(|words| self.ins().icmp(IntCC::Equal, words, hole)).collect()
    }

    pub(super) fn load_lanes(&mut self, element: Element, address: Ssa, group: usize) -> Lanes {
        use Scalar::*;
        let offset = (element.size() * GROUP * group) as i32;
        let ints = match element {
            Element::Double | Element::Typed(Float64) => return self.load_words(F64X2, address, group),
            Element::Typed(Float32) => {
                let half = |at: i32| {
                    let pair = self.ins().load(F64, unaligned(), address, offset + at);
                    let pair = self.ins().scalar_to_vector(F64X2, pair);
                    let singles = self.reinterpret(F32X4, pair);
                    self.ins().fvpromote_low(singles)
                };
                return [0, 8].into_iter().map(half).collect();
            }
            Element::Smi => {
                let boxes = self.load_words(I64X2, address, group);
                self.pick_words(boxes[0], boxes[1], [0, 2, 4, 6])
            }
            Element::Typed(Int16) => self.ins().sload16x4(unaligned(), address, offset),
            Element::Typed(Uint16) => self.ins().uload16x4(unaligned(), address, offset),
            // Two groups share eight bytes.
            Element::Typed(Int8) => {
                let both = self.ins().sload8x8(unaligned(), address, offset & !7);
                if offset & 7 == 0 { self.ins().swiden_low(both) } else { self.ins().swiden_high(both) }
            }
            Element::Typed(Uint8 | Uint8Clamped) => {
                let both = self.ins().uload8x8(unaligned(), address, offset & !7);
                if offset & 7 == 0 { self.ins().uwiden_low(both) } else { self.ins().uwiden_high(both) }
            }
            Element::Typed(_) => self.ins().load(I32X4, unaligned(), address, offset),
        };
        smallvec![ints]
    }

    /// Makes one vector of each two.
    fn in_pairs(&mut self, vectors: &[Ssa], join: impl Fn(&mut Self, Ssa, Ssa) -> Ssa) -> Vec<Ssa> {
        vectors.chunks(2).map(|pair| join(self, pair[0], pair[1])).collect()
    }

    /// Two float64s as float32s. They have usually just been widened from those.
    fn demote(&mut self, floats: Ssa) -> Ssa {
        let dfg = &self.cursor.func.dfg;
        match dfg.value_def(floats).inst().map(|inst| dfg.insts[inst]) {
            Some(InstructionData::Unary { opcode: Opcode::FvpromoteLow, arg }) => arg,
            _ => self.ins().fvdemote(floats),
        }
    }

    /// Stores all the vectors of a round.
    pub(super) fn store_lanes(&mut self, element: Element, address: Ssa, lanes: &[Ssa]) {
        use Scalar::*;
        let signed = |this: &mut Self, a: Ssa, b: Ssa| this.ins().snarrow(a, b);
        let unsigned = |this: &mut Self, a: Ssa, b: Ssa| this.ins().unarrow(a, b);
        let vectors = match element {
            Element::Smi => {
                let tags = self.splat_int(I32X4, Value::INT_TAG as i64 >> 32);
                let halves = lanes.iter().flat_map(|&ints| [(ints, [0, 4, 1, 5]), (ints, [2, 6, 3, 7])]);
                halves.map(|(ints, words)| self.pick_words(ints, tags, words)).collect()
            }
            Element::Typed(Float32) => self.in_pairs(lanes, |this, a, b| {
                let (a, b) = (this.demote(a), this.demote(b));
                this.pick_words(a, b, [0, 1, 4, 5])
            }),
            Element::Typed(Int16) => self.in_pairs(lanes, signed),
            Element::Typed(Uint16) => self.in_pairs(lanes, unsigned),
            Element::Typed(scalar @ (Int8 | Uint8 | Uint8Clamped)) => {
                let shorts = self.in_pairs(lanes, signed);
                if scalar == Int8 { self.in_pairs(&shorts, signed) } else { self.in_pairs(&shorts, unsigned) }
            }
            Element::Double | Element::Typed(_) => lanes.to_vec(),
        };
        for (vector, offset) in vectors.into_iter().zip((0..).step_by(16)) {
            self.ins().store(unaligned(), vector, address, offset);
        }
    }
}
