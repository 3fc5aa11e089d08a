//! The counted arrays of table IR and of the debug chunk: plain, "lite", and tables of strings.

use super::bytes::{Cursor, Put, malformed};
use super::container::{Chunk, Tag, Writer};
use crate::{Error, ErrorKind, Result};

/// The lite code has values below this in one byte.
const LITE_ONE_BYTE: u32 = 185;
/// Slang's writer leaves the two-byte form after this value, though the form could reach further.
const LITE_TWO_BYTES: u32 = 16_250;
/// A first byte above this says how many bytes follow.
const LITE_COUNTED: u32 = 248;

/// The tag of an array's lite form.
pub(super) fn lite_tag(mut tag: Tag) -> Tag {
    tag[0] = b's';
    tag
}

/// The first of `chunks` that holds the array `tag`, in either form.
pub(super) fn find<'a>(chunks: &[Chunk<'a>], tag: Tag) -> Option<Chunk<'a>> {
    let holds = |chunk: &&Chunk<'_>| chunk.tag == tag || chunk.tag == lite_tag(tag);
    chunks.iter().find(holds).copied()
}

#[inline]
pub(super) fn read_lite(cursor: &mut Cursor<'_>) -> Result<u32> {
    Ok(match u32::from(cursor.u8()?) {
        first @ ..LITE_ONE_BYTE => first,
        first @ ..=LITE_COUNTED => {
            LITE_ONE_BYTE + ((first - LITE_ONE_BYTE) << 8) + u32::from(cursor.u8()?)
        }
        first @ ..=252 => {
            let bytes = cursor.take((first - LITE_COUNTED) as usize)?;
            bytes
                .iter()
                .rfold(0, |value, &byte| value << 8 | u32::from(byte))
        }
        _ => {
            return Err(malformed(
                cursor.offset() - 1,
                "a lite number exceeds 32 bits",
            ));
        }
    })
}

#[inline]
pub(super) fn write_lite(out: &mut Vec<u8>, value: u32) {
    if value < LITE_ONE_BYTE {
        out.push(value as u8);
    } else if value <= LITE_TWO_BYTES {
        let [low, high, ..] = (value - LITE_ONE_BYTE).to_le_bytes();
        out.extend([LITE_ONE_BYTE as u8 + high, low]);
    } else {
        let len = value.ilog2() / 8 + 1;
        out.push((LITE_COUNTED + len) as u8);
        out.extend_from_slice(&value.to_le_bytes()[..len as usize]);
    }
}

/// The start of an array, whose count has been checked against the chunk's size.
pub(super) struct Array<'a> {
    pub count: usize,
    pub lite: bool,
    pub entries: Cursor<'a>,
}

impl<'a> Array<'a> {
    /// An entry takes `plain_bytes`, or in the lite form at least `lite_bytes`.
    pub fn open(chunk: Chunk<'a>, plain_bytes: usize, lite_bytes: usize) -> Result<Self> {
        let (mut entries, lite) = (chunk.cursor(), chunk.tag[0] == b's');
        let count = entries.u32()? as usize;
        if lite {
            entries.u32()?;
        }
        let room = entries.rest().len() / if lite { lite_bytes } else { plain_bytes };
        if count > room {
            let tag = chunk.tag.escape_ascii();
            let message = format!("chunk '{tag}' claims {count} entries, but has room for {room}");
            return Err(malformed(chunk.offset, message));
        }
        Ok(Self {
            count,
            lite,
            entries,
        })
    }
}

/// Gives each entry of `N` words to `visit`, whose errors get the entry's offset.
pub(super) fn visit<const N: usize>(
    chunk: Option<Chunk<'_>>,
    mut visit: impl FnMut([u32; N]) -> Result<()>,
) -> Result<()> {
    let Some(chunk) = chunk else { return Ok(()) };
    let Array {
        count,
        lite,
        mut entries,
    } = Array::open(chunk, 4 * N, N)?;
    for _ in 0..count {
        let (offset, mut entry) = (entries.offset(), [0; N]);
        for word in &mut entry {
            *word = if lite {
                read_lite(&mut entries)?
            } else {
                entries.u32()?
            };
        }
        visit(entry).map_err(|error| error.at(offset as u64))?;
    }
    Ok(())
}

pub(super) fn read<const N: usize>(chunk: Option<Chunk<'_>>) -> Result<Vec<[u32; N]>> {
    let mut entries = Vec::new();
    visit(chunk, |entry| {
        entries.push(entry);
        Ok(())
    })?;
    Ok(entries)
}

/// Writes an array, unless it is empty.
pub(super) fn write<const N: usize>(
    writer: &mut Writer,
    tag: Tag,
    lite: bool,
    entries: &[[u32; N]],
) -> Result<()> {
    if entries.is_empty() {
        return Ok(());
    }
    let words = entries.as_flattened();
    writer.chunk(if lite { lite_tag(tag) } else { tag }, |out| {
        out.u32(entries.len() as u32);
        if lite {
            out.u32(words.len() as u32);
            words.iter().for_each(|&word| write_lite(out, word));
        } else {
            out.extend(words.iter().flat_map(|word| word.to_le_bytes()));
        }
        Ok(())
    })
}

/// The strings of a table, by index. The first two, "none" and the empty string, are not stored.
pub(super) fn read_strings(chunk: Option<Chunk<'_>>) -> Result<Vec<&[u8]>> {
    let mut strings = vec![&[][..]; 2];
    let Some(chunk) = chunk else {
        return Ok(strings);
    };
    let Array { count, entries, .. } = Array::open(chunk, 1, 1)?;
    let mut cursor = Cursor::new(&entries.rest()[..count], entries.offset());
    while !cursor.is_empty() {
        // The length has UTF-8's bit pattern, but may be a surrogate or lie past U+10FFFF.
        let first = cursor.u8()?;
        let len = match first.leading_ones() {
            0 => first.into(),
            bytes @ 2..=4 => {
                let rest = cursor.take(bytes as usize - 1)?.iter();
                let high = usize::from(first & 0x7f >> bytes);
                rest.fold(high, |len, &byte| len << 6 | usize::from(byte & 0x3f))
            }
            _ => {
                return Err(malformed(
                    cursor.offset() - 1,
                    "a string has no valid length",
                ));
            }
        };
        strings.push(
            cursor
                .take(len)
                .map_err(|error| error.context("a string is cut short"))?,
        );
    }
    Ok(strings)
}

pub(super) fn write_string(out: &mut Vec<u8>, string: &[u8]) -> Result<()> {
    let len = string.len();
    let (marker, more) = match len {
        0..0x80 => (0, 0),
        0x80..0x800 => (0xc0, 1),
        0x800..0x1_0000 => (0xe0, 2),
        0x1_0000..0x20_0000 => (0xf0, 3),
        _ => {
            let message = format!("table IR holds strings below 2 MiB, and one has {len} bytes");
            return Err(Error::new(ErrorKind::Limit, message));
        }
    };
    out.push(marker | (len >> (6 * more)) as u8);
    out.extend(
        (0..more)
            .rev()
            .map(|at| 0x80 | (len >> (6 * at)) as u8 & 0x3f),
    );
    out.extend_from_slice(string);
    Ok(())
}
