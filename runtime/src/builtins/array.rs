use crate::realm::*;

pub static ARRAY: Spec = Spec::object(&[]);
pub static ARRAY_PROTOTYPE: Spec = Spec { shape: Shape::Object(crate::object::Class::Array), ..Spec::object(&[]) };
pub static ARRAY_ITERATOR_PROTOTYPE: Spec = Spec::object(&[]);
