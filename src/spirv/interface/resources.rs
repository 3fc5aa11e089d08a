//! Descriptors and push constants.

use super::reflect::{ITEM, Reflector, Variable};
use super::{Binding, BindingKind, EntryPoint, Member, PushConstants};
use crate::Result;
use crate::spirv::enums::{Decoration, Dim, StorageClass};
use crate::spirv::op;
use crate::spirv::view::{Type, TypeId};

/// The bytes of a pointer in a block, which can only be a physical one.
const POINTER_SIZE: u64 = 8;

impl Reflector<'_> {
    /// Adds a variable to `entry` if it is a descriptor or a block of push constants.
    pub fn add_resource(
        &self,
        entry: &mut EntryPoint,
        variable: Variable,
        is_used: bool,
    ) -> Result<()> {
        if variable.storage == StorageClass::PUSH_CONSTANT {
            entry.push_constants.push(PushConstants {
                name: self.text(self.variable_name(variable.id, variable.ty))?,
                variable: variable.id,
                size: self.block_size(variable.ty)?,
                members: self.members(variable.ty)?,
                is_used,
            });
        } else if let Some(binding) = self.literal(variable.id, Decoration::BINDING) {
            let (ty, count) = self.elements(variable.ty)?;
            entry.bindings.push(Binding {
                name: self.text(self.variable_name(variable.id, ty))?,
                variable: variable.id,
                set: self
                    .literal(variable.id, Decoration::DESCRIPTOR_SET)
                    .unwrap_or(0),
                binding,
                kind: self.binding_kind(variable.storage, ty),
                count,
                is_used,
            });
        }
        Ok(())
    }

    fn binding_kind(&self, storage: StorageClass, ty: TypeId) -> BindingKind {
        let view = self.view;
        let is_texel_buffer =
            |image| matches!(view.ty(image), Type::Image(image) if image.dim == Dim::BUFFER);
        match (storage, view.ty(ty)) {
            (StorageClass::STORAGE_BUFFER, _) => BindingKind::StorageBuffer,
            (StorageClass::UNIFORM, _) => match view.decoration(ty, Decoration::BUFFER_BLOCK) {
                Some(_) => BindingKind::StorageBuffer,
                None => BindingKind::UniformBuffer,
            },
            (_, Type::Sampler) => BindingKind::Sampler,
            (_, Type::SampledImage(image)) if is_texel_buffer(image) => {
                BindingKind::UniformTexelBuffer
            }
            (_, Type::SampledImage(_)) => BindingKind::CombinedImageSampler,
            (_, Type::Image(image)) => match (image.dim, image.sampled) {
                (Dim::SUBPASS_DATA, _) => BindingKind::InputAttachment,
                (Dim::BUFFER, Some(true)) => BindingKind::UniformTexelBuffer,
                (Dim::BUFFER, _) => BindingKind::StorageTexelBuffer,
                (_, Some(true)) => BindingKind::SampledImage,
                _ => BindingKind::StorageImage,
            },
            (_, Type::Other(op::TYPE_ACCELERATION_STRUCTURE_KHR)) => {
                BindingKind::AccelerationStructure
            }
            (_, Type::Other(op::TYPE_TENSOR_ARM)) => BindingKind::Tensor,
            _ => BindingKind::Other,
        }
    }

    fn members(&self, block: TypeId) -> Result<Vec<Member>> {
        let Type::Struct(members) = self.view.ty(block) else {
            return Ok(Vec::new());
        };
        let member = |(index, ty)| {
            Ok(Member {
                name: self.text(self.view.member_name(block, index))?,
                type_name: self.type_name(ty),
                offset: self.member_literal(block, index, Decoration::OFFSET),
            })
        };
        (0..).zip(members).map(member).collect()
    }

    /// Follows the last member of each struct down to something that is no struct.
    fn block_size(&self, mut block: TypeId) -> Result<Option<u64>> {
        let mut start = 0;
        while let Type::Struct(members) = self.view.ty(block) {
            self.charge(ITEM * members.len())?;
            let place = |(index, ty)| {
                Some((
                    self.member_literal(block, index, Decoration::OFFSET)?,
                    index,
                    ty?,
                ))
            };
            let Some((offset, index, ty)) = (0..).zip(members).filter_map(place).max() else {
                break;
            };
            start = u64::from(offset).saturating_add(start);
            if !matches!(self.view.ty(ty), Type::Struct(_)) {
                return Ok(self
                    .member_size(block, index, ty)
                    .and_then(|size| size.checked_add(start)));
            }
            block = ty;
        }
        Ok(None)
    }

    fn member_size(&self, block: TypeId, index: u32, ty: TypeId) -> Option<u64> {
        let view = self.view;
        let scalar = |ty| match view.ty(ty) {
            Type::Number(number) => Some(number.width.div_ceil(8)),
            _ => None,
        };
        let (count, stride) = match view.ty(ty) {
            Type::Vector { component, count } => (count.into(), scalar(component)?),
            Type::Matrix { column, count } => {
                let is_row_major = view
                    .member_decoration(block, index, Decoration::ROW_MAJOR)
                    .is_some();
                let lines = if is_row_major {
                    view.components(column)?
                } else {
                    count.into()
                };
                (
                    lines,
                    self.member_literal(block, index, Decoration::MATRIX_STRIDE)?,
                )
            }
            Type::Array { length, .. } => (
                view.integer(length?)?,
                self.literal(ty, Decoration::ARRAY_STRIDE)?,
            ),
            Type::Pointer { .. } => return Some(POINTER_SIZE),
            _ => (1, scalar(ty)?),
        };
        count.checked_mul(stride.into())
    }
}
