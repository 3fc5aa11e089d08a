//! Shorthands for the usual instructions outside functions.

use super::section::Section;
use super::{Builder, Id, Ty};
use crate::Operand::{self, Str, U32};
use crate::spirv::enums::{
    AddressingModel, Capability, Decoration, ExecutionMode, ExecutionModel, MemoryModel,
    StorageClass,
};
use crate::spirv::op;

/// The module as a whole.
impl Builder {
    /// Declares a capability.
    pub fn capability(&mut self, capability: Capability) {
        self.shared_void(op::CAPABILITY, &[U32(capability.0)]);
    }

    /// Declares an extension.
    pub fn extension(&mut self, name: &str) {
        self.shared_void(op::EXTENSION, &[Str(name.as_bytes())]);
    }

    /// Imports an extended instruction set, such as `GLSL.std.450`.
    pub fn import(&mut self, name: &str) -> Id {
        self.shared(op::EXT_INST_IMPORT, None, &[Str(name.as_bytes())])
    }

    /// Sets the addressing and memory models, in place of any set before.
    pub fn memory_model(&mut self, addressing: AddressingModel, memory: MemoryModel) {
        self.sections[Section::MemoryModel as usize].clear();
        self.global_void(op::MEMORY_MODEL, &[U32(addressing.0), U32(memory.0)]);
    }

    /// Makes `function` an entry point. From SPIR-V 1.4 on, `interface` has every global variable
    /// that it uses; before, only its inputs and outputs.
    pub fn entry_point(
        &mut self,
        model: ExecutionModel,
        function: Id,
        name: &str,
        interface: &[Id],
    ) {
        let leading = [U32(model.0), function.into(), Str(name.as_bytes())];
        self.global_void(op::ENTRY_POINT, &with_ids(&leading, interface));
    }

    /// Gives an entry point an execution mode, with the literals that follow it.
    pub fn execution_mode(&mut self, function: Id, mode: ExecutionMode, literals: &[u32]) {
        let operands = with_literals(&[function.into(), U32(mode.0)], literals);
        self.global_void(op::EXECUTION_MODE, &operands);
    }

    /// A variable outside all functions, whose type is a pointer to `pointee`.
    pub fn variable(&mut self, storage: StorageClass, pointee: Ty) -> Id {
        let pointer = self.type_pointer(storage, pointee);
        self.global(op::VARIABLE, Some(pointer), &[U32(storage.0)])
    }
}

/// Names and decorations.
impl Builder {
    /// An `OpString`.
    pub fn string(&mut self, text: &str) -> Id {
        self.shared(op::STRING, None, &[Str(text.as_bytes())])
    }

    /// Names `target`.
    pub fn name(&mut self, target: impl Into<Id>, name: &str) {
        self.global_void(op::NAME, &[target.into().into(), Str(name.as_bytes())]);
    }

    /// Names a member of a struct.
    pub fn member_name(&mut self, ty: Ty, member: u32, name: &str) {
        self.global_void(
            op::MEMBER_NAME,
            &[ty.into(), U32(member), Str(name.as_bytes())],
        );
    }

    /// Decorates `target`, unless it has this decoration with these literals.
    pub fn decorate(&mut self, target: impl Into<Id>, decoration: Decoration, literals: &[u32]) {
        let leading = [target.into().into(), U32(decoration.0)];
        self.shared_void(op::DECORATE, &with_literals(&leading, literals));
    }

    /// Like [`decorate`](Self::decorate), for a member of a struct.
    pub fn decorate_member(
        &mut self,
        ty: Ty,
        member: u32,
        decoration: Decoration,
        literals: &[u32],
    ) {
        let leading = [ty.into(), U32(member), U32(decoration.0)];
        self.shared_void(op::MEMBER_DECORATE, &with_literals(&leading, literals));
    }
}

/// Types. [`ty`](Self::ty) makes any other.
impl Builder {
    /// `OpTypeVoid`
    pub fn type_void(&mut self) -> Ty {
        self.ty(op::TYPE_VOID, &[])
    }

    /// `OpTypeBool`
    pub fn type_bool(&mut self) -> Ty {
        self.ty(op::TYPE_BOOL, &[])
    }

    /// A signed `OpTypeInt` of this many bits.
    pub fn type_int(&mut self, width: u32) -> Ty {
        self.ty(op::TYPE_INT, &[U32(width), U32(1)])
    }

    /// An unsigned `OpTypeInt` of this many bits.
    pub fn type_uint(&mut self, width: u32) -> Ty {
        self.ty(op::TYPE_INT, &[U32(width), U32(0)])
    }

    /// An IEEE 754 `OpTypeFloat` of this many bits.
    pub fn type_float(&mut self, width: u32) -> Ty {
        self.ty(op::TYPE_FLOAT, &[U32(width)])
    }

    /// `OpTypeVector`
    pub fn type_vector(&mut self, component: Ty, count: u32) -> Ty {
        self.ty(op::TYPE_VECTOR, &[component.into(), U32(count)])
    }

    /// `OpTypeMatrix`
    pub fn type_matrix(&mut self, column: Ty, count: u32) -> Ty {
        self.ty(op::TYPE_MATRIX, &[column.into(), U32(count)])
    }

    /// An `OpTypeArray` whose length is a constant or, without one, an `OpTypeRuntimeArray`.
    pub fn type_array(&mut self, element: Ty, length: Option<Id>) -> Ty {
        match length {
            Some(length) => self.ty(op::TYPE_ARRAY, &[element.into(), length.into()]),
            None => self.ty(op::TYPE_RUNTIME_ARRAY, &[element.into()]),
        }
    }

    /// Like [`type_array`](Self::type_array), but a [distinct](Self::distinct_type) one.
    pub fn distinct_array(&mut self, element: Ty, length: Option<Id>) -> Ty {
        match length {
            Some(length) => self.distinct_type(op::TYPE_ARRAY, &[element.into(), length.into()]),
            None => self.distinct_type(op::TYPE_RUNTIME_ARRAY, &[element.into()]),
        }
    }

    /// `OpTypeStruct`
    pub fn type_struct(&mut self, members: &[Ty]) -> Ty {
        self.ty(op::TYPE_STRUCT, &with_ids(&[], members))
    }

    /// Like [`type_struct`](Self::type_struct), but a [distinct](Self::distinct_type) one.
    pub fn distinct_struct(&mut self, members: &[Ty]) -> Ty {
        self.distinct_type(op::TYPE_STRUCT, &with_ids(&[], members))
    }

    /// `OpTypePointer`
    pub fn type_pointer(&mut self, storage: StorageClass, pointee: Ty) -> Ty {
        self.ty(op::TYPE_POINTER, &[U32(storage.0), pointee.into()])
    }

    /// `OpTypeFunction`
    pub fn type_function(&mut self, result: Ty, parameters: &[Ty]) -> Ty {
        self.ty(op::TYPE_FUNCTION, &with_ids(&[result.into()], parameters))
    }
}

macro_rules! number_constants {
    ($($method:ident($number:ty) = $ty:ident($width:literal), |$value:ident| $operand:expr;)*) => {$(
        #[doc = concat!("A constant of the type that `", stringify!($number), "` is.")]
        pub fn $method(&mut self, $value: $number) -> Id {
            let ty = self.$ty($width);
            self.shared(op::CONSTANT, Some(ty), &[$operand])
        }
    )*};
}

/// Constants. [`shared`](Self::shared) makes any other, and [`global`](Self::global) makes
/// specialization constants, each of which stands alone.
impl Builder {
    number_constants! {
        constant_u32(u32) = type_uint(32), |value| U32(value);
        constant_i32(i32) = type_int(32), |value| U32(value.cast_unsigned());
        constant_f32(f32) = type_float(32), |value| U32(value.to_bits());
        constant_u64(u64) = type_uint(64), |value| Operand::I64(value.cast_signed());
        constant_i64(i64) = type_int(64), |value| Operand::I64(value);
        constant_f64(f64) = type_float(64), |value| Operand::F64(value);
    }

    /// `OpConstantTrue` or `OpConstantFalse`
    pub fn constant_bool(&mut self, value: bool) -> Id {
        let op = if value {
            op::CONSTANT_TRUE
        } else {
            op::CONSTANT_FALSE
        };
        let ty = self.type_bool();
        self.shared(op, Some(ty), &[])
    }

    /// `OpConstantNull`
    pub fn constant_null(&mut self, ty: Ty) -> Id {
        self.shared(op::CONSTANT_NULL, Some(ty), &[])
    }

    /// `OpConstantComposite`
    pub fn constant_composite(&mut self, ty: Ty, constituents: &[Id]) -> Id {
        self.shared(
            op::CONSTANT_COMPOSITE,
            Some(ty),
            &with_ids(&[], constituents),
        )
    }
}

fn with_ids<'a>(leading: &[Operand<'a, Id>], ids: &[impl Into<Id> + Copy]) -> Vec<Operand<'a, Id>> {
    let ids = ids.iter().map(|&id| Operand::Ref(Some(id.into())));
    leading.iter().copied().chain(ids).collect()
}

fn with_literals<'a>(leading: &[Operand<'a, Id>], literals: &[u32]) -> Vec<Operand<'a, Id>> {
    let literals = literals.iter().copied().map(U32);
    leading.iter().copied().chain(literals).collect()
}
