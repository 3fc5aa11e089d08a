//! What all fossil blobs share: the header, relative pointers, and the kinds of layout nodes.

use crate::Result;
use crate::slang::bytes::{Cursor, malformed};
use crate::slang::container::Chunk;

pub(in crate::slang) const MAGIC: [u8; 16] = *b"\xabfossil 100\xbb\r\n\x1a\n";

/// Where the header has the pointer to the root.
pub(in crate::slang) const ROOT_POINTER: usize = 28;

/// The first word of a layout node.
pub(in crate::slang) mod kind {
    pub const I32: u32 = 3;
    pub const I64: u32 = 4;
    pub const U8: u32 = 5;
    pub const U32: u32 = 7;
    pub const U64: u32 = 8;
    pub const STRING: u32 = 11;
    pub const ARRAY: u32 = 12;
    pub const OPTIONAL: u32 = 13;
    pub const DICTIONARY: u32 = 14;
    pub const TUPLE: u32 = 15;
    pub const STRUCT: u32 = 16;
    pub const POINTER: u32 = 17;
    pub const VARIANT: u32 = 18;
}

/// A blob. Places in it count from its first byte; errors have offsets in the file.
#[derive(Clone, Copy, Debug)]
pub(in crate::slang) struct Blob<'a>(pub Chunk<'a>);

impl<'a> Blob<'a> {
    /// The bytes from `at` on.
    #[inline]
    pub fn cursor(&self, at: usize) -> Cursor<'a> {
        let at = at.min(self.0.data.len());
        Cursor::new(&self.0.data[at..], self.0.offset + at)
    }

    #[inline]
    pub fn u32(&self, at: usize) -> Result<u32> {
        self.cursor(at).u32()
    }

    /// Where the pointer at `at` leads. There is room for a word before that place.
    #[inline]
    pub fn pointer(&self, at: usize) -> Result<Option<usize>> {
        let distance = self.u32(at)? as i32;
        if distance == 0 {
            return Ok(None);
        }
        let target = at.checked_add_signed(distance as isize);
        let inside = target.filter(|target| (4..=self.0.data.len()).contains(target));
        let outside = || malformed(self.0.offset + at, "a pointer leads out of its chunk");
        inside.map(Some).ok_or_else(outside)
    }

    /// Like [`pointer`](Self::pointer), for one that cannot be null.
    pub fn required(&self, at: usize) -> Result<usize> {
        let null = || malformed(self.0.offset + at, "a pointer is null");
        self.pointer(at)?.ok_or_else(null)
    }

    /// The elements of the array or string that the pointer at `at` leads to.
    pub fn array(&self, at: usize, stride: usize) -> Result<Cursor<'a>> {
        let Some(start) = self.pointer(at)? else {
            return Ok(Cursor::new(&[], self.0.offset + at));
        };
        let count = self.u32(start - 4)? as usize;
        let offset = self.0.offset + start;
        let bytes = self.0.data[start..]
            .get(..count.saturating_mul(stride))
            .ok_or_else(|| {
                malformed(
                    offset - 4,
                    format!("an array of {count} elements leaves its chunk"),
                )
            })?;
        Ok(Cursor::new(bytes, offset))
    }
}
