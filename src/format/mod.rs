//! The bytes of an `.irm` file, as `spec/format.md` defines them. Reader and writer share this.

pub(crate) mod attachments;
pub(crate) mod bytes;
pub(crate) mod faults;
pub(crate) mod header;
pub(crate) mod index;
pub(crate) mod riff;
pub(crate) mod section;

use std::fmt;
use std::str::FromStr;

use crate::Error;
use riff::Tag;

/// The RIFF form type of a module.
pub(crate) const FORM: Tag = *b"IRPM";
/// The header, which is the first chunk.
pub(crate) const HEAD: Tag = *b"head";
/// Padding, which is never read.
pub(crate) const JUNK: Tag = *b"JUNK";
/// The most chunks in a module.
pub(crate) const MAX_CHUNKS: usize = 1024;

/// How a module's tables are stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Codec {
    /// Plain records, which a reader uses in place.
    None,
    /// The page coding, then LZ4: the fastest to decode.
    Lz4,
    /// The page coding, then Zstandard. It needs the `zstd` feature.
    Zstd,
    /// A context model: the smallest by far, and decoded at a few megabytes a second. It is for
    /// downloads and archives, and needs the `max` feature.
    Max,
}

impl Codec {
    /// Every codec, in the order of their numbers in a file.
    pub const ALL: &[Self] = &[Self::None, Self::Lz4, Self::Zstd, Self::Max];

    /// The name by which the command knows it.
    pub fn name(self) -> &'static str {
        match self {
            Self::None => "none",
            Self::Lz4 => "lz4",
            Self::Zstd => "zstd",
            Self::Max => "max",
        }
    }
}

/// `Zstd`, or `Lz4` in a build without it.
impl Default for Codec {
    fn default() -> Self {
        if cfg!(feature = "zstd") {
            Self::Zstd
        } else {
            Self::Lz4
        }
    }
}

impl fmt::Display for Codec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Codec {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let found = Self::ALL
            .iter()
            .find(|codec| codec.name().eq_ignore_ascii_case(name));
        found.copied().ok_or_else(|| {
            let names: Vec<_> = Self::ALL.iter().map(|codec| codec.name()).collect();
            Error::invalid(format!(
                "'{name}' is no codec; there are {}",
                names.join(", ")
            ))
        })
    }
}

/// The checksum of `parts`, joined.
pub(crate) fn checksum<'a>(parts: impl IntoIterator<Item = &'a [u8]>) -> u32 {
    let mut crc = crc32fast::Hasher::new();
    for part in parts {
        crc.update(part);
    }
    crc.finalize()
}
