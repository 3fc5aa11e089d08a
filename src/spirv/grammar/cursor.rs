//! Walks the grammar along the operands of one instruction.

use super::{ExtSet, OpInfo, Signature, Slot, tables};
use crate::Op;
use crate::spirv::enums::EnumKind;

/// Says what each operand is, given the values of those before it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Cursor {
    operands: Signature,
    /// The parameters of the last enumerant or bit, which come before `operands`.
    parameters: Signature,
    /// The bits of the last mask whose parameters have not begun. Never zero.
    bits: Option<(EnumKind, u32)>,
}

impl Cursor {
    /// Starts after the result type and result id.
    #[inline]
    pub fn new(op: Op) -> Self {
        let operands = OpInfo::of(op)
            .map(|info| info.signature)
            .unwrap_or_default();
        Self {
            operands,
            ..Self::default()
        }
    }

    /// What comes next; `None` from where the grammar can no longer tell.
    #[inline]
    pub fn next_slot(&mut self) -> Option<Slot> {
        loop {
            if let Some(slot) = self.parameters.pop() {
                return Some(slot);
            }
            let Some((kind, bits)) = self.bits else {
                return self.operands.pop();
            };
            let higher = bits & (bits - 1);
            self.bits = (higher != 0).then_some((kind, higher));
            self.enter(kind, bits ^ higher);
        }
    }

    /// Whether every further operand is an id, however many there are.
    #[inline]
    pub fn only_ids_follow(&self) -> bool {
        let Signature(start, len, repeat) = self.operands;
        let end = usize::from(start) + usize::from(len);
        let is_id = |slot: &Slot| matches!(slot, Slot::Id);
        repeat > 0
            && self.parameters.1 == 0
            && self.bits.is_none()
            && tables::SLOTS[end - usize::from(len.max(repeat))..end]
                .iter()
                .all(is_id)
    }

    /// Whether the next two operands are one of a list of pairs.
    pub fn at_pair(&self) -> bool {
        matches!(self.operands, Signature(_, 0 | 2, 2))
    }

    /// Takes the value of a [`Slot::Enum`].
    #[inline]
    pub fn enumerant(&mut self, kind: EnumKind, value: u32) {
        if !kind.has_parameters() {
            return;
        }
        if kind.is_mask() {
            self.bits = (value != 0).then_some((kind, value));
        } else {
            self.enter(kind, value);
        }
    }

    /// Takes the value of a [`Slot::ExtInst`].
    #[inline]
    pub fn ext_inst(&mut self, set: ExtSet, number: u32) {
        self.operands = if set.is_non_semantic() {
            tables::IDS
        } else {
            set.entry(number)
                .map(|entry| entry.signature)
                .unwrap_or_default()
        };
    }

    /// Takes the value of a [`Slot::Opcode`].
    pub fn opcode(&mut self, value: u32) {
        *self = u16::try_from(value)
            .map(|op| Self::new(Op(op)))
            .unwrap_or_default();
    }

    /// Gives up on the operands that are left.
    #[inline]
    pub fn stop(&mut self) {
        *self = Self::default();
    }

    #[inline]
    fn enter(&mut self, kind: EnumKind, value: u32) {
        match kind.entry(value) {
            Some(entry) => self.parameters = entry.signature,
            None => self.stop(),
        }
    }
}
