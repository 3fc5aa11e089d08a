//! What a pack's index says of one name.

use std::fmt;

/// A name in a pack, and what it stands for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    pub(super) name: Box<[u8]>,
    pub(super) record: Record,
}

impl Entry {
    /// The relative path, with `/` between its parts. It need not be UTF-8, so show it through
    /// [`Escaped`](crate::Escaped).
    pub fn name(&self) -> &[u8] {
        &self.name
    }

    /// What the file was found to be.
    pub fn kind(&self) -> EntryKind {
        self.record.kind
    }

    /// The size of the original file.
    pub fn size(&self) -> u64 {
        self.record.size
    }

    /// Whether the original file could be run.
    pub fn is_executable(&self) -> bool {
        self.record.executable
    }
}

/// What an entry holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum EntryKind {
    /// Any file that is stored as it is.
    File,
    /// An empty folder. Other folders follow from the names in them.
    Folder,
    /// A module in an `.irm` file.
    Irm,
    /// A SPIR-V binary.
    Spirv,
    /// A Slang module.
    Slang,
}

impl EntryKind {
    /// Every kind, in the order of their numbers in a file.
    pub(super) const ALL: [Self; 5] = [
        Self::File,
        Self::Folder,
        Self::Irm,
        Self::Spirv,
        Self::Slang,
    ];

    /// Whether [`Pack::module`](super::Pack::module) opens such an entry.
    pub fn is_module(self) -> bool {
        !matches!(self, Self::File | Self::Folder)
    }
}

impl fmt::Display for EntryKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::File => "file",
            Self::Folder => "folder",
            Self::Irm => "irm",
            Self::Spirv => "spirv",
            Self::Slang => "slang",
        })
    }
}

/// All of an entry but its name. Records sort in the order in which they are best read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Record {
    pub place: Place,
    pub kind: EntryKind,
    pub size: u64,
    pub executable: bool,
}

/// Where an item starts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Place {
    /// The offset of its block's chunk, or 0 for an empty item.
    pub block: u64,
    pub slot: u32,
}
