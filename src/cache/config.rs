//! How a cache is set up.

use std::fmt;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::local::Local;
use super::shared::Shared;
use super::{Cache, Remote};
use crate::{Codec, Error, Limits, Options, Result};

/// Who hears of trouble that no call returns.
#[derive(Clone)]
pub(super) struct Warn(pub Arc<dyn Fn(&Error) + Send + Sync>);

impl fmt::Debug for Warn {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Warn").finish_non_exhaustive()
    }
}

/// The settings of a [`Cache`].
///
/// ```
/// # let dir = tempfile::tempdir()?;
/// let cache = irpack::cache::Config::new(&dir).max_size(200 << 20).open()?;
/// assert_eq!(cache.stats()?.max_size, 200 << 20);
/// # Ok::<(), irpack::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Config {
    dir: PathBuf,
    max_size: Option<u64>,
    options: Options,
    limits: Limits,
    remote: Option<Remote>,
    warn: Warn,
}

impl Config {
    /// The bound on a cache that was never given one: 1 GiB.
    pub const DEFAULT_MAX_SIZE: u64 = 1 << 30;

    /// A local cache in `dir`, whatever the environment says.
    pub fn new(dir: impl AsRef<Path>) -> Self {
        Self {
            dir: dir.as_ref().to_owned(),
            max_size: None,
            options: Options::default().codec(Codec::Lz4),
            limits: Limits::default(),
            remote: None,
            warn: Warn(Arc::new(|error| {
                _ = writeln!(io::stderr(), "warning: {error}");
            })),
        }
    }

    /// `IRPACK_CACHE_DIR`, or else `irpack` in the platform's cache folder.
    pub fn default_dir() -> Result<PathBuf> {
        let set = std::env::var_os("IRPACK_CACHE_DIR").filter(|dir| !dir.is_empty());
        let dir = set.map(PathBuf::from);
        dir.or_else(|| Some(dirs::cache_dir()?.join("irpack")))
            .ok_or_else(|| Error::invalid("this user has no cache folder: set IRPACK_CACHE_DIR"))
    }

    /// Bounds the disk space of the entries, in bytes. The folder remembers the bound for
    /// processes that set none.
    pub fn max_size(mut self, bytes: u64) -> Self {
        self.max_size = Some(bytes.max(1));
        self
    }

    /// Sets how modules are written. The default is LZ4, which gives the fastest hits and which
    /// every build can read. Under it, SPIR-V that is nearly all code gets only the page coding.
    pub fn options(mut self, options: Options) -> Self {
        self.options = options;
        self
    }

    /// Sets the limits under which modules are read.
    pub fn limits(mut self, limits: Limits) -> Self {
        self.limits = limits;
        self
    }

    /// Sets the shared tier.
    pub fn remote(mut self, remote: impl Into<Option<Remote>>) -> Self {
        self.remote = remote.into();
        self
    }

    /// Sets who is told, once, that the remote store fails. The default is standard error.
    pub fn on_warning(mut self, warn: impl Fn(&Error) + Send + Sync + 'static) -> Self {
        self.warn = Warn(Arc::new(warn));
        self
    }

    /// Opens the cache. This neither makes its folder nor contacts the remote store.
    pub fn open(self) -> Result<Cache> {
        self.options.check()?;
        let name = |error: Error| error.in_file(&self.dir);
        let dir = std::path::absolute(&self.dir).map_err(|error| name(error.into()))?;
        if dir.metadata().is_ok_and(|found| !found.is_dir()) {
            return Err(name(Error::invalid(
                "a cache needs a folder, and this is a file",
            )));
        }
        let local = Arc::new(Local::new(&dir, self.max_size, self.limits));
        let shared = |remote| Shared::new(remote, Arc::clone(&local), self.warn);
        Ok(Cache {
            shared: self.remote.map(shared),
            local,
            options: self.options,
            dir,
        })
    }
}
