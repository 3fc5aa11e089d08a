//! A view of one instruction.

use std::fmt;
use std::num::NonZeroU32;

use super::record::Record;
use super::tables::{Pools, Span};
use super::{InstId, InstRange, Op, Operand, Operands};

/// One instruction of a loaded or lazy module. It has been validated, so nothing here can fail.
#[derive(Clone, Copy)]
pub struct Inst<'a> {
    pub(super) id: InstId,
    pub(super) record: &'a Record,
    pub(super) span: &'a Span<'a>,
    pub(super) pools: &'a Pools<'a>,
}

impl<'a> Inst<'a> {
    #[cfg(feature = "spirv")]
    #[inline]
    pub(crate) fn layout(self) -> super::layout::Layout {
        self.record.layout()
    }

    /// Its index in the module.
    #[inline]
    pub fn id(self) -> InstId {
        self.id
    }

    /// Its opcode.
    #[inline]
    pub fn op(self) -> Op {
        Op(self.record.op.get())
    }

    /// The instruction that is its result type.
    #[inline]
    pub fn ty(self) -> Option<InstId> {
        InstId::new(self.record.ty.get())
    }

    /// Its operands.
    #[inline(always)]
    pub fn operands(self) -> Operands<'a> {
        Operands::new(self.record, self.pools)
    }

    /// Its operands if each is one word and no string, as most are. These are quicker to walk.
    #[inline(always)]
    pub(crate) fn plain_operands(self) -> Option<impl ExactSizeIterator<Item = Operand<'a>>> {
        super::operand::plain(self.record, self.pools)
    }

    /// Whether an operand is an [`Operand::Word`].
    #[inline]
    pub(crate) fn has_word(self) -> bool {
        let is_word = |operand| matches!(operand, Operand::Word(_));
        self.record.layout().may_have_word() && self.operands().any(is_word)
    }

    /// The operand at `position`. In a long list of mixed kinds this walks the list.
    #[inline]
    pub fn operand(self, position: usize) -> Option<Operand<'a>> {
        self.operands().nth(position)
    }

    /// Every instruction that it refers to: its type, then its operands' targets.
    #[inline]
    pub fn references(self) -> impl Iterator<Item = InstId> + 'a {
        let targets = self.operands().filter_map(Operand::target);
        self.ty().into_iter().chain(targets)
    }

    /// Its children.
    #[inline]
    pub fn children(self) -> InstRange {
        self.span.children(self.id)
    }

    /// The number that a foreign file gave it, such as a SPIR-V result id.
    #[inline]
    pub fn original_id(self) -> Option<NonZeroU32> {
        let slot = self.id.get() - self.span.first;
        NonZeroU32::new(self.span.ids.get(slot as usize)?.get())
    }
}

/// Whether two instructions, of the same or of different modules, agree in all that [`Inst`] shows.
impl PartialEq for Inst<'_> {
    fn eq(&self, other: &Self) -> bool {
        (self.id, self.op(), self.ty()) == (other.id, other.op(), other.ty())
            && self.original_id() == other.original_id()
            && match (self.plain_operands(), other.plain_operands()) {
                (Some(own), Some(other)) => own.eq(other),
                _ => self.operands().eq(other.operands()),
            }
            && self.children() == other.children()
    }
}

impl Eq for Inst<'_> {}

impl fmt::Debug for Inst<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Inst")
            .field("id", &self.id)
            .field("op", &self.op().0)
            .field("ty", &self.ty())
            .field("operands", &self.operands())
            .finish_non_exhaustive()
    }
}
