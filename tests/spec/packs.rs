//! The conformance vectors of packs.

#![cfg(all(feature = "pack", feature = "spirv", feature = "slang"))]

use std::path::Path;

use irpack::pack::{Entry, Pack};
use serde_json::{Value, json};

use crate::{common, hex, vectors};

fn is_sound(path: &Path) -> bool {
    let outcome = Pack::open(path).and_then(|pack| pack.verify(|_| {}));
    outcome.is_ok_and(|outcome| outcome.lost.is_empty())
}

#[test]
fn valid_vectors_hold_what_they_state() {
    for path in vectors("valid", "irpk") {
        assert!(is_sound(&path), "{}", path.display());
        let expected: Value =
            serde_json::from_slice(&common::read(path.with_extension("json"))).unwrap();
        let pack = Pack::open(&path).unwrap();
        let describe = |entry: &Entry| {
            let bytes = hex(&pack.read(entry.name()).unwrap());
            json!({"name": hex(entry.name()), "kind": entry.kind().to_string(), "bytes": bytes})
        };
        let entries: Value = pack.entries().unwrap().iter().map(describe).collect();
        assert_eq!(entries, expected["entries"], "{}", path.display());
    }
}

#[test]
fn invalid_vectors_are_refused() {
    let mut accepted = vectors("invalid", "irpk");
    accepted.retain(|path| is_sound(path));
    assert!(accepted.is_empty(), "{accepted:#?}");
}
