//! Tells which capabilities and extensions the remaining instructions have no use for.

use crate::Inst;
use crate::spirv::enums::{Capability, Decoration};
use crate::spirv::{ExtSet, op};

/// What the instructions that were [`note`](Self::note)d use.
#[derive(Default)]
pub(super) struct Needs {
    /// The widths of the integer and of the float types, combined by or.
    integers: u32,
    floats: u32,
    long_vectors: bool,
    kernel: bool,
    entry_points: bool,
    linkage_attributes: bool,
    non_semantic_sets: bool,
    forward_references: bool,
    decorations_by_extension: bool,
}

impl Needs {
    #[inline]
    pub fn note(&mut self, inst: Inst<'_>) {
        let literal = |position| inst.literal(position).unwrap_or(u32::MAX);
        match inst.op() {
            op::TYPE_INT => self.integers |= literal(0),
            op::TYPE_FLOAT => self.floats |= literal(0),
            op::TYPE_VECTOR => self.long_vectors |= literal(1) > 4,
            op::CAPABILITY => self.kernel |= literal(0) == Capability::KERNEL.0,
            op::ENTRY_POINT | op::CONDITIONAL_ENTRY_POINT_INTEL | op::GRAPH_ENTRY_POINT_ARM => {
                self.entry_points = true;
            }
            op::DECORATE => {
                self.linkage_attributes |= literal(1) == Decoration::LINKAGE_ATTRIBUTES.0;
            }
            op::EXT_INST_IMPORT => {
                let set = inst.string(0).map(ExtSet::from_name);
                self.non_semantic_sets |= set.is_none_or(ExtSet::is_non_semantic);
            }
            op::EXT_INST_WITH_FORWARD_REFS_KHR => self.forward_references = true,
            op::DECORATE_ID | op::DECORATE_STRING | op::MEMBER_DECORATE_STRING => {
                self.decorations_by_extension = true;
            }
            _ => {}
        }
    }

    /// Whether the module must declare `Linkage`, as any without an entry point must.
    pub fn linkage(&self) -> bool {
        self.linkage_attributes || !self.entry_points
    }

    /// False only where the types alone prove that `capability` is of no use.
    pub fn capability(&self, capability: Capability) -> bool {
        let numbers = self.integers | self.floats;
        match capability {
            Capability::INT8 => self.integers & 8 != 0,
            Capability::INT16 => self.integers & 16 != 0,
            Capability::INT64 | Capability::INT64_ATOMICS => self.integers & 64 != 0,
            Capability::FLOAT16 => self.floats & 16 != 0,
            Capability::FLOAT64 => self.floats & 64 != 0,
            Capability::STORAGE_BUFFER8_BIT_ACCESS
            | Capability::UNIFORM_AND_STORAGE_BUFFER8_BIT_ACCESS
            | Capability::STORAGE_PUSH_CONSTANT8 => numbers & 8 != 0,
            Capability::STORAGE_BUFFER16_BIT_ACCESS
            | Capability::UNIFORM_AND_STORAGE_BUFFER16_BIT_ACCESS
            | Capability::STORAGE_PUSH_CONSTANT16
            | Capability::STORAGE_INPUT_OUTPUT16 => numbers & 16 != 0,
            // These two may be all that declares `Kernel`.
            Capability::FLOAT16_BUFFER => self.floats & 16 != 0 || !self.kernel,
            Capability::VECTOR16 => self.long_vectors || !self.kernel,
            Capability::LINKAGE => self.linkage(),
            _ => true,
        }
    }

    /// False for an `OpExtension` that only allows debug or non-semantic data, of which none is left.
    pub fn extension(&self, inst: Inst<'_>) -> bool {
        match inst.string(0).unwrap_or_default() {
            b"SPV_KHR_non_semantic_info" => self.non_semantic_sets,
            b"SPV_KHR_relaxed_extended_instruction" => self.forward_references,
            b"SPV_GOOGLE_decorate_string"
            | b"SPV_GOOGLE_hlsl_functionality1"
            | b"SPV_GOOGLE_user_type" => self.decorations_by_extension,
            _ => true,
        }
    }
}
