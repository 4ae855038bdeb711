//! Symbols, including the two sorts that scripts cannot hold.

use std::fmt;

use crate::heap::{Gc, Header, Kind, cell_layout};
use crate::key::Key;
use crate::string::JsString;
use crate::vm::Vm;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SymbolKind {
    Public,
    /// From `Symbol.for`.
    Registered,
    /// `#name`. Using it on an object that lacks it throws.
    PrivateName,
    /// An internal slot of a built-in. Absent, it reads as `undefined`, and a store adds it.
    Internal,
}

#[repr(C)]
pub struct Symbol {
    header: Header,
    pub description: Option<Gc<JsString>>,
    pub kind: SymbolKind,
}

cell_layout!(Symbol, Kind::Symbol);

impl Symbol {
    /// Private keys are never listed, never inherited, and can be added to frozen objects.
    pub fn is_private(&self) -> bool {
        matches!(self.kind, SymbolKind::PrivateName | SymbolKind::Internal)
    }
}

impl fmt::Display for Symbol {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let description = self.description.map(|text| text.to_string()).unwrap_or_default();
        match self.kind {
            SymbolKind::PrivateName => f.write_str(&description),
            SymbolKind::Internal => write!(f, "${description}"),
            _ => write!(f, "Symbol({description})"),
        }
    }
}

impl Vm {
    /// The description of a private name includes its `#`.
    pub fn new_symbol(&mut self, kind: SymbolKind, description: Option<Gc<JsString>>) -> Gc<Symbol> {
        self.alloc_cell(Symbol { header: Header::new(Kind::Symbol, 0), description, kind }, 0)
    }

    /// The key that self-hosted source writes as `$name`.
    pub fn internal_symbol(&mut self, name: &str) -> Key {
        if let Some(&key) = self.internal_symbols.get(name) {
            return key;
        }
        let description = self.intern(name);
        let key = self.new_symbol(SymbolKind::Internal, Some(description)).into();
        self.internal_symbols.insert(name.into(), key);
        key
    }
}
