//! What can be wrong with a module's file and with a pack's alike.

use crate::{Error, ErrorKind, Result};

/// The error for a wrong checksum.
#[cold]
pub(crate) fn damaged() -> Error {
    let message = "the checksum does not match, so the file is damaged";
    Error::new(ErrorKind::Checksum, message)
}

/// The error for a number that this release gives no meaning.
#[cold]
pub(crate) fn unknown(what: &str, number: u8) -> Error {
    let message = format!("{what} number {number} needs a later release");
    Error::new(ErrorKind::Unsupported, message)
}

/// Refuses a major version other than `ours`.
#[inline]
pub(crate) fn check_version([major, minor]: [u8; 2], [ours, _]: [u8; 2]) -> Result<()> {
    if major != ours {
        let message =
            format!("the file has format version {major}.{minor}, and this release reads {ours}.x");
        return Err(Error::new(ErrorKind::Unsupported, message));
    }
    Ok(())
}

/// Refuses a file of `len` bytes that declares another size.
#[inline]
pub(crate) fn check_len(len: u64, declared: u64) -> Result<()> {
    if len != declared {
        let state = match len < declared {
            true => "is cut short",
            false => "goes on past its end",
        };
        let message = format!("the file {state}: it has {len} bytes and declares {declared}");
        return Err(Error::malformed(message).at(len.min(declared)));
    }
    Ok(())
}
