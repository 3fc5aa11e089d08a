//! The symbol index: a hash table from names to the top-level instructions that declare them.
//!
//! It holds no names. Each page is one bucket, with a few more bits of each name's hash, and
//! whoever looks a name up confirms each candidate against the module.

use super::bytes::{Cursor, put_varint};
use super::checksum;
use crate::ir::InstId;
use crate::{Error, Result};

/// Entries in an average page. A lookup meets one false candidate in 2^12 / 512 = 8.
const BUCKET: usize = 512;

/// The bits of a hash that an entry keeps.
const CHECK: u32 = 0xfff;

/// The hash of a name.
#[derive(Clone, Copy, Debug)]
pub(crate) struct NameHash(u32);

impl NameHash {
    pub fn of(name: &[u8]) -> Self {
        // A CRC is linear; the product spreads names that differ in a counter.
        Self(checksum([name]).wrapping_mul(0x9e37_79b1))
    }

    /// The page that holds the name, out of `pages`.
    pub fn page(self, pages: usize) -> usize {
        ((u64::from(self.0) * pages as u64) >> 32) as usize
    }

    fn check(self) -> u32 {
        self.0 & CHECK
    }
}

/// What the index keeps of one symbol.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Entry {
    pub anchor: InstId,
    check: u32,
}

/// Deals symbols, which are sorted by instruction, to `pages` pages.
pub(crate) fn buckets(symbols: &[(NameHash, InstId)], pages: usize) -> Vec<Vec<Entry>> {
    let mut buckets = vec![Vec::new(); pages];
    for &(hash, anchor) in symbols {
        if let Some(bucket) = buckets.get_mut(hash.page(pages)) {
            bucket.push(Entry {
                anchor,
                check: hash.check(),
            });
        }
    }
    buckets
}

/// Makes the pages for symbols that are sorted by instruction.
pub(crate) fn write(symbols: &[(NameHash, InstId)]) -> impl Iterator<Item = Vec<u8>> {
    buckets(symbols, symbols.len().div_ceil(BUCKET))
        .into_iter()
        .map(|mut bucket| {
            bucket.dedup();
            let mut page = Vec::new();
            put_varint(&mut page, bucket.len() as u64);
            let mut previous = 0;
            for entry in &bucket {
                put_varint(&mut page, entry.anchor.get() - previous);
                previous = entry.anchor.get();
            }
            for pair in bucket.chunks(2) {
                let both = pair
                    .iter()
                    .rfold(0, |both, entry| both << CHECK.count_ones() | entry.check);
                page.extend(&both.to_le_bytes()[..3]);
            }
            page
        })
}

/// Reads a page of a module whose last top-level instruction has the index `heads`.
pub(crate) fn read(page: &[u8], heads: u32) -> Result<Vec<Entry>> {
    let mut input = Cursor(page);
    let count = input.varint()? as usize;
    let mut entries = Vec::with_capacity(count.min(page.len()));
    let mut index = 0_u32;
    for _ in 0..count {
        index = index.saturating_add(input.varint()?);
        let anchor = InstId::new(index).filter(|_| (2..=heads).contains(&index));
        let anchor =
            anchor.ok_or_else(|| Error::malformed("an entry names no top-level instruction"))?;
        entries.push(Entry { anchor, check: 0 });
    }
    for pair in entries.chunks_mut(2) {
        let mut both = input
            .take(3)?
            .iter()
            .rfold(0, |both, &byte| both << 8 | u32::from(byte));
        for entry in pair {
            entry.check = both & CHECK;
            both >>= CHECK.count_ones();
        }
    }
    input.finish()?;
    Ok(entries)
}

/// The instructions among a page's `entries` that may declare a name with this hash, once each.
pub(crate) fn candidates(entries: &[Entry], hash: NameHash) -> Vec<InstId> {
    let matching = entries.iter().filter(|entry| entry.check == hash.check());
    let mut anchors: Vec<_> = matching.map(|entry| entry.anchor).collect();
    anchors.dedup();
    anchors
}
