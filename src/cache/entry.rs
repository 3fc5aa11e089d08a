//! A module that came out of the cache.

use std::fs::File;
use std::sync::{Arc, Once};

use super::Event;
use super::frame::Frame;
use super::local::Local;
use crate::ir::{Attachment, Dialect, Inst, InstId, InstRange, Loc, Module, RawLoc, Source};
use crate::lookup::lookups;
use crate::read::input::Input;
use crate::{ErrorKind, Limits, Reader, Result};

/// Where an [`Entry`] came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Origin {
    /// It was a hit on the local disk.
    Local,
    /// It was a hit in the remote store.
    Remote,
    /// It was a miss, and has just been built.
    Built,
}

/// A cached module, decoded by need through [`Source`]. It stays valid if the cache then evicts
/// or replaces it.
///
/// An entry of up to 256 KiB has been checked whole. A larger one is read page by page: if a page
/// turns out damaged, that read gives an error and the entry leaves the cache.
#[derive(Debug)]
pub struct Entry {
    frame: Frame,
    reader: Reader<'static>,
    origin: Origin,
    /// The tier that holds the entry, if parts of it are still unchecked.
    home: Option<Arc<Local>>,
    examined: Once,
}

impl Entry {
    pub(super) fn new(frame: Frame, irm: Vec<u8>, origin: Origin, limits: &Limits) -> Result<Self> {
        Ok(Self {
            frame,
            reader: Reader::new_with(irm, limits)?,
            origin,
            home: None,
            examined: Once::new(),
        })
    }

    pub(super) fn lazy(frame: Frame, file: File, home: Arc<Local>) -> Result<Self> {
        let input = Input::File(file, Frame::SIZE as u64..frame.entry_size());
        Ok(Self {
            frame,
            reader: Reader::from_input(input, &home.limits)?,
            origin: Origin::Local,
            home: Some(home),
            examined: Once::new(),
        })
    }

    /// Where it came from.
    pub fn origin(&self) -> Origin {
        self.origin
    }

    /// Loads and validates the whole module.
    pub fn load(&self) -> Result<Module> {
        self.watch(self.reader.load())
    }

    /// The module as a SPIR-V or Slang file.
    pub fn export(&self) -> Result<Vec<u8>> {
        self.watch(self.reader.export())
    }

    /// The module as an `.irm` file.
    pub fn to_irm(&self) -> Result<Vec<u8>> {
        self.watch(self.checked_irm())
    }

    /// The bytes that [`put_file`](super::Cache::put_file) was given. For a module that was put
    /// as such, they are an `.irm` file.
    pub fn original(&self) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.original_into(&mut bytes).map(|()| bytes)
    }

    pub(super) fn original_into(&self, bytes: &mut Vec<u8>) -> Result<()> {
        if self.frame.is_foreign() {
            return self.watch(self.reader.export_into(bytes));
        }
        *bytes = self.to_irm()?;
        Ok(())
    }

    /// The number of instruction pages.
    pub fn pages(&self) -> usize {
        self.reader.pages()
    }

    /// The number of instruction pages that lazy reading has decoded so far.
    pub fn pages_read(&self) -> usize {
        self.reader.pages_read()
    }

    fn checked_irm(&self) -> Result<Vec<u8>> {
        let irm = self.reader.file.input.bytes(0..self.reader.file_size())?;
        self.frame.check_rest(&irm)?;
        Ok(irm.into_owned())
    }

    /// Passes a result on. If its error is due to the entry's file, no later lookup finds that.
    #[inline]
    fn watch<T>(&self, result: Result<T>) -> Result<T> {
        result.inspect_err(|error| self.examine(error.kind()))
    }

    #[cold]
    fn examine(&self, kind: ErrorKind) {
        if let Some(home) = &self.home
            && matches!(
                kind,
                ErrorKind::Checksum | ErrorKind::Malformed | ErrorKind::Io
            )
        {
            self.examined.call_once(|| {
                if self.checked_irm().is_err() {
                    home.tally.add(Event::DamagedLater);
                    home.discard(&self.frame.key());
                }
            });
        }
    }
}

lookups!(Entry, |entry| entry, |name| entry
    .watch(entry.reader.candidates(name))?);

impl crate::ir::Sealed for Entry {}

impl Source for Entry {
    fn dialect(&self) -> &Dialect {
        self.reader.dialect()
    }

    #[inline]
    fn ids(&self) -> InstRange {
        self.reader.ids()
    }

    fn top_level(&self) -> InstRange {
        self.reader.top_level()
    }

    #[inline]
    fn inst(&self, id: InstId) -> Result<Inst<'_>> {
        self.watch(self.reader.inst(id))
    }

    fn parent(&self, id: InstId) -> Result<Option<InstId>> {
        self.watch(self.reader.parent(id))
    }

    fn owner(&self, id: InstId) -> Result<InstId> {
        self.watch(self.reader.owner(id))
    }

    fn body(&self, id: InstId) -> Result<InstRange> {
        self.watch(self.reader.body(id))
    }

    fn raw_loc(&self, id: InstId) -> Result<Option<RawLoc>> {
        self.watch(self.reader.raw_loc(id))
    }

    fn loc(&self, id: InstId) -> Result<Option<Loc>> {
        self.watch(self.reader.loc(id))
    }

    fn attachments(&self) -> Result<Vec<Attachment<'_>>> {
        self.watch(self.reader.attachments())
    }

    fn attachment(&self, name: &str) -> Result<Option<&[u8]>> {
        self.watch(self.reader.attachment(name))
    }
}
