//! Turns a fossil AST into tokens.

use super::survey::{Marks, survey};
use super::{LARGE_FROM, Streams, token};
use crate::bits::Bits;
use crate::slang::bytes::{Put, step};

/// A step below this is short enough to name a target from nearby.
const NEAR_STEPS: u64 = 64;

/// A target with this many pointers to it is worth a place among the known ones.
const POPULAR: u8 = 8;

#[derive(Clone, Copy, Default)]
struct Target {
    pointers: u8,
    reached: bool,
    /// Its place among the known targets, from 1.
    place: u32,
}

#[derive(Default)]
struct Encoder {
    out: Streams<Vec<u8>>,
    /// By number, from 1.
    targets: Vec<Target>,
    known: u32,
    last_large: u32,
    last_jump: u32,
    last_far: u32,
}

/// The streams for a blob of whole words.
pub(super) fn encode(ast: &[u8]) -> Streams<Vec<u8>> {
    let words = ast.as_chunks().0;
    let word = |at: usize| u32::from_le_bytes(words[at]);
    let Marks {
        pointers,
        targets,
        texts,
    } = survey(words);
    let targets = targets.ranked();
    let target_of =
        |at: usize| targets.number(at.wrapping_add_signed(word(at) as i32 as isize >> 2));

    let mut encoder = Encoder {
        targets: vec![Target::default(); targets.len() + 1],
        ..Encoder::default()
    };
    pointers.iter().for_each(|at| {
        let target = &mut encoder.targets[target_of(at) as usize];
        target.pointers = target.pointers.saturating_add(1);
    });
    let (mut at, mut here) = (0, 0);
    while at < words.len() {
        let start = encoder.out.tokens.len();
        let is_target = targets.bits.has(at);
        here += u32::from(is_target);
        if pointers.has(at) {
            encoder.pointer(here, target_of(at));
        } else if texts.has(at + 1)
            && let Some(text) = text_at(ast, &targets.bits, at)
        {
            here += 1;
            encoder.out.tokens.push(token::TEXT);
            encoder.out.text.counted(text);
            at += text.len() / 4 + 1;
        } else {
            encoder.word(word(at));
        }
        encoder.out.tokens[start] |= u8::from(is_target) * token::TARGET;
        at += 1;
    }
    encoder.out
}

impl Encoder {
    #[inline]
    fn word(&mut self, word: u32) {
        let out = &mut self.out;
        if word < token::SMALL.into() {
            out.tokens.push(word as u8);
        } else if word < LARGE_FROM {
            out.tokens.push(token::MEDIUM);
            out.tokens.number(word.into());
        } else {
            out.tokens.push(token::LARGE);
            out.large.number(step(self.last_large, word));
            self.last_large = word;
        }
    }

    /// Codes a pointer to the target `number`, which comes after `here` targets.
    #[inline]
    fn pointer(&mut self, here: u32, number: u32) {
        let (out, target) = (&mut self.out, &mut self.targets[number as usize]);
        let is_new = !std::mem::replace(&mut target.reached, true);
        let (near, jump) = (step(here, number), step(self.last_jump, number));
        if target.place != 0 {
            out.tokens.push(token::KNOWN);
            out.tokens.number((target.place - 1).into());
        } else if is_new && number == self.last_jump + 1 {
            out.tokens.push(token::NEXT);
            self.last_jump = number;
        } else if near < NEAR_STEPS
            && if is_new {
                number <= here || near <= jump
            } else {
                target.pointers < POPULAR
            }
        {
            out.tokens.push(token::NEAR);
            out.near.number(near);
        } else if is_new && (target.pointers == 1 || jump < NEAR_STEPS) {
            out.tokens.push(token::JUMP);
            out.jumps.number(jump);
            self.last_jump = number;
        } else {
            out.tokens.push(token::FAR);
            out.far.number(step(self.last_far, number));
            self.last_far = number;
            self.known += 1;
            target.place = self.known;
        }
    }
}

/// The string whose length is the word `at`, if [`token::TEXT`] gives back all its words.
#[inline]
fn text_at<'a>(ast: &'a [u8], targets: &Bits, at: usize) -> Option<&'a [u8]> {
    let (len, rest) = ast[4 * at..].split_first_chunk()?;
    let len = u32::from_le_bytes(*len) as usize;
    let (text, padding) = rest.get(..(len | 3).checked_add(1)?)?.split_at(len);
    let is_entered = (at + 2..at + 2 + len / 4).any(|at| targets.has(at));
    let plain = padding.iter().all(|&byte| byte == 0) && !is_entered;
    plain.then_some(text)
}
