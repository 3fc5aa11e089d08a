//! Decodes a page into the model's tables.

use zerocopy::FromZeros;
use zerocopy::little_endian::U32;

use super::expand::{Names, Output, Word};
use super::form::Traits;
use super::page::Page;
use super::template::Template;
use crate::ir::Op;
use crate::ir::layout::{Kind, Layout};
use crate::ir::record::Record;
use crate::ir::tables::{Pools, Tables};
use crate::{Error, ErrorKind, Result};

impl Page<'_> {
    /// Appends the page's instructions to `tables`, whose spans must end where the page starts.
    /// The root's child run is the caller's to add.
    pub fn append_to(
        &self,
        tables: &mut Tables<'_>,
        has_ids: bool,
        names: &mut Names,
        words: &mut Vec<Word>,
    ) -> Result<()> {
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
        heads.runs.to_mut().extend_from_slice(&self.tree.head_runs);
        bodies.runs.to_mut().extend_from_slice(&self.tree.body_runs);
        heads.records.to_mut().reserve(self.tree.heads.len());
        bodies.records.to_mut().reserve(self.tree.bodies.len());
        let (mut tokens, mut ids) = (self.tokens, self.ids.iter());
        for ranges in self.tree.stream() {
            for (span, range) in [&mut *heads, &mut *bodies].into_iter().zip(ranges) {
                let own = tokens.split_off(..range.len()).unwrap_or_default();
                let templates = own
                    .iter()
                    .map(|&token| self.shapes[token as usize].template);
                span.records
                    .to_mut()
                    .extend(templates.clone().map(|template| packer.pack(template)));
                if has_ids {
                    span.ids.to_mut().extend(templates.map(|template| {
                        let id = ids.as_slice().first().map_or(0, |id| id * template.step);
                        ids = ids.as_slice()[template.step as usize..].iter();
                        U32::new(id)
                    }));
                }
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
    #[inline(always)]
    fn pack(&mut self, template: &Template) -> Record {
        let window = &self.words[..16];
        let ty = window[1].get() * template.places.type_at() as u32;
        let first = 1 + template.places.lanes_at();
        let count = template.traits.operand_lanes();
        if template.traits.has(Traits::TEXT | Traits::LIST) || template.layout == Layout::MIXED.0 {
            return self.pack_long(template, ty, first);
        }
        let mut record = Record::new_zeroed();
        record.op.set(template.first_word as u16);
        record.layout.set(template.layout);
        record.ty.set(ty);
        if count <= Layout::INLINE_WORDS {
            let word = |at: usize| U32::new(window[first + at].get() * u32::from(at < count));
            record.payload = [word(0), word(1)];
        } else {
            let externals = self.pools.externals.to_mut();
            let start = externals.len();
            record.payload = [start as u32, template.operands.into()].map(U32::new);
            externals.extend(
                window[first..first + 8]
                    .iter()
                    .map(|word| U32::new(word.get())),
            );
            externals.truncate(start + count);
        }
        self.words = &self.words[first + count..];
        record
    }

    #[inline(never)]
    fn pack_long(&mut self, template: &Template, ty: u32, first: usize) -> Record {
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
