//! Cuts functions out of a module, as a module of their own.

use super::needs::Needs;
use super::{refuse, unexplained};
use crate::analysis::closure::Closure;
use crate::semantics::{Semantics, Tie};
use crate::spirv::enums::Capability;
use crate::spirv::export::encode;
use crate::spirv::ext::shader_debug_info as debug;
use crate::spirv::output::Output;
use crate::spirv::semantics::Spirv;
use crate::spirv::{ExtSet, Header, encode_inst, op};
use crate::{Error, Inst, InstId, Module, Operand, Result, Source};

/// A module of the `wanted` functions or variables, and all that they need.
///
/// That is what they refer to, transitively, with its names, decorations, entry points, execution
/// modes and debug information. A capability for a width of number or vector that no remaining type
/// has is dropped, and `Linkage` is declared exactly if it is needed. Ids stay as they are.
///
/// Of a lazy module, only the pages before the first function and those of the kept functions are
/// read.
///
/// # Errors
///
/// Fails if a kept instruction has an unexplained word.
pub fn extract(source: &dyn Source, wanted: &[InstId]) -> Result<Module> {
    let mut header = Header::of(source)?;
    let preamble = Preamble::of(source)?;
    let mut closure = Closure::new(source, preamble.ties)?;
    closure.add(wanted.iter().copied())?;
    if preamble.has_strings {
        let lines = lines_of_functions(source, &closure)?;
        closure.add(lines)?;
    }

    let (mut kept, mut needs) = (Vec::new(), Needs::default());
    let mut heads: Vec<_> = closure.members().chain(preamble.groupings).collect();
    heads.sort_unstable();
    heads.dedup();
    for head in heads {
        for id in std::iter::once(head).chain(source.body(head)?) {
            let inst = source.inst(id)?;
            if let Some(word) = unexplained(inst).next() {
                return refuse("extract", source, inst, word);
            }
            needs.note(inst);
            kept.push(inst);
        }
    }
    let results = kept.iter().filter_map(|inst| inst.original_id());
    header.bound = results.max().map_or(1, |id| id.get().saturating_add(1));

    let capability = |inst: Inst<'_>| {
        let value = inst.literal(0).filter(|_| inst.op() == op::CAPABILITY);
        value.map(Capability)
    };
    let mut output = Output::with_capacity(kept.len() * 5);
    let words = &mut output.words;
    let is_linkage = |&inst| capability(inst) == Some(Capability::LINKAGE);
    if needs.linkage() && !kept.iter().any(is_linkage) {
        words.extend([2 << 16 | u32::from(op::CAPABILITY.0), Capability::LINKAGE.0]);
    }
    for inst in kept {
        match inst.op() {
            op::CAPABILITY if capability(inst).is_some_and(|it| !needs.capability(it)) => {}
            op::EXTENSION if !needs.extension(inst) => {}
            op::GROUP_DECORATE | op::GROUP_MEMBER_DECORATE => {
                encode_grouping(source, &closure, inst, words)?;
            }
            _ => encode_inst(source, inst, words)?,
        }
    }
    output.finish_from(header, source, |it| Spirv.holds_for_part(it))
}

/// What the instructions before the first function say about the others.
#[derive(Default)]
struct Preamble {
    ties: Vec<(InstId, InstId)>,
    /// Those that apply decoration groups. They stay out of the closure, which would take in all
    /// their targets.
    groupings: Vec<InstId>,
    has_strings: bool,
}

impl Preamble {
    fn of(source: &dyn Source) -> Result<Self> {
        let mut preamble = Self::default();
        for id in source.top_level() {
            let inst = source.inst(id)?;
            let mut tied = Some(id);
            match inst.op() {
                op::FUNCTION => break,
                op::STRING => preamble.has_strings = true,
                op::GROUP_DECORATE | op::GROUP_MEMBER_DECORATE => {
                    preamble.groupings.push(id);
                    tied = inst.target(0);
                }
                _ => {}
            }
            if let Some((tie, tied)) = tie(source, inst)?.zip(tied) {
                let ties = tie.targets(inst).map(|target| (target, tied));
                preamble.ties.extend(ties);
            }
        }
        Ok(preamble)
    }
}

/// The dialect's tie, or one that keeps debug information with what it describes.
fn tie(source: &dyn Source, inst: Inst<'_>) -> Result<Option<Tie>> {
    let set = ExtSet::of(source, inst)?;
    Ok(match (inst.op(), set) {
        (op::SOURCE, _) => Some(Tie::Operands(2..3)),
        (op::SOURCE_CONTINUED, _) => Some(Tie::Previous),
        (_, Some((ExtSet::ShaderDebugInfo, debug::DEBUG_SOURCE_CONTINUED))) => Some(Tie::Previous),
        (_, Some((ExtSet::ShaderDebugInfo, debug::DEBUG_ENTRY_POINT))) => Some(Tie::Operands(2..3)),
        (_, Some((set, debug::DEBUG_GLOBAL_VARIABLE))) if set.is_debug_info() => {
            Some(Tie::Operands(9..10))
        }
        _ => Spirv.tie(inst),
    })
}

/// The `OpLine` before each kept function that has one.
fn lines_of_functions(source: &dyn Source, closure: &Closure<'_>) -> Result<Vec<InstId>> {
    let mut lines = Vec::new();
    for id in closure.members() {
        if source.inst(id)?.op() == op::FUNCTION
            && let Some(before) = InstId::new(id.get() - 1)
            && source.inst(before)?.op() == op::LINE
        {
            lines.push(before);
        }
    }
    Ok(lines)
}

/// Appends an instruction that applies a group, with only its kept targets, if it has any.
fn encode_grouping(
    source: &dyn Source,
    closure: &Closure<'_>,
    inst: Inst<'_>,
    words: &mut Vec<u32>,
) -> Result<()> {
    let mut operands: Vec<Operand<'_>> = Vec::new();
    let mut is_kept = true;
    for operand in inst.operands() {
        // The number of a member shares the fate of the target before it.
        if let Some(target) = operand.target() {
            is_kept = closure.contains(source.owner(target)?);
        }
        operands.extend(is_kept.then_some(operand));
    }
    if operands.len() < 2 || operands.first().copied() != inst.operand(0) {
        return Ok(());
    }
    let id_of = |id| match source.inst(id)?.original_id() {
        Some(result) => Ok(result.get()),
        None => Err(Error::invalid(format!("{id} has no result id"))),
    };
    encode(inst.op(), None, None, operands.into_iter(), id_of, words)
}
