//! Removes debug information from a module of any dialect.

use crate::ir::{Module, Role, Source};
#[cfg(feature = "spirv")]
use crate::spirv::trim;
use crate::{Result, dialects};

/// How [`Module::strip`] works.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct StripOptions {
    /// Numbers SPIR-V's ids anew, without gaps. Other dialects never have any.
    pub renumber: bool,
}

impl Module {
    /// The module without its debug information.
    ///
    /// SPIR-V loses its debug and non-semantic data, and Slang its debug instructions, source text
    /// and paths. A user's own dialect loses its source locations and debug attachments.
    ///
    /// # Errors
    ///
    /// [`Unsupported`](crate::ErrorKind::Unsupported) where that cannot be done safely.
    pub fn strip(mut self, options: &StripOptions) -> Result<Self> {
        dialects::require_built(self.dialect())?;
        match (self.dialect().name(), options.renumber) {
            #[cfg(feature = "spirv")]
            (crate::Dialect::SPIRV, false) => trim::strip(&self, trim::Ids::Keep),
            #[cfg(feature = "spirv")]
            (crate::Dialect::SPIRV, true) => trim::strip(&self, trim::Ids::Renumber),
            #[cfg(feature = "slang")]
            (crate::Dialect::SLANG, _) => crate::slang::strip(&self),
            _ => {
                self.clear_locs();
                self.attachments.retain(|_, (role, _)| *role != Role::Debug);
                Ok(self)
            }
        }
    }
}
