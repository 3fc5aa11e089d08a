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
use super::plan::{LANES, PLANS, Pattern, Plan, Plans, Window};
use crate::ir::layout::{Kind, Layout};
use crate::ir::record::Record;
use crate::ir::tables::Pools;

/// The most instructions that are converted at one time.
const BATCH: usize = 128;

/// Takes instructions off the rest of a file.
pub(super) struct Converter<'a> {
    pub words: &'a [U32],
    /// The entries of its ids. Their number is a power of two.
    entries: &'a [u32],
    level: Level,
    /// The external words of a batch. Growing a vector would take the loop's registers.
    externals: [U32; (BATCH + 1) * LANES],
}

impl<'a> Converter<'a> {
    pub fn new(words: &'a [U32], entries: &'a [u32]) -> Self {
        Self {
            words,
            entries,
            level: Level::new(),
            externals: [U32::ZERO; _],
        }
    }

    /// Converts some of the next instructions, and says how many. That is 0 if the first needs
    /// more care.
    #[inline]
    pub fn convert(
        &mut self,
        records: &mut [Record],
        ids: &mut [U32],
        pools: &mut Pools<'_>,
    ) -> usize {
        let len = records.len().min(BATCH);
        let (records, ids, level) = (&mut records[..len], &mut ids[..len], self.level);
        let Some((plan, window)) = next(self.words, &PLANS) else {
            return 0;
        };
        if plan.pattern(window).is_some() {
            dispatch!(level, simd => self.batch::<_, false>(simd, records, ids, pools))
        } else if plan.before_text().is_some() {
            dispatch!(level, simd => self.batch::<_, true>(simd, records, ids, pools))
        } else {
            0
        }
    }

    /// Converts instructions as long as they all end in a `TEXT`, or all do not.
    #[inline(always)]
    fn batch<S: Simd, const TEXT: bool>(
        &mut self,
        simd: S,
        records: &mut [Record],
        ids: &mut [U32],
        pools: &mut Pools<'_>,
    ) -> usize {
        let (entries, plans) = (&self.entries[..=self.entries.len() - 1], &*PLANS);
        let (mut words, first, mut end, mut done) = (self.words, pools.externals.len(), 0, 0);
        for (record, id) in records.iter_mut().zip(ids) {
            let Some((plan, window)) = next(words, plans) else {
                break;
            };
            let (op, len) = op_and_len(window[0]);
            let pattern = if TEXT {
                plan.before_text()
            } else {
                plan.pattern(window)
            };
            let Some(pattern) = pattern else { break };
            let mut converted = Converted::of(simd, window, pattern, entries);
            if TEXT {
                converted = converted.and_then(|lanes| lanes.with_text(words, len, pools));
            }
            let Some(converted) = converted else { break };

            let (operands, taken) = (converted.operands.map(U32::new), converted.externals);
            self.externals[end % (BATCH * LANES)..][..LANES].copy_from_slice(&operands);
            let [inline, _]: [U64; 2] = transmute!(operands);
            let external = (first + end) as u64 | u64::from(taken) << 32;
            let payload = select_unpredictable(taken == 0, inline.get(), external);
            *record = Record {
                op: op.0.into(),
                layout: converted.layout.0.into(),
                ty: converted.ty.into(),
                payload: transmute!(U64::new(payload)),
            };
            id.set(converted.id);
            (words, end, done) = (&words[len..], end + usize::from(taken), done + 1);
        }
        self.words = words;
        let externals = pools.externals.to_mut();
        externals.extend_from_slice(&self.externals[..end]);
        done
    }
}

/// The plan of the first instruction in `words`, and their start.
#[inline(always)]
fn next<'a>(words: &'a [U32], plans: &'static Plans) -> Option<(&'static Plan, &'a Window)> {
    let window: &Window = words.first_chunk()?;
    Some((plans.get(usize::from(op_and_len(window[0]).0.0))?, window))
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
    fn of<S: Simd>(simd: S, window: &Window, pattern: &Pattern, entries: &[u32]) -> Option<Self> {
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
