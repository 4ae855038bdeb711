//! The one locale, en-US, and the options of the methods that take a locale.
//!
//! An option that the standard defines is either followed or refused by name. Other properties are ignored, as in node.

mod collation;
mod number;

pub use collation::compare;
pub use number::{format_bigint, format_number};

use crate::builtins::prelude::*;
use crate::conversions::to_number;
use crate::describe::describe_quoted;
use crate::error::outside_subset;
use crate::object;

#[cold]
fn refuse(vm: &mut Vm, call: &Call<'_>, what: &str) -> Thrown {
    vm.throw_range_error(format!("{}: {}", *call.callee.info().name, outside_subset(what)))
}

/// Throws unless `locales`, a name or a list in order of preference, asks for en-US or for nothing.
fn require_english(vm: &mut Vm, call: &Call<'_>, mut locales: Value) -> Result<()> {
    if !locales.is_string() {
        let list = to_object(vm, locales)?;
        locales = object::get(vm, list, 0usize)?;
    }
    let is_english = match locales.as_string().map(|name| name.units(vm)) {
        Some(Units::Latin1(name)) => name.eq_ignore_ascii_case(b"en") || name.eq_ignore_ascii_case(b"en-US"),
        Some(name) => matches!(&*name.to_string().to_ascii_lowercase(), "en" | "en-us"),
        None => locales.is_undefined(),
    };
    if is_english {
        return Ok(());
    }
    let shown = describe_quoted(vm, locales);
    Err(refuse(vm, call, &format!("the locale {shown}")))
}

/// Throws unless the arguments from `first` on, a locale and options, ask for plain en-US.
pub fn require_default_locale(vm: &mut Vm, call: &Call<'_>, first: usize) -> Result<()> {
    let Some(options) = Options::read(vm, call, "", first)?.object else { return Ok(()) };
    for key in object::own_keys(vm, options)?.iter() {
        if let Some(name) = key.as_string() {
            return Err(refuse(vm, call, &format!("the option {}", *name)));
        }
    }
    Ok(())
}

struct Options<'a> {
    call: &'a Call<'a>,
    /// The constructor whose prototype has the method, for messages.
    class: &'static str,
    object: Option<Gc<Object>>,
}

impl<'a> Options<'a> {
    /// The arguments from `first` on are a locale and the options.
    #[inline]
    fn read(vm: &mut Vm, call: &'a Call<'a>, class: &'static str, first: usize) -> Result<Options<'a>> {
        if !call.arg(first).is_undefined() {
            require_english(vm, call, call.arg(first))?;
        }
        let object = if call.arg(first + 1).is_undefined() { None } else { Some(to_object(vm, call.arg(first + 1))?) };
        Ok(Options { call, class, object })
    }

    /// `None` if the option is `undefined`.
    fn get(&self, vm: &mut Vm, name: &str) -> Result<Option<Value>> {
        let Some(options) = self.object else { return Ok(None) };
        Ok(Some(object::get(vm, options, name)?).filter(|value| !value.is_undefined()))
    }

    fn text(&self, vm: &mut Vm, name: &str) -> Result<Option<String>> {
        let Some(value) = self.get(vm, name)? else { return Ok(None) };
        Ok(Some(to_string(vm, value)?.to_string()))
    }

    /// One of `followed`, of which the first is the default. `refused` has the standard's other values.
    fn choice(&self, vm: &mut Vm, name: &str, followed: &[&'static str], refused: &[&str]) -> Result<&'static str> {
        let Some(text) = self.text(vm, name)? else { return Ok(followed[0]) };
        match followed.iter().find(|&&choice| choice == text) {
            Some(choice) => Ok(choice),
            None if refused.contains(&&*text) => Err(self.refuse(vm, name, &text)),
            None => Err(self.throw_out_of_range(vm, name, &text)),
        }
    }

    fn integer(&self, vm: &mut Vm, name: &str, least: u8, most: u8) -> Result<Option<i32>> {
        let Some(value) = self.get(vm, name)? else { return Ok(None) };
        let number = to_number(vm, value)?;
        if !(f64::from(least)..=f64::from(most)).contains(&number) {
            return Err(vm.throw_range_error(format!("{name} value is out of range.")));
        }
        Ok(Some(number as i32))
    }

    /// Refuses each of these options unless it is absent or has the value that changes nothing.
    fn require_defaults(&self, vm: &mut Vm, defaults: &[(&str, &str)]) -> Result<()> {
        for &(name, default) in defaults {
            if let Some(text) = self.text(vm, name)?
                && text != default
            {
                return Err(self.refuse(vm, name, &text));
            }
        }
        Ok(())
    }

    fn refuse(&self, vm: &mut Vm, name: &str, value: &str) -> Thrown {
        refuse(vm, self.call, &format!("the option {name}: \"{value}\""))
    }

    fn throw_out_of_range(&self, vm: &mut Vm, name: &str, value: &str) -> Thrown {
        let method = format!("{}.prototype.{}", self.class, *self.call.callee.info().name);
        vm.throw_range_error(format!("Value {value} out of range for {method} options property {name}"))
    }
}
