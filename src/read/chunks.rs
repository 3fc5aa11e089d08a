//! Lists the chunks of a file.

use super::Reader;
use crate::format::section::Section;

/// One chunk of an `.irm` file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Chunk {
    /// Its four-byte name.
    pub tag: [u8; 4],
    /// Where its content starts in the file.
    pub offset: u64,
    /// The size of its content.
    pub stored: u64,
    /// The size of its content once decompressed.
    pub decoded: u64,
}

impl Reader<'_> {
    /// The chunks of the file, in order. They are known without reading more.
    pub fn chunks(&self) -> impl Iterator<Item = Chunk> {
        let header = &self.file.header;
        self.file.chunks().map(move |(tag, content)| {
            let saved = Section::ALL.into_iter().flat_map(|section| {
                let columns = section.columns(header.codec).iter().enumerate();
                let sizes = columns
                    .filter(move |(_, column)| ***column == tag)
                    .map(move |(column, _)| header[section].column_size(column));
                sizes.map(|size| u64::from(size.decoded - size.stored))
            });
            let stored = content.end - content.start;
            Chunk {
                tag,
                offset: content.start,
                stored,
                decoded: stored + saved.sum::<u64>(),
            }
        })
    }
}
