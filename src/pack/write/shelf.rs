//! Keeps each distinct content until the order of all is known.

use std::collections::HashMap;
use std::io::{Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use blake3::Hash;
use tempfile::SpooledTempFile;

use super::order::Sketch;
use super::{PIECE, lock};
use crate::pack::EntryKind;
use crate::pack::content::Item;
use crate::pack::format::block::Parts;
use crate::{Error, Result};

/// The bytes that stay in memory before all go to a temporary file.
const IN_MEMORY: usize = 16 << 20;

/// What is kept in memory of one content.
#[derive(Debug)]
pub(super) struct Content {
    pub kind: EntryKind,
    /// The size of the original file.
    pub size: u64,
    pub priors: u8,
    /// The size that its module has once decoded, or 0.
    pub decoded: u64,
    pub sketch: Sketch,
    /// Its item: nothing if that is empty, and several pieces if it needs several blocks.
    pub pieces: Box<[Piece]>,
    pub unparsed: Option<Error>,
}

impl Content {
    /// The size of its item.
    pub fn len(&self) -> u64 {
        let lengths = self.pieces.iter().map(|piece| piece.parts.len() as u64);
        lengths.sum()
    }
}

/// Bytes in the temporary file.
#[derive(Clone, Copy, Debug)]
pub(super) struct Piece {
    offset: u64,
    pub parts: Parts,
}

#[derive(Debug)]
pub(super) struct Shelf {
    folder: PathBuf,
    /// The size of sketches.
    buckets: usize,
    file: Mutex<SpooledTempFile>,
    contents: Mutex<HashMap<Hash, Box<Content>>>,
}

impl Shelf {
    pub fn new(folder: &Path, buckets: usize) -> Self {
        Self {
            folder: folder.to_owned(),
            buckets,
            file: Mutex::new(SpooledTempFile::new_in(IN_MEMORY, folder)),
            contents: Mutex::default(),
        }
    }

    /// Looks at the content with this key, if there is one.
    pub fn find<T>(&self, key: &Hash, look: impl FnOnce(&Content) -> T) -> Option<T> {
        lock(&self.contents).get(key).map(|content| look(content))
    }

    /// Keeps the item of a file of `size` bytes.
    pub fn put(&self, key: Hash, item: &Item, size: u64, unparsed: Option<Error>) -> Result<()> {
        let pieces = item
            .bytes
            .chunks(PIECE)
            .map(|bytes| match item.bytes.len() {
                ..=PIECE => self.append(bytes, item.parts),
                _ => self.append(bytes, Parts::whole(bytes.len())),
            });
        let sketched = match item.bytes.len() {
            ..=PIECE => &item.bytes[..],
            _ => &[],
        };
        let content = Box::new(Content {
            kind: item.kind,
            size,
            priors: item.priors,
            decoded: item.decoded,
            sketch: Sketch::of(sketched, self.buckets),
            pieces: pieces.collect::<Result<_>>()?,
            unparsed,
        });
        lock(&self.contents).insert(key, content);
        Ok(())
    }

    /// Keeps a file of several pieces as it is, and gives its key.
    pub fn put_stream(&self, mut stream: impl Read) -> Result<Hash> {
        let (mut hasher, mut pieces) = (blake3::Hasher::new(), Vec::new());
        let mut bytes = Vec::with_capacity(PIECE);
        while stream.by_ref().take(PIECE as u64).read_to_end(&mut bytes)? > 0 {
            hasher.update(&bytes);
            pieces.push(self.append(&bytes, Parts::whole(bytes.len()))?);
            bytes.clear();
        }
        let content = Box::new(Content {
            kind: EntryKind::File,
            size: hasher.count(),
            priors: 0,
            decoded: 0,
            sketch: Sketch::of(&[], self.buckets),
            pieces: pieces.into(),
            unparsed: None,
        });
        let key = hasher.finalize();
        lock(&self.contents).insert(key, content);
        Ok(key)
    }

    fn append(&self, bytes: &[u8], parts: Parts) -> Result<Piece> {
        let mut file = lock(&self.file);
        let offset = file.seek(SeekFrom::End(0));
        let offset = offset.and_then(|offset| file.write_all(bytes).map(|()| offset));
        let offset = offset.map_err(|error| self.blame(error))?;
        Ok(Piece { offset, parts })
    }

    pub fn read(&self, piece: &Piece) -> Result<Vec<u8>> {
        let mut bytes = vec![0; piece.parts.len()];
        let mut file = lock(&self.file);
        let sought = file.seek(SeekFrom::Start(piece.offset));
        let read = sought.and_then(|_| file.read_exact(&mut bytes));
        read.map_err(|error| self.blame(error))?;
        Ok(bytes)
    }

    /// Takes all contents, in no particular order.
    pub fn take_contents(&self) -> HashMap<Hash, Box<Content>> {
        std::mem::take(&mut lock(&self.contents))
    }

    fn blame(&self, error: std::io::Error) -> Error {
        let error = Error::from(error).context("temporary file");
        error.in_file(&self.folder)
    }
}
