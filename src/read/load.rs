//! Loads a whole module.

use super::Reader;
use crate::Result;
use crate::format::section::Section;
use crate::ir::tables::Tables;
use crate::ir::{LocRun, Module};

impl Reader<'_> {
    /// Loads and validates the whole module.
    pub fn load(&self) -> Result<Module> {
        let file = &self.file;
        let pages = |section| 0..file.header[section].pages();
        let mut module = self.load_insts()?;
        for page in pages(Section::RawLocs) {
            module.raw_locs.extend_from_slice(&file.raw_loc_page(page)?);
        }
        for page in pages(Section::LocRuns) {
            for &run in file.loc_run_page(page)?.iter() {
                LocRun::append(&mut module.loc_runs, run);
            }
        }
        if !pages(Section::Attachments).is_empty() {
            let first = file.attachment_page(0)?;
            for entry in file.directory(&first)? {
                let bytes = match entry.page {
                    0 => first[entry.range].to_vec(),
                    page => file.attachment_page(page)?.into_owned(),
                };
                module.attach(entry.name, entry.role, bytes);
            }
        }
        module.unknown_chunks = file.unknown_chunks()?;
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
        for page in 0..header[Section::Insts].pages() {
            self.file.append_inst_page(page, &mut tables)?;
        }
        tables.pools.string_bytes.to_mut().shrink_to_fit();
        // A module in which no instruction has an id has no column of them.
        if tables
            .heads
            .ids
            .iter()
            .chain(&*tables.bodies.ids)
            .all(|id| *id == 0)
        {
            (tables.heads.ids, tables.bodies.ids) = Default::default();
        }
        Ok(Module::new(header.dialect.clone(), tables))
    }
}
