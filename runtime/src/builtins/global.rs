use crate::realm::*;

pub static GLOBAL_MEMBERS: Spec = Spec::object(&[]);
pub static HOST_MEMBERS: Spec = Spec::object(&[]);
