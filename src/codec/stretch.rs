//! The part of a module that one page holds.

use crate::format::header::Boundary;
use crate::ir::InstRange;
use crate::ir::record::ChildRun;
use crate::ir::tables::{Span, Tables, stream_ranges};

/// The instructions of one page.
#[derive(Clone, Debug)]
pub(crate) struct Stretch<'a> {
    pub tables: &'a Tables<'a>,
    pub heads: InstRange,
    pub bodies: InstRange,
    pub head_runs: &'a [ChildRun],
    pub body_runs: &'a [ChildRun],
}

impl<'a> Stretch<'a> {
    pub fn new(tables: &'a Tables<'a>, start: Boundary, end: Boundary) -> Self {
        let heads = InstRange::new(start.head, end.head);
        let bodies = InstRange::new(start.body, end.body);
        Self {
            tables,
            head_runs: tables.heads.runs_of(&heads),
            body_runs: tables.bodies.runs_of(&bodies),
            heads,
            bodies,
        }
    }

    pub fn len(&self) -> usize {
        self.heads.len() + self.bodies.len()
    }

    /// Stream order, as ranges of heads and of descendants in turn.
    pub fn stream(&self) -> impl Iterator<Item = (&'a Span<'a>, InstRange)> {
        let Tables { heads, bodies, .. } = self.tables;
        stream_ranges(self.heads.clone(), self.bodies.clone(), self.head_runs)
            .flat_map(move |[head_range, body_range]| [(heads, head_range), (bodies, body_range)])
    }
}
