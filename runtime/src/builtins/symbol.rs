//! `Symbol`, and the registry behind `Symbol.for`.

use std::cell::Cell;

use super::support::{constructor, tag, unwrapped};
use crate::call::Call;
use crate::heap::{Gc, Trace, Tracer};
use crate::key::Names;
use crate::object::{Attributes, Class, Descriptor, Object, Table};
use crate::realm::Member::{Custom, Getter, Method};
use crate::realm::{Intrinsic, Shape, Spec};
use crate::string::{JsString, StringBuilder};
use crate::symbol::{Symbol, SymbolKind};
use crate::value::Value;
use crate::vm::{Extension, Result, Vm};

pub static SYMBOL: Spec = Spec::function(
    Shape::Constructor("Symbol", 0, symbol, Intrinsic::SymbolPrototype),
    &[&[Method("for", 1, registered), Method("keyFor", 1, key_for), Custom(add_well_known)]],
);

pub static SYMBOL_PROTOTYPE: Spec = Spec::object(&[&[
    constructor(Intrinsic::Symbol),
    Method("toString", 0, |vm, call| {
        let symbol = this_symbol(vm, call, ".toString")?;
        vm.symbol_descriptive_string(symbol).map(Value::from)
    }),
    Method("valueOf", 0, |vm, call| this_symbol(vm, call, ".valueOf").map(Value::from)),
    Getter("description", |vm, call| {
        Ok(this_symbol(vm, call, ".description")?.description.map_or(Value::UNDEFINED, Value::from))
    }),
    tag("Symbol"),
    Method("@@toPrimitive", 1, |vm, call| this_symbol(vm, call, " [ @@toPrimitive ]").map(Value::from)),
    Custom(|vm, prototype| {
        let read_only = Descriptor { writable: Some(false), ..Descriptor::default() };
        vm.define_property(prototype, vm.names.symbol_to_primitive, &read_only)
    }),
]]);

/// From description to symbol, for all realms.
#[derive(Default)]
struct Registry(Cell<Option<Gc<Table>>>);

impl Trace for Registry {
    fn trace(&self, tracer: &mut Tracer) {
        tracer.option(self.0.get());
    }
}

impl Extension for Registry {}

fn symbol(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    if !call.new_target.is_undefined() {
        return Err(vm.throw_type_error("Symbol is not a constructor"));
    }
    let description = if call.arg(0).is_undefined() { None } else { Some(vm.to_string(call.arg(0))?) };
    Ok(vm.new_symbol(SymbolKind::Public, description).into())
}

fn registered(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let description = vm.to_string(call.arg(0))?;
    let (key, registry) = (vm.table_key(description.into()), vm.extension::<Registry>());
    let table = registry.0.get().unwrap_or_else(|| vm.new_table(0));
    if let Some(entry) = table.find(key) {
        return Ok(entry.value());
    }
    let symbol = vm.new_symbol(SymbolKind::Registered, Some(description)).into();
    registry.0.set(Some(vm.table_add(table, key, symbol, None)?));
    Ok(symbol)
}

fn key_for(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let symbol = call.arg(0).as_symbol().ok_or_else(|| vm.throw_about("", call.arg(0), " is not a symbol"))?;
    Ok(symbol.description.filter(|_| symbol.kind == SymbolKind::Registered).map_or(Value::UNDEFINED, Value::from))
}

fn add_well_known(vm: &mut Vm, constructor: Gc<Object>) -> Result<()> {
    Names::WELL_KNOWN.iter().try_for_each(|&name| {
        let symbol = vm.names.well_known(name).expect("the list names only well-known symbols");
        vm.define_value(constructor, name, symbol.raw(), Attributes::NONE)
    })
}

fn this_symbol(vm: &mut Vm, call: &Call<'_>, member: &str) -> Result<Gc<Symbol>> {
    let symbol = unwrapped(call.this, Class::Symbol).as_symbol();
    symbol.ok_or_else(|| vm.throw_type_error(format!("Symbol.prototype{member} requires that 'this' be a Symbol")))
}

impl Vm {
    /// SymbolDescriptiveString.
    pub fn symbol_descriptive_string(&mut self, symbol: Gc<Symbol>) -> Result<Gc<JsString>> {
        let mut text = StringBuilder::new();
        text.push_str("Symbol(");
        symbol.description.inspect(|&description| text.push_string(self, description));
        text.push_str(")");
        text.finish(self)
    }
}
