//! Structural equality, hashes and diffs.

#[path = "../common/mod.rs"]
mod common;
mod diff;
mod equality;
mod extremes;
mod symbols;
mod toy;
mod tree;
