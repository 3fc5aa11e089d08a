//! `irpack diff`.

mod module;
mod pack;

use std::fmt::Display;

use anstyle::{AnsiColor, Style};
use irpack::{Limits, Result};

use crate::Status;
use crate::console::{self, refusal};
use crate::input::{self, Input, Opened};
use crate::options::{ColorArgs, CompareArgs};

#[derive(Debug, clap::Args)]
#[command(after_help = "\
The exit status is 0 if A and B are the same program, 1 if they differ and 2 for an error.

Examples:
  irpack diff old.spv new.irm --ignore-debug
  irpack diff old.irpk new.irpk --json")]
pub struct Args {
    /// The old pack, or .irm, SPIR-V or Slang file
    a: Input,
    /// The new one
    b: Input,
    #[command(flatten)]
    compare: CompareArgs,
    /// Print nothing; the exit status tells
    #[arg(short, long)]
    quiet: bool,
    /// Print a JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    color: ColorArgs,
}

pub fn run(args: Args, limits: &Limits) -> Result<Status> {
    input::check_stdin_once([&args.a, &args.b])?;
    let same = match (args.a.open(limits)?, args.b.open(limits)?) {
        (Opened::Module(old), Opened::Module(new)) => module::print(old, new, &args)?,
        (Opened::Pack(old), Opened::Pack(new)) => pack::print(&old, &new, &args)?,
        _ => {
            return Err(refusal(
                args.b.name(),
                "a pack cannot be compared with a module",
            ));
        }
    };
    Ok(if same { Status::Success } else { Status::No })
}

impl Args {
    /// Prints the lines of a diff, in colour if that is wanted.
    fn print_text(&self, text: impl Display) -> Result<()> {
        console::print(|out| {
            if !self.color.wanted() {
                return Ok(write!(out, "{text}")?);
            }
            for line in text.to_string().lines() {
                let style = style_of(line);
                writeln!(out, "{style}{line}{style:#}")?;
            }
            Ok(())
        })
    }
}

fn style_of(line: &str) -> Style {
    match line.bytes().next() {
        Some(b' ') => Style::new(),
        Some(b'-') => AnsiColor::Red.on_default(),
        Some(b'+') => AnsiColor::Green.on_default(),
        Some(b'@') => AnsiColor::Cyan.on_default(),
        _ => Style::new().bold(),
    }
}
