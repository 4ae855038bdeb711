//! Gives each sample a tier, a function and a place.
//!
//! Addresses are reused, so samples are resolved before every event that could change what one means.

use std::collections::BTreeMap;
use std::ops::Range;
use std::time::Instant;

use fanjet_runtime::function::FunctionCell;
use fanjet_runtime::heap::{CollectionEvent, Gc, OWNED_OFFSET};
use rustc_hash::FxHashMap;

use super::places::{FunctionId, Place};
use super::sampler::{Sample, Sampler};
use crate::backend::{Assembly, Site};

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

/// Whom an instruction's time is charged to: the innermost inlined function that has source.
#[derive(Clone, Default)]
pub struct Owner {
    pub function: FunctionId,
    pub place: Option<Place>,
}

pub struct Tick {
    pub at: Instant,
    pub milliseconds: f64,
    pub activity: Activity,
    pub owner: Owner,
    pub serial: Option<u32>,
}

struct Code {
    end: usize,
    serial: u32,
    origins: Vec<(Range<u32>, u32)>,
}

#[derive(Default)]
pub struct Profile {
    pub sampler: Option<Sampler>,
    pub ticks: Vec<Tick>,
    /// By the address of each prepared cell, which has its feedback within it.
    cells: BTreeMap<usize, FunctionId>,
    code: BTreeMap<usize, Code>,
    /// By serial, and then as `Unit::origins`.
    owners: FxHashMap<u32, Vec<Owner>>,
}

impl Profile {
    pub fn add_cell(&mut self, cell: Gc<FunctionCell>, function: FunctionId) {
        self.cells.insert(cell.address(), function);
    }

    pub fn add_code(&mut self, serial: u32, address: usize, assembly: &Assembly, owners: Vec<Owner>) {
        let end = address + assembly.bytes.len();
        self.code.extract_if(address..end, |_, _| true).for_each(drop);
        self.code.insert(address, Code { end, serial, origins: assembly.origins.clone() });
        self.owners.insert(serial, owners);
    }

    /// Resolves the samples so far. They are all of `activity`, if that is known.
    pub fn catch_up(&mut self, activity: Option<Activity>) {
        while let Some(sample) = self.sampler.as_mut().and_then(Sampler::take) {
            let (activity, owner, serial) =
                activity.map_or_else(|| self.resolve(&sample), |activity| (activity, Owner::default(), None));
            let milliseconds = super::milliseconds(sample.weight);
            self.ticks.push(Tick { at: sample.at, milliseconds, activity, owner, serial });
        }
    }

    fn resolve(&self, &Sample { address, glimpse, .. }: &Sample) -> (Activity, Owner, Option<u32>) {
        let running = self.site_at(address);
        if let Some(site) = running.or(glimpse.site.map(Site::unpack))
            && let Some(owner) = self.owners.get(&site.serial).and_then(|owners| owners.get(site.origin as usize))
        {
            let activity = if running.is_some() { Activity::Optimized } else { Activity::Runtime };
            return (activity, owner.clone(), Some(site.serial));
        }
        let lowest = glimpse.feedback.saturating_sub(OWNED_OFFSET + size_of::<FunctionCell>());
        let function = self.cells.range(lowest..=glimpse.feedback).next_back().map_or(0, |(_, &function)| function);
        let activity = if glimpse.is_interpreting { Activity::Interpreter } else { Activity::Runtime };
        (activity, Owner { function, place: None }, None)
    }

    fn site_at(&self, address: usize) -> Option<Site> {
        let (start, code) = self.code.range(..=address).next_back().filter(|(_, code)| address < code.end)?;
        let before = code.origins.partition_point(|(range, _)| range.start as usize <= address - start);
        Some(Site { serial: code.serial, origin: code.origins[..before].last().map_or(0, |&(_, origin)| origin) })
    }

    /// A collection stays charged to the function whose allocation started it.
    pub fn finish(&mut self, collections: &[CollectionEvent]) {
        self.sampler.iter_mut().for_each(Sampler::stop);
        self.catch_up(None);
        for tick in &mut self.ticks {
            let begun = &collections[..collections.partition_point(|collection| collection.start <= tick.at)];
            if begun.last().is_some_and(|collection| tick.at < collection.start + collection.duration) {
                tick.activity = Activity::Collector;
            }
        }
    }
}
