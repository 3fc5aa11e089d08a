//! The codec `max`. Unoptimized, it is too slow for the tests that take every other codec.

#![cfg(feature = "max")]

use irpack::fuzzing::{reseal_module, uncompressed};
use irpack::{Builder, Codec, Dialect, Limits, Op, Operand, Options, Reader};

use crate::generate;
use crate::lazy::assert_agrees;

fn max() -> Options {
    Options::default().codec(Codec::Max)
}

#[test]
fn any_module_comes_back_whole_and_lazily() {
    for seed in 0..60 {
        let module = generate::module(seed, [0, 1, 5, 40, 120][seed as usize % 5]);
        let options = if seed < 10 {
            max()
        } else {
            uncompressed(max())
        };
        for options in [options, options.page_size(9)] {
            let reader = Reader::new(irpack::to_vec(&module, &options).unwrap()).unwrap();
            assert!(reader.verify().unwrap() == module, "seed {seed}");
            assert_agrees(&reader, &module);
        }
    }
}

#[test]
fn damage_behind_the_checksums_gives_an_error_or_a_sound_module() {
    let sound = irpack::to_vec(&generate::module(4, 20), &max()).unwrap();
    let chunk = Reader::new(&sound).unwrap().chunks().nth(1).unwrap();
    assert!(chunk.tag == *b"sLin" && chunk.stored < chunk.decoded);
    let mut refused = 0;
    for at in (chunk.offset..chunk.offset + chunk.stored).step_by(9) {
        let mut file = sound.clone();
        file[at as usize] ^= 1 << (at % 8);
        reseal_module(&mut file, &Limits::default());
        match Reader::new(&file).unwrap().load() {
            Ok(module) => assert_agrees(&Reader::new(&file).unwrap(), &module),
            Err(error) => {
                assert_eq!(error.offset(), Some(chunk.offset), "{error}");
                refused += 1;
            }
        }
    }
    assert!(refused > chunk.stored / 18, "{refused}");
}

#[test]
fn a_slice_is_as_long_as_the_work_that_it_asks_for() {
    const BYTES: usize = 60 << 10;
    let mut builder = Builder::new(Dialect::new("same", 1));
    builder.add(Builder::ROOT, Op(1), None, &[Operand::Blob(&[7; BYTES])]);
    let module = builder.finish().unwrap();
    let reader = Reader::new(irpack::to_vec(&module, &max()).unwrap()).unwrap();
    assert!(reader.load().unwrap() == module);
    // Each byte of a long run takes one decision.
    let stored = reader.chunks().nth(1).unwrap().stored as usize;
    assert_eq!(stored, BYTES / 1024 + 1);
}
