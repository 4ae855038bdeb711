use crate::realm::*;

pub static ITERATOR_PROTOTYPE: Spec = Spec::object(&[]);
