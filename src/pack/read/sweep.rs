//! Decodes many entries on all cores, each block once, and goes on past damage.

use std::io::{self, Write};

use rayon::prelude::*;

use super::index::{self, Gap, Listing};
use super::{Pack, not_found};
use crate::pack::budget::Budget;
use crate::pack::content::{self, Restore};
use crate::pack::progress::{Callback, Meter};
use crate::pack::{Entry, EntryKind, Progress, Stage, name};
use crate::{Error, Result};

/// What came of reading many entries.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
#[must_use = "entries may have been lost"]
pub struct Outcome {
    /// The number of files that came out whole.
    pub files: u64,
    /// Their summed size.
    pub bytes: u64,
    /// What did not come out, sorted by name.
    pub lost: Vec<Lost>,
}

/// An entry that could not be read or written.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Lost {
    /// Its name. If a page of the index is damaged, only the first of its names is known, and the
    /// error tells the range.
    pub name: Vec<u8>,
    /// The cause, with the entry's name in its message.
    pub error: Error,
}

/// Writes the file of an entry.
pub(super) type Fill<'a> = &'a dyn Fn(&mut dyn Write) -> Result<()>;

/// What became of each entry, sorted by name.
pub(super) struct Swept<T> {
    pub entries: Vec<(Entry, Result<T>)>,
    pub gaps: Vec<Gap>,
}

impl Pack<'_> {
    /// Decodes every entry, and checks every byte of the pack and of the modules in it.
    ///
    /// If all is sound, the result is `Ok` and nothing is [lost](Outcome::lost). A module that was
    /// damaged before it was packed counts as lost here, though it unpacks as it was.
    pub fn verify(&self, progress: impl Fn(Progress) + Sync) -> Result<Outcome> {
        let swept = self.sweep(&[], content::verify, &progress, |_, fill| {
            fill(&mut io::sink())
        })?;
        let outcome = self.tally(swept);
        if outcome.lost.is_empty() {
            self.check_framing().map_err(|error| self.locate(error))?;
        }
        Ok(outcome)
    }

    /// Hands every file to `visit`, on all cores and in no particular order.
    ///
    /// Each block is decoded once, so this is far quicker than reading every name. A file that is
    /// damaged, or for which `visit` fails, is [lost](Outcome::lost).
    pub fn read_all(
        &self,
        visit: impl Fn(&Entry, Vec<u8>) -> Result<()> + Sync,
    ) -> Result<Outcome> {
        let limits = self.file.budget().limits;
        let swept = self.sweep(&[], content::restore, &|_| {}, |entry, fill| {
            if entry.kind() == EntryKind::Folder {
                return Ok(());
            }
            limits.check_input(entry.size())?;
            let mut file = Vec::new();
            fill(&mut file)?;
            visit(entry, file)
        })?;
        Ok(self.tally(swept))
    }

    /// Calls `visit` for the entries with or below the `wanted` names, or for all if there are none.
    pub(super) fn sweep<T: Send>(
        &self,
        wanted: &[&[u8]],
        restore: Restore,
        progress: Callback<'_>,
        visit: impl Fn(&Entry, Fill<'_>) -> Result<T> + Sync,
    ) -> Result<Swept<T>> {
        let budget = self.file.budget();
        let plan = || {
            let listing = select(index::list(&self.file, &budget)?, wanted)?;
            let sizes = listing.entries.iter().map(Entry::size);
            let total = sizes.fold(0, u64::saturating_add);
            budget.spend(total)?;
            Ok((listing, total))
        };
        let (Listing { entries, gaps }, total) = plan().map_err(|error| self.locate(error))?;

        let meter = Meter::start(Stage::Decoding, total, progress);
        let visit = |entry: &Entry, fill: Fill<'_>| {
            name::check(&entry.name)?;
            if entry.kind() != EntryKind::Folder {
                name::check_not_folder(&entry.name, &entries, Entry::name)?;
            }
            visit(entry, fill)
        };
        let mut order: Vec<_> = entries.iter().enumerate().collect();
        order.sort_by_key(|(_, entry)| entry.record);
        let mut results: Vec<_> = order
            .par_chunk_by(|(_, a), (_, b)| a.record.place.block == b.record.place.block)
            .flat_map_iter(|group| {
                let results = self.visit_block(group, &budget, restore, &visit);
                meter.advance(group.iter().map(|(_, entry)| entry.size()).sum());
                group.iter().map(|(at, _)| *at).zip(results)
            })
            .collect();
        budget.check().map_err(|error| self.locate(error))?;

        results.sort_unstable_by_key(|(at, _)| *at);
        let results = results.into_iter().map(|(_, result)| result);
        let entries = entries.into_iter().zip(results).collect();
        Ok(Swept { entries, gaps })
    }

    /// Visits entries that start in the same block, and are sorted by record.
    fn visit_block<T>(
        &self,
        group: &[(usize, &Entry)],
        budget: &Budget,
        restore: Restore,
        visit: &impl Fn(&Entry, Fill<'_>) -> Result<T>,
    ) -> Vec<Result<T>> {
        let start = match self.file.start(group[0].1.record.place.block, budget) {
            Ok(start) => start,
            Err(error) => return group.iter().map(|_| Err(error.clone())).collect(),
        };
        let mut results = Vec::with_capacity(group.len());
        for same in group.chunk_by(|(_, a), (_, b)| a.record == b.record) {
            let record = same[0].1.record;
            // A large file is streamed anew for each of its names.
            let whole = (record.kind != EntryKind::File || !start.continues()).then(|| {
                budget.check()?;
                self.file.restore(&start, record, budget, restore)
            });
            results.extend(same.iter().map(|(_, entry)| match &whole {
                Some(Ok(file)) => visit(entry, &|out| Ok(out.write_all(file)?)),
                Some(Err(error)) => Err(error.clone()),
                None => (budget.check()).and_then(|()| {
                    visit(entry, &|out| self.file.copy(&start, record, budget, out))
                }),
            }));
        }
        results
    }

    pub(super) fn tally(&self, swept: Swept<()>) -> Outcome {
        let mut outcome = Outcome::default();
        let mut lose = |name, error| {
            let error = self.locate(error);
            outcome.lost.push(Lost { name, error });
        };
        for gap in swept.gaps {
            lose(gap.first, gap.error);
        }
        for (entry, result) in swept.entries {
            match result {
                Ok(()) => {
                    outcome.files += u64::from(entry.kind() != EntryKind::Folder);
                    outcome.bytes += entry.size();
                }
                Err(error) => lose(entry.name.to_vec(), name::blame(&entry.name)(error)),
            }
        }
        outcome.lost.sort_by(|a, b| a.name.cmp(&b.name));
        outcome
    }
}

/// Keeps what has or lies below one of the `wanted` names, unless there are none.
fn select(mut listing: Listing, wanted: &[&[u8]]) -> Result<Listing> {
    if wanted.is_empty() {
        return Ok(listing);
    }
    let (mut entries, mut needed) = (Vec::new(), vec![false; listing.gaps.len()]);
    for name in wanted {
        let name = name.strip_suffix(b"/").unwrap_or(name);
        let count = entries.len();
        let exact = (listing.entries).binary_search_by(|entry| entry.name().cmp(name));
        entries.extend(exact.map(|at| listing.entries[at].clone()));
        entries.extend_from_slice(name::below(name, &listing.entries, Entry::name));
        let mut found = entries.len() > count;

        // '0' follows '/', so this comes after all that lies below the name.
        let (folder, after) = ([name, b"/"].concat(), [name, b"0"].concat());
        for (gap, needed) in listing.gaps.iter().zip(&mut needed) {
            let ends_after = |name: &[u8]| gap.next.as_deref().is_none_or(|next| next > name);
            let holds_name = *gap.first <= *name && ends_after(name);
            if holds_name || exact.is_err() && gap.first < after && ends_after(&folder) {
                (*needed, found) = (true, true);
            }
        }
        if !found {
            return Err(name::blame(name)(not_found()));
        }
    }
    entries.sort_by(|a, b| a.name.cmp(&b.name));
    entries.dedup();
    listing.entries = entries;
    let mut needed = needed.into_iter();
    listing.gaps.retain(|_| needed.next() == Some(true));
    Ok(listing)
}
