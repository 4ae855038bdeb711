//! ES modules that the host supplies.

use std::cell::RefCell;
use std::rc::Rc;

use fanjet_runtime::conversions::to_object;
use fanjet_runtime::heap::Gc;
use fanjet_runtime::module::{self, Request};
use fanjet_runtime::object::{ValueList, enumerable_names, get_value};
use fanjet_runtime::script::Source;
use fanjet_runtime::value::Value as Raw;
use fanjet_runtime::vm::{self, Vm};
use fanjet_runtime::{error, promise};
use rustc_hash::FxHashMap;

use super::callback::{ask_host, throw};
use super::{Engine, Result, Value};

/// What a [`ModuleLoader`] gives for a name.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Module {
    /// The text of an ES module.
    Source(String),
    /// A native module. Its exports are the own enumerable properties of this object.
    Native(Value),
}

/// Finds the modules that scripts import. Without one, an engine can import nothing.
///
/// ```
/// use fanjet::{Engine, Error, Module, ModuleLoader, Result};
///
/// struct Library;
///
/// impl ModuleLoader for Library {
///     fn load(&self, engine: &Engine, name: &str) -> Result<Module> {
///         match name {
///             "main" => Ok(Module::Source("import { base } from 'host'; globalThis.sum = base + 2;".into())),
///             "host" => Ok(Module::Native(engine.eval("({ base: 40 })")?)),
///             _ => Err(Error::new(format!("there is no module {name}"))),
///         }
///     }
/// }
///
/// let engine = Engine::new()?;
/// engine.set_module_loader(Library);
/// engine.import("main")?;
/// assert_eq!(engine.from_value::<i32>(&engine.eval("sum")?)?, 42);
/// # Ok::<(), Error>(())
/// ```
pub trait ModuleLoader: 'static {
    /// The name of the module that `specifier` means in the module or script named `referrer`, which is empty
    /// for [`Engine::import`]. By default it is the specifier itself.
    fn resolve(&self, specifier: &str, referrer: &str) -> Result<String> {
        let _ = referrer;
        Ok(specifier.to_owned())
    }

    /// The module of this name. Once it has loaded, the engine does not ask again.
    fn load(&self, engine: &Engine, name: &str) -> Result<Module>;
}

pub(super) struct Registry {
    loader: Box<dyn ModuleLoader>,
    loaded: RefCell<FxHashMap<String, Value>>,
}

impl module::Loader for Registry {
    fn load(&self, vm: &mut Vm, referrer: &str, request: &Request) -> vm::Result<Gc<module::Module>> {
        if let Some((key, _)) = request.attributes.first() {
            return Err(vm.throw_type_error(error::outside_subset(format!(
                "The import attribute \"{key}\" in an embedded engine"
            ))));
        }
        let name = ask_host(vm, |_| self.loader.resolve(&request.specifier, referrer))?;
        if let Some(known) = self.loaded.borrow().get(&name).and_then(|known| known.raw(vm).ok()?.cast()) {
            return Ok(known);
        }
        let loaded = match ask_host(vm, |engine| self.loader.load(engine, &name))? {
            Module::Source(text) => module::parse(vm, Source::new(name.as_str(), text))?,
            Module::Native(exports) => native(vm, &name, &exports)?,
        };
        self.loaded.borrow_mut().insert(name, Value::new(vm, loaded));
        Ok(loaded)
    }
}

fn native(vm: &mut Vm, name: &str, exports: &Value) -> vm::Result<Gc<module::Module>> {
    let state = vm.extension();
    let exports = exports.raw(vm).map_err(|error| throw(vm, &state, &error))?;
    let object = to_object(vm, exports)?;
    let keys = enumerable_names(vm, object)?;
    let names: Vec<String> =
        (0..keys.length()).filter_map(|at| Some(keys.fast_element(at).as_string()?.to_string())).collect();
    let mut values = ValueList::new();
    for name in &names {
        let value = get_value(vm, exports, name.as_str())?;
        values.push(vm, value);
    }
    let made = module::synthetic(vm, name, &names, |_, _, _| Ok(()), Raw::UNDEFINED);
    for (name, &value) in names.iter().zip(values.iter()) {
        module::set_export(vm, made, name, value);
    }
    Ok(made)
}

impl Engine {
    /// Lets scripts use `import` and `import()`. It replaces any earlier loader, whose modules are forgotten.
    pub fn set_module_loader(&self, loader: impl ModuleLoader) {
        let registry = Rc::new(Registry { loader: Box::new(loader), loaded: RefCell::default() });
        let earlier = self.state.modules.replace(Some(registry.clone()));
        self.with_vm(|vm| module::set_loader(vm, registry));
        drop(earlier);
    }

    /// Loads a module and what it imports, and runs them up to their first `await`.
    ///
    /// It gives a promise for the module's namespace; see [`settled`](Engine::settled). An error in loading or
    /// linking is returned at once, and one in running rejects the promise.
    pub fn import(&self, specifier: &str) -> Result<Value> {
        self.make(|vm| {
            let Some(registry) = self.state.modules.borrow().clone() else {
                return Err(vm.throw_type_error("The engine has no module loader").into());
            };
            let request = Request { specifier: specifier.to_owned(), attributes: Vec::new() };
            let root = module::Loader::load(&*registry, vm, "", &request)?;
            module::link(vm, root)?;
            let (finished, namespace) = (module::evaluate(vm, root)?, module::namespace(vm, root)?);
            let give =
                fanjet_runtime::function::new_native(vm, "", 0, |_, call| Ok(call.state(0)), &[namespace.into()]);
            Ok(promise::chain(vm, finished, give.into(), Raw::UNDEFINED).into())
        })
    }
}
