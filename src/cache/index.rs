//! The one file that writers share: it is their lock, and sums up each shard of entries.
//!
//! Lookups never open it, and all but its counts can be worked out again from the entries.

use std::fs::{File, TryLockError};
use std::io::{self, Seek, Write};
use std::path::Path;
use std::time::{Duration, Instant};

use positioned_io::ReadAt;
use zerocopy::little_endian::{U32, U64};
use zerocopy::{FromBytes, FromZeros, Immutable, IntoBytes};

use crate::format::checksum;

/// The number of shards. A key's first byte names its own.
pub(super) const SHARDS: usize = 256;

/// What is known of a shard. Zeros mean that it is yet to be counted.
#[derive(Clone, Copy, FromBytes, IntoBytes, Immutable)]
#[repr(C)]
pub(super) struct Summary {
    /// No less than its entries take.
    pub bytes: U64,
    /// No later than the last use of any of its entries.
    pub oldest: U64,
}

#[derive(FromBytes, IntoBytes, Immutable)]
#[repr(C)]
pub(super) struct Index {
    checksum: U32,
    /// The bound that was last asked for, or 0 for the default.
    pub max_size: U64,
    /// By event, with room for those of later releases.
    pub counts: [U64; 32],
    pub shards: [Summary; SHARDS],
}

impl Index {
    /// Reads the index, which is blank if the file is empty, and `None` if it is damaged.
    pub fn read(file: &File) -> Option<Self> {
        let mut index = Self::new_zeroed();
        let len = file.read_at(0, index.as_mut_bytes()).ok()?;
        (len == 0 || index.checksum == index.own_checksum()).then_some(index)
    }

    pub fn write(&mut self, mut file: &File) -> io::Result<()> {
        self.checksum = self.own_checksum().into();
        file.rewind()?;
        file.write_all(self.as_bytes())
    }

    pub fn bytes(&self) -> u64 {
        let sizes = self.shards.iter().map(|shard| shard.bytes.get());
        sizes.fold(0, u64::saturating_add)
    }

    /// The shard that may hold the entry which was used longest ago, and the time up to which
    /// no other shard has a rival.
    pub fn oldest_shard(&self) -> Option<(usize, u64)> {
        let filled = (0..SHARDS).filter(|&shard| self.shards[shard].bytes != 0);
        let oldest = |&shard: &usize| self.shards[shard].oldest.get();
        let first = filled.clone().min_by_key(oldest)?;
        let rival = filled.filter(|&shard| shard != first).min_by_key(oldest);
        Some((first, rival.as_ref().map_or(u64::MAX, oldest)))
    }

    fn own_checksum(&self) -> u32 {
        checksum([&self.as_bytes()[size_of::<U32>()..]])
    }
}

/// The index file, locked. The system unlocks it if the process dies.
pub(super) struct Lock(pub File);

impl Lock {
    /// Waits no longer than `patience`, since the holder may be stopped in a debugger.
    pub fn acquire(path: &Path, patience: Duration) -> io::Result<Self> {
        let mut options = File::options();
        let file = options.read(true).write(true).create(true).open(path)?;
        let start = Instant::now();
        loop {
            match file.try_lock() {
                Ok(()) => return Ok(Self(file)),
                Err(TryLockError::Error(error)) => return Err(error),
                Err(TryLockError::WouldBlock) if start.elapsed() >= patience => {
                    let message = "another process keeps the cache locked";
                    return Err(io::Error::new(io::ErrorKind::TimedOut, message));
                }
                Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_micros(200)),
            }
        }
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // Closing is not enough while a child that is being started shares the file.
        _ = self.0.unlock();
    }
}
