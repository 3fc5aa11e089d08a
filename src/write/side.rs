//! Writes what is read only on demand: locations, the symbol index and attachments.

use fearless_simd::Level;
use zerocopy::IntoBytes;
use zerocopy::little_endian::U32;

use super::Writer;
use crate::Result;
use crate::codec::locs;
use crate::format::Codec;
use crate::format::attachments::{self, Place};
use crate::format::index::{self, NameHash};
use crate::format::section::Section;
use crate::ir::{InstId, Module, Source};

/// The most bytes of attachments that are compressed together with their directory.
const SHARED_BYTES: usize = 256 << 10;

impl Writer<'_, '_> {
    /// The records in a page of locations, which are cheaper to decode than instructions.
    fn locs_per_page(&self) -> usize {
        let [insts, _] = self
            .options
            .page_insts(&crate::codec::hints::Hints::NEUTRAL);
        usize::try_from(4 * insts).unwrap_or(usize::MAX)
    }

    pub(super) fn raw_locs(&mut self, all: &[U32]) -> Result<()> {
        for page in all.chunks(self.locs_per_page()) {
            let bytes = match self.options.codec {
                Codec::None => page.as_bytes(),
                _ => &locs::write_raw(Level::new(), page),
            };
            self.page(Section::RawLocs, &[page.len() as u32], &[bytes], &[])?;
        }
        Ok(())
    }

    pub(super) fn loc_runs(&mut self, module: &Module) -> Result<()> {
        let mut pages = module.loc_runs.chunks(self.locs_per_page()).peekable();
        let mut start = InstId::ROOT.get();
        while let Some(page) = pages.next() {
            let end = pages
                .peek()
                .map_or(module.ids().end, |next| next[0].first.get());
            let bytes = match self.options.codec {
                Codec::None => page.as_bytes(),
                _ => &locs::write_runs(Level::new(), page, start),
            };
            self.page(Section::LocRuns, &[end - start], &[bytes], &[])?;
            start = end;
        }
        Ok(())
    }

    pub(super) fn index(&mut self, symbols: &[(NameHash, InstId)]) -> Result<()> {
        let mut pages = index::write(symbols);
        pages.try_for_each(|page| self.page(Section::Index, &[], &[&page], &[]))
    }

    pub(super) fn attachments(&mut self, module: &Module) -> Result<()> {
        if module.attachments.is_empty() {
            return Ok(());
        }
        let mut all: Vec<_> = (module.attachments.iter())
            .map(|(name, (role, bytes))| (&name[..], *role, &bytes[..], Place::OwnPage))
            .collect();
        let mut by_size: Vec<_> = all.iter_mut().collect();
        by_size.sort_by_key(|(_, _, bytes, _)| bytes.len());
        let mut shared = 0;
        for (_, _, bytes, place) in by_size {
            shared += bytes.len();
            // A page of its own costs more than a few bytes save.
            if shared <= SHARED_BYTES || bytes.len() < 256 {
                *place = Place::Shared;
            }
        }
        self.page(Section::Attachments, &[], &[&attachments::write(&all)], &[])?;
        for (_, _, bytes, _) in all
            .into_iter()
            .filter(|(.., place)| *place == Place::OwnPage)
        {
            self.page(Section::Attachments, &[], &[bytes], &[])?;
        }
        Ok(())
    }
}
