//! The decoder's first pass over the tokens of a page.

use fearless_simd::{Level, dispatch, prelude::*, u32x8};

use super::template::Weight;
use super::vector::{STEP, ascending, gather, groups, grow};
use crate::{Error, Result, bits};

/// The vectors of sizes that can be summed in halves of words.
const BLOCK: usize = 128;

/// What the instructions of a page add up to, without their texts and lists.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Totals {
    pub words: usize,
    pub hole_bytes: usize,
    pub values: usize,
}

/// Which instructions of a page are parents and values.
#[derive(Debug, Default)]
pub(super) struct Survey {
    /// The positions of the instructions that have children.
    pub parents: Vec<u32>,
    /// A bit for each instruction that is a value, and then at least a byte more.
    pub is_value: Vec<u8>,
    is_parent: Vec<u8>,
    /// Each a [`Weight`], by shape. The length is a power of two.
    weights: Vec<u32>,
}

impl Survey {
    /// Makes room for the [`Weight`] of each of the page's `shapes`.
    #[inline]
    pub fn weights(&mut self, shapes: usize) -> &mut [u32] {
        grow(&mut self.weights, shapes.next_power_of_two());
        &mut self.weights[..shapes]
    }

    /// Turns `tokens` into indices of the `shapes`, whose weights have been filled in.
    #[inline]
    pub fn resolve(
        &mut self,
        level: Level,
        tokens: &mut Vec<u32>,
        shapes: usize,
    ) -> Result<Totals> {
        let count = tokens.len();
        for bits in [&mut self.is_value, &mut self.is_parent] {
            bits.clear();
            bits.resize((count.div_ceil(STEP) + 1).next_multiple_of(8), 0);
        }
        tokens.resize(count.next_multiple_of(STEP), 1);
        let (totals, greatest) = dispatch!(level, simd => self.pass(simd, tokens, count));
        tokens.truncate(count);
        if greatest as usize >= shapes {
            return Err(Error::malformed("a token names no shape"));
        }
        Ok(totals)
    }

    /// Also gives the greatest index.
    #[inline(always)]
    fn pass<S: Simd>(&mut self, simd: S, tokens: &mut [u32], count: usize) -> (Totals, u32) {
        let zero = u32x8::splat(simd, 0);
        let (mut totals, mut greatest) = (Totals::default(), zero);
        let (mut defined, mut left) = (0, u32x8::splat(simd, count as u32));
        let weights = &self.weights[..];
        let blocks = tokens.as_chunks_mut().0.chunks_mut(BLOCK);
        let bits = (self.is_value.chunks_mut(BLOCK)).zip(self.is_parent.chunks_mut(BLOCK));
        for (block, (is_value, is_parent)) in blocks.zip(bits) {
            let mut sizes = zero;
            for ((step, is_value), is_parent) in block.iter_mut().zip(is_value).zip(is_parent) {
                let numbers = u32x8::load_array_ref(simd, step);
                let is_new = numbers.simd_eq(0);
                let indices = (ascending(simd) + defined).expand_merge(is_new, numbers - 1);
                defined += is_new.to_bitmask().count_ones();
                greatest = greatest.max(indices);
                indices.store_array(step);

                let is_real = ascending(simd).simd_lt(left);
                let weights = is_real.select(gather(simd, weights, step), zero);
                let having = |flag: u32| (weights & flag).simd_eq(flag).to_bitmask() as u8;
                sizes += weights & Weight::SIZES;
                (*is_value, *is_parent) = (having(Weight::VALUE), having(Weight::PARENT));
                left -= STEP as u32;
            }
            let [words, hole_bytes] = Weight::sizes(sizes.reduce_sum());
            totals.words += words;
            totals.hole_bytes += hole_bytes;
        }
        totals.values = groups(&self.is_value).map(u64::count_ones).sum::<u32>() as usize;
        self.parents.clear();
        bits::positions(groups(&self.is_parent)).for_each(|at| self.parents.push(at as u32));
        (totals, greatest.reduce_max())
    }
}
