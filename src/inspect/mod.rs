//! Watching the JIT. Tiering reports each `Event` here, and each observer that the options ask for sees them all.

mod disassembly;
mod dumps;
mod traces;

use std::cell::RefCell;
use std::time::Duration;

use cranelift_codegen::ir;
use fanjet_runtime::function::FunctionInfo;
use fanjet_runtime::object::ElementsKind;
use fanjet_runtime::script::Location;

use crate::backend::Assembly;
use crate::backend::deopt_table::Point;
use crate::compiler::Compiled;
use crate::compiler::graph::Graph;
use crate::options::Options;
use crate::tiering::{Subject, Unit};

/// A compile is `Started`, goes through each `Phase` and is `Lowered`, with no other event between.
/// It ends, perhaps much later, as `Installed`, `Discarded` or `BailedOut`.
///
/// The cells in an event are alive only while it is observed, and an observer must not allocate any.
pub enum Event<'a> {
    /// A function has its bytecode, and is about to run for the first time.
    Prepared {
        info: &'a FunctionInfo,
    },
    Started {
        subject: Subject,
        reason: &'static str,
    },
    Phase {
        subject: Subject,
        name: &'static str,
        graph: &'a Graph,
    },
    Lowered {
        unit: &'a Unit,
        compiled: &'a Compiled,
        function: &'a ir::Function,
    },
    Installed {
        unit: &'a Unit,
        assembly: &'a Assembly,
        address: usize,
        time: Duration,
    },
    /// An assumption was broken while the code was being made.
    Discarded {
        subject: Subject,
        reason: &'static str,
    },
    BailedOut {
        subject: Subject,
        reason: &'static str,
    },
    Deoptimized {
        unit: &'a Unit,
        point: &'a Point,
        reason: &'static str,
    },
    Transition {
        from: ElementsKind,
        to: ElementsKind,
        location: Option<Location>,
    },
}

trait Observer {
    fn observe(&mut self, event: &Event<'_>);
}

pub struct Inspector {
    observers: RefCell<Vec<Box<dyn Observer>>>,
    wants_transitions: bool,
}

impl Inspector {
    pub fn new(options: &Options) -> Inspector {
        let mut observers: Vec<Box<dyn Observer>> = Vec::new();
        if options.trace_opt || options.trace_deopt || options.trace_elements_transitions {
            observers.push(Box::new(traces::Traces(options.clone())));
        }
        if !options.emit.is_empty() {
            observers.push(Box::new(dumps::Dumps(options.clone())));
        }
        if options.perf_map {
            observers.push(Box::new(traces::PerfMap::open()));
        }
        Inspector { observers: RefCell::new(observers), wants_transitions: options.trace_elements_transitions }
    }

    /// Finding where a transition happened takes a walk of the stack, so they are reported only on demand.
    pub fn wants_transitions(&self) -> bool {
        self.wants_transitions
    }

    pub fn observe(&self, event: Event<'_>) {
        self.observers.borrow_mut().iter_mut().for_each(|observer| observer.observe(&event));
    }
}

/// `file:line:column`.
fn place(location: Option<Location>) -> String {
    location.map_or_else(|| "(built-in)".to_owned(), |location| location.to_string())
}

/// As `eprintln!`, but a closed pipe is no reason to panic.
fn print(text: &str) {
    let _ = std::io::Write::write_all(&mut std::io::stderr(), format!("{}\n", text.trim_end()).as_bytes());
}
