//! Gives each sample an activity and an instruction of the script.
//!
//! Addresses of machine code are reused, so samples are resolved before every event that could change what one means.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;
use std::time::Instant;

use fanjet_runtime::bytecode::Instr;
use fanjet_runtime::function::{Builtin, FeedbackCell};
use fanjet_runtime::heap::{CollectionEvent, Gc, Trace, Tracer};
use fanjet_runtime::interpreter::Step;
use fanjet_runtime::script::Location;
use fanjet_runtime::stack_trace::StackFrame;
use fanjet_runtime::vm::Extension;
use rustc_hash::FxHashMap;

use super::sampler::{Callers, Sample, Sampler};
use crate::backend::{Assembly, Site};
use crate::compiler::graph::Origin;
use crate::tiering::Unit;

/// What the engine's thread was doing. The page knows these by their order.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Activity {
    Interpreter,
    Optimized,
    Runtime,
    Compiler,
    Collector,
    Recording,
}

/// Milliseconds, by `Activity`.
pub type Times = [f64; Activity::Recording as usize + 1];

/// An instruction of a function that has run.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Spot {
    pub cell: Gc<FeedbackCell>,
    pub pc: u32,
}

impl Spot {
    /// A built-in is nowhere.
    pub fn location(self) -> Option<Location> {
        StackFrame { function: self.cell.info.get(), pc: self.pc, is_constructor: false, closure: None }.location()
    }

    pub fn instr(self) -> Option<Instr> {
        self.cell.info.get().bytecode.get()?.code.get(self.pc as usize).copied()
    }

    /// An origin, and the calls that it was inlined at.
    pub fn all_of(unit: &Unit, origin: Origin) -> Vec<Spot> {
        let spot = |origin: Origin| Spot { cell: unit.functions[origin.function as usize].cell, pc: origin.pc };
        origin.chain(&unit.functions).map(spot).collect()
    }
}

pub struct Tick {
    pub at: Instant,
    pub milliseconds: f64,
    pub activity: Activity,
    /// The innermost instruction that has a place in a script.
    pub spot: Option<Spot>,
    /// The self-hosted built-in that it was calling, directly or not.
    pub builtin: Option<Builtin>,
    pub serial: Option<u32>,
}

struct Code {
    end: usize,
    serial: u32,
    origins: Vec<(Range<u32>, u32)>,
}

/// Every function that has run. They stay alive so that their feedback can explain the profile at the end.
#[derive(Default)]
pub struct Prepared(RefCell<Vec<Gc<FeedbackCell>>>);

impl Trace for Prepared {
    fn trace(&self, tracer: &mut Tracer) {
        for &cell in self.0.borrow().iter() {
            tracer.mark(cell);
        }
    }
}

impl Extension for Prepared {}

#[derive(Default)]
pub struct Profile {
    pub sampler: Option<Sampler>,
    pub prepared: Rc<Prepared>,
    pub ticks: Vec<Tick>,
    /// The prepared functions, by the address of their first instruction.
    interpreted: BTreeMap<usize, Gc<FeedbackCell>>,
    indexed: usize,
    code: BTreeMap<usize, Code>,
    /// By serial, and then as `Unit::origins`.
    spots: FxHashMap<u32, Vec<Vec<Spot>>>,
}

impl Profile {
    pub fn add_cell(&mut self, cell: Gc<FeedbackCell>) {
        self.prepared.0.borrow_mut().push(cell);
    }

    /// Other code has taken these addresses.
    pub fn forget_code(&mut self, addresses: Range<usize>) {
        while let Some((&start, code)) = self.code.range(..addresses.end).next_back()
            && code.end > addresses.start
        {
            self.code.remove(&start);
        }
    }

    pub fn add_code(&mut self, unit: &Unit, address: usize, assembly: &Assembly) {
        let (serial, end) = (unit.subject.serial, address + assembly.bytes.len());
        self.forget_code(address..end);
        self.code.insert(address, Code { end, serial, origins: assembly.origins.clone() });
        self.spots.insert(serial, unit.origins.iter().map(|&origin| Spot::all_of(unit, origin)).collect());
    }

    /// Resolves the samples so far. They are all of one activity for one spot, if that is known.
    pub fn catch_up(&mut self, known: Option<(Activity, Option<Spot>)>) {
        while let Some(sample) = self.sampler.as_mut().and_then(Sampler::take) {
            let (at, milliseconds) = (sample.at, super::milliseconds(sample.weight));
            let mut tick =
                Tick { at, milliseconds, activity: Activity::Runtime, spot: None, builtin: None, serial: None };
            match known {
                Some((activity, spot)) => (tick.activity, tick.spot) = (activity, spot),
                None => self.resolve(&sample, &mut tick),
            }
            self.ticks.push(tick);
        }
    }

    /// A function is announced just before it gets its feedback.
    fn index_cells(&mut self) {
        for &cell in &self.prepared.0.borrow()[self.indexed..] {
            let Some(feedback) = cell.feedback.get() else { break };
            self.interpreted.insert(feedback.instructions().start, cell);
            self.indexed += 1;
        }
    }

    fn resolve(&mut self, sample: &Sample, tick: &mut Tick) {
        self.index_cells();
        let mut stack = Vec::new();
        if let Some(site) = self.site_at(sample.address) {
            (tick.activity, tick.serial) = (Activity::Optimized, Some(site.serial));
            self.push_optimized(site, sample.callers, &mut stack);
        } else if sample.glimpse.leaf_frame != 0
            && let [first, second, third] = sample.callers
            && let Some(site) = self.site_at(first.saturating_sub(1))
        {
            tick.serial = Some(site.serial);
            self.push_optimized(site, [second, third, 0], &mut stack);
        } else if sample.glimpse.is_interpreting {
            tick.activity = Activity::Interpreter;
            stack.extend(self.running_spot(sample));
        } else if let Step::Optimized(exit) = sample.glimpse.steps[0] {
            tick.serial = Some(Site::unpack(exit.site).serial);
        }
        for (step, callers) in sample.glimpse.steps.into_iter().zip(sample.callers_of_steps) {
            match step {
                Step::Interpreted(address) => stack.extend(self.spot_at(address)),
                Step::Optimized(exit) => self.push_optimized(Site::unpack(exit.site), callers, &mut stack),
                Step::None => {}
            }
        }
        let inside = stack.iter().take_while(|spot| spot.cell.info.get().is_builtin()).count();
        tick.spot = stack.get(inside).copied();
        tick.builtin = stack[..inside].iter().rev().find_map(|spot| spot.cell.info.get().builtin);
    }

    /// The dispatch loop keeps its place in a register, and saves it only when it calls out.
    fn running_spot(&self, sample: &Sample) -> Option<Spot> {
        let Step::Interpreted(saved) = sample.glimpse.steps[0] else { return None };
        let saved = self.spot_at(saved)?;
        sample.near.iter().filter_map(|&word| self.spot_at(word)).find(|spot| spot.cell == saved.cell && spot.pc != 0)
    }

    fn push_optimized(&self, site: Site, callers: Callers, stack: &mut Vec<Spot>) {
        let callers = callers.into_iter().map_while(|address| self.site_at(address.checked_sub(1)?));
        for site in std::iter::once(site).chain(callers) {
            stack.extend(
                self.spots.get(&site.serial).and_then(|spots| spots.get(site.origin as usize)).into_iter().flatten(),
            );
        }
    }

    fn spot_at(&self, address: usize) -> Option<Spot> {
        let (start, &cell) = self.interpreted.range(..=address).next_back()?;
        if !cell.feedback.get()?.instructions().contains(&address) {
            return None;
        }
        Some(Spot { cell, pc: ((address - start) / size_of::<Instr>()) as u32 })
    }

    fn site_at(&self, address: usize) -> Option<Site> {
        let (start, code) = self.code.range(..=address).next_back().filter(|(_, code)| address < code.end)?;
        let before = code.origins.partition_point(|(range, _)| range.start as usize <= address - start);
        Some(Site { serial: code.serial, origin: code.origins[..before].last().map_or(0, |&(_, origin)| origin) })
    }

    /// A collection stays charged to the instruction whose allocation started it.
    pub fn finish(&mut self, collections: &[CollectionEvent]) {
        if let Some(sampler) = &mut self.sampler {
            sampler.stop();
        }
        self.catch_up(None);
        for tick in &mut self.ticks {
            let begun = &collections[..collections.partition_point(|collection| collection.start <= tick.at)];
            if begun.last().is_some_and(|collection| tick.at < collection.start + collection.duration) {
                tick.activity = Activity::Collector;
            }
        }
    }
}
