//! The names of a top-level instruction.

use super::opcodes::table::{
    BLOCK, EXPORT_DECORATION, GENERIC, IMPORT_DECORATION, NAME_HINT_DECORATION,
};
use super::{OpClass, Opcodes, target};
use crate::{Inst, InstId, Result, Source, Symbol, SymbolKind};

impl Opcodes {
    /// Appends the mangled and readable names of the top-level instruction `anchor`.
    ///
    /// This reads its decorations and their strings. A `Generic` has its readable name on the value
    /// that it yields, which may be another `Generic`.
    pub(super) fn symbols_at<'a>(
        self,
        source: &'a dyn Source,
        anchor: InstId,
        symbols: &mut Vec<Symbol<'a>>,
    ) -> Result<()> {
        let mut next = Some(source.inst(anchor)?);
        while let Some(inst) = next {
            let mut named = false;
            for child in inst.children() {
                let decoration = source.inst(child)?;
                let is = |numbers| self.is(decoration.op(), numbers);
                let kind = if is(NAME_HINT_DECORATION) {
                    SymbolKind::Name
                } else if is(EXPORT_DECORATION) && inst.id() == anchor {
                    SymbolKind::Export
                } else if is(IMPORT_DECORATION) && inst.id() == anchor {
                    SymbolKind::Import
                } else if matches!(
                    self.class(decoration.op()),
                    Some(OpClass::Decoration) | None
                ) {
                    continue;
                } else {
                    break;
                };
                let literal = target(source, decoration, 0)?;
                if let Some(name) = literal.and_then(|literal| literal.operand(0)?.bytes()) {
                    named |= kind == SymbolKind::Name;
                    symbols.push(Symbol {
                        name,
                        kind,
                        inst: anchor,
                    });
                }
            }
            next = if named {
                None
            } else {
                self.yielded(source, inst)?
            };
        }
        Ok(())
    }

    /// The value that `inst` yields, if it is a `Generic` and the value is its own.
    fn yielded<'a>(self, source: &'a dyn Source, inst: Inst<'a>) -> Result<Option<Inst<'a>>> {
        let last_child = |inst: Inst<'_>| {
            inst.children()
                .next_back()
                .map(|id| source.inst(id))
                .transpose()
        };
        if self.is(inst.op(), GENERIC)
            && let Some(block) = last_child(inst)?
            && self.is(block.op(), BLOCK)
            && let Some(terminator) = last_child(block)?
        {
            // Only ever going down the tree ends the search, whatever the references are.
            let value = target(source, terminator, 0)?;
            return Ok(value.filter(|value| block.children().contains(value.id())));
        }
        Ok(None)
    }
}
