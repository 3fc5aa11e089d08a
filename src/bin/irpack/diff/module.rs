//! What `irpack diff` says of two modules.

use std::borrow::Cow;

use irpack::compare::{self, Change, Diff, Hunk};
use irpack::{Artifact, Module, Result};
use serde_json::{Value, json};

use super::Args;
use crate::console::{self, Names};
use crate::input::Input;
use crate::json;

/// Prints the differences, and tells whether there are none.
pub fn print<'a>(old: Artifact<'a>, new: Artifact<'a>, args: &Args) -> Result<bool> {
    let sides = [(&args.a, &old), (&args.b, &new)];
    // A file that fails on its own tells its name and the place.
    let blame = |error| {
        let fault = |&(file, side): &(&Input, &Artifact<'_>)| file.blame(|| side.verify()).err();
        sides.iter().find_map(fault).unwrap_or(error)
    };
    let (old, new) = (load(&args.a, &old)?, load(&args.b, &new)?);
    let options = args.compare.options();
    if args.quiet {
        return compare::equal(&*old, &*new, &options).map_err(blame);
    }
    let diff = compare::diff(&*old, &*new, &options).map_err(blame)?;
    match args.json {
        true => console::print(|out| json::write(out, &to_json(&diff)))?,
        false => args.print_text(&diff)?,
    }
    Ok(diff.is_empty())
}

fn load<'a>(file: &Input, artifact: &'a Artifact<'_>) -> Result<Cow<'a, Module>> {
    file.blame(|| artifact.require_instructions())?;
    file.blame(|| artifact.module())
}

pub fn to_json(diff: &Diff<'_>) -> Value {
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
