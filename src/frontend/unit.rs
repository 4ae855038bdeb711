//! A syntax tree with its analysis: of a whole source, or of one function that was parsed again.

#![allow(unsafe_code)]

use std::any::Any;
use std::rc::Rc;

use fanjet_runtime::heap::Gc;
use fanjet_runtime::realm::Realm;
use fanjet_runtime::script::{Source, SourceKind};
use oxc_allocator::Allocator;

use super::parse::{self, Options};
use super::scope::{Analysis, Excerpt, FunctionId, Surroundings};
use super::{COMMON_JS_PARAMETERS, Refusal};

/// What all units of one source share.
pub(super) struct File {
    pub source: Rc<Source>,
    pub options: Options,
    /// The height of its tree, as `depth` counts.
    height: u32,
    /// Not traced: bytecode is only asked for on behalf of a closure, whose feedback cell holds this realm.
    pub realm: Gc<Realm>,
}

pub(super) struct Unit {
    /// Borrows from the next three, so it is dropped first.
    analysis: Analysis<'static>,
    arena: Rc<Allocator>,
    _surroundings: Option<Rc<dyn Any>>,
    pub file: Rc<File>,
    pub kind: SourceKind,
}

/// # Safety
/// The result goes in a `Unit` that holds, each behind an `Rc`, all that it borrows from. Those then neither move
/// nor change, and the tree is handed out only for a borrow of the unit.
unsafe fn detach(analysis: Analysis<'_>) -> Analysis<'static> {
    // SAFETY: the caller's promise.
    unsafe { std::mem::transmute(analysis) }
}

impl Unit {
    pub fn of_source(
        source: Rc<Source>,
        realm: Gc<Realm>,
        options: Options,
        surroundings: Option<Rc<Surroundings>>,
    ) -> Result<Unit, Refusal> {
        let (arena, height) = (Rc::new(Allocator::default()), parse::measure(&source.text, options)?);
        let analysis = parse::analyze(&arena, &source.text, options, height, surroundings.as_deref())?;
        // SAFETY: the unit holds the arena, the text and the surroundings.
        let analysis = unsafe { detach(analysis) };
        let file = Rc::new(File { source, options, height, realm });
        let surroundings = surroundings.map(|it| it as Rc<dyn Any>);
        Ok(Unit { analysis, arena, _surroundings: surroundings, file, kind: options.kind })
    }

    pub fn of_excerpt(file: Rc<File>, excerpt: Rc<Excerpt>, stack_room: usize) -> Result<Unit, Refusal> {
        let (arena, options) = (Rc::new(Allocator::default()), Options { stack_room, ..file.options });
        let analysis = parse::analyze_excerpt(&arena, &file.source.text, options, file.height, &excerpt)?;
        // SAFETY: the unit holds the arena, the text and the excerpt.
        let analysis = unsafe { detach(analysis) };
        Ok(Unit { analysis, arena, _surroundings: Some(excerpt), file, kind: SourceKind::Excerpt })
    }

    pub fn analysis(&self) -> &Analysis<'_> {
        &self.analysis
    }

    /// Roughly. The analysis is taken to be half as large as the tree.
    pub fn bytes(&self) -> usize {
        self.arena.capacity() * 3 / 2
    }

    /// The whole source, which every position counts from.
    pub fn text(&self) -> &str {
        &self.file.source.text
    }

    pub fn parameter_count(&self, id: FunctionId) -> usize {
        match self.analysis[id].parameters {
            Some(parameters) => parameters.items.len(),
            None if id == FunctionId::OUTERMOST && self.kind == SourceKind::CommonJs => COMMON_JS_PARAMETERS.len(),
            None => 0,
        }
    }
}
