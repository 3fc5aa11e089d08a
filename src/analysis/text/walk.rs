//! The order in which text shows a tree.

use crate::Result;
use crate::ir::{Inst, InstId, InstRange, Source};

/// An instruction and its descendants in preorder, each with its depth below the first.
pub(crate) struct Preorder<'a> {
    source: &'a dyn Source,
    /// For each depth, the siblings still to come.
    levels: Vec<InstRange>,
}

impl<'a> Preorder<'a> {
    pub fn new(source: &'a dyn Source, top: InstId) -> Result<Self> {
        let top = top.check(source)?.get();
        let levels = vec![InstRange::new(top, top + 1)];
        Ok(Self { source, levels })
    }
}

impl<'a> Iterator for Preorder<'a> {
    type Item = Result<(Inst<'a>, usize)>;

    fn next(&mut self) -> Option<Self::Item> {
        let id = loop {
            match self.levels.last_mut()?.next() {
                Some(id) => break id,
                None => self.levels.pop(),
            };
        };
        Some(self.source.inst(id).map(|inst| {
            let depth = self.levels.len() - 1;
            self.levels.push(inst.children());
            (inst, depth)
        }))
    }
}
