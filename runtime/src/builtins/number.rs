use crate::realm::*;

pub static NUMBER_PROTOTYPE: Spec = Spec::object(&[]);
