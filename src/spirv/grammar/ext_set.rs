//! Recognises extended instruction sets by the names under which they are imported.

use super::{Entry, tables};

/// An extended instruction set. [`ext`](crate::spirv::ext) has the numbers of its instructions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ExtSet {
    /// `GLSL.std.450`
    Glsl,
    /// `OpenCL.std`
    OpenCl,
    /// `DebugInfo`
    DebugInfo,
    /// `OpenCL.DebugInfo.100`
    OpenClDebugInfo,
    /// `NonSemantic.Shader.DebugInfo.100`, and its later versions.
    ShaderDebugInfo,
    /// `NonSemantic.DebugPrintf`
    DebugPrintf,
    /// `NonSemantic.DebugBreak`
    DebugBreak,
    /// `NonSemantic.ClspvReflection`, in any version.
    ClspvReflection,
    /// `NonSemantic.VkspReflection`, in any version.
    VkspReflection,
    /// `SPV_AMD_gcn_shader`
    AmdGcnShader,
    /// `SPV_AMD_shader_ballot`
    AmdShaderBallot,
    /// `SPV_AMD_shader_explicit_vertex_parameter`
    AmdExplicitVertexParameter,
    /// `SPV_AMD_shader_trinary_minmax`
    AmdTrinaryMinmax,
    /// `Arm.MotionEngine.100`
    ArmMotionEngine,
    /// `TOSA.001000.1`
    Tosa,
    /// Any other set whose name starts with `NonSemantic.`. All its operands are ids.
    OtherNonSemantic,
    /// Any other set.
    Unknown,
}

impl ExtSet {
    /// The set that an `OpExtInstImport` of this name imports.
    pub fn from_name(name: &[u8]) -> Self {
        match name {
            b"GLSL.std.450" => Self::Glsl,
            b"OpenCL.std" => Self::OpenCl,
            b"DebugInfo" => Self::DebugInfo,
            b"OpenCL.DebugInfo.100" => Self::OpenClDebugInfo,
            b"NonSemantic.DebugPrintf" => Self::DebugPrintf,
            b"NonSemantic.DebugBreak" => Self::DebugBreak,
            b"SPV_AMD_gcn_shader" => Self::AmdGcnShader,
            b"SPV_AMD_shader_ballot" => Self::AmdShaderBallot,
            b"SPV_AMD_shader_explicit_vertex_parameter" => Self::AmdExplicitVertexParameter,
            b"SPV_AMD_shader_trinary_minmax" => Self::AmdTrinaryMinmax,
            b"Arm.MotionEngine.100" => Self::ArmMotionEngine,
            b"TOSA.001000.1" => Self::Tosa,
            _ if name.starts_with(b"NonSemantic.Shader.DebugInfo.") => Self::ShaderDebugInfo,
            _ if name.starts_with(b"NonSemantic.ClspvReflection.") => Self::ClspvReflection,
            _ if name.starts_with(b"NonSemantic.VkspReflection.") => Self::VkspReflection,
            _ if name.starts_with(b"NonSemantic.") => Self::OtherNonSemantic,
            _ => Self::Unknown,
        }
    }

    /// Whether its name starts with `NonSemantic.`.
    #[inline]
    pub fn is_non_semantic(self) -> bool {
        matches!(
            self,
            Self::ShaderDebugInfo
                | Self::DebugPrintf
                | Self::DebugBreak
                | Self::ClspvReflection
                | Self::VkspReflection
                | Self::OtherNonSemantic
        )
    }

    /// Whether it is one of the three sets of debug information.
    pub fn is_debug_info(self) -> bool {
        matches!(
            self,
            Self::DebugInfo | Self::OpenClDebugInfo | Self::ShaderDebugInfo
        )
    }

    /// The name of one of its instructions.
    pub fn inst_name(self, number: u32) -> Option<&'static str> {
        Some(self.entry(number)?.name())
    }

    pub(super) fn entry(self, number: u32) -> Option<&'static Entry> {
        let entries: &[Entry] = match self {
            Self::Glsl => &tables::GLSL,
            Self::OpenCl => &tables::OPENCL,
            Self::DebugInfo => &tables::DEBUG_INFO,
            Self::OpenClDebugInfo => &tables::OPENCL_DEBUG_INFO,
            Self::ShaderDebugInfo => &tables::SHADER_DEBUG_INFO,
            Self::DebugPrintf => &tables::DEBUG_PRINTF,
            Self::DebugBreak => &tables::DEBUG_BREAK,
            Self::ClspvReflection => &tables::CLSPV_REFLECTION,
            Self::VkspReflection => &tables::VKSP_REFLECTION,
            Self::AmdGcnShader => &tables::AMD_GCN_SHADER,
            Self::AmdShaderBallot => &tables::AMD_SHADER_BALLOT,
            Self::AmdExplicitVertexParameter => &tables::AMD_EXPLICIT_VERTEX_PARAMETER,
            Self::AmdTrinaryMinmax => &tables::AMD_TRINARY_MINMAX,
            Self::ArmMotionEngine => &tables::ARM_MOTION_ENGINE,
            Self::Tosa => &tables::TOSA,
            Self::OtherNonSemantic | Self::Unknown => &[],
        };
        Entry::find(entries, number)
    }
}
