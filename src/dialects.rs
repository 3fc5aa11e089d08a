//! The one place that knows every dialect.

use crate::custom::Description;
use crate::ir::Source;
use crate::semantics::Semantics;
#[cfg(feature = "slang")]
use crate::slang::{self, semantics::Slang};
use crate::{Dialect, Error, ErrorKind, Result};

/// The meaning of `source`'s instructions. It reads little of a lazy module.
///
/// A dialect that is neither built in nor described has no names and no symbols.
pub(crate) fn semantics(source: &dyn Source) -> Result<Box<dyn Semantics>> {
    Ok(match source.dialect().name() {
        #[cfg(feature = "spirv")]
        Dialect::SPIRV => Box::new(crate::spirv::semantics::Spirv),
        #[cfg(feature = "slang")]
        Dialect::SLANG => Box::new(Slang(slang::Opcodes::of(source.dialect()))),
        _ => Box::new(Description::of(source)?),
    })
}

/// Like [`semantics`], but fails for a module that is stored without its instructions.
pub(crate) fn semantics_of_code(source: &dyn Source) -> Result<Box<dyn Semantics>> {
    #[cfg(feature = "slang")]
    if source.dialect().name() == Dialect::SLANG {
        slang::require_instructions(source)?;
    }
    semantics(source)
}

/// The meaning of table IR that `release` wrote. This reads every instruction.
#[cfg(feature = "slang")]
pub(crate) fn of_release(
    source: &dyn Source,
    release: slang::Release,
) -> Result<Box<dyn Semantics>> {
    let opcodes = slang::Opcodes::of_release(source, release)?;
    Ok(Box::new(Slang(Some(opcodes))))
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
