//! Objects, arrays, closures, contexts and `arguments`, made inline where they are small.

use fanjet_runtime::bytecode::ContextKind;
use fanjet_runtime::feedback::AllocationSite;
use fanjet_runtime::function::{Closures, expect_many_closures};
use fanjet_runtime::interpreter::closure_cell;
use fanjet_runtime::object::{ElementsKind, Store, root_map};
use fanjet_runtime::promise::coroutine::Mode;
use fanjet_runtime::realm::{arguments_template, literal_map};
use smallvec::smallvec;

use super::prelude::*;
use crate::compiler::graph::memory::Shape;
use crate::compiler::graph::op::DeoptReason;

/// Anything with more slots is left to the runtime.
pub(super) const MOST_INLINE_SLOTS: usize = 32;

impl Builder<'_> {
    pub(super) fn allocate(&mut self, shape: Shape, fields: &[NodeId]) -> NodeId {
        let node = self.pinned(Op::Allocate(shape), fields);
        if let Some(map) = shape.map() {
            self.expect_maps(node, smallvec![map]);
        }
        node
    }

    /// An object with no outside fields, and these words after its elements.
    fn allocate_object(&mut self, shape: Shape, elements: Option<NodeId>, rest: &[NodeId]) -> NodeId {
        let mut fields: Values =
            smallvec![self.constant(Value::HOLE), elements.unwrap_or_else(|| self.constant(self.vm.empty_store))];
        fields.extend_from_slice(rest);
        self.allocate(shape, &fields)
    }

    /// A store of these values and then holes.
    pub(super) fn allocate_store(&mut self, storage: Storage, values: &[NodeId], capacity: usize) -> NodeId {
        let mut slots = values.to_vec();
        slots.resize(capacity, self.constant(Value::HOLE));
        if capacity == 0 {
            self.constant(self.vm.empty_store)
        } else {
            self.allocate(Shape::Store(storage, capacity as u32), &slots)
        }
    }

    pub(super) fn allocate_instance(&mut self, map: Gc<Map>) -> NodeId {
        map.settle_instance_size();
        self.allocate_object(Shape::Object(map), None, &[])
    }

    pub(super) fn create_object(&mut self, capacity: u16) -> NodeId {
        let map = literal_map(self.vm, self.frame.cell.realm, capacity);
        self.allocate_instance(map)
    }

    /// `Object.create` of a constant.
    pub(super) fn create_from_prototype(&mut self, prototype: NodeId) -> Option<NodeId> {
        let prototype = self.known(prototype).filter(|it| it.is_object() || it.is_null())?.as_object();
        let map = root_map(self.vm, prototype, Class::Object, Class::Object.default_inline_fields());
        Some(self.allocate_instance(map))
    }

    /// As `new_generator`, if the function and its `prototype` are constants.
    pub(super) fn create_generator(&mut self, function: NodeId, store: NodeId) -> Option<NodeId> {
        let map = self.known(function)?.as_function()?.instance_map.get()?;
        let prototype = self.constant_property(function, self.vm.names.prototype)?.as_object();
        let slots = [self.constant(0), self.constant(Mode::Next as i32), self.graph.undefined(), function, store];
        (map.prototype == prototype).then(|| self.allocate_record(map, &slots))
    }

    /// Spreads a fresh list, as in `f(a, ...rest)`. Only registers hold `array`, so a longer one can replace it.
    pub(super) fn append_spread(&mut self, array: NodeId, items: NodeId) -> Option<NodeId> {
        let all = [&self.untouched_elements(array)?[..], &self.untouched_elements(items)?].concat();
        let Op::Allocate(Shape::Array(map, site)) = self.graph[array].op else { return None };
        (all.len() <= MOST_INLINE_SLOTS && self.dependencies.is_intact(&self.vm.protectors.array_builtins)).then(|| {
            let longer = self.allocate_array(map.elements_kind.join(self.kind_for(&all)), site, &all);
            self.refine_registers(array, longer);
            longer
        })
    }

    /// An array of values that the kind holds.
    fn allocate_array(&mut self, kind: ElementsKind, site: u32, items: &[NodeId]) -> NodeId {
        // An odd capacity fills the size class. An empty array is about to grow, which is dearer than this.
        let capacity = if items.is_empty() { 3 } else { items.len() | 1 };
        let store = self.allocate_store(Storage::of_elements(kind), items, capacity);
        let length = self.constant(items.len());
        self.allocate_object(Shape::Array(self.frame.cell.realm.array_map(kind), site), Some(store), &[length])
    }

    /// The kind that a site's arrays start in, and its id. Both hold until the site learns more.
    fn site_kind(&mut self, site: Option<Gc<AllocationSite>>) -> (ElementsKind, u32) {
        let Some(site) = site else { return (ElementsKind::PackedSmi, 0) };
        site.dependents.add(&self.request.validity);
        (site.kind.get(), site.id)
    }

    pub(super) fn array_literal(&mut self, items: &[NodeId], site: Site) -> Flow {
        let site = self.feedback().allocation_site(site);
        let speculates = self.speculates(site.is_some())?;
        self.array_of(items, site, speculates)
    }

    pub(super) fn array_of(&mut self, items: &[NodeId], site: Option<Gc<AllocationSite>>, speculates: bool) -> Flow {
        let (kind, site) = self.site_kind(site);
        let hole = self.constant(Value::HOLE);
        if !speculates || items.len() > MOST_INLINE_SLOTS || (items.contains(&hole) && !kind.is_holey()) {
            return self.generic(Generic::CreateArray { kind, site }, items);
        }
        let storable = |&item: &NodeId| {
            if item == hole { Ok(item) } else { self.check_storable(item, Storage::of_elements(kind)) }
        };
        let items: Values = items.iter().map(storable).collect::<Flow<Values>>()?;
        Ok(self.allocate_array(kind, site, &items))
    }

    pub(super) fn constant_array_literal(&mut self, store: Value, site: Site) -> Flow {
        let site = self.feedback().allocation_site(site);
        self.speculates(site.is_some())?;
        let values: Vec<Value> = store.cast::<Store>().iter().flat_map(|store| store.iter()).collect();
        let (kind, site) = self.site_kind(site);
        let kind = kind.join(ElementsKind::of_all(&values));
        if values.len() > MOST_INLINE_SLOTS {
            let store = self.constant(store);
            return self.generic(Generic::CopyArray { kind, site }, &[store]);
        }
        let items: Values = values.into_iter().map(|value| self.constant(value)).collect();
        Ok(self.allocate_array(kind, site, &items))
    }

    /// `new Array(length)`.
    pub(super) fn array_of_length(&mut self, length: NodeId, site: Gc<AllocationSite>) -> Flow {
        let (kind, site) = self.site_kind(Some(site));
        let length = self.check(Condition::Int32, length)?;
        if let Some(count) =
            self.known(length).and_then(Value::as_int).filter(|count| (0..=MOST_INLINE_SLOTS as i32).contains(count))
        {
            let holes = vec![self.constant(Value::HOLE); count as usize];
            return Ok(self.allocate_array(if count == 0 { kind } else { kind.holey() }, site, &holes));
        }
        let limit = self.constant(i32::MAX);
        let is_valid = self.pure(Op::Below, &[length, limit]);
        self.check_that(is_valid, true, DeoptReason::OutOfBounds)?;
        self.generic(Generic::NewArray { kind: kind.holey(), site }, &[length])
    }

    pub(super) fn create_closure(&mut self, index: u32) -> Flow {
        let (cell, context) = (closure_cell(self.vm, self.frame.cell, index), self.env[Reg::CONTEXT]);
        match cell.closures.get() {
            Closures::None => return self.generic(Generic::CreateClosure(cell), &[context]),
            Closures::One => expect_many_closures(cell),
            Closures::Many => {}
        }
        let words = [context, self.constant(cell), self.constant(Value::HOLE)];
        Ok(self.allocate_object(Shape::Object(cell.closure_map), None, &words))
    }

    pub(super) fn create_context(&mut self, kind: ContextKind, slots: u32) -> Flow {
        let parent = self.env[Reg::CONTEXT];
        if slots as usize > MOST_INLINE_SLOTS {
            return self.generic(Generic::NewContext { slots }, &[parent]);
        }
        let mut fields = vec![parent, self.constant(self.frame.cell.realm)];
        fields.resize(2 + slots as usize, self.constant(Value::HOLE));
        Ok(self.allocate(Shape::Context(kind, slots), &fields))
    }

    pub(super) fn clone_context(&mut self, slots: u32) -> Flow {
        let context = self.env[Reg::CONTEXT];
        if slots as usize > MOST_INLINE_SLOTS {
            return self.generic(Generic::CloneContext, &[context]);
        }
        let mut fields = vec![self.parent_of(context), self.constant(self.frame.cell.realm)];
        fields.extend((0..slots).map(|slot| self.load(context, Access::context_slot(slot))));
        Ok(self.allocate(Shape::Context(ContextKind::Block, slots), &fields))
    }

    pub(super) fn create_arguments(&mut self) -> Flow {
        let store = match self.inlined_arguments() {
            Some(args) => self.allocate_store(Storage::HoleyTagged, &args, args.len()),
            None => self.generic(Generic::StoreOfArguments, &[])?,
        };
        let (realm, poisoned) = (self.frame.cell.realm, self.frame.info.has_strict_arguments);
        let (map, [_, thrower, iterator]) =
            arguments_template(self.vm, realm, self.request.function.into(), poisoned, 0);
        let callee = if poisoned { self.constant(thrower) } else { self.env[Reg::CALLEE] };
        let fields = [self.load(store, Access::CAPACITY), callee, self.constant(iterator)];
        Ok(self.allocate_object(Shape::Object(map), Some(store), &fields))
    }

    pub(super) fn create_rest(&mut self) -> Flow {
        let skip = self.frame.info.parameter_count;
        let Some(args) = self.inlined_arguments() else { return self.generic(Generic::CreateRest { skip }, &[]) };
        let rest = args.get(skip.into()..).unwrap_or_default();
        Ok(self.allocate_array(self.kind_for(rest), 0, rest))
    }

    /// A kind that holds these values with no check.
    fn kind_for(&self, items: &[NodeId]) -> ElementsKind {
        let all_are = |ty: Type| items.iter().all(|&item| self.ty(item).is(ty));
        match (all_are(Type::INT32), all_are(Type::NUMBER)) {
            (true, _) => ElementsKind::PackedSmi,
            (_, true) => ElementsKind::PackedDouble,
            _ => ElementsKind::PackedObject,
        }
    }

    /// The elements of a fresh array or `arguments` that nothing can have changed.
    pub(super) fn untouched_elements(&self, list: NodeId) -> Option<Values> {
        let (graph, list) = (&self.graph, self.graph.identity(list));
        let Op::Allocate(shape) = graph[list].op else { return None };
        let is_list = matches!(shape.map()?.class, Class::Array | Class::Arguments);
        let is_from_earlier_turn = self.loops.innermost.is_some_and(|header| header > list);
        if !is_list || is_from_earlier_turn || !self.is_only_read(list) || self.trust() == Trust::None {
            return None;
        }
        let length = self.known(graph[list].value(2))?.as_int()? as usize;
        let items: Values = graph[graph[list].value(1)].values().get(..length)?.into();
        items
            .iter()
            .all(|&item| self.known(item) != Some(Value::HOLE) && self.ty(item).maybe(Kinds::ANY))
            .then_some(items)
    }

    fn is_only_read(&self, object: NodeId) -> bool {
        self.graph.uses(object).all(|(user, index)| match self.graph[user].op {
            _ if index >= self.graph[user].values().len() => true,
            Op::LoadField(access) if access == Access::ELEMENTS => self.is_only_read(user),
            Op::LoadField(_) | Op::LoadElement(_) | Op::IsPlainArray | Op::HasMap(_) | Op::Test(_) => true,
            op if op.is_refinement() => self.is_only_read(user),
            op => op.is_state(),
        })
    }
}
