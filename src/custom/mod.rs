//! The `custom` module.
