//! Writes a pack.

mod finish;
mod folder;
mod order;
mod output;
mod save;
mod shelf;

use std::fmt;
use std::io::{Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

pub use folder::pack_folder;
use shelf::{Content, Shelf};

use super::content::{self, Item};
use super::{PIECE, name};
use crate::{Error, ErrorKind, Format, Module, Options, Result, sniff};

/// The largest module that is coded, which takes several times its size in memory.
const MAX_MODULE: usize = 128 << 20;

/// What went into a pack.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Report {
    /// The number of files.
    pub files: u64,
    /// How many of them are modules.
    pub modules: u64,
    /// How many of them repeat the content of another, and so take no room.
    pub duplicates: u64,
    /// The summed size of the files.
    pub content_size: u64,
    /// The size of the pack.
    pub file_size: u64,
    /// The files that look like modules but are stored as they are, sorted by name.
    pub unparsed: Vec<Unparsed>,
    /// What [`pack_folder`] left out for being neither file nor folder, such as a socket.
    pub skipped: Vec<PathBuf>,
}

/// A file that is named or starts like a module, but does not parse as one.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Unparsed {
    /// The name of its entry.
    pub name: Vec<u8>,
    /// Why it does not parse.
    pub cause: Error,
}

/// Collects files, and then writes them as a pack.
///
/// Threads can share a writer. The pack depends only on the names, contents and options, not on the
/// order of the calls. Contents wait in a temporary file, and memory holds only a few hundred bytes
/// for each entry.
pub struct Writer {
    options: Options,
    shelf: Shelf,
    names: Mutex<Vec<Named>>,
}

/// An entry whose place is not known yet.
#[derive(Debug)]
struct Named {
    name: Vec<u8>,
    /// The hash of its file, or `None` for an empty folder.
    key: Option<blake3::Hash>,
    executable: bool,
    unparsed: Option<Error>,
}

impl Writer {
    /// Starts a pack. From level 16 on, and with the codec `max`, its blocks are larger, and so one entry is slower to read.
    pub fn new(options: &Options) -> Result<Self> {
        Self::new_in(std::env::temp_dir(), options)
    }

    /// Like [`new`](Self::new), with the temporary file in `folder`.
    pub fn new_in(folder: impl AsRef<Path>, options: &Options) -> Result<Self> {
        options.check()?;
        Ok(Self {
            options: *options,
            shelf: Shelf::new(folder.as_ref(), order::Capacity::of(options).buckets),
            names: Mutex::default(),
        })
    }

    /// Adds a file. Its name is a relative path with `/` between parts, none of them `.` or `..`.
    pub fn add(&self, name: impl AsRef<[u8]>, file: &[u8]) -> Result<()> {
        self.add_from(name, file)
    }

    /// Like [`add`](Self::add), for a file of any size that `stream` gives.
    pub fn add_from(&self, name: impl AsRef<[u8]>, stream: impl Read) -> Result<()> {
        self.add_file(name.as_ref(), stream, 0, false)
    }

    /// Adds a module of any dialect, which comes back as an `.irm` file.
    ///
    /// Unlike an `.irm` file that is already compressed, it shares what it has in common with others.
    pub fn add_module(&self, name: impl AsRef<[u8]>, module: &Module) -> Result<()> {
        self.add(name, &content::lay_out(module, &self.options)?.to_vec()?)
    }

    /// Writes the pack at the position of `out`.
    ///
    /// # Errors
    ///
    /// Fails if a name was added twice, or is both a file and a folder.
    pub fn finish(self, out: impl Write + Seek) -> Result<Report> {
        finish::write(self, out, &|_| {})
    }

    /// Writes the pack to `path`, which gets the whole of it or stays as it was. An older file
    /// keeps its permissions.
    pub fn save(self, path: impl AsRef<Path>) -> Result<Report> {
        save::save(self, path.as_ref(), &|_| {})
    }

    /// `size` is a hint.
    fn add_file(
        &self,
        name: &[u8],
        mut stream: impl Read,
        size: u64,
        executable: bool,
    ) -> Result<()> {
        name::check(name).map_err(name::blame(name))?;
        let mut start = Vec::with_capacity(size.min(PIECE as u64) as usize + 1);
        (stream.by_ref().take(PIECE as u64 + 1)).read_to_end(&mut start)?;
        let format = Format::of(&start).filter(|&format| format != Format::Pack);
        let most = if format.is_some() { MAX_MODULE } else { PIECE };
        if start.len() > PIECE {
            let more = (most + 1 - start.len()) as u64;
            stream.by_ref().take(more).read_to_end(&mut start)?;
        }
        let misnamed = (format.is_none() && is_named_as_module(name))
            .then(|| sniff::unexpected(&start, "a SPIR-V, Slang or irpack module"));

        let (key, unparsed) = if start.len() > most {
            let too_large = format.map(|_| Error::new(ErrorKind::Limit, "it exceeds 128 MiB"));
            (self.shelf.put_stream(start.chain(stream))?, too_large)
        } else {
            self.put(start, format)?
        };
        lock(&self.names).push(Named {
            name: name.into(),
            key: Some(key),
            executable,
            unparsed: unparsed.or(misnamed),
        });
        Ok(())
    }

    /// Shelves a file unless its like is there. Also tells why it is not stored as a module.
    fn put(&self, file: Vec<u8>, format: Option<Format>) -> Result<(blake3::Hash, Option<Error>)> {
        let (key, size) = (blake3::hash(&file), file.len() as u64);
        if let Some(unparsed) = self.shelf.find(&key, |content| content.unparsed.clone()) {
            return Ok((key, unparsed));
        }
        let (item, unparsed) = match format.map(|format| Item::module(format, &file, &self.options))
        {
            Some(Ok(item)) => (item, None),
            failed => (Item::plain(file), failed.and_then(Result::err)),
        };
        self.shelf.put(key, &item, size, unparsed.clone())?;
        Ok((key, unparsed))
    }

    fn add_empty_folder(&self, name: &[u8]) -> Result<()> {
        name::check(name).map_err(name::blame(name))?;
        lock(&self.names).push(Named {
            name: name.into(),
            key: None,
            executable: false,
            unparsed: None,
        });
        Ok(())
    }
}

impl fmt::Debug for Writer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Writer")
            .field("options", &self.options)
            .field("entries", &lock(&self.names).len())
            .finish_non_exhaustive()
    }
}

fn is_named_as_module(name: &[u8]) -> bool {
    let extensions = [&b".spv"[..], b".slang-module", b".irm"];
    extensions.iter().any(|extension| name.ends_with(extension))
}

/// What these locks guard stays sound if a thread panics.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
