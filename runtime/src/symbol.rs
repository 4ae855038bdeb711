//! Symbols, including the two sorts that scripts cannot hold.

use std::fmt;

use crate::heap::{self, Gc, Header, Kind, Trace, Tracer, heap_layout};
use crate::key::Key;
use crate::string::{self, JsString};
use crate::value::Value;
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

heap_layout!(Symbol, Kind::Symbol);

impl Value {
    #[inline(always)]
    pub fn as_symbol(self) -> Option<Gc<Symbol>> {
        self.cast()
    }
}

impl Symbol {
    /// Private keys are never listed, never inherited, and can be added to frozen objects.
    pub fn is_private(&self) -> bool {
        matches!(self.kind, SymbolKind::PrivateName | SymbolKind::Internal)
    }
}

impl Trace for Symbol {
    fn trace(&self, tracer: &mut Tracer) {
        tracer.option(self.description);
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

/// The description of a private name includes its `#`.
pub fn new_symbol(vm: &mut Vm, kind: SymbolKind, description: Option<Gc<JsString>>) -> Gc<Symbol> {
    heap::alloc(vm, Symbol { header: Header::new(Kind::Symbol, 0), description, kind })
}

/// The key that self-hosted source writes as `$name`.
pub fn internal_symbol(vm: &mut Vm, name: &str) -> Key {
    if let Some(&key) = vm.internal_symbols.get(name) {
        return key;
    }
    let description = string::intern(vm, name);
    let key = new_symbol(vm, SymbolKind::Internal, Some(description)).into();
    vm.internal_symbols.insert(name.into(), key);
    key
}
