use crate::realm::*;

pub static FUNCTION: Spec = Spec::object(&[]);
pub static FUNCTION_PROTOTYPE: Spec = Spec::object(&[]);
pub static ARGUMENTS_MEMBERS: Spec = Spec::object(&[]);
