//! What the layers below the dialects ask of a dialect.

use crate::Result;
use crate::ir::{InstId, Op, Source};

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

/// The meaning of one module's instructions, as far as dialect-neutral code needs it.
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
}
