//! `irpack dump`.

use std::ffi::OsString;
use std::io::{self, IsTerminal};

use irpack::slang::Release;
use irpack::{Limits, Result, text};

use crate::input::Input;
use crate::options::ColorArgs;
use crate::{Status, console};

#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  irpack dump shader.irm                     SPIR-V assembly with friendly names
  irpack dump core.irm --symbol saturate     Read and show only this function")]
pub struct Args {
    /// An .irm, SPIR-V or Slang file
    file: Input,
    /// Show only the symbols with this name; may be repeated
    #[arg(short, long, value_name = "NAME")]
    symbol: Vec<OsString>,
    /// Show SPIR-V's ids as numbers, not by friendly names
    #[arg(long)]
    raw_id: bool,
    /// Name the opcodes of Slang's table IR as this release does, such as 2025.6.3
    #[arg(long, value_name = "VERSION")]
    slang_release: Option<Release>,
    #[command(flatten)]
    color: ColorArgs,
}

pub fn run(args: Args, limits: &Limits) -> Result<Status> {
    let mut options = text::Options::default();
    options.color = args.color.wanted();
    options.raw_ids = args.raw_id;
    // Assembly has no escapes, and coloured text is on its way to a terminal.
    options.exact_strings = !options.color && !io::stdout().is_terminal();
    options.slang_release = args.slang_release;

    let artifact = args.file.module(limits)?;
    args.file.blame(|| {
        if args.symbol.is_empty() {
            // Loading first finds any damage before a line is printed.
            let module = artifact.into_module()?;
            return console::print(|out| text::dump(&module, out, &options));
        }
        let names = args.symbol.iter().map(|name| name.as_encoded_bytes());
        let insts = artifact.find_all(names)?;
        console::print(|out| text::dump_insts(artifact.source(), &insts, out, &options))
    })?;
    Ok(Status::Success)
}
