//! Real SPIR-V and Slang files through every codec.

#![cfg(all(feature = "spirv", feature = "slang", feature = "zstd"))]

#[path = "../common/mod.rs"]
mod common;
mod max;
mod sizes;

use irpack::ir::Handle;
use irpack::{Artifact, Builder, Codec, Operand, Options, Reader, Source};

use common::read;

fn assert_comes_back(file: &[u8], options: Options, name: impl std::fmt::Debug) {
    let module = Artifact::new(file).unwrap().into_module().unwrap();
    for codec in [Codec::None, Codec::Lz4, Codec::Zstd] {
        let irm = irpack::to_vec(&module, &options.codec(codec)).unwrap();
        assert!(irpack::decode(&irm).unwrap() == file, "{name:?}, {codec}");
        assert!(
            Reader::new(&irm).unwrap().verify().unwrap() == module,
            "{name:?}, {codec}"
        );
    }
}

const FIXTURES: [&str; 4] = [
    "tests/fixtures/spirv/sample.spv",
    "tests/fixtures/spirv/sample-debug.spv",
    "tests/fixtures/slang/2025.11.1/scale.slang-module",
    "tests/fixtures/slang/2026.14.1/scale.slang-module",
];

#[test]
fn fixtures_come_back_at_any_level_and_page_size() {
    let options = Options::default();
    for path in FIXTURES {
        for options in [
            options,
            options.level(19),
            options.page_size(1),
            options.page_size(40),
        ] {
            assert_comes_back(&read(path), options, path);
        }
    }
}

#[test]
fn one_buffer_serves_any_series_of_modules() {
    let mut buffer = vec![0xaa; 1 << 16];
    for path in FIXTURES.into_iter().chain(FIXTURES.into_iter().rev()) {
        let irm = irpack::encode(&read(path), &Options::default()).unwrap();
        Reader::new(irm).unwrap().export_into(&mut buffer).unwrap();
        assert!(buffer == read(path), "{path}");
    }
}

#[test]
fn what_spirv_cannot_hold_is_refused_from_pages_as_from_a_module() {
    let module = Artifact::open(FIXTURES[0]).unwrap().into_module().unwrap();
    let last = Handle::of_copied(module.ids().next_back().unwrap());
    let long = vec![Operand::U32(0); 1 << 16];
    let wrong = [
        Operand::Ref(None),
        last.into(),
        Operand::Blob(b"x"),
        Operand::Str(b"a\0b"),
    ];
    for operands in wrong.chunks(1).chain([&long[..]]) {
        let mut builder = Builder::copy_of(&module).unwrap();
        builder.set_operands(last, operands);
        let changed = builder.finish().unwrap();
        let irm = irpack::to_vec(&changed, &Options::default()).unwrap();
        assert_eq!(
            irpack::decode(&irm).unwrap_err().to_string(),
            changed.export().unwrap_err().to_string()
        );
    }
}

#[test]
fn a_lookup_with_an_index_finds_what_a_scan_finds() {
    for path in FIXTURES {
        let module = Artifact::open(path).unwrap().into_module().unwrap();
        let irm = irpack::to_vec(&module, &Options::default().page_size(4)).unwrap();
        assert!(!module.symbols().unwrap().is_empty());
        for symbol in module.symbols().unwrap() {
            let reader = Reader::new(&irm).unwrap();
            let found = |all: Vec<irpack::Definition<'_>>| {
                all.iter().map(|one| one.inst().id()).collect::<Vec<_>>()
            };
            assert_eq!(
                found(reader.find(symbol.name).unwrap()),
                found(module.find(symbol.name).unwrap())
            );
            assert!(reader.pages_read() < reader.pages(), "{path}");
        }
        let reader = Reader::new(&irm).unwrap();
        assert!(reader.find("no such name").unwrap().is_empty());
        assert_eq!(reader.pages_read(), 0);
    }
}

#[test]
#[ignore = "needs the corpus"]
fn the_corpus_comes_back() {
    let folders = [
        ("spirv", "spv"),
        ("spirv-odd", "spv"),
        ("slang", "slang-module"),
    ];
    for path in folders
        .into_iter()
        .flat_map(|(folder, extension)| common::corpus_files(folder, extension))
    {
        for options in [Options::default(), Options::default().page_size(100)] {
            assert_comes_back(&read(&path), options, &path);
        }
    }
}

#[test]
#[ignore = "needs the tools"]
fn the_core_modules_come_back() {
    for release in ["2025.6.3", "2025.11.1", "2026.14.1"] {
        assert_comes_back(
            &read(common::slang_core(release)),
            Options::default(),
            release,
        );
    }
}
