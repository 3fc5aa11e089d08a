//! The bytes of an `.irpk` file, as `spec/pack.md` defines them. Reader and writer share this.

pub(super) mod block;
pub(crate) mod frame;
pub(crate) mod head;
pub(super) mod lean;
pub(super) mod page;

use crate::format::riff::Tag;
use crate::{Error, ErrorKind};

/// The RIFF form type of each segment.
pub(super) const FORM: Tag = *b"IRPK";
/// A block of items.
pub(crate) const BLOCK: Tag = *b"blck";
/// A page of the name index.
pub(crate) const NAMES: Tag = *b"name";

#[cold]
fn damaged() -> Error {
    let message = "the checksum does not match, so the file is damaged";
    Error::new(ErrorKind::Checksum, message)
}

#[cold]
fn unknown(what: &str, number: u8) -> Error {
    let message = format!("{what} number {number} needs a later release");
    Error::new(ErrorKind::Unsupported, message)
}
