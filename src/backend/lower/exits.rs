//! Checks, and the cold blocks by which code gives up.
//!
//! ```text
//! each point: its number ──▶ each set of live values: stores them ──▶ one call of the deoptimizer
//! ```

use fanjet_runtime::bytecode::Test;
use rustc_hash::FxHashMap;

use super::conditions::Outcome;
use super::prelude::*;
use crate::backend::deopt_table::{DeoptTable, FORCED, Point, RESULT_SLOT, State};
use crate::compiler::graph::Origin;
use crate::compiler::graph::op::{Condition, DeoptReason};
use crate::compiler::graph::types::Type;

#[derive(Default)]
pub struct Exits {
    pub table: DeoptTable,
    /// Eager points that the deoptimizer need not tell apart share a block.
    points: FxHashMap<(NodeId, Origin, DeoptReason), Block>,
    /// For each frame state, its index in the table and the block that stores its values.
    states: FxHashMap<NodeId, (u32, Block)>,
    stores: FxHashMap<Vec<Ssa>, Block>,
    unwind: Option<Block>,
}

impl Lowering<'_> {
    /// A block that ends the call with the pending exception.
    pub fn unwind_block(&mut self) -> Block {
        let block = self.exits.unwind.unwrap_or_else(|| {
            self.aside(|this, _| {
                let exception = this.tagged(Value::EXCEPTION);
                this.return_tagged(exception);
            })
        });
        *self.exits.unwind.insert(block)
    }

    /// A block that takes a point's number, stores these values and deoptimizes.
    fn storing_block(&mut self, values: Vec<Ssa>) -> Block {
        if let Some(&block) = self.exits.stores.get(&values) {
            return block;
        }
        let last = (!values.is_empty()).then(|| self.storing_block(Vec::new()));
        let block = self.aside(|this, block| {
            let point = this.add_parameter(block, I32);
            let buffer = this.fill_buffer(RESULT_SLOT + 1, &values);
            if let Some(last) = last {
                this.ins().jump(last, &[point.into()]);
                return;
            }
            let (vm, target) = (this.address_of(this.environment.vm).0, this.word(this.environment.deoptimizer));
            let (serial, frame) = (this.int(I32, this.environment.serial.into()), this.ins().get_frame_pointer(I64));
            let result = this.call_native(target, &[vm, serial, point, buffer, frame], I64);
            this.return_tagged(result);
        });
        self.exits.stores.insert(values, block);
        block
    }

    /// A block that deoptimizes at `id`. A lazy point has the `result` of its call.
    pub fn exit(&mut self, id: NodeId, forced: bool, result: Option<Ssa>) -> Block {
        let node = &self.graph[id];
        let state = node.frame_state().expect("a deoptimization point has a frame state");
        let (index, storing) = self.exits.states.get(&state).copied().unwrap_or_else(|| {
            let (description, stored) = State::describe(self.graph, state);
            self.exits.table.states.push(description);
            let values = stored.iter().map(|&node| self.as_is(node).0).collect();
            (self.exits.table.states.len() as u32 - 1, self.storing_block(values))
        });
        self.exits.states.insert(state, (index, storing));
        let points = &mut self.exits.table.points;
        let number = points.len() as u32 | if forced { FORCED } else { 0 };
        points.push(Point { state: index, node: id, origin: node.origin, reason: node.op.deopt_reason() });
        self.aside(|this, _| {
            this.fill_buffer(RESULT_SLOT, result.as_slice());
            let number = this.int(I32, number.into());
            this.ins().jump(storing, &[number.into()]);
        })
    }

    fn count_point(&mut self, node: NodeId, result: Option<Ssa>) {
        let Some(countdown) = self.environment.countdown else { return };
        let address = self.address_of(countdown);
        let before = self.load(I32, address);
        let left = self.ins().iadd_imm_s(before, -1);
        self.store(left, address);
        let exit = self.exit(node, true, result);
        self.jump_unless(left, exit);
    }

    /// Where a check goes when it fails.
    pub fn eager_exit(&mut self, id: NodeId) -> Block {
        self.count_point(id, None);
        let node = &self.graph[id];
        let (state, reason) = node.frame_state().zip(node.op.deopt_reason()).expect("a check can deoptimize");
        let key = (state, node.origin, reason);
        let block = self.exits.points.get(&key).copied().unwrap_or_else(|| self.exit(id, false, None));
        self.exits.points.insert(key, block);
        block
    }

    /// Leaves after a call that invalidated this code, or that threw unless it is `caught`.
    pub fn after_call(&mut self, id: NodeId, result: Ssa) {
        let node = &self.graph[id];
        if !node.op.may_do_anything() {
            if !node.caught {
                let (threw, unwind) = (self.is_value(result, Value::EXCEPTION), self.unwind_block());
                self.jump_if(threw, unwind);
            }
            return;
        }
        self.count_point(id, Some(result));
        let alarm = self.address_of(&self.environment.validity.alarm);
        let mut leaves = self.load(I64, alarm);
        if !node.caught {
            // One comparison serves both: the alarm is 0 or all ones. The deoptimizer sees which it was.
            let distance = self.ins().iadd_imm_s(result, -(Value::EXCEPTION.bits() as i64));
            leaves = self.ins().icmp(IntCC::UnsignedLessThanOrEqual, distance, leaves);
        }
        let exit = self.exit(id, false, Some(result));
        self.jump_if(leaves, exit);
    }

    pub fn check_bounds(&mut self, node: NodeId) -> Ssa {
        let exit = self.eager_exit(node);
        let (index, length) = self.operands(node, Rep::Int32);
        let outside = self.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, index, length);
        self.jump_if(outside, exit);
        index
    }

    pub fn check(&mut self, id: NodeId, condition: Condition) -> (Ssa, Rep) {
        let exit = self.eager_exit(id);
        let (input, ty) = (self.graph[id].value(0), self.input_type(id, 0));
        match condition {
            Condition::Int32 => (self.check_int32(input, exit), Rep::Int32),
            Condition::Number | Condition::NumberOrOddball => {
                (self.check_number(input, condition == Condition::NumberOrOddball, exit), Rep::Float64)
            }
            Condition::BigInt(sizes) => self.check_bigint(id, sizes, exit),
            Condition::Holds(expected, _) => {
                let next = self.new_block();
                let (yes, no) = if expected { (next, exit) } else { (exit, next) };
                self.branch_on(input, yes, no, expected);
                self.begin(next);
                (self.tagged(expected), Rep::Tagged)
            }
            Condition::NotHole => {
                let (value, rep) = self.as_is(input);
                let is_hole = match rep {
                    Rep::Float64 => self.is_double_hole(value),
                    Rep::Tagged => self.is_value(value, Value::HOLE),
                    _ => self.int(I32, 0),
                };
                self.jump_if(is_hole, exit);
                (value, rep)
            }
            _ => {
                let (value, ty) = (self.value(input, Rep::Tagged), ty.without(Kinds::HOLE));
                self.require(exit, |this, outcome| this.satisfies(condition, value, ty, outcome));
                (value, Rep::Tagged)
            }
        }
    }

    fn satisfies(&mut self, condition: Condition, value: Ssa, ty: Type, outcome: &mut Outcome) -> Ssa {
        match condition {
            Condition::Is(test) => self.test(test, value, ty, outcome),
            Condition::Maps(maps) => self.has_map(maps, value, ty, outcome),
            Condition::Value(expected) => self.is_value(value, expected),
            Condition::Closure(cell) => self.is_closure(cell, value, ty, outcome),
            _ => {
                let not_heap_object = self.is_not_heap_object(value);
                self.not(not_heap_object)
            }
        }
    }

    pub fn check_int32(&mut self, input: NodeId, exit: Block) -> Ssa {
        let exactly = |this: &mut Self, number: Ssa| {
            let (int, inexact) = this.narrow(number, I32);
            this.jump_if(inexact, exit);
            int
        };
        match self.as_is(input) {
            (int, Rep::Int32) => int,
            (number, Rep::Int64 | Rep::Float64) => exactly(self, number),
            _ => {
                let tagged = self.value(input, Rep::Tagged);
                self.unbox_or(tagged, Rep::Int32, exit)
            }
        }
    }

    fn check_number(&mut self, input: NodeId, or_oddball: bool, exit: Block) -> Ssa {
        let tagged = self.value(input, Rep::Tagged);
        if !or_oddball {
            return self.unbox_or(tagged, Rep::Float64, exit);
        }
        let is_number = self.is_number(tagged);
        let oddball = |this: &mut Self| {
            let not_heap_object = this.is_not_heap_object(tagged);
            this.jump_unless(not_heap_object, exit);
            let is_true = this.is_value(tagged, true);
            let (bit, nan) = (this.ins().uextend(I32, is_true), this.ins().f64const(f64::NAN));
            let number = this.ins().fcvt_from_sint(F64, bit);
            let is_undefined = this.test(Test::Undefined, tagged, Type::ANY, &mut Outcome::Bit(None));
            this.ins().select(is_undefined, nan, number)
        };
        let not_number = self.not(is_number);
        self.unless(not_number, oddball, |this| this.unbox_number(tagged, Type::NUMBER))
    }
}
