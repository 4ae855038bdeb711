//! The embedding API.

pub(crate) mod instance;
