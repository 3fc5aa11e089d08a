//! Turns files into the items that blocks hold, and back.

use super::EntryKind;
use super::format::block::Parts;
use super::format::lean;
use crate::{Codec, Error, Format, Limits, Options, Reader, Result, store};

/// A file as a block holds it.
#[derive(Debug)]
pub(super) struct Item {
    pub kind: EntryKind,
    pub bytes: Vec<u8>,
    pub parts: Parts,
    /// The priors whose dictionary suits it.
    pub priors: u8,
}

impl Item {
    pub fn plain(bytes: Vec<u8>) -> Self {
        Self {
            kind: EntryKind::File,
            parts: Parts::whole(bytes.len()),
            bytes,
            priors: 0,
        }
    }

    /// Codes a file of `format`, and makes sure that it comes back as it was.
    pub fn module(format: Format, file: &[u8], options: &Options) -> Result<Self> {
        let limits = Limits::default();
        let coded;
        let (kind, irm) = match format {
            Format::Spirv | Format::Slang => {
                let module = store::import(format, file, &limits)?;
                coded = store::to_vec(&module, &uncompressed(options))?;
                match format {
                    Format::Spirv => (EntryKind::Spirv, &coded[..]),
                    _ => (EntryKind::Slang, &coded[..]),
                }
            }
            _ => (EntryKind::Irm, file),
        };
        let reader = Reader::new(irm)?;
        let (bytes, parts) = lean::strip(&reader.file)?;
        if !restore(kind, bytes.clone(), &limits).is_ok_and(|restored| restored == file) {
            return Err(Error::invalid("it would not come back byte for byte"));
        }
        Ok(Self {
            kind,
            bytes,
            parts,
            priors: reader.file.header.priors,
        })
    }
}

/// The options for a module inside a pack: coded pages, which only their block compresses.
pub(super) fn uncompressed(options: &Options) -> Options {
    let mut inner = options.codec(match options.codec {
        Codec::None | Codec::Lz4 => Codec::Lz4,
        _ => Codec::Zstd,
    });
    inner.uncompressed = true;
    inner
}

/// The file that an item was made from.
pub(super) fn restore(kind: EntryKind, item: Vec<u8>, limits: &Limits) -> Result<Vec<u8>> {
    match kind {
        EntryKind::File | EntryKind::Folder => Ok(item),
        EntryKind::Irm => lean::restore(&item),
        EntryKind::Spirv | EntryKind::Slang => open(&item, limits)?.export(),
    }
}

/// The module in an item.
pub(super) fn open(item: &[u8], limits: &Limits) -> Result<Reader<'static>> {
    Reader::new_with(lean::restore(item)?, limits)
}
