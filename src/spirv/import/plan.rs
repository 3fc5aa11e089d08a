//! What the grammar says about short instructions, arranged for look-up without branches.

use std::hint::select_unpredictable;
use std::sync::LazyLock;

use zerocopy::little_endian::U32;

use super::outline::op_and_len;
use crate::Op;
use crate::ir::layout::{Kind, Layout};
use crate::spirv::OpInfo;
use crate::spirv::grammar::{Cursor, Slot};

/// The most operands of an instruction that has a [`Pattern`].
pub(super) const LANES: usize = 4;

/// The most words of such an instruction: its first, a type, a result id and the lanes.
const WINDOW: usize = 3 + LANES;

/// The words from the start of an instruction on.
pub(super) type Window = [U32; WINDOW + 1];

/// The opcodes that have patterns. Those of extensions lie far above, and are rare.
const CORE_OPS: usize = 512;

/// The words between the first and the operands: 2 for a type and a result id, 1 for only an id.
#[inline]
pub(super) fn leading_words(op: Op) -> usize {
    static LEADING: [u8; OpInfo::END + 1] = {
        let mut leading = [0; OpInfo::END + 1];
        let mut op = 0;
        while op < OpInfo::END {
            if let Some(info) = OpInfo::of(Op(op as u16)) {
                leading[op] = info.has_type() as u8 + info.has_result() as u8;
            }
            op += 1;
        }
        leading
    };
    LEADING[usize::from(op.0).min(OpInfo::END)].into()
}

/// The plan of each core opcode.
pub(super) type Plans = [Plan; CORE_OPS];

pub(super) static PLANS: LazyLock<Plans> =
    LazyLock::new(|| std::array::from_fn(|op| Plan::new(Op(op as u16))));

/// The patterns of one opcode.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
pub(super) struct Plan {
    /// For each word count the number of a pattern, or 0.
    patterns: [u8; WINDOW + 1],
    /// The number of the pattern of what comes before a string, or 0.
    before_text: u8,
    /// The enumerants or masks below 63 whose first parameter is a literal, a bit each.
    guard: u64,
}

/// Marks a pattern that holds only if the last word but one is in the plan's guard. It covers
/// decorations with one number, and aligned loads and stores.
const GUARDED: u8 = 0x80;

impl Plan {
    fn new(op: Op) -> Self {
        let (mut plan, mut cursor) = (Self::default(), Cursor::new(op));
        let leading = leading_words(op);
        let (mut ids, mut is_last, mut flags) = (0, false, 0);
        for count in 0..=LANES {
            plan.patterns[1 + leading + count] = Pattern::number(leading, count, ids) | flags;
            if plan.guard != 0 && flags == 0 {
                flags = GUARDED;
                continue;
            }
            match cursor.next_slot().filter(|_| !is_last) {
                Some(Slot::Id) => ids |= 1 << count,
                Some(Slot::Enum(kind)) if kind.has_parameters() => {
                    let literal_follows = |&value: &u32| {
                        let mut cursor = cursor.clone();
                        cursor.enumerant(kind, value);
                        matches!(
                            cursor.next_slot(),
                            Some(Slot::Integer | Slot::Float | Slot::Enum(_))
                        )
                    };
                    plan.guard = (0..63)
                        .filter(literal_follows)
                        .map(|value| 1 << value)
                        .sum();
                    is_last = true;
                }
                Some(Slot::ExtInst | Slot::Opcode) => is_last = true,
                Some(Slot::Integer | Slot::Float | Slot::Number | Slot::Enum(_)) => {}
                Some(Slot::String) if flags == 0 && leading < 2 && count < LANES => {
                    plan.before_text = Pattern::number(leading, count, ids);
                    break;
                }
                Some(Slot::String | Slot::Case) | None => break,
            }
        }
        plan
    }

    /// The pattern of the instruction at the start of `window`.
    #[inline(always)]
    pub fn pattern(&self, window: &Window) -> Option<&'static Pattern> {
        let (_, len) = op_and_len(window[0]);
        let last_but_one = window[len.wrapping_sub(2) % window.len()].get();
        let number = *self.patterns.get(len).filter(|&&number| number != 0)?;
        let guard = select_unpredictable(number & GUARDED == 0, u64::MAX, self.guard);
        (guard >> last_but_one.min(63) & 1 == 1).then(|| &PATTERNS[usize::from(number & !GUARDED)])
    }

    /// The pattern of the operands before the opcode's string, if it has one and no type.
    #[inline]
    pub fn before_text(&self) -> Option<&'static Pattern> {
        (self.before_text != 0).then(|| &PATTERNS[usize::from(self.before_text)])
    }
}

static PATTERNS: [Pattern; GUARDED as usize] = {
    let mut patterns = [Pattern::new(1); GUARDED as usize];
    let mut number = 1;
    while number < patterns.len() {
        patterns[number] = Pattern::new(number);
        number += 1;
    }
    patterns
};

/// Masks that pick an instruction's words apart. Each pattern is one cache line.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(super) struct Pattern {
    pub ids: [u32; LANES],
    pub literals: [u32; LANES],
    pub ty: u32,
    pub result: u32,
    pub layout: Layout,
    pub leading_words: u8,
    /// How many words go to the external operands.
    pub externals: u8,
}

impl Pattern {
    /// From the lowest bit: one for each operand, set for an id; a 1; and at bit 5, `leading`.
    fn number(leading: usize, count: usize, ids: usize) -> u8 {
        (leading << (LANES + 1) | 1 << count | ids) as u8
    }

    const fn new(number: usize) -> Self {
        let (leading, bits) = (number >> (LANES + 1), number % (2 << LANES));
        let count = (bits | 1).ilog2() as usize;
        let (mut ids, mut literals) = ([0; LANES], [0; LANES]);
        let (mut lane, mut spelling) = (0, 0);
        while lane < count {
            let kind = if bits >> lane & 1 == 1 {
                ids[lane] = u32::MAX;
                Kind::Ref
            } else {
                literals[lane] = u32::MAX;
                Kind::U32
            };
            spelling |= (kind as u16) << (3 * lane);
            lane += 1;
        }
        Self {
            ids,
            literals,
            ty: if leading == 2 { u32::MAX } else { 0 },
            result: if leading > 0 { u32::MAX } else { 0 },
            layout: Layout::spelled(spelling),
            leading_words: leading as u8,
            externals: if count > Layout::INLINE_WORDS {
                count as u8
            } else {
                0
            },
        }
    }
}
