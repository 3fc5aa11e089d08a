//! The tier on the local disk: one file for each entry, last modified when it was last used.

use std::fs::{self, File, FileTimes};
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, SystemTime};

use zerocopy::FromZeros;

use super::folder::{Folder, present};
use super::frame::Frame;
use super::index::{Index, Lock, SHARDS};
use super::stats::Tally;
use super::update::{Update, room_beside};
use super::{Config, Entry, Event, Key, Origin, Stats, Usage};
use crate::{Error, ErrorKind, Limits, Result};

/// Most entries are no larger, and take one call to read.
const FIRST_READ: usize = 16 << 10;
const _: () = assert!(FIRST_READ >= Frame::START);

/// An entry up to this size is read and checked at once.
const READ_WHOLE: u64 = 256 << 10;

/// How long a writer waits for another.
const PATIENCE: Duration = Duration::from_secs(2);

/// How much of a large entry a lookup reads.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Reading {
    ByNeed,
    Whole,
}

#[derive(Debug)]
pub(super) struct Local {
    pub folder: Folder,
    pub tally: Tally,
    pub limits: Limits,
    max_size: Option<u64>,
    /// Whether the last wait for the lock was in vain, so that the next is not worth it.
    stuck: AtomicBool,
    /// Whether an entry alone has exceeded `max_size`.
    bound_refused: AtomicBool,
}

impl Local {
    pub fn new(dir: &Path, max_size: Option<u64>, limits: Limits) -> Self {
        Self {
            folder: Folder::new(dir),
            tally: Tally::default(),
            limits,
            max_size,
            stuck: AtomicBool::new(false),
            bound_refused: AtomicBool::new(false),
        }
    }

    /// The entry of `key`, or the cause of the miss. A hit takes no lock.
    pub fn get(self: &Arc<Self>, key: &Key, reading: Reading) -> Result<Entry, Event> {
        self.read(key, reading).map_err(|error| match error.kind() {
            ErrorKind::Io if error.io_kind() == Some(io::ErrorKind::NotFound) => Event::Absent,
            ErrorKind::Io => Event::Unreadable,
            ErrorKind::Unsupported | ErrorKind::Limit => Event::Unsupported,
            _ => {
                self.discard(key);
                Event::Damaged
            }
        })
    }

    fn read(self: &Arc<Self>, key: &Key, reading: Reading) -> Result<Entry> {
        let mut options = File::options();
        // GENERIC_READ, and FILE_WRITE_ATTRIBUTES to set the time.
        #[cfg(windows)]
        std::os::windows::fs::OpenOptionsExt::access_mode(&mut options, 0x8000_0100);
        let mut file = options.read(true).open(self.folder.entry(key))?;
        let mut start = [0; FIRST_READ];
        let len = file.read(&mut start)?;
        let frame = Frame::read(key, &start[..len])?;
        // A read-only cache serves hits all the same.
        // With its time of access ahead, reading the file does not write its inode a second time.
        let now = SystemTime::now();
        _ = file.set_times(
            FileTimes::new()
                .set_modified(now)
                .set_accessed(now + Duration::from_secs(1)),
        );

        let size = frame.entry_size();
        if size > READ_WHOLE {
            frame.check_size(file.metadata()?.len())?;
            if reading == Reading::ByNeed {
                return Entry::lazy(frame, file, Arc::clone(self));
            }
            self.limits.check_input(size - Frame::SIZE as u64)?;
        }
        let mut irm = Vec::with_capacity(size as usize);
        irm.extend_from_slice(&start[Frame::SIZE..len]);
        file.take(size.saturating_sub(len as u64))
            .read_to_end(&mut irm)?;
        frame.check_rest(&irm)?;
        Entry::new(frame, irm, Origin::Local, &self.limits)
    }

    pub fn put(&self, frame: &Frame, irm: &[u8]) -> Result<()> {
        // A bound that not even this entry fits is likely a slip, which the folder must not remember.
        let fits = self
            .max_size
            .map_or(Ok(0), |max_size| room_beside(frame, max_size));
        let stored = match fits {
            Ok(_) => self.update(|update| update.store(frame, irm)),
            Err(error) => {
                self.bound_refused.store(true, Relaxed);
                Err(self.name(error))
            }
        };
        if stored.is_err() {
            self.tally.add(Event::StoreFailed);
            self.discard(&frame.key());
        }
        stored
    }

    /// Removes an entry that must not be served again, if the folder allows it.
    pub fn discard(&self, key: &Key) {
        if self.update(|update| update.remove(key)).is_err() {
            _ = fs::remove_file(self.folder.entry(key));
        }
    }

    /// Removes the least recently used entries until the rest take at most `target` bytes.
    ///
    /// It holds the lock for one shard at a time, so that builds go on meanwhile.
    pub fn trim(&self, target: Option<u64>) -> Result<Usage> {
        let mut removed = Usage::default();
        if !self.folder.path().exists() {
            return Ok(removed);
        }
        let target = target.unwrap_or_else(|| self.max_size(&self.peek()));
        let mut entries = Vec::new();
        self.each_entry(|used, space| entries.push((used, space)))?;
        entries.sort_unstable();
        let mut kept = 0u64;
        let newest_to_go = entries.iter().rev().find(|(_, space)| {
            kept = kept.saturating_add(*space);
            kept > target
        });
        let cutoff = newest_to_go.map_or(0, |&(used, _)| used);
        for shard in 0..SHARDS {
            self.update(|update| update.sweep(shard, cutoff, &mut removed))?;
        }
        // Other processes may have added more.
        self.update(|update| update.shrink(target, &mut removed))?;
        Ok(removed)
    }

    pub fn clear(&self) -> Result<Usage> {
        let removed = self.trim(Some(0))?;
        if self.folder.path().exists() {
            self.update(|update| {
                update.reset_counts();
                Ok(())
            })?;
        }
        Ok(removed)
    }

    pub fn stats(&self) -> Result<Stats> {
        let mut usage = Usage::default();
        self.each_entry(|_, space| usage.add(space))?;
        let index = self.peek();
        let count = |at: usize| index.counts[at].get();
        Ok(Stats {
            usage,
            max_size: self.max_size(&index),
            remote_problem: None,
            counts: std::array::from_fn(|at| {
                count(at).saturating_add(self.tally.get(Event::ALL[at]))
            }),
        })
    }

    /// The bound that this process was given, or else the one that the folder remembers.
    pub fn max_size(&self, index: &Index) -> u64 {
        let remembered = Some(index.max_size.get()).filter(|&size| size > 0);
        let max_size = self.max_size.or(remembered);
        max_size.unwrap_or(Config::DEFAULT_MAX_SIZE)
    }

    /// Tells when each entry was used and what space it takes.
    fn each_entry(&self, mut visit: impl FnMut(u64, u64)) -> Result<()> {
        for shard in 0..SHARDS {
            for entry in self.folder.list(shard).map_err(|error| self.name(error))? {
                visit(entry.used, entry.space);
            }
        }
        Ok(())
    }

    /// The index, without its lock. A read that meets a write is tried again.
    fn peek(&self) -> Index {
        let file = File::open(self.folder.index()).ok();
        let index = file.and_then(|file| (0..3).find_map(|_| Index::read(&file)));
        index.unwrap_or_else(Index::new_zeroed)
    }

    /// Makes a change under the lock.
    fn update(&self, change: impl FnOnce(&mut Update<'_>) -> io::Result<()>) -> Result<()> {
        let mut update = Update::new(self, self.lock().map_err(|error| self.name(error))?);
        if let Some(max_size) = self.max_size.filter(|_| !self.bound_refused.load(Relaxed)) {
            update.remember(max_size);
        }
        let changed = change(&mut update);
        // Each change leaves the index on disk safe, so a full disk need not stop a clean-up.
        _ = update.save();
        changed.map_err(|error| self.name(error))
    }

    fn lock(&self) -> io::Result<Lock> {
        let stuck = self.stuck.load(Relaxed);
        let patience = if stuck { Duration::ZERO } else { PATIENCE };
        let acquire = || Lock::acquire(&self.folder.index(), patience);
        let lock = present(acquire()).transpose();
        let lock = lock.unwrap_or_else(|| self.folder.create().and_then(|()| acquire()));
        self.stuck.store(lock.is_err(), Relaxed);
        lock
    }

    fn name(&self, error: io::Error) -> Error {
        Error::from(error).in_file(self.folder.path())
    }
}

impl Drop for Local {
    fn drop(&mut self) {
        // Any update adds this process's counts to those on disk.
        if Event::ALL.iter().any(|&event| self.tally.get(event) > 0) {
            _ = self.update(|_| Ok(()));
        }
    }
}
