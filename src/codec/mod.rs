//! The page coding: instructions as tokens that name shapes, and the bytes of the shapes' holes.
//!
//! A [`form::Form`] says how an instruction is put together: its op and, for the type and the
//! first operands, either a constant or a hole of fixed width that is relative to some base. A
//! *shape* is a form with a result type. Each form is compiled once into a [`template::Template`],
//! so that decoding an instruction is a few shuffles and additions, whatever its op.
//!
//! References are *value numbers*, which are local to the page: first its *imports*, then those
//! of its instructions that are flagged as values. Whoever decodes gives each value its *name*:
//! an index for the model, a result id for SPIR-V.
//!
//! [`encode`] runs the encoder's passes: `lanes`, `values`, `classify`, `shapes`. The decoder parses
//! a [`page`], [`expand`]s it to words, and for the model packs these into `records`.

mod classify;
mod column;
pub(crate) mod compress;
pub(crate) mod encode;
pub(crate) mod expand;
pub(crate) mod form;
pub(crate) mod hints;
mod lanes;
mod list;
pub(crate) mod locs;
#[cfg(feature = "max")]
pub(crate) mod max;
pub(crate) mod order;
pub(crate) mod page;
pub(crate) mod priors;
mod records;
pub(crate) mod scratch;
mod shapes;
pub(crate) mod stretch;
pub(crate) mod template;
mod tokens;
pub(crate) mod tree;
mod values;
pub(crate) mod vector;
#[cfg(feature = "zstd")]
mod zstd;
