//! The `irpack` command, run as a user runs it.

#![cfg(all(feature = "cli", unix))]

#[path = "../common/mod.rs"]
mod common;
mod convert;
mod docs;
mod extremes;
mod inspect;
mod output;
mod pack;
mod sandbox;
mod trim;
mod usage;
