//! Functions that a host makes of Rust closures, which optimized code calls through a direct entry.

use crate::builtins::prelude::*;
use crate::function::{Body, Builtin, BuiltinId, Function, FunctionInfo, instantiate, state_context};
use crate::heap::{Owned, Trace, Tracer, alloc_owned};
use crate::string::intern;

/// It takes the first four arguments. It must keep to `Effects::Reads`, and holds no heap object.
pub type Closure = Box<dyn Fn(&mut Vm, [Value; 4]) -> Result<Value>>;

struct HostFunction(Closure);

impl Trace for HostFunction {
    fn trace(&self, _: &mut Tracer) {}
}

impl Owned for HostFunction {}

pub fn new(vm: &mut Vm, name: &str, length: u16, closure: Closure) -> Gc<Function> {
    let id = Some(BuiltinId::Row(RuntimeFn::CallHostFunction));
    let builtin = Some(Builtin { owner: Intrinsic::HostMembers, name: "", id });
    let info = FunctionInfo { length, builtin, ..FunctionInfo::new(intern(vm, name), Body::Native(body)) };
    let (info, closure) = (alloc_owned(vm, info), alloc_owned(vm, HostFunction(closure)));
    let context = state_context(vm, &[closure.into()]);
    instantiate(vm, info, context)
}

fn body(vm: &mut Vm, it: &Call<'_>) -> Result<Value> {
    call(vm, it.callee, it.arg(0), it.arg(1), it.arg(2), it.arg(3))
}

#[inline]
pub(crate) fn call(vm: &mut Vm, callee: Gc<Function>, a: Value, b: Value, c: Value, d: Value) -> Result<Value> {
    let function = callee.context.get(0).cast::<HostFunction>().expect("the function was made with a closure");
    function.0(vm, [a, b, c, d])
}
