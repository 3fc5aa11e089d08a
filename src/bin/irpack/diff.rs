//! `irpack diff`.

use std::io::Write;

use anstyle::{AnsiColor, Style};
use irpack::compare::{self, Change, Diff, Hunk};
use irpack::{Limits, Result};
use serde_json::{Value, json};

use crate::console::{self, Names};
use crate::input::{self, Input};
use crate::options::{ColorArgs, CompareArgs};
use crate::{Status, json};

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
    /// Print nothing, and stop at the first difference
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
    let load = |file: &Input| {
        let module = file.module(limits)?.into_module()?;
        file.blame(|| irpack::tools::require_instructions(&module))?;
        Ok::<_, irpack::Error>(module)
    };
    let (old, new, options) = (load(&args.a)?, load(&args.b)?, args.compare.options());
    let same = if args.quiet {
        compare::equal(&old, &new, &options)?
    } else {
        let diff = compare::diff(&old, &new, &options)?;
        console::print(|out| match args.json {
            true => json::write(out, &diff_json(&diff)),
            false => args.write_text(out, &diff.to_string()),
        })?;
        diff.is_empty()
    };
    Ok(if same { Status::Success } else { Status::No })
}

impl Args {
    fn write_text(&self, out: &mut dyn Write, text: &str) -> Result<()> {
        if !self.color.wanted() {
            return Ok(out.write_all(text.as_bytes())?);
        }
        for line in text.lines() {
            let style = match line.bytes().next() {
                Some(b' ') => Style::new(),
                Some(b'-') => AnsiColor::Red.on_default(),
                Some(b'+') => AnsiColor::Green.on_default(),
                Some(b'@') => AnsiColor::Cyan.on_default(),
                _ => Style::new().bold(),
            };
            writeln!(out, "{style}{line}{style:#}")?;
        }
        Ok(())
    }
}

fn diff_json(diff: &Diff<'_>) -> Value {
    let mut names = Names::default();
    let mut name = |name| Value::from(json::text(&names.once(name)));
    let [removed, added, moved, changed] = [&diff.removed, &diff.added, &diff.moved, &diff.changed]
        .map(|changes: &Vec<Change<'_>>| {
            let objects = changes.iter().map(|change| {
                json!({
                    "name": name(change.name),
                    "aliases": change.aliases.iter().copied().map(&mut name).collect::<Value>(),
                    "hunks": hunks_json(&change.hunks),
                })
            });
            objects.collect::<Value>()
        });
    let first = diff.first.as_ref().map(|first| {
        json!({
            "text": first.to_string(),
            "symbol": first.symbol.as_deref().map(json::text),
            "path": first.path,
            "op": first.op,
        })
    });
    json!({
        "equal": diff.is_empty(),
        "first": first,
        "removed": removed,
        "added": added,
        "moved": moved,
        "changed": changed,
        "unnamed": hunks_json(&diff.unnamed),
        "attachments": diff.attachments,
    })
}

fn hunks_json(hunks: &[Hunk]) -> Value {
    let objects = hunks.iter().map(|hunk| {
        let lines = hunk.lines.iter();
        let lines: Value = lines.map(|it| format!("{}{}", it.sign, it.text)).collect();
        json!({"old_start": hunk.old_start, "new_start": hunk.new_start, "lines": lines})
    });
    objects.collect()
}
