//! `console.table`.

use fanjet_runtime::builtins::collections::preview_iterator;
use fanjet_runtime::builtins::iteration::IterationKind;
use fanjet_runtime::builtins::prelude::*;
use fanjet_runtime::conversions::{argument_list, to_key};
use fanjet_runtime::object::{self, create_data_property, new_instance};

use super::errors::throw_wrong_type;
use super::inspect::{Style, collection_entries, display_width, enumerable_keys, inspect};

struct Column {
    heading: String,
    /// It may be shorter than the table.
    cells: Vec<String>,
}

impl Column {
    fn new(heading: impl ToString, cells: Vec<String>) -> Column {
        Column { heading: heading.to_string(), cells }
    }

    fn set(&mut self, row: usize, text: String) {
        self.cells.resize(row, String::new());
        self.cells.push(text);
    }
}

pub(super) fn render(vm: &mut Vm, data: Gc<Object>, wanted: Value) -> Result<String> {
    let columns = match data.class() {
        class @ (Class::Map | Class::Set) => {
            let entries = collection_entries(vm, data, usize::MAX);
            let kind = if class == Class::Map { IterationKind::Entries } else { IterationKind::Keys };
            entry_columns(vm, &entries, kind)?
        }
        _ if let Some((_, kind, entries)) = preview_iterator(vm, data) => entry_columns(vm, &entries, kind)?,
        _ => property_columns(vm, data, wanted)?,
    };
    let width = |column: &Column| column.cells.iter().chain([&column.heading]).map(|text| display_width(text)).max();
    let widths: Vec<usize> = columns.iter().filter_map(width).collect();
    let rule = |joint: &str| widths.iter().map(|width| "─".repeat(width + 2)).collect::<Vec<_>>().join(joint);
    let line = |text: &dyn Fn(&Column) -> &str| {
        let padded = |(column, width): (&Column, &usize)| {
            format!("│ {}{} ", text(column), " ".repeat(width - display_width(text(column))))
        };
        columns.iter().zip(&widths).map(padded).collect::<String>() + "│\n"
    };
    let rows: String =
        (0..columns[0].cells.len()).map(|row| line(&|column| column.cells.get(row).map_or("", |text| text))).collect();
    Ok(format!("┌{}┐\n{}├{}┤\n{rows}└{}┘", rule("┬"), line(&|column| &column.heading), rule("┼"), rule("┴")))
}

fn cell(vm: &mut Vm, value: Value) -> Result<String> {
    let is_large = match value.as_object().filter(|object| !matches!(object.class(), Class::Array | Class::TypedArray))
    {
        Some(object) => string_keys(vm, object)?.len() > 2,
        None => false,
    };
    let depth = if is_large { -1 } else { 0 };
    inspect(vm, value, Style { depth, max_items: 3, line_width: usize::MAX, ..Style::default() })
}

fn string_keys(vm: &mut Vm, object: Gc<Object>) -> Result<ValueList> {
    let mut keys = enumerable_keys(vm, object)?;
    while keys.last().is_some_and(|key| key.as_symbol().is_some()) {
        keys.pop();
    }
    Ok(keys)
}

/// `entries` has keys and values in turn.
fn entry_columns(vm: &mut Vm, entries: &[Value], kind: IterationKind) -> Result<Vec<Column>> {
    let mut columns =
        vec![Column::new("(iteration index)", (0..entries.len() / 2).map(|row| row.to_string()).collect())];
    let parts: &[(usize, &str)] = match kind {
        IterationKind::Entries => &[(0, "Key"), (1, "Values")],
        IterationKind::Keys => &[(0, "Values")],
        IterationKind::Values => &[(1, "Values")],
    };
    for &(part, heading) in parts {
        let cells = entries.chunks(2).map(|entry| cell(vm, entry[part])).collect::<Result<_>>()?;
        columns.push(Column::new(heading, cells));
    }
    Ok(columns)
}

fn property_columns(vm: &mut Vm, data: Gc<Object>, wanted: Value) -> Result<Vec<Column>> {
    let wanted = match wanted.as_object().filter(|object| object.class() == Class::Array) {
        Some(_) => {
            let mut keys = ValueList::new();
            for &name in argument_list(vm, wanted)?.iter() {
                let key = to_key(vm, name)?;
                keys.push(vm, key.raw());
            }
            Some(keys)
        }
        None if wanted.is_undefined() => None,
        None => return Err(throw_wrong_type(vm, wanted, "properties", "an instance of Array")),
    };
    let (mut index, mut values) = (Column::new("(index)", Vec::new()), Column::new("Values", Vec::new()));
    // An object from key to position gives the columns their order: indices first, as in any object.
    let (positions, mut named) = (new_instance(vm, Class::Object, None), Vec::new());
    for (row, &key) in string_keys(vm, data)?.iter().enumerate() {
        index.set(row, Key::from_raw(key).to_string());
        let item = object::get(vm, data, Key::from_raw(key))?;
        let own = match item.as_object() {
            Some(object) => string_keys(vm, object)?,
            None if wanted.is_some() => ValueList::new(),
            None => {
                values.set(row, cell(vm, item)?);
                continue;
            }
        };
        for key in wanted.as_ref().unwrap_or(&own).iter().map(|&key| Key::from_raw(key)) {
            let position = object::get(vm, positions, key)?.as_exact_int().map_or(named.len(), |known| known as usize);
            if position == named.len() {
                create_data_property(vm, positions, key, position)?;
                named.push(Column::new(key, Vec::new()));
            }
            if let Some(object) = item.as_object()
                && object::get_own_property(vm, object, key)?.is_some()
            {
                let text = object::get(vm, object, key).and_then(|value| cell(vm, value))?;
                named[position].set(row, text);
            }
        }
    }
    let mut columns = vec![index];
    for &key in string_keys(vm, positions)?.iter() {
        let position = object::get(vm, positions, Key::from_raw(key))?.as_exact_int().unwrap_or_default() as usize;
        columns.push(std::mem::replace(&mut named[position], Column::new("", Vec::new())));
    }
    if !values.cells.is_empty() {
        columns.push(values);
    }
    Ok(columns)
}
