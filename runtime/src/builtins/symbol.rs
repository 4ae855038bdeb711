//! `Symbol`, and the registry behind `Symbol.for`.

use std::cell::Cell;

use super::support::{constructor, tag, throw_about, unwrapped};
use crate::builtins::prelude::*;
use crate::heap::{Trace, Tracer};
use crate::key::Names;
use crate::object::{Descriptor, Table, define_property, define_value, new_table, table_add, table_key};
use crate::realm::Member::{Custom, Getter, Method};
use crate::string::StringBuilder;
use crate::symbol::{Symbol, SymbolKind, new_symbol};
use crate::vm::Extension;

pub static SYMBOL: Spec = Spec::function(
    Shape::Constructor("Symbol", 0, symbol, Intrinsic::SymbolPrototype),
    &[&[Method("for", 1, registered), Method("keyFor", 1, key_for), Custom(add_well_known)]],
);

pub static SYMBOL_PROTOTYPE: Spec = Spec::object(&[&[
    constructor(Intrinsic::Symbol),
    Method("toString", 0, |vm, call| {
        let symbol = this_symbol(vm, call, ".toString")?;
        symbol_descriptive_string(vm, symbol).map(Value::from)
    }),
    Method("valueOf", 0, |vm, call| this_symbol(vm, call, ".valueOf").map(Value::from)),
    Getter("description", |vm, call| {
        Ok(this_symbol(vm, call, ".description")?.description.map_or(Value::UNDEFINED, Value::from))
    }),
    tag("Symbol"),
    Method("@@toPrimitive", 1, |vm, call| this_symbol(vm, call, " [ @@toPrimitive ]").map(Value::from)),
    Custom(|vm, prototype| {
        let read_only = Descriptor { writable: Some(false), ..Descriptor::default() };
        define_property(vm, prototype, vm.names.symbol_to_primitive, &read_only)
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
    let description = if call.arg(0).is_undefined() { None } else { Some(to_string(vm, call.arg(0))?) };
    Ok(new_symbol(vm, SymbolKind::Public, description).into())
}

fn registered(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let description = to_string(vm, call.arg(0))?;
    let (key, registry) = (table_key(vm, description.into()), vm.extension::<Registry>());
    let table = registry.0.get().unwrap_or_else(|| new_table(vm, 0));
    if let Some(entry) = table.find(key) {
        return Ok(entry.value());
    }
    let symbol = new_symbol(vm, SymbolKind::Registered, Some(description)).into();
    registry.0.set(Some(table_add(vm, table, key, symbol, None)?));
    Ok(symbol)
}

fn key_for(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let symbol = call.arg(0).as_symbol().ok_or_else(|| throw_about(vm, "", call.arg(0), " is not a symbol"))?;
    match (symbol.kind, symbol.description) {
        (SymbolKind::Registered, Some(key)) => Ok(key.into()),
        _ => Ok(Value::UNDEFINED),
    }
}

fn add_well_known(vm: &mut Vm, constructor: Gc<Object>) -> Result<()> {
    for &name in Names::WELL_KNOWN {
        let symbol = vm.names.well_known(name).expect("the list names only well-known symbols");
        define_value(vm, constructor, name, symbol.raw(), Attributes::NONE)?;
    }
    Ok(())
}

fn this_symbol(vm: &mut Vm, call: &Call<'_>, member: &str) -> Result<Gc<Symbol>> {
    let symbol = unwrapped(call.this, Class::Symbol).as_symbol();
    symbol.ok_or_else(|| vm.throw_type_error(format!("Symbol.prototype{member} requires that 'this' be a Symbol")))
}

/// SymbolDescriptiveString.
pub fn symbol_descriptive_string(vm: &mut Vm, symbol: Gc<Symbol>) -> Result<Gc<JsString>> {
    let mut text = StringBuilder::new(vm);
    text.push_str("Symbol(");
    if let Some(description) = symbol.description {
        text.push_string(vm, description);
    }
    text.push_str(")");
    text.finish(vm)
}
