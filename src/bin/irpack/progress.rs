//! A progress bar for long work on a pack.

use std::io::{self, IsTerminal};
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use irpack::pack::{Progress, Stage};

use crate::threads;

/// Work that ends sooner shows no bar.
const DELAY: Duration = Duration::from_millis(200);

/// Runs `work` on all cores, and shows its progress if `shown` and standard error is a terminal.
pub fn run<T: Send>(shown: bool, work: impl FnOnce(&(dyn Fn(Progress) + Sync)) -> T + Send) -> T {
    let visible = shown && io::stderr().is_terminal();
    let (start, bar) = (Instant::now(), OnceLock::new());
    let report = |progress: Progress| {
        if visible && start.elapsed() >= DELAY {
            let bar = bar.get_or_init(new_bar);
            bar.set_message(match progress.stage {
                Stage::Reading => "reading",
                Stage::Compressing => "compressing",
                _ => "decoding",
            });
            bar.set_length(progress.total);
            bar.set_position(progress.done);
        }
    };
    threads::start_pool();
    work(&report)
}

fn new_bar() -> ProgressBar {
    let style = ProgressStyle::with_template("{msg:11} {wide_bar} {bytes} of {total_bytes}");
    ProgressBar::no_length()
        .with_style(style.expect("the template is valid"))
        .with_finish(ProgressFinish::AndClear)
}
