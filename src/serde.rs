//! The `serde` module.
