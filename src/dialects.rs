//! The one place that knows every dialect.

use crate::Result;
use crate::custom::Description;
use crate::ir::Source;
use crate::semantics::Semantics;

/// The meaning of `source`'s instructions. It reads little of a lazy module.
///
/// A dialect that is neither built in nor described has no names and no symbols.
pub(crate) fn semantics(source: &dyn Source) -> Result<Box<dyn Semantics>> {
    Ok(Box::new(Description::of(source)?))
}
