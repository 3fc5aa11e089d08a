//! The attachment that holds a file's ASTs.

use super::bytes::{Cursor, Put};
use crate::{Error, Result};

const RAW: u8 = 0;

/// Appends one AST to the attachment.
pub(super) fn pack(ast: &[u8], out: &mut Vec<u8>) {
    out.push(RAW);
    out.counted(ast);
}

/// Appends the attachment's next AST to `out`.
pub(super) fn unpack(cursor: &mut Cursor<'_>, out: &mut Vec<u8>) -> Result<()> {
    match cursor.u8()? {
        RAW => out.extend_from_slice(cursor.counted()?),
        method => return Err(Error::malformed(format!("unknown method {method}"))),
    }
    Ok(())
}
