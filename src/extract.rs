//! Cuts instructions out of a module, with everything that they need.
//!
//! ```
//! use irpack::{Builder, Dialect, Op, Source};
//!
//! let mut builder = Builder::new(Dialect::new("calc", 1));
//! let callee = builder.add(Builder::ROOT, Op(1), None, &[]);
//! let _unused = builder.add(Builder::ROOT, Op(1), None, &[]);
//! let caller = builder.add(Builder::ROOT, Op(1), None, &[]);
//! builder.add(caller, Op(2), None, &[callee.into()]);
//! let (module, ids) = builder.finish_numbered()?;
//!
//! let part = irpack::extract::closure(&module, &[ids[caller]])?;
//! assert_eq!(part.top_level().len(), 2);
//! # Ok::<(), irpack::Error>(())
//! ```

use crate::analysis::closure::Closure;
use crate::{InstId, Module, Result, Source, dialects};

/// The top-level instructions that [`closure`] would keep, in the module's order.
pub fn dependencies(source: &dyn Source, wanted: &[InstId]) -> Result<Vec<InstId>> {
    let semantics = dialects::semantics_of_code(source)?;
    Ok(Closure::of(source, &*semantics, wanted)?
        .members()
        .collect())
}

/// A module of the `wanted` instructions and all that they refer to, transitively.
///
/// A top-level instruction comes whole or not at all, and keeps its place in the order. In SPIR-V,
/// what describes a kept instruction comes too (names, decorations, entry points, execution
/// modes), as do all capabilities, extensions and the memory model. A lazy module is read only
/// where these lie.
///
/// Locations, original ids, debug attachments and the [description](crate::custom) of a dialect
/// are kept. Other attachments, such as Slang's AST, would describe code that is gone.
///
/// # Errors
///
/// Fails with [`Unsupported`](crate::ErrorKind::Unsupported) if a kept instruction has an
/// [`Operand::Word`](crate::Operand::Word), which may refer to anything.
pub fn closure(source: &dyn Source, wanted: &[InstId]) -> Result<Module> {
    let semantics = dialects::semantics_of_code(source)?;
    let closure = Closure::of(source, &*semantics, wanted)?;
    closure.to_module(&*semantics)
}
