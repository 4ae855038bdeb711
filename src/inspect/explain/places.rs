//! The sources and functions of a run, in a form that outlives the heap.

use std::hash::{Hash, Hasher};
use std::rc::Rc;

use fanjet_runtime::function::{Body, FunctionInfo};
use fanjet_runtime::script::{LineColumn, Location, Source};
use rustc_hash::FxHashMap;
use serde::{Serialize, Serializer};

use super::profile::{Spot, Times};
use super::shorten;
use crate::inspect::function_name;

/// It is written as `[source, line, column]`.
#[derive(Clone)]
pub struct Place {
    pub source: usize,
    location: Location,
}

impl Place {
    pub fn line_column(&self) -> LineColumn {
        self.location.source.line_column(self.location.offset)
    }
}

impl PartialEq for Place {
    fn eq(&self, other: &Place) -> bool {
        (self.source, self.location.offset) == (other.source, other.location.offset)
    }
}

impl Eq for Place {}

impl Hash for Place {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.source, self.location.offset).hash(state);
    }
}

impl Serialize for Place {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let LineColumn { line, column } = self.line_column();
        (self.source, line, column).serialize(serializer)
    }
}

/// An index into `Places::functions`. The first stands for no function in particular.
pub type FunctionId = usize;

#[derive(Clone, Default, PartialEq, Eq, Hash, Serialize)]
pub struct Identity {
    /// As a reader knows it, such as `Stack.push` for a function that was assigned there and so has no name.
    pub name: String,
    #[serde(rename = "ownName")]
    own_name: String,
    pub start: Option<Place>,
    end: Option<Place>,
}

#[derive(Default, Serialize)]
pub struct Function {
    #[serde(flatten)]
    pub identity: Identity,
    /// Whether any installed code has it inlined.
    pub inlined: bool,
    #[serde(serialize_with = "super::report::rounded")]
    pub times: Times,
}

#[derive(Default)]
pub struct Places {
    pub sources: Vec<Rc<Source>>,
    pub functions: Vec<Function>,
    source_indices: FxHashMap<*const Source, usize>,
    function_ids: FxHashMap<Identity, FunctionId>,
    spots: FxHashMap<Spot, (FunctionId, Option<Place>)>,
}

impl Places {
    pub fn new() -> Places {
        let identity = Identity { name: "(other)".to_owned(), ..Identity::default() };
        Places { functions: vec![Function { identity, ..Function::default() }], ..Places::default() }
    }

    pub fn place(&mut self, location: Location) -> Place {
        let source = *self.source_indices.entry(Rc::as_ptr(&location.source)).or_insert_with(|| {
            self.sources.push(location.source.clone());
            self.sources.len() - 1
        });
        Place { source, location }
    }

    /// A built-in has no places.
    pub fn within(&mut self, info: &FunctionInfo, offset: u32) -> Option<Place> {
        let script = info.script.filter(|script| !script.is_builtin)?;
        Some(self.place(Location { source: script.source.clone(), offset }))
    }

    pub fn of_spot(&mut self, spot: Spot) -> (FunctionId, Option<Place>) {
        if let Some(known) = self.spots.get(&spot) {
            return known.clone();
        }
        let found = (self.function(&spot.cell.info.get()), spot.location().map(|location| self.place(location)));
        self.spots.insert(spot, found.clone());
        found
    }

    pub fn function(&mut self, info: &FunctionInfo) -> FunctionId {
        let is_whole = |script: &fanjet_runtime::script::Script| info.span.len() == script.source.text.len();
        let is_top_level = info.name.is_empty() && info.script.is_some_and(|script| is_whole(&script));
        let assigned = match &info.body {
            _ if is_top_level => Some("(top level)".to_owned()),
            Body::Source(body) if info.name.is_empty() => body.frame_name(""),
            _ => None,
        };
        let identity = Identity {
            name: shorten(assigned.unwrap_or_else(|| function_name(info))),
            own_name: shorten(info.name.to_string()),
            start: self.within(info, info.span.start),
            end: self.within(info, info.span.end),
        };
        *self.function_ids.entry(identity).or_insert_with_key(|identity| {
            self.functions.push(Function { identity: identity.clone(), ..Function::default() });
            self.functions.len() - 1
        })
    }
}
