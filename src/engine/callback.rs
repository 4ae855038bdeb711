//! Rust closures as JavaScript functions.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;

use fanjet_runtime::call::Call;
use fanjet_runtime::heap::{Owned, Trace, Tracer};
use fanjet_runtime::value::Value as Raw;
use fanjet_runtime::vm::{self, Thrown, Vm};

use super::entry::State;
use super::{Engine, Error, ErrorKind, Result, Value};

pub(super) type Closure = Box<dyn Fn(&Engine, &[Value]) -> Result<Value>>;

/// The heap's hold on a closure.
struct Callback {
    /// Taken when it is dropped.
    closure: Option<Closure>,
    state: Rc<State>,
}

impl Trace for Callback {
    fn trace(&self, _: &mut Tracer) {}
}

impl Owned for Callback {}

impl Drop for Callback {
    fn drop(&mut self) {
        self.state.freed.borrow_mut().extend(self.closure.take());
    }
}

pub(super) fn new_function(vm: &mut Vm, name: &str, closure: Closure) -> Raw {
    let callback = Callback { closure: Some(closure), state: vm.extension() };
    let callback = vm.alloc_owned(callback);
    vm.new_native(name, 0, call_closure, &[callback.into()]).into()
}

fn call_closure(vm: &mut Vm, call: &Call<'_>) -> vm::Result<Raw> {
    let callback = call.state(0).cast::<Callback>().expect("the function was made with a callback");
    let (state, closure) = (callback.state.clone(), callback.closure.as_ref().expect("it has not been dropped"));
    // The closure may forget the function that it is, and must not be freed while it runs.
    let _running = vm.root(callback);
    let arguments: Vec<Value> = call.args.iter().map(|&argument| Value::new(vm, argument)).collect();
    let run = |engine: &Engine| {
        drop(state.freed.take());
        closure(engine, &arguments)
    };
    let result =
        catch_unwind(AssertUnwindSafe(|| Engine::lend(vm, run))).map_err(|panic| state.end_by_panic(vm, panic))?;
    // The closure cannot swallow a termination.
    vm.poll()?;
    result.and_then(|value| value.raw(vm)).map_err(|error| throw(vm, &state, &error))
}

fn throw(vm: &mut Vm, state: &State, error: &Error) -> Thrown {
    let original = state.caught.take().filter(|(caught, _)| caught.is(error)).and_then(|(_, value)| value.raw(vm).ok());
    match (original, error.kind()) {
        (Some(exception), _) => vm.throw(exception),
        (None, ErrorKind::Conversion | ErrorKind::ForeignValue) => vm.throw_type_error(error.to_string()),
        (None, _) => vm.throw_error(error.to_string()),
    }
}
