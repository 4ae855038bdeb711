use crate::realm::*;

pub static OBJECT: Spec = Spec::object(&[]);
pub static OBJECT_PROTOTYPE: Spec = Spec { parent: None, ..Spec::object(&[]) };
