//! Picks the base and size of every lane of an instruction at once.

use fearless_simd::{i32x8, mask32x8, prelude::*, u32x8};

use super::form::{Base, CONTEXTS, LANES, Lane, MAX_HOLE_BYTES, Size};
use super::hints::OpHint;
use super::lanes::Words;
use super::values::{Class, Values};
use crate::ir::layout::Kind;

/// Where the encoder stands in a page.
pub(super) struct Position<'a, S: Simd> {
    /// The next value number.
    pub here: u32,
    /// The value number at which the last scope opened.
    pub scope: u32,
    contexts: [[u32; LANES]; CONTEXTS],
    /// [`Values::slots`], whose length is a power of two.
    slots: &'a [u32],
    /// The greatest slot that a reference went to, lane by lane.
    greatest_slot: u32x8<S>,
}

/// The lanes of one instruction.
pub(super) struct Classified<S: Simd> {
    /// Each a [`Lane`].
    pub lanes: u32x8<S>,
    /// The number that each lane codes.
    pub numbers: u32x8<S>,
    /// The context of the deltas, or 0 if there are none.
    pub context: usize,
}

impl<'a, S: Simd> Position<'a, S> {
    #[inline(always)]
    pub fn new(simd: S, values: &'a Values) -> Self {
        let here = values.imports.len() as u32;
        Self {
            here,
            scope: here,
            contexts: [[0; LANES]; CONTEXTS],
            slots: &values.slots,
            greatest_slot: u32x8::splat(simd, 0),
        }
    }

    /// Whether a reference went to [`Values::MISSING`], so that what was classified is void.
    #[inline(always)]
    pub fn met_missing(&self) -> bool {
        self.greatest_slot.reduce_max() == Values::MISSING
    }

    /// Classifies `words`, unless their holes would be too wide.
    ///
    /// Nothing here branches on what the references go to: that comes late, and so would the
    /// recovery from a wrong guess.
    #[inline(always)]
    pub fn classify(
        &mut self,
        words: &Words,
        hint: &OpHint,
        context: usize,
    ) -> Option<Classified<S>> {
        let simd = self.greatest_slot.simd;
        let splat = |value: u32| u32x8::splat(simd, value);
        let signed = |lanes: u32x8<S>| -> i32x8<S> { lanes.bitcast() };
        let bits = |bits: u8| mask32x8::from_bitmask(simd, bits.into());
        let base = |base: Base| splat(base as u32 * Lane::BASE_STEP);
        let (zero, here) = (splat(0), splat(self.here));

        let used = bits(words.used);
        let kinds = (splat(words.kinds) >> u32x8::from_fn(simd, |lane| 3 * lane as u32)) & 7;
        let is_ref = kinds.simd_eq(Kind::Ref as u32) & used;
        let last = self.slots.len() - 1;
        let slots = &self.slots[..=last];
        let slots = u32x8::from_fn(simd, |lane| slots[words.words[lane] as usize & last]);
        self.greatest_slot = self.greatest_slot.max(is_ref.select(slots, zero));
        let value = is_ref.select(
            slots >> Values::CLASS_BITS,
            u32x8::load_array_ref(simd, &words.words),
        );
        let classes = is_ref.select(slots & 3, splat(Class::Global as u32));
        let is = |class: Class| classes.simd_eq(class as u32);

        let in_scope = value - self.scope;
        let scoped = is(Class::Scoped) & signed(in_scope).simd_gt(-1);
        let near = is(Class::Near) | is(Class::Scoped);
        let ahead = value - here;
        let back = signed(ahead).simd_lt(0);
        let mut numbers = near.select(scoped.select(in_scope, back.select(!ahead, ahead)), value);
        let from_here = back.select(base(Base::Back), base(Base::Ahead));
        let mut bases = near.select(scoped.select(base(Base::Scope), from_here), zero);

        let is_delta = (bits(hint.deltas) | is(Class::Rare)) & used;
        let context = context % CONTEXTS;
        let before = u32x8::load_array_ref(simd, &self.contexts[context]);
        let difference = value - before;
        numbers = is_delta.select((difference << 1) ^ (zero - (difference >> 31)), numbers);
        bases = is_delta.select(base(Base::Delta), bases);

        let fits = |bits: u32| (numbers >> bits).simd_eq(0);
        let constant = bits(hint.constants) & !is_delta & fits(u32::BITS - Lane::CONSTANT_SHIFT);
        // The previous value needs no hole, and the high word of a 64-bit operand is mostly zero.
        let zero_is_common =
            bases.simd_eq(base(Base::Back)) | constant & bits(!1) | kinds.simd_eq(0);
        let empty = zero_is_common & numbers.simd_eq(0) | !used;
        let by_width = |[byte, short, long]: [u32; 3]| {
            fits(8).select(splat(byte), fits(16).select(splat(short), splat(long)))
        };
        let sizes = [Size::Byte, Size::Short, Size::Long];
        let widths =
            (empty | constant).select(zero, by_width(sizes.map(|size| size.hole_bytes() as u32)));
        if widths.reduce_sum() as usize > MAX_HOLE_BYTES {
            return None;
        }
        let in_form = (numbers << Lane::CONSTANT_SHIFT) | Size::Constant as u32;
        let sizes = empty.select(
            zero,
            constant.select(in_form, by_width(sizes.map(|size| size as u32))),
        );

        is_delta
            .select(value, before)
            .store_array(&mut self.contexts[context]);
        Some(Classified {
            lanes: used.select((kinds << Lane::KIND_STEP.ilog2()) + bases + sizes, zero),
            numbers,
            context: context * usize::from(is_delta.any_true()),
        })
    }
}
