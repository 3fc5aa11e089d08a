//! The codec `max`, whose model goes on from one module of a block to the next.

#![cfg(feature = "max")]

use irpack::pack::{Pack, Writer};
use irpack::{Builder, Codec, Dialect, Op, Operand, Options, Reader};

use crate::{Files, finish, fixture, noise, pack, shader};

fn max() -> Options {
    Options::default().codec(Codec::Max)
}

#[test]
fn every_kind_of_file_comes_back() {
    let files = Files::from([
        ("a.spv".into(), shader(1)),
        ("b.spv".into(), shader(2)),
        ("empty".into(), Vec::new()),
        (
            "max.irm".into(),
            irpack::encode(&shader(3), &max()).unwrap(),
        ),
        ("noise".into(), noise(1, 300)),
        ("scale".into(), fixture("slang/2025.6.3/scale.slang-module")),
        ("text".into(), b"some text, ".repeat(20)),
    ]);
    let pack = Pack::new(pack(&files, &max())).unwrap();
    assert_eq!(pack.codec(), Codec::Max);
    for (name, file) in &files {
        assert!(pack.read(name).unwrap() == *file, "{name}");
    }
    assert!(pack.verify(|_| {}).unwrap().lost.is_empty());
}

#[test]
fn similar_modules_share_the_model_whatever_lies_among_them() {
    let blocks = |modules: u32, foreign: Option<&[u8]>| -> u64 {
        let writer = Writer::new(&max()).unwrap();
        for number in 0..modules {
            let module = irpack::spirv::import(&shader(number)).unwrap();
            writer.add_module(number.to_string(), &module).unwrap();
        }
        if let Some(file) = foreign {
            writer.add("foreign", file).unwrap();
        }
        let pack = Pack::new(finish(writer)).unwrap();
        let chunks = pack.chunks().map(Result::unwrap);
        let blocks = chunks.filter(|chunk| chunk.tag == *b"blck");
        blocks.map(|chunk| chunk.stored).sum()
    };
    let (one, five) = (blocks(1, None), blocks(5, None));
    assert!(five < 2 * one, "{five} against {one}");
    let irm = irpack::encode(&shader(9), &Options::default()).unwrap();
    let mixed = blocks(5, Some(&irm));
    assert!(
        mixed < five + irm.len() as u64 * 9 / 8,
        "{mixed} against {five}"
    );
}

#[test]
#[ignore = "is slow unless optimized"]
fn a_module_of_more_than_a_block_is_as_small_as_its_own_file() {
    let mut builder = Builder::new(Dialect::new("chain", 1));
    let (mut last, mut rng) = (Builder::ROOT, fastrand::Rng::with_seed(1));
    for _ in 0..400_000 {
        let operands = [last.into(), Operand::U32(rng.u32(..2))];
        last = builder.add(Builder::ROOT, Op(1), None, &operands);
    }
    let writer = Writer::new(&max()).unwrap();
    let module = builder.finish().unwrap();
    writer.add_module("large", &module).unwrap();
    let bytes = finish(writer);
    let file = Pack::new(&bytes).unwrap().read("large").unwrap();
    let reader = Reader::new(&file).unwrap();
    assert!(reader.chunks().any(|chunk| chunk.decoded > 4 << 20));
    assert!(reader.load().unwrap() == module);
    // Each instruction holds one bit.
    assert!(bytes.len() < 60_000, "{}", bytes.len());
}
