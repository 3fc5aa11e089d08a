//! The binary files that a command writes, which appear whole or not at all.

use std::fs::{self, File, Metadata};
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use irpack::{Error, Result};
use tempfile::NamedTempFile;

use crate::console::{self, refusal};
use crate::input::Input;

/// What an output may replace.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Replace {
    /// No file: the name was derived, not given.
    Nothing,
    /// Any file but the input.
    Older,
    /// Even the input.
    Anything,
}

impl Replace {
    /// Itself, or `Anything` under `--force`.
    pub fn unless(self, force: bool) -> Self {
        if force { Self::Anything } else { self }
    }
}

/// A place that has been checked, and that nothing has been written to yet.
#[derive(Debug)]
pub struct Output {
    name: PathBuf,
    target: Target,
}

#[derive(Debug)]
enum Target {
    Stdout,
    /// A device, a pipe or an open descriptor, which is written in place.
    Stream,
    File(Box<Destination>),
}

/// A regular file, which is written beside its place and then renamed.
#[derive(Debug)]
struct Destination {
    /// The place, behind any symbolic links.
    path: PathBuf,
    old: Option<Metadata>,
    replace: Replace,
    is_input: bool,
}

const EXISTS: &str = "the file exists; --force overwrites it";
const TERMINAL: &str = "binary data is not written to a terminal; redirect it, or use -o FILE";

impl Output {
    /// Checks that what is made of `input` may be written to `path`, where `-` is standard output.
    pub fn new(path: &Path, input: Option<&Input>, replace: Replace) -> Result<Self> {
        let target = if path.as_os_str() == "-" || path == Path::new("/dev/stdout") {
            if io::stdout().is_terminal() {
                return Err(refusal(Path::new("standard output"), TERMINAL));
            }
            Target::Stdout
        } else {
            Target::of(path, input, replace).map_err(|error| error.in_file(path))?
        };
        let name = path.to_owned();
        Ok(Self { name, target })
    }

    /// The path as it was given.
    pub fn name(&self) -> &Path {
        &self.name
    }

    /// Writes `bytes` as the whole output.
    pub fn write_all(&self, bytes: &[u8]) -> Result<()> {
        self.write(|out| Ok(out.write_all(bytes)?))
    }

    /// Leaves the writing to `save`, which makes a file appear whole at the path that it is
    /// given, with the permissions of an older one.
    pub fn delegate<T>(&self, save: impl FnOnce(&Path) -> Result<T>) -> Result<T> {
        if let Target::File(destination) = &self.target {
            return save(&destination.path);
        }
        let folder = tempfile::tempdir()?;
        let path = folder.path().join("output");
        let saved = save(&path)?;
        self.write(|out| Ok(io::copy(&mut File::open(&path)?, out).map(drop)?))?;
        Ok(saved)
    }

    /// Lets `write` make the whole output. If it fails, a file stays as it was.
    pub fn write(&self, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
        let named = |error: io::Error| match error.kind() {
            io::ErrorKind::AlreadyExists => refusal(&self.name, EXISTS),
            _ => Error::from(error).in_file(&self.name),
        };
        match &self.target {
            Target::Stdout => console::stream(io::stdout(), Path::new("standard output"), write),
            Target::Stream => {
                let stream = File::options().append(true).open(&self.name);
                let stream = stream.map_err(named)?;
                if stream.is_terminal() {
                    return Err(refusal(&self.name, TERMINAL));
                }
                console::stream(stream, &self.name, write)
            }
            Target::File(destination) => {
                let draft = destination.draft().map_err(named)?;
                console::stream(draft.as_file(), &self.name, write)?;
                destination.publish(draft).map_err(named)
            }
        }
    }
}

impl Target {
    fn of(path: &Path, input: Option<&Input>, replace: Replace) -> Result<Self> {
        let old = match fs::metadata(path) {
            Ok(old) => Some(old),
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            Err(error) => return Err(error.into()),
        };
        let is_input = old.is_some() && input.is_some_and(|input| input.is_at(path));
        match (&old, replace) {
            (Some(old), _) if old.is_dir() => {
                return Err(refusal(path, "found a directory; expected a file to write"));
            }
            (Some(_), Replace::Nothing | Replace::Older) if is_input => {
                let message = "the output is also the input; --force replaces it";
                return Err(refusal(path, message));
            }
            (Some(_), Replace::Nothing) => return Err(refusal(path, EXISTS)),
            (Some(old), _) if !old.is_file() => return Ok(Self::Stream),
            _ => {}
        }
        let path = match replace {
            Replace::Nothing => Some(path.to_owned()),
            _ => behind_links(path),
        };
        Ok(path.map_or(Self::Stream, |path| {
            Self::File(Box::new(Destination {
                path,
                old,
                replace,
                is_input,
            }))
        }))
    }
}

impl Destination {
    /// An empty file in the same folder, which is removed unless it is published.
    fn draft(&self) -> io::Result<NamedTempFile> {
        let create = |path: &Path| {
            let mut options = File::options();
            // Until it gets the old file's permissions, nobody else may open it.
            #[cfg(unix)]
            if self.old.is_some() {
                std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
            }
            options.write(true).create_new(true).open(path)
        };
        let mut builder = tempfile::Builder::new();
        builder.prefix(".irpack-").suffix(".tmp");
        builder.make_in(folder_of(&self.path), create)
    }

    fn publish(&self, draft: NamedTempFile) -> io::Result<()> {
        if let Some(old) = &self.old {
            #[cfg(unix)]
            {
                use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};
                let (file, group) = (draft.as_file(), Some(old.gid()));
                // Only some users may give a file away, and some file systems have no owners.
                _ = fchown(file, Some(old.uid()), group).or_else(|_| fchown(file, None, group));
                // Set-id bits were granted to other content.
                file.set_permissions(PermissionsExt::from_mode(old.mode() & 0o777))?;
            }
            #[cfg(not(unix))]
            draft.as_file().set_permissions(old.permissions())?;
        }
        // Any other output can be made again after a power cut.
        if self.is_input {
            draft.as_file().sync_all()?;
        }
        match self.replace {
            Replace::Nothing => draft.persist_noclobber(&self.path)?,
            _ => draft.persist(&self.path)?,
        };
        Ok(())
    }
}

fn folder_of(path: &Path) -> &Path {
    let parent = path.parent().filter(|&parent| parent != Path::new(""));
    parent.unwrap_or(Path::new("."))
}

/// Where the symbolic links at `path` lead, whether or not a file is there. `None` if they lead to
/// an open descriptor, whose holder would never see a file that is renamed into place.
fn behind_links(path: &Path) -> Option<PathBuf> {
    const MAX_LINKS: usize = 40;

    let mut path = path.to_owned();
    for _ in 0..MAX_LINKS {
        if path.starts_with("/dev/fd") || path.starts_with("/proc") {
            return None;
        }
        match path.read_link() {
            Ok(target) => path = folder_of(&path).join(target),
            Err(_) => break,
        }
    }
    Some(path)
}
