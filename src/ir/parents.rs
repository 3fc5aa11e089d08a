//! Finds the child run of a parent.

use std::fmt;
use std::sync::OnceLock;

use super::InstId;
use super::record::ChildRun;
use crate::bits::{Bits, Ranked};

/// Among fewer runs, a binary search is quick enough. No page of a usual size has so many.
const INDEXED_FROM: usize = 4096;

/// An index of the parents in a list of runs, made on first use. It is no part of a module's value.
#[derive(Default)]
pub(crate) struct Parents(OnceLock<Box<Ranked>>);

impl Parents {
    /// The place of the run of `parent` in `runs`, which may only grow from call to call.
    #[inline]
    pub fn find(&self, runs: &[ChildRun], parent: InstId) -> Option<usize> {
        if runs.len() >= INDEXED_FROM
            && let index = self.0.get_or_init(|| index(runs))
            && index.len() == runs.len()
        {
            let at = parent.get().checked_sub(runs[0].parent.get())? as usize;
            return index.bits.has(at).then(|| index.number(at) as usize - 1);
        }
        let found = runs.binary_search_by_key(&parent.get(), |run| run.parent.get());
        found.ok()
    }
}

#[cold]
fn index(runs: &[ChildRun]) -> Box<Ranked> {
    let place = |run: &ChildRun| (run.parent.get() - runs[0].parent.get()) as usize;
    let mut parents = Bits::with_room(place(&runs[runs.len() - 1]) + 1);
    runs.iter().for_each(|run| parents.add(place(run)));
    Box::new(parents.ranked())
}

impl Clone for Parents {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl PartialEq for Parents {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for Parents {}

impl fmt::Debug for Parents {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Parents")
    }
}
