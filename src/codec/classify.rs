//! Picks the base and size of every lane of an instruction at once.

use fearless_simd::{mask32x8, prelude::*, u32x8};

use super::form::{Base, CONTEXTS, LANES, Lane, Size};
use super::hints::OpHint;
use super::values::{Class, Values};
use crate::ir::layout::Kind;

/// The words of an instruction that go into lanes.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Words {
    /// The type, then operand words. Those past `used` are arbitrary.
    pub words: [u32; LANES],
    /// The kind of each lane, three bits each.
    pub kinds: u32,
    /// A bit for each lane in use.
    pub used: u8,
}

/// Where the encoder stands in a page.
#[derive(Debug)]
pub(super) struct Position {
    /// The next value number.
    pub here: u32,
    /// The value number at which the last scope opened.
    pub scope: u32,
    pub contexts: [[u32; LANES]; CONTEXTS],
}

/// The lanes of one instruction.
pub(super) struct Classified<S: Simd> {
    /// Each a [`Lane`].
    pub lanes: u32x8<S>,
    /// The number that each lane codes.
    pub numbers: u32x8<S>,
    /// What the context must hold afterwards, if any lane is a delta.
    pub context: Option<u32x8<S>>,
}

/// Classifies `words`, or gives `None` if one refers to [`Values::MISSING`].
#[inline(always)]
pub(super) fn classify<S: Simd>(
    simd: S,
    words: &Words,
    hint: &OpHint,
    context: usize,
    position: &Position,
    values: &Values,
) -> Option<Classified<S>> {
    let splat = |value: u32| u32x8::splat(simd, value);
    let bits = |bits: u8| mask32x8::from_bitmask(simd, bits.into());
    let base = |base: Base| splat(base as u32 * Lane::BASE_STEP);
    let (zero, here) = (splat(0), splat(position.here));

    let used = bits(words.used);
    let kinds = (splat(words.kinds) >> u32x8::from_fn(simd, |lane| 3 * lane as u32)) & 7;
    let is_ref = kinds.simd_eq(Kind::Ref as u32) & used;
    let raw = u32x8::load_array_ref(simd, &words.words);
    let indices = is_ref.select(raw, zero).to_array();
    let slots = u32x8::from_fn(simd, |lane| values.slots[indices[lane] as usize]);
    if (slots.simd_eq(Values::MISSING) & is_ref).any_true() {
        return None;
    }
    let value = is_ref.select(slots >> Values::CLASS_BITS, raw);
    let is = |class: Class| (slots & 3).simd_eq(class as u32) & is_ref;

    let scoped = is(Class::Scoped) & value.simd_ge(position.scope);
    let near = is(Class::Near) | is(Class::Scoped);
    let back = near & !scoped & value.simd_lt(here);
    let mut numbers = near.select(back.select(here - value - 1, value - here), value);
    let mut bases = near.select(back.select(base(Base::Back), base(Base::Ahead)), zero);
    numbers = scoped.select(value - position.scope, numbers);
    bases = scoped.select(base(Base::Scope), bases);
    let mut implied = back & numbers.simd_eq(0);

    let is_delta = (bits(hint.deltas) | is(Class::Rare)) & used;
    let mut next_context = None;
    if is_delta.any_true() {
        let last = u32x8::load_array_ref(simd, &position.contexts[context]);
        let difference = value - last;
        numbers = is_delta.select((difference << 1) ^ (zero - (difference >> 31)), numbers);
        bases = is_delta.select(base(Base::Delta), bases);
        implied &= !is_delta;
        next_context = Some(is_delta.select(value, last));
    }

    let constant = bits(hint.constants) & !is_delta & numbers.simd_le(Lane::MAX_CONSTANT);
    // The high word of a 64-bit operand is mostly zero.
    implied |= (constant & bits(!1) | kinds.simd_eq(0)) & numbers.simd_eq(0);
    let size = |size: Size| splat(size as u32);
    let mut sizes = numbers
        .simd_gt(0xff)
        .select(size(Size::Short), size(Size::Byte));
    sizes = numbers.simd_gt(0xffff).select(size(Size::Long), sizes);
    sizes = constant.select(
        size(Size::Constant) | (numbers << Lane::CONSTANT_SHIFT),
        sizes,
    );
    sizes = implied.select(size(Size::Empty), sizes);
    Some(Classified {
        lanes: used.select((kinds << Lane::KIND_STEP.ilog2()) + bases + sizes, zero),
        numbers,
        context: next_context,
    })
}
