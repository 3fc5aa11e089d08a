//! Checks table IR against the opcodes of a release.
//!
//! An opcode added in another release shifts all later ones, and so breaks the rules here: which
//! instructions carry a value, where decorations and terminators stand, what names a symbol.

use super::table::{
    BLOB_LIT, BLOCK, BOOL_LIT, DEBUG_LINE, DEBUG_SOURCE, EXPORT_DECORATION, FLOAT_LIT,
    IMPORT_DECORATION, INT_LIT, MODULE, NAME_HINT_DECORATION, PTR_LIT, STRING_LIT,
};
use super::{OpClass, Opcodes};
use crate::{Error, ErrorKind, Inst, InstId, Operand, Result, Source};

/// What a module that passed has shown.
#[derive(Default)]
pub(super) struct Findings {
    has_export: bool,
    /// Whether an opcode lies between the literals and `ExportDecoration`.
    needs_export: bool,
}

impl Findings {
    /// Whether each opcode in use up to `ExportDecoration` lies below one that was confirmed.
    pub fn pin_numbers(&self) -> bool {
        self.has_export || !self.needs_export
    }
}

/// Fails with [`ErrorKind::WrongDialect`] at the first instruction that does not fit `opcodes`.
pub(super) fn check(source: &dyn Source, opcodes: Opcodes) -> Result<Findings> {
    let mut findings = Findings::default();
    let between = BLOB_LIT[opcodes.column] + 1..EXPORT_DECORATION[opcodes.column];
    for id in source.ids() {
        let inst = source.inst(id)?;
        let op = inst.op();
        let fault = match own_fault(source, opcodes, inst)? {
            None => children_fault(source, opcodes, inst)?,
            fault => fault,
        };
        if let Some(fault) = fault {
            let name = opcodes.name(op).unwrap_or("unknown");
            let message = format!("{id} (opcode {}, there {name}) {fault}", op.0);
            return Err(Error::new(ErrorKind::WrongDialect, message));
        }
        findings.has_export |= opcodes.is(op, EXPORT_DECORATION);
        findings.needs_export |=
            between.contains(&op.0) && opcodes.class(op) != Some(OpClass::Constant);
    }
    Ok(findings)
}

fn own_fault(
    source: &dyn Source,
    opcodes: Opcodes,
    inst: Inst<'_>,
) -> Result<Option<&'static str>> {
    let is = |numbers| opcodes.is(inst.op(), numbers);
    let Some(class) = opcodes.class(inst.op()) else {
        return Ok(Some("has no meaning"));
    };
    if inst.id() == InstId::ROOT && !is(MODULE) {
        return Ok(Some("is the root"));
    }
    let first = inst.operand(0);
    let value_fits = match first {
        Some(Operand::Str(_) | Operand::Blob(_)) => is(STRING_LIT) || is(BLOB_LIT),
        Some(Operand::I64(_)) => is(INT_LIT) || is(PTR_LIT),
        Some(Operand::F64(_)) => is(FLOAT_LIT),
        Some(Operand::U32(_)) => is(BOOL_LIT),
        _ => ![STRING_LIT, BLOB_LIT, INT_LIT, PTR_LIT, FLOAT_LIT, BOOL_LIT]
            .into_iter()
            .any(is),
    };
    if !value_fits {
        return Ok(Some("has the wrong kind of value"));
    }

    let target = crate::slang::target(source, inst, 0)?;
    let text = target.and_then(|target| target.operand(0)?.bytes());
    let links = is(EXPORT_DECORATION) || is(IMPORT_DECORATION);
    let is_mangled = inst.operands().len() == 1 && text.is_some_and(|text| text.starts_with(b"_S"));
    let takes_source = target.is_some_and(|target| opcodes.is(target.op(), DEBUG_SOURCE));
    Ok(
        if text.is_none() && (links || is(NAME_HINT_DECORATION) || is(DEBUG_SOURCE)) {
            Some("lacks its string")
        } else if is_mangled
            && class == OpClass::Decoration
            && !links
            && is_neighbour(opcodes, inst)
        {
            Some("holds a mangled name")
        } else if is(DEBUG_LINE) && !takes_source
            || takes_source && !opcodes.is_debug_info(inst.op())
        {
            Some("does not fit the debug instructions")
        } else {
            None
        },
    )
}

/// Whether `inst` could be an import or export decoration of a release close to this one.
fn is_neighbour(opcodes: Opcodes, inst: Inst<'_>) -> bool {
    inst.op().0.abs_diff(EXPORT_DECORATION[opcodes.column]) <= 16
}

fn children_fault(
    source: &dyn Source,
    opcodes: Opcodes,
    inst: Inst<'_>,
) -> Result<Option<&'static str>> {
    let is_block = opcodes.is(inst.op(), BLOCK);
    let mut previous = Some(OpClass::Decoration);
    for child in inst.children() {
        let class = opcodes.class(source.inst(child)?.op());
        if class == Some(OpClass::Decoration) && previous != class {
            return Ok(Some("has a decoration after another child"));
        }
        if class == Some(OpClass::Terminator) && !is_block {
            return Ok(Some("has a terminator and is no block"));
        }
        previous = class;
    }
    Ok((is_block && previous != Some(OpClass::Terminator))
        .then_some("does not end in a terminator"))
}
