//! What irpack's own fuzzers need to get behind checksums and compressors. It is not a stable API.

use arbitrary::Unstructured;
use fearless_simd::Level;
use zerocopy::FromBytes;

use crate::format::header::Header;
use crate::format::riff::{ChunkHeader, FileHeader};
use crate::format::section::{PageTable, Section};
use crate::format::{HEAD, checksum};
use crate::{Builder, Dialect, Limits, Module, Options, Reader};

/// The size of a checksum.
const SUM: usize = size_of::<u32>();

/// Options that code pages, but do not compress them.
pub fn uncompressed(mut options: Options) -> Options {
    options.uncompressed = true;
    options
}

/// A reader that keeps to the target's baseline. On x86-64 that is SSE2, with scalar shuffles.
pub fn scalar(reader: Reader<'_>) -> Reader<'_> {
    reader.with_level(Level::baseline())
}

/// An arbitrary module that claims to be of `dialect`, whose rules it need not follow.
pub fn module_of(dialect: Dialect, input: &mut Unstructured<'_>) -> arbitrary::Result<Module> {
    crate::arbitrary::module(input, Builder::new(dialect), None)
}

/// An arbitrary module with exactly `insts` instructions beside the root.
pub fn module_with(insts: u64, input: &mut Unstructured<'_>) -> arbitrary::Result<Module> {
    let builder = Builder::new(Dialect::new("random", 1));
    crate::arbitrary::module(input, builder, Some(insts))
}

/// Makes the size and the checksums of an `.irm` file fit its bytes, as far as these can be read.
pub fn reseal_module(file: &mut [u8], limits: &Limits) {
    let chunks = reframe(file);
    let frames: Vec<_> = chunks.iter().map(|&(_, chunk)| chunk).collect();
    let Some(&(at, head)) = chunks.first().filter(|(_, head)| head.tag == HEAD) else {
        return;
    };
    let head = at..at + head.size.get() as usize;
    let seal = |head: &mut [u8]| {
        if let Some((content, sum)) = head.split_last_chunk_mut() {
            *sum = Header::checksum(content, &frames).to_le_bytes();
        }
    };
    seal(&mut file[head.clone()]);
    if let Some(content) = resealed_header(file, limits)
        && content.len() + SUM == head.len()
    {
        file[at..][..content.len()].copy_from_slice(&content);
        seal(&mut file[head]);
    }
}

/// The header of `file`, with the checksums that its pages really have.
fn resealed_header(file: &[u8], limits: &Limits) -> Option<Vec<u8>> {
    let container = Reader::new_with(file, limits).ok()?.file;
    let (old, mut new) = (&container.header, container.header.clone());
    for section in Section::ALL {
        let (table, columns) = (&old[section], 0..section.columns(old.codec).len());
        new[section] = PageTable::new(section, old.codec);
        for page in 0..table.pages() {
            let count = |at| table.count_before(page + 1, at) - table.count_before(page, at);
            let size = |column| table.size(page..page + 1, column);
            let slice = |column| {
                let range = container.slice(section, page, column);
                &file[range.start as usize..range.end as usize]
            };
            let counts: Vec<_> = (0..section.counts()).map(count).collect();
            let sizes: Vec<_> = columns.clone().map(size).collect();
            new[section].push(&counts, &sizes, checksum(columns.clone().map(slice)))?;
        }
    }
    let mut content = Vec::new();
    new.write(&mut content);
    Some(content)
}

/// Makes the size and the checksums of a pack of one segment fit its bytes. Those of the modules
/// in it stay as they are.
#[cfg(feature = "pack")]
pub fn reseal_pack(file: &mut [u8]) {
    use crate::pack::format::{BLOCK, NAMES, frame, head::Head};

    let (chunks, len) = (reframe(file), file.len() as u64);
    let head = file.get_mut(Head::AT..Head::END).map(Head::mut_from_bytes);
    let Some(Ok(head)) = head else { return };
    head.file_size = len.into();
    *head = head.sealed();
    let salt = head.salt.get();
    for (at, chunk) in chunks {
        let content = &mut file[at..][..chunk.size.get() as usize];
        if [BLOCK, NAMES].contains(&chunk.tag)
            && let Some((frame, sum)) = content.split_last_chunk_mut()
        {
            *sum = frame::seal(salt, (at - ChunkHeader::SIZE) as u64, frame);
        }
    }
}

/// Sets the size of a RIFF file, and lists its whole chunks with the offsets of their content.
fn reframe(file: &mut [u8]) -> Vec<(usize, ChunkHeader)> {
    let len = file.len();
    if let Ok((header, _)) = FileHeader::mut_from_prefix(file) {
        header.chunk.size = ((len - ChunkHeader::SIZE) as u32).into();
    }
    let (mut chunks, mut at) = (Vec::new(), FileHeader::SIZE);
    while let Some(Ok((chunk, rest))) = file.get(at..).map(ChunkHeader::read_from_prefix)
        && chunk.size.get() as usize <= rest.len()
    {
        chunks.push((at + ChunkHeader::SIZE, chunk));
        at += ChunkHeader::span(chunk.size.get().into()) as usize;
    }
    chunks
}
