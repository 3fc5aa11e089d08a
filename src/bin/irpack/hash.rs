//! `irpack hash`.

use std::fmt::Write;

use foldhash::{HashSet, HashSetExt};
use irpack::{Escaped, Limits, Result, compare};

use crate::console::{self, Names, shown};
use crate::input::{self, Input};
use crate::options::CompareArgs;
use crate::{Status, threads};

#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  irpack hash a.spv b.irm
  irpack hash core.irm --symbols --ignore-debug")]
pub struct Args {
    /// .irm, SPIR-V or Slang files
    #[arg(value_name = "FILE", required = true)]
    files: Vec<Input>,
    /// Hash each symbol with all that it depends on; of several files, as FILE:SYMBOL
    #[arg(long)]
    symbols: bool,
    #[command(flatten)]
    compare: CompareArgs,
}

pub fn run(args: Args, limits: &Limits) -> Result<Status> {
    input::check_stdin_once(&args.files)?;
    let results = threads::each(&args.files, |file| file.blame(|| args.lines(file, limits)));
    let mut status = Status::Success;
    for result in results {
        match result {
            Ok(lines) => console::print(|out| Ok(out.write_all(lines.as_bytes())?))?,
            Err(error) => status.report(&error),
        }
    }
    Ok(status)
}

impl Args {
    fn lines(&self, file: &Input, limits: &Limits) -> Result<String> {
        let module = file.module(limits)?.into_module()?;
        let (file, options) = (shown(file.argument()), self.compare.options());
        if !self.symbols {
            return Ok(format!("{}  {file}\n", compare::hash(&module, &options)?));
        }
        let prefix = match self.files.len() {
            1 => String::new(),
            _ => format!("{file}:"),
        };
        let (mut lines, mut names) = (String::new(), Names::default());
        // An entry point is often named twice over: as such, and as a function.
        let hashes = compare::symbol_hashes(&module, &options)?;
        let mut listed = HashSet::with_capacity(hashes.len());
        for found in hashes {
            let name = names.once(found.symbol.name);
            if listed.insert((found.symbol.inst, name.clone())) {
                _ = writeln!(lines, "{}  {prefix}{}", found.hash, Escaped(&name));
            }
        }
        Ok(lines)
    }
}
