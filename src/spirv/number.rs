//! Literals whose width and meaning come from a type.

use std::fmt;

use super::enums::FPEncoding;
use super::op;
use crate::{Inst, Operand};

/// How the bits of a number are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum NumberKind {
    /// An integer whose type has no sign.
    Unsigned,
    /// A two's-complement integer.
    Signed,
    /// An IEEE 754 binary float.
    Float,
    /// A float in another encoding.
    Encoded(FPEncoding),
}

/// An `OpTypeInt` or an `OpTypeFloat`. It displays as `u32`, `i8` or `f16`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NumberType {
    /// How the bits are read.
    pub kind: NumberKind,
    /// The number of bits.
    pub width: u32,
}

impl NumberType {
    /// The type that `inst` declares, if it is a type of numbers.
    pub fn of(inst: Inst<'_>) -> Option<Self> {
        let kind = match (inst.op(), inst.operand(1)) {
            (op::TYPE_INT, Some(Operand::U32(0))) => NumberKind::Unsigned,
            (op::TYPE_INT, Some(Operand::U32(_))) => NumberKind::Signed,
            (op::TYPE_FLOAT, None) => NumberKind::Float,
            (op::TYPE_FLOAT, Some(Operand::U32(value))) => NumberKind::Encoded(FPEncoding(value)),
            _ => return None,
        };
        let width = inst.literal(0)?;
        Some(Self { kind, width })
    }

    /// Whether it is a type of integers.
    pub fn is_integer(self) -> bool {
        matches!(self.kind, NumberKind::Unsigned | NumberKind::Signed)
    }

    /// The bits of the exponent and of the fraction, for the IEEE 754 formats that SPIR-V has.
    fn ieee_layout(self) -> Option<(u32, u32)> {
        match (self.kind, self.width) {
            (NumberKind::Float, 16) => Some((5, 10)),
            (NumberKind::Float, 32) => Some((8, 23)),
            (NumberKind::Float, 64) => Some((11, 52)),
            _ => None,
        }
    }
}

impl fmt::Display for NumberType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.kind {
            NumberKind::Unsigned => write!(f, "u{}", self.width),
            NumberKind::Signed => write!(f, "i{}", self.width),
            NumberKind::Float => write!(f, "f{}", self.width),
            NumberKind::Encoded(encoding) => encoding.fmt(f),
        }
    }
}

/// A number of up to 64 bits. It displays as text that assembles to the same bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Number {
    ty: NumberType,
    /// Extended to 64 bits: with the sign for signed integers, else with zeros.
    bits: u64,
}

impl Number {
    /// Reads the one or two words that `ty` needs. The bits above its width must be as SPIR-V
    /// prescribes, so that the number says all that the words do.
    pub(super) fn read(ty: NumberType, mut word: impl FnMut() -> Option<u32>) -> Option<Self> {
        let (stored, mask) = match ty.width {
            1..=32 => (word()?.into(), u32::MAX.into()),
            33..=64 => (u64::from(word()?) | u64::from(word()?) << 32, u64::MAX),
            _ => return None,
        };
        let unused = 64 - ty.width;
        let bits = match ty.kind {
            NumberKind::Signed => ((stored << unused) as i64 >> unused) as u64,
            _ => stored << unused >> unused,
        };
        (bits & mask == stored).then_some(Self { ty, bits })
    }

    /// Its type.
    pub fn ty(self) -> NumberType {
        self.ty
    }

    /// Its bits, extended with the sign for a signed integer, else with zeros.
    pub fn bits(self) -> u64 {
        self.bits
    }

    /// The value of an integer that is not negative.
    pub fn to_u64(self) -> Option<u64> {
        match self.ty.kind {
            NumberKind::Unsigned => Some(self.bits),
            NumberKind::Signed => (self.bits as i64).try_into().ok(),
            _ => None,
        }
    }

    /// The value of an IEEE 754 float.
    pub fn to_f64(self) -> Option<f64> {
        self.ty.ieee_layout()?;
        Some(match self.ty.width {
            16 => half(self.bits as u16).into(),
            32 => f32::from_bits(self.bits as u32).into(),
            _ => f64::from_bits(self.bits),
        })
    }

    /// Writes a float in hexadecimal, the only form that assembly has for infinities and NaNs.
    fn fmt_hex(
        self,
        (exponent_bits, fraction_bits): (u32, u32),
        f: &mut fmt::Formatter<'_>,
    ) -> fmt::Result {
        let field = |shift: u32, len: u32| self.bits >> shift & ((1 << len) - 1);
        let sign = if field(self.ty.width - 1, 1) == 1 {
            "-"
        } else {
            ""
        };
        let (stored, mut fraction) = (field(fraction_bits, exponent_bits), field(0, fraction_bits));
        let mut exponent = stored as i32 - ((1 << (exponent_bits - 1)) - 1);
        if stored == 0 {
            let Some(highest) = fraction.checked_ilog2() else {
                return write!(f, "{sign}0x0p+0");
            };
            let shift = fraction_bits - highest;
            fraction = (fraction ^ 1 << highest) << shift;
            exponent += 1 - shift as i32;
        }
        write!(f, "{sign}0x1")?;
        if fraction != 0 {
            let digits = (fraction_bits - fraction.trailing_zeros()).div_ceil(4) as usize;
            let shown = fraction << (64 - fraction_bits) >> (64 - 4 * digits);
            write!(f, ".{shown:0digits$x}")?;
        }
        write!(f, "p{exponent:+}")
    }
}

impl From<f32> for Number {
    fn from(value: f32) -> Self {
        let ty = NumberType {
            kind: NumberKind::Float,
            width: 32,
        };
        Self {
            ty,
            bits: value.to_bits().into(),
        }
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let single = f32::from_bits(self.bits as u32);
        let double = f64::from_bits(self.bits);
        match (self.ty.kind, self.ty.ieee_layout()) {
            (NumberKind::Unsigned, _) => self.bits.fmt(f),
            (NumberKind::Signed, _) => (self.bits as i64).fmt(f),
            (_, Some((8, _))) if single.is_normal() || single == 0.0 => decimal(single, f),
            (_, Some((11, _))) if double.is_normal() || double == 0.0 => decimal(double, f),
            (_, Some(layout)) => self.fmt_hex(layout, f),
            // `!` makes an assembler take a word as it is.
            (_, None) if self.ty.width <= 32 => write!(f, "!{:#x}", self.bits),
            (_, None) => write!(f, "!{:#x} !{:#x}", self.bits as u32, self.bits >> 32),
        }
    }
}

/// Writes the shortest decimal that reads back as `value`.
fn decimal<F>(value: F, f: &mut fmt::Formatter<'_>) -> fmt::Result
where
    F: Copy + Into<f64> + fmt::Display + fmt::LowerExp,
{
    let size = value.into().abs();
    if size == 0.0 || (1e-5..1e10).contains(&size) {
        write!(f, "{value}")
    } else {
        write!(f, "{value:e}")
    }
}

fn half(bits: u16) -> f32 {
    let fraction = f32::from(bits & 0x3ff);
    let size = match bits >> 10 & 31 {
        0 => fraction * 2f32.powi(-24),
        31 if fraction == 0.0 => f32::INFINITY,
        31 => f32::NAN,
        exponent => (1024.0 + fraction) * 2f32.powi(i32::from(exponent) - 25),
    };
    if bits >> 15 == 1 { -size } else { size }
}
