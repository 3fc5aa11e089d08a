//! The attachment that holds a file's ASTs.
//!
//! A fossil AST is mostly relative pointers, so equal things are different bytes in different
//! places. Here each word becomes a token, and a pointer names its target by number, which lets a
//! compressor see the repeats.

mod decode;
mod encode;
mod survey;

use super::bytes::{Cursor, Put};
use super::fossil::blob::MAGIC;
use crate::{Error, Result};

const RAW: u8 = 0;
const TOKENS: u8 = 1;

/// A token is one of these, with [`TARGET`](token::TARGET) added if a pointer leads to its word.
mod token {
    pub const TARGET: u8 = 0x80;
    /// Tokens below this are words of that value.
    pub const SMALL: u8 = 0x78;
    /// A word below [`LARGE_FROM`](super::LARGE_FROM), as a number.
    pub const MEDIUM: u8 = 0x78;
    /// Any word, as a step from the last of its kind. Most are source locations.
    pub const LARGE: u8 = 0x79;
    /// A string with its length and padding. Its first byte is a target.
    pub const TEXT: u8 = 0x7a;
    /// A pointer to the target after the one that the last `NEXT` or `JUMP` led to.
    pub const NEXT: u8 = 0x7b;
    /// A pointer to a target, as a step from the one that the last `NEXT` or `JUMP` led to.
    pub const JUMP: u8 = 0x7c;
    /// A pointer to a target, as a step from the last target so far.
    pub const NEAR: u8 = 0x7d;
    /// A pointer to a target by its number, which joins the list of known targets.
    pub const FAR: u8 = 0x7e;
    /// A pointer to a target by its place in that list.
    pub const KNOWN: u8 = 0x7f;
}

const LARGE_FROM: u32 = 1024;

/// The streams, in the order of storing.
#[derive(Default)]
struct Streams<T> {
    tokens: T,
    large: T,
    jumps: T,
    near: T,
    far: T,
    text: T,
}

impl<T> Streams<T> {
    fn each(&mut self) -> [&mut T; 6] {
        [
            &mut self.tokens,
            &mut self.large,
            &mut self.jumps,
            &mut self.near,
            &mut self.far,
            &mut self.text,
        ]
    }
}

/// Appends one AST to the attachment.
pub(super) fn pack(ast: &[u8], out: &mut Vec<u8>) {
    if ast.starts_with(&MAGIC) && ast.len().is_multiple_of(4) {
        out.push(TOKENS);
        for stream in encode::encode(ast).each() {
            out.counted(stream);
        }
    } else {
        out.push(RAW);
        out.counted(ast);
    }
}

/// Appends the attachment's next AST to `out`.
pub(super) fn unpack(cursor: &mut Cursor<'_>, out: &mut Vec<u8>) -> Result<()> {
    match cursor.u8()? {
        RAW => out.extend_from_slice(cursor.counted()?),
        TOKENS => {
            let mut streams = Streams::default();
            for stream in streams.each() {
                *stream = Cursor::new(cursor.counted()?, 0);
            }
            decode::decode(streams, out)?;
        }
        method => return Err(Error::malformed(format!("unknown method {method}"))),
    }
    Ok(())
}
