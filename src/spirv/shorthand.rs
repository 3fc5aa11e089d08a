//! The operand at a position, if it is of the expected kind.

use crate::{Inst, InstId, Operand};

impl<'a> Inst<'a> {
    #[inline]
    pub(super) fn target(self, position: usize) -> Option<InstId> {
        self.operand(position)?.target()
    }

    #[inline]
    pub(super) fn literal(self, position: usize) -> Option<u32> {
        match self.operand(position)? {
            Operand::U32(word) => Some(word),
            _ => None,
        }
    }

    #[inline]
    pub(super) fn string(self, position: usize) -> Option<&'a [u8]> {
        self.operand(position)?.bytes()
    }
}
