//! The `edit` module.
