//! What the layers below the dialects ask of a dialect.

use std::ops::Range;

use crate::Result;
use crate::ir::{Attachment, Inst, InstId, InstRange, Op, Role, Source};
use crate::lines::LineTable;

/// A name under which a top-level instruction can be found. Names need not be unique.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Symbol<'a> {
    /// The name, which need not be UTF-8.
    pub name: &'a [u8],
    /// What gave the name.
    pub kind: SymbolKind,
    /// The top-level instruction that is named.
    pub inst: InstId,
}

/// What gave a [`Symbol`] its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum SymbolKind {
    /// The name by which a host starts a shader or kernel.
    EntryPoint,
    /// The link name of something that this module defines.
    Export,
    /// The link name of something that another module defines.
    Import,
    /// A name meant for people.
    Name,
}

/// How a top-level instruction belongs with others that do not refer to it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(not(feature = "spirv"), expect(dead_code, reason = "only SPIR-V ties"))]
pub(crate) enum Tie {
    /// It holds for the whole module, as a capability does.
    Module,
    /// It describes the targets of the operands at these positions, as a decoration does.
    Operands(Range<usize>),
    /// It continues the instruction before it.
    Previous,
}

impl Tie {
    /// The instructions that `inst` describes, where the root stands for the whole module.
    pub fn targets<'a>(self, inst: Inst<'a>) -> impl Iterator<Item = InstId> + 'a {
        let (implied, positions) = match self {
            Self::Module => (Some(InstId::ROOT), 0..0),
            Self::Previous => (InstId::new(inst.id().get() - 1), 0..0),
            Self::Operands(positions) => (None, positions),
        };
        let operands = inst.operands().take(positions.end).skip(positions.start);
        implied
            .into_iter()
            .chain(operands.filter_map(|operand| operand.target()))
    }
}

/// Appends what follows the `%` in a reference to an instruction.
pub(crate) type Labels<'a> = &'a dyn Fn(InstId, &mut String);

/// Shows single instructions of one module, safe for a terminal.
pub(crate) trait Printer {
    /// Appends the label that the module's own text gives to `id`.
    fn label(&self, id: InstId, text: &mut String);

    /// Appends `inst` without its children, and without a line break.
    fn line(&self, inst: Inst<'_>, labels: Labels<'_>, text: &mut String) -> Result<()>;
}

/// The meaning of one module's instructions, as far as dialect-neutral code needs it.
#[cfg_attr(
    not(feature = "compare"),
    allow(dead_code, reason = "part of it serves comparing")
)]
pub(crate) trait Semantics: Send + Sync {
    /// The name of `op`, if it is known for certain.
    fn op_name(&self, op: Op) -> Option<&str>;

    /// Appends the symbols that the top-level instruction `anchor` declares.
    ///
    /// The anchor may be the named instruction or another one that points at it. The symbol index
    /// maps hashes of names to anchors, so this must touch few instructions.
    fn symbols_at<'a>(
        &self,
        source: &'a dyn Source,
        anchor: InstId,
        symbols: &mut Vec<Symbol<'a>>,
    ) -> Result<()>;

    /// Whether `inst` and its descendants only serve debugging, unless other instructions refer
    /// to them.
    fn is_debug(&self, _source: &dyn Source, _inst: Inst<'_>) -> Result<bool> {
        Ok(false)
    }

    /// By index, further instructions that only serve debugging, where telling takes the whole module.
    fn debug_marks(&self, _source: &dyn Source) -> Result<Option<Vec<bool>>> {
        Ok(None)
    }

    /// Whether the root's operand at `position` only says how a foreign file was written.
    fn is_encoding(&self, _position: usize) -> bool {
        false
    }

    /// What counts as content in the encoding attachment `name`, if any of it does.
    fn content_of_encoding(&self, _source: &dyn Source, _name: &str) -> Result<Option<Vec<u8>>> {
        Ok(None)
    }

    /// The table that resolves the module's debug locations.
    fn lines(&self, source: &dyn Source) -> Result<LineTable> {
        Ok(LineTable::attached_to(source)?.unwrap_or_default())
    }

    /// How the top-level instruction `inst` belongs with others that do not refer to it.
    fn tie(&self, _inst: Inst<'_>) -> Option<Tie> {
        None
    }

    /// The top-level instructions among which a valid module has all its ties.
    fn preamble(&self, _source: &dyn Source) -> Result<InstRange> {
        Ok(InstRange::default())
    }

    /// What shows single instructions in the dialect's own text, if it has one.
    fn printer<'a>(&self, _source: &'a dyn Source) -> Result<Option<Box<dyn Printer + 'a>>> {
        Ok(None)
    }

    /// Whether `attachment` still holds for a part that is cut out of the module.
    fn holds_for_part(&self, attachment: &Attachment<'_>) -> bool {
        attachment.role == Role::Debug
    }
}

/// All symbols of a module, in the order of their anchors.
pub(crate) fn symbols<'a>(
    source: &'a dyn Source,
    semantics: &dyn Semantics,
) -> Result<Vec<Symbol<'a>>> {
    let mut symbols = Vec::new();
    for anchor in source.top_level() {
        semantics.symbols_at(source, anchor, &mut symbols)?;
    }
    Ok(symbols)
}
