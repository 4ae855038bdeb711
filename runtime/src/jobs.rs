//! The job queue. It is a linked list in the heap, so pending jobs count toward the heap's limit.
//!
//! The host decides when the queue is run.

use crate::function::FeedbackCell;
use crate::heap::{Trace, Tracer};
use crate::object::{Store, store_from};
use crate::promise::{self, Outcome, Tracker, coroutine};
use crate::vm::prelude::*;

#[derive(Default)]
pub struct Jobs {
    first: Option<Job>,
    last: Option<Job>,
    pub(crate) rejections: Tracker,
    /// What the resolving functions of the latest realm to make any are closures of.
    pub(crate) resolvers: Option<[Gc<FeedbackCell>; 2]>,
    /// Runs whenever the queue has been emptied. Weak references set it when they are first used.
    pub(crate) when_drained: Option<fn(&mut Vm) -> Result<()>>,
}

impl Trace for Jobs {
    fn trace(&self, tracer: &mut Tracer) {
        tracer.option(self.first.map(|job| job.0));
        self.rejections.trace(tracer);
        for &cell in self.resolvers.iter().flatten() {
            tracer.mark(cell);
        }
    }
}

/// What a job does with its three operands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Task {
    /// `(handler, argument, what its outcome settles)`.
    Fulfilled,
    Rejected,
    /// `(coroutine, what it awaited, its promise or generator)`.
    Resume,
    ResumeByThrowing,
    /// `(then, thenable, the promise that was resolved with it)`.
    Adopt,
}

/// A job, or a reaction that waits in a promise to become one. A reaction has its handler for
/// rejection in place of the argument.
#[derive(Clone, Copy)]
pub(crate) struct Job(Gc<Store>);

const NEXT: u32 = 0;
const TASK: u32 = 1;
const HANDLER: u32 = 2;
const ARGUMENT: u32 = 3;
const TARGET: u32 = 4;

impl Job {
    #[inline]
    pub fn new(vm: &mut Vm, task: Task, handler: Value, argument: Value, target: Value) -> Job {
        Job(store_from(vm, &[Value::UNDEFINED, Value::int(task as i32), handler, argument, target]))
    }

    #[inline]
    pub fn of(value: Value) -> Option<Job> {
        value.cast().map(Job)
    }

    #[inline]
    pub fn link(self, vm: &mut Vm, next: Job) {
        self.0.set(vm, NEXT, next.into());
    }

    /// An old job that kept its link would keep every later one alive until a major collection.
    #[inline]
    pub fn unlink(self, vm: &mut Vm) -> Option<Job> {
        let next = Job::of(self.0.get(NEXT));
        self.0.set(vm, NEXT, Value::UNDEFINED);
        next
    }

    #[inline]
    fn task(self) -> Task {
        const TASKS: [Task; 5] = [Task::Fulfilled, Task::Rejected, Task::Resume, Task::ResumeByThrowing, Task::Adopt];
        TASKS[self.0.get(TASK).as_int().expect("a job has a task") as usize]
    }

    /// Makes a job of a reaction, now that its promise has settled.
    #[inline]
    pub fn trigger(self, vm: &mut Vm, outcome: Outcome) {
        let (Ok(argument) | Err(argument)) = outcome;
        if outcome.is_err() {
            let task = if self.task() == Task::Resume { Task::ResumeByThrowing } else { Task::Rejected };
            self.0.set(vm, TASK, Value::int(task as i32));
            self.0.set(vm, HANDLER, self.0.get(ARGUMENT));
        }
        self.0.set(vm, ARGUMENT, argument);
        push(vm, self);
    }

    #[inline]
    fn run(self, vm: &mut Vm) -> Result<()> {
        let (handler, argument, target) = (self.0.get(HANDLER), self.0.get(ARGUMENT), self.0.get(TARGET));
        match self.task() {
            Task::Fulfilled => promise::react(vm, handler, Ok(argument), target),
            Task::Rejected => promise::react(vm, handler, Err(argument), target),
            Task::Resume => coroutine::wake(vm, handler, Ok(argument), target),
            Task::ResumeByThrowing => coroutine::wake(vm, handler, Err(argument), target),
            Task::Adopt => promise::adopt(vm, handler, argument, target),
        }
    }
}

impl From<Job> for Value {
    fn from(job: Job) -> Value {
        job.0.into()
    }
}

#[inline]
pub(crate) fn push(vm: &mut Vm, job: Job) {
    match vm.jobs.last.replace(job) {
        Some(last) => last.link(vm, job),
        None => vm.jobs.first = Some(job),
    }
}

/// Queues a call of `callback`, with the first of `args` if there is one.
pub fn enqueue(vm: &mut Vm, callback: Value, args: &[Value]) {
    let argument = args.first().copied().unwrap_or(Value::HOLE);
    let job = Job::new(vm, Task::Fulfilled, callback, argument, Value::UNDEFINED);
    push(vm, job);
}

pub fn is_empty(vm: &Vm) -> bool {
    vm.jobs.first.is_none()
}

/// Runs jobs until there are none. If one throws, the others stay in the queue.
pub fn run(vm: &mut Vm) -> Result<()> {
    loop {
        while let Some(job) = vm.jobs.first {
            vm.poll()?;
            vm.jobs.first = job.unlink(vm);
            if vm.jobs.first.is_none() {
                vm.jobs.last = None;
            }
            job.run(vm)?;
        }
        if let Some(when_drained) = vm.jobs.when_drained {
            when_drained(vm)?;
        }
        if is_empty(vm) {
            return Ok(());
        }
    }
}

/// Drops the jobs of a script that was stopped, which might otherwise never end.
pub fn clear(vm: &mut Vm) {
    (vm.jobs.first, vm.jobs.last) = (None, None);
}
