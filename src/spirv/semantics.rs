//! What dialect-neutral code needs to know about SPIR-V modules.

use super::enums::{BuiltIn, Decoration};
use super::text::LinePrinter;
use super::{ExtSet, OpInfo, op};
use crate::ir::InstRange;
use crate::semantics::{Printer, Semantics, Symbol, Tie};
use crate::{Inst, InstId, Op, Operand, Result, Source};

/// The extensions that only allow instructions without meaning.
const DEBUG_EXTENSIONS: [&[u8]; 2] = [
    b"SPV_KHR_non_semantic_info",
    b"SPV_KHR_relaxed_extended_instruction",
];

/// The meaning of any SPIR-V module.
pub(crate) struct Spirv;

impl Semantics for Spirv {
    fn op_name(&self, op: Op) -> Option<&str> {
        OpInfo::of(op).map(OpInfo::name)
    }

    fn symbols_at<'a>(
        &self,
        source: &'a dyn Source,
        anchor: InstId,
        symbols: &mut Vec<Symbol<'a>>,
    ) -> Result<()> {
        super::symbols_at(source, anchor, symbols)
    }

    fn is_debug(&self, source: &dyn Source, inst: Inst<'_>) -> Result<bool> {
        let is_debug_set = |import| ExtSet::from_name(text(import)).is_debug_info();
        let look_up = |id: Option<InstId>| id.map(|id| source.inst(id)).transpose();
        Ok(match inst.op() {
            op::SOURCE
            | op::SOURCE_CONTINUED
            | op::SOURCE_EXTENSION
            | op::NAME
            | op::MEMBER_NAME
            | op::STRING
            | op::LINE
            | op::NO_LINE
            | op::MODULE_PROCESSED => true,
            op::EXT_INST_IMPORT => is_debug_set(inst),
            op::EXT_INST | op::EXT_INST_WITH_FORWARD_REFS_KHR => {
                look_up(inst.operand(0).and_then(Operand::target))?.is_some_and(is_debug_set)
            }
            op::EXTENSION => DEBUG_EXTENSIONS.contains(&text(inst)),
            // Debug information has its line numbers in these.
            op::CONSTANT => look_up(inst.ty())?.is_some_and(|ty| {
                ty.op() == op::TYPE_INT && ty.operands().eq([32, 0].map(Operand::U32))
            }),
            _ => false,
        })
    }

    /// The generator, the bound and the byte order.
    fn is_encoding(&self, position: usize) -> bool {
        matches!(position, 1 | 2 | 4)
    }

    fn tie(&self, inst: Inst<'_>) -> Option<Tie> {
        Some(match inst.op() {
            op::CAPABILITY
            | op::CONDITIONAL_CAPABILITY_INTEL
            | op::EXTENSION
            | op::CONDITIONAL_EXTENSION_INTEL
            | op::MEMORY_MODEL
            | op::SAMPLER_IMAGE_ADDRESSING_MODE_NV => Tie::Module,
            op::DECORATE if sets_workgroup_size(inst) => Tie::Module,
            op if is_annotation(op) => Tie::Operands(0..1),
            op::EXECUTION_MODE
            | op::EXECUTION_MODE_ID
            | op::GRAPH_ENTRY_POINT_ARM
            | op::TYPE_FORWARD_POINTER => Tie::Operands(0..1),
            op::ENTRY_POINT => Tie::Operands(1..2),
            op::CONDITIONAL_ENTRY_POINT_INTEL => Tie::Operands(2..3),
            op::GROUP_DECORATE | op::GROUP_MEMBER_DECORATE => Tie::Operands(1..usize::MAX),
            op::TYPE_STRUCT_CONTINUED_INTEL
            | op::CONSTANT_COMPOSITE_CONTINUED_INTEL
            | op::SPEC_CONSTANT_COMPOSITE_CONTINUED_INTEL => Tie::Previous,
            unknown if OpInfo::of(unknown).is_none() => Tie::Module,
            _ => return None,
        })
    }

    fn printer<'a>(&self, source: &'a dyn Source) -> Result<Option<Box<dyn Printer + 'a>>> {
        Ok(Some(Box::new(LinePrinter::new(source)?)))
    }

    fn preamble(&self, source: &dyn Source) -> Result<InstRange> {
        let all = source.top_level();
        for id in all.clone() {
            if source.inst(id)?.op() == op::FUNCTION {
                return Ok(InstRange::new(all.start, id.get()));
            }
        }
        Ok(all)
    }
}

/// The first operand, if it is a string.
fn text(inst: Inst<'_>) -> &[u8] {
    inst.operand(0).and_then(Operand::bytes).unwrap_or_default()
}

/// The constant with this decoration holds for entry points that never refer to it.
fn sets_workgroup_size(decoration: Inst<'_>) -> bool {
    let built_in = [Decoration::BUILT_IN.0, BuiltIn::WORKGROUP_SIZE.0];
    decoration.operands().skip(1).eq(built_in.map(Operand::U32))
}

/// Whether `op` names or decorates the target of its first operand.
pub(super) fn is_annotation(op: Op) -> bool {
    matches!(
        op,
        op::NAME
            | op::MEMBER_NAME
            | op::DECORATE
            | op::DECORATE_ID
            | op::DECORATE_STRING
            | op::MEMBER_DECORATE
            | op::MEMBER_DECORATE_ID_EXT
            | op::MEMBER_DECORATE_STRING
    )
}
