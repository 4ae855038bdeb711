//! The options of `util.inspect` and `console.dir`.

use fanjet_runtime::builtins::prelude::*;
use fanjet_runtime::conversions::{to_boolean, to_number};
use fanjet_runtime::object::{self, create_data_property, new_object};

use crate::host::Host;
use crate::host::errors::throw_unsupported;

#[derive(Clone, Copy)]
pub(crate) struct Style {
    /// Objects nested deeper than this are only named.
    pub depth: i32,
    pub max_items: usize,
    pub max_characters: usize,
    pub line_width: usize,
    /// Show properties that are not enumerable.
    pub show_hidden: bool,
    /// An object with this many levels of objects inside it takes several lines, however short it is.
    /// With 0, no items share a line.
    pub compact_levels: i32,
    pub sorted: bool,
    /// Show a proxy's handler beside its target.
    pub show_proxy: bool,
    pub calls_getters: bool,
    /// Ask an object's `Symbol.for("nodejs.util.inspect.custom")` method.
    pub calls_custom: bool,
    /// The value itself is an uncaught error, which needs no brackets even if it has no frames.
    pub is_uncaught: bool,
}

impl Default for Style {
    fn default() -> Style {
        Style {
            depth: 2,
            max_items: 100,
            max_characters: 10_000,
            line_width: 80,
            show_hidden: false,
            compact_levels: 3,
            sorted: false,
            show_proxy: false,
            calls_getters: false,
            calls_custom: true,
            is_uncaught: false,
        }
    }
}

impl Style {
    /// The default, as a script has changed it through `util.inspect.defaultOptions`.
    pub fn current(vm: &mut Vm) -> Style {
        vm.extension::<Host>().console.borrow().style
    }

    /// The options that would give this style.
    pub fn to_options(self, vm: &mut Vm) -> Result<Gc<Object>> {
        let limit = |number: f64| Value::number(if number >= i32::MAX.into() { f64::INFINITY } else { number });
        let options = new_object(vm);
        for (name, value) in [
            ("showHidden", self.show_hidden.into()),
            ("depth", limit(self.depth.into())),
            ("customInspect", self.calls_custom.into()),
            ("showProxy", self.show_proxy.into()),
            ("maxArrayLength", limit(self.max_items as f64)),
            ("maxStringLength", limit(self.max_characters as f64)),
            ("breakLength", limit(self.line_width as f64)),
            ("compact", self.compact_levels.into()),
            ("sorted", self.sorted.into()),
            ("getters", self.calls_getters.into()),
            ("numericSeparator", Value::FALSE),
        ] {
            create_data_property(vm, options, name, value)?;
        }
        Ok(options)
    }

    /// This style, changed by a script's options. Colours are never used.
    pub fn with_options(self, vm: &mut Vm, options: Value) -> Result<Style> {
        let Some(options) = options.as_object() else { return Ok(self) };
        let refusals = [
            ("compact", object::get(vm, options, "compact")? == Value::TRUE),
            ("sorted", object::get(vm, options, "sorted")?.is_callable()),
            ("numericSeparator", to_boolean(object::get(vm, options, "numericSeparator")?)),
        ];
        if let Some((name, _)) = refusals.into_iter().find(|&(_, is_refused)| is_refused) {
            return Err(throw_unsupported(vm, &format!("This value of the option `{name}`")));
        }
        let limit = |vm: &mut Vm, name: &str, default: f64| match object::get(vm, options, name)? {
            Value::UNDEFINED => Ok(default),
            Value::NULL => Ok(f64::INFINITY),
            given => to_number(vm, given),
        };
        let flag = |vm: &mut Vm, name: &str, default: bool| {
            object::get(vm, options, name).map(|given| if given.is_undefined() { default } else { to_boolean(given) })
        };
        Ok(Style {
            depth: limit(vm, "depth", self.depth.into())? as i32,
            max_items: limit(vm, "maxArrayLength", self.max_items as f64)? as usize,
            max_characters: limit(vm, "maxStringLength", self.max_characters as f64)? as usize,
            line_width: limit(vm, "breakLength", self.line_width as f64)? as usize,
            compact_levels: limit(vm, "compact", self.compact_levels.into())? as i32,
            show_hidden: flag(vm, "showHidden", self.show_hidden)?,
            sorted: flag(vm, "sorted", self.sorted)?,
            show_proxy: flag(vm, "showProxy", self.show_proxy)?,
            calls_getters: flag(vm, "getters", self.calls_getters)?,
            calls_custom: flag(vm, "customInspect", self.calls_custom)?,
            ..self
        })
    }
}
