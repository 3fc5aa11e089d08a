//! The `extract` module.
