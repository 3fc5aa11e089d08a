//! Damaged files are refused, or read as what they were.

use std::io::Cursor;

use irpack::pack::{Pack, Writer};
use irpack::{Builder, Codec, Dialect, Limits, Op, Operand, Options, Reader, Source};
use irpack::{fuzzing, spirv};

use crate::common::damage::assert_same_or_error;
use crate::harness::seeds;
use crate::{corpus, mutate};

const CORPUS_MUTATIONS: usize = 100_000;

#[test]
fn a_damaged_module_never_reads_as_another() {
    damage_modules(&seeds::spirv(), 1000);
}

#[test]
fn a_damaged_pack_never_gives_other_files() {
    damage_packs(&seeds::spirv(), 300);
}

#[test]
fn the_fault_that_is_reported_does_not_depend_on_earlier_modules() {
    let file = |text: &[u8]| {
        let mut builder = Builder::new(Dialect::new("texts", 1));
        let operands = [Builder::ROOT.into(), Operand::Str(text)];
        builder.add(Builder::ROOT, Op(1), None, &operands);
        let options = fuzzing::uncompressed(Options::default().codec(Codec::Lz4));
        irpack::to_vec(&builder.finish().unwrap(), &options).unwrap()
    };
    // The reference goes nowhere, and the text lacks its zero.
    let mut damaged = file(b"text");
    let text = damaged.windows(4).rposition(|at| at == b"text").unwrap();
    (damaged[text - 1], damaged[text + 4]) = (99, b's');
    fuzzing::reseal_module(&mut damaged, &Limits::default());

    let load = |file: &[u8]| Reader::new(file).unwrap().load();
    let [after_zeros, after_letters] = [0, b'a'].map(|byte| {
        load(&file(&[byte; 100])).unwrap();
        load(&damaged).unwrap_err().to_string()
    });
    assert_eq!(after_zeros, after_letters);
    assert!(after_zeros.contains("names no value"), "{after_zeros}");
}

#[test]
#[ignore = "needs the corpus"]
fn damaged_modules_of_the_corpus_never_read_as_others() {
    damage_modules(&corpus::modules(), CORPUS_MUTATIONS);
}

#[test]
#[ignore = "needs the corpus"]
fn damaged_packs_of_the_corpus_never_give_other_files() {
    damage_packs(&corpus::modules(), CORPUS_MUTATIONS);
}

#[test]
#[ignore = "needs the corpus"]
fn damaged_spirv_of_the_corpus_is_refused_or_comes_back() {
    let files = corpus::spirv();
    let accepted = mutate::each(&files, CORPUS_MUTATIONS, |_, file| {
        let Ok(module) = spirv::import(file) else {
            return false;
        };
        let irm = irpack::to_vec(&module, &Options::default().codec(Codec::Lz4)).unwrap();
        assert!(irpack::decode(&irm).unwrap() == file);
        assert!(module.export().unwrap() == file);
        true
    });
    assert!((1..CORPUS_MUTATIONS).contains(&accepted), "{accepted}");
}

fn damage_modules(originals: &[Vec<u8>], count: usize) {
    let encode = |(at, file): (usize, &Vec<u8>)| irpack::encode(file, &options(at)).unwrap();
    let files: Vec<_> = originals.iter().enumerate().map(encode).collect();
    let load = |file: &Vec<u8>| Reader::new(file).unwrap().load().unwrap();
    let modules: Vec<_> = files.iter().map(load).collect();
    let opened = mutate::each(&files, count, |at, file| {
        let (Ok(reader), module) = (Reader::new(file), &modules[at]) else {
            return false;
        };
        assert!(reader.verify().is_err(), "the damage is not found");
        assert!(
            reader
                .export()
                .ok()
                .is_none_or(|file| file == originals[at])
        );
        let sample = module.ids().step_by(module.ids().len() / 4 + 1);
        assert_same_or_error(&reader, module, sample);
        true
    });
    assert!(opened > count / 4, "{opened}");
}

fn damage_packs(originals: &[Vec<u8>], count: usize) {
    let groups: Vec<_> = originals.chunks(2).collect();
    let write = |(at, group): (usize, &&[Vec<u8>])| {
        let (writer, mut pack) = (Writer::new(&options(at)).unwrap(), Cursor::new(Vec::new()));
        for (number, file) in group.iter().enumerate() {
            writer.add(number.to_string(), file).unwrap();
        }
        writer.finish(&mut pack).unwrap();
        pack.into_inner()
    };
    let packs: Vec<_> = groups.iter().enumerate().map(write).collect();
    let list = |pack: &Vec<u8>| Pack::new(pack).unwrap().entries().unwrap();
    let listings: Vec<_> = packs.iter().map(list).collect();
    let opened = mutate::each(&packs, count, |at, file| {
        let Ok(pack) = Pack::new(file) else {
            return false;
        };
        let is_sound = pack
            .verify(|_| {})
            .is_ok_and(|outcome| outcome.lost.is_empty());
        assert!(!is_sound, "the damage is not found");
        assert!(
            pack.entries()
                .ok()
                .is_none_or(|entries| entries == listings[at])
        );
        for (number, original) in groups[at].iter().enumerate() {
            assert!(
                pack.read(number.to_string())
                    .ok()
                    .is_none_or(|file| file == *original)
            );
        }
        true
    });
    assert!(opened > count / 4, "{opened}");
}

/// Each codec in turn, on one page and on several.
fn options(number: usize) -> Options {
    let options = Options::default().codec(Codec::ALL[number % Codec::ALL.len()]);
    options.page_size([10_000, 64][number % 2])
}
