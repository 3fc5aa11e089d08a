//! `irpack completions`.

use clap::CommandFactory;
use clap_complete::Shell;
use irpack::Result;

use crate::{Cli, Status, console};

#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  source <(irpack completions bash)
  irpack completions fish > ~/.config/fish/completions/irpack.fish")]
pub struct Args {
    /// The shell that is to read the script
    #[arg(ignore_case = true)]
    shell: Shell,
}

pub fn run(args: Args) -> Result<Status> {
    // The generator panics if a write fails, so it does not get to see a pipe.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "irpack", &mut script);
    console::print(|out| Ok(out.write_all(&script)?))?;
    Ok(Status::Success)
}
