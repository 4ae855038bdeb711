//! `JSON.stringify`.

use rustc_hash::FxHashSet;

use super::parse::Unit;
use super::{enumerable_keys, holder_of, raw_text};
use crate::builtins::array::element;
use crate::builtins::prelude::*;
use crate::conversions::{length_of, to_key, to_number};
use crate::describe::constructor_name;
use crate::interpreter::get_named;
use crate::key::key_to_value;
use crate::object::{self, map_decides_keys};
use crate::proxy::is_array;
use crate::string::{StringBuilder, integer_digits, throw_string_too_long};

const MAX_GAP: usize = 10;

/// A string, or `undefined` for a value that has no JSON form.
pub fn stringify(vm: &mut Vm, value: Value, replacer: Value, space: Value) -> Result<Value> {
    let allowed = match replacer.as_object() {
        Some(list) if !replacer.is_callable() && is_array(vm, replacer)? => Some(allowed_keys(vm, list)?),
        _ => None,
    };
    let space = unwrap(vm, space)?;
    let gap = match (space.as_number(), space.as_string()) {
        (Some(count), _) => Units::Latin1(&[b' '; MAX_GAP][..(count as usize).min(MAX_GAP)]),
        (_, Some(text)) => text.units(vm).slice(0..text.len().min(MAX_GAP)),
        _ => Units::Latin1(b""),
    };
    let replacer = replacer.is_callable().then_some(replacer);
    let holder = if replacer.is_some() { holder_of(vm, value)?.into() } else { Value::UNDEFINED };
    let (key, out) = (vm.names.empty, StringBuilder::new(vm));
    let mut writer = Writer { vm, out, replacer, allowed: allowed.as_deref(), gap, path: ValueList::new() };
    match writer.prepare(holder, key, value)? {
        Some(value) => writer.value(key, value).and_then(|()| writer.out.finish(writer.vm)).map(Value::from),
        None => Ok(Value::UNDEFINED),
    }
}

/// The primitive that a wrapper stands for.
fn unwrap(vm: &mut Vm, value: Value) -> Result<Value> {
    match value.as_object().map(|object| (object.class(), object)) {
        Some((Class::Number, _)) => to_number(vm, value).map(Value::from),
        Some((Class::String, _)) => to_string(vm, value).map(Value::from),
        Some((Class::Boolean | Class::BigInt, wrapper)) => Ok(wrapper.internal(0)),
        _ => Ok(value),
    }
}

fn allowed_keys(vm: &mut Vm, list: Gc<Object>) -> Result<ValueList> {
    let (mut keys, mut seen) = (ValueList::new(), FxHashSet::default());
    for index in 0..length_of(vm, list)? {
        let item = element(vm, list, index)?;
        let is_wrapper = item.as_object().is_some_and(|object| matches!(object.class(), Class::String | Class::Number));
        if item.is_string() || item.is_number() || is_wrapper {
            let key = to_key(vm, item)?;
            if seen.insert(key) {
                keys.push(vm, key.raw());
            }
        }
    }
    Ok(keys)
}

/// Whether a value is asked for a `toJSON` method.
#[inline]
fn has_to_json(value: Value) -> bool {
    value.is_object() || value.as_bigint().is_some()
}

struct Writer<'a> {
    vm: &'a mut Vm,
    out: StringBuilder,
    replacer: Option<Value>,
    allowed: Option<&'a [Value]>,
    gap: Units<'a>,
    /// The key and the object of each level that is open.
    path: ValueList,
}

impl Writer<'_> {
    /// What to write for a property, after `toJSON` and the replacer have had their say.
    #[inline(always)]
    fn prepare(&mut self, holder: Value, key: Key, mut value: Value) -> Result<Option<Value>> {
        if has_to_json(value) || self.replacer.is_some() {
            value = self.convert(holder, key, value)?;
        }
        Ok((!value.is_undefined() && !value.is_callable() && value.as_symbol().is_none()).then_some(value))
    }

    #[inline(never)]
    fn convert(&mut self, holder: Value, key: Key, mut value: Value) -> Result<Value> {
        let vm = &mut *self.vm;
        if has_to_json(value)
            && let Some(to_json) = get_named(vm, value, vm.names.to_json, value)?.as_function()
        {
            let name = key_to_value(vm, key);
            value = vm.call(to_json, value, &[name])?;
        }
        if let Some(replacer) = self.replacer {
            let name = key_to_value(vm, key);
            value = vm.call(replacer, holder, &[name, value])?;
        }
        unwrap(vm, value)
    }

    #[inline(always)]
    fn text(&mut self, text: &[u8]) {
        self.out.push_units(Units::Latin1(text));
    }

    fn value(&mut self, key: Key, value: Value) -> Result<()> {
        if let Some(int) = value.as_exact_int() {
            self.text(integer_digits(int, &mut [0; 11]));
        } else if let Some(string) = value.as_string() {
            self.quote(string);
        } else if let Some(object) = value.as_object() {
            let Some(raw) = raw_text(self.vm, object) else { return self.container(key, object) };
            self.out.push_string(self.vm, raw);
        } else if value.as_bigint().is_some() {
            return Err(self.vm.throw_type_error("Do not know how to serialize a BigInt"));
        } else if let Some(number) = value.as_number().filter(|number| number.is_finite()) {
            self.text(ryu_js::Buffer::new().format_finite(number).as_bytes());
        } else {
            self.text(value.as_boolean().map_or("null", |truth| if truth { "true" } else { "false" }).as_bytes());
        }
        Ok(())
    }

    #[inline(always)]
    fn quote(&mut self, string: Gc<JsString>) {
        self.out.push_byte(b'"');
        match string.units(self.vm) {
            Units::Latin1(bytes) if u8::plain_length(bytes) == bytes.len() => self.text(bytes),
            units => self.escape(units),
        }
        self.out.push_byte(b'"');
    }

    #[inline(never)]
    fn escape(&mut self, mut rest: Units<'_>) {
        while !rest.is_empty() {
            let plain = match rest {
                Units::Latin1(bytes) => u8::plain_length(bytes),
                Units::Utf16(units) => {
                    units.iter().take_while(|unit| !matches!(unit, 0..0x20 | 0x22 | 0x5C | 0xD800..0xE000)).count()
                }
            };
            self.out.push_units(rest.slice(0..plain));
            if plain == rest.len() {
                break;
            }
            let Some((code, length)) = rest.code_point_at(plain) else { break };
            match code {
                0x22 | 0x5C => self.text(&[b'\\', code as u8]),
                8..=10 | 12 | 13 => self.text(&[b'\\', b"btn fr"[code as usize - 8]]),
                0x10000.. => self.out.push_code_point(code),
                _ => self.out.push_str(&format!("\\u{code:04x}")),
            }
            rest = rest.skip(plain + length);
        }
    }

    #[inline]
    fn new_line(&mut self) {
        if !self.gap.is_empty() {
            self.out.push_byte(b'\n');
            for _ in 0..self.path.len() / 2 {
                self.out.push_units(self.gap);
            }
        }
    }

    /// What comes before an element or property, when the opening bracket ended at `start`.
    #[inline]
    fn separate(&mut self, start: usize) -> Result<()> {
        if self.out.len() != start {
            self.out.push_byte(b',');
        }
        self.new_line();
        self.out.check(self.vm)
    }

    fn container(&mut self, key: Key, object: Gc<Object>) -> Result<()> {
        self.vm.check_stack()?;
        if let Some(level) = self.path.iter().position(|&open| open == object.into()) {
            return Err(self.throw_circular(level / 2, key));
        }
        self.path.push(self.vm, key.raw());
        self.path.push(self.vm, object);
        let is_array = is_array(self.vm, object.into())?;
        let [open, close] = if is_array { *b"[]" } else { *b"{}" };
        self.out.push_byte(open);
        let start = self.out.len();
        if is_array {
            self.elements(object, start)?;
        } else {
            self.properties(object, start)?;
        }
        self.path.truncate(self.path.len() - 2);
        if self.out.len() != start {
            self.new_line();
        }
        self.out.push_byte(close);
        Ok(())
    }

    fn elements(&mut self, array: Gc<Object>, start: usize) -> Result<()> {
        let length = match array.cast::<Array>() {
            Some(array) => array.length(),
            None => u32::try_from(length_of(self.vm, array)?).map_err(|_| throw_string_too_long(self.vm))?,
        };
        for index in 0..length {
            self.separate(start)?;
            let fast = array.fast_element(index);
            let value = if fast.is_hole() { object::get(self.vm, array, index)? } else { fast };
            let value = self.prepare(array.into(), Key::index(index), value)?;
            self.value(Key::index(index), value.unwrap_or(Value::NULL))?;
        }
        Ok(())
    }

    fn properties(&mut self, object: Gc<Object>, start: usize) -> Result<()> {
        let map = object.map();
        if self.allowed.is_none() && !map.is_lazy && map_decides_keys(self.vm, object) {
            for index in 0..map.property_count {
                let (key, attributes) = map.with_property(index, |property| (property.key, property.attributes));
                if attributes.has(Attributes::ENUMERABLE) && key.as_symbol().is_none() {
                    let is_field = object.map() == map && !attributes.has(Attributes::ACCESSOR);
                    let value = if is_field { object.field_at(index) } else { object::get(self.vm, object, key)? };
                    self.property(object, key, value, start)?;
                }
            }
            return Ok(());
        }
        let own = if self.allowed.is_none() { enumerable_keys(self.vm, object)? } else { ValueList::new() };
        for key in self.allowed.unwrap_or(&own).iter().copied().map(Key::from_raw) {
            let value = object::get(self.vm, object, key)?;
            self.property(object, key, value, start)?;
        }
        Ok(())
    }

    #[inline]
    fn property(&mut self, holder: Gc<Object>, key: Key, value: Value, start: usize) -> Result<()> {
        let Some(value) = self.prepare(holder.into(), key, value)? else { return Ok(()) };
        self.separate(start)?;
        if let Some(name) = key_to_value(self.vm, key).as_string() {
            self.quote(name);
        }
        self.out.push_byte(b':');
        if !self.gap.is_empty() {
            self.out.push_byte(b' ');
        }
        self.value(key, value)
    }

    #[cold]
    fn throw_circular(&mut self, first: usize, closing: Key) -> Thrown {
        let step = |holder: Value, key: Key| match key.as_index() {
            Some(index) if holder.cast::<Array>().is_some() => format!("index {index}"),
            _ if key.as_string().is_some_and(|name| name.is_empty()) => "<anonymous>".to_owned(),
            _ => format!("property '{key}'"),
        };
        let (levels, mut message) = (self.path.len() / 2, "Converting circular structure to JSON".to_owned());
        for level in first..levels {
            let name = self.path[2 * level + 1].as_object().and_then(|object| constructor_name(self.vm, object));
            let object =
                format!("object with constructor '{}'", name.map_or("Object".to_owned(), |name| name.to_string()));
            if level == first {
                message += &format!("\n    --> starting at {object}");
            } else if level <= first + 2 || level == levels - 1 {
                message += &format!(
                    "\n    |     {} -> {object}",
                    step(self.path[2 * level - 1], Key::from_raw(self.path[2 * level]))
                );
            } else if level == first + 3 {
                message += "\n    |     ...";
            }
        }
        self.vm.throw_type_error(format!(
            "{message}\n    --- {} closes the circle",
            step(self.path[2 * levels - 1], closing)
        ))
    }
}
