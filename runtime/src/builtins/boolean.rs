use crate::realm::*;

pub static BOOLEAN_PROTOTYPE: Spec = Spec::object(&[]);
