//! Built-ins as static data, and how that data becomes objects.

use std::cell::Cell;

use crate::call::NativeFn;
use crate::function::{self, Body, Builtin, BuiltinId, Function, FunctionInfo, FunctionKind, feedback_cell_with_map};
use crate::heap::{self, Gc, alloc_owned};
use crate::intrinsic::Intrinsic;
use crate::key::{Key, Names};
use crate::object::{
    self, Attributes, Class, Object, OwnProperty, add_named, intrinsic_map, make_prototype, new_accessor, new_builtin,
    new_object, new_object_from_map, object_header,
};
use crate::self_hosted::JsFunction;
use crate::string::{self, empty_string};
use crate::value::Value;
use crate::vm::{Result, RuntimeFn, Vm};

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
    /// A constructor without a `prototype`.
    BareConstructor(&'static str, u16, NativeFn),
}

/// A property. Its name is text, or "@@iterator" for `Symbol.iterator`.
#[derive(Clone, Copy)]
pub enum Member {
    /// A name, a `length` and a body in Rust.
    Method(&'static str, u16, NativeFn),
    /// A name, a `length` and a body in JavaScript.
    SelfHosted(&'static str, u16, JsFunction),
    /// As `SelfHosted`, but each call site gets feedback of its own: for one that takes a callback,
    /// or whose receivers differ from site to site.
    PerSite(&'static str, u16, JsFunction),
    Getter(&'static str, NativeFn),
    Accessor(&'static str, NativeFn, NativeFn),
    /// A number that cannot be changed.
    Constant(&'static str, f64),
    Text(&'static str, &'static str, Attributes),
    Link(&'static str, Intrinsic, Attributes),
    /// The same value as an earlier member.
    Alias(&'static str, &'static str),
    /// A function that the engine recognizes.
    Known(BuiltinId, &'static Member),
    /// Anything else. It cannot throw or run JavaScript.
    Custom(fn(&mut Vm, Gc<Object>) -> Result<()>),
}

/// A member that has a row in the table of runtime functions.
pub const fn known(row: RuntimeFn, member: &'static Member) -> Member {
    Member::Known(BuiltinId::Row(row), member)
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

/// The object without its properties, so that making one intrinsic does not make them all.
pub(super) fn make_intrinsic(vm: &mut Vm, which: Intrinsic) -> Gc<Object> {
    let (spec, realm) = (Vm::spec_of(which), vm.realm);
    let parent = spec.parent.map(|parent| vm.intrinsic(parent));
    let (name, length, body, kind) = match spec.shape {
        Shape::Function(name, length, body) => (name, length, body, FunctionKind::Method),
        Shape::Constructor(name, length, body, _) | Shape::BareConstructor(name, length, body) => {
            (name, length, body, FunctionKind::NativeConstructor)
        }
        Shape::Object(class) => {
            let map = intrinsic_map(vm, which, parent, class);
            let object = new_object_from_map(vm, map);
            match class {
                Class::Boolean => object.set_internal(vm, 0, false),
                Class::Number => object.set_internal(vm, 0, 0),
                Class::String => object.set_internal(vm, 0, empty_string(vm)),
                _ => {}
            }
            return object;
        }
    };
    let builtin = Some(Builtin { owner: which, name: "", id: Some(BuiltinId::Intrinsic(which)) });
    let info =
        FunctionInfo { length, kind, builtin, ..FunctionInfo::new(string::intern(vm, name), Body::Native(body)) };
    let info = alloc_owned(vm, info);
    let map = intrinsic_map(vm, which, parent, Class::Function);
    let cell = feedback_cell_with_map(vm, info, realm, map);
    let function = Function {
        object: object_header(vm, map),
        context: realm.native_context(),
        cell,
        instance_map: Cell::new(None),
    };
    heap::alloc(vm, function).upcast()
}

/// Makes the properties of an object that has just left its lazy map.
pub(crate) fn populate(vm: &mut Vm, object: Gc<Object>, intrinsic: Option<Intrinsic>) {
    let function = object.cast::<Function>();
    let realm = function.map_or_else(
        || object.map().home.and_then(|home| home.cast()).unwrap_or(vm.realm),
        |function| function.realm(),
    );
    vm.populating += 1;
    let result = vm.in_realm(realm, |vm| {
        function.map_or(Ok(()), |function| populate_function(vm, function, intrinsic))?;
        intrinsic.map_or(Ok(()), |which| install(vm, object, which))
    });
    vm.populating -= 1;
    debug_assert!(result.is_ok(), "a few new properties on a new object cannot be refused");
}

fn add_member(
    vm: &mut Vm,
    object: Gc<Object>,
    key: Key,
    value: impl Into<Value>,
    attributes: Attributes,
) -> Result<()> {
    add_named(vm, object, key, OwnProperty { value: value.into(), attributes }, false)
}

fn populate_function(vm: &mut Vm, function: Gc<Function>, intrinsic: Option<Intrinsic>) -> Result<()> {
    let (object, info) = (function.upcast(), function.info());
    let (length, name) = crate::call::first_length_and_name(vm, function);
    add_member(vm, object, vm.names.length, i32::from(length), Attributes::CONFIGURABLE)?;
    add_member(vm, object, vm.names.name, name, Attributes::CONFIGURABLE)?;
    let (prototype, attributes) = match (info.kind, intrinsic.map(|which| &Vm::spec_of(which).shape)) {
        (_, Some(&Shape::Constructor(.., prototype))) => (vm.intrinsic(prototype), Attributes::NONE),
        (FunctionKind::Generator, _) => {
            (new_builtin(vm, Class::Object, Intrinsic::GeneratorPrototype), Attributes::WRITABLE)
        }
        (FunctionKind::AsyncGenerator, _) => {
            (new_builtin(vm, Class::Object, Intrinsic::AsyncGeneratorPrototype), Attributes::WRITABLE)
        }
        (FunctionKind::Normal, _) => {
            let prototype = new_object(vm);
            make_prototype(vm, prototype);
            add_member(vm, prototype, vm.names.constructor, function, Attributes::HIDDEN)?;
            (prototype, Attributes::WRITABLE)
        }
        // A class definition adds its own.
        _ => return Ok(()),
    };
    add_member(vm, object, vm.names.prototype, prototype, attributes)
}

pub(super) fn install(vm: &mut Vm, object: Gc<Object>, owner: Intrinsic) -> Result<()> {
    let mut members = Vm::spec_of(owner).members.iter().copied().flatten();
    members.try_for_each(|&member| install_member(vm, object, Some(owner), member))
}

/// Adds members that the object lacks, for a host's own objects.
pub fn install_members(vm: &mut Vm, object: Gc<Object>, members: &[Member]) -> Result<()> {
    members.iter().try_for_each(|&member| install_member(vm, object, None, member))
}

fn install_member(vm: &mut Vm, object: Gc<Object>, owner: Option<Intrinsic>, member: Member) -> Result<()> {
    let (id, member) = match member {
        Member::Known(id, inner) => (Some(id), *inner),
        _ => (None, member),
    };
    let function = |vm: &mut Vm, prefix: &str, name: &'static str, length: u16, body: Body| -> Value {
        let shown = match name.strip_prefix("@@") {
            Some(symbol) => string::intern(vm, &format!("{prefix}[Symbol.{symbol}]")),
            None if prefix.is_empty() => string::intern(vm, name),
            None => string::intern(vm, &format!("{prefix}{name}")),
        };
        let builtin = Some(Builtin { owner: owner.unwrap_or(Intrinsic::HostMembers), name, id });
        let per_site = matches!(member, Member::PerSite(..));
        let info = alloc_owned(vm, FunctionInfo { length, builtin, per_site, ..FunctionInfo::new(shown, body) });
        function::instantiate(vm, info, vm.realm.native_context()).into()
    };
    let accessor = Attributes::ACCESSOR | Attributes::CONFIGURABLE;
    let (name, value, attributes) = match member {
        Member::Method(name, length, body) => {
            (name, function(vm, "", name, length, Body::Native(body)), Attributes::HIDDEN)
        }
        Member::SelfHosted(name, length, text) | Member::PerSite(name, length, text) => {
            (name, function(vm, "", name, length, Body::SelfHosted(text)), Attributes::HIDDEN)
        }
        Member::Getter(name, get) => {
            let getter = function(vm, "get ", name, 0, Body::Native(get));
            (name, new_accessor(vm, getter, Value::UNDEFINED).into(), accessor)
        }
        Member::Accessor(name, get, set) => {
            let getter = function(vm, "get ", name, 0, Body::Native(get));
            let setter = function(vm, "set ", name, 1, Body::Native(set));
            (name, new_accessor(vm, getter, setter).into(), accessor)
        }
        Member::Constant(name, number) => (name, number.into(), Attributes::NONE),
        Member::Text(name, text, attributes) => (name, string::intern(vm, text).into(), attributes),
        Member::Link(name, target, attributes) => (name, vm.intrinsic(target).into(), attributes),
        Member::Alias(name, earlier) => {
            let earlier = member_key(vm, earlier);
            (name, object::get(vm, object, earlier)?, Attributes::HIDDEN)
        }
        Member::Known(..) => unreachable!("a member has one id"),
        Member::Custom(add) => return add(vm, object),
    };
    let key = member_key(vm, name);
    add_member(vm, object, key, value, attributes)
}

fn member_key(vm: &mut Vm, name: &str) -> Key {
    match name.strip_prefix("@@") {
        Some(symbol) => {
            vm.names.well_known(symbol).unwrap_or_else(|| panic!("{symbol} is not in {:?}", Names::WELL_KNOWN))
        }
        None => vm.key(name),
    }
}
