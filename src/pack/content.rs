//! Turns files into the items that blocks hold, and back.

use super::budget::Budget;
use super::format::block::Parts;
use super::format::lean;
use super::{EntryKind, PIECE};
use crate::format::header::Header;
use crate::format::section::Section;
use crate::write::File;
use crate::{
    Codec, Error, Format, Limits, Module, Options, Reader, Result, Source, dialects, store,
};

/// A file as a block holds it.
#[derive(Debug)]
pub(super) struct Item {
    pub kind: EntryKind,
    pub bytes: Vec<u8>,
    pub parts: Parts,
    /// The priors whose dictionary suits it.
    pub priors: u8,
    /// The size that its module has once decoded, or 0.
    pub decoded: u64,
}

impl Item {
    pub fn plain(bytes: Vec<u8>) -> Self {
        Self {
            kind: EntryKind::File,
            parts: Parts::whole(bytes.len()),
            bytes,
            priors: 0,
            decoded: 0,
        }
    }

    /// Codes a file of `format`, and makes sure that it comes back as it was.
    pub fn module(format: Format, file: &[u8], options: &Options) -> Result<Self> {
        let limits = Limits::default();
        let (kind, module) = match format {
            Format::Spirv => (
                EntryKind::Spirv,
                Some(dialects::import(format, file, &limits)?),
            ),
            Format::Slang => (
                EntryKind::Slang,
                Some(dialects::import(format, file, &limits)?),
            ),
            _ => (EntryKind::Irm, None),
        };
        let (reader, breaks) = match module {
            Some(module) => {
                let file = lay_out(&module, options)?;
                // The page opens with a byte for each instruction.
                let tokens = module.ids().len();
                let breaks = file.breaks.filter(|_| options.is_thorough());
                let breaks = breaks.map(|breaks| [&[tokens], &breaks[..]].concat());
                (Reader::new(file.to_vec()?)?, breaks.unwrap_or_default())
            }
            None => (Reader::new(file)?, Vec::new()),
        };
        let (bytes, mut parts) = lean::strip(&reader.file, &breaks)?;
        // The model of `max` takes the second parts for flat pages only if they all are.
        if options.codec == Codec::Max && !has_bare_flat_pages(&reader.file.header) {
            parts = Parts::whole(bytes.len());
        }
        let (priors, decoded) = (reader.file.header.priors, reader.file.header.decoded_size());
        drop(reader);
        let restored = restore(kind, bytes.clone(), &Budget::new(u64::MAX, &limits));
        if !restored.is_ok_and(|restored| restored == file) {
            return Err(Error::invalid("it would not come back byte for byte"));
        }
        Ok(Self {
            kind,
            bytes,
            parts,
            priors,
            decoded,
        })
    }
}

fn has_bare_flat_pages(header: &Header) -> bool {
    let size = header[Section::Insts].column_size(0);
    header.codec == Codec::Max && size.stored == size.decoded
}

/// The file of a module inside a pack: coded pages, which only their block compresses.
pub(super) fn lay_out<'m>(module: &'m Module, options: &Options) -> Result<File<'m>> {
    let mut inner = options.codec(match options.codec {
        Codec::None | Codec::Lz4 => Codec::Lz4,
        codec => codec,
    });
    inner.uncompressed = true;
    let file = store::lay_out(module, &inner)?;
    // The model of `max` knows only whole pages, and blocks would cut these.
    match options.codec == Codec::Max && file.len() > PIECE {
        true => store::lay_out(module, options),
        false => Ok(file),
    }
}

/// [`restore`] or [`verify`].
pub(super) type Restore = fn(EntryKind, Vec<u8>, &Budget) -> Result<Vec<u8>>;

/// The file that an item was made from.
pub(super) fn restore(kind: EntryKind, item: Vec<u8>, budget: &Budget) -> Result<Vec<u8>> {
    match kind {
        EntryKind::File | EntryKind::Folder => Ok(item),
        EntryKind::Irm => lean::restore(&item),
        EntryKind::Spirv | EntryKind::Slang => {
            let reader = open(&item, budget)?;
            drop(item);
            reader.export()
        }
    }
}

/// Like [`restore`], and checks all of a module, as [`Artifact::verify`](crate::Artifact::verify)
/// would check the file.
pub(super) fn verify(kind: EntryKind, item: Vec<u8>, budget: &Budget) -> Result<Vec<u8>> {
    if !kind.is_module() {
        return Ok(item);
    }
    let module = open(&item, budget)?.verify()?;
    dialects::check_lines(&module)?;
    match kind {
        EntryKind::Irm => lean::restore(&item),
        _ => module.export(),
    }
}

/// The module in an item.
pub(super) fn open(item: &[u8], budget: &Budget) -> Result<Reader<'static>> {
    let reader = Reader::new_with(lean::restore(item)?, &budget.limits)?;
    // Otherwise a module's own expansion would multiply that of its block.
    budget.spend(reader.file.header.decoded_size())?;
    Ok(reader)
}
