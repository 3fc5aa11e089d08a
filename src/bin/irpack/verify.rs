//! `irpack verify`.

use irpack::{Error, Limits, Result, slang};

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
    let results = threads::each(&args.files, |file| check(file, limits, show_progress));
    let mut status = Status::Success;
    let mut sound = Vec::new();
    for (file, result) in args.files.iter().zip(results) {
        match result {
            Ok(verdict) if !args.quiet => sound.push((shown(file.argument()), verdict)),
            Ok(_) => {}
            Err(faults) => faults.iter().for_each(|error| status.report(error)),
        }
    }
    console::print(|out| {
        Ok(sound
            .iter()
            .try_for_each(|(name, verdict)| writeln!(out, "{name}: {verdict}"))?)
    })?;
    Ok(status)
}

/// What to say of a sound file, or all that is wrong with it. A damaged pack has an error for each
/// entry that it has lost.
fn check(file: &Input, limits: &Limits, show_progress: bool) -> Result<String, Vec<Error>> {
    let mut faults = Vec::new();
    let opaque_version = file.blame(|| match file.open(limits)? {
        Opened::Module(artifact) => {
            artifact.verify()?;
            slang::opaque_version(artifact.source())
        }
        Opened::Pack(pack) => {
            let outcome = progress::run(show_progress, |progress| pack.verify(progress))?;
            faults.extend(outcome.lost.into_iter().map(|lost| lost.error));
            Ok(None)
        }
    });
    match opaque_version.map_err(|error| vec![error])? {
        _ if !faults.is_empty() => Err(faults),
        Some(version) => Ok(format!(
            "instructions not checked: the layout of Slang version {version} is not known"
        )),
        None => Ok("ok".into()),
    }
}
