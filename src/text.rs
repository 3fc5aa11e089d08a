//! Modules as text for people.
//!
//! ```
//! use irpack::custom::Description;
//! use irpack::{Builder, Op, Operand, text};
//!
//! let calc = Description::new("calc", 1).op(Op(1), "func").op(Op(2), "const");
//! let mut builder = calc.builder()?;
//! let main = builder.add(Builder::ROOT, Op(1), None, &[Operand::Str(b"main")]);
//! let two = builder.add(main, Op(2), None, &[Operand::I64(2)]);
//! builder.add(main, Op(3), None, &[two.into(), main.into()]);
//! let (module, ids) = builder.finish_numbered()?;
//!
//! let mut out = Vec::new();
//! text::dump_insts(&module, &[ids[main]], &mut out, &text::Options::default())?;
//! assert_eq!(out, b"%2 = func \"main\"\n  %3 = const 2\n  %4 = op3 %3, %2(\"main\")\n");
//! # Ok::<(), irpack::Error>(())
//! ```
//!
//! SPIR-V is shown as standard assembly. Any other dialect has a line for each instruction, below
//! its parent and indented:
//!
//! | text | meaning |
//! |---|---|
//! | `%7 = add %5, %6 : %3` | index, opcode, operands, result type |
//! | `op12` | an opcode without a name |
//! | `%3(Int)`, `%4("x")` | a top-level instruction, with a hint: its opcode or its literal |
//! | `none` | a reference to nothing |
//! | `5`, `5u`, `5.0`, `?0x5` | 64-bit integer, 32-bit number, float, word of unknown meaning |
//! | `"a\n"`, `x"00ff"` | string, blob |
//! | `// a.slang:3:14` | source location |

use std::io::Write;

use crate::analysis::text::Generic;
use crate::semantics::Semantics;
#[cfg(feature = "spirv")]
use crate::spirv;
use crate::{InstId, Result, Source, dialects};

/// How a module is shown.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// Colours the text with ANSI escapes.
    pub color: bool,
    /// Shows SPIR-V's ids as numbers, not by friendly names.
    pub raw_ids: bool,
    /// Leaves SPIR-V's strings unescaped, so that the text assembles to the same bytes. That is
    /// not safe for a terminal.
    pub exact_strings: bool,
    /// The Slang release that wrote the module, which table IR does not tell. With it, all opcodes
    /// are named. The whole module is then checked against that release, and refused if it does
    /// not fit.
    #[cfg(feature = "slang")]
    pub slang_release: Option<crate::slang::Release>,
}

/// Writes the whole module. `out` needs no buffer.
pub fn dump(source: &dyn Source, mut out: impl Write, options: &Options) -> Result<()> {
    let semantics = semantics(source, options)?;
    #[cfg(feature = "spirv")]
    if let Some(options) = assembly(source, options) {
        return spirv::text::disassemble(source, out, &options);
    }
    Generic::new(source, &*semantics, options.color)?.write_module(&mut out)
}

/// Writes the given top-level instructions with their descendants. `out` needs no buffer.
///
/// Of a lazy module it reads little more than these and what they refer to directly.
pub fn dump_insts(
    source: &dyn Source,
    insts: &[InstId],
    mut out: impl Write,
    options: &Options,
) -> Result<()> {
    let semantics = semantics(source, options)?;
    #[cfg(feature = "spirv")]
    if let Some(options) = assembly(source, options) {
        return spirv::text::disassemble_part(source, insts, out, &options);
    }
    Generic::new(source, &*semantics, options.color)?.write_insts(insts, &mut out)
}

/// The disassembler's options, if `source` is SPIR-V.
#[cfg(feature = "spirv")]
fn assembly(source: &dyn Source, options: &Options) -> Option<spirv::text::Options> {
    (source.dialect().name() == crate::Dialect::SPIRV).then_some(spirv::text::Options {
        raw_ids: options.raw_ids,
        color: options.color,
        escape: !options.exact_strings,
    })
}

fn semantics(source: &dyn Source, options: &Options) -> Result<Box<dyn Semantics>> {
    match options {
        #[cfg(feature = "slang")]
        &Options {
            slang_release: Some(release),
            ..
        } => dialects::of_release(source, release),
        _ => dialects::semantics_of_code(source),
    }
}
