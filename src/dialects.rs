//! The `dialects` module.
