//! Deals the operands of a page's instructions to lanes, texts and lists.
//!
//! The lanes of all instructions lie one after the other, so that the later passes fill their
//! vectors however few operands an instruction has.

use std::hint::select_unpredictable;
use std::ops::Range;

use fearless_simd::{Level, dispatch, prelude::*, u32x8};
use zerocopy::little_endian::U32;

use super::form::{CONTEXTS, Form, LANES, Lane, Traits};
use super::hints::{Hints, OpHint};
use super::list::Refs;
use super::stretch::Stretch;
use super::vector::{STEP, ascending, grow};
use crate::ir::Operands;
use crate::ir::layout::{Kind, Layout};
use crate::ir::record::Record;
use crate::ir::tables::{Pools, extend_from_start};

/// The instructions for which room is made at one time.
const BATCH: usize = 128;

/// The words that dealing one instruction may write to.
const WINDOW: usize = LANES + 3;
const ROOM: usize = BATCH * LANES;

/// All of an instruction but its operands: the op, the traits, and what the hints say of the op.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Head(pub u32);

impl Head {
    const TRAITS_SHIFT: u32 = 16;
    pub const SCOPED: u32 = 1 << 25;
    pub const CONTEXT_SHIFT: u32 = 26;

    #[inline(always)]
    fn new(op: u16, hint: &OpHint) -> Self {
        let op = u32::from(op);
        Self(op | hint.head.0 | op << Self::CONTEXT_SHIFT & hint.context_by_op.0)
    }

    pub fn of(form: &Form) -> Self {
        let context = u32::from(form.context) << Self::CONTEXT_SHIFT;
        Self(u32::from(form.op) | context).with(form.traits.0)
    }

    /// Without what a form does not hold.
    #[inline(always)]
    pub fn of_form(self, has_deltas: bool) -> Self {
        Self(self.0 & select_unpredictable(has_deltas, !Self::SCOPED, Self::SCOPED - 1))
    }

    #[inline(always)]
    pub fn with(self, traits: u16) -> Self {
        Self(self.0 | u32::from(traits) << Self::TRAITS_SHIFT)
    }

    #[inline(always)]
    pub fn op(self) -> u16 {
        self.0 as u16
    }

    #[inline(always)]
    pub fn traits(self) -> Traits {
        Traits(((self.0 % Self::SCOPED) >> Self::TRAITS_SHIFT) as u16)
    }

    /// Its number of lanes. Lane 0 counts even without a type.
    #[inline(always)]
    pub fn lanes(self) -> usize {
        1 + self.traits().operand_lanes()
    }

    /// Whether references to it count from the start of its scope.
    #[inline(always)]
    pub fn is_scoped(self) -> bool {
        self.0 & Self::SCOPED != 0
    }

    #[inline(always)]
    pub fn context(self) -> u8 {
        (self.0 >> Self::CONTEXT_SHIFT) as u8
    }
}

/// What is known of a lane before its word is looked at. The low byte has the kind as a [`Lane`]
/// has it, and the flags. Then come the lane's number and, as in a [`Head`], the context.
pub(super) struct Role;

impl Role {
    /// It takes few values, which are best made part of the form.
    pub const CONSTANT: u32 = 1;
    /// It needs no constant for a zero.
    pub const OFTEN_ZERO: u32 = 2;
    /// It lies close to what it last held.
    pub const DELTA: u32 = 4;
    pub const KIND: u32 = 7 * Lane::KIND_STEP;
    pub const REF: u32 = Kind::Ref as u32 * Lane::KIND_STEP;
    const LANE_SHIFT: u32 = Head::CONTEXT_SHIFT - LANES.ilog2();

    /// The place of its last word among those of all contexts.
    #[inline(always)]
    pub fn last_at(role: u32) -> usize {
        (role >> Self::LANE_SHIFT) as usize % (CONTEXTS * LANES)
    }
}

/// The operands that one instruction's lanes and text leave over.
#[derive(Clone, Debug)]
pub(super) struct List {
    /// The position of the instruction, and of its first lane.
    pub inst: usize,
    pub lane: usize,
    pub operands: Range<usize>,
    pub refs: Refs,
}

/// The instructions of a page, taken apart.
#[derive(Debug, Default)]
pub(super) struct Lanes {
    /// By instruction. Which are values is not known yet.
    pub heads: Vec<Head>,
    /// The word and the [`Role`] of each lane, then of each reference in a list, and then of at
    /// least a vector of nothing.
    pub words: Vec<u32>,
    pub roles: Vec<u32>,
    /// The number of lanes, without and with those references.
    pub len: usize,
    pub len_with_lists: usize,
    /// For each parent, one less than its children.
    pub child_counts: Vec<u32>,
    pub rests: Rests,
}

/// The texts and lists of a page.
#[derive(Debug, Default)]
pub(super) struct Rests {
    pub strings: Vec<u8>,
    pub lists: Vec<List>,
    /// Those of the lists. A string is given as its length.
    pub operands: Vec<(Kind, u64)>,
    /// The module's string bytes have no zero from the last text up to here.
    no_zero_before: usize,
}

/// The operands of an instruction that go into lanes.
#[derive(Clone, Copy)]
struct Dealt {
    /// The kinds of the lanes from 1 on, three bits each. Those of unused lanes are arbitrary.
    kinds: u32,
    /// Their number, and whether a text and a list follow.
    traits: u32,
}

impl Dealt {
    /// Whether [`simple`] was right.
    #[inline(always)]
    fn is_whole(self) -> bool {
        // Strings and 64-bit operands are the kinds from 4 on.
        self.kinds & 0o444_4444 == 0 && self.traits < LANES as u32
    }

    /// If [`simple`] was right but for a last string: the lanes before that.
    #[inline]
    fn before_text(self) -> Option<Self> {
        let lanes = self.traits.checked_sub(1).filter(|&lanes| lanes < 7)?;
        let before = Self {
            kinds: self.kinds % (1 << (3 * lanes)),
            traits: lanes,
        };
        (self.kinds >> (3 * lanes) == Kind::Str as u32 && before.is_whole()).then_some(before)
    }
}

impl Lanes {
    /// Takes `page` apart, in place of the last.
    pub fn deal(&mut self, level: Level, page: &Stretch<'_>, hints: &Hints) {
        self.heads.resize(page.len(), Head::default());
        self.child_counts.clear();
        self.rests.strings.clear();
        self.rests.lists.clear();
        self.rests.operands.clear();
        self.rests.no_zero_before = 0;
        self.len = 0;
        dispatch!(level, simd => self.deal_stream(simd, page, hints));

        let mut end = self.len;
        for column in [&mut self.words, &mut self.roles] {
            grow(column, end + self.rests.operands.len() + STEP);
        }
        for &(kind, bits) in &self.rests.operands {
            (self.words[end], self.roles[end]) = (bits as u32, Role::REF);
            end += usize::from(kind == Kind::Ref);
        }
        self.roles[end..end + STEP].fill(0);
        self.len_with_lists = end;
    }

    #[inline(always)]
    fn deal_stream<S: Simd>(&mut self, simd: S, page: &Stretch<'_>, hints: &Hints) {
        let (mut all_runs, mut done) = ([page.body_runs, page.head_runs], 0);
        for (span, range) in page.stream() {
            let in_head = span.first == page.tables.heads.first;
            let start = done;
            for records in span.records_of(&range).chunks(BATCH) {
                grow(&mut self.words, self.len + ROOM + WINDOW);
                grow(&mut self.roles, self.len + ROOM + WINDOW);
                self.deal_batch(simd, records, done, &page.tables.pools, hints);
                done += records.len();
            }
            let scope = u16::from(in_head && page.tables.has_ids()) * Traits::SCOPE;
            let runs = &mut all_runs[usize::from(in_head)];
            while let Some(run) = runs.first().filter(|run| run.parent < range.end) {
                let head = &mut self.heads[start + (run.parent.get() - range.start) as usize];
                *head = head.with(Traits::PARENT | scope);
                self.child_counts.push(run.count.get() - 1);
                *runs = &runs[1..];
            }
        }
    }

    /// Deals `records`, the first of which has the position `first`.
    #[inline(always)]
    fn deal_batch<S: Simd>(
        &mut self,
        simd: S,
        records: &[Record],
        first: usize,
        pools: &Pools<'_>,
        hints: &Hints,
    ) {
        let (externals, start, hints) = (&pools.externals[..], self.len, *hints);
        let [words, roles] = [&mut self.words, &mut self.roles].map(|column| {
            let room = column[start..].first_chunk_mut::<{ ROOM + WINDOW }>();
            room.expect("room was made")
        });
        let (heads, mut len) = (&mut self.heads[first..][..records.len()], 0);
        for (inst, (record, head)) in records.iter().zip(heads).enumerate() {
            let (op, at) = (record.op.get(), len % ROOM);
            let hint = hints.op(op);
            let lanes = words[at..].first_chunk_mut().expect("it fits");
            let mut dealt = simple(record, externals, lanes);
            if !dealt.is_whole() {
                std::hint::cold_path();
                dealt = match self.rests.mend(record, pools, dealt, lanes) {
                    Some(mended) => mended,
                    None => {
                        (self.rests).deal(record, pools, hint, lanes, [first + inst, start + at])
                    }
                };
            }
            lanes[0] = record.ty.get();
            let typed = u32::from(record.ty != 0);
            let traits = dealt.traits | (typed * u32::from(Traits::TYPED));
            let own = Head::new(op, hint).with(traits as u16);
            *head = own;
            len += 1 + dealt.traits as usize % LANES;

            let kinds = (dealt.kinds << 3 | typed) * Lane::KIND_STEP;
            let kinds = u32x8::splat(simd, kinds) >> (ascending(simd) * 3) & Role::KIND;
            let context = u32x8::splat(simd, own.0) & u32::MAX << Head::CONTEXT_SHIFT;
            let flags = u32x8::from_fn(simd, |lane| hint.roles[lane].into());
            (kinds | flags | context | ascending(simd) << Role::LANE_SHIFT)
                .store_slice(&mut roles[at..at + STEP]);
        }
        self.len += len;
    }
}

/// Fills the lanes from 1 on as if the operands were one word each and all fit, with no branch on
/// their number.
#[inline(always)]
fn simple(record: &Record, externals: &[U32], lanes: &mut [u32; WINDOW]) -> Dealt {
    let [a, b] = record.payload.map(U32::get);
    let kinds = record.layout().first_kinds();
    let is_external = kinds >> (3 * Layout::INLINE_WORDS) != 0;
    let start = select_unpredictable(is_external, a, 0) as usize;
    let Some(external) = externals.get(start..start + LANES) else {
        return Dealt {
            kinds,
            traits: u32::MAX,
        };
    };
    let external: [u32; LANES] = std::array::from_fn(|at| external[at].get());
    lanes[1..=LANES].copy_from_slice(&external);
    let inline = select_unpredictable(is_external, LANES + 1, 1);
    lanes[inline..inline + 2].copy_from_slice(&[a, b]);
    let inline_count = u32::from(kinds > 0) + u32::from(kinds > 7);
    Dealt {
        kinds,
        traits: select_unpredictable(is_external, b, inline_count),
    }
}

impl Rests {
    /// Puts right what [`simple`] made of the two most common other instructions: one that ends
    /// in a text, and one whose kinds come before its operands.
    #[inline(always)]
    fn mend(
        &mut self,
        record: &Record,
        pools: &Pools<'_>,
        simple: Dealt,
        lanes: &mut [u32; WINDOW],
    ) -> Option<Dealt> {
        if record.layout() == Layout::MIXED {
            let kinds = Layout::kinds_in(lanes[1]);
            lanes.copy_within(2..=LANES, 1);
            return Some(Dealt { kinds, ..simple }).filter(|dealt| dealt.is_whole());
        }
        let Dealt { kinds, traits } = simple.before_text()?;
        self.put_text(pools, lanes[1 + traits as usize])
            .then_some(Dealt {
                kinds,
                traits: traits | u32::from(Traits::TEXT),
            })
    }

    /// Deals any instruction, which lies at `[inst, lane]`.
    #[inline(never)]
    fn deal(
        &mut self,
        record: &Record,
        pools: &Pools<'_>,
        hint: &OpHint,
        lanes: &mut [u32; WINDOW],
        [inst, lane]: [usize; 2],
    ) -> Dealt {
        let mut operands = Operands::new(record, pools);
        // The members of a long series lie close to one another, which only a list makes use of.
        let is_series = record.layout() == Layout::REFS
            && operands.len() >= LANES
            && hint.refs == Refs::Relative;
        let (mut kinds, mut used, mut traits) = (0, 0, 0);
        let mut next = operands.next_raw();
        while let Some((kind, bits)) = next
            && !is_series
        {
            if kind == Kind::Str && self.put_text(pools, bits as u32) {
                (traits, next) = (Traits::TEXT, operands.next_raw());
            }
            if kind.is_bytes() || used + kind.words() >= LANES {
                break;
            }
            kinds |= (kind as u32) << (3 * used);
            lanes[1 + used..][..2].copy_from_slice(&[bits as u32, (bits >> 32) as u32]);
            used += kind.words();
            next = operands.next_raw();
        }

        let start = self.operands.len();
        while let Some((kind, mut bits)) = next {
            if kind.is_bytes() {
                let bytes = pools.string(bits as u32);
                self.strings.extend_from_slice(bytes);
                bits = bytes.len() as u64;
            }
            self.operands.push((kind, bits));
            next = operands.next_raw();
        }
        if self.operands.len() > start {
            traits |= Traits::LIST;
            self.lists.push(List {
                inst,
                lane,
                operands: start..self.operands.len(),
                refs: hint.refs,
            });
        }
        Dealt {
            kinds,
            traits: u32::from(traits) | used as u32,
        }
    }

    /// Adds the string of this index as a text, unless a zero byte is in it.
    #[inline(always)]
    fn put_text(&mut self, pools: &Pools<'_>, index: u32) -> bool {
        let range = pools.string_range(index);
        let bytes = &pools.string_bytes[range.start..];
        // Strings come in order, so one search serves many.
        if range.end > self.no_zero_before {
            let ahead = &bytes[..bytes.len().min(range.len() + 4096)];
            self.no_zero_before = range.start + memchr::memchr(0, ahead).unwrap_or(ahead.len());
        }
        let is_text = range.end <= self.no_zero_before;
        if is_text {
            extend_from_start(&mut self.strings, bytes, range.len());
            self.strings.push(0);
        }
        is_text
    }
}
