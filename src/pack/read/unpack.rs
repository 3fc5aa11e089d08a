//! Writes entries to a folder, and never outside it.

use std::io;
use std::path::Path;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use cap_std::fs::{Dir, File, OpenOptions};

use super::sweep::Fill;
use super::{Outcome, Pack};
use crate::pack::{Entry, EntryKind, Progress, name};
use crate::{Error, Result};

impl Pack<'_> {
    /// Writes the entries with or below `names` into `folder`, or all if `names` is empty.
    ///
    /// Nothing is written outside the folder, whatever the pack's names or the links in the folder
    /// say. Each file appears whole or not at all, and replaces what had its name. An entry that is
    /// damaged or cannot be written is [lost](Outcome::lost), and the rest are still unpacked. A
    /// name that matches nothing is an error before anything is written.
    pub fn unpack(
        &self,
        folder: impl AsRef<Path>,
        names: &[&[u8]],
        progress: impl Fn(Progress) + Sync,
    ) -> Result<Outcome> {
        let folder = folder.as_ref();
        // Made on first use, so that a pack that is refused leaves nothing behind.
        let root = OnceLock::new();
        let root = || {
            let root = root.get_or_init(|| open(folder)).as_ref();
            root.map_err(|error| error.clone().in_file(folder))
        };
        let swept = self.sweep(names, &progress, |entry, fill| {
            let path = name::to_path(&entry.name)?;
            write(root()?, &path, entry, fill).map_err(|error| match error.offset() {
                Some(_) => error,
                None => error.in_file(folder),
            })
        })?;
        root()?;
        Ok(self.tally(swept))
    }
}

fn open(folder: &Path) -> Result<Dir> {
    std::fs::create_dir_all(folder)?;
    Ok(Dir::open_ambient_dir(folder, cap_std::ambient_authority())?)
}

fn write(root: &Dir, path: &Path, entry: &Entry, fill: Fill<'_>) -> Result<()> {
    if entry.kind() == EntryKind::Folder {
        return Ok(enter(root, path).map(drop)?);
    }
    let parent = path
        .parent()
        .filter(|parent| !parent.as_os_str().is_empty());
    let parent = parent.map(|parent| enter(root, parent)).transpose()?;
    let folder = parent.as_ref().unwrap_or(root);
    let name = path.file_name().unwrap_or_default();

    // Renaming replaces a link that has the file's name, where writing would go through it.
    let (temporary, mut file) = create_temporary(folder, entry)?;
    let written = fill(&mut file).and_then(|()| {
        drop(file);
        folder.rename(&temporary, folder, name).map_err(Error::from)
    });
    written.inspect_err(|_| _ = folder.remove_file(&temporary))
}

/// Opens a folder below `root`, which is made if it is missing.
fn enter(root: &Dir, path: &Path) -> io::Result<Dir> {
    match root.open_dir(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            root.create_dir_all(path)?;
            root.open_dir(path)
        }
        opened => opened,
    }
}

fn create_temporary(folder: &Dir, entry: &Entry) -> io::Result<(String, File)> {
    static COUNT: AtomicU64 = AtomicU64::new(0);
    let mut options = OpenOptions::new();
    options.write(true).create_new(true);
    #[cfg(unix)]
    if entry.is_executable() {
        cap_std::fs::OpenOptionsExt::mode(&mut options, 0o777);
    }
    #[cfg(not(unix))]
    let _ = entry;
    loop {
        let (process, count) = (std::process::id(), COUNT.fetch_add(1, Relaxed));
        let name = format!(".irpack-{process}-{count}.tmp");
        match folder.open_with(&name, &options) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
            file => return Ok((name, file?)),
        }
    }
}
