//! RIFF framing.

use zerocopy::little_endian::U32;
use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout, Unaligned};

/// A chunk's four-byte name.
pub(crate) type Tag = [u8; 4];

/// What precedes the content of a chunk.
#[derive(Clone, Copy, Debug, FromBytes, IntoBytes, Immutable, KnownLayout, Unaligned)]
#[repr(C)]
pub(crate) struct ChunkHeader {
    pub tag: Tag,
    /// The size of the content, without the zero byte that follows if it is odd.
    pub size: U32,
}

impl ChunkHeader {
    pub const SIZE: usize = size_of::<Self>();

    /// The bytes that a chunk with `size` bytes of content takes.
    pub fn span(size: u64) -> u64 {
        Self::SIZE as u64 + size.next_multiple_of(2)
    }
}

/// The first twelve bytes of a file.
#[derive(Clone, Copy, Debug, FromBytes, IntoBytes, Immutable, KnownLayout, Unaligned)]
#[repr(C)]
pub(crate) struct FileHeader {
    /// `RIFF`, and the size of all that follows it.
    pub chunk: ChunkHeader,
    pub form: Tag,
}

impl FileHeader {
    pub const SIZE: usize = size_of::<Self>();

    /// The header of a file of `len` bytes.
    pub fn new(form: Tag, len: u32) -> Self {
        let size = U32::new(len - ChunkHeader::SIZE as u32);
        let chunk = ChunkHeader {
            tag: *b"RIFF",
            size,
        };
        Self { chunk, form }
    }
}
