//! What is written is read back.

use std::io::{self, Cursor, Read, Write};
use std::sync::Mutex;

use irpack::pack::{self, Entry, EntryKind, Pack, Writer};
use irpack::{Builder, Codec, Dialect, ErrorKind, Op, Operand, Options};
use rayon::prelude::*;

use crate::{Files, QUICK_CODECS, assortment, finish, lost_names, noise, pack, shader};

#[test]
fn every_file_comes_back_under_every_codec_and_level() {
    let files = assortment();
    for (&codec, level) in QUICK_CODECS
        .iter()
        .flat_map(|codec| [(codec, 2), (codec, 19)])
    {
        let pack = Pack::new(pack(&files, &Options::default().codec(codec).level(level))).unwrap();
        assert_eq!((pack.codec(), pack.len()), (codec, files.len() as u64));
        let entries = pack.entries().unwrap();
        let listed = entries.iter().map(|entry| (entry.name(), entry.size()));
        assert!(
            listed.eq(files
                .iter()
                .map(|(name, file)| (name.as_bytes(), file.len() as u64)))
        );
        files.par_iter().for_each(|(name, file)| {
            assert_eq!(pack.read(name).unwrap(), *file, "{name} under {codec}");
        });
        let outcome = pack.verify(|_| {}).unwrap();
        assert!(outcome.lost.is_empty());
        assert_eq!(
            (outcome.files, outcome.bytes),
            (pack.len(), pack.content_size())
        );
    }
}

#[test]
fn all_files_can_be_read_at_once() {
    let mut files = assortment();
    let pack = Pack::new(pack(&files, &Options::default())).unwrap();
    let read = Mutex::new(Files::new());
    let outcome = pack.read_all(|entry, file| {
        if entry.name() == b"empty" {
            return Err(irpack::Error::new(ErrorKind::Invalid, "not wanted"));
        }
        let name = String::from_utf8(entry.name().into()).unwrap();
        read.lock().unwrap().insert(name, file);
        Ok(())
    });
    assert_eq!(lost_names(&outcome.unwrap()), ["empty"]);
    files.remove("empty");
    assert!(read.into_inner().unwrap() == files);
}

#[test]
fn a_missing_name_is_not_found() {
    let pack = Pack::new(pack(&assortment(), &Options::default())).unwrap();
    for name in ["", "a", "shaders", "shaders/1", "shaders/1.spv.", "zzz"] {
        assert_eq!(pack.read(name).unwrap_err().kind(), ErrorKind::NotFound);
    }
}

#[test]
fn an_empty_pack_is_sound() {
    let pack = Pack::new(pack(&Files::new(), &Options::default())).unwrap();
    assert!(pack.is_empty() && pack.entries().unwrap().is_empty());
    assert_eq!(pack.entry("a").unwrap_err().kind(), ErrorKind::NotFound);
    assert_eq!(pack.verify(|_| {}).unwrap().files, 0);
}

#[test]
fn modules_open_by_name() {
    let files = assortment();
    let pack = Pack::new(pack(&files, &Options::default())).unwrap();
    for (name, kind) in [
        ("debug.spv", EntryKind::Spirv),
        ("scale.slang-module", EntryKind::Slang),
        ("module.irm", EntryKind::Irm),
    ] {
        assert_eq!(pack.entry(name).unwrap().kind(), kind);
        let expected = irpack::Artifact::new(&files[name])
            .unwrap()
            .into_module()
            .unwrap();
        assert_eq!(pack.module(name).unwrap().verify().unwrap(), expected);
    }
    assert_eq!(
        pack.module("noise.dxil").unwrap_err().kind(),
        ErrorKind::Unrecognized
    );
}

#[test]
fn a_module_of_any_dialect_can_be_added() {
    let mut builder = Builder::new(Dialect::new("calc", 1));
    builder.add(Builder::ROOT, Op(7), None, &[Operand::I64(42)]);
    let module = builder.finish().unwrap();
    let writer = Writer::new(&Options::default()).unwrap();
    writer.add_module("answer", &module).unwrap();
    let pack = Pack::new(finish(writer)).unwrap();
    assert_eq!(pack.module("answer").unwrap().load().unwrap(), module);
    let irm = pack.read("answer").unwrap();
    assert_eq!(irpack::Reader::new(irm).unwrap().load().unwrap(), module);
}

#[test]
fn what_does_not_parse_is_stored_as_it_is_and_reported() {
    let cut = |file: Vec<u8>| file[..file.len() - 2].to_vec();
    let files = Files::from([
        ("cut.bin".into(), cut(shader(1))),
        ("cut.irm".into(), cut(assortment()["module.irm"].clone())),
        ("cut.spv".into(), cut(shader(1))),
        ("good.spv".into(), shader(1)),
        ("text.spv".into(), b"OpCapability Shader".into()),
        ("text.txt".into(), b"OpCapability Shader".into()),
    ]);
    let writer = Writer::new(&Options::default()).unwrap();
    files
        .iter()
        .for_each(|(name, file)| writer.add(name, file).unwrap());
    let mut out = Cursor::new(Vec::new());
    let report = writer.finish(&mut out).unwrap();
    assert_eq!((report.files, report.modules, report.duplicates), (6, 1, 2));
    let names: Vec<_> = report.unparsed.iter().map(|file| &file.name[..]).collect();
    assert_eq!(
        names,
        [&b"cut.bin"[..], b"cut.irm", b"cut.spv", b"text.spv"]
    );
    assert!(report.unparsed[3].cause.message().contains("assembly text"));
    let pack = Pack::new(out.into_inner()).unwrap();
    assert!(
        files
            .iter()
            .all(|(name, file)| pack.read(name).unwrap() == *file)
    );
}

#[test]
fn identical_content_is_stored_once() {
    let files = (0..50)
        .map(|at| (at.to_string(), noise(1, 20_000)))
        .collect();
    assert!(pack(&files, &Options::default().codec(Codec::None)).len() < 21_000);
}

#[test]
fn similar_files_share_a_block_whatever_their_names() {
    let (families, len) = (8, 2000);
    let variant = |at: u64| [noise(at % families, len), at.to_le_bytes().into()].concat();
    let files = (0..10 * families)
        .map(|at| (format!("{at:02}"), variant(at)))
        .collect();
    assert!(pack(&files, &Options::default()).len() < 2 * families as usize * len);
}

#[test]
fn the_bytes_depend_on_neither_order_nor_threads() {
    let files = assortment();
    let expected = pack(&files, &Options::default());
    for threads in [1, 5] {
        let mut files: Vec<_> = files.iter().collect();
        fastrand::Rng::with_seed(threads as u64).shuffle(&mut files);
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap();
        let bytes = pool.install(|| {
            let writer = Writer::new(&Options::default()).unwrap();
            files
                .par_iter()
                .for_each(|(name, file)| writer.add(name, file).unwrap());
            finish(writer)
        });
        assert!(bytes == expected, "{threads} threads");
    }
}

#[test]
fn names_must_be_distinct_relative_paths() {
    let writer = Writer::new(&Options::default()).unwrap();
    for name in [
        "",
        "/a",
        "a/",
        "a//b",
        "./a",
        "a/../b",
        "a\0b",
        &"a".repeat(4097),
    ] {
        assert_eq!(
            writer.add(name, b"").unwrap_err().kind(),
            ErrorKind::Invalid,
            "{name}"
        );
    }
    for (names, cause) in [
        (["a", "b", "a"], "twice"),
        (["a", "a.txt", "a/b"], "file and a folder"),
    ] {
        let writer = Writer::new(&Options::default()).unwrap();
        names.iter().for_each(|name| writer.add(name, b"").unwrap());
        let error = writer.finish(Cursor::new(Vec::new())).unwrap_err();
        assert!(error.message().starts_with("entry 'a'") && error.message().contains(cause));
    }
}

#[test]
fn a_file_larger_than_a_block_passes_through_in_pieces() {
    struct Sizes(Vec<usize>);
    impl Write for Sizes {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            self.0.push(bytes.len());
            Ok(bytes.len())
        }
        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }
    let file = noise(1, 100_003).repeat(180);
    let files = Files::from([("a".into(), file.clone()), ("b".into(), file.clone())]);
    let pack = Pack::new(pack(&files, &Options::default())).unwrap();
    assert!(pack.read("b").unwrap() == file);
    let mut sizes = Sizes(Vec::new());
    assert_eq!(pack.copy("a", &mut sizes).unwrap(), file.len() as u64);
    assert!(sizes.0.len() > 1 && sizes.0.iter().sum::<usize>() == file.len());
    assert_eq!(pack.verify(|_| {}).unwrap().files, 2);
}

#[test]
fn a_pack_that_compresses_extremely_still_passes_the_default_limits() {
    let writer = Writer::new(&Options::default()).unwrap();
    writer
        .add_from("zeros", io::repeat(0).take(20 << 20))
        .unwrap();
    (0..10_000).for_each(|at| writer.add(format!("a/b/c/{at}"), &[7; 2000]).unwrap());
    let pack = Pack::new(finish(writer)).unwrap();
    let outcome = pack.verify(|_| {}).unwrap();
    assert_eq!((outcome.files, outcome.lost.len()), (10_001, 0));
    assert_eq!(pack.read("a/b/c/9999").unwrap(), [7; 2000]);
}

#[test]
fn another_riff_reader_finds_the_listed_chunks() {
    let bytes = pack(&assortment(), &Options::default());
    let mut stream = Cursor::new(&bytes);
    let segment = riff::Chunk::read(&mut stream, 0).unwrap();
    assert_eq!(segment.read_type(&mut stream).unwrap().as_str(), "IRPK");
    let found = segment.iter(&mut stream).map(|chunk| chunk.unwrap());
    let found = found.map(|chunk| (chunk.id().value, chunk.offset() + 8, u64::from(chunk.len())));
    let pack = Pack::new(&bytes).unwrap();
    let listed = pack.chunks().map(|chunk| chunk.unwrap());
    assert!(found.eq(listed.map(|chunk| (chunk.tag, chunk.offset, chunk.stored))));
}

#[test]
fn progress_rises_to_its_total() {
    let pack = Pack::new(pack(&assortment(), &Options::default())).unwrap();
    let seen = Mutex::new(Vec::new());
    let outcome = pack
        .verify(|progress| seen.lock().unwrap().push(progress.done))
        .unwrap();
    let seen = seen.into_inner().unwrap();
    assert!(seen.len() > 2 && seen.is_sorted() && seen.last() == Some(&outcome.bytes));
}

#[test]
fn packs_differ_by_entry_and_not_by_codec() {
    let mut files = assortment();
    let old = Pack::new(pack(&files, &Options::default())).unwrap();
    let recoded = Pack::new(pack(&files, &Options::default().codec(Codec::Lz4))).unwrap();
    assert!(pack::diff(&old, &recoded).unwrap().is_empty());

    files.remove("empty");
    files.extend(["a", "zz"].map(|name| (name.into(), Vec::new())));
    files.insert("shaders/3.spv".into(), shader(99));
    let new = Pack::new(pack(&files, &Options::default())).unwrap();
    let diff = pack::diff(&old, &new).unwrap();
    assert!(diff.removed.iter().map(Entry::name).eq([b"empty"]));
    assert!(diff.added.iter().map(Entry::name).eq([&b"a"[..], b"zz"]));
    assert!(
        diff.changed
            .iter()
            .map(|[_, new]| new.name())
            .eq([b"shaders/3.spv"])
    );
    assert_eq!(diff.unchanged, old.len() - 2);
}
