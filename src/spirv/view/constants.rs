//! The values of constants.

use super::{ConstantId, View};
use crate::ir::Operands;
use crate::spirv::enums::Decoration;
use crate::spirv::{Number, TypedOperand, op};
use crate::{InstId, Op};

/// The value of a constant, or the default of a specialization constant.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Constant<'a> {
    /// True or false.
    Bool(bool),
    /// An integer or a float.
    Number(Number),
    /// All zeros, in any type.
    Null,
    /// A vector, matrix, array or struct, with references to its constituents.
    Composite(Operands<'a>),
    /// Any other, such as the result of an `OpSpecConstantOp`.
    Other(Op),
}

impl<'a> View<'a> {
    /// The value of a constant.
    pub fn constant(&self, id: ConstantId) -> Constant<'a> {
        let inst = self.inst(id);
        match (inst.op(), self.operands(id).next()) {
            (op::CONSTANT_TRUE | op::SPEC_CONSTANT_TRUE, _) => Constant::Bool(true),
            (op::CONSTANT_FALSE | op::SPEC_CONSTANT_FALSE, _) => Constant::Bool(false),
            (op::CONSTANT_NULL, _) => Constant::Null,
            (op::CONSTANT_COMPOSITE | op::SPEC_CONSTANT_COMPOSITE, _) => {
                Constant::Composite(inst.operands())
            }
            (_, Some(TypedOperand::Number(number))) => Constant::Number(number),
            (op, _) => Constant::Other(op),
        }
    }

    /// The value or default of `id`, if it is an integer constant that is not negative.
    pub fn integer(&self, id: impl Into<InstId>) -> Option<u64> {
        let id = ConstantId::of(self.inst(id))?;
        match (self.constant(id), self.ty(self.result_type(id)?)) {
            (Constant::Number(number), _) => number.to_u64(),
            (Constant::Null, super::Type::Number(ty)) if ty.is_integer() => Some(0),
            _ => None,
        }
    }

    /// The number under which a host specializes `id`.
    pub fn spec_id(&self, id: impl Into<InstId>) -> Option<u32> {
        self.decoration(id, Decoration::SPEC_ID)?.literal()
    }
}
