//! Threads, which are started only for work that has a use for them.

use std::error::Error;
use std::sync::Once;
use std::{env, fs, thread};

use rayon::ThreadPoolBuilder;
use rayon::prelude::*;

/// The result of `work` for each item, in order.
pub fn each<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    match items {
        [item] => vec![work(item)],
        _ => {
            start_pool();
            items.par_iter().map(&work).collect()
        }
    }
}

/// Starts the threads, once. If the system has none to give, this one does their work.
pub fn start_pool() {
    static START: Once = Once::new();
    START.call_once(|| {
        let sized = |threads| ThreadPoolBuilder::new().num_threads(threads);
        let started = sized(count()).build_global();
        if started.is_err_and(|error| error.source().is_some()) {
            let alone = sized(1).use_current_thread().build();
            std::mem::forget(alone.expect("this pool starts no thread"));
        }
    });
}

/// Under a `ulimit -v`, starts the pool before the library starts one that does not heed it.
pub fn heed_limits() {
    if address_space().is_some() {
        start_pool();
    }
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
