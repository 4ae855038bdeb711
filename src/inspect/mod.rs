//! Watching the JIT. Tiering reports each `Event` here, and each observer that the options ask for sees them all.

mod disassembly;
mod dumps;
mod explain;
mod traces;
mod turbolizer;

use std::cell::RefCell;
use std::path::PathBuf;
use std::time::Duration;

use cranelift_codegen::ir;
use fanjet_runtime::function::{FeedbackCell, FunctionInfo};
use fanjet_runtime::heap::Gc;
use fanjet_runtime::object::ElementsKind;
use fanjet_runtime::script::Location;
use fanjet_runtime::vm::Vm;

use crate::backend::Assembly;
use crate::backend::deopt_table::Point;
use crate::compiler::Compiled;
use crate::compiler::graph::Graph;
use crate::options::Options;
use crate::tiering::{Subject, Unit};

/// A compile is `Started`, goes through each `Phase` and is `Lowered`, with no other event between.
/// It ends, perhaps much later, as `Installed`, `Discarded` or `BailedOut`.
///
/// The heap objects in an event are alive only while it is observed, and an observer must not allocate any.
pub enum Event<'a> {
    /// A function has its bytecode, and is about to run for the first time.
    Prepared {
        cell: Gc<FeedbackCell>,
    },
    Started {
        subject: Subject,
        reason: &'static str,
        /// Whether another thread is to make the machine code.
        in_background: bool,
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
    /// Code that is no JavaScript function's.
    RoutineInstalled {
        name: &'a str,
        address: usize,
        size: usize,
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

/// How a run ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Ending {
    Finished,
    Threw,
    Exited,
    Interrupted,
    TimeLimit,
    HeapLimit,
}

impl Ending {
    fn words(self) -> &'static str {
        match self {
            Ending::Finished => "the script ran to its end",
            Ending::Threw => "the script threw an error that nothing caught",
            Ending::Exited => "the script called process.exit",
            Ending::Interrupted => "the script was interrupted",
            Ending::TimeLimit => "the script was stopped by its time limit",
            Ending::HeapLimit => "the script was stopped by its heap limit",
        }
    }
}

trait Observer {
    fn attach(&mut self, _: &mut Vm) {}

    fn observe(&mut self, event: &Event<'_>);

    /// The run is over, however it ended.
    fn finish(&mut self, _: &mut Vm, _: Ending) {}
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
            observers.push(Box::new(dumps::Dumps::new(options.clone())));
        }
        if options.perf_map {
            observers.push(Box::new(traces::PerfMap::open()));
        }
        if let Some(directory) = &options.trace_turbo {
            observers.push(Box::new(turbolizer::Turbolizer::new(directory.clone(), options.filter.clone())));
        }
        let records = options.explain.is_some() || options.profile.is_some();
        if records {
            observers.push(Box::new(explain::Recorder::new(options)));
        }
        let wants_transitions = options.trace_elements_transitions || records;
        Inspector { observers: RefCell::new(observers), wants_transitions }
    }

    pub fn attach(&self, vm: &mut Vm) {
        for observer in self.observers.borrow_mut().iter_mut() {
            observer.attach(vm);
        }
    }

    pub fn finish(&self, vm: &mut Vm, ending: Ending) {
        for mut observer in self.observers.borrow_mut().drain(..) {
            observer.finish(vm, ending);
        }
    }

    /// Finding where a transition happened takes a walk of the stack, so they are reported only on demand.
    pub fn wants_transitions(&self) -> bool {
        self.wants_transitions
    }

    pub fn observe(&self, event: Event<'_>) {
        for observer in self.observers.borrow_mut().iter_mut() {
            observer.observe(&event);
        }
    }
}

/// Checks the value of `--explain` before the run, which may be long. Without its value the flag would
/// take the script's name, and overwrite the script.
pub fn report_path(text: &str) -> Result<PathBuf, &'static str> {
    let path = PathBuf::from(text);
    if path
        .extension()
        .is_some_and(|extension| ["js", "cjs", "mjs", "ts", "cts", "mts", "json"].iter().any(|&it| extension == it))
    {
        Err("this names the page to write, as in `--explain report.html script.js`")
    } else if path.is_dir() || path.file_name().is_none() {
        Err("it is a directory")
    } else if path.parent().is_some_and(|parent| !parent.as_os_str().is_empty() && !parent.is_dir()) {
        Err("its directory does not exist")
    } else if std::fs::OpenOptions::new().append(true).create(true).open(&path).is_err() {
        Err("it cannot be written")
    } else {
        Ok(path)
    }
}

/// Likewise for `--trace-turbo`, whose directory is made when it is needed.
pub fn trace_directory(text: &str) -> Result<PathBuf, &'static str> {
    let path = PathBuf::from(text);
    if path.ancestors().any(|part| part.exists() && !part.is_dir()) { Err("it is not a directory") } else { Ok(path) }
}

fn function_name(info: &FunctionInfo) -> String {
    if info.name.is_empty() { "(anonymous)".to_owned() } else { info.name.to_string() }
}

/// `file:line:column`.
fn place(location: Option<Location>) -> String {
    location.map_or_else(|| "(built-in)".to_owned(), |location| location.to_string())
}

/// As `eprintln!`, but a closed pipe is no reason to panic.
fn print(text: &str) {
    let _ = std::io::Write::write_all(&mut std::io::stderr(), format!("{}\n", text.trim_end()).as_bytes());
}
