//! Writes a module as an `.irm` file.

mod cut;
mod file;
mod insts;
mod options;
mod side;

use std::borrow::Cow;

pub(crate) use file::File;
pub use options::Options;

use crate::codec::compress::Compression;
use crate::codec::encode::Breaks;
use crate::codec::hints::Hints;
use crate::codec::page::Slices;
use crate::codec::priors::Priors;
use crate::format::header::Header;
use crate::format::index::NameHash;
use crate::format::section::{MAX_COLUMNS, Section, SliceSize};
use crate::format::{Codec, checksum};
use crate::ir::{InstId, Module, Source};
use crate::threads::Threads;
use crate::{Error, ErrorKind, Limits, Result};

/// Lays `module` out as a file. `symbols` gives the entries of its index, sorted by instruction,
/// and is called only if the module is large enough to need one.
pub(crate) fn lay_out<'m>(
    module: &'m Module,
    options: &Options,
    hints: &Hints,
    symbols: impl FnOnce() -> Result<Vec<(NameHash, InstId)>> + Send,
) -> Result<File<'m>> {
    options.check()?;
    Limits::default().check_instructions(module.ids().len() as u64)?;
    let priors = match options.codec {
        Codec::None => Priors::none(),
        _ => Priors::by_id(options.priors.unwrap_or(hints.priors))?,
    };
    let threads = Threads::for_size(module.size_in_bytes() as u64);
    let writer = Writer {
        module,
        options,
        hints,
        priors,
        threads,
    };
    let cuts = cut::cut(module, options.page_insts(hints));
    let (insts, sides) = threads.join(
        || writer.insts(&cuts),
        || match cuts.len() - 1 {
            1 => writer.sides(&[]),
            _ => writer.sides(&symbols()?),
        },
    );
    let (insts, sides) = (insts?, sides?);

    let (dialect, has_ids) = (module.dialect.clone(), module.tables.has_ids());
    let mut header = Header::new(dialect, options.codec, priors.id, has_ids);
    let mut columns = Columns::default();
    if options.codec == Codec::None {
        columns[Section::Insts as usize] = writer.plain_insts(&cuts, &mut header)?;
    }
    let breaks = match &insts[..] {
        [page] => page.breaks,
        _ => None,
    };
    for page in insts.into_iter().chain(sides) {
        page.add(&mut header, &mut columns)?;
    }
    let mut file = File::new(&header, columns, &module.unknown_chunks)?;
    file.breaks = breaks;
    Ok(file)
}

/// The pages of `module` under the default options.
#[cfg(feature = "train")]
pub(crate) fn pages<'m>(
    module: &'m Module,
    hints: &Hints,
) -> Vec<crate::codec::stretch::Stretch<'m>> {
    let cuts = cut::cut(module, Options::default().page_insts(hints));
    let page = |[start, end]: &[cut::Cut; 2]| {
        crate::codec::stretch::Stretch::new(&module.tables, start.at, end.at)
    };
    cuts.array_windows().map(page).collect()
}

/// The content of each column of each section.
type Columns<'m> = [Vec<Cow<'m, [u8]>>; Section::ALL.len()];

/// Makes the pages of one module.
struct Writer<'m, 'o> {
    module: &'m Module,
    options: &'o Options,
    hints: &'o Hints,
    priors: &'static Priors,
    threads: Threads,
}

/// A page as the file will have it. Those of plain instructions are the module's own tables.
struct Stored {
    section: Section,
    counts: [u32; 3],
    slices: Slices<Vec<u8>>,
    decoded: Slices<usize>,
    breaks: Option<Breaks>,
}

impl Writer<'_, '_> {
    /// Compresses the slices of a page as the options say. What its section lacks is zero or empty.
    fn store(
        &self,
        section: Section,
        counts: [u32; 3],
        raw: Slices<&[u8]>,
        breaks: Option<Breaks>,
    ) -> Result<Stored> {
        let mut slices = Slices::<Vec<u8>>::default();
        for (at, (slice, raw)) in slices.iter_mut().zip(raw).enumerate() {
            let (priors, breaks) = match (section, at) {
                (Section::Insts, 0) => (self.priors, breaks.as_slice().as_flattened()),
                _ => (Priors::none(), &[][..]),
            };
            let codec = self.options.compressor();
            Compression { codec, priors }.compress(self.options.level, raw, breaks, slice)?;
        }
        Ok(Stored {
            section,
            counts,
            slices,
            decoded: raw.map(<[u8]>::len),
            breaks,
        })
    }
}

impl Stored {
    /// Appends the page to its section.
    fn add(self, header: &mut Header, columns: &mut Columns<'_>) -> Result<()> {
        let width = self.section.columns(header.codec).len();
        let stored = self.slices.each_ref().map(Vec::as_slice);
        list_page(
            header,
            self.section,
            self.counts,
            &stored[..width],
            &self.decoded,
        )?;
        let columns = &mut columns[self.section as usize];
        columns.resize(width, Cow::default());
        for (column, slice) in columns.iter_mut().zip(self.slices) {
            match column.is_empty() {
                true => *column = slice.into(),
                false => column.to_mut().extend_from_slice(&slice),
            }
        }
        Ok(())
    }
}

/// Enters a page into its page table.
fn list_page(
    header: &mut Header,
    section: Section,
    counts: [u32; 3],
    stored: &[&[u8]],
    decoded: &[usize],
) -> Result<()> {
    let mut sizes = [SliceSize::default(); MAX_COLUMNS];
    for (size, (stored, &decoded)) in sizes.iter_mut().zip(stored.iter().zip(decoded)) {
        size.decoded = decoded.try_into().map_err(|_| too_large())?;
        size.stored = stored.len() as u32;
    }
    let sum = checksum(stored.iter().copied());
    header[section]
        .push(&counts[..section.counts()], &sizes[..stored.len()], sum)
        .ok_or_else(too_large)
}

fn too_large() -> Error {
    Error::new(ErrorKind::Limit, "the module exceeds the limit of 4 GiB")
}
