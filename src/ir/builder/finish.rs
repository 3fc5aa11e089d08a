//! Numbers a builder's instructions, and lays them out as a module.

use std::num::NonZeroU32;
use std::ops::Index;

use zerocopy::little_endian::U32;

use super::{Builder, Handle, foreign_handle};
use crate::ir::layout::Kind;
use crate::ir::record::ChildRun;
use crate::ir::tables::Tables;
use crate::ir::{InstId, LocRun, Module, Source};
use crate::{Error, ErrorKind, Result};

/// The [`InstId`] that each [`Handle`] became, by indexing.
///
/// # Panics
///
/// Indexing panics for a handle that the builder never gave out; [`get`](Self::get) does not.
#[derive(Clone, Debug)]
pub struct Numbering(Vec<Option<InstId>>);

impl Numbering {
    /// The id of `handle`, if it came from the builder that was finished.
    pub fn get(&self, handle: Handle) -> Option<InstId> {
        *self.0.get(handle.index())?
    }

    /// The word that refers to the handle with this number, where 0 is none.
    #[inline]
    fn word(&self, handle: u32) -> Result<u32> {
        let id = self.0.get(handle as usize).ok_or_else(foreign_handle)?;
        Ok(id.map_or(0, InstId::get))
    }
}

impl Index<Handle> for Numbering {
    type Output = InstId;

    fn index(&self, handle: Handle) -> &InstId {
        self.0[handle.index()].as_ref().expect("handles start at 1")
    }
}

impl Builder {
    /// Numbers the instructions and makes the module.
    ///
    /// # Errors
    ///
    /// Fails if a handle was never defined, was defined twice or is of another builder, if parents
    /// form a cycle, or if the module exceeds 4 GiB.
    pub fn finish(self) -> Result<Module> {
        Ok(self.finish_numbered()?.0)
    }

    /// Like [`finish`](Self::finish), and tells which id each handle became.
    pub fn finish_numbered(mut self) -> Result<(Module, Numbering)> {
        if let Some(error) = self.misuse.take() {
            return Err(error);
        }
        let size = self.nodes.len() * 16 + self.words.len() * 4 + self.string_bytes.len();
        if u32::try_from(size).is_err() {
            let message = format!("a module of {size} bytes exceeds the limit of 4 GiB");
            return Err(Error::new(ErrorKind::Limit, message));
        }
        let (order, tables) = self.arrange();
        let numbering = self.number(&order)?;
        let mut module = Module::new(self.dialect.clone(), tables);
        self.fill(&mut module, &order, &numbering)?;
        module.attachments = self.attachments;
        Ok((module, numbering))
    }

    /// The handles in the order of their ids, and tables with the child runs and blank records.
    fn arrange(&self) -> (Vec<Handle>, Tables<'static>) {
        let mut order = Vec::with_capacity(self.nodes.len());
        order.push(Self::ROOT);
        let expand = |order: &mut Vec<Handle>, at: usize, runs: &mut Vec<ChildRun>| {
            let start = order.len();
            let first = self.nodes[order[at].index()].first_child;
            order.extend(std::iter::successors(first, |child| {
                self.nodes[child.index()].next_sibling
            }));
            if let count @ 1.. = (order.len() - start) as u32 {
                runs.push(ChildRun::new(at as u32 + 1, start as u32 + 1, count));
            }
        };
        let (mut head_runs, mut body_runs) = (Vec::new(), Vec::new());
        expand(&mut order, 0, &mut head_runs);
        let heads = order.len();
        let mut next = heads;
        for head in 1..heads {
            expand(&mut order, head, &mut head_runs);
            while next < order.len() {
                expand(&mut order, next, &mut body_runs);
                next += 1;
            }
        }
        let mut tables = Tables::for_module(heads as u32 - 1);
        let blank = zerocopy::FromZeros::new_zeroed();
        tables.heads.records = vec![blank; heads].into();
        tables.bodies.records = vec![blank; order.len() - heads].into();
        (tables.heads.runs, tables.bodies.runs) = (head_runs.into(), body_runs.into());
        (order, tables)
    }

    fn number(&self, order: &[Handle]) -> Result<Numbering> {
        let mut ids = vec![None; self.nodes.len()];
        for (handle, index) in order.iter().zip(1..) {
            ids[handle.index()] = InstId::new(index);
        }
        if order.len() + 1 == ids.len() {
            return Ok(Numbering(ids));
        }
        let lost = || (1..ids.len()).filter(|&at| ids[at].is_none());
        Err(Error::invalid(
            match lost().find(|&at| !self.nodes[at].placed) {
                Some(at) => format!("instruction {at} is declared but never defined"),
                None => format!(
                    "{} instructions lie in or below a cycle of parents",
                    lost().count()
                ),
            },
        ))
    }

    /// Writes the records and the side columns.
    fn fill(&self, module: &mut Module, order: &[Handle], numbering: &Numbering) -> Result<()> {
        let handle = |id: InstId| order[id.index() - 1];
        let stream: Vec<_> = module.stream_ranges().collect();
        let Tables {
            heads,
            bodies,
            pools,
        } = &mut module.tables;
        let mut words = Vec::new();
        for id in stream.into_iter().flatten() {
            let node = &self.nodes[handle(id).index()];
            let kinds = &self.kinds[node.first_kind as usize..][..node.operands as usize];
            words.clear();
            for kind in kinds {
                let own = &self.words[node.first_word as usize + words.len()..];
                match kind {
                    Kind::Ref => words.push(numbering.word(own[0])?),
                    Kind::U32 | Kind::Word => words.push(own[0]),
                    Kind::I64 | Kind::F64 => words.extend([own[0], own[1]]),
                    Kind::Str | Kind::Blob => {
                        let range = self.strings[own[0] as usize].clone();
                        words.push(pools.push_string(&self.string_bytes[range]));
                    }
                }
            }
            let ty = numbering.word(node.ty.map_or(0, |ty| ty.0.get()))?;
            let span = if id.get() < bodies.first {
                &mut *heads
            } else {
                &mut *bodies
            };
            span.records.to_mut()[(id.get() - span.first) as usize] =
                pools.push_record(node.op, ty, kinds, &words);
        }

        if self.original_ids.is_used() {
            for span in [heads, bodies] {
                let ids = (span.first..span.end()).filter_map(InstId::new);
                let original =
                    |id| U32::new(self.original_ids.get(handle(id)).map_or(0, NonZeroU32::get));
                span.ids = ids.map(original).collect();
            }
        }
        if self.raw_locs.is_used() {
            let raw = |id| U32::new(self.raw_locs.get(handle(id)).unwrap_or_default().0);
            module.raw_locs = module.ids().map(raw).collect();
        }
        for id in module.ids() {
            if let Some(loc) = self.locs.get(handle(id)) {
                LocRun::push(&mut module.loc_runs, id, loc);
            }
        }
        Ok(())
    }
}
