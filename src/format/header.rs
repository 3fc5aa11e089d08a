//! The `head` chunk.

use std::ops::{Index, IndexMut};

use zerocopy::IntoBytes;

use super::bytes::{Cursor, put_bytes, put_varint};
use super::faults::{self, damaged, unknown};
use super::riff::{ChunkHeader, Tag};
use super::section::{PageTable, Section};
use super::{Codec, checksum};
use crate::ir::InstId;
use crate::{Dialect, Error, Result};

/// The version that this release writes. It reads every minor version of the same major one.
pub(crate) const VERSION: [u8; 2] = [1, 0];

/// The dialects that a header names by their position here, from 1.
const SHORT_NAMES: [&str; 2] = [Dialect::SPIRV, Dialect::SLANG];

/// Set beside the codec's number if instructions have original ids.
const HAS_IDS: u8 = 0x80;

/// What an instruction is taken to cost when a module's decoded size is held against the limits.
const BYTES_PER_INST: u64 = 32;

/// A place in stream order, as the next index of each kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Boundary {
    pub head: u32,
    pub body: u32,
    /// The first index that no earlier instruction has as a child. While `body` is below it, a
    /// top-level instruction's descendants are unfinished.
    pub child: u32,
}

/// All that is known of a module once its file is open.
#[derive(Clone, Debug)]
pub(crate) struct Header {
    pub version: [u8; 2],
    pub codec: Codec,
    /// The id of the built-in priors that the instruction pages use, or 0.
    pub priors: u8,
    pub has_ids: bool,
    pub dialect: Dialect,
    tables: [PageTable; Section::ALL.len()],
}

impl Header {
    /// A header with no pages yet.
    pub fn new(dialect: Dialect, codec: Codec, priors: u8, has_ids: bool) -> Self {
        Self {
            version: VERSION,
            codec,
            priors,
            has_ids,
            dialect,
            tables: Section::ALL.map(|section| PageTable::new(section, codec)),
        }
    }

    /// The number of heads: the root and the top-level instructions.
    #[inline]
    pub fn heads(&self) -> u32 {
        let table = &self[Section::Insts];
        table.count_before(table.pages(), 0)
    }

    /// The number of instructions, with the root.
    pub fn insts(&self) -> u64 {
        let table = &self[Section::Insts];
        u64::from(self.heads()) + u64::from(table.count_before(table.pages(), 1))
    }

    /// Where the instruction page `page` starts.
    pub fn boundary(&self, page: usize) -> Boundary {
        let before = |count| self[Section::Insts].count_before(page, count);
        let first_head = InstId::ROOT.get();
        let first_body = first_head + self.heads();
        Boundary {
            head: first_head + before(0),
            body: first_body + before(1),
            child: first_body + before(2),
        }
    }

    /// The size that is held against the limits.
    pub fn decoded_size(&self) -> u64 {
        let slices = self.tables.iter().map(PageTable::decoded_size);
        slices.sum::<u64>() + BYTES_PER_INST * self.insts()
    }

    /// Appends all but the checksum, which [`Self::checksum`] gives once the chunks are known.
    pub fn write(&self, out: &mut Vec<u8>) {
        let codec = self.codec as u8 | if self.has_ids { HAS_IDS } else { 0 };
        out.extend(self.version);
        out.extend([codec, self.priors]);
        let short = SHORT_NAMES
            .iter()
            .position(|&name| name == self.dialect.name());
        out.push(short.map_or(0, |at| at as u8 + 1));
        if short.is_none() {
            put_bytes(out, self.dialect.name().as_bytes());
        }
        put_varint(out, self.dialect.version());
        for table in self.tables.iter().filter(|table| table.pages() > 0) {
            table.write(out);
        }
    }

    /// The checksum that ends the header, over its `content` and the frames of all `chunks`.
    pub fn checksum(content: &[u8], chunks: &[ChunkHeader]) -> u32 {
        checksum([content, chunks.as_bytes()])
    }

    /// Refuses a header that starts with a major version other than ours.
    pub fn check_version(content: &[u8]) -> Result<()> {
        (content.first_chunk()).map_or(Ok(()), |&found| faults::check_version(found, VERSION))
    }

    /// Reads the content of the `head` chunk of a file with these `chunks`.
    pub fn read(content: &[u8], chunks: &[ChunkHeader]) -> Result<Self> {
        let split = content.split_last_chunk();
        let checked =
            split.filter(|(rest, sum)| Self::checksum(rest, chunks).to_le_bytes() == **sum);
        let (content, _) = checked.ok_or_else(damaged)?;
        let mut input = Cursor(content);
        let version = [input.byte()?, input.byte()?];
        let (flags, priors) = (input.byte()?, input.byte()?);
        let codec = Codec::ALL.get(usize::from(flags & !HAS_IDS));
        let codec = *codec.ok_or_else(|| unknown("codec", flags & !HAS_IDS))?;
        let dialect = match input.byte()? {
            0 => Dialect::new(input.text()?.to_owned(), input.varint()?),
            number => {
                let name = SHORT_NAMES.get(usize::from(number - 1));
                Dialect::new(
                    *name.ok_or_else(|| unknown("dialect", number))?,
                    input.varint()?,
                )
            }
        };

        let mut header = Self::new(dialect, codec, priors, flags & HAS_IDS != 0);
        header.version = version;
        let size = |tag: &Tag| {
            let chunk = chunks.iter().find(|chunk| chunk.tag == *tag);
            chunk.map_or(0, |chunk| chunk.size.get())
        };
        for section in Section::ALL {
            if section == Section::Insts || size(section.columns(codec)[0]) > 0 {
                header[section].read(&mut input, size)?;
            }
        }
        // A later minor version may add fields.
        if version <= VERSION {
            input.finish()?;
        }
        header.check_pages()?;
        Ok(header)
    }

    /// Checks what the page tables alone can tell. Each page confirms its own counts when read.
    fn check_pages(&self) -> Result<()> {
        let table = &self[Section::Insts];
        let total = |count| table.count_before(table.pages(), count);
        let sound = self.insts() < u32::MAX.into()
            && table.count_before(1, 0) > 0
            && total(1) == total(2)
            && (0..table.pages()).all(|page| {
                let (start, end) = (self.boundary(page), self.boundary(page + 1));
                let continues_body = start.body < start.child;
                end.body <= end.child
                    && continues_body == (start.head == end.head)
                    && (start.head < end.head || start.body < end.body)
            });
        if !sound {
            return Err(Error::malformed("the instruction pages do not form a tree"));
        }
        for table in [&self[Section::RawLocs], &self[Section::LocRuns]] {
            if table.pages() > 0 && u64::from(table.count_before(table.pages(), 0)) != self.insts()
            {
                return Err(Error::malformed(
                    "the location pages do not cover the instructions",
                ));
            }
        }
        Ok(())
    }
}

impl Index<Section> for Header {
    type Output = PageTable;

    #[inline]
    fn index(&self, section: Section) -> &PageTable {
        &self.tables[section as usize]
    }
}

impl IndexMut<Section> for Header {
    fn index_mut(&mut self, section: Section) -> &mut PageTable {
        &mut self.tables[section as usize]
    }
}
