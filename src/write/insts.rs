//! Writes the instruction pages.

use std::borrow::Cow;

use zerocopy::IntoBytes;

use super::cut::Cut;
use super::{MAX_COLUMNS, Stored, Writer, list_page};
use crate::Result;
use crate::codec::encode::Encoders;
use crate::codec::stretch::Stretch;
use crate::format::Codec;
use crate::format::header::Header;
use crate::format::section::Section;
use crate::ir::tables::Tables;

impl<'m> Writer<'m, '_> {
    /// The coded pages between `cuts`, unless the codec is plain.
    pub(super) fn insts(&self, cuts: &[Cut]) -> Result<Vec<Stored>> {
        if self.options.codec == Codec::None {
            return Ok(Vec::new());
        }
        let encoders = Encoders::default();
        self.threads.map(cuts.array_windows(), |[start, end]| {
            let page = Stretch::new(&self.module.tables, start.at, end.at);
            let counts = counts(start, end);
            #[cfg(feature = "max")]
            if self.options.codec == Codec::Max {
                let flat = crate::codec::max::flat::write(&page);
                return self.store(Section::Insts, counts, [&flat, &[], &[]], None);
            }
            encoders.encode(&page, self.hints, self.priors, |coded| {
                self.store(Section::Insts, counts, coded.slices, Some(coded.breaks))
            })
        })
    }

    /// Lists the plain pages between `cuts`, and gives their columns.
    pub(super) fn plain_insts(
        &self,
        cuts: &[Cut],
        header: &mut Header,
    ) -> Result<Vec<Cow<'m, [u8]>>> {
        let tables = &self.module.tables;
        for [start, end] in cuts.array_windows() {
            let slices = plain_slices(tables, start, end);
            let sizes = slices.map(<[u8]>::len);
            list_page(header, Section::Insts, counts(start, end), &slices, &sizes)?;
        }
        let whole = plain_slices(tables, &cuts[0], &cuts[cuts.len() - 1]);
        Ok(whole.map(Cow::Borrowed).into())
    }
}

fn counts(Cut { at: start, .. }: &Cut, Cut { at: end, .. }: &Cut) -> [u32; 3] {
    [
        end.head - start.head,
        end.body - start.body,
        end.child - start.child,
    ]
}

/// The bytes of each plain column between two cuts.
fn plain_slices<'m>(tables: &'m Tables<'_>, start: &Cut, end: &Cut) -> [&'m [u8]; MAX_COLUMNS] {
    let Tables {
        heads,
        bodies,
        pools,
    } = tables;
    let page = Stretch::new(tables, start.at, end.at);
    // Unlike a coded page, a plain one holds the root's run.
    let head_runs = &heads.runs[heads.run_from(start.at.head)..heads.run_from(end.at.head)];
    [
        heads.records_of(&page.heads).as_bytes(),
        bodies.records_of(&page.bodies).as_bytes(),
        head_runs.as_bytes(),
        page.body_runs.as_bytes(),
        pools.externals[start.externals..end.externals].as_bytes(),
        heads.ids_of(&page.heads).as_bytes(),
        bodies.ids_of(&page.bodies).as_bytes(),
        pools.string_ends[start.strings..end.strings].as_bytes(),
        &pools.string_bytes[start.string_bytes(pools)..end.string_bytes(pools)],
    ]
}
