//! `irpack ls`.

use irpack::pack::Pack;
use irpack::{Artifact, Escaped, Limits, Result, SymbolKind};
use serde_json::json;

use crate::console::{self, Names};
use crate::input::{Input, Opened};
use crate::{Status, json};

#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  irpack ls core.irm              Kind, instruction count and name of each symbol
  irpack ls shaders.irpk --json   Kind, size and name of each entry")]
pub struct Args {
    /// A pack, or an .irm, SPIR-V or Slang file
    file: Input,
    /// Print a JSON array of objects
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args, limits: &Limits) -> Result<Status> {
    args.file.blame(|| match args.file.open(limits)? {
        Opened::Module(artifact) => list_symbols(&artifact, args.json),
        Opened::Pack(pack) => list_entries(&pack, args.json),
    })?;
    Ok(Status::Success)
}

fn list_entries(pack: &Pack<'_>, as_json: bool) -> Result<()> {
    let entries = pack.entries()?;
    console::print(|out| {
        if as_json {
            let objects = entries.iter().map(|entry| {
                let (name, kind) = (json::text(entry.name()), entry.kind().to_string());
                json!({"name": name, "kind": kind, "bytes": entry.size()})
            });
            return json::write_array(out, objects);
        }
        for entry in &entries {
            let name = Escaped(entry.name());
            writeln!(out, "{:<6} {:>10}  {name}", entry.kind(), entry.size())?;
        }
        Ok(())
    })
}

fn list_symbols(artifact: &Artifact<'_>, as_json: bool) -> Result<()> {
    artifact.require_instructions()?;
    let mut symbols = Vec::new();
    for symbol in artifact.symbols()? {
        symbols.push((symbol, 1 + artifact.source().body(symbol.inst)?.len()));
    }
    let mut names = Names::default();
    let rows = symbols
        .iter()
        .map(|&(symbol, insts)| (names.once(symbol.name), kind_name(symbol.kind), insts));
    console::print(|out| {
        if as_json {
            let objects = rows.map(|(name, kind, insts)| {
                json!({"name": json::text(&name), "kind": kind, "instructions": insts})
            });
            return json::write_array(out, objects);
        }
        for (name, kind, insts) in rows {
            writeln!(out, "{kind:<11} {insts:>7}  {}", Escaped(&name))?;
        }
        Ok(())
    })
}

fn kind_name(kind: SymbolKind) -> &'static str {
    match kind {
        SymbolKind::EntryPoint => "entry-point",
        SymbolKind::Export => "export",
        SymbolKind::Import => "import",
        _ => "name",
    }
}
