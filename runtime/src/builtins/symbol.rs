use crate::realm::*;

pub static SYMBOL_PROTOTYPE: Spec = Spec::object(&[]);
