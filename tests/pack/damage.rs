//! Damage is found, is never taken for content, and costs only what it touches.

use std::fs;

use irpack::pack::Pack;
use irpack::{Artifact, ErrorKind, Options};
use tempfile::TempDir;

use crate::{
    Files, QUICK_CODECS, assortment, fixture, lost_names, noise, pack, read_folder, shader,
};

/// Asserts that `bytes` are known not to be sound, and give no file other than those in `files`.
pub fn assert_noticed(bytes: &[u8], files: &Files) {
    let Ok(pack) = Pack::new(bytes) else { return };
    assert!(
        !pack
            .verify(|_| {})
            .is_ok_and(|outcome| outcome.lost.is_empty())
    );
    for (name, file) in files {
        match pack.read(name) {
            Ok(read) => assert!(read == *file, "{name}"),
            Err(error) => assert!(error.offset().is_some(), "{error}"),
        }
    }
}

/// A pack with one byte changed in the middle of chunk number `at` among those with `tag`.
fn damaged(files: &Files, tag: &[u8; 4], at: usize) -> Pack<'static> {
    let mut bytes = pack(files, &Options::default());
    let chunks: Vec<_> = Pack::new(&bytes)
        .unwrap()
        .chunks()
        .map(Result::unwrap)
        .collect();
    let chunk = chunks
        .iter()
        .filter(|chunk| chunk.tag == *tag)
        .nth(at)
        .unwrap();
    bytes[(chunk.offset + chunk.stored / 2) as usize] ^= 1;
    Pack::new(bytes).unwrap()
}

#[test]
fn every_changed_byte_and_every_cut_is_noticed() {
    let files = Files::from([("a.spv".into(), shader(1)), ("b".into(), noise(1, 41))]);
    for &codec in QUICK_CODECS {
        let bytes = pack(&files, &Options::default().codec(codec));
        for at in 0..bytes.len() {
            let mut changed = bytes.clone();
            changed[at] ^= 1 << (at % 8);
            assert_noticed(&changed, &files);
            Pack::new(&bytes[..at]).unwrap_err();
        }
        Pack::new([&bytes[..], &[0; 2]].concat()).unwrap_err();
    }
}

#[test]
fn a_damaged_block_loses_only_its_own_entries() {
    let mut files: Files = (0..50)
        .map(|at| (format!("{at}.spv"), shader(at)))
        .collect();
    let (pack, out) = (damaged(&files, b"blck", 2), TempDir::new().unwrap());
    let outcome = pack.unpack(&out, &[], |_| {}).unwrap();
    assert!((1..25).contains(&outcome.lost.len()));
    assert_eq!(
        lost_names(&outcome),
        lost_names(&pack.verify(|_| {}).unwrap())
    );
    for (lost, name) in outcome.lost.iter().zip(lost_names(&outcome)) {
        assert!(lost.error.kind() == ErrorKind::Checksum && lost.error.message().contains(name));
        files.remove(name);
    }
    assert!(read_folder(out.path()) == files);
    irpack::pack::diff(&pack, &pack).unwrap_err();
}

#[test]
fn a_module_that_was_damaged_before_it_was_packed_does_not_verify() {
    let sound = irpack::encode(&shader(0), &Options::default()).unwrap();
    let mut irm = sound.clone();
    irm[sound.len() / 2] ^= 1;
    let mut slang = fixture("slang/2026.14.1/scale.slang-module");
    // The count of the source files.
    let at = memchr::memmem::find(&slang, b"Sdso").unwrap() + 8;
    slang[at] += 1;
    for file in [&irm, &slang] {
        Artifact::new(file).unwrap().verify().unwrap_err();
    }
    let files = Files::from([
        ("damaged.irm".into(), irm),
        ("damaged.slang-module".into(), slang),
        ("sound.irm".into(), sound),
    ]);
    let pack = Pack::new(pack(&files, &Options::default())).unwrap();
    let outcome = pack.verify(|_| {}).unwrap();
    assert_eq!(
        lost_names(&outcome),
        ["damaged.irm", "damaged.slang-module"]
    );
    assert_eq!(outcome.lost[0].error.kind(), ErrorKind::Checksum);
    assert!(outcome.lost[1].error.message().contains("'Sdso' claims"));
    for (name, file) in &files {
        assert!(pack.read(name).unwrap() == *file, "{name}");
    }
}

#[test]
fn a_large_file_with_a_damaged_end_is_not_left_in_part() {
    let files = Files::from([("large".into(), noise(1, 5000).repeat(1000))]);
    let out = TempDir::new().unwrap();
    let outcome = damaged(&files, b"blck", 1)
        .unpack(&out, &[], |_| {})
        .unwrap();
    assert_eq!(lost_names(&outcome), ["large"]);
    assert!(read_folder(out.path()).is_empty());
}

#[test]
fn a_damaged_page_of_names_loses_only_its_range() {
    let files = assortment();
    let (pack, out) = (damaged(&files, b"name", 1), TempDir::new().unwrap());
    assert_eq!(pack.entries().unwrap_err().kind(), ErrorKind::Checksum);
    let outcome = pack.unpack(&out, &[], |_| {}).unwrap();
    let [first] = lost_names(&outcome)[..] else {
        panic!("{outcome:?}")
    };

    let unpacked = read_folder(out.path());
    let (next, _) = unpacked.range(first.to_owned()..).next().unwrap();
    let range = format!("from '{first}' to before '{next}'");
    assert!(outcome.lost[0].error.message().contains(&range));
    let spared = files
        .iter()
        .filter(|(name, _)| !(first..next).contains(&name.as_str()));
    assert!(spared.eq(&unpacked));

    let lost = |name: &str| {
        pack.unpack(&out, &[name.as_bytes()], |_| {})
            .unwrap()
            .lost
            .len()
    };
    assert_eq!([lost("empty"), lost(first), lost("reflection")], [0, 1, 1]);
}

#[test]
fn a_file_that_is_rewritten_or_cut_while_open_gives_errors() {
    let version = |seed| {
        let files = Files::from([("a".into(), noise(seed, 100_000))]);
        pack(&files, &Options::default())
    };
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("pack");
    fs::write(&path, version(1)).unwrap();
    let pack = Pack::open(&path).unwrap();
    assert_eq!(pack.read("a").unwrap(), noise(1, 100_000));
    fs::write(&path, version(2)).unwrap();
    assert_eq!(pack.read("a").unwrap_err().kind(), ErrorKind::Checksum);
    fs::write(&path, "").unwrap();
    let error = pack.read("a").unwrap_err();
    assert!(error.message().contains("cut short") && error.path() == Some(&path));
}

#[test]
fn other_files_and_versions_are_told_for_what_they_are() {
    let error = Pack::new(shader(1)).unwrap_err();
    assert_eq!(
        error.message(),
        "found a SPIR-V binary; expected an irpack pack"
    );
    let mut bytes = pack(&Files::new(), &Options::default());
    bytes[20] = 2;
    assert_eq!(Pack::new(bytes).unwrap_err().kind(), ErrorKind::Unsupported);
}
