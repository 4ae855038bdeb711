//! Calls, constructions and `instanceof`: finding the target, then inlining it or calling it.

use fanjet_runtime::call::instance_map;
use fanjet_runtime::feedback::{CallFeedback, CallTarget};
use fanjet_runtime::function::{BuiltinId, Function, FunctionKind};
use fanjet_runtime::intrinsic::Intrinsic;
use fanjet_runtime::object::{self, Object, find_named};
use fanjet_runtime::operators::is_ordinary_has_instance;

use super::prelude::*;
use super::properties::Named;
use crate::compiler::access_info::{AccessMode, PropertyAccess};
use crate::compiler::graph::frame_state::FrameType;
use crate::compiler::{Decision, fold};

#[derive(Clone)]
pub(super) struct Invocation {
    pub callee: NodeId,
    pub this: NodeId,
    pub new_target: NodeId,
    pub args: Values,
}

/// What is known of a call site, beside its operands.
#[derive(Clone, Copy)]
pub(super) struct CallSite<'f> {
    pub feedback: &'f CallFeedback,
    /// Runs for each run of the outermost function.
    pub frequency: f64,
    /// The caller made `this`, and substitutes it for a result that is not an object.
    pub has_receiver: bool,
}

impl Builder<'_> {
    fn call_site<'f>(&self, feedback: &'f CallFeedback) -> CallSite<'f> {
        let per_run = f64::from(feedback.count) / f64::from(self.feedback().invocations.get().max(1));
        CallSite { feedback, frequency: self.frame.frequency * per_run, has_receiver: false }
    }

    pub(super) fn call(&mut self, call: Invocation, site: Site) -> Flow {
        let feedback = self.call_feedback(site)?;
        self.call_targets(call, &feedback.targets, self.call_site(&feedback))
    }

    /// An accessor has no feedback of its own, and is taken to run whenever its caller does.
    pub(super) fn call_accessor(&mut self, call: Invocation) -> Flow {
        let feedback = CallFeedback::default();
        self.call_targets(call, &[], CallSite { frequency: self.frame.frequency.max(1.0), ..self.call_site(&feedback) })
    }

    /// Calls whichever of `targets` the callee is, unless the graph shows what it is.
    pub(super) fn call_targets(&mut self, call: Invocation, targets: &[CallTarget], site: CallSite<'_>) -> Flow {
        if let Some(cell) = fold::closure_cell(&self.graph, call.callee) {
            let copy = targets.iter().find(|target| target.function.cell == cell).and_then(|target| target.copy);
            let callee = copy.map_or(call.callee, |copy| self.constant(copy));
            return self.call_known(Invocation { callee, ..call }, copy.map_or(cell, |copy| copy.cell), site);
        }
        let site = CallSite { frequency: site.frequency / targets.len().max(1) as f64, ..site };
        let gains = |target: &CallTarget| {
            target.function.info().builtin.is_some() || self.refusal(target.function.cell, &call, site).is_none()
        };
        if !self.ty(call.callee).maybe(Kinds::FUNCTION)
            || targets.is_empty()
            || (targets.len() > 1 && !targets.iter().any(gains))
        {
            return self.emit_call(call, None, site);
        }
        if targets.len() > 1 {
            self.decide(Decision::Polymorphic { cases: targets.len() });
        }
        let mut outcomes = Outcomes::new();
        for (index, &target) in targets.iter().enumerate() {
            let proceed = |builder: &mut Self, callee: NodeId| {
                let callee = target.copy.map_or(callee, |copy| builder.constant(copy));
                builder.call_known(
                    Invocation { callee, ..call.clone() },
                    target.copy.unwrap_or(target.function).cell,
                    site,
                )
            };
            let (cell, function) = (target.function.cell, self.constant(target.function));
            match (index + 1 == targets.len(), target.other_closures) {
                (true, true) => self.otherwise(&mut outcomes, |b| {
                    b.check(Condition::Closure(cell), call.callee).and_then(|it| proceed(b, it))
                }),
                (true, false) => self.otherwise(&mut outcomes, |b| {
                    b.check_value(call.callee, target.function).and_then(|it| proceed(b, it))
                }),
                (false, true) => {
                    let matches = self.pure(Op::IsClosure(cell), &[call.callee]);
                    self.case(matches, false, &mut outcomes, |b| {
                        let closure = b.refine(call.callee, Kinds::FUNCTION);
                        proceed(b, closure)
                    });
                }
                (false, false) => {
                    let matches = self.pure(Op::Identical, &[call.callee, function]);
                    self.case(matches, false, &mut outcomes, |b| proceed(b, function));
                }
            }
        }
        self.join(outcomes)
    }

    /// Calls a closure of `cell`.
    fn call_known(&mut self, call: Invocation, cell: Gc<FeedbackCell>, site: CallSite<'_>) -> Flow {
        let is_plain_call = self.known(call.new_target) == Some(Value::UNDEFINED);
        if is_plain_call && let Some(call) = self.unbound_call(&call) {
            return self.call_targets(call, &[], site);
        }
        if let Some(builtin) = cell.info.get().builtin_id()
            && is_plain_call
            && self.trust() != Trust::None
            && let Some(result) = self.call_builtin(builtin, &call, cell, site)?
        {
            return Ok(result);
        }
        let callee = cell.info.get().name.to_string();
        match self.refusal(cell, &call, site) {
            None => {
                self.decide(Decision::Inlined { callee });
                self.inline(call, cell, site)
            }
            Some(reason) => {
                self.decide(Decision::NotInlined { callee, reason });
                self.emit_call(call, Some(cell), site)
            }
        }
    }

    /// The state that a callee's frame goes inside.
    pub(super) fn state_for_callee(
        &mut self,
        call: &Invocation,
        cell: Option<Gc<FeedbackCell>>,
        site: CallSite<'_>,
    ) -> NodeId {
        let state = self.state_after();
        match cell {
            Some(cell) if site.has_receiver => {
                self.helper_state(FrameType::Constructor, cell.info.get(), &[call.this], state)
            }
            _ => state,
        }
    }

    pub(super) fn emit_call(&mut self, call: Invocation, target: Option<Gc<FeedbackCell>>, site: CallSite<'_>) -> Flow {
        let state = self.state_for_callee(&call, target, site);
        let operands: Vec<NodeId> = [call.callee, call.this, call.new_target].into_iter().chain(call.args).collect();
        self.call_node(Op::Call { target }, &operands, state)
    }

    pub(super) fn call_list(&mut self, callee: NodeId, this: NodeId, list: NodeId, site: Site) -> Flow {
        match self.untouched_elements(list) {
            Some(args) => {
                let new_target = self.graph.undefined();
                self.call(Invocation { callee, this, new_target, args }, site)
            }
            None => self.call_feedback(site).and_then(|_| self.generic(Generic::CallList, &[callee, this, list])),
        }
    }

    pub(super) fn construct_list(&mut self, callee: NodeId, new_target: NodeId, list: NodeId, site: Site) -> Flow {
        match self.untouched_elements(list) {
            Some(args) => self.construct(callee, new_target, args, site),
            None => {
                self.call_feedback(site).and_then(|_| self.generic(Generic::ConstructList, &[callee, new_target, list]))
            }
        }
    }

    /// The one function that a node is or has been, checked.
    fn one_function(&mut self, node: NodeId, seen: Option<Gc<Function>>) -> Flow<Option<Gc<Function>>> {
        match self.known(node).map_or(seen, Value::as_function) {
            Some(function) if self.ty(node).maybe(Kinds::FUNCTION) => {
                self.check_value(node, function)?;
                Ok(Some(function))
            }
            _ => Ok(None),
        }
    }

    /// A function's `prototype`, checked to stay what it is now.
    fn checked_prototype(&mut self, function: Gc<Function>) -> Flow<Option<Gc<Object>>> {
        let (key, node) = (self.vm.names.prototype, self.constant(function));
        if let Some(constant) = self.constant_property(node, key) {
            return Ok(constant.as_object());
        }
        let current = find_named(self.vm, function.upcast(), key).and_then(|(_, own)| own.value.as_object());
        let access = self.access_infos().property_access(function.map(), key, AccessMode::Load);
        let (Some(prototype), Some(access), true) = (current, access, self.trust() != Trust::None) else {
            return Ok(None);
        };
        let object = self.check_maps(node, &[function.map()])?;
        let loaded =
            self.property(Named { mode: AccessMode::Load, key, object, receiver: object, value: object }, access)?;
        self.check_value(loaded, prototype).map(|_| current)
    }

    pub(super) fn construct(&mut self, callee: NodeId, new_target: NodeId, args: Values, site: Site) -> Flow {
        let feedback = self.call_feedback(site)?;
        let build = |builder: &mut Self, callee: NodeId, new_target: NodeId| match builder
            .construct_known(callee, new_target, &args, &feedback)?
        {
            Some(result) => Ok(result),
            None => builder.generic(Generic::Construct, &[&[callee, new_target], &args[..]].concat()),
        };
        if feedback.targets.len() < 2 || callee != new_target {
            return build(self, callee, new_target);
        }
        let mut outcomes = Outcomes::new();
        for target in feedback.targets.iter().filter(|target| !target.other_closures) {
            let function = self.constant(target.function);
            let matches = self.pure(Op::Identical, &[callee, function]);
            self.case(matches, false, &mut outcomes, |builder| build(builder, function, function));
        }
        self.otherwise(&mut outcomes, |builder| build(builder, callee, new_target));
        self.join(outcomes)
    }

    fn construct_known(
        &mut self,
        callee: NodeId,
        new_target: NodeId,
        args: &Values,
        feedback: &CallFeedback,
    ) -> Flow<Option<NodeId>> {
        let is_own_target = self.graph.identity(callee) == self.graph.identity(new_target);
        let Some(function) = self.one_function(callee, only_target(feedback))? else { return Ok(None) };
        let (info, callee) = (function.info(), self.constant(function));
        let target = if is_own_target { Some(function) } else { self.one_function(new_target, feedback.new_target)? };
        let (hole, site) = (self.constant(Value::HOLE), self.call_site(feedback));
        let mut call = Invocation {
            callee,
            this: hole,
            new_target: target.map_or(new_target, |it| self.constant(it)),
            args: args.clone(),
        };
        match info.kind {
            FunctionKind::NativeConstructor
                if target == Some(function) && self.is_own_array_function(function.cell) =>
            {
                self.array_function(args, feedback)
            }
            FunctionKind::DerivedClass | FunctionKind::NativeConstructor => {
                let result = self.call_known(call, function.cell, site)?;
                Ok(Some(self.pinned(Op::Refine(Kinds::OBJECT), &[result])))
            }
            FunctionKind::Normal | FunctionKind::BaseClass => {
                let Some(target) = target else { return Ok(None) };
                let Some(map) = self.checked_prototype(target)?.and_then(|_| instance_map(self.vm, target).ok()) else {
                    return Ok(None);
                };
                let receiver = self.allocate_instance(map);
                call.this = receiver;
                let result = self.call_known(call, function.cell, CallSite { has_receiver: true, ..site })?;
                let is_object = self.test(Test::Object, result);
                self.choose(is_object, |builder| Ok(builder.refine(result, Kinds::OBJECT)), |_| Ok(receiver)).map(Some)
            }
            _ => Ok(None),
        }
    }

    pub(super) fn is_own_array_function(&self, cell: Gc<FeedbackCell>) -> bool {
        cell.info.get().builtin_id() == Some(BuiltinId::Intrinsic(Intrinsic::Array))
            && cell.realm == self.frame.cell.realm
    }

    /// `Array(…)`, with or without `new`.
    pub(super) fn array_function(&mut self, args: &[NodeId], feedback: &CallFeedback) -> Flow<Option<NodeId>> {
        match (feedback.allocation, args) {
            (Some(site), &[length]) => self.array_of_length(length, site).map(Some),
            (Some(site), items) => self.array_of(items, Some(site), true).map(Some),
            (None, _) => Ok(None),
        }
    }

    pub(super) fn instance_of(&mut self, value: NodeId, constructor: NodeId, site: Site) -> Flow {
        let feedback = self.call_feedback(site)?;
        if let Some(function) = self.one_function(constructor, only_target(&feedback))?
            && self.has_ordinary_has_instance(function)
            && self.trust() != Trust::None
        {
            let node = self.constant(function);
            self.check_maps(node, &[function.map()])?;
            if let Some(prototype) = self.checked_prototype(function)? {
                let prototype = self.constant(prototype);
                return self.inherits_from(value, node, prototype);
            }
        }
        self.generic(Generic::InstanceOf, &[value, constructor])
    }

    fn has_ordinary_has_instance(&mut self, function: Gc<Function>) -> bool {
        object::materialize(self.vm, function.upcast());
        let key = self.vm.names.symbol_has_instance;
        let access = self.access_infos().property_access(function.map(), key, AccessMode::Load);
        matches!(access, Some(PropertyAccess::DataConstant(method)) if is_ordinary_has_instance(method))
            && !function.info().is_bound
    }
}

fn only_target(feedback: &CallFeedback) -> Option<Gc<Function>> {
    if let [CallTarget { function, other_closures: false, .. }] = feedback.targets[..] { Some(function) } else { None }
}
