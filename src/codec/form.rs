//! Forms: how an instruction is put together from constants and holes.

use crate::format::bytes::{Cursor, put_varint};
use crate::ir::layout::Kind;
use crate::{Error, Result};

/// The lanes of a form: the result type, then up to seven operand words.
pub(crate) const LANES: usize = 8;

/// The number of contexts that [`Base::Delta`] lanes keep their last values in.
pub(crate) const CONTEXTS: usize = 64;

/// What a lane's number is relative to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Base {
    /// Nothing.
    Zero,
    /// The value number at which the last scope opened.
    Scope,
    /// The previous value, counting backwards.
    Back,
    /// The next value, which is the instruction itself if it is one.
    Ahead,
    /// What the lane last held in the form's context. The number is zigzagged.
    Delta,
}

/// Where a lane's number lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Size {
    /// It is 0.
    Empty,
    /// In a hole of one byte.
    Byte,
    /// In a hole of two bytes.
    Short,
    /// In a hole of four bytes.
    Long,
    /// In the form; for the result type, in the shape.
    Constant,
}

impl Size {
    pub const fn hole_bytes(self) -> usize {
        [0, 1, 2, 4, 0][self as usize]
    }
}

/// One lane. Its low byte is 32 times the kind, plus 5 times the base, plus the size; the rest is
/// the constant, if it has one.
///
/// Kind 0 is the high word of the 64-bit operand in the lane before.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Lane(pub u32);

impl Lane {
    const BASES: [Base; 5] = [
        Base::Zero,
        Base::Scope,
        Base::Back,
        Base::Ahead,
        Base::Delta,
    ];
    const SIZES: [Size; 5] = [
        Size::Empty,
        Size::Byte,
        Size::Short,
        Size::Long,
        Size::Constant,
    ];

    pub const KIND_STEP: u32 = 32;
    pub const BASE_STEP: u32 = 5;
    /// The least base and size that make a delta.
    pub const FIRST_DELTA: u32 = Base::Delta as u32 * Self::BASE_STEP;
    pub const CONSTANT_SHIFT: u32 = 8;
    pub const MAX_CONSTANT: u32 = u32::MAX >> Self::CONSTANT_SHIFT;

    /// A lane without a constant.
    pub const fn new(kind: Kind, base: Base, size: Size) -> Self {
        Self(kind as u32 * Self::KIND_STEP + base as u32 * Self::BASE_STEP + size as u32)
    }

    #[inline]
    pub fn constant(self) -> u32 {
        self.0 >> Self::CONSTANT_SHIFT
    }

    #[inline]
    pub fn kind(self) -> Option<Kind> {
        Kind::from_bits(self.0 / Self::KIND_STEP)
    }

    /// The base, which a valid lane has.
    #[inline]
    pub const fn base(self) -> Option<Base> {
        match (self.0 % Self::KIND_STEP / Self::BASE_STEP) as usize {
            base @ 0..5 => Some(Self::BASES[base]),
            _ => None,
        }
    }

    #[inline]
    pub const fn size(self) -> Size {
        Self::SIZES[(self.0 % Self::KIND_STEP % Self::BASE_STEP) as usize]
    }
}

/// The number of operand lanes of a form, and what else its instructions have.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Traits(pub u16);

impl Traits {
    /// It has a result type, in lane 0.
    pub const TYPED: u16 = 1 << 3;
    /// It takes the next value number, and the next original id if the module has those.
    pub const VALUE: u16 = 1 << 4;
    /// A string operand follows the lanes.
    pub const TEXT: u16 = 1 << 5;
    /// It has children.
    pub const PARENT: u16 = 1 << 6;
    /// A list of operands comes last.
    pub const LIST: u16 = 1 << 7;
    /// It opens a scope, which starts after it.
    pub const SCOPE: u16 = 1 << 8;
    const END: u32 = 1 << 9;

    #[inline]
    pub fn has(self, flag: u16) -> bool {
        self.0 & flag != 0
    }

    #[inline]
    pub fn operand_lanes(self) -> usize {
        usize::from(self.0 & 7)
    }

    /// The words before the operands: the first, the type and the instruction's own name.
    #[inline]
    pub fn leading_words(self) -> usize {
        1 + usize::from(self.has(Self::TYPED)) + usize::from(self.has(Self::VALUE))
    }

    /// The words of an instruction, without its text and list.
    #[inline]
    pub fn words(self) -> usize {
        self.leading_words() + self.operand_lanes()
    }

    /// The lanes in use.
    #[inline]
    pub fn lanes(self) -> std::ops::Range<usize> {
        usize::from(!self.has(Self::TYPED))..self.operand_lanes() + 1
    }
}

/// A form. Whatever it does not use is zero.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Form {
    pub op: u16,
    pub traits: Traits,
    pub context: u8,
    pub lanes: [Lane; LANES],
}

impl Form {
    pub fn write(&self, out: &mut Vec<u8>) {
        put_varint(out, self.op);
        put_varint(out, self.traits.0);
        for at in self.traits.lanes() {
            out.push(self.lanes[at].0 as u8);
            if at > 0 && self.lanes[at].size() == Size::Constant {
                put_varint(out, self.lanes[at].constant());
            }
        }
        if self.has_deltas() {
            out.push(self.context);
        }
    }

    /// Reads a form, and checks it.
    #[inline]
    pub fn read(input: &mut Cursor<'_>) -> Result<Self> {
        let invalid = || Error::malformed("a form is invalid");
        let op = u16::try_from(input.varint()?).map_err(|_| invalid())?;
        let traits = input.varint()?;
        let mut form = Self {
            op,
            traits: Traits(traits as u16),
            ..Self::default()
        };
        let (mut sound, mut high_word, mut deltas) = (traits < Traits::END, false, false);
        for at in form.traits.lanes() {
            let mut lane = Lane(input.byte()?.into());
            if at > 0 && lane.size() == Size::Constant {
                let constant = input.varint()?;
                sound &= constant <= Lane::MAX_CONSTANT;
                lane.0 |= constant << Lane::CONSTANT_SHIFT;
            }
            form.lanes[at] = lane;
            sound &= lane.base().is_some()
                & (lane.kind().is_none() == high_word)
                & !lane.kind().is_some_and(Kind::is_bytes);
            high_word = lane.kind().is_some_and(|kind| kind.words() == 2);
            deltas |= lane.base() == Some(Base::Delta);
        }
        if deltas {
            form.context = input.byte()?;
        }
        let ty = form.lanes[0];
        sound &= !high_word
            & (usize::from(form.context) < CONTEXTS)
            & (!form.traits.has(Traits::TYPED) | (ty.kind() == Some(Kind::Ref)))
            & !(form.type_in_shape() & (ty.base() == Some(Base::Delta)));
        if sound { Ok(form) } else { Err(invalid()) }
    }

    fn has_deltas(&self) -> bool {
        self.lanes
            .iter()
            .any(|lane| lane.base() == Some(Base::Delta))
    }

    /// Whether each shape of this form gives the number of its result type.
    #[inline]
    fn type_in_shape(&self) -> bool {
        self.lanes[0].size() == Size::Constant
    }
}

/// The forms in `bytes`, which come from our own encoder.
pub(crate) fn read_all(bytes: &[u8]) -> impl Iterator<Item = Form> {
    let mut input = Cursor(bytes);
    std::iter::from_fn(move || {
        (!input.0.is_empty())
            .then(|| Form::read(&mut input).expect("the encoder's forms are valid"))
    })
}
