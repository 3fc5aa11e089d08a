//! The decoder's buffers, which each thread keeps from one page and module to the next.

use std::cell::Cell;

use super::expand::{Names, Word};
use super::page::Buffers;
use super::records::Mould;
use crate::ir::record::Record;

/// The most bytes of decoded slices, words of one page, and ids for which a thread keeps its buffers.
const KEEP_UP_TO: usize = 1 << 20;
/// The most pages whose buffers it keeps. Their sizes are summed after every use.
const KEEP_PAGES: usize = 64;

thread_local! {
    // Allocating them anew would be a tenth of decoding a small module.
    static KEPT: Cell<Option<Box<Scratch>>> = const { Cell::new(None) };
}

/// The buffers for decoding pages.
#[derive(Debug, Default)]
pub(crate) struct Scratch {
    /// For each page that is parsed at one time: its decoded slices, and what it borrows.
    pages: Vec<(Vec<u8>, Buffers)>,
    work: Work,
}

/// The buffers for expanding one page at a time.
#[derive(Debug, Default)]
pub(crate) struct Work {
    pub names: Names,
    /// The expanded instructions, unless they go straight to the output.
    pub words: Vec<Word>,
    /// By shape.
    pub moulds: Vec<Mould>,
    /// Records in stream order.
    pub records: Vec<Record>,
    /// The original ids of heads and of descendants.
    pub ids: [Vec<u32>; 2],
}

impl Scratch {
    /// Runs `decode` with buffers for this many pages at one time.
    #[inline]
    pub fn with<T>(
        pages: usize,
        decode: impl FnOnce(&mut [(Vec<u8>, Buffers)], &mut Work) -> T,
    ) -> T {
        let mut scratch = KEPT.take().unwrap_or_default();
        if scratch.pages.len() < pages {
            scratch.pages.resize_with(pages, Default::default);
        }
        let result = decode(&mut scratch.pages[..pages], &mut scratch.work);
        scratch.pages.truncate(KEEP_PAGES);
        let slices: usize = scratch.pages.iter().map(|(slices, _)| slices.len()).sum();
        let Work { words, ids, .. } = &scratch.work;
        if slices.max(words.len()).max(ids[0].len() + ids[1].len()) <= KEEP_UP_TO {
            KEPT.set(Some(scratch));
        }
        result
    }
}
