//! Small operations on vectors, and on the buffers that they walk.

use fearless_simd::{prelude::*, u8x32, u32x8};

/// The numbers in a vector. Arrays that are walked by vectors have this many to spare.
pub(crate) const STEP: usize = 8;

/// 0, 1, 2 and so on.
#[inline(always)]
pub(super) fn ascending<S: Simd>(simd: S) -> u32x8<S> {
    u32x8::from_fn(simd, |lane| lane as u32)
}

/// [`unzigzag`](crate::format::bytes::unzigzag) in each lane.
#[inline(always)]
pub(super) fn unzigzag<S: Simd>(codes: u32x8<S>) -> u32x8<S> {
    (codes >> 1) ^ (u32x8::splat(codes.simd, 0) - (codes & 1))
}

/// The bytes of each word, the lowest first on any machine.
#[inline(always)]
pub(super) fn to_le_bytes<S: Simd>(words: u32x8<S>) -> u8x32<S> {
    match cfg!(target_endian = "little") {
        true => words.to_bytes(),
        false => u32x8::from_fn(words.simd, |lane| words[lane].to_le()).to_bytes(),
    }
}

/// The entries of `table` at `indices`, which wrap at its length, a power of two.
#[inline(always)]
pub(super) fn gather<S: Simd>(simd: S, table: &[u32], indices: &[u32; STEP]) -> u32x8<S> {
    let last = table.len() - 1;
    let table = &table[..=last];
    u32x8::from_fn(simd, |lane| table[indices[lane] as usize & last])
}

/// The bits of `masks`, a byte for each vector, in whole groups of 64.
#[inline(always)]
pub(super) fn groups(masks: &[u8]) -> impl Iterator<Item = u64> {
    masks.as_chunks().0.iter().copied().map(u64::from_le_bytes)
}

/// Makes `buffer` at least `len` long. What it holds is left from earlier uses.
#[inline]
pub(super) fn grow<T: Clone + Default>(buffer: &mut Vec<T>, len: usize) {
    if buffer.len() < len {
        buffer.resize(len, T::default());
    }
}
