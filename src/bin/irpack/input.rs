//! The files that a command reads.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, IsTerminal, Read, Seek};
use std::path::{Path, PathBuf};

use irpack::pack::Pack;
use irpack::{Artifact, Error, ErrorKind, Format, Limits, Result};
use same_file::Handle;

use crate::console::refusal;

/// A file named on the command line, where `-` is standard input.
#[derive(Clone, Debug)]
pub struct Input(PathBuf);

/// What an [`Input`] turned out to be.
#[derive(Debug)]
#[expect(clippy::large_enum_variant, reason = "it is never kept in bulk")]
pub enum Opened {
    Module(Artifact<'static>),
    Pack(Pack<'static>),
}

impl From<OsString> for Input {
    fn from(path: OsString) -> Self {
        Self(path.into())
    }
}

impl Input {
    /// The argument as it was given.
    pub fn argument(&self) -> &Path {
        &self.0
    }

    /// The path, unless this is standard input.
    pub fn path(&self) -> Option<&Path> {
        (self.0.as_os_str() != "-").then_some(&self.0)
    }

    /// What errors call it.
    pub fn name(&self) -> &Path {
        self.path().unwrap_or(Path::new("standard input"))
    }

    /// Whether a new file at `place` would replace it. Another hard link to a named file would not.
    pub fn is_at(&self, place: &Path) -> bool {
        match self.path() {
            Some(path) => {
                matches!((path.canonicalize(), place.canonicalize()), (Ok(a), Ok(b)) if a == b)
            }
            // Opening a pipe to learn its identity could block.
            None => {
                place.is_file()
                    && matches!((Handle::stdin(), Handle::from_path(place)), (Ok(a), Ok(b)) if a == b)
            }
        }
    }

    /// Opens it as a module of any format.
    pub fn module(&self, limits: &Limits) -> Result<Artifact<'static>> {
        match self.path() {
            Some(path) => Artifact::open_with(path, limits),
            None => Artifact::from_stream(self.stdin()?, self.name(), limits),
        }
    }

    /// Opens it as a pack.
    pub fn pack(&self, limits: &Limits) -> Result<Pack<'static>> {
        match self.path() {
            Some(path) => Pack::open_with(path, limits),
            None => match stdin_file() {
                Some(file) => Pack::from_file(file, self.name(), limits),
                None => Pack::from_stream(self.stdin()?, self.name(), limits),
            },
        }
    }

    /// Opens it as a pack or a module, whichever it is.
    pub fn open(&self, limits: &Limits) -> Result<Opened> {
        const MAGIC_BYTES: u64 = 12;

        let name = self.name();
        let named = |error| Error::from(error).in_file(name);
        let mut stream: Box<dyn Read> = match self.path() {
            Some(path) if path.is_dir() => return self.module(limits).map(Opened::Module),
            Some(path) => Box::new(File::open(path).map_err(named)?),
            None => Box::new(self.stdin()?),
        };
        let mut start = Vec::new();
        let mut magic = stream.by_ref().take(MAGIC_BYTES);
        magic.read_to_end(&mut start).map_err(named)?;
        // A regular file is opened again, to be read by need.
        let (is_file, stream) = (self.path().is_some_and(Path::is_file), start.chain(stream));
        match Format::of(&start) {
            Some(Format::Pack) if is_file => self.pack(limits).map(Opened::Pack),
            Some(Format::Pack) => Pack::from_stream(stream, name, limits).map(Opened::Pack),
            _ if is_file => self.module(limits).map(Opened::Module),
            _ => Artifact::from_stream(stream, name, limits).map(Opened::Module),
        }
    }

    /// Runs `work`, and puts its errors down to this file unless they name another. A reader names
    /// its file in its own I/O errors, so any that is left comes from the output.
    pub fn blame<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        work().map_err(|error: Error| match error.kind() {
            ErrorKind::Io => error,
            _ => error.in_file(self.name()),
        })
    }

    fn stdin(&self) -> Result<io::StdinLock<'static>> {
        if io::stdin().is_terminal() {
            let message = "found a terminal; expected a file or a pipe";
            return Err(refusal(self.name(), message));
        }
        Ok(io::stdin().lock())
    }
}

/// Standard input, if it is the whole of a regular file.
fn stdin_file() -> Option<File> {
    let mut file = Handle::stdin().ok()?.as_file().try_clone().ok()?;
    (file.metadata().ok()?.is_file() && file.stream_position().ok()? == 0).then_some(file)
}

/// Fails if standard input is named more than once, as it can be read only once.
pub fn check_stdin_once<'a>(inputs: impl IntoIterator<Item = &'a Input>) -> Result<()> {
    let mut piped = inputs.into_iter().filter(|input| input.path().is_none());
    match piped.nth(1) {
        Some(input) => Err(refusal(input.name(), "it can be read only once")),
        None => Ok(()),
    }
}
