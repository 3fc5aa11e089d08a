//! Expands the instructions of a page to words: the vector path.

use std::hint::{black_box, select_unpredictable};
use std::ops::{Deref, DerefMut};

use fearless_simd::{dispatch, mask32x8, prelude::*, u8x16, u8x32, u32x8};
use zerocopy::IntoBytes;
use zerocopy::native_endian::U32;

use super::form::{CONTEXTS, LANES, Traits};
use super::list;
use super::page::{Page, SLACK};
use super::template::{
    BACK_SLOT, CONTEXT_LEAD, HERE_SLOT, MAX_HOLE_BYTES, SCOPE_SLOT, ShapeType, Steps, Template,
    Weight,
};
use super::vector::{STEP, unzigzag};
use crate::format::bytes::{Cursor, ends_early};
use crate::ir::layout::Kind;
use crate::{Error, Result};

/// A word of output, in the byte order of this machine and at any address.
pub(crate) type Word = U32;

/// The words that may be touched past the end of the last instruction.
const WINDOW: usize = 16;

/// The instructions that are expanded before their references get names, while all is in the cache.
const BATCH: usize = 256;

/// What differs between the outputs: the model's records, and the words of SPIR-V.
pub(crate) trait Output {
    /// Writes a string without zero bytes to the start of `words`, and tells how many it took.
    /// That may be one more than a quarter of its bytes.
    ///
    /// The string is the first `len` of `bytes`. Those and `words` are at least [`SLACK`] bytes long.
    fn text(&mut self, bytes: &[u8], len: usize, words: &mut [Word]) -> usize;

    /// Like [`Self::text`], for any string or blob.
    fn string(&mut self, kind: Kind, bytes: &[u8], len: usize, words: &mut [Word])
    -> Result<usize>;

    /// Learns the kind of an operand in a text or list.
    fn operand(&mut self, kind: Kind);

    /// Ends an instruction that has a text or list. It has `len` words, with `first`.
    fn end(&mut self, first: &mut Word, len: usize) -> Result<()>;
}

/// The buffers of [`Page::expand`].
#[derive(Debug, Default)]
pub(crate) struct Names {
    /// The name of each import and each value of the page, which the caller provides.
    pub names: Vec<u32>,
    /// The places of the words that still hold value numbers.
    refs: Vec<u32>,
}

impl Page<'_> {
    /// The room that [`Self::expand`] needs.
    pub fn word_bound(&self) -> usize {
        // Each text ends in a zero, and a byte of a list gives at most two words.
        let texts = self.strings.len().min(self.tokens.len());
        self.words + texts + self.strings.len() / 4 + 2 * self.lists.len() + WINDOW
    }

    /// Writes every instruction to `words`, with each value under its name, and tells how many
    /// words that took.
    pub fn expand(
        &mut self,
        names: &mut Names,
        output: &mut impl Output,
        words: &mut [Word],
    ) -> Result<usize> {
        let Names { names, refs } = names;
        refs.resize(BATCH * (2 + LANES) + STEP, 0);
        self.name_types(names)?;
        let mut tail = Tail {
            strings: self.strings,
            lists: Cursor(self.lists),
            names,
            output,
        };

        let len = dispatch!(self.level, simd => self.expand_with(simd, &mut tail, words, refs))?;
        Cursor(tail.strings.get(SLACK..).ok_or_else(ends_early)?).finish()?;
        tail.lists.finish()?;
        Ok(len)
    }

    /// Works out what each shape adds to the word of the type.
    fn name_types(&mut self, names: &[u32]) -> Result<()> {
        let (mut next, mut all_found) = (0, true);
        for shape in &mut self.shapes {
            let (ty, number) = (shape.ty, self.types[next]);
            let name = names.get(number as usize);
            let number = select_unpredictable(ty == ShapeType::Number, number, 0);
            shape.head[1] =
                select_unpredictable(ty == ShapeType::Name, *name.unwrap_or(&0), number);
            all_found &= (ty != ShapeType::Name) | name.is_some();
            next += usize::from(ty != ShapeType::Nothing);
        }
        if all_found { Ok(()) } else { Err(no_value()) }
    }

    /// Leaves value numbers in the words that are references, and their places in `refs`, until
    /// a batch is done.
    #[inline(always)]
    fn expand_with<S: Simd>(
        &self,
        simd: S,
        tail: &mut Tail<'_, impl Output>,
        words: &mut [Word],
        refs: &mut [u32],
    ) -> Result<usize> {
        let mut state = State {
            holes: Stream::new(self.holes),
            words: Stream::new(words),
            refs: Stream::new(refs),
            bases: open_scope(simd, self.imports.len() as u32),
            // As a known constant it is compiled to twice the instructions.
            step: black_box(only(simd, &[HERE_SLOT, BACK_SLOT]) & Weight::VALUE),
        };
        let mut contexts = [0; CONTEXT_LEAD + LANES * CONTEXTS + STEP];
        let shapes = &self.shapes[..];
        for batch in self.tokens.chunks(BATCH) {
            for &token in batch {
                let shape = &shapes[token as usize];
                let mut template = shape.template;
                let mut lanes = state.lanes(template, shape.head);
                if !shape.steps.is_special {
                    state.put(template, &shape.steps, lanes);
                    continue;
                }

                std::hint::cold_path();
                let (start, traits) = (state.words.at, template.traits());
                loop {
                    if template.deltas != 0 {
                        let context = &mut contexts
                            [usize::from(template.context)..usize::from(template.context) + STEP];
                        let last = u32x8::from_slice(simd, context);
                        let is_delta = mask32x8::from_bitmask(simd, template.deltas.into());
                        let sum = last + unzigzag(lanes);
                        lanes = is_delta.select(sum, lanes);
                        is_delta.select(sum, last).store_slice(context);
                    }
                    state.put(template, &template.steps, lanes);
                    let Some(next) = &template.next else { break };
                    (template, lanes) = (next, state.lanes(next, [0; 2]));
                }
                if traits.has(Traits::TEXT | Traits::LIST) {
                    let (words, mut end) = (&mut *state.words.all, state.words.at);
                    if traits.has(Traits::TEXT) {
                        end += tail.text(simd, &mut words[end..])?;
                    }
                    if traits.has(Traits::LIST) {
                        end += tail.list(state.bases.reduce_max(), &mut words[end..])?;
                    }
                    tail.output.end(&mut words[start], end - start)?;
                    state.words.at = end;
                }
                if traits.has(Traits::SCOPE) {
                    state.bases = open_scope(simd, state.bases.reduce_max());
                }
            }
            let places = &state.refs.all[..std::mem::take(&mut state.refs.at)];
            rename(state.words.all, places, tail.names).ok_or_else(no_value)?;
        }
        Ok(state.words.at)
    }
}

/// A place in a slice, from which `N` items are used at a time.
struct Stream<S, const N: usize> {
    all: S,
    at: usize,
    /// The last such place. One comparison with it is all the bounds check that it takes.
    last: usize,
}

impl<T, S: Deref<Target = [T]>, const N: usize> Stream<S, N> {
    #[inline(always)]
    fn new(all: S) -> Self {
        let last = all.len().checked_sub(N).expect("there is room to spare");
        Self { all, at: 0, last }
    }

    #[inline(always)]
    fn window(&self) -> &[T] {
        assert!(self.at <= self.last);
        &self.all[self.at..self.at + N]
    }

    #[inline(always)]
    fn window_mut(&mut self) -> &mut [T]
    where
        S: DerefMut,
    {
        assert!(self.at <= self.last);
        &mut self.all[self.at..self.at + N]
    }
}

/// Where the vector path stands.
struct State<'a, S: Simd> {
    holes: Stream<&'a [u8], 16>,
    words: Stream<&'a mut [Word], STEP>,
    refs: Stream<&'a mut [u32], STEP>,
    /// The same in each half.
    bases: u32x8<S>,
    /// What a value adds to the bases.
    step: u32x8<S>,
}

impl<S: Simd> State<'_, S> {
    /// Works out the next words, all but the deltas.
    #[inline(always)]
    fn lanes(&self, template: &Template, [first, ty]: [u32; 2]) -> u32x8<S> {
        let simd = self.bases.simd;
        let vector = |lanes: &[u32; STEP]| u32x8::load_array_ref(simd, lanes);
        let mask = u8x32::from_fn(simd, |at| if at % 16 < MAX_HOLE_BYTES { 0xff } else { 0 });
        let bytes = u8x32::block_splat(u8x16::from_slice(simd, self.holes.window())) & mask;
        let holes = bytes.swizzle_dyn_within_blocks(vector(&template.holes).to_bytes());
        let numbers = vector(&template.constants) + vector(&[first, ty, 0, 0, 0, 0, 0, 0]);
        let numbers = numbers + holes.bitcast::<u32x8<S>>();
        let bases = vector(&template.bases).to_bytes();
        let is_back = only(simd, &[BACK_SLOT]).swizzle_dyn_within_blocks(bases);
        (numbers ^ is_back) + self.bases.swizzle_dyn_within_blocks(bases)
    }

    /// Writes the next words, and moves past them.
    #[inline(always)]
    fn put(&mut self, template: &Template, steps: &Steps, lanes: u32x8<S>) {
        let simd = self.bases.simd;
        let places = u32x8::from_fn(simd, |at| template.refs[at].into()) + self.words.at as u32;
        self.bases += self.step & template.weight.0;
        lanes
            .to_bytes()
            .store_slice(self.words.window_mut().as_mut_bytes());
        places.store_slice(self.refs.window_mut());
        self.holes.at += usize::from(steps.hole_bytes);
        self.words.at += usize::from(steps.words);
        self.refs.at += usize::from(steps.refs);
    }
}

/// The bases in a scope that opens at the value number `here`.
#[inline(always)]
fn open_scope<S: Simd>(simd: S, here: u32) -> u32x8<S> {
    only(simd, &[SCOPE_SLOT, HERE_SLOT, BACK_SLOT]) & here
}

/// All ones in these words of each half.
#[inline(always)]
fn only<S: Simd>(simd: S, slots: &[usize]) -> u32x8<S> {
    let mut half = [0; 4];
    for &slot in slots {
        half[slot] = u32::MAX;
    }
    u32x8::from_fn(simd, |lane| half[lane % 4])
}

/// Replaces the value numbers at `refs` by names. As a pass of its own, it keeps these lookups,
/// whose number varies from one instruction to the next, from costing a branch each.
#[inline(never)]
fn rename(words: &mut [Word], refs: &[u32], names: &[u32]) -> Option<()> {
    let (groups, rest) = refs.as_chunks::<4>();
    for group in groups {
        rename_group(words, *group, names)?;
    }
    rest.iter()
        .try_for_each(|&at| rename_group(words, [at], names))
}

#[inline(always)]
fn rename_group<const N: usize>(words: &mut [Word], places: [u32; N], names: &[u32]) -> Option<()> {
    let mut found = [0; N];
    for (name, at) in found.iter_mut().zip(places) {
        *name = *names.get(words.get(at as usize)?.get() as usize)?;
    }
    for (name, at) in found.into_iter().zip(places) {
        words[at as usize].set(name);
    }
    Some(())
}

/// Reads the texts and lists.
struct Tail<'a, O> {
    /// Followed by [`SLACK`] bytes.
    strings: &'a [u8],
    lists: Cursor<'a>,
    names: &'a [u32],
    output: &'a mut O,
}

impl<'a, O: Output> Tail<'a, O> {
    /// Passes `len` bytes of strings, and gives all from their start on.
    #[inline(always)]
    fn take(&mut self, len: usize) -> Result<&'a [u8]> {
        let all = self.strings;
        self.strings = all
            .get(len..)
            .filter(|rest| rest.len() >= SLACK)
            .ok_or_else(ends_early)?;
        Ok(all)
    }

    /// Writes the next text, and tells how many words it took.
    #[inline(always)]
    fn text<S: Simd>(&mut self, simd: S, words: &mut [Word]) -> Result<usize> {
        self.output.operand(Kind::Str);
        let bytes = self.strings;
        if let Some(start) = bytes.first_chunk::<SLACK>()
            && let zeros @ 1.. = u8x32::from_slice(simd, start).simd_eq(0).to_bitmask() as u32
        {
            // If this runs into the slack, too little is left in the end.
            let len = zeros.trailing_zeros() as usize;
            self.strings = &bytes[len + 1..];
            return Ok(self.output.text(start, len, words));
        }
        std::hint::cold_path();
        let len = memchr::memchr(0, bytes).ok_or_else(ends_early)?;
        self.take(len + 1)?;
        Ok(self.output.text(bytes, len, words))
    }

    /// Writes the next list, and tells how many words it took.
    #[inline(never)]
    fn list(&mut self, here: u32, words: &mut [Word]) -> Result<usize> {
        let (mut lists, mut len) = (self.lists, 0);
        list::read(
            &mut lists,
            here,
            #[inline(always)]
            |kind, bits| {
                self.output.operand(kind);
                if kind.is_bytes() {
                    let bytes = self.take(bits as usize)?;
                    len += self
                        .output
                        .string(kind, bytes, bits as usize, &mut words[len..])?;
                    return Ok(());
                }
                words[len].set(match kind {
                    Kind::Ref => *self.names.get(bits as usize).ok_or_else(no_value)?,
                    _ => bits as u32,
                });
                words[len + 1].set((bits >> 32) as u32);
                len += kind.words();
                Ok(())
            },
        )?;
        self.lists = lists;
        Ok(len)
    }
}

#[cold]
fn no_value() -> Error {
    Error::malformed("a reference names no value")
}
