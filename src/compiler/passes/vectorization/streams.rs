//! Loads and stores. A round makes all its loads before any store, so a load after a store takes the stored lanes.

use fanjet_runtime::bytecode::{BinaryOp, CompareOp};
use fanjet_runtime::object::Scalar;

use super::indices::NOT_AN_INDEX;
use super::{Planned, Planner};
use crate::compiler::graph::induction::{Affine, Term};
use crate::compiler::graph::memory::{Indexing, Rep, Storage};
use crate::compiler::graph::op::UnaryOp;
use crate::compiler::graph::vector_loop::{Element, Hazard, Step, StepId, Stream};
use crate::compiler::graph::{NodeId, Op};

/// Each pair with a written one is tested for overlap before the loop.
const MOST_HAZARDS: usize = 24;

fn element_of(op: Op) -> Planned<Element> {
    match op {
        Op::LoadTyped(scalar, Indexing::Elements) | Op::StoreTyped(scalar, Indexing::Elements)
            if !scalar.is_bigint() && scalar != Scalar::Float16 =>
        {
            Ok(Element::Typed(scalar))
        }
        Op::LoadElement(storage) | Op::StoreElement { storage, .. } => match storage {
            Storage::Smi | Storage::HoleySmi => Ok(Element::Smi),
            Storage::Float64 | Storage::HoleyFloat64 => Ok(Element::Double),
            _ => Err("an array holds more than numbers"),
        },
        _ => Err("it uses a DataView, or BigInt or Float16 elements"),
    }
}

impl Planner<'_> {
    pub(super) fn sort_of_stream(&self, stream: usize) -> Rep {
        match self.plan.streams[stream].element {
            Element::Double | Element::Typed(Scalar::Float32 | Scalar::Float64) => Rep::Float64,
            Element::Smi | Element::Typed(_) => Rep::Int32,
        }
    }

    /// No map is tested inside the loop, so the array is of its kind before the loop too.
    fn stream(&mut self, access: NodeId) -> Planned<usize> {
        let (element, array) = (element_of(self.graph[access].op)?, self.source(self.graph[access].value(0)));
        if self.inside.contains(&array) {
            return Err("it uses another array in each turn");
        }
        let (array, index) =
            (self.graph.identity(array), self.affine(self.graph[access].value(1)).ok_or(NOT_AN_INDEX)?);
        let is_same = |stream: &Stream| (stream.array, stream.element) == (array, element) && stream.index == index;
        if let Some(known) = self.plan.streams.iter().position(is_same) {
            return Ok(known);
        }
        if index.stride * self.plan.direction < 0 {
            return Err("it walks arrays in opposite directions");
        }
        self.plan.direction = (self.plan.direction + index.stride).signum();
        // Lanes that a branch leaves out are loaded too, so the scalar loop's checks are not enough.
        let end = if let Element::Typed(_) = element { Term::TypedLength(array) } else { Term::Capacity(array) };
        self.keep_between(&index, 0, &Affine::term(end));
        self.plan.streams.push(Stream { array, element, index, stored: None });
        Ok(self.plan.streams.len() - 1)
    }

    fn stop_at_holes(&mut self, stream: usize) {
        let holes = self.add(Step::Holes(stream));
        self.plan.stops.push(holes);
    }

    /// What an access finds at this point of the turn.
    fn contents(&mut self, access: NodeId, stream: usize) -> StepId {
        let Stream { stored, element, .. } = self.plan.streams[stream];
        if let Op::LoadElement(Storage::HoleySmi | Storage::HoleyFloat64) = self.graph[access].op {
            self.stop_at_holes(stream);
        }
        let Some(stored) = stored else { return self.add(Step::Load(stream)) };
        if element != Element::Typed(Scalar::Uint8Clamped) {
            return stored;
        }
        let (least, most) = (self.number(0.0, Rep::Int32), self.number(255.0, Rep::Int32));
        let raised = self.add(Step::Max(stored, least));
        self.add(Step::Min(raised, most))
    }

    pub(super) fn load(&mut self, id: NodeId) -> Planned<StepId> {
        let stream = self.stream(id)?;
        self.accesses.push((stream, false));
        let contents = self.contents(id, stream);
        if self.plan.streams[stream].element == Element::Typed(Scalar::Uint32) {
            return Ok(self.add(Step::ToFloat { int: contents, signed: false }));
        }
        Ok(contents)
    }

    pub(super) fn store(&mut self, id: NodeId) -> Planned<()> {
        let stream = self.stream(id)?;
        if self.plan.streams[stream].index.stride == 0 {
            return Err("it writes the same element in each turn");
        }
        self.accesses.push((stream, true));
        let mut value = self.as_element(self.graph[id].value(2), stream)?;
        if let Some(mask) = self.mask {
            let old = self.contents(id, stream);
            // The lanes left out are written back, which would change a hole or a float32's NaN.
            match self.plan.streams[stream].element {
                Element::Smi => self.stop_at_holes(stream),
                Element::Typed(Scalar::Float32) => {
                    let is_number = self.add(Step::Compare(CompareOp::StrictEqual, old, old));
                    let is_nan = self.not(is_number);
                    self.plan.stops.push(is_nan);
                }
                Element::Double | Element::Typed(_) => {}
            }
            value = self.select(mask, value, old);
        }
        self.plan.streams[stream].stored = Some(value);
        Ok(())
    }

    fn as_element(&mut self, node: NodeId, stream: usize) -> Planned<StepId> {
        use Scalar::*;
        let element = self.plan.streams[stream].element;
        if element == Element::Typed(Uint8Clamped) {
            return self.lanes_as(node, Rep::Float64).map(|number| self.clamp(number));
        }
        let value = self.lanes_as(node, self.sort_of_stream(stream))?;
        let bits = 8 * element.size() as i32;
        Ok(match element {
            Element::Typed(Float32) => self.add(Step::Unary(UnaryOp::Fround, value)),
            Element::Typed(Uint8 | Uint16) => {
                let mask = self.number(f64::from((1 << bits) - 1), Rep::Int32);
                self.add(Step::Binary(BinaryOp::And, value, mask))
            }
            Element::Typed(Int8 | Int16) => {
                let spare = self.graph.constant(32 - bits);
                let raised = self.add(Step::Shift(BinaryOp::Shl, value, spare));
                self.add(Step::Shift(BinaryOp::Sar, raised, spare))
            }
            _ => value,
        })
    }

    /// An int32 that clamps to the same byte.
    fn clamp(&mut self, number: StepId) -> StepId {
        if let Step::ToFloat { int, signed: true } = self.plan.steps[number] {
            return int;
        }
        let (least, most) = (self.number(0.0, Rep::Float64), self.number(255.0, Rep::Float64));
        let is_positive = self.add(Step::Compare(CompareOp::Less, least, number));
        let raised = self.add(Step::Select(is_positive, number, least));
        let fits = self.add(Step::Compare(CompareOp::Less, raised, most));
        let lowered = self.add(Step::Select(fits, raised, most));
        self.add(Step::LowBits(lowered))
    }

    /// Also settles the width, so that the narrowest elements fill a vector.
    pub(super) fn find_hazards(&mut self) -> Planned<()> {
        let streams = &self.plan.streams;
        let moving = streams.iter().filter(|stream| stream.index.stride != 0);
        let narrowest = moving.map(|stream| stream.element.size()).min().ok_or("it walks no array")?;
        self.plan.width = if narrowest == 1 { 16 } else { 8 };
        for (written, a) in streams.iter().enumerate().filter(|(_, stream)| stream.stored.is_some()) {
            let first_write = self.accesses.iter().position(|&access| access == (written, true));
            for (other, b) in streams.iter().enumerate() {
                let is_typed = |stream: &Stream| matches!(stream.element, Element::Typed(_));
                let may_share = a.element == b.element || (is_typed(a) && is_typed(b));
                if !may_share || (b.stored.is_some() && other <= written) {
                    continue;
                }
                let last_access = self.accesses.iter().rposition(|&(stream, _)| stream == other);
                let is_read_first = b.stored.is_none() && last_access < first_write;
                let lead = b.index.plus(-1, &a.index);
                let is_near = lead.terms.is_empty() && lead.stride == 0 && lead.constant.abs() < self.plan.width as i64;
                if a.array == b.array && is_near && !(is_read_first && lead.constant * self.plan.direction > 0) {
                    return Err("a turn depends on an element of a nearby turn");
                }
                self.plan.hazards.push(Hazard { written, other, is_read_first });
            }
        }
        if self.plan.hazards.len() > MOST_HAZARDS { Err("too many of its arrays may overlap") } else { Ok(()) }
    }
}
