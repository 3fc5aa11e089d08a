//! The records of the tables. They are the same in memory and in a plain file.

use zerocopy::little_endian::{U16, U32};
use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout, Unaligned};

use super::InstRange;
use super::layout::{Kind, Layout};

/// One instruction: a record of `SLin`.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, FromBytes, IntoBytes, Immutable, KnownLayout, Unaligned,
)]
#[repr(C)]
pub(crate) struct Record {
    pub op: U16,
    pub layout: U16,
    /// The index of the result type, or 0.
    pub ty: U32,
    /// Up to two operand words, with zeros for the unused; or a start in the external operands
    /// and the number of operands.
    pub payload: [U32; 2],
}

impl Record {
    #[inline]
    pub fn layout(&self) -> Layout {
        Layout(self.layout.get())
    }

    /// Follows its external words and its strings, which have moved on by these distances. The
    /// words are now in `externals`.
    #[inline]
    pub fn shift(&mut self, externals: &mut [U32], external_shift: u32, string_shift: u32) {
        let (layout, kinds) = (self.layout(), self.layout().first_kinds());
        // Two operands take more than two words if one is wide.
        let is_wide = kinds >> 1 & kinds >> 2 & 0o11 != 0;
        let is_external = (kinds > 0o77) | (kinds > 0o7) & is_wide;
        self.payload[0] += external_shift * u32::from(is_external);
        if !layout.may_have_strings() {
            return;
        }
        let [start, count] = self.payload.map(|word| word.get() as usize);
        let is_mixed = layout == Layout::MIXED;
        let count = if is_mixed {
            count
        } else {
            Layout::count(kinds)
        };
        let leading = count.div_ceil(Layout::KINDS_PER_WORD) * usize::from(is_mixed);
        let (kind_words, words) = match is_external {
            true => externals[start..].split_at_mut(leading),
            false => self.payload.split_at_mut(0),
        };
        let mut at = 0;
        for operand in 0..count {
            let bits = match kind_words.get(operand / Layout::KINDS_PER_WORD) {
                Some(word) => word.get() >> (4 * (operand % Layout::KINDS_PER_WORD)),
                None => kinds >> (3 * operand),
            };
            let kind = Kind::from_bits(bits).expect("the record is valid");
            words[at] += string_shift * u32::from(kind.is_bytes());
            at += kind.words();
        }
    }
}

/// The children of one parent: a record of `SLcr`.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, FromBytes, IntoBytes, Immutable, KnownLayout, Unaligned,
)]
#[repr(C)]
pub(crate) struct ChildRun {
    pub parent: U32,
    pub first: U32,
    pub count: U32,
}

impl ChildRun {
    #[inline]
    pub fn new(parent: u32, first: u32, count: u32) -> Self {
        Self {
            parent: parent.into(),
            first: first.into(),
            count: count.into(),
        }
    }

    #[inline]
    pub fn children(&self) -> InstRange {
        InstRange::new(self.first.get(), self.first.get() + self.count.get())
    }
}
