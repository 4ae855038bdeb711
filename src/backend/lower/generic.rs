//! Generic operators: calls of the runtime, some after a look in the megamorphic cache.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I8, I32, I64};
use cranelift_codegen::ir::{InstBuilder, Value as Ssa};
use fanjet_runtime::feedback::{Action, MegamorphicCache, MegamorphicEntry};
use fanjet_runtime::intrinsics::RuntimeFn;
use fanjet_runtime::key::Key;
use fanjet_runtime::object::{ElementsKind, Object};

use super::Lowering;
use crate::backend::helpers::Helper;
use crate::compiler::graph::NodeId;
use crate::compiler::graph::memory::Rep;
use crate::compiler::graph::op::Generic;
use crate::compiler::graph::types::Kinds;

impl Lowering<'_> {
    pub fn generic(&mut self, id: NodeId, generic: Generic) -> Ssa {
        match generic {
            _ if !self.graph[id].values().first().is_some_and(|&first| self.graph[first].ty.maybe(Kinds::OBJECT)) => {
                self.call_generic(id, generic)
            }
            Generic::GetNamed(key) => {
                let key = self.tagged(key.raw());
                self.get_by_cache(id, generic, key)
            }
            // Only a value that is a name already can match an entry.
            Generic::GetKeyed if self.input_type(id, 1).maybe(Kinds::STRING) => {
                let key = self.input(id, 1, Rep::Tagged);
                self.get_by_cache(id, generic, key)
            }
            _ => self.call_generic(id, generic),
        }
    }

    /// A helper takes the node's values, in registers or as a list, and then the operator's constants.
    fn call_generic(&mut self, id: NodeId, generic: Generic) -> Ssa {
        let raw = |key: Key| key.raw().bits() as usize;
        let array =
            |kind: ElementsKind, site: u32| vec![kind.fast_index().expect("sites have fast kinds"), site as usize];
        let mut arguments = self.tagged_inputs(id);
        let (helper, constants) = match generic {
            Generic::Binary(op) => (Helper::Binary, vec![op as usize]),
            Generic::Compare(op) => (Helper::Compare, vec![op as usize]),
            Generic::ToNumber => (Helper::ToNumber, vec![]),
            Generic::ToString => (Helper::ToString, vec![]),
            Generic::Concat => (Helper::Concat, vec![]),
            Generic::CoerceThis => (Helper::CoerceThis, vec![]),
            Generic::GetNamed(key) => (Helper::GetNamed, vec![raw(key)]),
            Generic::SetNamed { key, strict } => (Helper::SetNamed, vec![raw(key), strict.into()]),
            Generic::GetKeyed => (Helper::GetKeyed, vec![]),
            Generic::HasKeyed => (Helper::HasKeyed, vec![]),
            Generic::SetKeyed { strict } => (Helper::SetKeyed, vec![strict.into()]),
            Generic::DefineKeyed => (Helper::DefineKeyed, vec![]),
            Generic::InstanceOf => (Helper::InstanceOf, vec![]),
            Generic::LoadGlobal { key, or_undefined } => (Helper::LoadGlobal, vec![raw(key), or_undefined.into()]),
            Generic::StoreGlobal { key, strict } => (Helper::StoreGlobal, vec![raw(key), strict.into()]),
            Generic::StoreCell => (Helper::StoreCell, vec![]),
            Generic::Construct => (Helper::Construct, vec![]),
            Generic::CallList => (Helper::CallList, vec![]),
            Generic::ConstructList => (Helper::ConstructList, vec![]),
            Generic::CreateArray { kind, site } => (Helper::CreateArray, array(kind, site)),
            Generic::CopyArray { kind, site } => (Helper::CopyArray, array(kind, site)),
            Generic::NewArray { kind, site } => (Helper::NewArray, array(kind, site)),
            Generic::NewContext { slots } => (Helper::NewContext, vec![slots as usize]),
            Generic::CloneContext => (Helper::CloneContext, vec![]),
            Generic::CreateClosure(cell) => (Helper::CreateClosure, vec![cell.address()]),
            Generic::StoreOfArguments => (Helper::StoreOfArguments, vec![]),
            Generic::CreateRest { skip } => (Helper::CreateRest, vec![skip.into()]),
            Generic::Runtime(RuntimeFn::DeoptimizeNow) => {
                // Its argument may be an inlined function, whose own code is not what is running.
                arguments.clear();
                (Helper::DeoptimizeNow, vec![std::ptr::from_ref(self.environment.validity) as usize])
            }
            Generic::Runtime(function) => (Helper::Runtime, vec![function as usize]),
            Generic::ThrowUninitialized => (Helper::ThrowUninitialized, vec![]),
            Generic::Throw { again } => (Helper::Throw, vec![again.into()]),
        };
        match helper {
            Helper::Construct | Helper::CreateArray | Helper::Runtime => {
                arguments = vec![self.fill_buffer(0, &arguments), self.word(arguments.len())];
            }
            Helper::StoreOfArguments | Helper::CreateRest => arguments = vec![self.received_arguments()],
            _ => {}
        }
        arguments.extend(constants.into_iter().map(|constant| self.word(constant)));
        let realm = self.realm(id);
        let result = self.call_in_realm(helper, realm, &arguments);
        self.after_call(id, result);
        result
    }

    /// Probes the megamorphic cache for a data property before it calls the runtime.
    fn get_by_cache(&mut self, id: NodeId, generic: Generic, key: Ssa) -> Ssa {
        let (object, join) = (self.input(id, 0, Rep::Tagged), self.new_block());
        let miss = self.aside(|this, _| {
            let result = this.call_generic(id, generic);
            this.ins().jump(join, &[result.into()]);
        });
        if !self.input_type(id, 0).within(Kinds::CELL) {
            let not_cell = self.is_not_cell(object);
            self.jump_if(not_cell, miss);
        }
        let map = self.load(I32, (object, 0));
        let low_bits = self.ins().ireduce(I32, key);
        let hash = self.ins().bxor(map, low_bits);
        let hash = self.ins().ushr_imm_u(hash, i64::from(MegamorphicCache::HASH_SHIFT));
        let index = self.ins().band_imm_u(hash, MegamorphicCache::ENTRIES as i64 - 1);
        let table = self.word(self.environment.vm.interpreter.loads.address());
        let entry = self.indexed(table, index, MegamorphicEntry::SIZE);
        let require_equal = |this: &mut Self, offset: i32, expected: Ssa| {
            let actual = this.load(this.type_of(expected), (entry, offset));
            let differs = this.ins().icmp(IntCC::NotEqual, actual, expected);
            this.jump_if(differs, miss);
        };
        require_equal(self, MegamorphicEntry::KEY_OFFSET, key);
        require_equal(self, MegamorphicEntry::MAP_OFFSET, map);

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
            let epoch = this.in_vm(|vm| &vm.prototype_epoch);
            let epoch = this.load(I32, epoch);
            require_equal(this, MegamorphicEntry::EPOCH_OFFSET, epoch);
            this.load(I64, (entry, MegamorphicEntry::TARGET_OFFSET))
        });
        let value = self.load(I64, (address, 0));
        self.ins().jump(join, &[value.into()]);
        self.begin(join);
        self.add_parameter(join, I64)
    }
}

const _: () =
    assert!(MegamorphicEntry::SIZE.is_power_of_two() && Action::Inline as u8 == 0 && Action::Outside as u8 == 1);
