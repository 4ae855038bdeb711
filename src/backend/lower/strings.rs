//! The code units of strings.

use cranelift_codegen::ir;
use cranelift_codegen::ir::types::I16;
use fanjet_runtime::string::JsString;

use super::prelude::*;
use crate::compiler::graph::types::Type;

impl Lowering<'_> {
    /// An int32 with the sign of `a` minus `b`. The first units of narrow strings usually decide that.
    pub fn order_strings(&mut self, a: Ssa, b: Ssa) -> Ssa {
        let join = self.new_block();
        let general = self.aside(|this, _| {
            let order = this.call_helper(RuntimeFn::OrderStrings, &[a, b], I32);
            this.ins().jump(join, &[order.into()]);
        });
        let [first, second] = [a, b].map(|string| {
            let flags = self.load(I32, (string, JsString::FLAGS_OFFSET));
            let unusual = self.has_bits(flags, (JsString::ROPE | JsString::WIDE).into());
            self.jump_if(unusual, general);
            let length = self.load(I32, (string, JsString::LENGTH_OFFSET));
            self.jump_unless(length, general);
            let data = self.load(I64, (string, JsString::DATA_OFFSET));
            let unit = self.load(I8, (data, 0));
            self.ins().uextend(I32, unit)
        });
        let difference = self.ins().isub(first, second);
        self.ins().brif(difference, join, &[difference.into()], general, &[]);
        self.begin(join);
        self.add_parameter(join, I32)
    }

    pub fn char_code_at(&mut self, node: NodeId, string: Ssa) -> Ssa {
        let index = self.input(node, 1, Rep::Int32);
        let unit = |this: &mut Self, ty: ir::Type| {
            let data = this.load(I64, (string, JsString::DATA_OFFSET));
            let address = this.indexed(data, index, ty.bytes() as usize);
            let unit = this.load(ty, (address, 0));
            this.ins().uextend(I32, unit)
        };
        let constant = self.constant_object::<JsString>(self.graph[node].value(0));
        if let Some(flat) = constant.filter(|string| string.flat_units().is_some()) {
            return unit(self, if flat.is_wide() { I16 } else { I8 });
        }
        let flags = self.load(I32, (string, JsString::FLAGS_OFFSET));
        let unusual = self.has_bits(flags, (JsString::ROPE | JsString::WIDE).into());
        let other = |this: &mut Self| {
            let is_rope = this.has_bits(flags, JsString::ROPE.into());
            let flatten = |this: &mut Self| this.call_preserving(RuntimeFn::CharCodeAt, &[string, index], I32);
            this.unless(is_rope, flatten, |this| unit(this, I16))
        };
        self.unless(unusual, other, |this| unit(this, I8))
    }

    pub fn string_hash(&mut self, node: NodeId) -> Ssa {
        let string = self.input(node, 0, Rep::Tagged);
        let flags = self.load(I32, (string, JsString::FLAGS_OFFSET));
        let known = self.ins().ushr_imm_u(flags, i64::from(JsString::HASH_SHIFT));
        let is_unknown = self.not(known);
        self.unless(is_unknown, |this| this.call_preserving(RuntimeFn::StringHash, &[string], I32), |_| known)
    }

    pub fn string_from_char_code(&mut self, node: NodeId) -> Ssa {
        let unit = self.input(node, 0, Rep::Int32);
        let latin1 = |this: &mut Self| {
            let (vm, table) = this.in_vm(|vm| &vm.latin1_strings);
            let entry = this.indexed(vm, unit, 8);
            this.load(I64, (entry, table))
        };
        if self.input_type(node, 0).is(Type::range(0.0, 255.0)) {
            return latin1(self);
        }
        let wide = self.compare(IntCC::UnsignedGreaterThan, unit, 255);
        self.unless(wide, |this| this.call_preserving(RuntimeFn::UnitString, &[unit], I64), latin1)
    }
}
