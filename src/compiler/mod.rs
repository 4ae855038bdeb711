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
    let mut phase = |name: &'static str, enabled: bool, run: &mut dyn FnMut(&mut Graph)| {
        if enabled {
            run(&mut graph);
            graph.trim();
            if options.verify || cfg!(debug_assertions) {
                graph::verifier::verify(&graph, name);
            }
            observe(name, &graph);
        }
    };
    let ranges = options.runs(Pass::RangeAnalysis);
    let simplify = &mut |graph: &mut Graph| passes::simplify::run(graph, ranges);
    let optional = |pass: Pass| (pass.name(), options.runs(pass));

    phase("graph-building", true, &mut passes::dead_code::run);
    let (name, enabled) = optional(Pass::ContextRelaxation);
    phase(name, enabled, &mut |graph| summary.contexts_relaxed = passes::context_relaxation::run(graph));
    phase("typing", true, simplify);
    let (name, enabled) = optional(Pass::LoadElimination);
    phase(name, enabled, &mut |graph| passes::load_elimination::run(graph, &request.validity));
    let (name, enabled) = optional(Pass::EscapeAnalysis);
    phase(name, enabled, &mut passes::escape_analysis::run);
    phase("retyping", true, simplify);
    phase("representation-selection", true, &mut passes::representation::run);
    let (name, enabled) = optional(Pass::BarrierElimination);
    phase(name, enabled, &mut passes::barrier_elimination::run);

    let schedule = scheduler::schedule(&graph);
    Ok(Compiled { graph, schedule, summary })
}
