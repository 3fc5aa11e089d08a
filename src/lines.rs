//! The `lines` module.
