//! The errors that bytecode throws, where they were thrown, and the search for their handler.

use super::frame::Link;
use crate::function::FunctionKind;
use crate::heap::Gc;
use crate::key::Key;
use crate::script::Location;
use crate::stack_trace::StackFrame;
use crate::string::JsString;
use crate::value::Value;
use crate::vm::{Result, Thrown, Vm};

/// Globals that node has and the subset leaves out.
const OUTSIDE_SUBSET: &str = "Promise setTimeout setInterval setImmediate clearTimeout clearInterval clearImmediate \
    queueMicrotask Proxy BigInt BigInt64Array BigUint64Array Float16Array Intl Temporal WeakRef FinalizationRegistry \
    Atomics SharedArrayBuffer WebAssembly DisposableStack AsyncDisposableStack SuppressedError fetch Buffer URL \
    URLSearchParams TextEncoder TextDecoder";

/// How far out from built-ins to look for the script that is to blame.
const BUILTIN_FRAMES: usize = 16;

/// Where an exception was first thrown.
pub(super) enum Origin {
    Frame(StackFrame),
    Source(Location),
}

/// An expression as an error message names it: on one line, and without the arguments of its calls.
fn abbreviate(source: &str) -> String {
    const MOST: usize = 120;
    let (mut text, mut depth, mut quote, mut escaped) = (String::new(), 0u32, None, false);
    for c in source.chars() {
        let after_word = text.ends_with(|last: char| last.is_alphanumeric() || "_$)]".contains(last));
        match c {
            _ if quote.is_some() => {
                quote = quote.filter(|&open| escaped || open != c);
                escaped = !escaped && c == '\\';
            }
            '"' | '\'' | '`' => quote = Some(c),
            '(' if depth > 0 => depth += 1,
            '(' if after_word => {
                text.push_str("(...");
                depth = 1;
            }
            ')' if depth > 0 => depth -= 1,
            '.' | '?' if depth == 0 => text.truncate(text.trim_end().len()),
            _ if c.is_whitespace() => {
                if depth == 0 && !text.ends_with([' ', '.']) {
                    text.push(' ');
                }
                continue;
            }
            _ => {}
        }
        if depth == 0 {
            text.push(c);
        }
        if text.len() > MOST {
            return "(intermediate value)".to_owned();
        }
    }
    text
}

impl Vm {
    /// Records that the pending exception starts here.
    pub(crate) fn note_throw(&mut self) {
        let in_script = |frame: &StackFrame| !frame.function.is_builtin();
        let running = self.interpreter.running_frame().map(|frame| frame.summary()).filter(in_script);
        let frame = running.or_else(|| self.stack_frames(BUILTIN_FRAMES).into_iter().find(in_script));
        self.interpreter.last_throw = frame.map(|frame| (self.exception.bits(), Origin::Frame(frame)));
    }

    /// Throws an early error, whose place is in source that never ran.
    pub fn throw_syntax_error_at(&mut self, message: &str, location: Location) -> Thrown {
        let thrown = self.throw_syntax_error(message);
        self.interpreter.last_throw = Some((self.exception.bits(), Origin::Source(location)));
        thrown
    }

    /// Throws again what a `finally` held back, keeping the place of the first throw.
    pub fn rethrow(&mut self, exception: Value) -> Thrown {
        if self.interpreter.last_throw.as_ref().is_none_or(|&(bits, _)| bits != exception.bits()) {
            return self.throw(exception);
        }
        self.exception = exception;
        Thrown
    }

    /// Where the latest exception was first thrown, if a script was running.
    pub fn throw_location(&self) -> Option<Location> {
        match &self.interpreter.last_throw.as_ref()?.1 {
            Origin::Frame(frame) => frame.location(),
            Origin::Source(location) => Some(location.clone()),
        }
    }

    /// The source that the innermost frame's instruction should blame, if the front end named any.
    fn culprit(&self) -> Option<String> {
        let frame = *self.stack_frames(1).first()?;
        let script = frame.function.script.filter(|script| !script.is_builtin)?;
        let culprits = &frame.function.bytecode.get()?.culprits;
        let (_, range) = &culprits[culprits.binary_search_by_key(&frame.pc, |&(pc, _)| pc).ok()?];
        script.source.text.get(range.start as usize..range.end as usize).map(abbreviate)
    }

    #[cold]
    pub fn throw_not_callable(&mut self, value: Value, construct: bool) -> Thrown {
        let class = self.stack_frames(1).pop().map(|frame| frame.function).filter(|_| construct);
        let message = match (self.culprit(), class) {
            // Only `super(…)` constructs without a culprit.
            (None, Some(class)) if !class.is_builtin() => {
                let name = |name: Gc<JsString>| (!name.is_empty()).then(|| name.to_string());
                let parent = value.as_function().and_then(|parent| name(parent.info().name));
                let class = name(class.name).filter(|_| class.kind == FunctionKind::DerivedClass && parent.is_some());
                let (parent, class) =
                    (parent.as_deref().unwrap_or("null"), class.as_deref().unwrap_or("anonymous class"));
                format!("Super constructor {parent} of {class} is not a constructor")
            }
            (culprit, _) => {
                let culprit = culprit.unwrap_or_else(|| self.describe_quoted(value));
                format!("{culprit} is not a {}", if construct { "constructor" } else { "function" })
            }
        };
        self.throw_type_error(message)
    }

    /// For a variable, or "this", that is read before it has a value.
    #[cold]
    pub fn throw_uninitialized(&mut self, name: Value) -> Thrown {
        let name = self.describe(name);
        self.throw_reference_error(match name.as_str() {
            "this" => "Must call super constructor in derived class before accessing 'this' or returning from \
                derived constructor"
                .to_owned(),
            _ => format!("Cannot access '{name}' before initialization"),
        })
    }

    #[cold]
    pub(super) fn throw_not_defined(&mut self, key: Key) -> Thrown {
        let name = key.to_string();
        let outside = OUTSIDE_SUBSET.split(' ').any(|known| known == name);
        let remark = if outside { " (it is outside the subset that fanjet supports)" } else { "" };
        self.throw_reference_error(format!("{name} is not defined{remark}"))
    }

    /// Pops frames until one handles the pending exception, and moves that one to its handler.
    /// Fails after popping the frame that entered the dispatch loop.
    #[inline(never)]
    pub(super) fn unwind(&mut self) -> Result<()> {
        loop {
            let frame = self.interpreter.frame;
            let info = frame.function().info();
            if let Some(handler) = info.bytecode.get().and_then(|bytecode| bytecode.handler_at(frame.pc()))
                && let Ok(exception) = self.catch(Thrown)
            {
                frame.set(handler.exception, exception);
                frame.set_pc(handler.target.0);
                return Ok(());
            }
            self.interpreter.frame = frame.caller();
            if let Link::Entry = frame.link() {
                return Err(Thrown);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::abbreviate;

    #[test]
    fn culprits_lose_their_arguments_and_line_breaks() {
        assert_eq!(abbreviate("user.save"), "user.save");
        assert_eq!(abbreviate("list\n    .map(x => f(x, ')'))\n    .first"), "list.map(...).first");
        assert_eq!(abbreviate("table[\"a (b)\"]"), "table[\"a (b)\"]");
        assert_eq!(abbreviate(&"a.".repeat(100)), "(intermediate value)");
    }
}
