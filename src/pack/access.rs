//! Hands the owner and permissions of a file on to the one that replaces it.

use std::fs::{File, Permissions};
use std::io;
use std::os::unix::fs::{PermissionsExt, fchown};

/// The mode of a file that waits for another's permissions: until then, nobody else may open it.
pub(super) const PRIVATE: u32 = 0o600;

/// Set-id bits are left out, as they were granted to other content.
pub(super) fn grant(file: &File, user: u32, group: u32, mode: u32) -> io::Result<()> {
    // Only some users may give a file away, and some file systems have no owners.
    _ = fchown(file, Some(user), Some(group)).or_else(|_| fchown(file, None, Some(group)));
    file.set_permissions(Permissions::from_mode(mode & 0o777))
}

/// `mode`, changed only if it disagrees with `executable`. Whoever may read may then run.
pub(super) fn with_executable(mode: u32, executable: bool) -> u32 {
    match (mode & 0o100 != 0, executable) {
        (false, true) => mode | 0o100 | (mode & 0o044) >> 2,
        (true, false) => mode & !0o111,
        _ => mode,
    }
}
