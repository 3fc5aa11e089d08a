//! The `irpack` command. Each subcommand is a thin call into the library.

mod cache;
mod completions;
mod console;
mod convert;
mod diff;
mod dump;
mod extension;
mod hash;
mod info;
mod input;
mod json;
mod ls;
mod options;
mod output;
mod pack;
mod progress;
mod threads;
mod trim;
mod verify;

use std::process::ExitCode;

use clap::{Parser, Subcommand};
use irpack::{Error, ErrorKind, Limits, Result};

/// Stores compiler IR small, exact and checksummed, and reads it back by need.
#[derive(Debug, Parser)]
#[command(name = "irpack", version, after_help = AFTER_HELP)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    limits: options::LimitArgs,
}

const AFTER_HELP: &str = "\
Files are told by their content, and `-` is standard input or output.
The exit status is 0 for success, 1 for a plain no (differs, not found) and 2 for an error.

Examples:
  irpack encode shader.spv -o shader.irm
  irpack decode shader.irm -o shader.spv";

#[derive(Debug, Subcommand)]
#[command(defer = true)]
enum Command {
    /// Store SPIR-V or Slang modules as .irm files
    Encode(convert::EncodeArgs),
    /// Give back the files that .irm files were made from
    Decode(convert::DecodeArgs),
    /// Read all of each file, and check it
    Verify(verify::Args),
    /// Show what a file holds: counts, chunks and shader interfaces
    Info(info::Args),
    /// List the symbols of a module, or the entries of a pack
    Ls(ls::Args),
    /// Print a module as text
    Dump(dump::Args),
    /// Tell whether two files hold the same program, and what changed
    Diff(diff::Args),
    /// Print hashes that are equal exactly for the same program
    Hash(hash::Args),
    /// Remove debug information, source text and paths
    Strip(trim::StripArgs),
    /// Cut out functions or entry points, with all that they need
    Extract(trim::ExtractArgs),
    /// Store all files of a folder in one .irpk
    Pack(pack::PackArgs),
    /// Give back the files of a pack
    Unpack(pack::UnpackArgs),
    /// Keep modules between builds
    Cache(cache::Args),
    /// Print a shell's completion script
    Completions(completions::Args),
}

impl Command {
    fn run(self, limits: &Limits) -> Result<Status> {
        match self {
            Self::Encode(args) => convert::encode(args, limits),
            Self::Decode(args) => convert::decode(args, limits),
            Self::Verify(args) => verify::run(args, limits),
            Self::Info(args) => info::run(args, limits),
            Self::Ls(args) => ls::run(args, limits),
            Self::Dump(args) => dump::run(args, limits),
            Self::Diff(args) => diff::run(args, limits),
            Self::Hash(args) => hash::run(args, limits),
            Self::Strip(args) => trim::strip(args, limits),
            Self::Extract(args) => trim::extract(args, limits),
            Self::Pack(args) => pack::pack(args),
            Self::Unpack(args) => pack::unpack(args, limits),
            Self::Cache(args) => cache::run(args, limits),
            Self::Completions(args) => completions::run(args),
        }
    }
}

/// How a command ends, from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    Success = 0,
    /// A plain "no": the files differ, or nothing has the name.
    No = 1,
    Failure = 2,
}

impl Status {
    /// Reports an error that does not stop the command, and remembers it for the exit status.
    fn report(&mut self, error: &Error) {
        let (status, hint) = match error.kind() {
            ErrorKind::NotFound => (Self::No, ""),
            ErrorKind::Limit => (Self::Failure, " (see Limits in `irpack --help`)"),
            _ => (Self::Failure, ""),
        };
        console::note(format_args!("irpack: {error}{hint}"));
        *self = status.max(*self);
    }
}

fn main() -> ExitCode {
    let Cli { command, limits } = Cli::parse();
    threads::heed_limits();
    let mut status = Status::Success;
    match command.run(&limits.into()) {
        Ok(ended) => status = ended,
        Err(error) => status.report(&error),
    }
    ExitCode::from(status as u8)
}
