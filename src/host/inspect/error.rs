//! An error is shown as its stack, then the properties that the stack does not already tell.

use fanjet_runtime::builtins::prelude::*;
use fanjet_runtime::object::{self, get_own};

use super::Inspector;
use super::outline::Naming;

const FRAME: &str = "\n    at ";

impl Inspector<'_> {
    /// The text of an error. This also adjusts which of its `keys` are shown.
    pub(super) fn error_base(&mut self, error: Gc<Object>, naming: &Naming, keys: &mut ValueList) -> Result<String> {
        let names = &self.vm.names;
        let (told, cause) = ([names.name, names.message, names.stack], names.cause);
        let [name, message, stack] =
            [self.text(error, told[0])?, self.text(error, told[1])?, self.text(error, told[2])?];
        let mut text = stack.clone().unwrap_or_default();
        if text.is_empty() {
            let parts = [name.as_deref().unwrap_or("Error"), message.as_deref().unwrap_or_default()];
            text = parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(": ");
        }

        let mut shown = ValueList::new();
        for &key in keys.iter() {
            let value = told.iter().zip([&name, &message, &stack]).find(|(told, _)| told.raw() == key);
            let is_told = value.and_then(|(_, value)| value.as_ref()).is_some_and(|value| text.contains(value));
            if self.style.show_hidden || !is_told {
                shown.push(self.vm, key);
            }
        }
        let errors = self.vm.key("errors");
        let has_errors = get_own(self.vm, error, errors).is_some_and(|own| own.value.cast::<Array>().is_some());
        for (key, is_present) in [(cause, get_own(self.vm, error, cause).is_some()), (errors, has_errors)] {
            if is_present && !shown.contains(&key.raw()) {
                shown.push(self.vm, key.raw());
            }
        }
        *keys = shown;

        if let (Some(name), Some(class)) = (&name, &naming.constructor) {
            name_the_subclass(&mut text, name, class);
        }
        let stands_alone = self.style.is_uncaught && self.path.is_empty();
        if !text.contains(FRAME) && !stands_alone {
            text = format!("[{text}]");
        }
        Ok(text.replace('\n', &self.newline()))
    }

    /// A property, if it is a string and reading it does not throw.
    fn text(&mut self, error: Gc<Object>, key: Key) -> Result<Option<String>> {
        match object::get(self.vm, error, key) {
            Ok(value) => Ok(value.as_string().map(|text| text.to_string())),
            Err(thrown) => self.vm.catch(thrown).map(|_| None),
        }
    }
}

/// A subclass that does not set `name` has a stack that starts with its parent's.
fn name_the_subclass(stack: &mut String, name: &str, class: &str) {
    let starts_with_name =
        stack.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with([':', '\n']));
    if starts_with_name && name.ends_with("Error") && class != name {
        let heading = if class.contains(name) { class.to_owned() } else { format!("{class} [{name}]") };
        stack.replace_range(..name.len(), &heading);
    }
}
