//! The crate's one error type.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::{fmt, io};

use crate::escape::Escaped;

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, for callers that react differently to different causes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The operating system refused a read or a write.
    Io,
    /// The input is in no format that was expected.
    Unrecognized,
    /// The input breaks a rule of its format.
    Malformed,
    /// Stored bytes do not match their checksum.
    Checksum,
    /// The input needs a version, codec or feature that this build lacks.
    Unsupported,
    /// The input exceeds the [`Limits`](crate::Limits) or a limit of the format.
    Limit,
    /// The module has another dialect or dialect version than the one expected.
    WrongDialect,
    /// The caller asked for something that cannot be done.
    Invalid,
    /// Nothing has the given name or index.
    NotFound,
}

/// An error, with its cause and, where known, the file and byte offset.
///
/// It displays as one line, with control characters escaped.
#[derive(Clone, Debug)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug)]
struct Details {
    kind: ErrorKind,
    message: Cow<'static, str>,
    offset: Option<u64>,
    path: Option<PathBuf>,
    io: Option<io::ErrorKind>,
}

impl Error {
    /// Makes an error that has no place yet.
    #[cold]
    pub fn new(kind: ErrorKind, message: impl Into<Cow<'static, str>>) -> Self {
        Self(Box::new(Details {
            kind,
            message: message.into(),
            offset: None,
            path: None,
            io: None,
        }))
    }

    #[cold]
    pub(crate) fn malformed(message: impl Into<Cow<'static, str>>) -> Self {
        Self::new(ErrorKind::Malformed, message)
    }

    #[cold]
    pub(crate) fn invalid(message: impl Into<Cow<'static, str>>) -> Self {
        Self::new(ErrorKind::Invalid, message)
    }

    /// Adds a byte offset, unless the error has one.
    #[must_use]
    pub fn at(mut self, offset: u64) -> Self {
        self.0.offset.get_or_insert(offset);
        self
    }

    /// Adds a file name, unless the error has one.
    #[must_use]
    pub fn in_file(mut self, path: impl AsRef<Path>) -> Self {
        self.0.path.get_or_insert_with(|| path.as_ref().to_owned());
        self
    }

    /// Says what was being worked on, in front of the cause.
    #[must_use]
    pub fn context(mut self, what: impl fmt::Display) -> Self {
        self.0.message = format!("{what}: {}", self.0.message).into();
        self
    }

    /// The class of the cause.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The operating system's reason, for an [`ErrorKind::Io`].
    pub fn io_kind(&self) -> Option<io::ErrorKind> {
        self.0.io
    }

    /// The cause, without file and offset.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// Where in the input the fault lies, in bytes from its start.
    pub fn offset(&self) -> Option<u64> {
        self.0.offset
    }

    /// The file at fault.
    pub fn path(&self) -> Option<&Path> {
        self.0.path.as_deref()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(path) = self.path() {
            write!(f, "{}: ", Escaped(path.as_os_str().as_encoded_bytes()))?;
        }
        if let Some(offset) = self.offset() {
            write!(f, "at byte {offset}: ")?;
        }
        Escaped(self.message().as_bytes()).fmt(f)
    }
}

impl std::error::Error for Error {}

impl From<io::Error> for Error {
    fn from(cause: io::Error) -> Self {
        let mut error = Self::new(ErrorKind::Io, cause.to_string());
        error.0.io = Some(cause.kind());
        error
    }
}
