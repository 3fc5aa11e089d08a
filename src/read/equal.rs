//! Exact comparison of two files.

use super::Reader;
use crate::Result;
use crate::format::section::Section;
use crate::ir::{InstRange, Source};

impl Reader<'_> {
    /// Whether the two would load as equal modules, whatever their codecs and pages.
    ///
    /// It reads both page by page, and stops at the first difference.
    pub fn exact_eq(&self, other: &Reader<'_>) -> Result<bool> {
        let outline = |reader: &Reader<'_>| (reader.ids(), reader.top_level());
        if self.dialect() != other.dialect() || outline(self) != outline(other) {
            return Ok(false);
        }
        let header = &self.file.header;
        for page in 0..self.pages() {
            let (start, end) = (header.boundary(page), header.boundary(page + 1));
            for id in
                InstRange::new(start.head, end.head).chain(InstRange::new(start.body, end.body))
            {
                if self.inst(id)? != other.inst(id)? {
                    return Ok(false);
                }
            }
        }
        let has = |section| header[section].pages() + other.file.header[section].pages() > 0;
        if has(Section::RawLocs) || has(Section::LocRuns) {
            for id in self.ids() {
                if self.raw_loc(id)? != other.raw_loc(id)? || self.loc(id)? != other.loc(id)? {
                    return Ok(false);
                }
            }
        }
        let attachments = self.attachments()?;
        if attachments != other.attachments()? {
            return Ok(false);
        }
        for attachment in attachments {
            if self.attachment(attachment.name)? != other.attachment(attachment.name)? {
                return Ok(false);
            }
        }
        Ok(self.file.unknown_chunks()? == other.file.unknown_chunks()?)
    }
}
