//! JSON that is as safe for a terminal as the rest of the output.

use std::borrow::Cow;
use std::io::{self, Write};

use irpack::{Escaped, Result};
use serde_json::Value;

/// Bytes as the content of a JSON string. What is not UTF-8 is written as in the text output.
pub fn text(bytes: &[u8]) -> Cow<'_, str> {
    str::from_utf8(bytes).map_or_else(|_| Escaped(bytes).to_string().into(), Cow::from)
}

/// Writes a value, indented, and a line break.
pub fn write(out: &mut dyn Write, value: &Value) -> Result<()> {
    write_escaped(out, &format!("{value:#}\n"))?;
    Ok(())
}

/// Writes an array with a line for each item, and holds only one of them at a time.
pub fn write_array(out: &mut dyn Write, items: impl Iterator<Item = Value>) -> Result<()> {
    let mut separator = "\n  ";
    write!(out, "[")?;
    for item in items {
        write_escaped(out, &format!("{separator}{item}"))?;
        separator = ",\n  ";
    }
    Ok(writeln!(out, "\n]")?)
}

/// JSON allows DEL, the C1 controls and text-direction overrides in a string. This escapes them.
fn write_escaped(out: &mut dyn Write, json: &str) -> io::Result<()> {
    let mut written = 0;
    for (at, found) in json.match_indices(|c| c > '~') {
        if Escaped(found.as_bytes()).to_string() != found {
            out.write_all(&json.as_bytes()[written..at])?;
            for unit in found.encode_utf16() {
                write!(out, "\\u{unit:04x}")?;
            }
            written = at + found.len();
        }
    }
    out.write_all(&json.as_bytes()[written..])
}
