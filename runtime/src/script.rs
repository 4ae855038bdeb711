//! Source text, and positions in it.

use std::cell::{OnceCell, RefCell};
use std::fmt;
use std::ops::Range;
use std::rc::Rc;

use crate::dependency::PropertyCell;
use crate::heap::{Gc, Owned, Trace, Tracer};
use crate::string::{JsString, Units};
use crate::value::Value;
use crate::vm::{Result, Vm};

pub const MAX_SOURCE_BYTES: usize = 256 << 20;

/// What a source text is. Each kind compiles to one function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SourceKind {
    /// A classic script. The function declares its globals and returns its completion value.
    Script,
    /// As `Script`, but lexical declarations are local and `var`s can be deleted.
    IndirectEval,
    /// As `IndirectEval`, but inside the scopes of its call. It alone does not close over the native context.
    DirectEval,
    /// The body of `function (exports, require, module, __filename, __dirname)`, called once.
    CommonJs,
    /// For `module::parse`: a strict body without parameters, called once after linking.
    EsModule,
    /// `(function anonymous(…\n) {\n…\n})` from the `Function` constructors, whose body must open at
    /// this byte offset. The result is that function itself.
    Dynamic { body_start: u32 },
    /// A strict function expression that is a built-in; the result is that function itself.
    /// It may call `$Name(…)`, and `x.$name` is the property keyed by an internal symbol.
    SelfHosted,
    /// One function of another source, which the front end parses again at its first call.
    Excerpt,
}

/// A file's name and text. It holds no heap objects, so reports may keep it.
pub struct Source {
    pub name: String,
    pub text: String,
    /// By offset, the lone surrogates of a script's string. `text` has U+FFFD for each.
    surrogates: Vec<(u32, u16)>,
    line_starts: OnceCell<Vec<u32>>,
}

/// One-based, with columns in UTF-16 units as JavaScript counts them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LineColumn {
    pub line: u32,
    pub column: u32,
}

impl Source {
    /// The name of a source that a script made.
    pub const ANONYMOUS: &str = "<anonymous>";

    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Rc<Source> {
        Rc::new(Source { name: name.into(), text: text.into(), surrogates: Vec::new(), line_starts: OnceCell::new() })
    }

    /// The source that a script gives to `eval` or `Function`.
    pub fn from_string(vm: &mut Vm, string: Gc<JsString>) -> Result<Rc<Source>> {
        check_length(vm, string.len())?;
        // About what its syntax tree will take.
        vm.reserve(8 * string.len())?;
        if let Units::Latin1(_) = string.units(vm) {
            return Ok(Source::new(Source::ANONYMOUS, string.to_string()));
        }
        let (mut text, mut surrogates) = (String::with_capacity(string.len()), Vec::new());
        for decoded in char::decode_utf16(string.units(vm).iter()) {
            if let Err(lone) = &decoded {
                surrogates.push((text.len() as u32, lone.unpaired_surrogate()));
            }
            text.push(decoded.unwrap_or(char::REPLACEMENT_CHARACTER));
        }
        Ok(Rc::new(Source { name: Source::ANONYMOUS.to_owned(), text, surrogates, line_starts: OnceCell::new() }))
    }

    /// These bytes as they were given, if they had a lone surrogate and so `text` differs.
    pub fn exact_units(&self, range: Range<u32>) -> Option<Vec<u16>> {
        let [first, last] = [range.start, range.end].map(|end| self.surrogates.partition_point(|&(at, _)| at < end));
        if first == last {
            return None;
        }
        let (mut units, mut start) = (Vec::new(), range.start as usize);
        for &(at, unit) in &self.surrogates[first..last] {
            units.extend(self.text[start..at as usize].encode_utf16().chain([unit]));
            start = at as usize + char::REPLACEMENT_CHARACTER.len_utf8();
        }
        units.extend(self.text[start..range.end as usize].encode_utf16());
        Some(units)
    }

    fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            let bytes = self.text.as_bytes();
            let starts = memchr::memchr3_iter(b'\n', b'\r', 0xE2, bytes).filter_map(|at| match bytes[at..] {
                // U+2028 and U+2029.
                [0xE2, 0x80, 0xA8 | 0xA9, ..] => Some(at as u32 + 3),
                [0xE2, ..] | [b'\r', b'\n', ..] => None,
                _ => Some(at as u32 + 1),
            });
            std::iter::once(0).chain(starts).collect()
        })
    }

    pub fn line_column(&self, offset: u32) -> LineColumn {
        let end = self.text.floor_char_boundary(offset as usize);
        let line = self.line_starts().partition_point(|&start| start as usize <= end);
        let before = &self.text[self.line_starts()[line - 1] as usize..end];
        let units = if before.is_ascii() { before.len() } else { before.encode_utf16().count() };
        LineColumn { line: line as u32, column: units as u32 + 1 }
    }

    /// The text of a one-based line, without its terminator.
    pub fn line(&self, line: u32) -> &str {
        let starts = self.line_starts();
        let end = starts.get(line as usize).map_or(self.text.len(), |&next| next as usize);
        self.text[starts[line as usize - 1] as usize..end].trim_end_matches(['\n', '\r', '\u{2028}', '\u{2029}'])
    }
}

/// Refuses a script's string that is too long to be a source, before anything copies it.
pub fn check_length(vm: &mut Vm, length: usize) -> Result<()> {
    if length >= MAX_SOURCE_BYTES {
        return Err(vm.throw_syntax_error(too_large()));
    }
    Ok(())
}

pub fn too_large() -> String {
    format!("Source is larger than the limit of {} MB", MAX_SOURCE_BYTES >> 20)
}

/// A place in a source. It displays as `file:line:column`.
#[derive(Clone)]
pub struct Location {
    pub source: Rc<Source>,
    pub offset: u32,
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let LineColumn { line, column } = self.source.line_column(self.offset);
        write!(f, "{}:{line}:{column}", self.source.name)
    }
}

/// One compilation of a source.
pub struct Script {
    pub source: Rc<Source>,
    /// Built-ins show no source and have no position in a stack trace.
    pub is_builtin: bool,
    /// The cells of its variables, for functions that are compiled later.
    pub cells: RefCell<Vec<Gc<PropertyCell>>>,
    /// A direct `eval` has no cells but those of this script, which its call is in.
    pub file: Option<Gc<Script>>,
    /// The `Module` whose code it is, or `undefined`.
    pub module: Value,
    /// The name of the file that its `import()` starts from.
    pub referrer: String,
    pub has_tagged_template: bool,
}

impl Script {
    pub fn cell(&self, index: u32) -> Gc<PropertyCell> {
        self.file.as_deref().unwrap_or(self).cells.borrow()[index as usize]
    }
}

impl Trace for Script {
    fn trace(&self, tracer: &mut Tracer) {
        for &cell in self.cells.borrow().iter() {
            tracer.mark(cell);
        }
        tracer.option(self.file);
        tracer.value(self.module);
    }
}

impl Owned for Script {
    fn outside_bytes(&self) -> usize {
        self.source.text.len() + 256
    }
}
