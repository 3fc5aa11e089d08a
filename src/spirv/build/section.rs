//! The logical layout of a module, up to its functions.

use crate::Op;
use crate::spirv::op;

/// In the order that the specification prescribes.
#[derive(Clone, Copy)]
pub(super) enum Section {
    Capabilities,
    Extensions,
    Imports,
    MemoryModel,
    AddressingMode,
    EntryPoints,
    ExecutionModes,
    Sources,
    Names,
    Processes,
    Annotations,
    /// Types, constants and variables.
    Declarations,
}

impl Section {
    pub const COUNT: usize = Self::Declarations as usize + 1;

    pub fn of(op: Op) -> Self {
        match op {
            op::CAPABILITY | op::CONDITIONAL_CAPABILITY_INTEL => Self::Capabilities,
            op::EXTENSION | op::CONDITIONAL_EXTENSION_INTEL => Self::Extensions,
            op::EXT_INST_IMPORT => Self::Imports,
            op::MEMORY_MODEL => Self::MemoryModel,
            op::SAMPLER_IMAGE_ADDRESSING_MODE_NV => Self::AddressingMode,
            op::ENTRY_POINT | op::CONDITIONAL_ENTRY_POINT_INTEL => Self::EntryPoints,
            op::EXECUTION_MODE | op::EXECUTION_MODE_ID => Self::ExecutionModes,
            op::STRING | op::SOURCE | op::SOURCE_CONTINUED | op::SOURCE_EXTENSION => Self::Sources,
            op::NAME | op::MEMBER_NAME => Self::Names,
            op::MODULE_PROCESSED => Self::Processes,
            op::DECORATE
            | op::DECORATE_ID
            | op::DECORATE_STRING
            | op::MEMBER_DECORATE
            | op::MEMBER_DECORATE_ID_EXT
            | op::MEMBER_DECORATE_STRING
            | op::DECORATION_GROUP
            | op::GROUP_DECORATE
            | op::GROUP_MEMBER_DECORATE => Self::Annotations,
            _ => Self::Declarations,
        }
    }
}
