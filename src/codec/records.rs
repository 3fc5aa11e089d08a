//! Decodes a page into the model's tables.

use std::hint::select_unpredictable;

use zerocopy::little_endian::{U32, U64};
use zerocopy::{FromZeros, transmute};

use super::expand::{Output, Word};
use super::form::{LANES, Traits};
use super::page::Page;
use super::scratch::Work;
use super::template::Template;
use super::vector::{STEP, grow};
use crate::Result;
use crate::ir::Op;
use crate::ir::layout::{Kind, Layout};
use crate::ir::record::Record;
use crate::ir::tables::{Pools, Tables};

/// The most instructions whose external words are gathered before they go to the pools.
const BATCH: usize = 128;

impl Page<'_> {
    /// Appends the page's instructions to `tables`, whose spans must end where the page starts.
    /// The root's child run is the caller's to add.
    pub fn append_to(
        &mut self,
        tables: &mut Tables<'_>,
        has_ids: bool,
        work: &mut Work,
    ) -> Result<()> {
        let Work {
            names,
            words,
            moulds,
            records,
            ids,
        } = work;
        let pools = &mut tables.pools;
        names.names.clear();
        names.names.extend(self.imports);
        self.value_indices(&mut names.names);

        grow(words, self.word_bound());
        pools.check_room(2 * self.word_bound())?;
        let mut tails = Tails {
            pools,
            kinds: Vec::new(),
            ends: Vec::new(),
        };
        self.expand(names, &mut tails, words)?;

        let mut packer = Packer {
            words,
            tail_kinds: &tails.kinds,
            tail_ends: tails.ends.iter(),
            taken_kinds: 0,
            pools: tails.pools,
            kinds: Vec::new(),
            operands: Vec::new(),
        };
        records.resize(self.tokens.len(), Record::new_zeroed());
        moulds.clear();
        moulds.extend(self.shapes.iter().map(|shape| Mould::new(shape.template)));
        packer.pack(self.tokens, moulds, records);
        self.place_records(records, tables);
        if has_ids {
            self.place_ids(ids, tables);
        }
        Ok(())
    }

    /// Appends the child runs, and `records`, which are in stream order, to their spans.
    fn place_records(&self, mut records: &[Record], Tables { heads, bodies, .. }: &mut Tables<'_>) {
        heads.runs.to_mut().extend_from_slice(&self.tree.head_runs);
        bodies.runs.to_mut().extend_from_slice(&self.tree.body_runs);
        let lens = [self.tree.heads.len(), self.tree.bodies.len()];
        let mut columns = [heads.records.to_mut(), bodies.records.to_mut()];
        for (column, len) in columns.iter_mut().zip(lens) {
            column.reserve(len);
        }
        for ranges in self.tree.stream() {
            for (column, range) in columns.iter_mut().zip(ranges) {
                column.extend_from_slice(records.split_off(..range.len()).unwrap_or_default());
            }
        }
    }

    /// Appends the original ids to their spans, by way of `buffers`.
    fn place_ids(
        &self,
        buffers: &mut [Vec<u32>; 2],
        Tables { heads, bodies, .. }: &mut Tables<'_>,
    ) {
        let lens = [self.tree.heads.len(), self.tree.bodies.len()];
        for (ids, len) in buffers.iter_mut().zip(lens) {
            ids.resize(len + STEP, 0);
        }
        self.spread_ids(buffers.each_mut().map(Vec::as_mut_slice));
        for ((span, ids), len) in [heads, bodies].into_iter().zip(buffers).zip(lens) {
            let ids = ids[..len].iter().copied().map(U32::new);
            span.ids.to_mut().extend(ids);
        }
    }
}

/// Takes the strings, and notes what the texts and lists held.
struct Tails<'a, 't> {
    pools: &'a mut Pools<'t>,
    kinds: Vec<Kind>,
    /// For each instruction with a text or list: its words, and the end of its `kinds`.
    ends: Vec<(usize, usize)>,
}

impl Output for Tails<'_, '_> {
    #[inline]
    fn text(&mut self, bytes: &[u8], len: usize, words: &mut [Word]) -> usize {
        words[0].set(self.pools.push_string_from(bytes, len));
        1
    }

    fn string(&mut self, _: Kind, bytes: &[u8], len: usize, words: &mut [Word]) -> Result<usize> {
        Ok(self.text(bytes, len, words))
    }

    #[inline]
    fn operand(&mut self, kind: Kind) {
        self.kinds.push(kind);
    }

    #[inline]
    fn end(&mut self, _: &mut Word, len: usize) -> Result<()> {
        self.ends.push((len, self.kinds.len()));
        Ok(())
    }
}

/// What the records of one shape have in common.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Mould {
    /// The op and the layout.
    head: u32,
    /// All ones if there is a type.
    ty: u32,
    /// All ones in the words of the payload that hold operands.
    inline: u64,
    /// The kinds of the operands in the lanes, three bits each.
    kinds: u32,
    operands: u8,
    leading_words: u8,
    words: u8,
    externals: u8,
    has_tail: bool,
    /// Whether there is a text, a list or more kinds than a layout spells.
    is_long: bool,
}

impl Mould {
    fn new(template: &Template) -> Self {
        let (traits, kinds) = (template.traits(), template.kinds);
        let (lanes, operands) = (traits.operand_lanes(), Layout::count(kinds));
        let layout = Layout::of_packed(kinds);
        let has_tail = traits.has(Traits::TEXT | Traits::LIST);
        Self {
            head: u32::from(template.op()) | u32::from(layout.0) << 16,
            ty: u32::from(traits.has(Traits::TYPED)).wrapping_neg(),
            inline: [0, u32::MAX.into(), u64::MAX][lanes.min(2)],
            kinds,
            operands: operands as u8,
            leading_words: traits.leading_words() as u8,
            words: traits.words() as u8,
            externals: lanes as u8 * u8::from(lanes > Layout::INLINE_WORDS),
            has_tail,
            is_long: has_tail | (layout == Layout::MIXED),
        }
    }
}

/// Turns expanded words into records.
struct Packer<'a, 't> {
    /// From the next instruction on, with room to read past any instruction's end.
    words: &'a [Word],
    /// What [`Tails`] noted, and how many of its kinds have been packed.
    tail_kinds: &'a [Kind],
    tail_ends: std::slice::Iter<'a, (usize, usize)>,
    taken_kinds: usize,
    pools: &'a mut Pools<'t>,
    /// Those of the instruction that [`Self::pack_long`] is at.
    kinds: Vec<Kind>,
    operands: Vec<u32>,
}

impl Packer<'_, '_> {
    /// Fills `records`, one for each of `tokens`.
    fn pack(&mut self, tokens: &[u32], moulds: &[Mould], records: &mut [Record]) {
        let mut externals = [U32::ZERO; _];
        for (tokens, records) in tokens.chunks(BATCH).zip(records.chunks_mut(BATCH)) {
            let mut at = 0;
            loop {
                at += self.pack_short(&tokens[at..], moulds, &mut records[at..], &mut externals);
                let Some(&token) = tokens.get(at) else { break };
                records[at] = self.pack_long(&moulds[token as usize]);
                at += 1;
            }
        }
    }

    /// Packs instructions up to the first that is long, and tells how many. Their external words go
    /// by way of `externals`, since growing a vector would take the loop's registers.
    #[inline(never)]
    fn pack_short(
        &mut self,
        tokens: &[u32],
        moulds: &[Mould],
        records: &mut [Record],
        externals: &mut [U32; (BATCH + 1) * LANES],
    ) -> usize {
        let (mut words, first, mut end, mut done) = (self.words, self.pools.externals.len(), 0, 0);
        for (&token, record) in tokens.iter().zip(records) {
            let mould = &moulds[token as usize];
            if mould.is_long {
                break;
            }
            let window = &words[..16];
            let operands = &window[usize::from(mould.leading_words % 4)..];
            let lanes: [_; LANES] = std::array::from_fn(|at| U32::new(operands[at].get()));
            externals[end % (BATCH * LANES)..][..LANES].copy_from_slice(&lanes);
            let inline =
                (u64::from(operands[0].get()) | u64::from(operands[1].get()) << 32) & mould.inline;
            let external = (first + end) as u64 | u64::from(mould.operands) << 32;
            let payload = select_unpredictable(mould.externals > 0, external, inline);
            *record = Record {
                op: (mould.head as u16).into(),
                layout: ((mould.head >> 16) as u16).into(),
                ty: (window[1].get() & mould.ty).into(),
                payload: transmute!(U64::new(payload)),
            };
            words = &words[usize::from(mould.words % 16)..];
            (end, done) = (end + usize::from(mould.externals), done + 1);
        }
        self.words = words;
        (self.pools.externals.to_mut()).extend_from_slice(&externals[..end]);
        done
    }

    /// The record of an instruction with a text, a list or many kinds.
    #[inline(never)]
    fn pack_long(&mut self, mould: &Mould) -> Record {
        let ty = self.words[1].get() & mould.ty;
        self.kinds.clear();
        let lanes = (0..mould.operands).map(|at| mould.kinds >> (3 * at));
        self.kinds.extend(lanes.filter_map(Kind::from_bits));
        let mut len = mould.words.into();
        if mould.has_tail
            && let Some(&(words, kinds_end)) = self.tail_ends.next()
        {
            self.kinds
                .extend(&self.tail_kinds[self.taken_kinds..kinds_end]);
            (len, self.taken_kinds) = (words, kinds_end);
        }
        let operands = &self.words[mould.leading_words.into()..len];
        self.operands.clear();
        self.operands.extend(operands.iter().map(|word| word.get()));
        self.words = &self.words[len..];
        let op = Op(mould.head as u16);
        self.pools.push_record(op, ty, &self.kinds, &self.operands)
    }
}
