//! `--explain` and `--profile`: records a run, and at its end writes a page about it or prints its findings.
//!
//! The findings are worded here. The page's other words and its drawings are made by the scripts in `page/`.

mod advice;
mod findings;
mod notes;
mod places;
mod profile;
mod report;
mod sampler;
mod stages;
mod text;

use std::path::PathBuf;
use std::rc::{Rc, Weak};
use std::time::{Duration, Instant};

use fanjet_runtime::dependency::Validity;
use fanjet_runtime::vm::Vm;
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::{Ending, Event, Observer, print};
use crate::backend::deopt_table::Point;
use crate::compiler::graph::Origin;
use crate::options::{Options, ProfileFormat};
use crate::tiering::{Subject, Unit};
use notes::{Note, Occurrences};
use places::{FunctionId, Place, Places};
use profile::{Activity, Profile, Spot};
use sampler::Sampler;
use stages::Stages;

/// Bounds on what is recorded. The page says when one was reached.
const MOST_FUNCTIONS: usize = 10_000;
const MOST_COMPILES: usize = 4000;
const MOST_DEOPTS: usize = 4000;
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
    /// The part of that which the compile thread did.
    #[serde(skip)]
    background: f64,
    /// The time on the engine's thread, if the compile thread did the rest.
    #[serde(skip)]
    own_part: Option<f64>,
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
    page_path: Option<PathBuf>,
    profile_format: Option<ProfileFormat>,
    start: Instant,
    places: Places,
    profile: Profile,
    /// By serial, less one.
    compiles: Vec<Compile>,
    deopts: Vec<Deopt>,
    notes: FxHashMap<Note, Occurrences>,
    omitted: Omitted,
    stages_size: usize,
    /// What the engine's thread is busy compiling, and whether it will assemble that too.
    compiling: Option<Spot>,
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
    pub fn new(options: &Options) -> Recorder {
        Recorder {
            page_path: options.explain.clone(),
            profile_format: options.profile,
            start: Instant::now(),
            places: Places::new(),
            profile: Profile::default(),
            compiles: Vec::new(),
            deopts: Vec::new(),
            notes: FxHashMap::default(),
            omitted: Omitted::default(),
            stages_size: 0,
            compiling: None,
            assembles_here: false,
        }
    }

    fn now(&self) -> f64 {
        milliseconds(self.start.elapsed())
    }

    /// The innermost inlined function that has source, and the place in it.
    fn owner(&mut self, unit: &Unit, origin: Origin) -> (FunctionId, Option<Place>) {
        let spot = Spot::all_of(unit, origin).into_iter().find(|spot| !spot.cell.info.get().is_builtin());
        self.places.of_spot(spot.unwrap_or(Spot { cell: unit.subject.cell, pc: 0 }))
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
            stages: (self.page_path.is_some() && self.stages_size < MOST_STAGES)
                .then(|| Stages::new(&mut self.places, subject.cell)),
            ..Compile::default()
        };
        self.compiles.push(compile);
    }

    fn end_compile(&mut self, subject: &Subject, outcome: &'static str, reason: &'static str) -> Option<&mut Compile> {
        self.compiling = None;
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

    fn deoptimized(&mut self, unit: &Unit, point: &Point, reason: &'static str) {
        let (compile, node) = (index(&unit.subject), point.node.index());
        let same = |deopt: &&mut Deopt| (deopt.compile, deopt.node, deopt.reason) == (compile, node, reason);
        if let Some(deopt) = self.deopts.iter_mut().rev().find(same) {
            deopt.count += 1;
        } else if self.deopts.len() < MOST_DEOPTS && compile < MOST_COMPILES {
            let ((function, place), at) = (self.owner(unit, point.origin), self.now());
            let eager = point.reason.is_some();
            self.deopts.push(Deopt { compile, function, place, node, eager, reason, at, count: 1 });
        } else {
            self.omitted.deopts += 1;
        }
    }

    fn record(&mut self, event: &Event<'_>) {
        let began = Instant::now();
        match *event {
            Event::Prepared { cell } => {
                self.profile.add_cell(cell);
                // The page shows which functions ran, even if no sample met them.
                if self.places.functions.len() >= MOST_FUNCTIONS {
                    self.omitted.functions += 1;
                } else if self.page_path.is_some() {
                    self.places.function(&cell.info.get());
                }
            }
            Event::Started { subject, reason, in_background } => {
                self.compiling = Some(Spot { cell: subject.cell, pc: subject.osr_pc.unwrap_or(0) });
                self.assembles_here = !in_background;
                self.start_compile(&subject, reason);
            }
            Event::Phase { subject, name, graph } => {
                if let Some(Compile { stages: Some(stages), delay, .. }) = self.compiles.get_mut(index(&subject)) {
                    stages.add_pass(&mut self.places, name, graph);
                    *delay += began.elapsed();
                }
            }
            Event::Lowered { unit, compiled, function } => {
                if !self.assembles_here {
                    self.compiling = None;
                    let now = self.now();
                    if let Some(compile) = self.compiles.get_mut(index(&unit.subject)) {
                        compile.own_part = Some(now - compile.start);
                    }
                }
                self.note_compile(unit, compiled);
                if let Some(compile) = self.compiles.get_mut(index(&unit.subject)) {
                    if let Some(stages) = &mut compile.stages {
                        stages.add_lowered(function, &unit.origins);
                        self.stages_size += stages.size();
                    }
                    compile.delay += began.elapsed();
                }
            }
            Event::Installed { unit, assembly, address, time } => {
                self.profile.add_code(unit, address, assembly);
                for inlined in &unit.functions[1..] {
                    let function = self.places.function(&inlined.cell.info.get());
                    self.places.functions[function].inlined = true;
                }
                if let Some(compile) = self.end_compile(&unit.subject, "installed", "") {
                    compile.work = milliseconds(time.saturating_sub(compile.delay));
                    if let Some(own) = compile.own_part {
                        compile.background = (milliseconds(time) - own).max(0.0);
                    }
                    (compile.bytes, compile.validity) = (assembly.bytes.len(), Rc::downgrade(&unit.validity));
                    if let Some(stages) = &mut compile.stages {
                        stages.add_installed(assembly);
                    }
                }
            }
            Event::RoutineInstalled { address, size, .. } => self.profile.forget_code(address..address + size),
            Event::Discarded { subject, reason } => drop(self.end_compile(&subject, "discarded", reason)),
            Event::BailedOut { subject, reason } => drop(self.end_compile(&subject, "bailed out", reason)),
            Event::Deoptimized { unit, point, reason } => self.deoptimized(unit, point, reason),
            Event::Transition { from, to, ref location } => {
                self.note(location.clone(), "transition", [&format!("{from:?}"), &format!("{to:?}")]);
            }
        }
    }
}

impl Observer for Recorder {
    fn attach(&mut self, vm: &mut Vm) {
        vm.heap.events = Some(Vec::new());
        self.start = Instant::now();
        self.profile.prepared = vm.extension();
        self.profile.sampler =
            Sampler::start(vm).inspect_err(|error| print(&format!("fanjet: no samples: {error}"))).ok();
    }

    fn observe(&mut self, event: &Event<'_>) {
        self.profile.catch_up(self.compiling.map(|spot| (Activity::Compiler, Some(spot))));
        self.record(event);
        self.profile.catch_up(Some((Activity::Recording, None)));
    }

    fn finish(&mut self, vm: &mut Vm, ending: Ending) {
        let collections = vm.heap.events.take().unwrap_or_default();
        self.profile.finish(&collections);
        self.notice_invalidations();
        let findings = self.findings(vm);
        if let Some(path) = self.page_path.clone()
            && let Err(error) = std::fs::write(&path, self.page(collections, &findings, ending))
        {
            print(&format!("fanjet: cannot write {}: {error}", path.display()));
        }
        if let Some(format) = self.profile_format {
            print(&text::render(format, &findings, ending));
        }
    }
}
