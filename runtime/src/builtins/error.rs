use crate::realm::*;

pub static ERROR: Spec = Spec::object(&[]);
pub static ERROR_PROTOTYPE: Spec = Spec::object(&[]);
pub static TYPE_ERROR_PROTOTYPE: Spec = Spec::object(&[]);
pub static RANGE_ERROR_PROTOTYPE: Spec = Spec::object(&[]);
pub static REFERENCE_ERROR_PROTOTYPE: Spec = Spec::object(&[]);
pub static SYNTAX_ERROR_PROTOTYPE: Spec = Spec::object(&[]);
pub static URI_ERROR_PROTOTYPE: Spec = Spec::object(&[]);
