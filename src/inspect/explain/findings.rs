//! Turns the profile into findings: the costly lines, each with what its time went on.

use fanjet_runtime::bytecode::{Instr, Operand, Site};
use fanjet_runtime::describe::constructor_name;
use fanjet_runtime::feedback::{AccessFeedback, CallFeedback};
use fanjet_runtime::function::Builtin;
use fanjet_runtime::heap::Gc;
use fanjet_runtime::object::Map;
use fanjet_runtime::vm::Vm;
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::Recorder;
use super::advice::Cause;
use super::places::{FunctionId, Place};
use super::profile::{Activity, Spot, Times};

/// A line with less of the run than this is no finding.
const LEAST_SHARE: f64 = 0.005;
/// Fewer samples than this may be chance.
const LEAST_SAMPLES: usize = 2;
/// A cause must account for this much of its line.
const LARGE_PART: f64 = 0.3;
const DEOPTS_IN_A_LOOP: u64 = 4;
const FREQUENT_TRANSITIONS: u64 = 1000;
const MOST_NAMES_IN_A_SHAPE: usize = 6;

#[derive(Serialize)]
pub struct Finding {
    pub file: String,
    pub line: u32,
    pub function: String,
    pub share: f64,
    pub cause: String,
    pub advice: String,
    #[serde(skip)]
    pub place: Place,
    #[serde(skip)]
    pub label: &'static str,
}

type LineKey = (usize, u32);

#[derive(Default)]
struct Line {
    samples: usize,
    times: Times,
    /// The time of each instruction, apart from compiling and collecting, with the built-in that it was in.
    spots: FxHashMap<Spot, (f64, Option<Builtin>)>,
}

impl Line {
    fn total(&self) -> f64 {
        self.times.iter().sum()
    }

    fn part(&self, activity: Activity) -> f64 {
        self.times[activity as usize] / self.total()
    }
}

fn key(place: &Place) -> LineKey {
    (place.source, place.line_column().line)
}

impl Recorder {
    /// Costliest first. A share is of the time on the script's thread and the compile thread together.
    pub(super) fn findings(&mut self, vm: &mut Vm) -> Vec<Finding> {
        let (lines, total) = self.lines();
        let mut findings = Vec::new();
        for (place, function, line) in lines.into_values() {
            let share = line.total() / total;
            if share < LEAST_SHARE || line.samples < LEAST_SAMPLES {
                continue;
            }
            let cause = self.cause(vm, key(&place), &line);
            findings.push(Finding {
                file: self.places.sources[place.source].name.clone(),
                line: place.line_column().line,
                function: self.places.functions[function].identity.name.clone(),
                share: (share * 1e4).round() / 1e4,
                cause: cause.words(),
                advice: cause.advice().to_owned(),
                label: cause.label(),
                place,
            });
        }
        findings.sort_by(|a, b| b.share.total_cmp(&a.share).then_with(|| (&a.file, a.line).cmp(&(&b.file, b.line))));
        findings
    }

    /// Each line's time, and the whole run's.
    fn lines(&mut self) -> (FxHashMap<LineKey, (Place, FunctionId, Line)>, f64) {
        let (mut lines, mut total) = (FxHashMap::<LineKey, (Place, FunctionId, Line)>::default(), 0.0);
        let loops = self.deopt_loops();
        for tick in self.profile.ticks.iter().filter(|tick| tick.activity != Activity::Recording) {
            total += tick.milliseconds;
            let Some(spot) = tick.spot else { continue };
            let (function, Some(mut place)) = self.places.of_spot(spot) else { continue };
            // A function that keeps losing its code is interpreted and compiled because of the check that fails.
            if matches!(tick.activity, Activity::Interpreter | Activity::Compiler)
                && let Some(check) = loops.get(&function)
            {
                place = check.clone();
            }
            let (.., line) = lines.entry(key(&place)).or_insert_with(|| (place, function, Line::default()));
            line.samples += 1;
            line.times[tick.activity as usize] += tick.milliseconds;
            if !matches!(tick.activity, Activity::Compiler | Activity::Collector) {
                let (time, builtin) = line.spots.entry(spot).or_default();
                (*time, *builtin) = (*time + tick.milliseconds, builtin.or(tick.builtin));
            }
        }
        for compile in self.compiles.iter().filter(|compile| compile.background > 0.0) {
            total += compile.background;
            let Some(place) = loops.get(&compile.function).or(compile.place.as_ref()) else { continue };
            let (.., line) =
                lines.entry(key(place)).or_insert_with(|| (place.clone(), compile.function, Line::default()));
            line.samples += 1;
            line.times[Activity::Compiler as usize] += compile.background;
        }
        (lines, total)
    }

    /// The functions that deoptimized again and again, each with the place where it did so most.
    fn deopt_loops(&self) -> FxHashMap<FunctionId, Place> {
        let mut counts = FxHashMap::<FunctionId, FxHashMap<&Place, u64>>::default();
        for deopt in &self.deopts {
            if let Some(place) = &deopt.place {
                *counts.entry(self.compiles[deopt.compile].function).or_default().entry(place).or_default() +=
                    deopt.count;
            }
        }
        let mut loops = FxHashMap::default();
        for (function, places) in counts {
            if places.values().sum::<u64>() >= DEOPTS_IN_A_LOOP
                && let Some((&place, _)) = places.iter().max_by_key(|it| (it.1, key(it.0)))
            {
                loops.insert(function, place.clone());
            }
        }
        loops
    }

    fn cause(&self, vm: &mut Vm, at: LineKey, line: &Line) -> Cause {
        let deopts: Vec<_> = self.deopts.iter().filter(|deopt| deopt.place.as_ref().map(key) == Some(at)).collect();
        let unoptimized = line.part(Activity::Interpreter) + line.part(Activity::Compiler);
        if let Some(last) = deopts.last()
            && unoptimized >= LARGE_PART
        {
            let function = self.compiles[last.compile].function;
            let all = self.deopts.iter().filter(|deopt| self.compiles[deopt.compile].function == function);
            let count = all.map(|deopt| deopt.count).sum();
            if count >= DEOPTS_IN_A_LOOP {
                return Cause::DeoptLoop { count, reason: last.reason };
            }
        }
        let notes = || self.notes.iter().filter(|(note, _)| key(&note.place) == at);
        if let Some((note, seen)) =
            notes().find(|(note, seen)| note.kind == "transition" && seen.count >= FREQUENT_TRANSITIONS)
        {
            return Cause::Transitions { count: seen.count, from: note.subject.clone(), to: note.detail.clone() };
        }

        // Instructions with one cause count together, such as two loads that each see many shapes.
        let mut causes: Vec<(Cause, f64)> = Vec::new();
        let mut spots: Vec<_> = line.spots.iter().collect();
        spots.sort_by(|a, b| b.1.0.total_cmp(&a.1.0));
        for (&spot, &(time, builtin)) in spots {
            let Some(cause) = builtin.map(Cause::Builtin).or_else(|| cause_of(vm, spot)) else { continue };
            match causes.iter_mut().find(|(known, _)| known.is_like(&cause)) {
                Some((_, sum)) => *sum += time,
                None => causes.push((cause, time)),
            }
        }
        let collecting = line.part(Activity::Collector);
        let costliest = causes.into_iter().max_by(|a, b| a.1.total_cmp(&b.1));
        match costliest.map(|(cause, time)| (cause, time / line.total())) {
            Some((Cause::Allocation { .. }, part)) if part + collecting >= LARGE_PART => {
                Cause::Allocation { collecting }
            }
            Some((cause, part)) if part + collecting >= LARGE_PART && part >= collecting / 4.0 => cause,
            _ if collecting >= LARGE_PART => Cause::Allocation { collecting },
            _ if line.part(Activity::Compiler) >= LARGE_PART => Cause::Compiling,
            _ if line.part(Activity::Interpreter) > line.part(Activity::Optimized) => Cause::Interpreted,
            _ => Cause::Work { stayed_scalar: self.scalar_reason(at, line) },
        }
    }

    /// Why the innermost loop that starts above the line, in its function, was not vectorized.
    fn scalar_reason(&self, at: LineKey, line: &Line) -> Option<String> {
        let spot = line.spots.keys().next()?;
        let info = spot.cell.info.get();
        let back_edges = (0..).zip(&info.bytecode.get()?.code).skip(spot.pc as usize);
        let mut loops = back_edges.filter_map(|(pc, instr)| match instr {
            Instr::JumpLoop { target } if target.0 <= spot.pc => Some(target.0..=pc),
            _ => None,
        });
        let lines = loops.next()?.filter_map(|pc| Spot { pc, ..*spot }.location());
        let lines: Vec<u32> = lines.map(|it| it.source.line_column(it.offset).line).collect();
        let is_inside = |place: &Place| place.source == at.0 && lines.contains(&key(place).1);
        self.notes
            .keys()
            .find(|note| note.kind == "scalar-loop" && is_inside(&note.place))
            .map(|note| note.detail.clone())
    }
}

/// What is slow about one instruction, going by its feedback.
fn cause_of(vm: &mut Vm, spot: Spot) -> Option<Cause> {
    use Instr::*;
    let (instr, feedback) = (spot.instr()?, spot.cell.feedback.get()?);
    let mut site: Option<Site> = None;
    instr.operands(|_, operand| {
        if let Operand::Site(found) = operand {
            site = Some(found);
        }
    });
    match instr {
        GetNamed { .. } | SetNamed { .. } | GetKeyed { .. } | SetKeyed { .. } | HasKeyed { .. } => {
            cause_of_access(vm, &feedback.access(site?))
        }
        Call { .. } | CallFunction { .. } | CallList { .. } => cause_of_call(&feedback.call(site?)),
        Construct { .. } | ConstructList { .. } => {
            cause_of_call(&feedback.call(site?)).or(Some(Cause::Allocation { collecting: 0.0 }))
        }
        CreateObject { .. }
        | CloneObject { .. }
        | CreateArray { .. }
        | CopyArray { .. }
        | CreateClosure { .. }
        | DefineNamed { .. } => Some(Cause::Allocation { collecting: 0.0 }),
        Throw { .. } => Some(Cause::Exceptions),
        Runtime { function, .. } => Some(Cause::Operation(function)),
        _ => Cause::of_operands(feedback.hint(spot.pc)),
    }
}

fn cause_of_call(call: &CallFeedback) -> Option<Cause> {
    if call.count != 0 && call.targets.is_empty() {
        return Some(Cause::ManyTargets);
    }
    let mut targets = call.forwarded.iter().chain(&call.targets).take(1);
    targets.find_map(|target| target.function.info().builtin).map(Cause::Builtin)
}

fn cause_of_access(vm: &mut Vm, access: &AccessFeedback) -> Option<Cause> {
    if access.proxy_access.is_some() {
        return Some(Cause::Proxy);
    }
    if access.first_maps.len() > 1 {
        return Some(Cause::ManyShapes(access.first_maps.iter().map(|&map| shape(vm, map)).collect()));
    }
    if access
        .maps
        .iter()
        .any(|map| map.is_dictionary || map.elements_kind == fanjet_runtime::object::ElementsKind::Dictionary)
    {
        return Some(Cause::Dictionary);
    }
    None
}

/// As in `Point {x, y}`.
fn shape(vm: &mut Vm, map: Gc<Map>) -> String {
    let mut names: Vec<String> =
        map.properties().iter().map(|property| super::shorten(property.key.to_string())).collect();
    if names.len() > MOST_NAMES_IN_A_SHAPE {
        names.splice(MOST_NAMES_IN_A_SHAPE.., ["…".to_owned()]);
    }
    match map.prototype.and_then(|prototype| constructor_name(vm, prototype)).map(|name| name.to_string()) {
        Some(class) if class != "Object" => format!("{class} {{{}}}", names.join(", ")),
        _ => format!("{{{}}}", names.join(", ")),
    }
}
