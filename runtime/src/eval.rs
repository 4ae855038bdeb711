//! Code that a script makes of strings, with direct `eval` or a `Function` constructor.
//!
//! The text of a direct `eval` becomes a closure over the caller's context, which is called in `eval`'s place.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::context::Context;
use crate::conversions;
use crate::function::{FeedbackCell, Function, FunctionInfo, new_closure, new_feedback_cell};
use crate::heap::{Owned, Trace, Tracer, alloc_owned};
use crate::object::{Class, Store, create_data_property, get_own, new_instance};
use crate::script::{self, Script, Source, SourceKind};
use crate::string::{JsString, StringBuilder, empty_string};
use crate::vm::prelude::*;

/// How many texts a site remembers, and how long each may be.
const MAX_REMEMBERED: usize = 64;
const MAX_REMEMBERED_LENGTH: usize = 16 << 10;

/// The front end's description of the scopes around one call.
pub trait Compiler {
    fn compile(&self, vm: &mut Vm, caller: Gc<Script>, source: Rc<Source>) -> Result<Gc<FunctionInfo>>;
}

/// A call of the name `eval`.
struct Site {
    script: Gc<Script>,
    compiler: Box<dyn Compiler>,
    /// By interned text. A text that comes again keeps its feedback and its optimized code.
    remembered: RefCell<FxHashMap<Gc<JsString>, Gc<FeedbackCell>>>,
}

impl Trace for Site {
    fn trace(&self, tracer: &mut Tracer) {
        tracer.mark(self.script);
        for (&text, &code) in self.remembered.borrow().iter() {
            tracer.mark(text);
            tracer.mark(code);
        }
    }
}

impl Owned for Site {}

pub fn new_site(vm: &mut Vm, script: Gc<Script>, compiler: Box<dyn Compiler>) -> Value {
    alloc_owned(vm, Site { script, compiler, remembered: RefCell::default() }).into()
}

fn is_own_eval(vm: &Vm, callee: Gc<Function>) -> bool {
    callee.realm() == vm.realm && callee.info().builtin.is_some_and(|id| id.name == "eval")
}

pub fn resolve_eval(vm: &mut Vm, callee: Value, text: Value, site: Value, context: Value) -> Result<Value> {
    let text = match (callee.as_function(), text.as_string()) {
        (Some(callee), Some(text)) if is_own_eval(vm, callee) => text,
        _ => return Ok(callee),
    };
    let site = site.cast::<Site>().expect("the front end passes the site");
    let context = context.cast::<Context>().expect("the front end passes the context");
    let code = code_for(vm, site, text)?;
    Ok(new_closure(vm, code, context).into())
}

fn code_for(vm: &mut Vm, site: Gc<Site>, text: Gc<JsString>) -> Result<Gc<FeedbackCell>> {
    let key = if text.len() <= MAX_REMEMBERED_LENGTH { vm.key(text).raw().as_string() } else { None };
    if let Some(&code) = site.remembered.borrow().get(&key.unwrap_or(text)) {
        return Ok(code);
    }
    let source = Source::from_string(vm, text)?;
    let info = site.compiler.compile(vm, site.script, source)?;
    let code = new_feedback_cell(vm, info, vm.realm);
    // Each evaluation gives a tagged template a new array, and that is a constant of the code.
    if let Some(key) = key
        && info.script.is_some_and(|script| !script.has_tagged_template)
    {
        let mut remembered = site.remembered.borrow_mut();
        if remembered.len() == MAX_REMEMBERED {
            remembered.clear();
        }
        remembered.insert(key, code);
        vm.write_barrier(site);
    }
    Ok(code)
}

pub fn declare_eval_vars(vm: &mut Vm, object: Value, names: Gc<Store>) -> Result<Value> {
    let object = object.as_object().unwrap_or_else(|| new_instance(vm, Class::Object, None));
    for index in 0..names.capacity() {
        let name = Key::from_raw(names.get(index));
        if get_own(vm, object, name).is_none() {
            create_data_property(vm, object, name, Value::UNDEFINED)?;
        }
    }
    Ok(object.into())
}

/// The function of CreateDynamicFunction. `parts` are its parameters and then its body.
pub fn compile_function(vm: &mut Vm, keyword: &str, parts: &[Value]) -> Result<Gc<Function>> {
    let (mut text, mut length) = (StringBuilder::new(vm), 0);
    text.push_str(&format!("({keyword} anonymous("));
    let (body, parameters) = parts.split_last().map_or((empty_string(vm).into(), parts), |(&body, rest)| (body, rest));
    for (index, &parameter) in parameters.iter().enumerate() {
        let parameter = conversions::to_string(vm, parameter)?;
        length += parameter.len() + 1;
        script::check_length(vm, length)?;
        text.push_str(if index == 0 { "" } else { "," });
        text.push_string(vm, parameter);
    }
    text.push_str("\n) ");
    let head = text.finish(vm)?;
    let body = conversions::to_string(vm, body)?;
    script::check_length(vm, head.len() + body.len())?;
    let mut text = StringBuilder::new(vm);
    text.push_string(vm, head);
    text.push_str("{\n");
    text.push_string(vm, body);
    text.push_str("\n})");
    let text = text.finish(vm)?;
    let source = Source::from_string(vm, text)?;
    vm.compile(source, SourceKind::Dynamic { body_start: head.to_string().len() as u32 })
}
