//! Table IR, which Slang wrote up to 2025.12: the list `Simd`.

mod read;
mod runs;
mod write;

pub(super) use read::read;
pub(super) use write::write;

use super::container::Tag;

pub(super) const LIST: Tag = *b"Simd";
const INSTS: Tag = *b"SLin";
const CHILD_RUNS: Tag = *b"SLcr";
const OPERANDS: Tag = *b"SLeo";
const STRINGS: Tag = *b"SLst";
const RAW_LOCS: Tag = *b"Srs4";
const LOC_RUNS: Tag = *b"Sdsr";

/// The choices of a writer that the instructions do not show.
#[derive(Clone, Copy, Debug)]
pub(super) struct Form {
    /// Whether the arrays are in the variable-length code.
    pub lite: bool,
    /// Whether there is a chunk `Srs4`.
    pub raw_locs: bool,
}

/// What the two payload words of an instruction are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Payload {
    #[default]
    Empty,
    Ref,
    RefRef,
    RefU32,
    External,
    Str,
    StrStr,
    U32,
    F64,
    I64,
}

impl Payload {
    const ALL: [Self; 10] = [
        Self::Empty,
        Self::Ref,
        Self::RefRef,
        Self::RefU32,
        Self::External,
        Self::Str,
        Self::StrStr,
        Self::U32,
        Self::F64,
        Self::I64,
    ];

    /// How many of the words the lite form codes, or `None` if it keeps all eight bytes.
    fn lite_words(self) -> Option<usize> {
        match self {
            Self::Empty => Some(0),
            Self::Ref | Self::Str | Self::U32 => Some(1),
            Self::RefRef | Self::RefU32 | Self::External | Self::StrStr => Some(2),
            Self::F64 | Self::I64 => None,
        }
    }
}

/// An entry of `SLin`.
#[derive(Clone, Copy, Debug, Default)]
struct Entry {
    op: u16,
    payload: Payload,
    ty: u32,
    words: [u32; 2],
}

/// The children of each instruction, by index in `SLin`.
type Children = [std::ops::Range<u32>];
