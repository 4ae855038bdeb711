//! Reading the text, and testing what was read against a class.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I8, I32, I64};
use cranelift_codegen::ir::{Block, InstBuilder, MemFlagsData, Value};
use fanjet_runtime::regexp::peek::Peek;
use fanjet_runtime::regexp::program::ClassId;
use fanjet_runtime::regexp::set::Set;

use super::generator::Generator;

const LAST_LATIN1: u32 = 0xFF;
const LAST_UNIT: u32 = 0xFFFF;
const LAST_CODE_POINT: u32 = 0x10_FFFF;
const LEAD: i64 = 0xD800;
const TRAIL: i64 = 0xDC00;

/// The least code from which on, up to `most`, the set has all or none.
fn uniform_from(set: &Set, most: u32) -> u32 {
    match set.ranges().last() {
        Some(&(first, last)) if last >= most => first,
        Some(&(_, last)) => last + 1,
        None => 0,
    }
}

pub fn needs_bitmap(set: &Set) -> bool {
    set.ranges().len() > 1 && uniform_from(set, LAST_CODE_POINT) > Peek::WIDE
}

/// The lead surrogate that all of a set's members share, if there is one, and their trails.
fn as_pairs(set: &Set) -> Option<(u32, Set)> {
    let (first, last) = (set.ranges().first()?.0, set.ranges().last()?.1);
    let trail = |code: u32| TRAIL as u32 + code % 0x400;
    (first > LAST_UNIT && first / 0x400 == last / 0x400).then(|| {
        let trails = set.ranges().iter().map(|&(first, last)| trail(first)..=trail(last)).collect();
        (LEAD as u32 + (first - 0x1_0000) / 0x400, trails)
    })
}

impl Generator<'_> {
    /// The unit at an offset from a position, which the caller knows to be in the text.
    pub fn unit(&mut self, position: Value, offset: i32) -> Value {
        if !self.is_wide {
            let address = self.add(self.text, position);
            return self.ins().uload8(I64, MemFlagsData::trusted(), address, offset);
        }
        let bytes = self.ins().ishl_imm_u(position, 1);
        let address = self.add(self.text, bytes);
        self.ins().uload16(I64, MemFlagsData::trusted(), address, 2 * offset)
    }

    /// The unit after the position or before it. If there is none, this leaves.
    pub fn adjacent_unit(&mut self, is_before: bool, at_edge: Block) -> Value {
        let (here, length) = (self.here(), self.length);
        let has_unit = if is_before { here } else { self.ins().icmp(IntCC::UnsignedLessThan, here, length) };
        self.require(has_unit, at_edge);
        self.unit(here, if is_before { -1 } else { 0 })
    }

    fn is_between(&mut self, code: Value, first: i64, last: i64) -> Value {
        if first == last {
            return self.ins().icmp_imm_s(IntCC::Equal, code, first);
        }
        let above = self.ins().iadd_imm_s(code, -first);
        self.ins().icmp_imm_s(IntCC::UnsignedLessThanOrEqual, above, last - first)
    }

    fn is_surrogate(&mut self, unit: Value, kind: i64) -> Value {
        self.is_between(unit, kind, kind + 0x3FF)
    }

    /// Leaves if the position is inside a surrogate pair, and the pattern reads those as one.
    pub fn avoid_splitting_pair(&mut self, inside: Block) {
        if !self.is_wide || !self.program.is_unicode {
            return;
        }
        let outside = self.builder.create_block();
        let after = self.adjacent_unit(false, outside);
        let is_trail = self.is_surrogate(after, TRAIL);
        self.require(is_trail, outside);
        let before = self.adjacent_unit(true, outside);
        let is_lead = self.is_surrogate(before, LEAD);
        self.branch(is_lead, inside, outside);
        self.builder.switch_to_block(outside);
    }

    /// Moves over one member of a class. If there is none, this leaves with the position as it was.
    pub fn consume(&mut self, class: ClassId, reads_pairs: bool, is_backward: bool, otherwise: Block) {
        let direction = if is_backward { -1 } else { 1 };
        if self.is_wide
            && reads_pairs
            && let Some((lead, trails)) = as_pairs(&self.program.class(class).set)
        {
            return self.consume_pair(lead, &trails, direction, otherwise);
        }
        let near = self.adjacent_unit(is_backward, otherwise);
        if !self.is_wide || !reads_pairs {
            self.require_member(class, near, otherwise);
            self.advance(direction);
            return;
        }
        let (here, length) = (self.here(), self.length);
        let (alone, done) = (self.builder.create_block(), self.builder.create_block());
        let opens_pair = self.is_surrogate(near, if is_backward { TRAIL } else { LEAD });
        self.require(opens_pair, alone);
        let beyond = self.ins().iadd_imm_s(here, 2 * direction);
        let fits = self.ins().icmp(IntCC::UnsignedLessThanOrEqual, beyond, length);
        self.require(fits, alone);
        let far = self.unit(here, if is_backward { -2 } else { 1 });
        let closes_pair = self.is_surrogate(far, if is_backward { LEAD } else { TRAIL });
        self.require(closes_pair, alone);
        let (lead, trail) = if is_backward { (far, near) } else { (near, far) };
        let high = self.ins().ishl_imm_u(lead, 10);
        let sum = self.add(high, trail);
        let code = self.ins().iadd_imm_s(sum, 0x1_0000 - (LEAD << 10) - TRAIL);
        let is_member = self.is_in(&self.program.class(class).set, code, LAST_CODE_POINT);
        self.require(is_member, otherwise);
        self.move_to(beyond);
        self.jump(done);

        self.builder.switch_to_block(alone);
        self.require_member(class, near, otherwise);
        self.advance(direction);
        self.jump(done);
        self.builder.switch_to_block(done);
    }

    fn consume_pair(&mut self, lead: u32, trails: &Set, direction: i64, otherwise: Block) {
        let (here, length) = (self.here(), self.length);
        let beyond = self.ins().iadd_imm_s(here, 2 * direction);
        let fits = self.ins().icmp(IntCC::UnsignedLessThanOrEqual, beyond, length);
        self.require(fits, otherwise);
        let first = if direction < 0 { beyond } else { here };
        // The trail tells more, so it goes first.
        for (offset, set) in [(1, trails), (0, &Set::between(lead, lead))] {
            let unit = self.unit(first, offset);
            let is_member = self.is_in(set, unit, LAST_UNIT);
            self.require(is_member, otherwise);
        }
        self.move_to(beyond);
    }

    pub fn require_member(&mut self, class: ClassId, unit: Value, otherwise: Block) {
        let most = if self.is_wide { LAST_UNIT } else { LAST_LATIN1 };
        let is_member = self.is_in(&self.program.class(class).set, unit, most);
        self.require(is_member, otherwise);
    }

    /// Ends the block.
    pub fn branch_on_peek(&mut self, peek: Peek, yes: Block, no: Block) {
        if peek == Peek::ALL {
            return self.jump(yes);
        }
        let unit = self.adjacent_unit(false, if peek.has(Peek::END) { yes } else { no });
        let is_wanted = self.unit_fits(peek, unit);
        self.branch(is_wanted, yes, no);
    }

    pub fn unit_fits(&mut self, peek: Peek, unit: Value) -> Value {
        let symbols = peek.symbols().filter(|&symbol| symbol != Peek::END);
        let set = symbols.map(|symbol| symbol..=if symbol == Peek::WIDE { LAST_UNIT } else { symbol }).collect();
        self.is_in(&set, unit, if self.is_wide { LAST_UNIT } else { LAST_LATIN1 })
    }

    /// Not zero if a code that is at most `most` is in the set.
    fn is_in(&mut self, set: &Set, code: Value, most: u32) -> Value {
        let possible = Set::between(0, most);
        let (set, others) = (set.intersection(&possible), possible.difference(set));
        let uniform = uniform_from(&set, most);
        match (set.ranges(), others.ranges()) {
            ([], _) => self.ins().iconst(I8, 0),
            (_, []) => self.ins().iconst(I8, 1),
            (&[(first, last)], _) => self.is_between(code, first.into(), last.into()),
            (_, &[(first, last)]) => {
                let above = self.ins().iadd_imm_s(code, -i64::from(first));
                self.ins().icmp_imm_s(IntCC::UnsignedGreaterThan, above, i64::from(last - first))
            }
            // As the two cases of a letter do.
            (&[(a, a_last), (b, b_last)], _) if a == a_last && b == b_last && (a ^ b).is_power_of_two() => {
                let merged = self.ins().bor_imm_u(code, i64::from(a ^ b));
                self.ins().icmp_imm_s(IntCC::Equal, merged, i64::from(b))
            }
            _ if uniform <= Peek::WIDE => {
                let table =
                    self.table(&set, most, |set| (0..=Peek::WIDE).map(|code| set.contains(code).into()).collect());
                let index = self.clamp(code, most, Peek::WIDE);
                self.byte_at(table, index)
            }
            (&[(first, _), .., (_, last)], _) if last - first < 63 => {
                let bits = set.iter().flatten().fold(0, |bits, code| bits | 1 << (code - first));
                let (bits, above) = (self.ins().iconst(I64, bits), self.ins().iadd_imm_s(code, -i64::from(first)));
                let index = self.clamp(above, u32::MAX, 63);
                let shifted = self.ins().ushr(bits, index);
                self.ins().band_imm_u(shifted, 1)
            }
            _ => {
                let table = self.table(&set, most, |set| bitmap(set, uniform));
                let index = self.clamp(code, most, uniform);
                let (byte_index, bit_index) = (self.ins().ushr_imm_u(index, 3), self.ins().band_imm_u(index, 7));
                let byte = self.byte_at(table, byte_index);
                let shifted = self.ins().ushr(byte, bit_index);
                self.ins().band_imm_u(shifted, 1)
            }
        }
    }

    pub fn clamp(&mut self, code: Value, most: u32, limit: u32) -> Value {
        if most <= limit {
            return code;
        }
        let limit = self.ins().iconst(I64, i64::from(limit));
        self.ins().umin(code, limit)
    }

    /// The address of a set's table. The kind of table follows from the set and the greatest code.
    fn table(&mut self, set: &Set, most: u32, make: impl FnOnce(&Set) -> Box<[u8]>) -> usize {
        let key = (set.clone(), most);
        if let Some(&address) = self.table_addresses.get(&key) {
            return address;
        }
        let address = self.keep(make(set));
        self.table_addresses.insert(key, address);
        address
    }

    pub fn keep(&mut self, table: Box<[u8]>) -> usize {
        let address = table.as_ptr() as usize;
        self.tables.push(table);
        address
    }

    pub fn byte_at(&mut self, table: usize, index: Value) -> Value {
        let base = self.ins().iconst(I64, table as i64);
        let address = self.add(base, index);
        self.ins().uload8(I32, MemFlagsData::trusted(), address, 0)
    }
}

/// A bit for each code up to `last`.
fn bitmap(set: &Set, last: u32) -> Box<[u8]> {
    let mut bytes = vec![0; last as usize / 8 + 1];
    for code in set.iter().flatten().take_while(|&code| code <= last) {
        bytes[code as usize / 8] |= 1 << (code % 8);
    }
    bytes.into()
}
