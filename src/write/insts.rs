//! Writes the instruction pages.

use std::borrow::Cow;
use std::cell::Cell;

use fearless_simd::Level;
use zerocopy::IntoBytes;

use super::cut::Cut;
use super::{MAX_COLUMNS, Writer, list_page};
use crate::Result;
use crate::codec::encode::{Encoder, Stretch};
use crate::codec::hints::Hints;
use crate::format::Codec;
use crate::format::section::Section;
use crate::ir::tables::Tables;

/// The largest module after which a thread keeps its encoder's buffers, in bytes.
const KEEP_UP_TO: usize = 4 << 20;

thread_local! {
    // Growing the buffers anew would be a good part of coding a small module.
    static ENCODER: Cell<Option<Box<Encoder>>> = const { Cell::new(None) };
}

impl<'m> Writer<'m, '_> {
    pub(super) fn insts(
        &mut self,
        tables: &'m Tables<'_>,
        cuts: &[Cut],
        hints: &Hints,
    ) -> Result<()> {
        if self.options.codec == Codec::None {
            for [start, end] in cuts.array_windows() {
                let slices = plain_slices(tables, start, end);
                list_page(
                    &mut self.header,
                    Section::Insts,
                    &counts(start, end),
                    &slices,
                    &slices,
                )?;
            }
            let whole = plain_slices(tables, &cuts[0], &cuts[cuts.len() - 1]);
            self.columns[Section::Insts as usize] = whole.map(Cow::Borrowed).into();
            return Ok(());
        }

        #[cfg(feature = "max")]
        if self.options.codec == Codec::Max {
            return cuts.array_windows().try_for_each(|[start, end]| {
                let flat = crate::codec::max::flat::write(&Stretch::new(tables, start.at, end.at));
                self.page(Section::Insts, &counts(start, end), &[&flat, &[], &[]], &[])
            });
        }

        let mut encoder = ENCODER.take().unwrap_or_default();
        encoder.start(tables);
        for [start, end] in cuts.array_windows() {
            let page = Stretch::new(tables, start.at, end.at);
            let coded = encoder.encode(&page, hints, self.priors, Level::new());
            let slices = coded.slices.each_ref().map(Vec::as_slice);
            self.page(Section::Insts, &counts(start, end), &slices, &coded.breaks)?;
        }
        if tables.size_in_bytes() <= KEEP_UP_TO {
            ENCODER.set(Some(encoder));
        }
        Ok(())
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
