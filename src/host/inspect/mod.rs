//! Values as text, laid out as node's `util.inspect` does.
//!
//! This file walks the values. `outline` says what surrounds each kind of object and what it holds,
//! and `layout` breaks lines.

mod contents;
mod error;
mod layout;
mod outline;
mod style;

use fanjet_runtime::builtins::prelude::*;
use fanjet_runtime::function::new_native;
use fanjet_runtime::key::key_to_value;
use fanjet_runtime::object::namespace::is_namespace;
use fanjet_runtime::object::{
    self, OwnProperty, Unpacked, create_data_property, get_own, named_properties, new_object, own_keys,
};
use fanjet_runtime::proxy;
use fanjet_runtime::string::{MAX_STRING_LENGTH, throw_string_too_long};
use fanjet_runtime::symbol::SymbolKind;

use contents::Contents;
pub(super) use contents::collection_entries;
pub(crate) use layout::display_width;
use layout::{Frame, escaped, plural, quote};
use outline::{Naming, Outline};
pub(crate) use style::Style;

/// More items than this may be put in columns.
const MOST_UNGROUPED: usize = 6;

pub(crate) fn inspect(vm: &mut Vm, value: Value, style: Style) -> Result<String> {
    let (path, cycles) = (ValueList::new(), ValueList::new());
    Inspector { vm, style, path, cycles, indent: 0, last_level: 0, written: 0 }.value(value, 0)
}

/// `util.inspect(value, options)`, or `util.inspect(value, showHidden, depth)`.
pub(super) fn for_scripts(vm: &mut Vm, call: &Call<'_>) -> Result<Value> {
    let mut options = call.arg(1);
    if !options.is_object() {
        let positional = new_object(vm);
        create_data_property(vm, positional, "showHidden", call.arg(1))?;
        create_data_property(vm, positional, "depth", call.arg(2))?;
        options = positional.into();
    }
    let style = Style::current(vm).with_options(vm, options)?;
    inspect(vm, call.arg(0), style).map(|text| new_string(vm, &text).into())
}

/// The own enumerable keys, symbols last.
pub(super) fn enumerable_keys(vm: &mut Vm, object: Gc<Object>) -> Result<ValueList> {
    let all = own_keys(vm, object)?;
    keep_enumerable(vm, object, &all)
}

fn keep_enumerable(vm: &mut Vm, object: Gc<Object>, keys: &[Value]) -> Result<ValueList> {
    let mut kept = ValueList::new();
    for &key in keys {
        vm.poll()?;
        if object::is_enumerable(vm, object, Key::from_raw(key))? {
            kept.push(vm, key);
        }
    }
    Ok(kept)
}

/// The keys that are shown as `key: value`.
pub(super) fn shown_keys(vm: &mut Vm, object: Gc<Object>, show_hidden: bool) -> Result<ValueList> {
    let all = if matches!(object.class(), Class::Array | Class::TypedArray | Class::String | Class::Arguments) {
        // The elements are shown otherwise, and may be far too many to list.
        let mut named: Vec<Key> = named_properties(vm, object).into_iter().map(|(key, _)| key).collect();
        named.sort_by_key(|key| key.as_symbol().is_some());
        if object.class() == Class::Array {
            named.insert(0, vm.names.length);
        }
        let named: Vec<Value> = named.into_iter().filter(|key| !key.is_private()).map(Key::raw).collect();
        ValueList::from_slice(vm, &named)
    } else if is_namespace(object) {
        // Asking whether an export is enumerable throws until it is initialized. The last key is the tag.
        let mut exports = own_keys(vm, object)?;
        exports.pop();
        return Ok(exports);
    } else {
        own_keys(vm, object)?
    };
    if show_hidden { Ok(all) } else { keep_enumerable(vm, object, &all) }
}

/// It lives on the stack, where the collector sees its lists.
struct Inspector<'a> {
    vm: &'a mut Vm,
    style: Style,
    /// The objects that are being shown, outermost first.
    path: ValueList,
    /// The objects that were met inside themselves. Their positions number them.
    cycles: ValueList,
    indent: usize,
    /// The level of the object that was opened last.
    last_level: i32,
    /// Bytes of text so far. Shared objects can make them grow exponentially.
    written: usize,
}

impl Inspector<'_> {
    fn value(&mut self, value: Value, level: i32) -> Result<String> {
        self.vm.check_stack()?;
        let text = match value.unpack() {
            Unpacked::Object(object) => return self.object(object, level),
            Unpacked::String(text) => self.string(text),
            Unpacked::Symbol(symbol) => symbol.to_string(),
            Unpacked::BigInt(_) => format!("{}n", *to_string(self.vm, value)?),
            Unpacked::Number(number) if number == 0.0 && number.is_sign_negative() => "-0".to_owned(),
            _ => to_string(self.vm, value)?.to_string(),
        };
        self.account(text.len()).map(|()| text)
    }

    fn account(&mut self, bytes: usize) -> Result<()> {
        self.written += bytes + self.indent;
        if self.written > MAX_STRING_LENGTH { Err(throw_string_too_long(self.vm)) } else { Ok(()) }
    }

    /// A value inside another.
    fn nested(&mut self, value: Value, level: i32) -> Result<String> {
        self.indent += 2;
        let text = self.value(value, level + 1);
        self.indent -= 2;
        text
    }

    fn newline(&self) -> String {
        format!("\n{}", " ".repeat(self.indent))
    }

    fn string(&mut self, text: Gc<JsString>) -> String {
        let shown = text.len().min(self.style.max_characters);
        let units: Vec<u16> = text.units(self.vm).slice(0..shown).iter().collect();
        let quoted = if shown > 16 && shown + self.indent + 4 > self.style.line_width {
            let lines: Vec<_> = units.split_inclusive(|&unit| unit == u16::from(b'\n')).map(quote).collect();
            lines.join(&format!(" +{}  ", self.newline()))
        } else {
            quote(&units)
        };
        if shown == text.len() {
            quoted
        } else {
            format!("{quoted}... {}", plural(text.len() - shown, "more character"))
        }
    }

    fn cycle_number(&self, object: Gc<Object>) -> Option<usize> {
        self.cycles.iter().position(|&known| known == object.into()).map(|index| index + 1)
    }

    fn object(&mut self, object: Gc<Object>, level: i32) -> Result<String> {
        let object = super::values::undisguised(self.vm, object);
        if let Some(parts) = proxy::parts(object) {
            return self.proxy(object, parts, level);
        }
        match self.custom(object, object, level)? {
            Some(text) => Ok(text),
            None => self.ordinary(object, level),
        }
    }

    /// It runs no trap, except through a custom method of the target.
    fn proxy(&mut self, proxy: Gc<Object>, (target, handler): (Value, Value), level: i32) -> Result<String> {
        if self.style.show_proxy {
            if level > self.style.depth {
                return Ok("Proxy [Array]".to_owned());
            }
            let items = vec![self.nested(target, level)?, self.nested(handler, level)?];
            return Ok(self.arrange(
                &Frame { open: "Proxy [".to_owned(), close: "]", ..Frame::default() },
                &items,
                true,
            ));
        }
        let Some(target) = target.as_object() else { return Ok("<Revoked Proxy>".to_owned()) };
        if let Some(text) = self.custom(target, proxy, level)? {
            return Ok(text);
        }
        let is_proxy = proxy::parts(target).is_some();
        let text = if is_proxy { self.value(target.into(), level)? } else { self.ordinary(target, level)? };
        Ok(format!("Proxy({text})"))
    }

    fn ordinary(&mut self, object: Gc<Object>, level: i32) -> Result<String> {
        if self.path.contains(&object.into()) {
            let number = self.cycle_number(object).unwrap_or_else(|| {
                self.cycles.push(self.vm, object);
                self.cycles.len()
            });
            return Ok(format!("[Circular *{number}]"));
        }
        let naming = Naming::of(self.vm, object)?;
        let Outline { mut frame, contents, keys } = self.outline(object, &naming)?;
        self.account(frame.base.len() + frame.open.len())?;
        if keys.is_empty() && matches!(contents, Contents::Nothing) {
            return Ok(if frame.base.is_empty() { frame.open + frame.close } else { frame.base });
        }
        if level > self.style.depth {
            return Ok(if object.class() == Class::RegExp { frame.base } else { naming.abbreviation(object) });
        }

        self.path.push(self.vm, object);
        self.last_level = level;
        let mut items = self.contents(object, &contents, level)?;
        for &key in keys.iter() {
            items.push(self.property(object, Key::from_raw(key), level)?);
        }
        self.path.pop();
        if self.style.sorted {
            let first = if frame.close == "]" { items.len() - keys.len() } else { 0 };
            items[first..].sort_by(|a, b| a.encode_utf16().cmp(b.encode_utf16()));
        }

        if let Some(number) = self.cycle_number(object) {
            frame.base = format!("<ref *{number}> {}", frame.base).trim_end().to_owned();
        }
        let ungrouped = items.len();
        if self.style.compact_levels > 0 && frame.close == "]" && ungrouped > MOST_UNGROUPED {
            items = self.in_columns(object, items);
        }
        let is_shallow = self.last_level - level < self.style.compact_levels;
        Ok(self.arrange(&frame, &items, is_shallow && items.len() == ungrouped))
    }

    fn arrange(&self, frame: &Frame, items: &[String], may_share_line: bool) -> String {
        if may_share_line
            && self.style.compact_levels > 0
            && frame.fits_one_line(items, self.indent, self.style.line_width)
        {
            return frame.around(items, " ", " ");
        }
        let newline = self.newline();
        frame.around(items, &format!("{newline}  "), &newline)
    }

    fn in_columns(&mut self, list: Gc<Object>, items: Vec<String>) -> Vec<String> {
        let count = items.len() - usize::from(items.len() > self.style.max_items);
        let is_numeral = |own: OwnProperty| own.value.is_number() || own.value.as_bigint().is_some();
        let is_numeric = (0..items.len()).all(|index| get_own(self.vm, list, index).is_some_and(is_numeral));
        layout::in_columns(items, count, is_numeric, self.indent, &self.style)
    }

    /// What the object's `Symbol.for("nodejs.util.inspect.custom")` method makes of it.
    fn custom(&mut self, object: Gc<Object>, receiver: Gc<Object>, level: i32) -> Result<Option<String>> {
        if !self.style.calls_custom {
            return Ok(None);
        }
        let Some(key) = self.custom_key(object) else { return Ok(None) };
        let method = object::get(self.vm, object, key)?;
        let constructor = get_own(self.vm, object, self.vm.names.constructor).and_then(|own| own.value.as_object());
        let prototype = constructor.and_then(|constructor| get_own(self.vm, constructor, self.vm.names.prototype));
        let is_prototype = prototype.is_some_and(|own| own.value == object.into());
        if !method.is_callable() || is_prototype {
            return Ok(None);
        }
        let options =
            Style { depth: self.style.depth.saturating_sub(level.max(0)), ..self.style }.to_options(self.vm)?;
        let depth = object::get(self.vm, options, "depth")?;
        let stylize = new_native(self.vm, "stylize", 2, |_, call| Ok(call.arg(0)), &[]);
        create_data_property(self.vm, options, "stylize", stylize)?;
        let recurse = new_native(self.vm, "inspect", 2, for_scripts, &[]);
        let result = self.vm.call(method, receiver.into(), &[depth, options.into(), recurse.into()])?;
        match result.as_string() {
            Some(text) => Ok(Some(text.to_string().replace('\n', &self.newline()))),
            None if result == receiver.into() => Ok(None),
            None => self.value(result, level).map(Some),
        }
    }

    fn custom_key(&mut self, object: Gc<Object>) -> Option<Key> {
        let is_custom = |key: &Key| {
            let symbol = key.as_symbol().filter(|symbol| symbol.kind == SymbolKind::Registered);
            symbol.is_some_and(|symbol| symbol.to_string() == "Symbol(nodejs.util.inspect.custom)")
        };
        std::iter::successors(Some(object), |link| link.prototype())
            .find_map(|holder| named_properties(self.vm, holder).into_iter().map(|(key, _)| key).find(is_custom))
    }

    /// An own property's value. A getter is run only if the style asks.
    fn property_value(&mut self, object: Gc<Object>, key: Key, level: i32) -> Result<String> {
        let own = get_own(self.vm, object, key);
        if own.is_none() && is_namespace(object) {
            return Ok("<uninitialized>".to_owned());
        }
        let Some(accessor) = own.and_then(|own| own.accessor()) else {
            let value = object::get(self.vm, object, key)?;
            return self.nested(value, level);
        };
        let text = match (accessor.getter.is_undefined(), accessor.setter.is_undefined()) {
            (false, false) => "Getter/Setter",
            (false, true) => "Getter",
            (true, false) => return Ok("[Setter]".to_owned()),
            (true, true) => return Ok("undefined".to_owned()),
        };
        if !self.style.calls_getters {
            return Ok(format!("[{text}]"));
        }
        Ok(match object::get(self.vm, object, key) {
            Ok(value) if value.is_object() => format!("[{text}] {}", self.nested(value, level)?),
            Ok(value) => format!("[{text}: {}]", self.nested(value, level)?),
            Err(thrown) => {
                let error = self.vm.catch(thrown)?;
                format!("[{text}: <Inspection threw ({})>]", self.nested(error, level)?)
            }
        })
    }

    fn property(&mut self, object: Gc<Object>, key: Key, level: i32) -> Result<String> {
        let is_enumerable = get_own(self.vm, object, key).is_none_or(|own| own.attributes.has(Attributes::ENUMERABLE));
        let name = key_to_value(self.vm, key);
        let name = match (name.as_string(), super::format::string_of(self.vm, name)?) {
            (Some(_), name) if name == "__proto__" => "['__proto__']".to_owned(),
            (Some(units), name) if !is_identifier(&name) => quote(&units.to_utf16()),
            (_, name) => escaped(&name.encode_utf16().collect::<Vec<_>>(), '\''),
        };
        self.account(name.len())?;
        let value = self.property_value(object, key, level)?;
        Ok(if is_enumerable { format!("{name}: {value}") } else { format!("[{name}]: {value}") })
    }
}

fn is_identifier(name: &str) -> bool {
    name.starts_with(|c: char| !c.is_ascii_digit()) && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}
