//! `irpack verify`.

use irpack::{Error, Limits, Result, tools};

use crate::console::{self, shown};
use crate::input::{self, Input, Opened};
use crate::{Status, progress, threads};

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
    let show_progress = args.files.len() == 1 && !args.quiet;
    let results = threads::each(&args.files, |file| faults(file, limits, show_progress));
    let mut status = Status::Success;
    let mut sound = Vec::new();
    for (file, faults) in args.files.iter().zip(results) {
        faults.iter().for_each(|error| status.report(error));
        if faults.is_empty() && !args.quiet {
            sound.push(shown(file.argument()));
        }
    }
    console::print(|out| {
        Ok(sound
            .iter()
            .try_for_each(|name| writeln!(out, "{name}: ok"))?)
    })?;
    Ok(status)
}

/// All that is wrong with a file. A damaged pack has an error for each entry that it has lost.
fn faults(file: &Input, limits: &Limits, show_progress: bool) -> Vec<Error> {
    let faults = file.blame(|| match file.open(limits)? {
        Opened::Module(artifact) => tools::verify(&artifact).map(|()| Vec::new()),
        Opened::Pack(pack) => {
            let outcome = progress::run(show_progress, |progress| pack.verify(progress))?;
            Ok(outcome.lost.into_iter().map(|lost| lost.error).collect())
        }
    });
    faults.unwrap_or_else(|error| vec![error])
}
