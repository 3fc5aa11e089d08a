//! Finds the page that holds what a caller asks for.

use super::Reader;
use crate::Result;
use crate::codec::tree;
use crate::format::attachments::Entry;
use crate::format::section::Section;
use crate::ir::tables::Tables;
use crate::ir::{Attachment, Dialect, Inst, InstId, InstRange, Loc, LocRun, RawLoc, Source};

// The counts of an instruction page.
const HEADS: usize = 0;
const BODIES: usize = 1;
const CHILDREN: usize = 2;

impl<'a> Reader<'a> {
    #[inline]
    fn page(&self, page: usize) -> Result<&Tables<'a>> {
        self.insts
            .get(page, self.pages(), || self.file.inst_page(page))
    }

    #[inline]
    fn page_with(&self, count: usize, item: u32) -> usize {
        self.file.header[Section::Insts].find(count, item)
    }

    /// The position of `id` among all descendants, or `None` for a head.
    #[inline]
    fn body_position(&self, id: InstId) -> Result<Option<u32>> {
        Ok((id.check(self)?.get() - 1).checked_sub(self.file.header.heads()))
    }

    #[inline]
    fn page_of(&self, id: InstId) -> Result<usize> {
        Ok(match self.body_position(id)? {
            Some(position) => self.page_with(BODIES, position),
            None => self.page_with(HEADS, id.get() - 1),
        })
    }

    /// The page of a section of locations that covers `id`, if the module has any.
    fn loc_page_of(&self, section: Section, id: InstId) -> Result<Option<(usize, usize)>> {
        let table = &self.file.header[section];
        let page = table.find(0, id.check(self)?.get() - 1);
        Ok((page < table.pages()).then_some((page, table.pages())))
    }

    fn attachment_page(&self, page: usize) -> Result<&[u8]> {
        let pages = self.file.header[Section::Attachments].pages();
        Ok(self
            .attachments
            .get(page, pages, || self.file.attachment_page(page))?)
    }

    fn entries(&self) -> Result<&[Entry]> {
        if self.file.header[Section::Attachments].pages() == 0 {
            return Ok(&[]);
        }
        Ok(self
            .directory
            .get(0, 1, || self.file.directory(self.attachment_page(0)?))?)
    }
}

impl crate::ir::Sealed for Reader<'_> {}

impl Source for Reader<'_> {
    fn dialect(&self) -> &Dialect {
        &self.file.header.dialect
    }

    #[inline]
    fn ids(&self) -> InstRange {
        InstRange::new(InstId::ROOT.get(), self.file.header.insts() as u32 + 1)
    }

    fn top_level(&self) -> InstRange {
        InstRange::new(InstId::ROOT.get() + 1, self.file.header.heads() + 1)
    }

    #[inline]
    fn inst(&self, id: InstId) -> Result<Inst<'_>> {
        self.page(self.page_of(id)?)?
            .get(id)
            .ok_or_else(tree::mismatch)
    }

    fn parent(&self, id: InstId) -> Result<Option<InstId>> {
        match self.body_position(id)? {
            Some(position) => Ok(self.page(self.page_with(CHILDREN, position))?.parent(id)),
            None => Ok(Some(InstId::ROOT).filter(|&root| root != id)),
        }
    }

    fn owner(&self, id: InstId) -> Result<InstId> {
        let Some(position) = self.body_position(id)? else {
            return Ok(id);
        };
        // A page without heads goes on with the body of the last head before it.
        let after = self
            .file
            .header
            .boundary(self.page_with(BODIES, position) + 1);
        let page = self.page(self.page_with(HEADS, after.head - 2))?;
        page.owner(id).ok_or_else(tree::mismatch)
    }

    fn body(&self, id: InstId) -> Result<InstRange> {
        if self.body_position(id)?.is_some() {
            return Ok(InstRange::default());
        }
        let page = self.page(self.page_of(id)?)?;
        let next_with_heads = self.page_with(HEADS, page.heads.end() - 1);
        Ok(page.body(id, self.file.header.boundary(next_with_heads).body))
    }

    fn raw_loc(&self, id: InstId) -> Result<Option<RawLoc>> {
        let Some((page, pages)) = self.loc_page_of(Section::RawLocs, id)? else {
            return Ok(None);
        };
        let locs = self
            .raw_locs
            .get(page, pages, || self.file.raw_loc_page(page))?;
        let first = self.file.covered(Section::RawLocs, page).start;
        Ok(locs
            .get((id.get() - first) as usize)
            .map(|loc| RawLoc(loc.get())))
    }

    fn loc(&self, id: InstId) -> Result<Option<Loc>> {
        let Some((page, pages)) = self.loc_page_of(Section::LocRuns, id)? else {
            return Ok(None);
        };
        Ok(LocRun::find(
            self.loc_runs
                .get(page, pages, || self.file.loc_run_page(page))?,
            id,
        ))
    }

    fn attachments(&self) -> Result<Vec<Attachment<'_>>> {
        let all = self.entries()?.iter().map(|entry| Attachment {
            name: &entry.name,
            role: entry.role,
            len: entry.range.len(),
        });
        Ok(all.collect())
    }

    fn attachment(&self, name: &str) -> Result<Option<&[u8]>> {
        let entries = self.entries()?;
        let Ok(at) = entries.binary_search_by_key(&name, |entry| &entry.name) else {
            return Ok(None);
        };
        Ok(Some(
            &self.attachment_page(entries[at].page)?[entries[at].range.clone()],
        ))
    }
}
