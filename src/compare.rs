//! Is this the same program, and if not, what changed?
//!
//! ```
//! use irpack::compare::{self, Options};
//! use irpack::custom::Description;
//! use irpack::{Builder, Op, Operand, SymbolKind};
//!
//! let calc = Description::new("calc", 1)
//!     .op(Op(1), "func")
//!     .op(Op(2), "return")
//!     .symbol(Op(1), SymbolKind::Export, 0);
//! let returning = |value| {
//!     let mut builder = calc.builder()?;
//!     let main = builder.add(Builder::ROOT, Op(1), None, &[Operand::Str(b"main")]);
//!     builder.add(main, Op(2), None, &[Operand::I64(value)]);
//!     builder.finish()
//! };
//! let (old, new, options) = (returning(1)?, returning(2)?, Options::default());
//!
//! assert_ne!(compare::hash(&old, &options)?, compare::hash(&new, &options)?);
//! let difference = compare::first_difference(&old, &new, &options)?.unwrap();
//! assert_eq!(difference.to_string(), "main, instruction 0 (return): operand 0 differs");
//! assert_eq!(compare::diff(&old, &new, &options)?.changed[0].name, b"main");
//! # Ok::<(), irpack::Error>(())
//! ```
//!
//! Structural comparison ignores what carries no meaning: the numbering of ids and their bound,
//! how a foreign file was laid out, byte order, the generator word, codec and page cuts. All else
//! counts, including the order of instructions and the attachments. It errs only towards
//! "different": if a module has an operand of unknown kind, its ids count too.
//!
//! `spec/hash.md` defines the hashes, which are the same on every platform.

pub use crate::analysis::compare::{
    Aspect, Change, Diff, Difference, Hash, Hunk, Line, Options, Sign, SymbolHash,
};

use crate::analysis::compare::{self, View, in_new, in_old};
use crate::{Result, Source, dialects};

/// Whether two modules are the same program.
pub fn equal(old: &dyn Source, new: &dyn Source, options: &Options) -> Result<bool> {
    Ok(first_difference(old, new, options)?.is_none())
}

/// A place at which two modules differ, or `None` if they are the same program.
///
/// One edit can shift what many references point at, so a difference in an opcode, a literal or
/// the tree is reported in preference to one in a reference.
pub fn first_difference(
    old: &dyn Source,
    new: &dyn Source,
    options: &Options,
) -> Result<Option<Difference>> {
    let (old, new) = views(old, new, options)?;
    compare::first_difference(&old, &new)
}

/// A hash that two modules share exactly if they are [`equal`].
pub fn hash(source: &dyn Source, options: &Options) -> Result<Hash> {
    compare::module_hash(&view(source, options)?)
}

/// A hash for each symbol, over it and all that it [depends on](crate::extract::dependencies).
///
/// A hash stays the same when unrelated instructions change or move, so that a compiler can reuse
/// what it made of the symbol. Source locations move with unrelated edits, so a compiler will
/// often [ignore](Options::ignore_debug) them.
pub fn symbol_hashes<'a>(source: &'a dyn Source, options: &Options) -> Result<Vec<SymbolHash<'a>>> {
    dialects::require_built(source.dialect())?;
    let semantics = dialects::semantics_of_code(source)?;
    compare::symbol_hashes(&View::new(source, semantics, options)?)
}

/// All that changed from `old` to `new`.
pub fn diff<'a>(old: &'a dyn Source, new: &'a dyn Source, options: &Options) -> Result<Diff<'a>> {
    let (old, new) = views(old, new, options)?;
    compare::between(&old, &new)
}

fn view<'a>(source: &'a dyn Source, options: &Options) -> Result<View<'a>> {
    dialects::require_built(source.dialect())?;
    View::new(source, dialects::semantics(source)?, options)
}

fn views<'a>(
    old: &'a dyn Source,
    new: &'a dyn Source,
    options: &Options,
) -> Result<(View<'a>, View<'a>)> {
    let old = view(old, options).map_err(in_old)?;
    Ok((old, view(new, options).map_err(in_new)?))
}
