//! Ids that are known to stand for a type, a value, a constant or a function.

use super::View;
use crate::spirv::{Defines, OpInfo, op};
use crate::{Error, Inst, InstId, Result};

macro_rules! checked_ids {
    ($($name:ident, $method:ident, $what:literal, $test:expr;)*) => {$(
        #[doc = concat!("An instruction that is known to be ", $what, ".")]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(InstId);

        impl $name {
            #[doc = concat!("The id of `inst`, if it is ", $what, ".")]
            #[inline]
            pub fn of(inst: Inst<'_>) -> Option<Self> {
                let test: fn(Inst<'_>) -> bool = $test;
                test(inst).then_some(Self(inst.id()))
            }
        }

        impl From<$name> for InstId {
            #[inline]
            fn from(id: $name) -> Self {
                id.0
            }
        }

        impl View<'_> {
            #[doc = concat!("Fails unless `id` is ", $what, ".")]
            pub fn $method(&self, id: InstId) -> Result<$name> {
                let inst = self.module.get(id).ok_or_else(|| id.missing())?;
                $name::of(inst).ok_or_else(|| mismatch(inst, $what))
            }
        }
    )*};
}

checked_ids! {
    TypeId, type_id, "a type", |inst| defines(inst) == Defines::Type;
    ValueId, value_id, "a value", |inst| inst.ty().is_some() && inst.op() != op::FUNCTION;
    ConstantId, constant_id, "a constant", |inst| {
        inst.ty().is_some() && defines(inst) == Defines::Constant
    };
    FunctionId, function_id, "a function", |inst| inst.op() == op::FUNCTION;
}

impl From<ConstantId> for ValueId {
    fn from(id: ConstantId) -> Self {
        Self(id.0)
    }
}

impl View<'_> {
    /// The type of a value.
    ///
    /// # Errors
    ///
    /// Fails if the module gives it something else for a type.
    pub fn type_of(&self, value: impl Into<ValueId>) -> Result<TypeId> {
        let inst = self.inst(value.into());
        self.type_id(inst.ty().ok_or_else(|| mismatch(inst, "a value"))?)
    }

    /// The result type of any instruction, if it has one and that is a type.
    pub fn result_type(&self, id: impl Into<InstId>) -> Option<TypeId> {
        TypeId::of(self.inst(self.inst(id).ty()?))
    }
}

fn defines(inst: Inst<'_>) -> Defines {
    let info = OpInfo::of(inst.op()).filter(|_| inst.original_id().is_some());
    info.map_or(Defines::Nothing, OpInfo::defines)
}

#[cold]
fn mismatch(inst: Inst<'_>, expected: &str) -> Error {
    let op = OpInfo::of(inst.op()).map_or("an unknown instruction", OpInfo::name);
    Error::invalid(match inst.original_id() {
        Some(id) => format!("%{id} ({op}) is not {expected}"),
        None => format!("{op} is not {expected}"),
    })
}
