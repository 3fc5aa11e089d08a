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

        let (fits_byte, fits_short) = ((numbers >> 8).simd_eq(0), (numbers >> 16).simd_eq(0));
        let fits_form = (numbers >> (u32::BITS - Lane::CONSTANT_SHIFT)).simd_eq(0);
        let constant = bits(hint.constants) & !is_delta & fits_form;
        // The previous value needs no hole, and the high word of a 64-bit operand is mostly zero.
        let zero_is_common =
            bases.simd_eq(base(Base::Back)) | constant & bits(!1) | kinds.simd_eq(0);
        let empty = zero_is_common & numbers.simd_eq(0) | !used;

        let holes = !(empty | constant).to_bitmask() as u8;
        let [over_byte, over_short] = [
            !fits_byte.to_bitmask() as u8,
            !fits_short.to_bitmask() as u8,
        ];
        let hole_bytes = holes.count_ones()
            + (holes & over_byte).count_ones()
            + 2 * (holes & over_short).count_ones();
        if hole_bytes as usize > MAX_HOLE_BYTES {
            return None;
        }
        let wide = fits_short.select(splat(Size::Short as u32), splat(Size::Long as u32));
        let in_hole = fits_byte.select(splat(Size::Byte as u32), wide);
        let in_form = (numbers << Lane::CONSTANT_SHIFT) | Size::Constant as u32;
        let sizes = empty.select(zero, constant.select(in_form, in_hole));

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
