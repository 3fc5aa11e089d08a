//! Questions about pointers, and about the resources that they point to.

use foldhash::HashSet;

use super::opcodes;
use crate::spirv::enums::{Capability, Decoration, Dim, StorageClass};
use crate::spirv::view::{Image, Type, TypeId};
use crate::spirv::{View, op};
use crate::{InstId, Source};

impl View<'_> {
    /// What the address of a load, a store or an access chain starts from, through all access
    /// chains, texel pointers and copies. Usually that is a variable.
    pub fn base_address(&self, id: impl Into<InstId>) -> Option<InstId> {
        let inst = self.inst(id);
        let mut base = inst.target(opcodes::base_position(inst.op()).unwrap_or(0))?;
        // Only a chain that runs in a circle is longer than the module.
        for _ in self.module().ids() {
            let inst = self.inst(base);
            match opcodes::base_position(inst.op()) {
                Some(position) => base = inst.target(position)?,
                None => return Some(base),
            }
        }
        None
    }

    /// Whether it loads from a [read-only](Self::is_read_only_pointer) variable, or samples a loaded
    /// sampled image.
    pub fn is_read_only_load(&self, id: impl Into<InstId>) -> bool {
        let load = Some(id.into()).filter(|&id| opcodes::is_load(self.inst(id).op()));
        let Some(base) = load.and_then(|load| self.base_address(load)) else {
            return false;
        };
        match (self.inst(base).op(), self.declared_type(base)) {
            (op::VARIABLE, _) => self.is_read_only_pointer(base),
            (op::LOAD, Some(Type::SampledImage(image))) => {
                matches!(self.ty(image), Type::Image(image) if image.sampled == Some(true))
            }
            _ => false,
        }
    }

    /// Whether its result points to memory that cannot be written.
    ///
    /// In a kernel that is `UniformConstant` memory. In a shader it is inputs, push constants,
    /// uniforms other than storage images and buffers, and whatever has `NonWritable`.
    pub fn is_read_only_pointer(&self, id: impl Into<InstId>) -> bool {
        let id = id.into();
        let (Some(ty), Some(storage)) = (self.result_type(id), self.pointer_storage(id)) else {
            return false;
        };
        if !self.is_shader() {
            return storage == StorageClass::UNIFORM_CONSTANT;
        }
        let by_class = match storage {
            StorageClass::UNIFORM_CONSTANT => {
                !self.is_storage_image(ty) && !self.is_storage_texel_buffer(ty)
            }
            StorageClass::UNIFORM => !self.is_storage_buffer(ty),
            _ => matches!(storage, StorageClass::PUSH_CONSTANT | StorageClass::INPUT),
        };
        by_class || self.decoration(id, Decoration::NON_WRITABLE).is_some()
    }

    /// Whether it is the type of a pointer to a Vulkan storage image, or to an array of them. An
    /// image that is not known to be sampled counts.
    pub fn is_storage_image(&self, ty: impl Into<InstId>) -> bool {
        let image = self.image_resource(ty.into());
        image.is_some_and(|image| image.dim != Dim::BUFFER && image.sampled != Some(true))
    }

    /// Whether it is the type of a pointer to a Vulkan sampled image, or to an array of them. One
    /// that is combined with a sampler does not count.
    pub fn is_sampled_image(&self, ty: impl Into<InstId>) -> bool {
        let image = self.image_resource(ty.into());
        image.is_some_and(|image| image.dim != Dim::BUFFER && image.sampled == Some(true))
    }

    /// Whether it is the type of a pointer to a Vulkan storage texel buffer, or to an array of them.
    pub fn is_storage_texel_buffer(&self, ty: impl Into<InstId>) -> bool {
        let image = self.image_resource(ty.into());
        image.is_some_and(|image| image.dim == Dim::BUFFER && image.sampled != Some(true))
    }

    /// Whether it is the type of a pointer to a Vulkan storage buffer, or to an array of them.
    pub fn is_storage_buffer(&self, ty: impl Into<InstId>) -> bool {
        let ty = ty.into();
        self.is_block(ty, StorageClass::STORAGE_BUFFER, Decoration::BLOCK)
            || self.is_block(ty, StorageClass::UNIFORM, Decoration::BUFFER_BLOCK)
    }

    /// Whether it is a variable whose type [`is_storage_buffer`](Self::is_storage_buffer).
    pub fn is_storage_buffer_variable(&self, id: impl Into<InstId>) -> bool {
        let inst = self.inst(id);
        inst.op() == op::VARIABLE && inst.ty().is_some_and(|ty| self.is_storage_buffer(ty))
    }

    /// Whether it is the type of a pointer to a Vulkan uniform buffer, or to an array of them.
    pub fn is_uniform_buffer(&self, ty: impl Into<InstId>) -> bool {
        self.is_block(ty.into(), StorageClass::UNIFORM, Decoration::BLOCK)
    }

    /// Whether the module's addressing rules let an access chain start from its result.
    pub fn is_valid_base_pointer(&self, id: impl Into<InstId>) -> bool {
        let id = id.into();
        let Some(Type::Pointer { storage, pointee }) = self.declared_type(id) else {
            return false;
        };
        let is_variable = match storage {
            StorageClass::STORAGE_BUFFER => {
                self.declares(Capability::VARIABLE_POINTERS)
                    || self.declares(Capability::VARIABLE_POINTERS_STORAGE_BUFFER)
            }
            StorageClass::WORKGROUP => self.declares(Capability::VARIABLE_POINTERS),
            _ => false,
        };
        let by_opcode = match self.inst(id).op() {
            op::VARIABLE | op::UNTYPED_VARIABLE_KHR | op::FUNCTION_PARAMETER => true,
            op::PHI | op::SELECT | op::FUNCTION_CALL | op::CONSTANT_NULL => is_variable,
            _ => false,
        };
        by_opcode
            || self.declares(Capability::ADDRESSES)
            || self.declares(Capability::GENERIC_POINTER)
            || pointee.is_some_and(|pointee| self.is_opaque_type(pointee))
    }

    /// Whether its result is an image or a sampled image.
    pub fn is_valid_base_image(&self, id: impl Into<InstId>) -> bool {
        let ty = self.declared_type(id.into());
        matches!(ty, Some(Type::Image(_) | Type::SampledImage(_)))
    }

    /// Whether it is an opaque type or a runtime array, or a struct or an array that holds one.
    pub fn is_opaque_type(&self, ty: impl Into<InstId>) -> bool {
        let (mut pending, mut seen) = (vec![ty.into()], HashSet::default());
        while let Some(id) = pending.pop() {
            let inst = self.inst(id);
            match inst.op() {
                op::TYPE_STRUCT if seen.insert(id) => pending.extend(inst.references()),
                op::TYPE_ARRAY if seen.insert(id) => pending.extend(inst.target(0)),
                op if opcodes::is_opaque_type(op) => return true,
                _ => {}
            }
        }
        false
    }

    /// The storage class of a pointer type, and what it points to, less one level of array.
    pub(super) fn resource(&self, ty: InstId) -> Option<(StorageClass, TypeId)> {
        let Type::Pointer { storage, pointee } = self.ty(TypeId::of(self.inst(ty))?) else {
            return None;
        };
        Some(match self.ty(pointee?) {
            Type::Array { element, .. } => (storage, element),
            _ => (storage, pointee?),
        })
    }

    fn image_resource(&self, ty: InstId) -> Option<Image> {
        let (storage, ty) = self.resource(ty)?;
        match self.ty(ty) {
            Type::Image(image) if storage == StorageClass::UNIFORM_CONSTANT => Some(image),
            _ => None,
        }
    }

    fn is_block(&self, ty: InstId, class: StorageClass, decoration: Decoration) -> bool {
        self.resource(ty).is_some_and(|(storage, block)| {
            storage == class
                && self.inst(block).op() == op::TYPE_STRUCT
                && self.decoration(block, decoration).is_some()
        })
    }

    fn declared_type(&self, id: InstId) -> Option<Type<'_>> {
        self.result_type(id).map(|ty| self.ty(ty))
    }

    fn pointer_storage(&self, id: InstId) -> Option<StorageClass> {
        match self.declared_type(id)? {
            Type::Pointer { storage, .. } => Some(storage),
            _ => None,
        }
    }
}
