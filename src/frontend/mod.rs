//! The front end: source text to register bytecode.
//!
//! ```text
//! depth ─▶ oxc ─▶ subset ─▶ early errors ─▶ scope      once for the source, in `parse`
//!                                           emit       for each function, at its first call
//! ```

mod depth;
mod emit;
mod names;
mod parse;
mod restricted_names;
mod scope;
mod subset;
mod unit;

use std::rc::Rc;

use fanjet_runtime::function::FunctionInfo;
use fanjet_runtime::heap::Gc;
use fanjet_runtime::script::{Location, Script, Source};
use fanjet_runtime::tier::SourceKind;
use fanjet_runtime::value::Value;
use fanjet_runtime::vm::{Result, Thrown, Vm};

use scope::{FunctionId, VarId};
use unit::Unit;

const COMMON_JS_PARAMETERS: [&str; 5] = ["exports", "require", "module", "__filename", "__dirname"];

/// Why a source is not run, and the byte offset of the cause.
struct Refusal {
    message: String,
    offset: u32,
}

impl Refusal {
    fn new(message: impl Into<String>, offset: usize) -> Refusal {
        Refusal { message: message.into(), offset: offset as u32 }
    }

    fn throw(self, vm: &mut Vm, source: &Rc<Source>) -> Thrown {
        vm.throw_syntax_error_at(&self.message, Location { source: source.clone(), offset: self.offset })
    }
}

/// Checks all of `source`, and describes its outermost function.
pub(crate) fn compile(
    vm: &mut Vm,
    source: Rc<Source>,
    kind: SourceKind,
    natives_syntax: bool,
) -> Result<Gc<FunctionInfo>> {
    let options = parse::Options { kind, natives_syntax, stack_room: vm.stack_room() };
    let unit = Rc::new(Unit::new(source.clone(), vm.realm, options).map_err(|refusal| refusal.throw(vm, &source))?);
    if kind == SourceKind::CommonJs && unit.analysis().redeclares_parameter {
        return compile(vm, source, SourceKind::EsModule, natives_syntax);
    }
    Ok(vm.without_gc(|vm| {
        let analysis = unit.analysis();
        let initial = |variable: VarId| if analysis[variable].needs_hole { Value::HOLE } else { Value::UNDEFINED };
        let cells: Vec<Value> = analysis.cells.iter().map(|&it| vm.new_property_cell(initial(it)).into()).collect();
        let script = vm.alloc_owned(Script { source, is_builtin: kind == SourceKind::SelfHosted, roots: cells.into() });
        let name = vm.intern(if matches!(kind, SourceKind::Dynamic { .. }) { "anonymous" } else { "" });
        vm.alloc_owned(emit::describe_function(&unit, script, FunctionId::OUTERMOST, name))
    }))
}

/// The offset of the first token at or after `offset` that is not a closing parenthesis.
fn next_token(text: &str, offset: u32) -> u32 {
    let mut rest = &text[offset as usize..];
    loop {
        rest = rest.trim_start_matches(|c: char| c.is_whitespace() || c == ')');
        let comment_end = match rest.as_bytes() {
            [b'/', b'*', ..] => rest[2..].find("*/").map(|at| at + 4),
            [b'/', b'/', ..] => rest.find(['\n', '\r', '\u{2028}', '\u{2029}']),
            _ => None,
        };
        let Some(end) = comment_end else { return (text.len() - rest.len()) as u32 };
        rest = &rest[end..];
    }
}
