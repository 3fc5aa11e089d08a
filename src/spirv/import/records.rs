//! The second pass: fills the tables in stream order.

use std::ops::Range;

use zerocopy::FromZeros;
use zerocopy::little_endian::U32;

use super::fixed::Converter;
use super::outline::{Outline, op_and_len};
use super::walk::Walker;
use crate::ir::layout::Kind;
use crate::ir::record::{ChildRun, Record};
use crate::ir::tables::{Span, Tables};
use crate::spirv::{ByteOrder, Header};
use crate::{InstId, Op};

/// The tables of the file of these words.
pub(super) fn tables(words: &[U32], header: Header, mut outline: Outline) -> Tables<'static> {
    let (mut tables, opaque) = fill(words, header, &outline);
    // An instruction whose type is unusable defines nothing, but others may already refer to it.
    // No such instruction is itself a usable type, so one more pass settles it.
    if !opaque.is_empty() {
        opaque
            .into_iter()
            .for_each(|id| outline.definitions.forget(id));
        tables = fill(words, header, &outline).0;
    }

    let mut runs = outline.functions;
    runs.iter_mut()
        .for_each(|run| run.first += tables.bodies.first);
    if let top_level @ 1.. = outline.heads - 1 {
        let root = InstId::ROOT.get();
        runs.insert(0, ChildRun::new(root, root + 1, top_level));
    }
    tables.heads.runs = runs.into();
    tables.drop_blank_ids();
    tables
}

/// The tables without their child runs, and the result ids of instructions with unusable types.
fn fill(words: &[U32], header: Header, outline: &Outline) -> (Tables<'static>, Vec<u32>) {
    let mut tables = Tables::for_module(outline.heads - 1);
    for (span, len) in [
        (&mut tables.heads, outline.heads),
        (&mut tables.bodies, outline.bodies),
    ] {
        span.records = vec![Record::new_zeroed(); len as usize].into();
        span.ids = vec![U32::ZERO; len as usize].into();
    }
    tables.pools.externals = Vec::with_capacity(words.len() / 2).into();
    // Enough for the names of most shaders.
    tables.pools.string_ends = Vec::with_capacity(128).into();
    tables.pools.string_bytes = Vec::with_capacity(words.len().min(4096)).into();
    let root = [
        header.version,
        header.generator,
        header.bound,
        header.schema,
        1,
    ];
    let len = 4 + usize::from(header.byte_order == ByteOrder::Big);
    tables.heads.records.to_mut()[0] =
        tables
            .pools
            .push_record(Op(0), 0, &[Kind::U32; 5][..len], &root[..len]);

    let mut filler = Filler {
        input: Converter::new(&words[Header::WORDS..], outline.definitions.dense()),
        walker: Walker::new(&outline.definitions),
        tables,
    };
    let mut head = 1;
    for run in &outline.functions {
        let (parent, first) = (run.parent.get() as usize, run.first.get() as usize);
        filler.run(Part::Heads, head..parent);
        filler.run(Part::Bodies, first..first + run.count.get() as usize);
        head = parent;
    }
    filler.run(Part::Heads, head..outline.heads as usize);
    (filler.tables, filler.walker.opaque)
}

#[derive(Clone, Copy)]
enum Part {
    Heads,
    Bodies,
}

impl Part {
    #[inline]
    fn of<'a>(
        self,
        heads: &'a mut Span<'static>,
        bodies: &'a mut Span<'static>,
    ) -> (&'a mut [Record], &'a mut [U32]) {
        let span = match self {
            Self::Heads => heads,
            Self::Bodies => bodies,
        };
        (span.records.to_mut(), span.ids.to_mut())
    }
}

struct Filler<'a> {
    input: Converter<'a>,
    walker: Walker<'a>,
    tables: Tables<'static>,
}

impl Filler<'_> {
    /// Converts the next instructions into these slots.
    fn run(&mut self, part: Part, mut slots: Range<usize>) {
        let tables = &mut self.tables;
        while !slots.is_empty() {
            let (records, ids) = part.of(&mut tables.heads, &mut tables.bodies);
            let (records, ids) = (&mut records[slots.clone()], &mut ids[slots.clone()]);
            if let done @ 1.. = self.input.convert(records, ids, &mut tables.pools) {
                slots.start += done;
                continue;
            }

            let (op, len) = op_and_len(self.input.words[0]);
            let (record, id) = self.walker.convert(op, &self.input.words[1..len], tables);
            self.input.words = &self.input.words[len..];
            let (records, ids) = part.of(&mut tables.heads, &mut tables.bodies);
            (records[slots.start], ids[slots.start]) = (record, id.into());
            slots.start += 1;
        }
    }
}
