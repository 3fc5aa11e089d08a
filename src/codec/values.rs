//! Numbers the values of a page that is to be encoded, and picks how each is referred to.

use super::hints::Hints;
use crate::format::header::Boundary;
use crate::ir::layout::Kind;
use crate::ir::record::{ChildRun, Record};
use crate::ir::tables::{Span, Tables, stream_ranges};
use crate::ir::{InstRange, Operands};

/// The instructions of one page.
#[derive(Clone, Debug)]
pub(crate) struct Stretch<'a> {
    pub tables: &'a Tables<'a>,
    pub heads: InstRange,
    pub bodies: InstRange,
    pub head_runs: &'a [ChildRun],
    pub body_runs: &'a [ChildRun],
}

impl<'a> Stretch<'a> {
    pub fn new(tables: &'a Tables<'a>, start: Boundary, end: Boundary) -> Self {
        let heads = InstRange::new(start.head, end.head);
        let bodies = InstRange::new(start.body, end.body);
        Self {
            tables,
            head_runs: tables.heads.runs_of(&heads),
            body_runs: tables.bodies.runs_of(&bodies),
            heads,
            bodies,
        }
    }

    pub fn len(&self) -> usize {
        self.heads.len() + self.bodies.len()
    }

    /// Stream order, as ranges of heads and of descendants in turn.
    pub fn stream(&self) -> impl Iterator<Item = (&'a Span<'a>, InstRange)> {
        let Tables { heads, bodies, .. } = self.tables;
        stream_ranges(self.heads.clone(), self.bodies.clone(), self.head_runs)
            .flat_map(move |[head_range, body_range]| [(heads, head_range), (bodies, body_range)])
    }

    fn records(&self) -> impl Iterator<Item = &'a Record> {
        let Tables { heads, bodies, .. } = self.tables;
        heads
            .records_of(&self.heads)
            .iter()
            .chain(bodies.records_of(&self.bodies))
    }
}

/// How references to a value are best counted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Class {
    /// From the referring instruction.
    Near,
    /// From the start of the page.
    Global,
    /// From the start of the scope.
    Scoped,
    /// From the previous such reference.
    Rare,
}

/// Which references of a page have no value of the page to go to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Imports {
    /// None, the encoder hopes. It starts over if it meets [`Values::MISSING`].
    AssumeNone,
    /// Look at every reference.
    Find,
}

/// The value number and [`Class`] of each instruction that the current page can refer to.
#[derive(Debug, Default)]
pub(super) struct Values {
    /// By index: the value number above two bits of class, or [`Self::MISSING`].
    /// The length is a power of two, so that any word can be masked to an index.
    pub slots: Vec<u32>,
    /// By index, while imports are sought: the references from this page.
    uses: Vec<u32>,
    /// The indices of the imports, in the order of their value numbers.
    pub imports: Vec<u32>,
    /// The original ids of the page's own values.
    pub ids: Vec<u32>,
    /// A bit for each op whose instructions are values, in a module without ids.
    value_ops: Vec<u64>,
}

/// The uses in one page from which an import is not [`Class::Rare`].
const POPULAR: u32 = 3;

impl Values {
    pub const MISSING: u32 = u32::MAX;
    pub const CLASS_BITS: u32 = 2;

    /// Makes room for a module whose last index is `insts`.
    pub fn reset(&mut self, insts: u32) {
        self.slots.clear();
        self.slots
            .resize((insts as usize + 1).next_power_of_two(), Self::MISSING);
        self.imports.clear();
    }

    /// Whether the instruction is one of the page's own values.
    #[inline]
    pub fn is_value(&self, op: u16, id: Option<u32>) -> bool {
        match id {
            Some(id) => id != 0,
            None => self.value_ops[usize::from(op / 64)] >> (op % 64) & 1 != 0,
        }
    }

    /// Numbers the values of `page`.
    pub fn enter(&mut self, page: &Stretch<'_>, hints: &Hints, imports: Imports) {
        if imports == Imports::Find {
            self.find_imports(page);
        }
        let mut next = self.imports.len() as u32;
        self.ids.clear();
        self.ids.resize(page.len() + 1, 0);
        let mut own = 0;
        for (span, range) in page.stream() {
            let is_head = span.first == page.tables.heads.first;
            let mut ids = span.ids_of(&range).iter().map(|id| id.get());
            for (index, record) in (range.start as usize..).zip(span.records_of(&range)) {
                let (op, id) = (record.op.get(), ids.next());
                let class = match (is_head, hints.op(op).scoped) {
                    (true, _) => Class::Global,
                    (false, true) => Class::Scoped,
                    (false, false) => Class::Near,
                };
                let is_value = self.is_value(op, id);
                let slot = &mut self.slots[index];
                let fresh = is_value & (*slot == Self::MISSING);
                *slot = std::hint::select_unpredictable(fresh, pack(next, class), *slot);
                self.ids[own] = id.unwrap_or(0);
                next += u32::from(is_value);
                own += usize::from(is_value);
            }
        }
        self.ids
            .truncate(if page.tables.has_ids() { own } else { 0 });
    }

    /// Forgets the values of `page`.
    pub fn leave(&mut self, page: &Stretch<'_>) {
        for range in [&page.heads, &page.bodies] {
            self.slots[range.start as usize..range.end as usize].fill(Self::MISSING);
        }
        for index in self.imports.drain(..) {
            self.slots[index as usize] = Self::MISSING;
        }
    }

    fn find_imports(&mut self, page: &Stretch<'_>) {
        self.uses.resize(self.slots.len(), 0);
        let mut targets = Vec::with_capacity(page.len());
        let mut count = |index: u32| {
            let uses = &mut self.uses[index as usize];
            if *uses == 0 {
                targets.push(index);
            }
            *uses = uses.saturating_add(1);
        };
        for record in page.records() {
            if record.ty != 0 {
                count(record.ty.get());
            }
            let mut operands = Operands::new(record, &page.tables.pools);
            while let Some((kind, bits)) = operands.next_raw() {
                if kind == Kind::Ref {
                    count(bits as u32);
                }
            }
        }

        self.value_ops.clear();
        self.value_ops.resize((1 << 16) / 64, 0);
        let mut imports = Vec::new();
        for index in targets {
            let uses = std::mem::take(&mut self.uses[index as usize]);
            let own = crate::InstId::new(index)
                .filter(|&id| page.heads.contains(id) || page.bodies.contains(id))
                .and_then(|id| page.tables.get(id))
                // Without ids, heads are imported even from this page: so ranked, they take fewer bytes.
                .filter(|inst| match page.tables.has_ids() {
                    true => inst.original_id().is_some(),
                    false => page.bodies.contains(inst.id()),
                });
            match own {
                Some(inst) => {
                    self.value_ops[usize::from(inst.op().0 / 64)] |= 1 << (inst.op().0 % 64)
                }
                None => imports.push((uses < POPULAR && !page.tables.has_ids(), index)),
            }
        }
        imports.sort_unstable();
        for (number, (rare, index)) in (0..).zip(imports) {
            self.slots[index as usize] =
                pack(number, if rare { Class::Rare } else { Class::Global });
            self.imports.push(index);
        }
    }
}

#[inline]
fn pack(number: u32, class: Class) -> u32 {
    number << Values::CLASS_BITS | class as u32
}
