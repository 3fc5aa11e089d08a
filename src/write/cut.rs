//! Chooses where the instruction pages end.

use crate::format::header::Boundary;
use crate::ir::layout::Layout;
use crate::ir::record::Record;
use crate::ir::tables::{Pools, Span, Tables};
use crate::ir::{Module, Operands};

/// The bytes of strings and external operands that weigh as much as one instruction.
const BYTES_PER_INST: u64 = 32;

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

    fn weight(&self, pools: &Pools<'_>) -> u64 {
        let bytes = 4 * self.externals + self.string_bytes(pools);
        u64::from(self.at.head) + u64::from(self.at.body) + bytes as u64 / BYTES_PER_INST
    }
}

/// The start of each page, and the end of the last.
///
/// A page ends before a top-level instruction once it has `size`, and inside one only at twice that.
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
        let records = match range.is_empty() {
            true => continue,
            false => if is_head { heads } else { bodies }.records_of(&range),
        };
        for record in records {
            let weight = here.weight(pools);
            if is_head && inside_body || weight - base >= if is_head { size } else { 2 * size } {
                let Cut {
                    at,
                    externals,
                    strings,
                } = here;
                cuts.push(Cut::new(tables, [at.head, at.body], [externals, strings]));
                (base, inside_body) = (weight, !is_head);
            }
            let [externals, strings] = pool_use(record, pools);
            here.externals += externals;
            here.strings += strings;
            here.at.head += u32::from(is_head);
            here.at.body += u32::from(!is_head);
        }
    }
    cuts.push(end);
    cuts
}

/// The external words and the strings of one instruction.
#[inline]
fn pool_use(record: &Record, pools: &Pools<'_>) -> [usize; 2] {
    if let Some(spelling) = record.layout().spelling() {
        let (_, words) = Layout::measure(spelling);
        return [
            words * usize::from(words > Layout::INLINE_WORDS),
            Layout::strings(spelling),
        ];
    }
    let count = record.payload[1].get() as usize;
    if record.layout() == Layout::REFS {
        return [count, 0];
    }
    let mut used = [count.div_ceil(Layout::KINDS_PER_WORD), 0];
    let mut operands = Operands::new(record, pools);
    while let Some((kind, _)) = operands.next_raw() {
        used = [
            used[0] + kind.words(),
            used[1] + usize::from(kind.is_bytes()),
        ];
    }
    used
}
