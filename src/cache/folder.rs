//! Where a cache's files lie, and which files are its own.

use std::fs::{self, DirBuilder};
use std::io::{self, ErrorKind::NotFound};
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use super::Key;
use super::frame::FOLDER;

/// The disk space that a file of `len` bytes is taken to need.
pub(super) fn space(len: u64) -> u64 {
    len.max(1).next_multiple_of(4096)
}

/// A time as the index holds it, which is never 0.
pub(super) fn stamp(time: SystemTime) -> u64 {
    let since = time.duration_since(UNIX_EPOCH).unwrap_or_default();
    since.as_nanos().clamp(1, u64::MAX.into()) as u64
}

/// An entry's file, as a listing shows it.
pub(super) struct Listed {
    pub path: PathBuf,
    pub space: u64,
    pub used: u64,
}

/// This version's folder inside the one that the user named.
#[derive(Debug)]
pub(super) struct Folder(PathBuf);

impl Folder {
    pub fn new(dir: &Path) -> Self {
        Self(dir.join(FOLDER))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// Makes the folder, for its owner alone.
    pub fn create(&self) -> io::Result<()> {
        let mut builder = DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(&self.0)
    }

    pub fn index(&self) -> PathBuf {
        self.0.join("index")
    }

    /// Where the holder of the lock writes an entry before it is published.
    pub fn incoming(&self) -> PathBuf {
        self.0.join("incoming")
    }

    pub fn shard(&self, shard: usize) -> PathBuf {
        self.0.join(format!("{shard:02x}"))
    }

    pub fn entry(&self, key: &Key) -> PathBuf {
        let name = key.hex();
        let mut path = PathBuf::with_capacity(self.0.as_os_str().len() + name.len() + 4);
        path.extend([&self.0, Path::new(&name[..2]), Path::new(&*name)]);
        path
    }

    /// The entries of a shard, least recently used first. Links are not followed, and a file is
    /// an entry only if it has the name of one.
    pub fn list(&self, shard: usize) -> io::Result<Vec<Listed>> {
        let path = self.shard(shard);
        let mut entries = Vec::new();
        if !present(fs::symlink_metadata(&path))?.is_some_and(|found| found.is_dir()) {
            return Ok(entries);
        }
        for file in present(fs::read_dir(path))?.into_iter().flatten() {
            let file = file?;
            let key = blake3::Hash::from_hex(file.file_name().as_encoded_bytes());
            let path = key.ok().map(|key| self.entry(&Key(key.into())));
            if let Some(path) = path.filter(|path| *path == file.path())
                && let Some(metadata) = present(file.metadata())?.filter(fs::Metadata::is_file)
            {
                entries.push(Listed {
                    path,
                    space: space(metadata.len()),
                    used: stamp(metadata.modified()?),
                });
            }
        }
        entries.sort_unstable_by_key(|entry| entry.used);
        Ok(entries)
    }
}

/// Turns the error that a file is not there into `None`.
pub(super) fn present<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == NotFound => Ok(None),
        result => result.map(Some),
    }
}
