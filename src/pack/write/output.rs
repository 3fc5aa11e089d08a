//! Frames chunks in RIFF segments.

use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};

use zerocopy::IntoBytes;

use crate::format::JUNK;
use crate::format::riff::{ChunkHeader, FileHeader, Tag};
use crate::pack::format::head::Head;
use crate::pack::format::{FORM, frame};

/// The most bytes in a segment: well below RIFF's 4 GiB, as many tools take its sizes as signed.
const SEGMENT: u64 = 1 << 30;

/// A pack that is being written.
pub(super) struct Output<W: Write> {
    out: BufWriter<W>,
    /// Where the pack starts in `out`.
    base: u64,
    pub head: Head,
    len: u64,
    /// Where each segment starts.
    segments: Vec<u64>,
}

impl<W: Write + Seek> Output<W> {
    pub fn new(mut out: W, head: Head) -> io::Result<Self> {
        let base = out.stream_position()?;
        let mut out = BufWriter::with_capacity(64 << 10, out);
        out.write_all(&[0; Head::END])?;
        Ok(Self {
            out,
            base,
            head,
            len: Head::END as u64,
            segments: vec![0],
        })
    }

    /// Appends a frame with its checksum, and tells the offset of its chunk.
    pub fn frame(&mut self, tag: Tag, frame: &[u8]) -> io::Result<u64> {
        let size = frame.len() + size_of::<u32>();
        let offset = self.start_chunk(tag, size as u32)?;
        self.out.write_all(frame)?;
        (self.out).write_all(&frame::seal(self.head.salt.get(), offset, frame))?;
        self.out.write_all(&[0][..size % 2])?;
        Ok(offset)
    }

    /// Makes the pack at least `len` bytes long.
    pub fn pad_to(&mut self, len: u64) -> io::Result<()> {
        while self.len < len {
            let size = (len - self.len).min(SEGMENT / 2).next_multiple_of(2);
            self.start_chunk(JUNK, size as u32)?;
            io::copy(&mut io::repeat(0).take(size), &mut self.out)?;
        }
        Ok(())
    }

    fn start_chunk(&mut self, tag: Tag, size: u32) -> io::Result<u64> {
        let span = ChunkHeader::span(size.into());
        if (self.segments.last()).is_some_and(|start| self.len + span - start > SEGMENT) {
            self.segments.push(self.len);
            self.out.write_all(&[0; FileHeader::SIZE])?;
            self.len += FileHeader::SIZE as u64;
        }
        let size = size.into();
        self.out.write_all(ChunkHeader { tag, size }.as_bytes())?;
        self.len += span;
        Ok(self.len - span)
    }

    /// Fills in the headers, and tells the size of the pack.
    pub fn finish(mut self) -> io::Result<u64> {
        self.head.file_size = self.len.into();
        self.segments.push(self.len);
        for &[start, end] in self.segments.array_windows() {
            self.out.seek(SeekFrom::Start(self.base + start))?;
            (self.out).write_all(FileHeader::new(FORM, (end - start) as u32).as_bytes())?;
            if start == 0 {
                self.out.write_all(self.head.sealed().as_bytes())?;
            }
        }
        self.out.seek(SeekFrom::Start(self.base + self.len))?;
        self.out.flush()?;
        Ok(self.len)
    }
}
