//! Searches that run no JavaScript: in an array, in dictionary elements, for a map's keys, and in the
//! megamorphic cache. This is all that machine code knows of handlers.

use cranelift_codegen::ir::MemFlagsData;
use cranelift_codegen::ir::types::I64X2;
use fanjet_runtime::feedback::{Action, MegamorphicCache, MegamorphicEntry};
use fanjet_runtime::heap::OWNED_OFFSET;
use fanjet_runtime::object::{Map, Object, Stamp, Store};

use super::prelude::*;

impl Lowering<'_> {
    /// The result of `search`, or `missing` if that jumps to the block that it is given.
    fn found_or(&mut self, missing: Ssa, search: impl FnOnce(&mut Self, Block) -> Ssa) -> Ssa {
        let (give_up, join) = (self.new_block(), self.new_block());
        let found = search(self, give_up);
        self.ins().jump(join, &[found.into()]);
        self.begin(give_up);
        self.ins().jump(join, &[missing.into()]);
        self.begin(join);
        self.add_parameter(join, self.type_of(missing))
    }

    fn jump_if_different(&mut self, a: Ssa, b: Ssa, target: Block) {
        let differs = self.ins().icmp(IntCC::NotEqual, a, b);
        self.jump_if(differs, target);
    }

    fn jump_unless_stamp_holds(&mut self, (base, offset): (Ssa, i32), target: Block) {
        let cell = self.load(I64, (base, offset + Stamp::CELL_OFFSET));
        let (then, now) = (self.load(I32, (base, offset + Stamp::VERSION_OFFSET)), self.load(I32, (cell, 0)));
        self.jump_if_different(then, now, target);
    }

    pub fn find_identical(&mut self, node: NodeId, store: Ssa) -> Ssa {
        let (length, wanted) = (self.input(node, 1, Rep::Int32), self.input(node, 2, Rep::Tagged));
        let missing = self.int(I32, -1);
        self.found_or(missing, |this, give_up| {
            let (header, done) = (this.new_block(), this.new_block());
            let skipped = this.skip_different(store, length, wanted);
            let before = this.ins().iadd_imm_s(skipped, -1);
            this.ins().jump(header, &[before.into()]);
            this.begin(header);
            let before = this.add_parameter(header, I32);
            let index = this.ins().iadd_imm_s(before, 1);
            let at_end = this.ins().icmp(IntCC::Equal, index, length);
            this.jump_if(at_end, give_up);
            let slot = this.indexed(store, index, 8);
            let element = this.load(I64, (slot, Store::SLOTS_OFFSET));
            let matches = this.ins().icmp(IntCC::Equal, element, wanted);
            this.ins().brif(matches, done, &[], header, &[index.into()]);
            this.begin(done);
            index
        })
    }

    /// How many of the first elements differ from `wanted`, found eight at a time.
    fn skip_different(&mut self, store: Ssa, length: Ssa, wanted: Ssa) -> Ssa {
        let (header, done, zero) = (self.new_block(), self.new_block(), self.int(I32, 0));
        let (end, wanted) = (self.ins().band_imm_s(length, -8), self.ins().splat(I64X2, wanted));
        self.ins().jump(header, &[zero.into()]);
        self.begin(header);
        let index = self.add_parameter(header, I32);
        let at_end = self.ins().icmp(IntCC::Equal, index, end);
        self.jump_if(at_end, done);
        let (slots, flags) = (self.indexed(store, index, 8), MemFlagsData::new().with_notrap());
        let [a, b, c, d] = [0, 16, 32, 48].map(|offset| {
            let pair = self.ins().load(I64X2, flags, slots, Store::SLOTS_OFFSET + offset);
            self.ins().icmp(IntCC::Equal, pair, wanted)
        });
        let all = [b, c, d].into_iter().fold(a, |all, more| self.ins().bor(all, more));
        let (matches, next) = (self.ins().vany_true(all), self.ins().iadd_imm_s(index, 8));
        self.ins().brif(matches, done, &[], header, &[next.into()]);
        self.begin(done);
        index
    }

    pub fn load_own_keys(&mut self, object: Ssa) -> Ssa {
        let undefined = self.tagged(Value::UNDEFINED);
        self.found_or(undefined, |this, give_up| {
            let (elements, none) =
                (this.load(I64, (object, Object::ELEMENTS_OFFSET)), this.tagged(this.environment.vm.empty_store));
            this.jump_if_different(elements, none, give_up);
            let map = this.map_of(object);
            this.jump_unless_stamp_holds((map, OWNED_OFFSET as i32 + Map::KEYS_STAMP_OFFSET), give_up);
            this.load(I64, (map, OWNED_OFFSET as i32 + Map::OWN_KEYS_OFFSET))
        })
    }

    /// A data property of the node's first value from the megamorphic cache, or else what `slowly` gives.
    pub fn get_by_cache(&mut self, id: NodeId, key: Ssa, slowly: impl FnOnce(&mut Self) -> Ssa) -> Ssa {
        let (object, join) = (self.input(id, 0, Rep::Tagged), self.new_block());
        let miss = self.aside(|this, _| {
            let result = slowly(this);
            this.ins().jump(join, &[result.into()]);
        });
        if !self.input_type(id, 0).within(Kinds::HEAP_OBJECT) {
            let not_heap_object = self.is_not_heap_object(object);
            self.jump_if(not_heap_object, miss);
        }
        let map = self.load(I32, (object, 0));
        let low_bits = self.ins().ireduce(I32, key);
        let hash = self.ins().bxor(map, low_bits);
        let hash = self.ins().ushr_imm_u(hash, i64::from(MegamorphicCache::HASH_SHIFT));
        let index = self.ins().band_imm_u(hash, MegamorphicCache::ENTRIES as i64 - 1);
        let table = self.word(self.environment.vm.interpreter.loads.address());
        let position = self.ins().imul_imm_u(index, (MegamorphicEntry::SIZE / 8) as i64);
        let entry = self.indexed(table, position, 8);
        let cached_key = self.load(I64, (entry, MegamorphicEntry::KEY_OFFSET));
        self.jump_if_different(cached_key, key, miss);
        let cached_map = self.load(I32, (entry, MegamorphicEntry::MAP_OFFSET));
        self.jump_if_different(cached_map, map, miss);

        let action = self.load(I8, (entry, MegamorphicEntry::ACTION_OFFSET));
        let is_own = self.compare(IntCC::UnsignedLessThanOrEqual, action, Action::Outside as i64);
        let own = |this: &mut Self| {
            let outside = this.load(I64, (object, Object::OUTSIDE_OFFSET));
            let is_inline = this.compare(IntCC::Equal, action, Action::Inline as i64);
            let holder = this.ins().select(is_inline, object, outside);
            let offset = this.load(I32, (entry, MegamorphicEntry::FIELD_OFFSET));
            this.indexed(holder, offset, 1)
        };
        let address = self.choose(is_own, own, |this| {
            let inherited = this.compare(IntCC::Equal, action, Action::Prototype as i64);
            this.jump_unless(inherited, miss);
            this.jump_unless_stamp_holds((entry, MegamorphicEntry::STAMP_OFFSET), miss);
            this.load(I64, (entry, MegamorphicEntry::TARGET_OFFSET))
        });
        let value = self.load(I64, (address, 0));
        self.ins().jump(join, &[value.into()]);
        self.begin(join);
        self.add_parameter(join, I64)
    }
}

const _: () = assert!(Action::Inline as u8 == 0 && Action::Outside as u8 == 1);
