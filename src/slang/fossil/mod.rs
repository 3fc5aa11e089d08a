//! Fossil IR, which Slang writes from 2025.13 on: one blob of arrays behind relative pointers.

pub(super) mod blob;
mod read;
mod schema;
mod write;

pub(super) use read::{Outcome, read};
pub(super) use write::write;

use super::container::Tag;

/// The tag of the blob's chunk, and the type of the list around it.
pub(super) const TAG: Tag = *b"ir  ";

const SERIALIZATION_VERSION: u64 = 1;

// Only the opcode tells which instructions have a value.
const BOOL_LIT: u16 = 146;
const INT_LIT: u16 = 147;
const FLOAT_LIT: u16 = 148;
const PTR_LIT: u16 = 149;
const STRING_LIT: u16 = 151;
const BLOB_LIT: u16 = 152;

/// What a blob holds besides instructions.
#[derive(Clone, Copy, Debug)]
pub(super) struct Header<'a> {
    pub compiler: &'a [u8],
    pub name: Option<&'a [u8]>,
    pub module_version: u64,
    /// Whether each instruction has a cell for its location, be that 0.
    pub loc_cells: bool,
}
