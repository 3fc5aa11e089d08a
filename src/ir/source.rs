//! What loaded and lazy modules have in common.

use super::{Attachment, Dialect, Inst, InstId, InstRange, Loc, RawLoc};
use crate::{Error, ErrorKind, Result};

/// A module that can be read: a loaded [`Module`](super::Module), or a lazy reader of a file.
///
/// A method fails if it is given an index that the module does not have, or if the part of a
/// file that it needs is damaged. Only this crate implements it.
pub trait Source: Sealed + Sync {
    /// The IR that the module is written in.
    fn dialect(&self) -> &Dialect;

    /// Every instruction, the root first.
    fn ids(&self) -> InstRange;

    /// The root's children.
    fn top_level(&self) -> InstRange;

    /// One instruction.
    fn inst(&self, id: InstId) -> Result<Inst<'_>>;

    /// The parent of any instruction but the root.
    fn parent(&self, id: InstId) -> Result<Option<InstId>>;

    /// The top-level instruction that `id` is, or descends from. The root gives itself.
    fn owner(&self, id: InstId) -> Result<InstId>;

    /// All descendants of a top-level instruction, breadth first. Any other gives an empty range.
    fn body(&self, id: InstId) -> Result<InstRange>;

    /// The raw location, which either every instruction of a module has, or none.
    fn raw_loc(&self, id: InstId) -> Result<Option<RawLoc>>;

    /// The debug location.
    fn loc(&self, id: InstId) -> Result<Option<Loc>>;

    /// The attachments, sorted by name.
    fn attachments(&self) -> Result<Vec<Attachment<'_>>>;

    /// The bytes of the attachment with this name.
    fn attachment(&self, name: &str) -> Result<Option<&[u8]>>;
}

/// Lets [`Source`] gain methods, and its users rely on every instruction being valid.
pub trait Sealed {}

impl InstId {
    /// Fails unless `source` has this instruction.
    #[inline]
    pub(crate) fn check(self, source: &(impl Source + ?Sized)) -> Result<Self> {
        if source.ids().contains(self) {
            Ok(self)
        } else {
            Err(self.missing())
        }
    }

    #[cold]
    pub(crate) fn missing(self) -> Error {
        let message = format!("the module has no instruction {self}");
        Error::new(ErrorKind::NotFound, message)
    }
}
