//! The decoder's buffers, which each thread keeps from one page and module to the next.

use std::cell::Cell;

use super::expand::{Names, Word};
use super::page::Buffers;

/// The most bytes of decoded slices after which a thread keeps its buffers.
const KEEP_UP_TO: usize = 1 << 20;

thread_local! {
    // Allocating them anew would be a tenth of decoding a small module.
    static KEPT: Cell<Option<Box<Scratch>>> = const { Cell::new(None) };
}

/// The buffers for decoding pages.
#[derive(Debug, Default)]
pub(crate) struct Scratch {
    /// For each page that is parsed at one time: its decoded slices, and what it borrows.
    pages: Vec<(Vec<u8>, Buffers)>,
    names: Names,
    words: Vec<Word>,
}

impl Scratch {
    /// Runs `decode` with buffers for this many pages at one time.
    #[inline]
    pub fn with<T>(
        pages: usize,
        decode: impl FnOnce(&mut [(Vec<u8>, Buffers)], &mut Names, &mut Vec<Word>) -> T,
    ) -> T {
        let mut scratch = KEPT.take().unwrap_or_default();
        if scratch.pages.len() < pages {
            scratch.pages.resize_with(pages, Default::default);
        }
        let result = decode(
            &mut scratch.pages[..pages],
            &mut scratch.names,
            &mut scratch.words,
        );
        if scratch
            .pages
            .iter()
            .map(|(slices, _)| slices.len())
            .sum::<usize>()
            <= KEEP_UP_TO
        {
            KEPT.set(Some(scratch));
        }
        result
    }
}
