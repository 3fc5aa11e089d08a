//! Carries what a page knows in stream order over to the indices of its instructions.

use fearless_simd::{dispatch, mask32x8, prelude::*, u32x8};

use super::page::Page;
use super::vector::{STEP, ascending};

impl Page<'_> {
    /// Appends the index of each of the page's own values.
    pub fn value_indices(&self, out: &mut Vec<u32>) {
        let mut next = out.len();
        out.resize(next + self.values + STEP, 0);
        dispatch!(self.level, simd => self.steps(#[inline(always)] |_, index, is_value| {
            let indices = ascending(simd) + index;
            let packed = indices.compress(mask32x8::from_bitmask(simd, is_value.into()));
            packed.store_slice(&mut out[next..next + STEP]);
            next += is_value.count_ones() as usize;
        }));
        out.truncate(next);
    }

    /// Writes the original id of each instruction, or 0, to the heads' and the descendants'
    /// `columns`. These start at the page's first of each, and have [`STEP`] entries to spare.
    pub fn spread_ids(&self, columns: [&mut [u32]; 2]) {
        let starts = [self.tree.heads.start, self.tree.bodies.start];
        let mut ids = self.ids;
        dispatch!(self.level, simd => self.steps(#[inline(always)] |column, index, is_value| {
            let spread = u32x8::from_slice(simd, &ids[..STEP]).expand(mask32x8::from_bitmask(simd, is_value.into()));
            spread.store_slice(&mut columns[column][(index - starts[column]) as usize..][..STEP]);
            ids = &ids[is_value.count_ones() as usize..];
        }));
    }

    /// Goes through stream order. Hands `step` 0 for heads or 1 for descendants, the index of the
    /// first of up to [`STEP`] instructions, and a bit for each that is a value.
    #[inline(always)]
    fn steps(&self, mut step: impl FnMut(usize, u32, u8)) {
        let mut position = 0;
        for ranges in self.tree.stream() {
            for (column, range) in ranges.into_iter().enumerate() {
                let mut index = range.start;
                while index < range.end {
                    let len = (range.end - index).min(STEP as u32);
                    let bits = u16::from_le_bytes([
                        self.is_value[position / 8],
                        self.is_value[position / 8 + 1],
                    ]);
                    step(
                        column,
                        index,
                        (bits >> (position % 8) & ((1 << len) - 1)) as u8,
                    );
                    position += len as usize;
                    index += len;
                }
            }
        }
    }
}
