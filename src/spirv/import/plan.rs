//! What the importer needs to know of each opcode, in two bytes, worked out at compile time.

use crate::Op;
use crate::ir::layout::{Kind, Layout};
use crate::spirv::OpInfo;
use crate::spirv::grammar::Slot;

/// The most operands that are converted without a walk through the grammar.
pub(super) const LANES: usize = 4;

/// From the lowest bit: which of the first [`LANES`] operands are ids (4 bits), how many operands
/// have a kind that depends on no value (3 bits), and the words before the operands (2 bits).
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Plan(pub u16);

static PLANS: [Plan; OpInfo::END + 1] = {
    let mut plans = [Plan::OPAQUE; OpInfo::END + 1];
    let mut op = 0;
    while op < OpInfo::END {
        if let Some(info) = OpInfo::of(Op(op as u16)) {
            plans[op] = Plan::new(info);
        }
        op += 1;
    }
    plans
};

/// For each number of operands and each choice of which are ids.
static PATTERNS: [[Pattern; 1 << LANES]; LANES + 1] = {
    let mut patterns = [[Pattern::new(0, 0); 1 << LANES]; LANES + 1];
    let mut at = 0;
    while at < (LANES + 1) << LANES {
        let (count, ids) = (at >> LANES, at % (1 << LANES));
        patterns[count][ids] = Pattern::new(count, ids);
        at += 1;
    }
    patterns
};

impl Plan {
    /// For an instruction whose words all stay unexplained.
    pub const OPAQUE: Self = Self(1 << 9);

    const fn new(info: &OpInfo) -> Self {
        let mut signature = info.signature;
        let (mut ids, mut fixed) = (0, 0);
        while fixed < LANES as u16 {
            let decides_the_rest = match signature.pop() {
                Some(Slot::Id) => {
                    ids |= 1 << fixed;
                    false
                }
                Some(Slot::Integer | Slot::Float | Slot::Number) => false,
                Some(Slot::Enum(kind)) => kind.has_parameters(),
                Some(Slot::ExtInst | Slot::Opcode) => true,
                Some(Slot::String | Slot::Case) | None => break,
            };
            fixed += 1;
            if decides_the_rest {
                break;
            }
        }
        let leading = info.has_type() as u16 + info.has_result() as u16;
        Self(ids | fixed << 4 | leading << 7)
    }

    #[inline]
    pub fn of(op: Op) -> Self {
        PLANS[usize::from(op.0).min(OpInfo::END)]
    }

    /// 2 with a result type and a result id, 1 with only the id, else 0.
    #[inline]
    pub fn leading_words(self) -> usize {
        usize::from(self.0 >> 7 & 3)
    }

    /// The pattern of `count` operands, if their kinds follow from the opcode alone.
    #[inline]
    pub fn pattern(self, count: usize) -> Option<&'static Pattern> {
        let fixed = usize::from(self.0 >> 4 & 7);
        let row = PATTERNS.get(count).filter(|_| count <= fixed)?;
        Some(&row[usize::from(self.0 & 15)])
    }
}

/// Masks that pick out the ids and the literals among [`LANES`] words.
#[derive(Clone, Copy)]
pub(super) struct Pattern {
    pub ids: [u32; LANES],
    pub literals: [u32; LANES],
    pub layout: Layout,
}

impl Pattern {
    const fn new(count: usize, id_bits: usize) -> Self {
        let (mut ids, mut literals) = ([0; LANES], [0; LANES]);
        let (mut lane, mut spelling) = (0, 0);
        while lane < count {
            let (mask, kind) = match id_bits >> lane & 1 {
                1 => (&mut ids, Kind::Ref),
                _ => (&mut literals, Kind::U32),
            };
            mask[lane] = u32::MAX;
            spelling |= (kind as u16) << (3 * lane);
            lane += 1;
        }
        Self {
            ids,
            literals,
            layout: Layout::spelled(spelling),
        }
    }
}
