//! Pages of the name index, which is a tree of sorted names.

use std::ops::Range;

use crate::format::bytes::{Cursor, put_varint};
use crate::format::faults::unknown;
use crate::pack::entry::{EntryKind, Place, Record};
use crate::pack::name;
use crate::{Error, Result};

/// The most names in a page.
pub(crate) const MAX_NAMES: usize = 1024;

/// Set beside the number of an entry's kind.
const EXECUTABLE: u8 = 0x80;

/// Makes a leaf from entries that are sorted by name.
pub(crate) fn write_leaf(entries: &[(&[u8], Record)]) -> Vec<u8> {
    let mut out = write_names(entries);
    let records = || entries.iter().map(|(_, record)| record);
    out.extend(records().map(|record| record.kind as u8 | (EXECUTABLE * record.executable as u8)));
    records().for_each(|record| put_varint(&mut out, record.place.block / 2));
    records().for_each(|record| put_varint(&mut out, record.place.slot));
    records().for_each(|record| put_varint(&mut out, record.size));
    out
}

/// Makes a branch from the first name and the offset of each child.
pub(crate) fn write_branch(children: &[(&[u8], u64)]) -> Vec<u8> {
    let mut out = write_names(children);
    let mut previous = 0;
    for &(_, offset) in children {
        put_varint(&mut out, (offset - previous) / 2);
        previous = offset;
    }
    out
}

fn write_names<T>(named: &[(&[u8], T)]) -> Vec<u8> {
    let (mut out, mut suffixes) = (Vec::new(), Vec::new());
    put_varint(&mut out, named.len() as u64);
    let mut previous = &[][..];
    for &(name, _) in named {
        let shared = name.iter().zip(previous).take_while(|(a, b)| a == b);
        let shared = shared.count();
        put_varint(&mut out, shared as u64);
        suffixes.extend_from_slice(&name[shared..]);
        suffixes.push(0);
        previous = name;
    }
    out.extend(suffixes);
    out
}

/// The names of a page, which ascend.
#[derive(Debug)]
pub(crate) struct Names {
    bytes: Vec<u8>,
    ranges: Vec<Range<usize>>,
}

impl Names {
    pub fn read(input: &mut Cursor<'_>) -> Result<Self> {
        let count = input.varint()? as usize;
        if count > MAX_NAMES {
            let message = format!("a page cannot have {count} names");
            return Err(Error::malformed(message));
        }
        let mut ranges = Vec::with_capacity(count);
        for _ in 0..count {
            ranges.push(0..input.varint()? as usize);
        }
        let mut bytes = Vec::with_capacity(64 * count);
        let mut previous = 0..0;
        for range in &mut ranges {
            let (start, shared) = (bytes.len(), range.len());
            let suffix = input.take(memchr::memchr(0, input.0).unwrap_or(usize::MAX))?;
            input.byte()?;
            let rest = bytes[previous.clone()].get(shared..);
            if rest.is_none_or(|rest| rest >= suffix) || shared + suffix.len() > name::MAX_LEN {
                return Err(Error::malformed("a name is out of order or too long"));
            }
            bytes.extend_from_within(previous.start..previous.start + shared);
            bytes.extend_from_slice(suffix);
            previous = start..bytes.len();
            range.clone_from(&previous);
        }
        Ok(Self { bytes, ranges })
    }

    pub fn len(&self) -> usize {
        self.ranges.len()
    }

    /// The bytes in all names.
    pub fn size(&self) -> usize {
        self.bytes.len()
    }

    pub fn get(&self, at: usize) -> Option<&[u8]> {
        Some(&self.bytes[self.ranges.get(at)?.clone()])
    }

    /// The position of the last name that is not after `name`.
    pub fn floor(&self, name: &[u8]) -> Option<usize> {
        let not_after = |range: &Range<usize>| self.bytes[range.clone()] <= *name;
        self.ranges.partition_point(not_after).checked_sub(1)
    }
}

/// Reads what follows `count` names in a leaf.
pub(crate) fn read_records(mut input: Cursor<'_>, count: usize) -> Result<Vec<Record>> {
    let mut records = Vec::with_capacity(count);
    for &flags in input.take(count)? {
        let number = flags & !EXECUTABLE;
        let kind = EntryKind::ALL.get(usize::from(number));
        records.push(Record {
            place: Place::default(),
            kind: *kind.ok_or_else(|| unknown("entry kind", number))?,
            size: 0,
            executable: flags & EXECUTABLE != 0,
        });
    }
    for record in &mut records {
        record.place.block = input.varint64()?.saturating_mul(2);
    }
    for record in &mut records {
        record.place.slot = input.varint()?;
    }
    for record in &mut records {
        record.size = input.varint64()?;
        if record.kind == EntryKind::Folder && record.size != 0 {
            return Err(Error::malformed("a folder's size is not 0"));
        }
    }
    input.finish()?;
    Ok(records)
}

/// Reads what follows `count` names in a branch: the offsets of its children.
pub(crate) fn read_children(mut input: Cursor<'_>, count: usize) -> Result<Vec<u64>> {
    let mut offsets = Vec::with_capacity(count);
    let mut offset = 0_u64;
    for _ in 0..count {
        offset = offset.saturating_add(input.varint64()?.saturating_mul(2));
        offsets.push(offset);
    }
    input.finish()?;
    Ok(offsets)
}
