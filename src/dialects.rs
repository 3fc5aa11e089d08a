//! Picks the dialect of a module or a file, among those of this build.

use crate::codec::hints::Hints;
use crate::custom::Description;
use crate::ir::Source;
use crate::semantics::Semantics;
#[cfg(feature = "slang")]
use crate::slang::{self, semantics::Slang};
use crate::{Dialect, Error, ErrorKind, Format, Limits, Module, Result};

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
    match features.contains(&(name, false)) {
        true => Err(not_built(name)),
        false => Ok(()),
    }
}

/// Fails if the table that resolves the locations of `source` is damaged.
pub(crate) fn check_lines(source: &dyn Source) -> Result<()> {
    semantics(source)?.lines(source).map(drop)
}

/// Imports a SPIR-V or Slang file.
#[cfg_attr(
    not(any(feature = "spirv", feature = "slang")),
    expect(unused_variables, reason = "there is no importer")
)]
pub(crate) fn import(format: Format, bytes: &[u8], limits: &Limits) -> Result<Module> {
    match format {
        #[cfg(feature = "spirv")]
        Format::Spirv => crate::spirv::import_with(bytes, limits),
        #[cfg(feature = "slang")]
        Format::Slang => slang::import_with(bytes, limits),
        _ if format == Format::Spirv => Err(not_built(Dialect::SPIRV)),
        _ => Err(not_built(Dialect::SLANG)),
    }
}

/// The module as a file of its dialect's own format.
pub(crate) fn export(module: &Module) -> Result<Vec<u8>> {
    match module.dialect().name() {
        #[cfg(feature = "spirv")]
        Dialect::SPIRV => crate::spirv::export(module),
        #[cfg(feature = "slang")]
        Dialect::SLANG => slang::export(module),
        _ => {
            require_built(module.dialect())?;
            let message = format!("a module of {} has no format but .irm", module.dialect());
            Err(Error::new(ErrorKind::Unsupported, message))
        }
    }
}

/// How the modules of `dialect` are best coded.
pub(crate) fn hints(dialect: &Dialect) -> &'static Hints {
    match dialect.name() {
        #[cfg(feature = "spirv")]
        Dialect::SPIRV => &crate::spirv::hints::HINTS,
        _ => &Hints::NEUTRAL,
    }
}

/// A built-in dialect has the name of its feature.
fn not_built(name: &str) -> Error {
    let message = format!("the dialect {name} needs irpack's `{name}` feature");
    Error::new(ErrorKind::Unsupported, message)
}
