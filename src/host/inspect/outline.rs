//! What each kind of object is called, and what stands around its items.

use fanjet_runtime::builtins::collections::preview_iterator;
use fanjet_runtime::builtins::iteration::IterationKind;
use fanjet_runtime::builtins::prelude::*;
use fanjet_runtime::function::{Function, FunctionKind};
use fanjet_runtime::object::namespace::is_namespace;
use fanjet_runtime::object::{self, Table, TypedArray, get_own};
use fanjet_runtime::operators::inherits_from;
use fanjet_runtime::proxy;

use super::Inspector;
use super::contents::Contents;
use super::layout::Frame;
use crate::host::format::string_of;

pub(super) struct Outline {
    pub frame: Frame,
    pub contents: Contents,
    pub keys: ValueList,
}

pub(super) struct Naming {
    /// Nothing for an object without a prototype.
    pub constructor: Option<String>,
    /// Its `Symbol.toStringTag`, unless that adds nothing.
    tag: Option<String>,
}

impl Naming {
    pub fn of(vm: &mut Vm, object: Gc<Object>) -> Result<Naming> {
        let constructor = constructor_name(vm, object)?;
        let key = vm.names.symbol_to_string_tag;
        let is_listed = get_own(vm, object, key).is_some_and(|own| own.attributes.has(Attributes::ENUMERABLE));
        let tag = object::get(vm, object, key).or_else(|thrown| vm.catch(thrown).map(|_| Value::UNDEFINED))?;
        let tag = tag.as_string().map(|tag| tag.to_string());
        let adds_something = |tag: &String| !is_listed && !tag.is_empty() && constructor.as_ref() != Some(tag);
        Ok(Naming { tag: tag.filter(adds_something), constructor })
    }

    fn is(&self, name: &str) -> bool {
        self.constructor.as_deref() == Some(name) && self.tag.is_none()
    }

    fn tag_unless(&self, name: &str) -> String {
        self.tag.as_ref().filter(|&tag| tag != name).map(|tag| format!(" [{tag}]")).unwrap_or_default()
    }

    /// Such as `Stack(3) [Tag]`. The `kind` stands in for a missing constructor.
    fn title(&self, kind: &str, size: Option<usize>) -> String {
        let size = size.map(|size| format!("({size})")).unwrap_or_default();
        match &self.constructor {
            Some(name) => format!("{name}{size}{}", self.tag_unless(name)),
            None => format!("[{kind}{size}: null prototype]{}", self.tag_unless(kind)),
        }
    }

    /// What is left of an object that is nested too deeply.
    pub fn abbreviation(&self, object: Gc<Object>) -> String {
        let title = self.title(&kind_of(object), None);
        if self.constructor.is_some() { format!("[{title}]") } else { title }
    }
}

fn kind_of(object: Gc<Object>) -> String {
    object.cast::<TypedArray>().map_or(format!("{:?}", object.class()), |array| format!("{:?}Array", array.scalar()))
}

/// The name of the nearest constructor that the object really is an instance of.
fn constructor_name(vm: &mut Vm, object: Gc<Object>) -> Result<Option<String>> {
    vm.check_stack()?;
    for holder in std::iter::successors(Some(object), |link| link.prototype()) {
        let Some(constructor) = get_own(vm, holder, vm.names.constructor).and_then(|own| own.value.as_object()) else {
            continue;
        };
        let prototype = get_own(vm, constructor, vm.names.prototype).and_then(|own| own.value.as_object());
        let name = function_name(vm, constructor)?;
        if !name.is_empty() && prototype.is_some_and(|prototype| inherits_from(object, prototype)) {
            return Ok(Some(name));
        }
    }
    let Some(prototype) = object.prototype() else { return Ok(None) };
    if proxy::parts(prototype).is_some() {
        return Ok(Some("Object".to_owned()));
    }
    let braces = if super::enumerable_keys(vm, prototype)?.is_empty() { " {}" } else { "" };
    Ok(Some(format!("Object <{}{braces}>", Naming::of(vm, prototype)?.abbreviation(prototype).replace("]]", "]"))))
}

fn function_name(vm: &mut Vm, function: Gc<Object>) -> Result<String> {
    let name = object::get(vm, function, vm.names.name)?;
    if name.is_undefined() || (name.is_object() && !name.is_callable()) {
        Ok(String::new())
    } else {
        string_of(vm, name)
    }
}

impl Inspector<'_> {
    pub(super) fn outline(&mut self, object: Gc<Object>, naming: &Naming) -> Result<Outline> {
        let mut keys = super::shown_keys(self.vm, object, self.style.show_hidden)?;
        let class = object.class();
        let kind = kind_of(object);
        let braced = |title: String| Frame { open: title + " {", close: "}", ..Frame::default() };
        let titled = |size| braced(naming.title(&kind, size));
        let list = |title: String| Frame { open: title + "[", close: "]", ..Frame::default() };
        let based = |base: String| (Frame { base, open: "{".to_owned(), close: "}" }, Contents::Nothing);
        let prefixed =
            |text: String| if naming.is(&kind) { text } else { format!("{} {text}", naming.title(&kind, None)) };
        let (frame, contents) = match class {
            Class::Array | Class::TypedArray | Class::Map | Class::Set
                if naming.constructor.is_some()
                    && !object::has_property(self.vm, object, self.vm.names.symbol_iterator)? =>
            {
                keys = super::enumerable_keys(self.vm, object)?;
                if naming.is("Object") { based(String::new()) } else { (titled(None), Contents::Nothing) }
            }
            Class::Array => {
                let length = object.cast::<Array>().map_or(0, |array| array.length() as usize);
                let title = if naming.is("Array") { String::new() } else { naming.title(&kind, Some(length)) + " " };
                (list(title), Contents::elements(length))
            }
            Class::TypedArray => {
                let length = object.cast::<TypedArray>().map_or(0, |array| array.length());
                (list(naming.title(&kind, Some(length)) + " "), Contents::elements(length))
            }
            Class::Arguments => {
                keys = super::enumerable_keys(self.vm, object)?;
                (braced("[Arguments]".to_owned()), Contents::Nothing)
            }
            Class::Map | Class::Set => {
                let size = object.internal(0).cast::<Table>().map_or(0, |table| table.len() as usize);
                (titled(Some(size)), if size == 0 { Contents::Nothing } else { Contents::Entries(size) })
            }
            Class::Function => based(self.function_base(object, naming)?),
            _ if naming.is("Object") => based(String::new()),
            Class::WeakMap | Class::WeakSet => (titled(None), Contents::Unknown),
            Class::Promise => (titled(None), Contents::Outcome),
            Class::ArrayBuffer => (titled(None), Contents::Bytes),
            Class::DataView => (titled(None), Contents::View),
            Class::Error => based(self.error_base(object, naming, &mut keys)?),
            Class::RegExp => {
                let [source, flags] = [1, 2].map(|slot| self.vm.describe(object.internal(slot)));
                let text = self.builtin_text(object, Intrinsic::RegExpPrototype, "toString")?;
                based(prefixed(text.filter(|_| naming.constructor.is_some()).unwrap_or(format!("/{source}/{flags}"))))
            }
            Class::Date => {
                let text = self.builtin_text(object, Intrinsic::DatePrototype, "toISOString")?;
                based(prefixed(text.unwrap_or_else(|| "Invalid Date".to_owned())))
            }
            Class::Boolean | Class::Number | Class::String | Class::Symbol | Class::BigInt => {
                let subclass = match &naming.constructor {
                    Some(name) if *name == kind => String::new(),
                    name => format!(" ({})", name.as_deref().unwrap_or("null prototype")),
                };
                based(format!("[{kind}{subclass}: {}]{}", self.value(object.internal(0), 0)?, naming.tag_unless(&kind)))
            }
            _ if is_namespace(object) => (braced(naming.title("Module", None)), Contents::Exports),
            _ if let Some((class, kind, entries)) = preview_iterator(self.vm, object) => {
                let sort = if matches!(kind, IterationKind::Entries) { "Entries" } else { "Iterator" };
                (braced(format!("[{class:?} {sort}]")), Contents::Remaining(kind, entries))
            }
            _ if inherits_from(object, self.vm.intrinsic(Intrinsic::ErrorPrototype)) => {
                based(self.error_base(object, naming, &mut keys)?)
            }
            _ => (braced(naming.title("Object", None)), Contents::Nothing),
        };
        Ok(Outline { frame, contents, keys })
    }

    /// What a method of a built-in prototype gives for the object, unless it throws.
    fn builtin_text(&mut self, object: Gc<Object>, prototype: Intrinsic, method: &str) -> Result<Option<String>> {
        let prototype = self.vm.intrinsic(prototype);
        match object::get(self.vm, prototype, method).and_then(|method| self.vm.call(method, object.into(), &[])) {
            Ok(text) => Ok(text.as_string().map(|text| text.to_string())),
            Err(thrown) => self.vm.catch(thrown).map(|_| None),
        }
    }

    fn function_base(&mut self, object: Gc<Object>, naming: &Naming) -> Result<String> {
        let name = function_name(self.vm, object)?;
        let kind = match object.cast::<Function>().map(|function| function.info().kind) {
            Some(FunctionKind::BaseClass | FunctionKind::DerivedClass) => {
                let has_name = get_own(self.vm, object, self.vm.names.name).is_some() && !name.is_empty();
                let parent = object.prototype().map(|parent| function_name(self.vm, parent)).transpose()?;
                let parent = match parent.as_deref().unwrap_or("[null prototype]") {
                    "" => String::new(),
                    parent => format!(" extends {parent}"),
                };
                return Ok(format!(
                    "[class {}{}{parent}]",
                    if has_name { &name } else { "(anonymous)" },
                    naming.tag_unless("")
                ));
            }
            Some(FunctionKind::Generator) => "GeneratorFunction",
            Some(FunctionKind::Async) => "AsyncFunction",
            Some(FunctionKind::AsyncGenerator) => "AsyncGeneratorFunction",
            _ => "Function",
        };
        let name = if name.is_empty() { " (anonymous)".to_owned() } else { format!(": {name}") };
        Ok(match &naming.constructor {
            None => format!("[{kind} (null prototype){name}]"),
            Some(constructor) if constructor == kind => format!("[{kind}{name}]{}", naming.tag_unless(kind)),
            Some(constructor) => format!("[{kind}{name}] {constructor}{}", naming.tag_unless(kind)),
        })
    }
}
