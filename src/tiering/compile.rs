//! The life of one compile: build and lower here, assemble here or on the worker, then install.

use std::cell::Cell;
use std::rc::Rc;
use std::time::{Duration, Instant};

use cranelift_codegen::ir;
use fanjet_runtime::dependency::Validity;
use fanjet_runtime::function::{FeedbackCell, Function};
use fanjet_runtime::heap::{Gc, alloc_owned};
use fanjet_runtime::vm::Vm;

use super::code::{Code, Subject, Unit};
use super::notes::{Recorded, with_notes};
use super::worker::{Finished, Task, Ticket, Worker};
use super::{Jit, contain_panic, deoptimizer};
use crate::backend::deopt_table::Point;
use crate::backend::{Assembly, Backend, Environment};
use crate::compiler::{self, Bailout, OsrEntry, Request, Summary};
use crate::inspect::Event;
use crate::options::JitMode;

/// A small program has only a few hot functions, and is best served by compiling each once and in full.
const COMPILES_BEFORE_DRAFTS: u32 = 8;

/// A compile whose machine code is yet to come.
pub struct Job {
    pub unit: Unit,
    summary: Summary,
    /// If the code that is to come is a typed entry.
    ordinary_entry: Option<Assembly>,
    time: Duration,
    ticket: Ticket,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Cause {
    Hot,
    /// Its draft has used up its calls.
    StaysHot,
    Requested,
}

impl Jit {
    fn verifies(&self) -> bool {
        self.options.verify || cfg!(debug_assertions)
    }

    pub(super) fn backend(&self) -> Result<&Backend, Bailout> {
        self.backend.get_or_init(|| Backend::new(self.verifies())).as_ref().map_err(|&bailout| bailout)
    }

    pub(super) fn submit(&self, backend: &Backend, task: Task, in_background: bool) -> Ticket {
        if in_background && let Some(worker) = self.worker.get_or_init(|| Worker::start(backend.assembler.clone())) {
            return worker.submit(task);
        }
        Ticket::at_once(&backend.assembler, task)
    }

    pub(super) fn is_compiling(&self, cell: Gc<FeedbackCell>, osr: bool) -> bool {
        let matches = |subject: &Subject| subject.cell == cell && subject.osr_pc.is_some() == osr;
        self.jobs.borrow().iter().any(|job| matches(&job.unit.subject))
    }

    pub(super) fn start_compile(&self, vm: &mut Vm, function: Gc<Function>, osr: Option<OsrEntry<'_>>, cause: Cause) {
        self.last_serial.set(self.last_serial.get() + 1);
        let subject =
            Subject { serial: self.last_serial.get(), cell: function.cell, osr_pc: osr.as_ref().map(|osr| osr.pc) };
        let reason = match (cause, self.options.jit) {
            (Cause::Requested, _) => "the script asked for it",
            (Cause::StaysHot, _) => "its draft stays hot",
            (_, JitMode::Always) if osr.is_none() => "it was called",
            _ => "it is hot",
        };
        let in_background = cause != Cause::Requested && self.options.jit == JitMode::Default;
        self.inspector.observe(Event::Started { subject, reason, in_background });
        // Code for a loop is not called, so it could not ask to be replaced.
        let is_draft = in_background && cause == Cause::Hot && osr.is_none() && subject.serial > COMPILES_BEFORE_DRAFTS;
        let request =
            Request { function, osr, is_draft, options: &self.options, history: &Recorded, validity: Rc::default() };
        let start = Instant::now();
        let built = vm.without_gc(|vm| contain_panic(self.verifies(), || self.build(vm, subject, &request)));
        let time = start.elapsed();
        self.count(|stats| stats.compile_time += time);
        let (backend, (unit, summary, lowered, ordinary_entry)) =
            match self.backend().and_then(|backend| Ok((backend, built?))) {
                Ok(parts) => parts,
                Err(bailout) => return self.bail_out(subject, bailout),
            };
        let ticket = self.submit(backend, Box::new(|_| lowered), in_background);
        self.jobs.borrow_mut().push(Job { unit, summary, ordinary_entry, time, ticket });
        if !in_background {
            self.install_finished(vm);
        }
    }

    fn build(
        &self,
        vm: &mut Vm,
        subject: Subject,
        request: &Request<'_>,
    ) -> Result<(Unit, Summary, ir::Function, Option<Assembly>), Bailout> {
        let backend = self.backend()?;
        let observe = &mut |name, graph: &_| self.inspector.observe(Event::Phase { subject, name, graph });
        let compiled = compiler::compile(vm, request, observe)?;
        let validity: Rc<Validity> = request.validity.clone();
        let calls_left = compiled.summary.was_held_back.get().then(Box::<Cell<u32>>::default);
        let environment = Environment {
            vm,
            validity: &validity,
            serial: subject.serial,
            is_osr: subject.osr_pc.is_some(),
            deoptimizer: deoptimizer::deoptimize as *const () as usize,
            refuser: deoptimizer::refuse_arguments as *const () as usize,
            countdown: (self.options.deopt_every != 0).then_some(&self.deopt_countdown),
            calls_left: calls_left.as_deref(),
        };
        let lowered = backend.lower(&compiled, &environment)?;
        let ordinary_entry = backend.ordinary_entry(&compiled, &environment)?;
        let functions = compiled.graph.functions.clone();
        let fingerprint = |point: &Point| {
            point
                .reason
                .map_or(0, |_| compiler::fingerprint(functions[point.origin.function as usize].cell, point.origin.pc))
        };
        let unit = Unit {
            subject,
            validity,
            heap_objects: compiled.graph.heap_objects(),
            own_entry: compiled.graph.own_entry.clone(),
            calls_left,
            _called_entries: compiled.graph.typed_entries.values().cloned().collect(),
            fingerprints: lowered.deopts.points.iter().map(fingerprint).collect(),
            functions,
            origins: lowered.origins,
            deopts: lowered.deopts,
        };
        self.inspector.observe(Event::Lowered { unit: &unit, compiled: &compiled, function: &lowered.function });
        Ok((unit, compiled.summary, lowered.function, ordinary_entry))
    }

    /// Installs the code that has arrived, and drops the compiles that an assumption's end has made stale.
    pub(super) fn install_finished(&self, vm: &mut Vm) {
        while let Some((job, finished)) = self.take_settled_job() {
            match finished {
                Some(finished) => self.install(vm, job, finished),
                None => self.discard(&job.unit),
            }
        }
    }

    fn take_settled_job(&self) -> Option<(Job, Option<Finished>)> {
        let mut jobs = self.jobs.borrow_mut();
        for index in 0..jobs.len() {
            if jobs[index].unit.validity.broken.get() {
                return Some((jobs.remove(index), None));
            }
            if let Some(finished) = jobs[index].ticket.take() {
                return Some((jobs.remove(index), Some(finished)));
            }
        }
        None
    }

    fn discard(&self, unit: &Unit) {
        self.inspector.observe(Event::Discarded { subject: unit.subject, reason: unit.validity.reason.get() });
        with_notes(unit.subject.cell, |notes| (notes.setbacks, notes.heat) = (notes.setbacks + 1, 0));
        self.reset_budget(unit.subject.cell);
    }

    fn install(&self, vm: &mut Vm, job: Job, Finished { assembly, time }: Finished) {
        let (subject, unit) = (job.unit.subject, job.unit);
        self.count(|stats| stats.compile_time += time);
        let installed = assembly.and_then(|assembly| {
            let joined = job.ordinary_entry.map(|entry| assembly.followed_by(&entry));
            let (whole, entry_offset) = joined.as_ref().map_or((&assembly, 0), |(whole, offset)| (whole, *offset));
            Ok((self.backend()?.memory.install(whole)?, entry_offset, assembly))
        });
        let (executable, entry_offset, assembly) = match installed {
            Ok(parts) => parts,
            Err(bailout) => return self.bail_out(subject, bailout),
        };
        let (address, time) = (executable.address(), job.time + time);
        self.inspector.observe(Event::Installed { unit: &unit, assembly: &assembly, address, time });
        self.count(|stats| {
            stats.compiles += 1;
            stats.calls_inlined += job.summary.calls_inlined;
            stats.contexts_relaxed += job.summary.relaxations.len() as u64;
            stats.loops_vectorized += job.summary.loops.iter().filter(|(_, outcome)| outcome.is_ok()).count() as u64;
            stats.unboxed_calls += job.summary.unboxed_calls;
            stats.transitions_inserted += job.summary.transitions_inserted;
        });
        let Assembly { returns, first_slot, .. } = assembly;
        let code = Code { unit, executable, entry_offset, returns, first_slot, registry: self.registry.clone() };
        let code = vm.without_gc(|vm| alloc_owned(vm, code));
        self.registry.add(code);
        self.adopt(code);
        vm.write_barrier(subject.cell);
    }

    fn bail_out(&self, subject: Subject, Bailout(reason): Bailout) {
        self.count(|stats| stats.bailouts += 1);
        self.inspector.observe(Event::BailedOut { subject, reason });
        with_notes(subject.cell, |notes| {
            *(if subject.osr_pc.is_some() { &mut notes.osr_refused } else { &mut notes.refused }) = true
        });
    }
}
