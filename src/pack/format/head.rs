//! The `head` chunk, which opens the first segment.

use std::mem::offset_of;

use zerocopy::little_endian::{U32, U64};
use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout, Unaligned};

use crate::format::faults::{check_version, damaged, unknown};
use crate::format::riff::{ChunkHeader, FileHeader};
use crate::format::{Codec, HEAD, checksum};
use crate::{Error, Result};

/// The version that this release writes. It reads every minor version of the same major one.
const VERSION: [u8; 2] = [1, 0];

/// The whole chunk.
#[derive(Clone, Copy, Debug, FromBytes, IntoBytes, Immutable, KnownLayout, Unaligned)]
#[repr(C)]
pub(crate) struct Head {
    chunk: ChunkHeader,
    pub version: [u8; 2],
    codec: u8,
    /// The levels of index pages above the leaves.
    pub height: u8,
    /// Part of every frame's checksum, so that no frame of another pack passes for one of this.
    pub salt: U32,
    pub file_size: U64,
    /// The offset of the index's top page.
    pub root: U64,
    pub entries: U64,
    /// The summed size of the original files.
    pub content_size: U64,
    checksum: U32,
}

impl Head {
    /// Where the chunk starts.
    pub const AT: usize = FileHeader::SIZE;
    /// Where the next chunk starts.
    pub const END: usize = Self::AT + size_of::<Self>();
    /// More levels than any pack needs, as each page has at least two children.
    const MAX_HEIGHT: u8 = 32;

    /// The head of a pack that has nothing in it yet.
    pub fn new(codec: Codec, salt: u32) -> Self {
        let size = (size_of::<Self>() - ChunkHeader::SIZE) as u32;
        Self {
            chunk: ChunkHeader {
                tag: HEAD,
                size: size.into(),
            },
            version: VERSION,
            codec: codec as u8,
            salt: salt.into(),
            ..zerocopy::FromZeros::new_zeroed()
        }
    }

    /// Sets the checksum.
    pub fn sealed(mut self) -> Self {
        self.checksum = self.sum().into();
        self
    }

    fn sum(&self) -> u32 {
        checksum([&self.as_bytes()[..offset_of!(Self, checksum)]])
    }

    /// Reads the chunk at the start of `bytes`.
    pub fn read(bytes: &[u8]) -> Result<(Self, Codec)> {
        let (head, _) =
            Self::read_from_prefix(bytes).map_err(|_| Error::malformed("the file is cut short"))?;
        if head.chunk.tag != HEAD {
            return Err(Error::malformed("the first chunk is not 'head'"));
        }
        // Before the checksum, since another major version may be laid out otherwise.
        check_version(head.version, VERSION)?;
        if head.checksum != head.sum() {
            return Err(damaged());
        }
        if head.height > Self::MAX_HEIGHT {
            return Err(Error::malformed("the name index has too many levels"));
        }
        let codec = Codec::ALL.get(usize::from(head.codec));
        Ok((head, *codec.ok_or_else(|| unknown("codec", head.codec))?))
    }
}
