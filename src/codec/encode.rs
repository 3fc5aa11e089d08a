//! Codes one page of a module.

use fearless_simd::{Level, dispatch, prelude::*, u8x16, u8x32};

use super::classify::{Position, Words, classify};
use super::column;
use super::form::{CONTEXTS, LANES, Traits};
use super::hints::{Hints, OpHint};
use super::list::{self, Refs};
use super::page::Slices;
use super::priors::Priors;
use super::shapes::{Key, Shapes};
pub(crate) use super::values::Stretch;
use super::values::{Imports, Values};
use crate::format::bytes::{put_varint, zigzag};
use crate::ir::Operands;
use crate::ir::layout::{Kind, Layout};
use crate::ir::record::Record;
use crate::ir::tables::{Pools, Tables};

/// Codes pages. It keeps its buffers from one page and module to the next.
#[derive(Debug, Default)]
pub(crate) struct Encoder {
    values: Values,
    shapes: Shapes,
    tokens: Vec<u32>,
    holes: Vec<u8>,
    strings: Vec<u8>,
    child_counts: Vec<u32>,
    /// The operands of the current instruction's list.
    list: Vec<(Kind, u64)>,
    slices: Slices<Vec<u8>>,
}

/// A coded page.
#[derive(Debug)]
pub(crate) struct Coded<'a> {
    pub slices: &'a Slices<Vec<u8>>,
    /// Where the ids, the holes and the strings start in the first slice, and so its statistics change.
    pub breaks: [usize; 3],
}

/// A reference went to an instruction that has no value number.
struct NeedsImports;

impl Encoder {
    /// Readies the encoder for the pages of a module.
    pub fn start(&mut self, tables: &Tables<'_>) {
        self.values.reset(tables.bodies.end() - 1);
    }

    /// Codes a page of the module last given to [`Self::start`].
    pub fn encode(
        &mut self,
        page: &Stretch<'_>,
        hints: &Hints,
        priors: &Priors,
        level: Level,
    ) -> Coded<'_> {
        let is_whole = page.len() + 1 == self.values.slots.len();
        let mut imports = match is_whole && page.tables.has_ids() {
            true => Imports::AssumeNone,
            false => Imports::Find,
        };
        loop {
            self.values.enter(page, hints, imports);
            if dispatch!(level, simd => self.split(simd, page, hints, priors)).is_ok() {
                break;
            }
            assert_eq!(
                imports,
                Imports::AssumeNone,
                "every target is a value or an import"
            );
            self.values.leave(page);
            imports = Imports::Find;
        }
        let breaks = self.join(level);
        self.values.leave(page);
        Coded {
            slices: &self.slices,
            breaks,
        }
    }

    /// The forms that the last page defined.
    #[cfg(feature = "train")]
    pub fn new_forms(&self) -> &[u8] {
        &self.shapes.new_forms
    }

    /// Fills the streams.
    #[inline(always)]
    fn split<S: Simd>(
        &mut self,
        simd: S,
        page: &Stretch<'_>,
        hints: &Hints,
        priors: &Priors,
    ) -> Result<(), NeedsImports> {
        self.shapes.clear();
        self.tokens.clear();
        self.holes.clear();
        self.strings.clear();
        self.child_counts.clear();
        self.slices[2].clear();
        let here = self.values.imports.len() as u32;
        let mut position = Position {
            here,
            scope: here,
            contexts: [[0; LANES]; CONTEXTS],
        };
        let pools = &page.tables.pools;
        let mut all_runs = [page.body_runs, page.head_runs];
        for (span, range) in page.stream() {
            let in_head = span.first == page.tables.heads.first;
            let runs = &mut all_runs[usize::from(in_head)];
            let mut ids = span.ids_of(&range).iter().map(|id| id.get());
            for (index, record) in (range.start..).zip(span.records_of(&range)) {
                let op = record.op.get();
                let hint = hints.op(op);
                let is_value = self.values.is_value(op, ids.next());
                let mut traits = u16::from(is_value) * Traits::VALUE;
                if let Some(run) = runs.first().filter(|run| run.parent == index) {
                    self.child_counts.push(run.count.get() - 1);
                    *runs = &runs[1..];
                    traits |= Traits::PARENT
                        | (u16::from(in_head && page.tables.has_ids()) * Traits::SCOPE);
                }
                let context = match hint.context {
                    0 => usize::from(op) % (CONTEXTS - 3),
                    context => usize::from(context) % CONTEXTS,
                };

                let mut max_lanes = LANES;
                let mut simple = simple_words(record, pools);
                let rest = loop {
                    let (words, rest) = match simple.take() {
                        Some(words) => (words, None),
                        None => {
                            let (words, rest) = leading_words(record, pools, hint, max_lanes);
                            (words, Some(rest))
                        }
                    };
                    let found = classify(simd, &words, hint, context, &position, &self.values);
                    let found = found.ok_or(NeedsImports)?;
                    let traits = traits
                        | (words.used >> 1).count_ones() as u16
                        | (u16::from(words.used & 1) * Traits::TYPED)
                        | rest.as_ref().map_or(0, Rest::traits);
                    let own_context = found.context.map_or(0, |_| context);
                    let shape = Key::new(op, traits, own_context, found.lanes.to_array());
                    let Some((token, gather)) = self.shapes.token(simd, &shape, priors) else {
                        // Three lanes fit whatever their widths.
                        max_lanes = 3;
                        continue;
                    };
                    self.tokens.push(token);
                    let places = u8x32::block_splat(u8x16::load_array(simd, gather.bytes));
                    let holes = found.numbers.to_bytes().swizzle_dyn(places);
                    let end = self.holes.len() + usize::from(gather.len);
                    self.holes.extend_from_slice(&holes.as_slice()[..16]);
                    self.holes.truncate(end);
                    if let Some(values) = found.context {
                        values.store_array(&mut position.contexts[context]);
                    }
                    break rest;
                };
                position.here += u32::from(is_value);
                if traits & Traits::SCOPE != 0 {
                    position.scope = position.here;
                }
                if let Some(rest) = rest {
                    self.put_rest(rest, pools, hint, position.here)?;
                }
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn put_rest(
        &mut self,
        mut rest: Rest<'_>,
        pools: &Pools<'_>,
        hint: &OpHint,
        here: u32,
    ) -> Result<(), NeedsImports> {
        if let Some(text) = rest.text {
            self.strings.extend_from_slice(text);
            self.strings.push(0);
        }
        self.list.clear();
        while let Some((kind, mut bits)) = rest.list.next_raw() {
            if kind == Kind::Ref {
                let slot = self.values.slots[bits as usize];
                if slot == Values::MISSING {
                    return Err(NeedsImports);
                }
                bits = (slot >> Values::CLASS_BITS).into();
            } else if kind.is_bytes() {
                let bytes = pools.string(bits as u32);
                self.strings.extend_from_slice(bytes);
                bits = bytes.len() as u64;
            }
            self.list.push((kind, bits));
        }
        list::write(&mut self.slices[2], &self.list, hint.refs, here);
        Ok(())
    }

    /// Makes the slices from the streams.
    fn join(&mut self, level: Level) -> [usize; 3] {
        let [out, children, _] = &mut self.slices;
        children.clear();
        column::write(level, children, &self.child_counts);
        out.clear();
        column::write(level, out, &self.tokens);
        column::write(level, out, &self.shapes.form_numbers);
        out.extend_from_slice(&self.shapes.new_forms);
        column::write(level, out, &self.shapes.types);
        put_varint(out, self.values.imports.len() as u64);
        let ids_at = out.len();
        for numbers in [&self.values.imports, &self.values.ids] {
            let code =
                |number: u32, previous: u32| zigzag(number.wrapping_sub(previous).wrapping_sub(1));
            self.tokens.clear();
            self.tokens
                .extend(numbers.first().map(|&first| code(first, 0)));
            self.tokens.extend(
                numbers
                    .array_windows()
                    .map(|&[previous, number]| code(number, previous)),
            );
            column::write(level, out, &self.tokens);
        }
        let holes_at = out.len();
        out.extend_from_slice(&self.holes);
        let strings_at = out.len();
        out.extend_from_slice(&self.strings);
        [ids_at, holes_at, strings_at]
    }
}

/// The operands that the lanes leave over.
struct Rest<'a> {
    text: Option<&'a [u8]>,
    list: Operands<'a>,
}

impl Rest<'_> {
    fn traits(&self) -> u16 {
        (u16::from(self.text.is_some()) * Traits::TEXT)
            | (u16::from(self.list.len() > 0) * Traits::LIST)
    }
}

/// The lanes of an instruction whose operands are one word each and all fit, found without a
/// branch on their number.
#[inline(always)]
fn simple_words(record: &Record, pools: &Pools<'_>) -> Option<Words> {
    let [a, b] = record.payload.map(|word| word.get());
    let layout = record.layout();
    let refs = 0o111_1111 >> (3 * 7_u32.saturating_sub(b));
    let spelled = layout.spelling().map_or(0o4, u32::from);
    let is_refs = (layout == Layout::REFS) & (b < LANES as u32);
    let kinds = std::hint::select_unpredictable(is_refs, refs, spelled);
    // Strings and 64-bit operands are the kinds from 4 on.
    if kinds & 0o444_4444 != 0 {
        return None;
    }
    let count = (u32::BITS - kinds.leading_zeros()).div_ceil(3);
    let is_external = count as usize > Layout::INLINE_WORDS;
    let start = a * u32::from(is_external);
    let external = pools
        .externals
        .get(start as usize..)?
        .first_chunk::<7>()?
        .map(|word| word.get());
    let [a, b] = std::hint::select_unpredictable(is_external, [external[0], external[1]], [a, b]);
    let ty = record.ty.get();
    Some(Words {
        words: [
            ty,
            a,
            b,
            external[2],
            external[3],
            external[4],
            external[5],
            external[6],
        ],
        kinds: kinds << 3 | Kind::Ref as u32,
        used: (((2 << count) - 2) | u32::from(ty != 0)) as u8,
    })
}

/// The first `max_lanes` lanes of any instruction, and what they leave over.
#[inline(never)]
fn leading_words<'a>(
    record: &'a Record,
    pools: &'a Pools<'a>,
    hint: &OpHint,
    max_lanes: usize,
) -> (Words, Rest<'a>) {
    let mut words = Words {
        kinds: Kind::Ref as u32,
        used: u8::from(record.ty != 0),
        ..Words::default()
    };
    words.words[0] = record.ty.get();
    let mut rest = Rest {
        text: None,
        list: Operands::new(record, pools),
    };
    // The members of a long series lie close to one another, which only a list makes use of.
    if record.layout() == Layout::REFS && rest.list.len() >= LANES && hint.refs == Refs::Relative {
        return (words, rest);
    }
    let mut lane = 1;
    loop {
        let mut after = rest.list.clone();
        match after.next_raw() {
            Some((Kind::Str, index)) if memchr::memchr(0, pools.string(index as u32)).is_none() => {
                return (
                    words,
                    Rest {
                        text: Some(pools.string(index as u32)),
                        list: after,
                    },
                );
            }
            Some((kind, bits)) if !kind.is_bytes() && lane + kind.words() <= max_lanes => {
                words.kinds |= (kind as u32) << (3 * lane);
                for word in [bits as u32, (bits >> 32) as u32]
                    .into_iter()
                    .take(kind.words())
                {
                    words.words[lane] = word;
                    words.used |= 1 << lane;
                    lane += 1;
                }
                rest.list = after;
            }
            _ => return (words, rest),
        }
    }
}
