//! The errors that bytecode throws, where they were thrown, and the search for their handler.

use super::frame::Link;
use crate::key::Key;
use crate::script::Location;
use crate::stack_trace::StackFrame;
use crate::value::Value;
use crate::vm::{Result, Thrown, Vm};

/// Globals that node has and the subset leaves out.
const OUTSIDE_SUBSET: &str = "Promise setTimeout setInterval setImmediate clearTimeout clearInterval clearImmediate \
    queueMicrotask Proxy BigInt BigInt64Array BigUint64Array Float16Array Intl Temporal WeakRef FinalizationRegistry \
    Atomics SharedArrayBuffer WebAssembly DisposableStack AsyncDisposableStack SuppressedError fetch Buffer URL \
    URLSearchParams TextEncoder TextDecoder";

/// How far out from built-ins to look for the script that is to blame.
const BUILTIN_FRAMES: usize = 16;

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
        self.interpreter.last_throw = frame.map(|frame| (self.exception.bits(), frame));
    }

    /// Throws again what a `finally` held back, keeping the place of the first throw.
    pub fn rethrow(&mut self, exception: Value) -> Thrown {
        if self.interpreter.last_throw.is_none_or(|(bits, _)| bits != exception.bits()) {
            return self.throw(exception);
        }
        self.exception = exception;
        Thrown
    }

    /// Where the latest exception was first thrown, if a script was running.
    pub fn throw_location(&self) -> Option<Location> {
        self.interpreter.last_throw?.1.location()
    }

    /// The source that the innermost frame's instruction should blame, if the front end named any.
    pub fn culprit(&self) -> Option<String> {
        let frame = *self.stack_frames(1).first()?;
        let script = frame.function.script.filter(|script| !script.is_builtin)?;
        let culprits = &frame.function.bytecode.get()?.culprits;
        let (_, range) = &culprits[culprits.binary_search_by_key(&frame.pc, |&(pc, _)| pc).ok()?];
        script.source.text.get(range.start as usize..range.end as usize).map(abbreviate)
    }

    #[cold]
    pub fn throw_not_callable(&mut self, value: Value, construct: bool) -> Thrown {
        let culprit = self.culprit().unwrap_or_else(|| self.describe_quoted(value));
        self.throw_type_error(match construct {
            true if culprit == "super" => {
                format!("Super constructor {} of anonymous class is not a constructor", self.describe_super(value))
            }
            true => format!("{culprit} is not a constructor"),
            false => format!("{culprit} is not a function"),
        })
    }

    fn describe_super(&self, value: Value) -> String {
        let name = value.as_function().map(|function| function.info().name).filter(|name| !name.is_empty());
        name.map_or("null".to_owned(), |name| name.to_string())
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
