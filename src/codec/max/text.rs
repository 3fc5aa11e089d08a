//! The model of strings, and of any other bytes.

use super::coder::Coder;
use super::mixer::{Mixer, hash, magnitude, mix};
use super::question::Question;

/// The shortest run that a new match starts with. From here on, the first question is whether
/// the expected byte comes.
const SURE: u32 = 4;
/// From this run on, no other match is sought.
const LONG: u32 = 24;

/// Predicts a byte from those just before it, and from what followed them the last time.
pub(super) struct Text {
    /// A zero, then all bytes so far.
    pub history: Vec<u8>,
    /// The place in the history that last followed each hash of a few bytes.
    places: Vec<u32>,
    /// The place of the byte that is expected next, or 0.
    expected: usize,
    /// How many bytes before that place agree with the last ones.
    run: u32,
    /// A bit for each byte that was not as expected.
    misses: u32,
    /// The last bytes, the newest lowest.
    recent: u64,
    /// The hashes of the word that is being spelled, and of the one before.
    words: [u32; 2],
    /// What the bytes are part of.
    site: u32,
}

impl Text {
    /// The model for at most `len` bytes.
    pub fn new(len: usize) -> Self {
        Self {
            history: vec![0],
            places: vec![0; len.clamp(1 << 8, 1 << 22).next_power_of_two()],
            expected: 0,
            run: 0,
            misses: 0,
            recent: 0,
            words: [0; 2],
            site: 0,
        }
    }

    /// Starts a string, which may well be the one at the place `like`.
    pub fn start(&mut self, site: u32, like: usize) {
        (self.site, self.expected, self.run) = (site, like, 0);
        (self.recent, self.words) = (u64::from(site) << 8, [0, site]);
    }

    /// Codes the next byte.
    pub fn byte(&mut self, mixer: &mut Mixer<'_, impl Coder>, wanted: u8) -> u8 {
        let (recent, [word, last_word]) = (self.recent as u32, self.words);
        let (expected, is_sure) = (self.history[self.expected], self.run >= SURE);
        let is_expected = is_sure && {
            let contexts = [
                hash!(magnitude(self.run), self.misses & 0xff),
                hash!(expected, recent & 0xff),
                hash!(expected, recent & 0xffff),
                hash!(expected, recent),
                hash!(expected, word, last_word),
            ];
            mixer.flag(Question::ByteAsExpected, &contexts, wanted == expected)
        };
        let byte = if is_expected {
            expected
        } else {
            let question = match self.run {
                _ if is_sure => Question::ByteInBrokenMatch,
                0 => Question::Byte,
                _ => Question::ByteInStartedMatch,
            };
            let contexts = [
                self.site,
                recent & 0xff,
                recent & 0xffff,
                recent & 0xff_ffff,
                hash!(word, if word == 0 { last_word } else { 0 }, recent & 0xff),
                hash!(expected, self.run.min(SURE), self.misses & 3),
            ];
            mixer.byte(question, &contexts, wanted)
        };
        self.push(byte);
        byte
    }

    /// Learns a byte, and looks for a longer match.
    fn push(&mut self, byte: u8) {
        let is_hit = self.expected != 0 && byte == self.history[self.expected];
        self.history.push(byte);
        self.misses = self.misses << 1 | u32::from(!is_hit);
        self.run = if is_hit {
            (self.run + 1).min(1 << 10)
        } else {
            0
        };
        self.expected += usize::from(self.expected != 0);
        self.recent = self.recent << 8 | u64::from(byte);
        if byte.is_ascii_alphabetic() || byte == b'_' {
            self.words[0] = mix(self.words[0], byte.into());
        } else if self.words[0] != 0 {
            self.words = [0, self.words[0]];
        }

        let end = self.history.len();
        for key in [
            hash!(self.recent, self.recent >> 32, 1),
            hash!(self.recent, 0),
        ] {
            let slot = key as usize & (self.places.len() - 1);
            let place = std::mem::replace(&mut self.places[slot], end as u32) as usize;
            if self.run < LONG && place != end {
                let (history, mut run) = (&self.history, 0);
                while run < place.min(LONG as usize)
                    && history[place - 1 - run] == history[end - 1 - run]
                {
                    run += 1;
                }
                if run as u32 >= SURE.max(self.run + 1) {
                    (self.expected, self.run) = (place, run as u32);
                }
            }
        }
    }
}
