//! Stores compiler IR small, exact and checksummed, and reads it back by need.

#[cfg(feature = "arbitrary")]
mod arbitrary;
mod artifact;
#[cfg(feature = "cache")]
pub mod cache;
mod codec;
pub mod compare;
pub mod custom;
mod dialects;
mod error;
mod escape;
pub mod extract;
mod format;
pub mod ir;
mod limits;
pub mod lines;
mod lookup;
#[cfg(feature = "pack")]
pub mod pack;
mod read;
mod semantics;
#[cfg(feature = "serde")]
mod serde;
#[cfg(feature = "slang")]
pub mod slang;
mod sniff;
#[cfg(feature = "spirv")]
pub mod spirv;
mod store;
pub mod text;
pub mod tools;
#[cfg(feature = "train")]
#[doc(hidden)]
pub mod train;
mod write;

pub use artifact::Artifact;
pub use error::{Error, ErrorKind, Result};
pub use escape::Escaped;
pub use format::Codec;
pub use ir::{Builder, Dialect, Inst, InstId, Module, Op, Operand, Source};
pub use limits::Limits;
pub use lookup::{Definition, Insts};
pub use read::{Chunk, Reader};
pub use semantics::{Symbol, SymbolKind};
pub use sniff::Format;
pub use store::{decode, encode, to_vec, write};
pub use write::Options;
