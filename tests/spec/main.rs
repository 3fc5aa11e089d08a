//! Holds the library to `spec/`: the conformance vectors and the annotated example.

#![cfg(all(feature = "max", feature = "zstd"))]

#[path = "../common/mod.rs"]
mod common;
mod packs;
mod priors;

use std::path::PathBuf;

use irpack::{Builder, Codec, Dialect, InstId, Op, Operand, Options, Reader, Result, Source};
use serde_json::{Value, json};

fn vectors(folder: &str, extension: &str) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(format!("spec/vectors/{folder}")).unwrap();
    let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|found| found == extension));
    paths.sort();
    assert!(!paths.is_empty());
    paths
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// A module as `spec/vectors/README.md` writes it.
fn content(source: &dyn Source) -> Result<Value> {
    let index = |id: Option<InstId>| id.map_or(0, InstId::get);
    let operand = |operand| match operand {
        Operand::Ref(target) => json!(["ref", index(target)]),
        Operand::U32(word) => json!(["u32", word]),
        Operand::Word(word) => json!(["word", word]),
        Operand::Str(bytes) => json!(["str", hex(bytes)]),
        Operand::Blob(bytes) => json!(["blob", hex(bytes)]),
        Operand::I64(value) => json!(["i64", hex(&value.to_be_bytes())]),
        Operand::F64(value) => json!(["f64", hex(&value.to_be_bytes())]),
    };
    let mut instructions = Vec::new();
    for id in source.ids() {
        let inst = source.inst(id)?;
        instructions.push(json!({
            "op": inst.op().0,
            "type": index(inst.ty()),
            "id": inst.original_id().map_or(0, u32::from),
            "operands": inst.operands().map(operand).collect::<Value>(),
            "children": inst.children().map(InstId::get).collect::<Value>(),
            "raw_loc": source.raw_loc(id)?.map(|loc| loc.0),
            "loc": source.loc(id)?.map(|loc| loc.0),
        }));
    }
    let mut attachments = Vec::new();
    for attachment in source.attachments()? {
        let bytes = source.attachment(attachment.name)?.map(hex);
        attachments
            .push(json!({"name": attachment.name, "role": attachment.role as u8, "bytes": bytes}));
    }
    Ok(json!({
        "dialect": source.dialect().name(),
        "dialect_version": source.dialect().version(),
        "instructions": instructions,
        "attachments": attachments,
    }))
}

#[test]
fn valid_vectors_hold_what_they_state() {
    for path in vectors("valid", "irm") {
        let mut expected: Value =
            serde_json::from_slice(&common::read(path.with_extension("json"))).unwrap();
        expected.as_object_mut().unwrap().remove("index");
        let reader = Reader::open(&path).unwrap();
        assert_eq!(content(&reader).unwrap(), expected, "{}", path.display());
        assert_eq!(
            content(&reader.verify().unwrap()).unwrap(),
            expected,
            "{}",
            path.display()
        );
    }
}

#[test]
fn invalid_vectors_are_refused() {
    let mut accepted = vectors("invalid", "irm");
    accepted.retain(|path| {
        Reader::open(path)
            .and_then(|reader| reader.verify())
            .is_ok()
    });
    assert!(accepted.is_empty(), "{accepted:#?}");
}

#[test]
fn the_annotated_example_is_what_the_writer_writes() {
    let mut builder = Builder::new(Dialect::new("calc", 1));
    let main = builder.add(Builder::ROOT, Op(2), None, &[Operand::Str(b"main")]);
    let number = builder.add(main, Op(3), None, &[Operand::U32(21)]);
    builder.add(main, Op(4), None, &[number.into(), number.into()]);
    let module = builder.finish().unwrap();
    let written = irpack::to_vec(&module, &Options::default().codec(Codec::Lz4)).unwrap();

    let page = include_str!("../../spec/example.md");
    let dump = page
        .split("```text\n")
        .nth(2)
        .unwrap()
        .lines()
        .take_while(|&line| line != "```");
    let mut shown = Vec::new();
    for line in dump.filter(|line| !line.is_empty()) {
        let mut fields = line.split('|').next().unwrap().split_whitespace();
        assert_eq!(fields.next().unwrap().parse(), Ok(shown.len()), "{line}");
        shown.extend(fields.map(|byte| u8::from_str_radix(byte, 16).unwrap()));
    }
    assert_eq!(hex(&shown), hex(&written));
}
