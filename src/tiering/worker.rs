//! The thread that runs Cranelift. It sees no heap, only IR and bytes.

use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::{Duration, Instant};

use cranelift_codegen::ir;

use crate::backend::{Assembler, Assembly};
use crate::compiler::Bailout;

const STACK_SIZE: usize = 16 << 20;

pub struct Finished {
    pub serial: u32,
    pub assembly: Result<Assembly, Bailout>,
    pub time: Duration,
}

pub fn assemble(assembler: &Assembler, serial: u32, function: ir::Function) -> Finished {
    let start = Instant::now();
    let assembly = super::contain_panic(assembler.verifies, || assembler.assemble(function));
    Finished { serial, assembly, time: start.elapsed() }
}

/// The thread ends after its current job once this is dropped.
pub struct Worker {
    jobs: Sender<(u32, ir::Function)>,
    finished: Receiver<Finished>,
}

impl Worker {
    pub fn start(assembler: Assembler) -> Option<Worker> {
        let ((jobs, queue), (results, finished)) = (channel(), channel());
        let work = move || {
            queue.iter().try_for_each(|(serial, function)| results.send(assemble(&assembler, serial, function)).ok())
        };
        std::thread::Builder::new().name("fanjet-compiler".to_owned()).stack_size(STACK_SIZE).spawn(work).ok()?;
        Some(Worker { jobs, finished })
    }

    pub fn submit(&self, serial: u32, function: ir::Function) {
        self.jobs.send((serial, function)).expect("the thread outlives its worker");
    }

    pub fn take_finished(&self) -> Option<Finished> {
        self.finished.try_recv().ok()
    }
}
