//! SPIR-V: in and out byte for byte, typed operands, reflection and editing.
//!
//! ```
//! use irpack::spirv::{self, op};
//!
//! let bytes = std::fs::read("tests/fixtures/spirv/sample.spv")?;
//! let module = spirv::import(&bytes)?;
//! assert!(module.insts().any(|inst| inst.op() == op::ENTRY_POINT));
//! assert_eq!(spirv::export(&module)?, bytes);
//! # Ok::<(), irpack::Error>(())
//! ```

pub mod build;
pub mod edit;
pub mod enums;
mod export;
mod grammar;
mod header;
pub(crate) mod hints;
mod import;
pub mod interface;
mod number;
mod output;
pub(crate) mod pages;
pub mod query;
pub(crate) mod semantics;
mod shorthand;
mod symbols;
pub(crate) mod text;
pub mod trim;
mod typed;
pub mod view;

/// Opcodes, for use in patterns.
///
/// ```
/// assert_eq!(irpack::spirv::op::TYPE_INT, irpack::Op(21));
/// ```
pub mod op {
    include!("generated/op.rs");
}

/// The numbers of the instructions of each extended set.
///
/// ```
/// assert_eq!(irpack::spirv::ext::glsl::SQRT, 31);
/// ```
pub mod ext {
    include!("generated/ext.rs");
}

pub use export::{encode_inst, export};
pub use grammar::{Defines, ExtSet, OpInfo};
pub use header::{ByteOrder, Header};
pub use import::{import, import_with};
pub use number::{Number, NumberKind, NumberType};
pub(crate) use symbols::symbols_at;
pub use text::display_inst;
pub use typed::{TypedOperand, TypedOperands};
pub use view::View;

use crate::Dialect;

/// The dialect of SPIR-V modules.
pub fn dialect() -> Dialect {
    Dialect::new(Dialect::SPIRV, 1)
}
