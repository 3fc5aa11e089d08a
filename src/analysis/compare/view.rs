//! The part of a module that a comparison counts, and its canonical bytes.

use std::borrow::Cow;

use super::Options;
use crate::Result;
use crate::ir::layout::Kind;
use crate::ir::{Attachment, Inst, InstId, Loc, Operand, RawLoc, Role, Source};
use crate::semantics::{self, Semantics, Symbol};

/// What counts of an attachment.
#[derive(PartialEq, Eq)]
pub(crate) struct Attached<'a> {
    pub name: &'a str,
    pub is_debug: bool,
    pub bytes: Cow<'a, [u8]>,
}

/// A module without what the options leave out.
pub(crate) struct View<'a> {
    pub source: &'a dyn Source,
    pub semantics: Box<dyn Semantics>,
    ignore_debug: bool,
    /// Whether any location counts.
    has_locs: bool,
    /// Whether an operand of unknown kind may name an instruction by its original id.
    pub ids_count: bool,
    /// By index: the place among the instructions that count, from 1, or 0 for one that does not.
    ranks: Vec<u32>,
}

impl<'a> View<'a> {
    pub fn new(
        source: &'a dyn Source,
        semantics: Box<dyn Semantics>,
        options: &Options,
    ) -> Result<Self> {
        let counts = match options.ignore_debug {
            true => without_debug(source, &*semantics)?,
            false => vec![true; source.ids().len() + 1],
        };
        let mut view = Self {
            source,
            semantics,
            ignore_debug: options.ignore_debug,
            has_locs: false,
            ids_count: false,
            ranks: vec![0; counts.len()],
        };
        for (id, rank) in source.ids().filter(|id| counts[id.index()]).zip(1..) {
            view.ranks[id.index()] = rank;
            let inst = source.inst(id)?;
            view.ids_count |= match id {
                InstId::ROOT => view.operands(inst).any(|(_, it)| it.kind() == Kind::Word),
                _ => inst.has_word(),
            };
            if !view.ignore_debug && !view.has_locs {
                view.has_locs = source.loc(id)?.is_some();
            }
        }
        view.has_locs |= !view.ignore_debug && source.raw_loc(InstId::ROOT)?.is_some();
        Ok(view)
    }

    /// The length of a table that has an entry for each index.
    pub fn table_len(&self) -> usize {
        self.ranks.len()
    }

    /// A number for `id` that what is left out does not affect.
    #[inline]
    pub fn rank(&self, id: InstId) -> u32 {
        self.ranks[id.index()]
    }

    pub fn counts(&self, id: InstId) -> bool {
        self.rank(id) != 0
    }

    /// Those of `ids` that count.
    pub fn among(
        &self,
        ids: impl DoubleEndedIterator<Item = InstId>,
    ) -> impl DoubleEndedIterator<Item = InstId> {
        ids.filter(|&id| self.counts(id))
    }

    /// The root and the top-level instructions that count.
    pub fn heads(&self) -> impl DoubleEndedIterator<Item = InstId> {
        std::iter::once(InstId::ROOT).chain(self.among(self.source.top_level()))
    }

    /// `head` and, unless it is the root, its descendants that count, breadth first.
    pub fn unit(&self, head: InstId) -> Result<impl Iterator<Item = InstId>> {
        Ok(std::iter::once(head).chain(self.among(self.source.body(head)?)))
    }

    /// The operands that count, with their positions.
    pub fn operands(&self, inst: Inst<'a>) -> impl Iterator<Item = (usize, Operand<'a>)> {
        let is_root = inst.id() == InstId::ROOT;
        let all = inst.operands().enumerate();
        all.filter(move |&(position, _)| !(is_root && self.semantics.is_encoding(position)))
    }

    /// The original id if it counts, or else 0.
    #[inline]
    pub fn original_id(&self, inst: Inst<'_>) -> u32 {
        let id = self.ids_count.then(|| inst.original_id());
        id.flatten().map_or(0, u32::from)
    }

    /// The locations that count.
    #[inline]
    pub fn locs(&self, id: InstId) -> Result<(Option<RawLoc>, Option<Loc>)> {
        if !self.has_locs {
            return Ok((None, None));
        }
        Ok((self.source.raw_loc(id)?, self.source.loc(id)?))
    }

    /// The attachments that count, sorted by name.
    pub fn attachments(&self) -> Result<Vec<Attached<'a>>> {
        let mut all = Vec::new();
        for Attachment { name, role, .. } in self.source.attachments()? {
            let bytes = match role {
                Role::Debug if self.ignore_debug => None,
                Role::Content | Role::Debug => self.source.attachment(name)?.map(Cow::from),
                Role::Encoding => self
                    .semantics
                    .content_of_encoding(self.source, name)?
                    .map(Cow::from),
            };
            let is_debug = role == Role::Debug;
            all.extend(bytes.map(|bytes| Attached {
                name,
                is_debug,
                bytes,
            }));
        }
        Ok(all)
    }

    /// The top-level instruction whose part `head` describes, or else `head` itself.
    pub fn subject(&self, head: InstId) -> Result<InstId> {
        let inst = self.source.inst(head)?;
        let tie = self.semantics.tie(inst).filter(|_| head != InstId::ROOT);
        let target = tie.and_then(|tie| tie.targets(inst).next());
        target.map_or(Ok(head), |target| self.source.owner(target))
    }

    /// The symbols of instructions that count. Their names are found even if those do not count.
    pub fn symbols(&self) -> Result<Vec<Symbol<'a>>> {
        let mut symbols = semantics::symbols(self.source, &*self.semantics)?;
        let top_level = self.source.top_level();
        symbols.retain(|symbol| top_level.contains(symbol.inst) && self.counts(symbol.inst));
        Ok(symbols)
    }
}

/// By index, whether an instruction is left once debug information is gone.
fn without_debug(source: &dyn Source, semantics: &dyn Semantics) -> Result<Vec<bool>> {
    let mut counts = vec![false; source.ids().len() + 1];
    let marks = semantics.debug_marks(source)?;
    let mut pending = vec![InstId::ROOT];
    while let Some(id) = pending.pop() {
        if std::mem::replace(&mut counts[id.index()], true) {
            continue;
        }
        let inst = source.inst(id)?;
        for child in inst.children() {
            let is_marked = marks.as_ref().is_some_and(|marks| marks[child.index()]);
            if !is_marked && !semantics.is_debug(source, source.inst(child)?)? {
                pending.push(child);
            }
        }
        pending.extend(inst.references().filter(|target| !counts[target.index()]));
        // What is referred to may lie below a debug instruction.
        pending.extend(source.parent(id)?);
    }
    Ok(counts)
}
