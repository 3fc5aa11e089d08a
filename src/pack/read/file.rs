//! An open pack: checked access to its frames, and to the files in its blocks.

use std::io::Write;

use zerocopy::FromBytes;

use crate::codec::compress::Compression;
use crate::format::faults::check_len;
use crate::format::riff::{ChunkHeader, FileHeader, Tag};
use crate::pack::budget::Budget;
use crate::pack::content::{self, Restore};
use crate::pack::entry::Record;
use crate::pack::format::BLOCK;
use crate::pack::format::block::Block;
use crate::pack::format::frame::{self, Frame};
use crate::pack::format::head::Head;
use crate::read::input::Input;
use crate::{Codec, Error, Format, Limits, Result, sniff};

/// An `.irpk` file whose head has been checked.
#[derive(Debug)]
pub(super) struct PackFile<'a> {
    pub input: Input<'a>,
    pub head: Head,
    pub codec: Codec,
    limits: Limits,
}

/// The block in which items start.
#[derive(Debug)]
pub(super) struct Start {
    offset: u64,
    /// The block and the end of its chunk, or `None` for the empty item.
    block: Option<(Block, u64)>,
}

impl Start {
    /// Whether its item spans several blocks.
    pub fn continues(&self) -> bool {
        self.block
            .as_ref()
            .is_some_and(|(block, _)| block.continues)
    }

    /// Places an error in one of its items at the block, as an item's offsets are not the pack's.
    pub fn blame(&self, error: &Error) -> Error {
        Error::new(error.kind(), error.message().to_owned()).at(self.offset)
    }
}

impl<'a> PackFile<'a> {
    pub fn open(input: Input<'a>, limits: &Limits) -> Result<Self> {
        let len = input.len();
        let start = input.bytes(0..len.min(sniff::LOOK_AHEAD))?;
        if Format::of(&start) != Some(Format::Pack) {
            return Err(sniff::unexpected(&start, Format::Pack));
        }
        let (head, codec) = Head::read(&start[Head::AT..])
            .map_err(|error| error.context("header").at(Head::AT as u64))?;
        check_len(len, head.file_size.get())?;
        Compression::require(codec)?;
        Ok(Self {
            input,
            head,
            codec,
            limits: *limits,
        })
    }

    /// The budget for one call.
    pub fn budget(&self) -> Budget {
        Budget::new(self.input.len(), &self.limits)
    }

    /// The header of the chunk at `offset`, and where the chunk ends, which is inside the file.
    pub fn chunk(&self, offset: u64) -> Result<(ChunkHeader, u64)> {
        let outside = || Error::malformed("a chunk runs past the end of the file").at(offset);
        let content = offset.saturating_add(ChunkHeader::SIZE as u64);
        if content > self.input.len() {
            return Err(outside());
        }
        let bytes = self.input.bytes(offset..content)?;
        let chunk = ChunkHeader::read_from_bytes(&bytes).map_err(|_| outside())?;
        let end = offset + ChunkHeader::span(chunk.size.get().into());
        (end <= self.input.len())
            .then_some((chunk, end))
            .ok_or_else(outside)
    }

    /// The checked and decompressed frame of the chunk at `offset`, and where the chunk ends.
    pub fn frame(&self, tag: Tag, offset: u64, budget: &Budget) -> Result<(Vec<u8>, u64)> {
        let (chunk, end) = self.chunk(offset)?;
        let size = u64::from(chunk.size.get());
        if chunk.tag != tag || size > frame::MAX_SIZE as u64 {
            return Err(Error::malformed("the chunk has the wrong tag or size"));
        }
        budget.spend(size)?;
        let content = offset + ChunkHeader::SIZE as u64;
        let content = self.input.bytes(content..content + size)?;
        let frame = Frame::open(self.head.salt.get(), offset, &content)?;
        budget.spend((frame.decoded as u64).saturating_sub(size))?;
        Ok((frame.decompress(self.codec)?, end))
    }

    fn block(&self, offset: u64, budget: &Budget) -> Result<(Block, u64)> {
        let frame = self.frame(BLOCK, offset, budget);
        let block = frame.and_then(|(bytes, end)| Ok((Block::read(bytes)?, end)));
        block.map_err(|error| error.context("block").at(offset))
    }

    /// Decodes the block that a record names.
    pub fn start(&self, offset: u64, budget: &Budget) -> Result<Start> {
        let block = (offset != 0).then(|| self.block(offset, budget));
        let block = block.transpose()?;
        Ok(Start { offset, block })
    }

    /// Hands over an item, block by block.
    fn pieces(
        &self,
        start: &Start,
        slot: u32,
        budget: &Budget,
        mut take: impl FnMut(Vec<u8>) -> Result<()>,
    ) -> Result<()> {
        let Some((block, end)) = &start.block else {
            return Ok(());
        };
        // Many records may name one item, while its block is decoded only once.
        let first = block.item(slot).map_err(|error| error.at(start.offset))?;
        budget.spend(first.len() as u64)?;
        take(first)?;
        let mut next = block.continues.then_some(*end);
        while let Some(mut offset) = next {
            if self.chunk(offset)?.0.tag == *b"RIFF" {
                offset += FileHeader::SIZE as u64;
            }
            let (block, end) = self.block(offset, budget)?;
            take(block.item(0)?)?;
            next = block.continues.then_some(end);
        }
        Ok(())
    }

    /// A whole item.
    pub fn item(&self, start: &Start, slot: u32, budget: &Budget) -> Result<Vec<u8>> {
        let mut item = Vec::new();
        self.pieces(start, slot, budget, |piece| {
            self.limits.check_input((item.len() + piece.len()) as u64)?;
            if item.is_empty() {
                item = piece;
            } else {
                item.try_reserve(piece.len())
                    .map_err(std::io::Error::from)?;
                item.extend(piece);
            }
            Ok(())
        })?;
        Ok(item)
    }

    /// The original file of a record, in memory.
    pub fn restore(
        &self,
        start: &Start,
        record: Record,
        budget: &Budget,
        restore: Restore,
    ) -> Result<Vec<u8>> {
        self.limits.check_input(record.size)?;
        let item = self.item(start, record.place.slot, budget)?;
        let file = restore(record.kind, item, budget);
        let file = file.map_err(|error| start.blame(&error))?;
        if file.len() as u64 != record.size {
            // Only the record's size has been paid for.
            budget.spend(file.len() as u64)?;
            return Err(wrong_size(start));
        }
        Ok(file)
    }

    /// Writes the original file of a record to `out`.
    pub fn copy(
        &self,
        start: &Start,
        record: Record,
        budget: &Budget,
        out: &mut dyn Write,
    ) -> Result<()> {
        if record.kind.is_module() {
            return Ok(out.write_all(&self.restore(start, record, budget, content::restore)?)?);
        }
        let mut left = record.size;
        self.pieces(start, record.place.slot, budget, |piece| {
            left = (left.checked_sub(piece.len() as u64)).ok_or_else(|| wrong_size(start))?;
            Ok(out.write_all(&piece)?)
        })?;
        match left {
            0 => Ok(()),
            _ => Err(wrong_size(start)),
        }
    }
}

#[cold]
fn wrong_size(start: &Start) -> Error {
    Error::malformed("the file does not have the size that the index states").at(start.offset)
}
