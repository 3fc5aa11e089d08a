//! Threads, which are started only for work that has a use for them.

use std::{env, fs, thread};

use rayon::ThreadPoolBuilder;
use rayon::prelude::*;

/// The result of `work` for each item, in order.
pub fn each<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    match items {
        [item] => vec![work(item)],
        _ => in_pool(|| items.par_iter().map(&work).collect()),
    }
}

/// Runs `work` in a pool of threads, or on this thread if the system has no more to give.
pub fn in_pool<R: Send>(work: impl FnOnce() -> R + Send) -> R {
    if rayon::current_thread_index().is_some() {
        return work();
    }
    let sized = |threads| ThreadPoolBuilder::new().num_threads(threads);
    let pool = sized(count()).build();
    let pool = pool.or_else(|_| sized(1).use_current_thread().build());
    pool.expect("this pool starts no thread").install(work)
}

/// The number of threads: one for each core, unless they would use up a `ulimit -v`.
fn count() -> usize {
    /// glibc reserves 64 MiB for each thread's heap, and the work needs room too.
    const ADDRESS_SPACE_EACH: usize = 256 << 20;

    let asked = env::var("RAYON_NUM_THREADS").ok();
    let asked = asked.and_then(|count| count.parse().ok());
    let wanted = asked.or(thread::available_parallelism().ok());
    let affordable = address_space().map_or(usize::MAX, |bytes| bytes / ADDRESS_SPACE_EACH);
    wanted.map_or(1, usize::from).min(affordable).max(1)
}

/// The limit on this process's address space, where Linux sets one.
fn address_space() -> Option<usize> {
    let limits = fs::read_to_string("/proc/self/limits").ok()?;
    let (_, values) = limits.split_once("Max address space")?;
    values.split_whitespace().next()?.parse().ok()
}
