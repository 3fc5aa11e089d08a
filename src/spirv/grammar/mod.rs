//! Look-ups in the tables that are generated from Khronos's grammar.

mod cursor;
mod ext_set;
mod tables {
    include!("../generated/tables.rs");
}

pub(crate) use cursor::Cursor;
pub use ext_set::ExtSet;

use super::enums::EnumKind;
use crate::Op;

/// What the grammar expects of one operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Slot {
    Id,
    Integer,
    Float,
    String,
    /// One word of a literal of the result type.
    Number,
    /// A literal of the type of a switch's selector.
    Case,
    /// The number of an instruction in the extended set that the previous operand names.
    ExtInst,
    /// The opcode that an `OpSpecConstantOp` wraps.
    Opcode,
    Enum(EnumKind),
}

/// A start and a length in `NAMES`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Name(u16, u8);

impl Name {
    fn get(self) -> &'static str {
        &tables::NAMES[self.0.into()..][..self.1.into()]
    }
}

/// A start and a length in `SLOTS`, and how many of the last slots repeat.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Signature(u16, u8, u8);

impl Signature {
    /// Takes the first slot off.
    #[inline]
    fn pop(&mut self) -> Option<Slot> {
        let Self(start, len, repeat) = self;
        if *len == 0 {
            if *repeat == 0 {
                return None;
            }
            (*start, *len) = (*start - u16::from(*repeat), *repeat);
        }
        (*start, *len) = (*start + 1, *len - 1);
        Some(tables::SLOTS[usize::from(*start) - 1])
    }
}

/// What the result id of an instruction stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Defines {
    /// It has no result id.
    Nothing,
    /// A type.
    Type,
    /// Something else without a result type, such as a label or a string.
    Untyped,
    /// A constant or a specialization constant.
    Constant,
    /// Anything else with a result type.
    Value,
}

/// What the grammar says about an opcode.
#[derive(Debug)]
pub struct OpInfo {
    name: Name,
    signature: Signature,
    defines: Defines,
}

impl OpInfo {
    /// One more than the highest known opcode.
    pub(crate) const END: usize = tables::OP_ROWS.len();

    const fn new(name: Name, signature: Signature, defines: Defines) -> Self {
        Self {
            name,
            signature,
            defines,
        }
    }

    /// The facts about `op`, if the grammar knows it.
    #[inline]
    pub const fn of(op: Op) -> Option<&'static Self> {
        let op = op.0 as usize;
        if op >= Self::END || tables::OP_ROWS[op] == 0 {
            return None;
        }
        Some(&tables::OPS[tables::OP_ROWS[op] as usize - 1])
    }

    /// The name, such as `OpTypeInt`.
    pub fn name(&self) -> &'static str {
        self.name.get()
    }

    /// What its result id stands for.
    pub const fn defines(&self) -> Defines {
        self.defines
    }

    /// Whether it has a result id.
    pub const fn has_result(&self) -> bool {
        !matches!(self.defines, Defines::Nothing)
    }

    /// Whether it has a result type.
    pub const fn has_type(&self) -> bool {
        matches!(self.defines, Defines::Constant | Defines::Value)
    }
}

/// An enumerant, a bit of a mask or an extended instruction, with the operands that follow it.
#[derive(Debug)]
pub(crate) struct Entry {
    value: u32,
    name: Name,
    signature: Signature,
}

impl Entry {
    const fn new(value: u32, name: Name, signature: Signature) -> Self {
        Self {
            value,
            name,
            signature,
        }
    }

    /// Looks in `entries`, which are sorted by value.
    #[inline]
    fn find(entries: &[Self], value: u32) -> Option<&Self> {
        // Low values have few gaps, so an entry lies at its value or just before.
        let guess = value as usize;
        let near = entries
            .get(guess.saturating_sub(1)..=guess)
            .unwrap_or_default();
        near.iter().find(|entry| entry.value == value).or_else(|| {
            let at = entries.binary_search_by_key(&value, |entry| entry.value);
            Some(&entries[at.ok()?])
        })
    }

    pub fn name(&self) -> &'static str {
        self.name.get()
    }
}

/// An enumeration or mask, and its rows in `ENUMERANTS`.
pub(crate) struct EnumInfo {
    name: Name,
    start: u16,
    len: u16,
    is_mask: bool,
    has_parameters: bool,
}

impl EnumInfo {
    const fn new(name: Name, start: u16, len: u16, is_mask: bool, has_parameters: bool) -> Self {
        Self {
            name,
            start,
            len,
            is_mask,
            has_parameters,
        }
    }
}

impl EnumKind {
    fn info(self) -> &'static EnumInfo {
        &tables::ENUMS[self as usize]
    }

    /// The name, such as `StorageClass`.
    pub fn name(self) -> &'static str {
        self.info().name.get()
    }

    /// Whether a value is a set of bits.
    pub fn is_mask(self) -> bool {
        self.info().is_mask
    }

    /// Whether any enumerant is followed by operands of its own.
    pub(crate) fn has_parameters(self) -> bool {
        self.info().has_parameters
    }

    #[inline]
    pub(crate) fn entry(self, value: u32) -> Option<&'static Entry> {
        let info = self.info();
        Entry::find(
            &tables::ENUMERANTS[info.start.into()..][..info.len.into()],
            value,
        )
    }
}
