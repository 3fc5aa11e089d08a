//! `irpack cache`.

use std::ffi::OsString;
use std::io::Write;
use std::path::PathBuf;

use indicatif::BinaryBytes;
use irpack::cache::{Cache, Config, Event, Key, Remote, Stats, Usage};
use irpack::{Error, ErrorKind, Escaped, Limits, Result};
use serde_json::{Map, Value, json};

use crate::input::Input;
use crate::output::{Output, Replace};
use crate::{Status, console, json, options};

#[derive(Debug, clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
    /// The cache's folder [default: $IRPACK_CACHE_DIR, or irpack in the user's cache folder]
    #[arg(long, global = true)]
    dir: Option<PathBuf>,
}

const AFTER_HELP: &str = "\
IRPACK_CACHE_REMOTE=s3://BUCKET/PREFIX adds a shared store, reached with the usual AWS_* variables.
That needs an irpack built with `--features s3`.
IRPACK_CACHE_REMOTE_READ_ONLY=1 sends nothing to it.

Example:
  irpack cache get \"$hash\" -o a.spv || { make a.spv && irpack cache put \"$hash\" a.spv; }";

#[derive(Debug, clap::Subcommand)]
enum Action {
    /// Store a SPIR-V, Slang or .irm file under a key
    #[command(after_help = "Example:\n  irpack cache put blur-v2 blur.spv")]
    Put {
        /// Any text
        key: OsString,
        /// The module
        file: Input,
        /// Bound the cache from now on, such as 500M [default: as last set, or 1G]
        #[arg(long, value_name = "SIZE", value_parser = options::size)]
        max_size: Option<u64>,
    },
    /// Give back the file that was stored under a key; exit with 1 if there is none
    #[command(after_help = "Example:\n  irpack cache get blur-v2 -o blur.spv")]
    Get {
        /// Any text
        key: OsString,
        /// Where to write the file
        #[arg(short, long, value_name = "OUT")]
        output: PathBuf,
    },
    /// Show the cache's size, its hits, and its misses by cause
    #[command(after_help = "Example:\n  irpack cache stats --json")]
    Stats {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Remove the least recently used entries
    #[command(after_help = "Example:\n  irpack cache gc --max-size 500M")]
    Gc {
        /// The most to leave, such as 500M [default: the cache's bound]
        #[arg(long, value_name = "SIZE", value_parser = options::size)]
        max_size: Option<u64>,
    },
    /// Remove every local entry, and reset the counts
    #[command(after_help = "Example:\n  irpack cache clear")]
    Clear,
}

pub fn run(args: Args, limits: &Limits) -> Result<Status> {
    let remote = Remote::from_env()?;
    let config = Config::new(args.dir.map_or_else(Config::default_dir, Ok)?)
        .limits(*limits)
        .remote(remote.clone())
        .on_warning(|error| console::note(format_args!("irpack: warning: {error}")));
    match args.action {
        Action::Put {
            key,
            file,
            max_size,
        } => {
            let cache = max_size.into_iter().fold(config, Config::max_size).open()?;
            let key = Key::from_text(key.as_encoded_bytes());
            file.blame(|| cache.put_artifact(&key, &file.module(limits)?))?;
        }
        Action::Get { key, output } => {
            let output = Output::new(&output, None, Replace::Older)?;
            output.write_all(&get(&config.open()?, key.as_encoded_bytes())?)?;
        }
        Action::Stats { json } => {
            let cache = config.open()?;
            let stats = cache.stats()?;
            console::print(|out| match json {
                true => json::write(out, &to_json(&cache, &stats, remote.as_ref())),
                false => write_stats(out, &cache, &stats, remote.as_ref()),
            })?;
        }
        Action::Gc { max_size } => write_removed(config.open()?.gc(max_size)?)?,
        Action::Clear => write_removed(config.open()?.clear()?)?,
    }
    Ok(Status::Success)
}

fn get(cache: &Cache, text: &[u8]) -> Result<Vec<u8>> {
    cache.get_file(&Key::from_text(text))?.ok_or_else(|| {
        let message = format!("the cache has no entry for '{}'", Escaped(text));
        Error::new(ErrorKind::NotFound, message)
    })
}

fn write_removed(removed: Usage) -> Result<()> {
    let (entries, bytes) = (removed.entries, BinaryBytes(removed.bytes));
    let noun = if entries == 1 { "entry" } else { "entries" };
    console::print(|out| Ok(writeln!(out, "removed {entries} {noun}, {bytes}")?))
}

fn is_other(event: Event) -> bool {
    !event.is_hit() && !event.is_miss()
}

fn counts(stats: &Stats, wanted: fn(Event) -> bool) -> impl Iterator<Item = (&'static str, u64)> {
    let events = Event::ALL.iter().filter(move |&&event| wanted(event));
    events.map(|&event| (event.name(), stats.count(event)))
}

fn write_stats(
    out: &mut dyn Write,
    cache: &Cache,
    stats: &Stats,
    remote: Option<&Remote>,
) -> Result<()> {
    let mut row = |name: &str, value: &dyn std::fmt::Display| writeln!(out, "{name:<22}{value}");
    row("folder", &console::shown(cache.dir()))?;
    if let Some(remote) = remote {
        row("remote", &Escaped(remote.to_string().as_bytes()))?;
    }
    if let Some(problem) = &stats.remote_problem {
        row("  problem", &Escaped(problem.as_bytes()))?;
    }
    row("entries", &stats.usage.entries)?;
    let [size, max_size] = [stats.usage.bytes, stats.max_size].map(BinaryBytes);
    row("size", &format_args!("{size} of {max_size}"))?;
    let happened = |wanted| counts(stats, wanted).filter(|&(_, count)| count > 0);
    for (title, total, wanted) in [
        ("hits", stats.hits(), Event::is_hit as fn(_) -> _),
        ("misses", stats.misses(), Event::is_miss),
    ] {
        row(title, &total)?;
        for (name, count) in happened(wanted) {
            row(&format!("  {}", name.replace('_', " ")), &count)?;
        }
    }
    for (name, count) in happened(is_other) {
        row(&name.replace('_', " "), &count)?;
    }
    Ok(())
}

fn to_json(cache: &Cache, stats: &Stats, remote: Option<&Remote>) -> Value {
    let group = |wanted| -> Map<_, _> {
        let counts = counts(stats, wanted);
        counts
            .map(|(name, count)| (name.into(), count.into()))
            .collect()
    };
    json!({
        "dir": json::text(cache.dir().as_os_str().as_encoded_bytes()),
        "remote": remote.map(Remote::to_string),
        "remote_problem": stats.remote_problem,
        "entries": stats.usage.entries,
        "bytes": stats.usage.bytes,
        "max_size": stats.max_size,
        "hits": stats.hits(),
        "hits_by_tier": group(Event::is_hit),
        "misses": stats.misses(),
        "misses_by_cause": group(Event::is_miss),
        "events": group(is_other),
    })
}
