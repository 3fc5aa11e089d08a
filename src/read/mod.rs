//! Reads an `.irm` file by need.

mod chunks;
pub(crate) mod container;
mod equal;
pub(crate) mod input;
mod load;
mod pages;
mod plain;
mod source;

use std::borrow::Cow;
use std::fmt;
use std::path::Path;
use std::sync::OnceLock;

pub use chunks::Chunk;
use container::Container;
use input::Input;
use zerocopy::little_endian::U32;

use crate::format::Codec;
use crate::format::attachments::Entry;
use crate::format::index::NameHash;
use crate::format::section::Section;
use crate::ir::tables::Tables;
use crate::ir::{InstId, LocRun};
use crate::{Limits, Result};

/// A module in an `.irm` file, of which only what is asked for is read.
///
/// Opening reads the header and its page tables. Through [`Source`](crate::Source), each page is
/// read, checked and decoded when it is first touched, and then kept. Threads can share a reader.
///
/// ```
/// use irpack::{Builder, Dialect, Op, Operand, Options, Reader, Source};
///
/// let mut builder = Builder::new(Dialect::new("calc", 1));
/// builder.add(Builder::ROOT, Op(7), None, &[Operand::I64(42)]);
/// let module = builder.finish()?;
/// let bytes = irpack::to_vec(&module, &Options::default())?;
///
/// let reader = Reader::new(&bytes)?;
/// let first = reader.top_level().next().unwrap();
/// assert_eq!(reader.inst(first)?.operand(0), Some(Operand::I64(42)));
/// assert_eq!(reader.load()?, module);
/// # Ok::<(), irpack::Error>(())
/// ```
pub struct Reader<'a> {
    pub(crate) file: Container<'a>,
    insts: Cache<Tables<'a>>,
    raw_locs: Cache<Cow<'a, [U32]>>,
    loc_runs: Cache<Cow<'a, [LocRun]>>,
    attachments: Cache<Cow<'a, [u8]>>,
    directory: Cache<Vec<Entry>>,
}

impl Reader<'static> {
    /// Opens a file. It is read by position, not mapped, so no change to it can crash the reader.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::open_with(path, &Limits::default())
    }

    /// Like [`open`](Self::open), under other limits.
    pub fn open_with(path: impl AsRef<Path>, limits: &Limits) -> Result<Self> {
        let path = path.as_ref();
        let input = Input::open(path, limits);
        let reader = input.and_then(|input| Self::from_input(input, limits));
        Ok(reader.map_err(|error| error.in_file(path))?.named(path))
    }
}

impl<'a> Reader<'a> {
    /// Opens a file's bytes, borrowed or owned. Plain tables are used where they are borrowed from.
    pub fn new(bytes: impl Into<Cow<'a, [u8]>>) -> Result<Self> {
        Self::new_with(bytes, &Limits::default())
    }

    /// Like [`new`](Self::new), under other limits.
    pub fn new_with(bytes: impl Into<Cow<'a, [u8]>>, limits: &Limits) -> Result<Self> {
        Self::from_input(Input::Bytes(bytes.into()), limits)
    }

    pub(crate) fn from_input(input: Input<'a>, limits: &Limits) -> Result<Self> {
        Ok(Self {
            file: Container::open(input, limits)?,
            insts: Cache::new(),
            raw_locs: Cache::new(),
            loc_runs: Cache::new(),
            attachments: Cache::new(),
            directory: Cache::new(),
        })
    }

    /// Makes later errors name `path`.
    pub(crate) fn named(mut self, path: &Path) -> Self {
        self.file.path = Some(path.to_owned());
        self
    }

    /// Decodes with this instruction set, not the machine's best: for irpack's tests and benchmarks.
    #[doc(hidden)]
    pub fn with_level(mut self, level: fearless_simd::Level) -> Self {
        self.file.level = level;
        self
    }

    /// How the tables are stored.
    pub fn codec(&self) -> Codec {
        self.file.header.codec
    }

    /// The major and minor version of the format.
    pub fn format_version(&self) -> [u8; 2] {
        self.file.header.version
    }

    /// The size of the file.
    pub fn file_size(&self) -> u64 {
        self.file.input.len()
    }

    /// The number of instruction pages.
    pub fn pages(&self) -> usize {
        self.file.header[Section::Insts].pages()
    }

    /// The number of instruction pages that lazy reading has decoded so far.
    pub fn pages_read(&self) -> usize {
        self.insts.filled()
    }

    /// The top-level instructions that may declare `name`, or `None` if the file has no index.
    pub(crate) fn candidates(&self, name: &[u8]) -> Result<Option<Vec<InstId>>> {
        let hash = NameHash::of(name);
        match self.file.header[Section::Index].pages() {
            0 => Ok(None),
            pages => self.file.index_page(hash.page(pages), hash).map(Some),
        }
    }
}

impl fmt::Debug for Reader<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Reader")
            .field("path", &self.file.path)
            .field("dialect", &self.file.header.dialect)
            .field("codec", &self.codec())
            .field("instructions", &self.file.header.insts())
            .finish_non_exhaustive()
    }
}

/// The decoded pages of one section. It takes no memory until the first is asked for.
struct Cache<T>(OnceLock<Box<[OnceLock<Box<T>>]>>);

impl<T> Cache<T> {
    fn new() -> Self {
        Self(OnceLock::new())
    }

    /// Page `page` of `pages`. Threads that miss at once each decode it, and none waits.
    #[inline]
    fn get(&self, page: usize, pages: usize, decode: impl FnOnce() -> Result<T>) -> Result<&T> {
        let slot = &self
            .0
            .get_or_init(|| (0..pages).map(|_| OnceLock::new()).collect())[page];
        if let Some(decoded) = slot.get() {
            return Ok(decoded);
        }
        let decoded = Box::new(decode()?);
        Ok(slot.get_or_init(|| decoded))
    }

    fn filled(&self) -> usize {
        let slots = self.0.get().into_iter().flatten();
        slots.filter(|slot| slot.get().is_some()).count()
    }
}
