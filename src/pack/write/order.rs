//! Groups similar contents into blocks.

use rayon::prelude::*;

use super::Content;
use crate::pack::format::block::MAX_ITEMS;
use crate::{Codec, Options};

/// How many contents are compared with each other, which keeps the work linear.
const WINDOW: usize = 1024;

/// Files that are no modules share a block up to this size, however many they are.
const SMALL_BLOCK: u64 = 16 << 10;

const BUCKETS: usize = 64;

/// The least hash of an item's 8-byte substrings, in each of a few buckets. The share of buckets in
/// which two sketches agree estimates the share of substrings that their items have in common.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Sketch([u16; BUCKETS]);

impl Sketch {
    pub fn of(bytes: &[u8]) -> Self {
        let mut least = [u64::MAX; BUCKETS];
        for &window in bytes.array_windows() {
            let hash =
                (u64::from_le_bytes(window) ^ 0x5bd1_e995).wrapping_mul(0x9e37_79b9_7f4a_7c15);
            let bucket = &mut least[(hash >> (64 - BUCKETS.ilog2())) as usize];
            *bucket = hash.min(*bucket);
        }
        // The top bits of a least hash are all alike.
        Self(least.map(|hash| (hash >> 28) as u16))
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
}

impl Capacity {
    pub fn of(options: &Options) -> Self {
        match options.codec {
            _ if !options.is_thorough() => Self {
                items: 10,
                bytes: 1 << 20,
                names: 96,
            },
            // Such a block takes about half a second to decode.
            Codec::Max => Self {
                items: MAX_ITEMS,
                bytes: 1 << 20,
                names: 512,
            },
            _ => Self {
                items: 160,
                bytes: 8 << 20,
                names: 512,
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
struct Candidate {
    at: usize,
    len: u64,
    sketch: Sketch,
    /// 1 for each bucket in which an item of the current block agrees with it.
    covered: [u16; BUCKETS],
}

/// Fills one block after the other, each time with the content that the block covers best.
fn fill(window: &[usize], contents: &[&Content], capacity: Capacity) -> Vec<Vec<usize>> {
    let candidate = |&at: &usize| Candidate {
        at,
        len: contents[at].len(),
        sketch: contents[at].sketch,
        covered: [0; BUCKETS],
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
                for bucket in 0..BUCKETS {
                    let same = u16::from(other.sketch.0[bucket] == added.sketch.0[bucket]);
                    other.covered[bucket] |= same;
                    // Agreeing with the item just before counts extra: near matches are cheaper.
                    score += 2 * other.covered[bucket] + same;
                }
                if score > best && bytes + other.len <= capacity.bytes {
                    (best, next) = (score, Some(at));
                }
            }
            let is_small = is_plain && bytes < SMALL_BLOCK && block.len() < MAX_ITEMS;
            next = next.filter(|_| block.len() < items || is_small);
        }
        left.iter_mut()
            .for_each(|other| other.covered = [0; BUCKETS]);
        blocks.push(block);
    }
    blocks
}
