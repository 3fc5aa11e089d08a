//! The codec `max`, whose model goes on from one module of a block to the next.

#![cfg(feature = "max")]

use irpack::pack::{Pack, Writer};
use irpack::{Codec, Options};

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
