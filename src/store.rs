//! Writes modules with the help of their dialect, and gives foreign files back.

use std::collections::HashMap;
use std::io::Write;

use crate::format::index::NameHash;
use crate::ir::{InstId, Module, Source};
use crate::write::{self, File, Options};
use crate::{Artifact, Reader, Result, Symbol, dialects};

/// Writes `module` as an `.irm` file, and tells its size.
///
/// It writes a few large pieces and their frames, so a file needs no buffer.
pub fn write(module: &Module, out: impl Write, options: &Options) -> Result<u64> {
    let file = lay_out(module, options)?;
    file.write_to(out)?;
    Ok(file.len() as u64)
}

/// The bytes of `module` as an `.irm` file.
pub fn to_vec(module: &Module, options: &Options) -> Result<Vec<u8>> {
    lay_out(module, options)?.to_vec()
}

/// Turns a SPIR-V, Slang or `.irm` file into an `.irm` file.
pub fn encode(file: &[u8], options: &Options) -> Result<Vec<u8>> {
    to_vec(&Artifact::new(file)?.into_module()?, options)
}

/// Turns an `.irm` file back into the SPIR-V or Slang file that it was made from.
pub fn decode(irm: &[u8]) -> Result<Vec<u8>> {
    Reader::new(irm)?.export()
}

pub(crate) fn lay_out<'m>(module: &'m Module, options: &Options) -> Result<File<'m>> {
    write::lay_out(module, options, dialects::hints(module.dialect()), || {
        index_entries(module)
    })
}

/// The hash of each symbol's name with the instruction that declares it, by instruction.
pub(crate) fn index_entries(source: &dyn Source) -> Result<Vec<(NameHash, InstId)>> {
    let semantics = dialects::semantics(source)?;
    let (mut entries, mut symbols) = (Vec::new(), Vec::new());
    // Any number of symbols can share one name of any length.
    const LONG_NAME: usize = 1024;
    let mut long_names = HashMap::new();
    for anchor in source.top_level() {
        semantics.symbols_at(source, anchor, &mut symbols)?;
        for Symbol { name, .. } in symbols.drain(..) {
            let hash = match name.len() {
                ..LONG_NAME => NameHash::of(name),
                len => *long_names
                    .entry((name.as_ptr(), len))
                    .or_insert_with(|| NameHash::of(name)),
            };
            entries.push((hash, anchor));
        }
    }
    Ok(entries)
}

impl Module {
    /// The module as a file of its dialect's own format: SPIR-V or Slang.
    pub fn export(&self) -> Result<Vec<u8>> {
        dialects::export(self)
    }
}

impl Reader<'_> {
    /// The SPIR-V or Slang file that the module was made from.
    pub fn export(&self) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.export_into(&mut bytes)?;
        Ok(bytes)
    }

    /// Like [`export`](Self::export), in place of what `bytes` held. Reusing one buffer saves time
    /// over many modules. After an error it is empty.
    pub fn export_into(&self, bytes: &mut Vec<u8>) -> Result<()> {
        let mut export = || {
            #[cfg(feature = "spirv")]
            if crate::spirv::pages::export(&self.file, bytes)? {
                return Ok(());
            }
            *bytes = self
                .load()?
                .export()
                .map_err(|error| self.file.name(error))?;
            Ok(())
        };
        export().inspect_err(|_| bytes.clear())
    }

    /// Reads and checks all of the file, and that its symbol index finds every symbol.
    pub fn verify(&self) -> Result<Module> {
        let module = self.load()?;
        let entries = index_entries(&module).map_err(|error| self.file.name(error))?;
        self.file.check_index(&entries)?;
        Ok(module)
    }
}
