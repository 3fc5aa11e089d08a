//! Times contenders against each other.

use std::hint::black_box;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::Result;

pub const MIN_ROUNDS: usize = 3;

/// Does the work for one item, checks the result, and tells how long the work alone took.
pub type Contender<'a, T> = &'a mut dyn FnMut(&T) -> Result<Duration>;

/// Keeps all work on this thread, but for that in [`on_all_cores`].
pub fn keep_to_one_core() -> Result {
    let pool = ThreadPoolBuilder::new().num_threads(1);
    Ok(pool.use_current_thread().build_global()?)
}

/// Runs `work` in a pool with a thread for each core.
pub fn on_all_cores<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    static POOL: LazyLock<ThreadPool> =
        LazyLock::new(|| ThreadPoolBuilder::new().build().expect("threads start"));
    POOL.install(work)
}

/// The result of `work`, and how long it took.
pub fn timed<T, E>(work: impl FnOnce() -> std::result::Result<T, E>) -> Result<(T, Duration)>
where
    E: Into<Box<dyn std::error::Error + Send + Sync>>,
{
    let start = Instant::now();
    let result = black_box(work());
    let time = start.elapsed();
    Ok((result.map_err(Into::into)?, time))
}

/// Fails unless a contender gave the right result.
pub fn check(right: bool, what: &str) -> Result {
    if right {
        Ok(())
    } else {
        Err(format!("wrong result for {what}").into())
    }
}

/// Lets the contenders take turns, each going through all items, for about `seconds`.
///
/// No item is done twice in a row, which would teach it to the branch predictor.
pub fn race<T, const N: usize>(
    items: &[T],
    seconds: f64,
    mut contenders: [Contender<'_, T>; N],
) -> Result<[Times; N]> {
    let mut times = [(); N].map(|()| Times(vec![Duration::MAX; items.len()]));
    let (start, mut rounds) = (Instant::now(), 0);
    while rounds < MIN_ROUNDS || start.elapsed().as_secs_f64() < seconds {
        for (contender, times) in contenders.iter_mut().zip(&mut times) {
            for (item, best) in items.iter().zip(&mut times.0) {
                *best = contender(item)?.min(*best);
            }
        }
        rounds += 1;
    }
    Ok(times)
}

/// One contender's best time for each item.
pub struct Times(Vec<Duration>);

impl Times {
    pub fn total(&self) -> Duration {
        self.0.iter().sum()
    }

    pub fn mean(&self) -> Duration {
        self.total() / self.0.len() as u32
    }

    pub fn median(&self) -> Duration {
        median(self.0.clone())
    }
}

pub fn median<T: Ord + Copy>(mut values: Vec<T>) -> T {
    let middle = values.len() / 2;
    *values.select_nth_unstable(middle).1
}
