//! Makes doctests of the manual's `rust` blocks.

#[doc = include_str!("../README.md")]
struct Readme;

#[doc = include_str!("../docs/cache.md")]
struct Cache;

#[doc = include_str!("../docs/own-ir.md")]
struct OwnIr;

#[doc = include_str!("../docs/packs.md")]
struct Packs;

#[doc = include_str!("../docs/slang.md")]
struct Slang;
