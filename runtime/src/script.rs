//! Source text, and positions in it.

use std::cell::{OnceCell, RefCell};
use std::fmt;
use std::rc::Rc;

use crate::heap::{Owned, Trace, Tracer};
use crate::value::Value;

/// A file's name and text. It holds no cells, so reports may keep it.
pub struct Source {
    pub name: String,
    pub text: String,
    line_starts: OnceCell<Vec<u32>>,
}

/// One-based, with columns in UTF-16 units as JavaScript counts them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LineColumn {
    pub line: u32,
    pub column: u32,
}

impl Source {
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Rc<Source> {
        Rc::new(Source { name: name.into(), text: text.into(), line_starts: OnceCell::new() })
    }

    fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            let ends_line = |&(at, c): &(usize, char)| match c {
                '\r' => self.text.as_bytes().get(at + 1) != Some(&b'\n'),
                c => matches!(c, '\n' | '\u{2028}' | '\u{2029}'),
            };
            let starts = self.text.char_indices().filter(ends_line).map(|(at, c)| (at + c.len_utf8()) as u32);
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
    /// Cells that functions compiled later will need, such as those of top-level variables.
    pub roots: RefCell<Vec<Value>>,
}

impl Trace for Script {
    fn trace(&self, tracer: &mut Tracer) {
        tracer.values(&self.roots.borrow());
    }
}

impl Owned for Script {
    fn outside_bytes(&self) -> usize {
        // The syntax tree is kept for lazy compilation, and is several times the text.
        self.source.text.len() * 8
    }
}
