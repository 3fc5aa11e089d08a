//! Converts the instructions that have a pattern, which are most.
//!
//! Opcodes follow each other unpredictably, so all take the same path: every lane is looked up and
//! stored, and the surplus is masked and cut off.

use std::hint::select_unpredictable;

use fearless_simd::{Level, dispatch, prelude::*, u32x4};
use zerocopy::little_endian::{U32, U64};
use zerocopy::{IntoBytes, transmute};

use super::definitions::{TYPED, UNDEFINED};
use super::outline::op_and_len;
use super::plan::{LANES, PLANS, Pattern, Plans, WINDOW};
use crate::ir::layout::{Kind, Layout};
use crate::ir::record::Record;
use crate::ir::tables::Pools;

/// The rest of a file, and the entries of its ids. Their number is a power of two.
#[derive(Clone, Copy)]
pub(super) struct Input<'a> {
    pub words: &'a [U32],
    pub entries: &'a [u32],
}

/// Takes instructions off `input` until `records` is full or one needs more care, and says how many.
#[inline]
pub(super) fn convert(
    level: Level,
    input: &mut Input<'_>,
    records: &mut [Record],
    ids: &mut [U32],
    pools: &mut Pools<'_>,
) -> usize {
    dispatch!(level, simd => convert_with(simd, input, records, ids, pools))
}

#[inline(always)]
fn convert_with<S: Simd>(
    simd: S,
    input: &mut Input<'_>,
    records: &mut [Record],
    ids: &mut [U32],
    pools: &mut Pools<'_>,
) -> usize {
    let Input { mut words, entries } = *input;
    let (entries, plans): (_, &Plans) = (&entries[..=entries.len() - 1], &PLANS);
    let mut externals = std::mem::take(pools.externals.to_mut());
    let (count, mut slots) = (records.len(), records.iter_mut().zip(ids));
    let left = loop {
        let Some((record, id)) = slots.next() else {
            break 0;
        };
        let Some(window) = words.first_chunk::<{ WINDOW + 1 }>() else {
            break slots.len() + 1;
        };
        let (op, len) = op_and_len(window[0]);
        let Some(plan) = plans.get(usize::from(op.0)) else {
            break slots.len() + 1;
        };
        let last_but_one = window[len.wrapping_sub(2) % window.len()].get();
        let converted = match plan.pattern(len, last_but_one) {
            Some(pattern) => Converted::of(simd, window, pattern, entries),
            None => {
                std::hint::cold_path();
                let pattern = plan.before_text();
                let lanes =
                    pattern.and_then(|pattern| Converted::of(simd, window, pattern, entries));
                lanes.and_then(|lanes| lanes.with_text(words, len, pools))
            }
        };
        let Some(converted) = converted else {
            break slots.len() + 1;
        };

        let (start, taken) = (externals.len(), converted.externals);
        let operands = converted.operands.map(U32::new);
        externals.extend_from_slice(&operands);
        externals.truncate(start + usize::from(taken));
        let [inline, _]: [U64; 2] = transmute!(operands);
        let external = start as u64 | u64::from(taken) << 32;
        let payload = select_unpredictable(taken == 0, inline.get(), external);
        *record = Record {
            op: op.0.into(),
            layout: converted.layout.0.into(),
            ty: converted.ty.into(),
            payload: transmute!(U64::new(payload)),
        };
        id.set(converted.id);
        words = &words[len..];
    };
    (input.words, pools.externals) = (words, externals.into());
    count - left
}

/// An instruction that is ready to be stored.
#[derive(Clone, Copy)]
struct Converted {
    layout: Layout,
    ty: u32,
    id: u32,
    /// With zeros after the last.
    operands: [u32; LANES],
    /// How many of them go to the external operands.
    externals: u8,
}

impl Converted {
    /// The instruction at the start of `window`, unless an id in it is not defined as it should be.
    #[inline(always)]
    fn of<S: Simd>(
        simd: S,
        window: &[U32; WINDOW + 1],
        pattern: &Pattern,
        entries: &[u32],
    ) -> Option<Self> {
        let (leading, last) = (usize::from(pattern.leading_words % 4), entries.len() - 1);
        let entry = |id: u32| entries[id as usize & last];
        let (ty_id, id) = (window[1].get(), window[leading].get());
        let ty = entry(ty_id) & pattern.ty;
        let words = window[1 + leading..].first_chunk::<LANES>()?.map(U32::get);
        let targets = u32x4::from_fn(simd, |lane| entry(words[lane]));
        let [words, ids, literals] =
            [words, pattern.ids, pattern.literals].map(|lanes| u32x4::load_array(simd, lanes));
        let faults = (targets & UNDEFINED | words & !last as u32) & ids;
        let is_sound = id != 0 && ty < UNDEFINED && (ty_id & pattern.ty) as usize <= last;
        (is_sound && faults.simd_eq(0).all_true()).then_some(Self {
            layout: pattern.layout,
            ty,
            id: id & pattern.result,
            operands: (targets & !TYPED & ids | words & literals).to_array(),
            externals: pattern.externals,
        })
    }

    /// Adds the string that fills the rest of the instruction, which is the first `len` of `words`.
    #[inline(always)]
    fn with_text(self, words: &[U32], len: usize, pools: &mut Pools<'_>) -> Option<Self> {
        let spelling = self.layout.spelling()?;
        let count = Layout::count(spelling.into());
        let start = 1 + usize::from(self.id != 0) + count;
        let text = super::string(words.get(start..words.len().min(len + 8))?)
            .filter(|text| start + text.len() / 4 + 1 == len)?;
        let index = pools.push_string_from(words[start..].as_bytes(), text.len());
        Some(Self {
            layout: Layout::spelled(spelling | (Kind::Str as u16) << (3 * count)),
            operands: std::array::from_fn(|at| {
                if at == count {
                    index
                } else {
                    self.operands[at]
                }
            }),
            externals: (count as u8 + 1) * u8::from(count >= Layout::INLINE_WORDS),
            ..self
        })
    }
}
