//! Picks the base and size of every lane of a page, and makes its holes.
//!
//! Nothing here branches on what a lane holds, which cannot be predicted.

use fearless_simd::{Level, dispatch, i32x8, prelude::*, u32x8};

use super::form::{Base, CONTEXTS, LANES, Lane, Size};
use super::lanes::{Lanes, Role};
use super::values::{Class, Slot, Values};
use super::vector::{STEP, groups, grow, to_le_bytes};
use crate::bits;
use crate::format::bytes::zigzag;

/// The lanes of a page as forms have them, and what fills their holes.
#[derive(Debug, Default)]
pub(super) struct Classified {
    /// Each a [`Lane`], and then a vector of anything. A constant type has its number.
    pub lanes: Vec<u32>,
    holes: Vec<u8>,
    hole_bytes: usize,
    /// A bit for each lane that is a delta.
    is_delta: Vec<u8>,
}

impl Classified {
    /// Classifies `lanes`, and leaves their numbers in place of their words.
    pub fn classify(&mut self, level: Level, lanes: &mut Lanes, values: &Values) {
        let len = lanes.len.next_multiple_of(STEP);
        grow(&mut self.lanes, len + STEP);
        grow(&mut self.holes, 4 * len);
        self.is_delta.clear();
        self.is_delta.resize((len / STEP).next_multiple_of(8), 0);
        // What fills the last vector must take no holes.
        lanes.words[lanes.len..len].fill(0);
        lanes.roles[lanes.len..len].fill(0);
        let (words, roles) = (&mut lanes.words[..len], &lanes.roles[..len]);
        dispatch!(level, simd => {
            self.pick_bases(simd, words, roles, values);
            self.take_differences(words, roles);
            self.pick_sizes(simd, words, roles);
        });
    }

    pub fn holes(&self) -> &[u8] {
        &self.holes[..self.hole_bytes]
    }

    /// Turns words into numbers. A delta is left as the word that a decoder must arrive at.
    #[inline(always)]
    fn pick_bases<S: Simd>(&mut self, simd: S, words: &mut [u32], roles: &[u32], values: &Values) {
        let splat = |value: u32| u32x8::splat(simd, value);
        let signed = |lanes: u32x8<S>| -> i32x8<S> { lanes.bitcast() };
        let base = |base: Base| splat(base as u32 * Lane::BASE_STEP);
        let (len, imports) = (words.len(), values.imports.len() as u32);
        let [roles, targets, heres, scopes] =
            [roles, &values.targets, &values.heres, &values.scopes]
                .map(|column| &column.as_chunks().0[..len / STEP]);
        let (words, lanes) = (words.as_chunks_mut().0, self.lanes.as_chunks_mut().0);
        let outputs = words.iter_mut().zip(lanes).zip(&mut self.is_delta);
        for (at, ((words, lanes), delta_bits)) in outputs.enumerate() {
            let [role, slot, here, scope] = [
                u32x8::load_array_ref(simd, &roles[at]),
                u32x8::load_array_ref(simd, &targets[at]),
                u32x8::load_array_ref(simd, &heres[at]),
                u32x8::load_array_ref(simd, &scopes[at]),
            ];
            let kind = role & Role::KIND;
            let is_ref = kind.simd_eq(Role::REF);
            let place: u32x8<S> = (signed(slot ^ Slot::SIGN) >> Slot::CLASS_BITS).bitcast();
            let word = is_ref.select(place + imports, u32x8::load_array_ref(simd, words));
            let class = is_ref.select(slot & 3, splat(Class::Global as u32));

            let is_delta =
                (role & Role::DELTA).simd_eq(Role::DELTA) | class.simd_eq(Class::Rare as u32);
            let is_near = signed(class).simd_gt(Class::Rare as i32) & !is_delta;
            let (in_scope, ahead) = (place - scope, place - here);
            let is_scoped = class.simd_eq(Class::Scoped as u32) & signed(in_scope).simd_gt(-1);
            let is_back = signed(ahead).simd_lt(0);
            let near = is_scoped.select(in_scope, is_back.select(!ahead, ahead));
            let from_here = is_back.select(base(Base::Back), base(Base::Ahead));
            let near_base = is_scoped.select(base(Base::Scope), from_here);
            let bases = is_near.select(near_base, is_delta.select(base(Base::Delta), splat(0)));

            is_near.select(near, word).store_array(words);
            (kind + bases).store_array(lanes);
            *delta_bits = is_delta.to_bitmask() as u8;
        }
    }

    /// Turns the words of the deltas into numbers.
    #[inline(always)]
    fn take_differences(&self, words: &mut [u32], roles: &[u32]) {
        let mut lasts = [0; CONTEXTS * LANES];
        bits::positions(groups(&self.is_delta)).for_each(|at| {
            let last = std::mem::replace(&mut lasts[Role::last_at(roles[at])], words[at]);
            words[at] = zigzag(words[at].wrapping_sub(last));
        });
    }

    /// Adds a size to each lane, and packs the numbers that need holes.
    #[inline(always)]
    fn pick_sizes<S: Simd>(&mut self, simd: S, numbers: &[u32], roles: &[u32]) {
        let splat = |value: u32| u32x8::splat(simd, value);
        let (zero, holes, mut end) = (splat(0), &mut self.holes[..], 0);
        let inputs = numbers.as_chunks().0.iter().zip(roles.as_chunks().0);
        for ((numbers, roles), lanes) in inputs.zip(self.lanes.as_chunks_mut().0) {
            let number = u32x8::load_array_ref(simd, numbers);
            let (role, lane) = (
                u32x8::load_array_ref(simd, roles),
                u32x8::load_array_ref(simd, lanes),
            );
            let base = lane & (Lane::KIND_STEP - 1);
            let is_delta = base.simd_eq(Base::Delta as u32 * Lane::BASE_STEP);
            let flags = is_delta.select(zero, role);
            let has = |flag: u32| (flags & flag).simd_eq(flag);

            let fits_form = (number >> (u32::BITS - Lane::CONSTANT_SHIFT)).simd_eq(0);
            let is_constant = has(Role::CONSTANT) & fits_form;
            // The previous value needs no hole, and the high word of a 64-bit operand is mostly zero.
            let is_back = base.simd_eq(Base::Back as u32 * Lane::BASE_STEP);
            let often_zero = is_back | has(Role::OFTEN_ZERO) | (role & Role::KIND).simd_eq(0);
            let is_empty = often_zero & number.simd_eq(0);

            let (fits_byte, fits_short) = ((number >> 8).simd_eq(0), (number >> 16).simd_eq(0));
            let by_width = |[byte, short, long]: [u32; 3]| {
                fits_byte.select(splat(byte), fits_short.select(splat(short), splat(long)))
            };
            let in_hole = by_width([Size::Byte, Size::Short, Size::Long].map(|size| size as u32));
            let in_form = (number << Lane::CONSTANT_SHIFT) | Size::Constant as u32;
            let size = is_empty.select(zero, is_constant.select(in_form, in_hole));
            (lane + size).store_array(lanes);

            let taken = (is_empty | is_constant).select(zero, by_width([0xff, 0xffff, u32::MAX]));
            let taken = to_le_bytes(taken).simd_eq(0xff);
            (to_le_bytes(number).compress(taken)).store_slice(&mut holes[end..end + 4 * STEP]);
            end += taken.to_bitmask().count_ones() as usize;
        }
        self.hole_bytes = end;
    }
}
