//! Stores compiler IR small, exact and checksummed, and reads it back by need.

mod error;
mod escape;
pub mod ir;
mod limits;
mod semantics;

pub use error::{Error, ErrorKind, Result};
pub use escape::Escaped;
pub use ir::{Builder, Dialect, Inst, InstId, Module, Op, Operand, Source};
pub use limits::Limits;
pub use semantics::{Symbol, SymbolKind};
