//! Frames: the compressed, checksummed content of the chunks of blocks and of index pages.

use crate::codec::compress::Compression;
use crate::codec::priors::Priors;
use crate::format::bytes::{Cursor, put_varint};
use crate::format::faults::damaged;
use crate::format::{Codec, checksum};
use crate::{Error, Result};

/// The most bytes that a frame decodes to.
const MAX_DECODED: usize = 16 << 20;

/// The most bytes before the compressed data.
pub(crate) const MAX_PREFIX: usize = 6;

/// The most bytes in a frame.
pub(crate) const MAX_SIZE: usize = MAX_PREFIX + MAX_DECODED + size_of::<u32>();

/// A frame without its checksum.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Frame<'a> {
    pub decoded: usize,
    priors: u8,
    data: &'a [u8],
}

/// Makes all of a frame but its checksum. The statistics of `raw` change at `breaks`.
pub(crate) fn compress(
    compression: Compression,
    level: u8,
    raw: &[u8],
    breaks: &[usize],
) -> Result<Vec<u8>> {
    let mut frame = vec![compression.priors.id];
    put_varint(&mut frame, raw.len() as u64);
    compression.compress(level, raw, breaks, &mut frame)?;
    Ok(frame)
}

/// The checksum that ends the frame of the chunk at `offset`.
pub(crate) fn seal(salt: u32, offset: u64, frame: &[u8]) -> [u8; 4] {
    checksum([&salt.to_le_bytes()[..], &offset.to_le_bytes(), frame]).to_le_bytes()
}

impl<'a> Frame<'a> {
    /// Checks the `content` of the chunk at `offset`.
    pub fn open(salt: u32, offset: u64, content: &'a [u8]) -> Result<Self> {
        match content.split_last_chunk() {
            Some((frame, sum)) if seal(salt, offset, frame) == *sum => Self::peek(frame),
            _ => Err(damaged()),
        }
    }

    /// Reads the start of a frame, unchecked.
    pub fn peek(frame: &'a [u8]) -> Result<Self> {
        let mut input = Cursor(frame);
        let (priors, decoded) = (input.byte()?, input.varint()? as usize);
        if decoded > MAX_DECODED {
            let message = format!("a frame cannot hold {decoded} bytes");
            return Err(Error::malformed(message));
        }
        Ok(Self {
            decoded,
            priors,
            data: input.0,
        })
    }

    pub fn decompress(self, codec: Codec) -> Result<Vec<u8>> {
        let priors = Priors::by_id(self.priors)?;
        let mut raw = vec![0; self.decoded];
        Compression { codec, priors }.decompress(self.data, &mut raw)?;
        Ok(raw)
    }
}
