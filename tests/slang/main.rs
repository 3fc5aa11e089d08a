//! Slang modules in and out: on fixtures, on the corpus, and against the real compiler.

#![cfg(feature = "slang")]

#[path = "../common/mod.rs"]
mod common;

mod compiler;
mod corpus;
mod damage;
mod fixtures;
mod lines;

use std::path::{Path, PathBuf};

use irpack::ir::Handle;
use irpack::slang::{self, Opcodes};
use irpack::{Builder, Module, Operand, Source, Symbol, SymbolKind};

/// `scale.slang` with debug information, as lite, table and fossil IR.
const SCALE: [&str; 3] = [
    "2025.6.3/scale.slang-module",
    "2025.11.1/scale.slang-module",
    "2026.14.1/scale.slang-module",
];

/// `scale.slang` with a second IR module.
const EMBEDDED: [&str; 2] = [
    "2025.11.1/embedded.slang-module",
    "2026.14.1/embedded.slang-module",
];

/// The constant in `scale.slang`.
const FACTOR: i64 = 7919;

fn fixture_path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests/fixtures/slang")
        .join(name)
}

fn fixture(name: &str) -> Vec<u8> {
    common::read(fixture_path(name))
}

fn find(bytes: &[u8], part: impl AsRef<[u8]>) -> Option<usize> {
    memchr::memmem::find(bytes, part.as_ref())
}

/// Where the top-level instruction with this readable name is in the source.
fn position_of(module: &Module, name: &str) -> String {
    let named =
        |symbol: &Symbol<'_>| symbol.kind == SymbolKind::Name && symbol.name == name.as_bytes();
    let symbol = module.symbols().unwrap().into_iter().find(named).unwrap();
    let loc = module.loc(symbol.inst).unwrap().unwrap();
    slang::lines(module)
        .unwrap()
        .resolve(loc)
        .unwrap()
        .to_string()
}

/// `module` with a new literal in the place of [`FACTOR`], or with that literal changed.
fn with_factor(module: &Module, factor: i64, as_new_literal: bool) -> Module {
    let old = module
        .insts()
        .find(|inst| inst.operand(0) == Some(Operand::I64(FACTOR)))
        .unwrap();
    let mut builder = Builder::copy_of(module).unwrap();
    if !as_new_literal {
        builder.set_operands(Handle::of_copied(old.id()), &[Operand::I64(factor)]);
        return builder.finish().unwrap();
    }
    let ty = old.ty().map(Handle::of_copied);
    let new = builder.add(Builder::ROOT, old.op(), ty, &[Operand::I64(factor)]);
    let replace = |id| {
        if id == old.id() {
            new
        } else {
            Handle::of_copied(id)
        }
    };
    for inst in module.insts() {
        let operands: Vec<_> = inst
            .operands()
            .map(|operand| operand.map(replace))
            .collect();
        builder.set_operands(Handle::of_copied(inst.id()), &operands);
    }
    builder.finish().unwrap()
}

/// Changes one to three places of `bytes`.
fn mutate(rng: &mut fastrand::Rng, bytes: &[u8]) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    for _ in 0..rng.usize(1..4) {
        let at = rng.usize(..bytes.len().saturating_sub(4).max(1));
        let word = [0, 1, u32::MAX, i32::MAX as u32, rng.u32(..64), rng.u32(..)][rng.usize(..6)];
        match (rng.u8(..3), &mut bytes[at & !1..]) {
            (0, rest) if rest.len() >= 4 => rest[..4].copy_from_slice(&word.to_le_bytes()),
            (1, _) => bytes[at] = rng.u8(..),
            _ => bytes[at] ^= 1 << rng.u8(..8),
        }
    }
    bytes
}

/// Checks that a file is refused with a place or comes back exactly, and tells which.
fn imports_exactly(bytes: &[u8]) -> bool {
    match slang::import(bytes) {
        Ok(module) => {
            assert!(slang::export(&module).unwrap() == bytes);
            // These may refuse, and must not panic.
            let _ = (slang::lines(&module), slang::strip(&module));
            if Opcodes::of(module.dialect()).is_some() {
                module.symbols().unwrap();
            }
            true
        }
        Err(error) => {
            assert!(error.offset().is_some(), "{error}");
            false
        }
    }
}
