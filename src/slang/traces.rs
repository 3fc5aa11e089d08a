//! Finds a source path under another spelling.
//!
//! The container records a path as the compiler resolved it, and the AST as the source wrote it:
//! absolute or relative, with or without its extension.

use memchr::memmem;

/// Shorter text turns up in binary data by chance.
const MIN_TRACE: usize = 4;

/// A module name is followed no further than this from a match.
const MAX_NAME: usize = 256;

/// Whether `bytes` hold `text` or, if that is a path, another path to the same file.
pub(super) fn remain(bytes: &[u8], text: &[u8]) -> bool {
    let holds = |trace: &[u8]| trace.len() >= MIN_TRACE && memmem::find(bytes, trace).is_some();
    if holds(text) {
        return true;
    }
    if text.contains(&b'\n') {
        return false;
    }
    let mut segments = text.rsplit(|byte| b"/\\".contains(byte));
    let file = segments.next().unwrap_or_default();
    let dot = memchr::memrchr(b'.', file);
    if dot.is_some() && (holds(file) || holds(&mangled(file))) {
        return true;
    }
    let stem = &file[..dot.unwrap_or(file.len())];
    let folder = segments.next().filter(|name| !name.ends_with(b"."));
    [b"/", b"\\"].into_iter().any(|separator| {
        let tail = [folder.unwrap_or_default(), separator, stem].concat();
        tail.len() >= MIN_TRACE
            && memmem::find_iter(bytes, &tail).any(|at| !is_in_module_name(bytes, at))
    })
}

/// `name` as a link name has it, if it is no identifier.
fn mangled(name: &[u8]) -> Vec<u8> {
    let escape = |&byte: &u8| match byte {
        b'_' => b"_u".to_vec(),
        _ if byte.is_ascii_alphanumeric() => vec![byte],
        _ => format!("_{byte:X}x").into_bytes(),
    };
    name.iter().flat_map(escape).collect()
}

/// Whether `at` is in a whole string such as `a/b`, which is how `import a.b;` names its module.
fn is_in_module_name(bytes: &[u8], at: usize) -> bool {
    let in_name = |byte: &&u8| byte.is_ascii_alphanumeric() || b"_/".contains(byte);
    let (before, after) = bytes.split_at(at);
    let start = at
        - before
            .iter()
            .rev()
            .take(MAX_NAME)
            .take_while(in_name)
            .count();
    let end = at + after.iter().take(MAX_NAME).take_while(in_name).count();
    // The length of a string may be one byte, which may look like a letter.
    (start..=at.min(start + 1)).any(|start| {
        let (front, name) = (&bytes[..start], &bytes[start..end]);
        let is_relative = name.first().is_some_and(|&first| first != b'/');
        is_relative && (ends_with_length(front, name.len()) || has_link_name(name, &bytes[end..]))
    })
}

/// Whether `front` ends as it does before a whole string of `len` bytes: in a word with that
/// length, or in a tag and a byte with it.
fn ends_with_length(front: &[u8], len: usize) -> bool {
    front.ends_with(&(len as u32).to_le_bytes())
        || matches!(front, [.., ..b' ', last] if usize::from(*last) == len)
}

/// Whether `rest` makes `name` the module in `module!link name`, an import up to Slang 2025.6.
fn has_link_name(name: &[u8], rest: &[u8]) -> bool {
    let name = mangled(name);
    let counted = [format!("R{}", name.len()).as_bytes(), &name].concat();
    let link = rest.strip_prefix(b"!_S").unwrap_or_default();
    // Letters for the kind of symbol may come first.
    memmem::find(&link[..link.len().min(counted.len() + 4)], &counted).is_some()
}
