//! Source locations.

use zerocopy::little_endian::U32;
use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout, Unaligned};

use super::{InstId, InstRange};

/// A compiler's own location number, stored without interpretation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct RawLoc(pub u32);

/// A debug location, which the module's debug table turns into file, line and column.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Loc(pub u32);

/// Consecutive instructions that share a [`Loc`]: a record of `Sdsr`.
///
/// A module's runs are sorted, never empty or overlapping, and as long as they can be.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, FromBytes, IntoBytes, Immutable, KnownLayout, Unaligned,
)]
#[repr(C)]
pub(crate) struct LocRun {
    pub(crate) loc: U32,
    pub(crate) first: U32,
    pub(crate) count: U32,
}

impl LocRun {
    pub(crate) fn new(loc: Loc, first: u32, count: u32) -> Self {
        Self {
            loc: loc.0.into(),
            first: first.into(),
            count: count.into(),
        }
    }

    /// The location.
    pub fn loc(&self) -> Loc {
        Loc(self.loc.get())
    }

    /// The instructions that have it.
    pub fn insts(&self) -> InstRange {
        let first = self.first.get();
        InstRange::new(first, first.saturating_add(self.count.get()))
    }

    /// The location that sorted `runs` give to `id`.
    pub(crate) fn find(runs: &[Self], id: InstId) -> Option<Loc> {
        let after = runs.partition_point(|run| run.first.get() <= id.get());
        let run = runs[..after].last()?;
        run.insts().contains(id).then(|| run.loc())
    }

    /// Gives `loc` to the instruction `id`, which must come after all of `runs`.
    pub(crate) fn push(runs: &mut Vec<Self>, id: InstId, loc: Loc) {
        Self::append(runs, Self::new(loc, id.get(), 1));
    }

    /// Appends `run`, which must come after all of `runs`, and joins it to the last if it can.
    pub(crate) fn append(runs: &mut Vec<Self>, run: Self) {
        match runs.last_mut() {
            Some(last) if last.loc == run.loc && run.first == last.insts().end => {
                last.count += run.count
            }
            _ => runs.push(run),
        }
    }
}
