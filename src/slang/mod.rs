//! Slang's `.slang-module` files, in and out, byte for byte.
//!
//! ```
//! use irpack::ir::Handle;
//! use irpack::{Builder, Operand, slang};
//!
//! let file = std::fs::read("tests/fixtures/slang/2026.14.1/scale.slang-module")?;
//! let module = slang::import(&file)?;
//! assert_eq!(slang::export(&module)?, file);
//!
//! // Change a constant. The compiler imports the result like the original.
//! let holds_factor = |inst: &irpack::Inst| inst.operand(0) == Some(Operand::I64(7919));
//! let factor = module.insts().find(holds_factor).unwrap();
//! let mut builder = Builder::copy_of(&module)?;
//! builder.set_operands(Handle::of_copied(factor.id()), &[Operand::I64(104_729)]);
//! assert_ne!(slang::export(&builder.finish()?)?, file);
//! # Ok::<(), irpack::Error>(())
//! ```
//!
//! The root of the module is Slang's module instruction. A literal has its value as its operand;
//! all other operands are references. The AST, the debug chunk and the container ride along as
//! attachments. [`Opcodes`] names the instructions, and [`lines`] resolves their locations.

mod arrays;
mod ast;
mod bytes;
mod container;
mod debug;
mod debug_insts;
mod export;
mod fossil;
mod import;
mod opcodes;
mod patch;
pub(crate) mod semantics;
mod skeleton;
mod strip;
mod symbols;
mod table;
mod traces;
mod tree;

pub(crate) use debug::check_lines_of_file;
pub use debug::lines;
pub use export::export;
pub use import::{import, import_with};
pub use opcodes::{OpClass, Opcodes, Release};
pub use strip::strip;

use crate::{Dialect, Error, ErrorKind, Inst, Operand, Result, Source};
use opcodes::Numbering;

// The names of the attachments, which `spec/slang.md` describes.
const SKELETON: &str = "slang";
const AST: &str = "slang.ast";
const DEBUG: &str = "slang.dbg";
const PLANS: &str = "slang.ir";
const PATCH: &str = "slang.patch";
const OPAQUE_FILE: &str = "slang.file";
const OPAQUE_VERSION: &str = "slang.version";

/// The Slang version that wrote a module which is kept whole because its layout is unknown, or
/// `"unknown"` if the file does not tell. `None` for every module that has its instructions.
pub fn opaque_version(source: &dyn Source) -> Result<Option<String>> {
    if Numbering::of(source.dialect()) != Some(Numbering::Opaque) {
        return Ok(None);
    }
    let version = source.attachment(OPAQUE_VERSION)?.unwrap_or(b"unknown");
    Ok(Some(crate::Escaped(version).to_string()))
}

/// Fails unless `source` is a Slang module with instructions. For an opaque one, the error names
/// its version.
pub(crate) fn require_instructions(source: &dyn Source) -> Result<()> {
    require_dialect(source)?;
    opaque_version(source)?.map_or(Ok(()), |version| {
        let message = format!(
            "the module is from Slang version {version}, whose layout is not known: \
             it can be stored and returned, but its instructions cannot be read"
        );
        Err(Error::new(ErrorKind::Unsupported, message))
    })
}

fn require_dialect(source: &dyn Source) -> Result<()> {
    let dialect = source.dialect();
    if dialect.name() != Dialect::SLANG {
        let message = format!("the module is {dialect}, where a Slang module was expected");
        return Err(Error::new(ErrorKind::WrongDialect, message));
    }
    Ok(())
}

/// The instruction that the operand of `inst` at `position` refers to.
fn target<'a>(source: &'a dyn Source, inst: Inst<'_>, position: usize) -> Result<Option<Inst<'a>>> {
    let id = inst.operand(position).and_then(Operand::target);
    id.map(|id| source.inst(id)).transpose()
}

/// Blames an attachment for an error, and drops the offset, which is none in any file.
fn damaged(name: &str) -> impl FnOnce(Error) -> Error {
    move |error| {
        let message = format!("the attachment '{name}' is damaged: {}", error.message());
        Error::new(error.kind(), message)
    }
}
