//! Many named files in one `.irpk`, read by name without touching the others.
//!
//! ```
//! use irpack::Options;
//! use irpack::pack::{Pack, Writer};
//!
//! let writer = Writer::new(&Options::default())?;
//! writer.add("sky/frag.json", br#"{"bindings": []}"#)?;
//! writer.add("sky/vert.json", br#"{"bindings": []}"#)?;
//! let mut file = std::io::Cursor::new(Vec::new());
//! let report = writer.finish(&mut file)?;
//! assert_eq!((report.files, report.duplicates), (2, 1));
//!
//! let pack = Pack::new(file.into_inner())?;
//! assert_eq!(pack.read("sky/vert.json")?, br#"{"bindings": []}"#);
//! # Ok::<(), irpack::Error>(())
//! ```
//!
//! [`pack_folder`] and [`Writer`] make a pack, [`Pack`] reads, verifies and unpacks it, and
//! [`diff`] compares two. Identical files are stored once. SPIR-V and Slang files are stored in the
//! page coding, similar ones compressed together, and every file comes back byte for byte.
//!
//! Work on a whole pack runs on the current `rayon` thread pool. `spec/pack.md` defines the format.

#[cfg(unix)]
mod access;
mod budget;
mod content;
mod entry;
pub(crate) mod format;
mod name;
mod progress;
mod read;
mod write;

pub use entry::{Entry, EntryKind};
pub use progress::{Progress, Stage};
pub use read::{Diff, Lost, Outcome, Pack, diff};
pub use write::{Report, Unparsed, Writer, pack_folder};

/// The most bytes that a block takes in one piece.
const PIECE: usize = 4 << 20;
