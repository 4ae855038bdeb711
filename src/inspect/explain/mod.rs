//! `--explain`: records a run, and at its end writes one page about it.
//!
//! This side gathers facts. Words and drawings are made in the browser, by the scripts in `page/`.

mod places;
mod profile;
mod report;
mod sampler;
mod stages;

use std::path::PathBuf;
use std::rc::{Rc, Weak};
use std::time::{Duration, Instant};

use fanjet_runtime::bytecode::Operand;
use fanjet_runtime::dependency::Validity;
use fanjet_runtime::script::Location;
use fanjet_runtime::vm::Vm;
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::{Event, Observer, print};
use crate::backend::deopt_table::Point;
use crate::compiler::Decision;
use crate::compiler::graph::Origin;
use crate::tiering::{Subject, Unit};
use places::{FunctionId, Place, Places};
use profile::{Activity, Owner, Profile};
use sampler::Sampler;
use stages::Stages;

/// Bounds on what is recorded. The page says when one was reached.
const MOST_FUNCTIONS: usize = 10_000;
const MOST_COMPILES: usize = 4000;
const MOST_DEOPTS: usize = 4000;
const MOST_NOTES: usize = 15_000;
/// In `Stages::size`, for all compiles together.
const MOST_STAGES: usize = 3_000_000;

/// Times are in milliseconds from the start of the run.
#[derive(Default, Serialize)]
struct Compile {
    function: FunctionId,
    place: Option<Place>,
    osr: bool,
    cause: &'static str,
    start: f64,
    end: Option<f64>,
    /// "installed", "discarded" or "bailed out". It is empty if the run ended first.
    outcome: &'static str,
    /// Why it was not installed, or was invalidated later.
    reason: &'static str,
    /// The time that it took on both threads.
    work: f64,
    bytes: usize,
    /// The sampled time in its code, and in the runtime on its behalf.
    time: f64,
    /// Whether they are in the page.
    #[serde(rename = "hasStages")]
    has_stages: bool,
    #[serde(skip)]
    stages: Option<Stages>,
    /// It must be weak, since invalidating it touches a cell that only its code keeps alive.
    #[serde(skip)]
    validity: Weak<Validity>,
    /// How long recording held it up.
    #[serde(skip)]
    delay: Duration,
}

#[derive(Serialize)]
struct Deopt {
    compile: usize,
    /// The function that the check is from, which may have been inlined.
    function: FunctionId,
    place: Option<Place>,
    node: usize,
    eager: bool,
    reason: &'static str,
    at: f64,
    count: u64,
}

/// Something to say at a place in the source.
#[derive(PartialEq, Eq, Hash, Serialize)]
struct Note {
    place: Place,
    kind: &'static str,
    /// A callee, a number of cases, or the elements kind before.
    subject: String,
    /// A reason, or the elements kind after.
    detail: String,
}

#[derive(Default, Serialize)]
struct Occurrences {
    count: u64,
    /// The last one that decided so.
    compile: Option<usize>,
}

/// How much the page lacks, of each thing.
#[derive(Default, Serialize)]
struct Omitted {
    functions: usize,
    compiles: usize,
    stages: usize,
    deopts: usize,
    notes: usize,
    collections: usize,
    lines: usize,
}

pub struct Recorder {
    path: PathBuf,
    start: Instant,
    places: Places,
    profile: Profile,
    /// By serial, less one.
    compiles: Vec<Compile>,
    deopts: Vec<Deopt>,
    notes: FxHashMap<Note, Occurrences>,
    omitted: Omitted,
    stages_size: usize,
    /// Whether the engine's thread is busy with a compile, and whether it will assemble that too.
    is_compiling: bool,
    assembles_here: bool,
}

fn milliseconds(duration: Duration) -> f64 {
    duration.as_micros() as f64 / 1e3
}

/// Names and constants are as long as a script likes.
fn shorten(mut text: String) -> String {
    const LONGEST: usize = 160;
    if text.len() > LONGEST {
        text.truncate(text.floor_char_boundary(LONGEST));
        text.push('…');
    }
    text
}

fn index(subject: &Subject) -> usize {
    subject.serial as usize - 1
}

impl Recorder {
    pub fn new(path: PathBuf) -> Recorder {
        Recorder {
            path,
            start: Instant::now(),
            places: Places::new(),
            profile: Profile::default(),
            compiles: Vec::new(),
            deopts: Vec::new(),
            notes: FxHashMap::default(),
            omitted: Omitted::default(),
            stages_size: 0,
            is_compiling: false,
            assembles_here: false,
        }
    }

    fn now(&self) -> f64 {
        milliseconds(self.start.elapsed())
    }

    fn owner(&mut self, unit: &Unit, origin: Origin) -> Owner {
        let frame = unit.frames(origin).find(|frame| !frame.function.is_builtin());
        let info = frame.map_or(unit.subject.cell.info.get(), |frame| frame.function);
        let function = self.places.function(&info);
        Owner { function, place: unit.location(origin).map(|location| self.places.place(location)) }
    }

    fn start_compile(&mut self, subject: &Subject, cause: &'static str) {
        self.notice_invalidations();
        if self.compiles.len() == MOST_COMPILES {
            self.omitted.compiles += 1;
            return;
        }
        let compile = Compile {
            function: self.places.function(&subject.cell.info.get()),
            place: subject.location().map(|location| self.places.place(location)),
            osr: subject.osr_pc.is_some(),
            cause,
            start: self.now(),
            stages: (self.stages_size < MOST_STAGES).then(|| Stages::new(&mut self.places, subject.cell)),
            ..Compile::default()
        };
        self.compiles.push(compile);
    }

    fn end_compile(&mut self, subject: &Subject, outcome: &'static str, reason: &'static str) -> Option<&mut Compile> {
        self.is_compiling = false;
        let end = Some(self.now());
        let compile = self.compiles.get_mut(index(subject))?;
        (compile.end, compile.outcome, compile.reason) = (end, outcome, reason);
        Some(compile)
    }

    /// Code that is not running is invalidated without an event.
    fn notice_invalidations(&mut self) {
        for compile in &mut self.compiles {
            if let Some(validity) = compile.validity.upgrade().filter(|validity| validity.broken.get()) {
                (compile.reason, compile.validity) = (validity.reason.get(), Weak::new());
            }
        }
    }

    fn note(&mut self, location: Option<Location>, kind: &'static str, words: [String; 2], compile: Option<usize>) {
        let Some(location) = location else { return };
        let [subject, detail] = words.map(shorten);
        let note = Note { place: self.places.place(location), kind, subject, detail };
        if self.notes.len() < MOST_NOTES || self.notes.contains_key(&note) {
            let seen = self.notes.entry(note).or_default();
            *seen = Occurrences { count: seen.count + 1, compile };
        } else {
            self.omitted.notes += 1;
        }
    }

    fn note_decisions(&mut self, unit: &Unit, decisions: &[(Origin, Decision)]) {
        let compile = Some(index(&unit.subject));
        for (origin, decision) in decisions {
            let (kind, subject, detail) = match decision {
                Decision::Inlined { callee } => ("inlined", callee.clone(), ""),
                Decision::NotInlined { callee, reason } => ("not-inlined", callee.clone(), *reason),
                Decision::Polymorphic { cases } => ("polymorphic", cases.to_string(), ""),
                Decision::Megamorphic => ("megamorphic", String::new(), ""),
                Decision::GaveUp => ("gave-up", String::new(), ""),
            };
            self.note(unit.location(*origin), kind, [subject, detail.to_owned()], compile);
        }
        // The compiler has nothing to decide about a call with many targets, or about one that it will not split.
        for (function, inlined) in (0..).zip(&unit.functions) {
            let info = inlined.cell.info.get();
            let (Some(bytecode), Some(feedback)) = (info.bytecode.get(), inlined.cell.feedback.get()) else { continue };
            for (pc, instr) in (0..).zip(&bytecode.code) {
                instr.operands(|_, operand| {
                    let Operand::Site(site) = operand else { return };
                    let call = feedback.call(site);
                    if call.count != 0 && call.targets.len() != 1 {
                        let words = [call.targets.len().to_string(), String::new()];
                        self.note(unit.location(Origin { function, pc }), "targets", words, compile);
                    }
                });
            }
        }
    }

    fn deoptimized(&mut self, unit: &Unit, point: &Point, reason: &'static str) {
        let (compile, node) = (index(&unit.subject), point.node.index());
        let same = |deopt: &&mut Deopt| (deopt.compile, deopt.node, deopt.reason) == (compile, node, reason);
        if let Some(deopt) = self.deopts.iter_mut().rev().find(same) {
            deopt.count += 1;
        } else if self.deopts.len() < MOST_DEOPTS && compile < MOST_COMPILES {
            let (Owner { function, place }, at) = (self.owner(unit, point.origin), self.now());
            let eager = point.reason.is_some();
            self.deopts.push(Deopt { compile, function, place, node, eager, reason, at, count: 1 });
        } else {
            self.omitted.deopts += 1;
        }
    }

    fn record(&mut self, event: &Event<'_>) {
        let began = Instant::now();
        match *event {
            Event::Prepared { cell } if self.places.functions.len() < MOST_FUNCTIONS => {
                self.profile.add_cell(cell, self.places.function(&cell.info.get()));
            }
            Event::Prepared { cell } => {
                self.omitted.functions += 1;
                self.profile.add_cell(cell, 0);
            }
            Event::Started { subject, reason, in_background } => {
                (self.is_compiling, self.assembles_here) = (true, !in_background);
                self.start_compile(&subject, reason);
            }
            Event::Phase { subject, name, graph } => {
                if let Some(Compile { stages: Some(stages), delay, .. }) = self.compiles.get_mut(index(&subject)) {
                    stages.add_pass(&mut self.places, name, graph);
                    *delay += began.elapsed();
                }
            }
            Event::Lowered { unit, compiled, function } => {
                self.is_compiling = self.assembles_here;
                self.note_decisions(unit, &compiled.summary.decisions);
                if let Some(compile) = self.compiles.get_mut(index(&unit.subject)) {
                    if let Some(stages) = &mut compile.stages {
                        stages.add_lowered(function, &unit.origins);
                        self.stages_size += stages.size();
                    }
                    compile.delay += began.elapsed();
                }
            }
            Event::Installed { unit, assembly, address, time } => {
                let owners = unit.origins.iter().map(|&origin| self.owner(unit, origin)).collect();
                self.profile.add_code(unit.subject.serial, address, assembly, owners);
                for inlined in &unit.functions[1..] {
                    let function = self.places.function(&inlined.cell.info.get());
                    self.places.functions[function].inlined = true;
                }
                if let Some(compile) = self.end_compile(&unit.subject, "installed", "") {
                    compile.work = milliseconds(time.saturating_sub(compile.delay));
                    (compile.bytes, compile.validity) = (assembly.bytes.len(), Rc::downgrade(&unit.validity));
                    compile.stages.iter_mut().for_each(|stages| stages.add_installed(assembly));
                }
            }
            Event::Discarded { subject, reason } => drop(self.end_compile(&subject, "discarded", reason)),
            Event::BailedOut { subject, reason } => drop(self.end_compile(&subject, "bailed out", reason)),
            Event::Deoptimized { unit, point, reason } => self.deoptimized(unit, point, reason),
            Event::Transition { from, to, ref location } => {
                self.note(location.clone(), "transition", [format!("{from:?}"), format!("{to:?}")], None);
            }
        }
    }
}

impl Observer for Recorder {
    fn attach(&mut self, vm: &mut Vm) {
        vm.heap.events = Some(Vec::new());
        self.start = Instant::now();
        self.profile.sampler =
            Sampler::start(vm).inspect_err(|error| print(&format!("fanjet: no samples: {error}"))).ok();
    }

    fn observe(&mut self, event: &Event<'_>) {
        self.profile.catch_up(self.is_compiling.then_some(Activity::Compiler));
        self.record(event);
        self.profile.catch_up(Some(Activity::Recording));
    }

    fn finish(&mut self, vm: &mut Vm) {
        let collections = vm.heap.events.take().unwrap_or_default();
        self.profile.finish(&collections);
        self.notice_invalidations();
        let page = self.page(collections);
        if let Err(error) = std::fs::write(&self.path, page) {
            print(&format!("fanjet: cannot write {}: {error}", self.path.display()));
        }
    }
}
