//! `irpack verify`.

use irpack::{Limits, Result};

use crate::Status;
use crate::console::{self, shown};
use crate::input::{self, Input};

#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  irpack verify shaders.irpk *.irm")]
pub struct Args {
    /// Packs, or .irm, SPIR-V or Slang files
    #[arg(value_name = "FILE", required = true)]
    files: Vec<Input>,
    /// Report only the files that fail
    #[arg(short, long)]
    quiet: bool,
}

pub fn run(args: Args, limits: &Limits) -> Result<Status> {
    input::check_stdin_once(&args.files)?;
    let results = input::each(&args.files, |file| verify(file, limits));
    let mut status = Status::Success;
    let mut sound = Vec::new();
    for (file, result) in args.files.iter().zip(results) {
        match result {
            Ok(()) if args.quiet => {}
            Ok(()) => sound.push(shown(file.argument())),
            Err(error) => status.report(&error),
        }
    }
    console::print(|out| {
        Ok(sound
            .iter()
            .try_for_each(|name| writeln!(out, "{name}: ok"))?)
    })?;
    Ok(status)
}

fn verify(file: &Input, limits: &Limits) -> Result<()> {
    file.blame(|| irpack::tools::verify(&file.module(limits)?))
}
