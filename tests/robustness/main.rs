//! Any bytes give a result or a clear error, and damage is never taken for content.

#![cfg(all(
    feature = "arbitrary",
    feature = "compare",
    feature = "max",
    feature = "pack",
    feature = "slang",
    feature = "spirv"
))]

#[cfg(feature = "cache")]
mod api;
#[path = "../common/mod.rs"]
mod common;
mod corpus;
mod damage;
mod harness;
mod mutate;
mod properties;
