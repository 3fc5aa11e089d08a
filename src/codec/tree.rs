//! Works out the child runs of a page from where its parents stand in stream order.

use crate::format::header::Boundary;
use crate::ir::record::ChildRun;
use crate::ir::tables::stream_ranges;
use crate::ir::{InstId, InstRange};
use crate::{Error, Result};

/// The part of the tree that one page holds.
#[derive(Debug)]
pub(crate) struct Tree {
    pub heads: InstRange,
    pub bodies: InstRange,
    /// Without the root's run.
    pub head_runs: Vec<ChildRun>,
    pub body_runs: Vec<ChildRun>,
}

impl Tree {
    /// Walks from `start` past `parents`, each a position in the page and a number of children,
    /// and fails unless that leads to `end`.
    pub fn walk(
        start: Boundary,
        end: Boundary,
        parents: impl Iterator<Item = (u32, u32)>,
    ) -> Result<Self> {
        let mut tree = Self {
            heads: InstRange::new(start.head, end.head),
            bodies: InstRange::new(start.body, end.body),
            head_runs: Vec::new(),
            body_runs: Vec::new(),
        };
        let len = tree.len() as u32;
        let (mut at, mut passed) = (start, 0);
        for (position, children) in parents {
            if !(passed..len).contains(&position) || !(1..=end.child - at.child).contains(&children)
            {
                return Err(mismatch());
            }
            advance(&mut at, position - passed);
            let (runs, parent) = match at.body < at.child {
                true => (&mut tree.body_runs, at.body),
                false => (&mut tree.head_runs, at.head),
            };
            if parent == InstId::ROOT.get() {
                return Err(mismatch());
            }
            runs.push(ChildRun::new(parent, at.child, children));
            advance(&mut at, 1);
            at.child += children;
            passed = position + 1;
        }
        advance(&mut at, len - passed);
        if at == end { Ok(tree) } else { Err(mismatch()) }
    }

    /// The number of instructions.
    pub fn len(&self) -> usize {
        self.heads.len() + self.bodies.len()
    }

    /// The page's instructions in stream order: heads, then descendants, and so on.
    pub fn stream(&self) -> impl Iterator<Item = [InstRange; 2]> {
        stream_ranges(self.heads.clone(), self.bodies.clone(), &self.head_runs)
    }
}

/// Passes `count` instructions without children: descendants while any are due, then heads.
#[inline]
fn advance(at: &mut Boundary, count: u32) {
    let bodies = count.min(at.child - at.body);
    at.body += bodies;
    at.head += count - bodies;
}

#[cold]
pub(crate) fn mismatch() -> Error {
    Error::malformed("the child runs do not match the page table")
}
