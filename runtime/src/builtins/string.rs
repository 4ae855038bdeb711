use crate::realm::*;

pub static STRING_PROTOTYPE: Spec = Spec::object(&[]);
