//! The lean form of an `.irm` file: without the framing that can be worked out again.

use zerocopy::IntoBytes;

use super::block::Parts;
use crate::format::bytes::{Cursor, put_varint};
use crate::format::header::Header;
use crate::format::riff::{ChunkHeader, FileHeader};
use crate::format::{FORM, MAX_CHUNKS};
use crate::read::container::Container;
use crate::{Error, Result};

/// The size of the checksum that ends the first chunk.
const CHECKSUM: usize = size_of::<u32>();

/// The lean form of a file. It is cut where its second and third chunks start, and at the offsets `breaks`
/// in the second.
pub(crate) fn strip(file: &Container<'_>, breaks: &[usize]) -> Result<(Vec<u8>, Parts)> {
    let mut chunks: Vec<_> = file.chunks().collect();
    chunks[0].1.end -= CHECKSUM as u64;
    let mut lean = Vec::with_capacity(file.input.len() as usize);
    put_varint(&mut lean, chunks.len() as u64);
    lean.extend(chunks.iter().flat_map(|(tag, _)| tag));
    for (_, content) in &chunks[..chunks.len() - 1] {
        put_varint(&mut lean, content.end - content.start);
    }
    let mut cuts = Vec::new();
    for (at, (_, content)) in chunks.into_iter().enumerate() {
        if (1..=2).contains(&at) {
            cuts.push(lean.len());
        }
        if at == 1 {
            cuts.extend(breaks.iter().map(|offset| lean.len() + offset));
        }
        lean.extend_from_slice(&file.input.bytes(content)?);
    }
    let parts = Parts::cut(&cuts, lean.len());
    Ok((lean, parts))
}

/// The file that has this lean form.
pub(crate) fn restore(lean: &[u8]) -> Result<Vec<u8>> {
    let mut input = Cursor(lean);
    let count = input.varint()? as usize;
    if !(1..=MAX_CHUNKS).contains(&count) {
        let message = format!("a module cannot have {count} chunks");
        return Err(Error::malformed(message));
    }
    let (tags, _) = input.take(4 * count)?.as_chunks();
    let mut sizes = Vec::with_capacity(tags.len());
    for _ in 1..count {
        sizes.push(input.varint()? as usize);
    }
    let mut contents = Vec::with_capacity(tags.len());
    for size in sizes {
        contents.push(input.take(size)?);
    }
    contents.push(input.0);

    let size = |at: usize| (contents[at].len() + if at == 0 { CHECKSUM } else { 0 }) as u64;
    let spans = (0..tags.len()).map(|at| ChunkHeader::span(size(at)));
    let len = u32::try_from(FileHeader::SIZE as u64 + spans.sum::<u64>())
        .map_err(|_| Error::malformed("the module exceeds 4 GiB"))?;
    let chunk = |(at, &tag)| ChunkHeader {
        tag,
        size: (size(at) as u32).into(),
    };
    let chunks: Vec<_> = tags.iter().enumerate().map(chunk).collect();

    let mut file = Vec::with_capacity(len as usize);
    file.extend_from_slice(FileHeader::new(FORM, len).as_bytes());
    for (at, (chunk, content)) in chunks.iter().zip(&contents).enumerate() {
        file.extend_from_slice(chunk.as_bytes());
        file.extend_from_slice(content);
        if at == 0 {
            file.extend(Header::checksum(content, &chunks).to_le_bytes());
        }
        file.resize(file.len().next_multiple_of(2), 0);
    }
    Ok(file)
}
