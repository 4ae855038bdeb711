//! Emits a `VectorLoop` on the way into its scalar loop.
//!
//! ```text
//! limits and overlaps ─▶ round: compute, stop if a lane must, store ─▶ phis moved ahead ─▶ scalar loop
//!          └────────────────────────────────────────────────────────────────────────────────────▲
//! ```

mod elements;
mod steps;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I32X4, I64};
use cranelift_codegen::ir::{Block, BlockArg, InstBuilder, Value as Ssa};
use fanjet_runtime::object::Store;
use smallvec::SmallVec;

use super::Lowering;
use crate::compiler::graph::NodeId;
use crate::compiler::graph::induction::{Affine, Term};
use crate::compiler::graph::memory::Rep;
use crate::compiler::graph::vector_loop::{Combination, Element, Hazard, VectorLoop};

/// A round is made of groups of this many lanes.
const GROUP: usize = 4;

/// One value for a group: a vector of int32s, or two of float64s. A mask is as wide as what was compared.
type Lanes = SmallVec<[Ssa; 2]>;

/// What is known before the first round.
struct Entry<'a> {
    plan: &'a VectorLoop,
    /// Each as an int64.
    terms: Vec<(Term, Ssa)>,
    /// By stream, the address of its first element.
    addresses: Vec<Ssa>,
}

fn arguments(values: &[Ssa]) -> Vec<BlockArg> {
    values.iter().map(|&value| value.into()).collect()
}

impl Lowering<'_> {
    /// Takes the first values of the loop's phis, which are all int32s, and gives those to go on with.
    pub fn vector_loop(&mut self, plan: &VectorLoop, phis: &[NodeId], first: &[Ssa]) -> Vec<Ssa> {
        let (skip, join) = (self.new_block(), self.new_block());
        let position = |phi: NodeId| phis.iter().position(|&other| other == phi).expect("it is the loop's");
        let terms = phis.iter().zip(first).map(|(&phi, &value)| (Term::Value(phi), self.ins().sextend(I64, value)));
        let mut entry = Entry { plan, terms: terms.collect(), addresses: Vec::new() };
        let turns = self.safe_turns(&mut entry, skip);
        let starts: Vec<Ssa> = plan.reductions.iter().map(|reduction| first[position(reduction.phi)]).collect();
        let (taken, parts) = self.rounds(&mut entry, turns, &starts, skip);

        let mut moved = first.to_vec();
        let taken = self.ins().ireduce(I32, taken);
        for &(counter, stride) in &plan.counters {
            let distance = self.ins().imul_imm_s(taken, stride);
            moved[position(counter)] = self.ins().iadd(first[position(counter)], distance);
        }
        for ((reduction, mut total), part) in plan.reductions.iter().zip(starts).zip(parts) {
            for lane in 0..GROUP as u8 {
                let lane = self.ins().extractlane(part, lane);
                total = self.combine(reduction.combination, total, lane);
            }
            moved[position(reduction.phi)] = total;
        }
        self.ins().jump(join, &arguments(&moved));
        self.begin(skip);
        self.ins().jump(join, &arguments(first));
        self.begin(join);
        first.iter().map(|_| self.add_parameter(join, I32)).collect()
    }

    fn combine(&mut self, combination: Combination, a: Ssa, b: Ssa) -> Ssa {
        match combination {
            Combination::WrappingSum | Combination::SmallSum => self.ins().iadd(a, b),
            Combination::And => self.ins().band(a, b),
            Combination::Or => self.ins().bor(a, b),
            Combination::Xor => self.ins().bxor(a, b),
            Combination::Min => self.ins().smin(a, b),
            Combination::Max => self.ins().smax(a, b),
        }
    }

    fn term(&mut self, entry: &mut Entry<'_>, term: Term) -> Ssa {
        if let Some(&(_, value)) = entry.terms.iter().find(|(known, _)| *known == term) {
            return value;
        }
        let int = match term {
            Term::Value(node) => self.value(node, Rep::Int32),
            Term::TypedLength(array) => self.length_in_buffer(array),
            Term::Capacity(store) => {
                let store = self.value(store, Rep::Tagged);
                self.load(I32, (store, Store::CAPACITY_OFFSET))
            }
        };
        let value = self.ins().sextend(I64, int);
        entry.terms.push((term, value));
        value
    }

    /// Its value in the first turn, as an int64.
    fn at_entry(&mut self, entry: &mut Entry<'_>, affine: &Affine) -> Ssa {
        let mut sum = self.int(I64, 0);
        for &(term, factor) in &affine.terms {
            let value = self.term(entry, term);
            let multiple = self.ins().imul_imm_s(value, factor.abs());
            sum = if factor < 0 { self.ins().isub(sum, multiple) } else { self.ins().iadd(sum, multiple) };
        }
        self.ins().iadd_imm_s(sum, affine.constant)
    }

    /// How many turns the rounds may take. It is at least one round's worth, or this goes to `skip`.
    fn safe_turns(&mut self, entry: &mut Entry<'_>, skip: Block) -> Ssa {
        let (plan, mut turns) = (entry.plan, self.int(I64, i32::MAX.into()));
        for limit in &plan.limits {
            let value = self.at_entry(entry, limit);
            let least_room = if limit.stride == 1 { plan.width as i64 } else { 1 };
            let is_too_near = self.compare(IntCC::SignedGreaterThan, value, -least_room);
            self.jump_if(is_too_near, skip);
            if limit.stride == 1 {
                let room = self.ins().ineg(value);
                turns = self.ins().smin(turns, room);
            }
        }
        let turns = self.ins().band_imm_s(turns, -(plan.width as i64));
        for stream in &plan.streams {
            let start = match stream.element {
                Element::Typed(_) => self.typed_data(stream.array),
                Element::Smi | Element::Double => {
                    let store = self.value(stream.array, Rep::Tagged);
                    self.ins().iadd_imm_s(store, i64::from(Store::SLOTS_OFFSET))
                }
            };
            let index = self.at_entry(entry, &stream.index);
            let offset = self.ins().imul_imm_s(index, stream.element.size() as i64);
            let address = self.ins().iadd(start, offset);
            entry.addresses.push(address);
        }
        for hazard in &plan.hazards {
            let overlaps = self.overlaps(entry, hazard, turns);
            self.jump_if(overlaps, skip);
        }
        turns
    }

    /// Whether the other stream starts less than `behind` bytes before the written one, or less than `ahead` after it.
    fn overlaps(&mut self, entry: &Entry<'_>, hazard: &Hazard, turns: Ssa) -> Ssa {
        let [written, other] = [hazard.written, hazard.other].map(|index| &entry.plan.streams[index]);
        let (size, other_size) = (written.element.size() as i64, other.element.size() as i64);
        let (behind, ahead) = if other.index.stride == 0 {
            (self.int(I64, other_size), self.ins().imul_imm_s(turns, size))
        } else if size == other_size {
            // They keep their distance, so only a round's worth matters.
            let round = entry.plan.width as i64 * size;
            (self.int(I64, round), self.int(I64, if hazard.is_read_first { 0 } else { round }))
        } else {
            (self.ins().imul_imm_s(turns, other_size), self.ins().imul_imm_s(turns, size))
        };
        let mut lead = self.ins().isub(entry.addresses[hazard.other], entry.addresses[hazard.written]);
        if entry.plan.direction < 0 {
            // In the mirror, an element starts at its end.
            let back = self.ins().ineg(lead);
            lead = self.ins().iadd_imm_s(back, size - other_size);
        }
        let (shifted, span) = (self.ins().iadd(lead, behind), self.ins().iadd(behind, ahead));
        let (shifted, span) = (self.ins().iadd_imm_s(shifted, -1), self.ins().iadd_imm_s(span, -1));
        self.ins().icmp(IntCC::UnsignedLessThan, shifted, span)
    }

    /// The loop. Gives the turns that it took, and each reduction's parts.
    fn rounds(&mut self, entry: &mut Entry<'_>, turns: Ssa, starts: &[Ssa], skip: Block) -> (Ssa, Vec<Ssa>) {
        let plan = entry.plan;
        let needed = plan.needed_by(plan.effects().chain(plan.reductions.iter().map(|reduction| reduction.next)));
        let fixed = self.fixed_steps(entry, &needed);
        let (fixed_stops, stops): (Vec<_>, Vec<_>) = plan.stops.iter().partition(|&&stop| fixed[stop].is_some());
        let masks: Vec<Ssa> = fixed_stops.into_iter().flat_map(|stop: usize| fixed[stop].clone()).flatten().collect();
        if let Some(must_stop) = self.any_lane(&masks) {
            self.jump_if(must_stop, skip);
        }
        let mut state = vec![self.int(I64, 0)];
        for (reduction, &start) in plan.reductions.iter().zip(starts) {
            // The start is combined with the parts at the end, so it may be in them only if twice is as good as once.
            let counts =
                matches!(reduction.combination, Combination::WrappingSum | Combination::SmallSum | Combination::Xor);
            let first = if counts { self.int(I32, 0) } else { start };
            state.push(self.ins().splat(I32X4, first));
        }
        let (header, done) = (self.new_block(), self.new_block());
        self.ins().jump(header, &arguments(&state));
        self.begin(header);
        let before: Vec<Ssa> = state.iter().map(|&value| self.add_parameter(header, self.type_of(value))).collect();

        let mut round = steps::Round::new(before[0], before[1..].to_vec());
        let mut groups = Vec::new();
        for group in 0..plan.width / GROUP {
            let values = self.group(entry, &mut round, group, &needed, &fixed);
            round.stops.extend(stops.iter().flat_map(|&stop: &usize| values[stop].clone()));
            round.parts = plan.reductions.iter().map(|reduction| values[reduction.next][0]).collect();
            groups.push(values);
        }
        if let Some(must_stop) = self.any_lane(&round.stops) {
            let stores = self.new_block();
            self.ins().brif(must_stop, done, &arguments(&before), stores, &[]);
            self.begin(stores);
        }
        for (index, stream) in plan.streams.iter().enumerate() {
            if let Some(stored) = stream.stored {
                let (address, lanes) =
                    (self.stream_address(entry, index, round.turn), groups.iter().map(|it| &it[stored]));
                self.store_lanes(stream.element, address, &lanes.flatten().copied().collect::<Vec<Ssa>>());
            }
        }
        let turn = self.ins().iadd_imm_s(round.turn, plan.width as i64);
        let after = arguments(&[&[turn], &round.parts[..]].concat());
        let goes_on = self.ins().icmp(IntCC::SignedLessThan, turn, turns);
        self.ins().brif(goes_on, header, &after, done, &after);
        self.begin(done);
        let last: Vec<Ssa> = state.iter().map(|&value| self.add_parameter(done, self.type_of(value))).collect();
        (last[0], last[1..].to_vec())
    }

    /// That of a moving stream's first lane.
    fn stream_address(&mut self, entry: &Entry<'_>, stream: usize, turn: Ssa) -> Ssa {
        let (first, size) = (entry.addresses[stream], entry.plan.streams[stream].element.size());
        let offset = self.ins().ishl_imm_u(turn, i64::from(size.ilog2()));
        if entry.plan.direction > 0 {
            return self.ins().iadd(first, offset);
        }
        let lowest = self.ins().iadd_imm_s(first, -(((entry.plan.width - 1) * size) as i64));
        self.ins().isub(lowest, offset)
    }

    /// Whether any bit of these vectors is set, unless there are none.
    fn any_lane(&mut self, masks: &[Ssa]) -> Option<Ssa> {
        let masks: Vec<Ssa> = masks.iter().map(|&mask| self.reinterpret(I32X4, mask)).collect();
        let all = masks.into_iter().reduce(|a, b| self.ins().bor(a, b))?;
        Some(self.ins().vany_true(all))
    }
}
