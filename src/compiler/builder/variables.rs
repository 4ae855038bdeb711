//! Variables outside registers: in contexts, in cells and on the global object.

use super::prelude::*;
use fanjet_runtime::context::Context;
use fanjet_runtime::dependency::PropertyCell;
use fanjet_runtime::interpreter::resolve_global;

impl Builder<'_> {
    fn known_context(&self, context: NodeId) -> Option<Gc<Context>> {
        self.known(context)?.cast()
    }

    pub(super) fn context_at(&mut self, depth: u16) -> NodeId {
        (0..depth).fold(self.env[Reg::CONTEXT], |context, _| self.parent_of(context))
    }

    pub(super) fn parent_of(&mut self, context: NodeId) -> NodeId {
        let node = &self.graph[context];
        match node.op {
            Op::Generic(Generic::NewContext { .. }) => node.value(0),
            // The copies that a loop makes all have the parent of the first.
            Op::Generic(Generic::CloneContext) => self.parent_of(node.value(0)),
            _ if self.graph.is_loop_phi(context) => self.parent_of(node.value(0)),
            _ => match self.known_context(context).and_then(|context| context.parent) {
                Some(parent) => self.constant(parent),
                None => self.load(context, Access::CONTEXT_PARENT),
            },
        }
    }

    pub(super) fn load_context(&mut self, depth: u16, slot: u32, immutable: bool) -> NodeId {
        let context = self.context_at(depth);
        match self.known_context(context).map(|context| context.get(slot)) {
            Some(value) if immutable && !value.is_hole() && !value.is_undefined() => self.constant(value),
            _ => self.load(context, Access::context_slot(slot)),
        }
    }

    pub(super) fn store_context(&mut self, depth: u16, slot: u32, value: NodeId) {
        let context = self.context_at(depth);
        self.store(context, Access::context_slot(slot), value);
    }

    pub(super) fn check_initialized(&mut self, value: NodeId, name: Value) -> Flow<()> {
        if self.trust() == Trust::Guesses {
            return self.check(Condition::NotHole, value).map(drop);
        }
        let (is_hole, name) = (self.test(Test::Hole, value), self.constant(name));
        self.case(is_hole, true, &mut Vec::new(), |builder| builder.generic(Generic::ThrowUninitialized, &[name]));
        self.reachable()?.refine(value, Kinds::ANY);
        Ok(())
    }

    /// The value of a cell that has been initialized.
    fn cell_value(&mut self, cell: Gc<PropertyCell>) -> Option<NodeId> {
        let field = cell.field()?;
        if self.runs(Pass::ContextSpecialization) && self.dependencies.is_constant(field) {
            return Some(self.constant(cell.get()));
        }
        let (storage, cell) = (Storage::of_field(self.dependencies.representation(field)), self.constant(cell));
        Some(self.load(cell, Access::cell_value(storage)))
    }

    /// Stores into a cell if that can teach it nothing new, and says whether it did.
    fn set_cell_value(&mut self, cell: Gc<PropertyCell>, value: NodeId) -> Flow<bool> {
        let Some(field) = cell.field().filter(|field| !field.is_constant() && !cell.read_only.get()) else {
            return Ok(false);
        };
        let storage = Storage::of_field(self.dependencies.representation(field));
        if storage != Storage::Tagged && self.trust() == Trust::None {
            return Ok(false);
        }
        let (value, cell) = (self.check_storable(value, storage)?, self.constant(cell));
        self.store(cell, Access::cell_value(storage), value);
        Ok(true)
    }

    pub(super) fn load_variable(&mut self, cell: Value) -> NodeId {
        cell.cast().and_then(|cell| self.cell_value(cell)).unwrap_or_else(|| {
            let cell = self.constant(cell);
            self.load(cell, Access::cell_value(Storage::HoleyTagged))
        })
    }

    pub(super) fn store_variable(&mut self, cell: Value, value: NodeId) -> Flow<()> {
        if !cell.cast().map_or(Ok(false), |cell| self.set_cell_value(cell, value))? {
            let cell = self.constant(cell);
            self.generic(Generic::StoreCell, &[cell, value])?;
        }
        Ok(())
    }

    fn global_cell(&mut self, key: Key, site: Site) -> Flow<Option<Gc<PropertyCell>>> {
        self.speculates(self.feedback().has_run(site))?;
        Ok(resolve_global(self.vm, self.frame.cell.realm, key))
    }

    pub(super) fn load_global(&mut self, key: Key, or_undefined: bool, site: Site) -> Flow {
        match self.global_cell(key, site)?.and_then(|cell| self.cell_value(cell)) {
            Some(value) => Ok(value),
            None => self.generic(Generic::LoadGlobal { key, or_undefined }, &[]),
        }
    }

    pub(super) fn store_global(&mut self, key: Key, value: NodeId, site: Site) -> Flow<()> {
        if !self.global_cell(key, site)?.map_or(Ok(false), |cell| self.set_cell_value(cell, value))? {
            self.generic(Generic::StoreGlobal { key, strict: self.frame.info.is_strict_at(self.frame.pc) }, &[value])?;
        }
        Ok(())
    }
}
