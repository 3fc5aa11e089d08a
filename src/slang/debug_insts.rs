//! Which instructions `-g` added: what stripping removes, and a comparison may leave out.

use super::opcodes::table::{DEBUG_SOURCE, FIELD_ADDRESS, GET_ELEMENT_PTR};
use super::{OpClass, Opcodes, Release, target};
use crate::{Dialect, Inst, InstId, Operand, Result, Source};

pub(crate) struct DebugInsts {
    pub opcodes: Opcodes,
    /// By index, the debug instructions, their descendants, and the literals that only those use.
    pub marks: Vec<bool>,
}

impl DebugInsts {
    /// `None` unless `source` is a Slang module that fits a known release.
    pub fn of(source: &dyn Source) -> Result<Option<Self>> {
        if source.dialect().name() != Dialect::SLANG {
            return Ok(None);
        }
        let fit = |&release| Opcodes::of_release(source, release).ok();
        let named = Opcodes::of(source.dialect());
        let Some(opcodes) = named.or_else(|| Release::ALL.iter().find_map(fit)) else {
            return Ok(None);
        };
        let marks = marks(source, opcodes)?;
        Ok(Some(Self { opcodes, marks }))
    }
}

fn marks(source: &dyn Source, opcodes: Opcodes) -> Result<Vec<bool>> {
    let mut marks = vec![false; source.ids().len() + 1];
    // In table IR of a neighbouring release, other instructions have these numbers.
    let is_table = opcodes.release().is_some();
    if is_table && !has_debug_source(source, opcodes)? {
        return Ok(marks);
    }
    let (mut used_by_debug, mut used) = (marks.clone(), marks.clone());
    for id in source.ids().skip(1) {
        let inst = source.inst(id)?;
        let op = inst.op();
        let is_debug = |it: Inst<'_>| marks[it.id().index()] || opcodes.is_debug_info(it.op());
        let is_on_debug = || Ok::<_, crate::Error>(target(source, inst, 0)?.is_some_and(is_debug));
        let goes = if marks[id.index()] {
            true
        } else if opcodes.is_debug_info(op) {
            // The numbers of decorations lie far from that of `DebugSource`.
            !is_table || opcodes.class(op) != Some(OpClass::Decoration) || is_on_debug()?
        } else {
            // A `DebugValue` names a part of its `DebugVar` with ordinary address instructions.
            (opcodes.is(op, FIELD_ADDRESS) || opcodes.is(op, GET_ELEMENT_PTR)) && is_on_debug()?
        };
        marks[id.index()] = goes;
        inst.children()
            .for_each(|child| marks[child.index()] = goes);
        let users = if goes { &mut used_by_debug } else { &mut used };
        inst.references().for_each(|to| users[to.index()] = true);
    }
    let is_unneeded = |id: &InstId| used_by_debug[id.index()] && !used[id.index()];
    for id in source.ids().skip(1).filter(is_unneeded) {
        let inst = source.inst(id)?;
        marks[id.index()] |=
            opcodes.class(inst.op()) == Some(OpClass::Constant) && inst.children().is_empty();
    }
    Ok(marks)
}

/// Whether an instruction has both the number of `DebugSource` and its path and text.
fn has_debug_source(source: &dyn Source, opcodes: Opcodes) -> Result<bool> {
    let is_string = |inst: Inst<'_>| inst.operand(0).and_then(Operand::bytes).is_some();
    for id in source.ids() {
        let inst = source.inst(id)?;
        if opcodes.is(inst.op(), DEBUG_SOURCE)
            && target(source, inst, 0)?.is_some_and(is_string)
            && target(source, inst, 1)?.is_some_and(is_string)
        {
            return Ok(true);
        }
    }
    Ok(false)
}
