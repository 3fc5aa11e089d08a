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
use crate::codec::hints::Hints;
use crate::codec::priors::Priors;
use crate::format::header::Header;
use crate::format::index::NameHash;
use crate::format::section::{Section, SliceSize};
use crate::format::{Codec, checksum};
use crate::ir::{InstId, Module, Source};
use crate::{Error, ErrorKind, Limits, Result};

/// Lays `module` out as a file. `symbols` gives the entries of its index, sorted by instruction,
/// and is called only if the module is large enough to need one.
pub(crate) fn lay_out<'m>(
    module: &'m Module,
    options: &Options,
    hints: &Hints,
    symbols: impl FnOnce() -> Result<Vec<(NameHash, InstId)>>,
) -> Result<File<'m>> {
    options.check()?;
    Limits::default().check_instructions(module.ids().len() as u64)?;
    let priors = match options.codec {
        Codec::None => Priors::none(),
        _ => Priors::by_id(options.priors.unwrap_or(hints.priors))?,
    };
    let (dialect, has_ids) = (module.dialect.clone(), module.tables.has_ids());
    let mut writer = Writer {
        header: Header::new(dialect, options.codec, priors.id, has_ids),
        columns: Default::default(),
        options,
        priors,
    };
    let cuts = cut::cut(module, options.page_insts(hints));
    writer.insts(&module.tables, &cuts, hints)?;
    writer.raw_locs(&module.raw_locs)?;
    writer.loc_runs(module)?;
    if cuts.len() > 2 {
        writer.index(&symbols()?)?;
    }
    writer.attachments(module)?;
    File::new(&writer.header, writer.columns, &module.unknown_chunks)
}

/// The pages of `module` under the default options.
#[cfg(feature = "train")]
pub(crate) fn pages<'m>(
    module: &'m Module,
    hints: &Hints,
) -> Vec<crate::codec::encode::Stretch<'m>> {
    let cuts = cut::cut(module, Options::default().page_insts(hints));
    let page = |[start, end]: &[cut::Cut; 2]| {
        crate::codec::encode::Stretch::new(&module.tables, start.at, end.at)
    };
    cuts.array_windows().map(page).collect()
}

/// The content of each column of each section.
type Columns<'m> = [Vec<Cow<'m, [u8]>>; Section::ALL.len()];

/// Collects pages.
struct Writer<'m, 'o> {
    header: Header,
    columns: Columns<'m>,
    options: &'o Options,
    priors: &'static Priors,
}

/// The most columns in a section.
const MAX_COLUMNS: usize = 9;

impl Writer<'_, '_> {
    /// Adds a page, compressing its slices as the options say. The statistics of the first slice
    /// change at `breaks`.
    fn page(
        &mut self,
        section: Section,
        counts: &[u32],
        slices: &[&[u8]],
        breaks: &[usize],
    ) -> Result<()> {
        let columns = &mut self.columns[section as usize];
        columns.resize(slices.len(), Cow::default());
        let mut stored = [&[][..]; MAX_COLUMNS];
        for (at, (column, raw)) in columns.iter_mut().zip(slices).enumerate() {
            let (priors, breaks) = match (section, at) {
                (Section::Insts, 0) => (self.priors, breaks),
                _ => (Priors::none(), &[][..]),
            };
            let (column, codec) = (column.to_mut(), self.options.compressor());
            let start = column.len();
            Compression { codec, priors }.compress(self.options.level, raw, breaks, column)?;
            stored[at] = &column[start..];
        }
        list_page(&mut self.header, section, counts, &stored, slices)
    }
}

/// Enters a page into its page table.
fn list_page(
    header: &mut Header,
    section: Section,
    counts: &[u32],
    stored: &[&[u8]],
    raw: &[&[u8]],
) -> Result<()> {
    let mut sizes = [SliceSize {
        stored: 0,
        decoded: 0,
    }; MAX_COLUMNS];
    for (size, (stored, raw)) in sizes.iter_mut().zip(stored.iter().zip(raw)) {
        size.decoded = raw.len().try_into().map_err(|_| too_large())?;
        size.stored = stored.len() as u32;
    }
    let sum = checksum(stored.iter().copied());
    header[section]
        .push(counts, &sizes[..raw.len()], sum)
        .ok_or_else(too_large)
}

fn too_large() -> Error {
    Error::new(ErrorKind::Limit, "the module exceeds the limit of 4 GiB")
}
