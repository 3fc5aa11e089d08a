//! Codes one page of a module.

use fearless_simd::{Level, dispatch, prelude::*, u8x16, u32x8};

use super::classify::Position;
use super::form::{LANES, Traits};
use super::hints::{Hints, OpHint};
use super::lanes::{Rest, Words};
use super::page::Slices;
use super::priors::Priors;
use super::shapes::{Key, Shapes};
pub(crate) use super::values::Stretch;
use super::values::{Imports, Values};
use super::{column, list};
use crate::format::bytes::{put_varint, zigzag};
use crate::ir::layout::Kind;
use crate::ir::tables::{Pools, Tables};

/// Codes pages. It keeps its buffers from one page and module to the next.
#[derive(Debug, Default)]
pub(crate) struct Encoder {
    values: Values,
    shapes: Shapes,
    tokens: Vec<u32>,
    holes: Vec<u8>,
    waiting: Vec<Waiting>,
    child_counts: Vec<u32>,
    rests: Rests,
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
        let is_whole = page.len() + 1 == page.tables.bodies.end() as usize;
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
        self.waiting.clear();
        self.rests.strings.clear();
        self.child_counts.clear();
        self.rests.lists.clear();
        let Self {
            values,
            shapes,
            tokens,
            holes,
            waiting,
            child_counts,
            rests,
            ..
        } = self;
        let mut position = Position::new(simd, values);
        let pools = &page.tables.pools;
        let mut all_runs = [page.body_runs, page.head_runs];
        for (span, range) in page.stream() {
            let in_head = span.first == page.tables.heads.first;
            let runs = &mut all_runs[usize::from(in_head)];
            let opens_scope = in_head && page.tables.has_ids();
            let mut ids = span.ids_of(&range).iter().map(|id| id.get());
            for (index, record) in (range.start..).zip(span.records_of(&range)) {
                let op = record.op.get();
                let hint = hints.op(op);
                let is_value = values.is_value(op, ids.next());
                let mut traits = u16::from(is_value) * Traits::VALUE;
                if let Some(run) = runs.first().filter(|run| run.parent == index) {
                    child_counts.push(run.count.get() - 1);
                    *runs = &runs[1..];
                    traits |= Traits::PARENT | (u16::from(opens_scope) * Traits::SCOPE);
                }

                let (context, after) = (hint.context(op), position.here + u32::from(is_value));
                let mut simple = None;
                if let Some(words) = Words::simple(record, pools) {
                    simple = position
                        .classify(&words, hint, context)
                        .map(|found| (found, words.traits()));
                }
                let (found, more_traits) = match simple {
                    Some(simple) => simple,
                    None => {
                        let mut max_lanes = LANES;
                        loop {
                            let (words, rest) = Words::leading(record, pools, hint, max_lanes);
                            if let Some(found) = position.classify(&words, hint, context) {
                                let traits = words.traits() | rest.traits();
                                rests.put(rest, pools, values, hint, after)?;
                                break (found, traits);
                            }
                            max_lanes -= 1;
                        }
                    }
                };
                position.here = after;
                if traits & Traits::SCOPE != 0 {
                    position.scope = after;
                }

                let shape = Key::new(
                    op,
                    traits | more_traits,
                    found.context,
                    found.lanes.to_array(),
                );
                let numbers = found.numbers.to_array();
                waiting.push(Waiting {
                    shape,
                    hash: 0,
                    numbers,
                });
                if waiting.len() == BATCH {
                    tokenize(simd, waiting, shapes, priors, tokens, holes);
                }
            }
        }
        tokenize(simd, waiting, shapes, priors, tokens, holes);
        if position.met_missing() {
            Err(NeedsImports)
        } else {
            Ok(())
        }
    }

    /// Makes the slices from the streams.
    fn join(&mut self, level: Level) -> [usize; 3] {
        let [out, children, lists] = &mut self.slices;
        std::mem::swap(lists, &mut self.rests.lists);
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
        out.extend_from_slice(&self.rests.strings);
        [ids_at, holes_at, strings_at]
    }
}

/// Turns the waiting instructions into tokens and holes.
#[inline(always)]
fn tokenize<S: Simd>(
    simd: S,
    waiting: &mut Vec<Waiting>,
    shapes: &mut Shapes,
    priors: &Priors,
    tokens: &mut Vec<u32>,
    holes: &mut Vec<u8>,
) {
    for inst in &mut *waiting {
        inst.hash = shapes.hash(simd, &inst.shape);
    }
    let (start, mut end) = (tokens.len(), holes.len());
    tokens.resize(start + waiting.len(), 0);
    holes.resize(end + 16 * waiting.len(), 0);
    let room = &mut holes[..];
    for (inst, slot) in waiting.iter().zip(&mut tokens[start..]) {
        let (token, gather) = shapes.token(simd, &inst.shape, inst.hash, priors);
        *slot = token;
        let (low, high) = u32x8::load_array_ref(simd, &inst.numbers)
            .to_bytes()
            .split();
        low.concat_swizzle_dyn(high, u8x16::load_array(simd, gather.bytes))
            .store_slice(&mut room[end..end + 16]);
        end += usize::from(gather.len);
    }
    holes.truncate(end);
    waiting.clear();
}

/// The streams of texts and lists.
#[derive(Debug, Default)]
struct Rests {
    strings: Vec<u8>,
    lists: Vec<u8>,
    /// The operands of the current list.
    operands: Vec<(Kind, u64)>,
}

impl Rests {
    #[inline(never)]
    fn put(
        &mut self,
        mut rest: Rest<'_>,
        pools: &Pools<'_>,
        values: &Values,
        hint: &OpHint,
        here: u32,
    ) -> Result<(), NeedsImports> {
        if let Some(text) = rest.text {
            self.strings.extend_from_slice(text);
            self.strings.push(0);
        }
        self.operands.clear();
        while let Some((kind, mut bits)) = rest.list.next_raw() {
            if kind == Kind::Ref {
                let slot = values.slots[bits as usize];
                if slot == Values::MISSING {
                    return Err(NeedsImports);
                }
                bits = (slot >> Values::CLASS_BITS).into();
            } else if kind.is_bytes() {
                let bytes = pools.string(bits as u32);
                self.strings.extend_from_slice(bytes);
                bits = bytes.len() as u64;
            }
            self.operands.push((kind, bits));
        }
        list::write(&mut self.lists, &self.operands, hint.refs, here);
        Ok(())
    }
}

/// A classified instruction that waits for its token.
#[derive(Clone, Copy, Debug)]
struct Waiting {
    shape: Key,
    hash: u32,
    numbers: [u32; LANES],
}

/// How many instructions wait at most. Whether a shape is new cannot be predicted, and a wrong
/// guess costs far less when the work before it is long done.
const BATCH: usize = 64;
