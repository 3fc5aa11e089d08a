//! The module cache, through the library and the command.

#![cfg(all(feature = "cli", unix))]

#[path = "../common/mod.rs"]
mod common;
#[path = "../../examples/glslang_cache.rs"]
#[expect(dead_code, reason = "its `main` is not called")]
mod example;

mod command;
mod damage;
mod glslang;
mod local;
mod processes;
#[cfg(feature = "s3")]
mod remote;
#[cfg(feature = "s3")]
mod servers;
mod support;
