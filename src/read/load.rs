//! Loads a whole module.

use super::Reader;
use super::container::Container;
use crate::Result;
use crate::format::section::Section;
use crate::ir::tables::Tables;
use crate::ir::{LocRun, Module};

impl Reader<'_> {
    /// Loads and validates the whole module.
    pub fn load(&self) -> Result<Module> {
        let file = &self.file;
        let (module, attachments) = file.threads().join(
            || self.load_with_locs(),
            || file.each_page(Section::Attachments, Container::attachment_page),
        );
        let (mut module, mut attachments) = (module?, attachments?);
        if let Some(first) = attachments.first_mut().map(std::mem::take) {
            for entry in file.directory(&first)? {
                let bytes = match entry.page {
                    0 => first[entry.range].to_vec(),
                    page => std::mem::take(&mut attachments[page]).into_owned(),
                };
                module.attach(entry.name, entry.role, bytes);
            }
        }
        module.unknown_chunks = file.unknown_chunks()?;
        Ok(module)
    }

    fn load_with_locs(&self) -> Result<Module> {
        let (file, mut module) = (&self.file, self.load_insts()?);
        for page in file.each_page(Section::RawLocs, Container::raw_loc_page)? {
            module.raw_locs.extend_from_slice(&page);
        }
        for page in file.each_page(Section::LocRuns, Container::loc_run_page)? {
            for &run in page.iter() {
                LocRun::append(&mut module.loc_runs, run);
            }
        }
        Ok(module)
    }

    /// Loads and validates every instruction and string, without locations and attachments.
    pub fn load_insts(&self) -> Result<Module> {
        let header = &self.file.header;
        let (heads, insts) = (header.heads(), header.insts() as usize);
        let mut tables = Tables::for_module(heads - 1);
        for (span, len) in [
            (&mut tables.heads, heads as usize),
            (&mut tables.bodies, insts - heads as usize),
        ] {
            span.records.to_mut().reserve_exact(len);
            span.ids
                .to_mut()
                .reserve_exact(len * usize::from(header.has_ids));
        }
        // An upper bound, whose untouched part costs nothing.
        let strings = header[Section::Insts].decoded_size() as usize;
        tables.pools.string_bytes.to_mut().reserve(strings);
        let parents = header[Section::Insts].column_size(1).decoded as usize;
        tables.bodies.runs.to_mut().reserve(parents.min(insts));
        self.file.append_inst_pages(&mut tables)?;
        tables.pools.string_bytes.to_mut().shrink_to_fit();
        tables.drop_blank_ids();
        Ok(Module::new(header.dialect.clone(), tables))
    }
}
