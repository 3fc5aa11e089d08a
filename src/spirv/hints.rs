//! How SPIR-V is best coded.

use crate::codec::hints::{Hints, OpHint};

/// The contexts of deltas.
const TARGET: u8 = 63;
const LINE: u8 = 62;

pub(crate) static HINTS: Hints = Hints {
    ops: &OPS,
    priors: 0,
    page_size: 16384,
};

static OPS: [OpHint; 333] = {
    let plain = OpHint::PLAIN;
    let mut ops = [plain; 333];
    ops[0] = plain.constant(0).constant(1).constant(3);
    ops[3] = plain.constant(0).constant(1);
    ops[5] = plain.delta(0, TARGET);
    ops[6] = plain.delta(0, TARGET);
    ops[8] = plain.delta(1, LINE).constant(2);
    ops[12] = plain.constant(0).constant(1).fields();
    ops[14] = plain.constant(0).constant(1);
    ops[15] = plain.constant(0);
    ops[16] = plain.constant(1);
    ops[17] = plain.constant(0);
    ops[21] = plain.constant(0).constant(1);
    ops[22] = plain.constant(0);
    ops[23] = plain.constant(1);
    ops[25] = plain
        .constant(1)
        .constant(2)
        .constant(3)
        .constant(4)
        .constant(5)
        .constant(6);
    ops[32] = plain.constant(0);
    ops[52] = plain.constant(0);
    ops[54] = plain.constant(0);
    ops[55] = plain.scoped();
    ops[59] = plain.constant(0).scoped();
    ops[61] = plain.constant(1).constant(2);
    ops[62] = plain.constant(2).constant(3);
    ops[71] = plain.delta(0, TARGET).constant(1);
    ops[72] = plain.delta(0, TARGET).constant(2);
    ops[246] = plain.constant(2);
    ops[247] = plain.constant(1);
    ops[332] = plain.delta(0, TARGET).constant(1);
    ops
};
