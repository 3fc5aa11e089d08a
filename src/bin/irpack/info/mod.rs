//! `irpack info`.

mod interface;
mod pack;

use std::io::Write;

use irpack::ir::Role;
use irpack::spirv::interface::{EntryPoint, entry_points};
use irpack::{Artifact, Dialect, Escaped, Format, Limits, Reader, Result, Summary};
use serde_json::{Value, json};

use crate::input::{Input, Opened};
use crate::{Status, console, json};

#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  irpack info shader.irm
  irpack info shaders.irpk --json")]
pub struct Args {
    /// A pack, or an .irm, SPIR-V or Slang file
    file: Input,
    /// Print a JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args, limits: &Limits) -> Result<Status> {
    let artifact = match args.file.open(limits)? {
        Opened::Module(artifact) => artifact,
        Opened::Pack(pack) => return pack::print(&pack, args.json).map(|()| Status::Success),
    };
    let summary = args.file.blame(|| artifact.summary())?;
    let entries = args.file.blame(|| interfaces(&artifact))?;
    console::print(|out| {
        if args.json {
            let mut object = module_json(&artifact, &summary);
            if let Some(entries) = &entries {
                object["entry_points"] = entries.iter().map(interface::entry_point).collect();
            }
            return json::write(out, &object);
        }
        write_module(out, &artifact, &summary)?;
        for entry in entries.iter().flatten() {
            writeln!(out, "\n{entry}")?;
        }
        Ok(())
    })?;
    Ok(Status::Success)
}

/// The entry points, if the module is SPIR-V.
fn interfaces(artifact: &Artifact<'_>) -> Result<Option<Vec<EntryPoint>>> {
    let is_spirv = artifact.source().dialect().name() == Dialect::SPIRV;
    is_spirv
        .then(|| entry_points(&*artifact.module()?))
        .transpose()
}

fn module_json(artifact: &Artifact<'_>, summary: &Summary<'_>) -> Value {
    let dialect = artifact.source().dialect();
    let attachments = summary.attachments.iter();
    let attachments =
        attachments.map(|it| json!({"name": it.name, "role": role_name(it.role), "bytes": it.len}));
    let mut object = json!({
        "format": format_name(artifact.format()),
        "file_bytes": artifact.file_size(),
        "dialect": dialect.name(),
        "dialect_version": dialect.version(),
        "instructions": summary.instructions,
        "top_level": summary.top_level,
        "symbols": summary.symbols,
        "opaque": summary.opaque_version.is_some(),
        "attachments": attachments.collect::<Value>(),
    });
    if let Some(version) = &summary.opaque_version {
        object["slang_version"] = json!(version);
    }
    if let Some(reader) = artifact.reader() {
        let [major, minor] = reader.format_version();
        object["format_version"] = json!(format!("{major}.{minor}"));
        object["codec"] = json!(reader.codec().name());
        object["pages"] = json!(reader.pages());
        let chunks = reader.chunks().map(|chunk| {
            json!({
                "tag": json::text(&chunk.tag),
                "offset": chunk.offset,
                "stored_bytes": chunk.stored,
                "decoded_bytes": chunk.decoded,
            })
        });
        object["chunks"] = chunks.collect();
    }
    object
}

fn write_module(out: &mut dyn Write, artifact: &Artifact<'_>, summary: &Summary<'_>) -> Result<()> {
    write!(out, "format:        {}", format_name(artifact.format()))?;
    if let Some(reader) = artifact.reader() {
        let [major, minor] = reader.format_version();
        write!(out, " {major}.{minor}\ncodec:         {}", reader.codec())?;
        write!(out, "\npages:         {}", reader.pages())?;
    }
    writeln!(out, "\nfile bytes:    {}", artifact.file_size())?;
    writeln!(out, "dialect:       {}", artifact.source().dialect())?;
    if let Some(version) = &summary.opaque_version {
        writeln!(
            out,
            "opaque:        the layout of Slang version {version} is not known; \
             the file is kept exactly, and its instructions cannot be read"
        )?;
    } else {
        writeln!(out, "instructions:  {}", summary.instructions)?;
        writeln!(out, "top level:     {}", summary.top_level)?;
        writeln!(out, "symbols:       {}", summary.symbols)?;
    }
    if let Some(reader) = artifact.reader() {
        write_chunks(out, reader)?;
    }
    if !summary.attachments.is_empty() {
        writeln!(out, "\n{:<10} {:>10}  attachment", "role", "bytes")?;
    }
    for attachment in &summary.attachments {
        let (role, name) = (attachment.role, Escaped(attachment.name.as_bytes()));
        writeln!(
            out,
            "{:<10} {:>10}  {name}",
            role_name(role),
            attachment.len
        )?;
    }
    Ok(())
}

fn write_chunks(out: &mut dyn Write, reader: &Reader<'_>) -> Result<()> {
    let decoded: u64 = reader.chunks().map(|it| it.decoded - it.stored).sum();
    let size = reader.file_size();
    writeln!(out, "\nchunk          stored    decoded")?;
    writeln!(out, "RIFF IRPM  {size:>10} {:>10}", size + decoded)?;
    for chunk in reader.chunks() {
        let tag = chunk.tag.escape_ascii().to_string();
        writeln!(out, "  {tag:<8} {:>10} {:>10}", chunk.stored, chunk.decoded)?;
    }
    Ok(())
}

fn format_name(format: Format) -> &'static str {
    match format {
        Format::Irm => "irm",
        Format::Pack => "irpk",
        Format::Spirv => "spirv",
        Format::Slang => "slang",
        _ => "other",
    }
}

fn role_name(role: Role) -> &'static str {
    match role {
        Role::Content => "content",
        Role::Debug => "debug",
        Role::Encoding => "encoding",
    }
}
