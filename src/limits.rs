//! The limits on what an input may ask for. Bounds that are rules of a format stand with it.

use crate::{Error, ErrorKind, Result};

/// Bounds on the work that an input can cause. Each is checked before memory is set aside.
///
/// The defaults lie far above real use: Slang's core module has 430,000 instructions in 39 MB.
///
/// ```
/// let mut limits = irpack::Limits::default();
/// limits.max_instructions = 100_000;
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// The most instructions in one module.
    pub max_instructions: u32,
    /// The most bytes that one module may take once decoded.
    pub max_bytes: u64,
    /// How many times its stored size an input may grow, beyond [`Self::free_bytes`].
    pub max_expansion: u32,
    /// The decoded size that any input may reach, however small it is.
    pub free_bytes: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            max_instructions: 1 << 27,
            max_bytes: u32::MAX as u64,
            max_expansion: 1024,
            free_bytes: 8 << 20,
        }
    }
}

impl Limits {
    /// Refuses a module of `count` instructions if that is too many.
    pub(crate) fn check_instructions(&self, count: u64) -> Result<()> {
        let max = self.max_instructions;
        if count > u64::from(max) {
            let message = format!("{count} instructions exceed the limit of {max}");
            return Err(Error::new(ErrorKind::Limit, message));
        }
        Ok(())
    }

    /// Refuses to read an input of `len` bytes whole if that is too many.
    pub(crate) fn check_input(&self, len: u64) -> Result<()> {
        let max = self.max_bytes;
        if len > max {
            let message = format!("the input exceeds the limit of {max} bytes");
            return Err(Error::new(ErrorKind::Limit, message));
        }
        Ok(())
    }

    /// The smallest input that may decode to `decoded` bytes, if any may.
    pub(crate) fn least_stored(&self, decoded: u64) -> Option<u64> {
        let grown = decoded.saturating_sub(self.free_bytes);
        (decoded <= self.max_bytes).then(|| grown.div_ceil(self.max_expansion.max(1).into()))
    }

    /// Refuses to turn `stored` bytes of input into `decoded` bytes if that is too many.
    pub(crate) fn check_size(&self, stored: u64, decoded: u64) -> Result<()> {
        let grown = stored.saturating_mul(self.max_expansion.into());
        let max = grown.saturating_add(self.free_bytes).min(self.max_bytes);
        if decoded > max {
            let message = format!(
                "{stored} bytes would decode to {decoded}, which exceeds the limit of {max}"
            );
            return Err(Error::new(ErrorKind::Limit, message));
        }
        Ok(())
    }
}
