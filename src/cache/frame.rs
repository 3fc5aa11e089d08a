//! The bytes of an entry, on disk and in the remote store, as `spec/cache.md` defines them.

use zerocopy::little_endian::U32;
use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout, Unaligned};

use super::Key;
use crate::format::checksum;
use crate::format::header::VERSION;
use crate::{Error, ErrorKind, Result};

/// The folder that holds this version's entries. Other versions have their own.
pub(super) const FOLDER: &str = "irpack-v1";
const _: () = assert!(VERSION[0] == 1, "a new format needs a new cache folder");

const MAGIC: [u8; 4] = *b"IRPC";

/// How much of the module the frame's own checksum covers. That ties a module which is read
/// lazily to its key, since a module starts with the checksums of its pages.
const LEAD: usize = 4096;

/// The format in which a module was handed to the cache.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Given {
    Irm = 0,
    /// Its dialect's own, which exporting gives back.
    Foreign = 1,
}

/// What precedes the `.irm` file in an entry.
#[derive(Clone, Copy, Debug, FromBytes, IntoBytes, Immutable, KnownLayout, Unaligned)]
#[repr(C)]
pub(super) struct Frame {
    magic: [u8; 4],
    /// Covers the fields below and the module's lead.
    checksum: U32,
    key: [u8; 32],
    given: U32,
    len: U32,
    /// Covers the module after its lead.
    rest_checksum: U32,
}

impl Frame {
    pub const SIZE: usize = size_of::<Self>();
    /// How much of an entry [`Self::read`] needs.
    pub const START: usize = Self::SIZE + LEAD;

    pub fn new(key: &Key, given: Given, irm: &[u8]) -> Result<Self> {
        let too_large = |_| Error::new(ErrorKind::Limit, "the module exceeds the limit of 4 GiB");
        let mut frame = Self {
            magic: MAGIC,
            checksum: U32::ZERO,
            key: key.0,
            given: U32::new(given as u32),
            len: U32::new(irm.len().try_into().map_err(too_large)?),
            rest_checksum: checksum([split(irm).1]).into(),
        };
        frame.checksum = frame.own_checksum(irm).into();
        Ok(frame)
    }

    /// Checks the `start` of an entry that should be that of `key`.
    pub fn read(key: &Key, start: &[u8]) -> Result<Self> {
        let (frame, irm) = Self::read_from_prefix(start).map_err(|_| damaged("it is cut short"))?;
        if frame.magic != MAGIC || frame.checksum != frame.own_checksum(irm) {
            return Err(damaged("the checksum does not match"));
        }
        if frame.key != key.0 {
            return Err(damaged("it belongs to another key"));
        }
        Ok(frame)
    }

    /// Checks what [`Self::read`] did not.
    pub fn check_rest(&self, irm: &[u8]) -> Result<()> {
        self.check_size((Self::SIZE + irm.len()) as u64)?;
        if self.rest_checksum != checksum([split(irm).1]) {
            return Err(damaged("the checksum does not match"));
        }
        Ok(())
    }

    /// Checks the size of the whole entry.
    pub fn check_size(&self, size: u64) -> Result<()> {
        if size != self.entry_size() {
            return Err(damaged("it does not have the size that it declares"));
        }
        Ok(())
    }

    pub fn entry_size(&self) -> u64 {
        Self::SIZE as u64 + u64::from(self.len.get())
    }

    pub fn key(&self) -> Key {
        Key(self.key)
    }

    pub fn is_foreign(&self) -> bool {
        self.given == Given::Foreign as u32
    }

    fn own_checksum(&self, irm: &[u8]) -> u32 {
        let fields = &self.as_bytes()[std::mem::offset_of!(Self, key)..];
        checksum([fields, split(irm).0])
    }
}

/// A module's lead, and the rest.
fn split(irm: &[u8]) -> (&[u8], &[u8]) {
    irm.split_at(irm.len().min(LEAD))
}

#[cold]
fn damaged(why: &str) -> Error {
    Error::new(ErrorKind::Checksum, format!("the entry is damaged: {why}"))
}
