//! Sections: the parts of a module that are paged apart, and their page tables.

use std::ops::Range;

use super::Codec;
use super::bytes::{Cursor, put_varint};
use super::riff::Tag;
use crate::{Error, Result};

/// A part of a module with pages of its own. The order is that of the page tables in the header.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Section {
    Insts,
    RawLocs,
    LocRuns,
    Index,
    Attachments,
}

impl Section {
    pub const ALL: [Self; 5] = [
        Self::Insts,
        Self::RawLocs,
        Self::LocRuns,
        Self::Index,
        Self::Attachments,
    ];

    /// The chunk of each column. A page has one slice in every column, and neighbouring columns
    /// with one tag lie in that chunk one after the other.
    #[inline]
    pub fn columns(self, codec: Codec) -> &'static [&'static Tag] {
        let (plain, coded): (&[&Tag], &[&Tag]) = match self {
            Self::Insts => (
                &[
                    b"SLin", b"SLin", b"SLcr", b"SLcr", b"SLeo", b"SLid", b"SLid", b"SLse", b"SLst",
                ],
                &[b"sLin", b"sLcr", b"sLeo"],
            ),
            Self::RawLocs => (&[b"Srs4"], &[b"srs4"]),
            Self::LocRuns => (&[b"Sdsr"], &[b"sdsr"]),
            Self::Index => (&[b"Ssym"], &[b"ssym"]),
            Self::Attachments => (&[b"Satt"], &[b"satt"]),
        };
        if codec == Codec::None { plain } else { coded }
    }

    /// How many counts the page table holds for each page.
    #[inline]
    pub fn counts(self) -> usize {
        match self {
            // Heads, descendants, and children of these (without the root's).
            Self::Insts => 3,
            // The instructions that the page covers.
            Self::RawLocs | Self::LocRuns => 1,
            Self::Index | Self::Attachments => 0,
        }
    }

    /// What a message calls one of its pages.
    pub fn noun(self) -> &'static str {
        match self {
            Self::Insts => "instruction page",
            Self::RawLocs => "raw location page",
            Self::LocRuns => "location page",
            Self::Index => "symbol index page",
            Self::Attachments => "attachment page",
        }
    }

    /// Whether `tag` is a chunk of any section under `codec`.
    pub fn owns(tag: &Tag, codec: Codec) -> bool {
        Self::ALL
            .iter()
            .any(|section| section.columns(codec).contains(&tag))
    }
}

/// The most columns in a section.
pub(crate) const MAX_COLUMNS: usize = 9;

/// The size of one slice.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct SliceSize {
    pub stored: u32,
    /// Equal to `stored` where the slice is not compressed, and greater where it is.
    pub decoded: u32,
}

/// The page table of one section.
#[derive(Clone, Debug)]
pub(crate) struct PageTable {
    section: Section,
    codec: Codec,
    /// The numbers in a row.
    width: usize,
    /// A row for each page and a last one for the end: the sums, over all earlier pages, of each
    /// count and of each column's stored and decoded size; then the previous page's checksum.
    rows: Vec<u32>,
    pages: usize,
    /// That of all columns.
    decoded_size: u64,
}

impl PageTable {
    pub fn new(section: Section, codec: Codec) -> Self {
        Self {
            section,
            codec,
            width: section.counts() + 2 * section.columns(codec).len() + 1,
            rows: Vec::new(),
            pages: 0,
            decoded_size: 0,
        }
    }

    #[inline]
    pub fn pages(&self) -> usize {
        self.pages
    }

    /// The value of a field at the start of `page`, or at the end for `pages()`.
    #[inline]
    fn sum(&self, page: usize, field: usize) -> u32 {
        self.rows
            .get(page * self.width + field)
            .copied()
            .unwrap_or(0)
    }

    /// The sum of a count over the pages before `page`.
    #[inline]
    pub fn count_before(&self, page: usize, count: usize) -> u32 {
        self.sum(page, count)
    }

    /// The page that holds item number `item` of a count, or `pages()` if none does.
    #[inline]
    pub fn find(&self, count: usize, item: u32) -> usize {
        let (mut low, mut high) = (0, self.pages());
        while low < high {
            let middle = low.midpoint(high);
            if self.sum(middle + 1, count) <= item {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        low
    }

    /// The bytes that `pages` take in a column, from the column's start.
    #[inline]
    pub fn stored(&self, pages: Range<usize>, column: usize) -> Range<u32> {
        let field = self.section.counts() + 2 * column;
        self.sum(pages.start, field)..self.sum(pages.end, field)
    }

    /// The size of the slices of `pages` in a column.
    #[inline]
    pub fn size(&self, pages: Range<usize>, column: usize) -> SliceSize {
        let field = self.section.counts() + 2 * column;
        let between = |field| self.sum(pages.end, field) - self.sum(pages.start, field);
        SliceSize {
            stored: between(field),
            decoded: between(field + 1),
        }
    }

    /// The size of a whole column.
    pub fn column_size(&self, column: usize) -> SliceSize {
        self.size(0..self.pages(), column)
    }

    /// The decoded size of all columns.
    #[inline]
    pub fn decoded_size(&self) -> u64 {
        self.decoded_size
    }

    pub fn checksum(&self, page: usize) -> u32 {
        self.sum(page + 1, self.width - 1)
    }

    /// Appends a page. `None` means that a sum passes 32 bits.
    pub fn push(&mut self, counts: &[u32], slices: &[SliceSize], checksum: u32) -> Option<()> {
        let (start, width) = (self.pages * self.width, self.width);
        self.rows.resize(start + 2 * width, 0);
        let (before, row) = self.rows[start..].split_at_mut(width);
        let (own_counts, own_sizes) = row.split_at_mut(counts.len());
        for (own, &count) in own_counts.iter_mut().zip(counts) {
            *own = count;
        }
        for (own, slice) in own_sizes.as_chunks_mut().0.iter_mut().zip(slices) {
            *own = [slice.stored, slice.decoded];
            self.decoded_size += u64::from(slice.decoded);
        }
        for (own, before) in row.iter_mut().zip(&before[..width - 1]) {
            *own = own.checked_add(*before)?;
        }
        row[width - 1] = checksum;
        self.pages += 1;
        Some(())
    }

    pub fn write(&self, out: &mut Vec<u8>) {
        let columns = self.section.columns(self.codec);
        put_varint(out, self.pages() as u64);
        for page in 0..self.pages() {
            for count in 0..self.section.counts() {
                put_varint(out, self.sum(page + 1, count) - self.sum(page, count));
            }
            for column in 0..columns.len() {
                let size = self.size(page..page + 1, column);
                if page + 1 < self.pages() || !ends_chunk(columns, column) {
                    put_varint(out, size.stored);
                }
                if self.codec != Codec::None && size.stored != 0 {
                    put_varint(out, size.decoded - size.stored);
                }
            }
            out.extend(self.checksum(page).to_le_bytes());
        }
    }

    /// Fills an empty table. `chunk_size` gives 0 for a chunk that is left out.
    pub fn read(&mut self, input: &mut Cursor<'_>, chunk_size: impl Fn(&Tag) -> u32) -> Result<()> {
        let columns = self.section.columns(self.codec);
        let overflow = || Error::malformed("the pages add up to more than 32 bits can count");
        let pages = input.varint()? as usize;
        if pages == 0 || pages > input.0.len() / 4 {
            return Err(Error::malformed(format!(
                "a table cannot have {pages} pages"
            )));
        }
        self.rows.reserve_exact((pages + 1) * self.width);
        for page in 0..pages {
            let (mut counts, mut sizes) = ([0; 3], [SliceSize::default(); MAX_COLUMNS]);
            let counts = &mut counts[..self.section.counts()];
            for count in &mut *counts {
                *count = input.varint()?;
            }
            let mut earlier_column = 0;
            for (column, tag) in columns.iter().enumerate() {
                let field = self.section.counts() + 2 * column;
                let stored = if page + 1 == pages && ends_chunk(columns, column) {
                    let taken = std::mem::take(&mut earlier_column);
                    let left = chunk_size(tag).checked_sub(taken);
                    let left = left.and_then(|left| left.checked_sub(self.sum(page, field)));
                    left.ok_or_else(|| Error::malformed("the pages exceed their chunk"))?
                } else {
                    let stored = input.varint()?;
                    earlier_column = self.sum(page, field).saturating_add(stored);
                    stored
                };
                let saved = match (self.codec, stored) {
                    (Codec::None, _) | (_, 0) => 0,
                    _ => input.varint()?,
                };
                let decoded = stored.checked_add(saved).ok_or_else(overflow)?;
                sizes[column] = SliceSize { stored, decoded };
            }
            self.push(counts, &sizes[..columns.len()], input.fixed_u32()?)
                .ok_or_else(overflow)?;
        }
        Ok(())
    }
}

/// Whether `column` is the last in its chunk, so that its last slice takes the rest.
fn ends_chunk(columns: &[&Tag], column: usize) -> bool {
    columns.get(column + 1) != Some(&columns[column])
}
