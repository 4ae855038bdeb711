//! `import()` and `import.meta`.

use super::{Module, Request};
use crate::call::Call;
use crate::conversions::to_string;
use crate::function::new_native;
use crate::heap::{Owned, Trace, Tracer, alloc_owned};
use crate::jobs;
use crate::object::{self, Class, Object, new_instance};
use crate::promise::{self, Promise};
use crate::vm::prelude::*;

/// An `import()` that waits for its job.
struct PendingImport {
    referrer: String,
    request: Request,
}

impl Trace for PendingImport {
    fn trace(&self, _: &mut Tracer) {}
}

impl Owned for PendingImport {
    fn outside_bytes(&self) -> usize {
        let attributes = self.request.attributes.iter().map(|(key, value)| key.len() + value.len());
        self.request.specifier.len() + attributes.sum::<usize>()
    }
}

/// EvaluateImportCall. Every error but termination rejects the promise.
pub fn import_call(vm: &mut Vm, specifier: Value, options: Value, referrer: Value) -> Result<Value> {
    let promise = promise::new(vm);
    match read_request(vm, specifier, options) {
        Ok(request) => {
            let referrer = to_string(vm, referrer)?.to_string();
            let pending = alloc_owned(vm, PendingImport { referrer, request });
            // A job starts with no module half evaluated.
            let job = new_native(vm, "", 0, start_import, &[promise.into(), pending.into()]);
            jobs::enqueue(vm, job.into(), &[]);
        }
        Err(thrown) => promise::settle(vm, promise, Err(thrown))?,
    }
    Ok(promise.into())
}

fn read_request(vm: &mut Vm, specifier: Value, options: Value) -> Result<Request> {
    let mut request = Request { specifier: to_string(vm, specifier)?.to_string(), attributes: Vec::new() };
    let Some(options) = optional_object(vm, options, "The second argument of import() must be an object")? else {
        return Ok(request);
    };
    let attributes = object::get(vm, options, "with")?;
    let Some(attributes) = optional_object(vm, attributes, "The 'options.with' must be an object")? else {
        return Ok(request);
    };
    for &key in object::own_keys(vm, attributes)?.iter().filter(|key| key.as_symbol().is_none()) {
        let name = Key::from_raw(key);
        if !object::is_enumerable(vm, attributes, name)? {
            continue;
        }
        let Some(value) = object::get(vm, attributes, name)?.as_string() else {
            return Err(vm.throw_type_error("Import attribute values must be strings"));
        };
        request.attributes.push((name.to_string(), value.to_string()));
    }
    request.attributes.sort();
    Ok(request)
}

fn optional_object(vm: &mut Vm, value: Value, complaint: &str) -> Result<Option<Gc<Object>>> {
    if !value.is_undefined() && !value.is_object() {
        return Err(vm.throw_type_error(complaint));
    }
    Ok(value.as_object())
}

fn promise_of(call: &Call<'_>) -> Promise {
    Promise::of(call.state(0)).expect("each step of an import is made with its promise")
}

fn start_import(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let pending = call.state(1).cast::<PendingImport>().expect("the job was made with its request");
    if let Err(thrown) = load_and_evaluate(vm, &pending, promise_of(call)) {
        promise::settle(vm, promise_of(call), Err(thrown))?;
    }
    Ok(Value::UNDEFINED)
}

fn load_and_evaluate(vm: &mut Vm, pending: &PendingImport, promise: Promise) -> Result<()> {
    let module = super::load(vm, &pending.referrer, &pending.request)?;
    super::link(vm, module)?;
    let state = [promise.into(), super::namespace(vm, module)?.into()];
    let evaluation = super::evaluate(vm, module)?;
    let (resolve, reject) =
        (new_native(vm, "", 0, resolve_import, &state), new_native(vm, "", 1, reject_import, &state));
    promise::then(vm, evaluation, resolve.into(), reject.into());
    Ok(())
}

fn resolve_import(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    promise::resolve(vm, promise_of(call), call.state(1))?;
    Ok(Value::UNDEFINED)
}

fn reject_import(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    promise::reject(vm, promise_of(call), call.arg(0))?;
    Ok(Value::UNDEFINED)
}

pub fn import_meta(vm: &mut Vm, module: Value) -> Result<Value> {
    let module = module.cast::<Module>().expect("only a module has `import.meta`");
    if let Some(&meta) = module.meta.get() {
        return Ok(meta.into());
    }
    let meta = new_instance(vm, Class::Object, None);
    if let Some(loader) = super::loader(vm) {
        loader.initialize_meta(vm, module, meta)?;
    }
    let meta = *module.meta.get_or_init(|| meta);
    vm.write_barrier(module);
    Ok(meta.into())
}
