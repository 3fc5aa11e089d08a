//! The tables of a stretch of stream order: of a whole module, or of one page.

use std::borrow::Cow;

use zerocopy::IntoBytes;
use zerocopy::little_endian::U32;

use super::layout::{Kind, Layout};
use super::parents::Parents;
use super::record::{ChildRun, Record};
use super::{Inst, InstId, InstRange, Op};
use crate::{Error, ErrorKind, Result};

/// Instructions with consecutive indices.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Span<'a> {
    /// The index of the first.
    pub first: u32,
    pub records: Cow<'a, [Record]>,
    /// Their original ids, 0 for none. Empty if no instruction of the module has one.
    pub ids: Cow<'a, [U32]>,
    /// The runs of those that have children, by parent.
    pub runs: Cow<'a, [ChildRun]>,
    pub parents: Parents,
}

impl Span<'_> {
    #[inline]
    pub fn end(&self) -> u32 {
        self.first + self.records.len() as u32
    }

    pub fn range(&self) -> InstRange {
        InstRange::new(self.first, self.end())
    }

    #[inline]
    pub fn children(&self, parent: InstId) -> InstRange {
        let found = self.parents.find(&self.runs, parent);
        found.map_or_else(InstRange::default, |at| self.runs[at].children())
    }

    /// The place in `runs` of the first parent from the index `parent` on.
    pub fn run_from(&self, parent: u32) -> usize {
        self.runs.partition_point(|run| run.parent.get() < parent)
    }

    /// The records of `range`, which must lie in this span.
    #[inline]
    pub fn records_of(&self, range: &InstRange) -> &[Record] {
        &self.records[self.slots(range)]
    }

    /// The original ids of `range`, if the module has any.
    #[inline]
    pub fn ids_of(&self, range: &InstRange) -> &[U32] {
        self.ids.get(self.slots(range)).unwrap_or_default()
    }

    /// The runs of the parents in `range`, without the root's.
    pub fn runs_of(&self, range: &InstRange) -> &[ChildRun] {
        let first = range.start.max(InstId::ROOT.get() + 1);
        &self.runs[self.run_from(first)..self.run_from(range.end)]
    }

    #[inline]
    fn slots(&self, range: &InstRange) -> std::ops::Range<usize> {
        (range.start - self.first) as usize..(range.end - self.first) as usize
    }

    /// The last parent here whose children start at or before `id`, and those children.
    pub fn last_run_up_to(&self, id: InstId) -> Option<&ChildRun> {
        let after = self.runs.partition_point(|run| run.first.get() <= id.get());
        self.runs[..after].last()
    }
}

/// What records point into. The `first_` fields are 0 unless this is part of a plain file.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Pools<'a> {
    pub externals: Cow<'a, [U32]>,
    /// The offset just past each string. Every string operand has an entry of its own, so that no
    /// page needs another's strings.
    pub string_ends: Cow<'a, [U32]>,
    pub string_bytes: Cow<'a, [u8]>,
    pub first_external: u32,
    pub first_string: u32,
    pub first_string_byte: u32,
}

impl Pools<'_> {
    #[inline]
    pub fn externals_from(&self, start: u32) -> &[U32] {
        &self.externals[(start - self.first_external) as usize..]
    }

    #[inline]
    pub fn string(&self, index: u32) -> &[u8] {
        &self.string_bytes[self.string_range(index)]
    }

    /// Where a string lies in `string_bytes`.
    #[inline]
    pub fn string_range(&self, index: u32) -> std::ops::Range<usize> {
        let slot = (index - self.first_string) as usize;
        let offset = |slot: usize| (self.string_ends[slot].get() - self.first_string_byte) as usize;
        slot.checked_sub(1).map_or(0, offset)..offset(slot)
    }

    /// Fails unless records can point to so many more external words.
    pub fn check_room(&self, words: usize) -> Result<()> {
        if u32::try_from(self.externals.len() + words).is_err() {
            let message = "the operands exceed the limit of 4 GiB";
            return Err(Error::new(ErrorKind::Limit, message));
        }
        Ok(())
    }

    /// Appends a string, and gives the word that names it.
    #[inline]
    pub fn push_string(&mut self, bytes: &[u8]) -> u32 {
        self.push_string_from(bytes, bytes.len())
    }

    /// Like [`Self::push_string`] for the first `len` of `bytes`, but quicker if more follow.
    #[inline(always)]
    pub fn push_string_from(&mut self, bytes: &[u8], len: usize) -> u32 {
        extend_from_start(self.string_bytes.to_mut(), bytes, len);
        let end = self.string_bytes.len() as u32;
        self.string_ends.to_mut().push(end.into());
        self.string_ends.len() as u32 - 1
    }

    /// Makes the record of the next instruction in stream order, and appends its external words.
    #[inline]
    pub fn push_record(&mut self, op: Op, ty: u32, kinds: &[Kind], words: &[u32]) -> Record {
        let layout = Layout::of(kinds);
        let payload = match *words {
            [] => [0, 0],
            [a] => [a, 0],
            [a, b] => [a, b],
            _ => {
                let externals = self.externals.to_mut();
                let start = externals.len() as u32;
                if layout == Layout::MIXED {
                    externals.extend(Layout::kind_words(kinds).map(U32::new));
                }
                externals.extend(words.iter().copied().map(U32::new));
                [start, kinds.len() as u32]
            }
        };
        Record {
            op: op.0.into(),
            layout: layout.0.into(),
            ty: ty.into(),
            payload: payload.map(U32::new),
        }
    }
}

/// Appends the first `len` of `bytes`. Most strings are short, and of a length that cannot be
/// predicted, so a copy of fixed size is much quicker.
#[inline(always)]
pub(crate) fn extend_from_start(out: &mut Vec<u8>, bytes: &[u8], len: usize) {
    let end = out.len() + len;
    match bytes.first_chunk::<32>() {
        Some(start) if len <= start.len() => out.extend_from_slice(start),
        _ => out.extend_from_slice(&bytes[..len]),
    }
    out.truncate(end);
}

/// Valid instructions, with all that they need to be read.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Tables<'a> {
    /// The root and the top-level instructions.
    pub heads: Span<'a>,
    /// The descendants of top-level instructions.
    pub bodies: Span<'a>,
    pub pools: Pools<'a>,
}

impl Tables<'_> {
    /// Empty tables for a whole module with `top_level` top-level instructions.
    ///
    /// Whoever fills them pushes the root's child run, too.
    pub fn for_module(top_level: u32) -> Self {
        let mut tables = Self::default();
        tables.heads.first = InstId::ROOT.get();
        tables.bodies.first = InstId::ROOT.get() + 1 + top_level;
        tables
    }

    #[inline]
    pub fn get(&self, id: InstId) -> Option<Inst<'_>> {
        let span = if id.get() < self.heads.end() {
            &self.heads
        } else {
            &self.bodies
        };
        Some(Inst {
            id,
            record: span
                .records
                .get(id.get().wrapping_sub(span.first) as usize)?,
            span,
            pools: &self.pools,
        })
    }

    /// Whether any instruction has an original id.
    pub fn has_ids(&self) -> bool {
        !self.heads.ids.is_empty()
    }

    /// Drops the columns of original ids if no instruction has one.
    pub fn drop_blank_ids(&mut self) {
        let mut ids = self.heads.ids.iter().chain(&*self.bodies.ids);
        if ids.all(|id| *id == 0) {
            (self.heads.ids, self.bodies.ids) = Default::default();
        }
    }

    /// The parent of `id`, if it is one of these instructions.
    pub fn parent(&self, id: InstId) -> Option<InstId> {
        let runs = [&self.heads, &self.bodies].map(|span| span.last_run_up_to(id));
        let run = runs
            .into_iter()
            .flatten()
            .find(|run| run.children().contains(id))?;
        InstId::new(run.parent.get())
    }

    /// The last top-level instruction here whose descendants start at or before `id`.
    pub fn owner(&self, id: InstId) -> Option<InstId> {
        let run = self.heads.last_run_up_to(id)?;
        InstId::new(run.parent.get()).filter(|&parent| parent != InstId::ROOT)
    }

    /// The descendants of the top-level instruction `head`, given where those of the last head
    /// here end.
    pub fn body(&self, head: InstId, end: u32) -> InstRange {
        let runs = &self.heads.runs;
        let found = self.heads.parents.find(runs, head);
        let Some(at) = found.filter(|_| head != InstId::ROOT) else {
            return InstRange::default();
        };
        let end = runs.get(at + 1).map_or(end, |next| next.first.get());
        InstRange::new(runs[at].first.get(), end)
    }

    /// Appends the page that comes next in stream order.
    pub fn append(&mut self, page: &Tables<'_>) -> Result<()> {
        let (pools, more) = (&mut self.pools, &page.pools);
        pools.check_room(more.externals.len())?;
        let external_shift = pools.externals.len() as u32 - more.first_external;
        let string_shift = pools.string_ends.len() as u32 - more.first_string;
        let byte_shift = pools.string_bytes.len() as u32 - more.first_string_byte;
        let ends = more.string_ends.iter().map(|end| *end + byte_shift);
        pools.string_ends.to_mut().extend(ends);
        let bytes = pools.string_bytes.to_mut();
        bytes.extend_from_slice(&more.string_bytes);
        let externals = pools.externals.to_mut();
        externals.extend_from_slice(&more.externals);
        for (span, more) in [
            (&mut self.heads, &page.heads),
            (&mut self.bodies, &page.bodies),
        ] {
            let (start, records) = (span.records.len(), span.records.to_mut());
            records.extend_from_slice(&more.records);
            if (external_shift, string_shift) != (0, 0) {
                for record in &mut records[start..] {
                    record.shift(externals, external_shift, string_shift);
                }
            }
            span.ids.to_mut().extend_from_slice(&more.ids);
            span.runs.to_mut().extend_from_slice(&more.runs);
        }
        Ok(())
    }

    pub fn size_in_bytes(&self) -> usize {
        let span = |span: &Span<'_>| {
            span.records.as_bytes().len() + span.ids.as_bytes().len() + span.runs.as_bytes().len()
        };
        span(&self.heads)
            + span(&self.bodies)
            + self.pools.externals.as_bytes().len()
            + self.pools.string_ends.as_bytes().len()
            + self.pools.string_bytes.len()
    }
}

/// A stretch of stream order as pairs: some heads, then the descendants of the last of them.
///
/// `runs` are those of `heads`, without the root's. A stretch that starts inside a body has no heads.
pub(crate) fn stream_ranges(
    heads: InstRange,
    bodies: InstRange,
    runs: &[ChildRun],
) -> impl Iterator<Item = [InstRange; 2]> {
    let (mut head, mut body) = (heads.start, bodies.start);
    (0..=runs.len()).map(move |at| {
        let head_end = runs.get(at).map_or(heads.end, |run| run.parent.get() + 1);
        let body_end = runs.get(at + 1).map_or(bodies.end, |next| next.first.get());
        [
            InstRange::new(std::mem::replace(&mut head, head_end), head_end),
            InstRange::new(std::mem::replace(&mut body, body_end), body_end),
        ]
    })
}
