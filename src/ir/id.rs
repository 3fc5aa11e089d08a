//! Indices of instructions, and opcodes.

use std::fmt;
use std::num::NonZeroU32;

/// An opcode. Its meaning is the dialect's; any value is allowed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Op(pub u16);

/// The index of an instruction in its module. Index 0 means "none" and is no `InstId`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct InstId(NonZeroU32);

impl InstId {
    /// The root of every module.
    pub const ROOT: Self = Self(NonZeroU32::MIN);

    /// The id with this index, or `None` for 0.
    #[inline]
    pub fn new(index: u32) -> Option<Self> {
        NonZeroU32::new(index).map(Self)
    }

    /// The index, from 1.
    #[inline]
    pub fn get(self) -> u32 {
        self.0.get()
    }

    /// The index, for a side table with one entry per instruction and one for "none".
    #[inline]
    pub fn index(self) -> usize {
        self.get() as usize
    }
}

impl fmt::Display for InstId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "%{}", self.0)
    }
}

impl fmt::Debug for InstId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// Consecutive instructions, such as one parent's children.
#[derive(Clone, Debug, Default)]
pub struct InstRange {
    pub(crate) start: u32,
    pub(crate) end: u32,
}

impl InstRange {
    /// `start` must not be 0 unless the range is empty.
    #[inline]
    pub(crate) fn new(start: u32, end: u32) -> Self {
        Self { start, end }
    }

    /// Whether no instruction is left.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.start >= self.end
    }

    /// Whether `id` is among the instructions left.
    #[inline]
    pub fn contains(&self, id: InstId) -> bool {
        (self.start..self.end).contains(&id.get())
    }
}

impl PartialEq for InstRange {
    fn eq(&self, other: &Self) -> bool {
        self.len() == other.len() && (self.is_empty() || self.start == other.start)
    }
}

impl Eq for InstRange {}

impl Iterator for InstRange {
    type Item = InstId;

    #[inline]
    fn next(&mut self) -> Option<InstId> {
        if self.start >= self.end {
            return None;
        }
        self.start += 1;
        InstId::new(self.start - 1)
    }

    #[inline]
    fn nth(&mut self, n: usize) -> Option<InstId> {
        self.start += n.min(self.len()) as u32;
        self.next()
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        let len = self.end.saturating_sub(self.start) as usize;
        (len, Some(len))
    }
}

impl DoubleEndedIterator for InstRange {
    #[inline]
    fn next_back(&mut self) -> Option<InstId> {
        if self.start >= self.end {
            return None;
        }
        self.end -= 1;
        InstId::new(self.end)
    }
}

impl ExactSizeIterator for InstRange {}
impl std::iter::FusedIterator for InstRange {}
