//! Structural equality, hashes and diffs.

#![cfg(feature = "compare")]

#[path = "../common/mod.rs"]
mod common;
mod diff;
mod equality;
mod extremes;
#[cfg(feature = "slang")]
mod slang;
#[cfg(feature = "spirv")]
mod spirv;
mod symbols;
mod toy;
mod tree;
