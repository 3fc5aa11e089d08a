//! The enumerations and masks of the grammar. Each is open: it holds unknown values too.
//!
//! ```
//! use irpack::spirv::enums::{MemoryAccess, StorageClass};
//!
//! assert_eq!(StorageClass(2), StorageClass::UNIFORM);
//! assert_eq!(StorageClass::UNIFORM.to_string(), "Uniform");
//! assert_eq!(StorageClass(777).to_string(), "777");
//! assert_eq!(MemoryAccess(3).to_string(), "Volatile|Aligned");
//! ```

use std::fmt;

/// A value of any enumeration or mask. It displays by name, and what has no name as a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Enumerant {
    /// The enumeration or mask.
    pub kind: EnumKind,
    /// The value, or the set bits.
    pub value: u32,
}

impl Enumerant {
    /// The name of exactly this value, or of this single bit.
    pub fn name(self) -> Option<&'static str> {
        Some(self.kind.entry(self.value)?.name())
    }

    /// Each set bit of a mask, the lowest first. Anything else gives itself.
    pub fn parts(self) -> impl Iterator<Item = Self> {
        let mut left = Some(self.value);
        std::iter::from_fn(move || {
            let mut value = left.take()?;
            if self.kind.is_mask() {
                let higher = value & value.wrapping_sub(1);
                left = (higher != 0).then_some(higher);
                value ^= higher;
            }
            Some(Self { value, ..self })
        })
    }
}

impl fmt::Display for Enumerant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (position, part) in self.parts().enumerate() {
            if position > 0 {
                f.write_str("|")?;
            }
            match part.name() {
                Some(name) => f.write_str(name)?,
                None if self.kind.is_mask() => write!(f, "{:#x}", part.value)?,
                None => write!(f, "{}", part.value)?,
            }
        }
        Ok(())
    }
}

macro_rules! enumerations {
    ($($kind:ident { $($constant:ident = $value:literal, $name:literal;)* })*) => {
        /// Names one of the enumerations and masks in this module.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum EnumKind {
            $(#[doc = concat!("[`", stringify!($kind), "`]")] $kind,)*
        }

        $(
            #[doc = concat!("The operand kind `", stringify!($kind), "`.")]
            #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
            pub struct $kind(pub u32);

            impl $kind {
                $(#[doc = concat!("`", $name, "`")] pub const $constant: Self = Self($value);)*
            }

            impl From<$kind> for Enumerant {
                #[inline]
                fn from($kind(value): $kind) -> Self {
                    Self { kind: EnumKind::$kind, value }
                }
            }

            impl fmt::Display for $kind {
                #[inline]
                fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                    Enumerant::from(*self).fmt(f)
                }
            }
        )*
    };
}

include!("generated/enums.rs");
