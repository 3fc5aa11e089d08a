//! Questions.

use super::op;
use crate::Op;

/// Whether `op` is the last instruction of a block.
pub fn ends_block(op: Op) -> bool {
    matches!(
        op,
        op::BRANCH
            | op::BRANCH_CONDITIONAL
            | op::SWITCH
            | op::RETURN
            | op::RETURN_VALUE
            | op::KILL
            | op::UNREACHABLE
            | op::TERMINATE_INVOCATION
            | op::IGNORE_INTERSECTION_KHR
            | op::TERMINATE_RAY_KHR
            | op::EMIT_MESH_TASKS_EXT
            | op::ABORT_KHR
    )
}
