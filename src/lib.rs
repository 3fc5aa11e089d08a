//! Stores compiler IR small, exact and checksummed, and reads it back by need.
//!
//! ```
//! # #[cfg(feature = "spirv")] {
//! use irpack::{Options, Reader};
//!
//! let spirv = std::fs::read("tests/fixtures/spirv/sample.spv")?;
//! let stored = irpack::encode(&spirv, &Options::default())?;
//! assert_eq!(irpack::decode(&stored)?, spirv);
//!
//! let reader = Reader::new(&stored)?;
//! for inst in reader.symbol("main")?.children() {
//!     let inst = inst?;
//!     println!("{:?} {:?}", inst.op(), inst.operands());
//! }
//! # }
//! # Ok::<(), irpack::Error>(())
//! ```
//!
//! # A tour
//!
//! | to | use |
//! |---|---|
//! | turn SPIR-V or Slang into `.irm` and back | [`encode`] and [`decode`], with [`Options`] |
//! | hold a module of any IR in memory | [`Module`], made by a [`Builder`]; [`ir`] explains the model |
//! | write one | [`write()`] or [`to_vec`] |
//! | read only what is needed | [`Reader`], through [`Source`] and [`Reader::symbol`] |
//! | open, verify or sum up a file of any format | [`Artifact`] |
//! | compare, hash or diff programs | `compare` |
//! | print, cut or strip a module | [`text`], [`extract`], [`Module::strip`] |
//! | store an IR of your own | [`custom`], [`lines`] |
//! | work on SPIR-V or Slang itself | `spirv`, `slang` |
//! | keep many modules | `pack`, `cache` |
//!
//! Any input gives a result or an [`Error`], within the [`Limits`]. Whatever reads a file can fail
//! with any [`ErrorKind`] that describes input, so a function lists only its other errors. The crate
//! has no `unsafe`.
//!
//! # Features
//!
//! The default is the command with all that it needs. A library turns it off and picks:
//!
//! | feature | adds |
//! |---|---|
//! | none | the model, the codecs `none` and `lz4`, lazy reading, text, your own IR; in pure Rust |
//! | `zstd` | the default codec, which is otherwise `lz4`; it needs a C compiler |
//! | `max` | the codec for the smallest files |
//! | `spirv`, `slang` | those dialects |
//! | `compare` | structural equality, hashes and diffs |
//! | `threads` | a large module is encoded and decoded on the current `rayon` pool |
//! | `pack` | `.irpk` files; it includes `zstd` and `threads` |
//! | `cache`, `s3` | the module cache, and its shared tier; `s3` needs a C compiler |
//! | `serde` | `Serialize` and `Deserialize` for modules, and serde values as attachments |
//! | `arbitrary` | random modules and options, to fuzz with |

#![cfg_attr(docsrs, feature(doc_cfg))]

mod analysis;
#[cfg(feature = "arbitrary")]
mod arbitrary;
mod artifact;
mod bits;
#[cfg(feature = "cache")]
pub mod cache;
mod codec;
#[cfg(feature = "compare")]
pub mod compare;
pub mod custom;
mod dialects;
mod error;
mod escape;
pub mod extract;
mod format;
#[cfg(feature = "arbitrary")]
#[doc(hidden)]
pub mod fuzzing;
pub mod ir;
mod limits;
pub mod lines;
mod lookup;
#[cfg(feature = "pack")]
pub mod pack;
mod read;
mod semantics;
#[cfg(feature = "serde")]
mod serde;
#[cfg(feature = "slang")]
pub mod slang;
mod sniff;
#[cfg(feature = "spirv")]
pub mod spirv;
mod store;
mod strip;
pub mod text;
mod threads;
#[cfg(feature = "train")]
#[doc(hidden)]
pub mod train;
mod write;

pub use artifact::{Artifact, Summary};
pub use error::{Error, ErrorKind, Result};
pub use escape::Escaped;
pub use format::Codec;
#[doc(inline)]
pub use ir::{Builder, Dialect, Inst, InstId, Module, Op, Operand, Source};
pub use limits::Limits;
pub use lookup::{Definition, Insts};
pub use read::{Chunk, Reader};
pub use semantics::{Symbol, SymbolKind};
pub use sniff::Format;
pub use store::{decode, encode, to_vec, write};
pub use strip::StripOptions;
pub use write::Options;

#[cfg(all(doctest, feature = "cli"))]
mod manual;
