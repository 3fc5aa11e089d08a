//! Text on standard output and standard error.

use std::borrow::Cow;
use std::collections::HashSet;
use std::fmt;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use anstream::AutoStream;
use irpack::{Error, ErrorKind, Escaped, Result};

/// Lets `write` print to standard output, which is buffered. A closed pipe ends it quietly.
pub fn print(write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    // This passes the bytes on as they are, and makes a Windows console understand colours.
    let stdout = AutoStream::always_ansi(io::stdout().lock());
    stream(stdout, Path::new("standard output"), write)
}

/// Lets `write` fill `out` through a buffer. A closed pipe ends it quietly, and other errors in
/// writing are put down to `name`.
pub fn stream(
    out: impl Write,
    name: &Path,
    write: impl FnOnce(&mut dyn Write) -> Result<()>,
) -> Result<()> {
    let mut out = BufWriter::with_capacity(64 << 10, out);
    let result = write(&mut out).and_then(|()| Ok(out.flush()?));
    // Dropping the writer would flush what an error has cut short.
    drop(out.into_parts());
    match result {
        Err(error) if error.io_kind() == Some(io::ErrorKind::BrokenPipe) => Ok(()),
        Err(error) if error.kind() == ErrorKind::Io => Err(error.in_file(name)),
        result => result,
    }
}

/// Writes a line to standard error, in one piece.
pub fn note(line: impl fmt::Display) {
    // There is nowhere left to report a failure.
    _ = io::stderr().write_all(format!("{line}\n").as_bytes());
}

/// A path, safe for a terminal.
pub fn shown(path: &Path) -> Escaped<'_> {
    Escaped(path.as_os_str().as_encoded_bytes())
}

/// A number with its noun: `1 file`, `2 files`.
pub fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Says what became of `before` bytes.
pub fn savings(before: u64, after: u64) -> String {
    match before.checked_sub(after) {
        Some(saved @ 1..) => {
            let percent = 100.0 * saved as f64 / before as f64;
            format!("{before} -> {after} bytes, {saved} saved ({percent:.1}%)")
        }
        _ => format!("{before} -> {after} bytes"),
    }
}

/// An error in how the command was called, about `path`.
pub fn refusal(path: &Path, message: impl Into<Cow<'static, str>>) -> Error {
    Error::new(ErrorKind::Invalid, message).in_file(path)
}

/// Keeps a listing in proportion to its file, where many symbols share one huge name.
#[derive(Debug, Default)]
pub struct Names(HashSet<*const [u8]>);

impl Names {
    const LONG: usize = 1024;
    const START: usize = 64;

    /// The name in full, unless it is long and this very string has been listed before.
    pub fn once<'a>(&mut self, name: &'a [u8]) -> Cow<'a, [u8]> {
        if name.len() <= Self::LONG || self.0.insert(name) {
            name.into()
        } else {
            [&name[..Self::START], b"..."].concat().into()
        }
    }
}
