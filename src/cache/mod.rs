//! Keeps compiled modules between builds, on the local disk and in a shared store.
//!
//! ```
//! use irpack::cache::{Config, Key, Origin};
//! use irpack::{Builder, Dialect, Module, Op, Operand};
//!
//! fn compile(source: &str) -> irpack::Result<Module> {
//!     let mut builder = Builder::new(Dialect::new("calc", 1));
//!     builder.add(Builder::ROOT, Op(7), None, &[Operand::I64(source.len() as i64)]);
//!     builder.finish()
//! }
//!
//! # let dir = tempfile::tempdir()?;
//! let cache = Config::new(&dir).open()?;
//! let source = "6 * 7";
//! let key = Key::builder("calc", "1.0").option("-O2").input(source).finish();
//!
//! let first = cache.get_or_insert_with(&key, || compile(source))?;
//! let second = cache.get_or_insert_with(&key, || compile(source))?;
//! assert_eq!([first.origin(), second.origin()], [Origin::Built, Origin::Local]);
//! assert_eq!(second.load()?, compile(source)?);
//! # Ok::<(), irpack::Error>(())
//! ```
//!
//! [`Cache::open`] and [`Cache::open_default`] follow the user's environment; [`Config`] sets
//! everything by hand. `spec/cache.md` defines keys, entries and the folder.

mod config;
mod entry;
mod folder;
mod frame;
mod index;
mod key;
mod local;
mod remote;
#[cfg_attr(not(feature = "s3"), path = "no_s3.rs")]
mod s3;
mod shared;
mod stats;
mod update;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use config::Config;
pub use entry::{Entry, Origin};
use frame::{Frame, Given};
pub use key::{Key, KeyBuilder};
use local::{Local, Reading};
pub use remote::Remote;
use shared::Shared;
pub use stats::{Event, Stats, Usage};

use crate::{Artifact, Codec, Error, Module, Options, Reader, Result};

/// A bounded store of modules, which any number of threads and processes can use at once.
///
/// A lookup cannot fail: whatever goes wrong is a miss, counted with its cause in the [`Stats`].
/// The counts reach the disk with each write, and when the cache is dropped.
#[derive(Debug)]
pub struct Cache {
    dir: PathBuf,
    local: Arc<Local>,
    shared: Option<Shared>,
    options: Options,
}

impl Cache {
    /// Opens the cache in `dir`, with the [remote store of the environment](Remote::from_env).
    pub fn open(dir: impl AsRef<Path>) -> Result<Self> {
        Config::new(dir).remote(Remote::from_env()?).open()
    }

    /// Like [`open`](Self::open), in the [user's own folder](Config::default_dir).
    pub fn open_default() -> Result<Self> {
        Self::open(Config::default_dir()?)
    }

    /// The folder that it was opened in.
    pub fn dir(&self) -> &Path {
        &self.dir
    }

    /// Looks on the local disk, and then in the remote store.
    pub fn get(&self, key: &Key) -> Option<Entry> {
        self.look_up(key, Reading::ByNeed)
    }

    /// The [original bytes](Entry::original) of an entry. It is checked whole first, so any damage
    /// is a miss; an error means that this build cannot export the module.
    pub fn get_file(&self, key: &Key) -> Result<Option<Vec<u8>>> {
        let mut bytes = Vec::new();
        Ok(self.get_file_into(key, &mut bytes)?.then_some(bytes))
    }

    /// Like [`get_file`](Self::get_file), in place of what `bytes` held, and tells whether it was
    /// a hit. Reusing one buffer saves time over many lookups.
    pub fn get_file_into(&self, key: &Key, bytes: &mut Vec<u8>) -> Result<bool> {
        let Some(entry) = self.look_up(key, Reading::Whole) else {
            bytes.clear();
            return Ok(false);
        };
        entry.original_into(bytes).map(|()| true)
    }

    /// Writes a module as the cache stores it.
    fn encode(&self, module: &Module) -> Result<Vec<u8>> {
        let mut options = self.options;
        // Without source text, LZ4 saves a third of SPIR-V's pages, and a hit is a tenth slower.
        let is_code = module.tables.pools.string_bytes.len() < module.size_in_bytes() / 8;
        options.uncompressed = options.codec == Codec::Lz4 && module.tables.has_ids() && is_code;
        crate::to_vec(module, &options)
    }

    fn look_up(&self, key: &Key, reading: Reading) -> Option<Entry> {
        let tally = &self.local.tally;
        let local_cause = match self.local.get(key, reading) {
            Ok(entry) => {
                tally.add(Event::LocalHit);
                return Some(entry);
            }
            Err(cause) => cause,
        };
        let (entry, event) = match self.shared.as_ref().map(|shared| shared.get(key)) {
            Some(Ok(entry)) => (Some(entry), Event::RemoteHit),
            Some(Err(cause)) if local_cause == Event::Absent => (None, cause),
            _ => (None, local_cause),
        };
        tally.add(event);
        entry
    }

    /// Stores `module` in place of whatever `key` had.
    ///
    /// # Errors
    ///
    /// Fails if the local disk does not get it. A remote store's failure is only counted and
    /// [reported](Config::on_warning).
    pub fn put(&self, key: &Key, module: &Module) -> Result<()> {
        self.store(key, Given::Irm, &self.encode(module)?)
    }

    /// Like [`put`](Self::put), for the bytes of a SPIR-V, Slang or `.irm` file.
    /// [`Entry::original`] gives them back.
    pub fn put_file(&self, key: &Key, file: &[u8]) -> Result<()> {
        self.put_artifact(key, &Artifact::new_with(file, &self.local.limits)?)
    }

    /// Like [`put_file`](Self::put_file), for a file that is open.
    pub fn put_artifact(&self, key: &Key, artifact: &Artifact<'_>) -> Result<()> {
        if let Some(reader) = artifact.reader() {
            let irm = reader.file.input.bytes(0..reader.file_size())?;
            let checked = Reader::new_with(&*irm, &self.local.limits).and_then(|it| it.verify());
            checked.map_err(|error| reader.file.name(error))?;
            return self.store(key, Given::Irm, &irm);
        }
        let irm = self.encode(&*artifact.module()?)?;
        self.store(key, Given::Foreign, &irm)
    }

    /// The entry of `key`, which `build` makes on a miss. A cache that cannot be written to does
    /// not make this fail.
    ///
    /// No lock is held meanwhile, so processes that miss at once each build.
    pub fn get_or_insert_with<E: From<Error>>(
        &self,
        key: &Key,
        build: impl FnOnce() -> Result<Module, E>,
    ) -> Result<Entry, E> {
        if let Some(entry) = self.get(key) {
            return Ok(entry);
        }
        let irm = self.encode(&build()?)?;
        let frame = Frame::new(key, Given::Irm, &irm)?;
        _ = self.publish(&frame, &irm);
        Ok(Entry::new(frame, irm, Origin::Built, &self.local.limits)?)
    }

    /// Lists the entries, and reads the counts.
    pub fn stats(&self) -> Result<Stats> {
        let mut stats = self.local.stats()?;
        stats.remote_problem = self.shared.as_ref().and_then(Shared::problem);
        Ok(stats)
    }

    /// Removes the least recently used entries until the rest take at most `max_size` bytes, or
    /// fit the cache's bound. It tells what it removed.
    ///
    /// A cache keeps within its bound without this.
    pub fn gc(&self, max_size: Option<u64>) -> Result<Usage> {
        self.local.trim(max_size)
    }

    /// Removes every local entry and resets the counts. It tells what it removed.
    pub fn clear(&self) -> Result<Usage> {
        self.local.clear()
    }

    fn store(&self, key: &Key, given: Given, irm: &[u8]) -> Result<()> {
        self.publish(&Frame::new(key, given, irm)?, irm)
    }

    fn publish(&self, frame: &Frame, irm: &[u8]) -> Result<()> {
        let stored = self.local.put(frame, irm);
        if let Some(shared) = &self.shared {
            shared.put(frame, irm);
        }
        stored
    }
}
