//! A whole module in memory.

use std::collections::BTreeMap;
use std::fmt;

use zerocopy::IntoBytes;
use zerocopy::little_endian::U32;

use super::tables::{Tables, stream_ranges};
use super::{Attachment, Dialect, Inst, InstId, InstRange, Loc, LocRun, RawLoc, Role, Source};
use crate::Result;

/// A valid module, whole and in memory. A [`Builder`](super::Builder) makes one.
///
/// `==` is exact: equal modules are written and exported as the same bytes. Floats count by their
/// bits, and the payload bytes that an instruction does not use never count.
#[derive(Clone, PartialEq, Eq)]
pub struct Module {
    pub(crate) dialect: Dialect,
    pub(crate) tables: Tables<'static>,
    /// Empty, or one for each instruction from the root on.
    pub(crate) raw_locs: Vec<U32>,
    pub(crate) loc_runs: Vec<LocRun>,
    pub(crate) attachments: BTreeMap<String, (Role, Vec<u8>)>,
    /// The chunks of the file it came from that this release does not know, in order.
    pub(crate) unknown_chunks: Vec<([u8; 4], Vec<u8>)>,
}

impl Module {
    /// A module of `tables`, which must be valid and hold at least the root.
    pub(crate) fn new(dialect: Dialect, tables: Tables<'static>) -> Self {
        Self {
            dialect,
            tables,
            raw_locs: Vec::new(),
            loc_runs: Vec::new(),
            attachments: BTreeMap::new(),
            unknown_chunks: Vec::new(),
        }
    }

    /// One instruction, if the module has it.
    #[inline]
    pub fn get(&self, id: InstId) -> Option<Inst<'_>> {
        self.tables.get(id)
    }

    /// One instruction.
    ///
    /// # Panics
    ///
    /// If the module has no such instruction. Ids that came from this module never panic.
    #[inline]
    #[track_caller]
    pub fn at(&self, id: InstId) -> Inst<'_> {
        self.get(id).expect("an instruction of this module")
    }

    /// The root instruction.
    pub fn root(&self) -> Inst<'_> {
        self.at(InstId::ROOT)
    }

    /// Every instruction, by index.
    pub fn insts(&self) -> impl ExactSizeIterator<Item = Inst<'_>> + DoubleEndedIterator {
        self.ids().map(|id| self.at(id))
    }

    /// Every instruction in stream order: the root, then each top-level instruction followed by
    /// its descendants.
    pub fn stream(&self) -> impl Iterator<Item = Inst<'_>> {
        self.stream_ranges().flatten().map(|id| self.at(id))
    }

    /// Stream order, as alternating ranges of heads and of descendants.
    pub(crate) fn stream_ranges(&self) -> impl Iterator<Item = InstRange> {
        let Tables { heads, bodies, .. } = &self.tables;
        let runs = heads.runs.get(1..).unwrap_or_default();
        stream_ranges(heads.range(), bodies.range(), runs).flatten()
    }

    /// Adds an attachment, or replaces the one with this name.
    pub fn attach(&mut self, name: impl Into<String>, role: Role, bytes: impl Into<Vec<u8>>) {
        self.attachments.insert(name.into(), (role, bytes.into()));
    }

    /// Removes an attachment, and gives its bytes.
    pub fn detach(&mut self, name: &str) -> Option<Vec<u8>> {
        self.attachments.remove(name).map(|(_, bytes)| bytes)
    }

    /// Removes all raw and debug locations.
    pub fn clear_locs(&mut self) {
        self.raw_locs = Vec::new();
        self.loc_runs = Vec::new();
    }

    /// The bytes that the tables, strings and attachments take.
    pub fn size_in_bytes(&self) -> usize {
        let attachments = self.attachments.iter();
        let attached = attachments.map(|(name, (_, bytes))| name.len() + bytes.len());
        let unknown = self.unknown_chunks.iter().map(|(_, bytes)| bytes.len());
        self.tables.size_in_bytes()
            + self.raw_locs.as_bytes().len()
            + self.loc_runs.as_bytes().len()
            + attached.chain(unknown).sum::<usize>()
    }
}

impl super::Sealed for Module {}

impl Source for Module {
    fn dialect(&self) -> &Dialect {
        &self.dialect
    }

    #[inline]
    fn ids(&self) -> InstRange {
        InstRange::new(InstId::ROOT.get(), self.tables.bodies.end())
    }

    #[inline]
    fn top_level(&self) -> InstRange {
        InstRange::new(InstId::ROOT.get() + 1, self.tables.heads.end())
    }

    #[inline]
    fn inst(&self, id: InstId) -> Result<Inst<'_>> {
        self.get(id).ok_or_else(|| id.missing())
    }

    fn parent(&self, id: InstId) -> Result<Option<InstId>> {
        Ok(self.tables.parent(id.check(self)?))
    }

    fn owner(&self, id: InstId) -> Result<InstId> {
        Ok(self.tables.owner(id.check(self)?).unwrap_or(id))
    }

    fn body(&self, id: InstId) -> Result<InstRange> {
        Ok(self.tables.body(id.check(self)?, self.tables.bodies.end()))
    }

    fn raw_loc(&self, id: InstId) -> Result<Option<RawLoc>> {
        let loc = self.raw_locs.get(id.check(self)?.index() - 1);
        Ok(loc.map(|loc| RawLoc(loc.get())))
    }

    fn loc(&self, id: InstId) -> Result<Option<Loc>> {
        Ok(LocRun::find(&self.loc_runs, id.check(self)?))
    }

    fn attachments(&self) -> Result<Vec<Attachment<'_>>> {
        let all = self
            .attachments
            .iter()
            .map(|(name, (role, bytes))| Attachment {
                name,
                role: *role,
                len: bytes.len(),
            });
        Ok(all.collect())
    }

    fn attachment(&self, name: &str) -> Result<Option<&[u8]>> {
        Ok(self.attachments.get(name).map(|(_, bytes)| &bytes[..]))
    }
}

impl fmt::Debug for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Module")
            .field("dialect", &self.dialect)
            .field("instructions", &self.ids().len())
            .field("attachments", &self.attachments.keys())
            .finish_non_exhaustive()
    }
}
