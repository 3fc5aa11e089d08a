//! Questions about what an optimizer may do with an instruction.

use super::opcodes;
use crate::InstId;
use crate::spirv::enums::{Capability, Decoration, ImageOperands, MemoryAccess};
use crate::spirv::view::{Type, TypeId};
use crate::spirv::{ExtSet, TypedOperand, View};

/// With any of these, the device may round otherwise than a folder would.
const FLOAT_CONTROLS: [Capability; 5] = [
    Capability::DENORM_PRESERVE,
    Capability::DENORM_FLUSH_TO_ZERO,
    Capability::SIGNED_ZERO_INF_NAN_PRESERVE,
    Capability::ROUNDING_MODE_RTE,
    Capability::ROUNDING_MODE_RTZ,
];

impl View<'_> {
    /// Whether it could be evaluated if its operands were constants.
    pub fn is_foldable(&self, id: impl Into<InstId>) -> bool {
        let id = id.into();
        opcodes::folds_constants(self.inst(id).op())
            || self
                .number_in(ExtSet::Glsl, id)
                .is_some_and(opcodes::folds_constants_glsl)
            || self.is_foldable_scalar(id)
            || self.is_foldable_vector(id)
    }

    /// Whether it is integer or logical arithmetic, a comparison or a selection, whose result and
    /// operands are all Booleans or 32-bit integers.
    pub fn is_foldable_scalar(&self, id: impl Into<InstId>) -> bool {
        self.folds_words(id.into(), |ty| self.is_word(ty))
    }

    /// Like [`is_foldable_scalar`](Self::is_foldable_scalar), for vectors of those types.
    pub fn is_foldable_vector(&self, id: impl Into<InstId>) -> bool {
        self.folds_words(
            id.into(),
            |ty| matches!(self.ty(ty), Type::Vector { component, .. } if self.is_word(component)),
        )
    }

    /// Whether floating-point arithmetic may be folded here: in a shader without float controls,
    /// unless the instruction has `NoContraction`.
    pub fn is_float_folding_allowed(&self, id: impl Into<InstId>) -> bool {
        self.is_shader()
            && !FLOAT_CONTROLS.into_iter().any(|it| self.declares(it))
            && self.decoration(id, Decoration::NO_CONTRACTION).is_none()
    }

    /// Whether its opcode allows moving it to another block. For a load, the caller must still
    /// know that the memory is the same there.
    pub fn is_code_motion_safe(&self, id: impl Into<InstId>) -> bool {
        opcodes::is_code_motion_safe(self.inst(id).op())
    }

    /// Whether, on vectors, it works on each component alone. Unlike in SPIRV-Tools, that includes
    /// `OpBitwiseXor`.
    pub fn is_scalarizable(&self, id: impl Into<InstId>) -> bool {
        let id = id.into();
        opcodes::is_scalarizable(self.inst(id).op())
            || self
                .number_in(ExtSet::Glsl, id)
                .is_some_and(opcodes::is_scalarizable_glsl)
    }

    /// Whether it may be deleted if its result is unused. Of a kernel's core instructions, none is
    /// known to be. Unlike in SPIRV-Tools, a volatile read is not.
    pub fn is_safe_to_delete(&self, id: impl Into<InstId>) -> bool {
        let id = id.into();
        let op = self.inst(id).op();
        if let Some(number) = self.number_in(ExtSet::Glsl, id) {
            return opcodes::is_pure_glsl(number);
        }
        let is_volatile = opcodes::is_load(op) && self.is_volatile(id);
        opcodes::is_derivative(op) || opcodes::is_pure(op) && self.is_shader() && !is_volatile
    }

    fn folds_words(&self, id: InstId, accepts: impl Fn(TypeId) -> bool) -> bool {
        let inst = self.inst(id);
        let is_accepted = |id| self.result_type(id).is_some_and(&accepts);
        opcodes::folds_words(inst.op())
            && is_accepted(id)
            && inst
                .operands()
                .all(|operand| operand.target().is_some_and(is_accepted))
    }

    fn is_word(&self, ty: TypeId) -> bool {
        match self.ty(ty) {
            Type::Number(number) => number.is_integer() && number.width == 32,
            other => matches!(other, Type::Bool),
        }
    }

    /// Whether a load says that it is volatile, or reads from a variable that is so in any part.
    fn is_volatile(&self, load: InstId) -> bool {
        let bits = [
            MemoryAccess::VOLATILE.into(),
            ImageOperands::VOLATILE_TEXEL.into(),
        ];
        let says_so = self.operands(load).any(|operand| {
            matches!(operand, TypedOperand::Enumerant(mask) if mask.parts().any(|it| bits.contains(&it)))
        });
        // An image comes from a load of its variable.
        let base = self.base_address(load).map(|base| {
            let is_loaded = opcodes::is_load(self.inst(base).op());
            self.base_address(base)
                .filter(|_| is_loaded)
                .unwrap_or(base)
        });
        let block = base.and_then(|base| self.resource(self.result_type(base)?.into()));
        let mut places = base.into_iter().chain(block.map(|(_, ty)| ty.into()));
        says_so
            || places.any(|id| {
                self.decorations(id)
                    .any(|it| it.decoration == Decoration::VOLATILE)
            })
    }
}
