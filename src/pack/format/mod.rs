//! The bytes of an `.irpk` file, as `spec/pack.md` defines them. Reader and writer share this.

pub(super) mod block;
pub(crate) mod frame;
pub(crate) mod head;
pub(super) mod lean;
pub(super) mod page;

use crate::format::riff::Tag;

/// The RIFF form type of each segment.
pub(super) const FORM: Tag = *b"IRPK";
/// A block of items.
pub(crate) const BLOCK: Tag = *b"blck";
/// A page of the name index.
pub(crate) const NAMES: Tag = *b"name";
