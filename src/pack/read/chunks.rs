//! Walks the segments of a pack, and the chunks in them.

use super::Pack;
use super::file::PackFile;
use crate::format::JUNK;
use crate::format::riff::{ChunkHeader, FileHeader};
use crate::pack::format::frame::{self, Frame};
use crate::pack::format::{BLOCK, FORM, NAMES};
use crate::{Chunk, Error, Result};

impl Pack<'_> {
    /// The chunks of all segments, in order: `head`, a `blck` for each block, and a `name` for each
    /// page of the index. Only their first bytes are read, unchecked. It stops after an error.
    pub fn chunks(&self) -> impl Iterator<Item = Result<Chunk>> {
        let mut walk = Some(Walk::default());
        std::iter::from_fn(move || {
            let mut state = walk.take().filter(|walk| walk.next < self.file_size())?;
            let chunk = state.step(&self.file).map_err(|error| self.locate(error));
            walk = chunk.is_ok().then_some(state);
            Some(chunk)
        })
    }

    /// Checks the bytes that no checksum covers: the segments' headers, and padding.
    pub(super) fn check_framing(&self) -> Result<()> {
        const STEP: usize = 1 << 20;
        for chunk in self.chunks() {
            let chunk = chunk?;
            let end = chunk.offset + chunk.stored;
            let start = if chunk.tag == JUNK { chunk.offset } else { end };
            let end = end.next_multiple_of(2);
            for at in (start..end).step_by(STEP) {
                let padding = self.file.input.bytes(at..end.min(at + STEP as u64))?;
                if padding.iter().any(|&byte| byte != 0) {
                    return Err(Error::malformed("padding is not zero").at(at));
                }
            }
        }
        Ok(())
    }
}

#[derive(Default)]
struct Walk {
    next: u64,
    segment_end: u64,
}

impl Walk {
    fn step(&mut self, file: &PackFile<'_>) -> Result<Chunk> {
        if self.next == self.segment_end {
            let (segment, end) = file.chunk(self.next)?;
            let form = self.next + ChunkHeader::SIZE as u64;
            let first = self.next + FileHeader::SIZE as u64;
            if segment.tag != *b"RIFF"
                || segment.size.get() % 2 != 0
                || first > end
                || *file.input.bytes(form..first)? != FORM
            {
                return Err(Error::malformed("a segment's header is invalid").at(self.next));
            }
            (self.next, self.segment_end) = (first, end);
        }
        let (chunk, end) = file.chunk(self.next)?;
        if end > self.segment_end {
            return Err(Error::malformed("a chunk runs past the end of its segment").at(self.next));
        }
        let offset = self.next + ChunkHeader::SIZE as u64;
        let stored = u64::from(chunk.size.get());
        let decoded = if [BLOCK, NAMES].contains(&chunk.tag) {
            let prefix = offset..offset + stored.min(frame::MAX_PREFIX as u64);
            let prefix = file.input.bytes(prefix)?;
            let frame = Frame::peek(&prefix).map_err(|error| error.at(offset))?;
            frame.decoded as u64
        } else {
            stored
        };
        self.next = end;
        Ok(Chunk {
            tag: chunk.tag,
            offset,
            stored,
            decoded,
        })
    }
}
