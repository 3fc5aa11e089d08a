//! Decodes a page into the model's tables.

use std::hint::select_unpredictable;

use zerocopy::FromZeros;
use zerocopy::little_endian::U32;

use super::expand::{Output, Word};
use super::form::Traits;
use super::order::STEP;
use super::page::Page;
use super::scratch::Work;
use super::template::Template;
use crate::ir::Op;
use crate::ir::layout::{Kind, Layout};
use crate::ir::record::Record;
use crate::ir::tables::{Pools, Tables};
use crate::{Error, ErrorKind, Result};

impl Page<'_> {
    /// Appends the page's instructions to `tables`, whose spans must end where the page starts.
    /// The root's child run is the caller's to add.
    pub fn append_to(&self, tables: &mut Tables<'_>, has_ids: bool, work: &mut Work) -> Result<()> {
        let Work {
            names,
            words,
            records,
            ids,
        } = work;
        let Tables {
            heads,
            bodies,
            pools,
        } = tables;
        names.names.clear();
        names.names.extend(self.imports);
        self.value_indices(&mut names.names);

        if words.len() < self.word_bound() {
            words.resize(self.word_bound(), Word::ZERO);
        }
        if u32::try_from(pools.externals.len() + 2 * words.len()).is_err() {
            return Err(Error::new(
                ErrorKind::Limit,
                "the operands exceed the limit of 4 GiB",
            ));
        }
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
        packer.pack(self, records);

        heads.runs.to_mut().extend_from_slice(&self.tree.head_runs);
        bodies.runs.to_mut().extend_from_slice(&self.tree.body_runs);
        let lens = [self.tree.heads.len(), self.tree.bodies.len()];
        let mut columns = [heads.records.to_mut(), bodies.records.to_mut()];
        for (column, len) in columns.iter_mut().zip(lens) {
            column.reserve(len);
        }
        let mut records = &records[..];
        for ranges in self.tree.stream() {
            for (column, range) in columns.iter_mut().zip(ranges) {
                column.extend_from_slice(records.split_off(..range.len()).unwrap_or_default());
            }
        }
        if has_ids {
            for (ids, len) in ids.iter_mut().zip(lens) {
                ids.resize(len + STEP, 0);
            }
            self.spread_ids(ids.each_mut().map(Vec::as_mut_slice));
            for ((span, ids), len) in [heads, bodies].into_iter().zip(ids).zip(lens) {
                span.ids
                    .to_mut()
                    .extend(ids[..len].iter().copied().map(U32::new));
            }
        }
        Ok(())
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
        words[0].set(self.pools.push_string(&bytes[..len]));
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
    fn end(&mut self, words: &mut [Word]) -> Result<()> {
        self.ends.push((words.len(), self.kinds.len()));
        Ok(())
    }
}

/// Turns expanded words into records.
struct Packer<'a, 't> {
    /// From the next instruction on, with room to read past any instruction's end.
    words: &'a [Word],
    tail_kinds: &'a [Kind],
    tail_ends: std::slice::Iter<'a, (usize, usize)>,
    taken_kinds: usize,
    pools: &'a mut Pools<'t>,
    kinds: Vec<Kind>,
    operands: Vec<u32>,
}

impl Packer<'_, '_> {
    /// Fills `records`, one for each instruction of `page`.
    fn pack(&mut self, page: &Page<'_>, records: &mut [Record]) {
        let mut insts = page
            .tokens
            .iter()
            .map(|&token| page.shapes[token as usize].template)
            .zip(records);
        // A byte of a list gives at most two words and their kinds, and a text one word.
        // With room for the lanes of every instruction, writing them needs no branch.
        let (mut end, room) = (
            self.pools.externals.len(),
            page.words + 3 * page.lists.len() + 2 * page.tokens.len() + 8,
        );
        let mut spare = std::mem::take(self.pools.externals.to_mut());
        spare.resize(end + room, U32::ZERO);
        loop {
            let (mut words, externals) = (self.words, &mut spare[..]);
            let long = insts.find_map(|(template, record)| {
                if template.traits.has(Traits::TEXT | Traits::LIST)
                    | (template.layout == Layout::MIXED.0)
                {
                    return Some((template, record));
                }
                let (window, count) = (&words[..16], template.traits.operand_lanes());
                let first = 1 + template.places.lanes_at();
                let lanes: [_; 8] = std::array::from_fn(|at| U32::new(window[first + at].get()));
                externals[end..end + 8].copy_from_slice(&lanes);
                let inline = [0, 1].map(|at| lanes[at].get() * u32::from(at < count));
                let is_external = count > Layout::INLINE_WORDS;
                let external = [end as u32, template.operands.into()];
                *record = Record {
                    op: (template.first_word as u16).into(),
                    layout: template.layout.into(),
                    ty: (window[1].get() * template.places.type_at() as u32).into(),
                    payload: select_unpredictable(is_external, external, inline).map(U32::new),
                };
                end += count * usize::from(is_external);
                words = &words[first + count..];
                None
            });
            self.words = words;
            let Some((template, record)) = long else {
                break;
            };
            *record = self.pack_long(template);
            if let taken @ 1.. = self.pools.externals.len() {
                spare[end..end + taken].copy_from_slice(&self.pools.externals);
                self.pools.externals.to_mut().clear();
                record.payload[0].set(end as u32);
                end += taken;
            }
        }
        spare.truncate(end);
        self.pools.externals = spare.into();
    }

    /// The record of an instruction with a text, a list or many kinds. Its external words go to
    /// the pools, which must have none.
    #[inline(never)]
    fn pack_long(&mut self, template: &Template) -> Record {
        let ty = self.words[1].get() * template.places.type_at() as u32;
        let first = 1 + template.places.lanes_at();
        self.kinds.clear();
        let lanes = (0..template.operands).map(|at| template.kinds >> (3 * at));
        self.kinds.extend(lanes.filter_map(Kind::from_bits));
        let mut len = first + template.traits.operand_lanes();
        if template.traits.has(Traits::TEXT | Traits::LIST)
            && let Some(&(words, kinds_end)) = self.tail_ends.next()
        {
            self.kinds
                .extend(&self.tail_kinds[self.taken_kinds..kinds_end]);
            (len, self.taken_kinds) = (words, kinds_end);
        }
        self.operands.clear();
        self.operands
            .extend(self.words[first..len].iter().map(|word| word.get()));
        self.words = &self.words[len..];
        let op = Op(template.first_word as u16);
        self.pools.push_record(op, ty, &self.kinds, &self.operands)
    }
}
