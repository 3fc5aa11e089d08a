//! Writes entries to a folder, and never outside it.

use std::fs::File;
use std::io;
use std::path::Path;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use cap_std::fs::{Dir, Metadata, OpenOptions};
#[cfg(unix)]
use cap_std::fs::{MetadataExt, OpenOptionsExt};
use same_file::Handle;

use super::sweep::Fill;
use super::{Outcome, Pack};
#[cfg(unix)]
use crate::pack::access;
use crate::pack::{Entry, EntryKind, Progress, content, name};
use crate::{Error, Result};

impl Pack<'_> {
    /// Writes the entries with or below `names` into `folder`, or all if `names` is empty.
    ///
    /// Nothing is written outside the folder, whatever the pack's names or the links in the folder
    /// say. Each file appears whole or not at all, and replaces what had its name. It keeps
    /// the permissions of an older file, but for the executable bit.
    ///
    /// An entry that is damaged, cannot be written, or would replace the pack's own file is
    /// [lost](Outcome::lost), and the rest are still unpacked. A name that matches nothing is an
    /// error before anything is written.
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
        let swept = self.sweep(names, content::restore, &progress, |entry, fill| {
            let path = name::to_path(&entry.name)?;
            self.write(root()?, &path, entry, fill)
                .map_err(|error| match error.offset() {
                    Some(_) => error,
                    None => error.in_file(folder),
                })
        })?;
        root()?;
        Ok(self.tally(swept))
    }

    fn write(&self, root: &Dir, path: &Path, entry: &Entry, fill: Fill<'_>) -> Result<()> {
        if entry.kind() == EntryKind::Folder {
            return enter(root, path).map(drop);
        }
        let parent = path
            .parent()
            .filter(|parent| !parent.as_os_str().is_empty());
        let parent = parent.map(|parent| enter(root, parent)).transpose()?;
        let folder = parent.as_ref().unwrap_or(root);
        let name = Path::new(path.file_name().unwrap_or_default());
        let old = folder.symlink_metadata(name).ok().filter(Metadata::is_file);
        if old.is_some() && self.is_at(folder, name) {
            return Err(Error::invalid("it would replace the pack itself"));
        }

        // Renaming replaces a link that has the file's name, where writing would go through it.
        let (temporary, mut file) = create_temporary(folder, entry, old.is_some())?;
        let written = fill(&mut file).and_then(|()| {
            #[cfg(unix)]
            if let Some(old) = old {
                let mode = access::with_executable(old.mode(), entry.is_executable());
                access::grant(&file, old.uid(), old.gid(), mode)?;
            }
            drop(file);
            folder.rename(&temporary, folder, name).map_err(Error::from)
        });
        written.inspect_err(|_| _ = folder.remove_file(&temporary))
    }

    /// Whether the regular file `name` is the one that the pack is read from.
    fn is_at(&self, folder: &Dir, name: &Path) -> bool {
        self.origin.as_ref().is_some_and(|origin| {
            let found = folder.open(name).map(cap_std::fs::File::into_std);
            found
                .and_then(Handle::from_file)
                .is_ok_and(|found| found == *origin)
        })
    }
}

fn open(folder: &Path) -> Result<Dir> {
    std::fs::create_dir_all(folder)?;
    Ok(Dir::open_ambient_dir(folder, cap_std::ambient_authority())?)
}

/// Opens a folder below `root`, which is made if it is missing.
fn enter(root: &Dir, path: &Path) -> Result<Dir> {
    let opened = match root.open_dir(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            root.create_dir_all(path).and_then(|()| root.open_dir(path))
        }
        opened => opened,
    };
    opened.map_err(|error| match (error.kind(), error.raw_os_error()) {
        // This refusal is not the system's but `cap_std`'s.
        (kind @ io::ErrorKind::PermissionDenied, None) => {
            io::Error::new(kind, "a link leads outside the folder, or is absolute").into()
        }
        _ => error.into(),
    })
}

fn create_temporary(folder: &Dir, entry: &Entry, replaces: bool) -> io::Result<(String, File)> {
    static COUNT: AtomicU64 = AtomicU64::new(0);
    let mut options = OpenOptions::new();
    options.write(true).create_new(true);
    #[cfg(unix)]
    if replaces {
        options.mode(access::PRIVATE);
    } else if entry.is_executable() {
        options.mode(0o777);
    }
    #[cfg(not(unix))]
    let _ = (entry, replaces);
    loop {
        let (process, count) = (std::process::id(), COUNT.fetch_add(1, Relaxed));
        let name = format!(".irpack-{process}-{count}.tmp");
        match folder.open_with(&name, &options) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
            file => return Ok((name, file?.into_std())),
        }
    }
}
