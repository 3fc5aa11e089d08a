//! Writes what is read only on demand: locations, the symbol index and attachments.

use std::borrow::Cow;

use fearless_simd::Level;
use zerocopy::IntoBytes;

use super::{Stored, Writer};
use crate::Result;
use crate::codec::hints::Hints;
use crate::codec::locs;
use crate::format::Codec;
use crate::format::attachments::{self, Place};
use crate::format::index::{self, NameHash};
use crate::format::section::Section;
use crate::ir::{InstId, Source};

/// The most bytes of attachments that are compressed together with their directory.
const SHARED_BYTES: usize = 256 << 10;

/// A page that is yet to be compressed: its section, the instructions that it covers, and its bytes.
type Raw<'m> = (Section, u32, Cow<'m, [u8]>);

impl<'m> Writer<'m, '_> {
    /// The pages of all sections but the instructions, in order.
    pub(super) fn sides(&self, symbols: &[(NameHash, InstId)]) -> Result<Vec<Stored>> {
        let mut pages = Vec::from_iter(self.raw_locs());
        self.loc_runs(&mut pages);
        pages.extend(index::write(symbols).map(|page| (Section::Index, 0, page.into())));
        self.attachments(&mut pages);
        self.threads.map(pages, |(section, count, bytes)| {
            self.store(section, [count, 0, 0], [&bytes, &[], &[]], None)
        })
    }

    /// The records in a page of locations, which are cheaper to decode than instructions.
    fn locs_per_page(&self) -> usize {
        let [insts, _] = self.options.page_insts(&Hints::NEUTRAL);
        usize::try_from(4 * insts).unwrap_or(usize::MAX)
    }

    fn raw_locs(&self) -> impl Iterator<Item = Raw<'m>> {
        let pages = self.module.raw_locs.chunks(self.locs_per_page());
        pages.map(|page| {
            let bytes = match self.options.codec {
                Codec::None => page.as_bytes().into(),
                _ => locs::write_raw(Level::new(), page).into(),
            };
            (Section::RawLocs, page.len() as u32, bytes)
        })
    }

    fn loc_runs(&self, out: &mut Vec<Raw<'m>>) {
        let mut pages = self.module.loc_runs.chunks(self.locs_per_page()).peekable();
        let mut start = InstId::ROOT.get();
        while let Some(page) = pages.next() {
            let end = pages
                .peek()
                .map_or(self.module.ids().end, |next| next[0].first.get());
            let bytes = match self.options.codec {
                Codec::None => page.as_bytes().into(),
                _ => locs::write_runs(Level::new(), page, start).into(),
            };
            out.push((Section::LocRuns, end - start, bytes));
            start = end;
        }
    }

    fn attachments(&self, out: &mut Vec<Raw<'m>>) {
        if self.module.attachments.is_empty() {
            return;
        }
        let mut all: Vec<_> = (self.module.attachments.iter())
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
        out.push((Section::Attachments, 0, attachments::write(&all).into()));
        let own_pages = all
            .into_iter()
            .filter(|(.., place)| *place == Place::OwnPage);
        out.extend(own_pages.map(|(_, _, bytes, _)| (Section::Attachments, 0, bytes.into())));
    }
}
