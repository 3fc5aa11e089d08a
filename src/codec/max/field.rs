//! The bytes of a flat page: instructions, each an op and tagged fields.

use crate::format::bytes::{Cursor, put_bytes, put_varint};
use crate::{Error, Result};

/// What a field holds. The numbers 1 to 7 are those of the kinds of operands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Tag {
    /// Nothing: the instruction ends.
    #[default]
    End,
    RefByIndex,
    U32,
    Word,
    Str,
    Blob,
    I64,
    F64,
    RefByName,
    TypeByIndex,
    TypeByName,
    /// What references within the page call the instruction.
    Name,
    Children,
}

impl Tag {
    /// By number.
    pub const ALL: [Self; 13] = [
        Self::End,
        Self::RefByIndex,
        Self::U32,
        Self::Word,
        Self::Str,
        Self::Blob,
        Self::I64,
        Self::F64,
        Self::RefByName,
        Self::TypeByIndex,
        Self::TypeByName,
        Self::Name,
        Self::Children,
    ];

    pub fn new(number: u32) -> Result<Self> {
        let tag = Self::ALL.get(number as usize).copied();
        tag.ok_or_else(|| Error::malformed(format!("no field has the tag {number}")))
    }

    pub fn is_operand(self) -> bool {
        (Self::RefByIndex as u8..=Self::RefByName as u8).contains(&(self as u8))
    }

    pub fn is_index(self) -> bool {
        matches!(self, Self::RefByIndex | Self::TypeByIndex)
    }
}

/// One field. It has a number, bytes or neither, as its tag says.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Field<'a> {
    pub tag: Tag,
    pub number: u64,
    pub bytes: &'a [u8],
}

impl<'a> Field<'a> {
    pub fn new(tag: Tag, number: impl Into<u64>) -> Self {
        Self {
            tag,
            number: number.into(),
            bytes: &[],
        }
    }

    /// Reads a field, or the end of the instruction.
    pub fn next(input: &mut Cursor<'a>) -> Result<Option<Self>> {
        let mut field = Self::new(Tag::new(input.byte()?.into())?, 0_u32);
        match field.tag {
            Tag::End => return Ok(None),
            Tag::Str | Tag::Blob => field.bytes = input.bytes()?,
            Tag::I64 | Tag::F64 => field.number = input.varint64()?,
            _ => field.number = input.varint()?.into(),
        }
        Ok(Some(field))
    }

    pub fn write(self, out: &mut Vec<u8>) {
        out.push(self.tag as u8);
        match self.tag {
            Tag::End => {}
            Tag::Str | Tag::Blob => put_bytes(out, self.bytes),
            _ => put_varint(out, self.number),
        }
    }
}

/// Reads the op of the next instruction, or the end of the page.
pub(super) fn read_op(input: &mut Cursor<'_>) -> Result<Option<u16>> {
    op_of(input.varint()?.into())
}

/// The op that a page's number stands for.
pub(super) fn op_of(number: u64) -> Result<Option<u16>> {
    let op = number.checked_sub(1).map(u16::try_from).transpose();
    op.map_err(|_| Error::malformed("an op is too large"))
}

/// The inverse of [`op_of`].
pub(super) fn number_of(op: Option<u16>) -> u32 {
    op.map_or(0, |op| u32::from(op) + 1)
}

/// Whether `bytes` are flat pages, none empty, with every number as short as it can be.
pub(super) fn are_pages(bytes: &[u8]) -> bool {
    let (mut input, mut copy) = (Cursor(bytes), Vec::new());
    let mut copy_page = |input: &mut Cursor<'_>| -> Result<bool> {
        let mut insts = 0;
        while let op @ Some(_) = read_op(input)? {
            put_varint(&mut copy, number_of(op));
            while let Some(field) = Field::next(input)? {
                field.write(&mut copy);
            }
            Field::default().write(&mut copy);
            insts += 1;
        }
        copy.push(0);
        Ok(insts > 0)
    };
    while !input.0.is_empty() {
        if !copy_page(&mut input).unwrap_or(false) {
            return false;
        }
    }
    copy == bytes
}
