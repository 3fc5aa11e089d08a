//! Shows bytes from a file without letting them steer a terminal.

use std::fmt;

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
        // Most text is plain, which is quick to tell without an early exit.
        let is_plain = |all, byte: &u8| all & matches!(byte, b' '..=b'~');
        if self.0.iter().fold(true, is_plain)
            && let Ok(text) = str::from_utf8(self.0)
        {
            return f.write_str(text);
        }
        for chunk in self.0.utf8_chunks() {
            let mut rest = chunk.valid();
            while let Some((at, c)) = rest.char_indices().find(|&(_, c)| steers(c)) {
                f.write_str(&rest[..at])?;
                c.escape_default().fmt(f)?;
                rest = &rest[at + c.len_utf8()..];
            }
            f.write_str(rest)?;
            chunk.invalid().escape_ascii().fmt(f)?;
        }
        Ok(())
    }
}

/// Whether `c` changes how the text around it is shown.
pub(crate) fn steers(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}
