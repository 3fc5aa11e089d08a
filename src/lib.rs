//! Stores compiler IR small, exact and checksummed, and reads it back by need.

pub mod compare;
pub mod custom;
mod dialects;
mod error;
mod escape;
pub mod extract;
pub mod ir;
mod limits;
pub mod lines;
mod semantics;
#[cfg(feature = "serde")]
mod serde;
#[cfg(feature = "slang")]
pub mod slang;
mod sniff;
#[cfg(feature = "spirv")]
pub mod spirv;
pub mod text;

pub use error::{Error, ErrorKind, Result};
pub use escape::Escaped;
pub use ir::{Builder, Dialect, Inst, InstId, Module, Op, Operand, Source};
pub use limits::Limits;
pub use semantics::{Symbol, SymbolKind};
pub use sniff::Format;
