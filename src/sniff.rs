//! Tells formats by their content.

use std::fmt;

use crate::{Error, ErrorKind};

/// A file format that irpack reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// One module in irpack's own format, `.irm`.
    Irm,
    /// Many named files in irpack's own format, `.irpk`.
    Pack,
    /// A SPIR-V binary in either byte order.
    Spirv,
    /// A Slang module of any release.
    Slang,
}

impl Format {
    /// The format of the file that starts with `bytes`. Twelve bytes are enough to tell.
    pub fn of(bytes: &[u8]) -> Option<Self> {
        match (bytes.first_chunk()?, bytes.get(8..12)) {
            ([0x03, 0x02, 0x23, 0x07] | [0x07, 0x23, 0x02, 0x03], _) => Some(Self::Spirv),
            (b"RIFF", Some(b"IRPM")) => Some(Self::Irm),
            (b"RIFF", Some(b"IRPK")) => Some(Self::Pack),
            (b"RIFF", Some(b"SLmc" | b"smod")) => Some(Self::Slang),
            _ => None,
        }
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Irm => "an irpack module",
            Self::Pack => "an irpack pack",
            Self::Spirv => "a SPIR-V binary",
            Self::Slang => "a Slang module",
        })
    }
}

/// The bytes at the start of a file that are enough to say what it is.
pub(crate) const LOOK_AHEAD: u64 = 256;

/// The error for a directory where a file was expected.
pub(crate) fn directory() -> Error {
    Error::new(
        ErrorKind::Unrecognized,
        "found a directory; expected a file",
    )
}

/// The error for a file that starts with `bytes` and is not what was `expected`.
pub(crate) fn unexpected(bytes: &[u8], expected: impl fmt::Display) -> Error {
    let message = format!("found {}; expected {expected}", describe(bytes));
    Error::new(ErrorKind::Unrecognized, message).at(0)
}

fn describe(bytes: &[u8]) -> String {
    if let Some(format) = Format::of(bytes) {
        return format.to_string();
    }
    let start = &bytes[..bytes.len().min(LOOK_AHEAD as usize)];
    let has = |text: &str| memchr::memmem::find(start, text.as_bytes()).is_some();
    let is_text = start
        .iter()
        .all(|b| !b.is_ascii_control() || b.is_ascii_whitespace());
    let known = match bytes {
        [] => "an empty file",
        [b'R', b'I', b'F', b'F', rest @ ..] => match rest.get(4..8) {
            Some(b"WAVE") => "a WAV sound file",
            Some(form) => return format!("a RIFF file of form '{}'", form.escape_ascii()),
            None => "a RIFF header that is cut short",
        },
        [b'D', b'X', b'B', b'C', ..] => "a DXIL or DXBC container",
        [b'B', b'C', 0xc0, 0xde, ..] | [0xde, 0xc0, 0x17, 0x0b, ..] => "LLVM bitcode",
        [0x28, 0xb5, 0x2f, 0xfd, ..] => "zstd-compressed data",
        [0x1f, 0x8b, ..] => "gzip-compressed data",
        [b'P', b'K', 3, 4, ..] => "a zip archive",
        _ if is_text && has("git-lfs.github.com/spec") => {
            "a Git LFS pointer (`git lfs pull` fetches the real file)"
        }
        _ if is_text && (has("; SPIR-V") || has("OpCapability")) => {
            "SPIR-V assembly text (`spirv-as` makes a binary of it)"
        }
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => "UTF-16 text",
        _ if is_text => "text",
        _ => match bytes.first_chunk() {
            Some(&magic) => {
                return format!(
                    "the unknown magic number {:#010x}",
                    u32::from_le_bytes(magic)
                );
            }
            None => "a file too short to hold a magic number",
        },
    };
    known.into()
}
