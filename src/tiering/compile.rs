//! The life of one compile: build and lower here, assemble here or on the worker, then install.

use std::rc::Rc;
use std::time::{Duration, Instant};

use cranelift_codegen::ir;
use fanjet_runtime::dependency::Validity;
use fanjet_runtime::function::{Function, FunctionCell};
use fanjet_runtime::heap::Gc;
use fanjet_runtime::vm::Vm;

use super::code::{Code, Subject, Unit};
use super::notes::{Recorded, with_notes};
use super::worker::{self, Finished, Worker};
use super::{Jit, contain_panic, deoptimizer};
use crate::backend::deopt_table::Point;
use crate::backend::{Backend, Environment};
use crate::compiler::{self, Bailout, OsrEntry, Request, Summary};
use crate::inspect::Event;
use crate::options::JitMode;

/// A compile whose machine code is yet to come.
pub struct Job {
    pub unit: Unit,
    summary: Summary,
    time: Duration,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Cause {
    Hot,
    Requested,
}

impl Jit {
    fn verifies(&self) -> bool {
        self.options.verify || cfg!(debug_assertions)
    }

    fn backend(&self) -> Result<&Backend, Bailout> {
        self.backend.get_or_init(|| Backend::new(self.verifies())).as_ref().map_err(|&bailout| bailout)
    }

    pub(super) fn is_compiling(&self, cell: Gc<FunctionCell>, osr: bool) -> bool {
        let matches = |subject: &Subject| subject.cell == cell && subject.osr_pc.is_some() == osr;
        self.jobs.borrow().iter().any(|job| matches(&job.unit.subject))
    }

    pub(super) fn start_compile(&self, vm: &mut Vm, function: Gc<Function>, osr: Option<OsrEntry<'_>>, cause: Cause) {
        self.last_serial.set(self.last_serial.get() + 1);
        let subject =
            Subject { serial: self.last_serial.get(), cell: function.cell, osr_pc: osr.as_ref().map(|osr| osr.pc) };
        let reason = match (cause, self.options.jit) {
            (Cause::Requested, _) => "the script asked for it",
            (_, JitMode::Always) if osr.is_none() => "it was called",
            _ => "it is hot",
        };
        let in_background = cause == Cause::Hot && self.options.jit == JitMode::Default;
        self.inspector.observe(Event::Started { subject, reason, in_background });
        let request = Request { function, osr, options: &self.options, history: &Recorded, validity: Rc::default() };
        let start = Instant::now();
        let built = vm.without_gc(|vm| contain_panic(self.verifies(), || self.build(vm, subject, &request)));
        let time = start.elapsed();
        self.count(|stats| stats.compile_time += time);
        let (backend, (unit, summary, lowered)) = match self.backend().and_then(|backend| Ok((backend, built?))) {
            Ok(parts) => parts,
            Err(bailout) => return self.bail_out(subject, bailout),
        };
        self.jobs.borrow_mut().push(Job { unit, summary, time });
        match in_background.then(|| self.worker.get_or_init(|| Worker::start(backend.assembler.clone()))) {
            Some(Some(worker)) => worker.submit(subject.serial, lowered),
            _ => self.install(vm, worker::assemble(&backend.assembler, subject.serial, lowered)),
        }
    }

    fn build(
        &self,
        vm: &mut Vm,
        subject: Subject,
        request: &Request<'_>,
    ) -> Result<(Unit, Summary, ir::Function), Bailout> {
        let backend = self.backend()?;
        let observe = &mut |name, graph: &_| self.inspector.observe(Event::Phase { subject, name, graph });
        let compiled = compiler::compile(vm, request, observe)?;
        let validity: Rc<Validity> = request.validity.clone();
        let environment = Environment {
            vm,
            validity: &validity,
            serial: subject.serial,
            is_osr: subject.osr_pc.is_some(),
            deoptimizer: deoptimizer::address(),
            countdown: (self.options.deopt_every != 0).then_some(&self.deopt_countdown),
        };
        let lowered = backend.lower(&compiled, &environment)?;
        let functions = compiled.graph.functions.clone();
        let fingerprint = |point: &Point| {
            point
                .reason
                .map_or(0, |_| compiler::fingerprint(functions[point.origin.function as usize].cell, point.origin.pc))
        };
        let unit = Unit {
            subject,
            validity,
            cells: compiled.graph.cells(),
            fingerprints: lowered.deopts.points.iter().map(fingerprint).collect(),
            functions,
            origins: lowered.origins,
            deopts: lowered.deopts,
        };
        self.inspector.observe(Event::Lowered { unit: &unit, compiled: &compiled, function: &lowered.function });
        Ok((unit, compiled.summary, lowered.function))
    }

    pub(super) fn install_finished(&self, vm: &mut Vm) {
        while let Some(finished) = self.worker.get().and_then(|worker| worker.as_ref()?.take_finished()) {
            self.install(vm, finished);
        }
    }

    fn install(&self, vm: &mut Vm, Finished { serial, assembly, time }: Finished) {
        let position = self.jobs.borrow().iter().position(|job| job.unit.subject.serial == serial);
        let job = self.jobs.borrow_mut().remove(position.expect("a job is kept until it finishes"));
        let (subject, unit) = (job.unit.subject, job.unit);
        self.count(|stats| stats.compile_time += time);
        if unit.validity.broken.get() {
            self.inspector.observe(Event::Discarded { subject, reason: unit.validity.reason.get() });
            with_notes(subject.cell, |notes| (notes.setbacks, notes.heat) = (notes.setbacks + 1, 0));
            return self.reset_budget(subject.cell);
        }
        let installed = assembly.and_then(|assembly| {
            let executable = self.backend()?.memory.install(&assembly.bytes);
            Ok((executable.ok_or(Bailout("there is no room for more code"))?, assembly))
        });
        let (executable, assembly) = match installed {
            Ok(parts) => parts,
            Err(bailout) => return self.bail_out(subject, bailout),
        };
        let (address, time) = (executable.address(), job.time + time);
        self.inspector.observe(Event::Installed { unit: &unit, assembly: &assembly, address, time });
        self.count(|stats| {
            stats.compiles += 1;
            stats.calls_inlined += job.summary.calls_inlined;
            stats.contexts_relaxed += job.summary.contexts_relaxed;
            stats.transitions_inserted += job.summary.transitions_inserted;
        });
        let code = Code { unit, executable, returns: assembly.returns, registry: self.registry.clone() };
        let code = vm.without_gc(|vm| vm.alloc_owned(code));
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
