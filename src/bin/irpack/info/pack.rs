//! What `irpack info` says of a pack.

use std::collections::BTreeMap;

use irpack::pack::{EntryKind, Pack};
use irpack::{Format, Result};
use serde_json::{Value, json};

use super::format_name;
use crate::{console, json};

/// The number of chunks with one tag, and their summed sizes.
#[derive(Default)]
struct Chunks {
    count: u64,
    stored: u64,
    decoded: u64,
}

pub fn print(pack: &Pack<'_>, as_json: bool) -> Result<()> {
    let mut kinds = BTreeMap::<EntryKind, (u64, u64)>::new();
    for entry in pack.entries()? {
        let (count, bytes) = kinds.entry(entry.kind()).or_default();
        (*count, *bytes) = (*count + 1, bytes.saturating_add(entry.size()));
    }
    let mut tags = BTreeMap::<[u8; 4], Chunks>::new();
    for chunk in pack.chunks() {
        let chunk = chunk?;
        let sum = tags.entry(chunk.tag).or_default();
        sum.count += 1;
        sum.stored += chunk.stored;
        sum.decoded = sum.decoded.saturating_add(chunk.decoded);
    }
    let (format, [major, minor]) = (format_name(Format::Pack), pack.format_version());

    if as_json {
        let kinds = kinds.iter().map(
            |(kind, (count, bytes))| json!({"kind": kind.to_string(), "count": count, "bytes": bytes}),
        );
        let chunks = tags.iter().map(|(tag, sum)| {
            json!({
                "tag": json::text(tag),
                "count": sum.count,
                "stored_bytes": sum.stored,
                "decoded_bytes": sum.decoded,
            })
        });
        let object = json!({
            "format": format,
            "format_version": format!("{major}.{minor}"),
            "codec": pack.codec().name(),
            "file_bytes": pack.file_size(),
            "content_bytes": pack.content_size(),
            "entries": pack.len(),
            "kinds": kinds.collect::<Value>(),
            "chunks": chunks.collect::<Value>(),
        });
        return console::print(|out| json::write(out, &object));
    }
    console::print(|out| {
        writeln!(out, "format:        {format} {major}.{minor}")?;
        writeln!(out, "codec:         {}", pack.codec())?;
        writeln!(out, "file bytes:    {}", pack.file_size())?;
        writeln!(out, "content bytes: {}", pack.content_size())?;
        writeln!(out, "entries:       {}", pack.len())?;
        writeln!(out, "\nkind      count        bytes")?;
        for (kind, (count, bytes)) in kinds {
            writeln!(out, "{kind:<6} {count:>8} {bytes:>12}")?;
        }
        writeln!(out, "\nchunk     count       stored      decoded")?;
        for (tag, sum) in tags {
            let (tag, count) = (tag.escape_ascii().to_string(), sum.count);
            writeln!(
                out,
                "{tag:<6} {count:>8} {:>12} {:>12}",
                sum.stored, sum.decoded
            )?;
        }
        Ok(())
    })
}
