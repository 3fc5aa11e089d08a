//! Spreads the pages of a large module over the current `rayon` pool, in a build that has it.

#[cfg(feature = "threads")]
use rayon::prelude::*;

use crate::Result;

/// The decoded size from which a module is worth waking threads for.
const LARGE: u64 = 2 << 20;

/// How many threads work on one module. No result depends on it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Threads(usize);

impl Threads {
    /// For a module of this decoded size.
    #[inline]
    pub fn for_size(bytes: u64) -> Self {
        Self(if bytes < LARGE { 1 } else { available() })
    }

    /// At least 1.
    pub fn count(self) -> usize {
        self.0
    }

    /// The result of `work` for each item, or the first item's error of those that have one.
    #[inline]
    pub fn map<T: Send, R: Send>(
        self,
        items: impl IntoIterator<Item = T>,
        work: impl Fn(T) -> Result<R> + Send + Sync,
    ) -> Result<Vec<R>> {
        #[cfg(feature = "threads")]
        if self.0 > 1 {
            let items = Vec::from_iter(items).into_par_iter().with_max_len(1);
            return items.map(work).collect::<Vec<_>>().into_iter().collect();
        }
        let items = items.into_iter();
        let mut results = Vec::with_capacity(items.size_hint().0);
        for item in items {
            results.push(work(item)?);
        }
        Ok(results)
    }

    /// The results of both jobs.
    #[inline]
    pub fn join<A: Send, B: Send>(
        self,
        first: impl FnOnce() -> A + Send,
        second: impl FnOnce() -> B + Send,
    ) -> (A, B) {
        #[cfg(feature = "threads")]
        if self.0 > 1 {
            return rayon::join(first, second);
        }
        (first(), second())
    }
}

#[cfg(feature = "threads")]
fn available() -> usize {
    use std::error::Error;
    // Rayon would panic if the system has no threads to give. Only that error has a source.
    static HAS_POOL: std::sync::LazyLock<bool> = std::sync::LazyLock::new(|| {
        let started = rayon::ThreadPoolBuilder::new().build_global();
        started.err().is_none_or(|error| error.source().is_none())
    });
    match rayon::current_thread_index().is_some() || *HAS_POOL {
        true => rayon::current_num_threads(),
        false => 1,
    }
}

#[cfg(not(feature = "threads"))]
fn available() -> usize {
    1
}
