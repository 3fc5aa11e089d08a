//! Whole jobs on a module of any dialect, as the `irpack` command does them.
//!
//! ```
//! use irpack::custom::Description;
//! use irpack::{Artifact, Builder, Op, Operand, Options, SymbolKind, tools};
//!
//! let calc = Description::new("calc", 1).symbol(Op(1), SymbolKind::Export, 0);
//! let mut builder = calc.builder()?;
//! builder.add(Builder::ROOT, Op(1), None, &[Operand::Str(b"main")]);
//! builder.add(Builder::ROOT, Op(1), None, &[Operand::Str(b"unused")]);
//! let artifact = Artifact::new(irpack::to_vec(&builder.finish()?, &Options::default())?)?;
//!
//! tools::verify(&artifact)?;
//! assert_eq!(tools::Summary::of(&artifact)?.symbols, 2);
//! assert_eq!(tools::extract(&artifact, ["main"])?.symbols()?.len(), 1);
//! # Ok::<(), irpack::Error>(())
//! ```

use crate::ir::{Attachment, Dialect, InstId, Module, Role, Source};
#[cfg(feature = "spirv")]
use crate::spirv::trim;
use crate::{Artifact, Error, ErrorKind, Escaped, Result, Symbol, dialects};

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

impl<'a> Summary<'a> {
    /// Counts what `artifact` holds.
    pub fn of(artifact: &'a Artifact<'_>) -> Result<Self> {
        let source = artifact.source();
        #[cfg(feature = "slang")]
        let opaque_version = crate::slang::opaque_version(source)?;
        #[cfg(not(feature = "slang"))]
        let opaque_version = None;
        let is_opaque = opaque_version.is_some();
        let uncounted = is_opaque || source.dialect().name() == Dialect::SPIRV;
        let symbols = match is_opaque {
            true => 0,
            false => artifact.symbols()?.len(),
        };
        Ok(Self {
            instructions: source.ids().len() - usize::from(uncounted),
            top_level: source.top_level().len(),
            symbols,
            attachments: source.attachments()?,
            opaque_version,
        })
    }
}

/// Fails for a module that is stored without its instructions, and names the version that wrote it.
pub fn require_instructions(source: &dyn Source) -> Result<()> {
    dialects::semantics_of_code(source).map(drop)
}

/// Reads and checks all of an `.irm` file, and the line table of any module. The rest of a file of
/// another format was checked when it was opened.
///
/// An [opaque](Summary::opaque_version) module passes, though its instructions cannot be checked.
pub fn verify(artifact: &Artifact<'_>) -> Result<()> {
    if let Some(reader) = artifact.reader() {
        reader.verify()?;
    }
    let source = artifact.source();
    let lines = dialects::semantics(source)?.lines(source);
    #[cfg(feature = "slang")]
    if lines.is_err() && artifact.format() == crate::Format::Slang {
        crate::slang::check_lines_of_file(&artifact.export()?)?;
    }
    lines.map(drop)
}

/// Every symbol, with the number of its instructions: the named one and its descendants.
pub fn list<'a>(artifact: &'a Artifact<'_>) -> Result<Vec<(Symbol<'a>, usize)>> {
    let source = artifact.source();
    require_instructions(source)?;
    let counted = |symbol: Symbol<'a>| Ok((symbol, 1 + source.body(symbol.inst)?.len()));
    artifact.symbols()?.into_iter().map(counted).collect()
}

/// Every top-level instruction that has one of the `names`, in the module's order. Fails with
/// [`ErrorKind::NotFound`] for a name that none has.
pub fn find_all(
    artifact: &Artifact<'_>,
    names: impl IntoIterator<Item = impl AsRef<[u8]>>,
) -> Result<Vec<InstId>> {
    require_instructions(artifact.source())?;
    let mut insts = Vec::new();
    for name in names {
        let found = artifact.find(&name)?;
        if found.is_empty() {
            let message = format!("no symbol is named '{}'", Escaped(name.as_ref()));
            return Err(Error::new(ErrorKind::NotFound, message));
        }
        insts.extend(found.iter().map(|definition| definition.inst().id()));
    }
    insts.sort_unstable();
    insts.dedup();
    Ok(insts)
}

/// How [`strip`] works.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct StripOptions {
    /// Numbers SPIR-V's ids anew, without gaps. Other dialects never have any.
    pub renumber: bool,
}

/// The module without its debug information.
///
/// SPIR-V loses its debug and non-semantic data, and Slang its debug instructions, source text and
/// paths; either fails where that cannot be done safely. A user's own dialect loses its source
/// locations and debug attachments.
pub fn strip(mut module: Module, options: &StripOptions) -> Result<Module> {
    dialects::require_built(module.dialect())?;
    match (module.dialect().name(), options.renumber) {
        #[cfg(feature = "spirv")]
        (Dialect::SPIRV, false) => trim::strip(&module, trim::Ids::Keep),
        #[cfg(feature = "spirv")]
        (Dialect::SPIRV, true) => trim::strip(&module, trim::Ids::Renumber),
        #[cfg(feature = "slang")]
        (Dialect::SLANG, _) => crate::slang::strip(&module),
        _ => {
            module.clear_locs();
            let attachments = &mut module.attachments;
            attachments.retain(|_, (role, _)| *role != Role::Debug);
            Ok(module)
        }
    }
}

/// A module of every symbol with one of the `names`, and all that these need. Of an `.irm` file,
/// little else is read.
///
/// A part of a SPIR-V module can be exported. A part of a Slang module cannot, as it has no AST.
pub fn extract(
    artifact: &Artifact<'_>,
    names: impl IntoIterator<Item = impl AsRef<[u8]>>,
) -> Result<Module> {
    let (source, wanted) = (artifact.source(), find_all(artifact, names)?);
    match source.dialect().name() {
        #[cfg(feature = "spirv")]
        Dialect::SPIRV => trim::extract(source, &wanted),
        _ => crate::extract::closure(source, &wanted),
    }
}
