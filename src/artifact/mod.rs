//! A module from a file of any format.

mod summary;

use std::borrow::Cow;
use std::io::Read;
use std::path::Path;

pub use summary::Summary;

use crate::ir::{InstId, Module, Source};
use crate::lookup::{self, lookups};
use crate::read::input::{Input, read_all};
use crate::{Format, Limits, Reader, Result, dialects, sniff};

/// A module from an `.irm`, SPIR-V or Slang file, told by its content.
///
/// An `.irm` file is read lazily. The others are imported whole.
///
/// ```
/// use irpack::custom::Description;
/// use irpack::{Artifact, Builder, Op, Operand, Options, SymbolKind};
///
/// let calc = Description::new("calc", 1).symbol(Op(1), SymbolKind::Export, 0);
/// let mut builder = calc.builder()?;
/// builder.add(Builder::ROOT, Op(1), None, &[Operand::Str(b"main")]);
/// builder.add(Builder::ROOT, Op(1), None, &[Operand::Str(b"unused")]);
/// let artifact = Artifact::new(irpack::to_vec(&builder.finish()?, &Options::default())?)?;
///
/// artifact.verify()?;
/// assert_eq!(artifact.summary()?.symbols, 2);
/// assert_eq!(artifact.extract(["main"])?.symbols()?.len(), 1);
/// # Ok::<(), irpack::Error>(())
/// ```
#[derive(Debug)]
pub struct Artifact<'a> {
    format: Format,
    size: u64,
    content: Content<'a>,
}

#[derive(Debug)]
enum Content<'a> {
    Lazy(Reader<'a>),
    Loaded(Module),
}

impl Artifact<'static> {
    /// Opens a file.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::open_with(path, &Limits::default())
    }

    /// Like [`open`](Self::open), under other limits.
    pub fn open_with(path: impl AsRef<Path>, limits: &Limits) -> Result<Self> {
        let path = path.as_ref();
        let input = Input::open(path, limits);
        Self::named(input, path, limits)
    }

    /// Reads a stream to its end. Errors call it `name`.
    pub fn from_stream(stream: impl Read, name: impl AsRef<Path>, limits: &Limits) -> Result<Self> {
        let input = read_all(stream, 0, limits).map(|bytes| Input::Bytes(bytes.into()));
        Self::named(input, name.as_ref(), limits)
    }

    fn named(input: Result<Input<'static>>, path: &Path, limits: &Limits) -> Result<Self> {
        let artifact = input.and_then(|input| Self::from_input(input, limits));
        let mut artifact = artifact.map_err(|error| error.in_file(path))?;
        if let Content::Lazy(reader) = &mut artifact.content {
            reader.file.path = Some(path.to_owned());
        }
        Ok(artifact)
    }
}

impl<'a> Artifact<'a> {
    /// Opens a file's bytes, borrowed or owned.
    pub fn new(bytes: impl Into<Cow<'a, [u8]>>) -> Result<Self> {
        Self::new_with(bytes, &Limits::default())
    }

    /// Like [`new`](Self::new), under other limits.
    pub fn new_with(bytes: impl Into<Cow<'a, [u8]>>, limits: &Limits) -> Result<Self> {
        Self::from_input(Input::Bytes(bytes.into()), limits)
    }

    fn from_input(input: Input<'a>, limits: &Limits) -> Result<Self> {
        let size = input.len();
        let start = input.bytes(0..size.min(sniff::LOOK_AHEAD))?;
        let format = Format::of(&start).filter(|&format| format != Format::Pack);
        let format =
            format.ok_or_else(|| sniff::unexpected(&start, "a SPIR-V, Slang or irpack module"))?;
        let content = match format {
            Format::Irm => Content::Lazy(Reader::from_input(input, limits)?),
            _ => {
                limits.check_input(size)?;
                Content::Loaded(dialects::import(format, &input.bytes(0..size)?, limits)?)
            }
        };
        Ok(Self {
            format,
            size,
            content,
        })
    }

    /// The format of the file.
    pub fn format(&self) -> Format {
        self.format
    }

    /// The size of the file.
    pub fn file_size(&self) -> u64 {
        self.size
    }

    /// The module.
    pub fn source(&self) -> &dyn Source {
        match &self.content {
            Content::Lazy(reader) => reader,
            Content::Loaded(module) => module,
        }
    }

    /// The reader, if the file is an `.irm`.
    pub fn reader(&self) -> Option<&Reader<'a>> {
        match &self.content {
            Content::Lazy(reader) => Some(reader),
            Content::Loaded(_) => None,
        }
    }

    /// The whole module, loaded if it is not yet.
    pub fn module(&self) -> Result<Cow<'_, Module>> {
        match &self.content {
            Content::Lazy(reader) => reader.load().map(Cow::Owned),
            Content::Loaded(module) => Ok(Cow::Borrowed(module)),
        }
    }

    /// Like [`module`](Self::module), and lets go of the file.
    pub fn into_module(self) -> Result<Module> {
        match self.content {
            Content::Lazy(reader) => reader.load(),
            Content::Loaded(module) => Ok(module),
        }
    }

    /// The module as a SPIR-V or Slang file.
    pub fn export(&self) -> Result<Vec<u8>> {
        match &self.content {
            Content::Lazy(reader) => reader.export(),
            Content::Loaded(module) => module.export(),
        }
    }

    /// Fails for a module that is stored without its instructions, and names the version that
    /// wrote it.
    pub fn require_instructions(&self) -> Result<()> {
        dialects::semantics_of_code(self.source()).map(drop)
    }

    /// Reads and checks all of an `.irm` file, and the line table of any module. The rest of a
    /// file of another format was checked when it was opened.
    ///
    /// An [opaque](Summary::opaque_version) module passes, though its instructions cannot be checked.
    pub fn verify(&self) -> Result<()> {
        if let Some(reader) = self.reader() {
            reader.verify()?;
        }
        let lines = dialects::check_lines(self.source());
        #[cfg(feature = "slang")]
        if lines.is_err() && self.format == Format::Slang {
            crate::slang::check_lines_of_file(&self.export()?)?;
        }
        lines
    }

    /// Every top-level instruction that has one of the `names`, in the module's order.
    ///
    /// # Errors
    ///
    /// [`NotFound`](crate::ErrorKind::NotFound) for a name that none has. The message offers
    /// names that start like it.
    pub fn find_all(&self, names: impl IntoIterator<Item: AsRef<[u8]>>) -> Result<Vec<InstId>> {
        self.require_instructions()?;
        let mut insts = Vec::new();
        for name in names {
            let found = self.find(&name)?;
            if found.is_empty() {
                return Err(lookup::not_found(name.as_ref(), &self.symbols()?));
            }
            insts.extend(found.iter().map(|definition| definition.inst().id()));
        }
        insts.sort_unstable();
        insts.dedup();
        Ok(insts)
    }

    /// A module of every symbol with one of the `names`, and all that these need. Of an `.irm`
    /// file, little else is read.
    ///
    /// A part of a SPIR-V module can be exported. A part of a Slang module cannot, as it has no AST.
    ///
    /// # Errors
    ///
    /// Those of [`find_all`](Self::find_all), and [`Unsupported`](crate::ErrorKind::Unsupported) if
    /// an operand of unknown meaning hides what a symbol needs.
    pub fn extract(&self, names: impl IntoIterator<Item: AsRef<[u8]>>) -> Result<Module> {
        let (source, wanted) = (self.source(), self.find_all(names)?);
        match source.dialect().name() {
            #[cfg(feature = "spirv")]
            crate::Dialect::SPIRV => crate::spirv::trim::extract(source, &wanted),
            _ => crate::extract::closure(source, &wanted),
        }
    }
}

lookups!(
    Artifact<'_>,
    |artifact| artifact.source(),
    |name| match artifact.reader() {
        Some(reader) => reader.candidates(name)?,
        None => None,
    }
);
