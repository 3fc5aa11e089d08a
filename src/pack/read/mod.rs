//! Reads a pack by need.

mod chunks;
mod diff;
mod file;
mod index;
mod sweep;
mod unpack;

use std::borrow::Cow;
use std::fmt;
use std::fs::File;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

pub use diff::{Diff, diff};
use file::PackFile;
use index::Index;
use same_file::Handle;
pub use sweep::{Lost, Outcome};

use super::entry::{Entry, Record};
use super::{content, name};
use crate::read::input::{Input, read_all};
use crate::{Codec, Error, ErrorKind, Limits, Reader, Result};

/// An `.irpk` file, of which only what is asked for is read.
///
/// Opening reads 64 bytes. Reading an entry reads a few pages of names, which are kept, and the
/// entry's block, which is not. Threads can share a pack.
pub struct Pack<'a> {
    file: PackFile<'a>,
    index: Index,
    path: Option<PathBuf>,
    /// The regular file that holds the pack, which unpacking must not replace.
    origin: Option<Handle>,
}

impl Pack<'static> {
    /// Opens a file. It is read by position, not mapped, so no change to it can crash the reader.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::open_with(path, &Limits::default())
    }

    /// Like [`open`](Self::open), under other limits.
    pub fn open_with(path: impl AsRef<Path>, limits: &Limits) -> Result<Self> {
        let path = path.as_ref();
        let file = File::open(path).map_err(|error| Error::from(error).in_file(path))?;
        Self::from_file(file, path, limits)
    }

    /// Takes an open file, which must be at its start. Errors call it `name`.
    pub fn from_file(file: File, name: impl AsRef<Path>, limits: &Limits) -> Result<Self> {
        let name = name.as_ref();
        let origin = identify(&file).map_err(|error| error.in_file(name))?;
        let pack = Self::named(Input::file(file, limits), name, limits)?;
        Ok(Self { origin, ..pack })
    }

    /// Reads a stream to its end. Errors call it `name`.
    pub fn from_stream(stream: impl Read, name: impl AsRef<Path>, limits: &Limits) -> Result<Self> {
        let input = read_all(stream, 0, limits).map(|bytes| Input::Bytes(bytes.into()));
        Self::named(input, name.as_ref(), limits)
    }

    fn named(input: Result<Input<'static>>, path: &Path, limits: &Limits) -> Result<Self> {
        let pack = input.and_then(|input| Self::from_input(input, limits));
        let mut pack = pack.map_err(|error| error.in_file(path))?;
        pack.path = Some(path.to_owned());
        Ok(pack)
    }
}

impl<'a> Pack<'a> {
    /// Opens a file's bytes, borrowed or owned.
    pub fn new(bytes: impl Into<Cow<'a, [u8]>>) -> Result<Self> {
        Self::new_with(bytes, &Limits::default())
    }

    /// Like [`new`](Self::new), under other limits.
    pub fn new_with(bytes: impl Into<Cow<'a, [u8]>>, limits: &Limits) -> Result<Self> {
        Self::from_input(Input::Bytes(bytes.into()), limits)
    }

    fn from_input(input: Input<'a>, limits: &Limits) -> Result<Self> {
        Ok(Self {
            file: PackFile::open(input, limits)?,
            index: Index::default(),
            path: None,
            origin: None,
        })
    }

    /// How the blocks are compressed.
    pub fn codec(&self) -> Codec {
        self.file.codec
    }

    /// The major and minor version of the format.
    pub fn format_version(&self) -> [u8; 2] {
        self.file.head.version
    }

    /// The size of the pack.
    pub fn file_size(&self) -> u64 {
        self.file.input.len()
    }

    /// The summed size of the original files.
    pub fn content_size(&self) -> u64 {
        self.file.head.content_size.get()
    }

    /// The number of entries.
    pub fn len(&self) -> u64 {
        self.file.head.entries.get()
    }

    /// Whether there are no entries.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// All entries, sorted by the bytes of their names. It reads no block.
    pub fn entries(&self) -> Result<Vec<Entry>> {
        let listing = index::list(&self.file, &self.file.budget());
        let entries = listing.and_then(|listing| match listing.gaps.into_iter().next() {
            Some(gap) => Err(gap.error),
            None => Ok(listing.entries),
        });
        entries.map_err(|error| self.locate(error))
    }

    /// The entry with this name.
    ///
    /// # Errors
    ///
    /// Fails with [`ErrorKind::NotFound`] if there is none, as does all that takes a name.
    pub fn entry(&self, name: impl AsRef<[u8]>) -> Result<Entry> {
        let name = name.as_ref();
        self.with_record(name, |record| {
            let name = name.into();
            Ok(Entry { name, record })
        })
    }

    /// The file with this name, as it was packed.
    pub fn read(&self, name: impl AsRef<[u8]>) -> Result<Vec<u8>> {
        self.with_record(name.as_ref(), |record| {
            let budget = self.file.budget();
            budget.spend(record.size)?;
            let start = self.file.start(record.place.block, &budget)?;
            self.file.restore(&start, record, &budget, content::restore)
        })
    }

    /// Writes the file with this name to `out`, and tells its size.
    ///
    /// A large file that is no module passes through one block at a time, so it need not fit in
    /// memory, and `out` may have got part of it before an error.
    pub fn copy(&self, name: impl AsRef<[u8]>, mut out: impl Write) -> Result<u64> {
        self.with_record(name.as_ref(), |record| {
            let budget = self.file.budget();
            budget.spend(record.size)?;
            let start = self.file.start(record.place.block, &budget)?;
            self.file.copy(&start, record, &budget, &mut out)?;
            Ok(record.size)
        })
    }

    /// The module with this name, which must be [one](super::EntryKind::is_module). Its block is
    /// decompressed at once, and its pages are decoded by need.
    pub fn module(&self, name: impl AsRef<[u8]>) -> Result<Reader<'static>> {
        self.with_record(name.as_ref(), |record| {
            if !record.kind.is_module() {
                return Err(Error::new(ErrorKind::Unrecognized, "it is not a module"));
            }
            let budget = self.file.budget();
            let start = self.file.start(record.place.block, &budget)?;
            let item = self.file.item(&start, record.place.slot, &budget)?;
            content::open(&item, &budget).map_err(|error| start.blame(&error))
        })
    }

    /// Runs `read` on the record of `name`, and adds the pack and the name to its error.
    fn with_record<T>(&self, name: &[u8], read: impl FnOnce(Record) -> Result<T>) -> Result<T> {
        let record = self.index.find(&self.file, name);
        let result = record.and_then(|record| read(record.ok_or_else(not_found)?));
        result.map_err(|error| self.locate(name::blame(name)(error)))
    }

    /// Adds the pack's path to an error.
    fn locate(&self, error: Error) -> Error {
        match &self.path {
            Some(path) => error.in_file(path),
            None => error,
        }
    }
}

fn identify(file: &File) -> Result<Option<Handle>> {
    if !file.metadata()?.is_file() {
        return Ok(None);
    }
    Ok(Some(Handle::from_file(file.try_clone()?)?))
}

fn not_found() -> Error {
    Error::new(ErrorKind::NotFound, "the pack has no such entry")
}

impl fmt::Debug for Pack<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Pack")
            .field("path", &self.path)
            .field("codec", &self.codec())
            .field("entries", &self.len())
            .finish_non_exhaustive()
    }
}
