//! The `spirv` module.

pub mod build;
pub mod edit;
pub mod query;
pub(crate) mod semantics;
pub mod trim;
