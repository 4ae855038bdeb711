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

use std::rc::Rc;

use fanjet_runtime::dependency::Validity;
use fanjet_runtime::function::{Function, FunctionCell};
use fanjet_runtime::heap::Gc;
use fanjet_runtime::value::Value;
use fanjet_runtime::vm::Vm;

pub use builder::fingerprint;
use graph::cfg::Cfg;
use graph::{Graph, Origin};

use crate::options::{Options, Pass};

/// What earlier code has taught about a function.
pub trait History {
    /// How many compiles in a row had a check from this instruction fail while its feedback had the
    /// `fingerprint` that it has now. The interpreter learned nothing from those, so the compiler has to.
    fn failures(&self, cell: Gc<FunctionCell>, pc: u32) -> u32;

    fn may_inline(&self, cell: Gc<FunctionCell>) -> bool;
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
    /// It was compiled without speculation, because that had failed here.
    GaveUp,
}

#[derive(Default)]
pub struct Summary {
    pub calls_inlined: u64,
    pub contexts_relaxed: u64,
    pub transitions_inserted: u64,
    pub decisions: Vec<(Origin, Decision)>,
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
        summary.contexts_relaxed = passes::context_relaxation::run(&mut graph);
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
    if options.runs(Pass::PollElimination) {
        passes::poll_elimination::run(&mut graph, &mut schedule);
        done(Pass::PollElimination.name(), &graph);
    }
    Ok(Compiled { graph, schedule, summary })
}
