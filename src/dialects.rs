//! The one place that knows every dialect.

use crate::custom::Description;
use crate::ir::Source;
use crate::semantics::Semantics;
use crate::{Dialect, Error, ErrorKind, Result};

/// The meaning of `source`'s instructions. It reads little of a lazy module.
///
/// A dialect that is neither built in nor described has no names and no symbols.
pub(crate) fn semantics(source: &dyn Source) -> Result<Box<dyn Semantics>> {
    Ok(Box::new(Description::of(source)?))
}

/// Fails for a built-in dialect whose feature is off, where its absence would change a result.
pub(crate) fn require_built(dialect: &Dialect) -> Result<()> {
    let features = [
        (Dialect::SPIRV, cfg!(feature = "spirv")),
        (Dialect::SLANG, cfg!(feature = "slang")),
    ];
    let name = dialect.name();
    if features.contains(&(name, false)) {
        let message = format!("this build lacks the `{name}` feature");
        return Err(Error::new(ErrorKind::Unsupported, message));
    }
    Ok(())
}
