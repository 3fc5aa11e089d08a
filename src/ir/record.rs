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
        self.payload[0] += external_shift * u32::from(self.layout().is_external());
        if self.layout().may_have_strings() {
            self.shift_strings(externals, string_shift);
        }
    }

    fn shift_strings(&mut self, externals: &mut [U32], string_shift: u32) {
        let (layout, kinds) = (self.layout(), self.layout().first_kinds());
        let [start, count] = self.payload.map(|word| word.get() as usize);
        let (count, words) = match layout.is_external() {
            true => (count, &mut externals[start..]),
            false => (Layout::count(kinds), &mut self.payload[..]),
        };
        let (kind_words, words) = words.split_at_mut(layout.leading_words(count));
        let mut at = 0;
        for operand in 0..count {
            let group = match kind_words.get(operand / Layout::KINDS_PER_WORD) {
                Some(word) => Layout::kinds_in(word.get()),
                None => kinds,
            };
            let bits = group >> (3 * (operand % Layout::KINDS_PER_WORD));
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
