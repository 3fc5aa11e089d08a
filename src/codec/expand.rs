//! Expands the instructions of a page to words: the vector path.

use fearless_simd::{dispatch, mask32x8, prelude::*, u8x16, u8x32, u32x8};
use zerocopy::IntoBytes;
use zerocopy::native_endian::U32;

use super::form::{CONTEXTS, LANES, MAX_HOLE_BYTES, Traits};
use super::list;
use super::page::{Page, SLACK, Shape};
use super::template::{HERE_SLOT, Places, SCOPE_SLOT};
use crate::format::bytes::{Cursor, ends_early};
use crate::ir::layout::Kind;
use crate::{Error, Result};

/// A word of output, in the byte order of this machine and at any address.
pub(crate) type Word = U32;

/// The words that one instruction may touch before its text and list.
const WINDOW: usize = 16;

/// What differs between the outputs: the model's records, and the words of SPIR-V.
pub(crate) trait Output {
    /// Writes a string without zero bytes to the start of `words`, and tells how many it took.
    /// That may be one more than a quarter of its bytes.
    ///
    /// The string is the first `len` of `bytes`. Those and `words` go on for [`SLACK`] bytes more.
    fn text(&mut self, bytes: &[u8], len: usize, words: &mut [Word]) -> usize;

    /// Like [`Self::text`], for any string or blob.
    fn string(&mut self, kind: Kind, bytes: &[u8], len: usize, words: &mut [Word])
    -> Result<usize>;

    /// Learns the kind of an operand in a text or list.
    fn operand(&mut self, kind: Kind);

    /// Ends an instruction that has a text or list. `words` are all of its words.
    fn end(&mut self, words: &mut [Word]) -> Result<()>;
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
        &self,
        names: &mut Names,
        output: &mut impl Output,
        words: &mut [Word],
    ) -> Result<usize> {
        let Names { names, refs } = names;
        if refs.len() < self.refs + 2 * LANES {
            refs.resize(self.refs + 2 * LANES, 0);
        }
        // A name is read for every instruction, even after the last value.
        names.push(0);
        let mut tail = Tail {
            strings: self.strings,
            lists: Cursor(self.lists),
            names: &names[..names.len() - 1],
            output,
        };
        let own = &names[self.imports.len()..];
        let len =
            dispatch!(self.level, simd => self.expand_with(simd, own, &mut tail, words, refs))?;
        Cursor(&tail.strings[SLACK..]).finish()?;
        tail.lists.finish()?;
        names.pop();
        rename(&mut words[..len], &refs[..self.refs], names).ok_or_else(no_value)?;
        Ok(len)
    }

    /// Leaves value numbers in the words that are references, and their places in `refs`.
    #[inline(always)]
    fn expand_with<S: Simd>(
        &self,
        simd: S,
        names: &[u32],
        tail: &mut Tail<'_, impl Output>,
        words: &mut [Word],
        refs: &mut [u32],
    ) -> Result<usize> {
        let room = words.len();
        let here = u32x8::splat(simd, self.imports.len() as u32);
        let mut state = State {
            holes: self.holes,
            names,
            words,
            refs,
            at: u32x8::splat(simd, 0),
            bases: here & (only(simd, HERE_SLOT) | only(simd, SCOPE_SLOT)),
        };
        let mut contexts = [[0; LANES]; CONTEXTS];
        let all = &self.shapes[..];
        let fetch = |token: &u32| Fetched::new(&all[*token as usize]);
        let Some((first, later)) = self.tokens.split_first() else {
            return Ok(0);
        };
        let mut next = fetch(first);
        for at in 0..=later.len() {
            let token = later.get(at).unwrap_or(first);
            let inst = std::mem::replace(&mut next, fetch(token));
            let template = inst.shape.template;
            let mut lanes = state.lanes(inst);
            if !inst.places.is_special() {
                state.put(inst, lanes);
                state.pass(inst.places.words());
                continue;
            }

            if template.deltas != 0 {
                let context = &mut contexts[usize::from(template.context) % CONTEXTS];
                let last = u32x8::load_array_ref(simd, context);
                let is_delta = mask32x8::from_bitmask(simd, template.deltas.into());
                let sum = last + ((lanes >> 1) ^ (u32x8::splat(simd, 0) - (lanes & 1)));
                lanes = is_delta.select(sum, lanes);
                is_delta.select(sum, last).store_array(context);
            }
            state.put(inst, lanes);
            let here = (self.imports.len() + names.len() - state.names.len()) as u32;
            if template.traits.has(Traits::SCOPE) {
                state.bases =
                    u32x8::splat(simd, here) & (only(simd, HERE_SLOT) | only(simd, SCOPE_SLOT));
            }
            let mut len = inst.places.words();
            if template.traits.has(Traits::TEXT | Traits::LIST) {
                if template.traits.has(Traits::TEXT) {
                    len += tail.text(simd, &mut state.words[len..])?;
                }
                if template.traits.has(Traits::LIST) {
                    len += tail.list(here, &mut state.words[len..])?;
                }
                tail.output.end(&mut state.words[..len])?;
            }
            state.pass(len);
        }
        Ok(room - state.words.len())
    }
}

/// Where the vector path stands. Each slice starts at what the next instruction takes.
struct State<'a, S: Simd> {
    holes: &'a [u8],
    names: &'a [u32],
    words: &'a mut [Word],
    refs: &'a mut [u32],
    /// The number of words passed, in every lane.
    at: u32x8<S>,
    /// In each half: the value number of the scope, and the next one.
    bases: u32x8<S>,
}

impl<S: Simd> State<'_, S> {
    /// Takes the next instruction's holes, and works out all its lanes but the deltas.
    #[inline(always)]
    fn lanes(&mut self, Fetched { shape, places }: Fetched<'_>) -> u32x8<S> {
        let (simd, template) = (self.at.simd, shape.template);
        let vector = |lanes: &[u32; LANES]| u32x8::load_array_ref(simd, lanes);
        let hole_mask = u8x32::from_fn(simd, |at| if at % 16 < MAX_HOLE_BYTES { 0xff } else { 0 });
        let bytes = u8x32::block_splat(u8x16::from_slice(simd, &self.holes[..16])) & hole_mask;
        self.holes = &self.holes[places.hole_bytes()..];
        let numbers: u32x8<S> = bytes
            .swizzle_dyn_within_blocks(vector(&template.holes).to_bytes())
            .bitcast();
        (numbers ^ vector(&template.negate))
            + (vector(&template.constants) + vector(&[shape.ty, 0, 0, 0, 0, 0, 0, 0]))
            + self
                .bases
                .swizzle_dyn_within_blocks(vector(&template.bases).to_bytes())
    }

    /// Writes an instruction up to its text and list.
    #[inline(always)]
    fn put(&mut self, Fetched { shape, places }: Fetched<'_>, lanes: u32x8<S>) {
        let (simd, template) = (self.at.simd, shape.template);
        let (name, first_word) = (self.names[0], template.first_word);
        let ref_places = u32x8::load_array_ref(simd, &template.refs) + self.at;
        self.names = &self.names[places.values()..];
        self.bases += u32x8::splat(simd, template.step) & only(simd, HERE_SLOT);

        let window = &mut self.words[..WINDOW];
        lanes
            .to_bytes()
            .store_slice(window[places.lanes_at()..][..LANES].as_mut_bytes());
        window[places.type_at()].set(lanes[0]);
        window[places.name_at()].set(name);
        window[0].set(first_word);

        let refs = std::mem::take(&mut self.refs);
        ref_places.store_slice(&mut refs[..2 * LANES][..LANES]);
        self.refs = &mut refs[places.refs()..];
    }

    #[inline(always)]
    fn pass(&mut self, words: usize) {
        self.words = &mut std::mem::take(&mut self.words)[words..];
        self.at += words as u32;
    }
}

/// An instruction's shape, looked up while the one before it is written.
///
/// That makes the addresses of its stores known early, so that they hold up no later load.
#[derive(Clone, Copy)]
struct Fetched<'a> {
    shape: &'a Shape<'a>,
    places: Places,
}

impl<'a> Fetched<'a> {
    #[inline(always)]
    fn new(shape: &'a Shape<'a>) -> Self {
        Self {
            shape,
            places: shape.places,
        }
    }
}

/// All ones in one word of each half.
#[inline(always)]
fn only<S: Simd>(simd: S, slot: usize) -> u32x8<S> {
    u32x8::from_fn(simd, |lane| if lane % 4 == slot { u32::MAX } else { 0 })
}

/// Replaces the value numbers at `refs` by names. As a pass of its own, it keeps these lookups,
/// whose number varies from one instruction to the next, from costing a branch each.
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
        let len = match u8x32::from_slice(simd, &self.strings[..SLACK])
            .simd_eq(0)
            .to_bitmask()
        {
            0 => memchr::memchr(0, self.strings).ok_or_else(ends_early)?,
            zeros => zeros.trailing_zeros() as usize,
        };
        let bytes = self.take(len + 1)?;
        self.output.operand(Kind::Str);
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
