//! The names under which functions and variables can be found.

use super::enums::{Decoration, LinkageType};
use super::op;
use crate::{InstId, Result, Source, Symbol, SymbolKind};

/// Appends the symbol that the top-level instruction `anchor` declares, if any: an entry point, a
/// linkage name, or the name of a function.
pub(crate) fn symbols_at<'a>(
    source: &'a dyn Source,
    anchor: InstId,
    symbols: &mut Vec<Symbol<'a>>,
) -> Result<()> {
    let inst = source.inst(anchor)?;
    // This quickly rules out the many other decorations.
    if !inst.layout().may_have_strings() {
        return Ok(());
    }
    let (kind, target, name) = match inst.op() {
        op::ENTRY_POINT => (SymbolKind::EntryPoint, 1, 2),
        op::NAME => (SymbolKind::Name, 0, 1),
        op::DECORATE if inst.literal(1) == Some(Decoration::LINKAGE_ATTRIBUTES.0) => {
            match inst.literal(3).map(LinkageType) {
                Some(LinkageType::IMPORT) => (SymbolKind::Import, 0, 2),
                _ => (SymbolKind::Export, 0, 2),
            }
        }
        _ => return Ok(()),
    };
    let (Some(target), Some(name)) = (inst.target(target), inst.string(name)) else {
        return Ok(());
    };
    // Most names are those of locals, whose pages need not be read to rule them out.
    if source.top_level().contains(target)
        && (kind != SymbolKind::Name || source.inst(target)?.op() == op::FUNCTION)
    {
        symbols.push(Symbol {
            name,
            kind,
            inst: target,
        });
    }
    Ok(())
}
