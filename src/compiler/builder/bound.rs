//! `Function.prototype.bind`, and calls of what it makes. A function that is bound and called at once is never allocated.

use fanjet_runtime::builtins::function::is_as_declared;
use fanjet_runtime::bytecode::ContextKind;
use fanjet_runtime::call::bound_cell;
use fanjet_runtime::feedback::CallTarget;

use super::allocation::MOST_INLINE_SLOTS;
use super::prelude::*;
use crate::compiler::fold;
use crate::compiler::graph::memory::Shape;

impl Builder<'_> {
    pub(super) fn bind(&mut self, call: &Invocation, seen: Option<CallTarget>) -> Reduced {
        let realm = self.frame.cell.realm;
        let is_local = fold::closure_cell(&self.graph, call.callee).is_some_and(|bind| bind.realm == realm);
        if !is_local || self.trust() != Trust::Guesses || call.args.len() >= MOST_INLINE_SLOTS {
            return Ok(None);
        }
        let function = match seen {
            _ if fold::closure_cell(&self.graph, call.this).is_some() => call.this,
            Some(seen) if seen.other_closures => self.check(Condition::Closure(seen.function.cell), call.this)?,
            Some(seen) => self.check_value(call.this, seen.function)?,
            None => return Ok(None),
        };
        let Some(target) = fold::closure_cell(&self.graph, function) else { return Ok(None) };
        let cell = self.vm.in_realm(realm, |vm| bound_cell(vm, target.info.get().kind));
        let has_usual_prototype = |map: &Gc<Map>| map.prototype == cell.closure_map.prototype;
        let Some(map) = self.map_as_declared(function, target).filter(has_usual_prototype) else { return Ok(None) };
        self.check_maps(function, &[map])?;

        let this = call.args.first().copied().unwrap_or_else(|| self.graph.undefined());
        let mut state = vec![self.constant(realm.native_context()), self.constant(realm), function, this];
        state.extend(call.args.iter().skip(1));
        let context = self.allocate(Shape::Context(ContextKind::Block, state.len() as u32 - 2), &state);
        let (hole, elements) = (self.constant(Value::HOLE), self.constant(self.vm.empty_store));
        let fields = [hole, elements, context, self.constant(cell), hole];
        Ok(Some(self.allocate(Shape::Object(cell.closure_map), &fields)))
    }

    /// A map with which a closure of this cell has the `length` and `name` that it started with.
    fn map_as_declared(&mut self, node: NodeId, cell: Gc<FeedbackCell>) -> Option<Gc<Map>> {
        let Some(function) = self.known(node).and_then(Value::as_function) else { return Some(cell.closure_map) };
        let keys = [self.vm.names.length, self.vm.names.name];
        let stays = function.map().is_lazy || keys.into_iter().all(|key| self.constant_property(node, key).is_some());
        (stays && is_as_declared(self.vm, function)).then(|| function.map())
    }

    /// The call that this one comes to, if the graph shows what its callee is bound to.
    pub(super) fn unbound_call(&mut self, call: &Invocation) -> Option<Invocation> {
        let state: Values = match self.known(call.callee) {
            Some(callee) => {
                let bound = callee.as_function()?.bound()?;
                [bound.target.into(), bound.this].iter().chain(&bound.args).map(|&value| self.constant(value)).collect()
            }
            None => {
                let function = &self.graph[self.graph.identity(call.callee)];
                let cell = fold::closure_cell(&self.graph, call.callee)?;
                if !matches!(function.op, Op::Allocate(_)) || !cell.info.get().is_bound {
                    return None;
                }
                self.graph[function.value(2)].values()[2..].into()
            }
        };
        let args = state[2..].iter().chain(&call.args).copied().collect();
        Some(Invocation { callee: state[0], this: state[1], new_target: call.new_target, args })
    }
}
