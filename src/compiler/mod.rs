//! The optimizing compiler: bytecode and feedback in, a scheduled graph out. It knows no back end.
//!
//! It runs on the engine's thread with collection put off, because it reads the heap.

mod access_info;
mod builder;
mod dependencies;
mod fold;
pub mod graph;
mod liveness;
mod passes;
mod scheduler;
mod typer;

use std::cell::Cell;
use std::rc::Rc;

use fanjet_runtime::dependency::Validity;
use fanjet_runtime::function::{FeedbackCell, Function};
use fanjet_runtime::heap::Gc;
use fanjet_runtime::value::Value;
use fanjet_runtime::vm::Vm;

pub use builder::fingerprint;
use graph::cfg::Cfg;
use graph::typed_entry::TypedEntry;
use graph::{Graph, NodeId, Origin};
pub use passes::context_relaxation::Relaxation;

use crate::options::{Options, Pass};

/// A sort of guess that a function may make in hundreds of places, each of which could cost it a compile.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Guess {
    /// That arithmetic which has seen only int32s will see no others.
    SmallIntegers,
    /// That an access which has been in bounds will stay so.
    InBounds,
    /// That code which has not run will not.
    NeverRuns,
    /// That a parameter which some paths use as a number is one in every call.
    NumericArguments,
}

/// What earlier code has taught about a function.
pub trait History {
    /// How many compiles in a row had a check from this instruction fail while its feedback had the
    /// `fingerprint` that it has now. The interpreter learned nothing from those, so the compiler has to.
    fn failures(&self, cell: Gc<FeedbackCell>, pc: u32) -> u32;

    /// Whether this sort of guess has failed in so many places that the function should make it nowhere.
    fn has_given_up(&self, cell: Gc<FeedbackCell>, guess: Guess) -> bool;

    fn may_inline(&self, cell: Gc<FeedbackCell>) -> bool;

    /// That of the last code for the function that had one.
    fn typed_entry(&self, cell: Gc<FeedbackCell>) -> Option<Rc<TypedEntry>>;
}

/// A running frame that is to continue in optimized code.
pub struct OsrEntry<'a> {
    /// A loop header.
    pub pc: u32,
    /// What its registers hold now, as a guess at their types.
    pub registers: &'a [Value],
}

pub struct Request<'a> {
    /// Its cell has feedback. The code serves every closure of that cell.
    pub function: Gc<Function>,
    pub osr: Option<OsrEntry<'a>>,
    /// Whether the code is wanted soon more than it is wanted fast.
    pub is_draft: bool,
    pub options: &'a Options,
    pub history: &'a dyn History,
    /// Registered with everything that the code assumes, as the graph is built.
    pub validity: Rc<Validity>,
}

/// Why a function stays interpreted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bailout(pub &'static str);

/// What was done with a call or an access, for traces and reports.
#[derive(Clone, Debug)]
pub enum Decision {
    Inlined {
        callee: String,
    },
    NotInlined {
        callee: String,
        reason: &'static str,
    },
    Polymorphic {
        cases: usize,
    },
    Megamorphic,
    /// `access` describes the access info that asked for the node.
    TransitionInserted {
        node: NodeId,
        maps: String,
        access: String,
    },
    /// It was compiled without speculation, because that had failed here.
    GaveUp,
}

#[derive(Default)]
pub struct Summary {
    /// Whether the code would have differed if it were no draft.
    pub was_held_back: Cell<bool>,
    pub calls_inlined: u64,
    pub relaxations: Vec<Relaxation>,
    pub transitions_inserted: u64,
    pub unboxed_calls: u64,
    pub decisions: Vec<(Origin, Decision)>,
    /// For each innermost loop, how many turns its vector loop takes at once, or why it has none.
    pub loops: Vec<(Origin, Result<usize, &'static str>)>,
}

pub struct Compiled {
    pub graph: Graph,
    pub schedule: Cfg,
    pub summary: Summary,
}

/// `observe` sees the graph after each phase, with the phase's name.
pub fn compile(
    vm: &mut Vm,
    request: &Request<'_>,
    observe: &mut dyn FnMut(&'static str, &Graph),
) -> Result<Compiled, Bailout> {
    let options = request.options;
    let (mut graph, mut summary) = builder::build(vm, request)?;
    let mut done = |name: &'static str, graph: &Graph| {
        if options.verify || cfg!(debug_assertions) {
            graph::verifier::verify(graph, name);
        }
        observe(name, graph);
    };
    let ranges = options.runs(Pass::RangeAnalysis);

    done("graph-building", &graph);
    if options.runs(Pass::ContextRelaxation) {
        summary.relaxations = passes::context_relaxation::run(&mut graph);
        done(Pass::ContextRelaxation.name(), &graph);
    }
    if options.runs(Pass::LoadElimination) {
        passes::load_elimination::run(&mut graph, &request.validity);
        done(Pass::LoadElimination.name(), &graph);
    }
    passes::simplify::run(&mut graph, ranges);
    done("typing", &graph);
    if options.runs(Pass::EscapeAnalysis) && passes::escape_analysis::run(&mut graph) {
        passes::simplify::run(&mut graph, ranges);
        done(Pass::EscapeAnalysis.name(), &graph);
    }
    if options.runs(Pass::UnboxedCalls) {
        summary.unboxed_calls = passes::unboxed_calls::run(&mut graph, request);
        if summary.unboxed_calls != 0 || graph.own_entry.is_some() {
            passes::simplify::run(&mut graph, ranges);
            done(Pass::UnboxedCalls.name(), &graph);
        }
    }
    passes::representation::run(&mut graph);
    done("representation-selection", &graph);
    let mut schedule = scheduler::schedule(&graph);
    if options.runs(Pass::AllocationFolding) {
        passes::allocation_folding::run(&mut graph, &schedule);
        done(Pass::AllocationFolding.name(), &graph);
    }
    if options.runs(Pass::BarrierElimination) {
        passes::barrier_elimination::run(&mut graph, &schedule);
        done(Pass::BarrierElimination.name(), &graph);
    }
    let loops = graph::induction::innermost_loops(&graph, &schedule);
    if options.runs(Pass::PollElimination) {
        passes::poll_elimination::run(&mut graph, &mut schedule, &loops);
        done(Pass::PollElimination.name(), &graph);
    }
    if options.runs(Pass::Vectorization) {
        summary.loops = passes::vectorization::run(&mut graph, &schedule, &loops);
        done(Pass::Vectorization.name(), &graph);
    }
    if ranges && passes::bounds_checks::run(&mut graph, &schedule, &loops) {
        done("bounds-check-removal", &graph);
    }
    Ok(Compiled { graph, schedule, summary })
}
