use crate::realm::*;

pub static MATH: Spec = Spec::object(&[]);
