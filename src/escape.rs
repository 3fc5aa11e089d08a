//! Shows bytes from a file without letting them steer a terminal.

use std::fmt::{self, Write};

/// Displays bytes as text, with control characters, text-direction overrides and bytes that are
/// not UTF-8 written as escapes.
///
/// ```
/// assert_eq!(irpack::Escaped(b"caf\xc3\xa9\x1b[0m\xff").to_string(), r"café\u{1b}[0m\xff");
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Escaped<'a>(pub &'a [u8]);

impl fmt::Display for Escaped<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for chunk in self.0.utf8_chunks() {
            for c in chunk.valid().chars() {
                if steers(c) {
                    c.escape_default().fmt(f)?;
                } else {
                    f.write_char(c)?;
                }
            }
            chunk.invalid().escape_ascii().fmt(f)?;
        }
        Ok(())
    }
}

/// Whether `c` changes how the text around it is shown.
pub(crate) fn steers(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}
