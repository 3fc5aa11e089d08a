//! Reads and validates a plain instruction page, without copying it where the input is a slice.

use std::borrow::Cow;

use zerocopy::IntoBytes;
use zerocopy::little_endian::U32;

use super::container::Container;
use super::input::Pod;
use crate::codec::tree::{self, Tree};
use crate::format::section::Section;
use crate::ir::layout::{Kind, Layout};
use crate::ir::record::{ChildRun, Record};
use crate::ir::tables::{Pools, Span, Tables, stream_ranges};
use crate::{Error, Result};

impl<'a> Container<'a> {
    pub(super) fn plain_page(&self, page: usize) -> Result<Tables<'a>> {
        let (start, end) = (self.header.boundary(page), self.header.boundary(page + 1));
        let before = |column| self.header[Section::Insts].stored(page..page, column).start;
        let span = |first, column: usize| -> Result<_> {
            Ok(Span {
                parents: Default::default(),
                first,
                records: self.column(page, column)?,
                runs: self.column(page, 2 + column)?,
                ids: self.column(page, 5 + column)?,
            })
        };
        let tables = Tables {
            heads: span(start.head, 0)?,
            bodies: span(start.body, 1)?,
            pools: Pools {
                externals: self.column(page, 4)?,
                string_ends: self.column(page, 7)?,
                string_bytes: self.column(page, 8)?,
                first_external: before(4) / 4,
                first_string: before(7) / 4,
                first_string_byte: before(8),
            },
        };
        let Tables {
            heads,
            bodies,
            pools,
        } = &tables;
        let slices = [
            heads.records.as_bytes(),
            bodies.records.as_bytes(),
            heads.runs.as_bytes(),
            bodies.runs.as_bytes(),
            pools.externals.as_bytes(),
            heads.ids.as_bytes(),
            bodies.ids.as_bytes(),
            pools.string_ends.as_bytes(),
            &pools.string_bytes,
        ];
        self.check(Section::Insts, page, slices)?;

        for (span, end) in [(heads, end.head), (bodies, end.body)] {
            let len = (end - span.first) as usize;
            if span.records.len() != len || span.ids.len() != len * usize::from(self.header.has_ids)
            {
                return Err(Error::malformed("the records do not match the page table"));
            }
        }
        let mut head_runs = &heads.runs[..];
        if let Some(root) = self.root_run().filter(|_| page == 0)
            && head_runs.split_off_first() != Some(&root)
        {
            return Err(tree::mismatch());
        }
        let tree = Tree::walk(
            start,
            end,
            parents(heads.first, head_runs, bodies.first, &bodies.runs),
        )?;
        if tree.head_runs != head_runs || tree.body_runs != *bodies.runs {
            return Err(tree::mismatch());
        }

        let mut records = Records {
            insts: self.header.insts() as u32,
            externals: &pools.externals,
            next_external: pools.first_external,
            next_string: pools.first_string,
        };
        for ranges in stream_ranges(heads.range(), bodies.range(), head_runs) {
            for (span, range) in [heads, bodies].into_iter().zip(ranges) {
                for (index, record) in (range.start..).zip(span.records_of(&range)) {
                    let invalid = |cause| Error::malformed(format!("instruction %{index} {cause}"));
                    records.check(record).map_err(invalid)?;
                }
            }
        }
        let ends = || {
            [pools.first_string_byte]
                .into_iter()
                .chain(pools.string_ends.iter().map(|end| end.get()))
        };
        let sound = records.externals.is_empty()
            && (records.next_string - pools.first_string) as usize == pools.string_ends.len()
            && ends().is_sorted()
            && ends().last() == Some(pools.first_string_byte + pools.string_bytes.len() as u32);
        if !sound {
            return Err(Error::malformed(
                "the operands and strings do not match the instructions",
            ));
        }
        Ok(tables)
    }

    /// The root's children, if it has any.
    pub(super) fn root_run(&self) -> Option<ChildRun> {
        let heads = self.header.heads();
        (heads > 1).then(|| ChildRun::new(1, 2, heads - 1))
    }

    fn column<T: Pod>(&self, page: usize, column: usize) -> Result<Cow<'a, [T]>> {
        self.input.records(self.slice(Section::Insts, page, column))
    }
}

/// The position in stream order and the number of children of each parent, if the runs are valid.
fn parents(
    first_head: u32,
    mut head_runs: &[ChildRun],
    first_body: u32,
    mut body_runs: &[ChildRun],
) -> impl Iterator<Item = (u32, u32)> {
    let mut heads_passed = 0_u32;
    std::iter::from_fn(move || {
        let head_is_next =
            |head: &&ChildRun| body_runs.first().is_none_or(|body| head.first < body.first);
        let (run, position) = if let Some(run) = head_runs.first().filter(head_is_next) {
            head_runs = &head_runs[1..];
            let earlier_heads = run.parent.get().wrapping_sub(first_head);
            heads_passed = earlier_heads.wrapping_add(1);
            (run, earlier_heads.wrapping_add(run.first.get()))
        } else {
            let run = body_runs.split_off_first()?;
            (run, heads_passed.wrapping_add(run.parent.get()))
        };
        Some((position.wrapping_sub(first_body), run.count.get()))
    })
}

/// Checks records in stream order.
struct Records<'a> {
    insts: u32,
    /// Those that no record has taken yet.
    externals: &'a [U32],
    next_external: u32,
    next_string: u32,
}

const BAD_LAYOUT: &str = "has an invalid layout";
const BAD_REFERENCE: &str = "refers outside the module";
const BAD_PAYLOAD: &str = "has an invalid payload";

impl<'a> Records<'a> {
    fn check(&mut self, record: &'a Record) -> Result<(), &'static str> {
        if record.ty.get() > self.insts {
            return Err(BAD_REFERENCE);
        }
        let layout = record.layout();
        let [start, count] = record.payload.map(U32::get);
        if let Some(spelling) = layout.spelling() {
            let (operands, words) = Layout::measure(spelling);
            let kinds = (0..operands).map(|at| u32::from(spelling) >> (3 * at) & 7);
            return match record.payload.split_at_checked(words) {
                _ if Layout::spelled(spelling) != layout => Err(BAD_LAYOUT),
                Some((inline, unused)) if unused.iter().all(|word| *word == 0) => {
                    self.operands(kinds, inline).map(drop)
                }
                None if count as usize == operands => self.external(start, 0, kinds),
                _ => Err(BAD_PAYLOAD),
            };
        }
        let count = count as usize;
        if layout == Layout::REFS && count > Layout::INLINE_WORDS {
            return self.external(start, 0, std::iter::repeat_n(Kind::Ref as u32, count));
        }
        if layout != Layout::MIXED || count <= Layout::MAX_SPELLED {
            return Err(BAD_LAYOUT);
        }
        let kind_words = self
            .externals
            .get(..layout.leading_words(count))
            .ok_or(BAD_PAYLOAD)?;
        let nibbles = kind_words
            .iter()
            .flat_map(|word| (0..8).map(|at| word.get() >> (4 * at) & 15));
        let kinds = nibbles.clone().take(count);
        if nibbles.skip(count).any(|unused| unused != 0)
            || kinds.clone().all(|kind| kind == Kind::Ref as u32)
        {
            return Err(BAD_LAYOUT);
        }
        self.external(start, kind_words.len(), kinds)
    }

    /// Checks operands that must be the next external ones, after `skip` words.
    fn external(
        &mut self,
        start: u32,
        skip: usize,
        kinds: impl Iterator<Item = u32>,
    ) -> Result<(), &'static str> {
        if start != self.next_external {
            return Err(BAD_PAYLOAD);
        }
        let rest = self.operands(kinds, &self.externals[skip..])?;
        self.next_external += (self.externals.len() - rest.len()) as u32;
        self.externals = rest;
        Ok(())
    }

    /// Checks the operands at the start of `words`, and gives the words after them.
    fn operands(
        &mut self,
        kinds: impl Iterator<Item = u32>,
        mut words: &'a [U32],
    ) -> Result<&'a [U32], &'static str> {
        for bits in kinds {
            let kind = Kind::from_bits(bits)
                .filter(|_| bits < 8)
                .ok_or(BAD_LAYOUT)?;
            let word = words.split_off(..kind.words()).ok_or(BAD_PAYLOAD)?[0].get();
            match kind {
                Kind::Ref if word > self.insts => return Err(BAD_REFERENCE),
                Kind::Str | Kind::Blob if word != self.next_string => {
                    return Err("names a string out of order");
                }
                _ => self.next_string += u32::from(kind.is_bytes()),
            }
        }
        Ok(words)
    }
}
