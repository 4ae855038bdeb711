//! One line per event: on stderr for people, and in a map file for Linux `perf`.

use std::fs::File;
use std::io::Write;

use super::{Event, Observer, place, print};
use crate::options::Options;
use crate::tiering::{Subject, Unit};

pub struct Traces(pub Options);

pub fn title(subject: &Subject) -> String {
    format!("{}{}", if subject.osr_pc.is_some() { "a loop of " } else { "" }, subject.name())
}

impl Observer for Traces {
    fn observe(&mut self, event: &Event<'_>) {
        let options = &self.0;
        let compile = |subject: &Subject, verb: &str, detail: &str| {
            if options.trace_opt {
                print(&format!("[opt] {}: {verb} {}: {detail}", place(subject.location()), title(subject)));
            }
        };
        match event {
            Event::Started { subject, reason, .. } => compile(subject, "compiling", reason),
            Event::Discarded { subject, reason } => compile(subject, "discarded", reason),
            Event::BailedOut { subject, reason } => compile(subject, "bailed out of", reason),
            Event::Lowered { unit, compiled, .. } if options.trace_opt => {
                for &(origin, outcome) in &compiled.summary.loops {
                    let verdict = match outcome {
                        Ok(width) => format!("vectorized, {width} turns at a time"),
                        Err(reason) => format!("scalar: {reason}"),
                    };
                    print(&format!("[loop] {}: {verdict}", place(unit.location(origin))));
                }
            }
            Event::Installed { unit, assembly, time, .. } => {
                let (bytes, inlined, milliseconds) =
                    (assembly.bytes.len(), unit.functions.len() - 1, time.as_secs_f64() * 1e3);
                compile(&unit.subject, "optimized", &format!("{bytes} bytes, {inlined} inlined, {milliseconds:.2} ms"));
            }
            Event::Deoptimized { unit, point, reason } if options.trace_deopt => {
                let kind = if point.reason.is_some() { "eager" } else { "lazy" };
                print(&format!(
                    "[deopt] {}: {kind}, in {}: {reason}",
                    place(unit.location(point.origin)),
                    title(&unit.subject)
                ));
            }
            Event::Transition { from, to, location } if options.trace_elements_transitions => {
                print(&format!("[elements] {}: {from:?} -> {to:?}", place(location.clone())));
            }
            _ => {}
        }
    }
}

pub struct PerfMap(Option<File>);

impl PerfMap {
    /// `perf` looks at this path and no other.
    pub fn open() -> PerfMap {
        let path = format!("/tmp/perf-{}.map", std::process::id());
        PerfMap(File::create(&path).inspect_err(|error| print(&format!("fanjet: cannot write {path}: {error}"))).ok())
    }
}

impl Observer for PerfMap {
    fn observe(&mut self, event: &Event<'_>) {
        let (address, size, name) = match *event {
            Event::Installed { unit: Unit { subject, .. }, assembly, address, .. } => {
                (address, assembly.bytes.len(), format!("js: {} {}", title(subject), place(subject.location())))
            }
            Event::RoutineInstalled { name, address, size } => (address, size, name.replace('\n', " ")),
            _ => return,
        };
        if let Some(file) = &mut self.0 {
            let _ = file.write_all(format!("{address:x} {size:x} {name}\n").as_bytes());
        }
    }
}
