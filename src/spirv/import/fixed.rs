//! Converts the instructions that have a pattern, which are most.
//!
//! Opcodes follow each other unpredictably, so all take the same path: every lane is looked up and
//! stored, and the surplus is masked and cut off.

use std::hint::select_unpredictable;

use zerocopy::little_endian::{U32, U64};
use zerocopy::transmute;

use super::definitions::{TYPED, UNDEFINED, key};
use super::outline::op_and_len;
use super::plan::{LANES, PLANS, Plan, WINDOW};
use crate::ir::record::Record;

/// `flag` in both halves.
const fn twice(flag: u32) -> u64 {
    (flag as u64) << 32 | flag as u64
}

/// Takes instructions off `words` until `records` is full or one needs more care, and says how many.
#[inline(never)]
pub(super) fn convert(
    words: &mut &[U32],
    entries: &[u32],
    records: &mut [Record],
    ids: &mut [U32],
    externals: &mut Vec<U32>,
) -> usize {
    let (mut rest, mut done, plans) = (*words, 0, &*PLANS);
    for (record, id) in records.iter_mut().zip(ids) {
        let Some(window) = rest.first_chunk() else {
            break;
        };
        let Some(len) = convert_one(window, plans, entries, record, id, externals) else {
            break;
        };
        rest = &rest[len..];
        done += 1;
    }
    *words = rest;
    done
}

#[inline(always)]
fn convert_one(
    window: &[U32; WINDOW + 1],
    plans: &[Plan],
    entries: &[u32],
    record: &mut Record,
    id: &mut U32,
    externals: &mut Vec<U32>,
) -> Option<usize> {
    let (op, len) = op_and_len(window[0]);
    let last_but_one = window[len.wrapping_sub(2) % window.len()];
    let pattern = plans
        .get(usize::from(op.0))?
        .pattern(len, last_but_one.get())?;
    let leading = usize::from(pattern.leading_words % 4);
    let entry = |word: U32, mask| {
        entries
            .get(usize::try_from(key(word.get()) & mask).ok()?)
            .copied()
    };

    let ty = entry(window[1], pattern.ty)?;
    let result = window[leading];
    let lanes: [U32; LANES] = *window[1 + leading..].first_chunk()?;
    let lane = |lane: usize| entry(lanes[lane], pattern.ids[lane]).map(u64::from);
    let targets = [lane(0)? | lane(1)? << 32, lane(2)? | lane(3)? << 32];
    if result.get() == 0 || ty >= UNDEFINED || (targets[0] | targets[1]) & twice(UNDEFINED) != 0 {
        return None;
    }
    let halves: [U64; 2] = transmute!(lanes);
    let operands = [0, 1]
        .map(|at| U64::new(targets[at] & !twice(TYPED) | halves[at].get() & pattern.literals[at]));

    let start = externals.len();
    let words: [U32; LANES] = transmute!(operands);
    externals.extend_from_slice(&words);
    externals.truncate(start + usize::from(pattern.externals));
    let external = start as u64 | u64::from(pattern.externals) << 32;
    let payload = select_unpredictable(pattern.externals == 0, operands[0].get(), external);
    *record = Record {
        op: op.0.into(),
        layout: pattern.layout.0.into(),
        ty: ty.into(),
        payload: transmute!(U64::new(payload)),
    };
    id.set(result.get() & pattern.result);
    Some(len)
}
