//! Predicts each decision from its contexts, and builds symbols and numbers out of decisions.
//!
//! In each context a decision has a counter, and perhaps a prior. Their opinions are added up as
//! log-odds, with weights that depend on the question and on how often the counter has been used.

use std::hint::select_unpredictable;

use super::coder::Coder;
use super::question::{self, Question};
use crate::Result;
use crate::format::bytes::too_large;

/// Log-odds are in steps of about 1/256, and go no further from 0 than this.
const MAX_ODDS: i32 = 2559;

/// The chance in 2¹⁶ for each log-odds from 0 on.
static CHANCES: [u16; MAX_ODDS as usize + 1] = {
    let (mut chances, mut at, mut against) = ([0; _], 0, 1_u64 << 32);
    while at < chances.len() {
        chances[at] = ((1 << 48) / ((1 << 32) + against)) as u16;
        against -= against >> 8;
        at += 1;
    }
    chances
};

/// The log-odds for each chance in 2¹⁰.
static ODDS: [i16; 1024] = {
    let (mut odds, mut at, mut found) = ([0; _], 512, 0);
    while at < odds.len() {
        while (CHANCES[found] as usize) < 64 * at + 32 {
            found += 1;
        }
        (odds[at], odds[1023 - at]) = (found as i16, -(found as i16));
        at += 1;
    }
    odds
};

/// The most contexts of one question.
const CONTEXTS: usize = 8;
/// A counter's count stays below this.
pub(super) const COUNTS: usize = 8;
/// How far a counter moves, in 2⁻⁸ of the way, by its count.
const RATES: [i32; COUNTS] = [170, 102, 73, 57, 46, 39, 34, 24];

/// The weights, in 2⁻¹⁶, of a counter's log-odds, of a prior's, and of a constant.
pub(super) type Weights = [i32; 3];
/// The low bits that stored weights lack.
pub(super) const WEIGHT_SHIFT: u32 = 4;
/// The size of the weights, with which a model's file starts.
pub(super) const WEIGHT_BYTES: usize = question::COUNT * CONTEXTS * COUNTS * 3 * size_of::<i16>();

/// Mixes `more` into `hash`.
#[inline]
pub(super) fn mix(hash: u32, more: u32) -> u32 {
    let sum = (hash ^ more.wrapping_mul(0x85eb_ca6b)).wrapping_add(1);
    let product = sum.wrapping_mul(0x9e37_79b1);
    product ^ product >> 15
}

/// The first number, with each of the others mixed in.
macro_rules! hash {
    ($first:expr $(, $more:expr)*) => {{
        let hash = $first as u32;
        $(let hash = $crate::codec::max::mixer::mix(hash, $more as u32);)*
        hash
    }};
}
pub(super) use hash;

/// The place of a decision in a table of `len` counters or priors, a multiple of 16. The nodes of
/// one key lie side by side.
#[inline]
pub(super) fn place(key: u32, node: u32, len: usize) -> usize {
    ((u64::from(key) * len as u64) >> 32) as usize ^ node as usize
}

/// How a decision has gone in one context.
#[derive(Clone, Copy, Debug, Default)]
struct Counter {
    /// The low bits of its key, made odd so that none matches an unused counter.
    check: u16,
    /// A chance in 2¹³, above three bits of count.
    state: u16,
}

/// What has been learned about decisions, with the coder that takes them.
pub(super) struct Mixer<'m, C> {
    pub coder: C,
    /// By question, context and count.
    pub weights: Vec<[[Weights; COUNTS]; CONTEXTS]>,
    counters: Vec<Counter>,
    /// Each the low byte of a key, and log-odds in steps of 16.
    priors: &'m [[u8; 2]],
}

impl<'m, C: Coder> Mixer<'m, C> {
    /// A mixer for `len` bytes, that starts from the weights and priors in `trained`.
    pub fn new(coder: C, trained: &'m [u8], len: usize) -> Self {
        let (stored, priors) = trained.split_at(WEIGHT_BYTES);
        let mut weights = vec![[[Weights::default(); COUNTS]; CONTEXTS]; question::COUNT];
        let each = weights
            .as_flattened_mut()
            .as_flattened_mut()
            .as_flattened_mut();
        for (weight, &bytes) in each.iter_mut().zip(stored.as_chunks().0) {
            *weight = i32::from(i16::from_le_bytes(bytes)) << WEIGHT_SHIFT;
        }
        Self {
            coder,
            weights,
            // More would save little, and no longer fit a cache.
            counters: vec![Counter::default(); 16 * len.clamp(1 << 8, 1 << 16)],
            priors: priors.as_chunks().0,
        }
    }

    /// Codes one decision, and learns from it.
    #[inline]
    fn decide<const N: usize>(
        &mut self,
        question: Question,
        keys: &[u32; N],
        node: u32,
        decision: bool,
    ) -> bool {
        let weights = &mut self.weights[question as usize];
        let (mut states, mut inputs, mut sum) = ([0; N], [[0; 3]; N], 0);
        for at in 0..N {
            let key = keys[at];
            let counter = self.counters[place(key, node, self.counters.len())];
            let state =
                select_unpredictable(counter.check == key as u16 | 1, counter.state, 1 << 15);
            let [check, prior] = self.priors[place(key, node, self.priors.len())];
            let prior = select_unpredictable(check == key as u8, prior as i8, 0);
            let (own, prior) = (ODDS[usize::from(state >> 6)].into(), 16 * i32::from(prior));
            (states[at], inputs[at]) = (state, [own, prior, 256]);
            let [a, b, c] = weights[at][usize::from(state) % COUNTS];
            sum += i64::from(a) * i64::from(own)
                + i64::from(b) * i64::from(prior)
                + i64::from(c) * 256;
        }
        let odds = (sum >> 16).clamp((-MAX_ODDS).into(), MAX_ODDS.into());
        let chance = CHANCES[odds.unsigned_abs() as usize];
        let chance = select_unpredictable(odds < 0, chance.wrapping_neg(), chance);
        let decision = self.coder.code(chance, decision);

        let error = (i32::from(decision) << 16) - i32::from(chance);
        // Most decisions are all but certain, and have nothing to teach.
        if error.abs() >= 512 {
            for at in 0..N {
                let weights = &mut weights[at][usize::from(states[at]) % COUNTS];
                for (weight, input) in weights.iter_mut().zip(inputs[at]) {
                    *weight = weight.wrapping_add((error * input + (1 << 14)) >> 15);
                }
            }
        }
        for at in 0..N {
            let (key, count) = (keys[at], usize::from(states[at]) % COUNTS);
            self.coder.observe(key, node, count, chance, decision);
            let old = i32::from(states[at] >> 3);
            let new = old + (((i32::from(decision) * 8191 - old) * RATES[count]) >> 8);
            let place = place(key, node, self.counters.len());
            self.counters[place] = Counter {
                check: key as u16 | 1,
                state: (new << 3) as u16 | (count + 1).min(COUNTS - 1) as u16,
            };
        }
        decision
    }

    /// Codes the `width` low bits of `value`, at most 4, the highest first. The first context is
    /// salted with the first of `salts`, and the others with the second.
    pub fn nibble<const N: usize>(
        &mut self,
        question: Question,
        contexts: &[u32; N],
        salts: [u32; 2],
        width: u32,
        value: u32,
    ) -> u32 {
        let (salts, mut keys) = (salts.map(|salt| mix(salt, question as u32)), *contexts);
        for at in 0..N {
            keys[at] = mix(keys[at].wrapping_add(salts[at.min(1)]), at as u32);
        }
        let mut node = 1;
        for bit in (0..width).rev() {
            node = 2 * node + u32::from(self.decide(question, &keys, node, value >> bit & 1 == 1));
        }
        node - (1 << width)
    }

    /// Codes one decision.
    pub fn flag<const N: usize>(
        &mut self,
        question: Question,
        contexts: &[u32; N],
        flag: bool,
    ) -> bool {
        self.nibble(question, contexts, [0; 2], 1, flag.into()) == 1
    }

    /// Codes a byte as two nibbles, the high one first.
    pub fn byte<const N: usize>(
        &mut self,
        question: Question,
        contexts: &[u32; N],
        byte: u8,
    ) -> u8 {
        let high = self.nibble(question, contexts, [0; 2], 4, (byte >> 4).into());
        (high << 4 | self.nibble(question, contexts, [1 + high; 2], 4, byte.into())) as u8
    }

    /// Codes how many bits `value` has, which must be at most `most`, and then those after the
    /// first. The first context is joined by what `like` has next, as long as that agrees.
    pub fn number<const N: usize>(
        &mut self,
        [size, bits]: [Question; 2],
        contexts: &[u32; N],
        most: u32,
        like: u32,
        value: u64,
    ) -> Result<u64> {
        const NO_HINT: u32 = 16;
        let (wanted, mut len) = (u64::BITS - value.leading_zeros(), 0);
        loop {
            let hint = magnitude(like)
                .checked_sub(len)
                .map_or(NO_HINT, |rest| rest.min(15));
            let step = self.nibble(
                size,
                contexts,
                [hint, len],
                4,
                wanted.wrapping_sub(len).min(15),
            );
            len += step;
            if len > most {
                return Err(too_large());
            } else if step < 15 {
                break;
            }
        }
        let (mut known, mut left) = (u64::from(len > 0), len.saturating_sub(1));
        while left > 0 {
            let (width, agrees) = (left.min(4), u64::from(like) >> left == known);
            left -= width;
            let hint = if agrees {
                like >> left & ((1 << width) - 1)
            } else {
                NO_HINT
            };
            let salts = [hash!(hint, width), hash!(len, left, known)];
            known = known << width
                | u64::from(self.nibble(bits, contexts, salts, width, (value >> left) as u32));
        }
        Ok(known)
    }
}

/// The number of bits in `number`.
pub(super) fn magnitude(number: u32) -> u32 {
    u32::BITS - number.leading_zeros()
}
