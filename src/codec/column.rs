//! Columns of numbers: one byte for each, then what did not fit.
//!
//! Keeping the first bytes together lets a decoder widen them all at once, with no chain from one
//! number's length to the next one's place.

use fearless_simd::{Level, dispatch, prelude::*, u8x64};

use crate::Result;
use crate::format::bytes::{Cursor, put_varint, too_large};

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
    for (block, numbers) in numbers.chunks(64).enumerate() {
        let mut escapes = escapes(simd, &out[start + 64 * block..][..numbers.len()]);
        while escapes != 0 {
            let number = numbers[escapes.trailing_zeros() as usize];
            put_varint(out, (number - u32::from(ESCAPE)) / STEP);
            escapes &= escapes - 1;
        }
    }
}

/// A bit for each of the first 64 bytes that is an escape.
#[inline(always)]
fn escapes<S: Simd>(simd: S, firsts: &[u8]) -> u64 {
    let block = match firsts.first_chunk::<64>() {
        Some(block) => u8x64::from_slice(simd, block),
        None => {
            let mut block = [0; 64];
            block[..firsts.len()].copy_from_slice(firsts);
            u8x64::from_slice(simd, &block)
        }
    };
    block.simd_ge(u8x64::splat(simd, ESCAPE)).to_bitmask()
}

/// Reads a column of `count` numbers, in place of what `out` held.
pub(super) fn read(
    level: Level,
    input: &mut Cursor<'_>,
    count: usize,
    out: &mut Vec<u32>,
) -> Result<()> {
    if count == 0 {
        out.clear();
        return Ok(());
    }
    dispatch!(level, simd => read_with(simd, input, count, out))
}

#[inline(always)]
fn read_with<S: Simd>(
    simd: S,
    input: &mut Cursor<'_>,
    count: usize,
    out: &mut Vec<u32>,
) -> Result<()> {
    let all = input.0;
    out.clear();
    out.extend(input.take(count)?.iter().map(|&byte| u32::from(byte)));
    let mut rest = *input;
    for (block, numbers) in out.chunks_mut(64).enumerate() {
        let mut escapes = escapes(simd, &all[64 * block..]) & u64::MAX >> (64 - numbers.len());
        while escapes != 0 {
            let number = &mut numbers[escapes.trailing_zeros() as usize];
            let whole = u64::from(rest.varint()?) * u64::from(STEP) + u64::from(*number);
            *number = u32::try_from(whole).map_err(|_| too_large())?;
            escapes &= escapes - 1;
        }
    }
    *input = rest;
    Ok(())
}
