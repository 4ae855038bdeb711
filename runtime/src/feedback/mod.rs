//! What the interpreter has seen: its inline caches, which the compiler reads as summaries.

mod access;
mod allocation;
mod call;
mod handler;
mod linked;
mod megamorphic;
mod summary;

use std::cell::Cell;

pub(crate) use access::{AccessCache, ElementAccess};
pub(crate) use allocation::{SiteTable, new_allocation_site};
pub(crate) use call::{CallCache, Special};
pub use handler::{Action, Handler};
pub(crate) use handler::{Hit, StoreMode, load_handler, store_handler};
pub(crate) use linked::Ip;
pub use megamorphic::{MegamorphicCache, MegamorphicEntry};
pub use summary::*;

use crate::bytecode::{Bytecode, Instr, JumpTable, Operand, Site};
use crate::dependency::PropertyCell;
use crate::function::FeedbackCell;
use crate::heap::{Gc, Trace, Tracer};
use linked::LinkedCode;

#[derive(Default)]
pub(crate) struct GlobalCache {
    pub cell: Cell<Option<Gc<PropertyCell>>>,
    pub has_run: Cell<bool>,
}

pub(crate) type LiteralCache = Cell<Option<Gc<AllocationSite>>>;

/// What one `Site` remembers. Its instruction decides the variant.
enum Cache {
    Access(AccessCache),
    Call(CallCache),
    Global(GlobalCache),
    Literal(LiteralCache),
}

impl Cache {
    fn new(instr: &Instr) -> Cache {
        use Instr::*;
        match instr {
            LoadGlobal { .. } | StoreGlobal { .. } => Cache::Global(GlobalCache::default()),
            CreateArray { .. } | CopyArray { .. } => Cache::Literal(Cell::new(None)),
            Call { .. } | CallFunction { .. } | CallList { .. } | CallGenerator { .. } => Cache::Call(CallCache::new()),
            Construct { .. } | ConstructList { .. } | InstanceOf { .. } => Cache::Call(CallCache::new()),
            _ => Cache::Access(AccessCache::new()),
        }
    }
}

pub struct Feedback {
    /// Calls that the interpreter ran, saturating.
    pub invocations: Cell<u32>,
    /// Calls and loop turns spend it; see `Tiers`.
    pub budget: Cell<i32>,
    pub(crate) register_count: u16,
    pub(crate) parameter_count: u16,
    pub(crate) code: LinkedCode,
    pub(crate) tables: Box<[JumpTable]>,
    pub(crate) closure_cells: Box<[Cell<Option<Gc<FeedbackCell>>>]>,
}

impl Feedback {
    pub(crate) fn new(bytecode: &Bytecode, parameter_count: u16, budget: i32) -> Feedback {
        Feedback {
            invocations: Cell::new(0),
            budget: Cell::new(budget),
            register_count: bytecode.register_count.max(crate::bytecode::Reg::FIRST_PARAMETER.0 + parameter_count),
            parameter_count,
            code: LinkedCode::new(bytecode),
            tables: bytecode.tables.as_slice().into(),
            closure_cells: bytecode.functions.iter().map(|_| Cell::new(None)).collect(),
        }
    }

    pub(crate) fn outside_bytes(&self) -> usize {
        self.instructions().len() + size_of_val(self.code.caches()) + size_of_val(&*self.closure_cells)
    }

    fn cache(&self, site: Site) -> &Cache {
        &self.code.caches()[site.0 as usize]
    }

    /// Takes `cost` from the budget, unless that would overdraw it.
    #[inline(always)]
    pub(crate) fn spend(&self, cost: i32) -> bool {
        let affordable = self.budget.get() >= cost;
        if affordable {
            self.budget.set(self.budget.get().wrapping_sub(cost));
        }
        affordable
    }

    /// The addresses of the instructions that the interpreter runs.
    pub fn instructions(&self) -> std::ops::Range<usize> {
        let start = std::ptr::from_ref(self.code.start().instr()).addr();
        start..start + self.code.length() as usize * size_of::<Instr>()
    }

    pub fn hint(&self, pc: u32) -> Hint {
        self.code.hint(pc)
    }

    pub fn access(&self, site: Site) -> AccessFeedback {
        if let Cache::Access(cache) = self.cache(site) { cache.summary() } else { AccessFeedback::default() }
    }

    pub fn call(&self, site: Site) -> CallFeedback {
        if let Cache::Call(cache) = self.cache(site) { cache.summary() } else { CallFeedback::default() }
    }

    /// That of an array literal, unless it never ran.
    pub fn allocation_site(&self, site: Site) -> Option<Gc<AllocationSite>> {
        if let Cache::Literal(cache) = self.cache(site) { cache.get() } else { self.call(site).allocation }
    }

    pub fn has_run(&self, site: Site) -> bool {
        match self.cache(site) {
            Cache::Access(cache) => !cache.summary().never_ran(),
            Cache::Call(cache) => cache.summary().count != 0,
            Cache::Global(cache) => cache.has_run.get(),
            Cache::Literal(cache) => cache.get().is_some(),
        }
    }

    /// The cell of the closures of `Bytecode::functions[index]`, if it has been needed.
    #[inline]
    pub fn closure_cell(&self, index: u32) -> Option<Gc<FeedbackCell>> {
        self.closure_cells[index as usize].get()
    }

    /// Forgets all that was seen.
    pub(crate) fn clear(&self) {
        self.code.clear_hints();
        for cache in self.code.caches() {
            match cache {
                Cache::Access(cache) => cache.clear(),
                Cache::Call(cache) => cache.clear(),
                Cache::Global(cache) => drop((cache.cell.take(), cache.has_run.take())),
                Cache::Literal(cache) => cache.set(None),
            }
        }
    }

    /// What the instruction has seen, in a few words, for listings.
    pub fn describe(&self, pc: u32, instr: &Instr) -> String {
        if let Instr::Runtime { .. } = instr {
            return if self.hint(pc) == Hint::NONE { "never ran" } else { "" }.to_owned();
        }
        let mut cached = None;
        instr.operands(|_, operand| {
            if let Operand::Site(site) = operand {
                cached = Some(site);
            }
        });
        let Some(site) = cached else { return hint_names(self.hint(pc)).join(", ") };
        match self.cache(site) {
            _ if !self.has_run(site) => "never ran".to_owned(),
            Cache::Access(cache) => describe_access(&cache.summary()),
            Cache::Call(cache) => describe_call(&cache.summary()),
            Cache::Global(cache) => cache.cell.get().map_or("lookup", |_| "cell").to_owned(),
            Cache::Literal(cache) => cache.get().map(|site| format!("{:?}", site.kind.get())).unwrap_or_default(),
        }
    }
}

fn hint_names(hint: Hint) -> Vec<String> {
    let types = ["int", "double", "overflow", "boolean", "nullish", "string", "object", "symbol", "bigint"];
    let names = types.into_iter().chain(["negative", "unsigned", "large"]);
    (0..).zip(names).filter(|(bit, _)| hint.has(Hint(1 << bit))).map(|(_, name)| name.to_owned()).collect()
}

fn describe_access(seen: &AccessFeedback) -> String {
    const MOST_KEYS: u32 = 4;
    let mut parts = hint_names(seen.primitives);
    parts.extend(seen.maps.iter().map(|map| {
        let key = |index| map.with_property(index, |property| property.key.to_string());
        let keys: Vec<_> = (0..map.property_count.min(MOST_KEYS)).map(key).collect();
        match map.property_count {
            _ if seen.key == KeyFeedback::Index || map.is_plain_array => format!("{:?}", map.elements_kind),
            _ if map.is_dictionary => "dictionary".to_owned(),
            ..=MOST_KEYS => format!("{{{}}}", keys.join(", ")),
            _ => format!("{{{}, …}}", keys.join(", ")),
        }
    }));
    if let KeyFeedback::Name(key) = seen.key {
        parts.push(format!("key {key}"));
    }
    let flags = [
        (seen.megamorphic, "megamorphic"),
        (seen.key == KeyFeedback::Mixed, "mixed keys"),
        (seen.out_of_bounds, "out of bounds"),
        (seen.saw_hole, "holes"),
    ];
    parts.extend(flags.into_iter().filter(|&(set, _)| set).map(|(_, name)| name.to_owned()));
    parts.join(", ")
}

fn describe_call(seen: &CallFeedback) -> String {
    let name = |target: &CallTarget| {
        format!("{:?}{}", target.function, if target.other_closures { " (many closures)" } else { "" })
    };
    let targets: Vec<_> = seen.targets.iter().map(name).collect();
    let targets = if targets.is_empty() { "megamorphic".to_owned() } else { targets.join(", ") };
    let forwarded = seen.forwarded.map(|target| format!(" of {}", name(&target))).unwrap_or_default();
    format!("{}× {targets}{forwarded}", seen.count)
}

impl Trace for Feedback {
    fn trace(&self, tracer: &mut Tracer) {
        self.closure_cells.iter().for_each(|cell| tracer.option(cell.get()));
        for cache in self.code.caches() {
            match cache {
                Cache::Access(cache) => cache.trace(tracer),
                Cache::Call(cache) => cache.trace(tracer),
                Cache::Global(cache) => tracer.option(cache.cell.get()),
                Cache::Literal(cache) => tracer.option(cache.get()),
            }
        }
    }
}
