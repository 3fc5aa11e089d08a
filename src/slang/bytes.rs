//! A checked cursor over bytes, and the variable-length numbers of the attachments.

use crate::format::bytes;
use crate::{Error, Result};

/// Reads bytes that lie at a known offset, and says where they ran out.
#[derive(Clone, Debug, Default)]
pub(super) struct Cursor<'a> {
    rest: &'a [u8],
    end: usize,
}

impl<'a> Cursor<'a> {
    /// A cursor over `bytes`, the first of which is at `offset`.
    pub fn new(bytes: &'a [u8], offset: usize) -> Self {
        let end = offset + bytes.len();
        Self { rest: bytes, end }
    }

    pub fn offset(&self) -> usize {
        self.end - self.rest.len()
    }

    pub fn rest(&self) -> &'a [u8] {
        self.rest
    }

    pub fn is_empty(&self) -> bool {
        self.rest.is_empty()
    }

    #[inline]
    pub fn take(&mut self, len: usize) -> Result<&'a [u8]> {
        let taken = self.rest.split_off(..len);
        taken.ok_or_else(|| self.short(len))
    }

    #[inline]
    pub fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        let (first, rest) = self.rest.split_first_chunk().ok_or_else(|| self.short(N))?;
        self.rest = rest;
        Ok(*first)
    }

    #[inline]
    pub fn u8(&mut self) -> Result<u8> {
        self.array().map(u8::from_le_bytes)
    }

    #[inline]
    pub fn u32(&mut self) -> Result<u32> {
        self.array().map(u32::from_le_bytes)
    }

    #[inline]
    pub fn u64(&mut self) -> Result<u64> {
        self.array().map(u64::from_le_bytes)
    }

    /// An unsigned LEB128 number.
    #[inline(always)]
    pub fn number(&mut self) -> Result<u64> {
        let mut input = bytes::Cursor(self.rest);
        let number = input
            .varint64()
            .map_err(|error| error.at(self.offset() as u64))?;
        self.rest = input.0;
        Ok(number)
    }

    /// A number that counts or indexes something in memory.
    #[inline]
    pub fn size(&mut self) -> Result<usize> {
        Ok(usize::try_from(self.number()?).unwrap_or(usize::MAX))
    }

    /// A length, and that many bytes.
    pub fn counted(&mut self) -> Result<&'a [u8]> {
        let len = self.size()?;
        self.take(len)
    }

    #[cold]
    fn short(&self, len: usize) -> Error {
        let message = format!("{len} bytes are needed, but {} are left", self.rest.len());
        malformed(self.offset(), message)
    }
}

/// The writing side of [`Cursor`].
pub(super) trait Put {
    fn u32(&mut self, value: u32);
    fn u64(&mut self, value: u64);
    fn number(&mut self, value: u64);
    fn counted(&mut self, bytes: &[u8]);
    /// Overwrites a word that was written before.
    fn set_u32(&mut self, offset: usize, value: u32);
}

impl Put for Vec<u8> {
    #[inline]
    fn u32(&mut self, value: u32) {
        self.extend_from_slice(&value.to_le_bytes());
    }

    #[inline]
    fn u64(&mut self, value: u64) {
        self.extend_from_slice(&value.to_le_bytes());
    }

    #[inline]
    fn number(&mut self, value: u64) {
        bytes::put_varint(self, value);
    }

    fn counted(&mut self, bytes: &[u8]) {
        bytes::put_bytes(self, bytes);
    }

    #[inline]
    fn set_u32(&mut self, offset: usize, value: u32) {
        self[offset..offset + 4].copy_from_slice(&value.to_le_bytes());
    }
}

/// The wrapping step from `from` to `to`, as a number that is small in either direction.
#[inline]
pub(super) fn step(from: u32, to: u32) -> u64 {
    bytes::zigzag(to.wrapping_sub(from)).into()
}

/// The inverse of [`step`].
#[inline]
pub(super) fn follow(from: u32, step: u64) -> u32 {
    from.wrapping_add(bytes::unzigzag(step as u32))
}

#[cold]
pub(super) fn malformed(offset: usize, message: impl Into<String>) -> Error {
    Error::malformed(message.into()).at(offset as u64)
}
