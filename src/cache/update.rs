//! Changes to the local tier, made under its lock.
//!
//! The index is written before a file is published and after one is removed. A process that dies
//! in between leaves a shard's size too high, until that shard is next listed.

use std::fs::{self, File};
use std::io::{self, Write};
use std::time::SystemTime;

use zerocopy::{FromZeros, IntoBytes};

use super::folder::{Listed, present, space, stamp};
use super::frame::Frame;
use super::index::{Index, Lock, SHARDS, Summary};
use super::local::Local;
use super::{Event, Key, Usage};

/// How many files one write may list to rebuild a lost index.
const RECOUNT_STEP: usize = 4096;

/// How much one write frees beyond its own size, in a cache that is above its bound.
const SHRINK_STEP: u64 = 8 << 20;

/// A shard with this many entries is a fair sample of the cache, so that its oldest are among
/// the oldest of all. It loses one in so many at a time, which pays for listing it.
const SAMPLE: usize = 32;

pub(super) struct Update<'a> {
    local: &'a Local,
    lock: Lock,
    index: Index,
}

impl<'a> Update<'a> {
    pub fn new(local: &'a Local, lock: Lock) -> Self {
        let index = Index::read(&lock.0).unwrap_or_else(|| {
            local.tally.add(Event::IndexRebuilt);
            Index::new_zeroed()
        });
        // It is there only if its writer died.
        _ = fs::remove_file(local.folder.incoming());
        Self { local, lock, index }
    }

    pub fn remember(&mut self, max_size: u64) {
        self.index.max_size.set(max_size);
    }

    pub fn reset_counts(&mut self) {
        self.move_counts();
        self.index.counts.zero();
    }

    pub fn save(&mut self) -> io::Result<()> {
        self.move_counts();
        self.index.write(&self.lock.0)
    }

    fn move_counts(&mut self) {
        for (count, &event) in self.index.counts.iter_mut().zip(Event::ALL) {
            count.set(count.get().saturating_add(self.local.tally.take(event)));
        }
    }

    /// Makes room for an entry, and publishes it in place of any with its key.
    pub fn store(&mut self, frame: &Frame, irm: &[u8]) -> io::Result<()> {
        let (key, needed) = (frame.key(), space(frame.entry_size()));
        let room = room_beside(frame, self.local.max_size(&self.index))?;
        self.recount()?;
        let path = self.local.folder.entry(&key);
        let replaced = self.space_of(&key)?;
        let step = self.index.bytes().saturating_sub(needed + SHRINK_STEP);
        self.shrink(
            room.max(step).saturating_add(replaced),
            &mut Usage::default(),
        )?;
        if replaced > 0 && self.space_of(&key)? == 0 {
            // The entry that was to give way has been evicted, so its space was counted twice.
            return self.store(frame, irm);
        }

        let (now, shard) = (SystemTime::now(), usize::from(key.0[0]));
        let incoming = self.local.folder.incoming();
        let mut file = File::create_new(&incoming)?;
        file.write_all(frame.as_bytes())?;
        file.write_all(irm)?;
        file.set_modified(now)?;
        drop(file);

        let summary = &mut self.index.shards[shard];
        summary
            .bytes
            .set(summary.bytes.get().saturating_add(needed));
        summary.oldest.set(summary.oldest.get().min(stamp(now)));
        self.save()?;
        if present(fs::rename(&incoming, &path))?.is_none() {
            fs::create_dir(self.local.folder.shard(shard))?;
            fs::rename(&incoming, &path)?;
        }
        self.deduct(&key, replaced);
        self.local.tally.add(Event::Stored);
        Ok(())
    }

    pub fn remove(&mut self, key: &Key) -> io::Result<()> {
        let freed = self.space_of(key)?;
        present(fs::remove_file(self.local.folder.entry(key)))?;
        self.deduct(key, freed);
        Ok(())
    }

    /// Evicts a shard's entries that were last used at `cutoff` or before.
    pub fn sweep(&mut self, shard: usize, cutoff: u64, removed: &mut Usage) -> io::Result<()> {
        let entries = self.list(shard)?;
        let count = entries.partition_point(|entry| entry.used <= cutoff);
        self.evict(shard, &entries, count, removed)
    }

    /// Evicts the least recently used entries until the rest take at most `target` bytes.
    pub fn shrink(&mut self, target: u64, removed: &mut Usage) -> io::Result<()> {
        while self.index.bytes() > target
            && let Some((shard, rival)) = self.index.oldest_shard()
        {
            let entries = self.list(shard)?;
            let total = self.index.bytes();
            let excess = total.saturating_sub(target);
            let count = if excess == 0 {
                0
            } else if entries.len() < SAMPLE {
                usize::from(entries.first().is_some_and(|first| first.used <= rival))
            } else {
                let share = entries.len() as u128 * u128::from(excess) / u128::from(total);
                (share as usize).max(entries.len() / SAMPLE)
            };
            self.evict(shard, &entries, count, removed)?;
        }
        Ok(())
    }

    /// Lists some of the shards of which the index knows nothing.
    fn recount(&mut self) -> io::Result<()> {
        let mut listed = 0;
        for shard in 0..SHARDS {
            if self.index.shards[shard].oldest == 0 && listed < RECOUNT_STEP {
                listed += self.list(shard)?.len();
            }
        }
        Ok(())
    }

    /// Lists a shard, and corrects its summary.
    fn list(&mut self, shard: usize) -> io::Result<Vec<Listed>> {
        let entries = self.local.folder.list(shard)?;
        self.index.shards[shard] = summary(&entries);
        Ok(entries)
    }

    /// Removes the first `count` of all the `entries` of a shard.
    fn evict(
        &mut self,
        shard: usize,
        entries: &[Listed],
        count: usize,
        removed: &mut Usage,
    ) -> io::Result<()> {
        let (old, kept) = entries.split_at(count);
        for entry in old {
            present(fs::remove_file(&entry.path))?;
            removed.add(entry.space);
            self.local.tally.add(Event::Evicted);
        }
        if kept.is_empty() && count > 0 {
            // This fails, as it should, if someone else's file is in it.
            _ = fs::remove_dir(self.local.folder.shard(shard));
        }
        self.index.shards[shard] = summary(kept);
        Ok(())
    }

    fn space_of(&self, key: &Key) -> io::Result<u64> {
        let metadata = present(fs::symlink_metadata(self.local.folder.entry(key)))?;
        Ok(metadata.map_or(0, |metadata| space(metadata.len())))
    }

    fn deduct(&mut self, key: &Key, freed: u64) {
        let bytes = &mut self.index.shards[usize::from(key.0[0])].bytes;
        bytes.set(bytes.get().saturating_sub(freed));
    }
}

/// The space that an entry leaves in a cache of `max_size` bytes, if it fits.
pub(super) fn room_beside(frame: &Frame, max_size: u64) -> io::Result<u64> {
    let needed = space(frame.entry_size());
    max_size.checked_sub(needed).ok_or_else(|| {
        let message =
            format!("an entry of {needed} bytes exceeds the cache's max-size of {max_size} bytes");
        io::Error::new(io::ErrorKind::FileTooLarge, message)
    })
}

fn summary(entries: &[Listed]) -> Summary {
    let sizes = entries.iter().map(|entry| entry.space);
    Summary {
        bytes: sizes.fold(0, u64::saturating_add).into(),
        oldest: entries.first().map_or(u64::MAX, |first| first.used).into(),
    }
}
