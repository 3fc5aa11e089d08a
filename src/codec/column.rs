//! Columns of numbers: one byte for each, then what did not fit.
//!
//! Keeping the first bytes together lets a decoder widen them all at once, with no chain from one
//! number's length to the next one's place.

use fearless_simd::{Level, dispatch, prelude::*, u8x64, u32x8};

use super::vector::unzigzag;
use crate::Result;
use crate::format::bytes::{Cursor, put_varint, too_large, zigzag};

/// A first byte from here on is followed by a varint, which counts in steps of [`STEP`].
const ESCAPE: u8 = 224;
const STEP: u32 = 256 - ESCAPE as u32;

/// Appends `numbers` as a column.
pub(super) fn write(level: Level, out: &mut Vec<u8>, numbers: &[u32]) {
    dispatch!(level, simd => write_with(simd, out, numbers));
}

#[inline(always)]
fn write_with<S: Simd>(simd: S, out: &mut Vec<u8>, numbers: &[u32]) {
    let start = out.len();
    out.resize(start + numbers.len(), 0);
    for (first, &number) in out[start..].iter_mut().zip(numbers) {
        *first = number.min(u32::from(ESCAPE) | (number % STEP)) as u8;
    }
    for (numbers, at) in numbers.chunks(64).zip((start..).step_by(64)) {
        let mut escapes = escapes(block(simd, &out[at..][..numbers.len()]));
        while escapes != 0 {
            let number = numbers[escapes.trailing_zeros() as usize];
            put_varint(out, (number - u32::from(ESCAPE)) / STEP);
            escapes &= escapes - 1;
        }
    }
}

/// The first 64 of `bytes`, with zeros for those that it lacks.
#[inline(always)]
fn block<S: Simd>(simd: S, bytes: &[u8]) -> u8x64<S> {
    match bytes.first_chunk::<64>() {
        Some(block) => u8x64::from_slice(simd, block),
        None => {
            let mut block = [0; 64];
            block[..bytes.len()].copy_from_slice(bytes);
            u8x64::from_slice(simd, &block)
        }
    }
}

/// A bit for each byte that is an escape.
#[inline(always)]
fn escapes<S: Simd>(block: u8x64<S>) -> u64 {
    block.simd_ge(ESCAPE).to_bitmask()
}

/// Reads a column of `count` numbers, in place of what `out` held, and tells how many are 0.
#[inline]
pub(super) fn read(
    level: Level,
    input: &mut Cursor<'_>,
    count: usize,
    out: &mut Vec<u32>,
) -> Result<usize> {
    out.clear();
    if count == 0 {
        return Ok(0);
    }
    dispatch!(level, simd => read_with(simd, input, count, out))
}

#[inline(always)]
fn read_with<S: Simd>(
    simd: S,
    input: &mut Cursor<'_>,
    count: usize,
    out: &mut Vec<u32>,
) -> Result<usize> {
    let (all, mut rest, mut zeros) = (input.0, *input, 0);
    rest.take(count)?;
    out.reserve(count + 64);
    for start in (0..count).step_by(64) {
        let (block, in_column) = (
            block(simd, &all[start..]),
            u64::MAX >> (start + 64).saturating_sub(count),
        );
        zeros += (block.simd_eq(0).to_bitmask() & in_column).count_ones() as usize;
        out.extend(block.to_array().map(u32::from));
        let mut escapes = escapes(block) & in_column;
        while escapes != 0 {
            let number = &mut out[start + escapes.trailing_zeros() as usize];
            let whole = u64::from(rest.varint()?) * u64::from(STEP) + u64::from(*number);
            *number = u32::try_from(whole).map_err(|_| too_large())?;
            escapes &= escapes - 1;
        }
    }
    out.truncate(count);
    *input = rest;
    Ok(zeros)
}

/// Appends `numbers` as a column in which each is coded against the successor of the one before.
pub(super) fn write_ascending(
    level: Level,
    out: &mut Vec<u8>,
    numbers: &[u32],
    codes: &mut Vec<u32>,
) {
    let code = |previous: u32, number: u32| zigzag(number.wrapping_sub(previous).wrapping_sub(1));
    codes.clear();
    codes.extend(numbers.first().map(|&first| code(0, first)));
    codes.extend(
        numbers
            .array_windows()
            .map(|&[previous, number]| code(previous, number)),
    );
    write(level, out, codes);
}

/// Reads what [`write_ascending`] wrote, and gives the least and the greatest number.
#[inline]
pub(super) fn read_ascending(
    level: Level,
    input: &mut Cursor<'_>,
    count: usize,
    out: &mut Vec<u32>,
) -> Result<[u32; 2]> {
    read(level, input, count, out)?;
    if count == 0 {
        return Ok([u32::MAX, 0]);
    }
    // These repeat the last number.
    out.extend([zigzag(u32::MAX); 8]);
    let range = dispatch!(level, simd => add_up(simd, out.as_chunks_mut().0));
    out.truncate(count);
    Ok(range)
}

#[inline(always)]
fn add_up<S: Simd>(simd: S, steps: &mut [[u32; 8]]) -> [u32; 2] {
    let zero = u32x8::splat(simd, 0);
    let (mut last, mut least, mut greatest) = (zero, !zero, zero);
    for step in steps {
        let mut sums = unzigzag(u32x8::load_array_ref(simd, step)) + 1;
        sums += sums.shift_elements_right::<1>(0);
        sums += sums.shift_elements_right::<2>(0);
        sums += sums.shift_elements_right::<4>(0);
        let numbers = sums + last;
        last += u32x8::splat(simd, sums[7]);
        numbers.store_array(step);
        (least, greatest) = (least.min(numbers), greatest.max(numbers));
    }
    [least.reduce_min(), greatest.reduce_max()]
}
