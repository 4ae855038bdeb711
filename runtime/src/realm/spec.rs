//! Built-ins as static data, and how that data becomes objects.

use std::cell::Cell;

use super::Intrinsic;
use crate::call::NativeFn;
use crate::function::{Body, BuiltinId, Function, FunctionInfo, FunctionKind};
use crate::heap::Gc;
use crate::key::{Key, Names};
use crate::object::{Attributes, Class, Object, OwnProperty};
use crate::value::Value;
use crate::vm::{Result, Vm};

pub struct Spec {
    /// Its [[Prototype]].
    pub parent: Option<Intrinsic>,
    pub shape: Shape,
    /// Tables of members, so that one object's can be spread over files.
    pub members: &'static [&'static [Member]],
}

pub enum Shape {
    /// An object of this class. A wrapper holds its type's zero value.
    Object(Class),
    /// A name, a `length` and a body.
    Function(&'static str, u16, NativeFn),
    /// As `Function`, accepting `new`, with its `prototype`. That one lists its own `constructor`.
    Constructor(&'static str, u16, NativeFn, Intrinsic),
}

/// A property. Its name is text, or "@@iterator" for `Symbol.iterator`.
#[derive(Clone, Copy)]
pub enum Member {
    /// A name, a `length` and a body in Rust.
    Method(&'static str, u16, NativeFn),
    /// A name, a `length` and the text of a function expression; see `SourceKind::SelfHosted`.
    SelfHosted(&'static str, u16, &'static str),
    /// As `SelfHosted`, but each call site gets feedback of its own: for one that takes a callback,
    /// or whose receivers differ from site to site.
    PerSite(&'static str, u16, &'static str),
    Getter(&'static str, NativeFn),
    Accessor(&'static str, NativeFn, NativeFn),
    /// A number that cannot be changed.
    Constant(&'static str, f64),
    Text(&'static str, &'static str, Attributes),
    Link(&'static str, Intrinsic, Attributes),
    /// The same value as an earlier member.
    Alias(&'static str, &'static str),
    /// Anything else. It cannot throw or run JavaScript.
    Custom(fn(&mut Vm, Gc<Object>) -> Result<()>),
}

impl Spec {
    /// A prototype or namespace that inherits from `Object.prototype`.
    pub const fn object(members: &'static [&'static [Member]]) -> Spec {
        Spec { parent: Some(Intrinsic::ObjectPrototype), shape: Shape::Object(Class::Object), members }
    }

    pub const fn function(shape: Shape, members: &'static [&'static [Member]]) -> Spec {
        Spec { parent: Some(Intrinsic::FunctionPrototype), shape, members }
    }
}

impl Vm {
    /// The object without its properties, so that making one intrinsic does not make them all.
    pub(super) fn make_intrinsic(&mut self, which: Intrinsic) -> Gc<Object> {
        let (spec, realm) = (which.spec(), self.realm);
        let parent = spec.parent.map(|parent| self.intrinsic(parent));
        let (name, length, body, kind) = match spec.shape {
            Shape::Function(name, length, body) => (name, length, body, FunctionKind::Method),
            Shape::Constructor(name, length, body, _) => (name, length, body, FunctionKind::NativeConstructor),
            Shape::Object(class) => {
                let map = self.intrinsic_map(which, parent, class);
                let object = self.new_object_from_map(map);
                match class {
                    Class::Boolean => object.set_internal(self, 0, false),
                    Class::Number => object.set_internal(self, 0, 0),
                    Class::String => object.set_internal(self, 0, self.empty_string()),
                    _ => {}
                }
                return object;
            }
        };
        let builtin = Some(BuiltinId { owner: which, name: "" });
        let info = FunctionInfo { length, kind, builtin, ..FunctionInfo::new(self.intern(name), Body::Native(body)) };
        let info = self.alloc_owned(info);
        let map = self.intrinsic_map(which, parent, Class::Function);
        let cell = self.function_cell_with_map(info, realm, map);
        let function = Function {
            object: self.object_header(map),
            context: realm.native_context(),
            cell,
            instance_map: Cell::new(None),
        };
        self.alloc_cell(function, 0).upcast()
    }

    /// Makes the properties of an object that has just left its lazy map.
    pub(crate) fn populate(&mut self, object: Gc<Object>, intrinsic: Option<Intrinsic>) {
        let function = object.cast::<Function>();
        let realm = function.map_or_else(|| object.map().home.unwrap_or(self.realm), |function| function.realm());
        self.populating += 1;
        let result = self.in_realm(realm, |vm| {
            function.map_or(Ok(()), |function| vm.populate_function(function, intrinsic))?;
            intrinsic.map_or(Ok(()), |which| vm.install(object, which))
        });
        self.populating -= 1;
        debug_assert!(result.is_ok(), "a few new properties on a new object cannot be refused");
    }

    fn add_member(
        &mut self,
        object: Gc<Object>,
        key: Key,
        value: impl Into<Value>,
        attributes: Attributes,
    ) -> Result<()> {
        self.add_named(object, key, OwnProperty { value: value.into(), attributes }, false)
    }

    fn populate_function(&mut self, function: Gc<Function>, intrinsic: Option<Intrinsic>) -> Result<()> {
        let (object, info) = (function.upcast(), function.info());
        self.add_member(object, self.names.length, i32::from(info.length), Attributes::CONFIGURABLE)?;
        self.add_member(object, self.names.name, info.name, Attributes::CONFIGURABLE)?;
        let (prototype, attributes) = match (info.kind, intrinsic.map(|which| &which.spec().shape)) {
            (_, Some(&Shape::Constructor(.., prototype))) => (self.intrinsic(prototype), Attributes::NONE),
            (FunctionKind::Generator, _) => {
                (self.new_builtin(Class::Object, Intrinsic::GeneratorPrototype), Attributes::WRITABLE)
            }
            (FunctionKind::Normal, _) => {
                let prototype = self.new_object();
                self.make_prototype(prototype);
                self.add_member(prototype, self.names.constructor, function, Attributes::HIDDEN)?;
                (prototype, Attributes::WRITABLE)
            }
            // A class definition adds its own.
            _ => return Ok(()),
        };
        self.add_member(object, self.names.prototype, prototype, attributes)
    }

    pub(super) fn install(&mut self, object: Gc<Object>, owner: Intrinsic) -> Result<()> {
        let mut members = owner.spec().members.iter().copied().flatten();
        members.try_for_each(|&member| self.install_member(object, Some(owner), member))
    }

    /// Adds members that the object lacks, for a host's own objects.
    pub fn install_members(&mut self, object: Gc<Object>, members: &[Member]) -> Result<()> {
        members.iter().try_for_each(|&member| self.install_member(object, None, member))
    }

    fn install_member(&mut self, object: Gc<Object>, owner: Option<Intrinsic>, member: Member) -> Result<()> {
        let function = |vm: &mut Vm, prefix: &str, name: &'static str, length: u16, body: Body| -> Value {
            let shown = match name.strip_prefix("@@") {
                Some(symbol) => vm.intern(&format!("{prefix}[Symbol.{symbol}]")),
                None if prefix.is_empty() => vm.intern(name),
                None => vm.intern(&format!("{prefix}{name}")),
            };
            let builtin = Some(BuiltinId { owner: owner.unwrap_or(Intrinsic::HostMembers), name });
            let per_site = matches!(member, Member::PerSite(..));
            let info = vm.alloc_owned(FunctionInfo { length, builtin, per_site, ..FunctionInfo::new(shown, body) });
            vm.instantiate(info, vm.realm.native_context()).into()
        };
        let accessor = Attributes::ACCESSOR | Attributes::CONFIGURABLE;
        let (name, value, attributes) = match member {
            Member::Method(name, length, body) => {
                (name, function(self, "", name, length, Body::Native(body)), Attributes::HIDDEN)
            }
            Member::SelfHosted(name, length, text) | Member::PerSite(name, length, text) => {
                (name, function(self, "", name, length, Body::SelfHosted(text)), Attributes::HIDDEN)
            }
            Member::Getter(name, get) => {
                let getter = function(self, "get ", name, 0, Body::Native(get));
                (name, self.new_accessor(getter, Value::UNDEFINED).into(), accessor)
            }
            Member::Accessor(name, get, set) => {
                let getter = function(self, "get ", name, 0, Body::Native(get));
                let setter = function(self, "set ", name, 1, Body::Native(set));
                (name, self.new_accessor(getter, setter).into(), accessor)
            }
            Member::Constant(name, number) => (name, number.into(), Attributes::NONE),
            Member::Text(name, text, attributes) => (name, self.intern(text).into(), attributes),
            Member::Link(name, target, attributes) => (name, self.intrinsic(target).into(), attributes),
            Member::Alias(name, earlier) => {
                let earlier = self.member_key(earlier);
                (name, self.get(object, earlier)?, Attributes::HIDDEN)
            }
            Member::Custom(add) => return add(self, object),
        };
        let key = self.member_key(name);
        self.add_member(object, key, value, attributes)
    }

    fn member_key(&mut self, name: &str) -> Key {
        match name.strip_prefix("@@") {
            Some(symbol) => {
                self.names.well_known(symbol).unwrap_or_else(|| panic!("{symbol} is not in {:?}", Names::WELL_KNOWN))
            }
            None => self.key(name),
        }
    }
}
