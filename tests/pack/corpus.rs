//! Packs of the corpus, and packs that are too large for an ordinary test.

use std::fs;
use std::io::{self, Read};

use irpack::pack::{Pack, Writer, pack_folder};
use irpack::{Codec, Options};
use tempfile::TempDir;

use crate::{Files, common, crafted, damage, pack, read_folder};

/// Packs a folder of the corpus, checks that it unpacks identical, and tells the pack's size.
fn round_trip(path: &str, options: &Options) -> u64 {
    let (input, root) = (common::corpus(path), TempDir::new().unwrap());
    let [file, output] = ["pack", "out"].map(|name| root.path().join(name));
    let report = pack_folder(&input, &file, options, |_| {}).unwrap();
    let is_meant_to_fail = |name: &[u8]| name.starts_with(b"spirv-bad/");
    assert!(
        report
            .unparsed
            .iter()
            .all(|file| is_meant_to_fail(&file.name)),
        "{report:?}"
    );
    let outcome = Pack::open(&file)
        .unwrap()
        .unpack(&output, &[], |_| {})
        .unwrap();
    assert!(outcome.lost.is_empty(), "{outcome:?}");
    assert!(read_folder(&output) == read_folder(&input), "{path}");
    report.file_size
}

#[test]
#[ignore = "needs the corpus"]
fn the_whole_corpus_unpacks_identical() {
    for codec in [Codec::None, Codec::Lz4, Codec::Zstd] {
        round_trip("", &Options::default().codec(codec));
    }
}

#[test]
#[ignore = "needs the corpus"]
fn each_group_is_far_smaller_than_smolv_with_a_dictionary() {
    let table = fs::read_to_string(common::corpus("spirv/peers.tsv")).unwrap();
    let rows: Vec<Vec<_>> = table.lines().map(|row| row.split('\t').collect()).collect();
    let column = |name| rows[0].iter().position(|title| *title == name).unwrap();
    assert!(rows.len() > 1);
    for row in &rows[1..] {
        let size = round_trip(&format!("spirv/{}", row[0]), &Options::default().level(19));
        let share = size as f64 / row[column("smolv_dict_zstd19")].parse::<f64>().unwrap();
        println!("{}: {size} bytes, {share:.3} of the peer", row[0]);
        let most = if row[0] == "debug" { 0.65 } else { 0.55 };
        assert!(
            share <= most || row[column("files")] == "1",
            "{}: {share}",
            row[0]
        );
    }
}

fn small_shaders() -> Files {
    let mut files = read_folder(&common::corpus("spirv/graphics"));
    files.retain(|_, file| file.len() < 1200);
    files.into_iter().take(12).collect()
}

#[test]
#[ignore = "needs the corpus"]
fn no_mutation_reads_as_other_content() {
    let files: Files = small_shaders().into_iter().take(4).collect();
    let packs = [Codec::None, Codec::Lz4, Codec::Zstd]
        .map(|codec| pack(&files, &Options::default().codec(codec)));
    for seed in 0..100_000 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let original = &packs[rng.usize(..packs.len())];
        let mut bytes = original.clone();
        let len = rng.usize(1..=32) >> rng.u8(..5);
        let [at, from] = [(); 2].map(|()| rng.usize(..bytes.len() - len));
        match rng.u8(..4) {
            0 => bytes[at] ^= 1 << rng.u8(..8),
            1 => rng.fill(&mut bytes[at..at + len]),
            2 => bytes[at..at + len].fill(0),
            _ => bytes.copy_within(from..from + len, at),
        }
        if bytes != *original {
            damage::assert_noticed(&bytes, &files);
        }
    }
}

#[test]
#[ignore = "needs the corpus"]
fn changes_behind_the_checksums_never_panic() {
    crafted::mutate_behind_checksums(&small_shaders(), 10_000);
}

#[test]
#[ignore = "writes 9 GiB of temporary files"]
fn a_file_and_its_pack_may_pass_4_gib() {
    const SIZE: u64 = (4 << 30) + 12_345;
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("pack");
    let writer = Writer::new(&Options::default().codec(Codec::None)).unwrap();
    writer.add_from("huge", io::repeat(7).take(SIZE)).unwrap();
    writer
        .add_from("later", io::repeat(8).take(5 << 20))
        .unwrap();
    assert!(writer.save(&path).unwrap().file_size > SIZE);

    let pack = Pack::open(&path).unwrap();
    assert!(pack.read("later").unwrap() == [8].repeat(5 << 20));
    assert_eq!(
        pack.read("huge").unwrap_err().kind(),
        irpack::ErrorKind::Limit
    );
    let outcome = pack.verify(|_| {}).unwrap();
    assert_eq!((outcome.bytes, outcome.lost.len()), (SIZE + (5 << 20), 0));
}
