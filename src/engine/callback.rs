//! Rust closures as JavaScript functions.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;

use fanjet_runtime::call::Call;
use fanjet_runtime::function::{Body, Function, FunctionInfo, FunctionKind, instantiate, state_context};
use fanjet_runtime::heap::{Gc, Owned, Trace, Tracer, alloc_owned};
use fanjet_runtime::string::intern;
use fanjet_runtime::value::Value as Raw;
use fanjet_runtime::vm::{self, Thrown, Vm};

use super::entry::State;
use super::{Engine, Error, ErrorKind, Result, Value};

/// It takes the receiver, or for a constructor `new.target`, and the arguments.
pub(super) type Closure = Box<dyn Fn(&Engine, &Value, &[Value]) -> Result<Value>>;

/// The heap's hold on something of the host's, which is dropped only once the collection is over.
pub(super) struct Held<T: Any> {
    /// Taken when it is dropped.
    value: Option<Box<T>>,
    pub state: Rc<State>,
}

impl<T: Any> Held<T> {
    pub fn new(state: &Rc<State>, value: T) -> Held<T> {
        Held { value: Some(Box::new(value)), state: state.clone() }
    }

    #[inline]
    pub fn get(&self) -> &T {
        self.value.as_ref().expect("it has not been dropped")
    }
}

impl<T: Any> Trace for Held<T> {
    fn trace(&self, _: &mut Tracer) {}
}

impl<T: Any> Owned for Held<T> {
    fn outside_bytes(&self) -> usize {
        size_of::<T>()
    }
}

impl<T: Any> Drop for Held<T> {
    fn drop(&mut self) {
        if let Some(value) = self.value.take() {
            self.state.freed.borrow_mut().push(value);
        }
    }
}

pub(super) fn new_function(vm: &mut Vm, name: &str, kind: FunctionKind, closure: Closure) -> Gc<Function> {
    let callback = Held::new(&vm.extension(), closure);
    let callback = alloc_owned(vm, callback);
    let info = FunctionInfo { kind, ..FunctionInfo::new(intern(vm, name), Body::Native(call_closure)) };
    let (info, context) = (alloc_owned(vm, info), state_context(vm, &[callback.into()]));
    instantiate(vm, info, context)
}

fn call_closure(vm: &mut Vm, call: &Call<'_>) -> vm::Result<Raw> {
    let callback = call.state(0).cast::<Held<Closure>>().expect("the function was made with a callback");
    // The closure may forget the function that it is, and must not be freed while it runs.
    let _running = vm.root(callback);
    let this = Value::new(vm, if call.callee.info().kind.is_constructor() { call.new_target } else { call.this });
    let arguments: Vec<Value> = call.args.iter().map(|&argument| Value::new(vm, argument)).collect();
    let result = ask_host(vm, |engine| callback.get()(engine, &this, &arguments))?;
    result.raw(vm).map_err(|error| throw(vm, &callback.state, &error))
}

/// Runs the host's code for a script. Its error becomes an exception, and its panic ends the script.
pub(super) fn ask_host<T>(vm: &mut Vm, work: impl FnOnce(&Engine) -> Result<T>) -> vm::Result<T> {
    let state = vm.extension::<State>();
    let run = |engine: &Engine| {
        drop(state.freed.take());
        work(engine)
    };
    let result =
        catch_unwind(AssertUnwindSafe(|| Engine::lend(vm, run))).map_err(|panic| state.end_by_panic(vm, panic))?;
    // The host cannot swallow a termination.
    vm.poll()?;
    result.map_err(|error| throw(vm, &state, &error))
}

pub(super) fn throw(vm: &mut Vm, state: &State, error: &Error) -> Thrown {
    if let Some((caught, value)) = state.caught.take()
        && caught.is(error)
        && let Ok(exception) = value.raw(vm)
    {
        return vm.throw(exception);
    }
    match error.kind() {
        ErrorKind::Conversion | ErrorKind::ForeignValue | ErrorKind::Borrowed => vm.throw_type_error(error.to_string()),
        _ => vm.throw_error(error.to_string()),
    }
}
