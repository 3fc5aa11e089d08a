//! The text of a module whose dialect has none of its own, and what diffs share with it.

mod generic;
mod walk;

pub(crate) use generic::Generic;
#[cfg(feature = "compare")]
pub(crate) use generic::{Brief, OpName};
pub(crate) use walk::Preorder;

/// Appends the indentation for `depth`. Past a limit the depth is a number, so that the text of a
/// deep tree is not quadratic.
pub(crate) fn indent(depth: usize, text: &mut String) {
    const MAX_DEPTH: usize = 24;

    text.extend(std::iter::repeat_n("  ", depth.min(MAX_DEPTH)));
    if depth > MAX_DEPTH {
        text.extend(["[", itoa::Buffer::new().format(depth), "] "]);
    }
}
