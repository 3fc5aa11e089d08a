//! What `irpack diff` says of two packs.

use irpack::pack::{self, Entry, Pack};
use irpack::{Escaped, Result, compare, slang};
use serde_json::{Value, json};

use super::{Args, module};
use crate::{console, json, threads};

/// An entry that differs.
struct Changed {
    entry: Entry,
    /// What changed in a module, as text or as JSON.
    text: String,
    json: Value,
}

/// Prints the differences, and tells whether there are none. Modules count as programs, and other
/// files by their bytes.
pub fn print(old: &Pack<'_>, new: &Pack<'_>, args: &Args) -> Result<bool> {
    threads::start_pool();
    let diff = pack::diff(old, new)?;
    let mut same = diff.removed.is_empty() && diff.added.is_empty();
    let mut changed = Vec::new();
    for entries in diff.changed {
        if args.quiet && !same {
            break;
        }
        changed.extend(compare_entries([old, new], entries, args)?);
        same &= changed.is_empty();
    }
    if args.quiet {
        return Ok(same);
    }

    if args.json {
        let named = |entry: &Entry| json!({"name": json::text(entry.name())});
        let changed = changed
            .into_iter()
            .map(|it| json!({"name": json::text(it.entry.name()), "diff": it.json}));
        let object = json!({
            "equal": same,
            "removed": diff.removed.iter().map(named).collect::<Value>(),
            "added": diff.added.iter().map(named).collect::<Value>(),
            "changed": changed.collect::<Value>(),
        });
        console::print(|out| json::write(out, &object))?;
    } else {
        let line = |verb, entry: &Entry| format!("entry {verb}: {}\n", Escaped(entry.name()));
        let removed = diff.removed.iter().map(|entry| line("removed", entry));
        let added = diff.added.iter().map(|entry| line("added", entry));
        let changed = changed
            .iter()
            .map(|it| line("changed", &it.entry) + &it.text);
        args.print_text(removed.chain(added).chain(changed).collect::<String>())?;
    }
    Ok(same)
}

/// `None` if the entries, whose bytes differ, are the same program.
fn compare_entries(
    [old_pack, new_pack]: [&Pack<'_>; 2],
    [old, new]: [Entry; 2],
    args: &Args,
) -> Result<Option<Changed>> {
    let comparable = old.kind().is_module() && old.kind() == new.kind();
    let same_mode = old.is_executable() == new.is_executable();
    let mut changed = Changed {
        entry: new,
        text: String::new(),
        json: Value::Null,
    };
    if comparable {
        let old_module = old_pack.module(old.name())?.load()?;
        let new_module = new_pack.module(old.name())?.load()?;
        let readable = |module| matches!(slang::opaque_version(module), Ok(None));
        if readable(&old_module) && readable(&new_module) {
            let diff = compare::diff(&old_module, &new_module, &args.compare.options())
                .map_err(|error| error.context(format_args!("entry '{}'", Escaped(old.name()))))?;
            if diff.is_empty() && same_mode {
                return Ok(None);
            }
            match args.json {
                true => changed.json = module::to_json(&diff),
                false => changed.text = diff.to_string(),
            }
        }
    }
    Ok(Some(changed))
}
