//! Holds the work of one call against the limits.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::{Error, ErrorKind, Limits, Result};

/// The bytes that one call may decode and produce. A pack as a whole is bound only by how far it
/// expands, so that it may be of any size.
#[derive(Debug)]
pub(super) struct Budget {
    pub limits: Limits,
    stored: u64,
    allowed: u64,
    spent: AtomicU64,
}

impl Budget {
    pub fn new(stored: u64, limits: &Limits) -> Self {
        let grown = stored.saturating_mul(limits.max_expansion.into());
        Self {
            limits: *limits,
            stored,
            allowed: grown.saturating_add(limits.free_bytes),
            spent: AtomicU64::new(0),
        }
    }

    pub fn spend(&self, bytes: u64) -> Result<()> {
        (self.spent).update(Relaxed, Relaxed, |spent| spent.saturating_add(bytes));
        self.check()
    }

    /// Fails if more was asked for than is allowed.
    pub fn check(&self) -> Result<()> {
        if self.spent.load(Relaxed) > self.allowed {
            let (stored, allowed) = (self.stored, self.allowed);
            let message =
                format!("{stored} bytes would decode to more than the limit of {allowed}");
            return Err(Error::new(ErrorKind::Limit, message));
        }
        Ok(())
    }
}
