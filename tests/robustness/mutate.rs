//! Seeded damage.

use std::panic::{AssertUnwindSafe, catch_unwind};

use fastrand::Rng;

/// Gives `check` this many changed copies of `files`, each with the index of its original, and
/// counts those for which it is true.
pub fn each(files: &[Vec<u8>], count: usize, mut check: impl FnMut(usize, &[u8]) -> bool) -> usize {
    let run = |&seed: &usize| {
        let original = seed % files.len();
        let file = changed(&files[original], &mut Rng::with_seed(seed as u64));
        let outcome = catch_unwind(AssertUnwindSafe(|| check(original, &file)));
        outcome.unwrap_or_else(|_| panic!("mutation {seed}, of file {original}, fails"))
    };
    (0..count).filter(run).count()
}

fn changed(original: &[u8], rng: &mut Rng) -> Vec<u8> {
    let mut file = original.to_vec();
    while !file.is_empty() && (file == original || rng.u8(..4) == 0) {
        // Headers are small, and hold most of the counts.
        let reach = if rng.u8(..4) == 0 { 128 } else { usize::MAX };
        let at = rng.usize(..file.len().min(reach));
        let len = rng.usize(1..=16).min(file.len() - at);
        match rng.u8(..16) {
            0 => file.truncate(at),
            1 => _ = file.drain(at..at + len),
            2 => file.insert(at, rng.u8(..)),
            3 => rng.fill(&mut file[at..at + len]),
            4 | 5 => {
                let to = rng.usize(..=file.len() - len);
                file.copy_within(at..at + len, to);
            }
            6..9 => {
                let word = [0, 1, 1 << 31, u32::MAX, rng.u32(..200)][rng.usize(..5)];
                let bytes = file[at & !3..].iter_mut().zip(word.to_le_bytes());
                bytes.for_each(|(byte, new)| *byte = new);
            }
            9..12 => file[at] = file[at].wrapping_add_signed(rng.i8(-2..=2)),
            _ => file[at] ^= 1 << rng.u8(..8),
        }
    }
    file
}
