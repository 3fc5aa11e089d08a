//! Makes a SPIR-V module smaller: without debug information, or with only some of its functions.
//!
//! ```
//! use irpack::spirv::{self, op, trim};
//!
//! let module = spirv::import(&std::fs::read("tests/fixtures/spirv/sample.spv")?)?;
//! let main = module.symbol("main")?.inst().id();
//! let part = trim::extract(&module, &[main])?;
//! let bare = trim::strip(&part, trim::Ids::Renumber)?;
//! assert!(bare.insts().all(|inst| inst.op() != op::NAME));
//! # Ok::<(), irpack::Error>(())
//! ```
//!
//! A word that the grammar cannot explain may be an id. Where that would make a result wrong, both
//! functions fail with [`ErrorKind::Unsupported`] and name the instruction.

mod extract;
mod needs;
mod strip;

pub use extract::extract;
pub use strip::{Ids, strip};

use super::output::describe;
use super::{TypedOperand, TypedOperands, op};
use crate::{Error, ErrorKind, Escaped, Inst, Operand, Result, Source};

/// The words of `inst` that may be ids, though they are not known to be.
pub(super) fn unexplained(inst: Inst<'_>) -> impl Iterator<Item = u32> {
    // A string with odd padding stays words, but these instructions have no id after theirs.
    let before_text = match inst.op() {
        op::STRING | op::EXTENSION | op::EXT_INST_IMPORT | op::SOURCE_CONTINUED => 0,
        op::NAME | op::MEMBER_NAME => 1,
        op::SOURCE => 3,
        _ => usize::MAX,
    };
    let operands = inst.operands().take(before_text);
    operands.filter_map(|operand| match operand {
        Operand::Word(word) => Some(word),
        _ => None,
    })
}

/// The error for an `action` that the unexplained `word` of `inst` makes unsafe.
#[cold]
fn refuse<T>(action: &str, source: &dyn Source, inst: Inst<'_>, word: u32) -> Result<T> {
    let mut cause = format!("an unexplained word, {word}, which may be an id");
    for operand in TypedOperands::new(source, inst)? {
        cause = match operand {
            TypedOperand::UndefinedId(id) => {
                format!("the id %{id}, which has no single definition")
            }
            TypedOperand::Enumerant(value) if value.parts().any(|part| part.name().is_none()) => {
                format!("the unknown {} {value}", value.kind.name())
            }
            TypedOperand::ExtInst(set, number) if set.inst_name(number).is_none() => {
                let import = inst.target(0).map(|id| source.inst(id)).transpose()?;
                let name = import.and_then(|import| import.string(0));
                let name = Escaped(name.unwrap_or_default());
                format!("the unknown instruction {number} of the set '{name}'")
            }
            _ => continue,
        };
        break;
    }
    let name = describe(inst.op(), inst.original_id());
    let message = format!("cannot {action} safely: {name} has {cause}");
    Err(Error::new(ErrorKind::Unsupported, message))
}
