//! The records of the tables. They are the same in memory and in a plain file.

use zerocopy::little_endian::{U16, U32};
use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout, Unaligned};

use super::InstRange;
use super::layout::Layout;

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
