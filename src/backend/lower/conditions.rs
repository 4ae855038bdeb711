//! Operators that give a bit.
//!
//! Each is written once, as steps that may decide early and a last comparison. When a branch or a
//! check is its only user, those steps jump straight to the targets.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::FloatCC;
use fanjet_runtime::bytecode::{CompareOp, Test};
use fanjet_runtime::function::{FeedbackCell, Function};
use fanjet_runtime::heap::{Gc, Header, Kind, OWNED_OFFSET};
use fanjet_runtime::object::Map;
use fanjet_runtime::string::JsString;

use super::prelude::*;
use crate::compiler::graph::op::{Condition, Output};
use crate::compiler::graph::types::Type;
use crate::compiler::graph::{MapList, cfg};

fn is_condition(op: Op) -> bool {
    op.output() == Output::Gives(Rep::Bit)
}

/// Where an early decision goes.
pub enum Outcome {
    Jump {
        yes: Block,
        no: Block,
    },
    /// To a block that takes the bit, which is made when first needed.
    Bit(Option<Block>),
}

impl Lowering<'_> {
    pub fn find_fused_conditions(&mut self, block: &cfg::Block) {
        let graph = self.graph;
        // The conditions that the next pinned node or the terminator would absorb.
        let mut wanted =
            block.end.filter(|&end| matches!(graph[end].op, Op::Branch { .. })).map(|end| graph[end].value(0));
        for &id in block.nodes.iter().rev() {
            let node = &graph[id];
            if wanted == Some(id) && is_condition(node.op) && graph.uses(id).nth(1).is_none() {
                self.fused[id.index()] = true;
                wanted = (node.op == Op::Not).then(|| node.value(0));
            } else if matches!(node.op, Op::Check(Condition::Holds(..))) {
                wanted = Some(node.value(0));
            } else if !node.op.is_pure() {
                wanted = wanted.filter(|&wanted| graph[wanted].op.is_pure() && graph[wanted].op != Op::Not);
            }
        }
    }

    pub fn is_fused(&self, node: NodeId) -> bool {
        self.fused[node.index()]
    }

    /// Ends the block. The likelier target is laid out next.
    pub fn branch_on(&mut self, node: NodeId, yes: Block, no: Block, likely: bool) {
        let bit = match self.graph[node].op {
            _ if !self.is_fused(node) => self.value(node, Rep::Bit),
            Op::Not => return self.branch_on(self.graph[node].value(0), no, yes, !likely),
            _ => self.condition(node, &mut Outcome::Jump { yes, no }),
        };
        let (rare, first, second) = if likely { (self.not(bit), no, yes) } else { (bit, yes, no) };
        self.ins().brif(rare, first, &[], second, &[]);
    }

    /// Goes on if `condition` holds, and else to `exit`.
    pub fn require(&mut self, exit: Block, condition: impl FnOnce(&mut Self, &mut Outcome) -> Ssa) {
        let next = self.new_block();
        let holds = condition(self, &mut Outcome::Jump { yes: next, no: exit });
        let fails = self.not(holds);
        self.ins().brif(fails, exit, &[], next, &[]);
        self.begin(next);
    }

    pub fn condition_bit(&mut self, node: NodeId) -> Ssa {
        let mut outcome = Outcome::Bit(None);
        let last = self.condition(node, &mut outcome);
        let Outcome::Bit(Some(join)) = outcome else { return last };
        self.ins().jump(join, &[last.into()]);
        self.begin(join);
        self.add_parameter(join, I8)
    }

    /// The answer is `answer` if `condition` holds.
    fn decide_if(&mut self, outcome: &mut Outcome, condition: Ssa, answer: bool) {
        match outcome {
            Outcome::Jump { yes, no } => self.jump_if(condition, if answer { *yes } else { *no }),
            Outcome::Bit(join) => {
                let join = *join.get_or_insert_with(|| self.new_block());
                let (answer, next) = (self.int(I8, answer.into()), self.new_block());
                self.ins().brif(condition, join, &[answer.into()], next, &[]);
                self.begin(next);
            }
        }
    }

    fn decide_unless(&mut self, outcome: &mut Outcome, condition: Ssa, answer: bool) {
        let opposite = self.not(condition);
        self.decide_if(outcome, opposite, answer);
    }

    /// If `condition` holds, `rest` gives the answer.
    fn decide_by(&mut self, outcome: &mut Outcome, condition: Ssa, rest: impl FnOnce(&mut Self, &mut Outcome) -> Ssa) {
        let (side, next) = (self.new_block(), self.new_block());
        self.ins().brif(condition, side, &[], next, &[]);
        self.begin(side);
        let last = rest(self, outcome);
        match outcome {
            Outcome::Jump { yes, no } => self.ins().brif(last, *yes, &[], *no, &[]),
            Outcome::Bit(join) => {
                let join = *join.get_or_insert_with(|| self.new_block());
                self.ins().jump(join, &[last.into()])
            }
        };
        self.begin(next);
    }

    fn condition(&mut self, id: NodeId, outcome: &mut Outcome) -> Ssa {
        let (node, ty) = (&self.graph[id], self.input_type(id, 0));
        match node.op {
            Op::Compare(op) => return self.compare_numbers(id, op),
            Op::Below => {
                let (index, length) = self.operands(id, Rep::Int32);
                return self.ins().icmp(IntCC::UnsignedLessThan, index, length);
            }
            Op::Not => {
                let bit = self.input(id, 0, Rep::Bit);
                return self.not(bit);
            }
            Op::Test(Test::Truthy) => return self.truthy(node.value(0), outcome),
            Op::Test(Test::Hole) if self.rep_of(node.value(0)) == Rep::Float64 => {
                let float = self.input(id, 0, Rep::Float64);
                return self.is_double_hole(float);
            }
            _ => {}
        }
        let value = self.input(id, 0, Rep::Tagged);
        match node.op {
            Op::Test(test) => return self.test(test, value, ty, outcome),
            Op::IsClosure(cell) => return self.is_closure(cell, value, ty, outcome),
            Op::IsException => return self.is_value(value, Value::EXCEPTION),
            Op::HasMap(maps) => return self.has_map(maps, value, ty, outcome),
            Op::IsPlainArray => {
                self.only_if(Test::Array, value, ty, outcome);
                let map = self.map_of(value);
                return self.load(I8, (map, (OWNED_OFFSET + offset_of!(Map, is_plain_array)) as i32));
            }
            _ => {}
        }
        let other = self.input(id, 1, Rep::Tagged);
        let is_interned = self.constant_object::<JsString>(node.value(1)).is_some_and(|text| text.is_interned());
        match node.op {
            Op::Identical => self.ins().icmp(IntCC::Equal, value, other),
            Op::InheritsFrom => self.inherits_from(value, ty, other, outcome),
            Op::StrictEqual => self.strict_equal([(value, ty), (other, self.input_type(id, 1))], is_interned, outcome),
            Op::StringCompare(CompareOp::StrictEqual | CompareOp::Equal) => {
                self.strict_equal([(value, Type::STRING), (other, Type::STRING)], is_interned, outcome)
            }
            Op::StringCompare(op) => {
                let order = self.order_strings(value, other);
                self.compare(comparisons(op).0, order, 0)
            }
            op => unreachable!("{op:?} is not a condition"),
        }
    }

    fn compare_numbers(&mut self, node: NodeId, op: CompareOp) -> Ssa {
        let both = self.input_type(node, 0).union(self.input_type(node, 1));
        if both.maybe(Kinds::BIGINT) {
            let ((a, b), (signed, _)) = (self.operands(node, Rep::BigInt64), comparisons(op));
            return self.ins().icmp(if both.within(Kinds::BIG_INT64) { signed } else { signed.unsigned() }, a, b);
        }
        let reps = [0, 1].map(|index| self.rep_of(self.graph[node].value(index)));
        let rep = match reps {
            [Rep::Int32 | Rep::Bit, Rep::Int32 | Rep::Bit] => Rep::Int32,
            [Rep::Int32 | Rep::Int64, Rep::Int32 | Rep::Int64] => Rep::Int64,
            _ => Rep::Float64,
        };
        let ((a, b), (int, float)) = (self.operands(node, rep), comparisons(op));
        if rep == Rep::Float64 { self.ins().fcmp(float, a, b) } else { self.ins().icmp(int, a, b) }
    }

    /// The answer is no for anything but a heap object.
    fn only_heap_objects(&mut self, value: Ssa, ty: Type, outcome: &mut Outcome) {
        if !ty.within(Kinds::HEAP_OBJECT.or(Kinds::HOLE)) {
            let not_heap_object = self.is_not_heap_object(value);
            self.decide_if(outcome, not_heap_object, false);
        }
        if ty.maybe(Kinds::HOLE) {
            self.decide_unless(outcome, value, false);
        }
    }

    /// The answer is no for anything that fails the test, which is one for a kind of heap object.
    fn only_if(&mut self, test: Test, value: Ssa, ty: Type, outcome: &mut Outcome) {
        let kinds = Kinds::of_test(test).expect("the test looks at the kind");
        if ty.only(Kinds::HEAP_OBJECT).within(kinds) {
            return self.only_heap_objects(value, ty, outcome);
        }
        let passes = self.test(test, value, ty, outcome);
        self.decide_unless(outcome, passes, false);
    }

    pub fn test(&mut self, test: Test, value: Ssa, ty: Type, outcome: &mut Outcome) -> Ssa {
        let mut equals_but_for = |bit: u64, expected: Value| {
            let rest = self.ins().band_imm_s(value, !bit as i64);
            self.is_value(rest, expected)
        };
        let (least, most) = match test {
            Test::Nullish => return equals_but_for(Value::UNDEFINED_BIT, Value::NULL),
            Test::Boolean => return equals_but_for(1, Value::FALSE),
            Test::Undefined => return self.is_value(value, Value::UNDEFINED),
            Test::Null => return self.is_value(value, Value::NULL),
            Test::Hole => return self.is_value(value, Value::HOLE),
            Test::Number => return self.is_number(value),
            Test::String => (Kind::String, Kind::String),
            Test::Symbol => (Kind::Symbol, Kind::Symbol),
            Test::BigInt => (Kind::BigInt, Kind::BigInt),
            Test::Callable => (Kind::Function, Kind::Function),
            Test::Array => (Kind::Array, Kind::Array),
            Test::Object => (Kind::Object, Kind::Function),
            Test::TypeofObject => {
                let is_null = self.is_value(value, Value::NULL);
                self.decide_if(outcome, is_null, true);
                (Kind::Object, Kind::TypedArray)
            }
            Test::Truthy | Test::PlainArray => unreachable!("{test:?} looks at more than the kind"),
        };
        self.only_heap_objects(value, ty, outcome);
        let kind = self.load(I8, (value, Header::KIND_OFFSET));
        if least == most {
            return self.compare(IntCC::Equal, kind, least as i64);
        }
        if most != Kind::Function {
            let beyond = self.compare(IntCC::UnsignedGreaterThan, kind, most as i64);
            self.decide_if(outcome, beyond, false);
        }
        self.compare(IntCC::UnsignedGreaterThanOrEqual, kind, least as i64)
    }

    pub fn is_closure(&mut self, cell: Gc<FeedbackCell>, value: Ssa, ty: Type, outcome: &mut Outcome) -> Ssa {
        self.only_if(Test::Callable, value, ty, outcome);
        let actual = self.load(I64, (value, offset_of!(Function, cell) as i32));
        self.is_value(actual, cell)
    }

    /// The first four bytes of a string or a symbol are no map's.
    pub fn has_map(&mut self, maps: MapList, value: Ssa, ty: Type, outcome: &mut Outcome) -> Ssa {
        let Some((last, others)) = self.graph.maps(maps).split_last() else { return self.int(I8, 0) };
        self.only_heap_objects(value, ty, outcome);
        let id = self.load(I32, (value, 0));
        for map in others {
            let matches = self.is_map(id, *map);
            self.decide_if(outcome, matches, true);
        }
        self.is_map(id, *last)
    }

    pub fn is_map(&mut self, id: Ssa, map: Gc<Map>) -> Ssa {
        self.compare(IntCC::Equal, id, (map.id() as i32).into())
    }

    fn inherits_from(&mut self, value: Ssa, ty: Type, prototype: Ssa, outcome: &mut Outcome) -> Ssa {
        self.only_if(Test::Object, value, ty, outcome);
        let header = self.new_block();
        self.ins().jump(header, &[value.into()]);
        self.begin(header);
        let object = self.add_parameter(header, I64);
        let next = self.prototype_or_zero(object);
        self.decide_unless(outcome, next, false);
        let (found, done) = (self.ins().icmp(IntCC::Equal, next, prototype), self.new_block());
        self.ins().brif(found, done, &[], header, &[next.into()]);
        self.begin(done);
        self.int(I8, 1)
    }

    pub fn number_is_truthy(&mut self, number: Ssa) -> Ssa {
        if self.type_of(number) != F64 {
            return self.compare(IntCC::NotEqual, number, 0);
        }
        let (magnitude, zero) = (self.ins().fabs(number), self.ins().f64const(0.0));
        self.ins().fcmp(FloatCC::GreaterThan, magnitude, zero)
    }

    fn truthy(&mut self, node: NodeId, outcome: &mut Outcome) -> Ssa {
        let (ty, (value, rep)) = (self.graph[node].ty, self.as_is(node));
        if rep != Rep::Tagged {
            return self.convert(value, rep, Rep::Bit, ty);
        }
        if ty.within(Kinds::ODDBALL) {
            return self.is_value(value, true);
        }
        if ty.maybe(Kinds::BOOLEAN) {
            let is_true = self.is_value(value, true);
            self.decide_if(outcome, is_true, true);
        }
        // No other value is as low as an oddball or the hole, and `undefined` is the highest of those.
        let not_oddball = self.compare(IntCC::UnsignedGreaterThan, value, Value::UNDEFINED.bits() as i64);
        if !ty.maybe(Kinds::NUMBER.or(Kinds::STRING).or(Kinds::BIGINT)) {
            return not_oddball;
        }
        if ty.maybe(Kinds::ODDBALL.or(Kinds::HOLE)) {
            self.decide_unless(outcome, not_oddball, false);
        }
        let number = |this: &mut Self, outcome: &mut Outcome| {
            if !ty.only(Kinds::NUMBER).is(Type::INT32) || ty.maybe(Kinds::HEAP_OBJECT) {
                let not_int = this.is_not_int(value);
                this.decide_by(outcome, not_int, |this, _| {
                    let float = this.unbox_double(value);
                    this.number_is_truthy(float)
                });
            }
            let int = this.ins().ireduce(I32, value);
            this.number_is_truthy(int)
        };
        if !ty.maybe(Kinds::HEAP_OBJECT) {
            return number(self, outcome);
        }
        if ty.maybe(Kinds::NUMBER) {
            let is_number = self.is_number(value);
            self.decide_by(outcome, is_number, number);
        }
        if !ty.only(Kinds::HEAP_OBJECT).within(Kinds::STRING) {
            let kind = self.load(I8, (value, Header::KIND_OFFSET));
            if ty.maybe(Kinds::BIGINT) {
                if ty.maybe(Kinds::OBJECT) {
                    let is_object = self.compare(IntCC::UnsignedGreaterThanOrEqual, kind, Kind::Object as i64);
                    self.decide_if(outcome, is_object, true);
                }
                let is_bigint = self.compare(IntCC::Equal, kind, Kind::BigInt as i64);
                self.decide_by(outcome, is_bigint, |this, _| {
                    let bits = this.bigint_bits(value);
                    this.number_is_truthy(bits)
                });
            }
            let is_string = self.compare(IntCC::Equal, kind, Kind::String as i64);
            self.decide_unless(outcome, is_string, true);
        }
        let length = self.load(I32, (value, JsString::LENGTH_OFFSET));
        self.number_is_truthy(length)
    }

    fn strict_equal(&mut self, operands: [(Ssa, Type); 2], b_is_interned: bool, outcome: &mut Outcome) -> Ssa {
        let [(a, a_type), (b, b_type)] = operands;
        let both_may_be = |kinds: Kinds| a_type.maybe(kinds) && b_type.maybe(kinds);
        if both_may_be(Kinds::NUMBER) {
            let is_number = self.is_number(a);
            self.decide_by(outcome, is_number, |this, outcome| {
                let common = this.ins().band(a, b);
                let not_both_ints = this.is_not_int(common);
                this.decide_by(outcome, not_both_ints, |this, outcome| {
                    let is_number = this.is_number(b);
                    this.decide_unless(outcome, is_number, false);
                    let [a, b] = [a, b].map(|tagged| this.unbox_number(tagged, Type::NUMBER));
                    this.ins().fcmp(FloatCC::Equal, a, b)
                });
                this.ins().icmp(IntCC::Equal, a, b)
            });
        }
        let identical = self.ins().icmp(IntCC::Equal, a, b);
        if !both_may_be(Kinds::STRING) && !both_may_be(Kinds::BIGINT) {
            return identical;
        }
        self.decide_if(outcome, identical, true);
        if both_may_be(Kinds::BIGINT) {
            self.only_heap_objects(a, a_type, outcome);
            let is_bigint = self.test(Test::BigInt, a, Type::of(Kinds::HEAP_OBJECT), outcome);
            self.decide_by(outcome, is_bigint, |this, outcome| {
                this.only_if(Test::BigInt, b, b_type, outcome);
                this.call_preserving(RuntimeFn::BigIntsEqual, &[a, b], I8)
            });
        }
        for (value, ty) in operands {
            self.only_if(Test::String, value, ty, outcome);
        }
        let mut common = self.load(I32, (a, JsString::FLAGS_OFFSET));
        if !b_is_interned {
            let b_flags = self.load(I32, (b, JsString::FLAGS_OFFSET));
            common = self.ins().band(common, b_flags);
        }
        let both_interned = self.has_bits(common, JsString::INTERNED.into());
        self.decide_if(outcome, both_interned, false);
        let [a_length, b_length] = [a, b].map(|string| self.load(I32, (string, JsString::LENGTH_OFFSET)));
        let same_length = self.ins().icmp(IntCC::Equal, a_length, b_length);
        self.unless(
            same_length,
            |this| this.call_preserving(RuntimeFn::StringsEqual, &[a, b], I8),
            |this| this.int(I8, 0),
        )
    }
}

pub fn comparisons(op: CompareOp) -> (IntCC, FloatCC) {
    match op {
        CompareOp::Less => (IntCC::SignedLessThan, FloatCC::LessThan),
        CompareOp::LessEqual => (IntCC::SignedLessThanOrEqual, FloatCC::LessThanOrEqual),
        CompareOp::Greater => (IntCC::SignedGreaterThan, FloatCC::GreaterThan),
        CompareOp::GreaterEqual => (IntCC::SignedGreaterThanOrEqual, FloatCC::GreaterThanOrEqual),
        CompareOp::Equal | CompareOp::StrictEqual => (IntCC::Equal, FloatCC::Equal),
    }
}
