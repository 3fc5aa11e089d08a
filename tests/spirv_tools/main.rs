//! Queries, editing, building, stripping and extracting SPIR-V.

#![cfg(feature = "spirv")]

#[path = "../common/mod.rs"]
mod common;
#[expect(dead_code, reason = "`main` is the example's own")]
#[path = "../../examples/compute_shader.rs"]
mod compute_shader;
#[expect(dead_code, reason = "`main` is the example's own")]
#[path = "../../examples/dead_code.rs"]
mod dead_code;

mod build;
mod corpus;
mod edit;
mod lines;
mod query;
mod support;
mod trim;
