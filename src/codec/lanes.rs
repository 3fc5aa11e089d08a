//! Deals the operands of an instruction to lanes, text and list.

use std::hint::select_unpredictable;

use super::form::{LANES, Traits};
use super::hints::OpHint;
use super::list::Refs;
use crate::ir::Operands;
use crate::ir::layout::{Kind, Layout};
use crate::ir::record::Record;
use crate::ir::tables::Pools;

/// The words of an instruction that go into lanes.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Words {
    /// The type, then operand words. Those that are not in use are arbitrary.
    pub words: [u32; LANES],
    /// The kind of each lane, three bits each.
    pub kinds: u32,
    /// A bit for each lane in use.
    pub used: u8,
}

/// The operands that the lanes leave over.
pub(super) struct Rest<'a> {
    pub text: Option<&'a [u8]>,
    pub list: Operands<'a>,
}

impl Words {
    /// The lanes of an instruction whose operands are one word each and all fit, found without a
    /// branch on their number.
    #[inline(always)]
    pub fn simple(record: &Record, pools: &Pools<'_>) -> Option<Self> {
        let [a, b] = record.payload.map(|word| word.get());
        let layout = record.layout();
        let refs = 0o111_1111 >> (3 * 7_u32.saturating_sub(b));
        let is_refs = (layout == Layout::REFS) & (b < LANES as u32);
        let kinds: u32 = select_unpredictable(is_refs, refs, layout.spelling_or_invalid().into());
        // Strings and 64-bit operands are the kinds from 4 on.
        if kinds & 0o444_4444 != 0 {
            return None;
        }
        let count = (u32::BITS + 2 - kinds.leading_zeros()) / 3;
        let is_external = kinds >> (3 * Layout::INLINE_WORDS) != 0;
        let start = select_unpredictable(is_external, a, 0) as usize;
        let external = pools.externals.get(start..start + 7)?;
        let [a, b] = *select_unpredictable(is_external, external.first_chunk()?, &record.payload);
        let words = [
            record.ty,
            a,
            b,
            external[2],
            external[3],
            external[4],
            external[5],
            external[6],
        ];
        Some(Self {
            words: words.map(|word| word.get()),
            kinds: kinds << 3 | Kind::Ref as u32,
            used: (((2 << count) - 2) | u32::from(record.ty != 0)) as u8,
        })
    }

    /// The first `max_lanes` lanes of any instruction, and what they leave over.
    #[inline(never)]
    pub fn leading<'a>(
        record: &'a Record,
        pools: &'a Pools<'a>,
        hint: &OpHint,
        max_lanes: usize,
    ) -> (Self, Rest<'a>) {
        let mut words = Self {
            kinds: Kind::Ref as u32,
            used: u8::from(record.ty != 0),
            ..Self::default()
        };
        words.words[0] = record.ty.get();
        let mut rest = Rest {
            text: None,
            list: Operands::new(record, pools),
        };
        // The members of a long series lie close to one another, which only a list makes use of.
        if record.layout() == Layout::REFS
            && rest.list.len() >= LANES
            && hint.refs == Refs::Relative
        {
            return (words, rest);
        }
        let mut lane = 1;
        loop {
            let mut after = rest.list.clone();
            match after.next_raw() {
                Some((Kind::Str, index))
                    if memchr::memchr(0, pools.string(index as u32)).is_none() =>
                {
                    return (
                        words,
                        Rest {
                            text: Some(pools.string(index as u32)),
                            list: after,
                        },
                    );
                }
                Some((kind, bits)) if !kind.is_bytes() && lane + kind.words() <= max_lanes => {
                    words.kinds |= (kind as u32) << (3 * lane);
                    for word in [bits as u32, (bits >> 32) as u32]
                        .into_iter()
                        .take(kind.words())
                    {
                        words.words[lane] = word;
                        words.used |= 1 << lane;
                        lane += 1;
                    }
                    rest.list = after;
                }
                _ => return (words, rest),
            }
        }
    }

    #[inline(always)]
    pub fn traits(&self) -> u16 {
        (self.used >> 1).count_ones() as u16 | (u16::from(self.used & 1) * Traits::TYPED)
    }
}

impl Rest<'_> {
    pub fn traits(&self) -> u16 {
        (u16::from(self.text.is_some()) * Traits::TEXT)
            | (u16::from(self.list.len() > 0) * Traits::LIST)
    }
}
