//! What is kept of a function until its first call.
//!
//! A syntax tree takes over ten times the memory of its text, and most functions of a library never run.
//! So a function keeps its range and a description of the variables around it, and is parsed again when it is
//! called. Its early errors were reported with those of the whole source. A tree is freed once the function
//! at its root has bytecode, unless it is the `LatestTree`.

use std::cell::RefCell;
use std::rc::{Rc, Weak};

use fanjet_runtime::bytecode::Bytecode;
use fanjet_runtime::function::{Body, FunctionInfo, FunctionKind, LazyBody};
use fanjet_runtime::heap::{Gc, Trace, Tracer, alloc_owned};
use fanjet_runtime::script::{Script, SourceKind};
use fanjet_runtime::string::JsString;
use fanjet_runtime::vm::{Extension, Result, Vm};

use super::emit;
use super::scope::{Excerpt, FunctionId};
use super::unit::{File, Unit};

#[derive(Clone)]
enum Pending {
    Tree(Rc<Unit>, FunctionId),
    Text(Rc<File>, Rc<Excerpt>, Weak<Unit>, FunctionId),
}

/// Loading a bundle calls much of it, so a source's tree stays until the next major collection or the next source.
#[derive(Default)]
pub(super) struct LatestTree(pub RefCell<Option<Rc<Unit>>>);

impl Trace for LatestTree {
    fn trace(&self, tracer: &mut Tracer) {
        self.0.borrow_mut().take_if(|_| tracer.is_major());
    }
}

impl Extension for LatestTree {}

struct LazyFunction {
    /// Given up once there is bytecode.
    pending: RefCell<Option<Pending>>,
    frame_name: Option<Box<str>>,
}

impl LazyBody for LazyFunction {
    fn compile(&self, vm: &mut Vm, info: Gc<FunctionInfo>) -> Result<Bytecode> {
        let script = info.script.expect("a function with source has a script");
        let pending = self.pending.borrow().clone().expect("a function gets bytecode only once");
        let (unit, id) = match pending {
            Pending::Tree(unit, id) => (unit, id),
            Pending::Text(.., tree, id) if let Some(unit) = tree.upgrade() => (unit, id),
            Pending::Text(file, excerpt, ..) => {
                let unit = Unit::of_excerpt(file, excerpt, vm.stack_room());
                (Rc::new(unit.map_err(|refusal| refusal.throw(vm, &script.source))?), FunctionId::OUTERMOST)
            }
        };
        let bytecode = vm.in_realm(unit.file.realm, |vm| emit::emit_function(vm, &unit, script, id))?;
        self.pending.take();
        Ok(bytecode)
    }

    fn outside_bytes(&self) -> usize {
        match &*self.pending.borrow() {
            Some(Pending::Tree(unit, _)) => unit.bytes() / Rc::strong_count(unit),
            _ => size_of::<Excerpt>(),
        }
    }

    fn frame_name(&self, _: &str) -> Option<String> {
        self.frame_name.as_deref().map(str::to_owned)
    }
}

fn pending(unit: &Rc<Unit>, id: FunctionId) -> Pending {
    let analysis = unit.analysis();
    // A function that is most of its tree is likely a module's wrapper, unless a script made the text: then it may
    // be one of many that never run. No text is parsed again and again, since each time it is at most half as long.
    let is_made = matches!(unit.kind, SourceKind::IndirectEval | SourceKind::DirectEval);
    let is_large = !is_made && analysis[id].span.size() > analysis[FunctionId::OUTERMOST].span.size() / 2;
    if id == FunctionId::OUTERMOST || is_large || unit.kind == SourceKind::SelfHosted || analysis[id].is_eager() {
        return Pending::Tree(unit.clone(), id);
    }
    Pending::Text(unit.file.clone(), Rc::new(analysis.excerpt(id)), Rc::downgrade(unit), id)
}

fn frame_name(unit: &Unit, id: FunctionId, own: Gc<JsString>) -> Option<Box<str>> {
    match unit.kind {
        SourceKind::CommonJs if id == FunctionId::OUTERMOST => Some("Object.<anonymous>".into()),
        SourceKind::DirectEval | SourceKind::IndirectEval if id == FunctionId::OUTERMOST => Some("eval".into()),
        _ => unit.analysis()[id].placement?.frame_name(&own.to_string(), unit.text()).map(Box::from),
    }
}

/// What the runtime knows of a function before it has bytecode.
pub(super) fn describe_function(
    vm: &mut Vm,
    unit: &Rc<Unit>,
    script: Gc<Script>,
    id: FunctionId,
    name: Gc<JsString>,
) -> Gc<FunctionInfo> {
    let function = &unit.analysis()[id];
    let count = unit.parameter_count(id);
    let first_default = function.parameters.and_then(|list| list.items.iter().position(|it| it.initializer.is_some()));
    let clamp = |count: usize| count.min(u16::MAX as usize) as u16;
    let body = LazyFunction { pending: RefCell::new(Some(pending(unit, id))), frame_name: frame_name(unit, id, name) };
    let info = FunctionInfo {
        kind: match function.kind {
            kind if !function.is_async => kind,
            FunctionKind::Generator => FunctionKind::AsyncGenerator,
            _ => FunctionKind::Async,
        },
        strict: function.strict,
        length: clamp(first_default.unwrap_or(count)),
        parameter_count: clamp(count),
        expected_fields: clamp(function.expected_fields()),
        has_strict_arguments: function.strict || !function.has_simple_parameters(),
        script: Some(script),
        span: function.span.start..function.span.end,
        ..FunctionInfo::new(name, Body::Source(Box::new(body)))
    };
    alloc_owned(vm, info)
}

#[cfg(test)]
mod tests {
    use fanjet_runtime::function::instantiate;
    use fanjet_runtime::script::Source;
    use fanjet_runtime::value::Value;

    use super::*;
    use crate::frontend::{compile_unit, parse};
    use crate::options::Options;
    use crate::tiering::Jit;

    #[test]
    fn functions_outlive_their_tree() {
        let text = "(() => { let n = 40; class Two { n = 2; } return () => n + new Two().n; })()";
        Vm::create(&Default::default(), Jit::new(Options::default())).unwrap().enter(|vm| {
            let options =
                parse::Options { kind: SourceKind::Script, natives_syntax: false, stack_room: vm.stack_room() };
            let unit = Rc::new(Unit::of_source(Source::new("", text), vm.realm, options, None).ok().unwrap());
            let tree = Rc::downgrade(&unit);
            let info = compile_unit(vm, unit, None);
            let script = instantiate(vm, info, vm.realm.native_context());
            let inner = vm.call(script, Value::UNDEFINED, &[]).unwrap();
            assert!(tree.upgrade().is_none());
            assert_eq!(vm.call(inner, Value::UNDEFINED, &[]).unwrap().as_number(), Some(42.0));
        });
    }
}
