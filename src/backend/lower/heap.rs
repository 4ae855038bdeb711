//! Allocation, fields and elements.

use std::mem::offset_of;

use cranelift_codegen::ir::BlockArg;
use fanjet_runtime::heap::{Barrier, CARD_SHIFT, FIRST_CARD, Header, OWNED_OFFSET, class_size, size_class};
use fanjet_runtime::object::{Map, Store};
use fanjet_runtime::string::JsString;

use super::emit::Address;
use super::prelude::*;
use super::values;
use crate::compiler::graph::memory::{Shape, Storage};

impl Lowering<'_> {
    pub fn heap_operation(&mut self, id: NodeId) -> Option<(Ssa, Rep)> {
        let node = &self.graph[id];
        match node.op {
            Op::Allocate(shape) => return Some((self.allocate(id, shape), Rep::Tagged)),
            Op::Random => return Some((self.call_helper(RuntimeFn::Random, &[], F64), Rep::Float64)),
            Op::StringFromCharCode => return Some((self.string_from_char_code(id), Rep::Tagged)),
            Op::LoadTyped(scalar, indexing) => return Some(self.load_typed(id, scalar, indexing)),
            _ => {}
        }
        let object = self.input(id, 0, Rep::Tagged);
        match node.op {
            Op::LoadField(access) => return Some(self.load_stored(access.storage, (object, access.offset))),
            Op::LoadElement(storage) => {
                let address = self.element_address(id, object);
                return Some(self.load_stored(storage, address));
            }
            Op::FindIdentical => return Some((self.find_identical(id, object), Rep::Int32)),
            Op::LoadTableEntry(offset) => {
                let index = self.input(id, 1, Rep::Int32);
                let index = self.ins().uextend(I64, index);
                let distance = self.ins().imul_imm_u(index, size_of::<fanjet_runtime::object::TableEntry>() as i64);
                let entry = self.ins().iadd(object, distance);
                return Some((self.load(I64, (entry, offset)), Rep::Tagged));
            }
            Op::LoadOwnKeys => return Some((self.load_own_keys(object), Rep::Tagged)),
            Op::LoadMap => return Some((self.map_of(object), Rep::Tagged)),
            Op::LoadPrototype => {
                let (prototype, null) = (self.prototype_or_zero(object), self.tagged(Value::NULL));
                return Some((self.ins().select(prototype, prototype, null), Rep::Tagged));
            }
            Op::StringLength => return Some((self.load(I32, (object, JsString::LENGTH_OFFSET)), Rep::Int32)),
            Op::CharCodeAt => return Some((self.char_code_at(id, object), Rep::Int32)),
            Op::TypeOf => return Some((self.call_helper(RuntimeFn::TypeOf, &[object], I64), Rep::Tagged)),
            Op::GrowElements => {
                let (store, index) = (self.input(id, 1, Rep::Tagged), self.input(id, 2, Rep::Int32));
                let capacity = self.load(I32, (store, Store::CAPACITY_OFFSET));
                let full = self.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, index, capacity);
                let grow = |this: &mut Self| this.call_preserving(RuntimeFn::GrowElements, &[object, index], I64);
                return Some((self.unless(full, grow, |_| store), Rep::Tagged));
            }
            Op::StoreField { access, barrier } => {
                let value = self.stored_form(node.value(1), access.storage);
                self.store(value, (object, access.offset));
                if barrier {
                    self.write_barrier(object, node.value(1), |this| {
                        let offset = this.word(access.offset as usize);
                        this.run_preserving(RuntimeFn::Remember, &[object, offset]);
                    });
                }
            }
            Op::StoreElement { storage, barrier } => {
                let (value, address) = (self.stored_form(node.value(2), storage), self.element_address(id, object));
                self.store(value, address);
                if barrier {
                    self.write_barrier(object, node.value(2), |this| this.remember_element(id, object));
                }
            }
            Op::StoreTyped(scalar, indexing) => self.store_typed(id, scalar, indexing),
            Op::StoreMap(map) => {
                let map = self.int(I32, (map.id() as i32).into());
                self.store(map, (object, 0));
            }
            Op::TransitionElementsKind { from, to } => {
                let map = self.load(I32, (object, 0));
                let matches = self.is_map(map, from);
                self.rarely(matches, |this| {
                    this.record_exit();
                    let to = this.tagged(to);
                    this.run_preserving(RuntimeFn::TransitionElements, &[object, to]);
                });
            }
            op => unreachable!("{op:?} is not scheduled"),
        }
        None
    }

    pub fn map_of(&mut self, object: Ssa) -> Ssa {
        let header = self.load(I64, (object, 0));
        self.ins().band_imm_u(header, Header::MAP_MASK as i64)
    }

    pub fn prototype_or_zero(&mut self, object: Ssa) -> Ssa {
        let map = self.map_of(object);
        self.load(I64, (map, (OWNED_OFFSET + offset_of!(Map, prototype)) as i32))
    }

    fn element_address(&mut self, node: NodeId, store: Ssa) -> Address {
        let index = self.input(node, 1, Rep::Int32);
        (self.indexed(store, index, 8), Store::SLOTS_OFFSET)
    }

    fn load_stored(&mut self, storage: Storage, address: Address) -> (Ssa, Rep) {
        let rep = storage.output_rep();
        if storage == Storage::Double {
            let tagged = self.load(I64, address);
            return (self.unbox_double(tagged), rep);
        }
        (self.load(values::type_of(rep), address), rep)
    }

    /// The bits that hold a node's value in this storage.
    fn stored_form(&mut self, node: NodeId, storage: Storage) -> Ssa {
        let is_hole = self.graph[node].constant() == Some(Value::HOLE);
        let is_float = self.graph[node].constant().is_none() && self.graph[node].rep == Rep::Float64;
        match storage {
            Storage::Length | Storage::Float64 | Storage::HoleyFloat64 => self.value(node, storage.output_rep()),
            Storage::Smi if !is_hole => {
                let int = self.value(node, Rep::Int32);
                self.box_int(int)
            }
            Storage::Double | Storage::Number if !is_hole && (is_float || storage == Storage::Double) => {
                let float = self.value(node, Rep::Float64);
                self.box_double(float)
            }
            _ => self.value(node, Rep::Tagged),
        }
    }

    /// Runs `remember` if `owner` asks for the barrier and `stored` is a heap object.
    fn write_barrier(&mut self, owner: Ssa, stored: NodeId, remember: impl FnOnce(&mut Self)) {
        let ty = self.graph[stored].ty;
        if !ty.maybe(Kinds::HEAP_OBJECT) || self.rep_of(stored) != Rep::Tagged {
            return;
        }
        let barrier = self.load(I8, (owner, Header::BARRIER_OFFSET));
        let asks = self.compare(IntCC::NotEqual, barrier, Barrier::None as i64);
        self.rarely(asks, |this| {
            if ty.within(Kinds::HEAP_OBJECT) {
                return remember(this);
            }
            let value = this.value(stored, Rep::Tagged);
            let not_heap_object = this.is_not_heap_object(value);
            let is_heap_object = this.not(not_heap_object);
            this.rarely(is_heap_object, remember);
        });
    }

    /// A large store asks at every write, so its cards are marked without a call.
    fn remember_element(&mut self, node: NodeId, store: Ssa) {
        let index = self.input(node, 1, Rep::Int32);
        let word = self.ins().iadd_imm_s(index, i64::from(Store::SLOTS_OFFSET / 8));
        let word = self.ins().uextend(I64, word);
        let barrier = self.load(I8, (store, Header::BARRIER_OFFSET));
        let (first_write, done) = (self.compare(IntCC::NotEqual, barrier, Barrier::Card as i64), self.new_block());
        let remember = self.aside(|this, _| {
            let offset = this.ins().imul_imm_u(word, 8);
            this.run_preserving(RuntimeFn::Remember, &[store, offset]);
            this.ins().jump(done, &[]);
        });
        self.jump_if(first_write, remember);
        let card = self.ins().ushr_imm_u(word, i64::from(CARD_SHIFT - 3));
        let (base, marked) = (self.ins().isub(store, card), self.int(I8, 1));
        self.store(marked, (base, FIRST_CARD));
        self.ins().jump(done, &[]);
        self.begin(done);
    }

    /// Room for heap objects in a row, last first. Each is a parameter of a block: if Cranelift saw that one is an
    /// offset from another, it might keep only that other, and the collector would miss the one.
    pub fn take_room(&mut self, class: usize, count: usize) -> Vec<Ssa> {
        let cursor_address = self.in_vm(|vm| &vm.heap.runs[class].cursor);
        let limit_address = self.in_vm(|vm| &vm.heap.runs[class].limit);
        let (cursor, limit) = (self.load(I64, cursor_address), self.load(I64, limit_address));
        let after = |this: &mut Self, first: Ssa, objects: usize| {
            this.ins().iadd_imm_s(first, (objects * class_size(class)) as i64)
        };
        let (next, join) = (after(self, cursor, count), self.new_block());
        let go_on = |this: &mut Self, first: Ssa| {
            let objects: Vec<BlockArg> = (0..count).rev().map(|index| after(this, first, index).into()).collect();
            this.ins().jump(join, &objects);
        };
        let refill = self.aside(|this, _| {
            let arguments = [class, count].map(|number| this.word(number));
            let first = this.call_preserving(RuntimeFn::Allocate, &arguments, I64);
            go_on(this, first);
        });
        let used_up = self.ins().icmp(IntCC::UnsignedGreaterThan, next, limit);
        self.jump_if(used_up, refill);
        self.store(next, cursor_address);
        go_on(self, cursor);
        self.begin(join);
        (0..count).map(|_| self.add_parameter(join, I64)).collect()
    }

    fn allocate(&mut self, node: NodeId, shape: Shape) -> Ssa {
        if let count @ 1.. = self.graph[node].group_size {
            let class = size_class(shape.size()).expect("code allocates no large object");
            self.spare_room = self.take_room(class, count.into());
        }
        let object = self.spare_room.pop().expect("an earlier allocation took room for a folded one");
        let header = self.word(shape.header() as usize);
        self.store(header, (object, 0));
        for (index, &field) in self.graph[node].values().iter().enumerate() {
            let mut value = self.stored_form(field, shape.storage(index));
            if let (Shape::Array(_, site), Storage::Length) = (shape, shape.storage(index)) {
                let length = self.ins().uextend(I64, value);
                value = self.ins().bor_imm_u(length, i64::from(site) << 32);
            }
            self.store(value, (object, 8 + 8 * index as i32));
        }
        object
    }
}
