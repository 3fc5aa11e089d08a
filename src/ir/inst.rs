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
    #[inline]
    pub fn operands(self) -> Operands<'a> {
        Operands::new(self.record, self.pools)
    }

    /// The operand at `position`. In a long list of mixed kinds this walks the list.
    #[inline]
    pub fn operand(self, position: usize) -> Option<Operand<'a>> {
        self.operands().nth(position)
    }

    /// Every instruction that it refers to: its type, then its operands' targets.
    pub fn references(self) -> impl Iterator<Item = InstId> + 'a {
        let targets = self.operands().filter_map(Operand::target);
        self.ty().into_iter().chain(targets)
    }

    /// Its children, found by binary search.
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
            && self.operands().eq(other.operands())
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
