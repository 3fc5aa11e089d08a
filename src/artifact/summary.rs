//! Counts what a module holds.

use super::Artifact;
use crate::Result;
use crate::ir::{Attachment, Dialect};

/// The counts of a module.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Summary<'a> {
    /// The instructions, as the dialect counts them: the root is among them, except in SPIR-V,
    /// where it is the header. An opaque module has none.
    pub instructions: usize,
    /// The root's children.
    pub top_level: usize,
    /// The symbols.
    pub symbols: usize,
    /// The attachments, sorted by name.
    pub attachments: Vec<Attachment<'a>>,
    /// The version of Slang that wrote the module, if it is kept whole as its layout is unknown.
    pub opaque_version: Option<String>,
}

impl Artifact<'_> {
    /// Counts what the module holds.
    pub fn summary(&self) -> Result<Summary<'_>> {
        let source = self.source();
        #[cfg(feature = "slang")]
        let opaque_version = crate::slang::opaque_version(source)?;
        #[cfg(not(feature = "slang"))]
        let opaque_version = None;
        let is_opaque = opaque_version.is_some();
        let uncounted = is_opaque || source.dialect().name() == Dialect::SPIRV;
        let symbols = match is_opaque {
            true => 0,
            false => self.symbols()?.len(),
        };
        Ok(Summary {
            instructions: source.ids().len() - usize::from(uncounted),
            top_level: source.top_level().len(),
            symbols,
            attachments: source.attachments()?,
            opaque_version,
        })
    }
}
