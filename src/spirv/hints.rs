//! How SPIR-V is best coded.

use super::op;
use crate::Op;
use crate::codec::hints::{Hints, OpHint};

pub(crate) static HINTS: Hints = Hints {
    ops: &BY_OP,
    priors: 1,
    page_size: 16384,
};

// The contexts of deltas.
const TARGET: u8 = 63;
const LINE: u8 = 62;

const PLAIN: OpHint = OpHint::PLAIN;
/// Names and decorations mostly come in the order of their targets.
const ANNOTATION: OpHint = PLAIN.delta(0, TARGET);

const OPS: &[(Op, OpHint)] = &[
    // The root, whose operands are the header.
    (op::NOP, PLAIN.constants(&[0, 1, 3])),
    (op::SOURCE, PLAIN.constants(&[0, 1])),
    (op::NAME, ANNOTATION),
    (op::MEMBER_NAME, ANNOTATION),
    (op::LINE, PLAIN.delta(1, LINE)),
    (op::EXT_INST, PLAIN.constants(&[0, 1]).fields()),
    (op::MEMORY_MODEL, PLAIN.constants(&[0, 1])),
    (op::ENTRY_POINT, PLAIN.constants(&[0])),
    (op::EXECUTION_MODE, PLAIN.constants(&[1])),
    (op::CAPABILITY, PLAIN.constants(&[0])),
    (op::TYPE_INT, PLAIN.constants(&[0, 1])),
    (op::TYPE_FLOAT, PLAIN.constants(&[0])),
    (op::TYPE_VECTOR, PLAIN.constants(&[1])),
    (op::TYPE_MATRIX, PLAIN.constants(&[1])),
    (op::TYPE_IMAGE, PLAIN.constants(&[1, 2, 3, 4, 5, 6])),
    (op::TYPE_POINTER, PLAIN.constants(&[0])),
    (op::SPEC_CONSTANT_OP, PLAIN.constants(&[0])),
    (op::FUNCTION, PLAIN.constants(&[0])),
    (op::FUNCTION_PARAMETER, PLAIN.scoped()),
    (op::VARIABLE, PLAIN.constants(&[0]).scoped()),
    (op::LOAD, PLAIN.constants(&[1, 2])),
    (op::STORE, PLAIN.constants(&[2, 3])),
    (op::DECORATE, ANNOTATION.constants(&[1])),
    (op::MEMBER_DECORATE, ANNOTATION.constants(&[2])),
    (op::LOOP_MERGE, PLAIN.constants(&[2])),
    (op::SELECTION_MERGE, PLAIN.constants(&[1])),
];

static BY_OP: [OpHint; 256] = {
    let mut by_op = [PLAIN; 256];
    let mut at = 0;
    while at < OPS.len() {
        by_op[OPS[at].0.0 as usize] = OPS[at].1;
        at += 1;
    }
    by_op
};
