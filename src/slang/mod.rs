//! The `slang` module.

pub(crate) mod semantics;
