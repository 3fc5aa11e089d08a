//! Blocks: items that are compressed together.
//!
//! Each item is cut into parts, and the block holds the first parts of all items, then the second
//! parts, and so on. That keeps bytes with the same statistics together.

use std::ops::Range;

use crate::format::bytes::{Cursor, put_varint};
use crate::{Error, Result};

/// The most items in a block.
pub(crate) const MAX_ITEMS: usize = 1024;

/// The most parts that a reader accepts.
const MAX_PARTS: usize = 16;

/// Set beside the number of parts if the block's only item goes on in the next block.
const CONTINUES: u8 = 0x80;

/// The lengths of the parts that a writer cuts an item into.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Parts([u32; Self::COUNT]);

impl Parts {
    const COUNT: usize = 9;

    pub fn whole(len: usize) -> Self {
        Self::cut(&[], len)
    }

    /// The parts of `len` bytes that are cut at a few ascending `offsets`.
    pub fn cut(offsets: &[usize], len: usize) -> Self {
        let mut lengths = [0; Self::COUNT];
        let mut start = 0;
        let ends = offsets.iter().take(Self::COUNT - 1).chain([&len]);
        for (length, &end) in lengths.iter_mut().zip(ends) {
            *length = (end - start) as u32;
            start = end;
        }
        Self(lengths)
    }

    pub fn len(&self) -> usize {
        self.0.iter().map(|&length| length as usize).sum()
    }

    /// The number of parts up to the last that is not empty.
    fn used(&self) -> usize {
        let last = self.0.iter().rposition(|&length| length > 0);
        last.map_or(1, |last| last + 1)
    }
}

/// Lays a block out. Also gives the offsets at which each kind of part starts.
pub(crate) fn write(mut items: Vec<(Parts, &[u8])>, continues: bool) -> (Vec<u8>, Vec<usize>) {
    let used = items.iter().map(|(parts, _)| parts.used());
    let used = used.max().unwrap_or(1);
    let room = items.iter().map(|(_, bytes)| bytes.len() + 4 * used);
    let mut out = Vec::with_capacity(room.sum::<usize>() + 3);
    out.push(used as u8 | if continues { CONTINUES } else { 0 });
    put_varint(&mut out, items.len() as u64);
    for part in 0..used {
        for (parts, _) in &items {
            put_varint(&mut out, parts.0[part]);
        }
    }
    let mut breaks = Vec::with_capacity(used);
    for part in 0..used {
        breaks.push(out.len());
        for (parts, rest) in &mut items {
            let bytes;
            (bytes, *rest) = rest.split_at(parts.0[part] as usize);
            out.extend_from_slice(bytes);
        }
    }
    breaks.remove(0);
    breaks.dedup();
    (out, breaks)
}

/// A decoded block.
#[derive(Debug)]
pub(crate) struct Block {
    /// Whether its only item goes on in the next block.
    pub continues: bool,
    items: usize,
    /// Each item's first part, then each item's second part, and so on.
    parts: Vec<Range<usize>>,
    bytes: Vec<u8>,
}

impl Block {
    pub fn read(bytes: Vec<u8>) -> Result<Self> {
        let mut input = Cursor(&bytes);
        let (flags, items) = (input.byte()?, input.varint()? as usize);
        let (count, continues) = (usize::from(flags & !CONTINUES), flags & CONTINUES != 0);
        let most = if continues { 1 } else { MAX_ITEMS };
        if !(1..=MAX_PARTS).contains(&count) || !(1..=most).contains(&items) {
            let message = format!("the block cannot have {items} items of {count} parts");
            return Err(Error::malformed(message));
        }
        let mut parts = Vec::with_capacity(items * count);
        for _ in 0..items * count {
            parts.push(0..input.varint()? as usize);
        }
        for part in &mut parts {
            let start = bytes.len() - input.0.len();
            *part = start..start + input.take(part.len())?.len();
        }
        input.finish()?;
        Ok(Self {
            continues,
            items,
            parts,
            bytes,
        })
    }

    /// The item in `slot`, or as much of it as this block has.
    pub fn item(&self, slot: u32) -> Result<Vec<u8>> {
        if slot as usize >= self.items {
            return Err(Error::malformed(format!("the block has no item {slot}")));
        }
        let parts = self.parts[slot as usize..].iter().step_by(self.items);
        let mut item = Vec::with_capacity(parts.clone().map(Range::len).sum());
        for part in parts {
            item.extend_from_slice(&self.bytes[part.clone()]);
        }
        Ok(item)
    }
}
