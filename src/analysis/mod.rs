//! Work on a module of any dialect. What an instruction means is learned from the
//! [`Semantics`](crate::semantics::Semantics) that the caller hands in.

pub(crate) mod closure;
#[cfg(feature = "compare")]
pub(crate) mod compare;
pub(crate) mod text;
