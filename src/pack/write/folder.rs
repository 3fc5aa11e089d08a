//! Packs a folder into a file.

use std::fs::{self, File, Metadata};
use std::io::{self, Read};
#[cfg(unix)]
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use walkdir::WalkDir;

use super::save::{parent, save, target};
use super::{PIECE, Report, Writer};
use crate::pack::progress::Meter;
use crate::pack::{Progress, Stage, name};
use crate::{Error, ErrorKind, Options, Result};

/// Packs all files below `folder` into `out`, each named by its path from there.
///
/// Links are followed, empty folders and the executable bit are kept, and `out` itself is left out
/// if it lies in the folder. If anything cannot be read, the error names it and `out` stays as it was.
/// An older `out` keeps its permissions.
pub fn pack_folder(
    folder: impl AsRef<Path>,
    out: impl AsRef<Path>,
    options: &Options,
    progress: impl Fn(Progress) + Sync,
) -> Result<Report> {
    let (folder, out) = (folder.as_ref(), out.as_ref());
    let writer = Writer::new_in(parent(out), options)?;
    // Better to learn now than after the work that there is nowhere to put it.
    let target = target(out).map_err(|error| error.in_file(out))?;
    let Scan {
        files,
        empty_folders,
        skipped,
    } = scan(folder, &target)?;
    let name_of = |path: &Path| name::of_path(path.strip_prefix(folder).unwrap_or(path));
    for path in &empty_folders {
        writer.add_empty_folder(&name_of(path))?;
    }

    let total = files.iter().map(|file| file.size).sum();
    let meter = Meter::start(Stage::Reading, total, &progress);
    let add = |file: &Found| {
        let added = File::open(&file.path)
            .map_err(Error::from)
            .and_then(|opened| {
                let stream = Metered(opened, &meter);
                writer.add_file(&name_of(&file.path), stream, file.size, file.executable)
            });
        added.err().map(|error| error.in_file(&file.path))
    };
    // Large files go one at a time, so that memory does not grow with the number of cores.
    let (small, large): (Vec<_>, Vec<_>) =
        files.iter().partition(|file| file.size <= 2 * PIECE as u64);
    let failure = small.into_par_iter().find_map_first(add);
    if let Some(error) = failure.or_else(|| large.into_iter().find_map(add)) {
        return Err(error);
    }
    drop(files);
    let report = save(writer, out, &progress)?;
    Ok(Report { skipped, ..report })
}

/// What is in a folder.
#[derive(Default)]
struct Scan {
    files: Vec<Found>,
    empty_folders: Vec<PathBuf>,
    skipped: Vec<PathBuf>,
}

struct Found {
    path: PathBuf,
    size: u64,
    executable: bool,
}

/// Lists all below `folder` but the file whose real path is `target`.
fn scan(folder: &Path, target: &Path) -> Result<Scan> {
    let mut scan = Scan::default();
    for entry in WalkDir::new(folder).follow_links(true).sort_by_file_name() {
        let entry = entry.map_err(|error| unreadable(error, folder))?;
        let (path, kind) = (entry.path(), entry.file_type());
        if entry.depth() == 0 {
            if !kind.is_dir() {
                let message = "found a file; expected a directory";
                return Err(Error::new(ErrorKind::Unrecognized, message).in_file(folder));
            }
            continue;
        }
        let may_be_target = entry.path_is_symlink() || path.file_name() == target.file_name();
        if may_be_target && fs::canonicalize(path).is_ok_and(|real| real == target) {
            continue;
        }
        if !kind.is_dir() && !kind.is_file() {
            scan.skipped.push(entry.into_path());
            continue;
        }
        (scan.empty_folders).pop_if(|last| Some(&**last) == path.parent());
        if kind.is_dir() {
            scan.empty_folders.push(entry.into_path());
        } else {
            let metadata = entry
                .metadata()
                .map_err(|error| unreadable(error, folder))?;
            scan.files.push(Found {
                path: entry.into_path(),
                size: metadata.len(),
                executable: is_executable(&metadata),
            });
        }
    }
    Ok(scan)
}

fn unreadable(error: walkdir::Error, folder: &Path) -> Error {
    let path = error.path().unwrap_or(folder).to_owned();
    let looping = || Error::invalid("the link leads to a folder that holds it");
    let error = error.into_io_error().map_or_else(looping, Error::from);
    error.in_file(path)
}

#[cfg(unix)]
fn is_executable(metadata: &Metadata) -> bool {
    metadata.mode() & 0o100 != 0
}

#[cfg(not(unix))]
fn is_executable(_: &Metadata) -> bool {
    false
}

/// A file that reports how much of it has been read.
struct Metered<'a>(File, &'a Meter<'a>);

impl Read for Metered<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.0.read(buffer)?;
        if count > 0 {
            self.1.advance(count as u64);
        }
        Ok(count)
    }
}
