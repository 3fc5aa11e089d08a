//! Chooses where the instruction pages end.

use crate::format::header::Boundary;
use crate::ir::layout::Layout;
use crate::ir::record::Record;
use crate::ir::tables::{Pools, Span, Tables};
use crate::ir::{Module, Operands};

/// The bytes of strings and external operands that weigh as much as one instruction.
const BYTES_PER_INST: u64 = 32;

/// The most instructions that are passed at one time.
const STRIDE: usize = 256;

/// A place between two instructions in stream order.
#[derive(Clone, Copy, Debug)]
pub(super) struct Cut {
    pub at: Boundary,
    /// The external operands and the strings before it.
    pub externals: usize,
    pub strings: usize,
}

impl Cut {
    fn new(tables: &Tables<'_>, [head, body]: [u32; 2], [externals, strings]: [usize; 2]) -> Self {
        let next_child = |span: &Span<'_>, parent| {
            let run = span.runs.get(span.run_from(parent));
            run.map_or(tables.bodies.end(), |run| run.first.get())
        };
        let child = next_child(&tables.heads, head.max(2)).min(next_child(&tables.bodies, body));
        Self {
            at: Boundary { head, body, child },
            externals,
            strings,
        }
    }

    /// The bytes of the strings before it.
    pub fn string_bytes(&self, pools: &Pools<'_>) -> usize {
        let last = self.strings.checked_sub(1);
        last.map_or(0, |last| pools.string_ends[last].get() as usize)
    }

    /// The place after `records`, which come next. Its `child` is not kept up.
    #[inline]
    fn after(mut self, records: &[Record], is_head: bool, pools: &Pools<'_>) -> Self {
        // The pools lie in stream order, so only the last to use them counts.
        let externals = records
            .iter()
            .rev()
            .find_map(|record| externals_end(record, pools));
        self.externals = externals.unwrap_or(self.externals);
        if self.strings < pools.string_ends.len() {
            let strings = records
                .iter()
                .rev()
                .find_map(|record| strings_end(record, pools));
            self.strings = strings.unwrap_or(self.strings);
        }
        match is_head {
            true => self.at.head += records.len() as u32,
            false => self.at.body += records.len() as u32,
        }
        self
    }

    /// The place after the longest stride of `records` that keeps the weight below `limit`, or
    /// after one of them. It takes those off.
    #[inline]
    fn stride(self, records: &mut &[Record], is_head: bool, limit: u64, pools: &Pools<'_>) -> Self {
        let mut stride = records.len().min(STRIDE);
        loop {
            let after = self.after(&records[..stride], is_head, pools);
            if stride == 1 || after.weight(pools) < limit {
                *records = &records[stride..];
                return after;
            }
            stride /= 4.min(stride);
        }
    }

    /// All that lies before it, in instructions.
    fn weight(&self, pools: &Pools<'_>) -> u64 {
        let bytes = 4 * self.externals + self.string_bytes(pools);
        u64::from(self.at.head) + u64::from(self.at.body) + bytes as u64 / BYTES_PER_INST
    }
}

/// The start of each page, and the end of the last.
///
/// A page ends before a top-level instruction once it has `size`, and inside one only at twice that.
/// A module that weighs no more than `whole` is one page.
pub(super) fn cut(module: &Module, [size, whole]: [u64; 2]) -> Vec<Cut> {
    let tables = &module.tables;
    let Tables {
        heads,
        bodies,
        pools,
    } = tables;
    let start = Cut::new(tables, [heads.first, bodies.first], [0, 0]);
    let pooled = [pools.externals.len(), pools.string_ends.len()];
    let end = Cut::new(tables, [heads.end(), bodies.end()], pooled);
    if end.weight(pools) - start.weight(pools) <= whole {
        return vec![start, end];
    }

    let mut cuts = vec![start];
    let (mut here, mut base, mut inside_body) = (start, start.weight(pools), false);
    for range in module.stream_ranges() {
        let is_head = range.start < bodies.first;
        if range.is_empty() {
            continue;
        }
        let span = if is_head { heads } else { bodies };
        let mut records = span.records_of(&range);
        let most = if is_head { size } else { 2 * size };
        while !records.is_empty() {
            let weight = here.weight(pools);
            if is_head && inside_body || weight - base >= most {
                let pooled = [here.externals, here.strings];
                cuts.push(Cut::new(tables, [here.at.head, here.at.body], pooled));
                (base, inside_body) = (weight, !is_head);
            }
            here = here.stride(&mut records, is_head, base + most, pools);
        }
    }
    cuts.push(end);
    cuts
}

/// The end of an instruction's external words, if it has any.
#[inline]
fn externals_end(record: &Record, pools: &Pools<'_>) -> Option<usize> {
    let (layout, [start, count]) = (
        record.layout(),
        record.payload.map(|word| word.get() as usize),
    );
    let words = || match layout {
        Layout::REFS => count,
        _ => Operands::new(record, pools)
            .map(|operand| operand.kind().words())
            .sum(),
    };
    (layout.is_external()).then(|| start + layout.leading_words(count) + words())
}

/// The index after an instruction's last string, if it has any.
#[inline]
fn strings_end(record: &Record, pools: &Pools<'_>) -> Option<usize> {
    if !record.layout().may_have_strings() {
        return None;
    }
    let mut operands = Operands::new(record, pools);
    let strings = std::iter::from_fn(|| operands.next_raw()).filter(|(kind, _)| kind.is_bytes());
    Some(strings.last()?.1 as usize + 1)
}
