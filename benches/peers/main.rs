//! Measures irpack against its peers. `docs/benchmarks.md` gives the method.
//!
//! ```sh
//! IRPACK_CORPUS=path/to/corpus cargo bench --bench peers [-- PART...]
//! ```

mod cache;
mod codec;
mod corpus;
#[cfg(feature = "train")]
mod held_out;
mod jobs;
mod max;
mod pack;
mod parse;
mod report;
mod scaled;
mod slang;
mod timing;
mod tools;
mod trade_off;

use std::process::ExitCode;
use std::time::Instant;

use corpus::Corpus;
use report::Report;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;
type Part = fn(&Corpus, &mut Report) -> Result;

const PARTS: &[(&str, Part)] = &[
    ("codec", codec::speeds),
    ("size", codec::sizes),
    ("trade-off", trade_off::run),
    ("max", max::run),
    ("parse", parse::run),
    ("library", jobs::library),
    ("commands", jobs::commands),
    ("slang", slang::run),
    ("pack-groups", pack::groups),
    ("pack-scale", pack::scale),
    ("cache-groups", cache::groups),
    ("cache-scale", cache::scale),
];

fn main() -> ExitCode {
    let (flags, filters): (Vec<_>, Vec<_>) =
        (std::env::args().skip(1)).partition(|argument| argument.starts_with('-'));
    let has = |wanted| flags.iter().any(|flag| flag == wanted);
    let done = timing::keep_to_one_core().and_then(|()| match &filters[..] {
        [dir, job, call] if has(jobs::ONE_CALL) => jobs::one_call(dir, job, call),
        _ if has("--bench") => run(&filters),
        // `cargo test --all-targets` runs this too, unoptimized and without the flag.
        _ => Ok(()),
    });
    done.map_or_else(
        |error| {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

fn run(filters: &[String]) -> Result {
    let names = Vec::from_iter(PARTS.iter().map(|&(name, _)| name));
    let picks = |filter: &String, name: &str| name.contains(filter.as_str());
    for filter in filters {
        if !names.iter().any(|name| picks(filter, name)) {
            return Err(format!("'{filter}' is in none of: {}", names.join(", ")).into());
        }
    }

    let runs = |name| filters.is_empty() || filters.iter().any(|filter| picks(filter, name));

    let corpus = Corpus::from_env()?;
    #[cfg(feature = "train")]
    let corpus = timing::on_all_cores(|| held_out::train(corpus, runs("max")))?;
    let corpus = corpus.with_unseen()?;
    println!("priors: {}", corpus.priors);

    let mut report = Report::start();
    let mut failed = Vec::new();
    for &(name, part) in PARTS {
        if runs(name) {
            let start = Instant::now();
            if let Err(error) = part(&corpus, &mut report) {
                eprintln!("error: {name}: {error}");
                failed.push(name);
            }
            println!("({name} took {:.1?})\n", start.elapsed());
        }
    }
    report.finish();
    if failed.is_empty() {
        Ok(())
    } else {
        Err(format!("these parts failed: {}", failed.join(", ")).into())
    }
}
