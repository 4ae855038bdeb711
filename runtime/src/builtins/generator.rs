use crate::realm::*;

pub static GENERATOR_FUNCTION_PROTOTYPE: Spec = Spec::object(&[]);
pub static GENERATOR_PROTOTYPE: Spec = Spec::object(&[]);
