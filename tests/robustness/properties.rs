//! The fuzzers' properties, on their seeds and on mutations behind the checksums.

use irpack::fuzzing::{reseal_module, reseal_pack, uncompressed};
use irpack::pack::Pack;
use irpack::{Codec, ErrorKind, Limits, Options, Reader};

use crate::harness::{self, seeds};
use crate::{corpus, mutate};

/// Every seed is accepted, and its mutations are neither all accepted nor all refused.
fn holds(property: fn(&[u8]) -> bool, seeds: &[Vec<u8>], mutations: usize) {
    for (number, seed) in seeds.iter().enumerate() {
        assert!(property(seed), "seed {number} is refused");
    }
    let accepted = mutate::each(seeds, mutations, |_, file| property(file));
    assert!((1..mutations).contains(&accepted), "{accepted}");
}

#[test]
fn lazy_full_vector_and_scalar_reads_agree() {
    holds(harness::irm, &seeds::irm(), 200);
}

#[test]
fn all_reads_of_a_pack_agree() {
    holds(harness::pack, &seeds::pack(), 100);
}

#[test]
fn spirv_that_imports_comes_back() {
    holds(harness::spirv, &seeds::spirv(), 40);
}

#[test]
fn slang_that_imports_comes_back() {
    holds(harness::slang, &seeds::slang(), 60);
}

#[test]
fn arbitrary_modules_come_back_and_their_comparisons_agree() {
    for seed in seeds::structured() {
        assert!(harness::structured(&seed));
    }
}

#[test]
#[ignore = "needs the corpus"]
fn the_properties_hold_for_mutations_of_the_corpus() {
    let options = uncompressed(Options::default().codec(Codec::Lz4).page_size(200));
    let encode = |file: &Vec<u8>| irpack::encode(file, &options).unwrap();
    let coded: Vec<_> = corpus::modules().iter().map(encode).collect();
    holds(harness::irm, &coded, 10_000);
    holds(harness::spirv, &corpus::spirv(), 5000);
    holds(harness::slang, &corpus::slang(), 3000);
}

#[test]
fn resealing_gets_a_change_past_the_checksums() {
    let verify_module = |file: &[u8]| Reader::new(file).and_then(|file| file.verify()).err();
    let verify_pack = |file: &[u8]| {
        let outcome = Pack::new(file).unwrap().verify(|_| {}).unwrap();
        outcome.lost.into_iter().next().map(|lost| lost.error)
    };
    let changed = |files: Vec<Vec<u8>>, text: &[u8]| {
        let place = |file: &[u8]| memchr::memmem::find(file, text);
        let found = files
            .into_iter()
            .find_map(|file| Some((place(&file)?, file)));
        let (at, mut file) = found.unwrap();
        file[at] ^= 1;
        file
    };

    let mut module = changed(seeds::irm(), b"gl_Position");
    assert_eq!(verify_module(&module).unwrap().kind(), ErrorKind::Checksum);
    reseal_module(&mut module, &Limits::default());
    assert!(verify_module(&module).is_none());

    let mut pack = changed(seeds::pack(), b"some text");
    assert_eq!(verify_pack(&pack).unwrap().kind(), ErrorKind::Checksum);
    reseal_pack(&mut pack);
    assert!(verify_pack(&pack).is_none());
}
