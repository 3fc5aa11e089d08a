//! Packs, through the public API.
#![cfg(all(feature = "pack", feature = "spirv", feature = "slang"))]

#[path = "../common/mod.rs"]
mod common;
mod corpus;
mod crafted;
mod damage;
mod folders;
mod max;
mod round_trip;

use std::collections::BTreeMap;
use std::io::Cursor;
use std::path::Path;

use irpack::pack::{Outcome, Writer};
use irpack::{Codec, Options};

/// The codecs that are quick enough, unoptimized, to read the same block many times.
const QUICK_CODECS: &[Codec] = &[Codec::None, Codec::Lz4, Codec::Zstd];

/// Contents by name.
type Files = BTreeMap<String, Vec<u8>>;

fn fixture(path: &str) -> Vec<u8> {
    common::read(
        Path::new(env!("CARGO_MANIFEST_DIR"))
            .join("tests/fixtures")
            .join(path),
    )
}

/// A small SPIR-V file that differs for each `number`, in its generator word.
fn shader(number: u32) -> Vec<u8> {
    let mut file = fixture("spirv/varyings.spv");
    file[8..12].copy_from_slice(&number.to_le_bytes());
    file
}

fn noise(seed: u64, len: usize) -> Vec<u8> {
    let mut bytes = vec![0; len];
    fastrand::Rng::with_seed(seed).fill(&mut bytes);
    bytes
}

/// Files of every kind, enough for several blocks and several pages of names.
fn assortment() -> Files {
    let irm = irpack::encode(&shader(0), &Options::default()).unwrap();
    let mut files = Files::from([
        ("empty".into(), Vec::new()),
        ("module.irm".into(), irm),
        ("debug.spv".into(), fixture("spirv/sample-debug.spv")),
        (
            "scale.slang-module".into(),
            fixture("slang/2026.14.1/scale.slang-module"),
        ),
        (
            "with space/ünï/着色器.spv".into(),
            fixture("spirv/sample.spv"),
        ),
        ("noise.dxil".into(), noise(1, 300)),
    ]);
    files.extend((0..24).map(|at| (format!("shaders/{at}.spv"), shader(at))));
    let reflection = |at| format!(r#"{{"binding": {}}}"#, at % 20).into_bytes();
    files.extend((0..200).map(|at| (format!("reflection/{at}.json"), reflection(at))));
    files
}

fn finish(writer: Writer) -> Vec<u8> {
    let mut out = Cursor::new(Vec::new());
    let report = writer.finish(&mut out).unwrap();
    assert_eq!(report.file_size, out.get_ref().len() as u64);
    out.into_inner()
}

fn pack(files: &Files, options: &Options) -> Vec<u8> {
    let writer = Writer::new(options).unwrap();
    for (name, file) in files {
        writer.add(name, file).unwrap();
    }
    finish(writer)
}

fn write_folder(folder: &Path, files: &Files) {
    for (name, file) in files {
        let path = folder.join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, file).unwrap();
    }
}

fn read_folder(folder: &Path) -> Files {
    let entries = walkdir::WalkDir::new(folder)
        .into_iter()
        .map(Result::unwrap);
    let read = |entry: walkdir::DirEntry| {
        let name = entry.path().strip_prefix(folder).unwrap().to_str().unwrap();
        (
            name.replace(std::path::MAIN_SEPARATOR, "/"),
            common::read(entry.path()),
        )
    };
    entries
        .filter(|entry| entry.file_type().is_file())
        .map(read)
        .collect()
}

fn lost_names(outcome: &Outcome) -> Vec<&str> {
    let names = outcome
        .lost
        .iter()
        .map(|lost| str::from_utf8(&lost.name).unwrap());
    names.collect()
}
