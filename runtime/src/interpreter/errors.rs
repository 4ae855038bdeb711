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
const GLOBALS_OUTSIDE_SUBSET: &str = "Promise setTimeout setInterval setImmediate clearTimeout clearInterval \
    clearImmediate queueMicrotask Proxy BigInt BigInt64Array BigUint64Array Float16Array Intl Temporal WeakRef \
    FinalizationRegistry Atomics SharedArrayBuffer WebAssembly DisposableStack AsyncDisposableStack SuppressedError \
    fetch Buffer URL URLSearchParams TextEncoder TextDecoder atob btoa crypto navigator AbortController EventTarget";

/// Likewise for functions. Most of those in `fs` are known by their ending, "Sync".
const FUNCTIONS_OUTSIDE_SUBSET: &str = "Array.fromAsync Math.f16round Iterator.concat JSON.rawJSON Uint8Array.fromHex \
    Uint8Array.fromBase64 process.nextTick process.on process.once process.chdir process.cpuUsage process.memoryUsage \
    process.hrtime.bigint process.stdin.on process.stdin.once process.stdin.read process.stdin.resume \
    process.stdin.setEncoding process.stdout.on process.stdout.clearLine process.stdout.cursorTo performance.mark \
    performance.measure fs.readFile fs.writeFile fs.createReadStream fs.createWriteStream vm.createContext \
    vm.runInContext vm.runInThisContext vm.Script util.promisify util.inherits util.parseArgs util.styleText \
    assert.rejects assert.doesNotReject assert.partialDeepStrictEqual";

/// What an error adds about a name, if node has it and the subset does not.
fn remark(name: &str, list: &str) -> &'static str {
    let is_outside = list.split(' ').any(|known| known == name) || name.starts_with("fs.") && name.ends_with("Sync");
    if is_outside { " (it is outside the subset that fanjet supports)" } else { "" }
}

/// How far out from built-ins to look for the script that is to blame.
const BUILTIN_FRAMES: usize = 16;

/// Where an exception was first thrown.
pub(super) enum Origin {
    Frame(StackFrame),
    Source(Location),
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

    /// What the innermost frame's instruction should blame, if the front end named anything.
    fn culprit(&self) -> Option<String> {
        let frame = *self.stack_frames(1).first()?;
        let culprits = &frame.function.bytecode.get()?.culprits;
        Some(culprits[culprits.binary_search_by_key(&frame.pc, |&(pc, _)| pc).ok()?].1.to_string())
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
                let remark = if value.is_undefined() { remark(&culprit, FUNCTIONS_OUTSIDE_SUBSET) } else { "" };
                format!("{culprit} is not a {}{remark}", if construct { "constructor" } else { "function" })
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
        self.throw_reference_error(format!("{name} is not defined{}", remark(&name, GLOBALS_OUTSIDE_SUBSET)))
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
