//! Groups similar contents into blocks.

use rayon::prelude::*;

use super::Content;
use crate::pack::format::block::MAX_ITEMS;
use crate::{Codec, Options};

/// How many contents are compared with each other, which keeps the work linear.
const WINDOW: usize = 1024;

/// Files that are no modules share a block up to this size, however many they are.
const SMALL_BLOCK: u64 = 16 << 10;

/// What an agreement is worth, less 1 for each item that comes between: near matches are cheaper.
const FRESH: u16 = 64;

/// The least hash of an item's 8-byte substrings, in each of a few buckets. The share of buckets in
/// which two sketches agree estimates the share of substrings that their items have in common.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Sketch(Box<[u16]>);

impl Sketch {
    pub fn of(bytes: &[u8], buckets: usize) -> Self {
        let (mut least, bits) = (vec![u64::MAX; buckets], buckets.ilog2());
        for &window in bytes.array_windows() {
            let hash =
                (u64::from_le_bytes(window) ^ 0x5bd1_e995).wrapping_mul(0x9e37_79b9_7f4a_7c15);
            let bucket = &mut least[(hash >> (64 - bits)) as usize];
            *bucket = hash.min(*bucket);
        }
        // The top bits of a least hash are all alike.
        Self(least.iter().map(|hash| (hash >> 28) as u16).collect())
    }
}

/// How large a block may grow.
#[derive(Clone, Copy, Debug)]
pub(super) struct Capacity {
    /// Reading an entry decompresses all items of its block, so this bounds how much slower that
    /// is than decoding the entry alone.
    pub items: usize,
    pub bytes: u64,
    /// The names in a page of the index.
    pub names: usize,
    /// The buckets of a sketch, a power of two. More take longer, and find better neighbours.
    pub buckets: usize,
}

impl Capacity {
    pub fn of(options: &Options) -> Self {
        match options.codec {
            _ if !options.is_thorough() => Self {
                items: 10,
                bytes: 1 << 20,
                names: 96,
                buckets: 64,
            },
            // Such a block takes about half a second to decode.
            Codec::Max => Self {
                items: MAX_ITEMS,
                bytes: 1 << 20,
                names: 512,
                buckets: 256,
            },
            _ => Self {
                items: 256,
                bytes: 8 << 20,
                names: 512,
                buckets: 256,
            },
        }
    }
}

/// Deals `contents`, each of one piece, to blocks. Gives positions in `contents`.
pub(super) fn group(contents: &[&Content], capacity: Capacity) -> Vec<Vec<usize>> {
    let class = |at: usize| (contents[at].kind, contents[at].priors);
    let mut order: Vec<_> = (0..contents.len()).collect();
    order.par_sort_by_key(|&at| (class(at), &contents[at].sketch));
    let classes = order.chunk_by(|&a, &b| class(a) == class(b));
    let windows: Vec<_> = classes.flat_map(|class| class.chunks(WINDOW)).collect();
    let blocks = windows.into_par_iter();
    blocks
        .flat_map_iter(|window| fill(window, contents, capacity))
        .collect()
}

/// A content that has no block yet.
struct Candidate<'a> {
    at: usize,
    len: u64,
    sketch: &'a [u16],
    /// For each bucket, the worth of the last agreement with an item of the current block.
    covered: Vec<u16>,
}

/// Fills one block after the other, each time with the content that the block covers best.
fn fill(window: &[usize], contents: &[&Content], capacity: Capacity) -> Vec<Vec<usize>> {
    let candidate = |&at: &usize| Candidate {
        at,
        len: contents[at].len(),
        sketch: &contents[at].sketch.0,
        covered: vec![0; capacity.buckets],
    };
    let mut left: Vec<_> = window.iter().map(candidate).collect();
    let items = window.len().div_ceil(window.len().div_ceil(capacity.items));
    let is_plain = !contents[window[0]].kind.is_module();
    let mut blocks = Vec::new();
    while let Some(seed) = (0..left.len()).max_by_key(|&at| left[at].len) {
        let (mut block, mut bytes) = (Vec::new(), 0);
        let mut next = Some(seed);
        while let Some(added) = next.take().map(|at| left.swap_remove(at)) {
            block.push(added.at);
            bytes += added.len;
            let mut best = 0;
            for (at, other) in left.iter_mut().enumerate() {
                let mut score = 1;
                let pairs = other.sketch.iter().zip(added.sketch);
                for (covered, (its, last)) in other.covered.iter_mut().zip(pairs) {
                    *covered = covered
                        .saturating_sub(1)
                        .max(FRESH * u16::from(its == last));
                    score += *covered;
                }
                if score > best && bytes + other.len <= capacity.bytes {
                    (best, next) = (score, Some(at));
                }
            }
            let is_small = is_plain && bytes < SMALL_BLOCK && block.len() < MAX_ITEMS;
            next = next.filter(|_| block.len() < items || is_small);
        }
        left.iter_mut().for_each(|other| other.covered.fill(0));
        blocks.push(block);
    }
    blocks
}
