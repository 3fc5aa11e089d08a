//! The names of entries, and how they map to paths.

use std::path::{Path, PathBuf};

use crate::{Error, Escaped, Result};

/// The most bytes in a name.
pub(super) const MAX_LEN: usize = 4096;

/// What each file or folder that a name may create counts against the limits, in bytes.
const PART_WEIGHT: u64 = 512;

/// Fails unless `name` is a relative path that stays below its start.
pub(super) fn check(name: &[u8]) -> Result<()> {
    let fault = if name.len() > MAX_LEN {
        "is longer than 4096 bytes"
    } else if name.contains(&0) {
        "holds a NUL"
    } else if parts(name).any(|part| matches!(part, b"" | b"." | b"..")) {
        "is no relative path, or has an empty, '.' or '..' part"
    } else {
        return Ok(());
    };
    Err(Error::invalid(format!("the name {fault}")))
}

/// Fails if one of the `sorted` items has a name below `name`, which is that of a file.
pub(super) fn check_not_folder<T>(
    name: &[u8],
    sorted: &[T],
    name_of: impl Fn(&T) -> &[u8],
) -> Result<()> {
    match below(name, sorted, name_of) {
        [] => Ok(()),
        _ => Err(Error::invalid("the name is both a file and a folder")),
    }
}

/// Those of the `sorted` items whose names lie below `folder`.
pub(super) fn below<'a, T>(
    folder: &[u8],
    sorted: &'a [T],
    name_of: impl Fn(&T) -> &[u8],
) -> &'a [T] {
    let prefix = [folder, b"/"].concat();
    let rest = &sorted[sorted.partition_point(|item| *name_of(item) < *prefix)..];
    &rest[..rest.partition_point(|item| name_of(item).starts_with(&prefix))]
}

/// What a name counts against the limits, in bytes.
pub(super) fn weight(name: &[u8]) -> u64 {
    name.len() as u64 + PART_WEIGHT * parts(name).count() as u64
}

fn parts(name: &[u8]) -> impl Iterator<Item = &[u8]> {
    name.split(|&byte| byte == b'/')
}

/// Makes a function that says which entry an error is about.
pub(super) fn blame(name: &[u8]) -> impl Fn(Error) -> Error {
    move |error| error.context(format_args!("entry '{}'", Escaped(name)))
}

/// The name of a relative path.
pub(super) fn of_path(path: &Path) -> Vec<u8> {
    let parts: Vec<_> = path.iter().map(|part| part.as_encoded_bytes()).collect();
    parts.join(&b'/')
}

/// The relative path of a name that passed [`check`].
pub(super) fn to_path(name: &[u8]) -> Result<PathBuf> {
    #[cfg(unix)]
    let path = Some(<std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(name));
    #[cfg(not(unix))]
    let path = str::from_utf8(name)
        .ok()
        .filter(|name| !name.contains(['\\', ':']));
    path.map(PathBuf::from)
        .ok_or_else(|| Error::invalid("the name is no path on this system"))
}
