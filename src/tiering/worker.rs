//! The thread that runs Cranelift. It sees no heap, only IR and bytes.

use std::sync::mpsc::{Sender, channel};
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use cranelift_codegen::ir;
use cranelift_codegen::isa::TargetIsa;

use crate::backend::{Assembler, Assembly};
use crate::compiler::Bailout;

const STACK_SIZE: usize = 16 << 20;

/// Makes the function to assemble.
pub type Task = Box<dyn FnOnce(&dyn TargetIsa) -> ir::Function + Send>;

pub struct Finished {
    pub assembly: Result<Assembly, Bailout>,
    pub time: Duration,
}

type Slot = Mutex<Option<Finished>>;

/// The claim to a task's result. Dropping it cancels a task that has not begun.
pub struct Ticket(Arc<Slot>);

impl Ticket {
    /// Does the task on this thread.
    pub fn at_once(assembler: &Assembler, task: Task) -> Ticket {
        Ticket(Arc::new(Mutex::new(Some(perform(assembler, task)))))
    }

    pub fn take(&self) -> Option<Finished> {
        self.0.try_lock().ok()?.take()
    }
}

/// That of this thread, so waiting for a core counts for nothing.
#[allow(unsafe_code)]
pub fn processor_time() -> Duration {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: this only writes `time`, and is safe in a signal handler.
    unsafe { libc::clock_gettime(libc::CLOCK_THREAD_CPUTIME_ID, &mut time) };
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}

fn perform(assembler: &Assembler, task: Task) -> Finished {
    let start = processor_time();
    let assembly = super::contain_panic(assembler.verifies, || assembler.assemble(task(&**assembler.isa())));
    Finished { assembly, time: processor_time() - start }
}

/// The thread ends once this is dropped.
pub struct Worker(Sender<(Task, Weak<Slot>)>);

impl Worker {
    pub fn start(assembler: Assembler) -> Option<Worker> {
        let (tasks, queue) = channel::<(Task, Weak<Slot>)>();
        let work = move || {
            for (task, slot) in queue {
                if let Some(slot) = slot.upgrade() {
                    let finished = perform(&assembler, task);
                    *slot.lock().expect("nothing panics while it holds the lock") = Some(finished);
                }
            }
        };
        std::thread::Builder::new().name("fanjet-compiler".to_owned()).stack_size(STACK_SIZE).spawn(work).ok()?;
        Some(Worker(tasks))
    }

    pub fn submit(&self, task: Task) -> Ticket {
        let slot = Arc::default();
        self.0.send((task, Arc::downgrade(&slot))).expect("the thread outlives its worker");
        Ticket(slot)
    }
}

#[cfg(test)]
mod tests {
    use cranelift_codegen::cursor::{Cursor, FuncCursor};
    use cranelift_codegen::ir::InstBuilder;

    use super::*;

    fn empty_function() -> ir::Function {
        let mut function = ir::Function::new();
        let block = function.dfg.make_block();
        let mut cursor = FuncCursor::new(&mut function);
        cursor.insert_block(block);
        cursor.ins().return_(&[]);
        function
    }

    #[test]
    fn a_task_whose_ticket_was_dropped_never_runs() {
        let worker = Worker::start(Assembler::new(None, false).unwrap()).unwrap();
        let ((open, gate), (log, ran)) = (channel::<()>(), channel());
        let _blocking = worker.submit(Box::new(move |_| {
            gate.recv().unwrap();
            empty_function()
        }));
        let [stale, _wanted] = ["stale", "wanted"].map(|name| {
            let log = log.clone();
            worker.submit(Box::new(move |_| {
                log.send(name).unwrap();
                empty_function()
            }))
        });
        drop(stale);
        open.send(()).unwrap();
        assert_eq!(ran.recv(), Ok("wanted"));
    }
}
