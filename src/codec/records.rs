//! Decodes a page into the model's tables.

use std::hint::select_unpredictable;

use zerocopy::FromZeros;
use zerocopy::little_endian::U32;

use super::expand::{Output, Word};
use super::form::Traits;
use super::page::Page;
use super::scratch::Work;
use super::template::Template;
use super::vector::{STEP, grow};
use crate::Result;
use crate::ir::Op;
use crate::ir::layout::{Kind, Layout};
use crate::ir::record::Record;
use crate::ir::tables::{Pools, Tables};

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
    /// All ones if there is a type, and in the words of the payload that hold operands.
    masks: [u32; 3],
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
        let masks = [traits.has(Traits::TYPED), lanes > 0, lanes > 1];
        Self {
            head: u32::from(template.op()) | u32::from(layout.0) << 16,
            masks: masks.map(|is_set| u32::from(is_set).wrapping_neg()),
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
        let all = tokens.iter().map(|&token| &moulds[token as usize]);
        let mut insts = all.zip(records);
        loop {
            let (mut words, externals) = (self.words, self.pools.externals.to_mut());
            let long = insts.find_map(|(mould, record)| {
                if mould.is_long {
                    return Some((mould, record));
                }
                let window = &words[..16];
                let first = usize::from(mould.leading_words % 4);
                let lanes: [_; 8] = std::array::from_fn(|at| U32::new(window[first + at].get()));
                let start = externals.len();
                externals.extend_from_slice(&lanes);
                externals.truncate(start + usize::from(mould.externals));
                let inline = [0, 1].map(|at| lanes[at].get() & mould.masks[1 + at]);
                let external = [start as u32, mould.operands.into()];
                *record = Record {
                    op: (mould.head as u16).into(),
                    layout: ((mould.head >> 16) as u16).into(),
                    ty: (window[1].get() & mould.masks[0]).into(),
                    payload: select_unpredictable(mould.externals > 0, external, inline)
                        .map(U32::new),
                };
                words = &words[usize::from(mould.words % 16)..];
                None
            });
            self.words = words;
            let Some((mould, record)) = long else { break };
            *record = self.pack_long(mould);
        }
    }

    /// The record of an instruction with a text, a list or many kinds.
    #[inline(never)]
    fn pack_long(&mut self, mould: &Mould) -> Record {
        let ty = self.words[1].get() & mould.masks[0];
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
