//! Decodes whole pages of each section, for the lazy reader and the full load alike.

use std::borrow::Cow;

use zerocopy::little_endian::U32;

use super::container::Container;
use super::input::cast;
use crate::codec::locs;
use crate::codec::page::Page;
use crate::codec::scratch::Scratch;
use crate::format::Codec;
use crate::format::attachments::{self, Entry};
use crate::format::index::{self, NameHash};
use crate::format::section::Section;
use crate::ir::tables::Tables;
use crate::ir::{InstId, InstRange, LocRun};
use crate::{Error, Result};

impl<'a> Container<'a> {
    /// One instruction page on its own.
    pub(super) fn inst_page(&self, page: usize) -> Result<Tables<'a>> {
        if self.header.codec == Codec::None {
            return self.on_page(Section::Insts, page, || self.plain_page(page));
        }
        let start = self.header.boundary(page);
        let mut tables = Tables::default();
        (tables.heads.first, tables.bodies.first) = (start.head, start.body);
        self.append_inst_page(page, &mut tables)?;
        tables.pools.externals.to_mut().shrink_to_fit();
        Ok(tables)
    }

    /// Appends all instruction pages to `tables`, which are empty.
    pub(super) fn append_inst_pages(&self, tables: &mut Tables<'_>) -> Result<()> {
        /// The pages that a thread decodes while those before are appended.
        const AHEAD: usize = 4;

        let (threads, pages) = (self.threads(), self.header[Section::Insts].pages());
        if threads.count() == 1 || pages == 1 {
            return (0..pages).try_for_each(|page| self.append_inst_page(page, tables));
        }
        let (wave, mut ready) = (AHEAD * threads.count(), Vec::new());
        for start in (0..pages + wave).step_by(wave) {
            let (appended, decoded) = threads.join(
                || ready.into_iter().try_for_each(|page| tables.append(&page)),
                || threads.map(start..pages.min(start + wave), |page| self.inst_page(page)),
            );
            ready = appended.map_err(|error| self.name(error)).and(decoded)?;
        }
        Ok(())
    }

    /// Appends an instruction page to `tables`, which end where it starts.
    fn append_inst_page(&self, page: usize, tables: &mut Tables<'_>) -> Result<()> {
        self.on_page(Section::Insts, page, || {
            if self.header.codec == Codec::None {
                return tables.append(&self.plain_page(page)?);
            }
            tables
                .heads
                .runs
                .to_mut()
                .extend(self.root_run().filter(|_| page == 0));
            Scratch::with(1, |pages, work| {
                let (bytes, buffers) = &mut pages[0];
                let (slices, setting) = self.coded_page(page, bytes)?;
                #[cfg(feature = "max")]
                if self.header.codec == Codec::Max {
                    return crate::codec::max::flat::append_to(slices, &setting, tables);
                }
                Page::parse(slices, &setting, buffers)?.append_to(tables, setting.has_ids, work)
            })
        })
    }

    /// What `read` gives for each page of a section, in order.
    pub(super) fn each_page<T: Send>(
        &self,
        section: Section,
        read: impl Fn(&Self, usize) -> Result<T> + Send + Sync,
    ) -> Result<Vec<T>> {
        let pages = 0..self.header[section].pages();
        self.threads().map(pages, |page| read(self, page))
    }

    /// The instructions that a page of locations covers.
    pub(super) fn covered(&self, section: Section, page: usize) -> InstRange {
        let start = |page| InstId::ROOT.get() + self.header[section].count_before(page, 0);
        InstRange::new(start(page), start(page + 1))
    }

    /// The raw location of each instruction that the page covers.
    pub(super) fn raw_loc_page(&self, page: usize) -> Result<Cow<'a, [U32]>> {
        let section = Section::RawLocs;
        self.on_page(section, page, || {
            let (bytes, count) = (
                self.side_page(section, page)?,
                self.covered(section, page).len(),
            );
            let locs = match self.header.codec {
                Codec::None => cast(bytes)?,
                _ => locs::read_raw(self.level, &bytes, count)?.into(),
            };
            if locs.len() != count {
                return Err(Error::malformed(
                    "the locations do not match the page table",
                ));
            }
            Ok(locs)
        })
    }

    /// The runs of debug locations in a page.
    pub(super) fn loc_run_page(&self, page: usize) -> Result<Cow<'a, [LocRun]>> {
        let section = Section::LocRuns;
        self.on_page(section, page, || {
            let (bytes, covered) = (self.side_page(section, page)?, self.covered(section, page));
            let runs = match self.header.codec {
                Codec::None => cast(bytes)?,
                _ => locs::read_runs(self.level, &bytes, covered.start)?.into(),
            };
            let mut next = u64::from(covered.start);
            for run in runs.iter() {
                let (first, count) = (u64::from(run.first.get()), u64::from(run.count.get()));
                if first < next || count == 0 || first + count > covered.end.into() {
                    return Err(Error::malformed(
                        "a location run is empty, out of order or out of range",
                    ));
                }
                next = first + count;
            }
            Ok(runs)
        })
    }

    /// The top-level instructions in an index page that may declare a name with this hash.
    pub(super) fn index_page(&self, page: usize, hash: NameHash) -> Result<Vec<InstId>> {
        self.on_page(Section::Index, page, || {
            let entries = index::read(&self.side_page(Section::Index, page)?, self.header.heads())?;
            Ok(index::candidates(&entries, hash))
        })
    }

    /// Fails unless the index, if there is one, is sound and has all of `entries`.
    pub fn check_index(&self, entries: &[(NameHash, InstId)]) -> Result<()> {
        let buckets = index::buckets(entries, self.header[Section::Index].pages());
        for (page, wanted) in buckets.into_iter().enumerate() {
            self.on_page(Section::Index, page, || {
                let mut stored =
                    index::read(&self.side_page(Section::Index, page)?, self.header.heads())?;
                stored.sort_unstable();
                match wanted
                    .iter()
                    .find(|entry| stored.binary_search(entry).is_err())
                {
                    Some(entry) => Err(Error::malformed(format!(
                        "a symbol of {} is missing",
                        entry.anchor
                    ))),
                    None => Ok(()),
                }
            })?;
        }
        Ok(())
    }

    /// The decoded bytes of a page of attachments.
    pub(super) fn attachment_page(&self, page: usize) -> Result<Cow<'a, [u8]>> {
        self.on_page(Section::Attachments, page, || {
            self.side_page(Section::Attachments, page)
        })
    }

    /// The directory in the `first` page of attachments.
    pub(super) fn directory(&self, first: &[u8]) -> Result<Vec<Entry>> {
        let table = &self.header[Section::Attachments];
        let sizes = (1..table.pages()).map(|page| table.size(page..page + 1, 0).decoded as usize);
        self.on_page(Section::Attachments, 0, || attachments::read(first, sizes))
    }
}
