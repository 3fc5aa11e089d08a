//! Variable-length numbers, and a cursor that reads them.

use crate::{Error, Result};

/// Appends `value` in LEB128.
#[inline]
pub(crate) fn put_varint(out: &mut Vec<u8>, value: impl Into<u64>) {
    let mut value = value.into();
    while value >= 0x80 {
        out.push(value as u8 | 0x80);
        value >>= 7;
    }
    out.push(value as u8);
}

/// Appends `bytes` after their length.
pub(crate) fn put_bytes(out: &mut Vec<u8>, bytes: &[u8]) {
    put_varint(out, bytes.len() as u64);
    out.extend_from_slice(bytes);
}

/// Maps the wrapped differences 0, -1, 1, -2, ... to 0, 1, 2, 3, ...
#[inline]
pub(crate) fn zigzag(difference: u32) -> u32 {
    difference << 1 ^ (difference as i32 >> 31) as u32
}

/// The inverse of [`zigzag`].
#[inline]
pub(crate) fn unzigzag(code: u32) -> u32 {
    code >> 1 ^ (code & 1).wrapping_neg()
}

/// Reads from the front of a slice. Its errors carry no offset; the caller knows the place.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cursor<'a>(pub &'a [u8]);

impl<'a> Cursor<'a> {
    #[inline]
    pub fn take(&mut self, len: usize) -> Result<&'a [u8]> {
        self.0.split_off(..len).ok_or_else(ends_early)
    }

    #[inline]
    pub fn byte(&mut self) -> Result<u8> {
        self.0.split_off_first().copied().ok_or_else(ends_early)
    }

    #[inline]
    pub fn fixed_u32(&mut self) -> Result<u32> {
        let (bytes, rest) = self.0.split_first_chunk().ok_or_else(ends_early)?;
        self.0 = rest;
        Ok(u32::from_le_bytes(*bytes))
    }

    #[inline(always)]
    pub fn varint64(&mut self) -> Result<u64> {
        let (value, rest) = match *self.0 {
            [only @ ..0x80, ref rest @ ..] => (only.into(), rest),
            [low, high @ ..0x80, ref rest @ ..] => {
                (u64::from(low & 0x7f) | u64::from(high) << 7, rest)
            }
            _ => self.long_varint()?,
        };
        self.0 = rest;
        Ok(value)
    }

    /// By value, so that a cursor in a hot loop can stay in registers.
    fn long_varint(mut self) -> Result<(u64, &'a [u8])> {
        let mut value = 0;
        for shift in (0..64).step_by(7) {
            let byte = self.byte()?;
            value |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 && (shift < 63 || byte < 2) {
                return Ok((value, self.0));
            }
        }
        Err(too_large())
    }

    #[inline(always)]
    pub fn varint(&mut self) -> Result<u32> {
        u32::try_from(self.varint64()?).map_err(|_| too_large())
    }

    /// Bytes that follow their length.
    pub fn bytes(&mut self) -> Result<&'a [u8]> {
        let len = self.varint()?;
        self.take(len as usize)
    }

    /// UTF-8 that follows its length.
    pub fn text(&mut self) -> Result<&'a str> {
        str::from_utf8(self.bytes()?).map_err(|_| Error::malformed("a name is not UTF-8"))
    }

    /// Fails if anything is left.
    #[inline]
    pub fn finish(self) -> Result<()> {
        match self.0.len() {
            0 => Ok(()),
            left => Err(Error::malformed(format!("{left} bytes are left over"))),
        }
    }
}

#[cold]
pub(crate) fn ends_early() -> Error {
    Error::malformed("the data ends early")
}

#[cold]
pub(crate) fn too_large() -> Error {
    Error::malformed("a number is too large")
}
