//! What a type is made of.

use super::{TypeId, View};
use crate::ir::Operands;
use crate::spirv::enums::{Dim, ImageFormat, StorageClass};
use crate::spirv::{NumberType, op};
use crate::{InstId, Module, Op, Operand};

/// The declaration of a type.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Type<'a> {
    /// `OpTypeVoid`
    Void,
    /// `OpTypeBool`
    Bool,
    /// `OpTypeInt` or `OpTypeFloat`
    Number(NumberType),
    /// `OpTypeVector`
    Vector {
        /// The type of each component.
        component: TypeId,
        /// The number of components.
        count: u32,
    },
    /// `OpTypeMatrix`
    Matrix {
        /// The type of each column.
        column: TypeId,
        /// The number of columns.
        count: u32,
    },
    /// `OpTypeArray` or `OpTypeRuntimeArray`
    Array {
        /// The type of each element.
        element: TypeId,
        /// What gives the length, unless that is known only at run time. See [`View::integer`].
        length: Option<InstId>,
    },
    /// `OpTypeStruct`, with its members.
    Struct(TypeList<'a>),
    /// `OpTypePointer` or `OpTypeUntypedPointerKHR`
    Pointer {
        /// Where it points.
        storage: StorageClass,
        /// What it points to, unless it is untyped.
        pointee: Option<TypeId>,
    },
    /// `OpTypeFunction`
    Function {
        /// The return type.
        result: TypeId,
        /// The types of the parameters.
        parameters: TypeList<'a>,
    },
    /// `OpTypeImage`
    Image(Image),
    /// `OpTypeSampler`
    Sampler,
    /// `OpTypeSampledImage`, with its image type.
    SampledImage(TypeId),
    /// Any other type, or one of the above whose operands are not what they must be.
    Other(Op),
}

/// The operands of an `OpTypeImage`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Image {
    /// The type of the components that reading gives.
    pub sampled_type: TypeId,
    /// The dimensionality.
    pub dim: Dim,
    /// Whether it holds depths, if the module says.
    pub depth: Option<bool>,
    /// Whether it has layers.
    pub arrayed: bool,
    /// Whether it has several samples per texel.
    pub multisampled: bool,
    /// True for use with a sampler and false for storage, if the module says.
    pub sampled: Option<bool>,
    /// The format of its texels.
    pub format: ImageFormat,
}

/// The members of a struct or the parameters of a function. An operand that is no type is `None`.
#[derive(Clone, Debug)]
pub struct TypeList<'a> {
    module: &'a Module,
    operands: Operands<'a>,
}

impl TypeList<'_> {
    fn check(&self, operand: Operand<'_>) -> Option<TypeId> {
        TypeId::of(self.module.at(operand.target()?))
    }
}

impl Iterator for TypeList<'_> {
    type Item = Option<TypeId>;

    fn next(&mut self) -> Option<Self::Item> {
        self.nth(0)
    }

    fn nth(&mut self, n: usize) -> Option<Self::Item> {
        self.operands.nth(n).map(|operand| self.check(operand))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.operands.size_hint()
    }
}

impl ExactSizeIterator for TypeList<'_> {}

impl<'a> View<'a> {
    /// The declaration of a type.
    pub fn ty(&self, id: TypeId) -> Type<'a> {
        self.declaration(id)
            .unwrap_or_else(|| Type::Other(self.inst(id).op()))
    }

    /// What a typed pointer points to.
    pub fn pointee(&self, id: TypeId) -> Option<TypeId> {
        match self.ty(id) {
            Type::Pointer { pointee, .. } => pointee,
            _ => None,
        }
    }

    fn declaration(&self, id: TypeId) -> Option<Type<'a>> {
        let inst = self.inst(id);
        let mut list = TypeList {
            module: self.module,
            operands: inst.operands(),
        };
        let ty = |position| TypeId::of(self.inst(inst.target(position)?));
        let choice = |position, no, yes| {
            let value = inst
                .literal(position)
                .filter(|&value| value == no || value == yes)?;
            Some(value == yes)
        };
        Some(match inst.op() {
            op::TYPE_VOID => Type::Void,
            op::TYPE_BOOL => Type::Bool,
            op::TYPE_INT | op::TYPE_FLOAT => Type::Number(NumberType::of(inst)?),
            op::TYPE_VECTOR => Type::Vector {
                component: ty(0)?,
                count: inst.literal(1)?,
            },
            op::TYPE_MATRIX => Type::Matrix {
                column: ty(0)?,
                count: inst.literal(1)?,
            },
            op::TYPE_ARRAY => Type::Array {
                element: ty(0)?,
                length: Some(inst.target(1)?),
            },
            op::TYPE_RUNTIME_ARRAY => Type::Array {
                element: ty(0)?,
                length: None,
            },
            op::TYPE_STRUCT => Type::Struct(list),
            op::TYPE_POINTER => Type::Pointer {
                storage: StorageClass(inst.literal(0)?),
                pointee: Some(ty(1)?),
            },
            op::TYPE_UNTYPED_POINTER_KHR => Type::Pointer {
                storage: StorageClass(inst.literal(0)?),
                pointee: None,
            },
            op::TYPE_FUNCTION => Type::Function {
                result: list.next()??,
                parameters: list,
            },
            op::TYPE_IMAGE => Type::Image(Image {
                sampled_type: ty(0)?,
                dim: Dim(inst.literal(1)?),
                depth: choice(2, 0, 1),
                arrayed: choice(3, 0, 1)?,
                multisampled: choice(4, 0, 1)?,
                sampled: choice(5, 2, 1),
                format: ImageFormat(inst.literal(6)?),
            }),
            op::TYPE_SAMPLER => Type::Sampler,
            op::TYPE_SAMPLED_IMAGE => Type::SampledImage(ty(0)?),
            _ => return None,
        })
    }
}
