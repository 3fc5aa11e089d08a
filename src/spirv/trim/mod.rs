//! The `trim` module.
