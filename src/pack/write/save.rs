//! Puts a pack in the place of a file, whole or not at all.

#[cfg(unix)]
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::{fs, io};

use super::{Report, Writer, finish};
#[cfg(unix)]
use crate::pack::access;
use crate::pack::progress::Callback;
use crate::{Error, Result};

/// Writes a pack beside `path`, and then gives it that name.
pub(super) fn save(writer: Writer, path: &Path, progress: Callback<'_>) -> Result<Report> {
    let save = || {
        let target = target(path)?;
        let mut builder = tempfile::Builder::new();
        let old = fs::metadata(&target).ok();
        #[cfg(unix)]
        builder.permissions(PermissionsExt::from_mode(match old {
            Some(_) => access::PRIVATE,
            None => 0o666,
        }));
        let mut file = builder.prefix(".irpack-").tempfile_in(parent(&target))?;
        let report = finish::write(writer, file.as_file_mut(), progress)?;
        #[cfg(unix)]
        if let Some(old) = &old {
            access::grant(file.as_file(), old.uid(), old.gid(), old.mode())?;
        }
        // A power cut must not cost both packs. A first one can be made again.
        if old.is_some() {
            file.as_file().sync_data()?;
        }
        file.persist(&target).map_err(io::Error::from)?;
        Ok(report)
    };
    save().map_err(|error: Error| error.in_file(path))
}

/// The real path of the file that writing to `path` replaces or makes.
pub(super) fn target(path: &Path) -> Result<PathBuf> {
    match (fs::metadata(path), path.file_name()) {
        (Ok(metadata), _) if metadata.is_file() => Ok(fs::canonicalize(path)?),
        (Err(_), Some(name)) => Ok(fs::canonicalize(parent(path))?.join(name)),
        _ => Err(Error::invalid(
            "a pack can only be written to a regular file",
        )),
    }
}

pub(super) fn parent(path: &Path) -> &Path {
    let parent = path
        .parent()
        .filter(|parent| !parent.as_os_str().is_empty());
    parent.unwrap_or(Path::new("."))
}
