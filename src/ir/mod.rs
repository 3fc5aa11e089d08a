//! The model: a flat module for any IR. It knows no file and no dialect.
//!
//! ```
//! use irpack::{Builder, Dialect, Op, Operand};
//!
//! let mut builder = Builder::new(Dialect::new("calc", 1));
//! let main = builder.add(Builder::ROOT, Op(1), None, &[Operand::Str(b"main")]);
//! let two = builder.add(main, Op(2), None, &[Operand::I64(2)]);
//! builder.add(main, Op(3), None, &[two.into(), two.into()]);
//! let module = builder.finish()?;
//!
//! let main = module.root().children().next().unwrap();
//! let ops: Vec<_> = module.at(main).children().map(|id| module.at(id).op()).collect();
//! assert_eq!(ops, [Op(2), Op(3)]);
//! # Ok::<(), irpack::Error>(())
//! ```
//!
//! A module is a tree of instructions. Each has an [`Op`], an optional result type and
//! [`Operand`]s, which may refer to any other instruction: forward, in cycles, across functions.
//!
//! The tree fixes the numbering. The root is 1. Its children, the *top-level* instructions,
//! follow. Then come the descendants of each top-level instruction in turn, breadth first, so
//! that siblings are consecutive and a function's whole body is one [`InstRange`].
//!
//! *Stream order* is the root, then each top-level instruction followed by its descendants. Long
//! operand lists and strings are stored in that order, and files are cut into pages along it.

mod attachment;
mod builder;
mod dialect;
mod id;
mod inst;
pub(crate) mod layout;
mod loc;
mod module;
mod operand;
mod parents;
pub(crate) mod record;
mod source;
pub(crate) mod tables;

pub use attachment::{Attachment, Role};
pub use builder::{Builder, Handle, Numbering};
pub use dialect::Dialect;
pub use id::{InstId, InstRange, Op};
pub use inst::Inst;
pub(crate) use loc::LocRun;
pub use loc::{Loc, RawLoc};
pub use module::Module;
pub(crate) use operand::halves;
pub use operand::{Operand, Operands};
pub(crate) use source::Sealed;
pub use source::Source;
