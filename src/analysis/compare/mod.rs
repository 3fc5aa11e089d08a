//! Structural equality, hashes and diffs, each over a [`View`] of a module.

mod diff;
mod equal;
mod graph;
mod hash;
mod symbol_hash;
mod twins;
mod view;

pub use diff::{Change, Diff, Hunk, Line, Sign};
pub use equal::{Aspect, Difference};
pub use hash::Hash;
pub use symbol_hash::SymbolHash;

pub(crate) use diff::between;
pub(crate) use equal::first_difference;
pub(crate) use hash::module as module_hash;
pub(crate) use symbol_hash::all as symbol_hashes;
pub(crate) use view::View;

use crate::Error;

/// What a comparison counts. By default, all that has meaning.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// Leaves out source locations, debug attachments, and the dialect's debug instructions (such
    /// as names) along with the literals that no other instruction uses.
    pub ignore_debug: bool,
}

impl Options {
    /// The options that count all that has meaning.
    pub const DEFAULT: Self = Self {
        ignore_debug: false,
    };
    /// The options that leave out debug information.
    pub const IGNORE_DEBUG: Self = Self { ignore_debug: true };
}

pub(crate) fn in_old(error: Error) -> Error {
    error.context("the old module")
}

pub(crate) fn in_new(error: Error) -> Error {
    error.context("the new module")
}
