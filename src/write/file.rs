//! Puts the chunks of a module together.

use std::borrow::Cow;
use std::io::{self, Write};

use zerocopy::IntoBytes;

use super::{Columns, too_large};
use crate::codec::encode::Breaks;
use crate::format::header::Header;
use crate::format::riff::{ChunkHeader, FileHeader, Tag};
use crate::format::section::Section;
use crate::format::{FORM, HEAD, JUNK, MAX_CHUNKS, checksum};
use crate::{Error, ErrorKind, Limits, Result};

/// A file that is ready to be written. Plain tables are still the module's own.
#[derive(Debug)]
pub(crate) struct File<'m> {
    len: u32,
    chunks: Vec<ChunkHeader>,
    /// The content of the chunks, in order. None is empty or spans two chunks.
    pieces: Vec<Cow<'m, [u8]>>,
    /// Those of the coded instruction page, if there is just one.
    pub breaks: Option<Breaks>,
}

impl<'m> File<'m> {
    pub(super) fn new(
        header: &Header,
        columns: Columns<'m>,
        unknown: &'m [(Tag, Vec<u8>)],
    ) -> Result<Self> {
        let mut head = Vec::with_capacity(64);
        header.write(&mut head);
        let head_len = head.len();
        head.extend([0; 4]);

        let mut file = Self {
            len: 0,
            chunks: Vec::with_capacity(8),
            pieces: Vec::with_capacity(8),
            breaks: None,
        };
        file.start(HEAD);
        file.add(head.into())?;
        for (section, columns) in Section::ALL.into_iter().zip(columns) {
            for (&&tag, column) in section.columns(header.codec).iter().zip(columns) {
                if !column.is_empty() && file.chunks.last().is_some_and(|last| last.tag != tag) {
                    file.start(tag);
                }
                file.add(column)?;
            }
        }
        for (tag, bytes) in unknown {
            file.start(*tag);
            file.add(bytes.into())?;
            file.add(checksum([&bytes[..]]).to_le_bytes().to_vec().into())?;
        }

        // What is written must open under the default limits, however well it compresses.
        let unknown_bytes: usize = unknown.iter().map(|(_, bytes)| bytes.len()).sum();
        let least = Limits::default().least_stored(header.decoded_size() + unknown_bytes as u64);
        if let missing @ 1.. = least.ok_or_else(too_large)?.saturating_sub(file.measure()) {
            file.start(JUNK);
            file.add(vec![0; missing as usize].into())?;
        }
        // Unknown chunks are kept, and another codec may need more of its own.
        if file.chunks.len() > MAX_CHUNKS {
            let message = format!("the file would have more than {MAX_CHUNKS} chunks");
            return Err(Error::new(ErrorKind::Limit, message));
        }
        file.len = file.measure().try_into().map_err(|_| too_large())?;
        let (content, sum) = file.pieces[0].to_mut().split_at_mut(head_len);
        sum.copy_from_slice(&Header::checksum(content, &file.chunks).to_le_bytes());
        Ok(file)
    }

    fn start(&mut self, tag: Tag) {
        self.chunks.push(ChunkHeader {
            tag,
            size: 0.into(),
        });
    }

    /// Appends to the last chunk.
    fn add(&mut self, piece: Cow<'m, [u8]>) -> Result<()> {
        if let Some(chunk) = self.chunks.last_mut().filter(|_| !piece.is_empty()) {
            let size = u64::from(chunk.size.get()) + piece.len() as u64;
            chunk.size.set(size.try_into().map_err(|_| too_large())?);
            self.pieces.push(piece);
        }
        Ok(())
    }

    fn measure(&self) -> u64 {
        let spans = self
            .chunks
            .iter()
            .map(|chunk| ChunkHeader::span(chunk.size.get().into()));
        FileHeader::SIZE as u64 + spans.sum::<u64>()
    }

    pub fn len(&self) -> usize {
        self.len as usize
    }

    pub fn to_vec(&self) -> Result<Vec<u8>> {
        let mut bytes = Vec::with_capacity(self.len());
        self.write_to(&mut bytes)?;
        Ok(bytes)
    }

    pub fn write_to(&self, mut out: impl Write) -> io::Result<()> {
        out.write_all(FileHeader::new(FORM, self.len).as_bytes())?;
        let mut pieces = self.pieces.iter();
        for chunk in &self.chunks {
            out.write_all(chunk.as_bytes())?;
            let mut left = chunk.size.get() as usize;
            while left > 0
                && let Some(piece) = pieces.next()
            {
                out.write_all(piece)?;
                left -= piece.len();
            }
            out.write_all(&[0][..chunk.size.get() as usize % 2])?;
        }
        out.flush()
    }
}
