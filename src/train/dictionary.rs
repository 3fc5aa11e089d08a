//! Picks what a dictionary holds.
//!
//! Zstandard's own trainer takes what is frequent in its samples. That is often the habit of one
//! package, and of no use for another. This one takes what packages have in common.

use std::collections::BinaryHeap;

use foldhash::HashMap;
use zerocopy::{IntoBytes, little_endian::U32};

use super::weight;
use crate::{Error, Result};

/// The streams of one page.
pub(super) type Sample = Vec<Vec<u8>>;

/// The length of a gram: about the shortest match that pays for its offset.
const GRAM: usize = 6;
/// The most grams in a segment, and how far apart segments may start.
const SEGMENT: usize = 256;
const STRIDE: usize = 32;
/// What a segment costs beyond its bytes. Long ones also serve matches longer than a gram.
const OVERHEAD: usize = 64;
/// How much a gram counts in the package that uses it most, next to the others.
const HOME: f32 = 0.1;
/// The worth that a gram keeps once it is taken, since it helps again in other company.
const AGAIN: f32 = 0.3;
/// About how many samples the entropy tables are made from, and the most bytes of each stream.
const TABLE_SAMPLES: usize = 400;
const TABLE_BYTES: usize = 4 << 10;

/// A Zstandard dictionary of at most `size` bytes.
pub(super) fn train(packages: &[Vec<Sample>], size: usize) -> Result<Vec<u8>> {
    let mut dictionary = entropy_tables(packages, size)?;
    dictionary.extend(Grams::of(packages).pick(size - dictionary.len()));
    Ok(dictionary)
}

/// What Zstandard's trainer puts before its own content.
fn entropy_tables(packages: &[Vec<Sample>], size: usize) -> Result<Vec<u8>> {
    let all = Vec::from_iter(packages.iter().flatten());
    let join = |sample: &&Sample| {
        let starts = sample.iter().flat_map(|it| it.iter().take(TABLE_BYTES));
        Vec::from_iter(starts.copied())
    };
    let step = (all.len() / TABLE_SAMPLES).max(1);
    let mut samples = Vec::from_iter(all.iter().step_by(step).map(join));
    // The trainer holds the last samples back to test on, so they must not be one package's.
    samples.sort_by_cached_key(|sample| crc32fast::hash(sample));
    let mut dictionary = zstd::dict::from_samples(&samples, size).map_err(Error::from)?;

    let repeat_offsets = [1, 4, 8].map(U32::new);
    let at = memchr::memmem::find(&dictionary, repeat_offsets.as_bytes());
    let at = at.expect("the tables end with the default repeat offsets");
    dictionary.truncate(at + size_of_val(&repeat_offsets));
    Ok(dictionary)
}

/// The streams of all samples as numbered grams.
#[derive(Default)]
struct Grams<'a> {
    /// Each stream, and the gram that starts at each of its bytes.
    streams: Vec<(&'a [u8], Vec<u32>)>,
    /// By gram.
    worth: Vec<f32>,
    /// By gram, the last count that met it, so that no count takes it twice.
    met: Vec<usize>,
    counts: usize,
}

impl<'a> Grams<'a> {
    fn of(packages: &'a [Vec<Sample>]) -> Self {
        let (mut grams, mut numbers) = (Self::default(), HashMap::default());
        let mut most = Vec::<f32>::new();
        for package in packages {
            let (weight, mut uses) = (weight(package.len()) as f32, Vec::new());
            for sample in package {
                grams.counts += 1;
                for stream in sample {
                    let numbered = Vec::from_iter(stream.array_windows::<GRAM>().map(|&gram| {
                        let next = numbers.len() as u32;
                        *numbers.entry(gram).or_insert(next)
                    }));
                    grams.met.resize(numbers.len(), 0);
                    uses.resize(numbers.len(), 0.0);
                    for gram in first_met(&numbered, &mut grams.met, grams.counts).flatten() {
                        uses[gram] += weight;
                    }
                    grams.streams.push((stream, numbered));
                }
            }
            grams.worth.resize(numbers.len(), 0.0);
            most.resize(numbers.len(), 0.0);
            for ((worth, most), uses) in grams.worth.iter_mut().zip(&mut most).zip(uses) {
                *worth += uses.min(*most) + HOME * (uses - *most).max(0.0);
                *most = most.max(uses);
            }
        }
        grams
    }

    /// The best segment from a place on: its worth for each byte, and its number of grams.
    fn rate(&mut self, stream: usize, start: usize) -> (f32, usize) {
        self.counts += 1;
        let grams = first_met(&self.streams[stream].1[start..], &mut self.met, self.counts);
        let (mut sum, mut best) = (0.0, (0.0, 1));
        for (len, gram) in (1..=SEGMENT).zip(grams) {
            sum += gram.map_or(0.0, |gram| self.worth[gram]);
            let rate = sum / (len + GRAM + OVERHEAD) as f32;
            if rate > best.0 {
                best = (rate, len);
            }
        }
        best
    }

    /// Takes the best segments up to `size` bytes. The best comes last, where offsets are shortest.
    fn pick(mut self, size: usize) -> Vec<u8> {
        // The bits of positive floats sort like the floats.
        let mut queue = BinaryHeap::new();
        for stream in 0..self.streams.len() {
            for start in (0..self.streams[stream].1.len()).step_by(STRIDE) {
                queue.push((self.rate(stream, start).0.to_bits(), stream, start));
            }
        }
        let mut backwards = Vec::new();
        while backwards.len() < size
            && let Some((queued, stream, start)) = queue.pop()
        {
            // A rate only falls, so it need not be brought up to date until it leads.
            let (rate, len) = self.rate(stream, start);
            if rate.to_bits() < queued {
                queue.push((rate.to_bits(), stream, start));
                continue;
            }
            let (bytes, grams) = &self.streams[stream];
            for &gram in &grams[start..][..len] {
                self.worth[gram as usize] *= AGAIN;
            }
            backwards.extend(bytes[start..][..len + GRAM - 1].iter().rev());
        }
        backwards.truncate(size);
        backwards.reverse();
        backwards
    }
}

/// Each of `grams`, or `None` in its place if `count` has met it before.
fn first_met(
    grams: &[u32],
    met: &mut [usize],
    count: usize,
) -> impl Iterator<Item = Option<usize>> {
    grams.iter().map(move |&gram| {
        let gram = gram as usize;
        (std::mem::replace(&mut met[gram], count) != count).then_some(gram)
    })
}
