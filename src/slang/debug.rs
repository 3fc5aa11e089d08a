//! The debug chunk `Sdeb`: its attachment, and the line table that it describes.

use super::arrays;
use super::bytes::{Cursor, Put, follow, step};
use super::container::{self, Chunk, Item, Tag, take_flat_list};
use super::{DEBUG, damaged};
use crate::ir::Loc;
use crate::lines::LineTable;
use crate::{Error, Result, Source};

pub(super) const LIST: Tag = *b"Sdeb";
const PATHS: Tag = *b"Sdst";
const LINES: Tag = *b"Sdln";
const ADJUSTED_LINES: Tag = *b"Sdal";
const FILES: Tag = *b"Sdso";

/// How many words an entry has, for a chunk that is stored as columns of differences.
fn columns(tag: Tag, len: usize) -> Option<usize> {
    let columns = match tag {
        LINES => 2,
        ADJUSTED_LINES => 4,
        FILES => 8,
        _ => return None,
    };
    (len % (4 * columns) == 4).then_some(columns)
}

/// The indices of `len` words in the order of storing: the count, then column after column.
fn by_column(len: usize, columns: usize) -> impl Iterator<Item = usize> {
    let column = move |first| (first..len).step_by(columns);
    std::iter::once(0).chain((1..=columns).flat_map(column))
}

/// The attachment for the children of `Sdeb`.
pub(super) fn pack(chunks: &[Chunk<'_>]) -> Vec<u8> {
    let mut out = Vec::new();
    for &Chunk { tag, data, .. } in chunks {
        out.extend(tag);
        let Some(columns) = columns(tag, data.len()) else {
            out.counted(data);
            continue;
        };
        out.number(data.len() as u64);
        let (words, mut previous) = (data.as_chunks().0, 0);
        for word in by_column(words.len(), columns).map(|at| u32::from_le_bytes(words[at])) {
            out.number(step(previous, word));
            previous = word;
        }
    }
    out
}

/// The children of `Sdeb`.
pub(super) struct DebugChunks(pub Vec<(Tag, Vec<u8>)>);

impl DebugChunks {
    pub fn of(source: &dyn Source) -> Result<Self> {
        Self::unpack(source.attachment(DEBUG)?.unwrap_or_default()).map_err(damaged(DEBUG))
    }

    fn unpack(bytes: &[u8]) -> Result<Self> {
        let (mut cursor, mut chunks) = (Cursor::new(bytes, 0), Vec::new());
        while !cursor.is_empty() {
            let (tag, len) = (cursor.array()?, cursor.size()?);
            let Some(columns) = columns(tag, len) else {
                chunks.push((tag, cursor.take(len)?.to_vec()));
                continue;
            };
            // Each word takes a byte at least.
            cursor.clone().take(len / 4)?;
            let (mut data, mut word) = (vec![0; len], 0);
            for at in by_column(len / 4, columns) {
                word = follow(word, cursor.number()?);
                data.set_u32(4 * at, word);
            }
            chunks.push((tag, data));
        }
        Ok(Self(chunks))
    }

    fn chunks(&self) -> Vec<Chunk<'_>> {
        let chunks = self.0.iter().map(|(tag, data)| Chunk {
            tag: *tag,
            data,
            offset: 0,
        });
        chunks.collect()
    }

    /// The paths, by index.
    pub fn paths(&self) -> Result<Vec<&[u8]>> {
        arrays::read_strings(arrays::find(&self.chunks(), PATHS)).map_err(damaged(DEBUG))
    }
}

fn line_table(chunks: &[Chunk<'_>]) -> Result<LineTable> {
    let find = |tag| arrays::find(chunks, tag);
    let paths = arrays::read_strings(find(PATHS))?;
    let lines = arrays::read::<2>(find(LINES))?;
    let adjusted = arrays::read::<4>(find(ADJUSTED_LINES))?;
    let mut table = LineTable::new();
    let files: Vec<_> = paths.iter().map(|path| table.add_file(*path)).collect();
    let mut unused = lines.len() + adjusted.len();
    arrays::visit(find(FILES), |file: [u32; 8]| {
        let [path, first, last, _, sections @ ..] = file;
        let [lines_at, line_count, adjusted_at, adjusted_count] = sections;
        let lines = section(&lines, lines_at, line_count)?;
        let adjusted = section(&adjusted, adjusted_at, adjusted_count)?;
        let shared = || Error::malformed("source files share their lines");
        unused = unused
            .checked_sub(lines.len() + adjusted.len())
            .ok_or_else(shared)?;

        let plain = lines.iter().map(|&[start, line]| (start, line, 0));
        let adjusted = adjusted
            .iter()
            .map(|&[start, _, line, path]| (start, line, path));
        for (start, line, new_path) in plain.chain(adjusted) {
            let path = if new_path == 0 { path } else { new_path };
            let missing = || Error::malformed(format!("path {path} does not exist"));
            let file = *files.get(path as usize).ok_or_else(missing)?;
            table.add_line(
                Loc(first.saturating_add(start))..=Loc(last),
                file,
                line.saturating_add(1),
            );
        }
        Ok(())
    })?;
    Ok(table)
}

fn section<T>(entries: &[T], start: u32, count: u32) -> Result<&[T]> {
    let section = entries
        .get(start as usize..)
        .and_then(|rest| rest.get(..count as usize));
    section.ok_or_else(|| Error::malformed("a source file has lines that do not exist"))
}

/// The table that turns a Slang module's locations into file, line and column.
///
/// It is empty for a module that was compiled without `-g`. No instruction is read.
pub fn lines(source: &dyn Source) -> Result<LineTable> {
    super::require_dialect(source)?;
    line_table(&DebugChunks::of(source)?.chunks()).map_err(damaged(DEBUG))
}

/// Fails where [`lines`] does for the module of a Slang `file`, but with the offset in that file.
pub(crate) fn check_lines_of_file(file: &[u8]) -> Result<()> {
    let items = container::parse(file)?;
    let start = items
        .iter()
        .position(|it| matches!(it, Item::List(LIST, _)));
    let chunks = start.and_then(|start| take_flat_list(&mut &items[start + 1..]));
    let table = line_table(&chunks.unwrap_or_default());
    table
        .map(drop)
        .map_err(|error| error.context("the debug chunk is damaged"))
}
