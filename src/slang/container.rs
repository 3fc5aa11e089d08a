//! Slang's RIFF container, with its three rules of padding.

use super::bytes::{Cursor, Put, malformed};
use crate::{Error, ErrorKind, Result};

pub(super) type Tag = [u8; 4];

/// Where zero bytes go between chunks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Padding {
    /// Every data chunk is padded to an even size.
    Trailing2 = 0,
    /// Every chunk starts at an even offset, and nothing follows a list's last.
    Between2 = 1,
    /// Every chunk starts at a multiple of 8, and nothing follows a list's last.
    Between8 = 2,
}

impl Padding {
    pub const ALL: [Self; 3] = [Self::Trailing2, Self::Between2, Self::Between8];

    pub fn of(file: &[u8]) -> Self {
        match file.get(12..16) {
            Some(b"Schd") => Self::Trailing2,
            Some([0, 0, 0, 0]) => Self::Between8,
            _ => Self::Between2,
        }
    }

    fn align(self, offset: usize) -> usize {
        offset.next_multiple_of(if self == Self::Between8 { 8 } else { 2 })
    }
}

/// A chunk that is no list.
#[derive(Clone, Copy, Debug)]
pub(super) struct Chunk<'a> {
    pub tag: Tag,
    pub data: &'a [u8],
    /// Where `data` starts in the file.
    pub offset: usize,
}

impl<'a> Chunk<'a> {
    pub fn cursor(&self) -> Cursor<'a> {
        Cursor::new(self.data, self.offset)
    }
}

/// One step of a walk through the container.
#[derive(Clone, Copy, Debug)]
pub(super) enum Item<'a> {
    /// The start of a list: its type and its offset.
    List(Tag, usize),
    Data(Chunk<'a>),
    End,
}

/// The chunks of a file that starts with a RIFF header, in order.
pub(super) fn parse(file: &[u8]) -> Result<Vec<Item<'_>>> {
    let padding = Padding::of(file);
    let (mut items, mut ends, mut at) = (Vec::new(), Vec::new(), 0);
    loop {
        let end = ends.last().copied().unwrap_or(file.len());
        let mut cursor = Cursor::new(&file[at..end], at);
        let header = |error: Error| error.context("a chunk's header is cut short");
        let tag: Tag = cursor.array().map_err(header)?;
        let size = cursor.u32().map_err(header)? as usize;
        let (offset, left) = (cursor.offset(), cursor.rest().len());
        let Some(data) = cursor.rest().get(..size) else {
            let (tag, holder) = (
                tag.escape_ascii(),
                if at == 0 { "the file" } else { "its list" },
            );
            let message =
                format!("chunk '{tag}' claims {size} bytes, but {holder} has {left} left");
            return Err(malformed(at + 4, message));
        };
        if at == 0 || tag == *b"LIST" {
            let kind = data.first_chunk();
            let kind = kind.ok_or_else(|| malformed(at + 4, "a list is too short for its type"))?;
            items.push(Item::List(*kind, at));
            ends.push(offset + size);
            at = offset + kind.len();
        } else {
            items.push(Item::Data(Chunk { tag, data, offset }));
            at = offset + size;
        }
        at = padding.align(at);
        while ends.pop_if(|end| at >= *end).is_some() {
            items.push(Item::End);
        }
        if ends.is_empty() {
            return Ok(items);
        }
    }
}

/// Writes a container front to back.
pub(super) struct Writer {
    out: Vec<u8>,
    padding: Padding,
    /// Where the content of each open chunk starts: in `out`, and in the file.
    open: Vec<(usize, usize)>,
    /// The bytes of the file that `out` lacks.
    left_out: usize,
}

impl Writer {
    pub fn new(padding: Padding, capacity: usize) -> Self {
        Self {
            out: Vec::with_capacity(capacity),
            padding,
            open: Vec::new(),
            left_out: 0,
        }
    }

    pub fn list(&mut self, kind: Tag) {
        self.start(if self.out.is_empty() {
            *b"RIFF"
        } else {
            *b"LIST"
        });
        self.out.extend(kind);
    }

    /// Ends the innermost open chunk.
    pub fn end(&mut self) {
        if let Some((at, start)) = self.open.pop() {
            let size = self.offset() - start;
            self.out.set_u32(at - 4, size as u32);
        }
    }

    /// Writes a chunk of what `fill` appends to the file.
    pub fn chunk(&mut self, tag: Tag, fill: impl FnOnce(&mut Vec<u8>) -> Result<()>) -> Result<()> {
        self.hollow_chunk(tag, |out| fill(out).map(|()| 0))
    }

    /// Like [`chunk`](Self::chunk), where `fill` tells how many more bytes it has left out.
    pub fn hollow_chunk(
        &mut self,
        tag: Tag,
        fill: impl FnOnce(&mut Vec<u8>) -> Result<usize>,
    ) -> Result<()> {
        self.start(tag);
        self.left_out += fill(&mut self.out)?;
        self.end();
        if self.padding == Padding::Trailing2 {
            self.pad();
        }
        Ok(())
    }

    pub fn data(&mut self, tag: Tag, data: &[u8]) -> Result<()> {
        self.chunk(tag, |out| {
            out.extend_from_slice(data);
            Ok(())
        })
    }

    pub fn finish(self) -> Result<Vec<u8>> {
        // Sizes and relative pointers were cut to 32 bits on the way.
        if i32::try_from(self.offset()).is_err() {
            return Err(Error::new(
                ErrorKind::Limit,
                "a Slang file cannot exceed 2 GiB",
            ));
        }
        Ok(self.out)
    }

    fn start(&mut self, tag: Tag) {
        self.pad();
        self.out.extend(tag);
        self.out.u32(0);
        self.open.push((self.out.len(), self.offset()));
    }

    fn pad(&mut self) {
        self.out
            .resize(self.padding.align(self.offset()) - self.left_out, 0);
    }

    fn offset(&self) -> usize {
        self.out.len() + self.left_out
    }
}

/// Takes the rest of a list that has just started, if it holds no other list.
pub(super) fn take_flat_list<'a>(items: &mut &[Item<'a>]) -> Option<Vec<Chunk<'a>>> {
    let mut chunks = Vec::new();
    loop {
        match *items.get(chunks.len())? {
            Item::Data(chunk) => chunks.push(chunk),
            Item::List(..) => return None,
            Item::End => {
                *items = &items[chunks.len() + 1..];
                return Some(chunks);
            }
        }
    }
}
