//! What the cache counts.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// Something that the cache counts. Each lookup is one kind of hit or one kind of miss.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Event {
    /// A hit on the local disk.
    LocalHit,
    /// A hit in the remote store.
    RemoteHit,
    /// A miss: there was no such entry.
    Absent,
    /// A miss: the local entry was damaged, and was removed.
    Damaged,
    /// A miss: the system refused to read the local entry.
    Unreadable,
    /// A miss: the entry needs a later release, another feature or higher limits.
    Unsupported,
    /// A miss: the remote object was damaged.
    RemoteDamaged,
    /// A miss: the remote store was down, slow, wrongly set up, or refused.
    RemoteUnavailable,
    /// An entry was written to the local disk.
    Stored,
    /// An entry was not written: the disk was full or read-only, or the entry too large.
    StoreFailed,
    /// An entry was sent to the remote store.
    Uploaded,
    /// An entry could not be sent to the remote store.
    UploadFailed,
    /// An entry was removed to make room.
    Evicted,
    /// An entry turned out damaged after its hit, while it was read, and was removed.
    DamagedLater,
    /// The cache's record of its size was damaged, and was rebuilt.
    IndexRebuilt,
}

impl Event {
    /// Every event, in the order of their counts on disk.
    pub const ALL: &[Self] = &[
        Self::LocalHit,
        Self::RemoteHit,
        Self::Absent,
        Self::Damaged,
        Self::Unreadable,
        Self::Unsupported,
        Self::RemoteDamaged,
        Self::RemoteUnavailable,
        Self::Stored,
        Self::StoreFailed,
        Self::Uploaded,
        Self::UploadFailed,
        Self::Evicted,
        Self::DamagedLater,
        Self::IndexRebuilt,
    ];

    /// The name by which the command knows it.
    pub fn name(self) -> &'static str {
        match self {
            Self::LocalHit => "local",
            Self::RemoteHit => "remote",
            Self::Absent => "absent",
            Self::Damaged => "damaged",
            Self::Unreadable => "unreadable",
            Self::Unsupported => "unsupported",
            Self::RemoteDamaged => "remote_damaged",
            Self::RemoteUnavailable => "remote_unavailable",
            Self::Stored => "stored",
            Self::StoreFailed => "store_failed",
            Self::Uploaded => "uploaded",
            Self::UploadFailed => "upload_failed",
            Self::Evicted => "evicted",
            Self::DamagedLater => "damaged_later",
            Self::IndexRebuilt => "index_rebuilt",
        }
    }

    /// Whether it is a kind of hit.
    pub fn is_hit(self) -> bool {
        matches!(self, Self::LocalHit | Self::RemoteHit)
    }

    /// Whether it is the cause of a miss.
    pub fn is_miss(self) -> bool {
        (Self::Absent as usize..=Self::RemoteUnavailable as usize).contains(&(self as usize))
    }
}

/// A number of entries and the disk space that they take.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Usage {
    /// How many entries.
    pub entries: u64,
    /// Their sizes, each rounded up to whole blocks of 4 KiB.
    pub bytes: u64,
}

impl Usage {
    pub(super) fn add(&mut self, bytes: u64) {
        self.entries += 1;
        self.bytes = self.bytes.saturating_add(bytes);
    }
}

/// What a cache holds, and what all processes have done with it since it was last cleared.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Stats {
    /// What it holds.
    pub usage: Usage,
    /// The bound on [`Usage::bytes`].
    pub max_size: u64,
    /// Why the remote store is not being asked, if it is not.
    pub remote_problem: Option<String>,
    pub(super) counts: [u64; Event::ALL.len()],
}

impl Stats {
    /// How often `event` happened.
    pub fn count(&self, event: Event) -> u64 {
        self.counts[event as usize]
    }

    /// The lookups that found a module.
    pub fn hits(&self) -> u64 {
        self.sum(Event::is_hit)
    }

    /// The lookups that found none.
    pub fn misses(&self) -> u64 {
        self.sum(Event::is_miss)
    }

    fn sum(&self, wanted: fn(Event) -> bool) -> u64 {
        let events = Event::ALL.iter().filter(|&&event| wanted(event));
        events.fold(0, |sum, &event| sum.saturating_add(self.count(event)))
    }
}

/// The counts of this process that are not on disk yet.
#[derive(Debug, Default)]
pub(super) struct Tally([AtomicU64; Event::ALL.len()]);

impl Tally {
    pub fn add(&self, event: Event) {
        self.0[event as usize].fetch_add(1, Relaxed);
    }

    pub fn get(&self, event: Event) -> u64 {
        self.0[event as usize].load(Relaxed)
    }

    pub fn take(&self, event: Event) -> u64 {
        self.0[event as usize].swap(0, Relaxed)
    }
}
