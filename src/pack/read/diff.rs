//! Compares two packs by entry.

use super::Pack;
use crate::Result;
use crate::pack::{Entry, EntryKind, content, name};

/// The entries in which two packs differ. Each list is sorted by name.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diff {
    /// The entries that only the old pack has.
    pub removed: Vec<Entry>,
    /// The entries that only the new pack has.
    pub added: Vec<Entry>,
    /// The old and the new entry of each name whose bytes or executable bit differ.
    pub changed: Vec<[Entry; 2]>,
    /// The number of entries that are the same in both.
    pub unchanged: u64,
}

impl Diff {
    /// Whether the packs unpack to the same files.
    pub fn is_empty(&self) -> bool {
        self.removed.is_empty() && self.added.is_empty() && self.changed.is_empty()
    }
}

/// Compares the files of two packs byte for byte, whatever their codecs and levels.
///
/// To see whether a changed module is still the same program, give [`Pack::module`] of each side
/// to `irpack::compare`.
pub fn diff(old: &Pack<'_>, new: &Pack<'_>) -> Result<Diff> {
    let (old, mut new) = (digests(old)?, digests(new)?.into_iter().peekable());
    let mut diff = Diff::default();
    for (before, digest) in old {
        while let Some((added, _)) = new.next_if(|(entry, _)| entry.name < before.name) {
            diff.added.push(added);
        }
        match new.next_if(|(entry, _)| entry.name == before.name) {
            Some((_, other)) if other == digest => diff.unchanged += 1,
            Some((after, _)) => diff.changed.push([before, after]),
            None => diff.removed.push(before),
        }
    }
    diff.added.extend(new.map(|(entry, _)| entry));
    Ok(diff)
}

/// Each entry, with a hash of all that unpacking makes of it.
fn digests(pack: &Pack<'_>) -> Result<Vec<(Entry, blake3::Hash)>> {
    let swept = pack.sweep(&[], content::restore, &|_| {}, |entry, fill| {
        let mut hasher = blake3::Hasher::new();
        let is_folder = entry.kind() == EntryKind::Folder;
        hasher.update(&[is_folder.into(), entry.is_executable().into()]);
        fill(&mut hasher)?;
        Ok(hasher.finalize())
    })?;
    if let Some(gap) = swept.gaps.into_iter().next() {
        return Err(pack.locate(gap.error));
    }
    let checked = swept.entries.into_iter().map(|(entry, hash)| {
        let hash = hash.map_err(|error| pack.locate(name::blame(&entry.name)(error)))?;
        Ok((entry, hash))
    });
    checked.collect()
}
