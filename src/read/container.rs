//! An open file: its chunks, its header, and checked access to the slices of its pages.

use std::borrow::Cow;
use std::ops::Range;
use std::path::PathBuf;

use fearless_simd::Level;
use zerocopy::FromBytes;

use super::input::Input;
use crate::codec::compress::Compression;
use crate::codec::page::{SLACK, Setting, Slices};
use crate::codec::priors::Priors;
use crate::format::faults::{check_len, damaged};
use crate::format::header::Header;
use crate::format::riff::{ChunkHeader, FileHeader, Tag};
use crate::format::section::Section;
use crate::format::{Codec, FORM, HEAD, JUNK, MAX_CHUNKS, checksum};
use crate::threads::Threads;
use crate::{Error, ErrorKind, Format, Limits, Result, sniff};

/// An `.irm` file whose header has been checked.
#[derive(Debug)]
pub(crate) struct Container<'a> {
    pub input: Input<'a>,
    pub path: Option<PathBuf>,
    pub header: Header,
    pub level: Level,
    priors: &'static Priors,
    chunks: Vec<ChunkHeader>,
}

impl<'a> Container<'a> {
    pub fn open(input: Input<'a>, limits: &Limits) -> Result<Self> {
        let len = input.len();
        let start = input.bytes(0..len.min(sniff::LOOK_AHEAD))?;
        let file = FileHeader::ref_from_prefix(&start)
            .map(|(file, _)| file)
            .ok();
        let Some(file) = file.filter(|file| file.chunk.tag == *b"RIFF" && file.form == FORM) else {
            return Err(sniff::unexpected(&start, Format::Irm));
        };
        let head_at = FileHeader::SIZE + ChunkHeader::SIZE;
        let in_header = |error: Error| error.context("header").at(head_at as u64);
        // Before anything else, since another major version may be laid out otherwise.
        if start[FileHeader::SIZE..].starts_with(&HEAD) {
            Header::check_version(start.get(head_at..).unwrap_or_default())
                .map_err(|error| error.at(head_at as u64))?;
        }
        let declared = u64::from(file.chunk.size.get()) + ChunkHeader::SIZE as u64;
        check_len(len, declared)?;
        let chunks = walk(&input)?;
        let Some(head) = chunks.first().filter(|chunk| chunk.tag == HEAD) else {
            return Err(
                Error::malformed("the first chunk is not 'head'").at(FileHeader::SIZE as u64)
            );
        };
        let content = input.bytes(head_at as u64..head_at as u64 + u64::from(head.size.get()))?;
        let header = Header::read(&content, &chunks).map_err(in_header)?;
        check_chunks(&header, &chunks).map_err(in_header)?;
        limits
            .check_instructions(header.insts())
            .map_err(in_header)?;
        limits
            .check_size(len, header.decoded_size())
            .map_err(in_header)?;
        Compression::require(header.codec)?;
        Ok(Self {
            priors: Priors::by_id(header.priors).map_err(in_header)?,
            input,
            path: None,
            header,
            level: Level::new(),
            chunks,
        })
    }

    /// Those that are worth using on the whole module.
    #[inline]
    pub fn threads(&self) -> Threads {
        Threads::for_size(self.header.decoded_size())
    }

    /// Each chunk's tag, and where its content lies.
    pub fn chunks(&self) -> impl Iterator<Item = (Tag, Range<u64>)> {
        let mut next = FileHeader::SIZE as u64;
        self.chunks.iter().map(move |chunk| {
            let (start, size) = (next + ChunkHeader::SIZE as u64, chunk.size.get().into());
            next += ChunkHeader::span(size);
            (chunk.tag, start..start + size)
        })
    }

    /// The chunks that this release does not know, without the checksums that end them.
    pub fn unknown_chunks(&self) -> Result<Vec<(Tag, Vec<u8>)>> {
        let unknown = self.chunks().skip(1).filter(|(tag, _)| is_unknown(tag));
        let read = |(tag, range): (Tag, Range<u64>)| {
            let at = range.start;
            match self.input.bytes(range)?.split_last_chunk() {
                Some((content, sum)) if checksum([content]).to_le_bytes() == *sum => {
                    Ok((tag, content.to_vec()))
                }
                _ => Err(damaged()
                    .context(format!("chunk '{}'", tag.escape_ascii()))
                    .at(at)),
            }
        };
        unknown
            .map(read)
            .collect::<Result<_>>()
            .map_err(|error| self.name(error))
    }

    /// Where a page's slice of a column lies in the file.
    #[inline]
    pub fn slice(&self, section: Section, page: usize, column: usize) -> Range<u64> {
        let (table, tags) = (&self.header[section], section.columns(self.header.codec));
        let chunk = self.chunks().find(|(tag, _)| tag == tags[column]);
        let mut start = chunk.map_or(0, |(_, content)| content.start);
        if column > 0 && tags[column - 1] == tags[column] {
            start += u64::from(table.column_size(column - 1).stored);
        }
        let within = table.stored(page..page + 1, column);
        start + u64::from(within.start)..start + u64::from(within.end)
    }

    /// Runs `read` on a page, and adds the place to its error.
    #[inline]
    pub fn on_page<T>(
        &self,
        section: Section,
        page: usize,
        read: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        read().map_err(|error| {
            let mut slices = (0..2).take(section.columns(self.header.codec).len());
            let place = slices.find_map(|column| {
                Some(self.slice(section, page, column)).filter(|slice| !slice.is_empty())
            });
            let error = error.context(format!("{} {page}", section.noun()));
            self.name(error.at(place.map_or(0, |slice| slice.start)))
        })
    }

    /// Adds the file's name to an error.
    pub fn name(&self, error: Error) -> Error {
        match &self.path {
            Some(path) => error.in_file(path),
            None => error,
        }
    }

    /// Fails unless `slices` are what was stored for the page.
    pub fn check<'s>(
        &self,
        section: Section,
        page: usize,
        slices: impl IntoIterator<Item = &'s [u8]>,
    ) -> Result<()> {
        if checksum(slices) == self.header[section].checksum(page) {
            Ok(())
        } else {
            Err(damaged())
        }
    }

    /// The checked and decompressed page of a section that has one column.
    pub fn side_page(&self, section: Section, page: usize) -> Result<Cow<'a, [u8]>> {
        let range = self.slice(section, page, 0);
        let size = self.header[section].size(page..page + 1, 0);
        if size.stored == size.decoded {
            let bytes = self.input.records(range)?;
            self.check(section, page, [&*bytes])?;
            return Ok(bytes);
        }
        let stored = self.input.bytes(range)?;
        self.check(section, page, [&*stored])?;
        let mut raw = vec![0; size.decoded as usize];
        self.compression(Priors::none())
            .decompress(&stored, &mut raw)?;
        Ok(raw.into())
    }

    /// Checks and decompresses a coded instruction page into `buffer`, ready to be parsed.
    pub fn coded_page<'b>(
        &self,
        page: usize,
        buffer: &'b mut Vec<u8>,
    ) -> Result<(Slices<&'b [u8]>, Setting)> {
        let section = Section::Insts;
        let read = |column| self.input.bytes(self.slice(section, page, column));
        let stored = [read(0)?, read(1)?, read(2)?];
        self.check(section, page, stored.iter().map(|slice| &**slice))?;

        let [insts, children, lists] = [0, 1, 2]
            .map(|column| self.header[section].size(page..page + 1, column).decoded as usize);
        let len = insts + SLACK + children + lists;
        if buffer.len() < len {
            buffer.resize(len, 0);
        }
        let (first, rest) = buffer[..len].split_at_mut(insts + SLACK);
        // What an earlier page left there must not decide which fault of this one is reported.
        first[insts..].fill(0);
        let (second, third) = rest.split_at_mut(children);
        self.compression(self.priors)
            .decompress(&stored[0], &mut first[..insts])?;
        self.compression(Priors::none())
            .decompress(&stored[1], second)?;
        self.compression(Priors::none())
            .decompress(&stored[2], third)?;
        Ok((
            [first, second, third],
            Setting::new(&self.header, page, self.priors, self.level),
        ))
    }

    fn compression(&self, priors: &'static Priors) -> Compression {
        Compression {
            codec: self.header.codec,
            priors,
        }
    }
}

/// Reads the frame of every chunk.
fn walk(input: &Input<'_>) -> Result<Vec<ChunkHeader>> {
    let mut chunks = Vec::with_capacity(8);
    let mut at = FileHeader::SIZE as u64;
    while at < input.len() {
        let bytes = input.bytes(at..input.len().min(at + ChunkHeader::SIZE as u64))?;
        let chunk = ChunkHeader::read_from_bytes(&bytes).ok();
        let span = |chunk: &ChunkHeader| ChunkHeader::span(chunk.size.get().into());
        let Some(chunk) = chunk.filter(|chunk| at + span(chunk) <= input.len()) else {
            return Err(Error::malformed("a chunk runs past the end of the file").at(at));
        };
        if chunks.len() == MAX_CHUNKS {
            let message = format!("the file has more than {MAX_CHUNKS} chunks");
            return Err(Error::new(ErrorKind::Limit, message).at(at));
        }
        chunks.push(chunk);
        at += span(&chunk);
        if chunk.size.get() % 2 == 1 && *input.bytes(at - 1..at)? != [0] {
            return Err(Error::malformed("the padding after a chunk is not zero").at(at - 1));
        }
    }
    Ok(chunks)
}

/// Checks that every chunk of a table is one that the page tables account for.
fn check_chunks(header: &Header, chunks: &[ChunkHeader]) -> Result<()> {
    for (at, chunk) in chunks.iter().enumerate().skip(1) {
        let is_sound = match Section::owns(&chunk.tag, header.codec) {
            true => chunks[..at].iter().all(|earlier| earlier.tag != chunk.tag),
            false => chunk.tag == JUNK || is_unknown(&chunk.tag),
        };
        if !is_sound {
            let tag = chunk.tag.escape_ascii();
            return Err(Error::malformed(format!(
                "the chunk '{tag}' is repeated or of another codec"
            )));
        }
    }
    Ok(())
}

fn is_unknown(tag: &Tag) -> bool {
    ![HEAD, JUNK].contains(tag)
        && !Section::owns(tag, Codec::None)
        && !Section::owns(tag, Codec::Lz4)
}
