//! The range coder, which takes one decision at a time.

use std::borrow::Borrow;
use std::num::NonZeroU16;

use constriction::backends::Cursor;
use constriction::stream::model::{DecoderModel, EncoderModel, EntropyModel};
use constriction::stream::queue::{RangeDecoder, RangeEncoder};
use constriction::stream::{Decode, Encode};

use crate::{Error, Result};

/// The most decisions for each stored byte. It bounds the time that a small file can take.
const DECISIONS_PER_BYTE: usize = 1024;

/// One direction of coding. The model is written once against this: it passes what it knows,
/// which in a decoder is arbitrary, and goes on with what it gets back.
pub(super) trait Coder {
    /// Codes a decision that is `true` with a chance of `chance` in 2¹⁶, which must not be 0.
    fn code(&mut self, chance: u16, decision: bool) -> bool;

    /// Fails if the decisions so far were not sound.
    fn check(&self) -> Result<()> {
        Ok(())
    }

    /// Shows a trainer a decision in a context that had been met `count` times.
    fn observe(&mut self, _key: u32, _node: u32, _count: usize, _chance: u16, _decision: bool) {}
}

/// The chance of `true`, which takes the low end of the range.
struct Chance(u16);

impl Chance {
    #[inline]
    fn interval(&self, decision: bool) -> (u16, NonZeroU16) {
        let choices = ((0, self.0), (self.0, self.0.wrapping_neg()));
        let (start, width) = std::hint::select_unpredictable(decision, choices.0, choices.1);
        (start, NonZeroU16::new(width).unwrap_or(NonZeroU16::MIN))
    }
}

impl EntropyModel<16> for Chance {
    type Symbol = bool;
    type Probability = u16;
}

impl EncoderModel<16> for Chance {
    #[inline]
    fn left_cumulative_and_probability(
        &self,
        decision: impl Borrow<bool>,
    ) -> Option<(u16, NonZeroU16)> {
        Some(self.interval(*decision.borrow()))
    }
}

impl DecoderModel<16> for Chance {
    #[inline]
    fn quantile_function(&self, quantile: u16) -> (bool, u16, NonZeroU16) {
        let (start, width) = self.interval(quantile < self.0);
        (quantile < self.0, start, width)
    }
}

/// Writes the decisions that it is given.
#[derive(Default)]
pub(super) struct Encoder {
    range: RangeEncoder<u16, u64>,
    decisions: usize,
}

impl Encoder {
    /// Appends the code, padded to the length that its decisions call for.
    pub fn finish(self, out: &mut Vec<u8>) {
        let mut bytes: Vec<_> = self
            .range
            .iter_compressed()
            .flat_map(u16::to_be_bytes)
            .collect();
        // The decoder reads zeros past the end.
        let len = bytes
            .iter()
            .rposition(|&byte| byte != 0)
            .map_or(0, |last| last + 1);
        bytes.resize(len.max(self.decisions.div_ceil(DECISIONS_PER_BYTE)), 0);
        out.extend(bytes);
    }
}

impl Coder for Encoder {
    #[inline]
    fn code(&mut self, chance: u16, decision: bool) -> bool {
        self.decisions += 1;
        let coded = self.range.encode_symbol(decision, Chance(chance));
        coded.expect("both decisions have a chance");
        decision
    }
}

/// Reads decisions, whatever it is given.
pub(super) struct Decoder {
    range: RangeDecoder<u16, u64, Cursor<u16, Vec<u16>>>,
    /// The decisions that may still come. It is negative after one too many, or an invalid one.
    left: i64,
}

impl Decoder {
    pub fn new(stored: &[u8]) -> Self {
        let word = |pair: &[u8]| u16::from_be_bytes([pair[0], *pair.get(1).unwrap_or(&0)]);
        let words: Vec<_> = stored.chunks(2).map(word).collect();
        let Ok(range) = RangeDecoder::from_compressed(words);
        Self {
            range,
            left: stored.len() as i64 * DECISIONS_PER_BYTE as i64,
        }
    }
}

impl Coder for Decoder {
    #[inline]
    fn code(&mut self, chance: u16, _: bool) -> bool {
        self.left -= 1;
        self.range
            .decode_symbol(Chance(chance))
            .unwrap_or_else(|_| {
                self.left = -1;
                false
            })
    }

    #[inline]
    fn check(&self) -> Result<()> {
        match self.left {
            0.. => Ok(()),
            _ => Err(Error::malformed("the range code is invalid or too short")),
        }
    }
}
