//! How Slang cut and ordered the runs of `Sdsr`.
//!
//! It does both by location numbers that the file does not keep, and writes 0 for some of them.
//! A *plan* holds what the locations of the instructions leave open. Any bytes are a plan for any
//! module and give every instruction its location, so an edit needs no new one.

use super::Children;
use crate::slang::bytes::{Cursor, Put, follow, step};

/// An entry of `Sdsr`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Run {
    pub loc: u32,
    pub first: u32,
    pub len: u32,
}

/// The plan for `runs`, which are disjoint, not empty, and give the instructions `locs`.
pub(super) fn plan(runs: &[Run], locs: &[u32], children: &Children) -> Vec<u8> {
    if runs.is_empty() {
        return Vec::new();
    }
    let mut sorted = runs.to_vec();
    sorted.sort_unstable();
    let mut cuts = Vec::new();
    let mut next = sorted.iter().peekable();
    for stretch in stretches(locs) {
        let (mut at, end) = (stretch.first, stretch.first + stretch.len);
        while at < end {
            let run = next.next_if(|run| run.first == at);
            let gap_end = next
                .peek()
                .filter(|run| run.loc == 0)
                .map_or(end, |run| run.first.min(end));
            let until = run.map_or(gap_end, |run| at + run.len);
            let len = if until == end { 0 } else { until - at };
            cuts.number(u64::from(len) << 1 | u64::from(run.is_some_and(|run| run.loc == 0)));
            at = until;
        }
    }
    while cuts.pop_if(|byte| *byte == 0).is_some() {}

    let mut plan = Vec::new();
    plan.counted(&cuts);
    let unsorted = runs.windows(2).rposition(|pair| pair[0] > pair[1]);
    let key = source_order(children);
    sorted.sort_unstable_by_key(&key);
    let (mut left, mut previous) = (Remaining::new(sorted.len()), 0);
    for run in &runs[..unsorted.map_or(0, |last| last + 1)] {
        let slot = sorted.partition_point(|other| key(other) < key(run));
        let rank = left.rank(slot);
        left.remove(slot);
        plan.number(step(previous, rank));
        previous = rank;
    }
    if plan == [0] { Vec::new() } else { plan }
}

/// The runs that give the instructions `locs`, cut and ordered by `plan`.
pub(super) fn follow_plan(plan: &[u8], locs: &[u32], children: &Children) -> Vec<Run> {
    let mut order = Cursor::new(plan, 0);
    let mut cuts = Cursor::new(order.counted().unwrap_or_default(), 0);
    let mut runs = Vec::new();
    for Run {
        loc,
        mut first,
        len,
    } in stretches(locs)
    {
        let end = first + len;
        while first < end {
            let cut = if cuts.is_empty() {
                0
            } else {
                cuts.number().unwrap_or(0)
            };
            let len = match cut >> 1 {
                0 => end - first,
                len => len.min((end - first).into()) as u32,
            };
            runs.extend((loc != 0 || cut & 1 != 0).then_some(Run { loc, first, len }));
            first += len;
        }
    }
    if order.is_empty() {
        return runs;
    }

    runs.sort_unstable_by_key(source_order(children));
    let (mut left, mut rank) = (Remaining::new(runs.len()), 0);
    let mut ordered = Vec::with_capacity(runs.len());
    while ordered.len() < runs.len()
        && let Ok(step) = order.number()
    {
        rank = follow(rank, step) % (runs.len() - ordered.len()) as u32;
        let slot = left.select(rank);
        left.remove(slot);
        ordered.push(runs[slot]);
        runs[slot].len = 0;
    }
    runs.retain(|run| run.len > 0);
    runs.sort_unstable();
    ordered.extend(runs);
    ordered
}

/// The longest runs of equal locations, 0 included, sorted.
fn stretches(locs: &[u32]) -> Vec<Run> {
    let mut end = 1;
    let stretch = |same: &[u32]| {
        let (first, len) = (end, same.len() as u32);
        end += len;
        Run {
            loc: same[0],
            first,
            len,
        }
    };
    let mut stretches: Vec<_> = locs[1..].chunk_by(u32::eq).map(stretch).collect();
    stretches.sort_unstable();
    stretches
}

/// A key that sorts runs by location and then in preorder, which is close to the order of the source.
fn source_order(children: &Children) -> impl Fn(&Run) -> (u32, u32) {
    let (mut ranks, mut stack, mut next) = (vec![0; children.len()], vec![1], 0);
    while let Some(index) = stack.pop() {
        ranks[index as usize] = next;
        next += 1;
        stack.extend(children[index as usize].clone().rev());
    }
    move |run| (run.loc, ranks[run.first as usize])
}

/// The slots that have not been removed, as a Fenwick tree of their counts.
struct Remaining(Vec<u32>);

impl Remaining {
    fn new(len: usize) -> Self {
        Self(
            (0..=len as u32)
                .map(|node| node & node.wrapping_neg())
                .collect(),
        )
    }

    /// How many remain before `slot`.
    fn rank(&self, slot: usize) -> u32 {
        let nodes = std::iter::successors(Some(slot), |&node| Some(node & node.checked_sub(1)?));
        nodes.map(|node| self.0[node]).sum()
    }

    /// The remaining slot that has `rank` others before it.
    fn select(&self, mut rank: u32) -> usize {
        let mut slot = 0;
        for bit in (0..=self.0.len().ilog2()).rev() {
            if let Some(&count) = self.0.get(slot + (1 << bit))
                && count <= rank
            {
                rank -= count;
                slot += 1 << bit;
            }
        }
        slot
    }

    fn remove(&mut self, slot: usize) {
        let mut node = slot + 1;
        while let Some(count) = self.0.get_mut(node) {
            *count -= 1;
            node += node & node.wrapping_neg();
        }
    }
}
