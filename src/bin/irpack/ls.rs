//! `irpack ls`.

use irpack::{Escaped, Limits, Result, SymbolKind, tools};
use serde_json::json;

use crate::console::{self, Names};
use crate::input::Input;
use crate::{Status, json};

#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  irpack ls core.irm              Kind, instruction count and name of each symbol
  irpack ls shaders.irpk --json")]
pub struct Args {
    /// A pack, or an .irm, SPIR-V or Slang file
    file: Input,
    /// Print a JSON array of objects
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args, limits: &Limits) -> Result<Status> {
    let artifact = args.file.module(limits)?;
    let symbols = args.file.blame(|| tools::list(&artifact))?;
    let mut names = Names::default();
    let rows = symbols
        .iter()
        .map(|&(symbol, insts)| (names.once(symbol.name), kind_name(symbol.kind), insts));
    console::print(|out| {
        if args.json {
            let objects = rows.map(|(name, kind, insts)| {
                Ok(json!({"name": json::text(&name), "kind": kind, "instructions": insts}))
            });
            return json::write_array(out, objects);
        }
        for (name, kind, insts) in rows {
            writeln!(out, "{kind:<11} {insts:>7}  {}", Escaped(&name))?;
        }
        Ok(())
    })?;
    Ok(Status::Success)
}

fn kind_name(kind: SymbolKind) -> &'static str {
    match kind {
        SymbolKind::EntryPoint => "entry-point",
        SymbolKind::Export => "export",
        SymbolKind::Import => "import",
        _ => "name",
    }
}
