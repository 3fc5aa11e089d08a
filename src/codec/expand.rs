//! Expands the instructions of a page to words: the vector path.

use fearless_simd::{dispatch, mask32x8, prelude::*, u8x16, u8x32, u32x8};
use zerocopy::IntoBytes;
use zerocopy::native_endian::U32;

use super::form::{CONTEXTS, LANES, MAX_HOLE_BYTES, Traits};
use super::list;
use super::page::Page;
use super::template::{HERE_SLOT, SCOPE_SLOT, Template};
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
    fn text(&mut self, bytes: &[u8], words: &mut [Word]) -> usize;

    /// Like [`Self::text`], for any string or blob.
    fn string(&mut self, kind: Kind, bytes: &[u8], words: &mut [Word]) -> Result<usize>;

    /// Learns the kind of an operand in a text or list.
    fn operand(&mut self, kind: Kind);

    /// Ends an instruction that has a text or list. `words` are all of its words.
    fn end(&mut self, words: &mut [Word]) -> Result<()>;
}

impl Page<'_> {
    /// The room that [`Self::expand`] needs.
    pub fn word_bound(&self) -> usize {
        // Each text ends in a zero, and a byte of a list gives at most two words.
        let texts = self.strings.len().min(self.tokens.len());
        self.words + texts + self.strings.len() / 4 + 2 * self.lists.len() + WINDOW
    }

    /// Writes every instruction to `words`, with each value under its entry in `names`, and
    /// tells how many words that took.
    ///
    /// `names` must have an entry for each import and each value of the page.
    pub fn expand(
        &self,
        names: &mut Vec<u32>,
        output: &mut impl Output,
        words: &mut [Word],
    ) -> Result<usize> {
        // The plain path reads a name for every instruction, even after the last value.
        names.push(0);
        let mut refs = vec![0; self.refs + LANES];
        let mut tail = Tail {
            strings: self.strings,
            lists: Cursor(self.lists),
            names: &names[..names.len() - 1],
            output,
        };
        let len = dispatch!(self.level, simd => self.expand_with(simd, names, &mut tail, words, &mut refs));
        let len = len?;
        Cursor(tail.strings).finish()?;
        tail.lists.finish()?;
        names.pop();

        // A second pass keeps the lookups, whose number varies, out of the first one's way.
        for &at in &refs[..self.refs] {
            let word = &mut words[at as usize];
            word.set(*names.get(word.get() as usize).ok_or_else(no_value)?);
        }
        Ok(len)
    }

    /// Leaves value numbers in the operands that are references, and their places in `refs`.
    #[inline(always)]
    fn expand_with<S: Simd>(
        &self,
        simd: S,
        names: &[u32],
        tail: &mut Tail<'_, impl Output>,
        words: &mut [Word],
        mut refs: &mut [u32],
    ) -> Result<usize> {
        let vector = |lanes: &[u32; LANES]| u32x8::load_array_ref(simd, lanes);
        let only = |slot| u32x8::from_fn(simd, |lane| if lane % 4 == slot { u32::MAX } else { 0 });
        let (here_slot, scope_slot) = (only(HERE_SLOT), only(SCOPE_SLOT));
        let hole_mask = u8x32::from_fn(simd, |at| if at % 16 < MAX_HOLE_BYTES { 0xff } else { 0 });

        let mut here = self.imports.len();
        let mut bases = u32x8::splat(simd, here as u32) & (here_slot | scope_slot);
        let mut contexts = [[0; LANES]; CONTEXTS];
        let mut holes = self.holes;
        let mut at = 0;
        let mut type_limit = 0;
        for &token in &self.tokens {
            let shape = self.shapes[token as usize];
            let template = shape.template;
            let [len, hole_bytes, ref_count, _] = template.weight.fields();

            let bytes = u8x32::block_splat(u8x16::from_slice(simd, &holes[..16])) & hole_mask;
            let numbers: u32x8<S> = bytes
                .swizzle_dyn_within_blocks(vector(&template.holes).to_bytes())
                .bitcast();
            let mut lanes = (numbers ^ vector(&template.negate))
                + vector(&template.constants)
                + bases.swizzle_dyn_within_blocks(vector(&template.bases).to_bytes());
            holes = &holes[hole_bytes..];
            if template.special && template.deltas != 0 {
                let last = &mut contexts[usize::from(template.context) % CONTEXTS];
                let is_delta = mask32x8::from_bitmask(simd, template.deltas.into());
                let sum = vector(last) + ((lanes >> 1) ^ (u32x8::splat(simd, 0) - (lanes & 1)));
                lanes = is_delta.select(sum, lanes);
                is_delta.select(sum, vector(last)).store_array(last);
            }

            let window = &mut words[at..at + WINDOW];
            let lanes_at = usize::from(template.lanes_at % 4);
            lanes
                .to_bytes()
                .store_slice(window[lanes_at..lanes_at + LANES].as_mut_bytes());
            let ty = lanes[0].wrapping_add(shape.ty) as usize;
            type_limit = type_limit.max((ty + 1) * usize::from(template.type_at));
            window[usize::from(template.type_at % 4)].set(*names.get(ty).ok_or_else(no_value)?);
            window[usize::from(template.name_at % 4)].set(names[here]);
            window[0].set(template.first_word);

            (vector(&template.refs) + at as u32).store_slice(&mut refs[..LANES]);
            refs = &mut refs[ref_count..];
            here += template.value as usize;
            bases += u32x8::splat(simd, template.value) & here_slot;

            let start = at;
            at += len;
            if template.special {
                if template.traits.has(Traits::SCOPE) {
                    bases = u32x8::splat(simd, here as u32) & (here_slot | scope_slot);
                }
                if template.traits.has(Traits::TEXT | Traits::LIST) {
                    at = start + tail.append(template, here as u32, &mut words[start..], len)?;
                }
            }
        }
        if type_limit >= names.len() {
            return Err(no_value());
        }
        Ok(at)
    }
}

/// Reads the texts and lists, which are too rare to need the vector path.
struct Tail<'a, O> {
    strings: &'a [u8],
    lists: Cursor<'a>,
    names: &'a [u32],
    output: &'a mut O,
}

impl<O: Output> Tail<'_, O> {
    /// Appends to the `len` words of an instruction, and gives their new number.
    #[inline(never)]
    fn append(
        &mut self,
        template: &Template,
        here: u32,
        words: &mut [Word],
        mut len: usize,
    ) -> Result<usize> {
        if template.traits.has(Traits::TEXT) {
            let end = memchr::memchr(0, self.strings).ok_or_else(ends_early)?;
            self.output.operand(Kind::Str);
            len += self.output.text(&self.strings[..end], &mut words[len..]);
            self.strings = &self.strings[end + 1..];
        }
        if template.traits.has(Traits::LIST) {
            list::read(&mut self.lists, here, |kind, bits| {
                self.output.operand(kind);
                if kind.is_bytes() {
                    let bytes = self
                        .strings
                        .split_off(..bits as usize)
                        .ok_or_else(ends_early)?;
                    len += self.output.string(kind, bytes, &mut words[len..])?;
                    return Ok(());
                }
                words[len].set(match kind {
                    Kind::Ref => *self.names.get(bits as usize).ok_or_else(no_value)?,
                    _ => bits as u32,
                });
                words[len + 1].set((bits >> 32) as u32);
                len += kind.words();
                Ok(())
            })?;
        }
        self.output.end(&mut words[..len])?;
        Ok(len)
    }
}

#[cold]
fn no_value() -> Error {
    Error::malformed("a reference names no value")
}
