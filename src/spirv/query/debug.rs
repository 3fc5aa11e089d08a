//! Questions about debug information and hints.

use crate::InstId;
use crate::spirv::ext::shader_debug_info as debug;
use crate::spirv::{ExtSet, View, op};

impl View<'_> {
    /// Whether it is an extended instruction of a set whose name starts with `NonSemantic.`.
    pub fn is_non_semantic(&self, id: impl Into<InstId>) -> bool {
        self.ext_inst(id)
            .is_some_and(|(set, _)| set.is_non_semantic())
    }

    /// The weights of the true and of the false branch, if it is an `OpBranchConditional` with them.
    pub fn branch_weights(&self, id: impl Into<InstId>) -> Option<[u32; 2]> {
        let inst = self.inst(id);
        let is_weighted = inst.op() == op::BRANCH_CONDITIONAL && inst.operands().len() == 5;
        is_weighted.then(|| Some([inst.literal(3)?, inst.literal(4)?]))?
    }

    /// Whether it is an `OpLine` or a `DebugLine`.
    pub fn is_line(&self, id: impl Into<InstId>) -> bool {
        let id = id.into();
        self.inst(id).op() == op::LINE || self.shader_debug_opcode(id) == Some(debug::DEBUG_LINE)
    }

    /// Whether it is an `OpNoLine` or a `DebugNoLine`.
    pub fn is_no_line(&self, id: impl Into<InstId>) -> bool {
        let id = id.into();
        self.inst(id).op() == op::NO_LINE
            || self.shader_debug_opcode(id) == Some(debug::DEBUG_NO_LINE)
    }

    /// Its number in `OpenCL.DebugInfo.100`, if it is of that set.
    pub fn opencl_debug_opcode(&self, id: impl Into<InstId>) -> Option<u32> {
        self.number_in(ExtSet::OpenClDebugInfo, id.into())
    }

    /// Its number in `NonSemantic.Shader.DebugInfo.100` or a later version, if it is of that set.
    pub fn shader_debug_opcode(&self, id: impl Into<InstId>) -> Option<u32> {
        self.number_in(ExtSet::ShaderDebugInfo, id.into())
    }

    /// Its number in either of the two sets, if both have that instruction. SPIRV-Tools also gives
    /// the numbers that only one has.
    pub fn common_debug_opcode(&self, id: impl Into<InstId>) -> Option<u32> {
        let id = id.into();
        let number = self
            .opencl_debug_opcode(id)
            .or_else(|| self.shader_debug_opcode(id));
        number.filter(|&number| number <= debug::DEBUG_SOURCE)
    }

    /// Its number in `set`, if it is an extended instruction of that set.
    pub(super) fn number_in(&self, set: ExtSet, id: InstId) -> Option<u32> {
        let (found, number) = self.ext_inst(id)?;
        (found == set).then_some(number)
    }
}
