//! A parsed source, kept for as long as any of its functions may still need bytecode.

#![allow(unsafe_code)]

use std::rc::Rc;

use fanjet_runtime::bytecode::Bytecode;
use fanjet_runtime::function::{FunctionInfo, LazyBody};
use fanjet_runtime::heap::Gc;
use fanjet_runtime::realm::Realm;
use fanjet_runtime::script::Source;
use fanjet_runtime::tier::SourceKind;
use fanjet_runtime::vm::{Result, Vm};
use oxc_allocator::Allocator;

use super::scope::{Analysis, FunctionId};
use super::{Refusal, emit, parse};

pub(super) struct Unit {
    /// Borrows from `_arena` and `source`, so it is dropped first.
    analysis: Analysis<'static>,
    _arena: Rc<Allocator>,
    source: Rc<Source>,
    pub kind: SourceKind,
    /// Not traced: bytecode is only asked for on behalf of a closure, whose cell holds this realm.
    realm: Gc<Realm>,
}

impl Unit {
    pub fn new(source: Rc<Source>, realm: Gc<Realm>, options: parse::Options) -> std::result::Result<Unit, Refusal> {
        let arena = Rc::new(Allocator::default());
        let analysis = parse::analyze(&arena, &source.text, options)?;
        // SAFETY: the arena and the text are behind `Rc`s that the unit keeps, so they neither move
        // nor change, and `analysis` hands the tree out only for a borrow of the unit.
        let analysis = unsafe { std::mem::transmute::<Analysis<'_>, Analysis<'static>>(analysis) };
        Ok(Unit { analysis, _arena: arena, source, kind: options.kind, realm })
    }

    pub fn analysis(&self) -> &Analysis<'_> {
        &self.analysis
    }

    pub fn text(&self) -> &str {
        &self.source.text
    }
}

pub(super) struct LazyFunction {
    pub unit: Rc<Unit>,
    pub id: FunctionId,
}

impl LazyBody for LazyFunction {
    fn compile(&self, vm: &mut Vm, info: Gc<FunctionInfo>) -> Result<Bytecode> {
        let script = info.script.expect("a function with source has a script");
        vm.in_realm(self.unit.realm, |vm| emit::emit_function(vm, &self.unit, script, self.id))
    }

    fn frame_name(&self, own: &str) -> Option<String> {
        if self.id == FunctionId::OUTERMOST && self.unit.kind == SourceKind::CommonJs {
            return Some("Object.<anonymous>".to_owned());
        }
        self.unit.analysis()[self.id].placement?.frame_name(own, self.unit.text())
    }
}
