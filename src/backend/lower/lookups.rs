//! Searches that run no JavaScript: in an array, in dictionary elements, and for a map's keys.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{Block, InstBuilder, Value as Ssa};
use fanjet_runtime::heap::OWNED_OFFSET;
use fanjet_runtime::object::{Map, Object, Store, Table, TableEntry};
use fanjet_runtime::value::Value;

use super::Lowering;
use crate::compiler::graph::NodeId;
use crate::compiler::graph::memory::Rep;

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

    pub fn find_identical(&mut self, node: NodeId, store: Ssa) -> Ssa {
        let (length, wanted) = (self.input(node, 1, Rep::Int32), self.input(node, 2, Rep::Tagged));
        let missing = self.int(I32, -1);
        self.found_or(missing, |this, give_up| {
            let (header, done) = (this.new_block(), this.new_block());
            this.ins().jump(header, &[missing.into()]);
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

    pub fn load_entry(&mut self, node: NodeId, table: Ssa) -> Ssa {
        let (index, hole) = (self.input(node, 1, Rep::Int32), self.tagged(Value::HOLE));
        self.found_or(hole, |this, give_up| {
            let is_empty = this.is_value(table, this.environment.vm.empty_store);
            this.jump_if(is_empty, give_up);
            let used = this.load(I32, (table, Table::USED_OFFSET));
            let beyond = this.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, index, used);
            this.jump_if(beyond, give_up);
            let position = this.ins().uextend(I64, index);
            let offset = this.ins().imul_imm_u(position, size_of::<TableEntry>() as i64);
            let entry = this.ins().iadd(table, offset);
            let (key, wanted) = (this.load(I64, (entry, Table::FIRST_KEY_OFFSET)), this.box_int(index));
            this.jump_if_different(key, wanted, give_up);
            let link = this.load(I64, (entry, Table::FIRST_LINK_OFFSET));
            let is_accessor = this.has_bits(link, Table::ACCESSOR_BIT);
            this.jump_if(is_accessor, give_up);
            this.load(I64, (entry, Table::FIRST_VALUE_OFFSET))
        })
    }

    pub fn load_own_keys(&mut self, object: Ssa) -> Ssa {
        let undefined = self.tagged(Value::UNDEFINED);
        self.found_or(undefined, |this, give_up| {
            let (elements, none) =
                (this.load(I64, (object, Object::ELEMENTS_OFFSET)), this.tagged(this.environment.vm.empty_store));
            this.jump_if_different(elements, none, give_up);
            let (map, epoch) = (this.map_of(object), this.in_vm(|vm| &vm.prototype_epoch));
            let (listed, now) =
                (this.load(I32, (map, OWNED_OFFSET as i32 + Map::KEYS_EPOCH_OFFSET)), this.load(I32, epoch));
            this.jump_if_different(listed, now, give_up);
            this.load(I64, (map, OWNED_OFFSET as i32 + Map::OWN_KEYS_OFFSET))
        })
    }
}
