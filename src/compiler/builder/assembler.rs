//! The one place where effect and control edges are threaded.

use fanjet_runtime::runtime_functions::Effects;
use smallvec::SmallVec;

use super::prelude::*;
use super::{Ended, bytecode};
use crate::compiler::fold;
use crate::compiler::graph::op::DeoptReason;

impl Builder<'_> {
    pub(super) fn constant(&mut self, value: impl Into<Value>) -> NodeId {
        self.graph.constant(value)
    }

    /// A node's value, if it is a constant.
    pub(super) fn known(&self, node: NodeId) -> Option<Value> {
        fold::constant(&self.graph, node)
    }

    pub(super) fn ty(&self, node: NodeId) -> Type {
        self.graph[node].ty
    }

    pub(super) fn pure(&mut self, op: Op, inputs: &[NodeId]) -> NodeId {
        fold::pure(&mut self.graph, op, inputs)
    }

    pub(super) fn test(&mut self, test: Test, value: NodeId) -> NodeId {
        self.pure(Op::Test(test), &[value])
    }

    /// `condition`, or its opposite if `sense` is false.
    pub(super) fn with_sense(&mut self, condition: NodeId, sense: bool) -> NodeId {
        if sense { condition } else { self.pure(Op::Not, &[condition]) }
    }

    fn append(&mut self, op: Op, values: &[NodeId], extra: &[NodeId]) -> NodeId {
        let inputs: SmallVec<[NodeId; 8]> =
            values.iter().chain(extra).chain(&[self.env.effect, self.env.control]).copied().collect();
        self.env.effect = self.graph.add(op, &inputs);
        if op.has_side_effect() {
            self.env.checkpoint = None;
        }
        self.env.effect
    }

    /// A pinned node without a frame state, unless it folds.
    pub(super) fn pinned(&mut self, op: Op, values: &[NodeId]) -> NodeId {
        fold::simpler(&mut self.graph, op, values).unwrap_or_else(|| self.append(op, values, &[]))
    }

    pub(super) fn terminate(&mut self, op: Op, values: &[NodeId]) -> Ended {
        if self.is_reachable() {
            let node = self.append(op, values, &[]);
            self.graph.append_input(self.graph.end, node);
            self.env.control = self.graph.dead;
        }
        Ended
    }

    pub(super) fn deoptimize(&mut self, reason: DeoptReason) -> Ended {
        let state = self.checkpoint();
        self.terminate(Op::Deoptimize(reason), &[state])
    }

    /// A node that deoptimizes eagerly, unless it folds. One that always would ends the path.
    pub(super) fn guard(&mut self, op: Op, values: &[NodeId]) -> Flow {
        if let Some(simpler) = fold::simpler(&mut self.graph, op, values) {
            return Ok(simpler);
        }
        let (state, effect) = (self.checkpoint(), self.env.effect);
        let node = self.append(op, values, &[state]);
        if self.ty(node).is_none() {
            self.env.effect = effect;
            self.graph.kill(node);
            return Err(self.deoptimize(op.deopt_reason().unwrap_or(DeoptReason::WrongType)));
        }
        Ok(node)
    }

    pub(super) fn check(&mut self, condition: Condition, value: NodeId) -> Flow {
        // A whole number may be in the double box, which an index or a field accepts without any feedback.
        let unboxes =
            condition == Condition::Int32 && !self.ty(value).is(Type::INT32) && self.trust() != Trust::Guesses;
        let input = if unboxes { self.guard(Op::Check(Condition::Number), &[value])? } else { value };
        let checked = self.guard(Op::Check(condition), &[input])?;
        // A number stays in its box for those who only pass it on.
        if self.graph[checked].op.is_refinement() && !matches!(condition, Condition::Number | Condition::Holds(..)) {
            self.refine_registers(value, checked);
        }
        Ok(checked)
    }

    pub(super) fn check_that(&mut self, condition: NodeId, sense: bool, reason: DeoptReason) -> Flow<()> {
        self.check(Condition::Holds(sense, reason), condition).map(drop)
    }

    /// Returns the constant.
    pub(super) fn check_value(&mut self, node: NodeId, value: impl Into<Value>) -> Flow {
        let value = value.into();
        self.guard(Op::Check(Condition::Value(value)), &[node])?;
        let constant = self.constant(value);
        if self.graph[node].constant().is_none() {
            self.refine_registers(node, constant);
        }
        Ok(constant)
    }

    pub(super) fn check_maps(&mut self, object: NodeId, maps: &[Gc<Map>]) -> Flow {
        let settled =
            self.known(object).and_then(Value::as_object).map(|known| known.map()).filter(|map| maps.contains(map));
        if settled.is_some_and(|map| self.dependencies.are_stable(&[map])) {
            return Ok(object);
        }
        let list = self.graph.map_list(maps);
        let checked = self.guard(Op::Check(Condition::Maps(list)), &[object])?;
        if self.ty(checked) != self.ty(object) {
            self.refine_registers(object, checked);
        }
        self.expect_maps(object, maps.into());
        Ok(checked)
    }

    /// A value that a branch has shown to be of these kinds.
    pub(super) fn refine(&mut self, value: NodeId, kinds: Kinds) -> NodeId {
        let refined = self.pinned(Op::Refine(kinds), &[value]);
        self.refine_registers(value, refined);
        refined
    }

    /// Checks that a value can be kept in this storage.
    pub(super) fn check_storable(&mut self, value: NodeId, storage: Storage) -> Flow {
        match storage {
            Storage::Smi | Storage::HoleySmi => self.check(Condition::Int32, value),
            Storage::Double | Storage::Float64 | Storage::HoleyFloat64 => self.check(Condition::Number, value),
            Storage::Number => self.check(Condition::Is(Test::Number), value),
            Storage::HeapObject => self.check(Condition::HeapObject, value),
            Storage::Tagged | Storage::HoleyTagged | Storage::Length => Ok(value),
        }
    }

    pub(super) fn load(&mut self, object: NodeId, access: Access) -> NodeId {
        self.pinned(Op::LoadField(access), &[object])
    }

    pub(super) fn store(&mut self, object: NodeId, access: Access, value: NodeId) {
        self.pinned(Op::StoreField { access, barrier: true }, &[object, value]);
    }

    pub(super) fn generic(&mut self, generic: Generic, values: &[NodeId]) -> Flow {
        let state = self.state_after();
        let result = self.call_node(Op::Generic(generic), values, state)?;
        if generic.effects() == Effects::Throws { Err(self.terminate(Op::Unreachable, &[])) } else { Ok(result) }
    }

    /// A node that may throw. It gets the current context; choosing a better one is the relaxer's job.
    pub(super) fn call_node(&mut self, op: Op, values: &[NodeId], state: NodeId) -> Flow {
        let node = self.append(op, values, &[self.env[Reg::CONTEXT], state]);
        if op.may_do_anything() {
            self.env.forget_unstable_maps();
        }
        if self.is_in_try() {
            self.graph[node].caught = true;
            let threw = self.graph.add(Op::IsException, &[node]);
            let returned = self.split(threw, true);
            self.propagate_exception();
            self.env = returned;
        }
        Ok(node)
    }

    /// Whether this graph has a handler for what the current instruction throws.
    pub(super) fn is_in_try(&self) -> bool {
        self.frame.liveness.handler_at(self.frame.pc).is_some()
            || self.frame.inlined.as_ref().is_some_and(|call| call.is_in_try)
    }

    /// Sends the current path, on which an exception is pending, to its handler.
    pub(super) fn propagate_exception(&mut self) {
        if let Some(index) = self.frame.liveness.handler_at(self.frame.pc) {
            let handler = bytecode(&self.frame.info).handlers[index].clone();
            self.env[handler.exception] = self.pinned(Op::Catch, &[]);
            return self.jump_to(handler.target.0);
        }
        let path = self.suspend();
        if let Some(call) = &mut self.frame.inlined {
            call.throws.push(path);
        }
    }
}
